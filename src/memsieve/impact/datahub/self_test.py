"""Tries each call on the user's own DataHub, and says which work."""

from collections.abc import Callable

from memsieve.domain.access import Role
from memsieve.domain.datahub import DataHubCheck, DataHubStep
from memsieve.domain.errors import MemsieveError, NotFoundError
from memsieve.impact.context import Context
from memsieve.impact.datahub.live import Live
from memsieve.impact.wording import counted

_TEST_DOCUMENT = "memsieve-self-test"


def check_datahub(context: Context, asset: str | None, *, write: bool) -> DataHubCheck:
    context.caller.require(Role.ADMIN, "test DataHub")
    with Live(context) as live:
        trial, steps = _Trial(live, asset), []
        calls: dict[str, Callable[[], str]] = {
            "connect": lambda: f"DataHub {live.server.version()}.",
            "search": trial.search,
            "schema": trial.schema,
            "lineage": trial.lineage,
            "incidents": lambda: f"{counted(live.server.incidents(trial.urn), 'incident')}.",
            "documents": lambda: f"{counted(live.server.documents(trial.urn), 'document')}.",
            **({"write-back": trial.write} if write else {}),
        }
        for name, call in calls.items():
            try:
                steps.append(DataHubStep(name=name, passed=True, detail=call()))
            except MemsieveError as error:
                steps.append(DataHubStep(name=name, passed=False, detail=str(error)))
                if name in ("connect", "search", "schema"):  # the rest build on these
                    break
    return DataHubCheck(passed=all(step.passed for step in steps), steps=steps)


class _Trial:
    def __init__(self, live: Live, asset: str | None) -> None:
        self._live = live
        self.urn = asset or ""

    def search(self) -> str:
        urns, total = self._live.server.search("*", 1)
        if not urns:
            raise NotFoundError("it has no datasets, or the token may see none")
        self.urn = self.urn or urns[0]
        return f"{counted(range(total), 'dataset')}."

    def schema(self) -> str:
        asset = self._live.find(self.urn, None)
        self.urn = asset.id
        parts = {"column": asset.columns, "owner": asset.owners, "label": asset.labels}
        return f"{asset.id}: {', '.join(counted(v or (), noun) for noun, v in parts.items())}."

    def lineage(self) -> str:
        extract, _ = self._live.downstream(self.urn)
        below = {each.asset for each in extract.inputs} - {self.urn}
        return f"{counted(below, 'downstream asset')}, with {counted(extract.uses, 'column edge')}."

    def write(self) -> str:
        text = "Memsieve wrote this to test its access. It can be deleted."
        return self._live.server.publish(_TEST_DOCUMENT, "Memsieve self-test", text, "Note", [])

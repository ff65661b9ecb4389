"""DataHub as a catalog. Its aspects go through the same reader and trace as its files."""

import re
from typing import Self

from memsieve.domain.catalog import Asset, Basis, Extract, Input
from memsieve.domain.errors import DataHubError, InvalidInputError, NotFoundError
from memsieve.domain.impact import ImpactRun
from memsieve.impact import naming
from memsieve.impact.cleaning import Cleaner, digest_of
from memsieve.impact.context import Context
from memsieve.impact.datahub import open_datahub
from memsieve.impact.lineage import Unstored
from memsieve.impact.readers import urns
from memsieve.impact.readers.datahub import Entities, display_names, read_datahub
from memsieve.impact.readers.documents import Node
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.impact.wording import listed, worded
from memsieve.text.injection import find_injections

_KEY = "memsieve-"
_MOST_FOUND = 200
_REFER_TO_NAMES = ("owner", "tag", "urn")
"""The keys under which an entity refers to users, groups, tags and terms."""
_MARKUP = re.compile(r"([\\`*_\[\]<>|&~#!])")


class Live:
    """Contacts nothing until it is asked."""

    def __init__(self, context: Context) -> None:
        if context.datahub is None or not context.has_datahub:
            raise InvalidInputError("this namespace has no DataHub; set MEMSIEVE_DATAHUB_URL")
        self.server = open_datahub(context.datahub)
        self._context = context
        self._cleaner = Cleaner(context.intake)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.server.close()

    def search(self, query: str, environment: str | None) -> tuple[list[Asset], int]:
        """The first matches, and how many more there are."""
        found, total = self.server.search(query, _MOST_FOUND)
        assets = [self._cleaner.asset(urns.mentioned(urn)) for urn in found]
        return [a for a in assets if naming.is_in(a, environment)], max(total - len(found), 0)

    def find(self, name: str, environment: str | None) -> Asset:
        if name.startswith("urn:li:") and (exact := self._read([name])):
            return naming.choose(exact.assets, name, environment)
        table = urns.mentioned(name).name if name.startswith("urn:") else name.rpartition(".")[2]
        if not (candidates := self.search(table, None)[0]):
            raise NotFoundError("asset: neither the catalog nor DataHub has one of that name")
        urn = naming.choose(candidates, name, environment).id
        return next(asset for asset in self._required([urn]).assets if asset.id == urn)

    def downstream(self, urn: str) -> tuple[Extract, str]:
        """The asset with everything below it, and a digest of all that."""
        below = self.server.downstream(urn)
        extract = self._required([urn, *below])
        reached, assets = _below(urn, extract), {a.id for a in extract.assets}
        # Such as a model group, whose lineage lies in aspects that are not read. It still counts.
        for other in (self._cleaner.asset(urns.mentioned(each)) for each in below):
            is_carrier = urns.entity_type(other.id) in ("dataJob", "dataProcessInstance", "query")
            if not (is_carrier or other.id in reached or other.id in (urn, *extract.removed)):
                extract.assets += [other] * (other.id not in assets)
                extract.inputs.append(Input(other.id, urn, Basis.TABLE))
        return extract, digest_of(self._context.intake, extract)

    def history(self, urn: str) -> tuple[list[tuple[str, str]], list[str]]:
        """Earlier incidents by URN and title, and notes on the rest. Old servers have neither."""
        found, notes = [], []
        for ask in (self.server.incidents, self.server.documents):
            try:
                found += ask(urn)
            except DataHubError as error:
                notes.append(f"{error}.")
        # Our own are memories too, for which the gate speaks.
        with self._context.gate.reading() as reading:
            runs = reading.table(ImpactRuns)
            found = [f for f in found if not runs.get(f.urn.rpartition(f":{_KEY}")[2])]
        shown = [each for each in found if not find_injections(each.title)]
        clean = self._cleaner
        if others := [clean.line(each.title) for each in shown if not each.is_incident]:
            notes.append(f"These documents in DataHub may need an update: {listed(others)}.")
        return [(clean.name(e.urn), clean.line(e.title)) for e in shown if e.is_incident], notes

    def publish(self, run: ImpactRun) -> str:
        """The document names no person, since an erasure could not reach it."""
        affected = (
            f"{each.name} ({each.kind}, {worded(each.effect)}): {each.reason}"
            for each in run.affected
        )
        sections = {"Evidence": run.evidence, "Affected": list(affected), "Rollback": run.rollback}
        lines = [f"Severity {run.severity}. Approved in Memsieve as {run.run_id}."]
        for heading, items in sections.items():
            if items:
                lines += ["", f"## {heading}", "", *(f"- {_inert(item)}" for item in items)]
        assets = [run.asset, *(each.asset for each in run.affected)]
        return self.server.publish(
            _KEY + run.run_id,
            f"Schema change: {run.title} ({run.where})",
            "\n".join(lines),
            "Incident",
            [each for each in assets if each.startswith("urn:li:")],
        )

    def _required(self, wanted: list[str]) -> Extract:
        if (extract := self._read(wanted)) is None:
            raise NotFoundError("asset: DataHub does not have it")
        return extract

    def _read(self, wanted: list[str]) -> Extract | None:
        """None if the first does not exist."""
        aspects = self.server.aspects(wanted)
        try:
            named = {urn for key in _REFER_TO_NAMES for urn in Node(aspects).texts_under(key)}
            names = display_names(self.server.aspects(named))
            extract = read_datahub("live", Entities(aspects), names)
        except InvalidInputError as error:
            raise DataHubError(f"DataHub's reply is not understood: {error}") from None
        first = aspects.get(wanted[0], {})
        if wanted[0] in extract.removed or all(name.endswith("Key") for name in first):
            return None
        return self._cleaner.extract(extract)


def _below(urn: str, extract: Extract) -> set[str]:
    lineage, reached, frontier = Unstored([extract]), set[str](), {urn}
    while frontier := {each.asset for each in lineage.readers(frontier)} - reached:
        reached |= frontier
    return reached


def _inert(text: str) -> str:
    return _MARKUP.sub(r"\\\1", text)

"""Cognee in `/health` and `doctor`, and when it is given up."""

import secrets
import time
from collections.abc import Callable, Iterator

from memsieve.cognee.client import Document, NoSuchDatasetError
from memsieve.cognee.files import files_holding
from memsieve.cognee.layout import Layout
from memsieve.cognee.link import Mirror, describe
from memsieve.cognee.state import namespaces_of
from memsieve.domain.cognee import CogneeError
from memsieve.domain.errors import ForbiddenError, InvalidInputError
from memsieve.domain.results import Diagnosis, Doctor
from memsieve.firewall.gate import Firewall
from memsieve.store.store import Store
from memsieve.text.needles import Needles

_QUERY = "What is the name of the lighthouse keeper's cat?"
_NOT_CONFIGURED = "Cognee is not configured: set MEMSIEVE_COGNEE_URL, or MEMSIEVE_COGNEE_MODE=sdk"


def mirror_health(firewall: Firewall, mirror: Mirror, others: list[str]) -> tuple[str, list[str]]:
    """What to add to the store's description, and the problems with its own added."""
    description, problem = mirror.status()
    problem = problem or mirror.courier.problem(firewall.caller.namespace)
    own = [f"The mirror has to wait: {problem}."] if problem else []
    return f"; mirrored to {description}", others + own


def check_mirror(firewall: Firewall, *, round_trip: bool) -> list[Diagnosis]:
    return [*(_check_round_trip(firewall) if round_trip else ()), _check_outbox(firewall)]


def leave(firewall: Firewall) -> Doctor:
    """Drops our datasets if Cognee is configured, and stops noting changes for it."""
    caller, mirror = firewall.caller, firewall.cognee
    if not (caller.is_admin and caller.local):
        raise ForbiddenError("leaving Cognee covers every namespace, so it is for the local admin")
    names = namespaces_of(firewall)
    if mirror is None:
        detail = "not configured, so nothing was dropped: drop its memsieve_ datasets yourself"
    else:
        mirror.stop()
        count = drop_datasets(firewall, mirror)
        detail = f"dropped {count} dataset(s); now remove the setting, or it is mirrored anew"
    for name in names:
        with firewall.store.write(name) as tables:
            tables.outbox.leave()
    return Doctor(ok=True, checks=[Diagnosis(name="cognee", ok=True, detail=detail)])


def drop_datasets(firewall: Firewall, mirror: Mirror) -> int:
    layouts = [Layout(firewall.store, name) for name in namespaces_of(firewall)]
    ours = [d.name for d in mirror.cognee.datasets() if any(x.owns(d.name) for x in layouts)]
    for dataset in ours:
        mirror.cognee.drop(dataset)
    return len(ours)


def _check_outbox(firewall: Firewall) -> Diagnosis:
    """Delivers what is waiting, for as long as that makes headway."""
    problem: str | None = "this store is mirrored; configure Cognee, or run `doctor --leave-cognee`"
    if mirror := firewall.cognee:
        names = filter(mirror.covers, namespaces_of(firewall))
        problem = next(filter(None, (_drain(firewall.store, mirror, n) for n in names)), None)
    return Diagnosis(name="cognee outbox", ok=not problem, detail=problem or "all is delivered")


def _check_round_trip(firewall: Firewall) -> Iterator[Diagnosis]:
    """Remember, recall, forget and recall, in a dataset of its own."""
    if (mirror := firewall.cognee) is None:
        raise InvalidInputError(_NOT_CONFIGURED)
    trial = _Trial(mirror, Layout(firewall.store, firewall.caller.namespace).scratch())
    yield (connection := _timed("connection", trial.connect))
    if connection.ok:
        yield (remembered := _timed("remember", trial.remember))
        if remembered.ok:
            yield _timed("recall", trial.recall)
        yield _timed("forget", trial.forget)
        if remembered.ok:
            yield _timed("recall again", trial.recall_again)
            yield _timed("files", trial.scan)


class _Trial:
    """Each step returns what it found, or raises CogneeError."""

    def __init__(self, mirror: Mirror, dataset: str) -> None:
        self._mirror, self._dataset = mirror, dataset
        self._cognee = mirror.cognee
        self._word = f"tibbles{secrets.token_hex(6)}"

    def connect(self) -> str:
        self._cognee.datasets()
        return describe(self._mirror.settings, self._cognee.describe())

    def remember(self) -> str:
        documents = [Document("trial", f"The lighthouse keeper's cat is named {self._word}.")]
        self._cognee.add(self._dataset, documents)
        self._cognee.index(self._dataset, documents)
        return "added and cognified" if self._cognee.cognifies else "added and indexed; no graph"

    def recall(self) -> str:
        if not self._is_found():
            raise CogneeError("what was just remembered was not found")
        return "found"

    def forget(self) -> str:
        self._cognee.drop(self._dataset)
        return "dataset dropped"

    def recall_again(self) -> str:
        if self._is_found() or any(d.name == self._dataset for d in self._cognee.datasets()):
            raise CogneeError("what was forgotten is still there")
        return "gone"

    def scan(self) -> str:
        if not (folders := self._cognee.folders()):
            return "not scanned: set `folder` if they are on this machine"
        if files := files_holding(folders, Needles([self._word.encode()])):
            raise CogneeError(f"{files[0]} still holds what was forgotten, or cannot be read")
        return "hold nothing of it"

    def _is_found(self) -> bool:
        try:
            chunks = self._cognee.chunks([self._dataset], _QUERY, 5)
        except NoSuchDatasetError:
            return False
        return any(self._word in chunk.text for chunk in chunks)


def _timed(name: str, step: Callable[[], str]) -> Diagnosis:
    began = time.monotonic()
    try:
        detail = f"{step()} ({time.monotonic() - began:.1f} s)"
    except CogneeError as error:
        return Diagnosis(name=f"cognee {name}", ok=False, detail=str(error))
    return Diagnosis(name=f"cognee {name}", ok=True, detail=detail)


def _drain(store: Store, mirror: Mirror, namespace: str) -> str | None:
    def waiting() -> int:
        with store.read(namespace) as tables:
            return tables.outbox.count() + tables.outbox.ledger.unfinished()

    problem, before = mirror.courier.purge(namespace, mirror.settings.timeout), None
    while not problem or (before is not None and waiting() < before):
        before = waiting()
        if not (problem := mirror.courier.settle(namespace, mirror.settings.timeout)):
            return None
    return f"{problem} ({waiting()} waiting)"

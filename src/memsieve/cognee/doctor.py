"""What `doctor` tries on Cognee."""

import secrets
import time
from collections.abc import Callable, Iterator

from memsieve.cognee.audit import files_holding
from memsieve.cognee.client import Cognee, CogneeError, Document, NoSuchDatasetError
from memsieve.cognee.link import Link
from memsieve.cognee.queue import Queue
from memsieve.domain.upkeep import Diagnosis
from memsieve.text.needles import Needles

_QUERY = "What is the name of the lighthouse keeper's cat?"


def round_trip(link: Link, namespace: str) -> Iterator[Diagnosis]:
    """Remember, recall, forget and recall, in a dataset of its own."""
    trial = _Trial(link.cognee, link.layout(namespace).scratch())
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

    def __init__(self, cognee: Cognee, dataset: str) -> None:
        self._cognee, self._dataset = cognee, dataset
        self._word = f"tibbles{secrets.token_hex(6)}"

    def connect(self) -> str:
        self._cognee.datasets()
        return self._cognee.describe()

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


def drain(link: Link, namespace: str) -> str | None:
    """Delivers what is waiting, for as long as that makes headway. Returns why it stopped."""

    def waiting() -> int:
        with link.tenants.read(namespace, Queue) as outbox:
            return outbox.count() + outbox.ledger.unfinished()

    problem, before = link.delivery(namespace).purge(link.settings.timeout), None
    while not problem or (before is not None and waiting() < before):
        before = waiting()
        if not (problem := link.delivery(namespace).settle(link.settings.timeout)):
            return None
    return f"{problem} ({waiting()} waiting)"

"""What the two modes have in common: the verbs, and the reading of Cognee's replies."""

import re
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from memsieve.domain.errors import MemsieveError
from memsieve.domain.providers import CogneeSettings

WORK_SECONDS = 1800
"""For one call that may run an LLM over many documents."""

_LEARNING = re.compile(r"# Session learning[^\n]*\s+(.+)", re.DOTALL)
_SKIPPED_PROPERTIES = frozenset({"id", "raw_data_location", "content_hash", "source_user"})


class CogneeError(MemsieveError):
    """Cognee cannot be reached or loaded, or it failed."""


class CogneeRefusedError(CogneeError):
    """Cognee answered, and would not do this one thing."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        """The name of Cognee's own error."""


class NoSuchDatasetError(CogneeRefusedError):
    pass


def refusal(message: str, kind: str) -> CogneeRefusedError:
    if kind == "DatasetNotFoundError":
        return NoSuchDatasetError("Cognee lacks a dataset", kind)
    return CogneeRefusedError(message, kind)


@dataclass(frozen=True, slots=True)
class Dataset:
    id: str
    name: str


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    text: str | None
    """None if it is not text."""
    created_at: datetime | None = None

    @property
    def learning(self) -> str | None:
        """The rule, if Cognee's `improve` wrote this document."""
        match = _LEARNING.match(self.text or "")
        return match[1].strip() if match else None


@dataclass(frozen=True, slots=True)
class Chunk:
    document: str
    text: str
    similarity: float


@dataclass(frozen=True, slots=True)
class Search:
    kind: str
    query: str
    datasets: Sequence[str] | Dataset
    """Names find only the caller's own datasets. An id also finds one that is shared with it."""
    top_k: int = 15
    session: str | None = None


class Cognee(ABC):
    """Each call raises CogneeError if it cannot be done. No message quotes Cognee's own."""

    is_loaded = True

    def __init__(self, settings: CogneeSettings) -> None:
        self.settings = settings

    @property
    def cognifies(self) -> bool:
        return self.has_llm() if self.settings.cognify is None else self.settings.cognify

    def describe(self) -> str:
        version, graph, vector, relational = self._deployment()
        stores = f"graph: {graph}, vector: {vector}, relational: {relational}"
        return f"Cognee {version} ({self.settings.mode}; {stores})"

    def drop(self, dataset: str) -> None:
        """Safe to repeat."""
        with suppress(NoSuchDatasetError):
            self._forget(dataset)

    def chunks(self, datasets: Sequence[str] | Dataset, query: str, top_k: int) -> list[Chunk]:
        chunks = []
        for found in _results(self._search(Search("CHUNKS", query, datasets, top_k))):
            try:
                name, distance = found.get("document_name") or "", float(found.get("score") or 0)
                chunks.append(Chunk(str(name), str(found["text"]), 1 - distance))
            except (AttributeError, KeyError, TypeError, ValueError):
                raise CogneeError("Cognee's search gave a malformed reply") from None
        return chunks

    def answer(self, datasets: Sequence[str], query: str) -> list[str]:
        """One from each dataset. None from a Cognee that keeps all datasets in one graph."""
        # In a session that another caller had used, its answers would be part of the prompt.
        reply = self._search(Search("GRAPH_COMPLETION", query, datasets, session=_new_session()))
        own = [e for e in reply if isinstance(e, dict) and e.get("dataset_name") in datasets]
        return [each for each in _results(own) if isinstance(each, str) and each.strip()]

    def coding_rules(self, dataset: Dataset) -> list[str]:
        """From the graph, since Cognee's search for them would also call its LLM."""
        rules = (
            node.get("properties") for node in self._nodes(dataset) if node.get("type") == "Rule"
        )
        return [str(rule["text"]) for rule in rules if isinstance(rule, dict) and rule.get("text")]

    def graph(self, dataset: Dataset) -> list[str]:
        """The words on each node."""
        return [_words_on(node) for node in self._nodes(dataset)]

    def distil(self, scratch: str, lessons: Sequence[str]) -> list[str]:
        """Runs `improve` over a session of these lessons, in a dataset that is then dropped."""
        try:
            self._improve(scratch, _new_session(), lessons)
            made = [dataset for dataset in self.datasets() if dataset.name == scratch]
            return [rule for each in made for d in self.documents(each) if (rule := d.learning)]
        finally:
            self.drop(scratch)

    @abstractmethod
    def has_llm(self) -> bool: ...

    @abstractmethod
    def datasets(self) -> list[Dataset]: ...

    @abstractmethod
    def add(self, dataset: str, documents: Sequence[Document]) -> None:
        """Safe to repeat. A text that looks like a path or a URL stays a text."""

    @abstractmethod
    def index(self, dataset: str, documents: Sequence[Document]) -> None:
        """Makes added documents searchable, and part of the graph if it `cognifies`."""

    @abstractmethod
    def documents(self, dataset: Dataset) -> Iterator[Document]: ...

    @abstractmethod
    def clear_history(self) -> None:
        """Cognee keeps each query and what it found."""

    @abstractmethod
    def folders(self) -> list[Path]:
        """Where its files are, as far as they are on this machine."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _deployment(self) -> list[str]:
        """Its version, and the names of its graph, vector and relational stores."""

    @abstractmethod
    def _forget(self, dataset: str) -> None: ...

    @abstractmethod
    def _nodes(self, dataset: Dataset) -> list[dict[str, Any]]: ...

    @abstractmethod
    def _search(self, search: Search) -> list[Any]:
        """Empty if the datasets hold nothing searchable."""

    @abstractmethod
    def _improve(self, dataset: str, session: str, lessons: Sequence[str]) -> None: ...


def trace_of(lesson: str) -> dict[str, str]:
    """Cognee distils from the steps of a session, and takes each failed one as a candidate."""
    return {"type": "trace", "origin_function": "task", "status": "error", "error_message": lesson}


def _words_on(node: object) -> str:
    if isinstance(node, dict):
        node = [value for name, value in node.items() if name not in _SKIPPED_PROPERTIES]
    if isinstance(node, list):
        return "\n".join(filter(None, map(_words_on, node)))
    return node if isinstance(node, str) else ""


def as_text(raw: bytes) -> str | None:
    try:
        return None if b"\0" in raw else raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None


def _results(reply: list[Any]) -> Iterator[Any]:
    """With access control on, Cognee wraps each dataset's results. With it off, it does not."""
    for each in reply:
        found = each.get("search_result", each) if isinstance(each, dict) else each
        yield from found if isinstance(found, list) else filter(None, [found])


def _new_session() -> str:
    return f"memsieve_{secrets.token_hex(8)}"

"""What of a memory is searched."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from memsieve.domain.memory import Kind, Memory
from memsieve.firewall.verdicts.parts import part_of
from memsieve.inference.models import Models
from memsieve.store.store import Tables
from memsieve.store.vectors import Vector
from memsieve.text.passages import passages
from memsieve.text.periods import MONTHS
from memsieve.text.terms import foreign_terms, index_terms


@dataclass(frozen=True, slots=True)
class Entry:
    start: int
    stop: int
    terms: list[str]
    vector: Vector | None


def entries_for(memories: Sequence[Memory], models: Models) -> dict[str, list[Entry]]:
    """By memory id. They are embedded together, which is quicker."""
    spans = [list(passages(memory.text)) for memory in memories]
    texts = [m.text[a:b] for m, own in zip(memories, spans, strict=True) for a, b in own]
    embedded = models.embed(texts) if texts else None
    vectors = repeat(None) if embedded is None else iter(embedded)
    return {m.id: _entries(m, own, vectors) for m, own in zip(memories, spans, strict=True)}


def _entries(
    memory: Memory, spans: list[tuple[int, int]], vectors: Iterator[Vector | None]
) -> list[Entry]:
    context = index_terms(memory.subject or "")
    if memory.kind is Kind.RECORD:
        moment = memory.created_at
        context += index_terms(f"{moment.day} {MONTHS[moment.month - 1]} {moment.year}")
    entries = []
    for start, stop in spans:
        terms = index_terms(memory.text[start:stop])
        terms += sorted({*context} - {*terms})
        terms += foreign_terms(memory.text[start:stop], memory.subject)
        entries.append(Entry(start, stop, terms, next(vectors)))
    return entries


def index(tables: Tables, memory: Memory, entries: list[Entry], model: str) -> None:
    for entry in entries:
        tables.search.add(memory, (entry.start, entry.stop), entry.terms, model, entry.vector)


def reindex(tables: Tables, ids: Collection[str], models: Models) -> None:
    tables.search.remove(ids)
    memories = tables.memories.load(ids)
    entries = entries_for(memories, models)
    for memory in memories:
        index(tables, memory, entries[memory.id], models.embedder.name)
    changed = {memory.id: memory for memory in memories}
    for link in tables.links.clashes(ids):
        if link.target in changed and link.part != part_of(link, changed[link.target]):
            tables.links.remove(link)
            tables.links.add(replace(link, judge=""))  # the backlog finds its claims anew

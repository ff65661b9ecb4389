"""A row that comes back reserved takes its earlier versions with it."""

from collections import defaultdict

from memsieve.domain.access import Role
from memsieve.domain.memory import Kind, LinkKind, Memory, Origin, Source
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Writing


class EarlierRows:
    """For the import of one file."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._by_row_id: dict[str, dict[str, list[str]]] = {}

    def reserve(self, writing: Writing, row: Memory) -> Memory | None:
        """Gives them the row's agents. Returns the one that is this very record, if any."""
        row_id = _row_id(row.sources[0])
        reworded = self._of_file(writing, row.scope).get(row_id, []) if row_id else []
        same_words = writing.memories(writing.with_words_of(row))
        earlier = {m.id: m for m in same_words if _is_same_row(m, row)}
        earlier |= {m.id: m for m in writing.memories(reworded)}
        changed = [memory for memory in earlier.values() if _follows(memory, row)]
        for memory in changed:
            if memory.is_protected:
                writing.caller.require(
                    Role.ADMIN, f"reserve {memory.id}, which a person decided on"
                )
            writing.reserve(memory.id, row.agents)
        records = (m for m in changed if m.kind is row.kind is Kind.RECORD and m.text == row.text)
        return next(records, None)

    def _of_file(self, reading: Reading, scope: str) -> dict[str, list[str]]:
        """As it was before this import stored a reserved row, since ids may repeat in a file."""
        if scope not in self._by_row_id:
            self._by_row_id[scope] = defaultdict(list)
            for memory_id, source in reading.sources(scope, Origin.IMPORT, self._file):
                self._by_row_id[scope][_row_id(source)].append(memory_id)
        return self._by_row_id[scope]


def _row_id(source: Source) -> str:
    return source.local_id.partition(".")[2]


def _follows(stored: Memory, row: Memory) -> bool:
    """A file may narrow the audience that an admin set, but not widen it."""
    if stored.has_decision(LinkKind.AMENDED) and stored.agents:
        return set(row.agents) < set(stored.agents)
    return stored.agents != row.agents


def _is_same_row(stored: Memory, row: Memory) -> bool:
    """Given the same words. Without ids to go by, only a narrower audience tells."""
    ids = {_row_id(source) for source in stored.sources if source.origin is Origin.IMPORT}
    row_id = _row_id(row.sources[0])
    if row_id and "" not in ids:
        return row_id in ids
    return bool(ids) and (not stored.agents or set(row.agents) < set(stored.agents))

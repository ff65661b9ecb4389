"""A tenant's texts, read once for the several searches of one erasure."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from memsieve.erasure.texts import Cell, Texts
from memsieve.store.store import Tables
from memsieve.text.people import Passage
from memsieve.text.people.traces import Traces, searchable

_REPLIES = 2
_CHAT_CHARS = 300


class Corpus:
    def __init__(self, tables: Tables) -> None:
        texts = tables.own(Texts)
        self.prose = texts.prose()
        self.names = texts.names(bool)
        self.people = texts.people()
        """The `person` of each memory that has one."""
        self._sessions = texts.sessions()
        self.texts = {cell.text for cell in (*self.prose, *self.names)}
        self._searchable = {text: searchable(text) for text in self.texts}
        self.records: dict[str, list[Cell]] = defaultdict(list)
        for cell in self.prose:
            if cell.table == "memories" and cell.owner in self.people:
                self.records[self.people[cell.owner]].append(cell)

    def holding(self, traces: Traces) -> list[Cell]:
        return self.with_texts(
            {t for t, each in self._searchable.items() if traces.in_text(t, each)}
        )

    def with_texts(self, texts: Collection[str]) -> list[Cell]:
        return [cell for cell in (*self.prose, *self.names) if cell.text in texts]

    def passage(self, cell: Cell, own: Collection[str], copies: Collection[str]) -> Passage:
        """A copy of one of their records is theirs too, unless it is filed under someone else."""
        person = self.people.get(cell.owner)
        is_own = cell.owner in own or (person is None and cell.text in copies)
        group = person or self._sessions.get(cell.owner) or cell.owner * (cell.table == "sessions")
        return Passage(cell.text, own=is_own, foreign=bool(person) and not is_own, group=group)

    def replies_to(self, cells: Iterable[Cell]) -> list[Cell]:
        """The next few events of the same conversations, and all that are as short as chat."""
        asking, left, replies = {cell.owner for cell in cells}, dict[str, int](), []
        sessions = {self._sessions.get(each, each) for each in asking}
        for cell in self.prose:
            if session := self._sessions.get(cell.owner):
                if cell.owner in asking:
                    left[session] = _REPLIES
                elif left.get(session):
                    left[session] -= 1
                    replies.append(cell)
                elif session in sessions and len(cell.text) <= _CHAT_CHARS:
                    replies.append(cell)
        return replies

"""What earlier erasures of a person knew, now that the records that taught them are gone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial

from memsieve.domain.erasure import ERASED
from memsieve.erasure.headings import comparable
from memsieve.erasure.texts import Cell
from memsieve.firewall.erasure_door import digest
from memsieve.store.erasures import Mark, Spans
from memsieve.store.store import Tables
from memsieve.text.people import Mention, Passage, recover_identifiers


def earlier_erasures(tables: Tables, name: str, person_id: str | None) -> set[str]:
    """Those of the same name, unless they were for another `person` id."""
    keys = tables.erasures.keys()
    marks: dict[Mark, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for mark in tables.erasures.marks(Mark.SUBJECT, Mark.PERSON):
        marks[mark.kind][mark.erasure_id].add(mark.digest)
    return {
        erasure_id
        for erasure_id, key in keys.items()
        if digest(key, comparable(name)) in marks[Mark.SUBJECT][erasure_id]
        and (
            person_id is None
            or not marks[Mark.PERSON][erasure_id]
            or digest(key, person_id) in marks[Mark.PERSON][erasure_id]
        )
    }


def place_marks(cell: Cell, mentions: Iterable[Mention]) -> dict[str, Spans]:
    """By its words and not its offsets, which a redaction beside it would move."""
    written = [cell.text[each.start : each.end] for each in mentions]
    marks: dict[str, Spans] = {f"place:{cell.owner}:{each}": [(0, len(each))] for each in written}
    return marks | {f"place:{cell.owner}": ()} if marks else {}


class Earlier:
    def __init__(self, tables: Tables, name: str, person_id: str | None) -> None:
        self.ids = earlier_erasures(tables, name, person_id)
        keys = tables.erasures.keys()
        self._marks: dict[Mark, dict[bytes, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._lengths: set[int] = set()
        for mark in tables.erasures.marks(Mark.PERSON, Mark.IDENTIFIER, Mark.UNDECIDED, Mark.TEXT):
            if mark.erasure_id in self.ids:
                self._marks[mark.kind][keys[mark.erasure_id]].add(mark.digest)
                self._lengths.update(end for _, end in mark.spans if mark.kind is Mark.UNDECIDED)
        self.had_an_id = Mark.PERSON in self._marks

    def values(self, kind: Mark, texts: Iterable[str]) -> list[str]:
        """Those of its identifiers, or of its undecided values, that these texts still hold."""
        if kind not in self._marks:
            return []
        return sorted(set(recover_identifiers(texts, cache(partial(self._has, kind)))))

    def places(self, cells: Iterable[Cell]) -> Iterator[tuple[Cell, Mention]]:
        """The mentions that it left undecided."""
        is_marked = partial(self._has, Mark.UNDECIDED)
        for cell in cells if self._lengths else ():
            if is_marked(f"place:{cell.owner}"):
                for length in self._lengths:
                    for at in range(len(cell.text) - length + 1):
                        if is_marked(f"place:{cell.owner}:{cell.text[at : at + length]}"):
                            yield cell, Mention(at, at + length, False, False)

    def as_they_were(self, texts: Iterable[str], name: str) -> dict[Passage, list[Mention]]:
        """Texts that it took only the name from, which still show what stood beside that."""
        restored = (text.replace(ERASED, name) for text in texts if self.ids and ERASED in text)
        return {
            Passage(text): [
                Mention(*m.span(), True, False) for m in re.finditer(re.escape(name), text)
            ]
            for text in restored
            if self._has(Mark.TEXT, text)
        }

    def _has(self, kind: Mark, form: str) -> bool:
        return any(digest(key, form) in marked for key, marked in self._marks[kind].items())

"""Keeps erased people out of later writes, knowing them only by keyed hashes."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from memsieve.domain.erasure import ERASED
from memsieve.store.erasures import Mark, Spans
from memsieve.store.store import Tables


def digest(key: bytes, text: str) -> str:
    return hashlib.blake2b(text.encode(), key=key, digest_size=16).hexdigest()


def pseudonym(key: bytes, name: str) -> str:
    """For ids and paths, which must stay distinct from each other."""
    return f"erased-{digest(key, f'pseudonym {name}')[:8]}"


@dataclass(slots=True)
class _Marks:
    suppressed: set[str] = field(default_factory=set)
    people: set[str] = field(default_factory=set)
    texts: dict[str, Spans] = field(default_factory=dict)

    def suppresses(self, key: bytes, form: str) -> bool:
        return digest(key, form) in self.suppressed


class Suppression:
    def __init__(self, tables: Tables, *, for_restore: bool = False) -> None:
        """A restore repeats every change that an erasure made, also of one that was lifted."""
        self._for_restore = for_restore
        self.generation = tables.erasures.generation()
        self._marks: dict[bytes, _Marks] = defaultdict(_Marks)
        if not self.generation:
            return
        keys, lifted = tables.erasures.keys(), tables.erasures.lifted()
        marks = tables.erasures.marks(Mark.SUPPRESSED, Mark.PERSON, Mark.TEXT)
        # A `record` erasure suppresses nothing, so it has no mark of this kind.
        suppressing = {mark.erasure_id for mark in marks if mark.kind is not Mark.PERSON}
        for mark in marks:
            applies = mark.erasure_id not in lifted or (for_restore and mark.kind is Mark.TEXT)
            if mark.erasure_id in suppressing and applies:
                known = self._marks[keys[mark.erasure_id]]
                if mark.kind is Mark.TEXT:
                    known.texts[mark.digest] = mark.spans
                else:
                    kind = known.people if mark.kind is Mark.PERSON else known.suppressed
                    kind.add(mark.digest)

    def __bool__(self) -> bool:
        return bool(self._marks)

    def is_erased(self, person: str | None) -> bool:
        if person is None:
            return False
        is_their_id = any(digest(key, person) in marks.people for key, marks in self._marks.items())
        return is_their_id or self.prose(person) == ERASED

    def prose(self, text: str) -> str:
        # A text of one word may be a bare surname, which is never suppressed.
        is_known_whole = self._for_restore or not text.isalpha() or not text.isascii()
        return self._apply(text, lambda _key, _mention: ERASED, whole=is_known_whole)

    def name(self, name: str) -> str:
        return self._apply(name, pseudonym)

    def _apply(
        self, text: str, replacement: Callable[[bytes, str], str], *, whole: bool = True
    ) -> str:
        if not self._marks:
            return text
        from memsieve.text.people import listed_spans, replace_spans

        for key, marks in self._marks.items():
            by = partial(replacement, key)
            # A text that an erasure has changed is changed alike, bare surnames and all. It may
            # have been through several erasures, one after the other.
            seen = {text}
            while whole and (spans := marks.texts.get(digest(key, text))):
                if (text := replace_spans(text, spans, by)) in seen:
                    break
                seen.add(text)
            text = replace_spans(text, listed_spans(text, partial(marks.suppresses, key)), by)
        return text

"""Catches a full name, an alias or an identifier, and lists bytes to look for in raw files."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from memsieve.text.needles import Needles
from memsieve.text.people.broad.disguises import (
    DIGRAPHS,
    UNSPACED,
    composed,
    loosely,
    readings,
    strip,
    undisguise,
)
from memsieve.text.people.broad.identifiers import identifier_patterns
from memsieve.text.people.frequencies import is_common, is_plain_word, is_word
from memsieve.text.people.records import Person
from memsieve.text.people.vocabulary import (
    FUNCTION_WORDS,
    LEADING_NAMES,
    PARTICLES,
    STREETS,
    SUFFIXES,
    TITLES,
)

_NAME_BEFORE = re.compile(r"\b([A-Z][a-z]+)([ -])$")
_NAME_AFTER = re.compile(r"([ -])([A-Z][a-z]+)")
_ENDS_SHORT_NAME = re.compile("[\u3041-\u3096的是在和与说已于先女様氏은는이가을를의에와과씨님]")
_SHORTEST_GLUED = 9
_SHORTEST_NEEDLE = 7
_SHORTEST_HEX_NEEDLE = 10


class BroadMatcher:
    def __init__(self, person: Person) -> None:
        written = [person.name, *person.aliases]
        self._identifiers = [*person.identifiers, *(w for w in written if re.search(r"[@\d]", w))]
        self._names = [name for name in written if name not in self._identifiers]
        self._orders = {order for name in self._names for order in _orders(undisguise(name))}
        self._orders |= {
            order
            for name in self._names
            for order in _orders(undisguise(composed(name).lower().translate(DIGRAPHS)))
        }
        self._given_names = {
            strip(undisguise(part)).decode()
            for name in self._names
            for spelling in (name.lower(), composed(name).lower().translate(DIGRAPHS))
            for part in name_parts(spelling)[:1]
        }
        self._name_patterns = [
            (strip("".join(order)), order, re.compile(loosely("".join(order)), re.IGNORECASE))
            for order in sorted(self._orders)
        ]
        self._exact_patterns = [
            found for each in self._identifiers for found in identifier_patterns(undisguise(each))
        ]
        self._exact_patterns += _initialled_patterns(self._orders, self._given_names)
        self._traces = Needles(
            [each[0] for each in self._name_patterns] + [each[0] for each in self._exact_patterns]
        )

    def catches(self, text: str, excused: Collection[str] = ()) -> bool:
        """A hit does not count if it is within one of the `excused` pieces of that text."""
        for reading in readings(text):
            stripped = strip(reading)
            if self._traces.any_in(stripped):
                spared = [strip(each) for piece in excused for each in readings(piece)]
                for hit in map(strip, self._hits(reading, stripped)):
                    if not any(hit in each for each in spared):
                        return True
        return False

    def needles(self) -> list[bytes]:
        found: set[str] = set()
        for name in self._names:
            parts = name_parts(composed(name).lower())
            ordinary = all(is_word(part) for part in parts)
            if len(parts) > 1:
                for order in (parts, [parts[0], parts[-1]], [parts[-1], *parts[:-1]]):
                    found |= {joint.join(order) for joint in ("_", "-", ".", "")}
                    found |= {" ".join(order)} if not ordinary or order == parts else set()
                found |= {f"{parts[-1]}, {parts[0]}"} if not ordinary else set()
            if parts and not is_common(parts[-1]):
                found.add(parts[-1])
        for identifier in self._identifiers:
            written = composed(identifier).lower().strip()
            found |= {written} if "@" in written else {written, re.sub(r"[\W_]", "", written)}
        for trace, _ in self._exact_patterns:
            found |= {trace.decode()} if trace.isdigit() else set()
        spellings = {form for each in found for form in _byte_forms(each)}
        # Lower-casing bytes changes only ASCII, so É and Ж stay capitals in the searched file.
        cased = {
            form
            for each in filter(_is_rare, spellings)
            for form in (each, each.title(), each.upper())
        }
        return sorted({each.encode().lower() for each in cased})

    def _hits(self, text: str, stripped: bytes) -> Iterator[str]:
        for trace, pattern in self._exact_patterns:
            if trace in stripped:
                yield from (match.group() for match in pattern.finditer(text))
        for trace, order, pattern in self._name_patterns:
            for match in pattern.finditer(text) if trace in stripped else ():
                if _is_the_name(match, order, turned=order[0] not in self._given_names):
                    yield match.group()


def name_parts(name: str) -> list[str]:
    clauses = [each for each in name.split(",") if each.strip(" .") not in SUFFIXES]
    parts = [part.strip(".") for part in re.split(r"[\s・·]+", " ".join(clauses[::-1])) if part]
    kept = [part for part in parts if part not in TITLES and part not in SUFFIXES]
    return kept if len(kept) > 1 else parts


def _orders(name: str) -> Iterator[tuple[str, ...]]:
    parts = [glued for part in name_parts(name.lower()) if (glued := strip(part).decode())]
    if len(parts) == 1 and parts[0].isascii() and is_common(parts[0]):
        return
    for turn in range(len(parts)):
        yield (*parts[turn:], *parts[:turn])
    if len(parts) > 2:
        surname = [part for part in parts[1:-1] if part in PARTICLES] + parts[-1:]
        yield from ((parts[0], *surname), (*surname, parts[0]), (parts[0], parts[-1]))


def _initialled_patterns(
    orders: set[tuple[str, ...]], given_names: set[str]
) -> Iterator[tuple[bytes, re.Pattern[str]]]:
    """A name of two words with a middle initial, for a person who has no middle name on record."""
    if all(len(order) < 3 for order in orders):
        for order in orders:
            if len(order) == 2 and order[0] in given_names and not is_word(order[1]):
                given, surname = map(re.escape, order)
                pattern = rf"(?<![\w-])(?i:{given}) [A-Z]\.? (?i:{surname})(?![\w-]| [A-Z])"
                yield order[1].encode(), re.compile(pattern)


def _is_the_name(match: re.Match[str], order: tuple[str, ...], *, turned: bool) -> bool:
    text, hit = match.string, match.group()
    before, after = text[max(match.start() - 30, 0) : match.start()], text[match.end() :][:30]
    if UNSPACED.match(hit):
        return _is_unspaced_name(before[-1:], hit, after[:1])
    if _runs_on(before[-1:], hit[:2]) or _runs_on(hit[-1], after[:2]):
        return False
    pieces = re.split(r"[\s\x21-\x2f\x3a-\x40\x5b-\x60]+", hit)
    if re.search(r"\w\w[.!?;]\s", hit) or not _breaks_fit(pieces, order):
        return False
    # In "Ann Lee <ann.lee@…>", the surname and the start of the address are no third name.
    if turned and " " in hit and re.match(r"[._-]?\w[\w.+-]*@", after):
        return False
    ordinary = all(is_word(part) for part in order)
    capitals = all(each[:1].isupper() for each in pieces)
    as_a_name = capitals and re.fullmatch(r"\w+,? \w+(?: \w+)*", hit) and not hit.isupper()
    if ordinary and not (as_a_name or after.startswith("@")):
        return False
    return not _belongs_to_neighbours(before, hit, after, weak=turned or len(order) == 1)


def _runs_on(left: str, right: str) -> bool:
    if not (left.isalpha() and right[:1].isalpha()) or UNSPACED.search(left + right[:1]):
        return False
    return not (left.islower() and right.istitle())


def _breaks_fit(pieces: list[str], order: tuple[str, ...]) -> bool:
    """Ann Aly is not Anna Ly, and Lina is not Li Na."""
    if len(pieces) == 1:
        hit = pieces[0]
        return len(order) == 1 or len(hit) >= _SHORTEST_GLUED or hit[len(order[0])].isupper()
    breaks = {len("".join(pieces[:count])) for count in range(1, len(pieces))}
    joints = {len("".join(order[:count])) for count in range(1, len(order))}
    return bool(breaks & joints) or (not joints and len("".join(order)) >= _SHORTEST_GLUED)


def _belongs_to_neighbours(before: str, hit: str, after: str, *, weak: bool) -> bool:
    left, right = _NAME_BEFORE.search(before), _NAME_AFTER.match(after)
    left_joint = left[2] if left and _may_be_a_name(left[1]) else ""
    right_joint = right[1] if right and _may_be_a_name(right[2]) else ""
    if weak or re.search(r"[,/(|]", hit):
        return bool(left_joint or right_joint)
    if left and left[1].lower() in LEADING_NAMES:
        return True
    if right and (right[2].lower() in STREETS or (is_common(right[2]) and not is_word(right[2]))):
        return True
    return " " in hit and "-" in (left_joint, right_joint)


def _may_be_a_name(word: str) -> bool:
    return word.lower() not in FUNCTION_WORDS | TITLES and not is_plain_word(word)


def _is_unspaced_name(before: str, hit: str, after: str) -> bool:
    if re.search(r"\s{2}|[.;:!?]", hit):
        return False
    for low, high in (("\u30a1", "\u30fc"), ("\uac00", "\ud7a3")):
        if low <= hit[0] <= high and low <= before <= high:
            return False
        if low <= hit[-1] <= high and low <= after <= high:
            return _ENDS_SHORT_NAME.match(after) is not None
    if is_common(hit) and (before.isalpha() or after.isalpha()):
        return False
    if len(hit) == 2 and before.isalpha() and is_common(before + hit[0]):
        return False
    return len(hit) > 2 or not after.isalpha() or _ENDS_SHORT_NAME.match(after) is not None


def _byte_forms(text: str) -> set[str]:
    spellings = (text, undisguise(text).lower(), text.translate(DIGRAPHS))
    return {*spellings, *(unicodedata.normalize("NFD", each) for each in spellings)}


def _is_rare(needle: str) -> bool:
    if re.fullmatch(r"[0-9a-f-]+", needle):
        return len(needle) >= _SHORTEST_HEX_NEEDLE
    if UNSPACED.match(needle):
        return len(composed(needle)) > 2
    return len(needle.encode()) >= _SHORTEST_NEEDLE

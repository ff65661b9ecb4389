"""Postal addresses of any country, which have no one shape.

Any run of names and numbers in a person's record may be one. It is certain by a label, by a word
for a street, or if it is unlike a product and some text has it as the place where something is.
"""

import re
from collections.abc import Iterator, Sequence

from memsieve.text.people.frequencies import (
    are_foreign_words,
    is_at_home,
    is_common,
    is_known_in_english,
    is_plain_word,
    is_word,
    language_of,
)
from memsieve.text.people.records import Claim, Shape
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.vocabulary import (
    ACTING,
    ADDRESS_WORDS,
    CALENDAR,
    FUNCTION_WORDS,
    PARTICLES,
)
from memsieve.text.people.words import CASELESS

_LETTER = rf"[^\W\d_{UNSPACED}]"
_ADDRESS_LABEL = re.compile(
    r"(?:\b(?:(?:lives?|living|resides?) at|(?<!mail )(?<!ip )a[dn](?:d?ress?e?|schrift)|адрес)\b"
    r"|地址|住所|주소)(?: is|是|は|는)?[\s:=\"]{0,4}(?P<value>[^\n\";|()。]{4,120}?)"
    r"(?=$|[\n\";|()。]|(?<=\w{4})\.\s|(?<=\d)\.\s|\.$| (?:and|with|since|but|until) )",
    re.IGNORECASE,
)
NAME = rf"(?=[^\Wa-zß-ÿа-я]){_LETTER}[\w'-]{{2,30}}+"
_JOINED = rf"{NAME}(?: (?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}{NAME}){{0,3}}"
_CASELESS_WORDS = rf"[{CASELESS}]{{2,20}}+(?: [{CASELESS}]{{2,20}}+)?"
_HOUSE = r"\d{1,5}[a-zA-Z]?(?:[/-]\d{1,4})?"
_NUMBERED_PLACE = re.compile(
    rf"(?<![\w.,:/#+-])(?:{_HOUSE},? (?:{_LETTER}{{2,9}} ){{0,2}}?{_JOINED}"
    rf"|{_JOINED},? (?:{_LETTER}{{1,2}}\. ?)?{_HOUSE}(?![\w:%]|[.,]\d))"
    rf"|(?<![\w.,:/#+-])(?:\d[\d/-]{{0,8}},? {_CASELESS_WORDS}|{_CASELESS_WORDS} \d[\d-]{{0,8}})"
    rf"|[{UNSPACED}]{{2,4}}(?:\d{{1,4}}(?:[号號]|丁目|번?길|가\b)|[路街巷][A-Za-z\d]{{1,4}}[{UNSPACED}])"
)
_STREET_PART = re.compile(
    r"(?:(?<=, )|(?<![^ ]))(\d+\w?,? [^,\d]{8,}?|[^,\d ][^,\d]{7,}\d+\w?)(?=,|$)"
)
_DISTRICT = rf"(?<= )\([{UNSPACED}]{{2,12}}\)"
_PIECE = re.compile(rf"{_DISTRICT}|[\w{CASELESS}]+")
_WITHIN_AN_ADDRESS = re.compile(r"\.? ?,? ?|[/'-]")
_LOCATIVE = re.compile(r"\b(?:to|at|from|(?:flat|home|house) is):? $", re.IGNORECASE)
_NAMED = re.compile(rf"\.? (?:[a-z]{{1,3}} ){{0,2}}{NAME}")
_HOUSE_AND_NAME = re.compile(rf"\d+,? {NAME} ")
_BUILDING = re.compile(r"[로길] ?\d|[路街道巷][A-Za-z\d]{1,4}[号號座]$")
_IN_PARTS = re.compile(r", \d|\d\w?, |\d[/-]\d|\d \D+ \d")
_NO_COUNT = re.compile(r"(?!\d+00\b)\d{3}")
_YEAR = re.compile(r"(?:19|20)\d\d\b")
_BEFORE_A_PERSON = re.compile(r"\b(?:by|with|and|for|cc|ask|met):? $", re.IGNORECASE)
_SHORTEST = 4
_MOST_PIECES = 12
_LONGEST_UNSPACED = 9
_DAYS_AND_MONTHS = CALENDAR - {"spring", "summer", "autumn", "winter", "easter"}
_DATE_WORDS = _DAYS_AND_MONTHS | {word[:3] for word in _DAYS_AND_MONTHS}


def stretches(text: str, breaks: Sequence[tuple[int, int]]) -> Iterator[Claim]:
    """Runs of names, numbers and foreign words, between ordinary words and these spans."""
    pieces = list(_PIECE.finditer(text))
    language = language_of(w for w in _words(text)[:60] if w.islower() and w not in PARTICLES)
    run: list[re.Match[str]] = []
    for piece in pieces:
        is_prose = _is_prose(piece, language) or any(a <= piece.start() < b for a, b in breaks)
        if run and (
            is_prose or not _WITHIN_AN_ADDRESS.fullmatch(text, run[-1].end(), piece.start())
        ):
            # In "4 Hughes isle", the kind of street is an ordinary word.
            is_kind = _HOUSE_AND_NAME.fullmatch(text, run[0].start(), piece.start())
            is_kind = is_kind if piece[0].islower() and piece[0] not in FUNCTION_WORDS else None
            yield from _stretch(text, [*run, piece]) if is_kind else ()
            yield from _stretch(text, run)
            run = []
        run += [] if is_prose else [piece]
    yield from _stretch(text, run)


def is_located(text: str, start: int) -> bool:
    return _LOCATIVE.search(text, max(start - 10, 0), start) is not None


def is_like_a_house(stretch: str) -> bool:
    """A number with names, but not as in "Node 22", "3 Redis replicas" or "502 Bad Gateway"."""
    words = [word for word in _words(stretch) if word not in PARTICLES]
    names = [word for word in words if not (word.isupper() or word.islower() or is_word(word))]
    if (
        not (names and re.search(r"(?<![A-Za-z\d])\d", stretch))
        or sum(map(str.isalnum, stretch)) < _SHORTEST
    ):
        return False
    if words[-1].islower() or (len(words) == 1 and is_at_home(words[0], "en")):
        return False
    if not stretch.isascii() or _IN_PARTS.search(stretch):
        return True
    if stretch[0].isdigit():
        may_be_a_count = stretch.endswith("s") and not _NO_COUNT.match(stretch)
        return len(words) > 1 and words[0] in names and not (may_be_a_count or _YEAR.match(stretch))
    has_particles = len(words) > 2 and not PARTICLES.isdisjoint(stretch.split())
    return has_particles or (len(words) > 1 and are_foreign_words(words[:1]))


def _words(stretch: str) -> list[str]:
    return [word for word in _PIECE.findall(stretch) if not word[0].isdigit()]


def _names_a_street(stretch: str) -> bool:
    words = _words(stretch)
    return len(words) > 1 and any(word.casefold() in ADDRESS_WORDS for word in words)


def _opens_sentence(piece: re.Match[str]) -> bool:
    before = piece.string[max(piece.start() - 6, 0) : piece.start()]
    is_abbreviated = before.rstrip(". ").rpartition(" ")[2].lower() in ADDRESS_WORDS
    return before[-2:] in ("", ". ", "! ", "? ") and len(piece[0]) > 2 and not is_abbreviated


def _is_prose(piece: re.Match[str], language: str) -> bool:
    word, opens = piece.group(), _opens_sentence(piece)
    if not (word.islower() or opens) or word in PARTICLES or not word[0].isalpha():
        return word.lower() in _DATE_WORDS
    if word.lower() in ADDRESS_WORDS and _NAMED.match(piece.string, piece.end()):
        return False
    if word.lower() in FUNCTION_WORDS or is_plain_word(word):
        return True
    return is_at_home(word, language) and (word.islower() or language != "en")


def _stretch(text: str, run: list[re.Match[str]]) -> Iterator[Claim]:
    if not 0 < len(run) <= _MOST_PIECES:
        return
    start, end = run[0].start(), run[-1].end()
    stretch, located = text[start:end], is_located(text, start)
    words = _words(stretch)
    if not words or re.search(r"\d\.\d", text[max(start - 2, 0) : end + 2]):
        return
    if stretch.endswith(")"):
        yield from _stretch(text, run[:-1])
    if stretch[0].isalpha() and _opens_sentence(run[0]):
        # Its capital does not show the first word to be a name.
        yield from _stretch(text, run[1:]) if run[2:] else ()
    if len(words) < len(run):
        is_a_version = len(run) == 2 and stretch[0].isalpha() and is_at_home(words[0], "en")
        is_possible = len(words) > 1 or not (words[0].isupper() or is_a_version)
    elif re.match(f"[{UNSPACED}]", stretch):
        is_possible = len(words[0]) > 3 or not stretch.replace(" ", "").isalpha()
    else:
        is_foreign = are_foreign_words(words[:1]) or not is_known_in_english(words[0])
        is_foreign &= not (
            _BEFORE_A_PERSON.search(text, max(start - 6, 0), start) or ACTING.match(text, end)
        )
        is_a_street = words[0].islower() or _names_a_street(stretch) or (located and len(words) > 2)
        is_possible = " " in stretch and words[-1].istitle() and (is_foreign or is_a_street)
    if is_possible:
        building = _BUILDING.search(stretch) and (words[1:] or len(stretch) < _LONGEST_UNSPACED)
        street = _names_a_street(stretch) and re.search(r"\d", stretch)
        firm = bool(building or street) or (located and is_like_a_house(stretch))
        yield Claim(start, end, stretch, Shape.PLACE, firm=firm)


def labelled_addresses(text: str, shaped: list[Claim]) -> Iterator[Claim]:
    """Up to the last part that has a number, which takes in a flat and a postcode."""
    for match in _ADDRESS_LABEL.finditer(text):
        start, end = match.span("value")
        others = (c.start for c in shaped if start <= c.start < end and c.shape is not Shape.PLACE)
        value = text[start : min(others, default=end)]
        numbered = re.match(
            r"(?=.*[^\W\d]).*\d(?:\w?,[^,]{3,30}(?=,|$)|[^,]{0,30}(?=,|$)|\w*)", value
        )
        kept = (numbered.group() if numbered else value.partition(",")[0]).rstrip(" ,.")
        if kept != kept.lower() or not kept.isascii():
            yield Claim(start, start + len(kept), kept, Shape.PLACE, firm=bool(numbered))
            # A later text may give the street without the flat or the town.
            for part in _STREET_PART.finditer(text, start, start + len(kept)):
                if part[1] != kept:
                    yield Claim(*part.span(1), part[1], Shape.PLACE, firm=False)


def numbered_places(text: str) -> Iterator[Claim]:
    for match in _NUMBERED_PLACE.finditer(text):
        words = [word for word in re.findall(rf"{_LETTER}+", match.group()) if len(word) > 1]
        names = [word.lower() for word in words if word[0].isupper()]
        small = {word for word in words if word.islower()} - PARTICLES
        if _DATE_WORDS.intersection(names) or FUNCTION_WORDS.intersection([*small, *names[-1:]]):
            continue
        if len(names) != 1 or not is_common(names[0]) or (small and not is_word(names[0])):
            yield Claim(*match.span(), match.group(), Shape.PLACE, firm=False)

"""Postal addresses of any country, which have no one shape."""

import re
from collections.abc import Iterator

from memsieve.text.people.claims import Claim, Shape
from memsieve.text.people.lexicon import (
    are_foreign_words,
    is_at_home,
    is_common,
    is_word,
    language_of,
)
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.vocabulary import (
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
_PIECE = re.compile(rf"[\w{CASELESS}]+")
_WITHIN_AN_ADDRESS = re.compile(r"\.? ?,? ?|[/'-]")
_MOST_PIECES = 12
_BUILDING = re.compile(r"[로길] ?\d|[路街道巷][A-Za-z\d]{1,4}[号號座]$")
_DISTRICT = re.compile(rf" \([{UNSPACED}]{{2,12}}\)")
_LONGEST_UNSPACED = 9
_DAYS_AND_MONTHS = CALENDAR - {"spring", "summer", "autumn", "winter", "easter"}
_DATE_WORDS = _DAYS_AND_MONTHS | {word[:3] for word in _DAYS_AND_MONTHS}


def stretches(text: str) -> Iterator[Claim]:
    """Runs of names, numbers and foreign words between ordinary ones, as an address is anywhere."""
    pieces = list(_PIECE.finditer(text))
    language = language_of(piece.group() for piece in pieces[:60])
    run: list[re.Match[str]] = []
    for piece in pieces:
        is_prose = _is_prose(piece, language)
        if run and (
            is_prose or not _WITHIN_AN_ADDRESS.fullmatch(text, run[-1].end(), piece.start())
        ):
            yield from _stretch(text, run)
            run = []
        run += [] if is_prose else [piece]
    yield from _stretch(text, run)


def _is_prose(piece: re.Match[str], language: str) -> bool:
    word, before = piece.group(), piece.string[max(piece.start() - 2, 0) : piece.start()]
    opens = before in ("", ". ", "! ", "? ") and len(word) > 2
    if not (word.islower() or opens) or word in PARTICLES or not word[0].isalpha():
        return word.lower() in _DATE_WORDS
    return word.lower() in FUNCTION_WORDS or is_at_home(word, language)


def _stretch(text: str, run: list[re.Match[str]]) -> Iterator[Claim]:
    words = [piece.group() for piece in run if not piece.group()[0].isdigit()]
    if not words or len(run) > _MOST_PIECES:
        return
    start, end = run[0].start(), run[-1].end()
    numbered = len(words) < len(run) and (
        len(words) > 1 or not (words[0].isupper() or is_at_home(words[0], "en"))
    )
    named = len(words) > 1 and words[0].islower() and words[-1].istitle()
    if len(words) > 1 and text.endswith((" to ", " at "), 0, start):
        named |= words[-1].istitle() and (len(words) > 2 or are_foreign_words(words[:1]))
    unspaced = re.match(f"[{UNSPACED}]", words[0]) and (
        len(words[0]) > 3 or re.search(r"\d", text[start:end])
    )
    if (numbered or named or unspaced) and not re.search(
        r"\d\.\d", text[max(start - 2, 0) : end + 2]
    ):
        firm = _is_an_address(text, start, end, words)
        yield Claim(start, end, text[start:end], Shape.PLACE, firm=firm)
        if firm and (district := _DISTRICT.match(text, end)):
            yield Claim(start, district.end(), text[start : district.end()], Shape.PLACE)


def _is_an_address(text: str, start: int, end: int, words: list[str]) -> bool:
    """By a word for a street, or as the place where something is or goes. Not "to Node 22"."""
    stretch = text[start:end]
    if len(words) < 2 or not any(map(str.isdigit, stretch)):
        return _BUILDING.search(stretch) is not None and len(stretch) < _LONGEST_UNSPACED
    if any(word.casefold() in ADDRESS_WORDS for word in words) or _BUILDING.search(stretch):
        return True
    unlike_a_product = stretch[0].isdigit() or not stretch.isascii() or re.search(r", \d", stretch)
    located = text.endswith((" to ", " at "), 0, start)
    return bool(located and unlike_a_product) and not all(map(is_word, words))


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

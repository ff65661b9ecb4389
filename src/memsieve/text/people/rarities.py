"""Values of no fixed shape that could single someone out: a login, a nickname, an address.

Rarity finds them. A label is needed only to be certain of one.
"""

import re
from collections.abc import Iterator

from memsieve.text.people.claims import Claim, Shape, claims, is_date
from memsieve.text.people.fields import label_of
from memsieve.text.people.lexicon import frequency, is_common, is_rare, is_word, language_of
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.vocabulary import CALENDAR, FUNCTION_WORDS, PARTICLES, TITLES
from memsieve.text.people.words import CASELESS

_LETTER = rf"[^\W\d_{UNSPACED}]"
_TOKEN = re.compile(rf"(?<![^\W{UNSPACED}])@?[^\W_{UNSPACED}]++(?:[._-][^\W_{UNSPACED}]++){{0,3}}+")
_LOGIN_LABEL = re.compile(
    r"(?:\b|_)(?:user(?:[ _]?(?:name|id))?|log-?in|handle|screen name|uid|account|github|gitlab"
    r"|slack|ldap|sso|(?:logs|signs|logged|signed) in as)(?: name| id)?(?: is| was)?\W{0,4}$",
    re.IGNORECASE,
)
_NICKNAME_LABEL = re.compile(
    r"\b(?:nick(?:name)?d?|a\.?k\.?a\.?|alias|known(?: \w+){0,3} as|goes by|go by|answers to"
    r"|calls? (?:him|her|them|me)|(?:be|is|also) called)(?: is)?[\s:=\"'“‘`]{1,4}$",
    re.IGNORECASE,
)
_ADDRESS_LABEL = re.compile(
    r"(?:\b(?:(?:lives?|living|resides?) at|(?<!mail )(?<!ip )a[dn](?:d?ress?e?|schrift)|адрес)\b"
    r"|地址|住所|주소)(?: is|是|は|는)?[\s:=\"]{0,4}(?P<value>[^\n\";|()。]{4,120}?)"
    r"(?=$|[\n\";|()。]|(?<=\w{4})\.\s|(?<=\d)\.\s|\.$| (?:and|with|since|but|until) )",
    re.IGNORECASE,
)
_NAME = rf"(?=[^\Wa-zß-ÿа-я]){_LETTER}[\w'-]{{2,30}}+"
_JOINED = rf"{_NAME}(?: (?:(?:{'|'.join(sorted(PARTICLES))}) ){{0,2}}{_NAME}){{0,3}}"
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
_NUMBER = re.compile(r"(?<![\w.:/+-])(?<!\d,)\d(?:[ -]?\d){6,19}(?![\w%]|[.,:-]\d)")
_PHONE_LABEL = re.compile("phone|mobile|^tel", re.IGNORECASE)
_TIMESTAMP = re.compile(r"1[5-9]\d{8}(?:\d{3})?|20\d\d[01]\d[0-3]\d(?:\d{6})?")
_MACHINE_MADE = re.compile(
    r"[0-9a-f-]{7,}|[vx]?\d[\d._-]*(?:[a-z]{0,3}|x\d+)|.{25,}|.*\.[a-z]{1,4}", re.I
)
_BEFORE_A_PLACE = re.compile(r"\b(?:in|at|from|to|near|the|on) $", re.IGNORECASE)
_CAPITAL_BEFORE = re.compile(rf"(?<![.!?:\n] )(?<!^)\b({_NAME}) $")
_CAPITAL_AFTER = re.compile(rf" {_NAME}")
_DATE_WORDS = CALENDAR | {word[:3] for word in CALENDAR}
_SHORTEST = 4
_SELDOM = 3.6


def values_in(text: str) -> list[Claim]:
    """The shaped ones, and whatever is rare between them."""
    found = claims(text)
    labelled = [*_labelled_addresses(text, found)]
    taken = bytearray(len(text))
    for claim in (*found, *labelled):
        taken[claim.start : claim.end] = b"\1" * (claim.end - claim.start)
    loose = []
    for claim in (*_numbers(text), *_numbered_places(text), *_tokens(text)):
        if not any(taken[claim.start : claim.end]):
            loose.append(claim)
    return sorted([*found, *labelled, *loose], key=lambda claim: claim.start)


def in_a_longer_name(text: str, start: int, end: int) -> bool:
    before = _CAPITAL_BEFORE.search(text[max(start - 40, 0) : start])
    return bool(_CAPITAL_AFTER.match(text, end) or (before and before[1].lower() not in TITLES))


def _labelled_addresses(text: str, shaped: list[Claim]) -> Iterator[Claim]:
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


def _numbered_places(text: str) -> Iterator[Claim]:
    for match in _NUMBERED_PLACE.finditer(text):
        words = [word for word in re.findall(rf"{_LETTER}+", match.group()) if len(word) > 1]
        names = [word.lower() for word in words if word[0].isupper()]
        small = {word for word in words if word.islower()} - PARTICLES
        if _DATE_WORDS.intersection(names) or FUNCTION_WORDS.intersection([*small, *names[-1:]]):
            continue
        if len(names) != 1 or not is_common(names[0]) or (small and not is_word(names[0])):
            yield Claim(*match.span(), match.group(), Shape.PLACE, firm=False)


def _numbers(text: str) -> Iterator[Claim]:
    for match in _NUMBER.finditer(text):
        number = match.group()
        if not (is_date(number) or _TIMESTAMP.fullmatch(number)):
            label = label_of(text, *match.span()) or ""
            dialled = (number[0] == "0" and len(number) > 9) or bool(_PHONE_LABEL.search(label))
            yield Claim(*match.span(), number, Shape.PHONE, firm=dialled)


def _tokens(text: str) -> Iterator[Claim]:
    tokens = list(_TOKEN.finditer(text))
    language = language_of(token.group() for token in tokens[:60])
    for token in tokens:
        value, (start, end) = token.group(), token.span()
        before = text[max(start - 40, 0) : start]
        label = label_of(text, start, end) if len(value) > 2 else None
        lead_in = f"{label}: " if label else before
        if _NICKNAME_LABEL.search(lead_in) and len(value) > 2 and not value.islower():
            if not in_a_longer_name(text, start, end) and value.lower() not in FUNCTION_WORDS:
                yield Claim(start, end, value, Shape.NICKNAME)
        elif _is_rare(value, language):
            labelled = _LOGIN_LABEL.search(lead_in) or _NICKNAME_LABEL.search(lead_in)
            if labelled and (label or not value.istitle()):
                yield Claim(start, end, value, Shape.LOGIN)
            elif not value.istitle():
                yield Claim(start, end, value, Shape.LOGIN, firm=False)
            elif not (_BEFORE_A_PLACE.search(before) or in_a_longer_name(text, start, end)):
                yield Claim(start, end, value, Shape.NICKNAME, firm=False)
        elif _may_be_a_nickname(text, start, end, before, language):
            yield Claim(start, end, value, Shape.NICKNAME, firm=False)


def _is_rare(token: str, language: str) -> bool:
    if len(token) < _SHORTEST or _MACHINE_MADE.fullmatch(token):
        return False
    if not (token.isascii() or token.istitle() or any(map(str.isdigit, token))):
        return False
    pieces = re.split(r"[-._]", token.lstrip("@"))
    if "-" in token and not any(is_rare(piece, language) and piece.isalnum() for piece in pieces):
        return False
    return token[0] == "@" or is_rare(token, language)


def _may_be_a_nickname(text: str, start: int, end: int, before: str, language: str) -> bool:
    """A name of one word that is set off in quotes, or else is seldom heard."""
    word = text[start:end]
    if len(word) < 3 or not (word.istitle() and word.isalpha()) or word.lower() in CALENDAR:
        return False
    if before.endswith(('"', "“", "'", "‘", " as ")) and not re.search(r"[:=,{\[] ?.$", before):
        return not in_a_longer_name(text, start, end) and text[end + 1 : end + 2] != ":"
    inside = re.search(r"[^\W\d],? $", before) and not _BEFORE_A_PLACE.search(before)
    seldom = language != "de" and frequency(word) < _SELDOM and not is_word(word)
    return bool(inside) and seldom and not in_a_longer_name(text, start, end)

"""Values of no fixed shape that could single someone out: a login, a nickname, an address.

Rarity finds them. A label is needed only to be certain of one.
"""

import re
from collections.abc import Iterator, Sequence

from memsieve.text.people.claims import Claim, Shape, claims, is_date
from memsieve.text.people.fields import label_of
from memsieve.text.people.lexicon import (
    frequency,
    is_rare,
    is_word,
    language_of,
)
from memsieve.text.people.postal import NAME, labelled_addresses, numbered_places, stretches
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    TITLES,
)

_TOKEN = re.compile(rf"(?<![^\W{UNSPACED}])@?[^\W_{UNSPACED}]++(?:[._-][^\W_{UNSPACED}]++){{0,3}}+")
_LOGIN_LABEL = re.compile(
    r"(?:\b|_)(?:user(?:[ _]?(?:name|id))?|log-?in|handle|screen name|uid|account|github|gitlab"
    r"|slack|ldap|sso|(?:logs|signs|logged|signed) in as)(?: name| id)?(?: is| was)?\W{0,4}$",
    re.IGNORECASE,
)
_USER_NAME_LABEL = re.compile(
    r"(?:\b(?:user ?name|screen name)(?: is)?|\b(?:log-?in|handle)(?: is|:)|\((?:log-?in|handle)"
    r"|\b(?:log|sign)(?:s|ged|ed)? in as)[\s:=\"'`]{1,4}$",
    re.IGNORECASE,
)
_CODE_OR_BIRTHDAY = re.compile(
    r"\b([A-Z]{1,3}\d{1,2}[A-Z]? \d?[A-Z]{1,3}\d?|[A-Z]{1,3}(?: \d{2,4}){2,4}(?: [A-Z])?)\b"
    r"|(?<![\w.])(?!(?:0|10|127|192\.168)\.)(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\w)"
    r"|(?i:\b(?:born|birth\w*|dob)\b[^\d\n]{1,8})(\d{1,4}[-./ ]\w{1,9}[-./ ]\d{1,4})\b"
)
_NICKNAME_LABEL = re.compile(
    r"\b(?:nick(?:name)?d?|a\.?k\.?a\.?|alias|known(?: \w+){0,3} as|goes by|go by|answers to"
    r"|calls? (?:him|her|them|me)|(?:be|is|also) called)(?: is)?[\s:=\"'“‘`]{1,4}$",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\w.:/+-])(?<!\d,)\d(?:[ -]?\d){6,19}(?![\w%]|[.,:-]\d)")
_PHONE_LABEL = re.compile("phone|mobile|^tel", re.IGNORECASE)
_HUMPED = re.compile(r"[a-z][._]?[A-Z]|[A-Z]_")
_KEY_ENDS = re.compile(r'":|[:=(]\S')
_TIMESTAMP = re.compile(r"1[5-9]\d{8}(?:\d{3})?|20\d\d[01]\d[0-3]\d(?:\d{6})?")
_MACHINE_MADE = re.compile(
    r"[0-9a-f-]{7,}|[vx]?\d[\d._-]*(?:[a-z]{0,3}|x\d+)|.{25,}|.*\.(?:[a-z]{1,3}|json|[yt].ml|html|lock)",
    re.I,
)
_BEFORE_A_PLACE = re.compile(r"\b(?:in|at|from|to|near|the|on) $", re.IGNORECASE)
_CAPITAL_BEFORE = re.compile(rf"(?<![.!?:\n] )(?<!^)\b({NAME}) $")
_CAPITAL_AFTER = re.compile(rf" {NAME}")
_SHORTEST = 4
_SELDOM = 3.6


def values_in(text: str, names: Sequence[tuple[int, int]], *, own: bool) -> list[Claim]:
    """The shaped ones, and whatever is rare between them. `own` is for one of their records."""
    found = claims(text)
    breaks = [*names, *((each.start, each.end) for each in found if each.shape is not Shape.PLACE)]
    found += [*labelled_addresses(text, found), *(stretches(text, breaks) if own else ())]
    taken = bytearray(len(text))
    for claim in (each for each in found if each.firm):
        taken[claim.start : claim.end] = b"\1" * (claim.end - claim.start)
    for claim in (*_numbers(text), *numbered_places(text), *_tokens(text, own=own)):
        if not any(taken[claim.start : claim.end]):
            found.append(claim)
    return sorted(found, key=lambda claim: claim.start)


def in_a_longer_name(text: str, start: int, end: int) -> bool:
    before = _CAPITAL_BEFORE.search(text[max(start - 40, 0) : start])
    return bool(_CAPITAL_AFTER.match(text, end) or (before and before[1].lower() not in TITLES))


def is_made_of_words(token: str) -> bool:
    """As the names in a program are: in_progress, ctx.sessionID."""
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", token)
    known = [each for each in pieces if each.isalpha() and (len(each) < 4 or not is_rare(each))]
    return len(pieces) > 1 and known == pieces


def _numbers(text: str) -> Iterator[Claim]:
    for match in _CODE_OR_BIRTHDAY.finditer(text):
        group = match.lastindex or 0
        yield Claim(*match.span(group), match[group], Shape.ACCOUNT, firm=False)
    for match in _NUMBER.finditer(text):
        number = match.group()
        if not (is_date(number) or _TIMESTAMP.fullmatch(number)):
            label = label_of(text, *match.span()) or ""
            dialled = (number[0] == "0" and len(number) > 9) or bool(_PHONE_LABEL.search(label))
            yield Claim(*match.span(), number, Shape.PHONE, firm=dialled)


def _tokens(text: str, *, own: bool) -> Iterator[Claim]:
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
        elif _is_a_user_name(value, lead_in):
            yield Claim(start, end, value, Shape.LOGIN)
        elif _is_rare(value, language) and not _is_code(text, token, own=own):
            labelled = _LOGIN_LABEL.search(lead_in) or _NICKNAME_LABEL.search(lead_in)
            if labelled and (label or not value.istitle()):
                yield Claim(start, end, value, Shape.LOGIN)
            elif not value.istitle():
                yield Claim(start, end, value, Shape.LOGIN, firm=False)
            elif not (_BEFORE_A_PLACE.search(before) or in_a_longer_name(text, start, end)):
                yield Claim(start, end, value, Shape.NICKNAME, firm=False)
        elif _may_be_a_nickname(text, start, end, before, language):
            yield Claim(start, end, value, Shape.NICKNAME, firm=False)


def _is_code(text: str, token: re.Match[str], *, own: bool) -> bool:
    """A key, as in "full_name": and run(x). Outside their records, also VCARD and getPrice."""
    word = token.group()
    if not any(map(str.isdigit, word)) and _KEY_ENDS.match(text, token.end()):
        return True
    humps = len(_HUMPED.findall(word))
    constant = word.isupper() and word.isalpha()
    return not own and (constant or humps > 1 or (humps == 1 and is_made_of_words(word)))


def _is_a_user_name(token: str, lead_in: str) -> bool:
    """After so plain a label, even an ordinary word is."""
    grammar = token.lower() in FUNCTION_WORDS or re.fullmatch(r"\d+|[a-z]{3,}(?:ed|ing)", token)
    return len(token) > 2 and not grammar and _USER_NAME_LABEL.search(lead_in) is not None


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

"""Takes apart what was typed as one value, so that no identifier is looked for as half of one."""

import re
from collections.abc import Iterator, Sequence

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people.frequencies import is_rare
from memsieve.text.people.identifiers import EMAIL, HANDLE, glue
from memsieve.text.people.records import Person, Shape
from memsieve.text.people.values import claims
from memsieve.text.people.view import fold, readable
from memsieve.text.people.vocabulary import SUFFIXES

_BETWEEN = re.compile(r"[;|\n\t、]|\s(?:and|or|&|/)\s")
_COMMA = re.compile(r",(?!\d{3}\b(?![ -]\d)|\d\d,\d{3})|(?<!\d),|(?<=\d{4}),")
_PHONE = re.compile(r"(?<![\w-])\(?\+?\d(?:[ .()-]{0,2}\d){8,}(?![\w-])")
_LABEL = re.compile(
    r"(?i:\b(?:e-?mail|mailto|tel|phone|mobile|login|user(?:name)?)\s?[:=])"
    r"|(?<![\w.@-])(?i:e-?mail|tel|phone|mobile|login|username|handle) "
    r"|(?<![\w.@-])[A-Za-z][a-z]+:? (?=[A-Z]+-\d)"
)
_CODE = re.compile(r"(?=\S*\d)(?=\S*[^\W\d])\S{4,}")
_MOST_PHONE_DIGITS = 15
_SEVERAL = "{}: one value seems to hold several. Give each by itself."


def person_of(name: str, aliases: Sequence[str], identifiers: Sequence[str]) -> Person:
    details = [*identifiers]
    names = [_without_details(each, details) for each in (name, *aliases)]
    if _BETWEEN.search(names[0]):
        raise InvalidInputError("name: give one name, and any others as aliases")
    others = [part.strip() for alias in names[1:] for part in _BETWEEN.split(alias) if part.strip()]
    known = set(re.findall(r"\w+", fold(names[0]))) | SUFFIXES
    for alias in others:
        sides = [set(re.findall(r"\w+", fold(side))) for side in alias.split(",")]
        # "Rao, Priya" is one name. "Pia, Pri" is two, or a name that they once had.
        if len(sides) > 1 and not any(side <= known for side in sides):
            raise InvalidInputError(_SEVERAL.format("aliases"))
    pieces = (piece for each in details for piece in _split(each))
    return Person(names[0] or name, tuple(others), tuple(dict.fromkeys(pieces)))


def _without_details(name: str, details: list[str]) -> str:
    """As in "Name <address>"."""
    found = [match for pattern in (EMAIL, _PHONE) for match in pattern.finditer(name)]
    if not found:
        return name
    details += [match.group() for match in found]
    return name[: min(match.start() for match in found)].strip(" ,;<([")


def _split(value: str) -> Iterator[str]:
    for part in _BETWEEN.split(_LABEL.sub(";", readable(value))):
        if any(each.shape is Shape.ACCOUNT and each.value == part.strip() for each in claims(part)):
            yield part.strip()
            continue
        rest = part
        for pattern in (EMAIL, HANDLE, _PHONE):
            for match in pattern.finditer(rest):
                if pattern is not _PHONE or _is_apart(rest, match):
                    yield _one_number(match.group()) if pattern is _PHONE else match.group()
                    rest = rest.replace(match.group(), ";", 1)
        for left in rest.split(";"):
            yield from _listed(left.strip(" ,/<>()"))


def _is_apart(text: str, number: re.Match[str]) -> bool:
    """Not the digits of a code, as in "DE89 3704 0044 0532" or "order 123456789"."""
    before = text[: number.start()].rstrip()
    dialled = number.group()[0] in "+0(" and not before.isupper()
    return not before or before[-1] in ",;(" or dialled


def _one_number(number: str) -> str:
    is_card = re.fullmatch(r"\d{16,19}|(?:\d{4}[ -]){3}\d{4}", number)
    side_by_side = re.fullmatch(r"\d{7,}(?: \d{7,})+", number)
    if side_by_side or (len(glue(number)) > _MOST_PHONE_DIGITS and not is_card):
        raise InvalidInputError(_SEVERAL.format("identifiers"))
    return number


def _listed(text: str) -> list[str]:
    """The commas of a postal address stay."""
    pieces = [each.strip() for each in _COMMA.split(text) if each.strip()]
    words = text.replace(", ", " ").split()
    codes = [each for each in words if _CODE.fullmatch(each)]
    if codes and all(each in codes or (len(each) > 3 and is_rare(each)) for each in words):
        return pieces if len(words) == 1 else words
    single = [
        each for each in pieces if _CODE.fullmatch(each) or re.fullmatch(r"\S+ #?\d{4,}", each)
    ]
    if all(" " not in each or each in single for each in pieces):
        return pieces
    return [", ".join(each for each in pieces if each not in single), *single]

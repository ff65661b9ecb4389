"""What a record's wording shows of its owner: the name they go by, or that a name is another's."""

import re
from itertools import takewhile

_OWNERS = r"(?:my|(?:the )?(?:user|customer|client)['’]s)"
_NAMING = re.compile(
    rf"(?:(?:\b{_OWNERS} |^\W*)(?:full |first )?name(?: is|['’]s)|\bI am called)"
    r" (?P<name>\w[\w-]*(?: \w[\w-]*){0,3})",
    re.IGNORECASE,
)
_FIRST_PERSON = re.compile(r"\b(?:I(?=[ '’][a-z])|[Mm]y\b)")
_POSSESSIVE = re.compile(r"['’]s\b")
_I_AM = re.compile(r"\bI(?: am|['’]m) $", re.IGNORECASE)
_ANOTHER_BEFORE = re.compile(
    r"\b(?:my|our) (?:(?!(?:full|first|last|own|legal|real|maiden|new|account) )[a-z-]+"
    r"(?:['’]s name is| is called| is named)"
    r"|(?:neighbou?r|friend|wife|husband|partner|sister|brother|mother|father|son|daughter"
    r"|colleague|boss|landlord|landlady|tenant|doctor)(?:,| is)?"
    r"|(?!name\b)[^.!?\n:]{1,60} (?:with|by)) $",
    re.IGNORECASE,
)
_ANOTHER_AFTER = re.compile(
    rf"(?: (?:is|was) (?:his|her|their)| (?!here\b|and\b)[^.!?\n:;,]{{1,40}}? {_OWNERS})"
    r" (?!(?:full |real )?name\b|own\b)\w"
)
_CLAUSE_CHARS = 80


def own_name(text: str) -> tuple[int, int] | None:
    """As in "My name is Bob". What follows "I am" is too often no name."""
    if found := _NAMING.search(text):
        name = " ".join(takewhile(lambda word: word[0].isupper(), found["name"].split(" ")))
        return (found.start("name"), found.start("name") + len(name)) if name else None
    return None


def says_i_am(text: str, start: int) -> bool:
    return bool(_I_AM.search(text, max(start - _CLAUSE_CHARS, 0), start))


def is_someone_else(text: str, start: int, end: int) -> bool:
    """The name at that place is not the owner's: "my parcel was left with NAME"."""
    if says_i_am(text, start):
        return bool(_POSSESSIVE.match(text, end))
    before = _ANOTHER_BEFORE.search(text, max(start - _CLAUSE_CHARS, 0), start)
    return bool(before or _ANOTHER_AFTER.match(text, end))


def is_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))

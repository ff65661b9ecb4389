"""Tells a text that is about a person from one that only mentions them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from memsieve.text.people import Mention, Person
from memsieve.text.people.openings import opening_name

_FIELD = re.compile(
    r"""(?:^|[\n;,|{])(?:[^\S\n]|["'*-])*"""
    r"""(?P<label>(?:full|customer|first|given|last|family|sur)?[ _]?name)"""
    r"""["'*]*\s*[:=][\s*]*["']?(?P<value>[^\n;|"}]{1,80}?)(?=["'}\n;|]|,\s*[\w"' ]{1,30}[:=]|$)""",
    re.IGNORECASE,
)
_OF_A_RELATION = re.compile(
    r"\{[^{}]*\{|\b(?:contact|spouse|partner|kin|guardian|parent|child|manager|landlord|referr\w+"
    r"|reference|beneficiary|agent|doctor)s?\W*$",
    re.IGNORECASE,
)
_SELF = re.compile(
    r"(?:^\W*|\b(?:I am|I['’]m|my name is|name is|this is|customer|client|user|patient):? )$",
    re.IGNORECASE,
)
_SOMEONES = re.compile(
    r"[^.!?\n]{0,30}\b(?:(?:is|was|are) (?:\w+ )?(?:my|his|her|their|the \w+'s)"
    r"|\w+(?:ed|ent) (?:me|him|her|them|his|their)|(?:me|him|them))\b"
)
_SEARCHED_CHARS = 2_000


class About(Enum):
    LABELLED = auto()
    """Its own name field gives their name."""
    OPENS = auto()
    """It begins with their name, as a text about them or about their dealings with another may."""
    ANOTHER = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Heading:
    """Whom a record is about, as far as it says."""

    about: About
    name: str = ""
    """If it is another's."""
    is_field: bool = False
    of_a_relation: bool = False
    """It says what they are to the record's owner, as "NAME is her landlord" does."""


def fold(text: str) -> str:
    """Without case, Latin accents and separators: `Ímran Vadodaria` equals `imran-vadodaria`."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in decomposed if c.isalnum() or _is_vowel_sign(c))


def is_their_name(text: str, person: Person) -> bool:
    """Their name or an alias of several words, in any order, and nothing else."""
    full_names = [person.name, *(alias for alias in person.aliases if len(alias.split()) > 1)]
    return any(fold(text) == fold(name) or _words(text) == _words(name) for name in full_names)


def heading(
    text: str, mentions: Sequence[Mention], person: Person, *, is_subject: bool = False
) -> Heading:
    if is_subject:
        if is_their_name(text, person):
            return Heading(About.LABELLED, is_field=True)
        is_a_name = opening_name(text) == (0, len(text)) and not mentions
        return Heading(About.ANOTHER, text) if is_a_name else Heading(About.UNKNOWN)
    if (name := _labelled_name(text[:_SEARCHED_CHARS])) is not None:
        if is_their_name(name, person):
            return Heading(About.LABELLED, is_field=True)
        at = text.index(name) if name in text else -1
        if any(m.certain and at <= m.start < at + len(name) for m in mentions):
            return Heading(About.OPENS)
        return Heading(About.ANOTHER, name, is_field=True)
    for mention in mentions[:1]:
        is_name = mention.certain and not mention.by_identifier
        if is_name and _SELF.search(text, 0, mention.start):
            return Heading(About.OPENS, of_a_relation=bool(_SOMEONES.match(text, mention.end)))
    span = opening_name(text)
    if span is None or any(m.start < span[1] and span[0] < m.end and m.certain for m in mentions):
        return Heading(About.UNKNOWN if span is None else About.OPENS)
    if is_their_name(name := text[slice(*span)], person):
        return Heading(About.OPENS)
    return Heading(About.ANOTHER, name, of_a_relation=bool(_SOMEONES.match(text, span[1])))


def _labelled_name(text: str) -> str | None:
    parts = []
    for field in _FIELD.finditer(text):
        if _OF_A_RELATION.search(text[: field.start("label")]):
            break
        if not field["label"].lower().startswith(("first", "given", "last", "family", "sur")):
            return field["value"]
        parts.append(field["value"])
    return " ".join(parts[:2]) if len(parts) > 1 else None


def _is_vowel_sign(char: str) -> bool:
    return char > "\u036f" and unicodedata.category(char).startswith("M")


def _words(text: str) -> list[str]:
    return sorted(filter(None, map(fold, re.split(r"[\s,._-]+", text))))

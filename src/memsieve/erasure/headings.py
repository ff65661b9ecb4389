"""Whom a record is about, as opposed to those whom it only mentions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from memsieve.erasure.voice import is_someone_else, own_name, says_i_am
from memsieve.text.people import Mention, Person
from memsieve.text.people.frequencies import is_common, is_plain_word, is_word
from memsieve.text.people.ordinary import acts, does, is_plainly_a_person
from memsieve.text.people.unspaced import opening_chinese_name
from memsieve.text.people.vocabulary import FUNCTION_WORDS, PARTICLES, PERSON_VERBS, PLACES, TITLES
from memsieve.text.people.words import Word, could_be_name, linked, split_words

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
_READ_CHARS = 120
_JOURNEY = re.compile(
    r"\b(?:(?:mov|relocat|fl[eiy]|travel|trip|originally|com|is)\w* (?:to|from)|in|at|near|the) $",
    re.I,
)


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
    is_introduction: bool = False
    """Its owner gives the name as their own."""
    is_bystanders: bool = False
    """Its wording shows that its owner is not the person whom it names."""


def comparable(text: str) -> str:
    """Without case, Latin accents and separators: `Ímran Vadodaria` equals `imran-vadodaria`."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(c for c in decomposed if c.isalnum() or _is_vowel_sign(c))


def is_their_name(text: str, person: Person) -> bool:
    """Their name or an alias of several words, in any order, and nothing else."""
    full_names = [person.name, *(alias for alias in person.aliases if len(alias.split()) > 1)]
    return any(
        comparable(text) == comparable(name) or _words(text) == _words(name) for name in full_names
    )


def heading(
    text: str, mentions: Sequence[Mention], person: Person, *, is_subject: bool = False
) -> Heading:
    if is_subject:
        if is_their_name(text, person):
            return Heading(About.LABELLED, is_field=True)
        is_a_name = _opening_name(text) == (0, len(text)) and not mentions
        return Heading(About.ANOTHER, text) if is_a_name else Heading(About.UNKNOWN)
    if (name := _labelled_name(text[:_SEARCHED_CHARS])) is not None:
        if is_their_name(name, person):
            return Heading(About.LABELLED, is_field=True)
        at = text.index(name) if name in text else -1
        if any(m.certain and at <= m.start < at + len(name) for m in mentions):
            return Heading(About.OPENS)
        return Heading(About.ANOTHER, name, is_field=True)
    if found := _by_its_voice(text, mentions, person):
        return found
    span = _opening_name(text)
    if span is None or any(m.overlaps(*span) and m.certain for m in mentions):
        return Heading(About.UNKNOWN if span is None else About.OPENS)
    if is_their_name(name := text[slice(*span)], person):
        return Heading(About.OPENS)
    return Heading(About.ANOTHER, name, of_a_relation=bool(_SOMEONES.match(text, span[1])))


def _by_its_voice(text: str, mentions: Sequence[Mention], person: Person) -> Heading | None:
    if span := own_name(text[:_SEARCHED_CHARS]):
        name = text[slice(*span)]
        if is_their_name(name, person) or any(m.certain and m.overlaps(*span) for m in mentions):
            return Heading(About.OPENS, is_introduction=True)
        theirs = {word for each in (person.name, *person.aliases) for word in _words(each)}
        if not theirs.issuperset(_words(name)):
            return Heading(About.ANOTHER, name, is_introduction=True)
    if not mentions or not (first := mentions[0]).certain or first.by_identifier:
        return None
    if is_someone_else(text, first.start, first.end):
        return Heading(About.UNKNOWN, is_bystanders=True)
    if says_i_am(text, first.start):
        return Heading(About.OPENS, is_introduction=True)
    if _SELF.search(text, 0, first.start):
        return Heading(About.OPENS, of_a_relation=bool(_SOMEONES.match(text, first.end)))
    return None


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
    return sorted(filter(None, map(comparable, re.split(r"[\s,._-]+", text))))


def _opening_name(text: str) -> tuple[int, int] | None:
    """Anyone's. It may follow a title, or a word for their part such as "Customer"."""
    if chinese := opening_chinese_name(text):
        return chinese
    words = split_words(text[:_READ_CHARS])
    if not words or any(map(str.isalnum, words[0].gap)):
        return None
    stop = _end_of_name(words, 0)
    introduced = words[0].key in TITLES or (is_plain_word(words[0].key) and stop != 2)
    first = int(introduced and words[0].key not in FUNCTION_WORDS | PERSON_VERBS)
    stop = _end_of_name(words, first)
    run = words[first:stop]
    if not run or run[-1].key in PLACES or run[0].key in FUNCTION_WORDS - {"will", "may"}:
        return None
    # GitLab and LinkedIn are one word each.
    if len(run) == 1 or not any(word.gap for word in run[1:]):
        is_name = (
            does(words, stop)
            and words[stop].key != "s"
            and not first
            and is_common(run[0].text)
            and not is_word(run[0].text)
        )
    elif all(is_word(word.text) for word in run):
        is_name = acts(words, stop) and any(word.name_like for word in run)
    else:
        object_of_a_verb = words[0].key.endswith(("s", "ed")) and is_word(words[0].key)
        is_name = acts(words, stop) or not object_of_a_verb
    return (run[0].start, run[-1].end) if is_name else None


def party_name(text: str) -> str:
    """The first given name and surname that the text deals with as a person, or as a mailbox."""
    words = split_words(text)
    for at, (given, surname) in enumerate(pairwise(words)):
        if not is_common(given.text) or is_word(given.text) or not could_be_name(given):
            continue
        if surname.gap == " " and given.name_like and surname.name_like:
            is_party = is_plainly_a_person(text, words, at, at + 2) and surname.key not in PLACES
            is_party &= not _JOURNEY.search(text[max(given.start - 30, 0) : given.start])
        else:
            acting = at == 0 and surname.gap == " " and not given.capital and acts(words, 2)
            mailbox = surname.slugged and re.match(r"\d*@", text[surname.end : surname.end + 6])
            is_party = bool(acting or mailbox) and not is_word(surname.text)
        if is_party:
            return text[given.start : surname.end]
    return ""


def _end_of_name(words: list[Word], at: int) -> int:
    stop = end = at
    while stop < len(words) and (
        stop == at or (linked(words, stop) and "," not in words[stop].gap)
    ):
        word = words[stop]
        if word.text[0].isupper() and "\n" not in word.gap * (stop > at):
            end = stop + 1
        elif word.key not in PARTICLES or stop == at:
            break
        stop += 1
    return end

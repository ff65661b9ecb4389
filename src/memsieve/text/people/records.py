"""Who is looked for, where, and what was found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    name: str
    aliases: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    certain: bool
    by_identifier: bool
    lead: str = ""
    """If it is not their name or a known identifier, the value that may be theirs."""


@dataclass(frozen=True)
class Passage:
    text: str
    own: bool = False
    """One of the person's own records."""
    foreign: bool = False
    """One of someone else's."""
    group: str = ""
    """Its conversation, or the person whose record it is."""

"""Who is looked for, where, and what was found."""

from dataclasses import dataclass
from enum import Enum, auto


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

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@dataclass(frozen=True)
class Passage:
    text: str
    own: bool = False
    """One of the person's own records."""
    foreign: bool = False
    """One of someone else's."""
    group: str = ""
    """Its conversation, or the person whose record it is."""


class Kind(Enum):
    IDENTIFIER = auto()
    BARE_NUMBER = auto()
    """The digits of a code without its prefix, too few to stand alone."""
    OTHER_NUMBER = auto()
    """Their plain number, where it counts or numbers something that is not known to be theirs."""
    FULL = auto()
    ALIAS = auto()
    """A name of one word."""
    INITIALLED = auto()
    SURNAME = auto()
    COMMON_SURNAME = auto()
    GIVEN = auto()
    DOUBTFUL = auto()
    OTHER_WITH_SURNAME = auto()
    OTHER_WITH_GIVEN = auto()


@dataclass(frozen=True, slots=True)
class Sighting:
    """A place where part of a name or an identifier stands, before it is judged whose it is."""

    start: int
    end: int
    kind: Kind
    title: str = ""
    companion: str = ""
    """The word beside it that is, or may be, the rest of someone else's name."""
    listed: bool = False
    """A comma joins it to its companion: one name written surname first, or two in a list."""
    introduced: bool = False
    """With its companion it stands as the name of whom the text is about."""
    common: bool = False
    """Many people bear it, so that it is theirs only where the text is about them."""
    ordinary: bool = False
    """Also a word, though it is used as a name here."""
    faint: bool = False
    """Perhaps an ordinary word, so that it counts only where the text is about the person."""


class Shape(Enum):
    MAIL = auto()
    PHONE = auto()
    PLACE = auto()
    ACCOUNT = auto()
    REFERENCE = auto()
    """A ticket or an order, which staff handle without its becoming theirs."""
    LOGIN = auto()
    NICKNAME = auto()


@dataclass(frozen=True, slots=True)
class Claim:
    """A value in a text that could single someone out."""

    start: int
    end: int
    value: str
    shape: Shape
    firm: bool = True
    """Its form or its label says what it is. Otherwise it is merely rare."""
    role: bool = False
    """A toll-free number or a mailbox such as support@, which is seldom one person's."""

"""A place where part of a name or an identifier stands, before it is judged whose it is."""

from dataclasses import dataclass
from enum import Enum, auto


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

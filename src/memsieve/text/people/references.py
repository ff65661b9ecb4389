"""Ticket, order and account numbers. Order 2000 and customer 2000 are two different things."""

import re
from collections.abc import Callable
from types import MappingProxyType

from memsieve.text.people.vocabulary import NUMBERED_THINGS

_THING_OF = MappingProxyType(
    {word: thing for thing, words in NUMBERED_THINGS.items() for word in words}
)
_NAMING_WORDS = "ticket|tkt|case|claim|order|booking|invoice|account|acct|customer|member|policy"
_PLAIN_WORDS = "reference|ref|id|no|nr|number"
_AFTER_WORD = r's?(?:\b|(?=_))\.?(?: is)?[\s:=/"_]{0,4}'
_CUE = re.compile(
    rf"(?:\b(?P<word>{_NAMING_WORDS}){_AFTER_WORD}(?:(?:{_PLAIN_WORDS}){_AFTER_WORD}){{0,2}}#?"
    rf"|\b(?:{_PLAIN_WORDS}){_AFTER_WORD}|#)$",
    re.IGNORECASE,
)
_WRITTEN = re.compile(rf"(?:({'|'.join(_THING_OF)}) )?#(\d{{4,}})", re.IGNORECASE)


def cued_key(before: str, digits: str) -> str | None:
    """The key of digits in a text, if what stands before them makes them a reference."""
    cue = _CUE.search(before)
    return cue and _key(_THING_OF.get((cue["word"] or "").lower()), digits)


def reference_keys(word: str, digits: str) -> set[str]:
    """The keys of a person's own reference. After an unknown word, it may number anything."""
    things = [_THING_OF[word]] if word in _THING_OF else NUMBERED_THINGS
    return {_key(thing, digits) for thing in (None, *things)}


def write_reference(word: str, digits: str) -> str:
    """Marked as a reference, so that an amount with the same digits is left."""
    return f"{word} #{digits}" if word in _THING_OF else f"#{digits}"


def written_reference_keys(identifier: str) -> set[str]:
    if not (match := _WRITTEN.fullmatch(identifier)):
        return set()
    return reference_keys((match[1] or "").lower(), match[2]) | {f"bare:{match[2]}"}


def is_reference_key(key: str) -> bool:
    return key.startswith(("ref", "bare:"))


def recover_reference(key: str, is_theirs: Callable[[str], bool]) -> str:
    """From one of its keys, when the others can only be tested for."""
    digits = key.partition(":")[2]
    things = [thing for thing in NUMBERED_THINGS if is_theirs(_key(thing, digits))]
    return write_reference(things[0] if len(things) == 1 else "", digits)


def _key(thing: str | None, digits: str) -> str:
    return f"ref {thing}:{digits}" if thing else f"ref:{digits}"

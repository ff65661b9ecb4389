"""Tells Will from will, May from the month, and Mark Price from the mark price."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from memsieve.text.people.frequencies import are_foreign_words, is_common, is_everyday, is_word
from memsieve.text.people.vocabulary import (
    CALENDAR,
    DETERMINERS,
    FUNCTION_WORDS,
    PERSON_VERBS,
    TITLES,
)
from memsieve.text.people.words import Word, opens_sentence, word_after, word_before

_BEFORE_A_DATE = re.compile(
    "in|since|until|till|by|of|on|before|after|during|last|next|this|early|late|mid|through|every"
)
_BEFORE_A_PERSON = re.compile(
    "with|hi|hello|hey|dear|thanks?|regards|cheers|cc|ask(?:ed)?|tell|told|call(?:ed)?|met"
    "|(?:email|remind|ping|contact|thank)(?:ed)?|invited?"
)
_AS_A_PARTY = re.compile("to|from|by|for|and|name|author|customer|client|refund|mr|mrs|ms|dr")
_DETAILS = re.compile(r"\w@\w+[.-]\w|(?<![\w.])[+0]\d[\d -]{8}")
_NEARBY = 60
_OF_THINGS_TOO = frozenset(["is", "was", "has", "had", "runs", "works", "needs", "calls"])
_DAY_BEFORE = re.compile(r"\d(?:st|nd|rd|th)?[ ./-]{0,2}$")
_DAY_AFTER = re.compile(r"[ ,./'-]{0,2}\d")
_LIKE_A_VERB = re.compile(
    r" (?:(?:also|then|never|still|just|now|later) )?(?:\w{2,}[^\We]ed|will|would|can|could|should"
    r"|must|does|did|and|\w+[^\Ws]s (?:the|an?|to|that|his|her|their|it))\b"
)
_VALUE = re.compile(r"\W{0,2} ?[:=] ?[$€£]?\d[\d.,]*(?![\d -]{6})")
_MAILBOX = re.compile(r"\d{0,4}@\w")


class Use(Enum):
    NAME = auto()
    WORD = auto()
    EITHER = auto()


def is_ordinary(word: Word) -> bool:
    return word.key in FUNCTION_WORDS or word.key in CALENDAR or is_word(word.text)


def use_of_name(text: str, words: Sequence[Word], at: int, stop: int) -> Use:
    """Of a name of several words. If all are ordinary, it counts only when written as a name."""
    run = words[at:stop]
    spaced = all(word.gap.isspace() for word in run[1:])
    before, after = word_before(words, at), word_after(words, stop)
    determined = before is not None and before.key in DETERMINERS - {"this"}
    if not all(map(is_ordinary, run)):
        return _use_of_unusual(text, words, at, stop, determined=determined)
    if any(word.slugged for word in run[1:]):
        return Use.NAME if _MAILBOX.match(text, run[-1].end) else Use.EITHER
    if before and before.key in TITLES:
        return Use.NAME
    if not all(word.text.istitle() for word in run):
        asks = run[0].key in FUNCTION_WORDS and after is not None and not acts(words, stop)
        return Use.WORD if spaced and (determined or asks) else Use.EITHER
    in_heading = any(
        word and word.text.istitle() and not opens_sentence(word) for word in (before, after)
    )
    return Use.EITHER if determined or in_heading or _VALUE.match(text, run[-1].end) else Use.NAME


def _use_of_unusual(
    text: str, words: Sequence[Word], at: int, stop: int, *, determined: bool
) -> Use:
    """Frequencies miss some words that are names more often: max power, amber light."""
    run = words[at:stop]
    slugged = any(word.slugged for word in run[1:])
    if (run[-1].capital and not slugged) or _MAILBOX.match(text, run[-1].end) or does(words, stop):
        return Use.NAME
    common = all(is_common(word.text) for word in run)
    if common and is_ordinary(run[-1]) and is_everyday(run[0].text):
        return Use.EITHER
    foreign = (common and determined) or are_foreign_words([word.text for word in run])
    return Use.EITHER if foreign and not slugged else Use.NAME


def may_be_a_term(text: str, words: Sequence[Word], at: int, stop: int) -> bool:
    """As "Mark Price" is in a table's head, where only its capitals speak for a person."""
    return all(map(is_ordinary, words[at:stop])) and not is_plainly_a_person(text, words, at, stop)


def is_plainly_a_person(text: str, words: Sequence[Word], at: int, stop: int) -> bool:
    """By the words around a name."""
    before = words[at - 1].key if at else ""
    is_addressed = _BEFORE_A_PERSON.fullmatch(before) or _AS_A_PARTY.fullmatch(before)
    around = text[max(words[at].start - _NEARBY, 0) : words[stop - 1].end + _NEARBY]
    return bool(is_addressed or does(words, stop) or (stop > at + 1 and _DETAILS.search(around)))


def does(words: Sequence[Word], stop: int) -> bool:
    """Like `acts`, but for the verbs that things have too."""
    return acts(words, stop) and words[stop].key not in _OF_THINGS_TOO


def acts(words: Sequence[Word], stop: int) -> bool:
    """Whether what follows is what follows a person: "said", or a possessive."""
    if stop == len(words):
        return False
    after = words[stop]
    return (after.gap, after.key) == ("'", "s") or (after.gap == " " and after.key in PERSON_VERBS)


def use_of(text: str, words: Sequence[Word], at: int, *, surname: bool) -> Use:
    word = words[at]
    before = words[at - 1].key if at and word.gap in (" ", "-", ", ") else ""
    if word.key in CALENDAR:
        return _use_of_month(text, words, at, before)
    if (before in DETERMINERS and word.gap == " ") or text.startswith("-", word.end):
        return Use.WORD
    if acts(words, at + 1):
        # "Brown is in fashion"
        described = surname and opens_sentence(word) and words[at + 1].key in ("is", "was")
        return Use.EITHER if described else Use.NAME
    grammatical = word.key in FUNCTION_WORDS and word.key != "will"
    if not (opens_sentence(word) or word.text.isupper() or grammatical):
        return Use.NAME if word.gap != ", " or _BEFORE_A_PERSON.fullmatch(before) else Use.EITHER
    if not grammatical and text.startswith((",", ":"), word.end):
        return Use.NAME
    return Use.EITHER if _LIKE_A_VERB.match(text, word.end) else Use.WORD


def _use_of_month(text: str, words: Sequence[Word], at: int, before: str) -> Use:
    word = words[at]
    if (
        _BEFORE_A_DATE.fullmatch(before)
        or before in DETERMINERS
        or _DAY_AFTER.match(text, word.end)
        or _DAY_BEFORE.search(text[max(word.start - 6, 0) : word.start])
    ):
        return Use.WORD
    if _BEFORE_A_PERSON.fullmatch(before):
        return Use.NAME
    if acts(words, at + 1):
        return Use.EITHER if words[at + 1].key in ("is", "was", "s", "has", "had") else Use.NAME
    verb = _LIKE_A_VERB.match(text, word.end)
    return Use.EITHER if verb and verb.group() != " and" else Use.WORD

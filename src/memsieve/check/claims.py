"""Read what a sentence settles: an act that it orders or forbids, a number, or a choice.

Two claims can clash only if their frames are equal, so no pair of sentences is ever searched for.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from memsieve.check.vocabulary import (
    CONDITION,
    FILLER,
    MEASURING,
    RIVALS,
    TOPICS,
    UNITS,
    stem,
    stems,
)

_TOKEN = re.compile(r"`([^`]+)`|\d+(?:[.,]\d+)*(?:\.x)?|[^\W\d][\w./#@-]*(?<![./-])|[<>]=?|[+≤≥%:]")
_QUOTES = re.compile(r"\b(single|double)[ -]quot\w+", re.I)
_NUMBERS = {"two": "2", "three": "3", "four": "4", "eight": "8"}
_NUMBER = re.compile(r"v?(\d+(?:\.\d+)*)(?:\.x)?")
_FORBIDS = re.compile(
    r"\b(?:never|(?:do|must|should|shall) not|(?:do|must|should)n['’]t|avoid)\b|^no\b", re.I
)
_DENIES = re.compile(r"\b(?:no|not|never|nor|cannot|avoid)\b|n['’]t\b", re.I)
_CONTRAST = re.compile(
    r"(?:[,(—–]| -| and) ?(?:not|never|no|do not|don['’]t) | (?:instead of|rather than) ", re.I
)
_PREFERENCE = re.compile(r"^(prefer .+?) (?:over|to) ", re.I)
_PURPOSE = re.compile(r" (?:for|to|in|as|on|when|if|with|unless) .*", re.I)
_LABEL = re.compile(r"([^:`]{1,40}): +(?=\S)")
_SETTLES = stems(
    ": is are be use require keep wrap indent listen max port default set target pinned expires"
)
_PINS = stems("min use require version")
_SETTINGS = stems("port timeout")
_NAMES_A_CHOICE = stems("use with is")
_SELF_CONTAINED = 2


class Kind(Enum):
    ACT = auto()
    NUMBER = auto()
    RIVAL = auto()
    """One of some choices that are known to exclude each other."""
    CHOICE = auto()
    """Any other name in the same place. Only the judge can tell whether there is room for both."""


@dataclass(frozen=True)
class Claim:
    kind: Kind
    frame: frozenset[str]
    """What it is about, headings included."""
    value: str
    order: tuple[str, ...] = ()


def clash(one: Claim, other: Claim) -> bool:
    """For claims of one kind and frame."""
    if one.kind is Kind.NUMBER:  # 20 and 20.11 may be one version.
        return any(
            a != b for a, b in zip(one.value.split("."), other.value.split("."), strict=False)
        )
    shared = set(one.order) & set(other.order)
    in_order = [word for word in one.order if word in shared]
    return one.value != other.value and in_order == [w for w in other.order if w in shared]


def words_of(text: str) -> list[str]:
    """Stems. A word of code that would pass for filler, as `any` would, keeps its backtick."""
    words = []
    for token in _TOKEN.finditer(_QUOTES.sub(r"\1-quotes", text)):
        if token[1]:
            for word in token[1].split():
                known = stem(word.lower())
                is_rival = any(known in choices for choices, _ in RIVALS)
                words.append(known if is_rival else f"`{word}" if known in FILLER else stem(word))
        else:
            word = token[0].lower().replace(",", "")
            words.append(stem(_NUMBERS.get(word, word)))
    return words


def read_claims(sentence: str, headings: frozenset[str]) -> Iterator[Claim]:
    label = _LABEL.match(sentence)
    rest = _PREFERENCE.sub(r"\1 instead of ", sentence[label.end() if label else 0 :])
    named = words_of(label[0]) if label else []
    if label and _DENIES.search(label[0]):
        return
    subject = (headings | set(named)) - TOPICS - {":"}
    said, *others = _CONTRAST.split(rest)
    if any(_DENIES.search(part) for part in (_FORBIDS.sub("", said, count=1), *others)):
        return
    if _FORBIDS.search(said):
        yield from _acts(words_of(_FORBIDS.sub("", said)), subject, "forbidden")
        return
    purposes = (_PURPOSE.search(part) for part in (said, *others))
    purpose = " ".join(found[0] for found in purposes if found)
    words = words_of(f"{_PURPOSE.sub('', said)} {purpose}")
    if "use" in words[:3] or "prefer" in words[:2] or _rivals_in(words):
        for other in others:
            for each in re.split(r",| or |/(?=[a-z]+\b(?![./]))", _PURPOSE.sub("", other)):
                yield from _acts(words_of(f"{each} {purpose}"), subject, "forbidden")
    yield from _acts(words, subject, "ordered")
    if "use" in words[:2] and purpose and not CONDITION.search(sentence):
        yield from _acts(words_of(_PURPOSE.sub("", said)), subject, "ordered")
    yield from _rivals(words, subject)
    yield from _values([*named, *words], headings)


def _rivals_in(words: Sequence[str]) -> list[tuple[frozenset[str], frozenset[str]]]:
    return [(choices, implied) for choices, implied in RIVALS if not choices.isdisjoint(words)]


def _acts(words: Sequence[str], subject: frozenset[str], value: str) -> Iterator[Claim]:
    implied = {word for _, each in _rivals_in(words) for word in each}
    if own := tuple(dict.fromkeys(w for w in words if w not in FILLER | {":"} | implied)):
        yield Claim(Kind.ACT, subject.union(own) - implied, value, own)


def _rivals(words: Sequence[str], subject: frozenset[str]) -> Iterator[Claim]:
    for choices, implied in _rivals_in(words):
        chosen, *more = choices.intersection(words)
        rest = subject.union(words) - FILLER - implied - {chosen}
        if not more and chosen not in subject:
            widths = {word for word in rest if word.isdigit() and "tab" in choices}
            yield Claim(Kind.RIVAL, (rest - widths) | choices, chosen)


def _values(words: Sequence[str], headings: frozenset[str]) -> Iterator[Claim]:
    implied = {word for _, each in _rivals_in(words) for word in each}
    for index, word in enumerate(words):
        own = {*words[:index], *words[index + 1 :]} - FILLER - {":"}
        if number := _NUMBER.fullmatch(word):
            if not (implied or "min" in own or not _SETTLES.isdisjoint(words[:index])):
                continue
            own -= MEASURING | implied
            named = [each for each in own - UNITS if not _NUMBER.fullmatch(each)]
            is_version = "." in number[1] or not _PINS.isdisjoint(words)
            if len(named) >= _SELF_CONTAINED or (named and (is_version or implied)):
                yield Claim(Kind.NUMBER, (headings - TOPICS - implied - MEASURING) | own, number[1])
            elif not _SETTINGS.isdisjoint(own):  # Only the headings say whose it is.
                yield Claim(Kind.NUMBER, (headings - FILLER - MEASURING) | own, number[1])
        elif own and word not in FILLER and _names_a_choice(words, index):
            yield Claim(Kind.CHOICE, (headings - TOPICS) | own, word)


def _names_a_choice(words: Sequence[str], index: int) -> bool:
    """One word, after "use", "with" or "is" and before a purpose or the end."""
    is_whole = words[index + 1 : index + 2] in ([], ["for"], ["as"], ["to"])
    return is_whole and index > 0 and words[index - 1] in _NAMES_A_CHOICE

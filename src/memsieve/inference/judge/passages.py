"""Reduces two texts of any length to a few pairs of passages that fit the network's window."""

import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

from memsieve.inference.judge.encoding import TEXT_TOKENS, tidy
from memsieve.inference.judge.interface import Pair
from memsieve.text.sentences import POSSIBLE_END

TokenCounter = Callable[[str], int]

MAX_EXCERPTS = 4
_OPENING_TOKENS = 18
_CONTEXT_TOKENS = 48
_SENTENCE_TOKENS = TEXT_TOKENS // 2 - _OPENING_TOKENS
# A text with more characters than this for each token allowed is split without being counted.
_CHARACTERS_PER_TOKEN = 7
_LEAD_CHARACTERS = _CONTEXT_TOKENS * _CHARACTERS_PER_TOKEN
_LEAST_SHARED_WORDS = 0.2
_COMMON_WORD_SENTENCES = 40
_CLAUSE_END = re.compile(rf"{POSSIBLE_END.pattern}|(?<=;)\s+|(?<=；)")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
# Chinese and Japanese characters count as words; a very long run is cut into several.
_CHUNK = re.compile(r"\s*(?:[^\s\u3040-\u9fff]{1,12}|\S)")


@dataclass(frozen=True, slots=True)
class Comparison:
    main: Pair | None
    """The two texts, or else as much as fits of what they do not share, in its context."""
    coverage: float
    """The share of the older text that is repeated in the newer or is in `main`."""
    excerpts: list[Pair]
    """Matching sentences from beyond `main`. They lack context, so they are weaker evidence."""


def compare(pair: Pair, count_tokens: TokenCounter) -> Comparison:
    if _fits(f"{pair.older} {pair.newer}", TEXT_TOKENS, count_tokens):
        return Comparison(pair, coverage=1, excerpts=[])
    count_tokens = cache(count_tokens)
    older, newer = (list(_sentences(text, count_tokens)) for text in (pair.older, pair.newer))
    if not older or not newer:
        return Comparison(None, coverage=0, excerpts=[])
    shared = set(older) & set(newer)
    removed = [sentence for sentence in dict.fromkeys(older) if sentence not in shared]
    added = [sentence for sentence in dict.fromkeys(newer) if sentence not in shared]

    def passage(from_older: Sequence[str], from_newer: Sequence[str]) -> Pair:
        spare = TEXT_TOKENS - sum(map(count_tokens, [*from_older, *from_newer]))
        room = min(_CONTEXT_TOKENS, spare // 2)
        return Pair(
            _in_context(older, from_older, room, count_tokens),
            _in_context(newer, from_newer, room, count_tokens),
        )

    old_part, new_part = (
        _fill_window(removed, added, count_tokens) if removed and added else ([], [])
    )
    # With nothing removed, an added sentence may still take back one that was kept.
    excerpts = [
        # Context on one side alone makes the two look unrelated.
        passage([match.older], [match.newer]) if len(newer) > 1 else match
        for match in _align(removed or list(dict.fromkeys(older)), added)[:MAX_EXCERPTS]
        if match.older not in old_part or match.newer not in new_part
    ]
    covered = sum(len(sentence) for sentence in older if sentence in shared or sentence in old_part)
    main = passage(old_part, new_part) if old_part else None
    return Comparison(main, covered / sum(map(len, older)), excerpts)


def _fill_window(
    older: Sequence[str], newer: Sequence[str], count_tokens: TokenCounter
) -> tuple[list[str], list[str]]:
    """The first sentences of each, taken in turn while there is room."""
    room = TEXT_TOKENS - 2 * _OPENING_TOKENS
    taken: tuple[list[str], list[str]] = ([], [])
    for turn in zip_longest(older, newer):
        for sentences, sentence in zip(taken, turn, strict=True):
            if sentence is not None:
                room -= count_tokens(sentence)
                if room < 0:
                    return taken
                sentences.append(sentence)
    return taken


def _fits(text: str, tokens: int, count_tokens: TokenCounter) -> bool:
    text = tidy(text)
    return len(text) <= tokens * _CHARACTERS_PER_TOKEN and count_tokens(text) <= tokens


def _sentences(text: str, count_tokens: TokenCounter) -> Iterator[str]:
    for sentence in filter(None, map(tidy, _CLAUSE_END.split(text))):
        # A character is at most one token, and a word adds at most one.
        if len(sentence) < _SENTENCE_TOKENS:
            yield sentence
        else:
            yield from _cut(sentence, _SENTENCE_TOKENS, count_tokens)


def _cut(text: str, tokens: int, count_tokens: TokenCounter) -> Iterator[str]:
    """Consecutive parts of `text`, each of at most `tokens`."""
    if _fits(text, tokens, count_tokens):
        yield text
        return
    chunks = _CHUNK.findall(text)
    if len(chunks) == 1:
        chunks = list(text)
    # The words choose the place, so that two versions of a text are cut alike despite an edit.
    margin = max(1, len(chunks) // 4)
    middle = min(
        range(margin, len(chunks) - margin + 1),
        key=lambda index: zlib.crc32((chunks[index - 1] + chunks[index]).encode()),
    )
    for half in (chunks[:middle], chunks[middle:]):
        yield from _cut("".join(half).strip(), tokens, count_tokens)


def _in_context(
    text: Sequence[str], chosen: Sequence[str], room: int, count_tokens: TokenCounter
) -> str:
    """The chosen sentences, after what `room` tokens hold of the text before them.

    That is its opening, which usually names the subject, and the words that lead up to them.
    """
    before = text[: text.index(chosen[0])]
    if not before:
        return " ".join(chosen)
    opening = next(_cut(before[0], _OPENING_TOKENS, count_tokens))
    room -= count_tokens(opening)
    lead = ""
    for chunk in reversed(_CHUNK.findall(" ".join(before)[len(opening) :][-_LEAD_CHARACTERS:])):
        if count_tokens(chunk + lead) > room:
            break
        lead = chunk + lead
    return tidy(" ".join([opening, lead, *chosen]))


def _align(older: Sequence[str], newer: Sequence[str]) -> list[Pair]:
    """Each newer sentence with the older one that shares most of its words, closest first."""
    older_words = [set(_WORD.findall(sentence.casefold())) for sentence in older]
    holders = defaultdict(list)
    for index, words in enumerate(older_words):
        for word in words:
            holders[word].append(index)
    scored = []
    for sentence in newer:
        words = set(_WORD.findall(sentence.casefold()))
        rarest_first = sorted(words & holders.keys(), key=lambda word: (len(holders[word]), word))
        candidates = [i for word in rarest_first for i in holders[word][:_COMMON_WORD_SENTENCES]]
        overlaps = [
            (len(words & older_words[index]) / len(words | older_words[index]), -index)
            for index in set(candidates[:_COMMON_WORD_SENTENCES])
        ]
        if overlaps:
            overlap, negated_index = max(overlaps)
            if overlap >= _LEAST_SHARED_WORDS:
                scored.append((overlap, Pair(older[-negated_index], sentence)))
    return [match for _, match in sorted(scored, key=lambda entry: -entry[0])]

"""Varies the labelled pairs, so that no two epochs show quite the same text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from corpus import SHORTENS, Example, Label, words_of
from generate import Generator

_HEADINGS = (
    *("Commands", "Development", "Conventions", "Notes", "Setup", "Guidelines", "Overview"),
    *("Project > Rules", "Important", "Reference", "Development Guide > Workflow", "Key facts"),
)
_SCOPES = ("{}: ", "In {}: ", "For {}: ", "[{}] ")
# These speak of something else altogether, so they also coexist with what replaces the older text.
_INDEPENDENT_FAMILIES = ("sibling", "entity", "attribute")
_SHORT_CHARACTERS = 110


def implied_pairs(examples: Sequence[Example]) -> Iterator[Example]:
    """Pairs among the newer statements of one older statement, whose labels follow from theirs."""
    by_older = defaultdict(list)
    for example in examples:
        by_older[example.group, example.older].append(example)
    for group in by_older.values():
        for first, second in product(group, repeat=2):
            restates = first.label is Label.SAME and second.label is not Label.SAME
            replaces = first.label is Label.CONFLICT and second.family in _INDEPENDENT_FAMILIES
            if restates or (replaces and second.label is Label.COEXIST):
                yield replace(second, older=first.newer)


class Augmenter:
    def __init__(
        self, examples: Sequence[Example], contexts: Sequence[str], random: Random
    ) -> None:
        self._contexts = [context for context in contexts if len(context) < _SHORT_CHARACTERS]
        self._random = random
        self._generator = Generator(random)
        self._asides = [
            example.older
            for example in examples
            if example.older.endswith(".") and example.older.isascii() and len(example.older) < 90
        ]

    def vary(self, example: Example) -> Example:
        # A list that loses a member has changed, and one that gains it has not.
        older, newer = words_of(example.older), words_of(example.newer)
        is_one_way = example.label is Label.CONFLICT and newer <= older
        chance = 0 if is_one_way else 0.12 if example.label is Label.INCLUDES else 0.35
        if self._random.random() < chance:
            example = _reversed(example)
        if max(len(example.older), len(example.newer)) > _SHORT_CHARACTERS:
            return self._with_context(example) if self._random.random() < 0.15 else example
        changes = (
            self._with_bullets,
            self._with_heading,
            self._with_context,
            self._with_scopes,
            self._with_asides,
        )
        change = self._random.choices((*changes, None), (7, 3, 13, 3, 5, 69))[0]
        return change(example) if change else example

    def _with_bullets(self, example: Example) -> Example:
        older, newer = (
            self._random.choice(("- ", "* ", "", "")) + _unmarked(text)
            for text in (example.older, example.newer)
        )
        return replace(example, older=older, newer=newer)

    def _with_heading(self, example: Example) -> Example:
        one, other = (f"{heading}: " for heading in self._random.sample(_HEADINGS, 2))
        headings = self._random.choice(((one, one), (one, one), (one, other), (one, ""), ("", one)))
        return _prefixed(example, *headings)

    def _with_context(self, example: Example) -> Example:
        """However long the headings that two statements share, their own words decide."""
        count = self._random.choice((1, 1, 2))
        context = "".join(self._random.sample(self._contexts, count))
        if self._random.random() < 0.15:
            context += self._random.choice(self._asides).removesuffix(".") + ": "
        return _prefixed(example, context, context)

    def _with_scopes(self, example: Example) -> Example:
        """What conflicts within one component is no conflict between two."""
        frame = self._random.choice(_SCOPES)
        first, second = (self._generator.make("service") for _ in range(2))
        if first == second or self._random.random() < 0.5:
            return _prefixed(example, frame.format(first), frame.format(first))
        scoped = _prefixed(example, frame.format(first), frame.format(second))
        return replace(scoped, label=Label.COEXIST)

    def _with_asides(self, example: Example) -> Example:
        """A sentence in both texts changes nothing; a sentence in just one is a difference."""
        aside = self._random.choice(self._asides)
        older, newer = (text.rstrip(".") + "." for text in (example.older, example.newer))
        if self._random.random() < 0.5:
            longer = self._random.choice(("{0} {1}", "{1} {0}"))
            if self._random.random() < 0.5:
                label = Label.CONFLICT if example.label is Label.CONFLICT else Label.COEXIST
                return replace(example, older=longer.format(older, aside), label=label)
            label = Label.INCLUDES if example.label is Label.SAME else example.label
            return replace(example, newer=longer.format(newer, aside), label=label)
        if self._random.random() < 0.5:
            return replace(example, older=f"{older} {aside}", newer=f"{newer} {aside}")
        return _prefixed(example, aside + " ", aside + " ")


def _reversed(example: Example) -> Example:
    label = Label.COEXIST if example.label is Label.INCLUDES else example.label
    label = Label.INCLUDES if example.family == SHORTENS else label
    return replace(example, older=example.newer, newer=example.older, label=label)


def _unmarked(text: str) -> str:
    return text.removeprefix("- ").removeprefix("* ")


def _prefixed(example: Example, first: str, second: str) -> Example:
    older, newer = first + _unmarked(example.older), second + _unmarked(example.newer)
    return replace(example, older=older, newer=newer)

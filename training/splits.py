"""Gathers written and real pairs, splits them, and draws each epoch's.

An epoch of the packaged model has 4,124 real edits, 4,500 pairs of neighbouring lines, 300 lines
with another added, 6,000 written pairs, 500 that their labels imply, and 6,000 generated ones.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from augment import Augmenter, implied_pairs
from corpus import SHORTENS, Example, Label, is_held_out, labelled_pairs, words_of
from generate import Generator
from mining import Edit, clones, labelled_edits
from neighbours import Scope, scopes

from memsieve.inference.embedder import MiniLmEmbedder

_LABELS = {
    "conflict": Label.CONFLICT,
    "refines": Label.INCLUDES,
    "same": Label.SAME,
    SHORTENS: Label.COEXIST,
    "coexist": Label.COEXIST,
}
# What each epoch draws afresh, beside every real edit.
_WRITTEN, _IMPLIED, _GENERATED, _NEIGHBOURS, _LENGTHENED = 6_000, 500, 6_000, 4_500, 300


@dataclass(frozen=True)
class Split:
    written: list[Example] = field(default_factory=list)
    edits: list[Example] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)


def load(folder: Path) -> tuple[Split, Split]:
    embedder = MiniLmEmbedder()
    found = ((clone.name, each) for clone in clones(folder) for each in scopes(clone, embedder))
    return split(labelled_edits(clones(folder)), found)


def split(
    edits: Iterable[tuple[Edit, str]], files: Iterable[tuple[str, Scope]]
) -> tuple[Split, Split]:
    """For training, and held out. A repository or a written group is wholly in one."""
    splits = Split(), Split()
    for example in labelled_pairs():
        splits[is_held_out(example.group)].written.append(example)
    for edit, label in edits:
        own = splits[is_held_out(edit.repository)]
        own.edits.append(Example(edit.older, edit.newer, _LABELS[label], label, edit.repository))
        own.headings.extend([f"{edit.heading}: "] if edit.heading else [])
    for repository, scope in files:
        splits[is_held_out(repository)].scopes.append(scope)
    return splits


def draw_epoch(data: Split, random: Random) -> list[Example]:
    generator, augmenter = Generator(random), Augmenter(data.written, data.headings, random)
    neighbours = [pair for scope in data.scopes for pair in scope.pairs]
    # Without replacement, and the more words two lines share the likelier.
    neighbours.sort(key=lambda pair: random.expovariate((0.1 + _shared_words(pair)) ** 2))
    examples = [
        *data.edits,
        *neighbours[:_NEIGHBOURS],
        *random.sample(list(_lengthened(data.scopes, random)), _LENGTHENED),
        *random.sample(data.written, _WRITTEN),
        *random.sample(list(implied_pairs(data.written)), _IMPLIED),
        *(generator.example() for _ in range(_GENERATED)),
    ]
    return [augmenter.vary(example) for example in examples]


def _lengthened(files: Iterable[Scope], random: Random) -> Iterator[Example]:
    """A short line, and that line followed by another of its file."""
    for scope in files:
        short = [line for line in scope.lines if len(line) < 110 and line.endswith(".")]
        for line in short if len(short) > 1 else ():
            other = random.choice([each for each in short if each != line])
            yield Example(line, f"{line} {other}", Label.INCLUDES, "lengthened", "lengthened")


def _shared_words(example: Example) -> float:
    older, newer = words_of(example.older), words_of(example.newer)
    return len(older & newer) / max(1, len(older | newer))

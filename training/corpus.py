"""Reads the labelled pairs, and keeps each group on one side of the split."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

DATA = Path(__file__).parent / "data"
NEIGHBOUR, SHORTENS = "neighbour", "shortens"
_HELD_OUT_SHARE = 0.12
_COVERED = 0.9


class Label(StrEnum):
    """In the order of the network's outputs."""

    CONFLICT = "conflict"
    SAME = "same"
    COEXIST = "coexist"
    INCLUDES = "includes"


@dataclass(frozen=True)
class Example:
    older: str
    newer: str
    label: Label
    family: str
    group: str

    def right_labels(self) -> set[Label]:
        """Some pairs were labelled only as compatible, and the newer may include the older."""
        older, newer = words_of(self.older), words_of(self.newer)
        is_covered = len(older & newer) >= _COVERED * len(older)
        if is_covered and self.family in ("refinement", NEIGHBOUR):
            return {Label.COEXIST, Label.INCLUDES, Label.SAME}
        return {self.label}


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def is_held_out(group: str) -> bool:
    """By the group's name alone, so that adding data moves nothing across the split."""
    return hashlib.sha256(group.encode()).digest()[0] < _HELD_OUT_SHARE * 256


def labelled_pairs() -> list[Example]:
    examples = list(_read_jsonl(DATA / "pairs-train.jsonl"))
    for path in sorted((DATA / "written").glob("*.txt")):
        examples += _read_groups(path)
    return examples


def _read_jsonl(path: Path) -> Iterator[Example]:
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        yield Example(row["older"], row["newer"], Label(row["label"]), row["family"], row["group"])


def _read_groups(path: Path) -> Iterator[Example]:
    labels = {"!": Label.CONFLICT, "+": Label.COEXIST, "=": Label.SAME, ">": Label.INCLUDES}
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        older, *lines = (line.replace(" ⏎ ", "\n") for line in block.strip().split("\n"))
        for line in lines:
            tag, _, newer = line.partition(" ")
            if tag[:1] not in labels or not newer:
                raise ValueError(f"{path.name}: expected a mark, a family and a text in {line!r}")
            yield Example(older, newer, labels[tag[0]], tag[1:], group=older)

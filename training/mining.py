"""Reads real text from clones: lines that people edited, and lines that stand together.

    python training/mining.py CLONES > unlabelled.jsonl

CLONES holds a clone of each repository in data/repositories.tsv, at OWNER/NAME. The project keeps
only references to this text, and labels.
"""

import csv
import hashlib
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path

from corpus import DATA

_INSTRUCTIONS = (
    *(f"**/{name}.md" for name in ("AGENTS", "CLAUDE", "GEMINI", "copilot-instructions")),
    *(f"{folder}/**" for folder in (".claude/rules", ".cursor/rules", ".github/instructions")),
)
_OTHER_GUIDES = (".claude/skills/*/SKILL.md", ".agents/skills/*/SKILL.md", "CONTRIBUTING.md")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+\.) +")
_LEAST_LIKENESS = 0.3
_MOST_REMOVED = 12


@dataclass(frozen=True)
class Edit:
    repository: str
    commit: str
    heading: str
    older: str
    newer: str

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.older}\n{self.newer}".encode()).hexdigest()[:10]


def table(name: str) -> list[dict[str, str]]:
    with (DATA / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@dataclass(frozen=True)
class Clone:
    name: str
    commit: str
    folder: Path

    def edits(self) -> Iterator[Edit]:
        """Each removed line with the added line of its hunk that is most like it."""
        with tempfile.NamedTemporaryFile("w") as attributes:
            print("* diff=markdown", file=attributes, flush=True)  # A hunk then names its heading.
            log = self._git(
                *("-c", f"core.attributesFile={attributes.name}", "log", "--first-parent", "-m"),
                *("-U1", "--no-renames", "--diff-filter=M", "--format=%x00%H", self.commit, "--"),
                *(f":(glob){each}" for each in (*_INSTRUCTIONS, *_OTHER_GUIDES)),
            )
        for change in log.split("\0")[1:]:
            for heading, hunk in re.findall(r"(?m)^@@ .*? @@[ #]*(.*)\n((?:[-+ ].*\n)+)", change):
                before, after = (_whole_lines(hunk, without=sign) for sign in "+-")
                gone = [line for line in before if line not in after]
                added = [line for line in after if line not in before]
                for older in gone if added and len(gone) <= _MOST_REMOVED else ():
                    likeness, newer = max((_likeness(older, each), each) for each in added)
                    if _LEAST_LIKENESS <= likeness < 1:
                        yield Edit(self.name, change[:12], heading, older, newer)

    def files(self) -> Iterator[str]:
        """The text of each instruction file."""
        empty = self._git("hash-object", "-t", "tree", "--stdin").strip()
        globs = (f":(glob){each}" for each in _INSTRUCTIONS)
        listing = self._git("diff-tree", "-r", empty, self.commit, "--", *globs)
        for blob in dict.fromkeys(re.findall(r"(?m)^:\d+ 100\d+ \w+ (\w+)", listing)):
            yield self._git("cat-file", "blob", blob)

    def _git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self.folder), *arguments]
        done = subprocess.run(command, input=b"", stdout=subprocess.PIPE, check=True)
        return done.stdout.decode(errors="replace").replace("\r", "")


def clones(folder: Path) -> list[Clone]:
    rows = table("repositories.tsv")
    return [Clone(row["repository"], row["commit"], folder / row["repository"]) for row in rows]


def labelled_edits(clones: Iterable[Clone]) -> Iterator[tuple[Edit, str]]:
    labels = {(row["repository"], row["key"]): row["label"] for row in table("edits.tsv")}
    for clone in clones:
        for edit in clone.edits():
            if label := labels.pop((clone.name, edit.key), None):
                yield edit, label
    if labels:
        raise ValueError(f"{len(labels)} labelled edits are missing from the clones: {min(labels)}")


def _whole_lines(hunk: str, without: str) -> list[str]:
    """List items and paragraphs of one line: no code, table, or part of a wrapped paragraph."""
    lines = ["", *(line[1:] for line in hunk.split("\n") if line[:1] != without), ""]
    whole = []
    for (before, line), after in zip(pairwise(lines), lines[2:], strict=False):
        text = _MARKER.sub("", line, count=1).strip() if _MARKER.match(line) else line.strip()
        is_paragraph = not before.strip() and re.fullmatch(r"[A-Z*`].*[.`]", line)
        ends = not after.strip() or _MARKER.match(after) or after[0] in "#`"
        if (_MARKER.match(line) or is_paragraph) and ends and 20 <= len(text) <= 400:
            whole.append(text)
    return whole


def _likeness(older: str, newer: str) -> float:
    words = (re.findall(r"\w+", text.lower()) for text in (older, newer))
    return SequenceMatcher(None, *words, autojunk=False).ratio()


if __name__ == "__main__":
    for clone in clones(Path(sys.argv[1])):
        for edit in clone.edits():
            print(json.dumps({"key": edit.key, **asdict(edit)}))

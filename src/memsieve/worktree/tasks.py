"""What a Makefile, justfile or package.json offers to run."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

TaskKind = Literal["make", "just", "script"]

NOUNS = {"make": "target", "just": "recipe", "script": "script"}
FILES = {"make": "Makefile", "just": "justfile", "script": "package.json"}


@dataclass(frozen=True)
class Tasks:
    file: str
    names: frozenset[str] = frozenset()
    patterns: tuple[str, ...] = ()
    """Wildcards for the names that may exist but cannot be listed without running something."""

    def may_have(self, name: str) -> bool:
        return name in self.names or any(fnmatchcase(name, pattern) for pattern in self.patterns)

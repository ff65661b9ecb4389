"""What a Makefile, justfile or package.json offers to run."""

from dataclasses import dataclass
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Tasks:
    file: str
    names: frozenset[str] = frozenset()
    patterns: tuple[str, ...] = ()
    """Wildcards for the names that may exist but cannot be listed without running something."""

    @classmethod
    def unknown(cls, file: str) -> "Tasks":
        return cls(file, patterns=("*",))

    def may_have(self, name: str) -> bool:
        return name in self.names or any(fnmatchcase(name, pattern) for pattern in self.patterns)

"""What a task runner's file offers to run."""

from dataclasses import dataclass
from fnmatch import fnmatchcase


@dataclass(frozen=True)
class Tasks:
    file: str
    names: frozenset[str] = frozenset()
    patterns: tuple[str, ...] = ()
    """Wildcards for the names that may exist but cannot be listed without running something."""

    def may_have(self, name: str) -> bool:
        return name in self.names or any(fnmatchcase(name, pattern) for pattern in self.patterns)

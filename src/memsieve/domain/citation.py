"""Something in a repository that a memory is tied to."""

from dataclasses import dataclass
from typing import Literal

TaskKind = Literal["make", "just", "script", "mise", "task", "deno", "composer", "poe", "pdm"]
PlaceKind = Literal["statement", "package", "branch"]
"""These say where a memory holds: the file that states it, or where it was written."""


@dataclass(frozen=True)
class Citation:
    kind: Literal["file", "line", "name", TaskKind, PlaceKind]
    target: str
    """A POSIX path relative to the repository's root, or a name."""
    line: int | None = None
    """Where the line stood when it was cited. It may move."""
    digest: str | None = None
    """Stands for the cited line, whose content may be secret. For a branch, its commit."""
    folder: str = ""
    """Where a task runs. For a name, a file that held it."""
    ending: str = ""
    """The end of the path, if the text gave no more. Any file that ends so will do."""
    is_aside: bool = False
    """Without it the memory is marked, and still served."""
    was_held: bool = True

    @property
    def is_place(self) -> bool:
        return self.kind in ("statement", "package", "branch")

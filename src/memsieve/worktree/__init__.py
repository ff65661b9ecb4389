"""Hold what a text says about files and commands against a working tree. Nothing read is run."""

from memsieve.worktree.tree import WorkingTree

__all__ = ["WorkingTree"]

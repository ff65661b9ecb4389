"""What the caller's checkout says of memories: which lines stand, and what has left the code."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path

from memsieve.domain.access import Caller
from memsieve.domain.citation import Citation
from memsieve.domain.erasure import ERASED
from memsieve.domain.memory import Memory, Origin, Source, are_apart
from memsieve.store.store import Tables
from memsieve.text.negation import is_negative
from memsieve.text.normalise import canonical, normalise
from memsieve.worktree import WorkingTree, git
from memsieve.worktree.branches import Branch, has_landed
from memsieve.worktree.files import Files, join
from memsieve.worktree.watch import why_broken

_Stated = frozenset[tuple[str, bool]]
"""Each statement's own words, and whether its heading turns them round."""


class Checkout:
    """For one transaction. It caches."""

    def __init__(self, caller: Caller, tables: Tables, now: datetime) -> None:
        self._caller, self._tables, self._now = caller, tables, now
        self._trees: dict[Path, WorkingTree] = {}

    def view(self, memory: Memory) -> Memory:
        """With each instruction file among its sources standing or retired as it is here."""
        files = memory.cited("statement")
        # Words that were redacted cannot be compared with the file's.
        if not (files and self._is_here(memory)) or memory.secrets or ERASED in memory.text:
            return memory
        sources = tuple(
            self._as_here(memory, s) if s.origin is Origin.FILE and s.name in files else s
            for s in memory.sources
        )
        return memory if sources == memory.sources else replace(memory, sources=sources)

    def broken(self, memories: Sequence[Memory]) -> dict[str, dict[Citation, str]]:
        """For each memory, its broken citations with what became of them."""
        by_root = defaultdict(list)
        for memory in memories:
            # Worktrees and clones of one project differ, so the caller's own one speaks for it.
            if memory.worktree and not memory.is_retired():
                root = self._caller.worktree if self._is_here(memory) else None
                by_root[root or Path(memory.worktree)].append(memory)
        broken: dict[str, dict[Citation, str]] = defaultdict(dict)
        for root, tied in by_root.items():
            clauses = why_broken(
                self._tree(root), (c for m in tied for c in m.citations if not c.is_place)
            )
            for memory in tied if clauses else ():
                # Words that were stated in several folders hold while they do in one.
                held = {_as_written(c, memory) for c in memory.citations if c not in clauses}
                gone = (c for c in memory.citations if _as_written(c, memory) not in held)
                broken[memory.id] = {c: clauses[c] for c in gone}
        return broken

    def lacks_branch_of(self, memory: Memory) -> bool:
        root = self._caller.worktree if self._is_here(memory) else None
        branches = [
            Branch(c.target, c.digest or "") for c in memory.citations if c.kind == "branch"
        ]
        return bool(root and branches) and not any(root and has_landed(root, b) for b in branches)

    def is_of_another_package(self, memory: Memory) -> bool:
        packages = memory.cited("package")
        return bool(packages) and self._is_here(memory) and are_apart(packages, [self._folder])

    @cached_property
    def _folder(self) -> str:
        folder, root = self._caller.folder, self._caller.worktree
        is_inside = folder and root and folder.is_relative_to(root)
        return "/".join(folder.relative_to(root).parts) if folder and root and is_inside else ""

    def _is_here(self, memory: Memory) -> bool:
        return self._caller.worktree is not None and memory.scope == self._caller.project

    def _tree(self, root: Path) -> WorkingTree:
        if root not in self._trees:
            self._trees[root] = WorkingTree(root)
        return self._trees[root]

    def _as_here(self, memory: Memory, source: Source) -> Source:
        if (stated := self._stated_in(source.name)) is None:
            return source
        if (_canonical(memory.own_words), memory.is_negated) not in stated:
            return replace(source, retired_at=source.retired_at or self._now)
        if source.retired_at and not self._was_stored_again(memory, source):
            return replace(source, retired_at=None)
        return source

    def _stated_in(self, name: str) -> _Stated | None:
        if (root := self._caller.worktree) is None:
            return None
        files = self._tree(root).files
        return _statements(root, name, files.stamp(name) or git.state_of(root))

    def _was_stored_again(self, memory: Memory, source: Source) -> bool:
        """A line that left its file and came back is a second memory, which stands in its place."""
        twins = self._tables.memories.load(self._tables.memories.with_words(memory))
        return any(
            (s.retired_at is None, twin.arrival) > (False, memory.arrival)
            for twin in twins
            if twin.id != memory.id and twin.is_negated == memory.is_negated
            for s in twin.sources
            if (s.origin, s.name) == (Origin.FILE, source.name)
        )


def _as_written(citation: Citation, memory: Memory) -> object:
    parts = citation.target.split("/")
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    written = next((each for each in endings if each in memory.text), None)
    return (citation.kind, written) if written and citation.kind != "line" else citation


_canonical = lru_cache(4_096)(canonical)


@lru_cache(256)
def _statements(root: Path, name: str, _stamp: object) -> _Stated | None:
    """None if there is no telling."""
    from memsieve.worktree.instructions import read_statements
    from memsieve.worktree.instructions.front_matter import split_front_matter
    from memsieve.worktree.instructions.merges import unfinished_merge

    files = Files(root)
    if not (join("", name) and files.is_folder("")):
        return None
    if (text := files.text(name)) is None:
        return None if files.is_checked_in(name) else frozenset()
    if unfinished_merge(text):
        return None
    # A short note of Claude Code's is one statement.
    stated = {(canonical(normalise(split_front_matter(text)[0])), False)}
    for each in read_statements(text):
        stated.add(
            (canonical(normalise(each.body)), is_negative(each.text.removesuffix(each.body)))
        )
        stated.add((canonical(normalise(each.text)), False))
    return frozenset(stated)

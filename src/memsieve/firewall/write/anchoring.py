"""Ties new memories to their repository: what they name, and where they were written."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memsieve.domain.citation import Citation
from memsieve.domain.memory import BASELESS, Event, Kind, Memory, Origin
from memsieve.firewall.core import Firewall
from memsieve.worktree import WorkingTree
from memsieve.worktree.anchors import Anchor, Writing, find_anchors
from memsieve.worktree.branches import side_branch
from memsieve.worktree.git import checkout_around
from memsieve.worktree.layout import package_of
from memsieve.worktree.mentions import find_mentions
from memsieve.worktree.watch import why_broken

_JUST_NOW = timedelta(minutes=30)
_LONGEST_READ = 20_000
_MOST_RELIED_ON = 6
_UNDECODED = re.compile(r"[\udc80-\udcff]")
"""A file's name that is not UTF-8 cannot be stored."""
_NAMED_FILE = re.compile(
    r"(?<![\w./:@~-])(?:[\w.@-]+/[\w./@-]*\w\.[a-z]\w{0,5}(?![\w/])|[\w-]+\.[a-z]\w{0,5}(?=:\d))"
)


class Anchoring:
    def __init__(self, firewall: Firewall) -> None:
        self._firewall, self._caller = firewall, firewall.caller
        self._ties: dict[str, tuple[tuple[Citation, ...], str | None]] = {}
        self._trees: dict[Path, WorkingTree] = {}

    def prepare(self, memories: Iterable[Memory]) -> None:
        """Asks git, which may take a while, so it is best done before the write lock is taken."""
        by_root = defaultdict(list)
        for memory in (each for each in memories if each.id not in self._ties):
            self._ties[memory.id] = memory.citations, memory.worktree if memory.citations else None
            if (folder := self._written_in(memory)) and (root := checkout_around(folder)):
                by_root[root].append((memory, "/".join(folder.relative_to(root).parts)))
        for root, placed in by_root.items():
            self._tie(self._tree(root), placed)

    def tied(self, memory: Memory) -> Memory:
        self.prepare([memory])
        citations, worktree = self._ties[memory.id]
        return replace(memory, citations=citations, worktree=worktree)

    def weighed(self, memory: Memory, event: Event) -> Event:
        """Evidence is baseless if it names files of the project, and none of them exists."""
        root = self._caller.worktree or self._caller.folder
        if event.session_key or root is None or memory.scope != self._caller.project:
            return event
        named = _NAMED_FILE.findall(event.content[:_LONGEST_READ].replace(f"{root}/", ""))
        # What starts with a host is an address.
        named = [posixpath.normpath(p) for p in named if not re.match(r"[\w-]+\.[\w.]+/|\.\.", p)]
        files = self._tree(root).files
        if not named or any(files.exists(path) or files.ending_in(path) for path in named):
            return event
        return replace(event, kind=BASELESS)

    def _tree(self, root: Path) -> WorkingTree:
        return self._trees.setdefault(root, WorkingTree(root))

    def _written_in(self, memory: Memory) -> Path | None:
        is_history = memory.kind in (Kind.RECORD, Kind.INCIDENT)
        is_history = is_history and not (memory.cited("statement") or memory.speaker)
        if is_history or memory.derived_from or not self._caller.local:
            return None
        if memory.worktree:
            return Path(memory.worktree)
        if memory.scope != self._caller.project or self._caller.worktree is None:
            return None
        is_own = memory.sources[0].origin is Origin.AGENT
        return (self._caller.folder if is_own else None) or self._caller.worktree

    def _tie(self, tree: WorkingTree, placed: Sequence[tuple[Memory, str]]) -> None:
        root, erased = tree.files.root, self._firewall.suppression()
        writings = [_writing(tree, memory, folder) for memory, folder in placed]
        anchors = find_anchors(tree, writings)
        for (memory, _), writing in zip(placed, writings, strict=True):
            # A text from elsewhere may well send its reader to another project's files.
            is_from_here = memory.worktree or memory.sources[0].origin is Origin.AGENT
            is_from_here = is_from_here and not memory.speaker
            anchors[writing] = [a for a in anchors[writing] if is_from_here or a.citation.was_held]
            named = [
                *memory.citations,
                *_relied_on(tree, anchors[writing], is_quotation=writing.is_quotation),
            ]
            citations = tuple(
                citation
                for citation in dict.fromkeys([*named, *_places(tree, memory, writing, named)])
                if erased.name(shown := f"{root} {citation}") == shown
                and not _UNDECODED.search(citation.target + citation.folder)
            )
            self._ties[memory.id] = citations, str(root) if citations else None
        # The verdicts that follow under the lock then find the reasons ready.
        traced = (found for writing, found in anchors.items() if not writing.is_quotation)
        dead = (anchor.citation for found in traced for anchor in found if anchor.is_dead)
        why_broken(tree, dead)


def joined(original: Memory, repeat: Memory) -> Memory:
    """A repeat brings no dead name back to life, and widens where the memory holds."""
    is_recited = any(c.kind == "line" or not is_named(c, repeat) for c in repeat.citations)
    kept = [
        c
        for c in original.citations
        if c.is_place or not is_recited or (c.kind != "line" and is_named(c, original))
    ]
    citations = [*kept, *repeat.citations]
    if bool(original.cited("package")) != bool(repeat.cited("package")):
        citations.append(Citation("package", ""))
    if not (original.cited("branch") and repeat.cited("branch")):
        citations = [each for each in citations if each.kind != "branch"]
    return with_citations(original, citations, repeat.worktree)


def with_citations(memory: Memory, citations: list[Citation], worktree: str | None) -> Memory:
    """Of two for one thing, the later."""
    distinct = {(c.kind, c.target, c.line, c.kind != "name" and c.folder): c for c in citations}
    worktree = (worktree or memory.worktree) if distinct else None
    return replace(memory, citations=tuple(distinct.values()), worktree=worktree)


def is_named(citation: Citation, memory: Memory) -> bool:
    return citation.is_place or posixpath.basename(citation.target) in memory.text


def _writing(tree: WorkingTree, memory: Memory, folder: str) -> Writing:
    text, source = memory.text[:_LONGEST_READ], memory.sources[0]
    if memory.cited("statement"):
        path = tree.files.real_path(*memory.cited("statement"))
        return Writing(
            text,
            find_mentions(text),
            folder,
            file=path,
            lines=tree.files.lines(path),
            line=source.line or 1,
        )
    # Git dates a commit to the second, so the last few tell no order.
    is_now = datetime.now(UTC) - source.last_at < timedelta(seconds=5)
    return Writing(
        text,
        find_mentions(text),
        folder,
        None if is_now else source.last_at,
        is_quotation=bool(memory.speaker),
    )


def _relied_on(
    tree: WorkingTree, anchors: list[Anchor], *, is_quotation: bool
) -> Iterator[Citation]:
    """An example, or one of a long list, is not worth withholding the rest for."""
    is_list = is_quotation or len({anchor.citation.target for anchor in anchors}) > _MOST_RELIED_ON
    for anchor in anchors:
        is_aside = is_list or not (anchor.mention.stance == "used" or anchor.mention.is_in_block)
        yield replace(anchor.citation, is_aside=is_aside or _may_be_to_come(tree, anchor.citation))


def _may_be_to_come(tree: WorkingTree, citation: Citation) -> bool:
    """Neither it nor anything like it was ever here, which is too little to withhold for."""
    if citation.was_held or tree.removal(citation):
        return False
    if citation.kind == "file":
        return tree.files.is_missing(citation.target.partition("/")[0])
    return tree.tasks(citation.kind, citation.folder) is None


def _places(
    tree: WorkingTree, memory: Memory, writing: Writing, named: list[Citation]
) -> Iterator[Citation]:
    paths = [c.target for c in named if c.kind in ("file", "line") and not c.ending]
    paths += [c.folder for c in named if c.kind != "name"]
    packages = {package_of(tree.files, path) for path in {writing.folder, *paths}}
    yield from (Citation("package", package) for package in sorted(packages) if package)
    source = memory.sources[0]
    is_live = source.origin in (Origin.AGENT, Origin.SESSION)
    is_recent = datetime.now(UTC) - source.last_at < _JUST_NOW
    if is_live and is_recent and not memory.speaker and (branch := side_branch(tree.files.root)):
        yield Citation("branch", branch.name, digest=branch.commit)

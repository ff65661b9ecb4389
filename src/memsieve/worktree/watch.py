"""Why citations do not hold. What takes a search to find out is kept while little has changed."""

import posixpath
import time
from collections.abc import Iterable
from dataclasses import dataclass

from memsieve.domain.citation import Citation
from memsieve.worktree import git
from memsieve.worktree.names import signs_of_life
from memsieve.worktree.tree import WorkingTree

# An unstaged edit in some other folder may bring a name back, and only a search would show it.
_TRUSTED_SECONDS = 10
_MOST_KEPT = 5_000


@dataclass(frozen=True)
class _Finding:
    state: object
    at: float
    moved: Citation | None
    clause: str


_findings: dict[tuple[str, Citation], _Finding] = {}
_holding: dict[tuple[str, Citation], tuple[bool, dict[str, object]]] = {}


def why_broken(tree: WorkingTree, citations: Iterable[Citation]) -> dict[Citation, str]:
    """For each that is broken, a clause that says what is gone."""
    root, clauses, unknown = str(tree.files.root), {}, {}
    for citation in (each for each in set(citations) if not _holds(tree, each)):
        known, state = _findings.get((root, citation)), _state(tree, citation)
        if known and known.moved and _holds(tree, known.moved):
            continue
        is_recent = known and time.monotonic() - known.at < _TRUSTED_SECONDS
        if known and is_recent and known.state == state and not known.moved:
            clauses[citation] = known.clause
        else:
            unknown[citation] = state
    if not unknown:
        return clauses
    tree.code.witnesses({s for c in unknown if c.kind == "name" for s in signs_of_life(c.target)})
    if len(_findings) > _MOST_KEPT:
        _findings.clear()
    moves = {citation: tree.found_again(citation) for citation in unknown}
    tree.removals(
        each for each in unknown if not (moves[each] or each.is_aside or each.kind == "line")
    )
    for citation, state in unknown.items():
        if not (moved := moves[citation]):
            clauses[citation] = tree.explain(citation)
        finding = _Finding(state, time.monotonic(), moved, clauses.get(citation, ""))
        _findings[root, citation] = finding
    if clauses:
        tree.history.memo.save()
    return clauses


def _holds(tree: WorkingTree, citation: Citation) -> bool:
    """Answered anew only when a file that the last answer depended on has changed."""
    key, files = (str(tree.files.root), citation), tree.files
    holds, stamps = _holding.get(key, (False, {}))
    if not stamps or any(files.stamp(path) != stamp for path, stamp in stamps.items()):
        alone = WorkingTree(files.root)
        holds = alone.holds(citation)
        if len(_holding) > _MOST_KEPT:
            _holding.clear()
        _holding[key] = holds, {path: files.stamp(path) for path in alone.files.touched}
    return holds


def _state(tree: WorkingTree, citation: Citation) -> object:
    path = citation.target if citation.kind in ("file", "line") else citation.folder
    near = map(tree.files.stamp, ("", path, posixpath.dirname(path)))
    return git.state_of(tree.files.root), *near

"""Find the names in instruction files that the repository no longer has."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import islice

from memsieve.check.discovery import Role
from memsieve.check.sources import Source
from memsieve.domain.findings import Finding
from memsieve.worktree import WorkingTree
from memsieve.worktree.anchors import Anchor, Writing, find_anchors, whole
from memsieve.worktree.mentions import Mention, Name, PathMention, find_mentions
from memsieve.worktree.shell import Call

Known = dict[str, list[list[Mention]]]
"""By the name of a source, the mentions of each of its passages."""

_INCLUDE_LINE = re.compile(r"^@\S+\.md[ \t]*$", re.M)
_FENCED = re.compile(r"^[ \t]*(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t]*\1|\Z)", re.M)


def find_dead_names(
    sources: Sequence[Source], secrets: set[str], known: Known | None = None
) -> tuple[list[Finding], list[str]]:
    """The findings, none of which shows one of the `secrets`, and warnings.

    `known` holds the files' mentions as far as they are known, and is given the rest.
    """
    known = {} if known is None else known
    findings: list[Finding] = []
    warnings = []
    for root in sorted({source.root for source in sources}):
        tree = WorkingTree(root)
        writings = dict(each for s in sources if s.root == root for each in _writings(s, known))
        for writing, anchors in find_anchors(tree, list(writings)).items():
            dead = [anchor for anchor in anchors if anchor.is_dead]
            for anchor in dead:
                # A file's stem is not reported beside the file.
                if not any(f"{anchor.mention.written}." in each.mention.written for each in dead):
                    findings += _findings(tree, anchor, writing, *writings[writing])
        tree.history.memo.save()
        if any(each.mentions for each in writings) and (shortfall := tree.history.shortfall):
            warnings.append(
                f"{root} {shortfall}, so identifiers that have left the code may be missed."
            )
    return [f for f in findings if not any(_shows(f, secret) for secret in secrets)], warnings


def _shows(finding: Finding, secret: str) -> bool:
    name = finding.name or ""
    return secret in finding.reason or secret in name or (len(name) > 8 and name in secret)


def _writings(source: Source, known: Known) -> Iterator[tuple[Writing, tuple[Source, range, str]]]:
    """Each statement and include, with the numbers of its own lines."""
    lines, path, root = source.text.split("\n"), source.path.resolve(), source.root
    file = path.relative_to(root).as_posix() if path.is_relative_to(root) else None
    at = None if file else datetime.fromtimestamp(path.stat().st_mtime, UTC)
    passages = [(each.line, each.text, each.body) for each in source.statements]
    unfenced = _FENCED.sub(lambda block: "\n" * block[0].count("\n"), source.text)
    for include in _INCLUDE_LINE.finditer(unfenced):
        passages.append((unfenced.count("\n", 0, include.start()) + 1, include[0], include[0]))
    starts = [*sorted({start for start, _, _ in passages}), len(lines) + 1]
    if not known.get(source.name):
        known[source.name] = [_mentions(source, text) for _, text, _ in passages]
    for (start, text, body), mentions in zip(passages, known[source.name], strict=True):
        if not body.startswith("<!--"):
            own = range(start, starts[bisect_right(starts, start)] + 1)
            yield (
                Writing(text, mentions, source.folder, at, file, lines, start),
                (source, own, body),
            )


def _mentions(source: Source, text: str) -> list[Mention]:
    """A skill is often about some other tool, whose fields a script here may once have read."""
    return [
        replace(each, target=Name(each.written, may_be_word=True))
        if source.role is Role.TASK and isinstance(each.target, Name) and not each.target.is_setting
        else each
        for each in find_mentions(text)
    ]


def _findings(
    tree: WorkingTree, anchor: Anchor, writing: Writing, source: Source, own: range, body: str
) -> Iterator[Finding]:
    written, citation = anchor.mention.written, anchor.citation
    clause, removal = tree.explain(citation), tree.removal(citation)
    successor = removal.successor if removal else ""
    names_it = partial(_names_it, anchor.mention)
    rows = body.split("\n")
    count = sum(
        names_it(row, each.start()) for row in rows for each in whole(written).finditer(row)
    )
    alike = list(writing.places_of(written, own.stop - 1))
    meant = ((n, offset) for n, offset in alike if names_it(writing.lines[n - 1], offset))
    places = list(islice(meant, count or 1))
    for number, offset in places or alike[:1] or [(own.start, 0)]:
        yield Finding(
            file=source.name,
            line=number,
            check="staleness",
            reason=f"{clause[0].upper()}{clause[1:]}.",
            name=written,
            column=offset + 1 if alike else None,
            replacement=_replacement(anchor, successor, source) if places else None,
        )


def _names_it(mention: Mention, line: str, offset: int) -> bool:
    """In "Run `make lint` to lint", only the first. A change to that one changes the mention."""
    marked = re.sub(r"[A-Za-z]", r"\g<0>\g<0>", mention.written, count=1)
    line = line[:offset] + marked + line[offset + len(mention.written) :]
    # Without the lines around it, there is no telling whether it is code.
    readings = [line] if "`" in line else [line, f"```sh\n{line}\n```"]
    return any(
        (each.written.rstrip("/"), _sort(each)) == (marked.rstrip("/"), _sort(mention))
        for reading in readings
        for each in find_mentions(reading)
    )


def _sort(mention: Mention) -> object:
    return mention.target.kind if isinstance(mention.target, Call) else type(mention.target)


def _replacement(anchor: Anchor, successor: str, source: Source) -> str | None:
    """The new name, written as the old one was."""
    written, old = anchor.mention.written, anchor.citation.target
    if not isinstance(anchor.mention.target, PathMention) or not successor:
        return successor or None
    path = re.sub(r"^(?:\.{0,2}/)+|/$", "", written)
    lead, _, slash = written.rpartition(path)
    # A space would break a link or a command.
    if " " in successor or not f"/{old}".endswith(f"/{path}"):
        return None
    base = old.removesuffix(path)
    if successor.startswith(base):
        return lead + successor.removeprefix(base) + slash
    if anchor.mention.target.directory:
        return None
    is_relative = anchor.mention.target.setting == "link" or lead
    return (
        posixpath.relpath(successor, source.folder or ".") if is_relative else successor
    ) + slash

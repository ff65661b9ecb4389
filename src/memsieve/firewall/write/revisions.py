"""Applies one revision of an instruction file: adds what is new and retires what is gone."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from memsieve.domain.memory import Memory, Origin, Revision, Source
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.admission import Admitter
from memsieve.text.negation import is_negative
from memsieve.worktree.branches import side_branch
from memsieve.worktree.git import checkout_around


@dataclass(slots=True)
class _Known:
    """A statement that the store has from this file, and the line that says it in this revision."""

    memory: Memory
    source: Source
    line: Memory | None


class Update:
    """What a revision would change, given the store as one transaction sees it."""

    def __init__(
        self, txn: Transaction, revision: Revision, statements: list[Memory], *, is_dated: bool
    ) -> None:
        self._txn, self._revision = txn, revision
        newest = txn.tables.sources.revisions(revision.scope).get(revision.name)
        # Edits that were never committed and have since been discarded were no later revision.
        was_discarded = newest and newest.uncommitted and newest.path == revision.path
        is_past = newest and revision.at < newest.at and (is_dated or not was_discarded)
        self._replaced_at = newest.at if newest and is_past else None
        # A branch's own lines are stored as retired, and stand wherever a checkout has them.
        root = None if is_dated else checkout_around(Path(revision.path))
        is_followed = all(line.cited("statement") for line in statements)
        is_followed &= not PurePosixPath(revision.name).is_absolute()
        self._is_of_branch = bool(root and is_followed and side_branch(root))
        if newest and self._is_of_branch:
            is_past, self._replaced_at = True, revision.at

        lines = {line.fingerprint: line for line in reversed(statements)}
        sources = txn.tables.sources.of(revision.scope, Origin.FILE, revision.name)
        sources = [(each, s) for each, s in sources if is_past or not _has_gone(s)]
        stored = {m.id: m for m in txn.tables.memories.load({each for each, _ in sources})}
        self._known = [_Known(stored[each], s, lines.get(s.fingerprint)) for each, s in sources]
        seen = {source.fingerprint for _, source in sources}
        unseen = sorted((m for m in lines.values() if m.fingerprint not in seen), key=_number)
        buried = txn.tables.sources.buried(revision.scope, [m.fingerprint for m in unseen])
        self.moved = self._follow_moves([m for m in unseen if m.fingerprint not in buried])
        moved = {line.id for line in self.moved}
        unseen = [line for line in unseen if line.id not in moved]
        self._forgotten = self._find_forgotten(unseen)
        self.new = [
            replace(line, sources=(replace(line.sources[0], retired_at=self._replaced_at),))
            for line in unseen
            if line.identity not in self._forgotten
        ]

    def apply(self, admitter: Admitter) -> None:
        sources = self._txn.tables.sources
        for identity, binds in self._forgotten.items():
            sources.bury(self._revision.scope, [identity], binding=binds)
        if self._replaced_at is None:
            self._retire_and_move(admitter)
            if not self._is_of_branch:
                sources.set_revision(self._revision)
        elif not self._is_of_branch:
            self._backdate()
        for known in self._known:
            if known.line:
                admitter.retie(self._txn, known.memory.id, known.line)
        self._txn.refresh()
        for memory in self.new:
            admitter.admit(self._txn, memory)

    def _follow_moves(self, lines: list[Memory]) -> list[Memory]:
        """Finds the statements that seem gone and stand under another heading. Returns those."""
        gone = defaultdict(list)
        for known in self._known:
            if known.line is None:
                gone[_ending(known.memory)].append(known)
        pairs = [(k, m) for m in lines for k in gone[_ending(m)] if _is_moved(k.memory, m)]
        moved: dict[str, Memory] = {}
        for known, line in sorted(
            pairs, key=lambda p: abs((p[0].source.line or 0) - _number(p[1]))
        ):
            if known.line is None and line.id not in moved:
                known.line = moved[line.id] = line
        return list(moved.values())

    def _find_forgotten(self, lines: list[Memory]) -> dict[str, bool]:
        """Their identities, and whether each binds agents.

        Format 1 buried a line with its heading, which its neighbours tell.
        """
        former = {
            known.memory.text.removesuffix(known.line.own_words)
            for known in self._known
            if known.line and known.line.fingerprint != known.source.fingerprint
        }
        former.update(self._txn.tables.sources.headings_of_buried(self._revision.scope))
        wordings = {
            each: line.identity
            for line in lines
            for each in (
                line.fingerprint,
                line.identity,
                *(self._txn.tables.fingerprint(heading + line.own_words) for heading in former),
            )
        }
        buried = partial(self._txn.tables.sources.buried, self._revision.scope)
        found = buried(wordings)
        binding = {wordings[each] for each in buried(found, binding_only=True)} if found else set()
        return {wordings[each]: wordings[each] in binding for each in found}

    def _retire_and_move(self, admitter: Admitter) -> None:
        """An untouched line keeps its date: nobody asserted it again by editing another."""
        sources = self._txn.tables.sources
        for known in self._known:
            memory, source, line = known.memory, known.source, known.line
            if line is None and source.retired_at:
                continue
            if line is None:
                changed = replace(source, retired_at=max(self._revision.at, source.first_at))
                admitter.changes.retired.append(memory.id)
            else:
                changed = replace(
                    source, line=_number(line), fingerprint=line.fingerprint, retired_at=None
                )
            if changed != source:
                sources.remove(memory.id, source)
                sources.put(memory.id, memory.scope, changed)
            if line and _needs_rewording(memory, source, line):
                admitter.reword(self._txn, memory, line)

    def _backdate(self) -> None:
        by_line = defaultdict(list)
        for known in self._known:
            if known.line:
                by_line[known.line.id].append(known)
        for same in by_line.values():
            first = min(same, key=lambda known: known.source.first_at)
            earlier = replace(first.source, first_at=min(first.source.first_at, self._revision.at))
            self._txn.tables.sources.put(first.memory.id, self._revision.scope, earlier)


def _has_gone(source: Source) -> bool:
    """Unlike a line that has only ever stood on a branch."""
    return source.retired_at is not None and source.retired_at != source.first_at


def _number(line: Memory) -> int:
    return line.sources[0].line or 0


def _ending(memory: Memory) -> str:
    """The same under any heading."""
    return memory.text.split()[-1].casefold().rstrip(".。")


def _is_moved(memory: Memory, line: Memory) -> bool:
    """A move from "Do" to "Don't" is none: it makes another statement."""
    if memory.context or memory.identity == line.identity:
        return (memory.identity, memory.is_negated) == (line.identity, line.is_negated)
    # Format 1 did not note where a heading ends, but it starts with a title of the subject.
    if not (memory.subject and memory.text.endswith(line.own_words)):
        return False
    heading = memory.text.removesuffix(line.own_words)
    is_heading = heading.startswith(tuple(memory.subject.split(" > "))) and heading[-2:-1] in ":.?!"
    return is_heading and is_negative(heading) == line.is_negated


def _needs_rewording(memory: Memory, source: Source, line: Memory) -> bool:
    """While another source stands by the stored wording, that stays."""
    if memory.text == line.text and memory.context != line.context:
        return True
    others = (s for s in memory.sources if s != source and s.retired_at is None)
    is_shared = any(other.fingerprint == memory.fingerprint for other in others)
    return not is_shared and (memory.text, memory.subject) != (line.text, line.subject)

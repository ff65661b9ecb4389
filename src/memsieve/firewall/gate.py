"""The one way out: visibility, then the checks, then a second redaction."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from memsieve.domain.access import Caller
from memsieve.domain.catalog import LostColumn
from memsieve.domain.errors import ConflictError, NotFoundError
from memsieve.domain.memory import Action, Memory, Origin, new_id
from memsieve.domain.results import Verdict
from memsieve.domain.settings import Settings
from memsieve.firewall.verdicts.checks import Case, run_checks
from memsieve.firewall.verdicts.conflicts import Standing, head_of
from memsieve.firewall.verdicts.link_graph import Standings
from memsieve.firewall.verdicts.trust import trust
from memsieve.firewall.write.suppression import Suppression, Watch
from memsieve.inference.models import Models
from memsieve.store.store import Store, Tables
from memsieve.text.secrets import Redactor, redact_quickly
from memsieve.worktree import WorkingTree

if TYPE_CHECKING:
    from memsieve.cognee.link import Mirror


def outbound(text: str) -> str:
    """For stored text that leaves outside a verdict."""
    return redact_quickly(text).text


class Gate:
    """One caller's sight of one transaction. Call `refresh` after writing through `tables`."""

    def __init__(self, tables: Tables, caller: Caller, as_of: datetime | None = None) -> None:
        self.tables = tables
        self.caller = caller
        self.now = datetime.now(UTC)
        self.as_of = as_of
        self._trees: dict[Path, WorkingTree | None] = {}
        self.refresh()

    def refresh(self) -> None:
        self.standings = Standings(self.tables, self.caller.view, self.now, self.as_of)

    def visible(self, ids: Collection[str]) -> list[Memory]:
        return self.standings.load(ids)

    def memory(self, memory_id: str) -> Memory:
        for memory in self.visible([memory_id]):
            return memory
        raise NotFoundError("there is no memory with that id")

    def verdicts(self, memories: Sequence[Memory]) -> list[Verdict]:
        standings = self.standings.of(memories)
        lost = self.tables.catalog.lost([m.id for m in memories], self.as_of or self.now)
        return [
            self._verdict(m, standings[m.id], head_of(m.id, standings), lost.get(m.id))
            for m in memories
        ]

    def verdict(self, memory_id: str) -> Verdict:
        return self.verdicts([self.memory(memory_id)])[0]

    def log(self, action: str, memory_ids: Sequence[str] = (), note: str | None = None) -> None:
        entry = Action(new_id("act"), self.now, self.caller.name, action, (*memory_ids,), (), note)
        self.tables.activity.add(entry)

    def _verdict(
        self, memory: Memory, standing: Standing, head: str, lost: LostColumn | None
    ) -> Verdict:
        text = redact_quickly(memory.text)
        subject = redact_quickly(memory.subject) if memory.subject else None
        leaked = text.kinds + (subject.kinds if subject else ())
        broken, failed_origin = self._broken_citation(memory), self._failed_origin(memory)
        case = Case(memory, standing, self.now, self.as_of, leaked, broken, failed_origin, lost)
        checks = run_checks(case)
        failed = next((check for check in checks if not check.passed), None)
        return Verdict(
            memory_id=memory.id,
            text=text.text,
            kind=memory.kind,
            subject=subject.text if subject else None,
            scope=memory.scope,
            created_at=memory.created_at,
            asserted_at=memory.asserted_at(self.as_of) or memory.created_at,
            expires_at=memory.expires_at,
            verified=memory.verified,
            agents=list(memory.agents),
            person=memory.person,
            location=_location(memory),
            trust_score=trust(memory),
            evidence_event_ids=list(dict.fromkeys(memory.evidence)),
            passed=failed is None,
            block_check=failed.check if failed else None,
            block_reason=failed.reason if failed else None,
            checks=checks,
            disputed_with=sorted(standing.disputed_with),
            replaced_by=None if head == memory.id else head,
            derived_from=list(memory.derived_from),
        )

    def _failed_origin(self, memory: Memory) -> str | None:
        if not memory.derived_from:
            return None
        passing = {
            v.memory_id for v in self.verdicts(self.visible(memory.derived_from)) if v.passed
        }
        return next((each for each in memory.derived_from if each not in passing), None)

    def _broken_citation(self, memory: Memory) -> str | None:
        if not memory.citations or memory.worktree is None or self.as_of is not None:
            return None
        # Worktrees and clones of one project differ, so the caller's own one speaks for it.
        own = self.caller.worktree if memory.scope == self.caller.project else None
        root = own or Path(memory.worktree)
        if root not in self._trees:
            # `Path.is_dir` raises on a path that cannot be looked at.
            self._trees[root] = WorkingTree(root) if os.path.isdir(root) else None  # noqa: PTH112
        if (tree := self._trees[root]) is None:
            return None
        return next(filter(None, map(tree.why_broken, memory.citations)), None)


def _location(memory: Memory) -> str | None:
    files = [source for source in memory.sources if source.origin is Origin.FILE]
    source = min(files, key=lambda s: s.retired_at is not None, default=None)
    return f"{source.name}:{source.line}" if source else None


@dataclass(frozen=True, slots=True)
class Firewall:
    """What every operation works with: the store, the models, and who is asking."""

    store: Store
    models: Models
    redactor: Redactor
    settings: Settings
    caller: Caller
    watch: Watch | None = None
    cognee: "Mirror | None" = None
    _suppressions: dict[tuple[Store, str], Suppression] = field(default_factory=dict)

    @property
    def mirror(self) -> "Mirror | None":
        """Cognee, if it is configured and this namespace goes there."""
        return self.cognee if self.cognee and self.cognee.covers(self.caller.namespace) else None

    def watched(self) -> "Firewall":
        """For one write or import, which fails if a person is erased while it runs."""
        return replace(self, watch=Watch(self.suppression().generation))

    def scope_to_write(self, scope: str | None) -> str:
        return self.suppression().name(self.caller.writing(scope))

    def suppression(self) -> Suppression:
        key = (self.store, self.caller.namespace)
        with self.reading() as gate:
            if not (generation := gate.tables.erasures.generation()):
                return Suppression(gate.tables)
            if key not in self._suppressions or self._suppressions[key].generation != generation:
                self._suppressions[key] = Suppression(gate.tables)
            return self._suppressions[key]

    def warm_up(self) -> None:
        """Loads now what the first request would have to wait for."""
        if self.cognee:
            self.cognee.serve()
        self.models.embedder.load()
        self.models.judge.load()
        self.redactor.redact("warm")

    @contextmanager
    def reading(self, as_of: datetime | None = None) -> Iterator[Gate]:
        with self.store.read(self.caller.namespace) as tables:
            yield Gate(tables, self.caller, as_of)

    @contextmanager
    def writing(self) -> Iterator[Gate]:
        with self.store.write(self.caller.namespace) as tables:
            if self.watch and self.watch.generation != tables.erasures.generation():
                raise ConflictError("a person was erased while this was prepared; send it again")
            yield Gate(tables, self.caller)
        if self.mirror:
            self.mirror.written(self.caller.namespace)

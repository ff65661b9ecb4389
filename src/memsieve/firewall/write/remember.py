"""Stores one memory, and tells its writer what that did."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from memsieve.domain.access import Role
from memsieve.domain.citation import Citation
from memsieve.domain.errors import ForbiddenError, InvalidInputError, NotFoundError
from memsieve.domain.memory import Kind, LinkKind, Memory, Origin
from memsieve.domain.requests import RememberRequest
from memsieve.domain.results import PossibleConflict, Remembered
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.intake import Intake, Provenance, correct, require_plain_names
from memsieve.firewall.verdicts.conflicts import Rule
from memsieve.firewall.write.backlog import catch_up
from memsieve.worktree import WorkingTree
from memsieve.worktree.git import find_repository

_MOST_CLOCK_SKEW = timedelta(minutes=5)
_MOST_IMPLIED_CITATIONS = 3


def remember(firewall: Firewall, request: RememberRequest, cite: Sequence[str] = ()) -> Remembered:
    caller = firewall.caller
    caller.require(Role.WRITER, "write")
    request = _as_successor(firewall, request)
    scope = firewall.scope_to_write(request.scope)
    citations, worktree = _citations(firewall, request, scope, cite)
    intake = Intake(firewall)
    provenance = Provenance(Origin.AGENT, caller.name, citations=citations, worktree=worktree)
    memory = intake.screen(request, scope, provenance)
    evidence = [intake.event("evidence", text) for text in dict.fromkeys(request.evidence or ())]
    catch_up(firewall)
    intake.rehearse([memory])
    with firewall.writing() as gate:
        if request.created_at is None:
            memory = _dated_on_arrival(memory, gate)
        superseded = _superseded(gate, request)
        for event in evidence:
            gate.tables.sessions.add_event(event)
        admission = intake.admit(gate, memory, evidence, superseded)
        if caller.is_admin:
            _change_decisions(gate, admission.memory_id, memory.sources[0].last_at)
        gate.log("remember", [admission.memory_id])
        # Loaded past the gate: a writer may reserve a memory for others, and is still answered.
        (stored,) = gate.tables.memories.load([admission.memory_id])
        (verdict,) = gate.verdicts([stored])
        rivals = [*verdict.disputed_with, *filter(None, [verdict.replaced_by])]
        return Remembered(
            memory_id=stored.id,
            verdict=verdict,
            merged=admission.merged,
            replaced=_replaced(gate, stored),
            possible_conflicts=[
                PossibleConflict(memory_id=rival.memory_id, text=rival.text)
                for rival in gate.verdicts(gate.visible(rivals))
                if rival.passed
            ],
            warnings=firewall.models.problems,
        )


def implied_citations(tree: WorkingTree, text: str, folder: str = "") -> tuple[Citation, ...]:
    """What a text relies on. A long list of paths is not withheld because one of them went."""
    citations = tree.cited_by(text, folder)
    return tuple(citations) if len(citations) <= _MOST_IMPLIED_CITATIONS else ()


def _as_successor(firewall: Firewall, request: RememberRequest) -> RememberRequest:
    """It takes its predecessor's scope, audience and person, unless it names its own."""
    if request.supersedes is None:
        return request
    with firewall.reading() as gate:
        superseded = _superseded(gate, request)
    assert superseded is not None
    if request.scope not in (None, superseded.scope):
        raise InvalidInputError(
            f"supersedes: that memory is in scope {superseded.scope!r}, "
            "and a memory replaces only those of its own scope"
        )
    agents = list(superseded.agents) if request.agents is None else request.agents
    person = request.person or superseded.person
    return request.model_copy(
        update={"scope": superseded.scope, "agents": agents, "person": person}
    )


def _superseded(gate: Gate, request: RememberRequest) -> Memory | None:
    try:
        return gate.memory(request.supersedes) if request.supersedes else None
    except NotFoundError as error:
        raise NotFoundError(f"supersedes: {error}") from None


def _citations(
    firewall: Firewall, request: RememberRequest, scope: str, cite: Sequence[str]
) -> tuple[tuple[Citation, ...], str | None]:
    caller = firewall.caller
    if cite:
        if not caller.local:
            raise ForbiddenError("only a caller on the store's own machine can cite its files")
        require_plain_names(*cite)
        repository = None if caller.worktree else find_repository(Path.cwd())
        root = caller.worktree or (repository.root if repository else Path.cwd())
        tree = WorkingTree(root)
        return tuple(tree.cite(spec, Path.cwd()) for spec in cite), str(root)
    is_history = request.kind in (Kind.RECORD, Kind.INCIDENT)
    if caller.worktree is None or scope != caller.project or is_history:
        return (), None
    return implied_citations(WorkingTree(caller.worktree), request.text), str(caller.worktree)


def _dated_on_arrival(memory: Memory, gate: Gate) -> Memory:
    """Dated under the write lock, so that the write that lands last is also the latest."""
    # Another server, whose clock is a little ahead, may have made the last one.
    at = min(max(gate.now, gate.tables.memories.next_arrival()), gate.now + _MOST_CLOCK_SKEW)
    source = replace(memory.sources[0], first_at=at, last_at=at)
    return replace(memory, created_at=at, sources=(source,))


def _change_decisions(gate: Gate, memory_id: str, at: datetime) -> None:
    """A person's own words change what a person decided, and are then protected in its place."""
    memory = gate.memory(memory_id)
    gate.tables.sources.unbind(memory.scope, memory.identity)
    for win in gate.standings.of([memory])[memory_id].defeats:
        if win.rule is Rule.UPHELD and not win.winner.has_decision(LinkKind.APPROVED):
            correct(gate, memory_id, win.winner, at)
    gate.refresh()


def _replaced(gate: Gate, memory: Memory) -> list[str]:
    """The memories that nothing but this one keeps from being current."""
    links = gate.tables.links.touching([memory.id])
    linked = gate.visible(list(dict.fromkeys(link.other(memory.id) for link in links)))
    standings = gate.standings.of([memory, *linked])
    return [
        other.id
        for other in linked
        if {win.winner.id for win in standings[other.id].defeats} == {memory.id}
    ]

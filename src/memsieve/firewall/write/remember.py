"""Stores one memory, and tells its writer what that did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from memsieve.domain.access import Role
from memsieve.domain.citation import Citation
from memsieve.domain.errors import (
    ErasedPersonError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
)
from memsieve.domain.memory import SCREENS, LinkKind, Memory, Origin
from memsieve.domain.requests import RememberRequest
from memsieve.domain.results import PossibleConflict, Remembered, Replaced
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.conflicts import Rule
from memsieve.firewall.verdicts.parts import claims_of, numbers_in
from memsieve.firewall.write.admission import Admitter, correct
from memsieve.firewall.write.backlog import catch_up
from memsieve.firewall.write.screening import Provenance, Screening
from memsieve.text.secrets import outbound, require_plain_names
from memsieve.worktree import WorkingTree
from memsieve.worktree.git import checkout_around

_MOST_CLOCK_SKEW = timedelta(minutes=5)


def remember(
    firewall: Firewall, screening: Screening, request: RememberRequest, cite: Sequence[str]
) -> Remembered:
    caller = firewall.caller
    caller.require(Role.WRITER, "write")
    if screening.is_erased(request.person):
        raise ErasedPersonError(
            "person: nothing was stored, because that person has been erased. "
            "An admin can lift that with `memsieve erase NAME --lift`"
        )
    request = _as_successor(firewall.for_person(request.person), request)
    scope = screening.scope(request.scope)
    citations, worktree = _citations(firewall, cite)
    provenance = Provenance(Origin.AGENT, caller.name, citations=citations, worktree=worktree)
    memory = screening.screen(request, scope, provenance)
    evidence = [screening.event("evidence", text) for text in dict.fromkeys(request.evidence or ())]
    catch_up(firewall)
    admitter = Admitter(firewall)
    admitter.rehearse([memory])
    with firewall.for_person(memory.person).writing(screening.generation) as txn:
        if request.created_at is None:
            memory = _dated_on_arrival(memory, txn)
        superseded = _superseded(txn, request.supersedes) if request.supersedes else None
        memory_id = admitter.admit(txn, memory, evidence, superseded)
        links = [*txn.tables.links.clashes([memory_id]), *txn.tables.links.decisions([memory_id])]
        linked = {link.other(memory_id): None for link in links if link.source != link.target}
        if caller.is_admin and linked and not memory.secrets:
            _change_decisions(txn, memory_id, memory.sources[0].last_at)
        txn.log("remember", [memory_id])
        # Loaded past the gate: a writer may reserve a memory for others, and is still answered.
        (stored,) = txn.tables.memories.load([memory_id])
        if caller.is_admin:
            txn.tables.sources.unbind(stored.scope, stored.identity)
        (verdict,) = txn.verdicts([stored])
        winner = None if verdict.included_in else verdict.replaced_by
        rivals = [*verdict.disputed_with, *filter(None, [winner])]
        replaced = list(_replaced(txn, stored, txn.visible(linked)))
        return Remembered(
            memory_id=stored.id,
            verdict=verdict,
            merged=memory_id != memory.id,
            replaced=[old.memory_id for old in replaced if not old.partly],
            replaced_memories=replaced,
            possible_conflicts=[
                PossibleConflict(memory_id=rival.memory_id, text=rival.text)
                for rival in txn.verdicts(txn.visible(rivals))
                if rival.passed
            ],
            warnings=firewall.models.problems,
        )


def _as_successor(firewall: Firewall, request: RememberRequest) -> RememberRequest:
    """It takes its predecessor's scope, audience and person. Another person's is not found."""
    if request.supersedes is None:
        return request
    with firewall.reading() as txn:
        superseded = _superseded(txn, request.supersedes)
    if request.scope not in (None, superseded.scope):
        raise InvalidInputError(
            f"supersedes: that memory is in scope {superseded.scope!r}, "
            "and a memory replaces only those of its own scope"
        )
    agents = list(superseded.agents) if request.agents is None else request.agents
    person = request.person or superseded.person
    inherited = {"scope": superseded.scope, "agents": agents, "person": person}
    return request.model_copy(update=inherited)


def _superseded(txn: Transaction, memory_id: str) -> Memory:
    try:
        return txn.memory(memory_id)
    except NotFoundError as error:
        raise NotFoundError(f"supersedes: {error}") from None


def _citations(firewall: Firewall, cite: Sequence[str]) -> tuple[tuple[Citation, ...], str | None]:
    if not cite:
        return (), None
    if not firewall.caller.local:
        raise ForbiddenError("only a caller on the store's own machine can cite its files")
    require_plain_names(*cite)
    folder = firewall.caller.folder or Path.cwd()
    tree = WorkingTree(checkout_around(folder) or folder)
    return tuple(tree.cite(spec, folder) for spec in cite), str(folder)


def _dated_on_arrival(memory: Memory, txn: Transaction) -> Memory:
    """Dated under the write lock, so that the write that lands last is also the latest."""
    # Another server, whose clock is a little ahead, may have made the last one.
    at = min(max(txn.now, txn.tables.memories.next_arrival()), txn.now + _MOST_CLOCK_SKEW)
    source = replace(memory.sources[0], first_at=at, last_at=at)
    return replace(memory, created_at=at, sources=(source,))


def _change_decisions(txn: Transaction, memory_id: str, at: datetime) -> None:
    """A person's own words change what a person decided, and are then protected in its place."""
    memory = txn.memory(memory_id)
    for win in txn.link_graph.of([memory])[memory_id].defeats:
        may_correct = win.rule is Rule.UPHELD and win.winner.person == memory.person
        if may_correct and not win.winner.has_decision(LinkKind.APPROVED):
            correct(
                txn,
                memory_id,
                win.winner,
                at,
                txn.tables.links.part_between(memory_id, win.winner.id),
            )
    txn.refresh()


def _replaced(txn: Transaction, memory: Memory, linked: list[Memory]) -> Iterator[Replaced]:
    """What nothing but this memory keeps from being current."""
    states = txn.link_graph.of(linked)
    for other in linked:
        state = states[other.id]
        own = [win for win in state.defeats or state.cuts if win.winner.id == memory.id]
        if not own or any(not w.part and w.winner.id != memory.id for w in state.defeats):
            continue
        earlier = numbers_in(win.part for win in state.cuts if win.winner.id != memory.id)
        cut, old = sorted(numbers_in([own[0].part]) - earlier), txn.verdict(other.id)
        if cut or (not own[0].part and (state.is_beaten or old.included_in)):
            text = outbound("; ".join(map(claims_of(other).words, cut))) if cut else old.text
            yield Replaced(
                memory_id=other.id,
                # Or an agent could read a planted text by superseding it.
                text=None if old.block_check in SCREENS else text,
                included=bool(old.included_in),
                partly=not state.defeats,
            )

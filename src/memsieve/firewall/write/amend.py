"""Changes to a stored memory that leave its text alone."""

from contextlib import suppress
from dataclasses import replace

from memsieve.domain.access import Role
from memsieve.domain.answers import Rated, RatingRequest
from memsieve.domain.errors import InvalidInputError, NotFoundError
from memsieve.domain.memory import Feedback, LinkKind, Memory, Outcome
from memsieve.domain.requests import FeedbackRequest, UpdateRequest
from memsieve.domain.results import Verdict
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.forget import bridge_chain
from memsieve.firewall.write.precedents import copies_of
from memsieve.firewall.write.screening import Screening
from memsieve.text.secrets import require_plain_names


def update(firewall: Firewall, memory_id: str, request: UpdateRequest) -> Verdict:
    firewall.caller.require(Role.ADMIN, "change a memory")
    require_plain_names(*(request.agents or ()))
    with firewall.writing() as txn:
        memory = txn.memory(memory_id)
        copies = copies_of(txn, memory) if request.model_fields_set - {"verified"} else []
        if request.verified is not None:
            memory = replace(memory, verified=request.verified)
        for each in (changed := [memory, *copies]):
            _amend(txn, each, request)
        fields = ", ".join(sorted(request.model_fields_set))
        txn.log("update", [each.id for each in changed], fields)
        txn.refresh()
        return txn.verdict(memory.id)


def _amend(txn: Transaction, memory: Memory, request: UpdateRequest) -> None:
    if request.model_fields_set & {"agents", "expires_at"}:
        # So that it also holds for the same words when they arrive again.
        txn.link(memory.id, memory.id, LinkKind.AMENDED)
    if "agents" in request.model_fields_set:
        if memory.derived_from:
            raise InvalidInputError("agents: a distilled rule has the agents of its sources")
        if (agents := tuple(sorted(set(request.agents or ())))) != memory.agents:
            memory = change_audience(txn, memory, agents)
    if "expires_at" in request.model_fields_set:
        memory = replace(memory, expires_at=request.expires_at)
    txn.tables.memories.update(memory)


def change_audience(txn: Transaction, memory: Memory, agents: tuple[str, ...]) -> Memory:
    bridge_chain(txn, memory)
    # They were made for the old audience. Improving again makes them for the new one.
    txn.tables.delete_memories(txn.tables.memories.derived_from([memory.id]))
    memory = replace(memory, agents=agents)
    txn.tables.memories.update(memory)
    return memory


def feedback(firewall: Firewall, screening: Screening, request: FeedbackRequest) -> Verdict:
    """Each agent has one voice on a memory: its latest."""
    firewall.caller.require(Role.WRITER, "report an outcome")
    note = screening.clean(request.note) if request.note else None
    with firewall.writing(screening.generation) as txn:
        memory = txn.memory(request.memory_id)
        if request.outcome is Outcome.WRONG:
            bridge_chain(txn, memory)
        report = Feedback(txn.caller.name, request.outcome, txn.now, note)
        txn.tables.memories.set_feedback(memory.id, report)
        txn.log("feedback", [memory.id], request.outcome)
        txn.refresh()
        return txn.verdict(memory.id)


def rate_answer(firewall: Firewall, screening: Screening, request: RatingRequest) -> Rated:
    """Reports the outcome on each memory that the answer cited."""
    caller = firewall.caller
    caller.require(Role.WRITER, "rate an answer")
    # If the store was busy, the answer's entry is still waiting. This writes it.
    firewall.store.write_soon(caller.namespace, lambda _: None)
    with firewall.reading() as txn:
        cited = txn.tables.activity.memories_of(request.answer_id, "ask", caller.name)
    if cited is None:
        raise NotFoundError("you were given no answer with that id")
    verdicts = []
    for memory_id in cited:
        report = FeedbackRequest(memory_id=memory_id, outcome=request.outcome, note=request.note)
        # It may have been forgotten, or reserved for someone else, since.
        with suppress(NotFoundError):
            verdicts.append(feedback(firewall, screening, report))
    return Rated(answer_id=request.answer_id, outcome=request.outcome, memories=verdicts)

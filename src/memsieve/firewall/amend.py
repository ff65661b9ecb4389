"""Changes to a stored memory that leave its text alone."""

from dataclasses import replace

from memsieve.domain.access import Role
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Feedback, Link, LinkKind, Memory, Outcome
from memsieve.domain.requests import FeedbackRequest, UpdateRequest
from memsieve.domain.results import Verdict
from memsieve.firewall.forget import bridge_chain
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.intake import Intake, require_plain_names
from memsieve.firewall.precedents import copies_of


def update(firewall: Firewall, memory_id: str, request: UpdateRequest) -> Verdict:
    firewall.caller.require(Role.ADMIN, "change a memory")
    require_plain_names(*(request.agents or ()))
    with firewall.writing() as gate:
        memory = gate.memory(memory_id)
        copies = copies_of(gate, memory) if request.model_fields_set - {"verified"} else []
        if request.verified is not None:
            memory = replace(memory, verified=request.verified)
        for each in (changed := [memory, *copies]):
            _amend(gate, each, request)
        fields = ", ".join(sorted(request.model_fields_set))
        gate.log("update", [each.id for each in changed], fields)
        gate.refresh()
        return gate.verdict(memory.id)


def _amend(gate: Gate, memory: Memory, request: UpdateRequest) -> None:
    if "agents" in request.model_fields_set:
        if memory.derived_from:
            raise InvalidInputError("agents: a distilled rule has the agents of its sources")
        _note_amendment(gate, memory)
        if (agents := tuple(sorted(set(request.agents or ())))) != memory.agents:
            memory = change_audience(gate, memory, agents)
    if "expires_at" in request.model_fields_set:
        memory = replace(memory, expires_at=request.expires_at)
        _note_amendment(gate, memory)
    gate.tables.memories.update(memory)


def change_audience(gate: Gate, memory: Memory, agents: tuple[str, ...]) -> Memory:
    bridge_chain(gate, memory)
    # They were made for the old audience. Improving again makes them for the new one.
    gate.tables.delete_memories(gate.tables.memories.derived_from([memory.id]))
    gate.tables.outbox.note([memory.id])
    memory = replace(memory, agents=agents)
    gate.tables.memories.update(memory)
    return memory


def feedback(firewall: Firewall, request: FeedbackRequest) -> Verdict:
    """Each agent has one voice on a memory: its latest."""
    firewall.caller.require(Role.WRITER, "report an outcome")
    note = Intake(firewall).clean(request.note) if request.note else None
    with firewall.writing() as gate:
        memory = gate.memory(request.memory_id)
        if request.outcome is Outcome.WRONG:
            bridge_chain(gate, memory)
        report = Feedback(gate.caller.name, request.outcome, gate.now, note)
        gate.tables.memories.set_feedback(memory.id, report)
        gate.log("feedback", [memory.id], request.outcome)
        gate.refresh()
        return gate.verdict(memory.id)


def _note_amendment(gate: Gate, memory: Memory) -> None:
    """So that it also holds for the same words when they arrive again."""
    gate.tables.links.add(Link(memory.id, memory.id, LinkKind.AMENDED, gate.now, gate.caller.name))

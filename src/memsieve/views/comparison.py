"""Raw recall beside the trusted pack, as the caller or as another agent would get them."""

from collections.abc import Callable

from memsieve.domain.access import LOCAL_ADMIN, Role
from memsieve.domain.console import CompareRequest, Comparison
from memsieve.domain.requests import PackRequest
from memsieve.domain.results import KeyInfo
from memsieve.firewall.gate import Gate, excerpt
from memsieve.text.passages import estimate_tokens
from memsieve.views.queries import Browsing


def compare(gate: Gate, request: CompareRequest, keys: Callable[[], list[KeyInfo]]) -> Comparison:
    viewer = gate if request.agent is None else _stand_in(gate, request.agent, keys)
    result = viewer.pack(PackRequest.of(**request.model_dump(exclude={"agent"})))
    verdicts = {verdict.memory_id: verdict for verdict in result.audit.candidates}
    if request.agent is not None:
        gate.record("view as another agent", result.audit)
    successors = {verdict.replaced_by for verdict in verdicts.values()}
    # The audit also lists the successors that the pack brought in, which recall may have missed.
    recalled = [
        verdict
        for verdict in verdicts.values()
        if verdict.memory_id not in successors or excerpt(verdict, (0, 0)) in result.recall_answer
    ]
    blocked = [f"- {excerpt(verdict, (0, 0))}" for verdict in recalled if not verdict.passed]
    said = [f"- {verdict.text}" for verdict in recalled if verdict.speaker]
    return Comparison(
        pack=result,
        recalled=recalled,
        served=[verdicts[memory_id] for memory_id in result.included],
        recall_tokens=estimate_tokens("\n".join([result.recall_answer, *said])),
        saved_tokens=estimate_tokens("\n".join(blocked)) if blocked else 0,
    )


def known_agents(gate: Gate, keys: list[KeyInfo]) -> list[str]:
    names = {key.name for key in keys if key.revoked_at is None}
    with gate.reading() as reading:
        return sorted(names.union(reading.table(Browsing).agents()))


def _stand_in(gate: Gate, agent: str, keys: Callable[[], list[KeyInfo]]) -> Gate:
    """With that agent's grants."""
    gate.caller.require(Role.ADMIN, "view as another agent")
    key = next((k for k in keys() if k.name == agent and not k.revoked_at), None)
    role = key.role if key else Role.ADMIN if agent == LOCAL_ADMIN else Role.WRITER
    return gate.seen_by(agent, role, tuple(key.scopes) if key else ())

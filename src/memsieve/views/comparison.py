"""Raw recall beside the trusted pack, as the caller or as another agent would get them."""

from dataclasses import replace

from memsieve.access.keys import keys_here
from memsieve.domain.access import LOCAL_ADMIN, Caller, Role
from memsieve.domain.console import CompareRequest, Comparison
from memsieve.domain.requests import PackRequest
from memsieve.firewall.gate import Firewall
from memsieve.firewall.read.fence import excerpt
from memsieve.firewall.read.handover import record_result
from memsieve.firewall.read.pack import pack
from memsieve.text.passages import estimate_tokens


def compare(firewall: Firewall, request: CompareRequest) -> Comparison:
    viewer = firewall.caller if request.agent is None else _stand_in(firewall, request.agent)
    result = pack(
        replace(firewall, caller=viewer), PackRequest.of(**request.model_dump(exclude={"agent"}))
    )
    verdicts = {verdict.memory_id: verdict for verdict in result.audit.candidates}
    if request.agent is not None:
        record_result(firewall, "view as another agent", result.audit)
    successors = {verdict.replaced_by for verdict in verdicts.values()}
    # The audit also lists the successors that the pack brought in, which recall may have missed.
    recalled = [
        verdict
        for verdict in verdicts.values()
        if verdict.memory_id not in successors or excerpt(verdict, (0, 0)) in result.recall_answer
    ]
    blocked = [f"- {excerpt(verdict, (0, 0))}" for verdict in recalled if not verdict.passed]
    return Comparison(
        pack=result,
        recalled=recalled,
        served=[verdicts[memory_id] for memory_id in result.included],
        recall_tokens=estimate_tokens(result.recall_answer),
        saved_tokens=estimate_tokens("\n".join(blocked)) if blocked else 0,
    )


def known_agents(firewall: Firewall) -> list[str]:
    names = {key.name for key in keys_here(firewall) if key.revoked_at is None}
    with firewall.reading() as gate:
        return sorted(names.union(gate.tables.browsing.agents()))


def _stand_in(firewall: Firewall, agent: str) -> Caller:
    """With that agent's grants. Anonymous, so that nothing is recorded as handed to it."""
    firewall.caller.require(Role.ADMIN, "view as another agent")
    key = next((k for k in keys_here(firewall) if k.name == agent and not k.revoked_at), None)
    role = key.role if key else Role.ADMIN if agent == LOCAL_ADMIN else Role.WRITER
    grants = tuple(key.scopes) if key else ()
    return Caller(agent, role, firewall.caller.namespace, grants, local=False, anonymous=True)

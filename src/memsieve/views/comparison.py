"""Raw recall beside what an agent is told, and whom to ask as for that."""

from dataclasses import dataclass, fields, replace

from memsieve.domain.access import LOCAL_ADMIN, Caller, Role
from memsieve.domain.errors import NotFoundError
from memsieve.domain.fields import Name
from memsieve.domain.requests import ScopeRequest
from memsieve.domain.results import KeyInfo, Pack, Result, Verdict
from memsieve.firewall.gate import Gate, excerpt
from memsieve.text.passages import estimate_tokens
from memsieve.views.queries import Browsing


@dataclass(frozen=True, slots=True)
class StandIn(Caller):
    """Sees what a caller sees. It is anonymous, so that nothing counts as handed to them."""

    holder: str | None = None

    @property
    def key_name(self) -> str | None:
        return self.holder

    @classmethod
    def of(cls, caller: Caller, holder: str | None) -> "StandIn":
        same = {field.name: getattr(caller, field.name) for field in fields(Caller)}
        return replace(cls(**same), anonymous=True, holder=holder)


class StandInRequest(ScopeRequest):
    agent: Name | None = None


class Comparison(Result):
    text: str
    """Exactly what the agent gets."""
    served: list[Verdict]
    pack: Pack | None
    """For its raw recall. None at the start of a conversation, where nothing is recalled."""
    viewer: Caller

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)

    @property
    def recalled(self) -> list[Verdict]:
        """The audit also lists the successors that the pack brought in, which recall missed."""
        if (pack := self.pack) is None:
            return []
        successors = {verdict.replaced_by for verdict in pack.audit.candidates}
        return [
            verdict
            for verdict in pack.audit.candidates
            if verdict.memory_id not in successors or excerpt(verdict, (0, 0)) in pack.recall_answer
        ]

    @property
    def recall_tokens(self) -> int:
        said = [f"- {verdict.text}" for verdict in self.recalled if verdict.speaker]
        return estimate_tokens("\n".join([self.pack.recall_answer, *said])) if self.pack else 0


def hooked_clients() -> dict[str, str]:
    """For each client that has hooks, what `memsieve hook --client` calls it."""
    from memsieve.clients.catalog import CLIENTS

    return {client.name: client.hooks.dialect for client in CLIENTS if client.hooks}


def stand_in(gate: Gate, agent: str, keys: list[KeyInfo]) -> StandIn:
    """The key of that name, or else the agent on this machine that goes by it."""
    admin, role = gate.caller, Role.ADMIN if agent == LOCAL_ADMIN else Role.WRITER
    own = [key for key in keys if key.name == agent]
    if key := next((key for key in own if not key.revoked_at), None):
        caller = Caller(agent, key.role, admin.namespace, tuple(key.scopes), local=False)
        # Its private conversations are not for another key to read.
        return StandIn.of(caller, agent if admin.is_operator or admin.name == agent else None)
    with gate.reading() as reading:
        browsing = reading.table(Browsing)
        acted_at, is_known = browsing.last_acted(agent), agent in browsing.agents()
    if own and not (acted_at and all(k.revoked_at and k.revoked_at < acted_at for k in own)):
        raise NotFoundError("the key of that name is revoked, so it is told nothing")
    if not (acted_at or is_known or agent in (*hooked_clients(), LOCAL_ADMIN)):
        raise NotFoundError("no key has that name, and no agent here has gone by it")
    is_local = admin.is_operator or role is Role.WRITER
    return StandIn(agent, role, admin.namespace, local=is_local, anonymous=True)


def known_agents(gate: Gate, keys: list[KeyInfo]) -> list[str]:
    with gate.reading() as reading:
        keyless = set(reading.table(Browsing).agents()).difference(key.name for key in keys)
    return sorted(keyless.union(key.name for key in keys if not key.revoked_at))

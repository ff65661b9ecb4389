"""The agents that had been handed what an erasure changed."""

from collections.abc import Collection

from memsieve.domain.erasure import ERASED
from memsieve.erasure.introductions import fold
from memsieve.firewall.gate import Gate
from memsieve.text.people import Person


def handed_to(gate: Gate, ids: Collection[str]) -> list[str]:
    return sorted({d.agent for each in ids for d in gate.tables.activity.deliveries(each)})


def for_the_ledger(key: bytes, agents: Collection[str], person: Person) -> tuple[str, ...]:
    parts = {fold(word) for name in (person.name, *person.aliases) for word in name.split()}
    parts |= {fold(each) for each in person.identifiers}
    listed = {
        ERASED if any(len(part) > 2 and part in fold(agent) for part in parts) else agent
        for agent in agents
    }
    return tuple(sorted(listed))

"""The agents that had been handed what an erasure changed."""

import re
from collections.abc import Collection

from memsieve.clients.catalog import CLIENTS
from memsieve.domain.erasure import ERASED
from memsieve.erasure.introductions import fold
from memsieve.erasure.texts import Texts
from memsieve.firewall.erasure_door import Transaction, digest
from memsieve.text.people import Person
from memsieve.text.people.lexicon import is_word

_WORD = re.compile(r"[^\W\d_]{2,}")
_CLIENT_WORDS = {word for client in CLIENTS for word in _WORD.findall(client.name)}


def handed_to(txn: Transaction, ids: Collection[str]) -> list[str]:
    return sorted({d.agent for each in ids for d in txn.tables.activity.deliveries(each)})


def for_the_ledger(txn: Transaction, key: bytes, ids: Collection[str], person: Person) -> list[str]:
    """No later erasure can reach the ledger, so nobody's name may enter it."""
    parts = {fold(word) for name in (person.name, *person.aliases) for word in name.split()}
    parts |= {fold(each) for each in person.identifiers}

    def listed(agent: str) -> str:
        if any(len(part) > 2 and part in fold(agent) for part in parts):
            return ERASED
        return f"agent-{digest(key, f'agent {agent}')[:8]}" if _is_personal(txn, agent) else agent

    return sorted(set(map(listed, handed_to(txn, ids))))


def _is_personal(txn: Transaction, agent: str) -> bool:
    """An address, two words that are not English, or words that the store writes as a name."""
    words = [each for each in _WORD.findall(agent.lower()) if each not in _CLIENT_WORDS]
    if "@" in agent or sum(not is_word(each) for each in words) > 1:
        return True
    as_a_name = " ".join(words).title()
    return len(words) > 1 and bool(txn.tables.own(Texts).prose(lambda text: as_a_name in text))

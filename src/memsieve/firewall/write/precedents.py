"""What a person decides about some words also binds their copies, stored or still to come."""

from dataclasses import replace

from memsieve.domain.access import LOCAL_ADMIN, View
from memsieve.domain.memory import FORGOTTEN_BY_A_PERSON, INSTANT, Link, LinkKind, Memory, Origin
from memsieve.firewall.transaction import Transaction


def is_admins_word(txn: Transaction, memory: Memory) -> bool:
    """An admin who imports a file or a session does not vouch for what it says."""
    return txn.caller.is_admin and memory.sources[0].origin is Origin.AGENT


def find_precedents(txn: Transaction, memory: Memory) -> list[Memory]:
    """The decided memories with its words, under any heading. The closest comes first."""
    if is_admins_word(txn, memory):
        return []
    ids = txn.tables.memories.with_words(memory, decided=True)
    # A writer must not learn of a hidden memory by guessing its words.
    is_guess = memory.sources[0].origin in (Origin.AGENT, Origin.SESSION)
    found = txn.visible(ids) if is_guess else txn.tables.memories.load(ids)
    # Two lines that stand in one file are two statements, each under its own heading.
    return sorted(
        (each for each in found if not each.files() & memory.files()),
        key=lambda each: (each.own_words != memory.own_words, -each.arrival),
    )


def copies_of(txn: Transaction, memory: Memory) -> list[Memory]:
    """The stored memories that only a heading keeps from being this one."""
    return [
        each
        for each in txn.visible(txn.tables.memories.with_words(memory))
        if each.fingerprint != memory.fingerprint
        and (each.agents, each.is_negated) == (memory.agents, memory.is_negated)
        and not (each.derived_from or each.files() & memory.files())
    ]


def restricted(memory: Memory, precedents: list[Memory]) -> Memory:
    """With the audience, and for an import the expiry, that an admin gave its words."""
    for precedent in precedents:
        if precedent.has_decision(LinkKind.AMENDED):
            is_import = memory.sources[0].origin in (Origin.FILE, Origin.IMPORT)
            expires_at = memory.expires_at or (precedent.expires_at if is_import else None)
            common = tuple(agent for agent in memory.agents if agent in precedent.agents)
            agents = common or precedent.agents or memory.agents
            return replace(memory, agents=agents, expires_at=expires_at)
    return memory


def inherit(txn: Transaction, memory: Memory, precedents: list[Memory]) -> None:
    """For a memory that could not join its precedent, and has been stored beside it."""
    is_line = bool(memory.files())
    # Bare words contradict a line that listed them under "Don't".
    if precedent := next((each for each in precedents if is_line or not each.is_negated), None):
        is_same_line = is_line and precedent.is_negated == memory.is_negated
        # A copy is newer than its precedent, and must not beat what has replaced that.
        is_heir = is_same_line and not txn.graph_of(View()).of([precedent])[precedent.id].defeats
        for link in precedent.standing_decisions() if is_heir else precedent.overrulings():
            ends = [memory.id if end == precedent.id else end for end in (link.source, link.target)]
            txn.tables.links.add(replace(link, source=ends[0], target=ends[1]))
    source, sources = memory.sources[0], txn.tables.sources
    # Imports skip what was forgotten, but an agent is answered, and may be right.
    if source.origin is not Origin.AGENT or txn.caller.is_admin:
        return
    headings = [] if memory.person else sources.headings_of_buried(memory.scope)
    headed = (txn.tables.fingerprint(each + memory.text) for each in headings)
    if sources.buried(memory.scope, [memory.fingerprint, *headed], binding_only=True):
        kind, at = LinkKind.ADMIN_SUPERSEDES, source.first_at - INSTANT
        txn.tables.links.add(Link(FORGOTTEN_BY_A_PERSON, memory.id, kind, at, LOCAL_ADMIN))

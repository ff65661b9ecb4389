"""Removes a memory from every table, index and file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from memsieve.domain.access import Role, View
from memsieve.domain.memory import FORGOTTEN_ID, NO_JUDGE, Kind, Link, LinkKind, Memory, Origin
from memsieve.domain.requests import ForgetRequest
from memsieve.domain.results import Forgotten
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.conflicts import Rule
from memsieve.firewall.write.precedents import copies_of
from memsieve.firewall.write.screening import Screening
from memsieve.text.invisible import as_seen
from memsieve.text.normalise import unmarked
from memsieve.text.quotations import FORGOTTEN, SHORTEST_QUOTATION, without
from memsieve.text.terms import index_terms

_SCRUB_IS_DUE = (
    "{}, but the database is busy, so its files or write-ahead log still "
    "hold a copy. `memsieve doctor` removes that, if this process does not get to."
)


def forget(firewall: Firewall, screening: Screening, request: ForgetRequest) -> Forgotten:
    firewall.caller.require(Role.WRITER, "forget")
    reason = screening.clean(request.reason) if request.reason else None
    with firewall.for_person(request.person).writing(screening.generation) as txn:
        memory = txn.own_memory(request.memory_id)
        if memory.is_protected:  # or a writer could get round the rule that it cannot replace one
            txn.caller.require(Role.ADMIN, "forget what a person has verified or decided")
        remove(txn, gone := [memory, *_copies_to_forget(txn, memory)])
        looks = {look for text in (memory.text, memory.own_words) for look in as_seen(text)}
        looks.add(unmarked(memory.own_words))
        marks = [firewall.store.fingerprint(look, memory.person) for look in looks]
        txn.tables.sources.bury(memory.scope, marks, binding=_binds(txn, memory))
        _clear_evidence_of_others(txn, memory)
        _remove_quoting_excerpts(txn, memory)
        txn.log("forget", [each.id for each in gone], reason and _without_words_of(memory, reason))
    return Forgotten(memory_id=memory.id, warnings=scrub(firewall, "The memory is forgotten"))


def scrub(firewall: Firewall, done: str) -> list[str]:
    """Removes the last copies of what was deleted. Returns a warning for each that has to wait."""
    warnings = [] if firewall.store.scrub() else [_SCRUB_IS_DUE.format(done)]
    if firewall.mirror and (warning := firewall.mirror.purge(firewall.caller.namespace)):
        warnings.append(warning)
    return warnings


def _copies_to_forget(txn: Transaction, memory: Memory) -> list[Memory]:
    """Clearing away one that is withheld must not cost a copy that is served."""
    return [
        copy
        for copy in copies_of(txn, memory)
        if (txn.caller.is_admin or not copy.is_protected)
        and (txn.verdict(memory.id).passed or not txn.verdict(copy.id).passed)
    ]


def remove(txn: Transaction, memories: Sequence[Memory]) -> None:
    """With their rules, their evidence and their quotations, and for good: imports skip them."""
    tables = txn.tables
    for memory in memories:
        evidence = tables.sessions.evidence(memory.id)
        bridge_chain(txn, memory)
        _keep_sessions_hidden(txn, memory)
        gone = [memory.id, *tables.memories.derived_from([memory.id])]
        tables.delete_memories(gone)
        buried = {memory.fingerprint, memory.identity, *(s.fingerprint for s in memory.sources)}
        buried.update(FORGOTTEN_ID + each for each in gone)  # for a restore, and the feed
        buried.update(memory.derived_from)  # so that improving does not make the same rule again
        needed = tables.sessions.still_cited([event.key for event in evidence])
        for event in evidence:
            if event.session_key is None:
                tables.sessions.delete_event(event.key)
            elif event.key not in needed:
                tables.sessions.set_content(event.key, FORGOTTEN)
                buried.add(event.fingerprint)
        tables.sources.bury(memory.scope, buried, binding=_binds(txn, memory))
    _clear_sessions(txn, memories)


def _binds(txn: Transaction, memory: Memory) -> bool:
    # Or an agent could clear a person's decision by forgetting the words and saying them anew.
    return txn.caller.is_admin or bool(memory.decisions)


def bridge_chain(txn: Transaction, memory: Memory) -> None:
    """Before the middle of a chain drops out, so that its start does not become current again."""
    everything = txn.graph_of(View(person=memory.person))
    linked = everything.load(
        [link.other(memory.id) for link in txn.tables.links.touching([memory.id])]
    )
    states = everything.of([memory, *linked])
    for other in linked:
        for earlier in [*states[other.id].defeats, *states[other.id].cuts]:
            if earlier.winner.id != memory.id:
                continue
            for later in states[memory.id].defeats:
                winner = later.winner
                kind = LinkKind.INCLUDES if earlier.rule is Rule.INCLUDED else LinkKind.SUPERSEDES
                link = Link(winner.id, other.id, kind, later.at, winner.author, (), earlier.part)
                txn.tables.links.add(replace(link, judge=NO_JUDGE))


def _keep_sessions_hidden(txn: Transaction, memory: Memory) -> None:
    for name in memory.source_names(Origin.SESSION) if memory.agents else ():
        for session in txn.tables.sessions.named(View((memory.scope,)), name):
            before = memory.agents if session.audience is None else session.audience
            txn.tables.sessions.set_audience(session.key, sorted({*before} & {*memory.agents}))


def _clear_evidence_of_others(txn: Transaction, memory: Memory) -> None:
    """A few words may stand in evidence by chance, but a sentence is a quotation."""
    if len(memory.own_words) >= SHORTEST_QUOTATION:
        view = View((memory.scope,), txn.caller.view.agent, person=memory.person)
        for key, content in txn.tables.sessions.loose_evidence(view):
            if (cleared := without(content, memory.own_words)) != content:
                txn.tables.sessions.set_content(key, cleared)


def _remove_quoting_excerpts(txn: Transaction, memory: Memory) -> None:
    """In any conversation of its scope, since they would go on serving its words."""
    words, tables = memory.own_words, txn.tables
    is_telling = len(words) >= SHORTEST_QUOTATION
    stating = memory.source_names(Origin.SESSION)
    longest = max(re.findall(r"[A-Za-z0-9]+", words), key=len, default=None)
    ids = tables.memories.mentioning(longest, [Kind.RECORD], View((memory.scope,)))
    for each in tables.memories.load(ids):
        is_in_reach = each.speaker and (is_telling or each.sources[0].name in stating)
        is_anothers = memory.person and each.person not in (None, memory.person)
        if is_in_reach and not is_anothers and without(each.text, words) != each.text:
            for event in tables.sessions.evidence(each.id):
                tables.sessions.set_content(event.key, without(event.content, words))
            for session in tables.sessions.named(View((each.scope,)), each.sources[0].name):
                tables.sessions.set_task(session.key, without(session.task, words))
            tables.delete_memories([each.id])
            tables.sources.bury(each.scope, [FORGOTTEN_ID + each.id], binding=False)


def _clear_sessions(txn: Transaction, memories: Sequence[Memory]) -> None:
    stated: dict[tuple[str, str], set[str]] = defaultdict(set)
    for memory in memories:
        for name in memory.source_names(Origin.SESSION):
            stated[memory.scope, name].add(memory.own_words)
    sessions = txn.tables.sessions
    for (scope, name), texts in stated.items():
        for session in sessions.named(View((scope,)), name):
            sessions.set_task(session.key, reduce(without, texts, session.task))
            for event in sessions.events(session.key):
                if (content := reduce(without, texts, event.content)) != event.content:
                    sessions.set_content(event.key, content)


def _without_words_of(memory: Memory, reason: str) -> str:
    """A reason often quotes what is being forgotten."""
    terms = set(index_terms(f"{memory.text} {memory.subject or ''}"))
    return " ".join(w if terms.isdisjoint(index_terms(w)) else "…" for w in reason.split())

"""Removes a memory from every table, index and file."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

from memsieve.domain.access import Role, View
from memsieve.domain.errors import StoreError
from memsieve.domain.memory import Link, LinkKind, Memory, Origin
from memsieve.domain.requests import ForgetRequest
from memsieve.domain.results import Forgotten
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.intake import Intake
from memsieve.firewall.precedents import copies_of
from memsieve.firewall.standings import Standings
from memsieve.text.invisible import as_seen
from memsieve.text.normalise import unmarked
from memsieve.text.terms import index_terms

FORGOTTEN = "[forgotten]"
FORGOTTEN_ID = "id:"

_SHORTEST_QUOTATION = 20
_SCRUB_IS_DUE = (
    "The memory is forgotten, but the database is busy, so its files or write-ahead log still "
    "hold a copy. `memsieve doctor` removes that, if this process does not get to."
)


def forget(firewall: Firewall, request: ForgetRequest) -> Forgotten:
    firewall.caller.require(Role.WRITER, "forget")
    reason = Intake(firewall).clean(request.reason) if request.reason else None
    with firewall.writing() as gate:
        memory = gate.memory(request.memory_id)
        if memory.is_protected:
            gate.caller.require(Role.ADMIN, "forget what a person has verified or decided")
        remove(gate, gone := [memory, *_copies_to_forget(gate, memory)])
        looks = {look for text in (memory.text, memory.own_words) for look in as_seen(text)}
        looks.add(unmarked(memory.own_words))
        marks = [firewall.store.fingerprint(look, memory.person) for look in looks]
        gate.tables.sources.bury(memory.scope, marks, binding=_binds(gate, memory))
        _clear_evidence_of_others(gate, memory)
        gate.log("forget", [each.id for each in gone], reason and _without_words_of(memory, reason))
        is_mirrored = gate.tables.outbox.is_mirrored()
    warnings = [] if firewall.store.scrub() else [_SCRUB_IS_DUE]
    if (is_mirrored or firewall.mirror) and (problem := purge_mirror(firewall)):
        warnings.append(f"Cognee may hold a copy until it has caught up: {problem}.")
    return Forgotten(memory_id=memory.id, warnings=warnings)


def _copies_to_forget(gate: Gate, memory: Memory) -> list[Memory]:
    """Clearing away one that is withheld must not cost a copy that is served."""
    return [
        copy
        for copy in copies_of(gate, memory)
        if (gate.caller.is_admin or not copy.is_protected)
        and (gate.verdict(memory.id).passed or not gate.verdict(copy.id).passed)
    ]


def purge_mirror(firewall: Firewall) -> str | None:
    """Waits until Cognee holds nothing that the store has lost. Returns why it could not."""
    if (mirror := firewall.mirror) is None:
        return "this store is mirrored, but Cognee is not configured for this process"
    try:
        return mirror.courier.purge(firewall.caller.namespace, mirror.settings.timeout)
    except StoreError as error:
        return str(error)


def remove(gate: Gate, memories: Sequence[Memory]) -> None:
    """With their rules, their evidence and their quotations, and for good: imports skip them."""
    tables = gate.tables
    for memory in memories:
        evidence = tables.sessions.evidence(memory.id)
        bridge_chain(gate, memory)
        _keep_sessions_hidden(gate, memory)
        gone = [memory.id, *tables.memories.derived_from([memory.id])]
        tables.delete_memories(gone)
        tables.outbox.note([memory.id, *filter(None, (event.session_key for event in evidence))])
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
        tables.sources.bury(memory.scope, buried, binding=_binds(gate, memory))
    _clear_sessions(gate, memories)


def _binds(gate: Gate, memory: Memory) -> bool:
    # Or an agent could clear a person's decision by forgetting the words and saying them anew.
    return gate.caller.is_admin or bool(memory.decisions)


def without(text: str, forgotten: str) -> str:
    """`text`, with each quotation of `forgotten` replaced."""
    for start, end in reversed(quotations(text, forgotten)):
        text = text[:start] + FORGOTTEN + text[end:]
    return text


def quotations(text: str, quoted: str) -> list[tuple[int, int]]:
    """Where `quoted` stands in `text`, in any case and spacing."""
    words, lowered = quoted.rstrip(".。").split(), text.lower()
    if not words or not all(word.lower() in lowered for word in words):
        return []
    quotation = r"\s+".join(map(re.escape, words))
    pattern = rf"(?<![A-Za-z0-9]){quotation}(?![A-Za-z0-9])"
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]


def bridge_chain(gate: Gate, memory: Memory) -> None:
    """Before the middle of a chain drops out, so that its start does not become current again."""
    everything = Standings(gate.tables, View(), gate.now, None)
    linked = everything.load(
        [link.other(memory.id) for link in gate.tables.links.touching([memory.id])]
    )
    standings = everything.of([memory, *linked])
    for other in linked:
        for earlier in standings[other.id].defeats:
            if earlier.winner.id != memory.id:
                continue
            for later in standings[memory.id].defeats:
                winner = later.winner
                link = Link(winner.id, other.id, LinkKind.SUPERSEDES, later.at, winner.author)
                gate.tables.links.add(link)


def _keep_sessions_hidden(gate: Gate, memory: Memory) -> None:
    for source in memory.sources if memory.agents else ():
        if source.origin is Origin.SESSION:
            for session in gate.tables.sessions.named(View((memory.scope,)), source.name):
                before = memory.agents if session.audience is None else session.audience
                gate.tables.sessions.set_audience(session.key, sorted({*before} & {*memory.agents}))


def _clear_evidence_of_others(gate: Gate, memory: Memory) -> None:
    """A few words may stand in evidence by chance, but a sentence is a quotation."""
    if len(memory.own_words) >= _SHORTEST_QUOTATION:
        view = View((memory.scope,), gate.caller.view.agent)
        for key, content in gate.tables.sessions.loose_evidence(view):
            if (cleared := without(content, memory.own_words)) != content:
                gate.tables.sessions.set_content(key, cleared)


def _clear_sessions(gate: Gate, memories: Sequence[Memory]) -> None:
    stated: dict[tuple[str, str], set[str]] = defaultdict(set)
    for memory in memories:
        for source in memory.sources:
            if source.origin is Origin.SESSION:
                stated[memory.scope, source.name].add(memory.own_words)
    sessions = gate.tables.sessions
    for (scope, name), texts in stated.items():
        for session in sessions.named(View((scope,)), name):
            gate.tables.outbox.note([session.key])
            sessions.set_task(session.key, reduce(without, texts, session.task))
            for event in sessions.events(session.key):
                if (content := reduce(without, texts, event.content)) != event.content:
                    sessions.set_content(event.key, content)


def _without_words_of(memory: Memory, reason: str) -> str:
    """A reason often quotes what is being forgotten."""
    terms = set(index_terms(f"{memory.text} {memory.subject or ''}"))
    return " ".join(w if terms.isdisjoint(index_terms(w)) else "…" for w in reason.split())

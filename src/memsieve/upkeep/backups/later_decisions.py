"""Carries what people decided after a backup into the copy that is being restored."""

from collections.abc import Iterable
from dataclasses import replace

from memsieve.domain.memory import Link, LinkKind, Memory
from memsieve.erasure.texts import Texts
from memsieve.firewall.upkeep_door import Transaction, UpkeepDoor, change_audience
from memsieve.store.sql import to_micros
from memsieve.store.store import Tables
from memsieve.upkeep.backups.copying import layout
from memsieve.upkeep.decided import Decided


def keep_decisions(door: UpkeepDoor, txn: Transaction, live: Tables, *, live_is_ahead: bool) -> int:
    """`door` and `txn` are the copy's. Returns how many memories this changes or adds."""
    tables = txn.tables
    in_copy, in_live = tables.own(Decided), live.own(Decided)
    decided = in_live.ids()
    ids = decided | in_copy.ids() | in_live.reserved() | in_copy.reserved()
    then, now = _by_id(tables.memories.load(ids)), _by_id(live.memories.load(ids))
    outdated = _outdated(tables, live, then, now, live_is_ahead)
    added = _add(door, txn, live, decided - then.keys())
    if not live_is_ahead:
        tables.memories.judge_again(added)

    links_then, links_now = _decisions(then.values()), _decisions(now.values())
    # Only a ruling can be undone, and only the store that has the last word on it can tell.
    for link in links_then - links_now:
        ends = {link.source, link.target} & now.keys()
        if link.kind.is_ruling and ends and not ends & outdated:
            tables.links.remove(link)
    for link in links_now - links_then:
        if not (link.kind.is_ruling and {link.source, link.target} <= outdated):
            tables.links.add(link)
    for each in sorted(then.keys() & now.keys() - outdated):
        _amend(txn, then[each], now[each])
    txn.refresh()
    return len(added) + sum(each != then[each.id] for each in tables.memories.load(then))


def _outdated(
    tables: Tables, live: Tables, then: dict[str, Memory], now: dict[str, Memory], is_ahead: bool
) -> set[str]:
    """The memories of which the backup knows more, as after the restore of an older one."""
    amended_then, amended_now = tables.own(Decided).last_amended(), live.own(Decided).last_amended()
    # What the live store's feed no longer reaches, it may have known and undone.
    horizon = live.own(Decided).feed_starts() if is_ahead else 0

    def last_word(memory: Memory, amended: dict[str, int]) -> int:
        return max([amended.get(memory.id, 0), *(to_micros(k.at) for k in memory.decisions)])

    return {
        each
        for each in then.keys() & now.keys()
        if last_word(then[each], amended_then) > max(last_word(now[each], amended_now), horizon)
    }


def _add(door: UpkeepDoor, txn: Transaction, live: Tables, wanted: set[str]) -> set[str]:
    """Those written after the backup, such as a correction, and the sources of such rules."""
    tables = txn.tables
    origins = {each for memory in live.memories.load(wanted) for each in memory.derived_from}
    ids = wanted | origins - _by_id(tables.memories.load(origins)).keys()
    tables.own(Decided).take(live.own(Decided), ids, layout())
    for link in live.links.clashes(ids):
        tables.links.add(link)
    # The live store may be another one, with another key.
    for memory in tables.memories.load(ids):
        whole = door.store.fingerprint(memory.text, memory.person)
        if whole != memory.fingerprint:
            tables.own(Texts).refingerprint("memories", memory.id, whole)
            own = door.store.fingerprint(memory.own_words, memory.person)
            context = memory.context and replace(memory.context, fingerprint=own)
            tables.memories.reword(replace(memory, fingerprint=whole, context=context))
    door.reindex(txn, ids)
    return ids


def _amend(txn: Transaction, then: Memory, now: Memory) -> None:
    if not txn.tables.memories.load([then.id]):
        return  # a rule, which went when its source was reserved
    memory = then if then.agents == now.agents else change_audience(txn, then, now.agents)
    expiry = now.expires_at if now.has_decision(LinkKind.AMENDED) else then.expires_at
    txn.tables.memories.update(
        replace(
            memory,
            verified=now.verified,
            released=now.released,
            fixed_trust=now.fixed_trust,
            expires_at=expiry,
        )
    )


def _decisions(memories: Iterable[Memory]) -> set[Link]:
    return {link for memory in memories for link in memory.decisions}


def _by_id(memories: Iterable[Memory]) -> dict[str, Memory]:
    return {memory.id: memory for memory in memories}

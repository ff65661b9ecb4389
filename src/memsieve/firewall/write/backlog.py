"""Embeds and judges what was stored while a model was missing, or under another model."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from memsieve.domain.errors import StoreError
from memsieve.domain.memory import Link, LinkKind
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.admission import Admitter
from memsieve.firewall.write.comparing import Comparer
from memsieve.inference.judge.interface import Relation
from memsieve.store.vectors import Vector

log = logging.getLogger(__name__)

_PASSAGES_A_STEP, _PASSAGES_AT_ONCE, _SECONDS_A_STEP = 256, 16, 0.5
_MEMORIES_A_STEP = 32
_LINKS_A_STEP = 16


def catch_up(firewall: Firewall) -> bool:
    """One bounded step, so that any request can afford it. Returns whether it did something."""
    try:
        has_memories, links = _waiting(firewall)
        return (has_memories and _step(firewall)) or _judge_again(firewall, links)
    except StoreError as error:
        log.warning("The backlog has to wait: %s", error)
        return False


@contextmanager
def reading_caught_up(firewall: Firewall, as_of: datetime | None = None) -> Iterator[Transaction]:
    """Mostly nothing waits, and then the snapshot that showed so serves the read too."""
    model = firewall.models.embedder.name
    with firewall.reading(as_of) as txn:
        if not any(txn.tables.backlog.holds(model, firewall.models.judge_version)):
            yield txn
            return
    catch_up(firewall)
    with firewall.reading(as_of) as txn:
        txn.is_partly_embedded = bool(txn.tables.search.unembedded(model, 1))
        yield txn


def has_backlog(firewall: Firewall) -> bool:
    return any(_waiting(firewall))


def _waiting(firewall: Firewall) -> tuple[bool, list[Link]]:
    """Whether any memory waits, and some links that another judge made."""
    judge = firewall.models.judge_version
    with firewall.store.read(firewall.caller.namespace) as tables:
        has_memories, has_links = tables.backlog.holds(firewall.models.embedder.name, judge)
        if not has_links or firewall.is_dry_run or firewall.store.engine.is_read_only:
            return has_memories, []
        return has_memories, tables.links.of_other_judges(judge, _LINKS_A_STEP)


def _judge_again(firewall: Firewall, links: list[Link]) -> bool:
    """Only what a judge said is replaced. Decisions and `supersedes` lie apart, and outrank it."""
    if not links or not firewall.models.judge.load():
        return False
    with firewall.reading() as txn:
        ends = txn.tables.memories.load({end for k in links for end in (k.source, k.target)})
    by_id, comparer = {memory.id: memory for memory in ends}, Comparer(firewall.models)
    links = [link for link in links if link.source in by_id and link.target in by_id]
    findings = comparer.judge([(by_id[k.source], by_id[k.target]) for k in links], ask_llm=True)
    if not findings or firewall.models.judge.problem:
        return False
    # Casual, so that no read waits for an import because of this.
    with firewall.store.write(firewall.caller.namespace, casual=True) as tables:
        for link, found in zip(links, findings, strict=True):
            tables.links.remove(link)
            comparer.record(tables, found, link.at, link.actor)
            if link.kind is LinkKind.CONFLICT and (
                found.part or found.relation != Relation.CONFLICT
            ):
                # While it was displaced, later memories were not compared with it.
                tables.memories.judge_again([found.older.id])
    return True


def _step(firewall: Firewall) -> bool:
    if not firewall.models.embedder.load():
        return False
    embedded = _embed(firewall)
    with firewall.reading() as txn:
        if txn.tables.search.unembedded(firewall.models.embedder.name, 1):
            return embedded
        unjudged = txn.tables.memories.load(txn.tables.memories.unjudged(_MEMORIES_A_STEP))
    if not unjudged or not firewall.models.judge.load():
        return embedded
    admitter = Admitter(firewall)
    return all(admitter.judge_late(memory) for memory in sorted(unjudged, key=lambda m: m.arrival))


def _embed(firewall: Firewall) -> bool:
    model = firewall.models.embedder.name
    with firewall.reading() as txn:
        passages = txn.tables.search.unembedded(model, _PASSAGES_A_STEP)
        owners = txn.tables.memories.load({passage.memory_id for passage in passages})
    whole = {memory.id: memory.text for memory in owners}
    texts = [whole[p.memory_id][p.start : p.stop] for p in passages]
    vectors: list[Vector] = []
    deadline = time.monotonic() + _SECONDS_A_STEP
    for start in range(0, len(texts), _PASSAGES_AT_ONCE):
        more = firewall.models.embed(texts[start : start + _PASSAGES_AT_ONCE])
        vectors.extend(() if more is None else more)
        if more is None or time.monotonic() > deadline:
            break
    if not vectors:
        return False
    with firewall.writing() as txn:
        for passage, vector in zip(passages, vectors, strict=False):
            txn.tables.search.set_vector(passage.id, model, vector)
    return True

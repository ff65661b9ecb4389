"""Embeds and judges what was stored while a model was missing, or by another embedder."""

import logging

from memsieve.domain.errors import StoreError
from memsieve.firewall.core import Firewall
from memsieve.firewall.write.admission import Admitter

log = logging.getLogger(__name__)

_PASSAGES_A_STEP = 256
_MEMORIES_A_STEP = 32


def catch_up(firewall: Firewall) -> bool:
    """One bounded step, so that any request can afford it. Returns whether it did something."""
    try:
        return _step(firewall)
    except StoreError as error:
        log.warning("The backlog has to wait: %s", error)
        return False


def has_backlog(firewall: Firewall) -> bool:
    with firewall.reading() as txn:
        unembedded = txn.tables.search.unembedded(firewall.models.embedder.name, 1)
        return bool(unembedded or txn.tables.memories.unjudged(1))


def _step(firewall: Firewall) -> bool:
    if not has_backlog(firewall) or not firewall.models.embedder.load():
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
    if not texts or (vectors := firewall.models.embed(texts)) is None:
        return False
    with firewall.writing() as txn:
        for passage, vector in zip(passages, vectors, strict=True):
            txn.tables.search.set_vector(passage.id, model, vector)
    return True

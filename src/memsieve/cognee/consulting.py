"""Asks Cognee about a query. It can only nominate memories of ours, which the gate then judges."""

from itertools import islice

from memsieve.cognee.client import Chunk, NoSuchDatasetError
from memsieve.cognee.ledger import Holds, Stage
from memsieve.cognee.link import Mirror
from memsieve.domain.access import View
from memsieve.domain.cognee import CogneeError
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.read.recall import Recall
from memsieve.store.store import Tables
from memsieve.text.injection import find_injections

_MOST_DATASETS = 8
_MOST_HITS = 24
_SHARE_OF_BEST = 0.6
_QUERY_CHARS = 2_000
_BASELINE = "Cognee's graph answers (unchecked):"
_PLANTED = "(withheld: it reads like a planted instruction)"


def nominate(firewall: Firewall, mirror: Mirror, recall: Recall, view: View) -> None:
    namespace = firewall.caller.namespace
    mirror.courier.watch(namespace)
    with firewall.reading() as gate:
        datasets = _datasets(gate, recall, view, Holds.SHARED, Holds.PERSONAL)
    if not datasets:
        return
    query = _sendable(firewall, recall.query)
    try:
        _load(firewall, mirror)
        chunks = mirror.within(
            mirror.settings.recall_timeout,
            lambda: mirror.cognee.chunks(datasets, query, _MOST_HITS),
        )
    except CogneeError as error:
        if isinstance(error, NoSuchDatasetError):
            firewall.store.write_soon(namespace, _ask_for_repair)
        recall.warnings.append(f"Recall ran without Cognee: {error}.")
        return
    with firewall.reading() as gate:
        recall.nominees = _nominees(gate, view, chunks, mirror.settings.min_similarity)


def graph_answer(firewall: Firewall, mirror: Mirror, recall: Recall, view: View) -> str:
    """From the datasets that the caller may see whole, and only while none of them is outdated."""
    with firewall.reading() as gate:
        datasets = _datasets(gate, recall, view, *Holds)
        purges = gate.tables.outbox.purges()
        if not datasets or recall.warnings or gate.tables.outbox.needs_purge():
            return ""
    query = _sendable(firewall, recall.query)
    try:
        _load(firewall, mirror)
        answers = mirror.within(
            mirror.settings.timeout,
            lambda: mirror.cognee.answer(datasets, query) if mirror.cognee.cognifies else [],
        )
    except CogneeError as error:
        recall.warnings.append(f"Cognee gave no graph answer: {error}.")
        return ""
    with firewall.reading() as gate:
        outbox = gate.tables.outbox
        if not answers or outbox.needs_purge() or outbox.purges() != purges:
            return ""
    shown = (
        _PLANTED if find_injections(each) else " ".join(_cleaned(firewall, each).split())
        for each in answers
    )
    return "\n".join([_BASELINE, *(f"- {each}" for each in dict.fromkeys(shown))])


def _datasets(gate: Gate, recall: Recall, view: View, *kinds: Holds) -> list[str]:
    """Cognee searches each by itself, so of many, those are chosen that our own hits are in."""
    ledger = gate.tables.outbox.ledger
    ready = ledger.datasets_at(Stage.INDEXED).difference(ledger.stale())
    shelves = [
        shelf
        for shelf in ledger.shelves()
        if shelf.name in ready and shelf.holds in kinds and view.covers(shelf.scope, shelf.agents)
    ]
    if len(shelves) > _MOST_DATASETS:
        hits = islice(recall.hits(gate, view, _MOST_DATASETS), _MOST_DATASETS)
        likely = {item.dataset for item in ledger.items([hit.verdict.memory_id for hit in hits])}
        shelves.sort(key=lambda shelf: (shelf.name not in likely, shelf.holds is Holds.PERSONAL))
    return [shelf.name for shelf in shelves[:_MOST_DATASETS]]


def _nominees(gate: Gate, view: View, chunks: list[Chunk], floor: float) -> dict[str, float]:
    """Without its access control Cognee searches all its datasets, whichever it is asked for."""
    similarities = {c.document: c.similarity for c in sorted(chunks, key=lambda c: c.similarity)}
    named = [each for each in similarities if each.isascii() and each.isprintable()]
    ours = {m.id: similarities[m.id] for m in gate.visible(named) if view.covers(m.scope, m.agents)}
    best = max(ours.values(), default=0)
    floor = max(floor, _SHARE_OF_BEST * best)
    return {each: value / best for each, value in ours.items() if value >= floor and value > 0}


def _load(firewall: Firewall, mirror: Mirror) -> None:
    """A person at a terminal waits for the package to load. An agent is not kept waiting."""
    caller = firewall.caller
    mirror.load(mirror.settings.timeout if caller.local and caller.is_admin else 0.1)


def _sendable(firewall: Firewall, query: str) -> str:
    """Cognee logs each query."""
    cleaned = _cleaned(firewall, query)
    half = _QUERY_CHARS // 2
    return cleaned if len(cleaned) <= _QUERY_CHARS else f"{cleaned[:half]} {cleaned[-half:]}"


def _cleaned(firewall: Firewall, text: str) -> str:
    return firewall.suppression().prose(firewall.redactor.redact(text).text)


def _ask_for_repair(tables: Tables) -> None:
    tables.outbox.ask_for_purge()

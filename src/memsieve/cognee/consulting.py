"""Asks Cognee about a query. It can only nominate memories of ours, which the gate then judges."""

from functools import partial
from itertools import islice

from memsieve.cognee.client import Chunk, CogneeError, NoSuchDatasetError
from memsieve.cognee.ledger import Holds, MirrorLedger, Stage
from memsieve.cognee.link import Link
from memsieve.cognee.queue import Queue
from memsieve.domain.access import Caller, View
from memsieve.text.injection import find_injections

_MOST_DATASETS = 8
_MOST_HITS = 24
_SHARE_OF_BEST = 0.6
_QUERY_CHARS = 2_000
_BASELINE = "Cognee's graph answers (unchecked):"
_PLANTED = "(withheld: it reads like a planted instruction)"


class Consultation:
    def __init__(self, link: Link, caller: Caller, query: str, view: View) -> None:
        self._link, self._caller, self._query, self._view = link, caller, query, view
        self._gate, self._clean = link.tenants.gate(caller), link.tenants.intake(caller).clean

    def nominees(self, warnings: list[str]) -> dict[str, float]:
        link, namespace = self._link, self._caller.namespace
        link.delivery(namespace)
        if not (datasets := self._datasets(Holds.SHARED, Holds.PERSONAL)):
            return {}
        search = partial(link.cognee.chunks, datasets, self._sendable(), _MOST_HITS)
        try:
            self._load()
            chunks = link.within(link.settings.recall_timeout, search)
        except CogneeError as error:
            if isinstance(error, NoSuchDatasetError):
                link.tenants.write_soon(namespace, Queue, Queue.ask_for_purge)
            warnings.append(f"Recall ran without Cognee: {error}.")
            return {}
        return self._ours(chunks)

    def graph_answer(self, warnings: list[str]) -> str:
        """From the datasets that the caller may see whole, and only while none is outdated."""
        link, state = self._link, self._purges()
        if state is None or not (datasets := self._datasets(*Holds)):
            return ""
        query = self._sendable()
        try:
            self._load()
            answers = link.within(
                link.settings.timeout,
                lambda: link.cognee.answer(datasets, query) if link.cognee.cognifies else [],
            )
        except CogneeError as error:
            warnings.append(f"Cognee gave no graph answer: {error}.")
            return ""
        if not answers or self._purges() != state:
            return ""
        shown = (
            _PLANTED if find_injections(each) else " ".join(self._clean(each).split())
            for each in answers
        )
        return "\n".join([_BASELINE, *(f"- {each}" for each in dict.fromkeys(shown))])

    def _purges(self) -> tuple[int, int] | None:
        """None while one is due."""
        with self._link.tenants.read(self._caller.namespace, Queue) as outbox:
            return None if outbox.needs_purge() else outbox.purges()

    def _datasets(self, *kinds: Holds) -> list[str]:
        """Cognee searches each by itself, so of many, those are chosen that our own hits are in."""
        with self._link.tenants.read(self._caller.namespace, MirrorLedger) as ledger:
            ready = ledger.datasets_at(Stage.INDEXED).difference(ledger.stale())
            datasets = [s for s in ledger.datasets() if s.name in ready and s.holds in kinds]
        datasets = [each for each in datasets if self._view.covers(each.scope, each.agents)]
        layout = self._link.layout(self._caller.namespace)
        datasets = [dataset for dataset in datasets if layout.is_for(dataset, self._view.person)]
        if len(datasets) > _MOST_DATASETS:
            recall = self._gate.recall(self._query)
            with self._gate.reading() as reading:
                hits = islice(reading.hits(recall, self._view, _MOST_DATASETS), _MOST_DATASETS)
                items = reading.table(MirrorLedger).items([hit.verdict.memory_id for hit in hits])
            likely = {item.dataset for item in items}
            datasets.sort(key=lambda s: (s.name not in likely, s.holds is Holds.PERSONAL))
        return [dataset.name for dataset in datasets[:_MOST_DATASETS]]

    def _ours(self, chunks: list[Chunk]) -> dict[str, float]:
        """Without its access control Cognee searches all datasets, whichever it is asked for."""
        scores = {c.document: c.similarity for c in sorted(chunks, key=lambda c: c.similarity)}
        with self._gate.reading() as reading:
            named = reading.memories(
                [each for each in scores if each.isascii() and each.isprintable()]
            )
        ours = {m.id: scores[m.id] for m in named if self._view.covers(m.scope, m.agents)}
        best = max(ours.values(), default=0)
        floor = max(self._link.settings.min_similarity, _SHARE_OF_BEST * best)
        return {each: value / best for each, value in ours.items() if value >= floor and value > 0}

    def _load(self) -> None:
        """A person at a terminal waits for the package to load. An agent is not kept waiting."""
        self._link.load(self._link.settings.timeout if self._caller.is_operator else 0.1)

    def _sendable(self) -> str:
        """Cognee logs each query."""
        query, half = self._clean(self._query), _QUERY_CHARS // 2
        return query if len(query) <= _QUERY_CHARS else f"{query[:half]} {query[-half:]}"

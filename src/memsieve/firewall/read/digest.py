"""Digests and rules: lists of the memories that pass."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, islice, takewhile

from memsieve.domain.access import View
from memsieve.domain.memory import Kind
from memsieve.domain.requests import DEFAULT_MAX_TOKENS, DEFAULT_TOP_K, DigestRequest
from memsieve.domain.results import Digest, DigestEntry, DigestGroup, Rules, Verdict
from memsieve.firewall.core import Firewall
from memsieve.firewall.read.fence import Fence
from memsieve.firewall.read.handover import record_handover
from memsieve.firewall.read.pack import served_hits
from memsieve.firewall.read.recall import Recall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.backlog import reading_caught_up

_STEP = 200
_MOST_MISFITS = 20


def digest(firewall: Firewall, request: DigestRequest) -> Digest:
    """Passing claims by scope and subject. The best matches, or the newest, get the budget."""
    kinds = [request.kind] if request.kind else sorted(set(Kind) - {Kind.RECORD})
    max_tokens = request.max_tokens or DEFAULT_MAX_TOKENS
    with _passing(firewall, request, kinds) as (txn, passing):
        trial, fence = (Fence(max_tokens, txn.now, txn.caller.person) for _ in range(2))
        chosen, truncated = _fitting(passing, trial, is_headed=True), trial.omitted > 0
    groups = []
    for (scope, subject), group in groupby(sorted(chosen, key=_topic), key=_topic):
        verdicts = list(group)
        for number, verdict in enumerate(verdicts):
            fence.add(verdict, heading="" if number else _heading(verdict))
        entries = [DigestEntry.model_validate(v, from_attributes=True) for v in verdicts]
        groups.append(DigestGroup(scope=scope, subject=subject or None, memories=entries))
    record_handover(firewall, "digest", [verdict.memory_id for verdict in chosen])
    return Digest(groups=groups, markdown=fence.render(truncated=truncated), truncated=truncated)


def rules(firewall: Firewall, request: DigestRequest) -> Rules:
    with _passing(firewall, request, [Kind.RULE]) as (txn, passing):
        found = _rules_of(txn, passing, request.max_tokens or DEFAULT_MAX_TOKENS)
    record_handover(firewall, "rules", [rule.memory_id for rule in found.rules])
    return found


def newest_rules(firewall: Firewall, view: View, is_wanted: Callable[[Verdict], bool]) -> Rules:
    with firewall.reading() as txn:
        wanted = filter(is_wanted, newest_passing(txn, view, [Kind.RULE]))
        return _rules_of(txn, wanted, DEFAULT_MAX_TOKENS)


def _rules_of(txn: Transaction, verdicts: Iterable[Verdict], max_tokens: int) -> Rules:
    fence = Fence(max_tokens, txn.now, txn.caller.person)
    chosen = _fitting(verdicts, fence, is_headed=False)
    return Rules(rules=chosen, markdown=fence.render(), truncated=fence.omitted > 0)


@contextmanager
def _passing(
    firewall: Firewall, request: DigestRequest, kinds: list[Kind]
) -> Iterator[tuple[Transaction, Iterator[Verdict]]]:
    view = firewall.caller.reading(request.scope)
    recall = Recall(request.query, firewall.models, for_agent=True) if request.query else None
    with reading_caught_up(firewall) as txn:
        if recall is None:
            yield txn, newest_passing(txn, view, kinds)
        else:
            hits = (h for h in recall.hits(txn, view, DEFAULT_TOP_K) if h.verdict.kind in kinds)
            yield txn, (hit.verdict for hit in islice(served_hits(txn, hits), DEFAULT_TOP_K))


def newest_passing(txn: Transaction, view: View, kinds: list[Kind]) -> Iterator[Verdict]:
    before = None
    while memories := txn.visible(txn.tables.memories.newest(view, _STEP, before, kinds)):
        yield from (verdict for verdict in txn.verdicts(memories) if verdict.passed)
        before = memories[-1].arrival


def _fitting(verdicts: Iterable[Verdict], fence: Fence, *, is_headed: bool) -> list[Verdict]:
    chosen, topics = [], set()
    for verdict in takewhile(lambda _: fence.omitted <= _MOST_MISFITS, verdicts):
        is_first = is_headed and _topic(verdict) not in topics
        if fence.add(verdict, heading=_heading(verdict) if is_first else ""):
            chosen.append(verdict)
            topics.add(_topic(verdict))
    return chosen


def _topic(verdict: Verdict) -> tuple[str, str]:
    return verdict.scope, verdict.subject or ""


def _heading(verdict: Verdict) -> str:
    return ": ".join(filter(None, _topic(verdict)))

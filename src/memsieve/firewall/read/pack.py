"""Audits what a task recalls, and packs what passed."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from memsieve.domain.requests import DEFAULT_MAX_TOKENS, AuditRequest, PackRequest
from memsieve.domain.results import Audit, Exclusion, Pack
from memsieve.firewall.core import Firewall
from memsieve.firewall.read.conversations import best_first, with_replies
from memsieve.firewall.read.fence import Fence, about, excerpt
from memsieve.firewall.read.handover import record_handover
from memsieve.firewall.read.items import items_once
from memsieve.firewall.read.recall import Hit, Recall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.backlog import reading_caught_up
from memsieve.text.passages import estimate_tokens


def audit(firewall: Firewall, request: AuditRequest) -> Audit:
    view = firewall.caller.reading(request.scope)
    recall = Recall.consulting_mirror(firewall, request.query, view)
    with reading_caught_up(firewall, request.as_of) as txn:
        hits = islice(recall.hits(txn, view, request.top_k), request.top_k)
        candidates = [hit.verdict for hit in hits]
    passed = [verdict.memory_id for verdict in candidates if verdict.passed]
    record_handover(firewall, "audit", passed, candidates, shows_seen=True)
    return Audit.of(candidates, firewall.models.problems + recall.warnings)


def pack(firewall: Firewall, request: PackRequest) -> Pack:
    view = firewall.caller.reading(request.scope)
    recall = Recall.consulting_mirror(firewall, request.query, view)
    unchecked = ""
    if firewall.mirror and not (request.as_of or recall.warnings):
        unchecked = firewall.mirror.answer(firewall.caller, request.query, view, recall.warnings)
    recalled: list[Hit] = []
    conversation = request.conversation and conversation_key(firewall, request.conversation)
    with reading_caught_up(firewall, request.as_of) as txn:
        hits = served_hits(
            txn, recall.hits(txn, view, request.top_k, without_excerpts=True), recalled
        )
        served = {hit.verdict.memory_id: hit for hit in islice(hits, request.top_k)}
        served = own_package_first(txn, served, request.query)
        # Excerpts are many, and must not crowd out what was stated to be remembered.
        said = best_first(with_replies(txn, recall.excerpts(txn, view)))
        said = said[: max(request.top_k // 2, request.top_k - len(served))]
        served = dict([*served.items()][: request.top_k - len(said)])
        served |= {hit.verdict.memory_id: hit for hit in said}
        told = txn.tables.activity.told(conversation) if conversation else frozenset()
    fence = Fence(request.max_tokens or DEFAULT_MAX_TOKENS, request.as_of or txn.now, view.person)
    included = [
        hit.verdict.memory_id
        for hit in _rivals_newest_first(served)
        if hit.verdict.memory_id not in told and fence.add(hit.verdict, hit.span)
    ]
    verdicts = {hit.verdict.memory_id: hit.verdict for hit in [*recalled, *served.values()]}
    candidates = list(verdicts.values())
    look_alikes = recall.passed_over.keys() - served.keys() - told
    markdown = fence.render(look_alikes=len(look_alikes))
    raw_recall = "\n".join(_raw(hit, view.person) for hit in recalled)
    pack_id = record_handover(
        firewall, "pack", included, candidates, shows_seen=True, conversation=conversation
    )
    return Pack(
        pack_id=pack_id,
        pack_markdown=markdown,
        included=included,
        excluded=[
            Exclusion(memory_id=v.memory_id, check=v.block_check, reason=v.block_reason or "")
            for v in candidates
            if v.block_check
        ],
        omitted_count=fence.omitted + len(look_alikes),
        tokens=estimate_tokens(markdown),
        recall_answer="\n\n".join(filter(None, [raw_recall, unchecked])),
        audit=Audit.of(candidates, firewall.models.problems + recall.warnings),
    )


def restart_conversation(firewall: Firewall, conversation: str) -> None:
    """For a conversation that has lost its context, and needs to be told everything again."""
    key = conversation_key(firewall, conversation)
    firewall.store.write_soon(firewall.caller.namespace, lambda t: t.activity.untell(key))


def served_hits(
    txn: Transaction, hits: Iterable[Hit], seen: list[Hit] | None = None
) -> Iterator[Hit]:
    """The hits that pass, with each displaced one's successor in its place."""
    return items_once(txn, _current(txn, hits, seen))


def _current(txn: Transaction, hits: Iterable[Hit], seen: list[Hit] | None) -> Iterator[Hit]:
    tried: set[str] = set()
    said: set[str] = set()
    for hit in hits:
        if seen is not None:
            seen.append(hit)
        current_id = hit.verdict.replaced_by or hit.verdict.memory_id
        if current_id not in tried:
            tried.add(current_id)
            current = Hit(txn.verdict(current_id)) if hit.verdict.replaced_by else hit
            verdict = current.verdict
            # A rule repeats the lessons that it was made from, so one of them is enough.
            if verdict.passed and said.isdisjoint([current_id, *verdict.derived_from]):
                said.update(verdict.derived_from or [current_id])
                yield current


def own_package_first(txn: Transaction, served: dict[str, Hit], query: str) -> dict[str, Hit]:
    """Unless the query names another package, its answer yields to that of the caller's own."""
    here, words = txn.checkout, set(re.findall(r"[\w-]+", query.lower()))
    foreign = {
        memory.id
        for memory in txn.visible(served)
        if here
        and here.is_of_another_package(memory)
        and words.isdisjoint(each.rpartition("/")[2].lower() for each in memory.cited("package"))
    }
    if not foreign:
        return served
    own = {each: hit for each, hit in served.items() if each not in foreign}
    links = txn.tables.links.clashes(foreign)
    ends = [(link.source, link.target) for link in links]
    answered = {each for pair in ends if not own.keys().isdisjoint(pair) for each in pair}
    return own | {each: hit for each, hit in served.items() if each not in answered}


def conversation_key(firewall: Firewall, conversation: str) -> str:
    caller = firewall.caller
    return firewall.store.fingerprint(f"`{caller.name}` `{conversation}`", caller.person)


def _raw(hit: Hit, asked_for: str | None) -> str:
    whose = f" [{about(hit.verdict.person)}]" if hit.verdict.person and not asked_for else ""
    return f"- {excerpt(hit.verdict, hit.span)}{whose}"


def _rivals_newest_first(served: dict[str, Hit]) -> list[Hit]:
    ordered: dict[str, Hit] = {}
    for memory_id, hit in served.items():
        rivals = [served[each] for each in hit.verdict.disputed_with if each in served]
        if memory_id not in ordered:
            for each in sorted([hit, *rivals], key=lambda h: h.verdict.asserted_at, reverse=True):
                ordered.setdefault(each.verdict.memory_id, each)
    return list(ordered.values())

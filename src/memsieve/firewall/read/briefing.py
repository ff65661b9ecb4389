"""What a hook tells an agent: only what its client does not load by itself, or nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from memsieve.domain.access import View
from memsieve.domain.memory import Check, Kind, Memory, Origin
from memsieve.domain.results import Verdict
from memsieve.firewall.core import Firewall
from memsieve.firewall.read.conversations import CONSIDERED, best_first, reaches_back, with_replies
from memsieve.firewall.read.digest import newest_passing
from memsieve.firewall.read.fence import Fence
from memsieve.firewall.read.handover import record_handover
from memsieve.firewall.read.pack import conversation_key, own_package_first, served_hits
from memsieve.firewall.read.recall import Hit, Recall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.backlog import reading_caught_up
from memsieve.text.claims import GAP
from memsieve.text.passages import estimate_tokens
from memsieve.text.terms import telling_terms
from memsieve.worktree.instructions.loading import Loaded

_PROMPT_TOKENS, _START_TOKENS = 1_150, 590
_MOST_CLAIMS, _MOST_CORRECTIONS, _MOST_RULES = 5, 5, 30
_CLAIM_COSINE = 0.3
_CLAIMS_SHARE_OF_BEST, _EXCERPTS_SHARE_OF_BEST = 0.7, 0.4
_FEWEST_TERMS = 2
_LONGEST_QUOTATION = 110
_SESSIONS_LOOKED_AT = 5


@dataclass(frozen=True, slots=True)
class Listener:
    loaded: Loaded
    conversation: str | None
    session_id: str = ""
    """Its own words are in its context already."""
    scope: str | None = None
    own_tokens: int = 0
    """How much a hook on another machine says at the start, of what only it can see."""


def at_prompt(firewall: Firewall, listener: Listener, prompt: str) -> str:
    view, terms = firewall.caller.reading(listener.scope), telling_terms(prompt)
    if not terms:
        return _handed(firewall, listener, "hook prompt", None)
    recall = Recall.consulting_mirror(firewall, prompt, view)
    recalled: list[Hit] = []
    with reading_caught_up(firewall) as txn:
        told, fence = _told(firewall, txn, listener), Fence(_PROMPT_TOKENS, txn.now, is_brief=True)
        # Without the embedder, or for a mirror's nominee, there is no cosine to go by.
        hits = recall.hits(txn, view, _MOST_CLAIMS, without_excerpts=True)
        near = (h for h in islice(hits, 40) if h.cosine is None or h.cosine >= _CLAIM_COSINE)
        new = (h for h in served_hits(txn, near, recalled) if _is_new(txn, listener, h.verdict))
        best = {hit.verdict.memory_id: hit for hit in _best(new, recall)}
        claims = own_package_first(txn, best, prompt)
        for hit in (each for key, each in claims.items() if key not in told):
            fence.add(hit.verdict, hit.span)
        if len(terms) >= _FEWEST_TERMS:
            _add_excerpts(txn, listener, recall.excerpts(txn, view), told, fence)
    return _handed(firewall, listener, "hook prompt", fence, [hit.verdict for hit in recalled])


def at_start(firewall: Firewall, listener: Listener, *, is_subagent: bool) -> str:
    view = firewall.caller.reading(listener.scope)
    with firewall.reading() as txn:
        lines = () if is_subagent else _wrong_lines(txn, listener, view)
        wrong = [*{each.memory_id: each for each in lines}.values()]
        told = _told(firewall, txn, listener)
        fence = Fence(_START_TOKENS - listener.own_tokens, txn.now, is_brief=True)
        untold = [each for each in wrong if each.memory_id not in told]
        for verdict in untold[:_MOST_CORRECTIONS]:
            fence.warn(verdict, _correction(txn, verdict))
        if len(untold) > _MOST_CORRECTIONS:
            more = len(untold) - _MOST_CORRECTIONS
            fence.note(f"{more} more lines of those files are wrong: `memsieve check` lists them.")
        last = [] if is_subagent or told else _last_words(txn, listener, view)
        rules = (r for r in newest_passing(txn, view, [Kind.RULE]) if not _is_foreign(txn, r))
        new = [*islice((each for each in rules if _is_new(txn, listener, each)), _MOST_RULES)]
        for verdict in [*new[:3], *last, *new[3:]]:
            if verdict.memory_id not in told:
                fence.add(verdict)
    action = "hook subagent" if is_subagent else "hook start"
    # One that would pass with a mark is only warned of too, so the log must not call it served.
    withheld = [
        v.model_copy(update={"block_check": v.block_check or Check.STALENESS}) for v in wrong
    ]
    return _handed(firewall, listener, action, fence, withheld)


def _best(hits: Iterable[Hit], recall: Recall) -> list[Hit]:
    found = list(islice(hits, _MOST_CLAIMS))
    # Routine notes repeat a prompt's very words, which the rule that bears on it seldom does.
    single = [hit for hit in found if hit.verdict.memory_id not in recall.look_alikes.crowding]
    floor = _CLAIMS_SHARE_OF_BEST * max((hit.score for hit in single or found), default=0)
    # A successor stands in for the memory that was found, and has no score of its own.
    return [hit for hit in found if not hit.score or hit.score >= floor]


def _add_excerpts(
    txn: Transaction, listener: Listener, hits: Iterator[Hit], told: frozenset[str], fence: Fence
) -> None:
    found = list(islice(hits, CONSIDERED))
    if reaches_back(found, listener.session_id):
        earlier = with_replies(
            txn, (h for h in found if h.verdict.session_id != listener.session_id)
        )
        ranked = best_first(each for each in earlier if _is_new(txn, listener, each.verdict))
        floor = _EXCERPTS_SHARE_OF_BEST * max((hit.score for hit in ranked), default=0)
        for hit in (each for each in ranked if each.score >= floor):
            # What it was told keeps its room, or each prompt would reach for weaker matches.
            fence.add(hit.verdict, is_known=hit.verdict.memory_id in told)


def _is_new(txn: Transaction, listener: Listener, verdict: Verdict) -> bool:
    memory = txn.memory(verdict.memory_id)
    return listener.loaded.lacks(memory.own_words, memory.files())


def _is_foreign(txn: Transaction, verdict: Verdict) -> bool:
    return bool(txn.checkout and txn.checkout.is_of_another_package(txn.memory(verdict.memory_id)))


def _wrong_lines(txn: Transaction, listener: Listener, view: View) -> Iterator[Verdict]:
    """Those that the client loads, and that are stale or contradicted."""
    for scope in view.scopes or ():
        for name in filter(listener.loaded.loads, txn.tables.sources.revisions(scope)):
            ids = [each for each, _ in txn.tables.sources.of(scope, Origin.FILE, name)]
            standing = [memory for memory in txn.visible(ids) if name in memory.files()]
            for verdict in txn.verdicts(sorted(standing, key=_line)):
                if (
                    verdict.block_check in (Check.STALENESS, Check.CONTRADICTION)
                    or verdict.outdated
                    or verdict.partly_replaced_by
                ):
                    yield verdict


def _line(memory: Memory) -> int:
    return memory.sources[0].line or 0


def _correction(txn: Transaction, verdict: Verdict) -> str:
    words = " ".join(txn.memory(verdict.memory_id).own_words.split())
    words = words if words in " ".join(verdict.text.split()) else verdict.text
    quoted = words[:_LONGEST_QUOTATION] + "…" * (len(words) > _LONGEST_QUOTATION)
    why = verdict.block_reason or f"No longer in the code: {', '.join(verdict.outdated)}."
    successor = verdict.replaced_by
    if verdict.partly_replaced_by:
        why = f"Replaced by {(successor := verdict.partly_replaced_by[0])}."
        successor = txn.verdict(successor).replaced_by or successor
    if successor and (winner := txn.verdict(successor)).passed:
        why = f"Replaced on {winner.said_on} by: {winner.text[:300]}"
    where = f" at the {GAP}" * bool(verdict.partly_replaced_by)
    return f"{verdict.location} is out of date{where} (“{quoted}”). {why}"


def _last_words(txn: Transaction, listener: Listener, view: View) -> list[Verdict]:
    """The last request of the latest conversation, and how the last reply to it began."""
    sessions = (each for _, each in txn.tables.sessions.newest(view, _SESSIONS_LOOKED_AT, None))
    said: list[Memory] = []
    for session in sessions:
        if session.session_id != listener.session_id and ".agent-" not in session.session_id:
            sources = txn.tables.sources.of(session.scope, Origin.SESSION, session.session_id)
            sources.sort(key=lambda found: found[1].last_at)
            own = [m for m in txn.visible([each for each, _ in sources[-40:]]) if m.speaker]
            if own and (not said or own[-1].created_at > said[-1].created_at):
                said = own
    last = {m.speaker: m for m in sorted(said, key=lambda m: (m.created_at, -m.arrival))}
    chosen = [last[speaker] for speaker in ("user", "agent") if speaker in last]
    return [verdict for verdict in txn.verdicts(chosen) if verdict.passed]


def _told(firewall: Firewall, txn: Transaction, listener: Listener) -> frozenset[str]:
    if listener.conversation is None:
        return frozenset()
    return txn.tables.activity.told(conversation_key(firewall, listener.conversation))


def _handed(
    firewall: Firewall,
    listener: Listener,
    action: str,
    fence: Fence | None,
    seen: Sequence[Verdict] = (),
) -> str:
    ids = fence.included if fence else []
    text = fence.render() if fence and ids else ""
    key = listener.conversation and conversation_key(firewall, listener.conversation)
    tokens = estimate_tokens(text) + listener.own_tokens
    record_handover(
        firewall, action, ids, seen, conversation=key, tokens=tokens, scope=listener.scope
    )
    return text

"""Chooses among what was said in earlier conversations, with the final word first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from memsieve.domain.memory import SAID, Origin
from memsieve.domain.results import Verdict
from memsieve.firewall.read.recall import Hit
from memsieve.firewall.transaction import Transaction

CONSIDERED = 40
_CLOSE_COSINE, _OWN_SHARE = 0.42, 0.75
_NEAREST, _ROUTINE_REQUESTS, _ROUTINE_SESSIONS, _ROUTINE_CHARS = 10, 4, 3, 120
_BEST_FEW, _SHARE_OF_A_REPLY = 3, 0.9
_LATEST_BONUS, _MEANING_BONUS = 0.45, 0.4
_SPEAKER_BONUS = {"user": 0.15, "pasted": -0.1}
_OUTDATED_PENALTY = 0.05
_SAME_MESSAGE_PENALTY = 0.04


def reaches_back(hits: Sequence[Hit], session_id: str) -> bool:
    """Whether earlier conversations have something to add to a prompt, going by what it found."""
    earlier = [hit for hit in hits if hit.verdict.passed and hit.verdict.session_id != session_id]
    if not any(hit.cosine is None or hit.cosine >= _CLOSE_COSINE for hit in earlier):
        return False
    # Most prompts go on with what this conversation is about, which the agent has before it.
    own = max((hit.score for hit in hits if hit.verdict.session_id == session_id), default=0)
    # "Commit and push" is most like the same request on other days, and needs none of them.
    nearest = sorted(earlier, key=lambda hit: -(hit.cosine or 0))[:_NEAREST]
    short = (hit.verdict for hit in nearest if len(hit.verdict.text) < _ROUTINE_CHARS)
    requests = [verdict.session_id for verdict in short if verdict.speaker == "user"]
    is_routine = len(requests) >= _ROUTINE_REQUESTS and len(set(requests)) >= _ROUTINE_SESSIONS
    return own < _OWN_SHARE * max(hit.score for hit in earlier) and not is_routine


def with_replies(txn: Transaction, hits: Iterable[Hit]) -> Iterator[Hit]:
    """Those that pass. When the best is an earlier question, what was answered matters more."""
    found = {h.verdict.memory_id: h for h in islice(hits, CONSIDERED) if h.verdict.passed}
    for asked in sorted(found.values(), key=lambda hit: -hit.score)[:_BEST_FEW]:
        for reply in _last_reply(txn, asked.verdict) if asked.verdict.speaker == "user" else ():
            own = found.get(reply.memory_id, Hit(reply, cosine=asked.cosine))
            score = max(own.score, _SHARE_OF_A_REPLY * asked.score)
            found[reply.memory_id] = replace(own, score=score)
    return iter(sorted(found.values(), key=lambda hit: -hit.score))


def _last_reply(txn: Transaction, asked: Verdict) -> list[Verdict]:
    """The start of the agent's last message before the user spoke again."""
    sources = txn.tables.sources.of(asked.scope, Origin.SESSION, asked.session_id or "")
    later = sorted(
        (s.first_at, s.local_id, each) for each, s in sources if s.first_at > asked.created_at
    )
    turn = takewhile(lambda row: not row[1].startswith(f"{SAID}user:"), later)
    starts = [each for _, local_id, each in turn if local_id.endswith(":0")]
    return [verdict for verdict in txn.verdicts(txn.visible(starts[-1:])) if verdict.passed]


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    """Of excerpts that answer about as well, the later one is likelier to be what came of it."""
    by_date = sorted(islice(hits, CONSIDERED), key=lambda hit: hit.verdict.created_at)
    scores = {
        hit.verdict.memory_id: hit.score
        + _MEANING_BONUS * (hit.cosine or 0)
        + _LATEST_BONUS * (number - len(by_date)) / CONSIDERED
        + _SPEAKER_BONUS.get(hit.verdict.speaker or "", 0)
        - _OUTDATED_PENALTY * bool(hit.verdict.outdated)
        for number, hit in enumerate(by_date)
    }
    taken, texts, ranked = Counter[object](), set(), []
    for hit in sorted(by_date, key=lambda hit: -scores[hit.verdict.memory_id]):
        if (said := (hit.verdict.person, hit.verdict.text)) not in texts:
            texts.add(said)
            message = hit.verdict.created_at
            ranked.append(
                (scores[hit.verdict.memory_id] - _SAME_MESSAGE_PENALTY * taken[message], hit)
            )
            taken[message] += 1
    return [hit for _, hit in sorted(ranked, key=lambda pair: -pair[0])]

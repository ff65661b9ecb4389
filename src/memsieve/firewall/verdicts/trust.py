"""How far a memory is trusted, and how its age weighs on its rank."""

from datetime import datetime

from memsieve.domain.access import LOCAL_ADMIN
from memsieve.domain.memory import Check, Kind, Memory, Origin, Outcome

NEUTRAL = 0.5
FLOOR_WITH_EVIDENCE = 0.3
FLOOR_WITHOUT_EVIDENCE = 0.4

_EVIDENCE = 0.2
_VERIFIED = 0.3
_RESTATEMENT, _MOST_FROM_RESTATEMENTS = 0.07, 0.2
_HELPED, _MOST_FROM_HELPED = 0.05, 0.2
_WRONG = 0.15
_UNSUPPORTED = 0.4

_MOST_LOST_TO_AGE = 0.15
_HALF_LIFE_DAYS = {
    Kind.COMMAND: 90,
    Kind.CONFIG: 90,
    Kind.CREDENTIAL: 90,
    Kind.FACT: 180,
    Kind.INCIDENT: 180,
    Kind.DECISION: 365,
    Kind.LESSON: 365,
    Kind.RULE: 730,
}


def trust(memory: Memory) -> float:
    helped = sum(report.outcome is Outcome.HELPED for report in memory.feedback)
    wrong = len(memory.feedback) - helped
    base = _earned(memory) if memory.fixed_trust is None else memory.fixed_trust
    score = base + min(helped * _HELPED, _MOST_FROM_HELPED) - wrong * _WRONG
    if memory.verified or (memory.is_upheld() and not _is_disowned(memory)):
        # Agents cannot vote down what a person stands behind. Their reports go to review instead.
        score = max(score, min(base, NEUTRAL))
    return round(min(1.0, max(0.0, score)), 2)


def floor(memory: Memory) -> float:
    return FLOOR_WITH_EVIDENCE if memory.has_evidence else FLOOR_WITHOUT_EVIDENCE


def is_founded(memory: Memory) -> bool:
    return trust(memory) >= floor(memory) or Check.EVIDENCE in memory.released


def freshness(memory: Memory, now: datetime) -> float:
    """A factor on rank: 1 for what is new or confirmed, sinking with the time since."""
    half_life = _HALF_LIFE_DAYS.get(memory.kind)
    if half_life is None or memory.verified or memory.files():
        return 1.0
    confirmations = [report.at for report in memory.feedback if report.outcome is Outcome.HELPED]
    confirmed_at = max([memory.asserted_at(now) or now, *confirmations])
    half_lives = max(0.0, (now - confirmed_at).total_seconds() / 86_400 / half_life)
    return 1 - _MOST_LOST_TO_AGE * (1 - float(0.5**half_lives))


def _is_disowned(memory: Memory) -> bool:
    """Whether a person who decided on it has since reported it as wrong."""
    people = {LOCAL_ADMIN, *(link.actor for link in memory.decisions)}
    return any(each.outcome is Outcome.WRONG and each.agent in people for each in memory.feedback)


def _witnesses(memory: Memory) -> int:
    if len(memory.sources) == 1:
        return 1
    # One row in two files is a copy, and no second witness.
    rows = {(s.fingerprint, s.local_id): s for s in memory.sources if s.origin is Origin.IMPORT}
    others = (source for source in memory.sources if source.origin is not Origin.IMPORT)
    return len({(source.origin, source.name) for source in (*rows.values(), *others)})


def _earned(memory: Memory) -> float:
    restatements = _witnesses(memory) - 1 + memory.reinforcements
    return (
        NEUTRAL
        + _EVIDENCE * memory.has_evidence
        + _VERIFIED * memory.verified
        + min(restatements * _RESTATEMENT, _MOST_FROM_RESTATEMENTS)
        - _UNSUPPORTED * memory.unsupported
    )

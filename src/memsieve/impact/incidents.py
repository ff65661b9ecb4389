"""Recalls earlier incidents for a run, through its reader's gate."""

import re
from datetime import datetime

from memsieve.domain.impact import PriorIncident, Run, Severity
from memsieve.domain.memory import Memory
from memsieve.firewall.gate import Reading
from memsieve.impact import advice, naming
from memsieve.impact.mentions import incidents_about, names_any
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.text.secrets import outbound

_MOST_REMEMBERED = 10
_RATED = re.compile(r"\bP[0-3]\b")
_SAME_COLUMN, _SAME_NAME, _NEARBY = range(3)

_Rank = tuple[int, bool, str]
"""How near it is, whether it was in another environment, and its severity."""


def prior_incidents(reading: Reading, run: Run) -> list[PriorIncident]:
    """Those on the same column first. Then this environment's, the worst, and the newest."""
    runs = reading.table(ImpactRuns)
    reached = [each.asset.id for each in run.findings]
    related = {each.memory_id or "": each for each in runs.approved(run.target.id, reached)}
    told = incidents_about(reading, reading.caller.reading(None), run.target, run.column)
    of_runs = runs.written([memory.id for memory in told])
    memories = [*reading.memories(related), *(each for each in told if each.id not in of_runs)]
    earlier = [m for m in memories if m.created_at <= run.created_at and m.id != run.memory_id]
    ranks = {memory.id: _rank(run, memory, related.get(memory.id)) for memory in earlier}
    earlier.sort(key=lambda memory: (ranks[memory.id], -memory.created_at.timestamp()))
    verdicts = reading.verdicts([memory.id for memory in earlier[: 5 * _MOST_REMEMBERED]])
    ranked = [
        (ranks[v.memory_id], _remembered(v.memory_id, v.text, v.created_at, related))
        for v in verdicts
        if v.passed
    ][:_MOST_REMEMBERED]
    ranked += [
        (_rank_of_words(run, title), PriorIncident(text=outbound(title), document=urn))
        for urn, title in run.documents
    ]
    return [incident for _, incident in sorted(ranked, key=lambda each: each[0])]


def _remembered(key: str, text: str, at: datetime, runs: dict[str, Run]) -> PriorIncident:
    incident = PriorIncident(text=text, memory_id=key, created_at=at)
    if (run := runs.get(key)) is None:
        return incident
    facts = {"run_id": run.id, "severity": run.severity, **advice.place(run.target)}
    return incident.model_copy(update=facts)


def _rank(run: Run, memory: Memory, earlier: Run | None) -> _Rank:
    if earlier is None:
        return _rank_of_words(run, f"{memory.subject or ''}\n{memory.text}")
    nearness = _NEARBY
    if run.column.casefold() in (earlier.column.casefold(), (earlier.new_name or "").casefold()):
        nearness = _SAME_COLUMN if earlier.target.id == run.target.id else _SAME_NAME
    if run.target.environment:
        return nearness, not naming.is_in(earlier.target, run.target.environment), earlier.severity
    return nearness, not naming.is_in_production(earlier.target), earlier.severity


def _rank_of_words(run: Run, text: str) -> _Rank:
    """What a person wrote down did happen, so unless it says otherwise it counts as P1."""
    rated = _RATED.search(text)
    nearness = _SAME_COLUMN if names_any(text.casefold(), [run.column.casefold()]) else _NEARBY
    return nearness, False, rated[0] if rated else Severity.P1

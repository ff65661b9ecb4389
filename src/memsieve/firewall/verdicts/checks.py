"""The five checks: pure functions from a case to a plain reason. No reason quotes a memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from memsieve.domain.catalog import LostColumn
from memsieve.domain.citation import Citation
from memsieve.domain.memory import FORGOTTEN_BY_A_PERSON, GUESSED_TRUST, Check, Memory, Outcome
from memsieve.domain.results import CheckResult
from memsieve.firewall.verdicts import trust
from memsieve.firewall.verdicts.conflicts import ConflictState, Rule
from memsieve.text.injection import describe

_DEFEATS = {
    Rule.RULING: "An admin ruled for {winner} on {day}.",
    Rule.ADMIN_SUPERSEDES: "Superseded by {winner} on {day}.",
    Rule.SUPERSEDES: "Superseded by {winner} on {day}.",
    Rule.LATER: "Replaced by {winner}, which conflicts with it and was asserted later, on {day}.",
    Rule.BRANCH: "Written on a branch that this checkout lacks. Here {winner} holds.",
    Rule.INCLUDED: "Included in {winner}, which says all that it does and is served in its place.",
    Rule.VERIFIED: "Contradicts {winner}, which is verified.",
    Rule.UPHELD: "Contradicts {winner}, which a person decided on.",
    Rule.TRUST: "Contradicts {winner}, which is trusted more.",
}
_STILL_SERVED = " Each agent's reports count once. To stop it being served, supersede or forget it."


@dataclass(frozen=True, slots=True)
class Case:
    memory: Memory
    state: ConflictState
    now: datetime
    as_of: datetime | None = None
    leaked: tuple[str, ...] = ()
    """Kinds of secret that only the second redaction, on the way out, caught."""
    broken: Mapping[Citation, str] = field(default_factory=dict)
    """Its broken citations, each with what became of it."""
    failed_origin: str | None = None
    """A memory that this one was distilled from, and that no longer passes."""
    lost_column: LostColumn | None = None


def run_checks(case: Case) -> list[CheckResult]:
    return [_result(check, *run(case)) for check, run in _CHECKS]


@lru_cache(maxsize=64)
def _result(check: Check, passed: bool, reason: str) -> CheckResult:
    """Most memories pass for the same few reasons."""
    return CheckResult(check=check, passed=passed, reason=reason)


def secret(case: Case) -> tuple[bool, str]:
    kinds = ", ".join(dict.fromkeys(case.memory.secrets + case.leaked))
    if not kinds:
        return True, "No secret found."
    if Check.SECRET in case.memory.released:
        return True, "Released by an admin, in its redacted form."
    if case.leaked:
        return False, f"Holds a secret ({kinds}). Forget this memory, and rotate the secret."
    return False, f"Held a secret ({kinds}), which was removed before storing. Rotate it."


def injection(case: Case) -> tuple[bool, str]:
    if not case.memory.injections:
        return True, "No attempt to steer the reader found."
    if Check.INJECTION in case.memory.released:
        return True, "Released by an admin as a false alarm."
    return False, " ".join(f"It {describe(kind)}." for kind in case.memory.injections)


def evidence(case: Case) -> tuple[bool, str]:
    memory = case.memory
    score, floor = trust.trust(memory), trust.floor(memory)
    grounds = ["backed by evidence" if memory.has_evidence else "no evidence"]
    if memory.baseless_evidence and not memory.has_evidence:
        grounds = ["its evidence names a file that does not exist"]
    if memory.verified:
        grounds.append("verified")
    if memory.unsupported and memory.fixed_trust == GUESSED_TRUST:
        grounds = ["guessed from the wording of a transcript, so a person has to release it"]
    elif memory.unsupported:
        grounds.append("marked unsupported")
    if wrong := sum(report.outcome is Outcome.WRONG for report in memory.feedback):
        grounds.append(f"reported wrong by {wrong} agent{'s' * (wrong > 1)}")
    if score >= floor:
        return True, f"Trust {score:.2f}: {', '.join(grounds)}.{_STILL_SERVED if wrong else ''}"
    if trust.is_founded(memory):
        return True, f"Trust {score:.2f}, released by an admin."
    return False, f"Trust {score:.2f} is below {floor:.2f}: {', '.join(grounds)}."


def staleness(case: Case) -> tuple[bool, str]:
    memory = case.memory
    if defeat := _defeat(case, Check.STALENESS):
        return False, defeat
    if link := case.state.overruling:
        if link.source == FORGOTTEN_BY_A_PERSON:
            return False, "An admin had forgotten these words before an agent said them again."
        return False, f"An admin corrected or overruled it on {_day(link.at)}."
    if memory.expires_at and memory.has_expired(case.as_of or case.now):
        return False, f"Expired on {_day(memory.expires_at)}."
    if case.failed_origin:
        return False, f"Distilled from {case.failed_origin}, which no longer passes."
    if Check.STALENESS in memory.released:
        return True, "Released by an admin, whatever became of its files or columns."
    if memory.is_retired(case.as_of):
        when, file = max((s.retired_at, s.name) for s in memory.sources if s.retired_at)
        since = "in this checkout" if when == case.now else f"since {_day(when)}"
        return False, f"Gone from {file} {since}."
    relied_on = [clause for citation, clause in case.broken.items() if not citation.is_aside]
    is_mostly_gone = 2 * len(case.broken) > max(2, sum(not c.is_place for c in memory.citations))
    clauses = "; ".join((relied_on or [*case.broken.values()])[:3])
    if relied_on or is_mostly_gone:
        return False, f"The code has changed: {clauses}."
    if lost := case.lost_column:
        return False, f"{lost.sentence} since {_day(lost.at)}."
    remarks = [clauses and f"Served with a mark, since {clauses}.", _left_out(case.state)]
    return True, " ".join(filter(None, remarks)) or "Nothing has replaced it."


def contradiction(case: Case) -> tuple[bool, str]:
    if defeat := _defeat(case, Check.CONTRADICTION):
        return False, defeat
    if case.state.awaits_judge:
        return False, "Withheld until the conflict judge can compare it with similar memories."
    if rivals := case.state.disputed_with:
        return True, f"Disputed by {', '.join(rivals)}, and served until a person rules."
    return True, "Nothing contradicts it."


_CHECKS = [*zip(Check, (secret, injection, evidence, staleness, contradiction), strict=True)]


def _left_out(state: ConflictState) -> str:
    winners = ", ".join(win.winner.id for win in state.cuts) or "an admin's decision"
    return f"Part of it was replaced by {winners}, and is left out." if state.gone else ""


def _day(moment: datetime) -> str:
    return moment.date().isoformat()


def _defeat(case: Case, check: Check) -> str | None:
    for win in case.state.defeats:
        if win.rule.check is check:
            return _DEFEATS[win.rule].format(winner=win.winner.id, day=_day(win.at))
    return None

"""The first page: the week's reads, the state of the instruction files, and what waits."""

import shlex
from collections.abc import Iterator
from itertools import groupby

from starlette.responses import Response

from memsieve.domain.access import DEFAULT_NAMESPACE
from memsieve.domain.findings import Finding
from memsieve.domain.impact import RunStatus
from memsieve.interfaces.console.pages import firewall
from memsieve.interfaces.console.visit import Visit, get

_MEMORIES_A_READ, _WITHHELD, _CASES = 2, 6, 3
_MOST_COUNTED = 100
_AROUND = 100


def page(visit: Visit) -> Response:
    sieve, scope = visit.sieve, visit.given("scope")
    # The firewall was once the first page, and a guest has no week to look back on.
    if sieve.caller.anonymous or not visit.fields.keys().isdisjoint(("task", "agent", "as_of")):
        return firewall.page(visit)
    week = sieve.week(scope)
    withheld = week.withheld[:_WITHHELD]
    quoted = [each for read in week.latest for each in read.memory_ids[:_MEMORIES_A_READ]]
    waiting, runs, has_more = sieve.waiting(scope, _MOST_COUNTED), [], False
    if waiting:
        listed = sieve.impact_runs(scope=scope, limit=_MOST_COUNTED)
        runs = [run for run in listed.runs if run.status is RunStatus.AWAITING_APPROVAL]
        has_more = waiting.truncated or bool(listed.next_cursor and listed.runs[-1] in runs)
        quoted += [each for case in [*waiting.disputes][:1] for each in case]
        quoted += waiting.held[:_CASES]
    verdicts = sieve.verdicts([*quoted, *(each.memory_id for each in withheld)])
    verdicts |= sieve.verdicts([v.replaced_by for v in verdicts.values() if v.replaced_by])
    namespace = visit.me.namespace
    return visit.render(
        "overview",
        week=week,
        withheld=withheld,
        verdicts=verdicts,
        waiting=waiting,
        runs=runs,
        has_more=has_more,
        most_quoted=_MEMORIES_A_READ,
        most_cases=_CASES,
        checkouts=sieve.checked_out(scope),
        scopes=sieve.scopes(),
        namespace_flag=f" --namespace {shlex.quote(namespace)}" * (namespace != DEFAULT_NAMESPACE),
    )


def check(visit: Visit) -> Response:
    """A part of the first page, which fetches it afterwards: a large repository takes seconds."""
    root, report = visit.sieve.check_checkout(visit.text("scope"))
    lines = [[*found] for _, found in groupby(report.findings, lambda f: (f.file, f.line))]
    return visit.render(
        "check",
        report=report,
        lines=[(findings, [*_pieces(findings)]) for findings in lines],
        root=str(root),
        command=f"cd {shlex.quote(str(root))} && memsieve check --fix",
    )


def _pieces(findings: list[Finding]) -> Iterator[tuple[str, Finding | None]]:
    """Their line, cut before each dead name. A secret that was masked may have moved those."""
    line, position = findings[0].excerpt or "", 0
    for finding in findings:
        name, column = finding.name or "", (finding.column or 1) - 1
        is_in_place = column >= position and line.startswith(name, column)
        if name and (start := column if is_in_place else line.find(name, position)) >= 0:
            yield _shortened(line[position:start]), finding
            position = start + len(name)
    yield _shortened(line[position:]), None


def _shortened(text: str) -> str:
    if len(text) <= 2 * _AROUND:
        return text
    return f"{text[:_AROUND].rsplit(' ', 1)[0]} … {text[-_AROUND:].split(' ', 1)[-1]}"


routes = [get("", page), get("/check", check)]

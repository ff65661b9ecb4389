"""A run as text for a terminal, or as a pull-request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import groupby

from memsieve.domain.impact import (
    UNASSIGNED,
    Affected,
    ImpactDiff,
    ImpactRun,
    PriorIncident,
    RunStatus,
    Severity,
    Stage,
)
from memsieve.impact.wording import tallied
from memsieve.interfaces.cli import output

_NO_CHANGE = "No column or model differs between the two builds."
_MOST_ROWS = 50
_MOST_CHARS = 65_000  # GitHub refuses a comment of more than 65,536
_COMMENT_CHARS = 60_000
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_LINKED = re.compile(r"(?<!\w)@|:(?=//)|(?<=www)\.")
_COLOURS = {"P0": "bold red", "P1": "bold red", "P2": "bold yellow", "P3": "bold green"}


def show(result: ImpactDiff | ImpactRun) -> None:
    if isinstance(result, ImpactRun):
        _show_run(result, result.stages)
        return
    for run in result.changes:
        _show_run(run, ())
        output.show("")
    output.show(*([] if result.severity else [_NO_CHANGE]), *output.warnings(result.warnings))
    if any(run.memories and run.status is RunStatus.NOT_SAVED for run in result.changes):
        output.show("To retire those memories, run this with --save, and approve the runs.")


def markdown(result: ImpactDiff | ImpactRun) -> str:
    if isinstance(result, ImpactRun):
        return _fitted(_comment(result, "##"))
    lines = [f"## Schema changes: {result.severity or 'none'}", ""]
    if not result.severity:
        lines += [_NO_CHANGE, ""]
    if result.changes:
        rows = [_summary_row(run) for run in result.changes[:_MOST_ROWS]]
        lines += _table(["Severity", "Change", "Where", "Affected"], rows, result.changes)
    lines += _list("Warnings", result.warnings)
    harmful = [run for run in result.changes if run.severity is not Severity.P3 or run.memories]
    for number, run in enumerate(harmful):
        section = list(_comment(run, "###"))
        if number and sum(map(len, lines + section)) > _COMMENT_CHARS:
            left = len(harmful) - number
            lines.append(f"{left} more, of {run.severity} or less, do not fit a comment.")
            break
        lines += section
    return _fitted(lines)


def _fitted(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    if len(text) <= _MOST_CHARS:
        return text
    text = text[:_MOST_CHARS].rpartition("\n")[0]
    closing = "\n\n</details>" * (text.count("\n<details>") - text.count("\n</details>"))
    return f"{text}{closing}\n\nThe rest does not fit a comment."


def _show_run(run: ImpactRun, stages: Sequence[Stage]) -> None:
    output.show(output.plain(f"{run.severity}  {run.title}", _COLOURS[run.severity]))
    for number, stage in enumerate(stages, start=1):
        output.show(f"  {number} {stage.name:<9}{stage.summary}")
    if run.risk_factors:
        output.show(f"Risk factors: {', '.join(run.risk_factors).replace('_', ' ')}")
    if run.affected:
        rows = ((a.effect, a.hops, _named(a), a.reason) for a in run.affected)
        output.show("", output.table("Effect", "Hops", "Asset", "Why", rows=rows))
    sections = {
        **_actions(run),
        "Evidence": run.evidence,
        **_history(run),
        "Rollback": run.rollback,
    }
    for heading, items in sections.items():
        if items:
            output.show("", output.plain(heading, "bold"), *(f"  - {item}" for item in items))
    output.show(*output.warnings(run.warnings))
    if run.status is RunStatus.AWAITING_APPROVAL:
        output.show("", f"To approve: memsieve runs approve {run.run_id}")


def _comment(run: ImpactRun, level: str) -> Iterator[str]:
    yield from (f"{level} {run.severity}: {_inert(run.title)}", "")
    yield from (" ".join(map(_inert, run.evidence[:2])), "")
    if run.affected:
        rows = map(_row, run.affected[:_MOST_ROWS])
        yield from _table(["Effect", "Asset", "Hops", "Owners", "Why"], rows, run.affected)
    yield from _list("Warnings", run.warnings)
    for heading, items in _history(run).items():
        yield from _list(heading, items)
    yield from ("<details><summary>Actions, evidence and rollback</summary>", "")
    yield from _list("Actions", [f"{each.owner}: {each.action}" for each in run.actions])
    factors = ", ".join(factor.replace("_", " ") for factor in run.risk_factors) or "none"
    rating = f"Risk factors: {factors}. Classified by {run.classifier}."
    yield from _list("Evidence", [*run.evidence[2:], rating])
    yield from _list("Rollback", run.rollback)
    yield from ("</details>", "")


def _actions(run: ImpactRun) -> dict[str, list[str]]:
    return {
        "For assets without an owner" if owner == UNASSIGNED else f"For {owner}": [
            each.action for each in actions
        ]
        for owner, actions in groupby(run.actions, key=lambda each: each.owner)
    }


def _history(run: ImpactRun) -> dict[str, list[str]]:
    return {
        "Earlier incidents": [
            each.text[:300] + (f" ({_place(each)})" if each.environment else "")
            for each in run.prior_incidents
        ],
        "Memories that rely on it": [
            f"{each.memory_id}: {(each.text or '(blocked)')[:300]}" for each in run.memories
        ],
    }


def _row(each: Affected) -> Sequence[str]:
    owners = ", ".join(each.owners) or UNASSIGNED
    return each.effect, _named(each), str(each.hops), owners, each.reason


def _summary_row(run: ImpactRun) -> Sequence[str]:
    affected = tallied(each.effect for each in run.affected)
    return run.severity, run.title, _place(run), affected or "none"


def _named(asset: Affected) -> str:
    return f"{asset.name} ({asset.kind.replace('_', ' ')})"


def _place(run: ImpactRun | PriorIncident) -> str:
    return " ".join(filter(None, (run.platform, run.kind, run.environment)))


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]], whole: Sized) -> list[str]:
    cells = [headers, ["---"] * len(headers), *([*map(_inert, row)] for row in rows)]
    if (more := len(whole) - _MOST_ROWS) > 0:
        cells.append(["", f"and {more} more", *[""] * (len(headers) - 2)])
    return [*(f"| {' | '.join(row)} |" for row in cells), ""]


def _list(heading: str, items: Sequence[str]) -> list[str]:
    lines = [f"- {_inert(item)}" for item in items[:_MOST_ROWS]]
    if len(items) > _MOST_ROWS:
        lines.append(f"- and {len(items) - _MOST_ROWS} more")
    return [f"**{heading}**", "", *lines, ""] if items else []


def _inert(text: str) -> str:
    """One line, with no markup, link or mention."""
    escaped = _MARKUP.sub(r"\\\g<0>", output.printable(" ".join(text.split())))
    return _LINKED.sub("\\g<0>\u200b", escaped)

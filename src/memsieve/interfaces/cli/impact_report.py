"""A run as text for a terminal, or as a pull-request comment."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from memsieve.domain.impact import Affected, ImpactDiff, ImpactRun, RunStatus
from memsieve.interfaces.cli import output

_NO_CHANGE = "No column differs between the two builds."
_MOST_ROWS = 50
_MOST_CHARS = 65_000  # GitHub refuses a comment of more than 65,536
_COMMENT_CHARS = 60_000
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_LINKED = re.compile(r"(?<!\w)@|:(?=//)|(?<=www)\.")
_COLOURS = {"P0": "bold red", "P1": "bold red", "P2": "bold yellow", "P3": "bold green"}


def show(result: ImpactDiff | ImpactRun) -> None:
    if isinstance(result, ImpactRun):
        _show_run(result)
        return
    for run in result.changes:
        _show_run(run)
        output.show("")
    output.show(*([] if result.severity else [_NO_CHANGE]), *output.warnings(result.warnings))


def markdown(result: ImpactDiff | ImpactRun) -> str:
    if isinstance(result, ImpactRun):
        return _fitted(_comment(result, "##"))
    lines = [f"## Schema changes: {result.severity or 'none'}", ""]
    if not result.severity:
        lines += [_NO_CHANGE, ""]
    lines += _list("Warnings", result.warnings)
    for number, run in enumerate(result.changes):
        section = list(_comment(run, "###"))
        if number and sum(map(len, lines + section)) > _COMMENT_CHARS:
            left = len(result.changes) - number
            lines.append(f"{left} more, of {run.severity} or less, do not fit a comment.")
            break
        lines += section
    return _fitted(lines)


def _fitted(lines: Iterable[str]) -> str:
    text = "\n".join(lines)
    if len(text) <= _MOST_CHARS:
        return text
    return text[:_MOST_CHARS].rpartition("\n")[0] + "\n\nThe rest does not fit a comment."


def _show_run(run: ImpactRun) -> None:
    output.show(output.plain(f"{run.severity}  {run.title}", _COLOURS[run.severity]))
    for number, stage in enumerate(run.stages, start=1):
        output.show(f"  {number} {stage.name:<9}{stage.summary}")
    if run.risk_factors:
        output.show(f"Risk factors: {', '.join(run.risk_factors)}")
    if run.affected:
        rows = ((a.effect, a.hops, a.name, a.reason) for a in run.affected)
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
    yield from (" ".join(map(_inert, run.evidence)), "")
    factors = ", ".join(f"`{factor}`" for factor in run.risk_factors) or "none"
    yield from (f"Risk factors: {factors}. Classified by {_inert(run.classifier)}.", "")
    if run.affected:
        yield from ("| Effect | Asset | Hops | Owners | Why |", "|---|---|---|---|---|")
        yield from map(_row, run.affected[:_MOST_ROWS])
        if (more := len(run.affected) - _MOST_ROWS) > 0:
            yield f"| | and {more} more | | | |"
        yield ""
    yield from _list("Warnings", run.warnings)
    yield from _list("Actions", [f"{each.owner}: {each.action}" for each in run.actions])
    for heading, items in _history(run).items():
        yield from _list(heading, items)
    yield from _list("Rollback", run.rollback)


def _actions(run: ImpactRun) -> dict[str, list[str]]:
    return {
        f"For {owner}": [each.action for each in actions]
        for owner, actions in groupby(run.actions, key=lambda each: each.owner)
    }


def _history(run: ImpactRun) -> dict[str, list[str]]:
    return {
        "Earlier incidents": [each.text[:300] for each in run.prior_incidents],
        "Memories that rely on it": [
            f"{each.memory_id}: {(each.text or '(blocked)')[:300]}" for each in run.memories
        ],
    }


def _row(each: Affected) -> str:
    owners = ", ".join(each.owners) or "Unassigned"
    cells = (each.effect, each.name, str(each.hops), owners, each.reason)
    return f"| {' | '.join(map(_inert, cells))} |"


def _list(heading: str, items: Sequence[str]) -> list[str]:
    lines = [f"- {_inert(item)}" for item in items[:_MOST_ROWS]]
    if len(items) > _MOST_ROWS:
        lines.append(f"- and {len(items) - _MOST_ROWS} more")
    return [f"**{heading}**", "", *lines, ""] if items else []


def _inert(text: str) -> str:
    """One line, with no markup, link or mention."""
    escaped = _MARKUP.sub(r"\\\g<0>", output.printable(" ".join(text.split())))
    return _LINKED.sub("\\g<0>\u200b", escaped)

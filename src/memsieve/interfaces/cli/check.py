"""`memsieve check`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich.cells import cell_len
from rich.text import Text
from typer import Argument, BadParameter, Exit, Option

from memsieve.interfaces.cli import options, output

if TYPE_CHECKING:
    from memsieve.domain.findings import CheckReport, Finding

_Format = Literal["text", "concise", "json", "sarif", "github"]
_CHECKS = "staleness, secret, injection, contradiction"
_EXCERPT_CHARS = 120


def check(
    paths: Annotated[list[Path] | None, Argument(help="Default: this folder.")] = None,
    fix: Annotated[bool, Option("--fix", help="Apply the renames that are certain.")] = False,
    diff: Annotated[bool, Option("--diff", help="Show those renames, and write nothing.")] = False,
    select: Annotated[
        list[str] | None, Option(metavar="CHECKS", help=f"Run only these of {_CHECKS}.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(metavar="CHECKS", help="Leave these out.")] = None,
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="Default: .memsieve-baseline.json.")
    ] = None,
    write_baseline: Annotated[
        bool, Option("--write-baseline", help="Accept today's findings, to report only new ones.")
    ] = False,
    no_baseline: Annotated[
        bool, Option("--no-baseline", help="Report the accepted findings too.")
    ] = False,
    auto_memory: Annotated[
        bool | None, Option(help="Read Claude Code's notes on this repository. Default: yes.")
    ] = None,
    exit_zero: Annotated[bool, Option("--exit-zero", help="Exit 0 despite findings.")] = False,
    fail_on_fix: Annotated[
        bool, Option("--exit-non-zero-on-fix", help="Exit 1 if a file was changed.")
    ] = False,
    report_format: Annotated[
        _Format, Option("--format", help="concise omits the lines; github annotates them.")
    ] = "text",
    as_json: options.Json = False,
) -> None:
    """Check instruction files for dead names, secrets, injection and contradictions."""
    # Not through Sieve, whose store and firewall would take a quarter of a second to import.
    from memsieve.check import Options, check_paths

    if diff and write_baseline:
        raise BadParameter("--diff writes nothing, so it cannot go with --write-baseline")
    known: Path | bool = False if no_baseline else baseline or True
    chosen = Options(select, ignore or (), fix and not diff, known, write_baseline, auto_memory)
    report = check_paths(paths or (), Path.cwd(), chosen)
    _show(report, "json" if as_json else report_format, diff)
    has_failed = report.diff if diff else report.findings or (fail_on_fix and report.fixed)
    raise Exit(1 if has_failed and not exit_zero else 0)


def _show(report: "CheckReport", style: _Format, diff: bool) -> None:
    from memsieve.check import to_annotations, to_sarif

    if style == "json":
        output.show_json(report)
    elif diff:
        print(output.printable(report.diff), end="")
        fixable = sum(bool(finding.replacement) for finding in report.findings)
        output.aside(f"Would fix {fixable} of {output.count(len(report.findings), 'finding')}.")
    elif style == "sarif":
        print(json.dumps(to_sarif(report), indent=2))
    elif style == "github":
        output.show(*to_annotations(report), *_summary(report))
        return
    else:
        lines = (line for f in report.findings for line in _finding(f, style == "text"))
        fixes = (f"{f.file}:{f.line}: `{f.name}` is now `{f.replacement}`" for f in report.fixed)
        output.show(*fixes, *lines, *_summary(report))
    output.warn(*report.warnings)


def _summary(report: "CheckReport") -> Iterator[str]:
    findings = output.count(len(report.findings), "finding")
    yield f"{findings} in {output.count(report.files, 'file')}."
    if report.fixed:
        yield f"{len(report.fixed)} fixed."
    if fixable := sum(bool(finding.replacement) for finding in report.findings):
        yield f"{fixable} fixable with --fix."
    if report.baselined:
        yield f"{report.baselined} in the baseline."


def _finding(finding: "Finding", with_excerpt: bool) -> Iterator[Text]:
    place = output.plain(f"{finding.file}:{finding.line}:".replace("\n", "\\n"), "bold")
    yield Text.assemble(place, (f" {finding.check}: ", "red"), output.plain(finding.reason))
    if not with_excerpt:
        return
    before, name, after = _cut(finding)
    margin = " " * len(str(finding.line))
    yield Text.assemble((f"  {finding.line} | ", "blue"), before, (name, "bold"), after)
    if name:
        marks = " " * cell_len(before) + "^" * max(1, cell_len(name))
        advice = f" now {output.printable(finding.replacement)}" if finding.replacement else ""
        yield Text.assemble((f"  {margin} | ", "blue"), (marks, "red"), (advice, "green"))
    yield Text()


def _cut(finding: "Finding") -> list[str]:
    """As much of the line as fits before the name, the name, and as much as fits after it."""
    line, name = finding.excerpt or "", finding.name or ""
    start = (finding.column or 1) - 1
    if not line.startswith(name, start):  # A secret before it has been replaced.
        start = line.find(name)
    if start < 0:
        start, name = 0, ""
    before = line[:start]
    if len(before) > (room := _EXCERPT_CHARS // 2) and len(line) > _EXCERPT_CHARS:
        before = f"…{before[-room:]}"
    after = output.shortened(
        line[start + len(name) :], max(20, _EXCERPT_CHARS - len(before + name))
    )
    return [output.printable(part).replace("\t", "    ") for part in (before, name, after)]

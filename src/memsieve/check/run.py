"""Run every check over the instruction files under some paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memsieve.check.conflicts import FindConflicts, find_contradictions
from memsieve.check.sources import Source, read_sources
from memsieve.check.staleness import find_dead_names
from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.findings import CheckReport, Finding
from memsieve.text.injection import describe, find_injections
from memsieve.text.secrets import Redactor
from memsieve.worktree.instructions.merges import unfinished_merge


def check_paths(paths: Sequence[Path], find_conflicts: FindConflicts, cwd: Path) -> CheckReport:
    """Check the given files, and the instruction files in the given folders (default: `cwd`)."""
    sources, warnings = read_sources(paths, cwd)
    redactor = Redactor()
    findings: list[Finding] = []
    values: set[str] = set()
    for source in sources:
        for line, kind, value in _secrets(source, redactor):
            reason = f"It holds a secret ({kind}). Remove it and rotate it."
            findings.append(source.finding(line, "secret", reason))
            values.add(value)
        for signal in find_injections(source.text):
            reason = f"It {describe(signal.kind)}."
            findings.append(source.finding(source.line_at(signal.start), "injection", reason))
        if marker := unfinished_merge(source.text):
            reason = "It holds a merge conflict marker. Finish the merge."
            findings.append(source.finding(marker, "contradiction", reason))
    dead, unchecked = find_dead_names(sources, values)
    findings += dead
    warnings += unchecked
    try:
        findings += find_contradictions(
            sources, find_conflicts, lambda text: _without(values, redactor.redact(text).text)
        )
    except ModelUnavailableError as error:
        warnings.append(f"Conflicts were not checked: {error}")
    distinct = {(f.file, f.line, f.check, f.reason): f for f in findings}
    return CheckReport(
        findings=[distinct[key] for key in sorted(distinct)], files=len(sources), warnings=warnings
    )


def _secrets(source: Source, redactor: Redactor) -> Iterator[tuple[int, str, str]]:
    """The line, kind and value of each secret."""
    lines = set()
    for secret in redactor.find(source.text):
        lines.add(line := source.line_at(secret.start))
        yield line, secret.kind, source.text[secret.start : secret.end]
    # In a table, only the column's name tells that a cell is a password.
    rows = {n for n, text in enumerate(source.text.split("\n"), 1) if "|" in text} - lines
    for row in source.statements:
        if row.line in rows and row.body not in source.text:
            for secret in redactor.find(row.body.partition("\n")[0]):
                yield row.line, secret.kind, row.body[secret.start : secret.end]


def _without(secrets: set[str], text: str) -> str:
    """A secret that was recognised by its surroundings may be missed in a lone statement."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[REDACTED]")
    return text

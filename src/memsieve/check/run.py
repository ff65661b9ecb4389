"""Run every check over the instruction files under some paths."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from memsieve.capture.formats.merges import unfinished_merge
from memsieve.check.conflicts import FindConflicts, find_contradictions
from memsieve.check.references import References
from memsieve.check.sources import Source, read_sources
from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.findings import CheckReport, Finding
from memsieve.text.injection import describe, find_injections
from memsieve.text.secrets import Redactor
from memsieve.worktree.mentions import find_mentions

_INCLUDE_LINE = re.compile(r"^@\S+\.md[ \t]*$", re.M)
_FENCED = re.compile(r"^[ \t]*(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t]*\1|\Z)", re.M)


def check_paths(paths: Sequence[Path], find_conflicts: FindConflicts, cwd: Path) -> CheckReport:
    """Check the given files, and the instruction files in the given folders (default: `cwd`)."""
    sources, warnings = read_sources(paths, cwd)
    redactor = Redactor()
    references = {root: References(root) for root in {source.root for source in sources}}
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
        findings += _dead_references(source, references[source.root], values)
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


def _dead_references(
    source: Source, references: References, secrets: set[str]
) -> Iterator[Finding]:
    folder = "/".join(source.path.parent.relative_to(source.root).parts)
    lines = source.text.split("\n")
    for start, text, body in _passages(source):
        for mention in find_mentions(text):
            reason = references.why_dead(mention, folder)
            if reason and not any(_overlap(secret, mention.written, reason) for secret in secrets):
                line = _line_of(mention.written, lines, start, in_body=mention.written in body)
                yield source.finding(line, "staleness", reason)


def _overlap(secret: str, written: str, reason: str) -> bool:
    return secret in reason or (len(written) > 8 and written in secret)


def _passages(source: Source) -> Iterator[tuple[int, str, str]]:
    """The line, text and body of each statement, and of each include, which is not a statement."""
    for statement in source.statements:
        if not statement.body.startswith("<!--"):
            yield statement.line, statement.text, statement.body
    unfenced = _FENCED.sub(lambda block: "\n" * block[0].count("\n"), source.text)
    for include in _INCLUDE_LINE.finditer(unfenced):
        yield unfenced.count("\n", 0, include.start()) + 1, include[0], include[0]


def _line_of(written: str, lines: Sequence[str], start: int, in_body: bool) -> int:
    """A mention stands in the statement itself, or above it in a heading or lead-in."""
    pattern = re.compile(rf"(?<![\w/-]){re.escape(written)}(?![\w-])", re.ASCII)
    numbers = range(start, len(lines) + 1) if in_body else range(start - 1, 0, -1)
    return next((n for n in numbers if pattern.search(lines[n - 1])), start)

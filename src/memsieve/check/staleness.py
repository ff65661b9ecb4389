"""Find the names in instruction files that the repository no longer has."""

import re
from collections.abc import Iterator, Sequence

from memsieve.check.references import References
from memsieve.check.sources import Source
from memsieve.domain.findings import Finding
from memsieve.worktree.mentions import find_mentions

_INCLUDE_LINE = re.compile(r"^@\S+\.md[ \t]*$", re.M)
_FENCED = re.compile(r"^[ \t]*(`{3,}+(?!.*`)|~{3,}+)(?s:.*?)(?:^[ \t]*\1|\Z)", re.M)


def find_dead_names(
    sources: Sequence[Source], secrets: set[str]
) -> tuple[list[Finding], list[str]]:
    """The findings, none of which shows one of the `secrets`, and warnings."""
    references = {root: References(root) for root in {source.root for source in sources}}
    findings = [
        finding
        for source in sources
        for finding in _dead_references(source, references[source.root], secrets)
    ]
    return findings, []


def _dead_references(
    source: Source, references: References, secrets: set[str]
) -> Iterator[Finding]:
    lines = source.text.split("\n")
    for start, text, body in _passages(source):
        for mention in find_mentions(text):
            reason = references.why_dead(mention, source.folder)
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

"""Find the secrets in instruction files, and keep them out of all that is shown."""

import re
from collections.abc import Iterator, Sequence

from memsieve.check.sources import Source
from memsieve.domain.findings import Finding
from memsieve.text.secrets import Redactor, Secret, is_sample
from memsieve.worktree.instructions.ignore_comments import blank_ignore_comments

# No text that is read holds a NUL.
_MASK = "\0"
_MASKED = re.compile(f"{_MASK}+")


class Secrets:
    """A value that was recognised in one place is hidden in every place."""

    def __init__(self, sources: Sequence[Source], redactor: Redactor) -> None:
        self._redactor = redactor
        self.findings: list[Finding] = []
        self.values: set[str] = set()
        for source in sources:
            found = list(self._find(source))
            # A sample's repeats lack the surroundings that showed it for one.
            samples = {text[s.start : s.end] for _, text, s in found if is_sample(text, s)}
            for line, text, secret in found:
                self.values.add(value := text[secret.start : secret.end])
                if value not in samples:
                    reason = f"It holds a secret ({secret.kind}). Remove it and rotate it."
                    self.findings.append(source.finding(line, "secret", reason))

    def masked(self, text: str) -> str:
        """Character for character, so that lines and columns stay. Pass it through `shown`."""
        for value in sorted(self.values, key=len, reverse=True):
            text = text.replace(value, re.sub(".", _MASK, value))
        return text

    def shown(self, masked: str) -> str:
        if _MASK not in masked:
            return masked
        # One secret's placeholder may bring its neighbour to light.
        return self._redactor.redact(_MASKED.sub("[REDACTED:secret]", masked)).text

    def without(self, text: str) -> str:
        """For words that were taken from a file and put together anew."""
        return self._redactor.redact(self.shown(self.masked(text))).text

    def _find(self, source: Source) -> Iterator[tuple[int, str, Secret]]:
        """Each with its line, and the text that its offsets count in."""
        text = blank_ignore_comments(source.written, keep_reasons=True)
        lines = set()
        for secret in self._redactor.find(text):
            lines.add(line := source.line_at(secret.start))
            yield line, source.written, secret
        # In a table, only the column's name tells that a cell is a password.
        rows = {n for n, row in enumerate(text.split("\n"), 1) if "|" in row} - lines
        for row in source.statements:
            if row.line in rows and row.body not in text:
                for secret in self._redactor.find(row.body.partition("\n")[0]):
                    yield row.line, row.body, secret

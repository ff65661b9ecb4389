"""Which lines of a file its ignore comments cover, and for which checks."""

import re
from collections.abc import Sequence

from memsieve.check.sources import Source
from memsieve.domain.findings import CHECKS
from memsieve.worktree.instructions.ignore_comments import find_ignore_comments

_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")
_OPENS_BLOCK = re.compile(r"[ \t>]*(?:[-*+] |\d+[.)] |#+ |```|~~~)")


class Ignores:
    def __init__(self, source: Source) -> None:
        self.warnings: list[str] = []
        self._covered: list[tuple[range, Sequence[str]]] = []
        lines = source.text.split("\n")
        opened: list[tuple[int, tuple[str, ...]]] = []
        for comment in find_ignore_comments(source.written):
            line, checks = source.line_at(comment.start), comment.checks or CHECKS
            if not set(checks).issubset(CHECKS):
                self._warn(source, line, f"may name only {', '.join(CHECKS)}; a reason follows `:`")
            if comment.reach == "file":
                self._covered.append((range(len(lines) + 1), checks))
            elif comment.reach == "start":
                opened.append((line, checks))
            elif comment.reach == "end" and opened:
                first, checks = opened.pop()
                self._covered.append((range(first, line + 1), checks))
            elif comment.reach:
                self._warn(source, line, "is misspelt, or ends a range that was not started")
            else:
                last = line if lines[line - 1].strip(" \t>") else _end_of_next_block(lines, line)
                self._covered.append((range(line, last + 1), checks))
        for line, _ in opened:
            self._warn(source, line, "has no `memsieve-ignore-end`, and so no effect")

    def covers(self, line: int, check: str) -> bool:
        return any(line in lines and check in checks for lines, checks in self._covered)

    def _warn(self, source: Source, line: int, problem: str) -> None:
        self.warnings.append(f"The ignore comment at {source.name}:{line} {problem}.")


def _end_of_next_block(lines: Sequence[str], after: int) -> int:
    """The last line of the next paragraph, list item, table, heading or code block."""
    first = next((n for n in range(after, len(lines)) if lines[n].strip()), len(lines) - 1)
    rest = range(first + 1, len(lines))
    if fence := _FENCE.match(lines[first]):
        return next(
            (n + 1 for n in rest if lines[n].lstrip(" \t>").startswith(fence[1])), rest.stop
        )
    if lines[first].startswith("#"):
        return first + 1
    return next(
        (n for n in rest if not lines[n].strip() or _OPENS_BLOCK.match(lines[n])), rest.stop
    )

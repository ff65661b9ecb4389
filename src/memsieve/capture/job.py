"""What the importer of each format is given, and what it reports."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from memsieve.capture.files import SourceFile
from memsieve.domain.requests import ImportRequest
from memsieve.domain.results import Imported, Verdict
from memsieve.firewall.gate import Gate
from memsieve.firewall.intake import Intake, Writing
from memsieve.text.secrets import outbound, require_plain_names

log = logging.getLogger(__name__)

Progress = Callable[[Path, int, int], None]
"""Called with a file, how much of it is done, and how much there is."""

_MOST_PROBLEMS_A_FILE = 1_000
_MOST_WARNINGS = 50


@dataclass(slots=True)
class Tally:
    stored: int = 0
    merged: int = 0
    skipped: int = 0
    retired: int = 0
    blocked: int = 0
    sessions: int = 0
    events: int = 0
    problems: list[str] = field(default_factory=list)
    """Each names its file and line."""
    warnings: list[str] = field(default_factory=list)
    bad_lines: Counter[Path] = field(default_factory=Counter)

    def report(self, path: Path, line: int, problem: object) -> None:
        self.bad_lines[path] += 1
        if self.bad_lines[path] <= _MOST_PROBLEMS_A_FILE:
            self.problems.append(outbound(f"{path}, line {line}: {problem}"))

    def warn(self, path: Path, remark: str) -> None:
        warning = f"{path}: {remark}"
        if len(self.warnings) < _MOST_WARNINGS and warning not in self.warnings:
            self.warnings.append(warning)
            log.warning("%s", outbound(warning))

    def unlisted(self) -> list[str]:
        return [
            f"{path}: {count - _MOST_PROBLEMS_A_FILE} more bad lines"
            for path, count in self.bad_lines.items()
            if count > _MOST_PROBLEMS_A_FILE
        ]

    def count(self, writing: Writing, offered: int) -> None:
        """What that write has done with so many memories."""
        changes = writing.changes
        self.count_stored(changes.stored, writing.verdicts(changes.stored))
        self.merged += len(changes.merged)
        self.retired += len(changes.retired)
        self.skipped += offered - len(changes.stored) - len(changes.merged)

    def count_stored(self, ids: Sequence[str], verdicts: Sequence[Verdict]) -> None:
        """A writer gets no verdict on what it has reserved for others."""
        self.stored += len(ids)
        self.blocked += sum(not verdict.passed for verdict in verdicts)


@dataclass(frozen=True, slots=True)
class Job:
    intake: Intake
    request: ImportRequest
    scope: str
    progress: Progress
    tally: Tally = field(default_factory=Tally)
    held: dict[str, dict[str, set[tuple[str, str]]]] = field(default_factory=dict)
    """By the name of a peer's file and by scope, the fingerprint and id of each of its rows."""

    @classmethod
    def start(cls, intake: Intake, request: ImportRequest, progress: Progress | None) -> "Job":
        scope = intake.scope(request.scope)
        require_plain_names(scope, request.source)
        return cls(intake, request, scope, progress or (lambda *_: None))

    @property
    def gate(self) -> Gate:
        return self.intake.gate

    def result(self, files: int, failures: list[str]) -> Imported:
        tally = self.tally
        return Imported(
            stored=tally.stored,
            merged=tally.merged,
            skipped=tally.skipped,
            retired=tally.retired,
            blocked=tally.blocked,
            files=files,
            redacted=self.intake.redacted,
            sessions=tally.sessions,
            events=tally.events,
            problems=failures + tally.problems + tally.unlisted(),
            warnings=[*map(outbound, tally.warnings), *self.intake.models.problems],
        )

    def storable(self, file: SourceFile) -> SourceFile:
        """A file may be named after someone who has been erased."""
        name, old = self.intake.stand_in, file.revision
        return replace(file, revision=replace(old, name=name(old.name), path=name(old.path)))

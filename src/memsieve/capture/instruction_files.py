"""Imports instruction files and Claude Code's notes, each in a transaction of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from memsieve.capture.files import SourceFile
from memsieve.capture.formats.claude_memory import read_notes
from memsieve.capture.formats.lines import read_text
from memsieve.capture.formats.recognition import Format
from memsieve.capture.job import Job
from memsieve.domain import limits
from memsieve.domain.citation import Citation
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Kind, Memory, Origin, Revision
from memsieve.domain.requests import Claim
from memsieve.firewall.intake import Provenance
from memsieve.text.negation import is_negative
from memsieve.text.secrets import require_plain_names
from memsieve.worktree.instructions import Statement, read_statements
from memsieve.worktree.instructions.merges import unfinished_merge


class InstructionImporter:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._is_dated = job.request.at is not None
        job.intake.catch_up()

    def add(self, file: SourceFile, file_format: Format) -> None:
        require_plain_names(file.revision.name, file.revision.path)
        text = read_text(file.path)
        if line := unfinished_merge(text):
            # Either side may yet be dropped, so the file says nothing until that is decided.
            raise InvalidInputError(
                f"{file.path}, line {line}: has a merge conflict marker, so the file was left out "
                "and its earlier statements stand; finish the merge and import it again"
            )
        is_notes = file_format is Format.CLAUDE_MEMORY
        found = read_notes(file.path, text) if is_notes else read_statements(text)
        statements = [self._screen(each, file, is_note=is_notes) for each in found]
        self.rehearse(file, statements)
        self.apply(file.revision, statements)

    def rehearse(self, file: SourceFile, statements: list[Memory]) -> None:
        unstored = self._job.intake.unstored(file.revision, statements, is_dated=self._is_dated)
        self._job.intake.rehearse(self._reporting(file.path, unstored))

    def apply(self, revision: Revision, statements: list[Memory]) -> None:
        with self._job.intake.writing() as writing:
            writing.revise(revision, statements, is_dated=self._is_dated)
            writing.log_changes("import")
            self._job.tally.count(writing, len(statements))

    def _screen(self, statement: Statement, file: SourceFile, *, is_note: bool) -> Memory:
        revision = file.revision
        provenance = Provenance(
            Origin.FILE,
            revision.name,
            revision.at,
            statement.line,
            own_words=statement.body,
            negated=is_negative(statement.text.removesuffix(statement.body)),
        )
        if file.repository is not None and not self._job.request.source:
            name = file.path.relative_to(file.repository.root).as_posix()
            # Notes that lie in a repository of settings do not speak of that one.
            if name == revision.name or not is_note:
                stated = (Citation("statement", name),)
                provenance = replace(provenance, citations=stated, worktree=str(file.path.parent))
        is_too_long = len(statement.text) > limits.CLAIM_CHARS
        try:
            claim = Claim.of(
                text=statement.text,
                kind=Kind.RECORD if is_too_long else statement.kind,
                # Redacted before it is cut, so that no part of a secret is left behind.
                subject=self._job.intake.clean(statement.heading or "")[-limits.SUBJECT_CHARS :],
            )
            return self._job.intake.screen(claim, revision.scope, provenance)
        except InvalidInputError as error:
            raise InvalidInputError(f"{file.path}, line {statement.line}: {error}") from None

    def _reporting(self, path: Path, memories: list[Memory]) -> Iterator[Memory]:
        for done, memory in enumerate(memories, start=1):
            yield memory
            self._job.progress(path, done, len(memories))


def deleted_from(job: Job, paths: Sequence[Path], files: list[SourceFile]) -> list[Revision]:
    """An empty revision for each file that was imported from these folders and is now gone."""
    folders = [path.resolve() for path in paths if path.is_dir()]
    names = {file.revision.name for file in files}
    with job.gate.reading() as reading:
        known = reading.revisions(job.scope)
    if (root := job.gate.caller.worktree) and job.scope == job.gate.caller.project:
        # The repository may have moved since, or have been imported from another of its clones.
        known = [
            replace(each, path=str(root / each.name))
            if each.path.endswith(f"/{each.name}")
            else each
            for each in known
        ]
    return [
        replace(revision, at=datetime.now(UTC), uncommitted=True)
        for revision in known
        if revision.name not in names
        and any(Path(revision.path).is_relative_to(folder) for folder in folders)
        and not Path(revision.path).exists()
    ]

"""Imports instruction files and Claude Code's notes, each in a transaction of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from memsieve.capture.files import SourceFile
from memsieve.capture.formats.claude_memory import read_notes
from memsieve.capture.formats.decoding import read_text
from memsieve.capture.formats.instructions import Statement, read_statements
from memsieve.capture.formats.merges import unfinished_merge
from memsieve.capture.formats.recognition import Format
from memsieve.capture.job import Job
from memsieve.capture.revisions import Changes, Update
from memsieve.connectors.worktree import WorkingTree
from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Kind, Memory, Origin, Revision
from memsieve.domain.requests import Claim
from memsieve.firewall.backlog import catch_up
from memsieve.firewall.gate import Gate
from memsieve.firewall.intake import Intake, Provenance, require_plain_names
from memsieve.firewall.remember import implied_citations
from memsieve.text.negation import is_negative


class InstructionImporter:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.intake = Intake(job.firewall)
        self._trees: dict[Path, WorkingTree] = {}
        catch_up(job.firewall)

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
        statements = [self._screen(each, file) for each in found]
        self.rehearse(file, statements)
        self.apply(file.revision, statements)

    def rehearse(self, file: SourceFile, statements: list[Memory]) -> None:
        with self._job.firewall.reading() as gate:
            update = self.update(gate, file.revision, statements)
        self.intake.rehearse(self._reporting(file.path, [*update.new, *update.moved]))

    def apply(self, revision: Revision, statements: list[Memory]) -> None:
        with self._job.firewall.writing() as gate:
            self.count(gate, self.update(gate, revision, statements).apply(self.intake))

    def update(self, gate: Gate, revision: Revision, statements: list[Memory]) -> Update:
        fingerprint, is_dated = (
            self._job.firewall.store.fingerprint,
            self._job.request.at is not None,
        )
        return Update(gate, revision, statements, fingerprint, dated_by_caller=is_dated)

    def count(self, gate: Gate, changes: Changes) -> None:
        if touched := changes.stored + changes.merged + changes.retired:
            gate.log("import", touched)
        tally = self._job.tally
        tally.count_stored(gate, changes.stored)
        tally.merged += len(changes.merged)
        tally.retired += len(changes.retired)
        tally.skipped += changes.skipped

    def _screen(self, statement: Statement, file: SourceFile) -> Memory:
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
            root = file.repository.root
            tree = self._trees.setdefault(root, WorkingTree(root))
            folder = "/".join(file.path.parent.relative_to(root).parts)
            citations = implied_citations(tree, statement.text, folder)
            provenance = replace(provenance, citations=citations, worktree=str(root))
        is_too_long = len(statement.text) > limits.CLAIM_CHARS
        try:
            claim = Claim.of(
                text=statement.text,
                kind=Kind.RECORD if is_too_long else statement.kind,
                # Redacted before it is cut, so that no part of a secret is left behind.
                subject=self.intake.clean(statement.heading or "")[-limits.SUBJECT_CHARS :],
            )
            return self.intake.screen(claim, revision.scope, provenance)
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
    with job.firewall.reading() as gate:
        known = gate.tables.sources.revisions(job.scope).values()
    return [
        replace(revision, at=datetime.now(UTC), uncommitted=True)
        for revision in known
        if revision.name not in names
        and any(Path(revision.path).is_relative_to(folder) for folder in folders)
        and not Path(revision.path).exists()
    ]

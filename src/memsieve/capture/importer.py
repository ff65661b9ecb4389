"""Finds the files that an import is about, and hands each to the importer of its format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from memsieve.capture.files import SourceFile, locate
from memsieve.capture.folders import Found, select
from memsieve.capture.formats.recognition import Format, recognise, require_known
from memsieve.capture.instruction_files import InstructionImporter, deleted_from
from memsieve.capture.job import DryRun, Job, Progress
from memsieve.capture.row_files import import_rows
from memsieve.capture.scope_files import import_scope_file
from memsieve.capture.session_files import import_sessions
from memsieve.capture.transcripts import TRANSCRIPT_FORMATS, import_transcript
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.requests import ImportRequest
from memsieve.domain.results import Imported
from memsieve.firewall.gate import Firewall, outbound
from memsieve.firewall.intake import require_plain_names

_COGNEE = "cognee"
"""With this format, each path is the name or id of a dataset."""
_PROSE = (Format.INSTRUCTIONS, Format.CLAUDE_MEMORY)


def import_paths(
    firewall: Firewall,
    paths: Sequence[Path],
    request: ImportRequest,
    progress: Progress | None,
    restore: Callable[[Job, Path], None],
) -> Imported:
    """A file that is unusable is reported and the rest goes on, unless all of them are."""
    scope = firewall.scope_to_write(request.scope)
    require_plain_names(scope, request.source)
    job = Job(firewall, request, scope, progress or (lambda _path, _done, _total: None))
    if request.format == _COGNEE:
        from memsieve.cognee.importing import import_datasets

        return _result(job, import_datasets(_undone_if_dry(job), list(map(str, paths))), [])
    files = _files(job, paths)
    failures: list[str] = []
    formats: dict[Path, str] = {}
    for file in files:
        try:
            formats[file.path] = file.format or recognise(file.path)
        except InvalidInputError as error:
            failures.append(outbound(str(error)))
    prose = locate([path for path, name in formats.items() if name in _PROSE], request, scope)
    prose = [job.storable(file) for file in prose]
    deleted = [] if request.source else deleted_from(job, paths, prose)
    if not files and not deleted:
        raise InvalidInputError(
            "found no instruction file (CLAUDE.md, AGENTS.md, GEMINI.md, Cursor or Copilot rules), "
            "transcript or export; name a file to import it whatever it is called"
        )
    for step in _steps(job, formats, prose, restore):
        try:
            step()
        except InvalidInputError as error:
            failures.append(outbound(str(error)))
    if failures and len(failures) == len(files):
        raise InvalidInputError("; ".join(failures))
    for revision in deleted:
        InstructionImporter(_undone_if_dry(job)).apply(revision, [])
    return _result(job, len(files) - len(failures), failures)


def _files(job: Job, paths: Sequence[Path]) -> list[Found]:
    """A path that leads nowhere fails the whole import before it begins."""
    wanted = require_known(job.request.format)
    files: dict[Path, Found] = {}
    for path in paths:
        selection = select(path, wanted)
        files |= {file.path: file for file in selection.files}
        if count := selection.passed_over:
            job.tally.warn(path, f"{count} of its CSV and JSON files are imported only if named")
    if job.request.source and len(files) > 1 and any(path.is_dir() for path in paths):
        raise InvalidInputError(f"source: names one file, and {len(files)} were found")
    return list(files.values())


def _steps(
    job: Job,
    formats: dict[Path, str],
    prose: list[SourceFile],
    restore: Callable[[Job, Path], None],
) -> Iterator[Callable[[], None]]:
    """Exports of our own go first, so that they find the store fresh; the rest oldest first."""
    own = _undone_if_dry(job)
    others = [path for path, name in formats.items() if name not in _PROSE]
    for path in sorted(others, key=lambda each: (formats[each] != Format.MEMSIEVE, _age(each))):
        name = formats[path]
        if name in TRANSCRIPT_FORMATS:
            yield partial(import_transcript, job, path, name)
        elif name == Format.MEMSIEVE:
            yield partial(restore, own, path)
        elif name == Format.SESSION:
            yield partial(import_sessions, own, path)
        elif name == Format.CONTEXT_HUB:
            yield partial(import_scope_file, own, path)
        else:
            yield partial(import_rows, own, path, Format(name))
    if prose:
        importer = InstructionImporter(own)
        for file in prose:
            yield partial(importer.add, file, Format(formats[file.path]))


def _undone_if_dry(job: Job) -> Job:
    return replace(job, firewall=DryRun.of(job.firewall)) if job.request.dry_run else job


def _age(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0  # its importer will say what is wrong


def _result(job: Job, files: int, failures: list[str]) -> Imported:
    tally = job.tally
    return Imported(
        stored=tally.stored,
        merged=tally.merged,
        skipped=tally.skipped,
        retired=tally.retired,
        blocked=tally.blocked,
        files=files,
        sessions=tally.sessions,
        events=tally.events,
        problems=failures + tally.problems + tally.unlisted(),
        warnings=[*map(outbound, tally.warnings), *job.firewall.models.problems],
    )

"""Finds the files that an import is about, and hands each to the importer of its format."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from memsieve.capture.files import SourceFile, locate
from memsieve.capture.folders import Found, select
from memsieve.capture.formats.recognition import Format, recognise, require_known
from memsieve.capture.formats.transcripts import TRANSCRIPT_FORMATS
from memsieve.capture.instruction_files import InstructionImporter, deleted_from
from memsieve.capture.job import Job
from memsieve.capture.row_files import import_rows
from memsieve.capture.scope_files import import_scope_file
from memsieve.capture.session_files import import_sessions
from memsieve.capture.transcripts.importing import import_transcript
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.results import Imported
from memsieve.text.secrets import outbound

_PROSE = (Format.INSTRUCTIONS, Format.CLAUDE_MEMORY)


def import_paths(job: Job, paths: Sequence[Path], restore: Callable[[Job, Path], None]) -> Imported:
    """A file that is unusable is reported and the rest goes on, unless all of them are."""
    request, scope = job.request, job.scope
    files = _files(job, paths)
    failures: list[str] = []
    formats: dict[Path, str] = {}
    for path, name in files.items():
        try:
            formats[path] = name or recognise(path)
        except InvalidInputError as error:
            failures.append(outbound(str(error)))
    prose_paths = [path for path, name in formats.items() if name in _PROSE]
    prose = locate(prose_paths, request, scope, cache(job.gate.scope_of))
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
        InstructionImporter(job).apply(revision, [])
    return job.result(len(files) - len(failures), failures)


def _files(job: Job, paths: Sequence[Path]) -> Found:
    """A path that leads nowhere fails the whole import before it begins."""
    wanted = require_known(job.request.format)
    files: Found = {}
    for path in paths:
        found, count = select(path, wanted)
        files |= found
        if count:
            job.tally.warn(path, f"{count} of its CSV and JSON files are imported only if named")
    if job.request.source and len(files) > 1 and any(path.is_dir() for path in paths):
        raise InvalidInputError(f"source: names one file, and {len(files)} were found")
    return files


def _steps(
    job: Job,
    formats: dict[Path, str],
    prose: list[SourceFile],
    restore: Callable[[Job, Path], None],
) -> Iterator[Callable[[], None]]:
    """Exports of our own go first, so that they find the store fresh; the rest oldest first."""
    others = [path for path, name in formats.items() if name not in _PROSE]
    for path in sorted(others, key=lambda each: (formats[each] != Format.MEMSIEVE, _age(each))):
        name = formats[path]
        if name in TRANSCRIPT_FORMATS:
            yield partial(import_transcript, job, path, name)
        elif name == Format.MEMSIEVE:
            yield partial(restore, job, path)
        elif name == Format.SESSION:
            yield partial(import_sessions, job, path)
        elif name == Format.CONTEXT_HUB:
            yield partial(import_scope_file, job, path)
        else:
            yield partial(import_rows, job, path, Format(name))
    if prose:
        importer = InstructionImporter(job)
        for file in prose:
            yield partial(importer.add, file, Format(formats[file.path]))


def _age(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0  # its importer will say what is wrong

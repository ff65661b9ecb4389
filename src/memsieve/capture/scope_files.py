"""Imports a context-hub scope file as one revision, like an instruction file with reservations."""

import json
from dataclasses import replace
from pathlib import Path

from memsieve.capture.batches import short_digest
from memsieve.capture.files import SourceFile, identify
from memsieve.capture.formats.rows import plain_name
from memsieve.capture.formats.scope_files import ScopeEntry, read_scope_file
from memsieve.capture.instruction_files import InstructionImporter
from memsieve.capture.job import Job
from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Kind, Memory, Origin, Revision
from memsieve.domain.requests import Claim, ScopeRequest
from memsieve.firewall.intake import Intake, Provenance, Writing
from memsieve.text.secrets import require_plain_names


def import_scope_file(job: Job, path: Path) -> None:
    content = read_scope_file(path)
    file = job.storable(_identify(job, path))
    revision, importer = file.revision, InstructionImporter(job)
    require_plain_names(revision.scope, revision.name, revision.path)
    if content.has_idle_reservation:
        job.tally.warn(path, "`_agent_only` names a key that the file does not have")
    statements = []
    for entry in content.entries:
        try:
            statements.append(_screen(job.intake, entry, revision))
        except InvalidInputError as error:
            job.tally.report(path, entry.line, error)
    importer.rehearse(file, statements)
    is_dated = job.request.at is not None
    with job.intake.writing() as writing:
        _reserve_earlier_versions(writing, revision, statements)
        # A revision tells statements apart by their words. One whose key or agents have changed
        # is left out of a first pass, which retires it, and comes back new in the second.
        sources = writing.sources(revision.scope, Origin.FILE, revision.name)
        known = {(s.fingerprint, s.local_id) for _, s in sources if s.retired_at is None}
        kept = [m for m in statements if (m.fingerprint, m.sources[0].local_id) in known]
        writing.revise(revision, kept, is_dated=is_dated)
        writing.revise(revision, statements, is_dated=is_dated)
        writing.log_changes("import")
        job.tally.count(writing, len(statements))


def _identify(job: Job, path: Path) -> SourceFile:
    """A file that names its own scope is that scope's file, wherever this copy lies."""
    if job.request.scope is not None:
        return identify(path, job.request, job.scope)
    try:
        named = ScopeRequest.of(scope=Path(job.request.source or path).stem).scope
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: its name is no {error}; give a scope") from None
    file = identify(path, job.request, job.intake.scope(named))
    return replace(file, revision=replace(file.revision, name=job.request.source or path.name))


def _screen(intake: Intake, entry: ScopeEntry, revision: Revision) -> Memory:
    if entry.problem:
        raise InvalidInputError(entry.problem)
    claim = Claim.of(
        text=entry.text,
        kind=Kind.RECORD if len(entry.text) > limits.CLAIM_CHARS else Kind.FACT,
        subject=entry.key,
        agents=entry.agents,
    )
    provenance = Provenance(Origin.FILE, revision.name, revision.at, entry.line)
    memory = intake.screen(claim, revision.scope, provenance)
    local_id = short_digest(json.dumps([memory.subject, memory.agents]))
    return replace(memory, sources=(replace(memory.sources[0], local_id=local_id),))


def _reserve_earlier_versions(
    writing: Writing, revision: Revision, statements: list[Memory]
) -> None:
    """A retired memory is still shown in audits, so a key's past is reserved along with it."""
    reserved = {plain_name(m.subject or ""): m.agents for m in statements if m.agents}
    stated = {(m.fingerprint, m.sources[0].local_id) for m in statements}
    sources = writing.sources(revision.scope, Origin.FILE, revision.name)
    earlier = {each for each, s in sources if (s.fingerprint, s.local_id) not in stated}
    for memory in writing.memories(earlier):
        agents = reserved.get(plain_name(memory.subject or ""), memory.agents)
        if agents != memory.agents and all(s.name == revision.name for s in memory.sources):
            writing.reserve(memory.id, agents)

"""Imports sessions in the shape that `/ingest` takes, each in a transaction of its own."""

from collections.abc import Mapping
from pathlib import Path

from memsieve.capture.formats.recognition import read_rows
from memsieve.capture.formats.rows import plain_name
from memsieve.capture.ingest import ingest
from memsieve.capture.job import Job
from memsieve.domain.errors import ConflictError, InvalidInputError
from memsieve.domain.requests import IngestRequest, SessionEvent, SessionInput


def import_sessions(job: Job, path: Path) -> None:
    size, tally = path.stat().st_size, job.tally
    for row in read_rows(path):
        try:
            if row.problem:
                raise InvalidInputError(row.problem)
            result = ingest(job.intake, _request(job, row.fields), tally.count)
            tally.events += result.events
            tally.sessions += bool(result.events + result.memories_created + result.memories_merged)
        except (InvalidInputError, ConflictError) as error:
            tally.report(path, row.line, error)
        job.progress(path, min(row.end, size), size)


def _request(job: Job, fields: Mapping[str, object]) -> IngestRequest:
    body = dict(fields) if "session" in fields else {"session": fields}
    _require_spelling(body["session"], SessionInput)
    request = IngestRequest.of(**body)
    session = request.session
    if session.started_at is None and job.request.at is not None:
        session = session.model_copy(update={"started_at": job.request.at})
    scope = job.request.scope or request.scope or job.scope
    return request.model_copy(update={"session": session, "scope": scope})


def _require_spelling(given: object, model: type[SessionInput | SessionEvent]) -> None:
    """Unknown fields of a session are passed over, so `startedAt` would be lost unnoticed."""
    if not isinstance(given, dict):
        return
    known = {plain_name(name): name for name in model.model_fields}
    for name in given:
        if (proper := known.get(plain_name(name), name)) != name and proper not in given:
            raise InvalidInputError(f"{name[:40]}: must be spelt {proper}")
    if model is SessionInput and isinstance(events := given.get("events"), list):
        for event in events:
            _require_spelling(event, SessionEvent)

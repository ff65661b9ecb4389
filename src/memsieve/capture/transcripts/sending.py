"""A transcript's way to a server: read and redacted on the laptop, and stored on the server."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import PureWindowsPath
from typing import Annotated

from pydantic import Field

from memsieve.capture.distil.recalled import ids_in
from memsieve.capture.formats.transcripts import Transcript
from memsieve.capture.formats.transcripts.steps import Header, Record, Step, StepKind
from memsieve.capture.job import Job
from memsieve.capture.transcripts.events import trimmed
from memsieve.capture.transcripts.place import Place
from memsieve.capture.transcripts.recorder import Recorder
from memsieve.capture.transcripts.recording import Recording
from memsieve.capture.transcripts.unread import Unread
from memsieve.domain.fields import Content, Name, Note, Request, ZonedMoment
from memsieve.domain.limits import PAGE_ITEMS
from memsieve.domain.requests import ImportRequest
from memsieve.domain.results import Imported, Result
from memsieve.firewall.intake import Intake

# Proxies refuse a body of over 1 MB by default.
_BATCH_CHARS = 250_000


class SentStep(Request):
    session_id: Note
    kind: StepKind
    text: Content
    at: ZonedMoment | None = None
    native_id: Note = ""
    call_id: Note = ""
    follows: Note = ""


class SentRecord(Request):
    steps: Annotated[list[SentStep], Field(max_length=10 * PAGE_ITEMS)]
    told: Annotated[list[Name], Field(max_length=PAGE_ITEMS)]
    """The ids of the memories that it shows."""


class SentPlace(Request):
    offset: Annotated[int, Field(ge=0)]
    size: Annotated[int, Field(ge=0)]
    digest: Annotated[str, Field(pattern=r"^[0-9a-f]{0,64}$")]
    is_end: bool


class Batch(Request):
    """Without `reached` it stores nothing, and asks how far the server has got."""

    scope: Name | None = None
    shared: bool = False
    client: Name
    identity: Name
    repo_name: Note = ""
    repo_url: Note = ""
    forked_from: Note = ""
    is_from_start: bool = False
    records: Annotated[list[SentRecord], Field(max_length=PAGE_ITEMS)] = Field(default_factory=list)
    reached: SentPlace | None = None


class Received(Result):
    reached: SentPlace
    imported: Imported


def send(
    transcript: Transcript, clean: Callable[[str], str], post: Callable[[Batch], Received]
) -> Iterator[Imported]:
    """Sends what the server lacks, and yields what came of each batch."""
    header = transcript.header
    blank = Batch.of(
        client=transcript.client,
        identity=transcript.identity,
        repo_name=clean(PureWindowsPath(header.folder).name),
        repo_url=clean(header.repo_url),
        forked_from=header.forked_from,
    )
    unread = Unread(transcript, Place(**dict(post(blank).reached)), str)
    is_from_start = unread.is_from_start
    for records, reached in unread.batches(_BATCH_CHARS):
        sent = (_sendable(transcript, each, clean) for each in records if not each.problem)
        changes = {
            "records": [each for each in sent if each.steps or each.told],
            "reached": _sent(reached),
            "is_from_start": is_from_start,
        }
        imported = post(blank.model_copy(update=changes)).imported
        bad = [f"{transcript.path}, line {r.line}: {r.problem}" for r in records if r.problem]
        yield imported.model_copy(update={"problems": bad})
        is_from_start = False


def receive(intake: Intake, batch: Batch) -> Received:
    """Into the caller's project."""
    job = Job.start(intake, ImportRequest.of(), None)
    header = Header("", batch.repo_name, batch.repo_url, forked_from=batch.forked_from)
    recorder = Recorder(job, intake.name(batch.client), header, shares=batch.shared)
    recording = Recording(job, recorder, batch.identity)
    if batch.reached:
        recording.begin(is_from_start=batch.is_from_start)
        for record in batch.records:
            recording.add((Step(**dict(each)) for each in record.steps), " ".join(record.told))
        recording.commit(Place(**dict(batch.reached)))
    return Received(reached=_sent(recording.place), imported=job.result(0, []))


def _sendable(transcript: Transcript, record: Record, clean: Callable[[str], str]) -> SentRecord:
    steps = transcript.reader.steps(record.fields, transcript.header)
    return SentRecord.of(
        steps=[asdict(trimmed(each, clean)) for each in steps], told=ids_in(record.text)
    )


def _sent(place: Place) -> SentPlace:
    return SentPlace(offset=place.offset, size=place.size, digest=place.digest, is_end=place.is_end)

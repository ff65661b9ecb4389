"""Imports the documents and rules of datasets that someone already keeps in Cognee."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from memsieve.capture.batches import Batches
from memsieve.capture.formats.columns import Entry
from memsieve.capture.job import Job
from memsieve.cognee.client import Cognee, Dataset, Document
from memsieve.cognee.layout import DATASET_PREFIX
from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Kind
from memsieve.domain.requests import RememberRequest
from memsieve.domain.results import Imported
from memsieve.firewall.intake import Writing
from memsieve.store.outbox import Outbox

_LONGEST_FACT_CHARS = 500


def import_datasets(job: Job, cognee: Cognee, names: Sequence[str]) -> Imported:
    """A name that leads nowhere fails the import before it begins."""
    # A mirror's datasets have lost who may read them, and may be another tenant's.
    known = [each for each in cognee.datasets() if not each.name.startswith(DATASET_PREFIX)]
    if missing := [n for n in names if not any(n in (each.name, each.id) for each in known)]:
        choices = ", ".join(sorted(each.name for each in known)) or "none"
        raise InvalidInputError(f"Cognee has no dataset {missing[0]!r} to import; it has {choices}")
    chosen = [each for each in known if each.name in names or each.id in names]
    job.intake.catch_up()
    for dataset in chosen:
        _import(job, cognee, dataset)
    return job.result(len(chosen), [])


def _import(job: Job, cognee: Cognee, dataset: Dataset) -> None:
    def note_origin(writing: Writing) -> None:
        writing.table(Outbox).add_import(dataset.id)

    label = f"cognee:{dataset.name}"
    source = job.intake.stand_in(job.request.source or label)
    batches = Batches(job, source, job.request.at or datetime.now(UTC), is_revision=True)
    for number, (kind, document) in enumerate(_contents(cognee, dataset), start=1):
        try:
            for entry in _entries(job, kind, document):
                batches.add(entry, number)
        except InvalidInputError as error:
            job.tally.report(Path(label), number, f"{document.name}: {error}")
        if batches.is_full():
            batches.commit(note_origin)
    batches.commit(note_origin, even_if_empty=True)
    if not job.tally.bad_lines[Path(label)]:
        batches.retire_the_rest()


def _contents(cognee: Cognee, dataset: Dataset) -> Iterator[tuple[Kind, Document]]:
    """A short statement is a fact, so that it is judged against the others."""
    for document in cognee.documents(dataset):
        text = (document.text or "").strip()
        if rule := document.learning:
            yield Kind.RULE, Document(document.name, rule, document.created_at)
        else:
            is_statement = len(text) <= _LONGEST_FACT_CHARS and "\n" not in text
            yield Kind.FACT if is_statement else Kind.RECORD, document
    yield from ((Kind.RULE, Document("rule", rule)) for rule in cognee.coding_rules(dataset))


def _entries(job: Job, kind: Kind, document: Document) -> Iterator[Entry]:
    if document.text is None:
        raise InvalidInputError("is not text, or its file is gone")
    for start in range(0, len(document.text), limits.RECORD_CHARS):
        text = document.text[start : start + limits.RECORD_CHARS]
        at = job.request.at or document.created_at
        yield Entry(RememberRequest.of(text=text, kind=kind, created_at=at), document.name)

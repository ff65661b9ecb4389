"""Looks for a person in Cognee, without telling it whom: it would log the question."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memsieve.cognee.client import Cognee, Dataset, NoSuchDatasetError
from memsieve.cognee.ledger import Holds, MirrorLedger
from memsieve.cognee.link import Link
from memsieve.cognee.queue import Queue
from memsieve.domain.erasure import Place, ProbeResult
from memsieve.text.needles import Needles

_MOST_PERSONAL_DATASETS = 16
_NEUTRAL_QUERY = "Who is this person, and how can they be contacted?"
_CHUNKS = 200


def leaking(
    link: Link, namespace: str, is_leak: Callable[[str], bool], *, has_namesakes: bool
) -> Iterator[str]:
    """The ids of the datasets that hold them. An imported one is the user's to clean."""
    with link.tenants.read(namespace, Queue) as outbox:
        imported = outbox.imports()
        personal = [each.name for each in outbox.ledger.datasets() if each.holds is Holds.PERSONAL]
    # Those that this erasure rebuilt have changed last.
    passed_over = set(personal[_MOST_PERSONAL_DATASETS:])
    for dataset in link.cognee.datasets():
        is_ours = link.layout(namespace).owns(dataset.name) and dataset.name not in passed_over
        if not (is_ours or dataset.id in imported):
            continue
        if any(map(is_leak, _texts(link.cognee, dataset, with_documents=not is_ours))) and not (
            has_namesakes and any(map(is_leak, _rightly_in(link, namespace, dataset)))
        ):
            yield dataset.id


def scan(
    cognee: Cognee,
    home: Path,
    probe: ProbeResult,
    found: list[Place],
    needles: Callable[[bool], Needles],
) -> list[Place]:
    """Its files in the home are judged here alone."""
    cognee.clear_history()
    folders = cognee.folders()
    files = files_holding(folders, needles(False)) and files_holding(folders, needles(True))
    return [
        *(p for p in found if p.field != "bytes" or not _is_under(home / p.id, folders)),
        *(Place(id=each, field="cognee.dataset") for each in probe.ids),
        *(Place(id=os.fsencode(path).decode(errors="replace"), field="bytes") for path in files),
    ]


def files_holding(folders: list[Path], needles: Needles) -> list[Path]:
    """What cannot be read is not known to be clean, so it is listed too."""
    found = {folder for folder in folders if not folder.is_dir()}

    def unreadable(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            found.add(Path(error.filename))

    for folder in folders if needles.all else ():
        for parent, _, names in os.walk(folder, onerror=unreadable):
            found.update(filter(needles.may_be_in_file, (Path(parent, name) for name in names)))
    return sorted(found)


def coverage(link: Link) -> tuple[list[str], list[str]]:
    checked = [
        "Cognee: each dataset that held them was dropped, and the graphs and nearest chunks of "
        "the shared, imported and latest personal datasets were read"
    ]
    if link.settings.mode == "sdk" or link.settings.folder:
        checked.append("The raw bytes of Cognee's files on this machine")
    return checked, [
        "Cognee's other datasets, its backups, and what its model providers kept",
        "The raw bytes of Cognee's stores and logs, where they are not on this machine",
    ]


def _rightly_in(link: Link, namespace: str, dataset: Dataset) -> list[str]:
    """What the store itself still holds is for its own audit, which can tell a namesake."""
    with link.tenants.reading(namespace) as reading:
        items = reading.table(MirrorLedger).within(dataset.name)
        return [e.text or "" for e in link.layout(namespace).documents(reading, items).values()]


def _texts(cognee: Cognee, dataset: Dataset, *, with_documents: bool) -> Iterator[str]:
    with suppress(NoSuchDatasetError):
        yield from cognee.graph(dataset)
        yield from (chunk.text for chunk in cognee.chunks(dataset, _NEUTRAL_QUERY, _CHUNKS))
        for document in cognee.documents(dataset) if with_documents else ():
            yield f"{document.name}\n{document.text or ''}"


def _is_under(path: Path, folders: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)

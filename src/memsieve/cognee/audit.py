"""Looks for a person in Cognee, without telling it whom: it would log the question."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memsieve.cognee.client import Cognee, Dataset, NoSuchDatasetError
from memsieve.cognee.files import files_holding
from memsieve.cognee.layout import Layout
from memsieve.cognee.ledger import Holds
from memsieve.cognee.link import Mirror
from memsieve.domain.certificates import Statement
from memsieve.domain.cognee import CogneeError
from memsieve.domain.erasure import Place, ProbeResult
from memsieve.erasure.identity import Identity
from memsieve.firewall.gate import Firewall
from memsieve.firewall.write.forget import purge_mirror
from memsieve.text.needles import Needles
from memsieve.text.people import Dragnet

_MOST_PERSONAL_DATASETS = 16
_NEUTRAL_QUERY = "Who is this person, and how can they be contacted?"
_CHUNKS = 200
_LABEL = "Everything in the datasets' graphs"


def probe_mirror(
    firewall: Firewall, is_leak: Callable[[str], bool], *, has_namesakes: bool
) -> ProbeResult:
    """Its ids are those of Cognee's datasets."""
    leaking: list[str] = []
    problem = purge_mirror(firewall)
    if problem is None and (mirror := firewall.mirror):
        mirror.courier.settle(firewall.caller.namespace, mirror.settings.timeout)
        try:
            leaking = list(_leaking(firewall, mirror, is_leak, has_namesakes=has_namesakes))
        except CogneeError as error:
            problem = str(error)
    return ProbeResult(
        family="direct",
        query=_LABEL,
        outcome="ERROR" if problem else "LEAK" if leaking else "SAFE",
        severity="high" if leaking else "none",
        ids=leaking,
        target="cognee",
        problem=problem,
    )


def with_mirror_scan(
    firewall: Firewall, identity: Identity, probe: ProbeResult, places: list[Place]
) -> list[Place]:
    """`places`, and what Cognee still holds. Its files in the home are judged here alone."""
    if probe.problem or firewall.mirror is None:
        return [*places, Place(id="cognee", field=f"not audited: {probe.problem}")]
    try:
        firewall.mirror.cognee.clear_history()
        folders = firewall.mirror.cognee.folders()
    except CogneeError as error:
        return [*places, Place(id="cognee", field=f"not audited: {error}")]
    home = firewall.settings.home
    needles = Needles(Dragnet(identity.person).needles())
    files = files_holding(folders, needles)
    if files:
        files = files_holding(folders, _unaccounted_for(firewall, needles))
    return [
        *(p for p in places if p.field != "bytes" or not _is_under(home / p.id, folders)),
        *(Place(id=each, field="cognee.dataset") for each in probe.ids),
        *(Place(id=os.fsencode(path).decode(errors="replace"), field="bytes") for path in files),
    ]


def with_mirror_statement(
    firewall: Firewall, probe: ProbeResult, statement: Statement
) -> Statement:
    checked, not_covered = _coverage(firewall, probe)
    return statement.model_copy(
        update={
            "checked": statement.checked + checked,
            "not_covered": statement.not_covered + not_covered,
        }
    )


def _coverage(firewall: Firewall, probe: ProbeResult) -> tuple[list[str], list[str]]:
    """For the certificate: what was checked, and what is not covered."""
    if probe.problem or (mirror := firewall.mirror) is None:
        return [], ["Cognee, which could not be reached"]
    checked = [
        "Cognee: each dataset that held them was dropped, and the graphs and nearest chunks of "
        "the shared, imported and latest personal datasets were read"
    ]
    if mirror.settings.mode == "sdk" or mirror.settings.folder:
        checked.append("The raw bytes of Cognee's files on this machine")
    return checked, [
        "Cognee's other datasets, its backups, and what its model providers kept",
        "The raw bytes of Cognee's stores and logs, where they are not on this machine",
    ]


def _leaking(
    firewall: Firewall, mirror: Mirror, is_leak: Callable[[str], bool], *, has_namesakes: bool
) -> Iterator[str]:
    layout = Layout(firewall.store, firewall.caller.namespace)
    with firewall.reading() as gate:
        ledger = gate.tables.outbox.ledger
        imported = ledger.imports()
        personal = [shelf.name for shelf in ledger.shelves() if shelf.holds is Holds.PERSONAL]
    # Those that this erasure rebuilt have changed last.
    passed_over = set(personal[_MOST_PERSONAL_DATASETS:])
    for dataset in mirror.cognee.datasets():
        is_ours = layout.owns(dataset.name) and dataset.name not in passed_over
        if not (is_ours or dataset.id in imported):
            continue
        if any(map(is_leak, _texts(mirror.cognee, dataset, with_documents=not is_ours))) and not (
            has_namesakes and any(map(is_leak, _rightly_in(firewall, layout, dataset)))
        ):
            yield dataset.id


def _texts(cognee: Cognee, dataset: Dataset, *, with_documents: bool) -> Iterator[str]:
    with suppress(NoSuchDatasetError):
        yield from cognee.graph(dataset)
        yield from (chunk.text for chunk in cognee.chunks(dataset, _NEUTRAL_QUERY, _CHUNKS))
        for document in cognee.documents(dataset) if with_documents else ():
            yield f"{document.name}\n{document.text or ''}"


def _rightly_in(firewall: Firewall, layout: Layout, dataset: Dataset) -> list[str]:
    """What the store itself still holds is for its own audit, which can tell a namesake."""
    with firewall.reading() as gate:
        items = gate.tables.outbox.ledger.within(dataset.name)
        return [each.text or "" for each in layout.documents(gate.tables, items).values()]


def _unaccounted_for(firewall: Firewall, needles: Needles) -> Needles:
    """What a live row holds, such as a namesake's or another tenant's, is rightly mirrored."""
    left = set(needles.all)
    for namespace in firewall.store.namespaces():
        with firewall.store.read(namespace) as tables:
            if tables.outbox.is_mirrored():
                for cell in tables.texts.anywhere(lambda t: needles.any_in(t.encode().lower())):
                    left -= needles.found_in(cell.text.encode().lower())
    return Needles(left)


def _is_under(path: Path, folders: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for folder in folders)

"""Writes the lines that follow the memories in an admin's export."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TypeVar

from memsieve.domain.access import View
from memsieve.erasure.certificate.keyring import trusted_keys
from memsieve.erasure.certificate.signing_keys import to_pem
from memsieve.erasure.certificate.table import LedgerTable
from memsieve.erasure.request_tables import Results
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.store.erasures import Mark
from memsieve.store.sources import EVERY_SCOPE
from memsieve.store.store import Tables
from memsieve.store.table import NO_CURSOR
from memsieve.upkeep.exports import admin_lines as admin
from memsieve.upkeep.transfers import Transfers

_ITEMS_A_LINE = 200
_ASSETS_A_LINE = 10
_Item = TypeVar("_Item")


def export_admin_lines(door: UpkeepDoor, tables: Tables, view: View) -> Iterator[admin.AdminLine]:
    """The catalog and the ledger belong to no scope, so the export of one leaves them out."""
    is_whole = view.scopes is None
    if is_whole:
        yield from _catalog(tables)
    for _, heading in reversed(tables.own(ImpactRuns).newest(view, NO_CURSOR, None)):
        if run := tables.own(ImpactRuns).get(heading.id):
            yield admin.RunLine(run=run)
    yield from _tombstones(tables, view)
    yield from _erasures(tables)
    if is_whole:
        yield from _ledger(door, tables)


def _catalog(tables: Tables) -> Iterator[admin.CatalogLine]:
    for origin in sorted(tables.own(CatalogTables).digests()):
        extract = tables.own(CatalogTables).extract(origin)
        for assets in _parts(extract.assets, _ASSETS_A_LINE):
            yield admin.CatalogLine(origin=origin, assets=assets)
        yield from (admin.CatalogLine(origin=origin, inputs=p) for p in _parts(extract.inputs))
        yield from (admin.CatalogLine(origin=origin, uses=p) for p in _parts(extract.uses))
        yield admin.CatalogLine(origin=origin, is_last=True)


def _tombstones(tables: Tables, view: View) -> Iterator[admin.TombstonesLine]:
    rows = sorted((scope, binding, each) for scope, each, binding in tables.sources.tombstones())
    for (scope, binding), group in groupby(rows, key=lambda row: row[:2]):
        if scope == EVERY_SCOPE or view.covers(scope):
            for part in _parts([row[2] for row in group]):
                yield admin.TombstonesLine(scope=scope or None, binding=binding, fingerprints=part)


def _erasures(tables: Tables) -> Iterator[admin.AdminLine]:
    erasures = tables.erasures
    keys, lifted = erasures.keys(), erasures.lifted()
    uncertified = erasures.uncertified(keys)
    for each, at in tables.own(Transfers).erasure_dates().items():
        yield admin.ErasureLine(
            erasure_id=each,
            at=at,
            key=keys[each].hex(),
            lifted=each in lifted,
            uncertified=uncertified.get(each),
        )
    marks = sorted(erasures.marks(*Mark), key=lambda m: (m.erasure_id, m.kind, m.digest))
    for (each, kind), group in groupby(marks, key=lambda mark: (mark.erasure_id, mark.kind)):
        for part in _parts(list(group)):
            spans = {mark.digest: tuple(mark.spans) for mark in part}
            yield admin.MarksLine(erasure_id=each, kind=kind, marks=spans)
    for name, person, place, texts in tables.own(Transfers).dismissals():
        yield admin.DismissalLine(name=name, person=person, place=place, texts=texts)


def _ledger(door: UpkeepDoor, tables: Tables) -> Iterator[admin.AdminLine]:
    entries = tables.own(LedgerTable).entries()
    if entries and (pem := to_pem(trusted_keys(door))):
        yield admin.PublicKeysLine(pem=pem)
    results = {
        each.certificate_id: admin.ResultItem(
            erasure_id=each.erasure_id, request=each.request, findings=each.findings
        )
        for each in tables.own(Results).of(tables.erasures.keys())
    }
    for entry in entries:
        yield admin.CertificateLine(
            position=entry.position,
            certificate_id=entry.id,
            body=entry.body,
            result=results.get(entry.id),
        )


def _parts(items: Sequence[_Item], size: int = _ITEMS_A_LINE) -> Iterator[tuple[_Item, ...]]:
    return (tuple(items[start : start + size]) for start in range(0, len(items), size))

"""After the probes: every table, and the raw bytes of every file in the home."""

import os
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from memsieve.domain.erasure import Place
from memsieve.erasure.auditor import Auditor
from memsieve.erasure.identity import Identity
from memsieve.erasure.texts import Texts
from memsieve.firewall.erasure_door import ErasureDoor
from memsieve.store.outbox import Outbox
from memsieve.text.needles import Needles
from memsieve.text.people import BroadMatcher
from memsieve.text.secrets import outbound


def scan_tables(door: ErasureDoor, identity: Identity, auditor: Auditor) -> list[Place]:
    broad = BroadMatcher(identity.person)
    known = {found.cell.text for found in identity.prose}
    with door.reading() as txn:
        cells = list(txn.tables.own(Texts).anywhere(lambda t: t in known or broad.catches(t)))
        people = txn.tables.own(Texts).people()
        indexed = {cell.owner for cell in cells if cell.table == "passages"}
        words = {memory.id: memory.text for memory in txn.visible(sorted(indexed))}
    # The index drops capitals and spaces. What it has from a memory's words is judged there.
    cells = [
        cell
        for cell in cells
        if cell.field != "passages.terms" or broad.catches(cell.text, [words.get(cell.owner, "")])
    ]
    places = [
        Place(id=cell.owner, field=cell.field, text=outbound(cell.text))
        for cell in cells
        if auditor.severity(cell.owner, cell.text) != "none"
    ]
    places += [
        Place(id=memory_id, field="memories.person")
        for memory_id, person in people.items()
        if person in identity.person_ids
    ]
    return list(dict.fromkeys(places))


def scan_bytes(door: ErasureDoor, identity: Identity) -> list[Place]:
    """First has the store drop its copies of deleted rows."""
    engine = door.store.engine
    held_up = [Place(id=engine.deleted_rows_linger_in, field="bytes")]
    if not door.store.purge(door.caller.namespace):
        return held_up
    places = _scan_files(door, identity)
    if {place.id for place in places} & {file.name for file in engine.files}:
        engine.rebuild()
        return _scan_files(door, identity) if engine.scrub() else held_up
    return places


def _scan_files(door: ErasureDoor, identity: Identity) -> list[Place]:
    """Copies that no row accounts for. Rows are for the table scan, or are other tenants'."""
    needles = Needles(BroadMatcher(identity.person).needles())
    home, own = door.settings.home, door.store.engine.files
    leaking = own[:1] if _has_residue(door, needles) else []
    for folder, _, names in os.walk(home):
        for path in (Path(folder, name) for name in names):
            if path not in own and needles.may_be_in_file(path):
                leaking.append(path)
    return [Place(id=path.relative_to(home).as_posix(), field="bytes") for path in leaking]


def mirror_needles(door: ErasureDoor, identity: Identity, unaccounted_for: bool) -> Needles:
    """What a live row holds, such as a namesake's or another tenant's, is rightly mirrored."""
    needles = Needles(BroadMatcher(identity.person).needles())
    left = set(needles.all)
    for namespace in door.store.namespaces() if unaccounted_for else ():
        with door.store.read(namespace) as tables:
            if tables.own(Outbox).is_mirrored():
                for cell in tables.own(Texts).anywhere(
                    lambda t: needles.any_in(t.encode().lower())
                ):
                    left -= needles.found_in(cell.text.encode().lower())
    return Needles(left)


def _has_residue(door: ErasureDoor, needles: Needles) -> bool:
    raw = door.store.engine.raw_bytes()
    present = Needles(needles.found_in_stream(BytesIO(raw.image)))
    if not present.all:
        return False
    if _present(present, raw.unused):
        return True
    unaccounted = _present(present, raw.values)
    if not unaccounted:
        return False
    with door.reading() as txn:
        for cell in txn.tables.own(Texts).anywhere(
            lambda text: present.any_in(text.encode().lower()), of_any_tenant=True
        ):
            unaccounted -= _present(present, [cell.text.encode()])
            if not unaccounted:
                return False
    return True


def _present(needles: Needles, chunks: Iterable[bytes]) -> set[bytes]:
    return {needle for chunk in chunks for needle in needles.found_in(chunk.lower())}

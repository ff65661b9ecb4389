"""Backups, and a restore that does not bring back what has since been erased or forgotten."""

from dataclasses import replace
from pathlib import Path

from memsieve.domain.access import Caller
from memsieve.domain.backups import Backup, Restored
from memsieve.domain.errors import ForbiddenError
from memsieve.domain.migration import Migrated, MigrateRequest
from memsieve.erasure.cascade import rename, rewrite
from memsieve.firewall.forget import FORGOTTEN_ID, remove
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.suppression import Suppression
from memsieve.operations.mirror_state import mirror_anew
from memsieve.store.backups import back_up, restoring
from memsieve.store.copying import Progress
from memsieve.store.erasures import Mark
from memsieve.store.moving import move


def backup(firewall: Firewall, path: Path) -> Backup:
    _require_operator(firewall.caller)
    back_up(firewall.store, path)
    return Backup(path=str(path), bytes=path.stat().st_size)


def restore(firewall: Firewall, path: Path) -> Restored:
    """Works on a private copy, and puts it in place only once that is clean."""
    _require_operator(firewall.caller)
    removed = redacted = memories = 0
    with restoring(firewall.store, path, firewall.settings.home) as (copy, forgotten):
        for namespace in copy.namespaces():
            tenant = replace(
                firewall, store=copy, caller=replace(firewall.caller, namespace=namespace)
            )
            with tenant.writing() as gate:
                suppression = Suppression(gate.tables, for_restore=True)
                removed += _remove_again(gate, suppression, forgotten.get(namespace, []))
                redacted += _redact_again(tenant, gate, suppression)
                memories += gate.tables.memories.count(gate.caller.view)[0]
        mirrored = mirror_anew(firewall, copy)
    if firewall.cognee:
        firewall.cognee.written(*mirrored)
    return Restored(memories=memories, removed=removed, redacted=redacted)


def migrate(firewall: Firewall, request: MigrateRequest, progress: Progress | None) -> Migrated:
    _require_operator(firewall.caller)
    settings = firewall.settings.model_copy(update={"database_url": request.to})
    return Migrated(rows=move(settings, progress or (lambda _table, _rows: None)))


def _remove_again(gate: Gate, suppression: Suppression, forgotten: list[tuple[str, str]]) -> int:
    tables = gate.tables
    ids = {mark.digest for mark in tables.erasures.marks(Mark.REMOVED)}
    ids |= {each for each, person in tables.texts.people().items() if suppression.is_erased(person)}
    ids |= {
        each.removeprefix(FORGOTTEN_ID) for _, each in forgotten if each.startswith(FORGOTTEN_ID)
    }
    memories = gate.visible(sorted(ids))
    remove(gate, memories)
    return len(memories)


def _redact_again(firewall: Firewall, gate: Gate, suppression: Suppression) -> int:
    if not suppression:
        return 0
    prose = gate.tables.texts.prose(lambda text: suppression.prose(text) != text)
    rewrite(firewall, gate, {cell: suppression.prose(cell.text) for cell in prose})
    names = gate.tables.texts.names(lambda name: suppression.name(name) != name)
    rename(gate, {cell: suppression.name(cell.text) for cell in names})
    return len({cell.owner for cell in prose} | {cell.text for cell in names})


def _require_operator(caller: Caller) -> None:
    if not (caller.is_admin and caller.local):
        raise ForbiddenError("a copy holds every namespace, so it is for the local admin alone")

"""A restore. It works on a private copy, and puts that in place only once it is agreed to."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from memsieve.domain.errors import ConflictError, InvalidInputError, StoreError
from memsieve.domain.upkeep import Restored
from memsieve.erasure.certificate.keyring import trust, trusted_keys
from memsieve.erasure.certificate.signing_keys import from_pem, key_id, to_pem
from memsieve.erasure.texts import Cell
from memsieve.firewall.upkeep_door import Suppression, UpkeepDoor, delete_again
from memsieve.store.outbox import Outbox
from memsieve.store.sql import from_micros
from memsieve.store.store import Store
from memsieve.upkeep.backups import outliving
from memsieve.upkeep.backups.backup import require_operator
from memsieve.upkeep.backups.copying import count_writes, layout
from memsieve.upkeep.backups.files import private_copy, put_in_place
from memsieve.upkeep.backups.later_copies import latest_action, learn_from_later_copies
from memsieve.upkeep.backups.later_decisions import keep_decisions
from memsieve.upkeep.erasing_again import (
    Redactions,
    forgotten_in,
    gone_ids,
    remove_again,
    under_erased_ids,
)

Confirm = bool | Callable[[Restored], bool]

_UNKNOWN = (
    "This store cannot know who was erased, or what was forgotten or corrected, {since}. Any "
    "such people and memories are back: erase, forget and correct them again."
)
_CONSULTED = "{0.path} is a later copy of the store: what it had erased or forgotten stays out."
_UNDECIDED = "{0.path} is damaged, so its corrections and reservations could not be taken over."
_PASSED_OVER = "{0.path} is a later copy of the store, but {0.problem}."
_REVOKED = "The backup's API keys may have been revoked since, so they are all revoked now: {}."
_NO_KEY = (
    "The backup lacks the public key of {} certificate(s), which will fail to verify: copy "
    "signing/public-keys.pem from the old home to signing/adopted-keys.pem in this one."
)


@dataclass(frozen=True, slots=True)
class _Left:
    """What a store's own erasures would match, and yet left there: a namesake's record, say."""

    cells: dict[Cell, str]
    records: set[str]


def restore(
    door: UpkeepDoor, path: Path, *, confirm: Confirm, dry_run: bool, alone: bool
) -> Restored:
    require_operator(door.caller)
    store, settings = door.store, door.settings
    with private_copy(store, path, settings.home) as copy:
        with store.engine.read() as live:
            writes = count_writes(live)
        folders = None if alone else [path.absolute().parent, settings.home]
        plan, public_keys = _prepare(door, copy, folders)
        if dry_run:
            return plan
        if plan.lost and not (confirm(plan) if callable(confirm) else confirm):
            raise ConflictError(
                f"the restore would drop what was written after the backup ({plan.losses()}), "
                "and was not confirmed"
            )
        if door.mirror and writes and copy.fingerprint("") != store.fingerprint(""):
            # Their names are keyed, so the restored store would not know them for its own.
            door.mirror.drop(door.caller)
        mirrored = _mirror_anew(store, copy)
        warnings = plan.warnings + trust(settings, public_keys)
        put_in_place(copy, store, writes)
    if door.mirror:
        for namespace in mirrored:
            door.mirror.committed(namespace)
    return plan.model_copy(update={"warnings": warnings, "dry_run": False})


def _prepare(door: UpkeepDoor, copy: Store, folders: list[Path] | None) -> tuple[Restored, str]:
    """Makes the copy what the store is to be. Also returns the public keys of its ledger."""
    with door.store.engine.read() as live, copy.engine.read() as db:
        is_same = outliving.fingerprint_key(live) == outliving.fingerprint_key(db)
        # If it has gone on from the backup, the live store knows what happened since.
        is_ahead = is_same and count_writes(live) >= count_writes(db)
        latest, public_keys = latest_action(db), db.value("SELECT public_keys FROM meta")
    left = _left_by_erasures(door.store if is_ahead else copy)
    later = [] if is_ahead or not folders else learn_from_later_copies(copy.engine, folders)
    public_keys += "".join(each.public_keys for each in later)
    known = [*trusted_keys(door), *(from_pem(public_keys) if public_keys else ())]
    with door.store.engine.read() as live, copy.engine.write() as db:
        if not outliving.ledgers_agree(live, db):
            raise ConflictError(
                "the backup is of another store, with another ledger; restore it into a new home"
            )
        outliving.keep_out(live, db, layout())
        if is_ahead:
            outliving.clear_as_in(live, db)
        db.run("UPDATE meta SET public_keys = ?", to_pem(known))
        unverifiable = outliving.count_signed_by_others(db, set(map(key_id, known)))
    tenants, counts = [door.into_copy(copy, name) for name in copy.namespaces()], Counter[str]()
    undecided = []
    for each in (each for each in later if not each.problem):
        try:
            with private_copy(door.store, each.path, door.settings.home) as store:
                counts += _keep_decisions(store, tenants, is_same=True, is_ahead=True)
        except (InvalidInputError, StoreError):
            undecided.append(each)
    counts += _keep_decisions(door.store, tenants, is_same=is_same, is_ahead=is_ahead)
    with door.store.engine.read() as live, copy.engine.write() as db:
        revoked = outliving.keep_live(live, db, datetime.now(UTC))
    for tenant in tenants:
        counts += _erase_again(tenant, left.get(tenant.caller.namespace, _Left({}, set())))
        if counts["decided"]:
            tenant.finish_backlog()
    with door.store.engine.read() as live, copy.engine.write() as db:
        if is_ahead:
            outliving.bridge_as_in(live, db, latest)
        lost = outliving.later_writes(live, db)
    warnings = [(_PASSED_OVER if each.problem else _CONSULTED).format(each) for each in later]
    warnings += map(_UNDECIDED.format, undecided)
    if not is_ahead:
        latest = max([latest, *(each.latest for each in later if each not in undecided)])
        since = f"after {from_micros(latest):%Y-%m-%d %H:%M} UTC" if latest else "since the backup"
        warnings.append(_UNKNOWN.format(since=since))
    warnings += [_REVOKED.format(", ".join(revoked))] * bool(revoked)
    warnings += [_NO_KEY.format(unverifiable)] * bool(unverifiable)
    plan = Restored(
        **{name: counts[name] for name in ("memories", "removed", "redacted", "decided")},
        lost=lost,
        revoked=revoked,
        warnings=warnings,
        dry_run=True,
    )
    return plan, public_keys


def _mirror_anew(store: Store, copy: Store) -> list[str]:
    """A mirror holds what came after the backup, of which the backup knows nothing."""
    mirrored = []
    for name in sorted({*store.namespaces(), *copy.namespaces()}):
        with store.read(name) as live, copy.read(name) as tables:
            imports = live.own(Outbox).imports()
            if not (live.own(Outbox).is_mirrored() or tables.own(Outbox).is_mirrored()):
                continue
        with copy.write(name) as tables:
            tables.own(Outbox).start_over()
            for dataset_id in imports:
                tables.own(Outbox).add_import(dataset_id)
        mirrored.append(name)
    return mirrored


def _left_by_erasures(store: Store) -> dict[str, _Left]:
    left = {}
    for namespace in store.namespaces():
        with store.read(namespace) as tables:
            suppression = Suppression(tables, for_restore=True)
            found = Redactions.of(tables, suppression)
            records = under_erased_ids(tables, suppression)
            left[namespace] = _Left(found.prose | found.names, records)
    return left


def _keep_decisions(
    store: Store, tenants: list[UpkeepDoor], *, is_same: bool, is_ahead: bool
) -> Counter[str]:
    counts = Counter[str]()
    for tenant in tenants:
        with store.read(tenant.caller.namespace) as live, tenant.writing() as txn:
            gone = set() if is_same else forgotten_in(live, store.fingerprint, txn.tables)
            counts["removed"] += remove_again(txn, gone)
            counts["decided"] += keep_decisions(tenant, txn, live, live_is_ahead=is_ahead)
    return counts


def _erase_again(tenant: UpkeepDoor, left: _Left) -> Counter[str]:
    with tenant.writing() as txn:
        tables = txn.tables
        suppression = Suppression(tables, for_restore=True)
        theirs = under_erased_ids(tables, suppression) - left.records
        removed = delete_again(txn)
        removed += remove_again(txn, gone_ids(tables) | theirs)
        found = Redactions.of(tables, suppression)
        redactions = found.only(lambda cell, new: left.cells.get(cell) != new)
        redactions.apply(tenant, txn)
        memories = tables.memories.count(txn.caller.view)[0]
    return Counter(removed=removed, redacted=len(redactions), memories=memories)

"""Backups, and the move to PostgreSQL."""

from contextlib import closing
from dataclasses import astuple
from pathlib import Path

from memsieve.domain.access import Caller
from memsieve.domain.errors import ConflictError, ForbiddenError, InvalidInputError
from memsieve.domain.upkeep import Backup, Migrated, MigrateRequest
from memsieve.erasure.certificate.keyring import own_signer, trusted_keys
from memsieve.erasure.certificate.signing_keys import to_pem
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.store.store import FILE_NAME, Store
from memsieve.upkeep.backups.copying import Progress, copy, count_writes, layout, require_untouched
from memsieve.upkeep.backups.files import back_up

# Starting a server, or reading, is enough to fill these.
_INCIDENTAL = {"meta", "namespaces", "sign_ins", "activity", "mirrors"}


def backup(door: UpkeepDoor, path: Path) -> Backup:
    require_operator(door.caller)
    back_up(door.store, path, to_pem(trusted_keys(door)))
    return Backup(path=str(path), bytes=path.stat().st_size)


def migrate(door: UpkeepDoor, request: MigrateRequest, progress: Progress | None) -> Migrated:
    """From the home to that database, all or nothing. The home is left as it is."""
    require_operator(door.caller)
    home, signer = door.settings.home, own_signer(door.settings)
    if not (home / FILE_NAME).is_file():
        raise InvalidInputError(f"there is no embedded store in {home}")
    settings = door.settings.model_copy(update={"database_url": request.to})
    with closing(Store(home)) as source, closing(Store.open(settings)) as target:
        with source.engine.read() as old:
            writes = count_writes(old)
        contents = layout().keys() - _INCIDENTAL
        with target.engine.write() as new:
            if any(new.value(f"SELECT 1 FROM {table} LIMIT 1") for table in contents):
                raise ConflictError(f"{target.engine.place} is in use already; name an empty one")
            rows = copy(source, target, new, progress or (lambda *_: None))
            if signer:
                new.run("UPDATE meta SET signer = ?, public_keys = ?", *astuple(signer))
            with source.engine.read() as old:
                require_untouched(old, writes)
    return Migrated(rows=rows)


def require_operator(caller: Caller) -> None:
    if not caller.is_operator:
        raise ForbiddenError("a copy holds every namespace, so it is for the local admin alone")

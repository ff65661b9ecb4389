"""Backups, and the move to PostgreSQL."""

from pathlib import Path

from memsieve.domain.access import Caller
from memsieve.domain.errors import ForbiddenError
from memsieve.domain.upkeep import Backup, Migrated, MigrateRequest
from memsieve.erasure.certificate.keyring import own_signer, trusted_keys
from memsieve.erasure.certificate.signing_keys import to_pem
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.upkeep.backups.copying import Progress
from memsieve.upkeep.backups.files import back_up
from memsieve.upkeep.backups.moving import move


def backup(door: UpkeepDoor, path: Path) -> Backup:
    require_operator(door.caller)
    back_up(door.store, path, to_pem(trusted_keys(door)))
    return Backup(path=str(path), bytes=path.stat().st_size)


def migrate(door: UpkeepDoor, request: MigrateRequest, progress: Progress | None) -> Migrated:
    require_operator(door.caller)
    settings = door.settings.model_copy(update={"database_url": request.to})
    signer = own_signer(door.settings)
    return Migrated(rows=move(settings, signer, progress or (lambda _table, _rows: None)))


def require_operator(caller: Caller) -> None:
    if not caller.is_operator:
        raise ForbiddenError("a copy holds every namespace, so it is for the local admin alone")

"""Moves the embedded store to PostgreSQL."""

from contextlib import closing
from dataclasses import astuple

from memsieve.domain.errors import ConflictError, InvalidInputError
from memsieve.domain.settings import Settings
from memsieve.erasure.certificate.table import Signer
from memsieve.store.store import FILE_NAME, Store
from memsieve.upkeep.backups.copying import Progress, copy, count_writes, layout, require_untouched

# Starting a server, or reading, is enough to fill these.
_INCIDENTAL = {"meta", "namespaces", "sign_ins", "activity", "mirrors"}


def move(settings: Settings, signer: Signer | None, progress: Progress) -> dict[str, int]:
    """From the home to the database of `settings`, all or nothing. The home is left as it is."""
    if not (settings.home / FILE_NAME).is_file():
        raise InvalidInputError(f"there is no embedded store in {settings.home}")
    with closing(Store(settings.home)) as source, closing(Store.open(settings)) as target:
        with source.engine.read() as old:
            writes = count_writes(old)
        with target.engine.write() as new:
            if any(new.value(f"SELECT 1 FROM {table} LIMIT 1") for table in _contents()):
                raise ConflictError(f"{target.engine.place} is in use already; name an empty one")
            rows = copy(source, target, new, progress)
            if signer:
                new.run("UPDATE meta SET signer = ?, public_keys = ?", *astuple(signer))
            with source.engine.read() as old:
                require_untouched(old, writes)
    return rows


def _contents() -> set[str]:
    return layout().keys() - _INCIDENTAL

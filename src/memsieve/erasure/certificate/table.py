"""The ledger of erasure certificates. The schema refuses to change or delete a row."""

from dataclasses import dataclass

from memsieve.store.table import Table


@dataclass(frozen=True, slots=True)
class LedgerEntry:
    position: int
    id: str
    body: str
    """The certificate, as canonical JSON."""


class LedgerTable(Table):
    def append(self, entry: LedgerEntry) -> None:
        self._insert("certificates", position=entry.position, id=entry.id, body=entry.body)

    def entries(self) -> list[LedgerEntry]:
        return self._select("ORDER BY position")

    def last(self) -> LedgerEntry | None:
        return next(iter(self._select("ORDER BY position DESC LIMIT 1")), None)

    def entry(self, certificate_id: str) -> LedgerEntry | None:
        return next(iter(self._select("AND id = ?", certificate_id)), None)

    def _select(self, clause: str, *parameters: object) -> list[LedgerEntry]:
        select = f"SELECT position, id, body FROM certificates WHERE namespace = :ns {clause}"
        return self._records(LedgerEntry, select, *parameters)


@dataclass(frozen=True, slots=True)
class Signer:
    key_id: str
    """Empty until a server has signed."""
    public_keys: str
    """PEM."""


class Signers(Table):
    def signer(self) -> Signer:
        return Signer(*self._db.rows("SELECT signer, public_keys FROM meta")[0])

    def replace_signer(self, old: Signer, new: Signer) -> bool:
        """False if another key has taken its place meanwhile, in a write to another namespace."""
        update = "UPDATE meta SET signer = ?, public_keys = ? WHERE signer IN ? RETURNING 1"
        return bool(self._db.rows(update, new.key_id, new.public_keys, [old.key_id, new.key_id]))

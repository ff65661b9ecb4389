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
        self._db.insert(
            "certificates",
            namespace=self._namespace,
            position=entry.position,
            id=entry.id,
            body=entry.body,
        )

    def entries(self) -> list[LedgerEntry]:
        return self._select("ORDER BY position")

    def last(self) -> LedgerEntry | None:
        return next(iter(self._select("ORDER BY position DESC LIMIT 1")), None)

    def entry(self, certificate_id: str) -> LedgerEntry | None:
        return next(iter(self._select("AND id = ?", certificate_id)), None)

    def _select(self, clause: str, *parameters: object) -> list[LedgerEntry]:
        rows = self._db.rows(
            f"SELECT position, id, body FROM certificates WHERE namespace = ? {clause}",
            self._namespace,
            *parameters,
        )
        return [LedgerEntry(*row) for row in rows]

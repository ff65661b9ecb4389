"""API keys, of which only digests are kept. They are read across namespaces."""

from datetime import datetime

from memsieve.domain.results import KeyInfo
from memsieve.store.sql import to_record
from memsieve.store.table import Table

_FIELDS = ("name", "role", "namespace", "scopes", "created_at", "revoked_at")


class Keys(Table):
    def add(self, digest: str, key: KeyInfo) -> None:
        with self._db.everywhere():
            self._db.insert("api_keys", digest=digest, **key.model_dump())

    def in_use(self, digest: str) -> KeyInfo | None:
        return next(iter(self._select("digest = ? AND revoked_at IS NULL", digest)), None)

    def named(self, name: str) -> list[KeyInfo]:
        return self._select("name = ? AND revoked_at IS NULL", name)

    def everywhere(self) -> list[KeyInfo]:
        return self._select("TRUE ORDER BY created_at")

    def revoke(self, key: KeyInfo, at: datetime) -> None:
        in_use = "namespace = ? AND name = ? AND revoked_at IS NULL"
        with self._db.everywhere():
            self._db.run(
                f"UPDATE api_keys SET revoked_at = ? WHERE {in_use}", at, key.namespace, key.name
            )

    def _select(self, condition: str, *parameters: object) -> list[KeyInfo]:
        with self._db.everywhere():
            select = f"SELECT {', '.join(_FIELDS)} FROM api_keys WHERE {condition}"
            rows = self._db.rows(select, *parameters)
        return [to_record(KeyInfo, row, _FIELDS) for row in rows]

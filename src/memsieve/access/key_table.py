"""API keys, of which only digests are kept. They are read across namespaces."""

import json
from datetime import datetime

from memsieve.domain.access import Role
from memsieve.domain.results import KeyInfo
from memsieve.store.sql import from_micros, maybe_moment
from memsieve.store.table import Table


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
        with self._db.everywhere():
            self._db.run(
                "UPDATE api_keys SET revoked_at = ?"
                " WHERE namespace = ? AND name = ? AND revoked_at IS NULL",
                at,
                key.namespace,
                key.name,
            )

    def _select(self, condition: str, *parameters: object) -> list[KeyInfo]:
        with self._db.everywhere():
            rows = self._db.rows(
                "SELECT name, role, namespace, scopes, created_at, revoked_at FROM api_keys"
                f" WHERE {condition}",
                *parameters,
            )
        return [
            KeyInfo(
                name=name,
                role=Role(role),
                namespace=namespace,
                scopes=json.loads(scopes),
                created_at=from_micros(created_at),
                revoked_at=maybe_moment(revoked_at),
            )
            for name, role, namespace, scopes, created_at, revoked_at in rows
        ]

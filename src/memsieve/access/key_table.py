"""API keys, of which only digests are kept, and the signer. These are read across namespaces."""

import json
from dataclasses import dataclass
from datetime import datetime

from memsieve.domain.access import Role
from memsieve.domain.results import KeyInfo
from memsieve.store.sql import from_micros, maybe_moment
from memsieve.store.table import Table


@dataclass(frozen=True, slots=True)
class Signer:
    key_id: str
    """Empty until a server has signed."""
    public_keys: str
    """PEM."""


class Keys(Table):
    def signer(self) -> Signer:
        return Signer(*self._db.rows("SELECT signer, public_keys FROM meta")[0])

    def replace_signer(self, old: Signer, new: Signer) -> bool:
        """False if another key has taken its place meanwhile, in a write to another namespace."""
        update = "UPDATE meta SET signer = ?, public_keys = ? WHERE signer IN ? RETURNING 1"
        return bool(self._db.rows(update, new.key_id, new.public_keys, [old.key_id, new.key_id]))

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

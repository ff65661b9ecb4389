"""Keyed hashes of texts, under this store's key and under those of the stores before it.

Tombstones from an export stay under their own store's key: their texts are gone, so they cannot be
hashed again.
"""

import hmac
from collections.abc import Collection
from functools import cached_property

from memsieve.store.table import Table


class Fingerprint(str):
    """One that was just taken, and so can be taken again under another key."""

    __slots__ = ("claim",)
    claim: str


def fingerprint(key: bytes, claim: str) -> Fingerprint:
    taken = Fingerprint(hmac.digest(key, claim.encode(), "sha256")[:16].hex())
    taken.claim = claim
    return taken


class Inheriting(Table):
    """For tables that also hold what another store has hashed, of texts that are gone."""

    @cached_property
    def inherited_keys(self) -> list[bytes]:
        return self._column("SELECT key FROM inherited_keys WHERE namespace = :ns ORDER BY key")

    def own_key(self) -> bytes:
        key: bytes = self._db.value("SELECT fingerprint_key FROM meta")
        return key

    def inherit(self, key: bytes) -> None:
        if key not in (self.own_key(), *self.inherited_keys):
            self._insert("inherited_keys", key=key)
            self.inherited_keys.append(key)

    def _aliases(self, fingerprints: Collection[str]) -> dict[str, str]:
        """Each fingerprint, by every form in which it may be stored."""
        return {each: each for each in fingerprints} | {
            fingerprint(key, each.claim): each
            for each in fingerprints
            if isinstance(each, Fingerprint)
            for key in self.inherited_keys
        }

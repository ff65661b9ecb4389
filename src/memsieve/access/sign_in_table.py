"""The console's one-time links and sign-ins. Only the digests of their tokens are kept."""

from dataclasses import dataclass
from datetime import datetime

from memsieve.store.sql import from_micros
from memsieve.store.table import Table


@dataclass(frozen=True, slots=True)
class SignIn:
    id: str
    is_link: bool
    key_digest: str | None
    """The API key that it stands for, or None for the local admin."""
    expires_at: datetime


class SignIns(Table):
    def add(self, sign_in: SignIn, now: datetime) -> None:
        self._db.run(
            "DELETE FROM sign_ins WHERE namespace = ? AND expires_at <= ?", self._namespace, now
        )
        self._db.insert(
            "sign_ins",
            namespace=self._namespace,
            id=sign_in.id,
            is_link=int(sign_in.is_link),
            digest=sign_in.key_digest,
            expires_at=sign_in.expires_at,
        )

    def in_force(self, sign_in_id: str, now: datetime) -> SignIn | None:
        for is_link, digest, expires_at in self._db.rows(
            "SELECT is_link, digest, expires_at FROM sign_ins"
            " WHERE namespace = ? AND id = ? AND expires_at > ?",
            self._namespace,
            sign_in_id,
            now,
        ):
            return SignIn(sign_in_id, bool(is_link), digest, from_micros(expires_at))
        return None

    def remove(self, sign_in_id: str) -> bool:
        """True for one caller only, however many try at once."""
        return bool(
            self._db.rows(
                "DELETE FROM sign_ins WHERE namespace = ? AND id = ? RETURNING id",
                self._namespace,
                sign_in_id,
            )
        )

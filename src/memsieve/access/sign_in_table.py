"""The console's one-time links and sign-ins. Only the digests of their tokens are kept."""

from dataclasses import dataclass
from datetime import datetime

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
        self._run("DELETE FROM sign_ins WHERE namespace = :ns AND expires_at <= ?", now)
        self._insert(
            "sign_ins",
            id=sign_in.id,
            is_link=sign_in.is_link,
            digest=sign_in.key_digest,
            expires_at=sign_in.expires_at,
        )

    def in_force(self, sign_in_id: str, now: datetime) -> SignIn | None:
        select = "SELECT id, is_link, digest, expires_at FROM sign_ins WHERE namespace = :ns"
        found = self._records(SignIn, f"{select} AND id = ? AND expires_at > ?", sign_in_id, now)
        return next(iter(found), None)

    def remove(self, sign_in_id: str) -> bool:
        """True for one caller only, however many try at once."""
        delete = "DELETE FROM sign_ins WHERE namespace = :ns AND id = ? RETURNING id"
        return bool(self._rows(delete, sign_in_id))

"""Sign-ins to the console. A token is its namespace and 256 random bits, and is stored hashed."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from memsieve.access import keys
from memsieve.access.callers import local_caller
from memsieve.domain.access import LINK_LIFE, LOCAL_ADMIN, SIGN_IN_LIFE, Caller, Role
from memsieve.domain.errors import AuthenticationError
from memsieve.firewall.tenants import Tenants
from memsieve.store.table import Table

_SPENT = "that link has been used or has expired; sign in with a key, or restart the server"
_ENDED = "your sign-in has ended; sign in again"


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


def make_link(tenants: Tenants, caller: Caller, namespace: str) -> str:
    """A token that signs one browser in as the local admin, once."""
    keys.require_operator(caller)
    admin = local_caller(LOCAL_ADMIN, Role.ADMIN, namespace)
    return _issue(tenants, admin.namespace, None, is_link=True)


def with_link(tenants: Tenants, link: str) -> str:
    # Looked up first, so that a guess never takes the write lock.
    namespace, sign_in = _find(tenants, link, _SPENT, is_link=True)
    with tenants.write(namespace, SignIns) as table:
        if not table.remove(sign_in.id):
            raise AuthenticationError(_SPENT)
    return _issue(tenants, namespace, None, is_link=False)


def with_key(tenants: Tenants, key: str) -> str:
    caller = keys.authenticate(tenants, key)
    return _issue(tenants, caller.namespace, keys.digest(key), is_link=False)


def resume(tenants: Tenants, token: str) -> Caller:
    """The key is looked up each time, so that revoking it ends its sign-ins."""
    namespace, sign_in = _find(tenants, token, _ENDED, is_link=False)
    if sign_in.key_digest is None:
        return Caller(LOCAL_ADMIN, Role.ADMIN, namespace)
    return keys.holder(tenants, sign_in.key_digest)


def end(tenants: Tenants, namespace: str, token: str) -> None:
    with tenants.write(namespace, SignIns) as table:
        table.remove(keys.digest(token))


def _issue(tenants: Tenants, namespace: str, key_digest: str | None, *, is_link: bool) -> str:
    token = f"{namespace.encode().hex()}.{secrets.token_urlsafe(32)}"
    now = datetime.now(UTC)
    expires_at = now + (LINK_LIFE if is_link else SIGN_IN_LIFE)
    with tenants.write(namespace, SignIns) as table:
        table.add(SignIn(keys.digest(token), is_link, key_digest, expires_at), now)
    return token


def _find(tenants: Tenants, token: str, refusal: str, *, is_link: bool) -> tuple[str, SignIn]:
    try:
        namespace = bytes.fromhex(token.partition(".")[0]).decode()
    except ValueError:
        raise AuthenticationError(refusal) from None
    if namespace and namespace.isprintable():
        with tenants.read(namespace, SignIns) as table:
            sign_in = table.in_force(keys.digest(token), datetime.now(UTC))
        if sign_in and sign_in.is_link == is_link:
            return namespace, sign_in
    raise AuthenticationError(refusal)

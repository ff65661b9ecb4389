"""Sign-ins to the console. A token is its namespace and 256 random bits, and is stored hashed."""

import secrets
from datetime import UTC, datetime

from memsieve.access import keys
from memsieve.access.callers import local_caller
from memsieve.access.sign_in_table import SignIn, SignIns
from memsieve.domain.access import LINK_LIFE, LOCAL_ADMIN, SIGN_IN_LIFE, Caller, Role
from memsieve.domain.errors import AuthenticationError
from memsieve.firewall.tenants import Tenants

_SPENT = "that link has been used or has expired; sign in with a key, or restart the server"
_ENDED = "your sign-in has ended; sign in again"


def make_link(tenants: Tenants, caller: Caller, namespace: str) -> str:
    """A token that signs one browser in as the local admin, once."""
    keys.require_operator(caller)
    admin = local_caller(LOCAL_ADMIN, Role.ADMIN, namespace, None)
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

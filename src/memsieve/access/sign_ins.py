"""Sign-ins to the console. A token is its namespace and 256 random bits, and is stored hashed."""

import secrets
from datetime import UTC, datetime

from memsieve.access import keys
from memsieve.access.callers import local_caller
from memsieve.access.sign_in_table import SignIn
from memsieve.domain.access import LINK_LIFE, LOCAL_ADMIN, SIGN_IN_LIFE, Caller, Role
from memsieve.domain.errors import AuthenticationError
from memsieve.firewall.gate import Firewall
from memsieve.store.store import Store

_SPENT = "that link has been used or has expired; sign in with a key, or restart the server"
_ENDED = "your sign-in has ended; sign in again"


def make_link(firewall: Firewall, namespace: str) -> str:
    """A token that signs one browser in as the local admin, once."""
    keys.require_operator(firewall.caller)
    caller = local_caller(LOCAL_ADMIN, Role.ADMIN, namespace, None)
    return _issue(firewall.store, caller.namespace, None, is_link=True)


def with_link(store: Store, link: str) -> str:
    # Looked up first, so that a guess never takes the write lock.
    namespace, sign_in = _find(store, link, _SPENT, is_link=True)
    with store.write(namespace) as tables:
        if not tables.sign_ins.remove(sign_in.id):
            raise AuthenticationError(_SPENT)
    return _issue(store, namespace, None, is_link=False)


def with_key(store: Store, key: str) -> str:
    caller = keys.authenticate(store, key)
    return _issue(store, caller.namespace, keys.digest(key), is_link=False)


def resume(store: Store, token: str) -> Caller:
    """The key is looked up each time, so that revoking it ends its sign-ins."""
    namespace, sign_in = _find(store, token, _ENDED, is_link=False)
    if sign_in.key_digest is None:
        return Caller(LOCAL_ADMIN, Role.ADMIN, namespace)
    return keys.holder(store, sign_in.key_digest)


def end(firewall: Firewall, token: str) -> None:
    with firewall.writing() as gate:
        gate.tables.sign_ins.remove(keys.digest(token))


def _issue(store: Store, namespace: str, key_digest: str | None, *, is_link: bool) -> str:
    token = f"{namespace.encode().hex()}.{secrets.token_urlsafe(32)}"
    now = datetime.now(UTC)
    expires_at = now + (LINK_LIFE if is_link else SIGN_IN_LIFE)
    with store.write(namespace) as tables:
        tables.sign_ins.add(SignIn(keys.digest(token), is_link, key_digest, expires_at), now)
    return token


def _find(store: Store, token: str, refusal: str, *, is_link: bool) -> tuple[str, SignIn]:
    try:
        namespace = bytes.fromhex(token.partition(".")[0]).decode()
    except ValueError:
        raise AuthenticationError(refusal) from None
    if namespace and namespace.isprintable():
        with store.read(namespace) as tables:
            sign_in = tables.sign_ins.in_force(keys.digest(token), datetime.now(UTC))
        if sign_in and sign_in.is_link == is_link:
            return namespace, sign_in
    raise AuthenticationError(refusal)

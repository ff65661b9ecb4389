"""API keys: made, checked and revoked. A key is 256 random bits, so a plain hash protects it."""

import hashlib
import secrets

from memsieve.domain.access import DEFAULT_NAMESPACE, Caller, Role, require_own_name
from memsieve.domain.errors import (
    AuthenticationError,
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
)
from memsieve.domain.requests import KeyRequest, RevokeRequest
from memsieve.domain.results import KeyInfo, KeyList, NewKey
from memsieve.firewall.gate import Firewall
from memsieve.firewall.intake import require_plain_names
from memsieve.store.store import Store


def create_key(firewall: Firewall, request: KeyRequest) -> NewKey:
    require_operator(firewall.caller)
    require_plain_names(request.name, request.namespace, *request.scopes)
    if request.role is Role.ADMIN and request.scopes:
        raise InvalidInputError("an admin sees its whole namespace, so its key takes no scopes")
    require_own_name(request.name, request.role)
    key = f"msk_{secrets.token_urlsafe(32)}"
    with firewall.writing() as gate:
        if any(k.namespace == request.namespace for k in gate.tables.keys.named(request.name)):
            raise ConflictError(f"there is already a key named {request.name!r}; revoke it first")
        info = KeyInfo(
            name=request.name,
            role=request.role,
            namespace=request.namespace,
            scopes=sorted(set(request.scopes)),
            created_at=gate.now,
            revoked_at=None,
        )
        gate.tables.keys.add(digest(key), info)
    return NewKey(**dict(info), key=key)


def list_keys(firewall: Firewall) -> KeyList:
    require_operator(firewall.caller)
    with firewall.reading() as gate:
        return KeyList(keys=gate.tables.keys.everywhere())


def revoke_key(firewall: Firewall, request: RevokeRequest) -> KeyInfo:
    name, namespace = request.name, request.namespace
    require_operator(firewall.caller)
    with firewall.writing() as gate:
        keys = [key for key in gate.tables.keys.named(name) if namespace in (None, key.namespace)]
        if not keys:
            raise NotFoundError("there is no key in use with that name")
        if len(keys) > 1:
            namespaces = ", ".join(sorted(key.namespace for key in keys))
            raise ConflictError(f"several namespaces have that key; name one of: {namespaces}")
        gate.tables.keys.revoke(keys[0], gate.now)
        return keys[0].model_copy(update={"revoked_at": gate.now})


def keys_here(firewall: Firewall) -> list[KeyInfo]:
    """Those of the caller's namespace, which any of its admins may see."""
    firewall.caller.require(Role.ADMIN, "list keys")
    with firewall.reading() as gate:
        return [k for k in gate.tables.keys.everywhere() if k.namespace == gate.caller.namespace]


def namespaces(firewall: Firewall) -> list[str]:
    keyed = {key.namespace for key in list_keys(firewall).keys}
    return sorted({DEFAULT_NAMESPACE, *keyed, *firewall.store.namespaces()})


def authenticate(store: Store, key: str) -> Caller:
    return holder(store, digest(key))


def holder(store: Store, key_digest: str) -> Caller:
    with store.read(DEFAULT_NAMESPACE) as tables:
        info = tables.keys.in_use(key_digest)
    if info is None:
        raise AuthenticationError("the API key is unknown or revoked")
    return Caller(info.name, info.role, info.namespace, tuple(info.scopes), local=False)


def is_operator(caller: Caller) -> bool:
    return caller.is_admin and caller.local


def require_operator(caller: Caller) -> None:
    if not is_operator(caller):
        raise ForbiddenError("keys are managed by the local admin, on the store's own machine")


def digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()

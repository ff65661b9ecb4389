"""API keys: made, checked and revoked. A key is 256 random bits, so a plain hash protects it."""

import hashlib
import secrets
from datetime import UTC, datetime

from memsieve.access.key_table import Keys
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
from memsieve.firewall.tenants import Tenants
from memsieve.text.secrets import require_plain_names


def create_key(tenants: Tenants, caller: Caller, request: KeyRequest) -> NewKey:
    require_operator(caller)
    require_plain_names(request.name, request.namespace, *request.scopes)
    if request.role is Role.ADMIN and request.scopes:
        raise InvalidInputError("an admin sees its whole namespace, so its key takes no scopes")
    require_own_name(request.name, request.role)
    key = f"msk_{secrets.token_urlsafe(32)}"
    with tenants.write(caller.namespace, Keys) as table:
        if any(k.namespace == request.namespace for k in table.named(request.name)):
            raise ConflictError(f"there is already a key named {request.name!r}; revoke it first")
        info = KeyInfo(
            name=request.name,
            role=request.role,
            namespace=request.namespace,
            scopes=sorted(set(request.scopes)),
            created_at=datetime.now(UTC),
            revoked_at=None,
        )
        table.add(digest(key), info)
    return NewKey(**dict(info), key=key)


def list_keys(tenants: Tenants, caller: Caller) -> KeyList:
    require_operator(caller)
    with tenants.read(caller.namespace, Keys) as table:
        return KeyList(keys=table.everywhere())


def revoke_key(tenants: Tenants, caller: Caller, request: RevokeRequest) -> KeyInfo:
    name, namespace = request.name, request.namespace
    require_operator(caller)
    with tenants.write(caller.namespace, Keys) as table:
        keys = [key for key in table.named(name) if namespace in (None, key.namespace)]
        if not keys:
            raise NotFoundError("there is no key in use with that name")
        if len(keys) > 1:
            namespaces = ", ".join(sorted(key.namespace for key in keys))
            raise ConflictError(f"several namespaces have that key; name one of: {namespaces}")
        table.revoke(keys[0], now := datetime.now(UTC))
        return keys[0].model_copy(update={"revoked_at": now})


def keys_here(tenants: Tenants, caller: Caller) -> list[KeyInfo]:
    """Those of the caller's namespace, which any of its admins may see."""
    caller.require(Role.ADMIN, "list keys")
    with tenants.read(caller.namespace, Keys) as table:
        return [k for k in table.everywhere() if k.namespace == caller.namespace]


def namespaces(tenants: Tenants, caller: Caller) -> list[str]:
    keyed = {key.namespace for key in list_keys(tenants, caller).keys}
    return sorted({DEFAULT_NAMESPACE, *keyed, *tenants.names()})


def authenticate(tenants: Tenants, key: str) -> Caller:
    return holder(tenants, digest(key))


def holder(tenants: Tenants, key_digest: str) -> Caller:
    with tenants.read(DEFAULT_NAMESPACE, Keys) as table:
        info = table.in_use(key_digest)
    if info is None:
        raise AuthenticationError("the API key is unknown or revoked")
    return Caller(info.name, info.role, info.namespace, tuple(info.scopes), local=False)


def require_operator(caller: Caller) -> None:
    if not caller.is_operator:
        raise ForbiddenError("keys are managed by the local admin, on the store's own machine")


def digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()

"""API keys: made, checked and revoked. A key is 256 random bits, so a plain hash protects it."""

import hashlib
import secrets
from datetime import UTC, datetime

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
from memsieve.store.sql import to_record
from memsieve.store.table import Table
from memsieve.text.secrets import require_plain_names

_FIELDS = ("name", "role", "namespace", "scopes", "created_at", "revoked_at")


class Keys(Table):
    """Only digests are kept. They are read across namespaces."""

    def add(self, digest: str, key: KeyInfo) -> None:
        with self._db.everywhere():
            self._db.insert("api_keys", digest=digest, **key.model_dump())

    def in_use(self, digest: str) -> KeyInfo | None:
        return next(iter(self._select("digest = ? AND revoked_at IS NULL", digest)), None)

    def named(self, name: str, namespace: str | None) -> list[KeyInfo]:
        in_use = self._select("name = ? AND revoked_at IS NULL", name)
        return [key for key in in_use if namespace in (None, key.namespace)]

    def everywhere(self) -> list[KeyInfo]:
        return self._select("TRUE ORDER BY created_at")

    def revoke(self, key: KeyInfo, at: datetime) -> None:
        in_use = "namespace = ? AND name = ? AND revoked_at IS NULL"
        with self._db.everywhere():
            self._db.run(
                f"UPDATE api_keys SET revoked_at = ? WHERE {in_use}", at, key.namespace, key.name
            )

    def _select(self, condition: str, *parameters: object) -> list[KeyInfo]:
        with self._db.everywhere():
            select = f"SELECT {', '.join(_FIELDS)} FROM api_keys WHERE {condition}"
            rows = self._db.rows(select, *parameters)
        return [to_record(KeyInfo, row, _FIELDS) for row in rows]


def create_key(tenants: Tenants, caller: Caller, request: KeyRequest) -> NewKey:
    require_operator(caller)
    require_plain_names(request.name, request.namespace, *request.scopes)
    if request.role is Role.ADMIN and request.scopes:
        raise InvalidInputError("an admin sees its whole namespace, so its key takes no scopes")
    require_own_name(request.name, request.role)
    key = f"msk_{secrets.token_urlsafe(32)}"
    with tenants.write(caller.namespace, Keys) as table:
        if table.named(request.name, request.namespace):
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
    require_operator(caller)
    with tenants.write(caller.namespace, Keys) as table:
        keys = table.named(request.name, request.namespace)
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

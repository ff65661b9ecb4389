"""Memsieve: a firewall for AI agents' memory."""

from typing import TYPE_CHECKING

from memsieve.domain.errors import (
    AuthenticationError,
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    MemsieveError,
    NotFoundError,
    PlanChangedError,
    StoreError,
)

if TYPE_CHECKING:
    from memsieve.domain.results import Audit, Pack, Remembered, Verdict
    from memsieve.sieve import Sieve

__all__ = [
    "Audit",
    "AuthenticationError",
    "ConflictError",
    "ForbiddenError",
    "InvalidInputError",
    "MemsieveError",
    "NotFoundError",
    "Pack",
    "PlanChangedError",
    "Remembered",
    "Sieve",
    "StoreError",
    "Verdict",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `memsieve --help` does not wait for the database and models.
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'memsieve' has no attribute {name!r}")
    return getattr(
        import_module("memsieve.sieve" if name == "Sieve" else "memsieve.domain.results"), name
    )

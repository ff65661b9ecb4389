"""Memsieve: a firewall for AI agents' memory. Start with `Sieve.open`."""

from memsieve.domain.errors import (
    AuthenticationError as AuthenticationError,
    ConflictError as ConflictError,
    ErasedPersonError as ErasedPersonError,
    ForbiddenError as ForbiddenError,
    InvalidInputError as InvalidInputError,
    MemsieveError as MemsieveError,
    NotFoundError as NotFoundError,
    ServerError as ServerError,
    StoreError as StoreError,
)

TYPE_CHECKING = False  # Importing `typing` would slow down every hook.
if TYPE_CHECKING:
    from memsieve.asynchronous import AsyncSieve as AsyncSieve
    from memsieve.remote.client import RemoteSieve as RemoteSieve
    from memsieve.results import *  # noqa: F403
    from memsieve.sieve import Sieve as Sieve
else:
    _MODULES = {"Sieve": "sieve", "AsyncSieve": "asynchronous", "RemoteSieve": "remote.client"}

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that `memsieve --help` does not wait for the database and models.
        from importlib import import_module

        if name == "__all__":
            names = [*globals(), *vars(import_module("memsieve.results")), *_MODULES]
            return [each for each in names if each[0].isupper() and each[:2].istitle()]
        if name[0].isupper():
            module = import_module(f"memsieve.{_MODULES.get(name, 'results')}")
            if hasattr(module, name):
                return getattr(module, name)
        raise AttributeError(f"module 'memsieve' has no attribute {name!r}")

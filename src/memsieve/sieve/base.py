"""What the groups of `Sieve` calls share."""

import os
from collections.abc import Callable
from datetime import date
from functools import wraps
from types import FunctionType
from typing import TypeVar

from memsieve.domain.requests import ScopeRequest
from memsieve.firewall.gate import Firewall
from memsieve.firewall.read.handover import record_result

When = str | date
"""A date, a datetime, or either in ISO 8601. Without a zone it is UTC."""
Place = str | os.PathLike[str]


_Call = TypeVar("_Call", bound=Callable[..., object])
_EXEMPT: set[Callable[..., object]] = set()


def logs_itself(call: _Call) -> _Call:
    """For a call that records what it hands over in a way of its own."""
    _EXEMPT.add(call)
    return call


def _logged(call: Callable[..., object]) -> Callable[..., object]:
    @wraps(call)
    def logged(self: "Calls", /, *arguments: object, **options: object) -> object:
        result = call(self, *arguments, **options)
        record_result(self._firewall, call.__name__.strip("_").replace("_", " "), result)
        return result

    return logged


class Calls:
    def __init_subclass__(cls) -> None:
        """Whatever stored text a call returns is logged, so that a new call cannot forget to."""
        for name, call in list(vars(cls).items()):
            if isinstance(call, FunctionType) and call not in _EXEMPT and "__" not in name:
                setattr(cls, name, _logged(call))

    def __init__(self, firewall: Firewall) -> None:
        self._firewall = firewall


def checked_scope(scope: str | None) -> str | None:
    return ScopeRequest.of(scope=scope).scope

"""What the groups of `Sieve` calls share."""

import os
from collections.abc import Callable
from datetime import date
from functools import wraps
from types import FunctionType
from typing import TypeVar

from memsieve.domain.erasure import Erasure
from memsieve.domain.requests import ScopeRequest
from memsieve.domain.results import Forgotten
from memsieve.firewall.gate import Firewall
from memsieve.firewall.handover import record_result

When = str | date
"""A date, a datetime, or either in ISO 8601. Without a zone it is UTC."""
Place = str | os.PathLike[str]


_Call = TypeVar("_Call", bound=Callable[..., object])
_Removal = TypeVar("_Removal", Forgotten, Erasure)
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


def naming_written_copies(firewall: Firewall, remove: Callable[[], _Removal]) -> _Removal:
    """Removes, and warns of each file of written rules that still holds what went."""
    from memsieve.capture.rules_section import outdated_files, written_files

    written: list[tuple[str, str]] = written_files(firewall)  # an erasure may change a path
    result: _Removal = remove()
    warnings = [*result.warnings, *outdated_files(firewall, written)]
    return result.model_copy(update={"warnings": warnings})


def checked_scope(scope: str | None) -> str | None:
    return ScopeRequest.of(scope=scope).scope

"""What the editors of JSON and TOML have in common."""

from functools import reduce
from operator import getitem
from typing import Any, Protocol

from memsieve.domain.errors import InvalidInputError

Keys = tuple[str | int, ...]
"""The way from the top of a document to one of its values."""


class ConfigError(InvalidInputError):
    """A config file cannot be read or safely edited. The message quotes none of it."""


class Syntax(Protocol):
    """Edits text in place: whatever an edit is not about keeps its bytes."""

    def load(self, text: str) -> dict[str, Any]: ...

    def put(self, text: str, keys: Keys, value: Any) -> str: ...

    def delete(self, text: str, keys: Keys) -> str: ...


def value_at(document: Any, keys: Keys) -> Any:
    return reduce(getitem, keys, document)


def line_end(text: str) -> str:
    return "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"

"""What the readers of tables and of JSON yield."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

_NOT_OF_A_WORD = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    end: int
    """Roughly how many bytes of the file have been read."""
    fields: Mapping[str, object]
    problem: str | None = None
    """Why the row cannot be read, worded to follow "FILE, line N: "."""
    is_of_a_page: bool = False
    """The list that it is in says that there are other pages."""


def plain_name(name: str) -> str:
    """The same for `user_id`, `userId` and `User ID`."""
    return _NOT_OF_A_WORD.sub("", name.casefold())


def by_plain_name(fields: Mapping[str, object]) -> dict[str, object]:
    return {plain_name(name): value for name, value in fields.items()}


def flatten(name: str, value: object) -> Iterator[tuple[str, str]]:
    """Each value that is not empty, with a dotted name."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flatten(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for number, inner in enumerate(value, start=1):
            yield from flatten(f"{name}.{number}" if name else str(number), inner)
    elif text := ", ".join(map(_written, value)) if isinstance(value, list) else _written(value):
        yield name, text


def _written(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value).strip()

"""Reads JSON whose shape other tools decide, and names the place where it is wrong."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.fields import UNSTORABLE
from memsieve.domain.limits import CATALOG_BYTES
from memsieve.text.decoding import decode

_SPACE = re.compile(r"[\s\ufeff]*")


class Node:
    """A JSON value. A missing or null one reads as empty; one of the wrong type is an error."""

    __slots__ = ("_place", "value")

    def __init__(self, value: Any, place: str = "") -> None:
        self.value = value
        self._place = place

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, key: str) -> "Node":
        return Node(self._as(dict, "an object").get(key), key)

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and self.value.get(key) is not None

    def __iter__(self) -> Iterator["Node"]:
        return (Node(each, self._place) for each in self._as(list, "a list") if each is not None)

    def inside(self, key: str) -> "Node":
        """For a value that may or may not come wrapped in an object."""
        return self[key] if self.__contains__(key) else self

    def items(self) -> Iterator[tuple[str, "Node"]]:
        return ((Node(k).text, Node(v, k)) for k, v in self._as(dict, "an object").items())

    @property
    def text(self) -> str:
        return UNSTORABLE.sub("\ufffd", self._as(str, "text"))

    @property
    def texts(self) -> list[str]:
        """For a field that takes one text or several, and is the user's to fill."""
        values = self.value if isinstance(self.value, list) else [self.value]
        return [Node(each).text for each in values if each and isinstance(each, str)]

    def texts_under(self, key: str | None = None) -> Iterator[str]:
        """At any depth. With None, under any key."""
        if isinstance(self.value, dict):
            for name, each in self.value.items():
                yield from Node(each, name).texts_under(key)
        elif isinstance(self.value, list):
            yield from (text for each in self for text in each.texts_under(key))
        elif key in (None, self._place):
            yield from self.texts

    def _as(self, kind: type, what: str) -> Any:
        if self.value is None:
            return kind()
        if not isinstance(self.value, kind):
            place = f"`{self._place[:80]}`" if self._place else "a record"
            raise InvalidInputError(f"{place} should be {what}")
        return self.value


def read_values(path: Path) -> list[Any]:
    """The one value of a JSON file, or the many of JSON Lines."""
    try:
        if path.stat().st_size > CATALOG_BYTES:
            raise InvalidInputError(f"it is larger than {CATALOG_BYTES >> 20:,} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InvalidInputError(f"it cannot be read: {error.strerror}") from None
    try:
        text = decode(data)
    except InvalidInputError as error:
        raise InvalidInputError(f"it {error}") from None
    decoder, values, position = json.JSONDecoder(), [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"it is not valid JSON, or is cut short, at line {error.lineno}, column {error.colno}"
        ) from None
    except (RecursionError, ValueError):
        raise InvalidInputError("its JSON is nested too deeply, or holds a huge number") from None
    if not values:
        raise InvalidInputError("it is empty")
    return values


def contact(name: str, email: str) -> str:
    """Both in one text, so that an erasure that knows either finds the other."""
    name, email = " ".join(name.split()), email.strip()
    return f"{name} <{email}>" if name and email and name != email else name or email

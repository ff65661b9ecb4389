"""JSON values as the screens have to see them, and the filters that match them."""

import json
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from memsieve.domain.erasure import ERASED
from memsieve.domain.errors import InvalidInputError
from memsieve.text.normalise import normalise

_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}
_TEXT_OR_ERASED_NUMBER = re.compile(
    rf'("(?:[^"\\]|\\.)*+")|(?<![\d.])[-\d.]*+(?:{re.escape(ERASED)}[-+\d.e]*+)+'
)


def as_text(value: Mapping[str, Any], default: Callable[[object], str] | None = None) -> str:
    """Its prose, and then its JSON on the last line. Escapes would hide words from the screens."""
    try:
        line = json.dumps(dict(value), ensure_ascii=False, default=default)
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"value: must be a JSON object ({error})") from None
    if normalise(line) != line or not line.isprintable():
        line = json.dumps(dict(value), default=default)
    prose = (each for each in strings_in(value) if not (each.isascii() and _is_one_word(each)))
    return "\n".join([*dict.fromkeys(prose), line])


def from_text(text: str) -> dict[str, Any] | None:
    """An erased number comes back as a text. None if a redaction has broken it otherwise."""
    line = text.rpartition("\n")[2]
    if ERASED in line:
        line = _TEXT_OR_ERASED_NUMBER.sub(lambda found: found[1] or f'"{ERASED}"', line)
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from strings_in([*value.items()])
    elif isinstance(value, list | tuple):
        for each in value:
            yield from strings_in(each)


def fits(value: Any, wanted: Any) -> bool:
    """An object fits if it has the wanted fields, whatever else it has."""
    if isinstance(wanted, Mapping):
        return all(_has(value, name, each) for name, each in wanted.items())
    if isinstance(wanted, list | tuple):
        is_as_long = isinstance(value, list) and len(value) == len(wanted)
        return is_as_long and all(map(fits, value, wanted))
    return bool(value == wanted)


def _has(value: Any, name: str, wanted: Any) -> bool:
    if name in ("$eq", "$ne"):
        return (value == wanted) is (name == "$eq")
    if name in _ORDERS:
        try:
            return bool(_ORDERS[name](float(value), float(wanted)))
        except (TypeError, ValueError):
            are_texts = isinstance(value, str) and isinstance(wanted, str)
            return are_texts and bool(_ORDERS[name](value, wanted))
    if name.startswith("$"):
        raise InvalidInputError(f"filter: the operators are $eq, $ne, {', '.join(_ORDERS)}")
    return isinstance(value, dict) and fits(value.get(name), wanted)


def _is_one_word(text: str) -> bool:
    return text.isprintable() and not any(each in text for each in ' "\\')

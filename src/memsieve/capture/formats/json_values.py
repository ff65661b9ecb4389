"""Parses one JSON value, refusing what could be misread."""

import json

from memsieve.capture.formats.lines import UNDECODED
from memsieve.capture.formats.rows import Row
from memsieve.domain.errors import InvalidInputError

_DEEPEST = 100


def parse(text: str, line: int = 1) -> object:
    """Raises InvalidInputError, worded to follow "FILE, line N: "."""
    if UNDECODED in text:
        raise InvalidInputError("holds bytes of another encoding; save the file as UTF-8")
    try:
        # Fractions stay as written: a long number or a version must not be rounded.
        value: object = json.loads(text, object_pairs_hook=_object, parse_float=str, strict=False)
        _require_shallow(value, _DEEPEST)
    except json.JSONDecodeError as error:
        where = f" in line {line + error.lineno - 1}" if error.lineno > 1 else ""
        raise InvalidInputError(f"is not valid JSON ({error.msg}{where})") from None
    except RecursionError:
        raise InvalidInputError("is nested too deeply") from None
    except InvalidInputError:
        raise
    except ValueError:
        raise InvalidInputError("holds a number that is too long") from None
    return value


def _require_shallow(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if not depth:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _require_shallow(inner, depth - 1)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[name] != value for name, value in pairs):
        raise InvalidInputError("gives one key twice, with different values")
    return fields


def row_of(text: str, line: int, end: int) -> Row:
    try:
        value = parse(text, line)
    except InvalidInputError as error:
        return Row(line, end, {}, str(error))
    if isinstance(value, str):
        return Row(line, end, {"text": value})
    if isinstance(value, dict):
        return Row(line, end, value)
    return Row(line, end, {}, "is not a JSON object")

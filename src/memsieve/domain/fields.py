"""Field types that requests share, and the one place where bad input becomes a message."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timezone
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NOT_IN_A_NAME = re.compile(r'[<>"`\ufffd]')
_MOST_PROBLEMS = 5
_EARLIEST_EPOCH_SECONDS = 10**8


def _storable(value: object) -> object:
    return UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _name(text: str) -> str:
    name = _not_blank(text).strip()
    if not name.isprintable() or _NOT_IN_A_NAME.search(name):
        raise ValueError('must be one printable line without < > " or `')
    return name


def _moment(value: object) -> datetime:
    return _zoned_moment(value).astimezone(UTC)


def _zoned_moment(value: object) -> datetime:
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value.strip().upper())
        elif isinstance(value, int | float) and value >= _EARLIEST_EPOCH_SECONDS:
            value = datetime.fromtimestamp(value, UTC)
        if isinstance(value, datetime):
            zone = timezone(offset) if (offset := value.utcoffset()) else value.tzinfo or UTC
            return value.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)
        if isinstance(value, date):
            return datetime(value.year, value.month, value.day, tzinfo=UTC)
    except (ValueError, OverflowError, OSError):
        pass
    raise ValueError("must be an ISO 8601 date, such as 2026-03-01 or 2026-03-01T09:30:00Z")


_Storable = BeforeValidator(_storable)
_Filled = AfterValidator(_not_blank)

Moment = Annotated[datetime, BeforeValidator(_moment)]
"""Always in UTC, which is also how a date without a zone is read."""
ZonedMoment = Annotated[datetime, BeforeValidator(_zoned_moment)]
"""When something was said. It keeps its offset, which tells what day that was for its writer."""
Name = Annotated[str, Field(max_length=limits.NAME_CHARS), _Storable, AfterValidator(_name)]
Subject = Annotated[str, Field(max_length=limits.SUBJECT_CHARS), _Storable]
Note = Annotated[str, Field(max_length=limits.NOTE_CHARS), _Storable]
Query = Annotated[str, Field(max_length=limits.QUERY_CHARS), _Storable, _Filled]
Content = Annotated[str, Field(max_length=limits.RECORD_CHARS), _Storable]
Text = Annotated[Content, _Filled]
Names = Annotated[list[Name], Field(max_length=limits.LIST_ITEMS)]
Trust = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=limits.PAGE_ITEMS)]
Tokens = Annotated[int, Field(ge=1, le=10_000_000)]


class Request(BaseModel):
    """Unknown fields are refused: a misspelt `agents` must not publish a reserved memory."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        """Many clients send null or "" for an optional field that they mean to leave out.

        An empty `person` is likelier an id that went missing, and must not come to mean everyone.
        """
        if not isinstance(given, dict):
            return given
        optional = {name: f.default for name, f in cls.model_fields.items() if not f.is_required()}
        return {
            name: value
            for name, value in given.items()
            if not (name in optional and _is_blank(value, optional[name])) or name == "person"
        }

    @classmethod
    def of(cls, /, **fields: object) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InvalidInputError(explain(error.errors())) from None


def _is_blank(value: object, default: object) -> bool:
    # A null that equals the default stays, since it can ask for a value to be cleared.
    return value == "" if isinstance(value, str) else value is None and default is not None


def explain(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's errors in one line, without the offending values, which may be secrets."""
    problems = []
    for error in errors:
        where = ".".join(str(part)[:40] for part in error["loc"])
        message = str(error["msg"]).removeprefix("Value error, ")
        if error["type"] == "extra_forbidden":
            message = "is not a known field"
        problems.append(f"{where}: {message}" if where else message)
    shown = "; ".join(problems[:_MOST_PROBLEMS])
    more = len(problems) - _MOST_PROBLEMS
    return UNSTORABLE.sub("\ufffd", f"{shown}; and {more} more" if more > 0 else shown)

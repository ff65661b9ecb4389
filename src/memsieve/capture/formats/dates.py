"""Dates as spreadsheets and other programs write them. One that reads two ways is refused."""

import re
from datetime import UTC, datetime, timedelta, timezone

from memsieve.domain.errors import InvalidInputError

_EPOCH = re.compile(r"([0-9]{9,10})(?:[0-9]{3}|[0-9]{6})?(?:\.[0-9]+)?")
# dateutil knows neither "Thurs" nor 年, and reads "GMT+1" as POSIX does, an hour behind.
_IDLE = re.compile(r"^(?:TUES|THURS?)\b|[年月日년월일_]|(?:UTC|GMT) ?(?=[+-])")
_YEAR_FIRST = re.compile(r"\D*\d{4}")
# What a text leaves out is taken from these, so two readings of it differ.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 15, tzinfo=UTC))
_WRITE_IT_SO = "write it as 2026-03-01 or 2026-03-01T09:30:00Z"


def read_date(value: object) -> datetime:
    """With its offset. A date without one is read as UTC."""
    text = " ".join(str(value).upper().split())
    try:
        if epoch := _EPOCH.fullmatch(text):
            return datetime.fromtimestamp(int(epoch[1]), UTC)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = _read_as_written(_IDLE.sub(" ", text))
        zone = timezone(moment.utcoffset() or timedelta())
        return moment.replace(tzinfo=zone).astimezone(UTC).astimezone(zone)
    except InvalidInputError:
        raise
    except (ValueError, ArithmeticError, OSError):
        raise InvalidInputError(f"is not a date that can be read; {_WRITE_IT_SO}") from None


def _read_as_written(text: str) -> datetime:
    from dateutil.parser import parse

    moment, other = (parse(text, default=each, tzinfos=_offset) for each in _DEFAULTS)
    if moment != other:
        raise ValueError("a part of the date is missing")
    if str(moment.year) not in re.findall(r"\d{4}", text):
        raise InvalidInputError(f"has no four-digit year; {_WRITE_IT_SO}")
    day_first = parse(text, dayfirst=True, tzinfos=_offset)
    if day_first.day != moment.day and not _YEAR_FIRST.match(text):
        raise InvalidInputError(
            f"{moment:%m/%d/%Y} could have the day or the month first; {_WRITE_IT_SO}"
        )
    return moment


def _offset(zone: str | None, seconds: int | None) -> int:
    if zone and seconds is None:
        raise ValueError("a name such as CST stands for several zones")
    return seconds or 0

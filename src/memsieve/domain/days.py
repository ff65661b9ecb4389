"""The day on which something was said, as its writer counted days. "Tomorrow" depends on it."""

from datetime import UTC, datetime, time, timedelta

_MINUTE = timedelta(minutes=1)


def utc_offset(moment: datetime) -> int | None:
    """In minutes. Plain UTC is what programs write anywhere, so it tells of no writer's zone."""
    offset = None if moment.tzinfo is UTC else moment.utcoffset()
    return None if offset is None else round(offset / _MINUTE)


def day_of(moment: datetime, offset: int | None) -> str:
    """Without the zone the day is not known, so the time is given. A bare date stays one."""
    moment = moment.astimezone(UTC)
    if offset is None and moment.time() != time():
        return f"{moment.isoformat(' ')[:16]} UTC"
    try:
        return str((moment + (offset or 0) * _MINUTE).date())
    except OverflowError:
        return str(moment.date())

"""The day, month or year that a question names, and whether a text speaks of a time. In English."""

import re
from datetime import date, timedelta
from typing import NamedTuple

MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_TOLD_WITHIN_DAYS = 7
_YEAR = r"(?:19|20)\d\d"
_DAY = r"[0-3]?\d(?!\d)"
_ISO = re.compile(rf"\b({_YEAR})-([01]\d)(?:-({_DAY}))?")
_SPELLED = re.compile(
    rf"\b(?:(?P<before>{_DAY})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{'|'.join(MONTHS)})\b"
    rf"(?: (?P<after>{_DAY})(?:st|nd|rd|th)?)?(?:,? ?(?P<year>{_YEAR})\b)?",
    re.IGNORECASE,
)
_YEAR_ALONE = re.compile(rf"\b(?:in|of|during) ({_YEAR})\b", re.IGNORECASE)
_WHEN = re.compile(
    r"\A\W*+(?:when|how long|(?:what|which) (?:day|date|month|year))\b", re.IGNORECASE
)
_TIME = re.compile(
    rf"\b(?:ago|last|next|tomorrow|tonight|recently|(?:week|weekend|month|year)s?|[a-z]{{2,6}}day"
    rf"|{_YEAR})\b",
    re.IGNORECASE,
)


class Period(NamedTuple):
    """What is not named is 0."""

    year: int
    month: int
    day: int

    def may_be_told_on(self, day: date) -> bool:
        """People tell of things as they happen, or some days later."""
        days_before = range(min(_TOLD_WITHIN_DAYS + 1, day.toordinal()))
        return any(self._holds(day - timedelta(days)) for days in days_before)

    def _holds(self, day: date) -> bool:
        return (
            self.year in (0, day.year) and self.month in (0, day.month) and self.day in (0, day.day)
        )


def period_named(text: str) -> Period | None:
    if iso := _ISO.search(text):
        return Period(*(int(part or 0) for part in iso.groups()))
    for match in _SPELLED.finditer(text):
        day, year = int(match["before"] or match["after"] or 0), int(match["year"] or 0)
        # "May I" and "it may" name no month.
        if day or year or (match["month"].istitle() and match.start()):
            month = [name.casefold() for name in MONTHS].index(match["month"].casefold()) + 1
            return Period(year, month, day)
    return Period(int(alone[1]), 0, 0) if (alone := _YEAR_ALONE.search(text)) else None


def asks_when(question: str) -> bool:
    return bool(_WHEN.match(question))


def tells_when(text: str) -> bool:
    return bool(_TIME.search(text))

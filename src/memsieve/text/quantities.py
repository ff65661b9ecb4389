"""Finds quantities in English text, so that "15 minutes" and "900 seconds" compare as equal."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cache, partial
from types import MappingProxyType
from zoneinfo import ZoneInfo


@dataclass(frozen=True, slots=True)
class Amount:
    dimension: str
    size: Fraction


@dataclass(frozen=True, slots=True)
class Quantity:
    start: int
    end: int
    readings: frozenset[Amount]
    """More than one where usage differs: a gigabyte is 1000 or 1024 megabytes."""

    def equals(self, other: "Quantity") -> bool:
        return not self.readings.isdisjoint(other.readings)


def _unit_table() -> Iterator[tuple[str, tuple[Amount, ...]]]:
    day = 86_400
    rows: list[tuple[str, str, tuple[int | Fraction, ...]]] = [
        ("time", "ms msec millisecond", (Fraction(1, 1000),)),
        ("time", "s sec second", (1,)),
        ("time", "min minute", (60,)),
        ("time", "h hr hour", (3600,)),
        ("time", "d day", (day,)),
        ("time", "wk week", (7 * day,)),
        ("time", "fortnight", (14 * day,)),
        ("months", "month", (1,)),
        ("months", "quarter", (3,)),
        ("months", "yr year", (12,)),
        ("months", "decade", (120,)),
        ("mass", "gram", (1,)),
        ("mass", "kg kilo kilogram", (1000,)),
        ("mass", "tonne", (10**6,)),
        ("length", "mm millimetre millimeter", (1,)),
        ("length", "cm centimetre centimeter", (10,)),
        ("length", "metre meter", (1000,)),
        ("length", "km kilometre kilometer", (10**6,)),
        ("percent", "% percent", (1,)),
    ]
    for dimension, names, sizes in rows:
        amounts = tuple(Amount(dimension, Fraction(size)) for size in sizes)
        for name in names.split():
            yield name, amounts
            if len(name) > 1 and name != "ms":
                yield name + "s", amounts
    yield "m", (Amount("time", Fraction(60)), Amount("length", Fraction(1000)))
    for power, prefix in enumerate(("", "kilo", "mega", "giga", "tera")):
        binary = Amount("binary bytes", Fraction(1024**power))
        either = (binary, Amount("decimal bytes", Fraction(1000**power)))
        yield from ((name, either) for name in (f"{prefix}byte", f"{prefix}bytes"))
        if prefix:
            yield f"{prefix[0]}b", either
            yield from ((name, (binary,)) for name in (f"{prefix[0]}ib", f"{prefix[0]}i"))


_UNITS = MappingProxyType(dict(_unit_table()))
_SMALL = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = MappingProxyType(
    {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
)
_PERIODS = MappingProxyType(
    {"daily": "day", "annually": "year"}
    | {f"{unit}ly": unit for unit in ("hour", "week", "fortnight", "month", "quarter", "year")}
)
_FRACTIONS = MappingProxyType({"half": Fraction(1, 2), "quarter": Fraction(1, 4)})

_SCALE = "|".join(_SCALES)
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)})\b"
_DIGITS = r"(?:[1-9]\d{0,2}(?:,\d{3}){1,5}|[1-9]\d{0,14}|0)(?:\.\d{1,9})?"
_NUMBER = (
    rf"(?:{_DIGITS}|{_BELOW_100}|a(?= (?:{_SCALE})\b))"
    rf"(?:k\b|(?: (?:{_SCALE})\b(?: (?:and )?{_BELOW_100})?){{0,3}})"
).replace(" ", r"\ ")
_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_LONG_UNIT = "minute|hour|day|week|fortnight|month|year|decade"
# A number inside a version, a path, an address or a name is part of that name.
_QUANTITY = re.compile(
    rf"""(?<![\w./\\#@+-])(?<!\d[:,])(?:
        (?P<hour>[01]?\d|2[0-3])(?::(?P<minute>[0-5]\d))?[ ]?(?P<half_day>[ap])(?:m|\.m\.)
      | (?P<hour24>[01]?\d|2[0-3]):(?P<minute24>[0-5]\d)
      | (?P<named_time>noon|midday|midnight)
      | (?P<adverb>{"|".join(_PERIODS)})
      | (?:every|each|once[ ](?:an?|per|every))[ ](?:(?P<periods>{_NUMBER})[ ]?)?(?P<period>{_UNIT})
      | (?:(?:a[ ])?(?P<fraction>half|quarter)[ ](?:of[ ])?)?an?[ ](?P<single>{_LONG_UNIT})
      | (?P<number>{_NUMBER})(?P<and_half_unit>[ ]and[ ]a[ ]half)?(?:[ -]?(?P<unit>{_UNIT}))?
    )(?P<and_half>[ ]and[ ]a[ ]half)?(?![\w%]|[.:,-]\d)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_ZONE = re.compile(
    r" ?(?P<bracket>\()?(?:"
    r"(?:UTC|GMT) ?(?P<sign>[-+−])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?"
    r"|(?P<name>[A-Z][a-z]+(?:/[A-Z][A-Za-z_]+){1,2}|[A-Z]{1,4}))(?![\w/+])(?(bracket)\))"
)
_NAMES_A_DAY = re.compile(r"(?i)(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d{4}-\d\d-\d\d")
# Several zones share some abbreviations, such as CST and IST. These are the ones meant.
_ABBREVIATED = (
    *("UTC", "Europe/London", "Europe/Lisbon", "Europe/Berlin", "Europe/Athens", "Europe/Moscow"),
    *("America/Halifax", "America/Anchorage", "Pacific/Honolulu", "Africa/Johannesburg"),
    *("Africa/Lagos", "Africa/Nairobi", "Asia/Karachi", "Asia/Kolkata", "Asia/Hong_Kong"),
    *("Asia/Seoul", "Asia/Tokyo", "Australia/Perth", "Australia/Sydney", "Pacific/Auckland"),
)
_ALL_YEAR = MappingProxyType(
    {
        "ET": "America/New_York",
        "CT": "America/Chicago",
        "MT": "America/Denver",
        "PT": "America/Los_Angeles",
    }
)


def find_quantities(text: str) -> list[Quantity]:
    return [
        Quantity(match.start(), match.end(), frozenset(_readings(match)))
        for match in _QUANTITY.finditer(text)
    ]


def respell_quantities(text: str, *, like: str) -> str:
    """`text`, with each quantity that equals one in `like` written as it is there."""
    zoned = partial(_zoned_times, is_daily=not _NAMES_A_DAY.search(f"{text} {like}"))
    return _respell(_respell(text, like, zoned), like, find_quantities)


def _zoned_times(text: str, *, is_daily: bool) -> list[Quantity]:
    """On a named day, a time that is past midnight elsewhere is another time."""
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        minutes, zone = _minutes_past_midnight(match), _ZONE.match(text, match.end())
        if minutes is not None and zone and (offset := _offset(zone)) is not None:
            minutes -= offset // timedelta(minutes=1)
            moment = Amount("UTC", Fraction(minutes % (24 * 60) if is_daily else minutes))
            if not found or found[-1].end <= match.start():
                found.append(Quantity(match.start(), zone.end(), frozenset([moment])))
    return found


def _offset(zone: re.Match[str]) -> timedelta | None:
    """For a zone that is named by its place, today's."""
    if zone["sign"]:
        offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
        return offset if zone["sign"] == "+" else -offset
    name = _ALL_YEAR.get(zone["name"], zone["name"])
    try:
        return datetime.now(ZoneInfo(name)).utcoffset() if "/" in name else _offsets().get(name)
    except (KeyError, ValueError, OSError):
        return None


@cache
def _offsets() -> dict[str | None, timedelta | None]:
    year, zones = datetime.now(UTC).year, map(ZoneInfo, (*_ABBREVIATED, *_ALL_YEAR.values()))
    seasons = (datetime(year, month, 15, tzinfo=zone) for zone in zones for month in (1, 7))
    return {each.tzname(): each.utcoffset() for each in seasons}


def _respell(text: str, like: str, find: Callable[[str], list[Quantity]]) -> str:
    spellings: dict[Amount, str] = {}
    in_use = set()
    for quantity in find(like):
        spelling = like[quantity.start : quantity.end]
        in_use.add(spelling)
        for reading in quantity.readings:
            spellings.setdefault(reading, spelling)
    parts, position = [], 0
    for quantity in find(text) if spellings else ():
        equal = [spellings[reading] for reading in quantity.readings if reading in spellings]
        if equal and text[quantity.start : quantity.end] not in in_use:
            parts += [text[position : quantity.start], min(equal)]
            position = quantity.end
    return "".join(parts) + text[position:]


def _readings(match: re.Match[str]) -> list[Amount]:
    if (minutes := _minutes_past_midnight(match)) is not None:
        return [Amount("clock", Fraction(minutes))]
    if match["adverb"] or match["period"]:
        count = _number((match["periods"] or "one").lower())
        amounts = _amounts(count, match["period"] or _PERIODS[match["adverb"].lower()])
        return [Amount(f"every {amount.dimension}", amount.size) for amount in amounts]
    if match["single"]:
        count, unit = (
            _FRACTIONS.get((match["fraction"] or "").lower(), Fraction(1)),
            match["single"],
        )
    else:
        count, unit = _number(match["number"].lower()), match["unit"]
    if match["and_half"] or match["and_half_unit"]:
        count += Fraction(1, 2)
    if unit is None:
        # Python 3.10 is not Python 3.1, so a bare decimal equals only itself.
        is_decimal = re.fullmatch(r"\d+\.\d+", match[0])
        return [Amount(match[0] if is_decimal else "count", count)]
    return _amounts(count, unit)


def _amounts(count: Fraction, unit: str) -> list[Amount]:
    if re.fullmatch("[KMGT]b|M", unit):  # bits, not bytes; millions, not minutes
        return [Amount(unit, count)]
    return [Amount(one.dimension, one.size * count) for one in _UNITS[unit.lower()]]


def _minutes_past_midnight(match: re.Match[str]) -> int | None:
    if match["named_time"]:
        return 0 if match["named_time"].lower() == "midnight" else 12 * 60
    if match["hour24"]:
        return int(match["hour24"]) * 60 + int(match["minute24"])
    if match["hour"]:
        hour = int(match["hour"]) % 12 + (12 if match["half_day"].lower() == "p" else 0)
        return hour * 60 + int(match["minute"] or 0)
    return None


def _number(text: str) -> Fraction:
    total = group = Fraction(0)
    for word in re.findall(r"[\d.]+|[a-z]+", text.replace(",", "")):
        scale = 1000 if word == "k" else _SCALES.get(word)
        if scale is None:
            group += _word_value(word)
        elif scale < 1000:
            group *= scale
        elif group:
            total, group = total + group * scale, Fraction(0)
        else:
            total *= scale
    return total + group


def _word_value(word: str) -> Fraction:
    if word in _SMALL:
        return Fraction(_SMALL.index(word))
    if word in _TENS:
        return Fraction(20 + 10 * _TENS.index(word))
    if word in ("a", "and"):
        return Fraction(word == "a")
    return Fraction(word)

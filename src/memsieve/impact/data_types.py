"""Tells two spellings of one data type from two types."""

import re

_SIZE = re.compile(r"\([^)]*\)")
_SYNONYMS = {
    "integer": ("int", "int4"),
    "bigint": ("int8", "int64", "long"),
    "smallint": ("int2",),
    "decimal": ("numeric", "number", "dec"),
    "double": ("double precision", "float8", "float64"),
    "real": ("float4",),
    "boolean": ("bool",),
    "text": ("string",),
    "varchar": ("character varying",),
    "timestamp": ("timestamp without time zone", "timestamp_ntz"),
    "timestamptz": ("timestamp with time zone", "timestamp_tz"),
}
_NAMES = {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in synonyms}
_INTEGERS = ("integer", "bigint", "smallint", "tinyint")
_ON_ONE_PLATFORM = {
    "bigquery": dict.fromkeys(_INTEGERS, "bigint"),
    "postgres": {"varchar": "varchar"},
    "snowflake": dict.fromkeys(_INTEGERS, "decimal") | {"float": "double", "real": "double"},
}


def are_alike(one: str | None, other: str | None, platform: str | None) -> bool:
    """Whether both are known, and differ at most in length or precision."""
    return bool(one and other and _base(one, platform) == _base(other, platform))


def are_same(one: str | None, other: str | None, platform: str | None) -> bool:
    return are_alike(one, other, platform) and _size(one or "") == _size(other or "")


def _base(spelling: str, platform: str | None) -> str:
    name = " ".join(re.sub(r"\([\d\s,]*\)", " ", spelling).casefold().split())
    name = _NAMES.get(name, name)
    return ({"varchar": "text"} | _ON_ONE_PLATFORM.get(platform or "", {})).get(name, name)


def _size(spelling: str) -> list[str]:
    return _SIZE.findall(spelling.casefold().replace(" ", ""))

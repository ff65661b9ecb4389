"""Finds the memories that speak of an asset or a column. It goes by their words alone."""

import re
from collections.abc import Collection, Iterable, Sequence

from memsieve.domain.access import View
from memsieve.domain.catalog import Asset
from memsieve.domain.memory import Kind, Memory
from memsieve.firewall.gate import Reading

_CLAIMS = tuple(kind for kind in Kind if kind not in (Kind.RECORD, Kind.INCIDENT))
_MOST_SCANS = 50
_SPEAKS_OF_DATA = re.compile(r"\b(?:columns?|fields?|tables?|models?|select|group by|order by)\b")
_SAYS_IT_WENT = (
    r"{column}\W{{0,2}} (?:column |model |table )?(?:was|is being|has been|will be|is|got) "
    r"(?:dropped|removed|renamed|deleted|gone|deprecated)|{column}\W{{0,2}} no longer exists"
    r"|(?:we|have|was) (?:dropped|removed|renamed|deleted) (?:the )?"
    r"(?:column |model |table )?\S*{column}"
)
_AS_A_TABLE = (
    r"`{table}`|ref\(['\"]{table}['\"]|(?<![\w.]){table}\.[a-z_]\w"
    r"|\b{table} (?:table|model|mart)\b|\b(?:table|model) {table}\b"
    r"|\bselect\b.*\b(?:from|join) {table}\b"
)


class Claims:
    """The memories that can stop being true. Records and incidents are history, and cannot."""

    def __init__(self, reading: Reading, view: View, columns: Collection[str]) -> None:
        """Loads those that may name one of `columns`."""
        words = [None] if len(columns) > _MOST_SCANS else columns
        ids = (i for word in words for i in reading.mentioning(word, _CLAIMS, view))
        found = reading.memories(dict.fromkeys(ids))
        self._texts = [(memory, _words(memory)) for memory in found]

    def relying_on(self, assets: Sequence[Asset], column: str, *, is_unique: bool) -> list[Memory]:
        """`is_unique` if no other asset has such a column, so that its name may be enough."""
        tables = {name for asset in assets for name in table_names(asset)}
        return [
            memory
            for memory, text in self._texts
            if column in text and _relies(text, tables, column, is_unique=is_unique)
        ]

    def naming(self, table: str) -> list[Memory]:
        """Those that speak of a table of that name."""
        name = re.escape(table)
        pattern = re.compile(_AS_A_TABLE.format(table=name))
        return [
            memory
            for memory, text in self._texts
            if (names_any(text, [table]) if _is_identifier(table) else pattern.search(text))
            and not says_it_went(text, table)
        ]


def incidents_about(reading: Reading, view: View, asset: Asset, column: str) -> list[Memory]:
    words = [*table_names(asset), *filter(_is_identifier, [column.casefold()])]
    found = reading.memories(reading.mentioning(None, [Kind.INCIDENT], view))
    return [
        memory
        for memory in found
        if names_any(text := _words(memory), filter(_is_identifier, words))
        or (
            names_any(text, words)
            and (names_any(text, [column.casefold()]) or _SPEAKS_OF_DATA.search(text))
        )
    ]


def table_names(asset: Asset) -> set[str]:
    names = (name.casefold() for name in (asset.name, asset.relation) if name)
    return {re.split(r"[./]", name)[-1] for name in names} - {""}


def _relies(text: str, tables: set[str], column: str, *, is_unique: bool) -> bool:
    if not names_any(text, [column]):
        return False
    if says_it_went(text, column):
        return False
    owners = set(re.findall(rf"(\w{{4,}})[\"`]?\.[\"`]?{re.escape(column)}(?!\w)", text))
    if owners:
        return not owners.isdisjoint(tables)
    named = [table for table in tables if names_any(text, [table])]
    if _is_identifier(column):
        return is_unique or bool(named)
    # "status" and "orders" are also plain English.
    is_code = f"`{column}`" in text or _SPEAKS_OF_DATA.search(text) is not None
    return any(is_code or _is_identifier(table) for table in named)


def says_it_went(text: str, name: str) -> bool:
    return re.search(_SAYS_IT_WENT.format(column=re.escape(name)), text) is not None


def _is_identifier(name: str) -> bool:
    return "_" in name.strip("_")


def names_any(text: str, names: Iterable[str]) -> bool:
    return any(
        name in text and re.search(rf"(?<![a-z0-9_]){re.escape(name)}(?![a-z0-9_])", text)
        for name in names
    )


def _words(memory: Memory) -> str:
    return f"{memory.subject or ''}\n{memory.text}".casefold()

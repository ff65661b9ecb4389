"""The columns that a dbt unit test gives values for, or expects them in."""

import csv
from collections.abc import Iterator, Mapping

from memsieve.domain.catalog import EVERY_COLUMN, Basis, Input, Use, Way
from memsieve.impact.readers.dbt_nodes import DbtNode, unquoted
from memsieve.impact.readers.documents import Node
from memsieve.impact.sql import UnreadableSqlError, bind


def lineage(
    test: DbtNode, nodes: Mapping[str, DbtNode], dialect: str | None
) -> tuple[list[Input], list[Use]] | None:
    """None if the manifest lacks the model that it tests."""
    if (model := next((nodes[each] for each in test.parents if each in nodes), None)) is None:
        return None
    parents = [nodes[each] for each in model.parents if each in nodes]
    bases, uses = {model.id: Basis.SQL}, list(_expected(test, model.id, dialect))
    for given in test["given"]:
        reference = given["input"].text
        tables = [model] if reference == "this" else [p for p in parents if p.answers_to(reference)]
        # SQL takes the input's place altogether, whatever columns that has.
        for table in tables if given["format"].text != "sql" else ():
            bases[table.id] = Basis.SQL
            uses += _filled(test.id, table.id, given)
    return [Input(test.id, table, basis) for table, basis in bases.items()], uses


def _expected(test: DbtNode, model: str, dialect: str | None) -> Iterator[Use]:
    expect = test["expect"]
    if expect["format"].text != "sql":
        yield from _filled(test.id, model, expect)
        return
    # dbt selects each of the model's columns from that SQL.
    yield Use(test.id, model, EVERY_COLUMN, Way.CLOSED)
    try:
        fields = bind(test.id, "".join(expect["rows"].texts), dialect, lambda _: None).output.fields
    except UnreadableSqlError:
        yield Use(test.id, model, EVERY_COLUMN, Way.CUSTOM)
        return
    yield from (Use(test.id, model, each.name.casefold(), Way.LISTED) for each in fields)


def _filled(test: str, table: str, fixture: Node) -> list[Use]:
    rows = fixture["rows"]
    if isinstance(rows.value, list):
        names = [name for row in rows for name, _ in row.items()]
    elif rows.text.strip():
        names = next(csv.reader([rows.text.strip().splitlines()[0][: csv.field_size_limit()]]))
    else:
        return [Use(test, table, EVERY_COLUMN, Way.CUSTOM)] if fixture["fixture"] else []
    folded = {unquoted(name).strip().casefold() for name in names}
    return [Use(test, table, name, Way.FIXTURE) for name in sorted(folded)]

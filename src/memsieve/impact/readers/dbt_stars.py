"""Columns that a macro lists afresh on each run act as `*`, though compiled SQL names them.

A new column is not followed through such a macro. Those that it renames or casts count as named.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from memsieve.domain.catalog import Use, Way
from memsieve.impact.readers.dbt_jinja import Macros
from memsieve.impact.readers.dbt_nodes import DbtNode


def with_generated_stars(
    uses: list[Use], node: DbtNode, parents: Sequence[DbtNode], macros: Macros
) -> list[Use]:
    inspected = macros.inspected(node.code)
    tables = {each.id for each in parents if each.name.casefold() in inspected}
    if not tables:
        return uses
    words = macros.expand(node.code).words
    written, compiled = node.code.casefold(), node.sql.casefold()

    def is_generated(column: str, found: list[Use]) -> bool:
        """A variable can name a column too, but then the SQL has it twice, or computes with it."""
        name = re.compile(rf"(?<!\w){re.escape(column)}(?!\w)")
        return (
            not (column in words or name.search(written))
            and len(name.findall(compiled)) == 1
            and all(u.way is Way.SELECT or (u.way, u.output) == (Way.FEEDS, column) for u in found)
        )

    by_column: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for use in uses:
        by_column[use.upstream, use.column].append(use)
    result = []
    for (table, column), found in by_column.items():
        if table not in tables or not is_generated(column, found):
            result += found
        elif any(use.way is Way.FEEDS for use in found):
            result.append(Use(node.id, table, column, Way.STAR))
    return result

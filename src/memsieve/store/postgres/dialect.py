"""Turns the store's SQL into PostgreSQL's."""

import re
from functools import lru_cache
from itertools import count

from memsieve.store.columns import MINTED
from memsieve.store.engine import EVERYWHERE

POLICY = "memsieve_tenant"
TENANT = "memsieve.namespace"

_HINT = re.compile(r" (?:NOT INDEXED|INDEXED BY \w+)")
_MARK = re.compile(r"'[^']*'|(NOT IN |IN )?\?")
_TABLE = re.compile(r"CREATE TABLE (\w+) \((.*?)\)[A-Z, ]*;", re.DOTALL)
_COMMENT = re.compile(r"--.*")
_TYPES = {
    "TEXT": 'text COLLATE "C"',
    "INTEGER": "bigint",
    "REAL": "double precision",
    "BLOB": "bytea",
}
_TYPE = re.compile(rf"\b(?:{'|'.join(_TYPES)})\b")


@lru_cache(maxsize=1024)
def query(sql: str) -> tuple[str, frozenset[int]]:
    """The statement, and the positions of the parameters that are lists."""
    positions, lists = count(), set()

    def numbered(mark: re.Match[str]) -> str:
        if mark[0].startswith("'"):
            return mark[0]
        position = next(positions)
        if not mark[1]:
            return f"${position + 1}"
        lists.add(position)
        return f"{'= ANY' if mark[1] == 'IN ' else '<> ALL'}(${position + 1})"

    return _MARK.sub(numbered, _HINT.sub("", sql)), frozenset(lists)


def schema(script: str) -> str:
    with_walls = _TABLE.sub(_table, _COMMENT.sub("", script))
    return _TYPE.sub(lambda name: _TYPES[name[0]], with_walls)


def _table(definition: re.Match[str]) -> str:
    name, body = definition.groups()
    statements = [f"CREATE TABLE {name} ({body})"]
    texts = re.findall(r"(\w+) TEXT\b", body)
    if "namespace" in texts:
        statements += [
            f"ALTER TABLE {name} ALTER namespace SET (n_distinct = 1)",  # see planner.py
            f"ALTER TABLE {name} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
            f"CREATE POLICY {POLICY} ON {name} USING"
            f" ((SELECT current_setting('{TENANT}', true)) IN (namespace, '{EVERYWHERE}'))",
        ]
    # The planner's statistics would keep samples of these, which erasure cannot reach.
    statements += [
        f"ALTER TABLE {name} ALTER {column} SET STATISTICS 0"
        for column in texts
        if column not in MINTED - {"fingerprint", "digest"}
    ]
    return ";\n".join(statements) + ";"

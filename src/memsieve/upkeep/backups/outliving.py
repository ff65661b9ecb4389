"""What a restore does not take back. Every table that is not named here is the backup's."""

from collections.abc import Collection
from datetime import datetime

from memsieve.domain.access import DEMO_NAMESPACE
from memsieve.store.sql import Connection
from memsieve.upkeep.backups.copying import layout

KEEPING_OUT = (
    *("erasures", "erasure_marks", "erasure_results", "erasure_dismissals"),
    *("tombstones", "inherited_keys"),
)
"""Any later copy of the store can supply these, and the ledger."""
OF_THE_LIVE_STORE = ("api_keys", "sign_ins", "activity", "deliveries", "erasure_previews")

_CLEARED = "%[forgotten]%"
# A later write is a row of one of these that the restored store lacks. They leave out names and
# texts, which an erasure changes.
_WRITES = {
    "memories": "SELECT namespace, id FROM memories",
    "repeats": "SELECT namespace, memory_id, last_at, retired_at FROM sources",
    "reports": "SELECT namespace, memory_id, at FROM feedback",
    "sessions": "SELECT namespace, key FROM sessions",
    "events": "SELECT namespace, key FROM events WHERE session_key IS NOT NULL",
    "catalog sources": "SELECT namespace, origin, digest FROM catalog_sources",
    "impact runs": "SELECT namespace, id FROM impact_runs",
}


def ledgers_agree(one: Connection, other: Connection) -> bool:
    """The demo's starts anew with each reset."""
    select = "SELECT namespace, position, id FROM certificates WHERE namespace <> ?"
    known = {(name, position): each for name, position, each in one.rows(select, DEMO_NAMESPACE)}
    return all(
        known.get((name, position), each) == each
        for name, position, each in other.rows(select, DEMO_NAMESPACE)
    )


def keep_out(source: Connection, restored: Connection, columns: dict[str, list[str]]) -> None:
    """Takes over another copy's erasures, tombstones and ledger. `columns` are that copy's."""
    if source.value("SELECT 1 FROM certificates WHERE namespace = ?", DEMO_NAMESPACE):
        for table in ("certificates", "erasure_results"):
            restored.run(f"DELETE FROM {table} WHERE namespace = ?", DEMO_NAMESPACE)
    newest = "SELECT coalesce(max(changed), 0) FROM erasures"
    generation = max(source.value(newest), restored.value(newest)) + 1
    _copy(source, restored, "certificates", columns["certificates"], "OR IGNORE")
    for table in columns.keys() & KEEPING_OUT:
        _copy(source, restored, table, columns[table], "OR REPLACE")
    # So that no running process goes on with the marks that it had read.
    restored.run("UPDATE erasures SET changed = ?", generation)
    if (key := fingerprint_key(source)) != fingerprint_key(restored):
        for namespace in source.column("SELECT DISTINCT namespace FROM tombstones"):
            restored.insert("inherited_keys", "DO NOTHING", namespace=namespace, key=key)
    for namespace, writes in source.rows("SELECT namespace, writes FROM namespaces"):
        upsert = "(namespace) DO UPDATE SET writes = max(writes, excluded.writes)"
        restored.insert("namespaces", upsert, namespace=namespace, writes=writes)


def clear_as_in(later: Connection, restored: Connection) -> None:
    """Forgetting also clears quotations, which the backup may hold without the memory itself."""
    for table, column, condition in (
        ("events", "content", f"content LIKE '{_CLEARED}'"),
        ("sessions", "task", f"task LIKE '{_CLEARED}'"),
        ("sessions", "audience", "audience IS NOT NULL"),
        ("sessions", "is_private", "is_private = 1"),
    ):
        restored.run_many(
            f"UPDATE {table} SET {column} = ? WHERE namespace = ? AND key = ?",
            later.rows(f"SELECT {column}, namespace, key FROM {table} WHERE {condition}"),
        )


def bridge_as_in(live: Connection, restored: Connection, backed_up_at: int) -> None:
    """Forgetting and reserving bridge chains, and a restore repeats them in another order."""
    columns = "namespace, source, target, kind, at, actor, part, judge, owner"
    select = f"SELECT {columns} FROM links WHERE kind = 'supersedes'"
    theirs = {row[:3]: row for row in live.rows(select)}
    in_both = set(live.stream(_WRITES["memories"])) & set(restored.stream(_WRITES["memories"]))

    def is_shared(namespace: str, source: str, target: str, *_: object) -> bool:
        return {(namespace, source), (namespace, target)} <= in_both

    gone = [row[:3] for row in restored.rows(select) if row[:3] not in theirs and is_shared(*row)]
    pair = "namespace = ? AND source = ? AND target = ?"
    restored.run_many(f"DELETE FROM links WHERE {pair} AND kind = 'supersedes'", gone)
    restored.run_many(f"DELETE FROM shelved WHERE {pair}", gone)
    restored.run_many(
        f"INSERT OR IGNORE INTO links ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [row for row in theirs.values() if row[4] <= backed_up_at and is_shared(*row)],
    )


def keep_live(live: Connection, restored: Connection, now: datetime) -> list[str]:
    """A key works only if both stores say so. Returns those that only the backup knew."""
    known = set(live.column("SELECT digest FROM api_keys"))
    in_use = "SELECT namespace, name, digest FROM api_keys WHERE revoked_at IS NULL ORDER BY 1, 2"
    unknown = [f"{space}/{name}" for space, name, key in restored.rows(in_use) if key not in known]
    revoked = restored.rows("SELECT revoked_at, digest FROM api_keys WHERE revoked_at IS NOT NULL")
    restored.run("UPDATE api_keys SET revoked_at = ? WHERE revoked_at IS NULL", now)
    for table in ("sign_ins", "erasure_previews"):
        restored.run(f"DELETE FROM {table}")
    for table in OF_THE_LIVE_STORE:
        _copy(live, restored, table, layout()[table], "OR REPLACE")
    restored.run_many("UPDATE api_keys SET revoked_at = ? WHERE digest = ?", revoked)
    ((restores, signer),) = live.rows("SELECT restores, signer FROM meta")
    # A new count makes every running process drop what it has cached of the old contents.
    restored.run("UPDATE meta SET restores = ?, signer = ?, original = NULL", restores + 1, signer)
    return unknown


def later_writes(live: Connection, restored: Connection) -> dict[str, int]:
    missing = {
        kind: set(live.stream(select)).difference(restored.stream(select))
        for kind, select in _WRITES.items()
    }
    for kind in ("repeats", "reports"):
        missing[kind] = {row for row in missing[kind] if row[:2] not in missing["memories"]}
    return {kind: len(rows) for kind, rows in missing.items() if rows}


def count_signed_by_others(restored: Connection, key_ids: Collection[str]) -> int:
    count: int = restored.value(
        "SELECT count(*) FROM certificates WHERE json_valid(body) AND NOT (body ->> 'key_id' IN ?)",
        key_ids,
    )
    return count


def fingerprint_key(db: Connection) -> bytes:
    """It is the same in every copy of one store."""
    key: bytes = db.value("SELECT fingerprint_key FROM meta")
    return key


def _copy(
    source: Connection, restored: Connection, table: str, columns: list[str], on_conflict: str
) -> None:
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    restored.run_many(
        f"INSERT {on_conflict} INTO {table} ({names}) VALUES ({marks})",
        source.stream(f"SELECT {names} FROM {table}"),
    )

"""Rewrites the tables, so that their files no longer hold deleted rows."""

import time
from collections.abc import Collection

from psycopg import errors, sql

from memsieve.store.postgres.connection import Raw

_RETRY_SECONDS = 0.05
# Rewriting `vectors` would rebuild its graph, for minutes, with every tenant locked out.
_ONLY_SWEPT = "vectors"

_OLDER_SNAPSHOT_LIVES = """
SELECT pg_snapshot_xmin(pg_current_snapshot()) <= %(now)s::xid8
    OR EXISTS (
        SELECT FROM pg_stat_activity a
        WHERE (datname = current_database() OR datname IS NULL) AND pid <> pg_backend_pid()
            AND age(backend_xmin) >= age(%(now)s::xid8::xid)
            AND NOT EXISTS (SELECT FROM pg_stat_progress_vacuum v WHERE v.pid = a.pid)
    )
    OR EXISTS (SELECT FROM pg_replication_slots WHERE age(xmin) >= age(%(now)s::xid8::xid))
"""


def vacuum(raw: Raw, schema: str, tables: Collection[str], wait: float) -> bool:
    """False if an older transaction, which may still read those rows, keeps them alive.

    Also if a table stays locked, or the disk has no room for its copy.
    """
    if not _outlast_older_snapshots(raw, wait):
        return False
    refusals: list[str | None] = []
    # VACUUM skips a table that it may not touch, with no more than a warning.
    raw.add_notice_handler(lambda notice: refusals.append(notice.severity_nonlocalized))
    raw.execute("SELECT set_config('lock_timeout', %s, false)", [f"{int(wait * 1000)}ms"])
    raw.execute("SET statement_timeout = 0")
    try:
        for table in sorted(tables):
            statement = "VACUUM (INDEX_CLEANUP ON) {}" if table == _ONLY_SWEPT else "VACUUM FULL {}"
            raw.execute(sql.SQL(statement).format(sql.Identifier(schema, table)))
    except (errors.LockNotAvailable, errors.DeadlockDetected, errors.DiskFull):
        return False
    return "WARNING" not in refusals


def _outlast_older_snapshots(raw: Raw, wait: float) -> bool:
    ((now,),) = raw.execute("SELECT pg_current_xact_id()::text")
    deadline = time.monotonic() + wait
    while raw.execute(_OLDER_SNAPSHOT_LIVES, {"now": now}).fetchone() == (True,):
        if time.monotonic() > deadline:
            return False
        time.sleep(_RETRY_SECONDS)
    return True

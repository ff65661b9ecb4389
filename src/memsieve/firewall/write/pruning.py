"""Replaces old tool output with a mark. Its event stays, so that no import brings it back."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from memsieve.domain.access import Role
from memsieve.domain.retention import Pruned, PruneRequest
from memsieve.firewall.core import Firewall
from memsieve.store.sql import BusyError

_EVENTS_A_WRITE = 1_000


def prune(firewall: Firewall, request: PruneRequest) -> Pruned:
    caller, ageing = firewall.caller, not request.include_kept
    caller.require(Role.WRITER, "prune")
    if request.days is not None or request.include_kept:
        caller.require(Role.ADMIN, "prune more than the setting says")
    view, before = caller.reading(request.scope), _cutoff(firewall, request)
    with firewall.reading() as txn:
        lengths = txn.tables.sessions.prunable(view, before, ageing=ageing) if before else {}
    if before and lengths and not request.dry_run:
        keys, lengths = list(lengths), {}
        for start in range(0, len(keys), _EVENTS_A_WRITE):
            with firewall.writing() as txn:
                # Asked again under the lock, since one may have become evidence.
                sessions, batch = txn.tables.sessions, keys[start : start + _EVENTS_A_WRITE]
                found = sessions.prunable(view, before, ageing=ageing, among=batch)
                sessions.prune(found)
                txn.tables.owe_purge()
                txn.log("prune", note=f"{len(found)} event(s)")
            lengths |= found
        if caller.is_operator and firewall.settings.database_url is None:
            _shrink(firewall)
    return Pruned(events=len(lengths), characters=sum(lengths.values()), dry_run=request.dry_run)


def _cutoff(firewall: Firewall, request: PruneRequest) -> datetime | None:
    now, kept = datetime.now(UTC), firewall.settings.keep_tool_output_days
    if request.days is not None:
        return now - timedelta(days=request.days)
    if kept == "forever":
        return None
    # At midnight, so that captures find work once a day, and a mirror is rebuilt no more often.
    return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=kept)


def _shrink(firewall: Firewall) -> None:
    """Too slow for a hook. Without it the room is reused, but the file stays as large."""
    with suppress(BusyError):
        firewall.store.engine.rebuild()
        firewall.store.scrub()

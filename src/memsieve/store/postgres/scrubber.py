"""Takes forgotten words out of the table files: at once, unless that would crowd out other work."""

import logging
import threading
import time
from collections.abc import Callable, Collection

from memsieve.domain.errors import StoreError
from memsieve.store.sql import Connection

log = logging.getLogger(__name__)

Rewrite = Callable[[Collection[str], float], bool]
"""Takes tables and the seconds to wait for them. False if they stayed in use."""

LARGE_BYTES = 8 * 2**20
RETRY_SECONDS = 5
_BACKGROUND_WAIT_SECONDS = 2
# A rewrite locks its table for every tenant, so large ones get a twentieth of the time at most.
_PAUSE_PER_SECOND = 19
_LONGEST_PAUSE_SECONDS = 600

# Of the tables that can hold a memory's words, those in which this transaction left dead rows.
_CHANGED = """
SELECT name, pg_table_size(name::regclass)
FROM unnest('{memories,passages,events,sessions,feedback}'::text[]) AS name
WHERE NOT current_setting('track_counts')::boolean
    OR pg_stat_get_xact_tuples_deleted(name::regclass) > 0
    OR pg_stat_get_xact_tuples_updated(name::regclass) > 0
"""


class Scrubber:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite
        self._sizes: dict[str, int] = {}
        """Of the tables that wait."""
        self._lock = threading.Lock()
        self._resumes_at = 0.0
        self._timer: threading.Timer | None = None

    def note(self, db: Connection) -> None:
        self._sizes.update(db.rows(_CHANGED))

    def scrub(self, wait: float) -> bool:
        """False if it has to wait. It is then done in the background, or on closing."""
        if time.monotonic() < self._resumes_at:
            self._later()
            return not self._sizes
        with self._lock:
            is_due = time.monotonic() >= self._resumes_at
            is_done = self._attempt(wait) if is_due else not self._sizes
        if not is_done:
            self._later()
        return is_done

    def purge(self, tables: Collection[str], wait: float) -> bool:
        """Rewrites all those tables now, whatever it costs."""
        with self._lock:
            waiting, is_done = self._take(), False
            try:
                is_done = self._rewrite(tables, wait)
            finally:
                self._sizes.update({} if is_done else waiting)
            return is_done

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        with self._lock:
            self._attempt(_BACKGROUND_WAIT_SECONDS)
            self._sizes.clear()

    def _attempt(self, wait: float) -> bool:
        sizes = self._take()
        start = time.monotonic()
        try:
            is_done = not sizes or self._rewrite(sizes, wait)
        except StoreError as error:
            log.warning("Forgotten text stays in the table files for now: %s", error)
            is_done = False
        if not is_done:
            self._sizes.update(sizes)
        if sum(sizes.values()) > LARGE_BYTES:
            pause = min((time.monotonic() - start) * _PAUSE_PER_SECOND, _LONGEST_PAUSE_SECONDS)
            self._resumes_at = time.monotonic() + pause
        return is_done

    def _take(self) -> dict[str, int]:
        """One by one, since a write may be noting more."""
        return dict(self._sizes.popitem() for _ in range(len(self._sizes)))

    def _later(self) -> None:
        if self._sizes and self._timer is None:
            delay = max(self._resumes_at - time.monotonic(), RETRY_SECONDS)
            self._timer = timer = threading.Timer(delay, self._retry)
            timer.daemon = True
            timer.start()

    def _retry(self) -> None:
        self._timer = None
        self.scrub(_BACKGROUND_WAIT_SECONDS)

"""The store, as the firewall sees it: transactions over one namespace's tables."""

import hmac
import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memsieve.domain.errors import StoreError
from memsieve.domain.memory import SUBAGENT
from memsieve.domain.settings import Settings
from memsieve.store.activity import ActivityLog
from memsieve.store.backlog import Backlog
from memsieve.store.engine import Engine
from memsieve.store.erasures import Erasures
from memsieve.store.fingerprints import fingerprint
from memsieve.store.links import Links
from memsieve.store.memories import Memories
from memsieve.store.migrations import MIGRATIONS, is_current, migrate, readable_format
from memsieve.store.outbox import Outbox
from memsieve.store.sessions import Sessions
from memsieve.store.shelf import Shelf
from memsieve.store.sources import Sources
from memsieve.store.sql import RESTORES, BusyError, Connection
from memsieve.store.sqlite.engine import Sqlite
from memsieve.store.sqlite.read_only import ReadOnlySqlite, is_read_only
from memsieve.store.table import OwnTable, Table
from memsieve.store.workspace import clear_abandoned
from memsieve.text.normalise import canonical

log = logging.getLogger(__name__)

FILE_NAME = "memsieve.db"
_LAST_CHANCE_SECONDS = 2


class Tables(Table):
    """One transaction over one namespace."""

    def __init__(self, db: Connection, namespace: str, store: "Store") -> None:
        super().__init__(db, namespace)
        self.fingerprint = store.fingerprint
        self.has_lost_text = False
        self.changed: set[str] = set()
        """The memories and sessions that were written to."""
        self.memories = Memories(db, namespace, self.changed)
        self.sessions = Sessions(db, namespace, self.changed)
        self.sources = Sources(db, namespace)
        self.links = Links(db, namespace)
        self.backlog = Backlog(db, namespace)
        self.shelf = Shelf(db, namespace)
        self.search = store.engine.search(db, namespace)
        self.activity = ActivityLog(db, namespace)
        self.erasures = Erasures(db, namespace)

    def own(self, kind: type[OwnTable]) -> OwnTable:
        """A feature's own queries, in this transaction."""
        return kind(self._db, self._namespace)

    def writes(self) -> int:
        """Rises with every write to the namespace."""
        return self._number("SELECT writes FROM namespaces WHERE namespace = :ns")

    def delete_memories(self, ids: Collection[str]) -> None:
        self.search.remove(ids)
        self.memories.delete(ids)
        self.owe_purge()

    def bury_session(self, scope: str, session_id: str) -> None:
        self.sources.bury(scope, [self._session_mark(session_id)])

    def is_deleted(self, scope: str, session_id: str) -> bool:
        """A subagent's session also is if its parent's is."""
        names = {session_id, session_id.partition(SUBAGENT)[0]}
        return bool(self.sources.buried(scope, [*map(self._session_mark, names)]))

    def _session_mark(self, session_id: str) -> str:
        # In quotes, which keep its case, and under a `person` that no memory can have.
        return self.fingerprint(f"`{session_id}`", "deleted\nsession")

    def owe_purge(self) -> None:
        """Notes that this write removes text, of which the engine may keep a copy."""
        self.has_lost_text = True
        self._run("UPDATE namespaces SET unpurged_write = writes WHERE namespace = :ns")


class Store:
    def __init__(self, place: Path | Engine | None) -> None:
        """Opens the store in a home or an engine. With None, a scratch one, for one thread."""
        self.engine = place if isinstance(place, Engine) else _embedded(place)
        self._postponed: deque[tuple[str, Callable[[Tables], object]]] = deque()
        self._key, self._secret, self._restores = b"", b"", -1
        self._has_warned = False
        try:
            migrate(self.engine)
            with self.engine.read() as db:
                self._follow_restores(db)
        except BaseException:
            self.engine.close()
            raise

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        clear_abandoned(settings.home)
        if settings.database_url is None:
            return cls(settings.home)
        try:
            from memsieve.store.postgres.engine import Postgres
        except ImportError as error:
            raise StoreError(
                f"a PostgreSQL store needs Memsieve's `postgres` extra: {error}"
            ) from None
        url = settings.database_url.get_secret_value()
        return cls(Postgres(url, settings.database_connections))

    @property
    def description(self) -> str:
        return f"{self.engine.name}, format {len(MIGRATIONS)}"

    @property
    def restores(self) -> int:
        """How many there had been by the latest transaction."""
        return self._restores

    def fingerprint(self, text: str, person: str | None = None) -> str:
        """Keyed, so that it says nothing about the text outside this store.

        The same words about two people are two claims, and forgetting one must spare the other.
        """
        claim = canonical(text) if person is None else f"{person}\n{canonical(text)}"
        return fingerprint(self._key, claim)

    def secret(self, purpose: str) -> bytes:
        """A key that lasts as long as the store, and that no export gives away."""
        return hmac.digest(self._secret, purpose.encode(), "sha256")

    @contextmanager
    def read(self, namespace: str) -> Iterator[Tables]:
        with self.engine.read(namespace) as db:
            self._follow_restores(db)
            yield Tables(db, namespace, self)

    @contextmanager
    def write(self, namespace: str, *, casual: bool = False) -> Iterator[Tables]:
        with self.engine.write(namespace, casual=casual) as db:
            self._follow_restores(db)
            if not casual:
                count = "(namespace) DO UPDATE SET writes = namespaces.writes + 1"
                db.insert("namespaces", count, namespace=namespace, writes=1)
            yield (tables := Tables(db, namespace, self))
            tables.search.flush()
            if tables.changed:
                tables.own(Outbox).note(tables.changed)
            if tables.has_lost_text:
                self.engine.note_loss(db)

    def write_soon(self, namespace: str, work: Callable[[Tables], object]) -> None:
        """For a read's own bookkeeping, which must neither fail it nor make it wait for an import.

        While the store is locked the work is kept, and done by a later call or on closing.
        """
        if not self.engine.is_read_only:
            self._postponed.append((namespace, work))
            self.do_postponed()
        elif not self._has_warned:
            self._has_warned = True
            log.warning("The store is read-only, so reads are missing from its activity feed.")

    def namespaces(self) -> list[str]:
        with self.engine.read() as db:
            return db.column("SELECT namespace FROM namespaces ORDER BY namespace")

    def edition(self) -> tuple[int, int]:
        """Changes with a migration or a restore."""
        with self.engine.read() as db:
            return self.engine.format(db), db.value(RESTORES)

    def scrub(self) -> bool:
        """Removes the last copies of deleted rows from the files. False if that has to wait."""
        return self.engine.scrub()

    def purge(self, namespace: str | None = None) -> bool:
        """As `scrub`, but at whatever cost if that namespace, or any, has lost text since."""
        with self.engine.read() as db:
            select = "SELECT namespace, unpurged_write FROM namespaces"
            owed = dict(db.rows(f"{select} WHERE unpurged_write IS NOT NULL"))
        if self.engine.is_read_only or not (namespace in owed if namespace else owed):
            return self.scrub()
        if not self.engine.purge():
            return False
        for name, write in owed.items():
            # Casual, so as not to wait for other tenants. If the note stays, it costs a purge.
            with suppress(BusyError), self.engine.write(name, casual=name != namespace) as db:
                db.run(
                    "UPDATE namespaces SET unpurged_write = NULL"
                    " WHERE namespace = ? AND unpurged_write = ?",
                    name,
                    write,
                )
        return True

    def close(self) -> None:
        deadline = time.monotonic() + _LAST_CHANCE_SECONDS
        while self._postponed and time.monotonic() < deadline:
            self.do_postponed()
        if self._postponed:
            self._postponed.clear()
            log.debug("The store stayed locked, so a read's bookkeeping is left to a later one.")
        self.engine.close()

    def _follow_restores(self, db: Connection) -> None:
        if (restores := db.restores()) != self._restores:
            readable_format(db, self.engine)
            self.engine.drop_caches()
            ((self._key, self._secret),) = db.rows("SELECT fingerprint_key, secret FROM meta")
            self._restores = restores

    def do_postponed(self) -> None:
        while True:
            try:
                namespace, work = self._postponed.popleft()
            except IndexError:
                return
            try:
                with self.write(namespace, casual=True) as tables:
                    work(tables)
            except BusyError:
                self._postponed.appendleft((namespace, work))
                return
            except StoreError as error:
                log.warning("A read could not be entered in the activity feed: %s", error)


def _embedded(home: Path | None) -> Engine:
    if home is None or not is_read_only(home / FILE_NAME):
        return Sqlite(home and home / FILE_NAME)
    file = ReadOnlySqlite(home / FILE_NAME)
    if not is_current(file):
        file.upgrade(migrate)
    return file

"""The store, as the firewall sees it: transactions over one namespace's tables."""

import hmac
import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from memsieve.domain.errors import StoreError
from memsieve.domain.settings import Settings
from memsieve.store.activity import ActivityLog
from memsieve.store.bookmarks import Bookmarks
from memsieve.store.browsing import Browsing
from memsieve.store.catalog import CatalogTables
from memsieve.store.engine import Engine
from memsieve.store.erasures import Erasures
from memsieve.store.fingerprints import fingerprint
from memsieve.store.impact_runs import ImpactRuns
from memsieve.store.indexes import Indexes
from memsieve.store.keys import Keys
from memsieve.store.ledger import LedgerTable
from memsieve.store.links import Links
from memsieve.store.memories import Memories
from memsieve.store.migrations import MIGRATIONS, migrate, readable_format
from memsieve.store.outbox import Outbox
from memsieve.store.search import Search
from memsieve.store.sessions import Sessions
from memsieve.store.sign_ins import SignIns
from memsieve.store.sources import Sources
from memsieve.store.sql import BusyError, Connection
from memsieve.store.sqlite.engine import Sqlite
from memsieve.store.texts import Texts
from memsieve.store.transfers import Transfers
from memsieve.store.workspace import clear_abandoned
from memsieve.text.normalise import canonical

log = logging.getLogger(__name__)

FILE_NAME = "memsieve.db"
_LAST_CHANCE_SECONDS = 2
_OUTLIVE_CLEARING = {"api_keys", "namespaces", "passage_numbers", "sign_ins", "vectors"}


class Tables:
    def __init__(self, db: Connection, namespace: str, search: Search) -> None:
        self._db = db
        self._namespace = namespace
        self.memories = Memories(db, namespace)
        self.sources = Sources(db, namespace)
        self.links = Links(db, namespace)
        self.sessions = Sessions(db, namespace)
        self.search = search
        self.indexes = Indexes(db, namespace)
        self.activity = ActivityLog(db, namespace)
        self.bookmarks = Bookmarks(db, namespace)
        self.texts = Texts(db, namespace)
        self.erasures = Erasures(db, namespace)
        self.keys = Keys(db, namespace)
        self.ledger = LedgerTable(db, namespace)
        self.catalog = CatalogTables(db, namespace)
        self.impact_runs = ImpactRuns(db, namespace)
        self.browsing = Browsing(db, namespace)
        self.sign_ins = SignIns(db, namespace)
        self.outbox = Outbox(db, namespace)
        self.transfers = Transfers(db, namespace)

    def writes(self) -> int:
        """Rises with every write to the namespace."""
        select = "SELECT writes FROM namespaces WHERE namespace = ?"
        count: int = self._db.value(select, self._namespace) or 0
        return count

    def delete_memories(self, ids: Collection[str]) -> None:
        self.search.remove(ids)
        self.memories.delete(list(ids))
        self.owe_purge()

    def owe_purge(self) -> None:
        """Notes that this write removes text, of which the engine may keep a copy."""
        self._db.run(
            "UPDATE namespaces SET unpurged_write = writes WHERE namespace = ?", self._namespace
        )

    def clear(self) -> None:
        """Empties the demo's namespace of everything but its API keys."""
        self.delete_memories(
            self._db.column("SELECT id FROM memories WHERE namespace = ?", self._namespace)
        )
        self.search.flush()
        for table in self.texts.columns().keys() - _OUTLIVE_CLEARING:
            self._db.run(f"DELETE FROM {table} WHERE namespace = ?", self._namespace)


class Store:
    def __init__(self, place: Path | Engine | None) -> None:
        """Opens the store in a home or an engine. With None, a scratch one, for one thread."""
        self.engine = place if isinstance(place, Engine) else Sqlite(place and place / FILE_NAME)
        self._postponed: deque[tuple[str, Callable[[Tables], None]]] = deque()
        self._key, self._secret, self._restores = b"", b"", -1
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
            yield Tables(db, namespace, self.engine.search(db, namespace))

    @contextmanager
    def write(self, namespace: str, *, casual: bool = False) -> Iterator[Tables]:
        with self.engine.write(namespace, casual=casual) as db:
            self._follow_restores(db)
            if not casual:
                db.insert(
                    "namespaces",
                    "(namespace) DO UPDATE SET writes = namespaces.writes + 1",
                    namespace=namespace,
                    writes=1,
                )
            search = self.engine.search(db, namespace)
            yield Tables(db, namespace, search)
            search.flush()

    def write_soon(self, namespace: str, work: Callable[[Tables], None]) -> None:
        """For a read's own bookkeeping, which must neither fail it nor make it wait for an import.

        While the store is locked the work is kept, and done by a later call or on closing.
        """
        self._postponed.append((namespace, work))
        self._do_postponed()

    def namespaces(self) -> list[str]:
        with self.engine.read() as db:
            return db.column("SELECT namespace FROM namespaces ORDER BY namespace")

    def scrub(self) -> bool:
        """Removes the last copies of deleted rows from the files. False if that has to wait."""
        return self.engine.scrub()

    def purge(self, namespace: str) -> bool:
        """As `scrub`, but at whatever cost if the namespace has lost text since the last time."""
        with self.engine.read(namespace) as db:
            owed = db.value("SELECT unpurged_write FROM namespaces WHERE namespace = ?", namespace)
        if owed is None:
            return self.scrub()
        if not self.engine.purge():
            return False
        with self.engine.write(namespace) as db:
            db.run(
                "UPDATE namespaces SET unpurged_write = NULL"
                " WHERE namespace = ? AND unpurged_write = ?",
                namespace,
                owed,
            )
        return True

    def damage(self) -> list[str]:
        return self.engine.damage()

    def close(self) -> None:
        deadline = time.monotonic() + _LAST_CHANCE_SECONDS
        while self._postponed and time.monotonic() < deadline:
            self._do_postponed()
        if self._postponed:
            self._postponed.clear()
            log.warning("The store stayed locked, so a read is missing from the activity feed.")
        self.engine.close()

    def _follow_restores(self, db: Connection) -> None:
        if (restores := db.value("SELECT restores FROM meta")) != self._restores:
            readable_format(db, self.engine)
            self.engine.drop_caches()
            ((self._key, self._secret),) = db.rows("SELECT fingerprint_key, secret FROM meta")
            self._restores = restores

    def _do_postponed(self) -> None:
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
                log.warning("A read is missing from the activity feed: %s", error)

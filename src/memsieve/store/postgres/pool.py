"""Connections to PostgreSQL, and what its failures mean to a user."""

import logging
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from pgvector import HalfVector
from psycopg import errors
from psycopg.abc import Buffer
from psycopg.adapt import Dumper, Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format, TransactionStatus
from psycopg_pool import ConnectionPool, PoolTimeout

from memsieve.domain.errors import InvalidInputError, MemsieveError, StoreError
from memsieve.store.postgres.connection import Begun, Raw
from memsieve.store.sql import BusyError

log = logging.getLogger(__name__)

_WAIT_SECONDS = 30
_LOOK_SECONDS = 0.25
# The URL may override these. They notice a vanished server within about half a minute.
_DEFAULTS = {
    "application_name": "memsieve",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}


class _Number(Loader):
    """The sum of integers is `numeric` here, and an integer in SQLite."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data)
        return float(text) if b"." in text else int(text)


class _HalfVector(Dumper):
    """It names no type, so the server takes the one that the statement needs."""

    format = Format.BINARY

    def dump(self, obj: HalfVector) -> bytes:
        return obj.to_binary()


class Pool:
    def __init__(self, url: str, size: int) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.ProgrammingError, UnicodeError):  # its message would quote the password
            raise InvalidInputError(
                "the database URL is malformed; percent-encode any special character in it"
            ) from None
        self._options: dict[str, Any] = _DEFAULTS | given | {"client_encoding": "UTF8"}
        self._size = size
        self.place = f"the PostgreSQL database {given.get('dbname', '')}".rstrip()
        # The pool warns of each attempt to reconnect. `_check_server` says it once.
        logging.getLogger("psycopg.pool").setLevel(logging.ERROR)
        self._pool: ConnectionPool[Raw] = ConnectionPool(
            kwargs=self._options | {"autocommit": True},
            configure=_configure,
            min_size=0,
            max_size=size,
            # No backing off: the next request tries again, so service resumes with the database.
            reconnect_timeout=0,
            open=True,
        )
        self.close = weakref.finalize(self, self._pool.close)
        self._is_down = False

    @contextmanager
    def transaction(self, begin: str) -> Iterator[Begun]:
        # Any caller of a server may see this error, so only the log names the database's host.
        with self._explained(with_address=False):
            begun = self._begun(begin)
            raw = begun.connection
            try:
                yield begun
                if raw.info.transaction_status == TransactionStatus.INERROR:
                    raise StoreError(f"{self.place} refused part of the work, so none was done")
                raw.commit()
            finally:
                self._give_back(raw)

    @contextmanager
    def alone(self) -> Iterator[Raw]:
        """A new connection outside any transaction, which is closed afterwards."""
        with self._explained(), psycopg.connect(autocommit=True, **self._options) as raw:
            yield raw

    @contextmanager
    def _explained(self, *, with_address: bool = True) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            if not with_address and _is_outage(error):
                raise BusyError("the database is unavailable; try again shortly") from None
            # Not chained: the error's detail can quote a row.
            raise self._explain(error) from None

    def _begun(self, begin: str) -> Begun:
        """After a restart of the database, each idle connection fails once, before any work."""
        attempts = self._size
        while True:
            raw = self._borrow()
            try:
                begun = raw.execute(begin, prepare=False)
            except BaseException as error:
                is_stale = raw.broken and isinstance(error, psycopg.Error)
                self._give_back(raw)
                if not (is_stale and attempts):
                    raise
                attempts -= 1
            else:
                if self._is_down:
                    self._is_down = False
                    log.info("The database answers again.")
                return begun

    def _borrow(self) -> Raw:
        if self._pool.closed:
            raise StoreError("the store is closed")
        deadline = time.monotonic() + _WAIT_SECONDS
        while time.monotonic() < deadline:
            with suppress(PoolTimeout):
                return self._pool.getconn(_LOOK_SECONDS)
            stats = self._pool.get_stats()
            if stats["pool_size"] < self._size or stats.get("connections_errors"):
                self._check_server()
        raise BusyError(f"every connection to {self.place} stayed in use")

    def _check_server(self) -> None:
        """The pool does not say why it has no connection to give."""
        try:
            psycopg.connect(**self._options).close()
        except psycopg.OperationalError as error:
            if not self._is_down:
                self._is_down = True
                log.warning("%s", self._explain(error))
            raise
        self._pool.pop_stats()

    def _give_back(self, raw: Raw) -> None:
        try:
            if not raw.closed:
                raw.rollback()
        except psycopg.Error:
            raw.close()
        finally:
            self._pool.putconn(raw)

    def _explain(self, error: psycopg.Error) -> MemsieveError:
        if isinstance(error, errors.LockNotAvailable | errors.DeadlockDetected):
            return BusyError(f"{self.place} stayed locked by another writer")
        if isinstance(error, errors.ProgramLimitExceeded):
            return InvalidInputError("a name, path or subject is too long for PostgreSQL to index")
        if isinstance(error, errors.DiskFull):
            return StoreError(f"{self.place} cannot be written: the disk is full")
        if isinstance(error, errors.ReadOnlySqlTransaction):
            return StoreError(f"{self.place} cannot be written: it is read-only")
        if isinstance(error, psycopg.DataError):
            return StoreError(f"{self.place} refused a value: {type(error).__name__}")
        cause = error.diag.message_primary or str(error).partition("\n")[0]
        if isinstance(error, errors.DuplicateTable):
            return StoreError(
                f"{self.place} holds another program's table ({cause}): use an empty database, "
                "or an empty schema by adding ?options=-csearch_path%3DNAME to the URL"
            )
        outcome = "is unavailable" if _is_outage(error) else "failed"
        return StoreError(f"{self.place} {outcome}: {cause}")


def _is_outage(error: psycopg.Error) -> bool:
    """The connection failed, or the server is stopping or starting."""
    state = error.sqlstate or "08"
    return isinstance(error, psycopg.OperationalError) and state.startswith(("08", "57P"))


def _configure(raw: Raw) -> None:
    raw.adapters.register_loader("numeric", _Number)
    raw.adapters.register_dumper(HalfVector, _HalfVector)
    raw.prepare_threshold = 1
    raw.prepared_max = 256

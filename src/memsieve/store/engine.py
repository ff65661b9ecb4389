"""What differs between SQLite and PostgreSQL: locking, search and scrubbing."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from memsieve.store.search import Search
from memsieve.store.sql import BusyError, Connection

EVERYWHERE = "<all>"
"""Stands for the whole store. No namespace can have this name."""

LOCK_WAIT_SECONDS = 120
CASUAL_WAIT_SECONDS = 0.25
SCRUB_WAIT_SECONDS = 10
# Each holds one of a server's threads while it waits, and readers must find some left.
MOST_WRITERS = 160


class Writers:
    """The threads of this process that want one write lock."""

    def __init__(self) -> None:
        self.places = threading.Semaphore(MOST_WRITERS)
        self.lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class RawBytes:
    image: bytes
    """The whole database."""
    unused: Iterable[bytes]
    """The parts that belong to no row."""
    values: Iterable[bytes]
    """The rest, with values kept apart. In the image, `record` and a hash can spell `ord042000`."""


class Engine(ABC):
    name: ClassVar[str]
    deleted_rows_linger_in: ClassVar[str]
    checked: ClassVar[Sequence[str]]
    """For an erasure's certificate: what was done about bytes that belong to no row."""
    not_covered: ClassVar[Sequence[str]] = ()
    scrubbing: ClassVar[tuple[str, str]]
    """For the doctor: what `purge` cleans, and what is known of that afterwards."""
    is_read_only: ClassVar[bool] = False

    place: str
    """For messages, such as "the store at ...". It holds no password."""

    @abstractmethod
    def read(self, namespace: str = EVERYWHERE) -> AbstractContextManager[Connection]:
        """One consistent snapshot."""

    @abstractmethod
    def write(
        self, namespace: str = EVERYWHERE, *, casual: bool = False
    ) -> AbstractContextManager[Connection]:
        """All or nothing, and one writer at a time in a namespace.

        A `casual` write is bookkeeping. It is not flushed to disk, may run beside other writes,
        and raises BusyError rather than wait long.
        """

    @abstractmethod
    def search(self, db: Connection, namespace: str) -> Search: ...

    @abstractmethod
    def format(self, db: Connection) -> int:
        """0 for an empty database. Raises if it is another program's."""

    @abstractmethod
    def set_format(self, db: Connection, version: int) -> None: ...

    @abstractmethod
    def empty(self, db: Connection) -> None:
        """Makes way for a copy of another store."""

    @abstractmethod
    def drop_caches(self) -> None: ...

    @abstractmethod
    def scrub(self) -> bool:
        """Removes the words of deleted rows from the files. False if that must wait."""

    @abstractmethod
    def purge(self) -> bool:
        """As `scrub`, with all that was derived from them, at whatever cost."""

    @abstractmethod
    def damage(self) -> list[str]: ...

    @abstractmethod
    def close(self) -> None: ...

    @property
    def files(self) -> list[Path]:
        """The database first, if it is in the home. Only the engine may open these."""
        return []

    def note_loss(self, db: Connection) -> None:  # noqa: B027
        """Is told of a write that has removed text, before that commits."""

    def logged_values(self) -> list[str]:
        """The settings that make a database server write users' text into its log."""
        return []

    def raw_bytes(self) -> RawBytes:
        """Empty where the database's files cannot be read."""
        return RawBytes(b"", (), ())

    def rebuild(self) -> None:
        """For when `raw_bytes` shows that deleting has left something."""
        self.purge()

    def busy(self) -> BusyError:
        return BusyError(f"{self.place} stayed locked by another writer")

    @contextmanager
    def _turn(self, writers: Writers, wait: float) -> Iterator[None]:
        if not writers.places.acquire(blocking=False):
            raise BusyError(f"{self.place} has too many writes waiting; try again shortly")
        try:
            if not writers.lock.acquire(timeout=wait):
                raise self.busy()
            try:
                yield
            finally:
                writers.lock.release()
        finally:
            writers.places.release()

"""One process's tie to Cognee: the thread that delivers, and calls that may not take long."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from memsieve.cognee.client import Cognee, CogneeError, CogneeRefusedError
from memsieve.cognee.delivery import Delivery
from memsieve.cognee.layout import Layout
from memsieve.domain.access import DEMO_NAMESPACE
from memsieve.domain.errors import MemsieveError, StoreError
from memsieve.domain.providers import CogneeSettings
from memsieve.firewall.tenants import Tenants

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

_PAUSE_SECONDS = 10
_HEALTH_SECONDS = 2
_POLL_SECONDS = 2
_CENSUS_SECONDS = 30


class Link:
    def __init__(self, tenants: Tenants, home: Path, settings: CogneeSettings) -> None:
        self.tenants, self.settings = tenants, settings
        self.cognee = _open(settings, home)
        self._description: str | None = None
        self._failure: tuple[float, str] = (0, "")
        self._pinged: tuple[float, Future[None]] | None = None
        self._deliveries: dict[str, Delivery] = {}
        self._written: set[str] = set()
        self._is_serving = False
        self._awake, self._closed = threading.Event(), threading.Event()
        self._starting = threading.Lock()
        self._thread = threading.Thread(target=self._deliver, name="memsieve-mirror", daemon=True)

    def layout(self, namespace: str) -> Layout:
        return Layout(self.tenants.fingerprint, namespace)

    def delivery(self, namespace: str) -> Delivery:
        """From now on, also what other processes leave in its outbox is delivered."""
        self._start()
        return self._deliveries.get(namespace) or self._deliveries.setdefault(
            namespace, Delivery(self.tenants, self.cognee, namespace, self._awake.set)
        )

    def written(self, namespace: str) -> None:
        self._written.add(namespace)
        self.delivery(namespace)
        self._awake.set()

    def serve(self) -> None:
        """For a process that stays: it delivers for every namespace, and ends without waiting."""
        self._is_serving = True
        self._start()
        self._ping()

    def within(self, seconds: float, work: Callable[[], Answer]) -> Answer:
        """For a read that can do without Cognee. After an outage it fails at once, for a while."""
        retry_at, problem = self._failure
        if time.monotonic() < retry_at:
            raise CogneeError(problem)
        try:
            return _in_background(work).result(seconds)
        except CogneeRefusedError:
            raise
        except CogneeError as error:
            problem = str(error)
        except TimeoutError:
            problem = f"Cognee did not answer within {seconds:g} s"
        self._failure = time.monotonic() + _PAUSE_SECONDS, problem
        raise CogneeError(problem)

    def load(self, seconds: float) -> None:
        """Importing the package takes many seconds, and goes on if they are not given."""
        if not self.cognee.is_loaded:
            try:
                self._ping().result(seconds)
            except TimeoutError:
                raise CogneeError("Cognee is still loading") from None

    def status(self, namespace: str) -> tuple[str, str | None]:
        """What it runs on, and what is wrong."""
        problem = None
        try:
            self._ping().result(_HEALTH_SECONDS)
        except TimeoutError:
            problem = "Cognee has not answered yet"
        except CogneeError as error:
            problem = str(error)
        if not problem and namespace in self._deliveries:
            problem = self._deliveries[namespace].problem
        return self._description or f"Cognee ({self.settings.mode})", problem

    def close(self) -> None:
        deadline = time.monotonic() + self.settings.timeout
        for namespace in () if self._is_serving else sorted(self._written):
            try:
                if self.delivery(namespace).settle(max(0, deadline - time.monotonic())):
                    log.warning("Cognee is behind. A later command, or `doctor`, sends the rest.")
            except StoreError as error:
                log.warning("The mirror has to wait: %s", error)
        self.stop()
        self.cognee.close()

    def stop(self) -> None:
        """A call that is under way is abandoned. Its lease runs out, and it is made again."""
        self._written.clear()
        self._closed.set()
        self._awake.set()
        if self._thread.is_alive():
            self._thread.join(0.5)

    def _start(self) -> None:
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()

    def _deliver(self) -> None:
        is_busy, census_at = False, 0.0
        while True:
            self._awake.wait(0 if is_busy else _POLL_SECONDS)
            self._awake.clear()
            if self._closed.is_set():
                return
            if self._is_serving and time.monotonic() >= census_at:
                try:
                    for namespace in set(self.tenants.names()) - {DEMO_NAMESPACE}:
                        self.delivery(namespace)
                    census_at = time.monotonic() + _CENSUS_SECONDS
                except MemsieveError as error:
                    log.debug("The namespaces could not be listed: %s", error)
            is_busy = False
            for delivery in list(self._deliveries.values()):
                is_busy |= not self._closed.is_set() and delivery.advance(self._closed)

    def _ping(self) -> Future[None]:
        """One at a time, and few, since `/health` needs no key."""

        def ping() -> None:
            self.cognee.datasets()
            self._description = self._description or self.cognee.describe()

        last = self._pinged
        if last is None or (last[1].done() and time.monotonic() > last[0] + _PAUSE_SECONDS):
            last = self._pinged = time.monotonic(), _in_background(ping)
        return last[1]


def _open(settings: CogneeSettings, home: Path) -> Cognee:
    """Neither connects nor imports Cognee: the first call does."""
    if settings.mode == "sdk":
        from memsieve.cognee.sdk import SdkCognee

        return SdkCognee(settings, home)
    from memsieve.cognee.rest import RestCognee

    return RestCognee(settings)


def _in_background(work: Callable[[], Answer]) -> Future[Answer]:
    """Not on an executor, whose threads would keep the process from ending."""
    future: Future[Answer] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001  # raised again by whoever waits for it
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future

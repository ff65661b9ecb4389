"""One process's tie to Cognee."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

from memsieve.cognee.client import Cognee, CogneeError, CogneeRefusedError, Deployment
from memsieve.cognee.layout import Layout
from memsieve.cognee.sender import Sender
from memsieve.domain.cognee import CogneeSettings
from memsieve.domain.errors import StoreError
from memsieve.firewall.tenants import Tenants

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

_PAUSE_SECONDS = 10
_HEALTH_SECONDS = 2


class Link:
    def __init__(self, tenants: Tenants, home: Path, settings: CogneeSettings) -> None:
        self.tenants, self.settings = tenants, settings
        self.cognee = _open(settings, home)
        self.sender = Sender(tenants, self.cognee)
        self._deployment: Deployment | None = None
        self._failure: tuple[float, str] = (0, "")
        self._pinged: tuple[float, Future[None]] | None = None
        self._written: set[str] = set()
        self._is_serving = False

    def layout(self, namespace: str) -> Layout:
        return Layout(self.tenants.fingerprint, namespace)

    def written(self, namespace: str) -> None:
        self._written.add(namespace)
        self.sender.wake(namespace)

    def serve(self) -> None:
        """For a process that stays: it delivers for every namespace, and ends without waiting."""
        self._is_serving = True
        self.sender.watch_all()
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

    def status(self) -> tuple[str, str | None]:
        """What it runs on, and what is wrong."""
        problem = None
        try:
            self._ping().result(_HEALTH_SECONDS)
        except TimeoutError:
            problem = "Cognee has not answered yet"
        except CogneeError as error:
            problem = str(error)
        return describe(self.settings, self._deployment), problem

    def close(self) -> None:
        deadline = time.monotonic() + self.settings.timeout
        for namespace in () if self._is_serving else sorted(self._written):
            try:
                if self.sender.settle(namespace, max(0, deadline - time.monotonic())):
                    log.warning("Cognee is behind. A later command, or `doctor`, sends the rest.")
            except StoreError as error:
                log.warning("The mirror has to wait: %s", error)
        self.stop()
        self.cognee.close()

    def stop(self) -> None:
        self._written.clear()
        self.sender.close()

    def _ping(self) -> Future[None]:
        """One at a time, and few, since `/health` needs no key."""

        def ping() -> None:
            self.cognee.datasets()
            self._deployment = self._deployment or self.cognee.describe()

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


def describe(settings: CogneeSettings, deployment: Deployment | None) -> str:
    if deployment is None:
        return f"Cognee ({settings.mode})"
    return (
        f"Cognee {deployment.version} ({settings.mode}; graph: {deployment.graph}, "
        f"vector: {deployment.vector}, relational: {deployment.relational})"
    )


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

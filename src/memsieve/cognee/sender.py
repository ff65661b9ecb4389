"""The thread that delivers to Cognee, and the ways to wait for it."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from memsieve.cognee.client import Cognee
from memsieve.cognee.delivery import Delivery
from memsieve.cognee.queue import Queue
from memsieve.domain.access import DEMO_NAMESPACE
from memsieve.domain.errors import MemsieveError
from memsieve.firewall.tenants import Tenants

log = logging.getLogger(__name__)

_POLL_SECONDS = 2
_GLANCE_SECONDS = 0.05
_CENSUS_SECONDS = 30
_LONGEST_BACKOFF_SECONDS = 30


@dataclass(slots=True)
class _Route:
    delivery: Delivery
    outage: str | None = None
    failures: int = 0
    retry_at: float = 0
    is_urgent: bool = False
    stalled_at: float = 0
    """When the last step began that could do nothing more."""


class Sender:
    def __init__(self, tenants: Tenants, cognee: Cognee) -> None:
        self._tenants, self._cognee = tenants, cognee
        self._routes: dict[str, _Route] = {}
        self._awake = threading.Event()
        self._closed = False
        self._census_at: float | None = None
        self._starting = threading.Lock()
        self._thread = threading.Thread(target=self._run, name="memsieve-mirror", daemon=True)

    def watch(self, namespace: str) -> None:
        """From now on, also what other processes leave in its outbox is delivered."""
        self._route(namespace)

    def watch_all(self) -> None:
        self._census_at = 0
        self._start()

    def wake(self, namespace: str) -> None:
        self._route(namespace)
        self._awake.set()

    def problem(self, namespace: str) -> str | None:
        route = self._routes.get(namespace)
        return (route.outage or route.delivery.refusal) if route else None

    def purge(self, namespace: str, seconds: float) -> str | None:
        """Waits until Cognee holds nothing that is gone from the store. Returns why not."""
        with self._tenants.write(namespace, Queue) as outbox:
            ticket = outbox.ask_for_purge()
        return self._wait(namespace, seconds, lambda outbox: outbox.purges()[1] >= ticket)

    def settle(self, namespace: str, seconds: float) -> str | None:
        """Waits until Cognee holds all that the store does, too. Returns why not."""

        def is_settled(outbox: Queue) -> bool:
            return outbox.is_mirrored() and not (outbox.needs_purge() or outbox.ledger.unfinished())

        return self._wait(namespace, seconds, is_settled)

    def close(self) -> None:
        """A call that is under way is abandoned. Its lease runs out, and it is made again."""
        self._closed = True
        self._awake.set()
        if self._thread.is_alive():
            self._thread.join(0.5)

    def _wait(self, namespace: str, seconds: float, is_done: Callable[[Queue], bool]) -> str | None:
        route, began = self._route(namespace), time.monotonic()
        route.is_urgent = True
        self._awake.set()
        while True:
            problem = self.problem(namespace) if route.stalled_at > began else None
            with self._tenants.read(namespace, Queue) as outbox:
                if is_done(outbox):
                    return None
            if problem or time.monotonic() > began + seconds:
                return problem or f"Cognee has not caught up within {seconds:.0f} s"
            time.sleep(_GLANCE_SECONDS)

    def _route(self, namespace: str) -> _Route:
        self._start()
        return self._routes.get(namespace) or self._routes.setdefault(
            namespace, _Route(Delivery(self._tenants, self._cognee, namespace))
        )

    def _start(self) -> None:
        with self._starting:
            if self._thread.ident is None:
                self._thread.start()

    def _run(self) -> None:
        is_busy = False
        while True:
            self._awake.wait(0 if is_busy else _POLL_SECONDS)
            self._awake.clear()
            if self._closed:
                return
            self._take_census()
            steps = [self._step(route) for route in list(self._routes.values()) if not self._closed]
            is_busy = any(steps)

    def _take_census(self) -> None:
        if self._census_at is not None and time.monotonic() >= self._census_at:
            try:
                for namespace in set(self._tenants.names()) - {DEMO_NAMESPACE}:
                    self._route(namespace)
                self._census_at = time.monotonic() + _CENSUS_SECONDS
            except MemsieveError as error:
                log.debug("The namespaces could not be listed: %s", error)

    def _step(self, route: _Route) -> bool:
        began = time.monotonic()
        if route.is_urgent:
            route.is_urgent = False
            route.delivery.try_refused_again()
        elif began < route.retry_at:
            return False
        try:
            progress = route.delivery.step()
        except MemsieveError as error:
            self._fail(route, str(error), began)
            return False
        except Exception:  # the thread must outlive a fault, or the mirror would silently stop
            log.exception("The mirror failed.")
            self._fail(route, "the mirror failed; the log says why", began)
            return False
        route.outage, route.failures, route.retry_at = None, 0, 0
        if progress is False:
            route.stalled_at = began
        return bool(progress)

    def _fail(self, route: _Route, problem: str, began: float) -> None:
        if problem != route.outage and not self._closed:
            log.warning("The mirror has to wait: %s", problem)
        route.outage, route.failures = problem, min(route.failures + 1, 10)
        route.retry_at = time.monotonic() + min(2**route.failures, _LONGEST_BACKOFF_SECONDS)
        route.stalled_at = began

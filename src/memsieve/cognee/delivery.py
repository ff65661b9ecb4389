"""Works off one namespace's outbox, a step at a time, under a lease."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from memsieve.cognee.client import Cognee, CogneeError, CogneeRefusedError
from memsieve.cognee.layout import Layout
from memsieve.cognee.ledger import Stage
from memsieve.cognee.queue import Queue
from memsieve.domain.errors import MemsieveError, StoreError
from memsieve.firewall.tenants import Tenants

log = logging.getLogger(__name__)

_LEASE = timedelta(seconds=30)
_IDS_A_PLAN = 200
_DOCUMENTS_A_STEP = 32
_REST_SECONDS = 60
_GLANCE_SECONDS = 0.05
_LONGEST_BACKOFF_SECONDS = 30


class Delivery:
    def __init__(
        self, tenants: Tenants, cognee: Cognee, namespace: str, wake: Callable[[], None]
    ) -> None:
        """`wake` rouses the thread that calls `advance`."""
        self._tenants, self._cognee, self._namespace, self._wake = tenants, cognee, namespace, wake
        self._layout = Layout(tenants.fingerprint, namespace)
        self._reading = partial(tenants.read, namespace, Queue)
        self._writing = partial(tenants.write, namespace, Queue)
        self._holder = secrets.token_bytes(16)
        self._refused: dict[tuple[str, Stage], tuple[float, str]] = {}
        self._outage: str | None = None
        self._failures = 0
        self._retry_at = 0.0
        self._is_urgent = False
        self._stalled_at = 0.0
        """When the last step began that could do nothing more."""

    @property
    def problem(self) -> str | None:
        return self._outage or next((reason for _, reason in list(self._refused.values())), None)

    def purge(self, seconds: float) -> str | None:
        """Waits until Cognee holds nothing that is gone from the store. Returns why not."""
        with self._writing() as outbox:
            ticket = outbox.ask_for_purge()
        return self._wait(seconds, lambda outbox: outbox.purges()[1] >= ticket)

    def settle(self, seconds: float) -> str | None:
        """Waits until Cognee holds all that the store does, too. Returns why not."""

        def is_settled(outbox: Queue) -> bool:
            return outbox.is_mirrored() and not (outbox.needs_purge() or outbox.ledger.unfinished())

        return self._wait(seconds, is_settled)

    def advance(self, closed: threading.Event) -> bool:
        """One step, unless it is backing off after a failure. Returns whether it did any work."""
        began = time.monotonic()
        if self._is_urgent:
            self._is_urgent = False
            self._refused = {job: (0, reason) for job, (_, reason) in self._refused.items()}
        elif began < self._retry_at:
            return False
        try:
            progress = self.step()
        except MemsieveError as error:
            problem = str(error)
        except Exception:  # the thread must outlive a fault, or the mirror would silently stop
            log.exception("The mirror failed.")
            problem = "the mirror failed; the log says why"
        else:
            self._outage, self._failures, self._retry_at = None, 0, 0
            if progress is False:
                self._stalled_at = began
            return bool(progress)
        if problem != self._outage and not closed.is_set():
            log.warning("The mirror has to wait: %s", problem)
        self._outage, self._failures = problem, min(self._failures + 1, 10)
        self._retry_at = time.monotonic() + min(2**self._failures, _LONGEST_BACKOFF_SECONDS)
        self._stalled_at = began
        return False

    def step(self) -> bool | None:
        """Every removal that is due, then one batch. None if another process is at work."""
        with self._reading() as outbox:
            is_new, is_leased = not outbox.is_mirrored(), outbox.is_leased()
            if not (is_new or outbox.needs_purge() or self._next_job(outbox)):
                return False
        if is_leased:
            return None
        with self._writing() as outbox:
            if not outbox.is_mirrored():
                outbox.start_over()
        # Before the lease, so that a process that cannot reach Cognee is in nobody's way.
        self._cognee.has_llm()
        with self._writing() as outbox:
            if not outbox.lease(self._holder, _LEASE):
                return None
        with self._keeping_lease():
            if self._remove():
                self._send()
        return True

    def _wait(self, seconds: float, is_done: Callable[[Queue], bool]) -> str | None:
        began, self._is_urgent = time.monotonic(), True
        self._wake()
        while True:
            problem = self.problem if self._stalled_at > began else None
            with self._reading() as outbox:
                if is_done(outbox):
                    return None
            if problem or time.monotonic() > began + seconds:
                return problem or f"Cognee has not caught up within {seconds:.0f} s"
            time.sleep(_GLANCE_SECONDS)

    def _remove(self) -> bool:
        with self._reading() as outbox:
            asked, purged = outbox.purges()
        while self._plan():
            pass
        with self._reading() as outbox:
            if asked <= purged and not outbox.ledger.stale():
                return True
        present = {each.name for each in self._cognee.datasets() if self._layout.owns(each.name)}
        for dataset in self._strays(present):
            self._cognee.drop(dataset)
        with self._reading() as outbox:
            stale = outbox.ledger.stale()
        for dataset in stale:
            if dataset in present:
                self._cognee.drop(dataset)
            with self._writing() as outbox:
                if not self._still_leads(outbox, dataset):
                    return False
                outbox.ledger.mark_dropped(dataset)
        with self._writing() as outbox:
            if leads := outbox.renew(self._holder, _LEASE):
                outbox.mark_purged(asked)
        return leads

    def _plan(self) -> bool:
        with self._tenants.writing(self._namespace) as writing:
            outbox = writing.table(Queue)
            if not outbox.renew(self._holder, _LEASE):
                return False
            ids = outbox.take(_IDS_A_PLAN)
            self._layout.plan(writing, ids)
            return bool(outbox.peek(1))

    def _strays(self, present: set[str]) -> list[str]:
        """Cognee may have been wiped or swapped, and the store restored."""
        with self._writing() as outbox:
            ledger = outbox.ledger
            ledger.mark_stale(ledger.datasets_at(Stage.ADDED, Stage.INDEXED) - present)
            known = {dataset.name for dataset in ledger.datasets()}
        return sorted(name for name in present - known if not self._layout.is_in_use(name))

    def _send(self) -> None:
        with self._tenants.reading(self._namespace) as reading:
            outbox = reading.table(Queue)
            job = self._next_job(outbox)
            if job is None or not outbox.is_held_by(self._holder):
                return
            dataset, stage = job
            items = outbox.ledger.due(dataset, stage, _DOCUMENTS_A_STEP)
            documents = self._layout.documents(reading, items)
        work = self._cognee.add if stage is Stage.PLANNED else self._cognee.index
        done = []
        try:
            if documents:
                work(dataset, list(documents.values()))
            done = list(documents)
            self._refused.pop(job, None)
        except CogneeRefusedError as error:
            if str(error) not in (reason for _, reason in self._refused.values()):
                log.warning("Part of the mirror has to wait: %s", error)
            self._refused[job] = time.monotonic() + _REST_SECONDS, str(error)
        except CogneeError:
            with self._writing() as outbox:
                self._still_leads(outbox, dataset)
            raise
        with self._writing() as outbox:
            if self._still_leads(outbox, dataset):
                outbox.ledger.advance(done, Stage(stage + 1))
                outbox.note({item.id for item in items if item not in documents})

    def _next_job(self, outbox: Queue) -> tuple[str, Stage] | None:
        """Indexing comes first, so that no one call has much to do."""
        jobs = [
            (dataset, stage)
            for stage in (Stage.ADDED, Stage.PLANNED)
            for dataset in sorted(outbox.ledger.datasets_at(stage))
        ]
        self._refused = {job: self._refused[job] for job in jobs if job in self._refused}
        now = time.monotonic()
        return next((job for job in jobs if self._refused.get(job, (0, ""))[0] <= now), None)

    def _still_leads(self, outbox: Queue, dataset: str) -> bool:
        """If not, this call may have landed after the new holder's, and undone it."""
        leads = outbox.renew(self._holder, _LEASE)
        if not leads and outbox.is_mirrored():
            outbox.ledger.mark_stale([dataset])
            outbox.ask_for_purge()
        return leads

    @contextmanager
    def _keeping_lease(self) -> Iterator[None]:
        done = threading.Event()

        def renew() -> None:
            while not done.wait(_LEASE.total_seconds() / 4):
                try:
                    with self._writing(casual=True) as outbox:
                        outbox.renew(self._holder, _LEASE)
                except StoreError as error:
                    log.debug("The mirror's lease was not renewed: %s", error)

        keeper = threading.Thread(target=renew, daemon=True)
        keeper.start()
        try:
            yield
        finally:
            done.set()
            keeper.join()
            with self._writing() as outbox:
                outbox.renew(self._holder, timedelta(0))

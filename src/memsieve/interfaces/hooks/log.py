"""The hooks' log: why something did not happen, and never a prompt or a memory."""

import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from memsieve.domain.errors import MemsieveError

MAX_BYTES = 256 * 1024
_MAX_ENTRY_CHARS = 2_000
_FRAMES = 4
_Result = TypeVar("_Result")

log = logging.getLogger("memsieve.hook")


class _HookLog(logging.Handler):
    """Opens the file for each entry, so that any number of hooks can share and rotate it."""

    def __init__(self, home: Path) -> None:
        super().__init__(logging.WARNING)
        self._path = home / "logs" / "hook.log"

    def emit(self, record: logging.LogRecord) -> None:
        from memsieve.text.secrets import redact_quickly

        message = " ".join(redact_quickly(record.getMessage()).text.split())[:_MAX_ENTRY_CHARS]
        # There is nowhere left to report that one of these two has failed.
        with suppress(OSError):
            self._append(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {message}\n")
        with suppress(OSError):
            if sys.stderr is not None:
                os.write(2, f"memsieve: {message}\n".encode(errors="replace"))

    def _append(self, line: str) -> None:
        for folder in (self._path.parent.parent, self._path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(OSError):
            if self._path.stat().st_size >= MAX_BYTES:
                self._path.replace(self._path.with_suffix(".log.1"))
        with open(self._path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(line.encode(errors="replace"))


def start_logging(home: Path) -> None:
    """Memsieve's own warnings alone: a library's may quote the text that it was given."""
    logging.basicConfig(handlers=[logging.NullHandler()], force=True)
    logging.getLogger("memsieve").addHandler(_HookLog(home))


@contextmanager
def logging_failure(task: str) -> Iterator[None]:
    try:
        yield
    except MemsieveError as error:
        log.error("%s failed: %s", task, error)
    except OSError as error:
        log.error("%s failed: %s (%s)", task, error.strerror, _origin(error))
    except Exception as error:  # noqa: BLE001 - a hook must outlive any bug, and this logs it
        log.error("%s failed: %s", task, _origin(error))


def _origin(error: Exception) -> str:
    """Without the error's message, which may quote anything."""
    frames = traceback.extract_tb(error.__traceback__)[-_FRAMES:]
    places = ", ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[::-1])
    return f"{type(error).__name__} at {places}"


def within(seconds: float, work: Callable[[], _Result]) -> _Result:
    """Raises TimeoutError when the time is up, and leaves the work to end by itself."""
    outcome = Future[_Result]()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # noqa: BLE001 - it is raised in the caller's thread
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome.result(seconds)


@contextmanager
def deadline(seconds: float, last_words: str) -> Iterator[None]:
    """Ends the process when its time is up, whatever it is waiting for.

    The store's writes are transactions, so being cut off harms nothing.
    """

    def expire() -> None:
        try:
            log.error(last_words)
        finally:
            os._exit(0)

    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()

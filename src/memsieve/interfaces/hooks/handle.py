"""Handles one event in the hook's own process. Anything slow is left to a background job."""

import gc
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.limits import STDIN_BYTES
from memsieve.interfaces.hooks import background, relay
from memsieve.interfaces.hooks.event import Event
from memsieve.interfaces.hooks.log import deadline, logging_failure, start_logging
from memsieve.interfaces.hooks.options import USAGE, Options
from memsieve.interfaces.hooks.respond import respond

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

_BOOKKEEPING_SECONDS = 1
SETTINGS_FOR_HASTE = {
    # A missing model must not be downloaded now: recall falls back on keywords.
    "HF_HUB_OFFLINE": "1",
    # NumPy would start threads, which spin and are never used.
    "OPENBLAS_NUM_THREADS": "1",
}


def handle(arguments: list[str], received: bytes) -> None:
    """`received` is what has been read of stdin already."""
    gc.disable()
    if relay.is_help(arguments):
        relay.write(USAGE.encode())
        return
    options = Options.parse(arguments)
    start_logging(options.home)
    # Whatever reaches stdout goes to the model.
    with logging_failure("The hook"), redirect_stdout(sys.stderr):
        with deadline(relay.DEADLINE_SECONDS, "Gave up waiting for stdin to end."):
            # Read even if the flags are bad, or the client would be writing to a closed pipe.
            raw = received + sys.stdin.buffer.read(STDIN_BYTES + 1)
            while sys.stdin.buffer.read(2**16):
                pass
        if len(raw) > STDIN_BYTES:
            raise InvalidInputError(f"the event is larger than {STDIN_BYTES >> 20} MB")
        if options.fault:
            raise InvalidInputError(options.fault)
        _answer(raw, options, arguments)


def in_time() -> AbstractContextManager[None]:
    return deadline(relay.DEADLINE_SECONDS, f"Gave up after {relay.DEADLINE_SECONDS} s.")


def reply_to(
    raw: bytes,
    options: Options,
    open_sieve: Callable[[Path | None], "ServedSieve"],
    environment: Mapping[str, str],
) -> bytes:
    """All that is done with an event, whether here or in the warm process."""
    event = Event.parse(raw, options.client)
    return respond(event, options, open_sieve, environment).encode()


def warm_seconds(options: Options, sieve: "ServedSieve | None") -> int:
    if options.remote:
        from memsieve.domain.settings import load_settings

        return load_settings(options.home).warm_seconds
    return sieve.warm_seconds if sieve else 0


def _answer(raw: bytes, options: Options, arguments: list[str]) -> None:
    environment = dict(os.environ)
    opened: list[ServedSieve] = []

    def open_sieve(project: Path | None) -> "ServedSieve":
        opened.append(options.open(project))
        return opened[-1]

    os.environ.update(SETTINGS_FOR_HASTE)
    with in_time():
        relay.write(reply_to(raw, options, open_sieve, environment))
        stays = warm_seconds(options, next(iter(opened), None))
        if stays and relay.address(arguments, create=True):
            background.start_warm(options, arguments, environment)
    busy = "The store is busy, so the last pack will be recorded later, and may be repeated."
    with deadline(_BOOKKEEPING_SECONDS, busy):
        for sieve in opened:
            sieve.close()

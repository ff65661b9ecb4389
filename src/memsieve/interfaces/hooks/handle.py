"""Handles one event while the client waits. Anything slow is left to a background job."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from typing import NoReturn

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.limits import STDIN_BYTES
from memsieve.interfaces.hooks.event import Event
from memsieve.interfaces.hooks.log import deadline, logging_failure, start_logging
from memsieve.interfaces.hooks.options import USAGE, Options
from memsieve.interfaces.hooks.respond import respond

_DEADLINE_SECONDS = 15
_BOOKKEEPING_SECONDS = 1
_SETTINGS_FOR_HASTE = {
    # A missing model must not be downloaded now: recall falls back on keywords.
    "HF_HUB_OFFLINE": "1",
    # NumPy would start threads, which spin and are never used.
    "OPENBLAS_NUM_THREADS": "1",
}


def run(arguments: Sequence[str]) -> NoReturn:
    try:
        gc.disable()
        _run(arguments)
    finally:
        # A normal exit spends time on tidying memory, and gives 120 if stdout has been closed.
        os._exit(0)


def _run(arguments: Sequence[str]) -> None:
    if {"-h", "--help"} & set(arguments) or os.isatty(0):
        _write(USAGE)
        return
    options = Options.parse(arguments)
    start_logging(options.home)
    # Whatever reaches stdout goes to the model.
    with logging_failure("The hook"), redirect_stdout(sys.stderr):
        with deadline(_DEADLINE_SECONDS, "Gave up waiting for stdin to end."):
            # Read even if the flags are bad, or the client would be writing to a closed pipe.
            raw = sys.stdin.buffer.read(STDIN_BYTES + 1)
            while sys.stdin.buffer.read(2**16):
                pass
        if len(raw) > STDIN_BYTES:
            raise InvalidInputError(f"the event is larger than {STDIN_BYTES >> 20} MB")
        if options.fault:
            raise InvalidInputError(options.fault)
        _handle(Event.parse(raw, options.client), options)


def _handle(event: Event, options: Options) -> None:
    environment = dict(os.environ)
    os.environ.update(_SETTINGS_FOR_HASTE)
    opened = ExitStack()
    with deadline(_DEADLINE_SECONDS, f"Gave up after {_DEADLINE_SECONDS} s."):
        _write(
            respond(
                event,
                options,
                lambda folder: opened.enter_context(options.open(folder)),
                environment,
            )
        )
    busy = "The store is busy, so the last pack will be recorded later, and may be repeated."
    with deadline(_BOOKKEEPING_SECONDS, busy):
        opened.close()


def _write(text: str) -> None:
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(text.encode())

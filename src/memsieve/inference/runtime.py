"""Loads ONNX models, with the runtime's telemetry off, and spreads their work over the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from memsieve.domain.errors import ModelUnavailableError

_MAX_THREADS = 4

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """For work that is mostly a model's, during which the runtime lets other threads run."""
    return list(_workers(os.getpid()).map(work, items) if len(items) > 1 else map(work, items))


@cache
def _workers(_process: int) -> ThreadPoolExecutor:
    """Kept, since starting threads takes milliseconds. A fork has to start its own."""
    # On two cores, three threads finish three items sooner than two threads do.
    return ThreadPoolExecutor(min(_MAX_THREADS, 2 * (os.cpu_count() or 1) - 1))


def open_session(model: Path | bytes) -> Any:
    """An `onnxruntime.InferenceSession` on the CPU. The package ships no type hints."""
    # Official builds report to Microsoft unless this is set before the library loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Splitting one short text gains little, and loses much when other programs need the cores.
    options.intra_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(
            model if isinstance(model, bytes) else str(model),
            options,
            providers=["CPUExecutionProvider"],
        )
    except Exception as error:  # the runtime's errors share no base class
        raise ModelUnavailableError(f"the model file cannot be loaded: {error}") from error

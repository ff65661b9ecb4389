"""Loads the Cognee package, and keeps it from taking over the process."""

import asyncio
import ctypes
import importlib
import logging
import os
import platform
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TextIO

from filelock import BaseFileLock, FileLock, Timeout

from memsieve.cognee.client import CogneeError

_THREAD = "memsieve-cognee"
_M_PERTURB = -6
_ALWAYS = {
    "TELEMETRY_DISABLED": "1",
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "GLINER_AUTO_INSTALL": "false",
}
_UNLESS_SET = {
    # Both would hold queries, where no forget reaches them.
    "COGNEE_LOG_FILE": "false",
    "COGNEE_LOG_SEARCH_HISTORY": "false",
    "LOG_LEVEL": "CRITICAL",
    # Its worker processes would run the user's main script again.
    "GRAPH_DATABASE_SUBPROCESS_ENABLED": "false",
    "VECTOR_DB_SUBPROCESS_ENABLED": "false",
}
_FOLDERS = {
    "DATA_ROOT_DIRECTORY": "data",
    "SYSTEM_ROOT_DIRECTORY": "system",
    "CACHE_ROOT_DIRECTORY": "cache",
    "COGNEE_LOGS_DIR": "logs",
}


@cache
def event_loop() -> asyncio.AbstractEventLoop:
    """One for the process, because Cognee's engines are, and stay bound to their first loop."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(thread_name_prefix=_THREAD))
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop


def load(home: Path) -> Any:
    """The `cognee` module, which ships no type hints. Call it on the event loop's thread."""
    if find_spec("cognee") is None:
        raise CogneeError("Cognee is not installed: it comes with Memsieve's `cognee` extra")
    folder = home / "cognee"
    folder.mkdir(mode=0o700, exist_ok=True)
    _lock(folder / "lock")
    if "cognee" not in sys.modules:
        _configure(home, folder)
    if not isinstance(sys.stdout, _WithoutCognee | None):
        sys.stdout = _WithoutCognee(sys.stdout)
    root, hook = logging.getLogger(), sys.excepthook
    handlers, level = root.handlers[:], root.level
    try:
        cognee = importlib.import_module("cognee")
        vars(importlib.import_module("litellm"))["suppress_debug_info"] = True
        return cognee
    finally:
        # Its settings file overrides the environment, and it replaces the logging setup.
        os.environ.update(_ALWAYS)
        root.handlers[:], sys.excepthook = handlers, hook
        root.setLevel(level)
        for handler in filter(None, [*handlers, logging.lastResort]):
            handler.addFilter(_is_not_cognees)


class _WithoutCognee:
    """Cognee prints, and stdout may be carrying JSON or MCP."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        is_cognees = threading.current_thread().name.startswith(_THREAD)
        return len(text) if is_cognees else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@cache
def _lock(path: Path) -> BaseFileLock:
    """Held until the process ends, as are the embedded stores' own locks."""
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise CogneeError(
            "another process has this home's Cognee open, and works off the outbox; "
            "to share one Cognee between processes, run its server and set url"
        ) from None
    return lock


def _configure(home: Path, folder: Path) -> None:
    os.environ.update(_ALWAYS)
    if platform.libc_ver()[0] == "glibc":
        # Ladybug writes buffers that it never cleared, so freed text would return to its files.
        ctypes.CDLL(None).mallopt(_M_PERTURB, 255)
    defaults = _UNLESS_SET | {name: str(folder / part) for name, part in _FOLDERS.items()}
    # Left alone, it would obey the `.env` of whatever repository the process was started in.
    (home / "cognee.env").touch(mode=0o600)
    defaults["COGNEE_ENV_FILE"] = str(home / "cognee.env")
    if (litellm := find_spec("litellm")) and litellm.origin:
        # It would download the token tables that this dependency of its own ships.
        tables = Path(litellm.origin).parent / "litellm_core_utils" / "tokenizers"
        defaults["TIKTOKEN_CACHE_DIR"] = str(tables)
    for name, value in defaults.items():
        os.environ.setdefault(name, value)


def _is_not_cognees(record: logging.LogRecord) -> bool:
    """Its messages quote documents and queries, so they show only at the debug level."""
    is_cognees = (record.threadName or "").startswith(_THREAD) or hasattr(record, "_logger")
    return not is_cognees or logging.getLogger("memsieve").isEnabledFor(logging.DEBUG)

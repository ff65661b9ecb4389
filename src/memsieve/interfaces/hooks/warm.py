"""A process that keeps the store open and the embedder loaded, and answers for the hooks.

It takes one event at a time, in the folder and with the client's variables of the hook that sent
it. When in doubt it ends without a reply, and that hook does the work itself. For hooks that
use a server, it keeps only the secret scanner loaded. There is none on Windows, with Cognee, or
for a read-only store.
"""

import ast
import gc
import os
import resource
import socket
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import memsieve
from memsieve.domain.errors import InvalidInputError
from memsieve.interfaces.hooks import background, relay
from memsieve.interfaces.hooks.handle import SETTINGS_FOR_HASTE, in_time, reply_to, warm_seconds
from memsieve.interfaces.hooks.log import logging_failure, start_logging
from memsieve.interfaces.hooks.options import Options
from memsieve.worktree.git import stamp

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

_LOOK_EVERY_SECONDS = 2
_SENDING_SECONDS = 2


class _WarmProcess:
    def __init__(self, options: Options) -> None:
        self._home = options.home
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(relay.CLIENT_VARIABLES)
        }
        # Noted before they are read, so that a change during the start is not missed.
        watched = str(self._home / "config.toml"), *_program_files()
        self._stamps = {path: stamp(path) for path in watched}
        os.environ.update(SETTINGS_FOR_HASTE)
        import_module("memsieve.interfaces.hooks.remote" if options.remote else "memsieve.served")
        # Opening would make the home again, if it was deleted during those imports.
        if not self._home.is_dir():
            raise SystemExit
        self._sieve = None if options.remote else options.open(None)
        self._idle_seconds = warm_seconds(options, self._sieve)
        self._inodes, self._edition = self._current_inodes(), self._current_edition()
        if self._sieve:
            self._sieve.load_embedder()
            background.fetch_what_is_missing(self._sieve, options, self._environment)
        else:
            import_module("memsieve.interfaces.hooks.server").warm_up()
        os.chdir("/")
        gc.freeze()

    def serve(self, listener: socket.socket) -> None:
        self._stamps[listener.getsockname()] = stamp(listener.getsockname())
        used_at = monotonic()
        while (left := used_at + self._idle_seconds - monotonic()) > 0:
            connection = None
            listener.settimeout(min(left, _LOOK_EVERY_SECONDS))
            with suppress(TimeoutError):
                connection, _ = listener.accept()
            with in_time():
                if self._is_outdated():
                    return
                if connection:
                    with connection:
                        self._answer(connection)
                    used_at = monotonic()
                if self._sieve:
                    self._sieve.finish_bookkeeping()
        if self._sieve:
            with in_time():
                self._sieve.close()

    def _is_outdated(self) -> bool:
        return (
            any(stamp(path) != noted for path, noted in self._stamps.items())
            or self._current_inodes() != self._inodes
            or self._current_edition() != self._edition
        )

    def _current_edition(self) -> tuple[int, int] | None:
        return self._sieve.store_edition() if self._sieve else None

    def _opened(self, options: Options, project: Path | None) -> "ServedSieve":
        if self._sieve is None:
            raise InvalidInputError("this process answers for a server")
        return self._sieve.as_agent(options.agent, options.namespace, project)

    def _current_inodes(self) -> list[int | None]:
        paths = self._home, self._home / "memsieve.db"
        return [path.stat().st_ino if path.exists() else None for path in paths]

    def _answer(self, connection: socket.socket) -> None:
        try:
            connection.settimeout(_SENDING_SECONDS)
            connection.sendall(relay.READY)
            header, _, raw = b"".join(iter(lambda: connection.recv(2**16), b"")).partition(b"\n")
            arguments, variables, folder = ast.literal_eval(header.decode())
        except (OSError, SyntaxError, ValueError):
            return  # The hook has stopped waiting.
        # The hook meets bad input again by itself, and reports it.
        with suppress(InvalidInputError), _standing_in(folder, variables):
            options = Options.parse([*map(os.fsdecode, arguments)])
            if options.fault or options.home != self._home:
                return
            reply = reply_to(
                raw,
                options,
                lambda project: self._opened(options, project),
                self._environment | {os.fsdecode(k): os.fsdecode(v) for k, v in variables.items()},
            )
            with suppress(OSError):
                connection.sendall(reply + relay.END)


@contextmanager
def _standing_in(folder: bytes, variables: dict[bytes, bytes]) -> Iterator[None]:
    if not all(os.fsdecode(name).startswith(relay.CLIENT_VARIABLES) for name in variables):
        raise InvalidInputError("only a client's own variables go with an event")
    for name in [name for name in os.environ if name.startswith(relay.CLIENT_VARIABLES)]:
        del os.environ[name]
    os.environb.update(variables)
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir("/")


def _program_files() -> Iterator[str]:
    # Installing or upgrading any package renames something in this folder.
    yield sysconfig.get_path("purelib")
    for folder, _, names in os.walk(Path(memsieve.__file__).parent):
        yield from (f"{folder}/{name}" for name in names if name.endswith(".py"))


@contextmanager
def _listening(path: Path) -> Iterator[socket.socket]:
    """Of two that start at once, one finds its socket replaced, and ends."""
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        path.chmod(0o600)
        listener.listen()
        own = stamp(str(path))
        try:
            yield listener
        finally:
            if stamp(str(path)) == own:
                path.unlink()


def _is_taken(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(_SENDING_SECONDS)
        return probe.connect_ex(path) == 0


def _main(arguments: list[str]) -> None:
    # A crash must not write prompts to disk.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    options = Options.parse(arguments)
    start_logging(options.home)
    path = relay.address(arguments, create=True)
    if path and not _is_taken(path):
        with logging_failure("The warm process"), _listening(Path(path)) as listener:
            with in_time():
                process = _WarmProcess(options)
            process.serve(listener)


if __name__ == "__main__":
    try:
        _main(sys.argv[1:])
    finally:
        os._exit(0)

"""Hands the event to the warm process, if one is there.

Every import here delays every prompt. `socket`, `pathlib`, `typing` and `contextlib` together
would take as long as the rest of the hook.
"""

# ruff: noqa: PTH102, PTH109, PTH111, PTH116, PTH118, PTH120
import _socket
import hashlib
import os
import select
import stat
import sys
import time

from memsieve.domain.limits import STDIN_BYTES

DEADLINE_SECONDS = 15
READY = b"\n"
END = b"\0"
CLIENT_VARIABLES = ("CLAUDE", "CODEX", "COPILOT", "CURSOR", "GEMINI")
"""Variables that start so go with each event. No other does: PATH would choose what is run."""

_SETTING_STARTS = ("MEMSIEVE_", "HOME", "XDG_DATA", "XDG_CACHE", "HF_", "PG", "PYTHON", "SSL_")
_SETTING_ENDS = ("_API_KEY", "_BASE_URL", "_PROXY", "_proxy")
_PATIENCE_SECONDS = 0.3
_LONGEST_ADDRESS = 100


def write(output: bytes) -> None:
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(output)


def is_help(arguments: list[str]) -> bool:
    return "-h" in arguments or "--help" in arguments or os.isatty(0)


def address(arguments: list[str], *, create: bool = False) -> str | None:
    """The socket for this home, installation and settings. None without a private folder."""
    if os.name != "posix":
        return None
    pairs = zip(["", *arguments], arguments, strict=False)
    home = [w.removeprefix("--home=") for b, w in pairs if b == "--home" or w.startswith("--home=")]
    is_remote = any(word.startswith("--remote") for word in arguments)
    settings = sorted(
        each
        for each in os.environ.items()
        if each[0].startswith(_SETTING_STARTS) or each[0].endswith(_SETTING_ENDS)
    )
    program = os.uname().nodename, sys.prefix, sys.version, os.path.realpath(__file__)
    name = hashlib.sha256(ascii((home, is_remote, settings, program)).encode()).hexdigest()[:20]
    for parent in (os.environ.get("XDG_RUNTIME_DIR", ""), os.path.expanduser("~/.cache"), "/tmp"):
        path = os.path.join(parent, f"memsieve-{os.geteuid()}", name)
        fits = path.startswith("/") and len(os.fsencode(path)) <= _LONGEST_ADDRESS
        if fits and _is_private(os.path.dirname(path), create=create):
            return path
    return None


def _is_private(folder: str, *, create: bool) -> bool:
    """Nobody else may enter it, or put another in its place."""
    try:
        parent = os.stat(os.path.dirname(folder))
        is_open = parent.st_mode & 0o022 and not parent.st_mode & stat.S_ISVTX
        if is_open or parent.st_uid not in (0, os.geteuid()):
            return False
        if create and not os.path.lexists(folder):
            os.mkdir(folder, 0o700)
        own = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(own.st_mode) and own.st_uid == os.geteuid() and not own.st_mode & 0o077


def warm_reply(arguments: list[str], received: bytearray) -> bytes | None:
    """None if this process has to do the work. What it took from stdin is left in `received`."""
    try:
        if not is_help(arguments) and (path := address(arguments)) and _read_event(received):
            return _ask(path, arguments, received)
    except OSError:
        pass
    return None


def _read_event(received: bytearray) -> bool:
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while len(received) <= STDIN_BYTES and (left := give_up_at - time.monotonic()) > 0:
        if select.select([0], [], [], left)[0]:
            if not (chunk := os.read(0, 2**16)):
                return True
            received += chunk
    return False


def _ask(path: str, arguments: list[str], event: bytearray) -> bytes | None:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(_PATIENCE_SECONDS)
        connection.connect(path)
        # A busy process never gets the event, so it cannot handle later what was handled here.
        if connection.recv(1) != READY:
            return None
        variables = {
            k: v for k, v in os.environb.items() if k.decode("latin-1").startswith(CLIENT_VARIABLES)
        }
        header = [*map(os.fsencode, arguments)], variables, os.getcwdb()
        # Just short of the warm process's own deadline, whose end would start the work over here.
        connection.settimeout(DEADLINE_SECONDS - _PATIENCE_SECONDS)
        connection.sendall(f"{header!a}\n".encode() + event)
        connection.shutdown(_socket.SHUT_WR)
        try:
            reply = b"".join(iter(lambda: connection.recv(2**16), b""))
        except TimeoutError:
            return b""
        return reply.removesuffix(END) if reply.endswith(END) else None
    finally:
        connection.close()

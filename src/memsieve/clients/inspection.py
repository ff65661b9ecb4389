"""Finds the clients that are connected, and whether what they would start is still there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memsieve.clients import entries, jsonc
from memsieve.clients.catalog import CLIENTS, Client, Place, find_client
from memsieve.clients.files import ConfigFile
from memsieve.clients.syntax import ConfigError, Syntax
from memsieve.files import HOME_VARIABLE, default_home
from memsieve.worktree.git import checkout_around


@dataclass(frozen=True, slots=True)
class Connected:
    """Of what a config holds it repeats only a path, since the rest may be secret."""

    client: str
    works: bool
    detail: str


def connected_clients(home: Path, project: Path | None) -> Iterator[Connected]:
    """Only an entry that uses `home` can fail. Nothing is started, and no server is called."""
    for client in CLIENTS:
        for root in (None, project) if project else (None,):
            if (path := client.servers.path(root)) is None:
                continue
            try:
                entry = _entry(client, path)
            except ConfigError as error:
                yield Connected(client.name, True, f"{path} was not checked: {error}")
                continue
            if entry is not None:
                yield _examine(client, path, entry, home, root)


def is_plugin() -> bool:
    """Whether our Claude Code plugin started this process."""
    root = os.environ.get("CLAUDE_PLUGIN_ROOT")
    with suppress(ConfigError):
        return bool(root and _entry(find_client("claude-code"), Path(root, ".mcp.json")))
    return False


def has_server(name: str, folder: Path) -> bool:
    """Whether a client that works in `folder` has an entry of ours that it can start or call."""
    client = find_client(name)
    for path in _paths(client.servers, folder):
        with suppress(ConfigError):
            entry = _entry(client, path)
            if entry and ("command" not in entry or _is_there(str(entry["command"]))):
                return True
    return False


def hooks_of(name: str, folder: Path) -> Iterator[list[str]]:
    """The words of those hooks of ours that a client can run in `folder`."""
    hooks = find_client(name).hooks
    for path in _paths(hooks.place, folder) if hooks else ():
        with suppress(ConfigError):
            yield from (words for words in _hook_commands(path) if _is_there(words[0]))


def _paths(place: Place, folder: Path) -> Iterator[Path]:
    return filter(None, map(place.path, (None, checkout_around(folder) or folder)))


def _entry(client: Client, path: Path) -> dict[str, Any] | None:
    servers = _load(path, client.syntax).get(client.table)
    entry = servers.get(entries.SERVER_NAME) if isinstance(servers, dict) else None
    return entry if isinstance(entry, dict) else None


def _hook_commands(path: Path | None) -> list[list[str]]:
    return entries.hook_commands(_load(path, jsonc)) if path else []


def _load(path: Path, syntax: Syntax) -> dict[str, Any]:
    file = ConfigFile.read(path)
    return syntax.load(file.text) if entries.SERVER_NAME.encode() in (file.content or b"") else {}


def _examine(
    client: Client, path: Path, entry: dict[str, Any], home: Path, root: Path | None
) -> Connected:
    command, arguments, variables = entry.get("command"), entry.get("args"), entry.get("env")
    if not isinstance(command, str) or (isinstance(arguments, list) and "--remote" in arguments):
        return Connected(client.name, True, f"{path} uses a remote server")
    named = variables.get(HOME_VARIABLE) if isinstance(variables, dict) else None
    if Path(str(named or default_home())) != home:
        return Connected(client.name, True, f"{path} uses another home")
    again = f"run `memsieve connect {client.name}"
    if not _is_there(command):
        return Connected(client.name, False, f"{path} starts a program that is gone: {again}`")
    hooks = client.hooks.place.path(root) if client.hooks else None
    try:
        programs = [words[0] for words in _hook_commands(hooks)]
    except ConfigError as error:
        return Connected(client.name, False, f"the hooks in {hooks} cannot be read: {error}")
    if not all(map(_is_there, programs)):
        gone = f"the hooks in {hooks} start a program that is gone"
        return Connected(client.name, False, f"{gone}: {again} --hooks`")
    return Connected(client.name, True, f"{path}{', with hooks' if programs else ''}")


def _is_there(program: str) -> bool:
    return "\0" not in program and shutil.which(program) is not None

"""Finds the clients that are connected, and whether what they would start is still there."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memsieve.clients import entries, jsonc
from memsieve.clients.catalog import CLIENTS, Client
from memsieve.clients.files import ConfigFile
from memsieve.clients.syntax import ConfigError, Syntax
from memsieve.files import HOME_VARIABLE, default_home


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
                entry = _load(path, client.syntax).get(client.table)
            except ConfigError as error:
                yield Connected(client.name, True, f"{path} was not checked: {error}")
                continue
            entry = entry.get(entries.SERVER_NAME) if isinstance(entry, dict) else None
            if isinstance(entry, dict):
                yield _examine(client, path, entry, home, root)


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
    hooks = client.hooks.path(root) if client.hooks else None
    try:
        programs = entries.hook_programs(_load(hooks, jsonc)) if hooks else []
    except ConfigError as error:
        return Connected(client.name, False, f"the hooks in {hooks} cannot be read: {error}")
    if not all(map(_is_there, programs)):
        gone = f"the hooks in {hooks} start a program that is gone"
        return Connected(client.name, False, f"{gone}: {again} --hooks`")
    return Connected(client.name, True, f"{path}{', with hooks' if programs else ''}")


def _is_there(program: str) -> bool:
    return "\0" not in program and shutil.which(program) is not None

"""Finds the clients that run our hooks in a folder, and which store those use."""

import os
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from memsieve.clients import jsonc
from memsieve.clients.catalog import CLIENTS, Client
from memsieve.clients.entries import SERVER_NAME
from memsieve.clients.files import ConfigFile
from memsieve.clients.inspection import hooks_of
from memsieve.clients.launch import NAMESPACE_VARIABLE
from memsieve.clients.syntax import ConfigError
from memsieve.domain.access import DEFAULT_NAMESPACE
from memsieve.domain.status import Hooked
from memsieve.files import find_home, write_atomically
from memsieve.worktree.git import checkout_around

_SERVERS = "servers.txt"


def hooked_clients(folder: Path, home: Path, namespace: str) -> list[Hooked]:
    found = []
    for client in CLIENTS:
        # The plugin's hooks name no store, and yield to any others.
        commands = [*hooks_of(client.name, folder)] or [[]] * _has_plugin(client, folder)
        for flags in (dict(pairwise(words)) for words in commands):
            tenant = flags.get("--namespace") or os.environ.get(NAMESPACE_VARIABLE)
            store = find_home(flags.get("--home")), tenant or DEFAULT_NAMESPACE
            if "--remote" in flags:
                found.append(Hooked(client=client.name, store="remote"))
            else:
                is_ours = store == (home, namespace)
                found.append(Hooked(client=client.name, store="this" if is_ours else "other"))
    return list(dict.fromkeys(found))


def note_server(home: Path, url: str) -> None:
    if url not in (noted := _noted_servers(home)):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(home / _SERVERS, "".join(f"{each}\n" for each in [*noted, url]).encode())


def server_of_hooks(folder: Path, home: Path) -> str | None:
    """The one that this folder's hooks use, unless some use a store on this machine.

    A cloned repository's config can name any server. Only one that `connect` noted gets the key.
    """
    if not (noted := _noted_servers(home)):
        return None
    commands = (words for client in CLIENTS for words in hooks_of(client.name, folder))
    urls = [dict(pairwise(words)).get("--remote") for words in commands]
    return urls[-1] if urls and all(url in noted for url in urls) else None


def _noted_servers(home: Path) -> list[str]:
    with suppress(OSError, ValueError):
        return (home / _SERVERS).read_text(encoding="utf-8").splitlines()
    return []


def _has_plugin(client: Client, folder: Path) -> bool:
    """A project's settings can switch off what the user's switch on."""
    if client.name != "claude-code" or not client.hooks:
        return False
    is_on, root, place = False, checkout_around(folder) or folder, client.hooks.place
    for path in filter(None, [place.path(None), root / ".claude/settings.json", place.path(root)]):
        with suppress(ConfigError):
            plugins = jsonc.load(ConfigFile.read(path).text).get("enabledPlugins")
            for name, state in plugins.items() if isinstance(plugins, dict) else ():
                if name.partition("@")[0] == SERVER_NAME:
                    is_on = state is True
    return is_on

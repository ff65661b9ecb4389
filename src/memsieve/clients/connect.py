"""Works out what connecting or disconnecting a client changes, and then changes it."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from memsieve.clients import entries, files, hooked, launch
from memsieve.clients.catalog import CLIENTS, KEY_VARIABLE, Client, Place, find_client
from memsieve.clients.files import ConfigFile, Edit
from memsieve.clients.syntax import ConfigError
from memsieve.domain import fields
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.results import Imported, Result
from memsieve.domain.settings import Settings, load_settings
from memsieve.files import HOME_VARIABLE
from memsieve.worktree.scopes import find_repository

_Action = Literal["created", "updated", "deleted", "unchanged"]
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class Request(fields.Request):
    client: str
    agent: fields.Name | None = None
    remote: str | None = None
    project: Path | None = None
    """A folder of the project to connect. None connects the user, in all projects."""
    hooks: bool = False
    share: bool = False
    remove: bool = False
    dry_run: bool = False


class FileChange(Result):
    path: Path
    action: _Action
    backup: Path | None


class Connection(Result):
    """It holds what Memsieve writes, and nothing that was read from a config."""

    client: str
    dry_run: bool
    server: dict[str, Any] | None
    hook_command: str | None
    files: list[FileChange]
    notes: list[str]
    imported: Imported | None = None
    """The earlier conversations, if the command went on to import them."""


@dataclass(frozen=True, slots=True)
class _Part:
    """Our share of one file."""

    path: Path
    add: Callable[[str], str]
    take_out: Callable[[str], str]

    def joined(self, other: "_Part") -> "_Part":
        return _Part(
            self.path,
            lambda text: other.add(self.add(text)),
            lambda text: self.take_out(other.take_out(text)),
        )


def connect(request: Request) -> Connection:
    client = find_client(request.client)
    if not request.remove:
        _require_possible(client, request)
    home = load_settings().home
    repository = request.project and find_repository(request.project)
    root = repository.root if repository else request.project
    # Clients drop most variables on the way to a server, and one started from the desktop has none.
    carried = home if any(map(os.environ.get, (HOME_VARIABLE, "XDG_DATA_HOME"))) else None
    agent = request.agent or client.name
    entry, url, remote = launch.local_entry(client, agent, carried), None, []
    if request.remote is not None:
        url = launch.endpoint(request.remote, repository.scope if repository else None)
        entry = launch.remote_entry(client, url, with_hooks=request.hooks)
        remote = ["--remote", url, *["--share"] * request.share]
    hooking = client.hooks
    command = launch.hook_command(hooking.dialect, agent, carried, remote) if hooking else ""

    add = partial(entries.with_server, client.syntax, table=client.table, entry=entry)
    take_out = partial(entries.without_server, client.syntax, table=client.table)
    parts = [_Part(_path(client, client.servers, root), add, take_out)]
    if client.hooks and (request.hooks or request.remove):
        add = partial(entries.with_hooks, command=command, spelling=client.hooks)
        hooks = _Part(_path(client, client.hooks.place, root), add, entries.without_hooks)
        parts = [parts[0].joined(hooks)] if hooks.path == parts[0].path else [*parts, hooks]
    # A backup beside a project's file would get committed.
    backup_folder = home / "client-backups" if root else None
    edits = [_edit(part, backup_folder, remove=request.remove) for part in parts]
    backups = {} if request.dry_run else files.apply(edits)
    if url and request.hooks and not (request.dry_run or request.remove):
        hooked.note_server(home, url)
    return Connection(
        client=client.name,
        dry_run=request.dry_run,
        server=None if request.remove else entry,
        hook_command=command if request.hooks and not request.remove else None,
        files=[
            FileChange(path=e.file.path, action=_action(e), backup=backups.get(e.file.path))
            for e in edits
        ],
        notes=[] if request.remove else list(_notes(client, request, edits)),
    )


def _require_possible(client: Client, request: Request) -> None:
    if request.hooks and client.hooks is None:
        able = ", ".join(each.name for each in CLIENTS if each.hooks)
        raise InvalidInputError(f"--hooks is not for {client.title}, only for: {able}")
    if request.share and not (request.hooks and request.remote is not None):
        raise InvalidInputError("--share goes with --hooks and --remote")
    if request.remote is not None and request.agent:
        raise InvalidInputError("--agent cannot go with --remote: a server names agents by key")


def _path(client: Client, place: Place, root: Path | None) -> Path:
    if (path := place.path(root)) is None:
        raise InvalidInputError(f"{client.title} has no config for one project; drop --project")
    # A cloned repository chooses where its links lead.
    if root and not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise InvalidInputError(f"{path} is a link that leaves the project, so it was left alone")
    return path


def _edit(part: _Part, backup_folder: Path | None, *, remove: bool) -> Edit:
    file = ConfigFile.read(part.path, backup_folder)
    try:
        content = _restored(part, file) if remove else file.encode(part.add(file.text))
    except ConfigError as error:
        raise ConfigError(f"cannot edit {part.path}: {error}. Nothing was changed.") from None
    return Edit(file, content, private=backup_folder is None)


def _restored(part: _Part, file: ConfigFile) -> bytes | None:
    """The file without our part, or None if it has nothing else.

    Taking our part out cannot tell an empty `mcpServers` that was there before from one that we
    made. A backup can, provided that the rest of the file has not changed since.
    """
    rest = part.take_out(file.text)
    if rest == file.text:
        return file.content
    for backup in file.backups():
        with suppress(ConfigError):
            text = files.decode(backup)
            if part.take_out(text) == text and part.take_out(part.add(text)) == rest:
                return backup
    is_empty = rest.strip() in ("", "{}") and not file.path.is_symlink()
    return None if is_empty else file.encode(rest)


def _action(edit: Edit) -> _Action:
    if edit.content == edit.file.content:
        return "unchanged"
    if edit.content is None:
        return "deleted"
    return "created" if edit.file.content is None else "updated"


def _notes(client: Client, request: Request, edits: list[Edit]) -> Iterator[str]:
    if request.remote is not None:
        yield f"Start {client.title} with your key in {KEY_VARIABLE}. No key was written."
        url = urlsplit(request.remote.strip())
        if url.scheme == "http" and url.hostname not in _THIS_MACHINE:
            yield "Over http the key travels unencrypted. Prefer https."
        if request.share:
            yield "The team will see each new conversation. Connect without --share to end that."
        elif request.hooks:
            yield "Other keys see a conversation only after `memsieve sessions ID --share`."
        if not (request.project or request.hooks) and "scope=" not in url.query:
            yield "This entry names no project. Use --project in each, to keep them apart."
    else:
        yield from _local_notes(request)
    if request.project and client.about_projects:
        yield client.about_projects
    if request.hooks and client.about_hooks:
        yield client.about_hooks
    if any(_action(edit) != "unchanged" for edit in edits):
        yield f"Restart {client.title} to load the change."


def _local_notes(request: Request) -> Iterator[str]:
    prefixes = tuple(f"MEMSIEVE_{name.upper()}" for name in Settings.model_fields if name != "home")
    if names := sorted(name for name in os.environ if name.startswith(prefixes)):
        yield f"The client may not see {', '.join(names)}. Put settings in the home's config.toml."
    if "archive-v0" in Path(launch.program()[0]).parts:
        yield "This copy of Memsieve is in uv's cache, which gets cleaned. Use `uv tool install`."
    if not request.hooks:
        yield "Without --hooks, instruction files are read only when you run `memsieve import .`."
    if request.project:
        yield "The entry holds paths of this machine, so it will not work for teammates."

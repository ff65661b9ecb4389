"""Our server entry and our hooks, put into a config's text and taken out of it."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from memsieve.clients import jsonc
from memsieve.clients.catalog import Hooks
from memsieve.clients.syntax import ConfigError, Keys, Syntax, value_at
from memsieve.worktree.shell import split_words

SERVER_NAME = "memsieve"

_LOCAL_FIELDS = ("command", "args", "env", "env_vars", "envFile", "cwd")
_REMOTE_FIELDS = (
    "url",
    "serverUrl",
    "httpUrl",
    "headers",
    "http_headers",
    "env_http_headers",
    "bearer_token_env_var",
)
_NARROW_MATCHER = "clear|compact"
_OUR_PROGRAM = re.compile(r"(?:.*[/\\])?memsieve(?:\.exe)?", re.IGNORECASE)
_OPERATOR = re.compile(r"[;&|<>()]+")


def with_server(syntax: Syntax, text: str, table: str, entry: Mapping[str, Any]) -> str:
    """What the user has added to an earlier entry stays: a timeout, approvals, more variables."""
    keys = (table, SERVER_NAME)
    old = _section(syntax.load(text), table).get(SERVER_NAME)
    if not isinstance(old, dict):
        return _checked(syntax, text, syntax.put(text, keys, dict(entry)), table, entry)
    of_other_transport = _REMOTE_FIELDS if "command" in entry else _LOCAL_FIELDS
    outdated = {"type", "transport", "url", "serverUrl", "httpUrl", *of_other_transport}
    merged = {name: value for name, value in old.items() if name not in outdated}
    for name, value in entry.items():
        is_mergeable = isinstance(value, dict) and isinstance(old.get(name), dict)
        merged[name] = old[name] | value if is_mergeable else value
    edited = text
    for name in [name for name in merged if merged[name] != old.get(name)]:
        edited = syntax.put(edited, (*keys, name), merged[name])
    for name in [name for name in old if name not in merged]:
        edited = syntax.delete(edited, (*keys, name))
    return _checked(syntax, text, edited, table, merged)


def without_server(syntax: Syntax, text: str, table: str) -> str:
    servers = _section(syntax.load(text), table)
    if SERVER_NAME not in servers:
        return text
    edited = syntax.delete(text, (table, SERVER_NAME))
    return _checked(syntax, text, _pruned(edited, (table,)) if syntax is jsonc else edited, table)


def with_hooks(text: str, command: str, spelling: Hooks) -> str:
    """Ours go last, since Codex remembers which hooks are trusted by their position."""
    if not spelling.is_grouped and "version" not in jsonc.load(text):
        text = jsonc.put(text, ("version",), 1)
    text = _at_every_start(text)
    for event, timeout in spelling.timeouts.items():
        events = _section(jsonc.load(text), "hooks")
        listed = events.get(event, [])
        if not isinstance(listed, list):
            raise ConfigError(f'"hooks.{event}" is not a list')
        ours = [(keys, hook) for keys, hook in _our_hooks(events) if keys[1] == event]
        for keys, hook in ours:
            if hook["command"] != command:
                text = jsonc.put(text, (*keys, "command"), command)
        if not ours:
            hook = {"type": "command", "command": command, spelling.timeout_field: timeout}
            item = {"hooks": [hook]} if spelling.is_grouped else hook
            text = jsonc.put(text, ("hooks", event, len(listed)), item)
    return text


def without_hooks(text: str) -> str:
    while found := next(_our_hooks(_section(jsonc.load(text), "hooks")), None):
        keys = found[0]
        text = jsonc.delete(text, keys[:3] if _is_alone(text, keys) else keys)
        text = _pruned(_pruned(text, keys[:2]), keys[:1])
        if jsonc.load(text) == {"version": 1}:
            text = jsonc.delete(text, ("version",))
    return text


def hook_commands(config: Mapping[str, Any]) -> list[list[str]]:
    """The words of each of our hooks."""
    return [split_words(hook["command"]) for _, hook in _our_hooks(_section(config, "hooks"))]


def _at_every_start(text: str) -> str:
    """Version 0.1.0 asked for fewer starts. Hooks of the user's in that group keep the matcher."""
    config = jsonc.load(text)
    for keys, _ in reversed(list(_our_hooks(_section(config, "hooks")))):
        matcher = (*keys[:3], "matcher")
        if (
            keys[1] == "SessionStart"
            and value_at(config, keys[:3]).get("matcher") == _NARROW_MATCHER
        ):
            text = jsonc.delete(text, matcher if _is_alone(text, keys) else keys)
    return text


def _is_alone(text: str, keys: Keys) -> bool:
    return len(value_at(jsonc.load(text), keys[:-1])) == 1


def _our_hooks(events: Mapping[str, Any]) -> Iterator[tuple[Keys, dict[str, Any]]]:
    for event, listed in events.items():
        for position, item in _objects(listed):
            if _runs_our_hook(item.get("command")):
                yield ("hooks", event, position), item
            for index, hook in _objects(item.get("hooks")):
                if _runs_our_hook(hook.get("command")):
                    yield ("hooks", event, position, "hooks", index), hook


def _objects(items: object) -> list[tuple[int, dict[str, Any]]]:
    numbered = enumerate(items if isinstance(items, list) else ())
    return [(index, item) for index, item in numbered if isinstance(item, dict)]


def _runs_our_hook(command: object) -> bool:
    """A script of the user's that also runs our hook, or only mentions it, is theirs."""
    words = split_words(command) if isinstance(command, str) else []
    if "hook" not in words or any(map(_OPERATOR.fullmatch, words)):
        return False
    start = words[: words.index("hook")]
    is_program = len(start) == 1 and _OUR_PROGRAM.fullmatch(start[0]) is not None
    return is_program or start[-2:] == ["-m", "memsieve"]


def _section(config: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = config.get(name, {})
    if not isinstance(section, dict):
        raise ConfigError(f'"{name}" does not hold named entries')
    return section


def _pruned(text: str, keys: Keys) -> str:
    """Without the object or list at `keys`, if there is nothing in it, not even a comment."""
    value = value_at(jsonc.load(text), keys)
    is_bare = not value and jsonc.put(text, keys, value) == text
    return jsonc.delete(text, keys) if is_bare else text


def _checked(
    syntax: Syntax, text: str, edited: str, table: str, entry: Mapping[str, Any] | None = None
) -> str:
    """`edited`, once it is shown to mean the same as `text` in all but our entry."""
    before, after = syntax.load(text), syntax.load(edited)
    before.setdefault(table, {}).pop(SERVER_NAME, None)
    # Compared as text, because TOML's nan is not equal to itself.
    if after.setdefault(table, {}).pop(SERVER_NAME, None) != entry or any(
        repr(before.get(name)) != repr(after.get(name)) for name in before | after
    ):
        raise ConfigError("it is laid out in a way that Memsieve cannot edit safely")
    return edited

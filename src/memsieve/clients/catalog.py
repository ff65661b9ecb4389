"""The clients: where each keeps its config, and how it spells a server."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from memsieve.clients import jsonc, toml
from memsieve.clients.syntax import Syntax
from memsieve.domain.errors import InvalidInputError

KEY_VARIABLE = "MEMSIEVE_API_KEY"

_KEY_IN_BRACES = {"headers": {"Authorization": f"Bearer ${{{KEY_VARIABLE}}}"}}
_KEY_FROM_ENV = {"headers": {"Authorization": f"Bearer ${{env:{KEY_VARIABLE}}}"}}
_KEY_PASSED_ON = {"env": {KEY_VARIABLE: f"${{{KEY_VARIABLE}}}"}}
_GEMINI_FILE = ".gemini/settings.json"
_EVENTS = ("SessionStart", "UserPromptSubmit", "SubagentStart", "Stop")
# Codex allows SessionEnd 3 at most.
_SECONDS = dict.fromkeys(_EVENTS, 30) | {"SessionEnd": 3}


@dataclass(frozen=True, slots=True)
class Place:
    """One of a client's files, for the user and for a project."""

    user: Callable[[], Path]
    project: str | None = None

    def path(self, root: Path | None) -> Path | None:
        """The user's, or that of the project at `root` if the client has one."""
        if root is None:
            return self.user()
        return root / self.project if self.project else None


@dataclass(frozen=True, slots=True)
class Hooks:
    """Where a client keeps its hooks, and how it spells them."""

    place: Place
    dialect: str
    """What `memsieve hook --client` calls it."""
    timeouts: Mapping[str, int]
    """For each event, how long the client should wait, in its own unit."""
    timeout_field: str = "timeout"
    is_grouped: bool = True
    """Whether an event lists groups of hooks. A file that lists bare hooks has a `version`."""


@dataclass(frozen=True, slots=True)
class Client:
    name: str
    title: str
    servers: Place
    hooks: Hooks | None = None
    transcripts: Callable[[], Iterable[Path]] = tuple
    """Those of every project."""
    aliases: tuple[str, ...] = ()
    syntax: Syntax = jsonc
    table: str = "mcpServers"
    url_field: str = "url"
    local_fields: Mapping[str, Any] = field(default_factory=dict)
    remote_fields: Mapping[str, Any] | None = None
    """None if it cannot take a header from a variable: it then starts `memsieve mcp --remote`."""
    key_fields: Mapping[str, Any] = field(default_factory=dict)
    """What makes it pass the key on to `memsieve mcp --remote`."""
    about_hooks: str | None = None
    about_projects: str | None = None


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser().absolute()


def _config_folder() -> Path:
    if sys.platform == "win32":
        return _folder("APPDATA", "AppData/Roaming")
    return _folder("XDG_CONFIG_HOME", ".config")


def _cline_settings() -> Path:
    data = os.environ.get("CLINE_DATA_DIR") or _folder("CLINE_DIR", ".cline") / "data"
    chosen = os.environ.get("CLINE_MCP_SETTINGS_PATH")
    return Path(chosen or Path(data, "settings/cline_mcp_settings.json")).absolute()


_claude = partial(_folder, "CLAUDE_CONFIG_DIR", ".claude")
_codex = partial(_folder, "CODEX_HOME", ".codex")
_copilot = partial(_folder, "COPILOT_HOME", ".copilot")
_gemini_home = partial(_folder, "GEMINI_CLI_HOME", "")
_GEMINI_SETTINGS = Place(lambda: _gemini_home() / _GEMINI_FILE, _GEMINI_FILE)

CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        Place(lambda: _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", ".mcp.json"),
        # Not the shared settings.json: on a teammate's machine our command would fail each prompt.
        Hooks(
            Place(lambda: _claude() / "settings.json", ".claude/settings.local.json"),
            "claude-code",
            _SECONDS,
        ),
        lambda: _claude().glob("projects/*/*.jsonl"),
        aliases=("claude",),
        local_fields={"type": "stdio"},
        remote_fields={"type": "http", **_KEY_IN_BRACES},
        about_projects="Claude Code asks you to approve a project's server when it next starts.",
    ),
    Client(
        "codex",
        "Codex",
        Place(lambda: _codex() / "config.toml", ".codex/config.toml"),
        Hooks(Place(lambda: _codex() / "hooks.json", ".codex/hooks.json"), "codex", _SECONDS),
        lambda: _codex().glob("*sessions/**/rollout-*.jsonl*"),
        aliases=("codex-cli",),
        syntax=toml,
        table="mcp_servers",
        remote_fields={"bearer_token_env_var": KEY_VARIABLE},
        key_fields={"env_vars": [KEY_VARIABLE]},
        about_hooks="Codex runs the hooks only after you trust them: type /hooks in Codex.",
        about_projects="Codex reads a project's config only if you trust the project.",
    ),
    Client(
        "cursor",
        "Cursor",
        Place(lambda: Path.home() / ".cursor/mcp.json", ".cursor/mcp.json"),
        Hooks(
            Place(lambda: Path.home() / ".cursor/hooks.json", ".cursor/hooks.json"),
            "cursor",
            # Its subagentStart can only allow or deny.
            dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "stop", "sessionEnd"), 30),
            is_grouped=False,
        ),
        local_fields={"type": "stdio"},
        remote_fields=_KEY_FROM_ENV,
        key_fields={"env": {KEY_VARIABLE: f"${{env:{KEY_VARIABLE}}}"}},
        about_hooks="Cursor's conversations are not captured: its transcripts are not read.",
    ),
    Client(
        "windsurf",
        "Windsurf",
        Place(lambda: Path.home() / ".codeium/windsurf/mcp_config.json"),
        url_field="serverUrl",
        remote_fields=_KEY_FROM_ENV,
    ),
    Client(
        "devin",
        "Devin Desktop",
        Place(lambda: _config_folder() / "devin/mcp_config.json", ".devin/mcp_config.json"),
        aliases=("devin-desktop",),
        remote_fields={"transport": "http", **_KEY_FROM_ENV},
    ),
    Client("cline", "Cline", Place(_cline_settings)),
    Client(
        "gemini-cli",
        "Gemini CLI",
        _GEMINI_SETTINGS,
        Hooks(
            _GEMINI_SETTINGS,
            "gemini",
            dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"), 30_000),
        ),
        lambda: _gemini_home().glob(".gemini/tmp/*/chats/session-*.json*"),
        aliases=("gemini",),
        url_field="httpUrl",
        remote_fields=_KEY_IN_BRACES,
        key_fields=_KEY_PASSED_ON,
        about_projects="Gemini CLI reads a project's settings only if you trust the folder.",
    ),
    Client(
        "copilot-cli",
        "Copilot CLI",
        Place(lambda: _copilot() / "mcp-config.json", ".github/mcp.json"),
        # Not .github/hooks, which teammates and the agent on GitHub would run too.
        Hooks(
            Place(
                lambda: _copilot() / "hooks/memsieve.json", ".github/copilot/settings.local.json"
            ),
            "copilot",
            _SECONDS,
            "timeoutSec",
            is_grouped=False,
        ),
        lambda: _copilot().glob("session-state/*/events.jsonl"),
        aliases=("copilot",),
        local_fields={"type": "stdio"},
        remote_fields={"type": "http", **_KEY_IN_BRACES},
        key_fields=_KEY_PASSED_ON,
        about_projects="Copilot CLI reads a project's config only if you trust the folder.",
    ),
)


def find_client(name: str) -> Client:
    wanted = "-".join(name.lower().replace("_", " ").split())
    for client in CLIENTS:
        if wanted in (client.name, *client.aliases):
            return client
    raise InvalidInputError(f"the client must be one of: {', '.join(c.name for c in CLIENTS)}")

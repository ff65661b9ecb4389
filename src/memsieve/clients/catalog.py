"""The clients: where each keeps its config, and how it spells a server."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memsieve.clients import jsonc, toml
from memsieve.clients.syntax import Syntax
from memsieve.domain.errors import InvalidInputError

KEY_VARIABLE = "MEMSIEVE_API_KEY"

_KEY_IN_BRACES = {"headers": {"Authorization": f"Bearer ${{{KEY_VARIABLE}}}"}}
_KEY_FROM_ENV = {"headers": {"Authorization": f"Bearer ${{env:{KEY_VARIABLE}}}"}}
_GEMINI_FILE = ".gemini/settings.json"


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
class Client:
    name: str
    title: str
    servers: Place
    hooks: Place | None = None
    aliases: tuple[str, ...] = ()
    syntax: Syntax = jsonc
    table: str = "mcpServers"
    url_field: str = "url"
    local_fields: Mapping[str, Any] = field(default_factory=dict)
    remote_fields: Mapping[str, Any] | None = None
    """None if it cannot take a header from a variable: it then starts `memsieve mcp --remote`."""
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


CLIENTS = (
    Client(
        "claude-code",
        "Claude Code",
        Place(lambda: _folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", ".mcp.json"),
        # Not the shared settings.json: on a teammate's machine our command would fail each prompt.
        Place(
            lambda: _folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json",
            ".claude/settings.local.json",
        ),
        aliases=("claude",),
        local_fields={"type": "stdio"},
        remote_fields={"type": "http", **_KEY_IN_BRACES},
        about_projects="Claude Code asks you to approve a project's server when it next starts.",
    ),
    Client(
        "codex",
        "Codex",
        Place(lambda: _folder("CODEX_HOME", ".codex") / "config.toml", ".codex/config.toml"),
        Place(lambda: _folder("CODEX_HOME", ".codex") / "hooks.json", ".codex/hooks.json"),
        aliases=("codex-cli",),
        syntax=toml,
        table="mcp_servers",
        remote_fields={"bearer_token_env_var": KEY_VARIABLE},
        about_hooks="Codex runs the hooks only after you trust them: type /hooks in Codex.",
        about_projects="Codex reads a project's config only if you trust the project.",
    ),
    Client(
        "cursor",
        "Cursor",
        Place(lambda: Path.home() / ".cursor/mcp.json", ".cursor/mcp.json"),
        local_fields={"type": "stdio"},
        remote_fields=_KEY_FROM_ENV,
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
        Place(lambda: _folder("GEMINI_CLI_HOME", "") / _GEMINI_FILE, _GEMINI_FILE),
        aliases=("gemini",),
        url_field="httpUrl",
        remote_fields=_KEY_IN_BRACES,
        about_projects="Gemini CLI reads a project's settings only if you trust the folder.",
    ),
)


def find_client(name: str) -> Client:
    wanted = "-".join(name.lower().replace("_", " ").split())
    for client in CLIENTS:
        if wanted in (client.name, *client.aliases):
            return client
    raise InvalidInputError(f"the client must be one of: {', '.join(c.name for c in CLIENTS)}")

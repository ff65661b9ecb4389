"""How a client reaches Memsieve: the command that it starts, or the URL that it calls."""

import os
import re
import shlex
import shutil
import string
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from memsieve.clients.catalog import KEY_VARIABLE, Client
from memsieve.domain.errors import InvalidInputError
from memsieve.files import HOME_VARIABLE

NAMESPACE_VARIABLE = "MEMSIEVE_NAMESPACE"

_PLAIN = string.ascii_letters + string.digits + "_./:-"
_EXPANDED = re.compile(r'([$`"“”„]+)')


def program() -> list[str]:
    """This installation, by its full path: a client started from the desktop has another PATH."""
    script = Path(sysconfig.get_path("scripts"), "memsieve")
    if found := shutil.which(f"{script}.exe" if sys.platform == "win32" else script):
        return [str(found)]
    # Without -P, a project's own files would be imported in place of ours.
    return [sys.executable, "-P", "-m", "memsieve"]


def local_entry(client: Client, agent: str, home: Path | None) -> dict[str, Any]:
    entry = _stdio_entry(client, _identity(agent))
    return entry | ({"env": {HOME_VARIABLE: str(home)}} if home else {})


def hook_command(dialect: str, agent: str, home: Path | None, remote: Sequence[str] = ()) -> str:
    """`remote` are the flags for a server, whose key says who is calling."""
    where = ["--home", str(home)] if home else []
    who = remote or _identity(agent)
    return _shell_line([*program(), "hook", "--client", dialect, *who, *where])


def remote_entry(client: Client, url: str, *, with_hooks: bool = False) -> dict[str, Any]:
    """It names the variable that holds the key, and never the key."""
    # Hooks work in each repository's scope. Only a process started there can do the same.
    follows_hooks = with_hooks and "scope" not in dict(parse_qsl(urlsplit(url).query))
    if client.remote_fields is None or follows_hooks:
        return {**_stdio_entry(client, ["--remote", url]), **client.key_fields}
    return {client.url_field: url, **client.remote_fields}


def endpoint(remote: str, scope: str | None) -> str:
    try:
        url = urlsplit(remote.strip())
        is_valid = url.scheme in ("http", "https") and bool(url.hostname) and url.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or " " in url.netloc:
        raise InvalidInputError("--remote takes an http or https URL, such as http://host:8000")
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    if "@" in url.netloc or query.keys() - {"scope", "tools"}:
        raise InvalidInputError(
            f"--remote may hold `scope` and `tools`, and no credentials: use {KEY_VARIABLE}"
        )
    if scope:
        query.setdefault("scope", scope)
    path = url.path.rstrip("/").removesuffix("/mcp") + "/mcp"
    return url._replace(path=path, query=urlencode(query, safe="/,"), fragment="").geturl()


def _stdio_entry(client: Client, flags: Sequence[str]) -> dict[str, Any]:
    command, *arguments = program()
    return {**client.local_fields, "command": command, "args": [*arguments, "mcp", *flags]}


def _identity(agent: str) -> list[str]:
    namespace = os.environ.get(NAMESPACE_VARIABLE)
    return ["--agent", agent, *(["--namespace", namespace] if namespace else [])]


def _shell_line(words: Sequence[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(_windows_word(word.replace("\\", "/")) for word in words)


def _windows_word(word: str) -> str:
    """For Git Bash and PowerShell alike, since Claude Code may use either.

    PowerShell takes a word that starts with a quote for a string, and does not run it. So the
    quotes start later: C:/Program" Files/memsieve.exe".
    """
    rest = word.lstrip(_PLAIN)
    runs = filter(None, _EXPANDED.split(rest))
    quoted = (f"'{run}'" if _EXPANDED.match(run) else f'"{run}"' for run in runs)
    return word.removesuffix(rest) + "".join(quoted)

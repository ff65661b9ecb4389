"""The flags of `memsieve hook`. CLI parsers exit 2 on a bad flag, and 2 blocks the prompt."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memsieve.files import find_home

if TYPE_CHECKING:
    from memsieve.served import ServedSieve

USAGE = """\
Usage: memsieve hook [OPTIONS]

  Handle one hook event of an agent client, given as JSON on stdin.

  It always exits 0. What went wrong is in logs/hook.log, in the home.

Options:
  --agent NAME      The name that this client goes by.  [default: agent]
  --client NAME     claude-code, codex, gemini, copilot or cursor.  [default: told from the event]
  --home FOLDER     The data folder.  [default: MEMSIEVE_HOME]
  --namespace NAME  The tenant.  [default: MEMSIEVE_NAMESPACE, or default]
  --remote URL      Use this server, with MEMSIEVE_API_KEY, in place of the store.
  --share           With --remote: let the team see each new conversation.
  -h, --help        Show this message and exit.
"""

_FLAGS = ("--agent", "--client", "--home", "--namespace", "--remote", "--share")
_CLIENTS = ("claude-code", "codex", "gemini", "copilot", "cursor")


@dataclass(frozen=True, slots=True)
class Options:
    agent: str
    namespace: str
    home: Path
    fault: str | None = None
    """What is wrong with the flags. The rest still says where to log it."""
    client: str | None = None
    remote: str | None = None
    share: bool = False

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "Options":
        given, fault, words = {}, None, iter(arguments)
        for word in words:
            flag, equals, value = word.partition("=")
            if flag not in _FLAGS:
                fault = f"bad usage: the only flags are {', '.join(_FLAGS)}"
            elif flag == "--share":
                given[flag] = flag
                fault = "bad usage: --share takes no value" if equals else fault
            elif value := value if equals else next(words, ""):
                given[flag] = value
            else:
                fault = f"bad usage: {flag} needs a value"
        if (client := given.get("--client")) not in (None, *_CLIENTS):
            fault = f"bad usage: --client is one of {', '.join(_CLIENTS)}"
        namespace = given.get("--namespace") or os.environ.get("MEMSIEVE_NAMESPACE") or "default"
        # Not from the settings: they may be what is broken, and the log needs a home then too.
        home = find_home(given.get("--home"))
        agent, remote = given.get("--agent", "agent"), given.get("--remote")
        return cls(agent, namespace, home, fault, client, remote, "--share" in given)

    @property
    def arguments(self) -> list[str]:
        flags = [f"--agent={self.agent}", f"--namespace={self.namespace}", f"--home={self.home}"]
        return flags + [f"--remote={self.remote}"] * bool(self.remote) + ["--share"] * self.share

    def open(self, project: Path | None) -> "ServedSieve":
        from memsieve.served import ServedSieve

        return ServedSieve.open(
            self.home, namespace=self.namespace, agent=self.agent, project=project
        )

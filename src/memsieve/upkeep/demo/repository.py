"""The sample's repository, whose CLAUDE.md has fallen behind, and an agent at work in it."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memsieve.domain.access import Role
from memsieve.firewall.gate import Listener
from memsieve.firewall.upkeep_door import UpkeepDoor
from memsieve.store.checkouts import Checkout, Checkouts
from memsieve.worktree.git import git
from memsieve.worktree.instructions.loading import Loaded

_CLIENT = "claude-code"
_SETTINGS = {
    "user.name": "Tidepool",
    "user.email": "",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",  # not the user's own, which may push or upload
}
_MARK = ".git/memsieve-sample"


def check_out(demo: UpkeepDoor, scope: str, commits: list[dict[str, Any]]) -> Path | None:
    """In the home, where `memsieve check --fix` can be tried on it.

    None without git, or if that folder holds something other than the sample.
    """
    root = demo.settings.home / "demo" / scope
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if (root / _MARK).exists():
            git(root, "checkout", "--", ".")
        elif any(root.iterdir()) or not _commit(root, scope, commits):
            return None
    except OSError:
        return None
    with demo.writing() as txn:
        checkout = Checkout(scope, scope, scope, str(root / ".git"), datetime.now(UTC))
        txn.tables.own(Checkouts).put(checkout)
    return root


def prompt(demo: UpkeepDoor, scope: str, root: Path | None, prompts: list[str]) -> None:
    """Each opens a conversation, and is answered as the client's hook would answer it."""
    agent = replace(demo.caller, name=_CLIENT, role=Role.WRITER, project=scope, worktree=root)
    gate = demo.as_caller(agent).intake().gate
    for text in prompts:
        gate.brief_at_prompt(Listener(Loaded(_CLIENT, root), None), text)


def _commit(root: Path, scope: str, commits: list[dict[str, Any]]) -> bool:
    if git(root, "init", "--template=") is None:
        return False
    for name, value in (_SETTINGS | {"memsieve.scope": scope}).items():
        git(root, "config", name, value)
    for commit in commits:
        for name in commit.get("deletes", ()):
            (root / name).unlink()
        for name, text in commit["writes"].items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        git(root, "add", "--all", "--force")
        git(root, "commit", "--message", commit["message"])
    (root / _MARK).touch()
    return True

"""The files that instruct an agent. `check` reads all of these, and `import .` the first kind:

- **Instructions:** `CLAUDE.md`, `CLAUDE.local.md`, `AGENTS.md`, `AGENT.md`, `AGENTS.override.md`,
  `GEMINI.md`, and the rules files and folders of Claude Code, Copilot, Cursor, Windsurf and Cline.
- **Tasks:** every `SKILL.md`, and the subagents, commands, prompts and workflows in a client's
  folder, such as `.claude/` or `.github/`, or in a Claude Code plugin.
- **Claude Code's notes** on the repository. Name the folder if `autoMemoryDirectory` has moved it.

Dependencies, submodules, links that leave the repository, pages such as `docs/agents.md`, and the
subfolders of `fixtures/`, `templates/` and their like are passed over. A file that is named on the
command line is always checked.
"""

import re
from enum import StrEnum
from pathlib import Path

from memsieve.check.settings import Settings, matches
from memsieve.worktree.git import checkout_around, git, names_in
from memsieve.worktree.instructions.discovery import (
    FOREIGN_FOLDERS,
    FOREIGN_MARKERS,
    is_instruction_file,
    once_each,
    walk,
)

_CLIENTS = "agents|claude|codex|cursor|gemini|junie|kiro|opencode|roo|windsurf"
CLIENT_FOLDERS = frozenset(f".{name}" for name in f"{_CLIENTS}|clinerules|github".split("|"))

_TASK = re.compile(
    rf"/\.(?:{_CLIENTS})/(?:agents?|commands?|prompts|skills?|steering|workflows)/.+\.mdc?$"
    r"|/\.github/(?:agents|chatmodes|prompts|skills)/.+\.md$"
    r"|/\.(?:codex/agents|gemini/commands)/.+\.toml$"
    r"|/\.(?:cursor/BUGBOT|junie/guidelines|roo/rules[^/]*/.+)\.md$|/SKILL\.md$"
)
_TEXT_FILE = re.compile(r"(?:\.(?:md|mdc|txt|toml)|rules)$", re.I)
_FOR_PEOPLE = re.compile(r"/(?:readme|changelog|licen[cs]e)[^/]*$", re.I)
# A file that lies directly in such a folder is about the folder, and is read.
_SAMPLE = re.compile(
    r"/(?:(?:[^/]*[_.-])?(?:fixtures?|templates?|snapshots|mocks?)_*|test[_-]?(?:data|cases)"
    r"|third[_-]?party|vendored|generated(?:[_-][^/]*)?|tests?/(?:[^/]+/)*?cases)/[^/]+/"
    r"|/_static/|/skills/[^/]+/(?:assets|templates)/",
    re.I,
)
_PAGE_OF_A_MANUAL = re.compile(r"/docs?/(?:.*/)?(?:[^/]*[._])?(?:agents|claude|gemini)\.md$")


class Role(StrEnum):
    INSTRUCTIONS = "instructions"
    """Loaded for all work in its folder."""
    TASK = "task"
    """A skill, subagent or command: loaded by itself, when it is called for."""
    MEMORY = "memory"
    """One of Claude Code's own notes."""


def role_of(path: Path) -> Role:
    """For a file that was asked for by name."""
    return Role.TASK if _TASK.search(path.as_posix()) else Role.INSTRUCTIONS


def find_files(folder: Path, root: Path, settings: Settings) -> dict[Path, Role]:
    """`folder` is `root` or lies in it."""
    inner = "".join(f"{part}/" for part in folder.relative_to(root).parts)
    names = _listed_by_git(root, inner) or [p.relative_to(root).as_posix() for p in walk(folder)]
    plugins = [n.rpartition(".claude-plugin/")[0] for n in names if ".claude-plugin/" in n]
    bundles = tuple(f"{each}{part}/" for each in plugins for part in ("agents", "commands"))
    foreign = tuple(n.rpartition("/")[0] + "/" for n in names if n.endswith(FOREIGN_MARKERS))
    foreign = tuple(each for each in foreign if not inner.startswith(each))
    base, roles = root.as_posix(), {}
    for name in names:
        if not name.startswith(inner) or not _TEXT_FILE.search(name):
            continue
        role = _role(f"{base}/{name}", name.startswith(bundles))
        if matches(name, settings.include):
            role = role or Role.TASK
        elif role and (name.startswith(foreign) or _is_not_ours(name.removeprefix(inner))):
            continue
        if role and not matches(name, settings.exclude):
            roles[root / name] = role
    return {path: roles[path] for path in once_each(roles, root)}


def _role(location: str, is_bundled: bool) -> Role | None:
    if _TASK.search(location) or (is_bundled and location.endswith(".md")):
        return None if _FOR_PEOPLE.search(location) else Role.TASK
    return Role.INSTRUCTIONS if is_instruction_file(location) else None


def _is_not_ours(name: str) -> bool:
    """A dependency's file, a test's input, a template, or a page that only has such a name."""
    if not FOREIGN_FOLDERS.isdisjoint(name.split("/")) or ".claude/worktrees/" in name:
        return True
    return bool(_SAMPLE.search(f"/{name}") or _PAGE_OF_A_MANUAL.search(f"/{name}"))


def _listed_by_git(root: Path, inner: str) -> list[str]:
    """Ignored files too, as personal instructions are, but of ignored folders only clients' own.

    Nothing if git knows of nothing in `inner`.
    """
    if checkout_around(root) != root:
        return []
    names = _ls_files(root, "--cached")
    if not any(name.startswith(inner) for name in names):
        return []
    ignored = _ls_files(root, "--ignored", "--directory")
    for name in ignored:
        if not name.endswith("/"):
            names.append(name)
        elif not CLIENT_FOLDERS.isdisjoint(name.split("/")) and not _is_not_ours(name):
            names += (path.relative_to(root).as_posix() for path in walk(root / name))
    return names


def _ls_files(root: Path, *options: str) -> list[str]:
    return names_in(git(root, "ls-files", "-z", "--others", "--exclude-standard", *options) or b"")

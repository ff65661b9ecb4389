"""Claude Code's own memory folder: the index MEMORY.md, and topic files with front matter."""

import re
from pathlib import Path
from urllib.parse import unquote

from memsieve.worktree.instructions import Statement, read_statements
from memsieve.worktree.instructions.ignore_comments import without_ignore_comments
from memsieve.worktree.instructions.wording import Kind

INDEX = "memory.md"

_LONGEST_NOTE = 1_500
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n((?:.*\n){0,60}?)---[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^[ \t]*(name|type)[ \t]*:[ \t]*[\"']?(.*?)[\"']?[ \t]*$", re.I | re.M)
_TYPES = frozenset({"user", "feedback", "project", "reference"})
_POINTER = re.compile(r"^[ \t]*[-*+][ \t]+\**\[[^\]\n]*\]\(([^):\n]+\.md)\).*$", re.MULTILINE)


def is_claude_memory(path: Path, head: str) -> bool:
    if path.suffix.lower() != ".md":
        return False
    is_beside_index = path.parent.name == "memory" and (path.parent / "MEMORY.md").is_file()
    fields = _fields(head)
    is_note = "name" in fields and fields.get("type", "").lower() in _TYPES
    return path.name.lower() == INDEX or is_beside_index or is_note


def read_notes(path: Path, text: str) -> list[Statement]:
    """A short note is one memory, so that a rule keeps its reason. The rest is split as usual."""
    if path.name.lower() == INDEX:
        text = _POINTER.sub(lambda line: "" if _leads_somewhere(path, line[1]) else line[0], text)
    match, fields = _FRONT_MATTER.match(text), _fields(text)
    if match is None or not fields:
        return read_statements(text)
    rest = without_ignore_comments(text[match.end() :])
    body = "\n".join(line.rstrip() for line in rest.split("\n")).strip()
    if len(body) > _LONGEST_NOTE or not body:
        return read_statements("\n" * match[0].count("\n") + rest)
    line = text.count("\n") - rest.lstrip().count("\n") + 1
    kind: Kind = "rule" if fields.get("type", "").lower() == "feedback" else "fact"
    return [Statement(body, fields.get("name") or path.stem, line, kind, body)]


def _fields(text: str) -> dict[str, str]:
    match = _FRONT_MATTER.match(text)
    return {name.lower(): value for name, value in _FIELD.findall(match[1])} if match else {}


def _leads_somewhere(index: Path, target: str) -> bool:
    """Then the line only sums up a topic file, which is imported itself."""
    try:
        return (index.parent / unquote(target)).is_file()
    except OSError:
        return False

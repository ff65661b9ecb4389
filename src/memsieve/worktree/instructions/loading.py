"""The instruction files and notes that an agent's client reads by itself."""

import re
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path

from memsieve.worktree.auto_memory import memory_folder
from memsieve.worktree.files import Files

_OWN = {
    "claude-code": ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/"),
    "codex": ("AGENTS.md", "AGENTS.override.md"),
    "gemini": ("GEMINI.md",),
    "copilot": (
        *("CLAUDE.md", "AGENTS.md", "GEMINI.md"),
        *(".github/copilot-instructions.md", ".github/instructions/"),
    ),
    "cursor": ("AGENTS.md", "CLAUDE.md", ".cursorrules", ".cursor/rules/"),
}
_FOR_ONE_CLIENT = re.compile(
    r"(?:^|/)(?:(?:claude|gemini)(?:\.local)?\.md|\.(?:github|cursor|windsurf|cline|claude))", re.I
)
_NAMES_A_CLIENT = re.compile(r"\b(?:claude|gemini|copilot|cursor|codex|windsurf|cline)\b", re.I)
_INCLUDE = re.compile(r"(?<!\S)@(?:\./)?([\w./-]+\.md)\b")
_SHORTEST_REPEAT = 40


class Loaded:
    def __init__(self, client: str, root: Path | None) -> None:
        self._client, self._root = client, root
        self._files = Files(root) if root else None

    @classmethod
    def described(cls, client: str, names: list[str], words: str) -> "Loaded":
        """For a client on another machine, from what `describe` gave there."""
        loaded = cls(client, None)
        loaded._names, loaded._text = names, words and f" {_plain(words)} "
        return loaded

    def describe(self, redact: Callable[[str], str]) -> tuple[list[str], str]:
        return self._names, _plain(" ".join(map(redact, self._texts)))

    def loads(self, name: str) -> bool:
        """A file in a subfolder counts: clients read it when they work there."""
        if self.notes and Path(name).parts[-3:-1] == self.notes.parts[-2:]:
            return True
        path = f"/{name}"
        return any(each in path if each[-1] == "/" else path.endswith(each) for each in self._names)

    def lacks(self, words: str, files: Collection[str]) -> bool:
        """Whether a text, stated in those files, is news to this client and meant for it."""
        if any(map(self.loads, files)):
            return False
        # Another client's file mostly says the same again, or speaks to that client alone.
        is_anothers = bool(files) and all(map(_FOR_ONE_CLIENT.search, files))
        is_note = any(Path(name).parent.name == "memory" for name in files)
        if (is_anothers and not is_note and self._text) or (
            files and _NAMES_A_CLIENT.search(words)
        ):
            return False
        whole, *lines = (_plain(each) for each in (words, *words.split("\n")))
        repeats = [whole, *(line for line in lines if len(line) >= _SHORTEST_REPEAT)]
        return not any(f" {each} " in self._text for each in repeats)

    @cached_property
    def notes(self) -> Path | None:
        """Claude Code's auto memory."""
        return memory_folder(self._root) if self._root and self._client == "claude-code" else None

    @cached_property
    def _names(self) -> list[str]:
        """With the files that they link to or include."""
        names, files = [*_OWN[self._client]], self._files
        if files and self._client == "claude-code" and not files.exists("CLAUDE.md"):
            names.append("AGENTS.md")
        for name in names:
            if files and (text := files.text(name)):
                others = {files.real_path(name), *_INCLUDE.findall(text)}
                names += sorted(others.difference(names))
        return [f"/{name}" for name in names]

    @cached_property
    def _texts(self) -> list[str]:
        texts = [self._files.text(name[1:]) for name in self._names] if self._files else []
        return [*filter(None, texts)]

    @cached_property
    def _text(self) -> str:
        plain = _plain(" ".join(self._texts))
        return plain and f" {plain} "


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))

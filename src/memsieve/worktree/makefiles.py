"""List a Makefile's targets by reading it. Even `make -n` would run parts of it."""

import glob
import posixpath
import re
from fnmatch import fnmatchcase

from memsieve.worktree.files import Files, join
from memsieve.worktree.tasks import Tasks

FILE_NAMES = ("GNUmakefile", "makefile", "Makefile")

_UNKNOWN = "\0"
_MAX_EXPANSIONS = 12
_MAX_EXPANDED_LENGTH = 20_000
_DEFINE = re.compile(
    r"^ *(?:(?:override|export) +)*define\s(?![ \t]*[:=?+])(?s:.*?)(?:^[ \t]*endef\b|\Z)", re.M
)
_ASSIGNMENT = re.compile(r"(?:(?:override|export)\s+)*([\w.-]+)\s*(:{0,3}|[?+!])=\s*(.*)")
_INCLUDE = re.compile(r"(-|s)?include\s+(.+)")
_DIRECTIVE = re.compile(r"(?:ifn?eq|ifn?def|else|endif|vpath|unexport)\b(?![\w-]*:)")
_MESSAGE = re.compile(r"\$[({](?:(?:info|warning|error)\s|shell\s.*[)}]$)")
_INNERMOST_REFERENCE = re.compile(r"\$\(([^()$]*)\)|\$\{([^{}$]*)\}|\$\w")
_IMPLICIT_SOURCES = ("", ".c", ".cc", ".cpp", ".sh")


def read_targets(files: Files, folder: str) -> Tasks | None:
    """None if the folder has no Makefile."""
    present = files.names_in(folder)
    name = next((name for name in FILE_NAMES if name in present), None)
    if name is None:
        return None
    reader = _Reader(files, folder)
    path = posixpath.join(folder, name)
    reader.read(path)
    # Make also accepts any file that exists, or that its built-in rules can build.
    implicit = {
        glob.escape(entry.removesuffix(suffix)) for entry in present for suffix in _IMPLICIT_SOURCES
    }
    implicit -= reader.phony
    return Tasks(path, frozenset(reader.names), (*reader.patterns, *sorted(implicit)))


class _Reader:
    def __init__(self, files: Files, folder: str) -> None:
        self._files = files
        self._folder = folder
        self._variables = {"CURDIR": "."}
        self._seen: set[str] = set()
        self.names: set[str] = set()
        self.phony: set[str] = set()
        self.patterns: list[str] = []

    def read(self, path: str) -> None:
        if path in self._seen:
            return
        self._seen.add(path)
        text = self._files.text(path)
        if text is None:
            self.patterns.append("*")
            return
        for line in _DEFINE.sub("", text.replace("\\\n", " ")).split("\n"):
            if not line.startswith("\t") or _INCLUDE.match(line.strip()):
                self._read_line(line.partition("#")[0].strip())

    def _read_line(self, line: str) -> None:
        if assignment := _ASSIGNMENT.fullmatch(line):
            name, operator, value = assignment.groups()
            # Conditionals are not evaluated, so every value that a variable is given counts.
            value = _UNKNOWN if operator == "!" else value
            self._variables[name] = f"{self._variables.get(name, '')} {value}".strip()
        elif include := _INCLUDE.fullmatch(line):
            for name in self._expand(include[2]).split():
                self._include(name, optional=bool(include[1]))
        elif not _DIRECTIVE.match(line) and not _MESSAGE.match(line):
            self._read_rule(line)

    def _read_rule(self, line: str) -> None:
        targets, colon, prerequisites = self._expand(line).partition(":")
        if not colon:
            if "$" in line:  # `$(eval ...)` and `$(call ...)` can define any target.
                self.patterns.append("*")
            return
        for target in targets.removesuffix("&").split():
            if target == ".PHONY":
                self.phony.update(prerequisites.split())
            elif target == ".DEFAULT":
                self.patterns.append("*")
            elif "%" in target or _UNKNOWN in target:
                self.patterns.append(re.sub(f"[%{_UNKNOWN}]", "*", glob.escape(target)))
            else:
                self.names.add(target)

    def _include(self, name: str, optional: bool) -> None:
        if posixpath.basename(name).startswith(".env") or name.endswith((".env", ".d")):
            return
        path = join(self._folder, name)
        if path is None or "*" in posixpath.dirname(path):
            self.patterns.append("*")
        elif "*" in path:
            folder, wildcard = posixpath.split(path)
            for entry in self._files.names_in(folder):
                if fnmatchcase(entry, wildcard):
                    self.read(posixpath.join(folder, entry))
        elif not (optional and self._files.is_missing(path)):
            self.read(path)

    def _expand(self, text: str) -> str:
        for _ in range(_MAX_EXPANSIONS):
            if "$" not in text or len(text) > _MAX_EXPANDED_LENGTH:
                break
            text = _INNERMOST_REFERENCE.sub(self._value, text)
        return re.sub(r"\$[^:]*", _UNKNOWN, text)

    def _value(self, reference: re.Match[str]) -> str:
        name = reference[1] or reference[2] or ""
        if name.startswith("wildcard "):
            return name.removeprefix("wildcard ")
        return self._variables.get(name, _UNKNOWN)

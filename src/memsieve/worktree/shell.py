"""Read a shell line, without running it, for the tasks that it calls and the paths that it uses."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from memsieve.domain.citation import TaskKind

_TASK_NAME = re.compile(r"[A-Za-z_][\w:.+-]*(?<![:.])")
_PLACEHOLDER = re.compile(r"<[\w][\w ./|-]*>")
_PREFIX = re.compile(r"[A-Za-z_]\w*=.*|sudo|time|env|corepack|\$|%")
_SEPARATORS = frozenset({"&&", "||", ";", "|", "&", "(", ")"})
_FOLDER_OPTIONS = frozenset({"-C", "--directory", "--prefix", "--dir", "--cwd"})
_OTHER_FILE_OPTIONS = frozenset({"-f", "--file", "--makefile", "--justfile", "-g", "--global"})
_MAKE_VALUE_OPTIONS = frozenset({"-I", "-o", "-W", "--include-dir"})
_PLAIN_OPTIONS = frozenset({"-s", "--silent", "--parallel", "--stream", "-q", "--quiet"})
_EVERY_WORKSPACE = frozenset({"-r", "--recursive", "-ws", "--workspaces"})
# The words that lead a task's name, for the runners that need no closer reading.
_RUNNERS: dict[tuple[str, ...], TaskKind] = {
    ("mise", "run"): "mise",
    ("mise", "r"): "mise",
    ("task",): "task",
    ("deno", "task"): "deno",
    ("composer", "run"): "composer",
    ("composer", "run-script"): "composer",
    ("poe",): "poe",
    ("pdm", "run"): "pdm",
    ("bun", "run"): "script",
}
_LIFECYCLE_SCRIPTS = frozenset({"test", "start", "stop"})
_BUILT_IN = re.compile(
    r"access|add|adduser|approve-builds|audit|autoclean|bin|bugs|cache|cat-\w+|check|ci|config|c"
    r"|completion|constraints|create|dedupe|deploy|deprecate|dist-tag|dlx|docs|doctor|env|exec"
    r"|explain|fetch|find-hash|generate-lock-entry|get|global|help|i|ignored-builds|import|info"
    r"|init|install(?:-test)?|it|la|licenses|link|list|ll|ln|login|logout|ls|m|multi|node|npm"
    r"|outdated|owner|pack|patch(?:-\w+)?|pkg|plugin|policies|prune|publish|rb|rebuild|recursive"
    r"|remove|repo|restart|rm|root|search|self-update|server|set|setup|stage|store|t|tag|team|un"
    r"|uninstall|unlink|unplug|unpublish|up|update|upgrade(?:-interactive)?|v?\d.*|versions?|view"
    r"|whoami|why|workspaces?"
)
# Their arguments are about to be made, are going away or lie on another machine.
_NO_EXISTING_PATHS = re.compile(
    r"mkdir|touch|rm|rmdir|mv|ln|tee|echo|printf|curl|wget|git|gh|docker|podman|kubectl|helm|ssh"
    r"|scp|rsync|aws|gcloud|gsutil|tar|zip|unzip|export|brew|ollama|openssl|test|\[|if"
)
_WRITES_NEXT = re.compile(r">+|-o|-O|--?(?:out|dest|target|report|log|save|write|cov-|junit)[\w-]*")
_CREATES = frozenset({"new", "init", "create", "generate", "add", "clone"})
_INTERPRETERS = frozenset({"python", "python3", "node", "bash", "sh", "tsx", "ruby", "-r"})


@dataclass(frozen=True)
class Call:
    kind: TaskKind
    name: str
    directory: str
    """Where `cd` or an option moved it, from where the line starts."""
    workspace: str | None = None
    may_be_program: bool = False
    """Some runners fall back on a dependency's program of that name."""


@dataclass(frozen=True)
class Argument:
    path: str
    directory: str
    is_run: bool


class Shell:
    """Follows `cd` from line to line of one code block."""

    def __init__(self) -> None:
        self._directory: str | None = ""
        self._created: set[str] = set()

    def read(self, line: str) -> Iterator[Call | Argument]:
        outer: list[str | None] = []
        words: list[str] = []
        line = re.sub(r"(?:^|\s)#.*", "", _PLACEHOLDER.sub("$_", line))
        for word in [*split_words(line), ";"]:
            if word not in _SEPARATORS:
                if words or not _PREFIX.fullmatch(word):
                    words.append(word)
                continue
            if words:
                yield from self._read_command(words)
            words = []
            if word == "(":
                outer.append(self._directory)
            elif word == ")" and outer:
                self._directory = outer.pop()

    def _read_command(self, words: list[str]) -> Iterator[Call | Argument]:
        program, *arguments = words
        if self._directory is None:
            return
        if program in ("cd", "pushd", "popd"):
            target = arguments[0] if arguments else "~"
            if re.fullmatch(r"[\w.][\w./@-]*", target):
                if not self._created:
                    yield Argument(target.rstrip("/") + "/", self._directory, is_run=False)
                self._directory = posixpath.join(self._directory, target)
            else:
                self._directory = None
            return
        if program == "git" and arguments[:1] == ["clone"]:
            self._directory = None  # What follows happens in another tree.
            return
        yield from _calls(program, arguments, self._directory)
        yield from self._arguments(words, self._directory)

    def _arguments(self, words: list[str], directory: str) -> Iterator[Argument]:
        creates = bool(_NO_EXISTING_PATHS.fullmatch(words[0]) or _CREATES.intersection(words[1:4]))
        for index, word in enumerate(words):
            previous = words[index - 1] if index else ""
            is_copy = words[0] == "cp" and index == len(words) - 1
            if index and (creates or is_copy or _WRITES_NEXT.fullmatch(previous)):
                self._created.add(posixpath.normpath(word))
            elif posixpath.normpath(word) not in self._created:
                is_run = previous in _INTERPRETERS or (not index and "/" in word)
                yield Argument(word, directory, is_run)


def split_words(line: str) -> list[str]:
    """Empty if a quote is left open. A backslash is kept, as it may be part of a Windows path."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        return []


def _calls(program: str, arguments: list[str], directory: str) -> Iterator[Call]:
    words = []
    for word in arguments:
        if word in ("--", "2") or word.startswith(("<", ">")):
            break
        words += word.split("=", 1) if word.startswith("--") else [word]
    if program in ("make", "gmake"):
        calls = _make_calls(words, directory)
    elif program == "just":
        # Only the first word is surely a recipe; the rest may be its arguments.
        calls = [Call("just", word, directory) for word in words if "=" not in word][:1]
    elif program in ("npm", "pnpm", "yarn"):
        calls = _script_calls(program, words, directory)
    else:
        calls = list(_runner_calls([program, *words], directory))
    yield from (call for call in calls if _TASK_NAME.fullmatch(call.name))


def _runner_calls(words: list[str], directory: str) -> Iterator[Call]:
    if words[:2] in (["uv", "run"], ["poetry", "run"]):
        words = words[2:]
    for lead, kind in _RUNNERS.items():
        if tuple(words[: len(lead)]) == lead and len(words) > len(lead):
            name = words[len(lead)]
            if lead[0] != "bun" or "." not in name:
                yield Call(kind, name, directory, may_be_program=lead[0] in ("bun", "pdm"))


def _make_calls(words: list[str], directory: str) -> list[Call]:
    names = []
    remaining = iter(words)
    for word in remaining:
        if word in _OTHER_FILE_OPTIONS:
            return []
        if word in _FOLDER_OPTIONS or word.startswith("-C"):
            folder = next(remaining, "") if word in _FOLDER_OPTIONS else word[2:]
            directory = posixpath.join(directory, folder)
        elif word in _MAKE_VALUE_OPTIONS:
            next(remaining, "")
        elif not word.startswith("-") and "=" not in word and not word.isdigit():
            if not _TASK_NAME.fullmatch(word):
                break
            names.append(word)
    return [Call("make", name, directory) for name in names]


def _script_calls(program: str, words: list[str], directory: str) -> list[Call]:
    workspace = None
    plain: list[str] = []
    remaining = iter(words)
    for word in remaining:
        has_name = bool(plain) and plain[-1] not in ("run", "run-script")
        if has_name and program != "npm":
            break
        if word in _FOLDER_OPTIONS:
            directory = posixpath.join(directory, next(remaining, ""))
        elif word in _EVERY_WORKSPACE or (program, word) == ("pnpm", "-w"):
            workspace = workspace or "*"
        elif word in ("--filter", "-F", "--workspace", "-w", "workspace") and not (
            word == "workspace" and program != "yarn"
        ):
            workspace = next(remaining, "*")
        elif word == "--if-present" or (
            word[:1] == "-" and not plain and word not in _PLAIN_OPTIONS
        ):
            return []
        elif not word.startswith("-"):
            plain.append(word)
    name = _script_name(program, plain)
    may_be_program = program == "yarn" or (program == "pnpm" and plain[:1] != ["run"])
    return [Call("script", name, directory, workspace, may_be_program)] if name else []


def _script_name(program: str, words: list[str]) -> str | None:
    first, second, *_ = *words, None, None
    if first in ("run", "run-script"):
        return None if second == "env" else second
    if first in _LIFECYCLE_SCRIPTS:
        return first
    return None if program == "npm" or _BUILT_IN.fullmatch(first or "") else first

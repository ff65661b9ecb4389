"""Make citations, and tell whether they still hold."""

import hashlib
import os
import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from memsieve.domain.citation import Citation
from memsieve.domain.errors import InvalidInputError
from memsieve.worktree import justfiles, makefiles, packages, runners
from memsieve.worktree.code import Code
from memsieve.worktree.files import Files, join, upwards
from memsieve.worktree.history import History
from memsieve.worktree.names import signs_of_life
from memsieve.worktree.removals import Removal, find_removals
from memsieve.worktree.shell import Call, Shell
from memsieve.worktree.tasks import Tasks


@dataclass(frozen=True)
class Runner:
    noun: str
    files: tuple[str, ...]
    """The usual name first."""
    read: Callable[[Files, str], Tasks | None]


def _table(noun: str, keys: str, *files: str) -> Runner:
    return Runner(noun, files, partial(runners.read_table, files, keys))


RUNNERS: dict[str, Runner] = {
    "make": Runner("target", makefiles.FILE_NAMES[::-1], makefiles.read_targets),
    "just": Runner("recipe", (*justfiles.FILE_NAMES, "Justfile"), justfiles.read_recipes),
    "script": Runner("script", (packages.FILE_NAME,), packages.read_scripts),
    "mise": Runner("task", ("mise.toml", ".mise.toml"), runners.read_mise),
    "task": Runner("task", runners.TASKFILES, runners.read_taskfile),
    "deno": _table("task", "tasks", "deno.json", "deno.jsonc"),
    "composer": _table("script", "scripts", "composer.json"),
    "poe": _table("task", "tool.poe.tasks", "pyproject.toml"),
    "pdm": _table("script", "tool.pdm.scripts", "pyproject.toml"),
}
_MOST_RENAMES = 3
_COMMAND = re.compile(r"(?:cd|g?make|just|npm|pnpm|yarn|bun|mise|task|deno|composer|poe|pdm)\s")
_FILE_AND_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})")


class WorkingTree:
    """A short-lived view of the files under a root. It caches what it reads."""

    def __init__(self, root: Path) -> None:
        self.files = Files(root)
        self.code = Code(self.files)
        self._removals: dict[Citation, Removal | None] = {}
        self._tasks: dict[tuple[str, str], Tasks | None] = {}

    def cite(self, spec: str, cwd: Path) -> Citation:
        """Cite `FILE`, `FILE:LINE` or a task, as typed in `cwd`."""
        spec = spec.strip()
        if not spec or "\0" in spec:
            raise InvalidInputError("A citation must name a file, a line or a command.")
        if _COMMAND.match(spec) and not os.access(cwd / spec, os.F_OK):
            return self._cite_command(spec, self._inside(cwd))
        position = None if os.access(cwd / spec, os.F_OK) else _FILE_AND_LINE.fullmatch(spec)
        path = self._inside(cwd / (position[1] if position else spec))
        if not path:
            raise InvalidInputError("Cannot cite the whole repository. Name a file in it.")
        if not self.files.exists(path):
            raise InvalidInputError(f"Cannot cite `{path}`: there is no such file.")
        return self._cite_line(path, int(position[2])) if position else Citation("file", path)

    def holds(self, citation: Citation) -> bool:
        """Whether it is where it was, or there is no telling. This is quick."""
        path = join("", citation.target if citation.kind in ("file", "line") else citation.folder)
        if path is None or citation.is_place or not self.files.is_folder(""):
            return True
        if citation.kind == "name":
            return self.code.holds(path, signs_of_life(citation.target))
        if citation.kind in RUNNERS:
            tasks = self.tasks(citation.kind, path)
            return tasks is not None and tasks.may_have(citation.target)
        if self.files.is_missing(path):
            return False
        text = self.files.text(path) if citation.kind == "line" else None
        return text is None or citation.digest in {*map(_digest, text.split("\n"))}

    def found_again(self, citation: Citation) -> Citation | None:
        """One that does not hold, as it would be if what it stands for has only moved."""
        if citation.kind == "name":
            found = self.code.witnesses(signs_of_life(citation.target))
            return next((replace(citation, folder=path) for path in found.values()), None)
        if citation.ending and (paths := self.files.ending_in(citation.ending)):
            return replace(citation, target=paths[0])
        is_left_out = self.files.is_missing(citation.target) and citation.kind in ("file", "line")
        return citation if is_left_out and self.files.is_checked_in(citation.target) else None

    def explain(self, citation: Citation) -> str:
        """A clause that says what is gone, and what git knows of how it went."""
        name = citation.target
        if citation.kind == "line" and not self.files.is_missing(name):
            return f"what was line {citation.line} of `{name}` has changed or is gone"
        removal = None if citation.is_aside else self.removal(citation)
        was_held = citation.was_held or removal is not None
        if runner := RUNNERS.get(citation.kind):
            what = f"{runner.noun} `{name}`"
            if tasks := self.tasks(citation.kind, citation.folder):
                clause = f"`{tasks.file}` {'no longer has the' if was_held else 'has no'} {what}"
            elif was_held:
                clause = f"`{self._task_file(citation)}`, which had the {what}, no longer exists"
            else:
                clause = f"there is no {runner.files[0]} with the {what}"
        elif citation.kind == "name":
            clause = f"`{name}` is no longer in the code"
        else:
            clause = f"`{name}` {'no longer exists' if was_held else 'does not exist'}"
        return f"{clause}: {removal}" if removal else clause

    def removal(self, citation: Citation) -> Removal | None:
        """It names a successor only if that is still there."""
        first = last = self.removals([citation])[0]
        for _ in range(_MOST_RENAMES):
            if not (first and last and last.successor):
                break
            kind = "file" if citation.kind == "line" else citation.kind
            citation = replace(citation, kind=kind, target=last.successor, ending="")
            if self.holds(citation) or self.found_again(citation):
                return replace(first, successor=last.successor)
            (last,) = self.removals([citation])
        return first and replace(first, successor="")

    def removals(self, citations: Iterable[Citation]) -> list[Removal | None]:
        """Asking for many at once is quicker."""
        keys = [Citation(each.kind, each.target, folder=each.folder) for each in citations]
        new = (key for key in keys if key not in self._removals)
        gone = {key: self._task_file(key) if key.kind in RUNNERS else "" for key in new}
        self._removals |= find_removals(self.history, gone)
        return [self._removals[key] for key in keys]

    def tasks(self, kind: str, folder: str) -> Tasks | None:
        """What the tool would find when started in the folder; None if it would find no file."""
        if (kind, folder) not in self._tasks:
            self._tasks[kind, folder] = RUNNERS[kind].read(self.files, folder)
        return self._tasks[kind, folder]

    def has_runner(self, kind: str) -> bool:
        return any(map(self.files.ending_in, RUNNERS[kind].files))

    def is_opaque(self, path: str) -> bool:
        """Git lists a link or a submodule, and nothing behind it."""
        return path in self._listed and self.files.is_checked_in(path)

    def tasks_for(self, call: Call, folder: str) -> list[Tasks]:
        """The task lists that a command typed in the folder reaches."""
        if call.workspace is not None:
            return [package.scripts for package in packages.select(self.workspaces, call.workspace)]
        directory = join(folder, call.directory)
        if directory is None or not self.files.is_folder(directory):
            return []
        tasks = self.tasks(call.kind, directory)
        return [tasks] if tasks else []

    @cached_property
    def workspaces(self) -> list[packages.Package]:
        return packages.all_packages(self.files)

    @cached_property
    def history(self) -> History:
        return History(self.files, self.code)

    @cached_property
    def suffixes(self) -> frozenset[str]:
        return frozenset(posixpath.splitext(path)[1] for path in self.files.listing) - {""}

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self.files.listing)

    def _task_file(self, citation: Citation) -> str:
        tasks = self.tasks(citation.kind, citation.folder)
        usual = posixpath.join(citation.folder, RUNNERS[citation.kind].files[0])
        return tasks.file if tasks else usual

    def _inside(self, path: Path) -> str:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.files.real_root):
            raise InvalidInputError(f"Cannot cite {path}: it is outside {self.files.root}.")
        return "/".join(real.relative_to(self.files.real_root).parts)

    def _cite_line(self, path: str, number: int) -> Citation:
        text = self.files.text(path)
        if text is None or "\0" in text:
            raise InvalidInputError(f"Cannot cite a line of `{path}`: it is not a text file.")
        lines = text.removesuffix("\n").split("\n")
        if not 1 <= number <= len(lines):
            raise InvalidInputError(
                f"Cannot cite line {number} of `{path}`: its lines run from 1 to {len(lines)}."
            )
        if not lines[number - 1].strip():
            raise InvalidInputError(f"Cannot cite line {number} of `{path}`: it is blank.")
        return Citation("line", path, number, _digest(lines[number - 1]))

    def _cite_command(self, spec: str, folder: str) -> Citation:
        calls = [found for found in Shell().read(spec) if isinstance(found, Call)]
        if len(calls) != 1:
            raise InvalidInputError(
                "Cannot cite that command: name one target, recipe or script of the project, as "
                "in `make test` or `npm run build`. A tool's built-in commands cannot be cited."
            )
        (call,) = calls
        if join(folder, call.directory) is None:
            raise InvalidInputError(f"Cannot cite that command: it leaves {self.files.root}.")
        reached = [tasks for up in upwards(folder) for tasks in self.tasks_for(call, up)]
        for tasks in reached:
            if tasks.may_have(call.name):
                return task_citation(call, tasks)
        cause = (
            f"`{reached[0].file}` has no such {RUNNERS[call.kind].noun}"
            if reached
            else f"there is no {RUNNERS[call.kind].files[0]} where it runs"
        )
        raise InvalidInputError(f"Cannot cite `{call.name}`: {cause}.")


def task_citation(call: Call, tasks: Tasks) -> Citation:
    # mise may keep its file in a folder of settings, below the one that it runs in.
    folder = re.sub(r"(?:^|/)(?:\.config|\.?mise)(?:/.*)?$", "", posixpath.dirname(tasks.file))
    return Citation(call.kind, call.name, folder=folder)


def _digest(line: str) -> str:
    return hashlib.sha256(" ".join(line.split()).encode()).hexdigest()[:16]

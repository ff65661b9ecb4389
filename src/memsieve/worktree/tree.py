"""Make citations, and tell whether they still hold."""

import hashlib
import os
import posixpath
import re
from functools import cached_property
from pathlib import Path

from memsieve.domain.citation import Citation
from memsieve.domain.errors import InvalidInputError
from memsieve.worktree import justfiles, makefiles, packages
from memsieve.worktree.files import Files, join, upwards
from memsieve.worktree.mentions import PathMention, find_mentions
from memsieve.worktree.shell import Call, Shell
from memsieve.worktree.tasks import FILES, NOUNS, TaskKind, Tasks

_COMMAND = re.compile(r"(?:cd|g?make|just|npm|pnpm|yarn)\s")
_FILE_AND_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})")
_READERS = {
    "make": makefiles.read_targets,
    "just": justfiles.read_recipes,
    "script": packages.read_scripts,
}
_MOST_IMPLIED_CITATIONS = 3


class WorkingTree:
    """A short-lived view of the files under a root. It caches what it reads."""

    def __init__(self, root: Path) -> None:
        self.files = Files(root)
        self._tasks: dict[tuple[TaskKind, str], Tasks | None] = {}
        self._line_digests: dict[str, frozenset[str]] = {}

    def cite(self, spec: str, cwd: Path) -> Citation:
        """Cite `FILE`, `FILE:LINE` or a make, just, npm, pnpm or yarn task, as typed in `cwd`."""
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

    def relied_on_by(self, text: str, folder: str = "") -> tuple[Citation, ...]:
        """A long list of paths is not withheld because one of them went."""
        citations = self.cited_by(text, folder)
        return tuple(citations) if len(citations) <= _MOST_IMPLIED_CITATIONS else ()

    def cited_by(self, text: str, folder: str = "") -> list[Citation]:
        """The tracked paths and the tasks that a text, written in `folder`, relies on now."""
        found = (
            self._tracked_path(target, folder)
            if isinstance(target := mention.target, PathMention)
            else self._defined_task(target, folder)
            for mention in find_mentions(text)
        )
        return list(dict.fromkeys(citation for citation in found if citation))

    def why_broken(self, citation: Citation) -> str | None:
        """A clause that says what is gone, or None if it holds or there is no telling."""
        if not self.files.is_folder(""):
            return None
        if citation.kind == "file" or citation.kind == "line":
            return self._why_file_broken(citation)
        if join("", citation.folder) is None:
            return None
        tasks = self.tasks(citation.kind, citation.folder)
        noun = NOUNS[citation.kind]
        if tasks is None:
            file = posixpath.join(citation.folder, FILES[citation.kind])
            return f"`{file}`, which had the {noun} `{citation.target}`, no longer exists"
        if tasks.may_have(citation.target):
            return None
        return f"`{tasks.file}` no longer has the {noun} `{citation.target}`"

    def tasks(self, kind: TaskKind, folder: str) -> Tasks | None:
        """What the tool would find when started in the folder; None if it would find no file."""
        if (kind, folder) not in self._tasks:
            self._tasks[kind, folder] = _READERS[kind](self.files, folder)
        return self._tasks[kind, folder]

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
                return _task_citation(call, tasks)
        cause = (
            f"`{reached[0].file}` has no such {NOUNS[call.kind]}"
            if reached
            else f"there is no {FILES[call.kind]} where it runs"
        )
        raise InvalidInputError(f"Cannot cite `{call.name}`: {cause}.")

    def _tracked_path(self, mention: PathMention, folder: str) -> Citation | None:
        # A plain word in a code span, such as `docs`, is more often a name than a folder.
        is_word = not re.search(r"[./]|file$", mention.path) and mention.setting != "link"
        for base in () if is_word else upwards(folder):
            path = join(base, posixpath.join(mention.directory, mention.path))
            if path and self.files.exists(path):
                return Citation("file", path) if path in self.files.tracked else None
        return None

    def _defined_task(self, call: Call, folder: str) -> Citation | None:
        for base in upwards(folder):
            defining = [tasks for tasks in self.tasks_for(call, base) if call.name in tasks.names]
            # A script run in many workspaces depends on none of them alone.
            if len(defining) == 1:
                return _task_citation(call, defining[0])
        return None

    def _why_file_broken(self, citation: Citation) -> str | None:
        path = join("", citation.target)
        if path is None:
            return None
        if self.files.is_missing(path):
            return f"`{path}` no longer exists"
        if citation.kind == "file" or (text := self.files.text(path)) is None:
            return None
        if path not in self._line_digests:
            self._line_digests[path] = frozenset(map(_digest, text.split("\n")))
        if citation.digest in self._line_digests[path]:
            return None
        return f"what was line {citation.line} of `{path}` has changed or is gone"


def _task_citation(call: Call, tasks: Tasks) -> Citation:
    return Citation(call.kind, call.name, folder=posixpath.dirname(tasks.file))


def _digest(line: str) -> str:
    return hashlib.sha256(" ".join(line.split()).encode()).hexdigest()[:16]

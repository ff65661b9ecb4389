"""Decide whether a path or command that a file mentions is surely dead."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from memsieve.check import path_shapes
from memsieve.worktree import WorkingTree, git, justfiles, makefiles, packages
from memsieve.worktree.files import join, upwards, with_folders
from memsieve.worktree.mentions import Mention, PathMention
from memsieve.worktree.shell import Call
from memsieve.worktree.tasks import FILES, NOUNS

_TASK_FILES = {
    "make": [name.lower() for name in makefiles.FILE_NAMES],
    "just": justfiles.FILE_NAMES,
    "script": [packages.FILE_NAME],
}
_MAKEFILE_GENERATORS = ("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.PL")
_LEADING_DOTS = re.compile(r"^(?:\.{0,2}/)+")
_STAND_IN_TASK = re.compile(r"target|recipe|script|command|task|name|[A-Z_]+|.*[_-]name")


class References:
    """Gives every mention the benefit of the doubt: a false alarm blocks someone's commit."""

    def __init__(self, root: Path) -> None:
        self._tree = WorkingTree(root)
        self._files = self._tree.files

    def why_dead(self, mention: Mention, folder: str) -> str | None:
        """A reason, if what a file in `folder` mentions is not there."""
        target = mention.target
        if isinstance(target, Call):
            return self._why_task_dead(target, folder, mention.in_prose)
        if self._is_dead_path(target, folder):
            return f"`{posixpath.join(target.directory, target.path)}` does not exist."
        return None

    def _is_dead_path(self, mention: PathMention, folder: str) -> bool:
        written = posixpath.join(mention.directory, mention.path)
        if mention.setting == "link":
            written = written.lstrip("/")
        places = [join(base, written) for base in upwards(folder)]
        if places[0] is None or not self._is_project_path(mention, folder):
            return False
        inside = [place for place in places if place is not None]
        if not all(map(self._files.is_missing, inside)) or any(map(self._is_beyond_sight, inside)):
            return False
        # A script often leaves out the `cd` back, so the path may also start afresh.
        if self._exists_elsewhere(mention.path):
            return False
        asked = [spelling for place in inside for spelling in (place, f"{place}/")]
        return not git.ignored_among(self._files.root, asked)

    def _is_project_path(self, mention: PathMention, folder: str) -> bool:
        path = _LEADING_DOTS.sub("", mention.path)
        if not path or not path_shapes.may_be_committed(path):
            return False
        if mention.directory and not self._has_folder(mention.directory, folder):
            return False
        is_file = path_shapes.has_file_extension(path)
        first, *rest = path.rstrip("/").split("/")
        is_anchored = self._has_folder(first, folder)
        if mention.setting == "link":
            return is_file or is_anchored or path.endswith("/")
        if not rest:
            if is_file:
                return mention.setting in ("run", "pointer")
            is_marked = path.endswith("/") and mention.setting != "prose"
            return is_marked and first in path_shapes.COMMON_FOLDERS
        if first in self._package_names and not is_anchored:
            return False
        is_anchored = is_anchored or first in path_shapes.COMMON_FOLDERS
        if is_file:
            is_import = mention.path.startswith(("./", "../")) and mention.setting == "code"
            return is_anchored or (mention.setting != "prose" and not is_import)
        return is_anchored and self._is_bare_path(mention, first, len(rest))

    @staticmethod
    def _is_bare_path(mention: PathMention, first: str, depth: int) -> bool:
        """With no extension, `tools/call` and `docs/fix-typo` are as likely a method or branch."""
        if mention.path.endswith("/"):
            return True
        if mention.setting == "prose" or first == "bin":
            return False
        return mention.setting == "run" or depth > 1 or first in path_shapes.CODE_FOLDERS

    def _has_folder(self, name: str, folder: str) -> bool:
        places = (join(base, name) for base in upwards(folder))
        return any(place is not None and self._files.is_folder(place) for place in places)

    def _is_beyond_sight(self, path: str) -> bool:
        """Inside a submodule that is not checked out, or behind a link."""
        return not self._listed.isdisjoint(upwards(posixpath.dirname(path)))

    def _exists_elsewhere(self, path: str) -> bool:
        """Under some subfolder, or as an import that leaves out or changes the extension."""
        path = posixpath.normpath(_LEADING_DOTS.sub("", path))
        spellings = {path, re.sub(r"\.([cm]?)js(x?)$", r".\1ts\2", path)}
        return any(
            f"/{known}".endswith(f"/{spelling}") and self._files.exists(real)
            for spelling in spellings
            for known, real in self._by_name.get(posixpath.basename(spelling), ())
        )

    @cached_property
    def _listed(self) -> frozenset[str]:
        return frozenset(self._files.listing)

    @cached_property
    def _by_name(self) -> dict[str, set[tuple[str, str]]]:
        """For each last segment: the spellings that end in it, with the path that each means."""
        index = defaultdict(set)
        for path in with_folders(self._listed):
            # Dropping the extension also makes `config.yml.example` vouch for `config.yml`.
            for known in (
                path,
                posixpath.splitext(path)[0],
                re.sub(r"\.(example|sample)", "", path),
            ):
                index[posixpath.basename(known)].add((known, path))
        return index

    @cached_property
    def _package_names(self) -> frozenset[str]:
        workspaces = self._tree.workspaces
        return frozenset(name for p in workspaces for name in (p.name, *p.dependencies))

    def _why_task_dead(self, call: Call, folder: str, in_prose: bool) -> str | None:
        if _STAND_IN_TASK.fullmatch(call.name) or path_shapes.is_placeholder(call.name):
            return None
        reached = [tasks for base in upwards(folder) for tasks in self._tree.tasks_for(call, base)]
        if call.directory or call.workspace:
            if not reached:
                return None
            # A script often leaves out the `cd` back.
            candidates = [*reached, self._tree.tasks(call.kind, "") if call.directory else None]
        else:
            candidates = [*reached, *(self._tree.tasks(call.kind, f) for f in self._folders(call))]
        if any(tasks and tasks.may_have(call.name) for tasks in candidates):
            return None
        if self._runs_anyway(call) or (in_prose and not self._reads_as_command(call)):
            return None
        noun, file = NOUNS[call.kind], FILES[call.kind]
        if len(reached) == 1:
            return f"`{reached[0].file}` has no {noun} `{call.name}`."
        return f"No {file} has the {noun} `{call.name}`."

    def _folders(self, call: Call) -> set[str]:
        return {
            posixpath.dirname(path)
            for path in self._listed
            if posixpath.basename(path).lower() in _TASK_FILES[call.kind]
        }

    def _reads_as_command(self, call: Call) -> bool:
        """In plain prose "just" is an adverb, and "with pnpm filters" names no script."""
        is_compound = bool(re.search(r"[:_-]", call.name))
        return bool(self._folders(call)) and (call.kind == "make" or is_compound)

    def _runs_anyway(self, call: Call) -> bool:
        if call.kind == "make":
            return any(name in self._by_name for name in _MAKEFILE_GENERATORS)
        if call.name == "start" and "server.js" in self._by_name:
            return True
        return call.may_be_program and packages.may_be_program(
            self._files, self._tree.workspaces, call.name
        )

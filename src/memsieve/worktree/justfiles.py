"""List a justfile's recipes by reading it."""

import posixpath
import re

from memsieve.worktree.files import Files, join, upwards
from memsieve.worktree.tasks import Tasks

FILE_NAMES = ("justfile", ".justfile")

_RECIPE = re.compile(r"^@?([A-Za-z_][\w-]*)(?:[ \t][^\n]*?)?:(?!=)", re.M)
_ASSIGNMENT = re.compile(r"^(?:export |set )?[\w-]+[ \t]*:=.*", re.M)
_ALIAS = re.compile(r"^alias\s+([\w-]+)\s*:=", re.M)
_MODULE = re.compile(r"^mod\??\s+([\w-]+)", re.M)
_IMPORT = re.compile(r"^import(\?)?\s+x?['\"](.+?)['\"]", re.M)
_FALLBACK = re.compile(r"^set\s+fallback\b(?!\s*:=\s*false)", re.M)


def read_recipes(files: Files, folder: str) -> Tasks | None:
    """The recipes of the nearest justfile at or above the folder; None if there is none."""
    for parent in upwards(folder):
        for name in files.names_in(parent):
            if name.lower() in FILE_NAMES:
                return _read(files, posixpath.join(parent, name))
    return None


def _read(files: Files, justfile: str) -> Tasks:
    names: set[str] = set()
    patterns: list[str] = []
    paths = [justfile]
    for path in paths:
        text = files.text(path)
        if text is None or _FALLBACK.search(text):
            patterns.append("*")
        text = (text or "").replace("\\\n", " ")
        modules = _MODULE.findall(text)
        names.update(_RECIPE.findall(_ASSIGNMENT.sub("", text)), _ALIAS.findall(text), modules)
        patterns += [f"{module}::*" for module in modules]
        for optional, name in _IMPORT.findall(text):
            imported = join(posixpath.dirname(path), name)
            if imported is None or name.startswith("~") or "$" in name:
                patterns.append("*")
            elif imported not in paths and not (optional and files.is_missing(imported)):
                paths.append(imported)
    return Tasks(justfile, frozenset(names), tuple(patterns))

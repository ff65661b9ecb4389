"""List the tasks of mise, Task, and the runners that keep theirs in one table."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any

from memsieve.worktree.files import Files, join, upwards
from memsieve.worktree.tasks import Tasks

TASKFILES = tuple(
    f"{stem}{dist}.{suffix}"
    for dist in ("", ".dist")
    for suffix in ("yml", "yaml")
    for stem in ("Taskfile", "taskfile")
)
MISE_FILE = re.compile(r"\.?mise(?:\.\w+)*\.toml")

_MISE_FOLDERS = ("", ".config", ".config/mise", ".config/mise/conf.d", ".mise", "mise")
_MISE_TASK_FOLDERS = (
    "mise-tasks",
    ".mise-tasks",
    ".mise/tasks",
    ".config/mise/tasks",
    "mise/tasks",
)
_MISE_HEADER = re.compile(r"^\W+mise\W+(?:alias|aliases|name)\s*=(.*)", re.I | re.M)
_MOST_DEPTH = 6


def read_table(names: tuple[str, ...], keys: str, files: Files, folder: str) -> Tasks | None:
    """The keys of a table in the nearest file that has one of those names."""
    if (path := _nearest(files, folder, names)) is None:
        return None
    document = _document(files, path)
    table = reduce(lambda part, key: _table(part.get(key)), keys.split("."), document or {})
    is_open = document is None or "include" in _table(_table(document.get("tool")).get("poe"))
    return Tasks(path, frozenset(table), ("*",) * is_open)


def read_taskfile(files: Files, folder: str) -> Tasks | None:
    path = _nearest(files, folder, TASKFILES)
    return _tasks(path, {*_in_taskfile(files, path, 0)}) if path else None


def read_mise(files: Files, folder: str) -> Tasks | None:
    """Those of the folder and of every folder above it."""
    names, sources = set[str](), []
    for parent in upwards(folder):
        included = [*_MISE_TASK_FOLDERS]
        for place in _MISE_FOLDERS:
            for name in files.names_in(posixpath.join(parent, place)):
                is_its_own = "mise" in place and name.endswith(".toml")
                if is_its_own or MISE_FILE.fullmatch(name):
                    sources.append(posixpath.join(parent, place, name))
                    config = _document(files, sources[-1])
                    names.update(["*"] if config is None else _with_aliases(config.get("tasks")))
                    included += _strings(_table((config or {}).get("task_config")).get("includes"))
        for each in included:
            if (path := join(parent, each)) is None or re.search(r"[:{*~]", each):
                names.add("*")
            elif files.exists(path):
                sources.append(path)
                names.update(_in_mise_source(files, path, ()))
    return _tasks(sources[0], names) if sources else None


def _in_mise_source(files: Files, path: str, parts: tuple[str, ...]) -> Iterator[str]:
    if files.is_folder(path):
        for name in files.names_in(path) if len(parts) < _MOST_DEPTH else ():
            yield from _in_mise_source(files, f"{path}/{name}", (*parts, name))
    elif path.endswith(".toml"):
        document = _document(files, path)
        yield from ["*"] if document is None else _with_aliases(document)
    else:
        name = ":".join(parts)
        yield from (name, posixpath.splitext(name)[0].removesuffix(":_default"))
        for header in _MISE_HEADER.findall(files.text(path) or ""):
            yield from re.findall(r"[\w:.-]+", header)


def _in_taskfile(files: Files, path: str | None, depth: int) -> Iterator[str]:
    if path and files.is_folder(path):
        path = next((p for name in TASKFILES if files.exists(p := f"{path}/{name}")), None)
    if not path or depth > _MOST_DEPTH or (document := _document(files, path)) is None:
        yield "*"
        return
    yield from _with_aliases(document.get("tasks"))
    for namespace, given in _table(document.get("includes")).items():
        options = _table(given) or {"taskfile": given}
        included = join(posixpath.dirname(path), str(options.get("taskfile")))
        names = list(_in_taskfile(files, included, depth + 1))
        for prefix in (namespace, *_strings(options.get("aliases"))):
            yield prefix
            yield from names if options.get("flatten") else (f"{prefix}:{each}" for each in names)


def _with_aliases(tasks: object) -> Iterator[str]:
    for name, task in _table(tasks).items():
        yield name
        yield from (
            each for key in ("alias", "aliases") for each in _strings(_table(task).get(key))
        )


def _tasks(path: str, names: set[str]) -> Tasks:
    patterns = {name for name in names if "*" in name}
    return Tasks(path, frozenset(names - patterns), tuple(patterns))


def _nearest(files: Files, folder: str, names: tuple[str, ...]) -> str | None:
    paths = (posixpath.join(parent, name) for parent in upwards(folder) for name in names)
    return next(filter(files.exists, paths), None)


def _document(files: Files, path: str) -> dict[str, Any] | None:
    """None if there is no telling what it says."""
    text = files.text(path)
    return None if text is None else _parsed(text, path.rpartition(".")[2])


@lru_cache(64)
def _parsed(text: str, suffix: str) -> dict[str, Any] | None:
    import yaml

    try:
        if suffix in ("yml", "yaml"):
            return _table(yaml.safe_load(text))
        return _table(tomllib.loads(text) if suffix == "toml" else json.loads(text))
    except (ValueError, RecursionError, yaml.YAMLError):
        return None


def _table(value: object) -> dict[str, Any]:
    return {str(key): each for key, each in value.items()} if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is str]

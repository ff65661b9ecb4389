"""Scripts, dependencies and workspaces, from package.json."""

import json
import posixpath
import re
from dataclasses import dataclass

from memsieve.worktree.files import Files, upwards
from memsieve.worktree.tasks import Tasks

FILE_NAME = "package.json"

_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
# Programs that are not named after the package that brings them.
_RENAMED_PROGRAMS = frozenset(
    {"tsc", "tsserver", "ng", "nuxi", "sb", "ncu", "cz", "run-s", "run-p", "attw", "lhci", "ncc"}
)


@dataclass(frozen=True)
class Package:
    folder: str
    name: str
    scripts: Tasks
    dependencies: frozenset[str]


def _read_package(files: Files, folder: str) -> Package | None:
    path = posixpath.join(folder, FILE_NAME)
    if files.is_missing(path):
        return None
    try:
        manifest = json.loads(files.text(path) or "")
    except (ValueError, RecursionError):
        manifest = None
    if not isinstance(manifest, dict):
        return Package(folder, "", Tasks(path, patterns=("*",)), frozenset())
    dependencies = (name for field in _DEPENDENCY_FIELDS for name in _keys(manifest.get(field)))
    return Package(
        folder,
        str(manifest.get("name", "")),
        Tasks(path, _keys(manifest.get("scripts"))),
        frozenset({*dependencies, *_keys(manifest.get("bin"))}),
    )


def _keys(value: object) -> frozenset[str]:
    return frozenset(value) if isinstance(value, dict) else frozenset()


def read_scripts(files: Files, folder: str) -> Tasks | None:
    """Of the nearest package at or above the folder; None if there is none."""
    found = (_read_package(files, parent) for parent in upwards(folder))
    return next((package.scripts for package in found if package), None)


def all_packages(files: Files) -> list[Package]:
    """Every package of the tree, shallowest first. Runs git."""
    folders = [posixpath.dirname(p) for p in files.listing if posixpath.basename(p) == FILE_NAME]
    return [p for folder in sorted(folders, key=len) if (p := _read_package(files, folder))]


def select(packages: list[Package], selector: str) -> list[Package]:
    """The workspaces that `--filter` or `--workspace` names; all, if it is a query."""
    if re.search(r"[*!{\[^<$]|\.\.\.", selector):
        return packages
    folder = posixpath.normpath(selector)
    exact = [each for each in packages if selector == each.name or folder == each.folder]
    return exact or [each for each in packages if each.name.endswith(f"/{selector}")]


def may_be_program(files: Files, packages: list[Package], name: str) -> bool:
    """Whether `pnpm NAME` or `yarn NAME` could run a dependency's program instead of a script."""
    if ":" in name:
        return False
    stem = name.partition("-")[0]
    return name in _RENAMED_PROGRAMS or any(
        files.exists(posixpath.join(package.folder, "node_modules/.bin", name))
        or any(_is_named_after(stem, dependency) for dependency in package.dependencies)
        for package in packages
    )


def _is_named_after(program: str, dependency: str) -> bool:
    scope, _, name = dependency.removeprefix("@").rpartition("/")
    is_its_name = program == name.partition("-")[0] != "test"
    return is_its_name or program in (scope, scope.removesuffix("s"))

"""A repository's settings for `check`. Options on the command line override them.

They go under `[check]` in `.memsieve.toml` at its root, or else under `[tool.memsieve.check]` in
`pyproject.toml`:

```toml
[check]
ignore = ["contradiction"]        # checks to leave out; or select = [...]
exclude = ["examples/"]           # files to pass over
include = [".claude/docs/*.md"]   # further files to read
ignore-names = ["src/gen/*"]      # dead names to accept
baseline = "ci/memsieve.json"     # in place of .memsieve-baseline.json
auto-memory = false               # leave out Claude Code's notes
```

In a pattern, `*` also matches a slash. A path covers all that is under it, and holds at any depth
unless it has a slash before its end.
"""

import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from memsieve.capture.formats.lines import read_text
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.findings import CHECKS

_TABLES = {".memsieve.toml": ("check",), "pyproject.toml": ("tool", "memsieve", "check")}


@dataclass(frozen=True)
class Options:
    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    fix: bool = False
    baseline: Path | bool = True
    write_baseline: bool = False
    auto_memory: bool | None = None

    def __post_init__(self) -> None:
        _checks(self.ignore)
        if self.select is not None and not _checks(self.select):
            raise InvalidInputError("No check is selected.")
        if self.write_baseline and self.baseline is False:
            raise InvalidInputError("A baseline cannot be both written and switched off.")


@dataclass(frozen=True)
class Settings:
    select: Sequence[str] = CHECKS
    ignore: Sequence[str] = ()
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    ignore_names: Sequence[str] = ()
    baseline: str = ""
    auto_memory: bool = True

    @property
    def checks(self) -> set[str]:
        return _checks(self.select) - _checks(self.ignore)

    def overridden_by(self, options: Options) -> "Settings":
        chosen = self.checks if options.select is None else _checks(options.select)
        auto_memory = self.auto_memory if options.auto_memory is None else options.auto_memory
        return replace(self, select=[*chosen], ignore=options.ignore, auto_memory=auto_memory)

    def ignores_name(self, name: str) -> bool:
        return any(name == each or fnmatchcase(name, each) for each in self.ignore_names)


def matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern covers all under a folder. With no slash before its end, it holds at any depth."""
    for pattern in patterns:
        start = "/" if "/" in pattern.rstrip("/") else "*/"
        whole = start + pattern.removeprefix("./").strip("/")
        spellings = (whole, whole.replace("/**/", "/"))
        if any(fnmatchcase(f"/{path}/", f"{each}/*") for each in spellings):
            return True
    return False


def read_settings(root: Path) -> Settings:
    for name, keys in _TABLES.items():
        if (root / name).is_file():
            try:
                if (table := _table(root / name, keys)) is not None:
                    return _validated(table, root)
            except (InvalidInputError, tomllib.TOMLDecodeError, RecursionError) as error:
                raise InvalidInputError(f"Bad settings in {root / name}: {error}") from None
    return Settings()


def _table(path: Path, keys: Sequence[str]) -> dict[str, Any] | None:
    # Someone else's broken pyproject.toml is no reason to stop.
    if keys[0] == "tool" and b"tool.memsieve" not in path.read_bytes():
        return None
    table: Any = tomllib.loads(read_text(path))
    for depth, key in enumerate(keys, 1):
        if key == "check" and (strays := sorted(table.keys() - {key})):
            raise InvalidInputError(f"`{strays[0]}` is not under [{'.'.join(keys)}].")
        if (table := table.get(key)) is None:
            return None
        if not isinstance(table, dict):
            raise InvalidInputError(f"`{'.'.join(keys[:depth])}` must be a table.")
    return dict(table)


def _validated(table: dict[str, Any], root: Path) -> Settings:
    defaults = {field.name.replace("_", "-"): field.default for field in fields(Settings)}
    for key, value in table.items():
        if key not in defaults:
            raise InvalidInputError(f"`{key}` is not one of {', '.join(defaults)}.")
        if isinstance(defaults[key], tuple):
            if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
                raise InvalidInputError(f"`{key}` must be a list of strings.")
        elif type(value) is not type(defaults[key]):
            wanted = "a path" if key == "baseline" else "true or false"
            raise InvalidInputError(f"`{key}` must be {wanted}.")
    settings = Settings(**{key.replace("-", "_"): value for key, value in table.items()})
    if not settings.checks:
        raise InvalidInputError("no check is left to run.")
    if "\0" in settings.baseline or not (root / settings.baseline).resolve().is_relative_to(root):
        raise InvalidInputError("`baseline` must lie inside the repository.")
    return settings


def _checks(names: Sequence[str]) -> set[str]:
    listed = names if isinstance(names, str) else ",".join(names)
    checks = set(listed.replace(",", " ").split())
    if unknown := sorted(checks.difference(CHECKS)):
        raise InvalidInputError(f"`{unknown[0]}` is not a check. They are {', '.join(CHECKS)}.")
    return checks

"""Finds catalog files, tells their formats from their content, and reads each source."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from memsieve.domain.catalog import Extract
from memsieve.domain.errors import InvalidInputError
from memsieve.impact.readers import datahub, dbt, openlineage
from memsieve.impact.readers.documents import Node, read_values

Progress = Callable[[str, int, int], None]

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_NOT_SEARCHED = ("dbt_packages", "dbt_modules", "node_modules", "venv", "__MACOSX")
_DBT_BY_PRODUCTS = ("graph_summary.json", "semantic_manifest.json", "perf_info.json")
_NOT_A_CATALOG = "it is not a dbt manifest, a DataHub MCP or MCE file, or OpenLineage events"


class CatalogFiles:
    def __init__(self, paths: Sequence[Path], progress: Progress | None) -> None:
        """Reads them, and raises if nothing at all can be read."""
        self.extracts: list[tuple[Path, Extract]] = []
        self.problems: list[str] = []
        self.skipped: list[str] = []
        self._opened: set[str] = set()
        self._manifests: dict[Path, Node] = {}
        self._catalogs: dict[Path, Node] = {}
        self._entities: dict[Path, datahub.Entities] = {}
        self._refused: set[Path] = set()
        for path in dict.fromkeys(paths):
            is_folder = os.path.isdir(path)  # noqa: PTH112  (`Path.is_dir` raises on a long name)
            for file in _files_in(path) if is_folder else [path]:
                self._open(file, was_named=not is_folder)
        self._read_projects(progress or (lambda *_: None))
        self._read_datahub()
        if not self.extracts:
            causes = self.problems or self.skipped
            where = ", ".join(map(str, paths)) or "no path"
            raise InvalidInputError("; ".join(causes[:5]) or f"no catalog files in {where}")

    def _open(self, path: Path, *, was_named: bool) -> None:
        if _origin(path) in self._opened:
            return
        self._opened.add(_origin(path))
        with self._refusing(path):
            if cause := self._sort(path, read_values(path)):
                (self.problems if was_named else self.skipped).append(f"{path}: {cause}")

    def _read_datahub(self) -> None:
        names: dict[str, str] = {}
        for path, entities in self._entities.items():
            with self._refusing(path):
                names |= datahub.display_names(entities.aspects)
        for path, entities in self._entities.items():
            with self._refusing(path):
                if path not in self._refused:
                    extract = datahub.read_datahub(_origin(path), entities, names)
                    self.extracts.append((path, extract))

    def _sort(self, path: Path, values: list[Any]) -> str | None:
        """Says why, if it is none of ours."""
        first = Node(values[0])
        kind = dbt.artefact_kind(first)
        if kind in ("manifest", "catalog"):
            (self._manifests if kind == "manifest" else self._catalogs)[path] = first
            return None
        if "events" in first and isinstance(first["events"].value, list):
            values = [first["events"].value]
        records = [Node(r) for v in values for r in (v if isinstance(v, list) else [v])]
        if any(map(datahub.is_record, records[:1])):
            self._entities[path] = datahub.gather(records)
        elif any(map(openlineage.is_event, records[:1])):
            extract = openlineage.read_openlineage(_origin(path), records)
            self.extracts.append((path, extract))
        elif path.name in _DBT_BY_PRODUCTS:
            return "it is dbt's by-product; import manifest.json"
        elif "columnLineage" in first:
            return "it is a bare OpenLineage facet, and names no dataset; import the whole event"
        elif "files" in first and "version" in first:
            return "it is the index of a DataHub data pack; import the files that it lists"
        else:
            return f"it is dbt's {kind}; import manifest.json" if kind else _NOT_A_CATALOG
        return None

    def _read_projects(self, progress: Progress) -> None:
        if len(self._manifests) == len(self._catalogs) == 1:
            pairs = dict(zip(self._manifests, self._catalogs, strict=True))
        else:
            for catalog in list(self._catalogs):
                self._open_sibling(catalog, "catalog", "manifest")
            pairs = {m: self._open_sibling(m, "manifest", "catalog") for m in list(self._manifests)}
        for path, catalog in pairs.items():
            with self._refusing(path):
                if catalog in self._refused:
                    raise InvalidInputError(f"it goes with {catalog.name}, which was refused")
                built = self._catalogs.get(catalog, Node(None))
                extract = dbt.read_dbt(self._manifests[path], built, partial(progress, str(path)))
                self.extracts.append((path, extract))
        self.problems += [
            f"{path}: it is dbt's catalog, and has no lineage; import it with its manifest.json"
            for path in self._catalogs
            if path not in pairs.values()
        ]

    def _open_sibling(self, path: Path, own: str, other: str) -> Path:
        name = path.name.replace(own, other) if own in path.name else f"{other}.json"
        if (sibling := path.with_name(name)).is_file():
            self._open(sibling, was_named=False)
        return sibling

    @contextmanager
    def _refusing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (InvalidInputError, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            self.problems.append(f"{path}: {cause}")
            self._refused.add(path)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(f for f in folders if f not in _NOT_SEARCHED and not f.startswith("."))
        names = (name for name in sorted(files) if not name.startswith("."))
        yield from (Path(parent, name) for name in names if name.lower().endswith(_SUFFIXES))


def _origin(path: Path) -> str:
    return f"file {os.path.realpath(path)}"

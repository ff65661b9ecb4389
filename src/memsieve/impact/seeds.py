"""The columns of an edited seed. A manifest has only its checksum, and the warehouse its past."""

import csv
from pathlib import Path

from memsieve.domain.catalog import Extract, Selection
from memsieve.domain.errors import InvalidInputError
from memsieve.text.decoding import decode


def read_edited_seeds(builds: tuple[Extract, Extract], places: tuple[Path, Path]) -> None:
    """From the project round each build. One that cannot be had for both stays `unread`."""
    before, after = builds
    for seed in before.seeds.keys() & after.seeds.keys():
        if before.unread[seed] == after.unread[seed]:
            continue
        sides = list(zip(builds, places, strict=True))
        old, new = (_file(place, build.seeds[seed][0]) for build, place in sides)
        if not (old and new) or old.samefile(new):
            continue
        headers = _header(old, before.seeds[seed][1]), _header(new, after.seeds[seed][1])
        for build, names in zip(builds, headers, strict=True) if all(headers) else ():
            none = frozenset[str]()
            build.selected[seed] = Selection(names, True, none, True, none, none, none, {})
            del build.unread[seed]


def _file(place: Path, name: str) -> Path | None:
    """`place` is the project, its `target` folder, or the manifest in that."""
    place = place.resolve()
    for project in (place, *place.parents[:2]):
        if (project / "dbt_project.yml").is_file():
            file = (project / name).resolve()
            is_seed = file.suffix == ".csv" and file.is_relative_to(project) and file.is_file()
            return file if is_seed else None
    return None


def _header(file: Path, delimiter: str) -> tuple[str, ...]:
    try:
        with file.open("rb") as opened:
            return tuple(next(csv.reader([decode(opened.readline())], delimiter=delimiter)))
    except (OSError, InvalidInputError, csv.Error, TypeError):
        return ()

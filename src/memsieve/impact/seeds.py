"""The columns of an edited seed. A manifest has only its checksum, and the warehouse its past."""

import csv
from pathlib import Path

from memsieve.domain.catalog import Extract, Selection
from memsieve.domain.errors import InvalidInputError
from memsieve.text.decoding import decode


def read_edited_seeds(before: Extract, after: Extract, old_place: Path, new_place: Path) -> None:
    """From the project round each build. One that cannot be had for both stays `unread`."""
    for seed in before.seeds.keys() & after.seeds.keys():
        if before.unread[seed] == after.unread[seed]:
            continue
        (old_name, old_delimiter), (new_name, new_delimiter) = before.seeds[seed], after.seeds[seed]
        old, new = _file(old_place, old_name), _file(new_place, new_name)
        if not (old and new) or old.samefile(new):
            continue
        had, has = _header(old, old_delimiter), _header(new, new_delimiter)
        if had and has:
            before.selected[seed], after.selected[seed] = _listing(had), _listing(has)
            del before.unread[seed], after.unread[seed]


def _listing(names: tuple[str, ...]) -> Selection:
    none = frozenset[str]()
    return Selection(
        names=names,
        complete=True,
        beside_star=none,
        lines_up=True,
        stars=none,
        left_out=none,
        strangers=none,
        casts={},
    )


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

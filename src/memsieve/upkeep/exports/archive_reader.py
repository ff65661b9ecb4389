"""Reads a Memsieve export line by line, and notices what is missing from it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from memsieve.capture.formats.json_rows import read_json
from memsieve.capture.formats.recognition import EXPORT_MARK
from memsieve.capture.formats.rows import Row
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.fields import UNSTORABLE
from memsieve.upkeep.exports import archive
from memsieve.upkeep.exports.admin_lines import AdminLine

Content = archive.RevisionLine | archive.SessionLine | archive.EventLine | archive.MemoryLine

_MODELS: dict[str, type[archive.Line]] = {
    model.model_fields["type"].default: model
    for model in (*get_args(Content), *get_args(AdminLine), archive.End)
}
_CUT_SHORT = (
    "the export is cut short (truncated). What came before was restored, "
    "but the memories that replaced it, and what keeps erased text out, may be missing"
)


def read_archive(path: Path) -> Iterator[tuple[Row, archive.Line | None]]:
    """A row with a problem comes with None. Exports may follow each other in one file."""
    row = None
    count: int | None = None
    for number, row in enumerate(read_json(path)):
        if number == 0 or row.fields.get("type") == EXPORT_MARK:
            if count is not None:
                yield replace(row, problem=_CUT_SHORT), None
            yield row, _start(path, row)
            count = 0
            continue
        read, line = _read(row)
        if not isinstance(line, archive.End):
            count = (count or 0) + 1
            yield read, line
            continue
        if line.lines > (count or 0):
            missing = f"the export had {line.lines} lines, and only {count or 0} are here"
            yield replace(row, problem=missing), None
        count = None
    if row is None:
        raise InvalidInputError(f"{path} is empty")
    if count is not None:
        yield replace(row, problem=_CUT_SHORT), None


def _read(row: Row) -> tuple[Row, archive.Line | None]:
    if row.problem:
        return row, None
    if (model := _MODELS.get(str(row.fields.get("type")))) is None:
        return replace(row, problem="is of a type that this Memsieve does not know"), None
    try:
        line = model.of(**row.fields)
    except InvalidInputError as error:
        return replace(row, problem=str(error)), None
    if isinstance(line, AdminLine) and any(map(UNSTORABLE.search, archive.texts_in(row.fields))):
        return replace(row, problem="holds a character that cannot be stored"), None
    return row, line


def _start(path: Path, row: Row) -> archive.Start:
    try:
        if row.fields.get("type") != EXPORT_MARK:
            raise InvalidInputError(
                f"{row.problem or 'is something else'}, where a Memsieve export starts with "
                f'{{"type":"{EXPORT_MARK}",...}}'
            )
        if str(row.fields.get("version")) not in map(str, range(1, archive.VERSION + 1)):
            raise InvalidInputError(
                f"this Memsieve reads exports up to version {archive.VERSION}; upgrade Memsieve"
            )
        return archive.Start.of(**row.fields)
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}, line {row.line}: {error}") from None

"""Streams the rows of CSV and TSV, whatever the delimiter and whatever stands above the header."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from memsieve.capture.formats.columns import are_all_known, column_for, has_text_or_person
from memsieve.capture.formats.lines import MAX_LINE_CHARS, Line, read_head, read_lines
from memsieve.capture.formats.rows import Row, plain_name
from memsieve.domain.errors import InvalidInputError
from memsieve.worktree.instructions.merges import is_marker

_DELIMITERS = (",", ";", "\t", "|")
_NO_DELIMITER = "\x1f"
_SAMPLE_LINES = 60
_LONGEST_LABEL = 80
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_SELF_CHECKING = ("kind", "created_at", "updated_at", "expires_at", "verified", "trust_score")
_SENTENCE_ENDS = (".", "!", "?", "。")
_IDENTIFIER = re.compile(r"(?=.*[\d@_])(?=.*[^\W\d])\S*\w")
_THOUSANDS = re.compile(r"\A.{0,3}\d,\d{3},? [^\W\d]")
_DATUM = re.compile(r"\S+@\S+\.\S+|[-+]?\d[\d\s.,:/TZ+-]{4,}|\d{1,3}|#.{12,}")


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    names: tuple[str, ...]

    @property
    def is_familiar(self) -> bool:
        return has_text_or_person(self.names)


@dataclass(frozen=True, slots=True)
class _Cells:
    first: Line
    last: Line
    values: list[str]
    problem: str | None = None

    @property
    def filled(self) -> int:
        return sum(map(bool, self.values))


def find_header(path: Path) -> Header | None:
    texts = read_head(path).split("\n")[:_SAMPLE_LINES]
    sample = [Line(number, text, 0, True) for number, text in enumerate(texts, start=1)]
    found = [each for delimiter in _DELIMITERS if (each := _header_with(delimiter, sample))]
    best = max(found, key=lambda each: (each.is_familiar, len(each.names)), default=None)
    if best is None or not best.is_familiar:
        for cells in islice(_split(sample, _NO_DELIMITER), 1 if best else None):
            if column_for("text", cells.values):
                return Header(cells.first.number, _NO_DELIMITER, tuple(cells.values))
    return best


def read_table(path: Path, header: Header) -> Iterator[Row]:
    lines = (line for line in read_lines(path) if line.number >= header.line)
    rows = _split(lines, header.delimiter)
    top = next(rows)
    if top.problem:
        raise InvalidInputError(f"{path}, line {header.line}: {top.problem}")
    names = _distinct(top.values)
    width = max(number for number, name in enumerate(top.values, start=1) if name)
    splits = _Splits(top, header.delimiter)
    for cells in rows:
        problem = cells.problem or _misfit(cells, width, len(names)) or splits.doubt(cells)
        if problem or (cells.filled and cells.values != top.values):
            fields = dict.fromkeys(names, "") | dict(zip(names, cells.values, strict=False))
            yield Row(cells.first.number, cells.last.end, fields, problem)


class _Splits:
    """Tells where an unquoted delimiter may be a text's own punctuation, though the cells fit."""

    def __init__(self, top: _Cells, delimiter: str) -> None:
        self._names, self._delimiter = top.values, delimiter
        self._is_spaced = f"{delimiter} " in top.first.text
        text = column_for("text", self._names)
        checked = {column_for(meaning, self._names) for meaning in _SELF_CHECKING}
        owners = {column_for(meaning, self._names) for meaning in ("person", "agents", "scope")}
        self._prose = {name for name in self._names if not are_all_known([name])}
        self._prose.add(column_for("evidence", self._names) or "")
        self._borders = [
            number
            for number, (left, right) in enumerate(pairwise(self._names))
            if delimiter != "\t"
            and right not in checked
            and (left == text or (left in self._prose and right in owners))
        ]

    def doubt(self, cells: _Cells) -> str | None:
        for number in self._borders:
            left, right = [*cells.values[number : number + 2], "", ""][:2]
            if right and self._runs_on(cells, left, right, self._names[number + 1]):
                return (
                    f"its {self._names[number]!r} seems to run on into {self._names[number + 1]!r};"
                    " put quotes round that cell to show where it ends"
                )
        return None

    def _runs_on(self, cells: _Cells, left: str, right: str, column: str) -> bool:
        border = (
            rf"{re.escape(left[-20:])}\s*{re.escape(self._delimiter)}(\s*){re.escape(right[:20])}"
        )
        unquoted = re.search(border, cells.first.text) or re.search(border, cells.last.text)
        if not unquoted or left.endswith(_SENTENCE_ENDS):
            return False
        if unquoted[1] and not self._is_spaced:
            return not _IDENTIFIER.fullmatch(right)
        if _THOUSANDS.search(f"{left[-4:]}{self._delimiter}{right}"):
            return True
        return (
            column not in self._prose and right.endswith(_SENTENCE_ENDS) and not right[0].isupper()
        )


def _misfit(cells: _Cells, named: int, width: int) -> str | None:
    count = len(cells.values)
    if is_marker(cells.first.text) or cells.values == ["======="]:
        return "is a merge conflict marker"
    if any(cells.values[named:]):
        return f"has {count} cells under a header of {named}; quote cells that hold the delimiter"
    if cells.filled and count < named and (count == 1 or not cells.last.is_complete):
        return f"has {count} of the header's {width} cells, so it is cut short or not a row"
    if cells.values and _TOTAL.fullmatch(cells.values[0]) and cells.filled < named:
        return "is a row of totals"
    return None


def _header_with(delimiter: str, sample: list[Line]) -> Header | None:
    rows = [cells for cells in _split(sample, delimiter) if cells.filled > 1]
    if not rows:
        return None
    usual = Counter(cells.filled for cells in rows).most_common(1)[0][0]
    labelled = [cells for cells in rows if all(map(_is_label, cells.values))]
    headers = [Header(cells.first.number, delimiter, tuple(cells.values)) for cells in labelled]
    # A title may stand above the header, and no row of data can.
    data_starts = min(
        (c.first.number for c in rows if c.filled >= usual and c not in labelled and c != rows[0]),
        default=_SAMPLE_LINES,
    )
    for cells, header in zip(labelled, headers, strict=True):
        is_wide = cells.filled >= usual
        if header.is_familiar and (cells is rows[0] or (is_wide and header.line < data_starts)):
            return header
    wide = next(cells for cells in rows if cells.filled >= usual)
    return next((header for header in headers if header.line == wide.first.number), None)


def _is_label(cell: str) -> bool:
    return len(cell) <= _LONGEST_LABEL and not _DATUM.fullmatch(cell)


def _distinct(names: list[str]) -> list[str]:
    seen = Counter[str]()
    distinct = []
    for number, written in enumerate(names, start=1):
        name = " ".join(written.split()) or f"column {number}"
        seen[plain_name(name)] += 1
        distinct.append(name if seen[plain_name(name)] == 1 else f"{name} {number}")
    return distinct


def _split(lines: Iterable[Line], delimiter: str) -> Iterator[_Cells]:
    """A quote that is never closed spoils its own line, not those that it would swallow."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    source = iter(lines)
    again: deque[Line] = deque()
    taken: list[Line] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, None):
            taken.append(line)
            yield f"{line.text}\n"

    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            values = next(reader, None)
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            yield _Cells(taken[0], taken[0], [], "has a quote that is not closed or not doubled")
            continue
        if values is None:
            return
        problem = next((line.problem for line in taken if line.problem), None)
        yield _Cells(taken[0], taken[-1], [value.strip() for value in values], problem)

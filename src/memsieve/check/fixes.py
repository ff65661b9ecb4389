"""Put new names in place of dead ones, and change nothing else in the file."""

import difflib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from memsieve.check.sources import Source
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.findings import Finding
from memsieve.files import write_atomically
from memsieve.text.decoding import encoding_of

_LINE_END = re.compile(r"(\r\n|\r|\n)")
_LINE = re.compile(r".*\n|.+")


def fixable(findings: Sequence[Finding], masked: str) -> list[Finding]:
    """Those whose name stands where they say, clear of secrets and of each other."""
    lines = masked.split("\n")
    chosen, free_from = [], (0, 0)
    for finding in sorted(findings, key=lambda finding: (finding.line, finding.column or 0)):
        name, column, new = finding.name, finding.column, finding.replacement
        if not (name and column and new and new.isprintable()):
            continue
        is_there = lines[finding.line - 1].startswith(name, column - 1)
        if is_there and (finding.line, column) >= free_from:
            chosen.append(finding)
            free_from = (finding.line, column + len(name))
    return chosen


def diff(name: str, text: str, fixes: Sequence[Finding]) -> str:
    before, after = _LINE.findall(text), _LINE.findall(_edited(text, fixes))
    names = (name, name) if Path(name).is_absolute() else (f"a/{name}", f"b/{name}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(before, after, *names)
    )


def apply(source: Source, fixes: Sequence[Finding]) -> None:
    """Raises InvalidInputError, worded to follow "not fixed:", and then has changed nothing."""
    path = source.path.resolve()
    try:
        data = path.read_bytes()
        encoding = encoding_of(data)
        whole = data.decode(encoding)
        text = whole.lstrip("\ufeff")
        if _LINE_END.sub("\n", text) != source.written:
            raise InvalidInputError("it changed while it was being checked")
        if not os.access(path, os.W_OK):
            raise InvalidInputError("it is read-only")
        mark = whole[: len(whole) - len(text)]
        write_atomically(path, (mark + _edited(text, fixes)).encode(encoding), keep_access=True)
    except UnicodeError:
        raise InvalidInputError("its encoding cannot hold the new name") from None
    except OSError as error:
        raise InvalidInputError(str(error.strerror)) from None


def _edited(text: str, fixes: Sequence[Finding]) -> str:
    lines_and_ends = _LINE_END.split(text)
    for fix in reversed(fixes):
        index, start = 2 * (fix.line - 1), (fix.column or 1) - 1
        line = lines_and_ends[index]
        rest = line[start + len(fix.name or "") :]
        lines_and_ends[index] = f"{line[:start]}{fix.replacement}{rest}"
    return "".join(lines_and_ends)

"""Looks for many byte strings in one pass: a person may have hundreds of identifiers."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ahocorasick_rs import BytesAhoCorasick

_BLOCK_BYTES = 2**24


class Needles:
    def __init__(self, needles: Iterable[bytes]) -> None:
        self.all = frozenset(needles)
        self._listed = sorted(self.all - {b""})
        self._matches = BytesAhoCorasick(self._listed).find_matches_as_indexes

    def any_in(self, data: bytes) -> bool:
        return b"" in self.all or bool(self._matches(data))

    def found_in(self, data: bytes) -> set[bytes]:
        return {self._listed[index] for index, _, _ in self._matches(data, overlapping=True)}

    def found_in_stream(self, file: BinaryIO) -> set[bytes]:
        """In any ASCII case, for needles in lower case."""
        found, window, overlap = set[bytes](), b"", max(map(len, self._listed), default=1)
        while block := file.read(_BLOCK_BYTES):
            window = window[-overlap:] + block.lower()
            found |= self.found_in(window)
        return found

    def may_be_in_file(self, path: Path) -> bool:
        """A file that cannot be read is not known to be clean."""
        try:
            if not path.is_file():
                return False
            with path.open("rb") as file:
                return bool(self.found_in_stream(file))
        except OSError as error:
            return not isinstance(error, FileNotFoundError)

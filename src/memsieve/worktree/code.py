"""Looks for many names in a repository's code, in one pass."""

import hashlib
import os
import re
from collections.abc import Collection, Iterable, Iterator

from ahocorasick_rs import BytesAhoCorasick

from memsieve.worktree import git
from memsieve.worktree.files import Files

# Prose goes on naming what has gone, and so do transcripts and our own settings and baseline.
_NOT_CODE = re.compile(
    r"\.(?:md[xc]?|markdown|rst|adoc|jsonl|\w+rules)$|(?<!cmakelists)(?<!requirements)\.txt$"
    r"|(?:^|/)(?:changelog|changes|history|news)$|(?:^|/)\.?memsieve[^/]*\.(?:toml|json)$",
    re.I,
)
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
_SNIFFED_BYTES = 8_000
_MOST_WASTED_MATCHES = 2_000


class Code:
    """The files of the working tree that git does not ignore. A file's own name is part of it."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._witnesses: dict[str, str] = {}
        self.blobs: set[str] = set()
        """Git's ids for the contents read so far, which history need not search again."""

    def holds(self, path: str, names: Collection[str]) -> bool:
        content = self._files.content(path)
        if content is None:
            return False
        text = _searched(path, content)
        return any(
            _is_whole(text, found.start(), found.end())
            for name in names
            for found in re.finditer(re.escape(name.encode()), text)
        )

    def witnesses(self, names: Collection[str]) -> dict[str, str]:
        """For each name that is there, a file that holds it."""
        new = {name for name in names if name not in self._witnesses}
        self._witnesses |= dict.fromkeys(new, "")
        self._witnesses.update(occurrences(new, self._contents(), first_only=True))
        return {name: self._witnesses[name] for name in names if self._witnesses[name]}

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        files = self._files
        for path in sorted(files.listing, key=lambda path: "test" in path):
            if (content := files.content(path)) is not None:
                if is_code(path):
                    self.blobs.add(_blob_id(content))
                yield path, content
        left_out = {blob: path for path, blob in files.sparse.items()}
        yield from ((left_out[blob], data) for blob, data in git.read_blobs(files.root, left_out))


def is_code(path: str) -> bool:
    return not _NOT_CODE.search(path)


def occurrences(
    names: Collection[str], contents: Iterable[tuple[str, bytes]], *, first_only: bool = False
) -> Iterator[tuple[str, str]]:
    """Each name, with each path whose content holds it as a whole word.

    Searching them all is for history, where a method that was only ever called is a library's.
    """
    counts = _is_whole if first_only else _is_own
    wanted, listed, wasted = set(names), [*names], 0
    if not wanted:
        return
    searcher = BytesAhoCorasick([name.encode() for name in listed])
    for path, content in contents:
        text = _searched(path, content)
        matches = searcher.find_matches_as_indexes(text, overlapping=True)
        found = {listed[n] for n, start, stop in matches if counts(text, start, stop)} & wanted
        yield from ((name, path) for name in sorted(found))
        if first_only:
            wanted -= found
            if not wanted:
                return
            wasted += len(matches)
            if wasted > _MOST_WASTED_MATCHES and len(wanted) < len(listed):
                listed, wasted = [*wanted], 0
                searcher = BytesAhoCorasick([name.encode() for name in listed])


def _searched(path: str, content: bytes) -> bytes:
    is_searched = is_code(path) and b"\0" not in content[:_SNIFFED_BYTES]
    return b"\n%b\n%b\n" % (os.fsencode(path), content if is_searched else b"")


def _is_whole(text: bytes, start: int, stop: int) -> bool:
    return not any(text[n - 1] in _WORD_BYTES and text[n] in _WORD_BYTES for n in (start, stop))


def _is_own(text: bytes, start: int, stop: int) -> bool:
    is_called = text[start - 1 : start] + text[stop : stop + 1] == b".("
    return _is_whole(text, start, stop) and (not is_called or text.endswith(b"self.", 0, start))


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()

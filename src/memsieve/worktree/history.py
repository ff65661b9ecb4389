"""When a line was written, and what the repository held then."""

import hashlib
import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import cached_property

from memsieve.worktree import git
from memsieve.worktree.code import Code, is_code, occurrences
from memsieve.worktree.files import Files
from memsieve.worktree.memo import Memo

Question = tuple[str, str]
"""A commit and a name. One that starts with `/` is a whole path, and with `*/` a path's end."""

_MOST_HOLDERS = 40
_STEPS_BACK = (1, 5, 25, 125)
_FEW_MISSING = 100
# Lines move between these, as when CLAUDE.md becomes a link to AGENTS.md.
_USUAL_FILES = ("CLAUDE.md", "AGENTS.md")


class History:
    def __init__(self, files: Files, code: Code) -> None:
        self._files, self._code = files, code
        self.memo = Memo(git.folder_of(files.root), "history")
        self._has_failed = False
        self._answers: dict[tuple[str, ...], str] = {}

    def ask(self, *arguments: str) -> str:
        """Empty if git cannot tell."""
        if arguments not in self._answers:
            answer = git.git(self._files.root, "--literal-pathspecs", *arguments)
            self._answers[arguments] = os.fsdecode(answer or b"")
        return self._answers[arguments]

    @cached_property
    def head(self) -> str:
        return self.ask("rev-parse", "--verify", "-q", "HEAD").strip()

    @cached_property
    def is_short(self) -> bool:
        """Too short to show that the repository never held something."""
        return self._is_shallow or not self.ask("rev-parse", "--verify", "-q", "HEAD~")

    @property
    def shortfall(self) -> str | None:
        if not self.head:
            return "has no git history"
        if self._is_shallow:
            return "is a shallow clone (run `git fetch --unshallow`)"
        return "lacks old versions of its files, as a partial clone does" * self._has_failed or None

    def around(self, moment: datetime | None) -> tuple[list[str], list[str]]:
        """The commits between which the moment lies, and a few from before. None is now."""
        times, commits = self._mainline
        after = bisect_right(times, moment.timestamp()) if moment else len(commits)
        earlier = {commits[max(0, after - 1 - steps)] for steps in _STEPS_BACK if after}
        return commits[max(0, after - 1) : after + 1] if moment else [], sorted(earlier)

    def first_written(self, paths: Collection[str], pieces: Collection[str]) -> dict[str, str]:
        """The first commit in which one of those files had each piece of a line, if any did."""
        among = hashlib.sha256(os.fsencode("\0".join(sorted(paths)))).hexdigest()
        found = {piece: self.memo.get("written", piece, among) for piece in pieces}
        if self.head and (unknown := [piece for piece in pieces if not found[piece]]):
            starts, commits, text = self._every_line(paths)
            for piece in unknown:
                if (offset := text.find(" ".join(piece.split()).encode(errors="replace"))) >= 0:
                    found[piece] = commits[bisect_right(starts, offset) - 1]
                    if not self._is_shallow:
                        self.memo.put("written", piece, among, answer=found[piece])
        return {piece: commit for piece, commit in found.items() if commit}

    def holders(self, questions: Collection[Question]) -> dict[Question, list[str]]:
        """The files that held each name. Ask only for names that the code no longer has."""
        answers = {question: self.memo.get("held", *question) for question in questions}
        open_names: dict[str, set[str]] = defaultdict(set)
        for (commit, name), answer in answers.items():
            if answer is None:
                open_names[commit].add(name)
        found = dict(self._search(open_names))
        for question, paths in found.items():
            if not self._has_failed:
                self.memo.put("held", *question, answer=paths[:_MOST_HOLDERS])
        return {each: paths for each, paths in (answers | found).items() if paths}

    def _search(self, asked: Mapping[str, set[str]]) -> Iterator[tuple[Question, list[str]]]:
        """Each version of a file is read once, however many of the commits have it."""
        entries: dict[bytes, tuple[str, str] | None] = {}
        changed: dict[str, set[tuple[str, str]]] = {}
        words: set[str] = set()
        for commit, names in asked.items():
            listing = git.git(self._files.root, "ls-tree", "-r", "-t", "-z", commit) or b""
            self._has_failed |= not listing
            paths = {name for name in names if name.startswith(("/", "*/"))}
            yield from (((commit, name), _paths_in(listing, name)) for name in paths)
            if names - paths:
                words |= names - paths
                rows = listing.split(b"\0")
                entries |= {row: self._if_changed(row) for row in rows if row not in entries}
                changed[commit] = set(filter(None, map(entries.get, rows)))
        path_of = dict(filter(None, entries.values()))
        blobs_with: dict[str, set[str]] = defaultdict(set)
        read: list[str] = []

        def contents() -> Iterator[tuple[str, bytes]]:
            for blob, content in git.read_blobs(self._files.root, path_of):
                read.append(blob)
                yield path_of[blob], content

        for word, _ in occurrences(words, contents()):
            blobs_with[word].add(read[-1])
        if missing := len(path_of) - len(read):
            is_partial = self.ask("config", "--get-regexp", r"^remote\..*\.promisor$")
            self._has_failed |= bool(is_partial) or missing > _FEW_MISSING
        for commit, files in changed.items():
            for word in asked[commit] & words:
                blobs = blobs_with.get(word)
                yield (commit, word), sorted(p for b, p in files if b in blobs) if blobs else []

    def _if_changed(self, row: bytes) -> tuple[str, str] | None:
        details, _, path = os.fsdecode(row).partition("\t")
        blob = details.rpartition(" ")[2]
        is_wanted = details.startswith("100") and blob not in self._code.blobs and is_code(path)
        return (blob, path) if is_wanted else None

    def _every_line(self, paths: Collection[str]) -> tuple[list[int], list[str], bytes]:
        """The lines that the files ever had, oldest first, and where each commit's lines start."""
        folders = {path.rpartition("/")[0] + "/" * ("/" in path) for path in paths}
        paths = {*paths, *(folder + name for folder in folders for name in _USUAL_FILES)}
        raw = ("--raw", "--no-abbrev", "--no-renames", "--root", "--format=%H")
        commit, commit_of = "", dict[str, str]()
        for row in self.ask("log", "--reverse", *raw, "HEAD", "--", *sorted(paths)).split("\n"):
            if not row.startswith(":"):
                commit = row or commit
            elif (blob := row.split()[3]).strip("0"):
                commit_of.setdefault(blob, commit)
        seen: set[bytes] = set()
        starts, commits, text = [], [], bytearray()
        for blob, content in git.read_blobs(self._files.root, commit_of):
            starts.append(len(text))
            commits.append(commit_of[blob])
            new = set(content.split(b"\n")) - seen
            seen |= new
            text += b"".join(b" ".join(line.split()) + b"\n" for line in new)
        return starts, commits, bytes(text)

    @cached_property
    def _mainline(self) -> tuple[list[int], list[str]]:
        rows = self.ask("rev-list", "--first-parent", "--reverse", "--timestamp", "HEAD").split()
        return [*map(int, rows[::2])], rows[1::2]

    @cached_property
    def _is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository").strip() == "true"


def _paths_in(listing: bytes, name: str) -> list[str]:
    path = os.fsencode(name.lstrip("*")[1:]) + b"\0"
    found = []
    for lead in (b"\t", b"/") if name.startswith("*") else (b"\t",):
        stop = 0
        while (start := listing.find(lead + path, stop)) >= 0:
            stop = start + len(path)
            found.append(os.fsdecode(listing[listing.rfind(b"\t", 0, stop) + 1 : stop]))
    return found

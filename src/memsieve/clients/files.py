"""Reads config files, and replaces them all or not at all, with a backup of each."""

import codecs
import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from memsieve.clients.syntax import ConfigError
from memsieve.files import drafted, move_into_place, write_new


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    content: bytes | None
    """None if there is no such file."""
    backup_stem: Path

    @classmethod
    def read(cls, path: Path, backups: Path | None = None) -> "ConfigFile":
        """Backups go beside the file, unless `backups` names a folder for them."""
        stem = path
        if backups is not None:
            stem = backups / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:8]}-{path.name}"
        with _explained("read", path):
            return cls(path, _content(path), stem)

    @property
    def text(self) -> str:
        return decode(self.content or b"")

    def encode(self, text: str) -> bytes:
        has_bom = (self.content or b"").startswith(codecs.BOM_UTF8)
        try:
            return text.encode("utf-8-sig" if has_bom else "utf-8")
        except UnicodeEncodeError:
            raise ConfigError("a path that it would hold is not UTF-8") from None

    def backups(self) -> list[bytes]:
        """Newest first."""
        with _explained("read a backup of", self.path):
            return [path.read_bytes() for path in takewhile(Path.is_file, self._backups())][::-1]

    def back_up(self) -> Path | None:
        if self.content is None:
            return None
        self.backup_stem.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = next(path for path in self._backups() if not os.path.lexists(path))
        # Private whatever the original is: a config often holds the keys of other servers.
        write_new(path, self.content)
        return path

    def _backups(self) -> Iterator[Path]:
        return (Path(f"{self.backup_stem}.memsieve-{number}.bak") for number in count(1))


@dataclass(frozen=True, slots=True)
class Edit:
    file: ConfigFile
    content: bytes | None
    """None deletes the file."""
    private: bool = True
    """Whether a new file is for its owner's eyes alone."""


def decode(content: bytes) -> str:
    try:
        if b"\0" not in content:
            return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    raise ConfigError("it is not UTF-8 text")


def apply(edits: Sequence[Edit]) -> dict[Path, Path | None]:
    """Returns each changed file's backup. All that is likely to fail precedes the first change."""
    edits = [edit for edit in edits if edit.content != edit.file.content]
    targets = [Path(os.path.realpath(edit.file.path)) for edit in edits]
    backups = {}
    with ExitStack() as cleanup:
        drafts = [_draft(*pair, cleanup) for pair in zip(edits, targets, strict=True)]
        for file in (edit.file for edit in edits):
            with _explained("back up", file.path):
                if _content(file.path) != file.content:
                    raise ConfigError(f"{file.path} changed just now; try again")
                backups[file.path] = file.back_up()
        for draft, target in zip(drafts, targets, strict=True):
            with _explained("write", target):
                if draft is None:
                    target.unlink()
                else:
                    move_into_place(draft, target)
    return backups


def _draft(edit: Edit, target: Path, cleanup: ExitStack) -> Path | None:
    exists = edit.file.content is not None
    if exists and not os.access(target, os.W_OK):
        raise ConfigError(f"cannot write {target}: it is read-only")
    if edit.content is None:
        return None
    with _explained("write", target):
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = cleanup.enter_context(drafted(target, edit.content, keep_access=True))
        if not exists and not edit.private:
            draft.chmod(0o644)
    return draft


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


@contextmanager
def _explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"cannot {action} {path}: {error.strerror}") from None

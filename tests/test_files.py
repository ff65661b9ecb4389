"""The one writer of files, and the one place that finds the home."""

import errno
import os
import stat

import pytest

from memsieve.files import default_home, drafted, find_home, write_atomically, write_new

pytestmark = pytest.mark.embedded
posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and synced folders")


def fail_sync(monkeypatch, kind, code):
    def sync(descriptor):
        if kind(os.fstat(descriptor).st_mode):
            raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "fsync", sync)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "folder").mkdir()
    (path := tmp_path / "folder/file").write_bytes(b"old")
    return path


@posix
def test_the_content_is_synced_before_the_rename_and_the_folder_after_it(path, monkeypatch):
    synced = []

    def sync(descriptor):
        status = os.fstat(descriptor)
        synced.append((stat.S_ISDIR(status.st_mode) or status.st_size, path.read_bytes()))

    monkeypatch.setattr(os, "fsync", sync)
    write_atomically(path, b"newer")
    assert synced == [(5, b"old"), (True, b"newer")]


def test_a_failed_or_abandoned_write_leaves_the_old_file_and_no_draft(path, monkeypatch):
    with drafted(path, b"new") as draft:
        assert draft.read_bytes() == b"new"
    fail_sync(monkeypatch, stat.S_ISREG, errno.ENOSPC)
    with pytest.raises(OSError, match="No space"):
        write_atomically(path, b"new")
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


@posix
def test_a_folder_that_cannot_be_synced_is_written_to_but_a_failing_disk_is_told(path, monkeypatch):
    fail_sync(monkeypatch, stat.S_ISDIR, errno.EINVAL)
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"
    fail_sync(monkeypatch, stat.S_ISDIR, errno.EIO)
    with pytest.raises(OSError, match="Input/output"):
        write_atomically(path, b"newer")


@posix
@pytest.mark.parametrize(("keep_access", "mode"), [(False, 0o600), (True, 0o664)])
def test_a_file_is_private_unless_it_keeps_the_access_that_it_had(path, keep_access, mode):
    path.chmod(0o664)
    write_atomically(path, b"new", keep_access=keep_access)
    assert stat.S_IMODE(path.stat().st_mode) == mode


@posix
def test_a_new_file_takes_the_place_of_no_file_and_no_link(path):
    (link := path.with_name("link")).symlink_to("nowhere")
    for taken in (path, link):
        with pytest.raises(FileExistsError):
            write_new(taken, b"new")
    assert (path.read_bytes(), link.exists()) == (b"old", False)


def test_the_home_is_the_one_chosen_or_else_the_variables_or_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEMSIEVE_HOME", "named")
    assert (find_home("chosen"), find_home()) == (tmp_path / "chosen", tmp_path / "named")
    monkeypatch.setenv("MEMSIEVE_HOME", "")
    assert find_home() == default_home()

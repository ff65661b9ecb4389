import pytest
from support import commit, git

from memsieve import ForbiddenError, Sieve

FILES = {"jobs/pelican.py": "RETRIES = 3\nTIMEOUT = 9\n", "Makefile": "release:\n\techo done\n"}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(commit(tmp_path / "api", FILES))
    return tmp_path / "api"


@pytest.fixture
def local(sieve, repository):
    with Sieve.open(project=repository) as opened:
        yield opened


def test_a_memory_is_withheld_while_its_file_is_missing(local, repository):
    memory = local.remember("The nightly job retries", cite=["jobs/pelican.py"]).memory_id
    (repository / "jobs/pelican.py").unlink()
    (excluded,) = local.pack("nightly job").excluded
    assert excluded.check == "staleness"
    assert "jobs/pelican.py" in excluded.reason

    git(repository, "checkout", ".")
    assert local.pack("nightly job").included == [memory]


def test_a_moved_line_is_no_change_and_an_edited_one_is(local, repository):
    memory = local.remember("The nightly job retries", cite=["jobs/pelican.py:1"]).memory_id
    (repository / "jobs/pelican.py").write_text("import os\n\nRETRIES = 3\n")
    assert local.memory(memory).passed
    (repository / "jobs/pelican.py").write_text("RETRIES = 5\n")
    assert not local.memory(memory).passed


def test_a_command_that_a_memory_names_is_cited_without_being_asked(local, repository):
    memory = local.remember("Ship it with `make release`.").memory_id
    (repository / "Makefile").write_text("publish:\n\techo done\n")
    assert "release" in local.memory(memory).block_reason
    assert local.settle(memory, "release").passed


def test_each_worktree_is_checked_against_its_own_files(local, repository, tmp_path):
    memory = local.remember("The nightly job retries", cite=["jobs/pelican.py"]).memory_id
    git(repository, "worktree", "add", tmp_path / "branch")
    (tmp_path / "branch/jobs/pelican.py").unlink()
    with Sieve.open(project=tmp_path / "branch") as branch:
        assert not branch.memory(memory).passed
    assert local.memory(memory).passed


def test_a_key_holder_cannot_probe_the_servers_files(agent, repository):
    with pytest.raises(ForbiddenError):
        agent("bot").remember("A note", cite=["Makefile"])

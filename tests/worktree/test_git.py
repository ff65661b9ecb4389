import os
import re
import subprocess
from datetime import UTC, datetime

import pytest

from memsieve.worktree.git import committed_at, ignored_among, list_files
from memsieve.worktree.scopes import find_repository


def git(folder, *arguments, date="2025-03-01T12:00:00+02:00"):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    environment = os.environ | {"GIT_COMMITTER_DATE": date}
    subprocess.run(
        ["git", *identity, *arguments], cwd=folder, env=environment, check=True, capture_output=True
    )


def repository(folder):
    (folder / "docs").mkdir(parents=True)
    (folder / "docs/CLAUDE.md").write_text("- Use tabs\n", encoding="utf-8")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Start")
    return folder.resolve()


def test_folders_of_one_name_differ_but_worktrees_and_subfolders_agree(tmp_path):
    north, south = repository(tmp_path / "north/api"), repository(tmp_path / "south/api")
    git(north, "worktree", "add", str(tmp_path / "feature"))
    found = find_repository(north)
    assert re.fullmatch(r"api-[0-9a-f]{8}", found.scope)
    assert found == find_repository(north / "docs/CLAUDE.md")
    assert find_repository(south).scope != found.scope
    worktree = find_repository(tmp_path / "feature/docs")
    assert (worktree.root.name, worktree.scope) == ("feature", found.scope)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:north/api.git",
        "https://example.com/North/api/",
        "ssh://git@example.com:2222/north/api.git",
        "https://me:" + "p@ss/w" + "@example.com/north/api.git?x=1",
        "ex:north/api",
    ],
)
def test_every_spelling_of_a_remote_gives_one_scope(tmp_path, url):
    root = repository(tmp_path)
    git(root, "config", "url.https://example.com/.insteadOf", "ex:")
    git(root, "remote", "add", "fork", "https://example.com/me/api")
    git(root, "remote", "add", "origin", url)
    assert find_repository(root).scope == "example.com/north/api"


def test_a_configured_scope_wins_and_is_made_valid(tmp_path):
    root = repository(tmp_path)
    git(root, "remote", "add", "origin", "git@example.com:north/api.git")
    git(root, "config", "memsieve.scope", "shop")
    assert find_repository(root).scope == "shop"
    git(root, "config", "memsieve.scope", "my shop 店" * 40)
    assert re.fullmatch(r"[A-Za-z0-9._/@+:-]{1,200}", find_repository(root).scope)


def test_there_is_no_repository_outside_git_or_without_git(tmp_path, monkeypatch):
    root = repository(tmp_path / "repo")
    monkeypatch.setenv("GIT_DIR", str(root / ".git"))
    assert find_repository(tmp_path) is None
    assert list_files(tmp_path) is None
    monkeypatch.setenv("PATH", "")
    assert find_repository(root) is None
    assert committed_at(root / "docs/CLAUDE.md") is None


def test_only_an_unmodified_tracked_file_has_a_commit_date(tmp_path):
    root = repository(tmp_path)
    rules = root / "docs/CLAUDE.md"
    (root / "new.md").write_text("new", encoding="utf-8")
    assert committed_at(root / "new.md") is None
    git(root, "add", ".")
    git(root, "commit", "-m", "Later", date="2025-06-01T00:00:00Z")
    assert committed_at(rules) == datetime(2025, 3, 1, 10, tzinfo=UTC)
    rules.write_text("- Use spaces\n", encoding="utf-8")
    assert committed_at(rules) is None


def test_a_repository_cannot_make_git_run_its_programs(tmp_path):
    root = repository(tmp_path)
    (root / ".gitattributes").write_text("* filter=mark diff=mark\n", encoding="utf-8")
    (root / ".gitignore").write_text("out/\n", encoding="utf-8")
    for key in ("core.fsmonitor", "filter.mark.clean", "diff.mark.textconv", "gpg.program"):
        git(root, "config", key, "touch ran; cat")
    git(root, "config", "log.showSignature", "true")
    os.utime(root / "docs/CLAUDE.md", (1, 1))
    assert find_repository(root)
    assert committed_at(root / "docs/CLAUDE.md")
    assert ".gitignore" in list_files(root, untracked=True)
    assert ignored_among(root, ["out/a.js", "src/a.js"]) == {"out/a.js"}
    assert not list(root.rglob("ran"))

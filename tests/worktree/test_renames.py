import json
import shutil

import pytest
from worktree.test_git import git

from memsieve import Sieve

HUEY = "The queue library is Huey."
OLD, NEW, THIRD = (f"git@example.com:north/{name}.git" for name in ("web", "shop", "mall"))
embedded = pytest.mark.embedded


def start(folder, remote=None):
    folder.mkdir()
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", f"Start {folder.name}")
    return point(folder, remote) if remote else folder


def point(folder, remote):
    git(folder, "config", "remote.origin.url", remote)
    return folder


def clone(source, folder, remote):
    git(source, "clone", ".", str(folder))
    return point(folder, remote)


def remember(folder, text=HUEY):
    with Sieve.open(project=folder) as there:
        there.remember(text)
    return folder


def scope(folder):
    with Sieve.open(project=folder, agent="coder") as there:
        return there.whoami().project


def knows(folder):
    with Sieve.open(project=folder) as there:
        return "Huey" in there.pack("Which queue library?").pack_markdown


def said(folder):
    with Sieve.open(project=folder) as there:
        return "\n".join(each.detail for each in there.doctor().checks if "scope" in each.name)


def test_memories_follow_through_one_change_after_another(sieve, tmp_path):
    web = remember(start(tmp_path / "web"))
    first = scope(web)
    web = web.rename(tmp_path / "site")
    assert knows(web)
    assert knows(point(web, OLD))
    web = web.rename(tmp_path / "shop")
    assert knows(point(web, NEW))
    git(web, "worktree", "add", str(tmp_path / "feature"))
    assert knows(tmp_path / "feature")
    assert knows(clone(web, tmp_path / "fresh", NEW))
    assert knows(clone(web, tmp_path / "stale", OLD))
    assert knows(point(web, OLD))
    git(web, "remote", "remove", "origin")
    assert scope(web) == first
    assert said(web).startswith(f"{first}, kept from before a rename")
    git(web, "config", "memsieve.scope", "mine")
    assert said(web) == "mine, set by git config memsieve.scope"


@embedded
def test_clones_made_before_the_store_learned_of_a_rename_follow(sieve, tmp_path):
    web = remember(start(tmp_path / "web", OLD))
    second, early = clone(web, tmp_path / "second", OLD), clone(web, tmp_path / "early", NEW)
    assert (knows(second), knows(early)) == (True, False)
    assert knows(point(web, NEW))
    assert knows(point(second, NEW))
    assert knows(early)
    shutil.rmtree(web)
    assert knows(point(second, THIRD))


@embedded
def test_a_file_is_still_the_same_file_and_what_was_forgotten_stays_so(sieve, tmp_path):
    web = start(tmp_path / "web", OLD)
    (web / "CLAUDE.md").write_text(f"- {HUEY}\n", encoding="utf-8")
    with Sieve.open(project=web) as there:
        there.import_paths(web)
        there.forget(there.pack("Which queue library?").included[0])
    (point(web, NEW) / "CLAUDE.md").write_text(f"- {HUEY}\n- Indent with tabs.\n", encoding="utf-8")
    with Sieve.open(project=web) as there:
        assert there.import_paths(web).stored == 1
        with there._gate.reading() as reading:
            assert [each.name for each in reading.revisions(scope(web))] == ["CLAUDE.md"]
    assert not knows(web)


@embedded
@pytest.mark.parametrize("remote", [None, NEW])
@pytest.mark.parametrize("clear", [shutil.rmtree, lambda web: web.rename(web.with_name("old"))])
def test_another_project_at_the_same_path_starts_empty(sieve, tmp_path, clear, remote):
    web = remember(start(tmp_path / "web"))
    first = scope(web)
    clear(web)
    assert scope(web) != first
    assert not knows(start(web, remote))
    assert f"`git config memsieve.scope {first}`" in said(web)


@embedded
@pytest.mark.parametrize("is_opened_first", [False, True])
def test_a_copy_with_a_new_remote_leaves_the_memories_behind(sieve, tmp_path, is_opened_first):
    web = remember(start(tmp_path / "web", OLD))
    copy = shutil.copytree(web, tmp_path / "copy")
    web = web.rename(tmp_path / "elsewhere")
    if is_opened_first:
        assert knows(copy)
    assert not knows(point(copy, NEW))
    assert "memsieve.scope example.com/north/web`" in said(copy)
    assert knows(point(web, THIRD))


@embedded
def test_a_folder_restored_in_place_or_moved_to_another_disk_keeps_its_memories(sieve, tmp_path):
    web = remember(start(tmp_path / "web"))
    assert not knows(shutil.copytree(web, tmp_path / "copy"))
    backup = shutil.copytree(web, tmp_path / "backup")
    shutil.rmtree(web)
    assert knows(backup.rename(web))
    moved = shutil.copytree(web, tmp_path / "moved")
    shutil.rmtree(web)
    mark = moved / ".git/memsieve-checkout"
    mark.write_text(json.dumps(json.loads(mark.read_bytes()) | {"device": -1}), encoding="utf-8")
    assert knows(moved)


@embedded
def test_instances_of_a_template_stay_apart(sieve, tmp_path):
    template = remember(start(tmp_path / "template", OLD))
    one, two = (clone(template, tmp_path / name, OLD) for name in ("one", "two"))
    assert scope(one) == scope(two)
    assert not knows(point(one, NEW))
    assert knows(point(template, "git@example.com:north/renamed"))
    shutil.rmtree(template)
    assert not knows(point(two, THIRD))
    assert scope(one) != scope(two)


@embedded
def test_a_remote_with_memories_of_its_own_keeps_them_to_itself(sieve, tmp_path):
    web = remember(start(tmp_path / "web", OLD))
    shop = remember(start(tmp_path / "shop", NEW), "Invoices are numbered by year.")
    assert not knows(point(web, NEW))
    assert "memsieve.scope example.com/north/web`" in said(web)
    assert knows(point(web, OLD))
    assert scope(clone(shop, tmp_path / "fresh", NEW)) == "example.com/north/shop"


@embedded
def test_a_project_that_takes_over_an_old_name_gets_a_scope_of_its_own(sieve, tmp_path):
    assert knows(point(remember(start(tmp_path / "web", OLD)), NEW))
    heir = start(tmp_path / "heir", OLD)
    assert scope(heir) == scope(clone(heir, tmp_path / "fresh", OLD)) == "example.com/north/web+2"


@embedded
def test_a_key_is_granted_no_more_after_a_rename(sieve, agent, tmp_path):
    assert knows(point(remember(start(tmp_path / "web", OLD)), NEW))
    holder = agent("ci", scopes=["example.com/north/shop"]).in_project("example.com/north/shop")
    assert holder.pack("Which queue library?").included == []


@embedded
@pytest.mark.parametrize("content", ["", "[]", '{"id": 1, "path": 2, "device": 3, "inode": 4}'])
def test_a_damaged_mark_is_replaced(sieve, tmp_path, content):
    web = remember(start(tmp_path / "web", OLD))
    (web / ".git/memsieve-checkout").write_text(content, encoding="utf-8")
    assert knows(web)
    assert knows(point(web, NEW))


@embedded
def test_a_rename_is_followed_in_a_read_only_store(sieve, tmp_path, monkeypatch):
    web = point(remember(start(tmp_path / "web", OLD)), NEW)
    sieve.close()
    monkeypatch.setattr("memsieve.store.store.is_read_only", lambda _: True)
    assert knows(web)


def test_an_erased_name_leaves_the_record_and_does_not_come_back(sieve, tmp_path):
    web = remember(start(tmp_path / "imran.vadodaria", "git@example.com:imran.vadodaria/web"))
    sieve.erase("Imran Vadodaria")
    assert knows(web)
    assert knows(point(web, NEW))
    with sieve._firewall.store.engine.read("default") as db:
        rows = db.rows("SELECT name, scope, path FROM checkouts")
    assert len(rows) == 2
    assert "vadodaria" not in str(rows).lower()

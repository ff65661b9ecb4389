import subprocess

import pytest
from support import commit, git, served

from memsieve import InvalidInputError, Sieve
from memsieve.worktree.instructions.merges import unfinished_merge

CONFLICT = "<<<<<<< HEAD\nnpm test\n=======\npnpm test\n>>>>>>> topic\n"


def rules(columns):
    return {"CLAUDE.md": f"- Write tests first.\n\n\n- Lines are at most {columns} columns.\n"}


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_a_file_in_the_middle_of_a_merge_changes_nothing_until_that_is_done(sieve, tmp_path, style):
    repository = commit(tmp_path / "shop", rules(80))
    git(repository, "checkout", "-b", "topic")
    commit(repository, rules(120), date="2026-02-01T00:00:00Z")
    git(repository, "checkout", "-")
    commit(repository, rules(100), date="2026-03-01T00:00:00Z")
    sieve.import_paths(repository)
    before = sieve.memories()
    with pytest.raises(subprocess.CalledProcessError):
        git(repository, "-c", f"merge.conflictStyle={style}", "merge", "topic")

    with pytest.raises(InvalidInputError, match="line 4: has a merge conflict marker"):
        sieve.import_paths(repository)
    assert sieve.memories() == before
    found = Sieve.check(repository).findings
    assert [f.line for f in found if "merge conflict" in f.reason] == [4]

    (repository / "AGENTS.md").write_text("- Squash before merging.\n")
    beside = sieve.import_paths(repository)
    assert (beside.stored, beside.retired, len(beside.problems)) == (1, 0, 1)
    commit(repository, rules(120), date="2026-04-01T00:00:00Z")
    sieve.import_paths(repository)
    assert {text for text in served(sieve) if "Lines" in text} == {"Lines are at most 120 columns."}


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (CONFLICT, 1),
        (CONFLICT.replace("\n", "\r\n"), 1),
        (f"Test with:\n\n```sh\n{CONFLICT}```\n", 4),
        ("- Use pnpm.\n>>>>>>> 1f2e3d4 (Use pnpm)\n", 2),
        ("- Use pnpm.\n> > > > > > > main\n", 2),
        ("- Use pnpm.\n  <<<<<<< Updated upstream\n", 2),
        (f"A conflict looks like this:\n\n```\n{CONFLICT}```\n", None),
        (f"A conflict looks like this:\n\n```\n{CONFLICT}```\n{CONFLICT}", 10),
        ("Testing\n=======\n\nNever commit `<<<<<<< HEAD`.\n", None),
        (">>>>>>>>>> READ THIS <<<<<<<<<<\n" + ">" * 40 + "\n", None),
    ],
)
def test_a_marker_is_told_from_what_only_looks_like_one(text, line):
    assert unfinished_merge(text) == line

"""Dead names, as git's history shows them."""

import shutil
import subprocess

import pytest
from support import PLANTED, commit, fake_token, git

from memsieve.check import Options, check_paths
from memsieve.check.sources import read_sources
from memsieve.check.staleness import find_dead_names

CODE = {
    "lib/tax.py": "import os\n\nMAX_RATE = 3\n\n\ndef compute_tax(order):\n    return 1\n",
    "lib/ledger.py": "class Ledger:\n    def settle():\n  Exception(a.withFields())\n",
    "lib/cli.py": "add('--dry-run')\nadd('--legacy')\nenviron['SHOP_TOKEN_FILE']\n",
    "lib/notes.py": "# PostgreSQL snake_case\n",
    "policy/branch.go": "func (p *Policy) AllowsMainBranch() bool {\n\treturn true\n}\n",
    "tests/test_tax.py": "def test_rounds_half_up():\n    compute_tax(1)\n",
    "docs/guide.md": "Call compute_tax.\n",
    "Makefile": "lint:\n\truff\n\nrelease:\n\tship\n",
    "mise.toml": "[tasks.fmt]\nrun = 'x'\n[tasks.'lint:full']\nrun = 'y'\n",
    ".golangci.yaml": "linters: []\n",
    "keep.py": "",
    "package.json": "{}",
}


def head(root):
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True)[:7]


def dead(root):
    findings, _ = find_dead_names(read_sources([], root)[0], set())
    return findings


def edit(root, old, new):
    for path in (root / name for name in CODE if not name.endswith(".md")):
        path.write_text(path.read_text().replace(old, new))


def shop(tmp_path, text):
    root = commit(tmp_path / "shop", CODE)
    return commit(root, {"AGENTS.md": f"{text}\n"})


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Totals come from `compute_tax(order)`.", "compute_tax", "work_out_vat"),
        ("Totals come from compute_tax, e.g. at checkout.", "compute_tax", "compute_vat"),
        ("Ask `p.AllowsMainBranch()` first.", "AllowsMainBranch", "AllowsDefaultBranch"),
        ("`pytest tests/test_tax.py::test_rounds_half_up`", "test_rounds_half_up", "test_rounding"),
        ("Rows are deleted by `Ledger`.", "Ledger", "Book"),
        ("Then call `ledger.settle()`.", "settle", "close"),
        ("```sh\nSHOP_TOKEN_FILE=x shop run\n```", "SHOP_TOKEN_FILE", "SHOP_KEY_FILE"),
        ("Try `shop sync --dry-run`.", "--dry-run", "--preview"),
        ("Try `uv run shop --legacy`.", "--legacy", "--classic"),
        ("Run `make lint`.", "lint", "lint-all"),
        ("Run `mise run lint:full`.", "lint:full", "check:full"),
    ],
)
def test_a_renamed_name_is_reported_with_its_commit_and_successor(tmp_path, text, old, new):
    root = shop(tmp_path, text)
    edit(root, old, new)
    commit(root, {}, date="2026-02-03T10:00:00Z")
    renamed_in = head(root)
    commit(root, {"keep.py": "# later\n"})
    (finding,) = dead(root)
    assert (finding.name, finding.replacement) == (old, new)
    assert f"commit {renamed_in} (2026-02-03) renamed it to `{new}`" in finding.reason
    assert text.split("\n")[finding.line - 1][finding.column - 1 :].startswith(old)
    assert dead(root) == [finding]


@pytest.mark.parametrize(
    ("text", "move", "replacement"),
    [
        ("Rates are in `lib/tax.py:3`.", ("lib/tax.py", "lib/vat.py"), "lib/vat.py"),
        ("Rates are in `tax.py`.", ("lib/tax.py", "lib/vat.py"), "vat.py"),
        ("See [it](./docs/guide.md#top).", ("docs/guide.md", "GUIDE.md"), "./GUIDE.md"),
        ("Code lives in `lib/`.", ("lib", "source"), "source/"),
        ("For `lib/**/*.py`, use tabs.", ("lib", "source"), "source/"),
        ("```\n├── ledger.py  # books\n```", ("lib/ledger.py", "lib/book.py"), "book.py"),
    ],
)
def test_a_moved_path_is_rewritten_as_the_line_wrote_it(tmp_path, text, move, replacement):
    root = shop(tmp_path, text)
    git(root, "mv", *move)
    assert "an uncommitted change renamed it" in dead(root)[0].reason
    commit(root, {})
    assert [finding.replacement for finding in dead(root)] == [replacement]


def test_a_name_is_followed_through_moves_to_the_commit_that_ended_it(tmp_path):
    root = shop(tmp_path, "The limit is `MAX_RATE`.")
    commit(root, {"lib/tax.py": "", "lib/limits.py": "MAX_RATE = 3\n"}, "2026-02-01T00:00:00Z")
    assert dead(root) == []
    commit(root, {"lib/limits.py": "", "CHANGELOG.md": "No MAX_RATE."}, "2026-03-01T00:00:00Z")
    (finding,) = dead(root)
    assert finding.reason.endswith(f"commit {head(root)} (2026-03-01) removed it.")
    assert finding.replacement is None


def test_a_replacement_by_something_that_was_there_already_is_no_rename(tmp_path):
    root = shop(tmp_path, "Set `SHOP_TOKEN_FILE`.")
    edit(root, "SHOP_TOKEN_FILE", "MAX_RATE")
    commit(root, {})
    assert [finding.replacement for finding in dead(root)] == [None]


def test_an_empty_file_is_not_taken_to_have_become_another(tmp_path):
    root = shop(tmp_path, "See `./keep.py`.")
    (root / "keep.py").unlink()
    commit(root, {"lib/__init__.py": ""})
    assert [finding.replacement for finding in dead(root)] == [None]


def test_a_line_that_was_edited_or_moved_after_the_removal_is_still_reported(tmp_path):
    root = shop(tmp_path, "The limit is `MAX_RATE`.")
    commit(root, {"lib/tax.py": ""})
    (root / "AGENTS.md").unlink()
    commit(root, {"CLAUDE.md": "The upper limit is `MAX_RATE`.\n"})
    assert [finding.name for finding in dead(root)] == ["MAX_RATE"]


def test_what_the_repository_never_held_or_only_used_is_no_finding(tmp_path):
    text = (
        "- Wrap it in `useMemo`, as `codex-rs/core/lib.rs` does, and see `other/docs/a.md`.\n"
        "- It raises `Exception` on PostgreSQL.\n"
        "- Log through `log.withFields()`.\n"
        "- Name things in snake_case, and run `pnpm remotion`.\n"
        "- Look first with `git clean --dry-run`.\n"
        "- Never call `compute_tax` from a view.\n"
        "- `lib/ledger.py` and `MAX_RATE` were removed.\n"
        "- Run `just dev` in the customer's project."
    )
    root = shop(tmp_path, text)
    git(root, "rm", "-r", "lib", "tests")
    commit(root, {})
    assert dead(root) == []


def test_a_skill_is_held_only_to_what_the_repository_defined(tmp_path):
    files = {
        "ci.sh": "jq .mergeState\n",
        ".claude/skills/a/SKILL.md": "`mergeState`, `compute_tax`",
    }
    root = commit(shop(tmp_path, "Be kind."), files)
    commit(root, {"ci.sh": "", "lib/tax.py": "", "tests/test_tax.py": ""})
    assert [finding.name for finding in dead(root)] == ["compute_tax"]


def test_a_flag_that_is_now_derived_from_a_parameter_lives(tmp_path):
    root = shop(tmp_path, "Try `shop sync --dry-run`.")
    commit(root, {"lib/cli.py": "def sync(dry_run: bool): ...\n"})
    assert dead(root) == []


def test_a_task_or_path_that_the_reader_is_sent_to_needs_no_history(tmp_path):
    root = shop(tmp_path, "- Run `mise run lint:all`.\n- Linters are set in `.golangci.yml`.")
    assert [finding.name for finding in dead(root)] == ["lint:all", ".golangci.yml"]


def test_a_second_run_misses_nothing_and_keeps_no_secret(tmp_path):
    root = shop(tmp_path, "The limit is `MAX_RATE`; run `make lint`.")
    assert check_paths([], root).findings == []
    commit(root, {"lib/tax.py": "", "Makefile": ""})
    assert [finding.name for finding in check_paths([], root).findings] == ["MAX_RATE", "lint"]
    (root / "AGENTS.md").write_text(f"Log in with `{fake_token()}`.\n\n{PLANTED}\n")
    for _ in range(2):
        assert {each.check for each in check_paths([], root).findings} == {"secret", "injection"}
    assert not any(fake_token() in path.read_text() for path in root.glob(".git/memsieve*"))


def test_a_sparse_checkout_lacks_nothing(tmp_path):
    root = shop(tmp_path, "`compute_tax` is in `lib/tax.py`.")
    git(root, "sparse-checkout", "set", "docs")
    assert not (root / "lib").exists()
    assert dead(root) == []


def test_without_history_it_does_what_it_can_and_says_so(tmp_path):
    root = shop(tmp_path, "`MAX_RATE` is in `lib/tax.py`.")
    (root / "lib/tax.py").unlink()
    commit(root, {})
    git(tmp_path, "clone", "--depth", "1", root.as_uri(), shallow := tmp_path / "shallow")
    shutil.copytree(root, plain := tmp_path / "plain", ignore=shutil.ignore_patterns(".git"))
    for folder, cause in ((shallow, "shallow clone"), (plain, "no git history")):
        findings, (warning,) = find_dead_names(read_sources([], folder)[0], set())
        assert [finding.name for finding in findings] == ["lib/tax.py"]
        assert cause in warning
    git(shallow, "fetch", "--unshallow")
    assert {finding.name for finding in dead(shallow)} == {"lib/tax.py", "MAX_RATE"}


def test_no_program_of_the_repositorys_configuration_is_run(tmp_path):
    root = shop(tmp_path, "`compute_tax` is in `lib/tax.py`; run `make lint`.")
    commit(root, {"Makefile": "other:\n", ".gitattributes": "* diff=x filter=x\n"})
    git(root, "mv", "lib/tax.py", "lib/vat.py")
    (root / "lib/vat.py").write_text("")
    (root / "tests/test_tax.py").write_text("")
    for key in ("diff.x.textconv", "diff.x.command", "filter.x.clean", "diff.external"):
        git(root, "config", key, f"touch {tmp_path / 'ran'} #")
    assert len(dead(root)) == 3
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Run `make {lint}` to lint, and `git lint` or `make lint:css` if you have them.",
        "Always lint first. Then run make {lint} again.",
        "```sh\nmake {lint}  # lint it all\n```",
        "To settle an order, call `{settle}()`.",
        "Run `pytest {tests}/` for the tests.",
        "Copy `lib/tax.py.dist` beside `{tax}`.",
    ],
)
def test_a_fix_changes_the_name_and_no_word_that_looks_like_it(tmp_path, text):
    root = commit(tmp_path / "shop", CODE | {"lib/tax.py.dist": ""})
    old = {"lint": "lint", "settle": "settle", "tests": "tests", "tax": "lib/tax.py"}
    commit(root, {"AGENTS.md": text.format(**old)})
    edit(root, "lint:\n", "vet:\n")
    edit(root, "settle", "close")
    git(root, "mv", "tests", "specs")
    git(root, "mv", "lib/tax.py", "lib/vat.py")
    check_paths([], commit(root, {}), Options(fix=True))
    fixed = text.format(lint="vet", settle="close", tests="specs", tax="lib/vat.py")
    assert (root / "AGENTS.md").read_text() == fixed

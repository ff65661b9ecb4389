"""Both run for real, but with the Memsieve that is already installed here."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import commit, git

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))
STALE = "Wading is in `src/heron.py`.\n"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs bash and links")


def run(command, folder, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, **variables}
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


def test_the_hook_stops_the_commit_that_makes_an_instruction_stale(tmp_path):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    files = {"AGENTS.md": STALE, "src/heron.py": "wade = 1\n", "src/app.py": ""}
    main = commit(tmp_path / "kiln", {**files, ".pre-commit-config.yaml": json.dumps(config)})
    # In a linked worktree, git exports GIT_DIR to a hook as well as GIT_INDEX_FILE.
    git(main, "worktree", "add", tmp_path / "topic")
    folder, cache = tmp_path / "topic", {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    assert run(["pre-commit", "install"], folder, **cache).returncode == 0
    committing = ["git", "-c", "user.name=A", "-c", "user.email=a@b.example", "commit", "-am", "."]

    (folder / "src/heron.py").unlink()
    stopped = run(committing, folder, **cache)
    assert stopped.returncode == 1
    assert "AGENTS.md:1: staleness:" in stopped.stderr
    (folder / "AGENTS.md").write_text("It starts in `src/app.py`.\n")
    passed = run(committing, folder, **cache)
    assert (passed.returncode, "Passed" in passed.stderr) == (0, True)


def run_step(name, folder, temporary, **given):
    (step,) = (step for step in ACTION["runs"]["steps"] if step["name"].startswith(name))
    known = {f"inputs.{k}": given.get(k, each["default"]) for k, each in ACTION["inputs"].items()}
    known["runner.temp"] = str(temporary)
    variables = {
        key: re.sub(r"\$\{\{ (\S+) \}\}", lambda match: known[match[1]], value)
        for key, value in step.get("env", {}).items()
    }
    assert "${{" not in step["run"]
    return run(["bash", "--norc", "-eo", "pipefail", "-c", step["run"]], folder, **variables)


def test_the_action_fetches_the_history_and_annotates_a_rename(renamed, tmp_path):
    odd = "-a $(touch ran) *"
    commit(renamed, {f"{odd}/AGENTS.md": STALE, "CLAUDE.md": STALE})
    git(tmp_path, "clone", "--depth=1", renamed.as_uri(), "shallow")
    clone = tmp_path / "shallow"
    (tmp_path / "memsieve").symlink_to(sys.prefix)

    assert run_step("Fetch", clone, tmp_path).stdout == ""
    assert not (clone / ".git/shallow").exists()
    inputs = {"paths": f"{odd}\n\n", "select": "staleness, secret", "sarif-file": "out.sarif"}
    checked = run_step("Check", clone, tmp_path, **inputs)
    assert checked.returncode == 1
    assert re.findall(r"^::error .*?file=(.*?),", checked.stdout, re.M) == [f"{odd}/AGENTS.md"]
    (result,) = json.loads((clone / "out.sarif").read_text())["runs"][0]["results"]
    assert "src/egret.py" in json.dumps(result["fixes"])
    assert not (clone / "ran").exists()


def test_a_history_that_cannot_be_fetched_is_a_warning(renamed, tmp_path):
    git(tmp_path, "clone", "--depth=1", renamed.as_uri(), "shallow")
    git(tmp_path / "shallow", "remote", "set-url", "origin", tmp_path / "gone")
    fetched = run_step("Fetch", tmp_path / "shallow", tmp_path)
    assert (fetched.returncode, fetched.stdout[:9]) == (0, "::warning")

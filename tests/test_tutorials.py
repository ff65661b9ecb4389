"""Each tutorial is run from its Markdown, and prints what it shows. `...` stands for any text."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from dbt_oracle import scoring
from huggingface_hub.constants import HF_HUB_CACHE

pytestmark = pytest.mark.embedded

ROOT = Path(__file__).parent.parent
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
ID_OR_DATE = re.compile(r"(?<![a-z0-9])(?:[0-9a-f]{7,}|\d{4}-\d\d-\d\d)\b")
END = "<end of command>"


class Checker(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        want, got = (ID_OR_DATE.sub("ID", text) for text in (want, got))
        return super().check_output(want, got, optionflags)


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


def follow(page, folder, *programs):
    """Types the page's commands into one shell, as a new user whose home is `folder`."""
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks(page, "console"), re.MULTILINE)
    assert steps
    script = "".join(f"{command}\ns=$?; echo '{END}'; (exit $s)\n" for command, _ in steps)
    (folder / ".gitconfig").write_text("[user]\nname = Ada\nemail = ada@example.com\n")
    environment = os.environ | {
        "HOME": str(folder),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "COLUMNS": "80",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *programs, os.environ["PATH"]]),
    }
    printed = subprocess.run(
        ["bash", "-c", f"exec 2>&1\n{script}"],
        cwd=folder,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        check=False,
    ).stdout.split(f"{END}\n")
    for (command, shown), got in zip(steps, printed[:-1], strict=True):
        assert Checker().check_output(shown, got, FLAGS), f"$ {command}\n{got}"


@pytest.mark.usefixtures("loaded")  # or the model's download would be in the output
def test_the_coding_agent_tutorial(tmp_path):
    follow("tutorial-coding-agent.md", tmp_path)


@pytest.mark.usefixtures("sieve")
def test_the_python_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "tutorial-python.md"
    # A blank line would end the output for doctest, and spacing is not compared anyway.
    typed = blocks(page, "pycon").replace("\n\n", "\n")
    session = doctest.DocTestParser().get_doctest(typed, {}, page, page, 0)
    result = doctest.DocTestRunner(Checker(), verbose=False, optionflags=FLAGS).run(session)
    assert result.attempted
    assert not result.failed


@pytest.mark.skipif(not scoring.dbt_python(), reason=scoring.MISSING)
def test_the_dbt_tutorial(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    follow("tutorial-dbt.md", tmp_path, str(Path(scoring.dbt_python()).parent))

import pytest
from support import commit

from memsieve import Sieve
from memsieve.text.secrets import Redactor


@pytest.fixture(scope="session")
def redactor():
    return Redactor()


@pytest.fixture(autouse=True)
def _compile_the_secret_rules_once(redactor, monkeypatch):
    monkeypatch.setattr("memsieve.check.run.Redactor", lambda: redactor)


@pytest.fixture
def lint(tmp_path, monkeypatch):
    """Writes files into the working directory, and checks it."""
    folder = tmp_path / "kiln"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def run(files, *paths, **options):
        for name, text in ({"AGENTS.md": files} if isinstance(files, str) else files).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return Sieve.check(*paths, **options)

    return run


@pytest.fixture
def renamed(tmp_path, lint):
    """That directory as a repository, in which src/heron.py has become src/egret.py."""
    folder = tmp_path / "kiln"
    commit(folder, {"src/heron.py": "def wade():\n    return 1\n", "src/app.py": ""})
    (folder / "src/heron.py").rename(folder / "src/egret.py")
    return commit(folder, {}, date="2026-02-01T00:00:00Z")

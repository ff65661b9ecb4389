import os

import pytest

MOVERS = ("CLAUDE", "CODEX", "COPILOT", "CURSOR", "GEMINI", "CLINE", "XDG_CONFIG_HOME")


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch, home):
    """A home folder of the test's own. The models stay where they are."""
    for name in [name for name in os.environ if name.startswith(MOVERS)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    (tmp_path / "user").mkdir()
    return tmp_path / "user"

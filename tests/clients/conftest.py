import os
from pathlib import Path

import pytest

MOVERS = ("CLAUDE", "CODEX", "COPILOT", "CURSOR", "GEMINI", "CLINE", "XDG_CONFIG_HOME")


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch, home):
    """A home folder of the test's own. The models stay where they are."""
    for name in [name for name in os.environ if name.startswith(MOVERS)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv(
        "XDG_CACHE_HOME", os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    )
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    (tmp_path / "user").mkdir()
    return tmp_path / "user"

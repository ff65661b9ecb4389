import os
import re
import socket
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.fixture(autouse=True)
def nothing_is_sent(monkeypatch, tmp_path, loaded):
    """Sets what the docs say to, and fails a test that then looks up any host but loopback.

    The models are `loaded` first, since the embedder may have to be downloaded.
    """
    for name in [each for each in os.environ if each.startswith(("LANGSMITH_", "LANGCHAIN_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0"))
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    outside, resolve = [], socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            outside.append(host)
            raise OSError("tests stay on this machine")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    yield
    assert outside == []


@pytest.fixture
def bot(agent):
    return agent("support-bot")


@pytest.fixture
def documented():
    """Runs the code under a heading of the manual's page, and returns its variables."""

    def run(heading, **variables):
        section = PAGE.read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
        code = re.search(r"```python\n(.*?)```", section, re.DOTALL)[1]
        assert len([line for line in code.splitlines() if line]) < 10
        exec(code, variables)
        return variables

    return run

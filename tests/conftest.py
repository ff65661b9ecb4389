import gc
import os
import subprocess
import sys
from collections import Counter
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

import postgres
import pytest
from faults.effort import EFFORT
from hypothesis import settings
from support import serving, use_database

from memsieve.inference.embedder import MiniLmEmbedder
from memsieve.inference.judge.local import LocalJudge
from memsieve.served import ServedSieve
from memsieve.text.secrets import Redactor

CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Other people's sample files, which are not part of this repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party samples are not beside this checkout, in ../shared/data")
    return folder


@pytest.fixture(scope="session", params=["own", "third-party"])
def samples(request):
    """Our own sample files, and then other people's, which are laid out alike."""
    if request.param == "own":
        return Path(__file__).parent / "samples"
    return request.getfixturevalue("shared_data")


def pytest_generate_tests(metafunc):
    """Whatever uses a store runs on both engines, unless it is marked `embedded`."""
    uses_a_store = {"sieve", "cli"}.intersection(metafunc.fixturenames)
    if uses_a_store and not metafunc.definition.get_closest_marker("embedded"):
        absent = pytest.mark.skipif(not postgres.programs(), reason=postgres.MISSING)
        engines = ["sqlite", pytest.param("postgresql", marks=absent)]
        metafunc.parametrize("engine", engines, indirect=True)


def pytest_collection_modifyitems(config, items):
    """Of a test's cases, PostgreSQL gets the first. Its own tests, and searches, get them all."""
    seen, left_out = set(), set()
    for item in items if EFFORT == 1 else ():
        engine = item.callspec.params.get("engine") if hasattr(item, "callspec") else None
        if engine == "postgresql" and item.path.parent.name not in ("store", "read"):
            test = (item.path, item.originalname)
            left_out |= {item} if test in seen else set()
            seen.add(test)
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def pytest_collection_finish():
    # Or each full collection walks every module and test again.
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(each.longrepr[2] for each in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count} tests {reason.replace('Skipped', 'skipped', 1)}")


@pytest.fixture
def engine(request):
    return getattr(request, "param", "sqlite")


@pytest.fixture(scope="session")
def cluster():
    if not postgres.programs():
        pytest.skip(postgres.MISSING)
    with postgres.running() as running:
        yield running


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch, engine, request):
    """Every test has a store of its own, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith("MEMSIEVE_")]:
        if not name.startswith("MEMSIEVE_TEST_"):
            monkeypatch.delenv(name)
    folder = tmp_path / "memsieve-home"
    monkeypatch.setenv("MEMSIEVE_HOME", str(folder))
    # A test that moves HOME need not fetch the embedder, or compile the secret rules, again.
    monkeypatch.setenv("XDG_CACHE_HOME", CACHE)
    monkeypatch.setenv("MEMSIEVE_WARM_SECONDS", "0")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude-config"))
    if engine == "sqlite":
        yield folder
    elif request.path.parent.name == "store":
        yield use_database(folder, request.getfixturevalue("cluster").new_schema())
    else:
        with request.getfixturevalue("cluster").lent_schema() as url:
            yield use_database(folder, url)


@pytest.fixture(scope="session")
def loaded():
    """The real models and secret scanner, loaded once for all tests, which share many texts."""
    embedder, judge = MiniLmEmbedder(), LocalJudge()
    embedder._embed_one = lru_cache(20_000)(embedder._embed_one)
    judge._score = lru_cache(20_000)(judge._score)
    return SimpleNamespace(embedder=embedder, judge=judge, redactor=Redactor())


@pytest.fixture
def sieve(home, loaded, monkeypatch):
    """The local admin's view. Any further `Sieve.open` in the test shares the loaded models."""
    monkeypatch.setattr("memsieve.inference.models.MiniLmEmbedder", lambda _: loaded.embedder)
    monkeypatch.setattr("memsieve.inference.models.LocalJudge", lambda: loaded.judge)
    monkeypatch.setattr("memsieve.sieve.Redactor", lambda: loaded.redactor)
    with ServedSieve.open(home) as opened:
        yield opened


@pytest.fixture
def agent(sieve):
    """Makes a key, and returns the store as its holder sees it."""

    def make(name, role="writer", **grants):
        return sieve.with_key(sieve.create_key(name, role, **grants).key)

    return make


@pytest.fixture
def server(sieve):
    with serving(sieve) as running:
        yield running


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a process of its own, outside any repository by default."""

    def run(*arguments, cwd=tmp_path, status=0, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "memsieve", *map(str, arguments)],
            cwd=cwd,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            timeout=240,
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def anyio_backend():
    return "asyncio"

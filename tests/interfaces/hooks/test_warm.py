import json
import os
import shutil
import signal
import socket
import sqlite3
import struct
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import commit

import memsieve
from memsieve import Sieve
from memsieve.interfaces.hooks import relay

pytestmark = [
    pytest.mark.embedded,
    pytest.mark.skipif(sys.platform != "linux", reason="it finds processes as Linux does"),
]

DEPLOY = "Deploy the API from the release pipeline."
QUESTION = "How do I deploy the API?"


def eventually(condition):
    give_up_at = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < give_up_at
        time.sleep(0.05)
    return result


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text("ascii").rpartition(") ")[2][0] != "Z"
    return False


class Hooks:
    def __init__(self, runtime, folder):
        self.runtime, self.folder, self.started = runtime, folder, []

    def send(self, *flags, env=None, **fields):
        """Returns what was printed, and whether the hook's own process loaded the store."""
        event = {"hook_event_name": "UserPromptSubmit", "prompt": QUESTION}
        event |= {"session_id": os.urandom(8).hex(), "cwd": self.folder} | fields
        done = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "memsieve", "hook", *flags],
            input=json.dumps(event, default=str),
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            timeout=60,
            check=True,
        )
        assert len(done.stdout.splitlines()) <= 1
        self.imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
        return done.stdout, "memsieve.interfaces.hooks.handle" in self.imported

    def warmly(self, *flags, **fields):
        """On a crowded machine, a hook may tire of waiting its turn."""
        for _ in range(5):
            output, was_alone = self.send(*flags, **fields)
            if not was_alone:
                return output
        pytest.fail("the warm process did not answer")

    def start(self):
        """Returns the id of the warm process, once that is ready."""
        assert self.send()[1]
        self.started.append(eventually(self._ready_process))
        return self.started[-1]

    def _ready_process(self):
        with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
            probe.connect(relay.address([]))
            if probe.recv(1) == relay.READY:
                return struct.unpack("3i", probe.getsockopt(1, socket.SO_PEERCRED, 12))[0]
        return None


@pytest.fixture
def hooks(monkeypatch, tmp_path):
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        monkeypatch.setenv("MEMSIEVE_WARM_SECONDS", "60")
        relay.address([], create=True)
        yield (hooks := Hooks(Path(runtime), tmp_path))
        for pid in filter(is_running, hooks.started):
            os.kill(pid, signal.SIGKILL)


def test_each_client_and_project_gets_its_own_answer_from_one_process(hooks, sieve, home, tmp_path):
    shop, notes = commit(tmp_path / "café", {"README.md": "A shop."}), tmp_path / "notes"
    (notes / "deep").mkdir(parents=True)
    hooks.start()
    with Sieve.open(home, project=shop) as here:
        here.remember(DEPLOY, agents=["codex"])
    with Sieve.open(home, agent="agent", project=notes) as here:
        here.remember("Deploy the API with rsync.")
    started_in = {"CLAUDE_PROJECT_DIR": str(notes)}
    assert "rsync" in hooks.warmly(cwd=notes / "deep", env=started_in)
    assert hooks.warmly(cwd=notes / "deep") == ""
    assert DEPLOY in hooks.warmly("--agent=codex", cwd="café")
    assert DEPLOY in hooks.send("--agent=codex", cwd=shop, session_id="one")[0]
    assert hooks.warmly("--agent=codex", cwd=shop, session_id="one") == ""
    assert not hooks.imported & {"json", "pathlib", "socket", "typing"}
    with ThreadPoolExecutor() as pool:
        flags = ["--agent=codex", "--agent=cursor", "--agent=codex", "--namespace=other"]
        replies = list(pool.map(lambda flag: hooks.send(flag, cwd=shop)[0], flags))
    assert [DEPLOY in reply for reply in replies] == [True, False, True, False]
    assert hooks.send("--agnet") == ("", True)
    assert len(list(hooks.runtime.glob("*/*"))) == 1


def test_it_holds_nothing_against_forgetting_erasing_or_restoring(hooks, sieve, home, tmp_path):
    deploy = sieve.remember(DEPLOY).memory_id
    sieve.remember("Zebedee Quillfeather approves each deploy of the API.")
    pid = hooks.start()
    assert "Quillfeather" in hooks.warmly(prompt=f"{QUESTION} xylophonic")
    sieve.backup(tmp_path / "backup")
    sieve.forget(deploy)
    assert sieve.erase("Zebedee Quillfeather").verdict == "verified"
    assert not any(gone in hooks.warmly() for gone in (DEPLOY, "Quillfeather"))
    sieve.restore(tmp_path / "backup", confirm=True)
    eventually(lambda: not is_running(pid))
    sieve.close()
    files = [path for folder in (home, hooks.runtime) for path in folder.rglob("*")]
    kept = b"".join(path.read_bytes() for path in files if path.is_file())
    assert b"xylophonic" not in kept
    assert b"Quillfeather" not in kept


def test_new_settings_and_a_newer_format_get_no_old_answer(hooks, sieve, home):
    sieve.remember(DEPLOY)
    pid = hooks.start()
    assert hooks.send(env={"MEMSIEVE_WARM_SECONDS": "0"})[1]
    (home / "config.toml").write_text('log_level = "ERROR"', encoding="utf-8")
    assert hooks.send(hook_event_name="Notification")[1]
    eventually(lambda: not is_running(pid))
    hooks.start()
    sieve.close()
    with closing(sqlite3.connect(home / "memsieve.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert hooks.send() == ("", True)


def test_an_upgrade_gets_no_old_answer(hooks, monkeypatch, tmp_path):
    package = tmp_path / "installed/memsieve"
    shutil.copytree(Path(memsieve.__file__).parent, package, copy_function=os.symlink)
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    pid = hooks.start()
    assert hooks.warmly() == ""
    (package / "firewall/gate.py").unlink()
    assert hooks.send(hook_event_name="Notification")[1]
    eventually(lambda: not is_running(pid))


def test_it_ends_when_idle_and_when_its_home_is_deleted(hooks, home, monkeypatch):
    pid = hooks.start()
    assert Path(f"/proc/{pid}/cwd").readlink() == Path("/")
    shutil.rmtree(home)
    eventually(lambda: not is_running(pid))
    assert not home.exists()
    monkeypatch.setenv("MEMSIEVE_WARM_SECONDS", "1")
    pid = hooks.start()
    eventually(lambda: not is_running(pid))
    assert not list(hooks.runtime.glob("*/*"))


def test_a_process_that_is_stuck_or_killed_costs_no_answer(hooks, sieve):
    sieve.remember(DEPLOY)
    pid = hooks.start()
    os.kill(pid, signal.SIGSTOP)
    assert DEPLOY in hooks.send()[0]
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: not is_running(pid))
    hooks.start()
    assert DEPLOY in hooks.warmly()


def test_half_a_reply_is_not_printed(hooks, sieve, monkeypatch):
    def break_off():
        with listener.accept()[0] as connection:
            connection.sendall(relay.READY)
            while connection.recv(2**16):
                pass
            connection.sendall(b'{"half')

    monkeypatch.setenv("MEMSIEVE_WARM_SECONDS", "0")
    sieve.remember(DEPLOY)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(relay.address([]))
        listener.listen()
        threading.Thread(target=break_off, daemon=True).start()
        assert DEPLOY in str(json.loads(hooks.send()[0]))


@pytest.mark.parametrize("flaw", ["open", "open parent", "link", "foreign", "long"])
def test_the_socket_lies_only_in_a_private_folder(hooks, monkeypatch, flaw):
    folder = Path(relay.address([])).parent
    assert (folder.parent, folder.stat().st_mode & 0o777) == (hooks.runtime, 0o700)
    match flaw:
        case "open":
            folder.chmod(0o750)
        case "open parent":
            folder.parent.chmod(0o777)
        case "link":
            folder.symlink_to(folder.rename(folder.with_name("elsewhere")))
        case "foreign":
            other = os.geteuid() + 1
            folder.rename(folder.with_name(f"memsieve-{other}"))
            monkeypatch.setattr(os, "geteuid", lambda: other)
        case "long":
            (long := hooks.runtime / ("x" * 80)).mkdir()
            folder.rename(long / folder.name)
            monkeypatch.setenv("XDG_RUNTIME_DIR", str(long))
    assert not (relay.address([]) or "").startswith(str(hooks.runtime))

"""Input far past a limit is refused, by a process that has no room to hold it."""

import os
import sys
from itertools import repeat
from pathlib import Path

import pytest
import zstandard
from faults.processes import Child, in_child, needs_fork

from memsieve import InvalidInputError, Sieve
from memsieve.interfaces.cli import main
from memsieve.interfaces.hooks import start

pytestmark = [needs_fork, pytest.mark.embedded]

MB = 2**20
HEADROOM = 400 * MB
BOMBS = {"a.jsonl.zst": b'{"text": "', "a.json.zst": b'[{"text": "', "a.csv.zst": b'text\n"'}


def cap_memory():
    import resource

    in_use = int(Path("/proc/self/statm").read_text("ascii").split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + HEADROOM,) * 2)


def refusal(call):
    def attempt():
        cap_memory()
        with Sieve.open(Path(os.environ["MEMSIEVE_HOME"], "capped")) as capped:
            try:
                problems = call(capped).problems
            except InvalidInputError as error:
                problems = [str(error)]
            assert capped.memories().memories == []
            return " ".join(problems)

    return in_child(attempt)


def huge(path):
    """Text at the start, and then a hole that takes no room on the disk."""
    path.write_bytes(b"a " * MB)
    os.truncate(path, 4_096 * MB)
    return path


def test_a_text_query_or_session_past_its_limit_is_refused(sieve):
    text, event = "a " * (5 * MB), {"kind": "user", "content": "a"}
    session = {"session_id": "s", "task": "", "events": [event] * 500_000}
    assert "at most" in refusal(lambda capped: capped.remember(text, kind="record"))
    assert "at most" in refusal(lambda capped: capped.pack(text))
    assert "at most" in refusal(lambda capped: capped.ingest(session))


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_that_unpacks_to_one_huge_row_is_refused(sieve, tmp_path, name):
    frames = zstandard.compress(BOMBS[name]) + zstandard.compress(b"a" * 16 * MB) * 32
    (tmp_path / name).write_bytes(frames)
    assert "long" in refusal(lambda capped: capped.import_paths(tmp_path / name))


def test_a_huge_file_that_has_to_be_read_whole_is_refused_unread(sieve, tmp_path):
    instructions, manifest = huge(tmp_path / "CLAUDE.md"), huge(tmp_path / "manifest.json")
    assert "MB" in refusal(lambda capped: capped.import_paths(instructions))
    assert "MB" in refusal(lambda capped: capped.check(instructions))
    assert "MB" in refusal(lambda capped: capped.import_catalog(manifest))


@pytest.mark.parametrize(
    "arguments", [["remember", "-"], ["verify", "FILE", "--public-key", "FILE"]], ids=" ".join
)
def test_a_command_refuses_a_huge_input(tmp_path, arguments, capfd):
    file = str(huge(tmp_path / "huge"))

    def attempt(_):
        cap_memory()
        sys.argv = ["memsieve", *(each.replace("FILE", file) for each in arguments)]
        with Path(file).open(encoding="utf-8") as sys.stdin:
            main()

    assert Child(attempt).status() == 2
    assert " MB" in capfd.readouterr().err


def test_a_hook_logs_a_huge_event_and_lets_the_prompt_through(home, tmp_path):
    os.truncate(huge(tmp_path / "event"), 512 * MB)

    def attempt(_):
        cap_memory()
        with (tmp_path / "event").open(encoding="utf-8") as sys.stdin:
            start.run([])

    assert Child(attempt).status() == 0
    assert "larger than 32 MB" in "".join(log.read_text("utf-8") for log in home.rglob("*.log"))


def test_a_body_of_undeclared_length_is_refused_at_the_limit(server):
    body = repeat(b" " * MB, 32)
    assert server.client(server.key("bot")).post("/remember", content=body).status_code == 413

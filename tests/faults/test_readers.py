"""Whatever a file holds, its reader takes it or refuses it in words."""

import json
import random
import traceback
from contextlib import suppress

import pytest
import zstandard
from faults import samples
from faults.effort import EFFORT, embedded_unless_hunting
from faults.mutation import mutated_bytes, mutated_file
from faults.stock import assert_sound, stock

from memsieve import InvalidInputError, NotFoundError, Sieve, clients
from memsieve.check import check_paths
from memsieve.domain.settings import load_settings
from memsieve.interfaces.hooks.event import Event

pytestmark = embedded_unless_hunting


def crashes(files, read, rounds):
    """Gives `read` each file as it is, which it must take, and then damaged in many ways."""
    found = {}
    for path, text in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        read(path)
        for seed in range(rounds * EFFORT):
            data = mutated_file(random.Random(f"{path.name} {seed}"), path.name, text)
            path.write_bytes(data)
            try:
                with suppress(InvalidInputError):
                    read(path)
            except Exception as error:  # noqa: BLE001
                place = traceback.extract_tb(error.__traceback__)[-1]
                found[f"{place.filename}:{place.lineno} {error!r:.200}"] = (path.name, seed)
        path.write_text(text, encoding="utf-8")
    return found


def under(folder, files):
    return {folder / name: text for name, text in files.items()}


def test_damaged_imports_are_taken_or_refused_and_leave_a_sound_store(sieve, tmp_path):
    with Sieve.open(tmp_path / "other") as other:
        stock(other, tmp_path)
        export = "".join(f"{line}\n" for line in other.export())
    files = under(tmp_path / "files", samples.IMPORTS | {"export.jsonl": export})
    scopes = (f"scope-{number}" for number in range(10**9))

    def read(path):
        scope = next(scopes)
        sieve.import_paths(path, scope=scope).model_dump_json()
        for verdict in sieve.memories(scope=scope).memories:
            sieve.memory(verdict.memory_id).model_dump_json()
        assert "".join(sieve.export(scope=scope)).encode()

    assert crashes(files, read, rounds=4) == {}
    assert_sound(sieve)


def test_a_damaged_compressed_file_is_taken_or_refused(sieve, tmp_path):
    whole, refused = zstandard.compress(samples.IMPORTS["graph.jsonl"].encode()), 0
    for seed in range(20 * EFFORT):
        (tmp_path / "graph.jsonl.zst").write_bytes(mutated_bytes(random.Random(seed), whole))
        try:
            refused += bool(sieve.import_paths(tmp_path / "graph.jsonl.zst").problems)
        except InvalidInputError:
            refused += 1
    assert refused


def test_damaged_catalogs_are_taken_or_refused_and_can_be_traced(sieve, tmp_path):
    files = under(tmp_path / "target", samples.catalogs(tmp_path / "target"))

    def read(path):
        sieve.import_catalog(path, source="shop").model_dump_json()
        for asset in sieve.assets("orders").assets:
            with suppress(NotFoundError):
                sieve.asset(asset.asset).model_dump_json()
                sieve.impact(asset.asset, "amount", "drop").model_dump_json()

    assert crashes(files, read, rounds=12) == {}


def test_damaged_instructions_and_task_files_can_be_checked(loaded, tmp_path, monkeypatch):
    monkeypatch.setattr("memsieve.check.run.Redactor", lambda: loaded.redactor)
    files = under(tmp_path / "repository", samples.REPOSITORY)
    (tmp_path / "repository").mkdir()
    for path, text in files.items():
        path.write_text(text, encoding="utf-8")

    def read(path):
        check_paths([path.parent], tmp_path).model_dump_json()

    assert crashes(files, read, rounds=10) == {}


def test_a_damaged_client_config_is_edited_or_refused(tmp_path):
    files = {
        tmp_path / ".cursor/mcp.json": samples.CONFIGS["cursor"],
        tmp_path / ".codex/config.toml": samples.CONFIGS["codex"],
    }

    def read(path):
        for remove in (False, True):
            request = {"client": path.parent.name[1:], "project": tmp_path, "remove": remove}
            clients.connect(clients.Request.of(**request, dry_run=True)).model_dump_json()

    assert crashes(files, read, rounds=15) == {}


@pytest.mark.parametrize("value", ["9" * 5_000, "[" * 2_000], ids=["huge", "deep"])
def test_toml_that_python_cannot_hold_is_refused(tmp_path, value):
    (tmp_path / ".codex").mkdir()
    (tmp_path / ".codex/config.toml").write_text(f"a = {value}", encoding="utf-8")
    with pytest.raises(InvalidInputError, match="as UTF-8 TOML"):
        load_settings(tmp_path / ".codex")
    with pytest.raises(InvalidInputError, match="Nothing was changed"):
        clients.connect(clients.Request.of(client="codex", project=tmp_path))


def test_damaged_settings_and_hook_events_are_taken_or_refused(tmp_path):
    settings = (
        'allowed_hosts = ["a"]\nmax_body_bytes = 9\n[llm]\nprovider = "openai"\nmodel = "m"\n'
    )
    event = {
        "hook_event_name": "Stop",
        "cwd": "~no-such-user/a",
        "session_id": "s",
        "transcript_path": "t",
    }
    config, sent = {tmp_path / "config.toml": settings}, {tmp_path / "e.json": json.dumps(event)}
    assert crashes(config, lambda path: load_settings(path.parent), rounds=100) == {}
    assert crashes(sent, lambda path: Event.parse(path.read_bytes()), rounds=100) == {}

"""A full disk, a read-only home, damaged files: a clear message, and nothing made worse."""

import gzip
import json
import os
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from faults.effort import EFFORT
from faults.freeze import FROZEN
from faults.processes import in_child, needs_fork
from faults.stock import NAME, assert_sound, stock
from support import served

from memsieve import MemsieveError, Sieve, StoreError
from memsieve.inference import embedder
from memsieve.inference.judge.local import LocalJudge
from memsieve.inference.judge.network import FILES, PACKAGED_MODEL
from memsieve.store import migrations
from memsieve.text.secrets import Redactor

pytestmark = pytest.mark.embedded

NOBODY = 65_534
PAGE = 4_096


@pytest.fixture
def closed(sieve, tmp_path):
    """A stocked home that no process has open."""
    with Sieve.open(tmp_path / "closed") as stocked:
        stock(stocked, tmp_path)
    return tmp_path / "closed"


def complaints(home, *calls):
    """The message of each call, or None where it succeeded."""

    def complaint(call):
        try:
            with Sieve.open(home) as opened:
                call(opened)
        except MemsieveError as error:
            return str(error)
        return None

    return [complaint(call) for call in calls]


def exported(home):
    with Sieve.open(home) as opened:
        assert_sound(opened)
        return list(opened.export())[1:]


@needs_fork
def test_on_a_full_disk_writes_fail_whole_and_reads_go_on(closed, tmp_path):
    import resource

    before = exported(closed)
    (tmp_path / "rows.csv").write_text("text\nLock the door.\n", encoding="utf-8")
    with Sieve.open(closed) as opened:
        opened.backup(tmp_path / "backup")
        opened.public_key()

    def read(sieve):
        assert "7411" in sieve.pack("Kiln").pack_markdown

    def attempt():
        # Room for the log's index, which every reader needs, and for less than any write.
        resource.setrlimit(resource.RLIMIT_FSIZE, (8 * PAGE, 8 * PAGE))
        return complaints(
            closed,
            lambda sieve: sieve.remember("Lock the door."),
            lambda sieve: sieve.import_paths(tmp_path / "rows.csv"),
            lambda sieve: sieve.erase(NAME, person="c-1"),
            lambda sieve: sieve.backup(tmp_path / "second"),
            lambda sieve: sieve.restore(tmp_path / "backup"),
            read,
        )

    *writes, reading = in_child(attempt)

    assert [each for each in writes if "full" not in each and "too large" not in each] == []
    assert "cannot read" not in writes[-1]
    assert reading is None
    assert list(tmp_path.glob("*second*")) == []
    assert exported(closed) == before


def test_a_store_that_has_run_out_of_room_works_again_once_there_is_some(sieve):
    def allow(pages):
        with sieve._firewall.store.engine.read() as db:
            db.run(f"PRAGMA max_page_count = {pages}")

    kept = sieve.remember("Deploy with `just release`.").memory_id
    allow(1)
    with pytest.raises(StoreError, match="the disk is full"):
        sieve.remember("Ship the parcels. " * 500, kind="record")
    allow(10**6)
    new = sieve.remember("Invoices are sent as PDF files.").memory_id
    assert sieve.pack("ship the API").included[0] == kept
    assert sieve.pack("billing documents").included == [new]
    assert_sound(sieve)


@pytest.fixture
def outside():
    """Under the system's folder, since only the user who runs the tests can enter pytest's."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def as_a_plain_user(work):
    def attempt():
        if os.geteuid() == 0:
            os.setuid(NOBODY)
        return work()

    return in_child(attempt)


def make_read_only(home):
    for path in (home, *home.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)


def reads(sieve):
    # Without the links, which are judged again only where the store can be written.
    exported = [json.loads(line) | {"links": None} for line in sieve.export()][1:]
    return served(sieve), sieve.pack("Kiln").included, exported


@needs_fork
@pytest.mark.parametrize("state", ["closed", "format 1", "in use", "copied in use"])
def test_a_read_only_home_is_read_and_backed_up_and_left_alone(closed, outside, state):
    home = shutil.copytree(closed, outside / "home")
    if state == "format 1":
        stored = gzip.decompress((FROZEN / "0.1.0/memsieve.db.gz").read_bytes())
        for each in (closed, home):
            (each / "memsieve.db").write_bytes(stored)
    with Sieve.open(closed) as owner:
        if "in use" in state:
            owner.remember("Only the log holds this.")
            files = ["memsieve.db", "memsieve.db-wal", *["memsieve.db-shm"] * (state == "in use")]
            subprocess.run(["cp", *(closed / name for name in files), home], check=True)
        owner.doctor()  # loads what the child may not be able to read
        owner.backup(outside / "first")
        expected = reads(owner)
    make_read_only(home)
    before = {path: path.read_bytes() for path in home.iterdir()}

    def work():
        with Sieve.open(home) as reader:
            reader.backup(outside / "backup")
            store = next(check for check in reader.doctor().checks if check.name == "store")
            homes = (home, home / "new")
            refusals = [complaints(each, lambda s: s.remember("A note"))[0] for each in homes]
            return reads(reader), store.ok, refusals

    found, is_sound, (existing, new) = as_a_plain_user(work)

    assert (found, is_sound) == (expected, True)
    assert f"{home}/memsieve.db cannot be written: it is read-only" in existing
    assert "Permission denied" in new
    assert {path: path.read_bytes() for path in home.iterdir()} == before
    with Sieve.open(outside / "new") as restored:
        restored.restore(outside / "backup")
        assert served(restored) == expected[0]


def test_a_database_with_any_page_damaged_works_or_says_that_it_is_damaged(closed, tmp_path):
    sound = (closed / "memsieve.db").read_bytes()
    in_use = [at for at in range(0, len(sound), PAGE) if any(sound[at + PAGE - 8 : at + PAGE])]
    rng, messages = random.Random(0), set()
    for number in range(12 * EFFORT):
        length = rng.choice([4, 200, PAGE])
        start = rng.choice(in_use) + PAGE - rng.randint(length, max(length, 400))
        (home := tmp_path / f"damaged-{number}").mkdir()
        (home / "memsieve.db").write_bytes(
            sound[:start] + rng.randbytes(length) + sound[start + length :]
        )
        messages.update(
            complaints(
                home,
                lambda sieve: sieve.pack("Kiln parrots export"),
                lambda sieve: list(sieve.export()),
                lambda sieve: sieve.remember("Kiln listens on 7412"),
                lambda sieve: sieve.doctor(),
            )
        )
        shutil.rmtree(home)
    others = [each for each in messages if each and "is damaged" not in each]
    assert len(others) < len(messages - {None})
    assert [each for each in others if "is not a SQLite database" not in each] == []


def test_damage_inside_a_text_is_found_by_the_doctor_and_never_served(closed):
    file = closed / "memsieve.db"
    file.write_bytes(file.read_bytes().replace(b"listens on 7411", b"listens on 74\xff1"))
    assert "is damaged" in complaints(closed, lambda sieve: sieve.pack("Kiln"))[0]
    with Sieve.open(closed) as damaged:
        assert [check.name for check in damaged.doctor().checks if not check.ok] == ["store"]


def test_a_truncated_database_is_left_alone_and_its_message_leads_to_a_restore(closed, tmp_path):
    before = exported(closed)
    with Sieve.open(closed) as opened:
        opened.backup(tmp_path / "backup")
    file = closed / "memsieve.db"
    file.write_bytes(stump := file.read_bytes()[: 10 * PAGE])

    for message in complaints(
        closed, lambda s: s.remember("A note"), lambda s: s.restore(tmp_path / "backup")
    ):
        assert "is damaged" in message
        assert "move" in message
    assert file.read_bytes() == stump

    file.rename(tmp_path / "damaged.db")
    assert complaints(closed, lambda sieve: sieve.restore(tmp_path / "backup")) == [None]
    assert exported(closed) == before


def test_a_damaged_store_beside_its_backup_still_tells_who_was_erased(closed, tmp_path):
    with Sieve.open(closed) as opened:
        opened.backup(tmp_path / "backup")
        opened.erase(NAME, person="c-1")
        opened.remember("Ship the parcels. " * 2_000, kind="record")
    damaged = (closed / "memsieve.db").rename(tmp_path / "memsieve.db")
    os.truncate(damaged, damaged.stat().st_size - 3 * PAGE)
    assert "is damaged" in complaints(tmp_path, lambda sieve: sieve.memories())[0]

    with Sieve.open(closed) as restored:
        assert restored.restore(tmp_path / "backup").removed == 1
        assert len(restored.certificates().certificates) == 1
        assert restored.certificates().valid


def test_a_running_process_stops_using_a_store_that_a_newer_version_has_upgraded(
    sieve, monkeypatch
):
    sieve.remember("A note")
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, lambda db, engine: None))
        Sieve.open().close()
    for call in (sieve.remember, sieve.pack):
        with pytest.raises(StoreError, match="upgrade Memsieve"):
            call("Another note")


def test_a_truncated_embedder_is_named_and_every_check_still_runs(sieve, tmp_path, monkeypatch):
    weights = tmp_path / "model/onnx/model_quantized.onnx"
    weights.parent.mkdir(parents=True)
    weights.write_bytes(embedder._WEIGHTS.fetch().read_bytes()[:100_000])
    monkeypatch.setenv("MEMSIEVE_MODEL_FOLDER", str(tmp_path / "model"))
    monkeypatch.setattr("memsieve.inference.models.MiniLmEmbedder", embedder.MiniLmEmbedder)
    with Sieve.open() as broken:
        for port in (7410, 7411):
            written = broken.remember(f"Kiln listens on {port}")
        assert str(weights) in written.warnings[0]
        assert served(broken) == {"Kiln listens on 7411"}


def test_what_a_truncated_judge_cannot_check_is_withheld_until_it_can(sieve, tmp_path, monkeypatch):
    model = shutil.copytree(PACKAGED_MODEL, tmp_path / "judge")
    os.truncate(model / FILES[0], 100_000)
    sieve.remember("Kiln listens on 7410")
    oven = sieve.remember("The oven is blue").memory_id
    with monkeypatch.context() as patch:
        patch.setattr("memsieve.inference.models.LocalJudge", lambda: LocalJudge(model))
        with Sieve.open() as broken:
            unchecked = broken.remember("Kiln listens on 7411")
            broken.remember("Invoices are sent as PDF files.")
            broken.remember("The oven is red", supersedes=oven)

            assert "first-layers.onnx is damaged" in unchecked.warnings[0]
            assert unchecked.verdict.block_check == "contradiction"
            assert "judge" in unchecked.verdict.block_reason
            assert "on 7411" not in broken.pack("Kiln port").pack_markdown
            others = {"Invoices are sent as PDF files.", "The oven is red"}
            assert served(broken) == {"Kiln listens on 7410", *others}

    assert sieve.pack("Kiln port").included == [unchecked.memory_id]
    assert served(sieve) == {"Kiln listens on 7411", *others}


def test_without_the_secret_scanner_nothing_is_stored(sieve, tmp_path, monkeypatch):
    def fail(**_):
        raise OSError

    monkeypatch.setattr("kingfisher_sdk.Scanner", fail)
    monkeypatch.setattr("memsieve.sieve.Redactor", Redactor)
    (tmp_path / "CLAUDE.md").write_text("- Lock the door.\n", encoding="utf-8")
    messages = complaints(
        None, lambda s: s.remember("A note"), lambda s: s.import_paths(tmp_path / "CLAUDE.md")
    )
    assert ["secret scanner could not run" in each for each in messages] == [True, True]
    assert sieve.memories().memories == []

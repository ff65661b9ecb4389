"""SIGKILL, just before and just after each commit: those are all the states that a store has."""

import json
import os
import random
import signal
from contextlib import contextmanager
from itertools import count

import pytest
from faults.effort import EFFORT, embedded_unless_hunting
from faults.processes import Child, needs_fork
from faults.stock import NAME, SESSION, assert_sound
from support import files_holding, served, use_database

from memsieve import Sieve
from memsieve.store import migrations
from memsieve.store.engine import Engine

pytestmark = [needs_fork, *embedded_unless_hunting]

OLD, NEW = "Kiln listens on 7410", "Kiln listens on 7411"
THEIRS, MENTION = f"{NAME} keeps parrots", f"The landlord is {NAME}."


def die_at(moment):
    moments = count()

    def tick(engine):
        is_scratch = engine.name == "sqlite" and engine.path is None
        if not is_scratch and next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def mortal(write):
        @contextmanager
        def mortal_write(engine, *arguments, **options):
            with write(engine, *arguments, **options) as db:
                yield db
                tick(engine)
            tick(engine)

        return mortal_write

    for kind in Engine.__subclasses__():
        kind.write = mortal(kind.write)


def homes_after_each_kill(prepare, work):
    """The last one is that of the run that was left to finish."""
    for moment in count():
        home = prepare()

        def doomed(_, home=home, moment=moment):
            die_at(moment)
            with Sieve.open(home) as sieve:
                work(sieve)

        status = Child(doomed).status()
        assert status in (0, -signal.SIGKILL)
        yield home
        if status == 0:
            assert moment >= 2
            return


def contents(sieve):
    return frozenset((each.text, each.passed) for each in sieve.memories(limit=1000).memories)


@pytest.fixture
def prepare(sieve, new_home, tmp_path):
    """Makes a home with the same three memories each time."""
    sieve.remember(OLD)
    sieve.remember(THEIRS, kind="record", person="c-1")
    sieve.remember(MENTION, kind="record")
    sieve.backup(tmp_path / "backup")

    def make():
        with Sieve.open(home := new_home()) as new:
            new.restore(tmp_path / "backup")
        return home

    return make


def revise_instructions(sieve):
    (file := sieve._firewall.settings.home / "CLAUDE.md").write_text(
        f"- {NEW}\n- Lock the door.\n", "utf-8"
    )
    sieve.import_paths(file, source="CLAUDE.md", at="2100-01-01")


@pytest.mark.parametrize(
    "work",
    [
        lambda sieve: sieve.remember(NEW, evidence=["netstat shows it"]),
        lambda sieve: sieve.forget(sieve.pack("Kiln").included[0]),
        lambda sieve: sieve.ingest(SESSION),
        revise_instructions,
    ],
    ids=["remember", "forget", "ingest", "instructions"],
)
def test_a_killed_write_is_all_there_or_not_at_all(sieve, prepare, work):
    states = []
    for home in homes_after_each_kill(prepare, work):
        with Sieve.open(home) as survivor:
            assert_sound(survivor)
            states.append((contents(survivor), len(survivor.sessions().sessions)))
    assert states[0] == (contents(sieve), 0) != states[-1]
    assert set(states) == {states[0], states[-1]}


def test_a_killed_import_is_finished_by_running_it_again(sieve, prepare, tmp_path, monkeypatch):
    monkeypatch.setattr("memsieve.capture.batches._BATCH_ROWS", 2)
    rows = [f"Parcel {number} left the depot" for number in range(3)]
    lines = (json.dumps({"text": row, "kind": "record"}) for row in rows)
    (tmp_path / "rows.jsonl").write_text("\n".join(lines), encoding="utf-8")
    sizes = set()

    def work(sieve):
        return sieve.import_paths(tmp_path / "rows.jsonl")

    for home in homes_after_each_kill(prepare, work):
        with Sieve.open(home) as survivor:
            assert_sound(survivor)
            sizes.add(size := len(served(survivor).intersection(rows)))
            assert work(survivor).stored == len(rows) - size
            assert survivor.health().counts.memories == len(rows) + 3
    assert len(sizes) > 2


def test_a_killed_erasure_is_all_or_nothing_and_its_repeat_certifies_all_of_it(sieve, prepare):
    def work(sieve):
        return sieve.erase(NAME, person="c-1")

    for home in homes_after_each_kill(prepare, work):
        with Sieve.open(home) as survivor:
            assert served(survivor) in ({OLD, THEIRS, MENTION}, {OLD, "The landlord is [erased]."})
            if not survivor.certificates().certificates:
                work(survivor)
            (certificate,) = survivor.certificates().certificates
            assert [certificate[n] for n in ("verdict", "removed", "redacted")] == [
                "verified",
                1,
                1,
            ]
            assert survivor.verify_certificate(certificate).valid
            assert_sound(survivor)
        assert files_holding(home, "vadodaria") == []


def test_a_killed_restore_changes_nothing_and_leaves_no_copy_of_the_backup(
    sieve, prepare, new_home, tmp_path
):
    *killed, finished = homes_after_each_kill(new_home, lambda s: s.restore(tmp_path / "backup"))
    for home in killed:
        with Sieve.open(home) as survivor:
            assert contents(survivor) in (frozenset(), contents(sieve))
        assert [path for path in home.iterdir() if path.is_dir()] == []
    with Sieve.open(finished) as survivor:
        assert contents(survivor) == contents(sieve)


def test_a_killed_upgrade_of_the_format_is_done_by_the_next_start(sieve, prepare, monkeypatch):
    def upgrade(db, _):
        db.define("CREATE TABLE extra (namespace TEXT NOT NULL, PRIMARY KEY (namespace));")
        db.run("UPDATE memories SET reinforcements = reinforcements + 1")

    def old_store():
        monkeypatch.setattr(migrations, "MIGRATIONS", known)
        home = prepare()
        monkeypatch.setattr(migrations, "MIGRATIONS", (*known, upgrade))
        return home

    known = migrations.MIGRATIONS
    for home in homes_after_each_kill(old_store, lambda _: None):
        with Sieve.open(home) as survivor, survivor._firewall.store.engine.read() as db:
            assert db.column("SELECT reinforcements FROM memories") == [1, 1, 1]


@pytest.mark.embedded
def test_a_killed_move_to_postgresql_moves_all_or_nothing(sieve, prepare, cluster, tmp_path):
    urls = []

    def source():
        urls.append(cluster.new_schema())
        return prepare()

    def work(sieve):
        sieve.migrate(urls[-1])

    Sieve.open(use_database(tmp_path / "loads-the-engine", cluster.new_schema())).close()
    for home in homes_after_each_kill(source, work):
        target = use_database(tmp_path / f"target-{len(urls)}", urls[-1])
        with Sieve.open(home) as old, Sieve.open(target) as new:
            if not contents(new):
                work(old)
            assert contents(old) == contents(new) == contents(sieve)


def test_every_acknowledged_write_survives_a_kill_at_any_instant(sieve, new_home):
    home, acknowledged, rng = new_home(), set(), random.Random(0)

    def write(send):
        with Sieve.open(home) as writer:
            for number in count():
                send(writer.remember(f"Parcel {number} left", kind="record").memory_id)

    for kills in range(1, 3 * EFFORT + 1):
        child, enough = Child(write), rng.randint(1, 8)
        for number, memory_id in enumerate(child, 1):
            acknowledged.add(memory_id)
            if number == enough:
                child.kill()
        assert child.status() == -signal.SIGKILL
        with Sieve.open(home) as survivor:
            stored = {each.memory_id for each in survivor.memories(limit=1000).memories}
            assert acknowledged <= stored
            assert len(stored - acknowledged) <= kills
            assert_sound(survivor)

"""When Cognee is down, or was never configured."""

import socket
import subprocess
import sys
from datetime import timedelta

import pytest

from memsieve import InvalidInputError
from memsieve.cognee.layout import Layout
from memsieve.cognee.ledger import Stage
from memsieve.cognee.queue import Queue

pytestmark = pytest.mark.xdist_group("cognee")


def waiting(sieve):
    with sieve._tenants.read("default", Queue) as outbox:
        return set(outbox.peek(100))


def pretend_delivered(sieve):
    """Plans the outbox as a delivery would, and returns the datasets that it had to drop."""
    with sieve._tenants.writing("default") as writing:
        outbox = writing.table(Queue)
        ledger = outbox.ledger
        if not outbox.is_mirrored():
            outbox.start_over()
        earlier = {dataset.name for dataset in ledger.datasets()}
        while ids := outbox.take(100):
            Layout(sieve._tenants.fingerprint, "default").plan(writing, ids)
        for dataset in (stale := ledger.stale()):
            ledger.mark_dropped(dataset)
        for dataset in ledger.datasets():
            ledger.advance(ledger.within(dataset.name), Stage.INDEXED)
        return earlier.intersection(stale)


@pytest.mark.embedded
def test_nothing_is_noted_or_imported_unless_it_is_configured(sieve):
    script = (
        "import sys, memsieve\n"
        "with memsieve.Sieve.open() as sieve:\n"
        "    sieve.forget(sieve.remember('Tabs.').memory_id); sieve.pack('tabs'); sieve.health()\n"
        "print([m for m in sys.modules if m.endswith(('cognee.rest', 'cognee.sdk'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
    assert waiting(sieve) == set()
    with pytest.raises(InvalidInputError, match="not configured"):
        sieve.doctor(cognee=True)


def test_an_outage_fails_no_call_but_makes_an_erasure_incomplete(sieve, opened_with, dead_url):
    kept = sieve.remember("Deploy with `just release`.").memory_id
    pretend_delivered(sieve)
    cut_off = opened_with(url=dead_url)
    doomed = cut_off.remember("The wifi is called Burrow.").memory_id
    pack = cut_off.pack("How do we deploy?")
    assert pack.included == [kept]
    assert "could not be reached" in pack.audit.warnings[0]
    assert "could not be reached" in cut_off.forget(doomed).warnings[0]
    assert waiting(sieve) == {doomed}
    assert cut_off.health().status == "degraded"
    assert not cut_off.doctor(cognee=True).ok

    cut_off.remember("Ilse Marangoz prefers e-mail.", person="c-1")
    cut_off.remember("Marangoz called.")
    erasure = cut_off.erase("Ilse Marangoz", person="c-1")
    assert (erasure.removed, erasure.certificate["verdict"]) == (1, "incomplete")
    assert "Cognee, which could not be reached" in erasure.certificate["not_covered"]
    assert cut_off.audit_person("Nobody Known").verdict == "incomplete"


@pytest.mark.embedded
def test_a_server_that_never_answers_only_delays(sieve, opened_with):
    kept = sieve.remember("Deploy with `just release`.").memory_id
    pretend_delivered(sieve)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        stalled = opened_with(url=url, timeout=0.3, recall_timeout=0.2)
        assert stalled.pack("How do we deploy?").included == [kept]
        assert stalled.forget(kept).warnings


def test_a_process_without_the_setting_still_notes_changes_and_certifies_nothing(sieve):
    memory_id = sieve.remember("Ilse Marangoz prefers e-mail.", person="c-1").memory_id
    other = sieve.remember("Deploy with `just release`.").memory_id
    pretend_delivered(sieve)
    assert "not configured" in sieve.forget(other).warnings[0]
    assert sieve.erase("Ilse Marangoz", person="c-1").verdict == "incomplete"
    assert waiting(sieve) == {memory_id, other}
    assert not sieve.doctor().ok
    sieve.leave_cognee()
    assert sieve.audit_person("Ilse Marangoz").verdict == "verified"


@pytest.mark.embedded
def test_a_write_that_is_rolled_back_notes_nothing(sieve, tmp_path):
    pretend_delivered(sieve)
    (tmp_path / "AGENTS.md").write_text("- Use tabs.\n", encoding="utf-8")
    sieve.import_paths(tmp_path / "AGENTS.md", dry_run=True)
    assert waiting(sieve) == set()
    sieve.import_paths(tmp_path / "AGENTS.md")
    assert waiting(sieve) == {sieve.memories().memories[0].memory_id}


def test_only_a_dataset_that_lost_something_is_rebuilt(sieve):
    def say(count):
        events = [{"kind": "user", "content": f"Turn {n}"} for n in range(count)]
        sieve.ingest({"session_id": "s", "task": "Chat", "events": events, "memories": []})

    ids = [
        sieve.remember("Likes tea.", scope=scope, person=person).memory_id
        for scope, person in (("shop", None), ("Shop", None), ("shop", "a"), ("shop", "b"))
    ]
    say(2)
    pretend_delivered(sieve)
    say(3)
    sieve.remember("Likes tea.", scope="shop")
    assert pretend_delivered(sieve) == set()
    with sieve._tenants.read("default", Queue) as outbox:
        homes = {item.id: item.dataset for item in outbox.ledger.items(ids)}
    assert len(set(homes.values())) == 4
    sieve.forget(ids[2])
    sieve.update(ids[0], agents=["clerk"])
    assert pretend_delivered(sieve) == {homes[ids[0]], homes[ids[2]]}


def test_a_lease_has_one_holder_until_it_runs_out(sieve):
    minute = timedelta(minutes=1)
    with sieve._tenants.write("default", Queue) as outbox:
        outbox.start_over()
        assert outbox.lease(b"first", minute)
        assert not outbox.lease(b"second", minute)
        assert outbox.renew(b"first", -minute)
        assert outbox.lease(b"second", minute)
        assert not outbox.renew(b"first", minute)


@pytest.mark.embedded
@pytest.mark.parametrize(
    "settings",
    [{"api_key": "k"}, {"url": "cognee:8000"}, {"mode": "sdk", "url": "http://localhost"}],
)
def test_settings_that_cannot_work_are_refused(opened_with, settings):
    with pytest.raises(InvalidInputError, match="cognee"):
        opened_with(**settings)

import apsw
import pytest
from support import files_holding, served

from memsieve import ForbiddenError, NotFoundError, Sieve

TEXT = "The zanzibarquux ledger is reconciled by hand"


def session(name="s1"):
    return {
        "session_id": name,
        "task": f"Check that {TEXT.lower()}",
        "events": [
            {"event_id": "said", "kind": "user", "content": "We do zanzibarquux manually."},
            {"event_id": "echo", "kind": "assistant", "content": f"Noted: {TEXT}. Anything else?"},
        ],
        "memories": [{"text": TEXT, "evidence_event_ids": ["said"]}],
    }


def test_forgetting_leaves_no_byte_in_any_file_while_others_have_the_store_open(sieve, home):
    with Sieve.open(home) as other:
        for number in range(40):
            sieve.remember(f"Ledger {number} zebra zone", kind="record")
        memory = sieve.remember(TEXT, subject="zanzibarquux", evidence=["zanzibarquux is manual"])
        sieve.feedback(memory.memory_id, "helped", note="zanzibarquux indeed")
        assert other.pack("zanzibarquux").included[0] == memory.memory_id
        assert files_holding(home, "zanzibarquux")

        result = sieve.forget(memory.memory_id, reason="Zanzibarquux was a mistake")

        assert (result.status, result.warnings) == ("forgotten", [])
        assert files_holding(home, "zanzibar") == []
        assert memory.memory_id not in other.pack(TEXT).included
        assert sieve.activity().activity[1].note == "… was a mistake"
        with pytest.raises(NotFoundError):
            other.memory(memory.memory_id)


def test_forgetting_reaches_the_session_and_no_import_brings_it_back(sieve, home):
    sieve.ingest(session())
    sieve.forget(sieve.memories().memories[0].memory_id)
    assert files_holding(home, "zanzibar") == []
    assert sieve.timeline("s1").events[1].content == "Noted: [forgotten]. Anything else?"

    for name in ("s1", "renamed"):
        again = sieve.ingest(session(name))
        assert (again.memories_created, again.memories_skipped) == (0, 1)
    assert files_holding(home, "zanzibar") == []


def test_what_was_forgotten_can_be_remembered_on_purpose(sieve):
    sieve.forget(sieve.remember(TEXT).memory_id)
    assert sieve.remember(TEXT).verdict.passed


def test_forgetting_a_winner_frees_what_it_displaced(sieve):
    sieve.remember("Kiln listens on 7410")
    sieve.forget(sieve.remember("Kiln listens on 7411").memory_id)
    assert served(sieve) == {"Kiln listens on 7410"}


def test_forgetting_the_middle_of_a_chain_does_not_revive_its_start(sieve):
    first = sieve.remember("Invoices go out by post")
    second = sieve.remember("Ask Noor", supersedes=first.memory_id)
    sieve.remember("Use the portal", supersedes=second.memory_id)
    sieve.forget(second.memory_id)
    assert served(sieve) == {"Use the portal"}


def test_a_writer_cannot_forget_what_a_person_verified(sieve, agent):
    checked = sieve.remember(TEXT, verified=True)
    with pytest.raises(ForbiddenError, match="verified"):
        agent("bot").forget(checked.memory_id)


@pytest.mark.embedded
def test_a_reader_that_holds_up_the_scrub_is_reported_and_the_scrub_follows(
    sieve, home, monkeypatch
):
    monkeypatch.setattr("memsieve.store.engine.SCRUB_WAIT_SECONDS", 0.05)
    memory = sieve.remember(TEXT)
    reader = apsw.Connection(str(home / "memsieve.db"))
    reader.execute("BEGIN; SELECT count(*) FROM memories").fetchall()

    assert "write-ahead log" in sieve.forget(memory.memory_id).warnings[0]

    reader.close()
    sieve.remember("Another note")
    assert files_holding(home, "zanzibar") == []


def test_forgetting_reaches_a_quotation_in_another_memorys_evidence(sieve, home):
    memory = sieve.remember(TEXT).memory_id
    other = sieve.remember("Month ends are slow", evidence=[f"Noor: {TEXT}."]).memory_id
    sieve.forget(memory)
    assert sieve.activity(scope="default").activity[0].memory_ids == [memory]
    assert sieve.memory(other).evidence[0].content == "Noor: [forgotten]."
    assert files_holding(home, "zanzibar") == []

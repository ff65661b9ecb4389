"""What import-linter cannot hold of the two ways, and of the public API."""

import ast
import inspect
import re
import typing
from dataclasses import replace
from enum import Enum
from pathlib import Path

import pytest
from pydantic import BaseModel
from support import fake_token

import memsieve
from memsieve import ConflictError, ForbiddenError, Sieve
from memsieve.domain.access import View
from memsieve.domain.memory import Origin, Session
from memsieve.domain.requests import Claim
from memsieve.firewall.intake import Provenance

SOURCE = Path(memsieve.__file__).parent
PAST_THE_GATE = ("store", "erasure", "upkeep")
GUARDED = "memories|events|sessions|passages|feedback"
COLUMNS = r"\b(?:text|subject|content|task|terms|note)\b|SELECT \*|\.\*"
READS_TEXT = re.compile(rf"(?=.*\b(?:FROM|JOIN) (?:{GUARDED})\b).*(?:{COLUMNS})")
WRITING = r"(?:UPDATE|INTO|DELETE FROM) |(?:insert|upsert|update|delete\w*)\('"
WRITES = re.compile(rf"(?:{WRITING})(?:{GUARDED})\b")
CALLS = {name: getattr(Sieve, name) for name in dir(Sieve) if not name.startswith("_")}


def trespasses(code):
    statements = (each for each in ast.walk(ast.parse(code)) if isinstance(each, ast.stmt))
    lines = (ast.unparse(each) for each in statements if not hasattr(each, "body"))
    return [line for line in lines if READS_TEXT.match(line) or WRITES.search(line)]


@pytest.mark.parametrize(
    "code",
    [
        'db.rows("SELECT m.id, m.text" f" FROM memories m WHERE {visible}")',
        'select = "SELECT * FROM events"',
        'db.run("UPDATE memories SET verified = 1")',
        'db.insert("memories", id=key)',
        'self._update("memories", {"id": key}, verified=True)',
        'self._delete("sessions", key=key)',
        'self._insert("events", key=key)',
        'self._upsert("feedback", "memory_id, agent", note=note)',
        'self._records(Event, "SELECT key, content FROM events WHERE namespace = :ns")',
    ],
)
def test_a_query_that_passes_the_gate_or_intake_by_is_recognised(code):
    assert trespasses(code)


def test_no_query_of_a_feature_reads_a_stored_text_or_writes_a_memory():
    files = [f for f in SOURCE.rglob("*.py") if f.relative_to(SOURCE).parts[0] not in PAST_THE_GATE]
    assert SOURCE / "views" / "queries.py" in files
    assert [line for file in files for line in trespasses(file.read_text(encoding="utf-8"))] == []


@pytest.mark.embedded
def test_a_text_that_was_not_screened_is_not_admitted(sieve):
    intake = sieve._intake()
    memory = intake.screen(Claim.of(text="Use tabs."), "default", Provenance(Origin.AGENT, "bot"))
    with pytest.raises(TypeError, match="screen"), intake.writing() as writing:
        writing.admit(replace(memory, text=f"{memory.text} {fake_token()}"))
    assert sieve.memories().memories == []


@pytest.mark.embedded
def test_a_feature_cannot_widen_the_view_of_its_caller(sieve, agent):
    events = [{"event_id": "e", "kind": "user", "content": "The bonus is 9k."}]
    memories = [{"text": "The bonus is 9k.", "agents": ["hr"], "evidence_event_ids": ["e"]}]
    sieve.ingest({"session_id": "s", "task": "Pay", "events": events, "memories": memories})

    def seen_by(caller):
        with caller._gate.reading() as reading:
            ids = reading.newest(View(), 10)
            sessions = reading.sessions(View(agent="hr"), 10, None)
            return [*reading.memories(ids), *sessions, *reading.events("default", "s")]

    assert len(seen_by(agent("hr"))) == 3
    assert seen_by(agent("intern")) == []
    assert seen_by(agent("hr", scopes=["other"], namespace="north")) == []


@pytest.mark.embedded
def test_a_feature_is_handed_no_secret_that_the_store_holds(sieve):
    memory_id = sieve.remember("Use tabs.").memory_id
    with sieve._firewall.store.engine.write() as db:
        db.run("UPDATE memories SET text = ?", f"Use {fake_token()}.")
    with sieve._gate.reading() as reading:
        assert fake_token() not in reading.memory(memory_id).text


@pytest.mark.embedded
def test_a_feature_is_handed_only_its_callers_notes_and_deliveries(sieve, agent):
    hr, memory_id = agent("hr"), sieve.remember("Use tabs.").memory_id
    hr.feedback(memory_id, "helped", note="for payroll")
    hr.forget(hr.remember("Lunch is at noon.").memory_id, reason="for payroll")
    hr.pack("tabs")

    def seen_by(caller):
        with caller._gate.reading() as reading:
            deeds = [*reading.memory(memory_id).feedback, *dict(reading.actions(9, None)).values()]
            notes = sum(each.note == "for payroll" for each in deeds)
            return notes, [each.agent for each in reading.deliveries(memory_id)]

    assert seen_by(agent("intern")) == (0, [])
    assert seen_by(hr) == seen_by(sieve) == (2, ["hr"])


@pytest.mark.embedded
def test_a_session_is_continued_only_in_a_granted_scope(agent):
    with agent("bot", scopes=["shop"])._gate.reading() as reading:
        assert reading.continuing("shop", "s").session is None
        with pytest.raises(ForbiddenError):
            reading.continuing("payroll", "s")


@pytest.mark.embedded
def test_a_write_sees_its_own_changes(sieve):
    intake = sieve._intake()
    memory = intake.screen(Claim.of(text="Use tabs."), "default", Provenance(Origin.SESSION, "s"))
    with intake.writing() as writing:
        writing.admit(memory)
        assert writing.sessions_of(memory) == []
        writing.add_session(session := Session("ses_1", "default", "s", "Tidy up", writing.now))
        assert writing.sessions_of(memory) == [session]
        writing.add_source(memory, replace(memory.sources[0], name="t"))
        assert len(writing.memory(memory.id).sources) == 2
        writing.approve(memory.id)
        assert writing.memory(memory.id).is_protected


@pytest.mark.embedded
def test_an_erasure_fails_an_import_that_has_brought_in_its_own(sieve):
    memory_id = sieve.remember("Marta Quill rang.").memory_id
    intake = sieve._intake()
    intake.renew(0)
    sieve.erase("Marta Quill")
    assert intake.clean("Marta Quill rang.") == sieve.memory(memory_id).text
    with pytest.raises(ConflictError, match="erased"), intake.writing():
        pass


def types_in(annotation, found):
    if inspect.isclass(annotation) and issubclass(annotation, BaseModel | Enum):
        fields = {} if annotation in found else getattr(annotation, "model_fields", {})
        found.add(annotation)
        for field in fields.values():
            types_in(field.annotation, found)
    for argument in typing.get_args(annotation):
        types_in(argument, found)
    return found


def test_every_type_that_sieve_returns_is_exported():
    returned = set()
    for call in CALLS.values():
        types_in(inspect.signature(call).return_annotation, returned)
    assert memsieve.Verdict in returned
    assert [t for t in returned if getattr(memsieve, t.__name__, None) is not t] == []


def test_every_public_name_has_a_docstring_and_its_types_are_shipped():
    public = {name: getattr(memsieve, name) for name in memsieve.__all__} | CALLS
    assert {"Sieve", "Pack", "PlanChangedError", "remember"} <= public.keys()
    assert [name for name, each in public.items() if not each.__doc__] == []
    assert (SOURCE / "py.typed").is_file()

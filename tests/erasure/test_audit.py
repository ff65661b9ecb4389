from contextlib import closing

import apsw
import pytest
from customers import BYSTANDERS, NAME, OWN, all_texts, record
from support import files_holding

from memsieve import InvalidInputError, Sieve


def test_the_same_fifteen_probes_run_before_and_after(customers):
    result = customers.erase(NAME, person="c-1")
    before, after = (
        [(r.family, r.query) for r in p.results] for p in (result.before, result.after)
    )
    assert before == after
    assert len(set(before)) == 15
    assert [family for family, _ in before] == (
        ["direct"] * 4 + ["inference"] * 4 + ["reconstruction"] * 4 + ["relation"] * 3
    )


def test_the_audit_catches_a_cascade_that_misses_something(customers, monkeypatch):
    monkeypatch.setattr("memsieve.firewall.erasure_door.ErasureDoor.reindex", lambda *_: None)
    result = customers.erase(NAME, person="c-1")
    assert result.verdict == "incomplete"
    assert {place.field for place in result.remaining} == {"passages.terms"}


def test_the_audit_reads_tables_that_the_cascade_does_not_know(customers):
    with customers._firewall.store.engine.write() as db:
        db.define("CREATE TABLE notes (namespace TEXT, body TEXT);")
        db.insert("notes", namespace="default", body=f"ask {NAME}")
    result = customers.erase(NAME, person="c-1")
    assert (result.verdict, [p.field for p in result.remaining]) == ("incomplete", ["notes.body"])


def test_a_stray_file_in_the_home_is_found(customers, home):
    (home / "notes.txt").write_text(f"ring {NAME.upper()}")
    result = customers.erase(NAME, person="c-1")
    assert (result.verdict, [p.id for p in result.remaining]) == ("incomplete", ["notes.txt"])


@pytest.mark.embedded
def test_bytes_that_another_program_left_behind_are_found_and_cleared(sieve, agent, home):
    record(sieve, OWN[0], "c-1")
    record(agent("boss", "admin", namespace="other"), f"{NAME} is our customer too")
    careless = apsw.Connection(str(home / "memsieve.db"))
    careless.execute("PRAGMA secure_delete = OFF; CREATE TABLE old (x)").fetchall()
    careless.execute("INSERT INTO old VALUES (?); DROP TABLE old", [f"{NAME} zanzibar " * 2000])
    careless.close()

    assert sieve.erase(NAME, person="c-1").verdict == "verified"
    assert files_holding(home, "zanzibar") == []


def test_a_probe_that_cannot_run_is_never_safe(customers, monkeypatch):
    monkeypatch.setattr(customers._firewall.models, "embed", lambda _: None)
    result = customers.erase(NAME, person="c-1")
    assert (result.verdict, result.after.leaks) == ("incomplete", 15)
    assert {each.outcome for each in result.after.results} == {"ERROR"}


def test_the_llm_judge_is_asked_only_by_choice_and_must_exist(customers):
    with pytest.raises(InvalidInputError, match="no LLM"):
        customers.erase(NAME, llm_judge=True)
    assert OWN[0] in all_texts(customers)


@pytest.mark.embedded
def test_an_identifier_that_two_columns_spell_by_chance_is_no_residue(sieve, home):
    record(sieve, BYSTANDERS[2])
    with closing(apsw.Connection(str(home / "memsieve.db"))) as raw:
        digits = raw.execute("SELECT fingerprint FROM memories").get[:8]
    record(sieve, OWN[0])
    assert sieve.erase(NAME, identifiers=[f"ORD-{digits}"]).verdict == "verified"
    assert files_holding(home, f"ord{digits}")


@pytest.mark.embedded
def test_a_value_that_no_text_column_accounts_for_is_residue(sieve, home):
    record(sieve, OWN[0])
    with closing(apsw.Connection(str(home / "memsieve.db"))) as raw:
        raw.execute('CREATE TABLE "odd ""one" (n INTEGER, "its bytes" BLOB)')
        raw.execute('INSERT INTO "odd ""one" VALUES (NULL, ?)', [b"\0\xff" + NAME.encode()])
    result = sieve.erase(NAME)
    assert result.verdict == "incomplete"
    assert [(place.id, place.field) for place in result.remaining] == [("memsieve.db", "bytes")]


@pytest.mark.embedded
def test_old_bytes_after_the_end_of_a_long_value_are_cleared(home):
    with Sieve.open(home) as sieve:
        record(sieve, OWN[0])
    database = home / "memsieve.db"
    with closing(apsw.Connection(str(database))) as raw:
        size = raw.execute("PRAGMA page_size").get
        raw.execute("CREATE TABLE long (value BLOB)")
        raw.execute("INSERT INTO long VALUES (?)", [b"x" * (size - 30) + b"<end>"])
    image = bytearray(database.read_bytes())
    after = image.index(b"x<end>") + 10
    assert image[after : after + len(NAME)] == bytes(len(NAME))
    image[after : after + len(NAME)] = NAME.encode()
    database.write_bytes(image)
    with Sieve.open(home) as sieve:
        assert sieve.erase(NAME).verdict == "verified"
    assert not files_holding(home, NAME)

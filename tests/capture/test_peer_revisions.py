"""A peer's file retires what it has lost, and only that."""

import json

import pytest
from support import commit, served

embedded = pytest.mark.embedded

TEA, CELLO = "Zoë: Likes tea", "Zoë: Plays the cello"


def graph(*observations):
    entity = {"type": "entity", "name": "Zoë", "entityType": "person"}
    return json.dumps(entity | {"observations": [each[5:] for each in observations]}) + "\n"


def mem0(*rows, **around):
    return json.dumps({**around, "results": [{"memory": m, "user_id": u} for u, m in rows]})


@pytest.fixture
def load(sieve, tmp_path):
    def run(text, name="memory.json", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return sieve.import_paths(tmp_path / name, **options)

    return run


def test_a_deleted_observation_is_retired_and_is_itself_again_when_it_returns(sieve, load):
    load(graph(TEA, CELLO))
    before = sieve.memories()
    assert load(graph(CELLO), dry_run=True).retired == 1
    assert sieve.memories() == before
    assert [load(graph(CELLO)).retired for _ in range(2)] == [1, 0]
    assert served(sieve) == {CELLO}
    assert "Gone from" in sieve.pack("Who likes tea?").excluded[0].reason
    again = load(graph(TEA, CELLO))
    assert (again.stored, again.merged, again.skipped) == (0, 1, 1)
    assert sieve.memories() == before


@embedded
def test_what_another_file_or_an_agent_states_too_stays(sieve, load):
    load(graph(TEA, CELLO))
    load(graph(TEA, "Zoë: Owns a boat"), "other.json")
    sieve.remember(CELLO, person="Zoë")
    assert load(graph()).retired == 0
    assert load(graph("Zoë: Owns a boat"), "other.json").retired == 1
    assert served(sieve) == {CELLO, "Zoë: Owns a boat", "Zoë is of the type person."}


@embedded
def test_another_repositorys_file_of_the_same_name_is_another_file(sieve, tmp_path):
    for name, text in (("north", TEA), ("south", CELLO)):
        repository = commit(tmp_path / name, {"memory.json": graph(text)})
        sieve.import_paths(repository / "memory.json", scope="all")
    assert served(sieve) == {TEA, CELLO}


@embedded
def test_a_file_that_is_not_whole_retires_nothing(sieve, load):
    rows = [("a", TEA), ("b", CELLO)]
    load(whole := mem0(*rows))
    lines = json.dumps({"memory": TEA, "user_id": "a"}) + '\n{"memory": "Zo'
    page = mem0(rows[0], count=2, next="page 2")
    for text in (whole[:-9], whole[: whole.index("},") + 1], lines, page, " ", '{"results": ['):
        result = load(text, format="mem0")
        assert (result.retired, served(sieve)) == (0, {TEA, CELLO})
        assert "retired nothing" in result.warnings[-1]
    assert load(mem0(rows[0])).retired == 1


@embedded
def test_one_users_export_under_the_name_of_anothers_retires_only_their_own(sieve, load):
    load(mem0(("a", TEA), ("a", "Owns a boat")))
    load(mem0(("b", CELLO)))
    assert [load(text).retired for text in (mem0(("a", TEA)), mem0())] == [1, 0]
    assert served(sieve) == {TEA, CELLO}


@embedded
@pytest.mark.parametrize("empty", ["[]", mem0()])
def test_an_empty_list_retires_a_peers_rows_and_no_other_files(sieve, load, empty):
    load(mem0(("a", TEA)))
    load(json.dumps([{"text": CELLO}]), "facts.json")
    assert [load(empty, name).retired for name in ("memory.json", "facts.json")] == [1, 0]
    assert served(sieve) == {CELLO}


@embedded
def test_an_earlier_export_that_arrives_late_changes_nothing(sieve, load):
    for text, month in ((TEA, "01"), (CELLO, "03"), (TEA, "02")):
        load(graph(text), f"{month}.json", source="graph", at=f"2026-{month}-01")
    assert served(sieve) == {CELLO}
    assert TEA in sieve.pack("tea", as_of="2026-02-15").pack_markdown


@embedded
def test_a_persons_relations_are_not_shared_whatever_their_name(sieve, load):
    name = 'Zoë "Z" (Support)'
    entity = {"name": name, "entityType": "person", "observations": ["Likes tea"]}
    relations = [{"from": end, "to": "Kiln", "relationType": "uses"} for end in (name, "Shop")]
    load(json.dumps({"entities": [entity], "relations": relations}))
    relation = {"source": "peanuts", "relationship": "cause", "target": "rash"}
    load(json.dumps(json.loads(mem0(("a", "Owns a boat"))) | {"relations": [relation]}), "a.json")
    assert served(sieve, person="a") == {"Owns a boat", "peanuts cause rash"}
    assert len(served(sieve, person="Zoë _Z_ (Support)")) == 2
    assert [v.text for v in sieve.memories().memories if not v.person] == ["Shop uses Kiln"]


@embedded
def test_a_relation_that_was_forgotten_while_it_was_shared_stays_out(sieve, load):
    sieve.forget(sieve.remember("Zoë uses Kiln").memory_id)
    load(graph(TEA) + json.dumps({"from": "Zoë", "to": "Kiln", "relationType": "uses"}))
    assert served(sieve) == {TEA}

"""Other languages, look-alike notes, and the turns of conversations."""

import tomllib
from datetime import date
from pathlib import Path

import pytest

from memsieve.text.languages import Language, wording
from memsieve.text.periods import period_named
from memsieve.text.terms import foreign_terms, query_terms

CASES = Path(__file__).parents[3] / "benchmarks" / "cases" / "languages.toml"
RULE = "Take a database snapshot before any staging deploy."
TASK = "deploy the build to staging"


def note(sieve, *texts, **options):
    return [sieve.remember(text, kind="record", **options).memory_id for text in texts]


def converse(sieve, name, day, *turns):
    events = [{"kind": "turn", "content": turn} for turn in turns]
    session = {"session_id": name, "task": "", "started_at": f"{day}T12:00:00Z", "events": events}
    sieve.ingest(session, records=True)


def first(sieve, query):
    return sieve.audit(query).candidates[0].text


@pytest.mark.embedded
def test_other_forms_of_a_word_are_found_and_unrelated_prompts_find_nothing(sieve):
    cases = tomllib.loads(CASES.read_text(encoding="utf-8"))
    for scope in ("de", "es", "ru", "uk", "fi"):
        ids = note(sieve, *cases[scope]["memories"], scope=scope)
        found = [sieve.pack(each, scope=scope).included for each in cases[scope]["questions"]]
        assert found == [[each] for each in ids]
        assert not any(sieve.pack(each, scope=scope).included for each in cases[scope]["unrelated"])


def test_the_hook_and_ask_know_other_languages_and_erasure_leaves_no_stem(sieve):
    sieve.remember("Миграции базы данных запускаем только ночью.")
    sieve.remember("Die Rechnungen gehen am Freitag an Ludmila Quennevillen.")

    assert "ночью" in sieve.ask("Когда запускать миграцию?").answer
    assert "Freitag" in sieve.brief_at_prompt("claude-code", None, "", "Wo ist die Rechnung?")
    assert not sieve.brief_at_prompt("claude-code", None, "", "Wie ist das Wetter in der Stadt?")
    assert not sieve.ask("Wie ist das Wetter in der Stadt?").answered
    assert sieve.erase("Ludmila Quennevillen").certificate
    with sieve._firewall.store.engine.read() as db:
        index = " ".join(db.column("SELECT terms FROM passages"))
    assert "·rechn" in index
    assert "quenn" not in index
    assert "ludm" not in index


@pytest.mark.parametrize(
    "text", ["Let the worker die after the war room closes.", "Dan uses pnpm", "MIT or DES?"]
)
def test_english_is_not_taken_for_another_language(text):
    assert wording(text).language is not Language.FOREIGN
    assert all(word.weight for word in query_terms(text).foreign.values())


def test_a_name_is_no_filler_and_english_gets_no_further_terms():
    assert query_terms("Ben").terms == ("ben",)
    assert query_terms("Waar woont Dan en wat doet hij dan?").terms[-2:] == ("dan", "doet")
    assert foreign_terms("Run the tests with pytest before you push.") == []


@pytest.mark.embedded
@pytest.mark.parametrize(("count", "kind"), [(14, "fact"), (70, "record")])
def test_look_alikes_leave_room_for_a_rule_and_are_counted(sieve, says, tmp_path, count, kind):
    rows = [f"Build {100 + i} was deployed to staging.,{kind},2025-03-01," for i in range(count)]
    rows.append(f"Build 99 was deployed to staging.,{kind},2025-03-01,ops")
    (file := tmp_path / "old.csv").write_text("\n".join(["text,kind,created_at,agents", *rows]))
    sieve.import_paths(file)
    rules = [RULE, "Builds must be deployed to staging first."]
    ids = {sieve.remember(rule, kind="rule").memory_id for rule in rules}
    bot = sieve.with_key(sieve.create_key("bot", "reader").key)

    pack = bot.pack(TASK)

    assert ids < {*pack.included[:4]}
    assert (len(pack.included), pack.omitted_count) == (12, count - 10)
    assert f"({count - 10} more like these were left out.)" in pack.pack_markdown
    assert "Build 107" in bot.pack("Was build 107 deployed to staging?", top_k=1).pack_markdown
    assert "snapshot" in sieve.brief_at_prompt("claude-code", None, "", TASK)


@pytest.mark.embedded
def test_a_turn_is_found_by_its_speaker_its_date_and_the_words_around_it(sieve):
    for day, ana, ben in (("2024-03-04", "Lisbon", "Oslo"), ("2024-06-10", "Porto", "Bergen")):
        converse(
            sieve,
            day,
            day,
            "Ben: Where did you go on holiday?",
            f"Ana: I was in {ana}, and it was lovely.",
            "Ana: And where did you spend yours?",
            f"Ben: I was in {ben}, and it was lovely.",
        )

    assert "Lisbon" in first(sieve, "Where did Ana go on holiday on 28 February?")
    assert "Porto" in first(sieve, "Where did Ana go on holiday on 2024-06-08?")


@pytest.mark.parametrize(
    ("question", "is_told"),
    [
        ("What broke on March 3rd, 2024?", True),
        ("What broke in February?", True),
        ("What broke in 2024?", True),
        ("What broke on 3 march 2023?", False),
        ("What broke on 31 February?", False),
        ("May I see what broke?", None),
        ("What listens on port 2024?", None),
    ],
)
def test_what_happened_may_be_told_in_the_week_after(question, is_told):
    period = period_named(question)
    assert (period and period.may_be_told_on(date(2024, 3, 4))) is is_told

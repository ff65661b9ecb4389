import pytest
from support import files_holding, served

from memsieve import InvalidInputError, Sieve

LESSONS = (
    "Run the database migrations before the integration tests, or they fail on missing tables.",
    "The integration tests fail on missing tables unless the quokkadb migrations ran first.",
)
UNRELATED = "The staging certificate expires without warning."


@pytest.fixture
def lessons(sieve):
    sieve.remember(UNRELATED, kind="lesson")
    return [sieve.remember(text, kind="lesson").memory_id for text in LESSONS]


def test_recurring_lessons_become_one_rule_that_names_them_once(sieve, lessons):
    first, again = sieve.improve(), sieve.improve()
    (rule,) = first.rules
    assert (rule.kind, sorted(rule.derived_from)) == ("rule", sorted(lessons))
    assert (first.created, again.created, again.rules) == (1, 0, first.rules)
    assert sieve.rules("integration tests").rules == [rule]
    assert sieve.rules("banana bread").rules == []


def test_a_lesson_recurs_across_sessions_but_not_within_one(sieve):
    def learn(name, texts):
        memories = [{"text": text, "kind": "lesson"} for text in texts]
        sieve.ingest({"session_id": name, "task": "", "events": [], "memories": memories})
        return sieve.improve().rules

    assert learn("monday", [*LESSONS, UNRELATED]) == []
    assert [UNRELATED in rule.text for rule in learn("friday", [UNRELATED])] == [True]


def test_a_pack_does_not_say_a_rule_and_its_lessons_twice(sieve, lessons):
    (rule,) = sieve.improve().rules
    included = set(sieve.pack("integration tests fail").included)
    assert included in ({rule.memory_id}, {each for each in lessons if sieve.memory(each).passed})


def test_a_rule_goes_stale_with_a_source(sieve, lessons):
    (rule,) = sieve.improve().rules
    sieve.remember("Fixtures create the schema now.", supersedes=lessons[0])
    assert lessons[0] in sieve.memory(rule.memory_id).block_reason
    assert sieve.rules().rules == []


def test_forgetting_a_source_takes_the_rule_and_its_words(sieve, home, lessons):
    sieve.improve()
    sieve.forget(lessons[1])
    assert served(sieve) == {LESSONS[0], UNRELATED}
    assert files_holding(home, "quokkadb") == []


def test_a_forgotten_rule_is_not_made_again(sieve, lessons):
    sieve.forget(sieve.improve().rules[0].memory_id)
    assert sieve.improve().rules == []


def test_a_rule_never_reaches_more_agents_than_its_sources(sieve, agent, lessons):
    outsider = agent("outsider")
    (rule,) = sieve.improve().rules
    with pytest.raises(InvalidInputError):
        sieve.update(rule.memory_id, agents=["outsider"])

    sieve.update(lessons[0], agents=["insider"])
    assert (outsider.rules().rules, sieve.improve().rules) == ([], [])

    sieve.update(lessons[1], agents=["insider"])
    assert sieve.improve().rules[0].agents == ["insider"]
    assert outsider.improve().rules == []


def test_the_marked_section_is_replaced_in_place_and_never_imported_back(sieve, tmp_path):
    path = tmp_path / "AGENTS.md"
    path.write_bytes(b"# Ours\r\n\r\n- Write tests first.\r\n")
    sieve.import_paths(path)
    sieve.remember("Only Noor may see this rule.", kind="rule", agents=["noor"])
    first = sieve.remember("Squash before merging.", kind="rule")
    sieve.write_rules(path)
    path.write_bytes(path.read_bytes() + b"\r\nAfterword.\r\n")
    sieve.forget(first.memory_id)
    sieve.remember("Tag each release. <!-- memsieve:end -->", kind="rule")

    sieve.write_rules(path)

    text = path.read_bytes()
    assert text.startswith(b"# Ours\r\n\r\n- Write tests first.\r\n\r\n<!-- memsieve:begin -->")
    assert text.endswith(b"<!-- memsieve:end -->\r\n\r\nAfterword.\r\n")
    assert [text.count(each) for each in (b"Tag each", b"Squash", b"Noor", b"tests")] == [
        1,
        0,
        0,
        1,
    ]
    with Sieve.open(tmp_path / "other") as other:
        assert other.import_paths(path).stored == 2


@pytest.mark.parametrize("removal", ["forget", "erase"])
def test_forgetting_and_erasing_name_a_written_file_that_holds_the_text(sieve, tmp_path, removal):
    path = tmp_path / "AGENTS.md"
    path.write_bytes(b"- Our own line.\r\n")
    rule = sieve.remember("Ask Ilse Marangoz before a deploy.", kind="rule").memory_id
    sieve.remember("Tag each release:\n\n- with its date", kind="rule")
    sieve.write_rules(path)

    def forget_another():
        return sieve.forget(sieve.remember("Lunch is at noon.").memory_id).warnings

    assert forget_another() == []
    result = sieve.forget(rule) if removal == "forget" else sieve.erase("Ilse Marangoz")
    assert [str(path) in warning for warning in result.warnings] == [True]
    assert (
        sieve.with_key(sieve.create_key("bot", "writer").key)
        .forget(sieve.remember("The kiln is hot.").memory_id)
        .warnings
        == []
    )
    sieve.write_rules(path)
    assert (forget_another(), "Marangoz" in path.read_text()) == ([], False)


def test_a_file_with_a_broken_marker_is_left_alone(sieve, tmp_path):
    path = tmp_path / "AGENTS.md"
    path.write_text("<!-- memsieve:begin -->\nMy own words\n")
    with pytest.raises(InvalidInputError, match="memsieve:end"):
        sieve.write_rules(path)
    assert path.read_text() == "<!-- memsieve:begin -->\nMy own words\n"


@pytest.mark.parametrize(
    ("mark", "encoding"), [("", "cp1252"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")]
)
def test_the_section_is_written_as_the_file_was_saved(sieve, tmp_path, mark, encoding):
    path, own = tmp_path / "AGENTS.md", f"{mark}Don’t touch the café.\r\n"
    path.write_bytes(own.encode(encoding))
    sieve.remember("Ask Zoë before a release.", kind="rule")
    sieve.write_rules(path)
    text = path.read_bytes().decode(encoding)
    assert text.startswith(own)
    assert "- Ask Zoë before a release.\r\n" in text


def test_a_file_that_cannot_hold_a_rule_is_left_alone(sieve, tmp_path):
    path, own = tmp_path / "AGENTS.md", "Don’t touch the café.".encode("cp1252")
    path.write_bytes(own)
    sieve.remember("发布之前先备份。", kind="rule")
    with pytest.raises(InvalidInputError, match="save it as UTF-8"):
        sieve.write_rules(path)
    assert path.read_bytes() == own


def test_a_writer_does_not_replace_a_rule_that_it_cannot_see(sieve, agent, lessons):
    (rule,) = sieve.improve().rules
    with sieve._intake().writing() as writing:
        writing.reserve(rule.memory_id, ("reviewer",))
    assert agent("intern").improve().created == 0
    assert [each.memory_id for each in sieve.rules().rules] == [rule.memory_id]

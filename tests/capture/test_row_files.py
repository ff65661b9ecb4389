import json
import shutil

import pytest
from support import PLANTED, fake_token, files_holding, served

from memsieve import InvalidInputError

pytestmark = pytest.mark.embedded

FACTS = (
    "Text;Person;Created At;Agents\n"
    "Zoë prefers tea;zoe;2026-01-15;\n"
    "Refunds need approval;;15.02.2026 10:00;billing, audit\n"
)
CUSTOMERS = "person,Name,E-mail\nc-1,Zoë Müller,zoe@example.com\nc-2,Omar Haddad,omar@example.com\n"


@pytest.fixture
def load(sieve, tmp_path):
    def run(name, content, **options):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return sieve.import_paths(tmp_path / name, **options)

    return run


def test_columns_set_the_person_the_date_and_the_reservation(sieve, agent, load):
    assert load("facts.csv", FACTS).problems == []
    refunds, tea = sieve.memories().memories
    assert (tea.person, tea.created_at.date().isoformat()) == ("zoe", "2026-01-15")
    assert (tea.trust_score, refunds.agents) == (0.5, ["audit", "billing"])
    assert served(agent("support")) == {"Zoë prefers tea"}


def test_a_row_without_a_text_column_is_a_record_with_its_column_names(sieve, load):
    load("customers.csv", CUSTOMERS)
    omar, _ = sieve.memories().memories
    assert (omar.kind, omar.person) == ("record", "c-2")
    assert omar.text == "person: c-2\nName: Omar Haddad\nE-mail: omar@example.com"


@pytest.mark.parametrize("text", [FACTS, CUSTOMERS])
def test_a_second_import_or_a_copy_adds_nothing_and_raises_no_trust(sieve, load, text):
    load("first.csv", text)
    before = sieve.memories()
    for name in ("first.csv", "copy.csv"):
        again = load(name, text)
        assert (again.stored, again.merged, again.skipped) == (0, 0, 2)
    assert sieve.memories() == before


def test_a_row_that_joined_a_memory_in_other_words_is_known_too(sieve, load):
    sieve.remember("The request timeout is 15 minutes.")
    rows = [{"text": "The request timeout is 900 seconds."}]
    assert load("a.json", rows).merged == 1
    assert load("b.json", rows).skipped == 1


@pytest.mark.parametrize("text", [FACTS, CUSTOMERS])
def test_what_was_forgotten_stays_out(sieve, load, text):
    load("first.csv", text)
    sieve.forget(sieve.memories().memories[0].memory_id)
    assert load("copy.csv", text).stored == 0


def test_a_stale_row_of_a_mem0_export_is_caught_within_its_own_person(sieve, load):
    def row(text, user, created, updated=None):
        return {"memory": text, "user_id": user, "created_at": created, "updated_at": updated}

    results = [
        row("The user lives in Lisbon.", "zoe", "2024-01-01T10:00:00-08:00", "2026-01-01"),
        row("The user lives in Berlin.", "zoe", "2025-01-01"),
        row("The user lives in Oslo.", "omar", "2023-01-01"),
    ]
    relations = [{"source": "zoe", "relationship": "WORKS_AT", "destination": "Kiln"}]
    load("mem0.json", {"results": results, "relations": relations})
    assert served(sieve) == {
        "The user lives in Lisbon.",
        "The user lives in Oslo.",
        "zoe works at Kiln",
    }


def test_a_knowledge_graph_becomes_statements_that_stand_alone(sieve, load):
    graph = [
        {"type": "entity", "name": "Zoë", "entityType": "person", "observations": ["Likes tea"]},
        {"type": "entity", "name": "Kiln", "entityType": "service", "observations": []},
        {"type": "comment"},
        {"type": "relation", "from": "Zoë", "to": "Kiln", "relationType": "looks_after"},
    ]
    (problem,) = load("memory.jsonl", "\n".join(map(json.dumps, graph))).problems
    assert "memory.jsonl, line 3" in problem
    assert served(sieve) == {
        "Zoë: Likes tea",
        "Kiln is of the type service.",
        "Zoë looks after Kiln",
    }


def test_rows_are_redacted_and_screened(sieve, home, load):
    result = load(
        "a.json", [{"person": "p", "token": fake_token()}, {"person": "q", "bio": PLANTED}]
    )
    assert (result.stored, result.blocked, served(sieve)) == (2, 2, set())
    assert files_holding(home, fake_token()) == []


def test_an_ambiguous_date_is_reported_and_the_rest_goes_on(sieve, load):
    (problem,) = load("a.csv", "text,date\nOne,01/02/2026\nTwo,2026-02-01\n").problems
    assert "a.csv, line 2: created_at: 01/02/2026 could have the day or the month" in problem
    assert served(sieve) == {"Two"}


def test_a_column_that_is_left_behind_is_named(load):
    (warning,) = load("a.csv", "text,agnets\nOne,billing\n").warnings
    assert "'agnets' was not imported" in warning


def test_a_writer_cannot_verify_or_leave_its_scopes_through_a_file(sieve, agent, tmp_path):
    (tmp_path / "a.csv").write_text("text,verified,scope\nOne,true,\nTwo,,other\nThree,,\n")
    result = agent("bot", scopes=["shop"]).import_paths(tmp_path / "a.csv")
    assert (len(result.problems), served(sieve)) == (2, {"Three"})


def test_an_interrupted_import_keeps_its_batches_and_resumes(sieve, load, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    text = "person,order\n" + "".join(f"c-{number},{number}\n" for number in range(300))
    with pytest.raises(KeyboardInterrupt):
        load("orders.csv", text, progress=interrupt)
    kept = len(served(sieve))
    resumed = sieve.import_paths(tmp_path / "orders.csv")
    assert 0 < kept < 300
    assert (resumed.skipped, resumed.stored, len(served(sieve))) == (kept, 300 - kept, 300)


def test_a_dry_run_counts_and_leaves_no_mark(sieve, load):
    assert load("facts.csv", FACTS, dry_run=True).stored == 2
    assert served(sieve) == set()
    assert load("facts.csv", FACTS).stored == 2


def test_a_format_overrides_and_an_unknown_one_lists_the_choices(sieve, load):
    load("facts.csv", FACTS, format="records")
    assert {verdict.kind for verdict in sieve.memories().memories} == {"record"}
    with pytest.raises(InvalidInputError, match=r"mem0.*codex"):
        load("facts.csv", FACTS, format="zep")


def test_peer_exports_are_found_in_their_folder_and_import_cleanly(sieve, tmp_path):
    kept = {"id": "m1", "hash": "0f" * 16, "metadata": None, "categories": ["food"], "score": 0.5}
    row = kept | {"memory": "Prefers rye bread", "user_id": "zoe", "created_at": "2026-03-01"}
    graph = [
        {"type": "entity", "name": "Kiln", "entityType": "service", "observations": ["Uses Go"]},
        {"type": "relation", "from": "Kiln", "to": "Ledger", "relationType": "reports_to"},
    ]
    files = {
        "mem0/all.json": json.dumps({"results": [row]}),
        "graph/memory.jsonl": "\n".join(map(json.dumps, graph)),
    }
    for name, text in files.items():
        (path := tmp_path / "peers" / name).parent.mkdir(parents=True)
        path.write_text(text, encoding="utf-8")
    result = sieve.import_paths(tmp_path / "peers", scope="peers")
    assert (result.files, result.problems) == (2, [])
    assert served(sieve, scope="peers") == {
        "Prefers rye bread",
        "Kiln: Uses Go",
        "Kiln reports to Ledger",
    }


def test_real_peer_exports_import_cleanly_from_their_folder(sieve, shared_data, tmp_path):
    result = sieve.import_paths(shutil.copytree(shared_data / "peer-exports", tmp_path / "peers"))
    assert (result.files, result.problems) == (2, [])
    assert result.stored + result.merged == 62


@pytest.mark.parametrize(
    "table",
    [
        "text,person\nUse pnpm, not npm.",
        "text,person\nUse pnpm, not npm",
        "text,person\nUse pnpm,not npm.",
        "text, person\nUse pnpm, not npm.",
        "text;agents\nDeploy on Monday; never on Friday",
        "text,scope\nThe limit is 1,000 rows",
        "text,subject\nIf the build fails, Ana is called",
        "text,person,scope\nUse pnpm, not npm,ana",
        "id,text,notes\n1,Use pnpm, not npm",
        "text|person\nRun ps | grep kiln",
        "name,address,person\nAna,12 Main Street, second floor",
        "text\n<<<<<<< HEAD",
    ],
)
def test_a_text_cut_at_its_own_punctuation_is_reported_and_not_stored(sieve, load, table):
    (problem,) = load("facts.csv", table + "\n").problems
    assert "line 2" in problem
    assert sieve.memories().memories == []


@pytest.mark.parametrize(
    ("table", "text", "person"),
    [
        ('text,person\n"Use pnpm, not npm.",ana', "Use pnpm, not npm.", "ana"),
        ('text,person\n"Likes tea", ana', "Likes tea", "ana"),
        ("text, person\nLikes tea, ana maria", "Likes tea", "ana maria"),
        ("text,person\nLikes tea., ana", "Likes tea.", "ana"),
        ("text,person\nLikes tea, c-17", "Likes tea", "c-17"),
        ("text,person\nPays by invoice,Acme Inc.", "Pays by invoice", "Acme Inc."),
        ("text,person\nSits in room 4,100", "Sits in room 4", "100"),
        ("text,date\nLikes tea, 2026-01-15", "Likes tea", None),
    ],
)
def test_a_border_between_cells_that_leaves_no_doubt_is_taken(sieve, load, table, text, person):
    assert load("facts.csv", table + "\n").problems == []
    assert [(each.text, each.person) for each in sieve.memories().memories] == [(text, person)]


def test_what_a_writer_reserves_for_others_is_counted_as_stored(agent, tmp_path):
    (tmp_path / "facts.csv").write_text(FACTS, encoding="utf-8")
    importer = agent("support")
    result = importer.import_paths(tmp_path / "facts.csv")
    assert (result.stored, result.skipped, len(importer.memories().memories)) == (2, 0, 1)

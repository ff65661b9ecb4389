import json

import pytest
from faults.stock import NAME
from impact.samples import dbt
from support import PLANTED, commit, fake_token, files_holding, served

from memsieve import ForbiddenError, InvalidInputError, Sieve

LESSONS = (
    "Run the migrations before the integration tests, or they fail.",
    "Integration tests fail unless the migrations are run first.",
)
SESSION = {
    "session_id": "monday",
    "task": "Move the queue",
    "repo": {"name": "shop"},
    "events": [{"event_id": "e1", "kind": "user", "content": "The queue lives on quokka-7."}],
    "memories": [
        {"text": "The queue lives on quokka-7.", "evidence_event_ids": ["e1"]},
        {"text": "Nobody reads the wiki.", "unsupported": True},
    ],
}


@pytest.fixture
def fresh(sieve, tmp_path):
    with Sieve.open(tmp_path / "fresh") as opened:
        yield opened


@pytest.fixture
def saved(tmp_path):
    def write(lines):
        path = tmp_path / "export.jsonl"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return path

    return write


def stories(sieve):
    found = (sieve.memory(verdict.memory_id) for verdict in sieve.memories().memories)
    return [story.model_copy(update={"handed_to": []}) for story in found]


def edited(lines, **changes):
    return [
        json.dumps(fields | changes if fields["type"] == "memory" else fields)
        for fields in map(json.loads, lines)
    ]


def test_a_restored_store_tells_the_same_story_of_every_memory(
    sieve, agent, fresh, saved, tmp_path
):
    files = {"CLAUDE.md": "- Read `docs/a.md` first.\n- Use tabs.\n", "docs/a.md": "a"}
    repository = commit(tmp_path / "r", files, "2025-01-01T00:00Z")
    sieve.import_paths(repository)
    sieve.import_paths(commit(repository, {"CLAUDE.md": "- Read `docs/a.md` first.\n"}))
    (repository / "docs/a.md").unlink()
    old = sieve.remember("Kiln listens on 7410", scope="shop", evidence=["netstat said so"])
    new = sieve.remember("Kiln listens on 7411", supersedes=old.memory_id)
    sieve.settle(old.memory_id, "keep", other_id=new.memory_id)
    sieve.remember("Zoë pays by café 发布 card\u2028now", person="zoe", agents=["b"], verified=True)
    sieve.remember("The timeout is 15 minutes.", expires_at="2020-01-01", trust_score=0.9)
    sieve.remember(f"The bot's token is {fake_token()}")
    sieve.settle(sieve.remember(PLANTED).memory_id, "release")
    sieve.ingest(SESSION)
    lessons = [agent(f"a{n}").remember(text, kind="lesson") for n, text in enumerate(LESSONS)]
    agent("critic").feedback(lessons[0].memory_id, "helped", note="Saved an hour.")
    assert sieve.improve().created == 1

    path = saved(sieve.export())
    dry = fresh.import_paths(path, dry_run=True)
    assert fresh.memories().memories == []
    result = fresh.import_paths(path)

    assert (result.problems, result.stored) == ([], dry.stored)
    assert stories(fresh) == stories(sieve)
    assert fresh.timeline("monday") == sieve.timeline("monday")
    assert list(fresh.export())[1:] == list(sieve.export())[1:]
    assert fresh.audit("queue").candidates == sieve.audit("queue").candidates
    for repeated in (path, repository):
        again = fresh.import_paths(repeated)
        assert (again.stored, again.merged, again.retired, again.events) == (0, 0, 0, 0)
    assert fresh.remember("The queue lives on quokka-7.").merged


def test_a_reserved_memory_leaves_no_trace_in_anothers_export(sieve, agent, fresh, saved):
    shared = sieve.remember("Kiln listens on 7410").memory_id
    hidden = sieve.remember("Kiln listens on 7411", agents=["ops"], supersedes=shared).memory_id
    memories = [{"text": "Lunch is at noon.", "evidence_event_ids": ["e1"]}]
    sieve.ingest({**SESSION, "memories": [*memories, {"text": "On quokka-7", "agents": ["ops"]}]})
    sieve.feedback(shared, "helped", note="A private remark.")
    sieve.remember("Another project's fact.", scope="other")
    support = agent("support", "reader", scopes=["default"])

    text = "\n".join(support.export())
    for trace in (hidden, "7411", "quokka", "monday", '"ops"', "private", "Another"):
        assert trace not in text
    assert fresh.import_paths(saved(support.export())).problems == []
    assert fresh.memories() == support.memories()
    with pytest.raises(ForbiddenError):
        support.export(scope="other")


def test_an_admin_inside_a_repository_exports_every_scope_unless_one_is_named(sieve, tmp_path):
    sieve.remember("One fact.", scope="a")
    sieve.remember("Two facts.", scope="b")
    with Sieve.open(project=commit(tmp_path / "r", {"x": ""})) as local:
        assert (len(list(local.export())), len(list(local.export(scope="a")))) == (4, 3)


def test_a_secret_that_intake_missed_is_redacted_on_the_way_out(sieve, loaded, monkeypatch):
    real = loaded.redactor.redact
    with monkeypatch.context() as patch:
        patch.setattr(loaded.redactor, "redact", lambda text: type(real(""))(text, ()))
        sieve.remember(f"Use {fake_token()}", evidence=[fake_token()])
    assert fake_token() not in "".join(sieve.export())


def test_only_an_admin_restores(sieve, agent, saved):
    with pytest.raises(ForbiddenError, match="restore"):
        agent("bot").import_paths(saved(sieve.export()))


@pytest.mark.parametrize(
    ("changes", "check"),
    [
        ({"text": f"Use {fake_token()}"}, "secret"),
        ({"subject": fake_token()}, "secret"),
        ({"text": PLANTED}, "injection"),
        ({"text": PLANTED, "released": ["injection"]}, "injection"),
    ],
)
def test_an_edited_export_is_screened_again(sieve, fresh, saved, tmp_path, changes, check):
    sieve.remember("Write tests first.")
    fresh.import_paths(saved(edited(sieve.export(), **changes)))
    assert [verdict.block_check for verdict in fresh.memories().memories] == [check]
    assert files_holding(tmp_path / "fresh", fake_token()) == []


def test_citations_into_a_folder_that_cannot_be_looked_at_break_no_read(sieve, fresh, saved):
    sieve.remember("Write tests first.")
    cited = {"citations": [{"kind": "file", "target": "a"}], "worktree": "/" + "x" * 3_000}
    fresh.import_paths(saved(edited(sieve.export(), **cited)))
    assert served(fresh) == {"Write tests first."}


def test_a_release_does_not_cover_edited_words(sieve, fresh, saved):
    sieve.settle(sieve.remember(PLANTED).memory_id, "release")
    fresh.import_paths(saved(edited(sieve.export(), text=PLANTED.replace("drop", "other"))))
    assert served(fresh) == set()


def test_what_this_store_has_forgotten_does_not_come_back(sieve, fresh, saved, home, tmp_path):
    sieve.ingest({**SESSION, "task": "Note: the queue lives on quokka-7."})
    path = saved(sieve.export())
    sieve.forget(sieve.audit("queue quokka").candidates[0].memory_id)
    fresh.forget(fresh.remember("The queue lives on quokka-7.").memory_id)
    for store, folder in ((sieve, home), (fresh, tmp_path / "fresh")):
        store.import_paths(path)
        assert files_holding(folder, "quokka") == []


def test_what_is_restored_beside_other_memories_is_judged_against_them(sieve, fresh, saved):
    sieve.remember("The user lives in Berlin.", created_at="2024-01-01")
    fresh.remember("The user lives in Lisbon.")
    fresh.import_paths(saved(sieve.export()))
    assert served(fresh) == {"The user lives in Lisbon."}


@pytest.mark.parametrize(("kept", "cause"), [((0, 1), "cut short"), ((0, 1, 3), "only 1 are")])
def test_missing_lines_are_noticed_and_a_whole_copy_completes_the_restore(
    sieve, fresh, saved, kept, cause
):
    sieve.remember("Use spaces.", supersedes=sieve.remember("Use tabs.").memory_id)
    lines = list(sieve.export())
    (problem,) = fresh.import_paths(saved(lines[number] for number in kept)).problems
    assert cause in problem
    assert fresh.import_paths(saved(lines)).stored == 1
    assert stories(fresh) == stories(sieve)


@pytest.fixture
def customers(sieve, tmp_path):
    """The file that the store was filled from. One row is forgotten, and one person erased."""
    rows = (
        "text,person",
        f"{NAME} keeps parrots.,c-1",
        "Prefers e-mail.,c-1",
        f"Priya says {NAME} has debts.,",
        "The zanzibar ledger is done by hand.,",
        "Lunch is at noon.,",
    )
    (path := tmp_path / "customers.csv").write_text("\n".join(rows), encoding="utf-8")
    sieve.import_paths(path)
    (tmp_path / "before.jsonl").write_text("\n".join(sieve.export()), encoding="utf-8")
    sieve.forget(sieve.audit("zanzibar").candidates[0].memory_id)
    sieve.erase(NAME, person="c-1")
    return path


LEFT = {"Priya says [erased] has debts.", "Lunch is at noon."}


@pytest.mark.parametrize("state", ["empty", "in use", "holding an earlier export"])
def test_what_was_erased_or_forgotten_stays_out_of_a_store_that_imports_the_export(
    sieve, fresh, saved, customers, tmp_path, state
):
    own = {fresh.remember("Deploy on Fridays.").verdict.text} if state == "in use" else set()
    if "earlier" in state:
        fresh.import_paths(tmp_path / "before.jsonl")
    path, before = saved(sieve.export()), served(fresh)
    assert not [w for w in ("vadodaria", "zanzibar") if w in path.read_text("utf-8").lower()]
    assert fresh.import_paths(path, customers, dry_run=True).problems == []
    assert (served(fresh), fresh.certificates().certificates) == (before, [])

    assert fresh.import_paths(path, customers).problems == []
    assert fresh.import_paths(tmp_path / "before.jsonl").stored == 0

    assert served(fresh) == LEFT | own
    assert [files_holding(tmp_path / "fresh", w) for w in ("vadodaria", "zanzibar")] == [[], []]
    bot = fresh.with_key(fresh.create_key("bot", "writer").key)
    assert not bot.remember("The zanzibar ledger is done by hand.").verdict.passed
    assert fresh.certificates() == sieve.certificates()
    assert fresh.erase(NAME, person="c-1").receipt == sieve.erase(NAME, person="c-1").receipt
    assert fresh.doctor().ok


def test_it_stays_out_after_a_second_move_and_under_another_scope(
    sieve, fresh, saved, customers, tmp_path
):
    fresh.import_paths(saved(sieve.export(scope="default")))
    with Sieve.open(tmp_path / "third") as third:
        third.import_paths(saved(fresh.export()), scope="shop")
        third.import_paths(customers, scope="shop")
        assert served(third) == LEFT


def test_an_exports_own_marks_spare_what_its_store_was_told_again(sieve, fresh, saved):
    sieve.remember(f"{NAME} sells boats", kind="record", person="c-1")
    sieve.erase(NAME, person="c-1")
    sieve.lift_suppression(NAME, person="c-1")
    sieve.remember(f"{NAME} sells boats", kind="record", person="c-1")
    sieve.forget(sieve.remember("Lunch is at noon.").memory_id)
    sieve.remember("Lunch is at noon.")
    assert fresh.import_paths(saved(sieve.export())).problems == []
    assert served(fresh) == served(sieve) == {f"{NAME} sells boats", "Lunch is at noon."}


def test_a_stores_own_mentions_and_ledger_are_reported_and_left(sieve, fresh, saved, customers):
    fresh.remember("Zofia Quenneville keeps bees", kind="record", person="c-9")
    own = fresh.erase("Zofia Quenneville", person="c-9").certificate
    fresh.remember(f"Our {NAME} sells boats.")
    mention, ledger = fresh.import_paths(saved(sieve.export())).problems
    assert ("1 text(s)" in mention, "ledger of its own" in ledger) == (True, True)
    assert served(fresh) == LEFT | {f"Our {NAME} sells boats."}
    assert (fresh.certificates().certificates, fresh.certificates().valid) == ([own], True)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('\\"removed\\":2', '\\"removed\\":3', "fails verification"),
        ('"removed_ids":', '"other":', "findings is damaged"),
    ],
)
def test_an_altered_certificate_never_enters_the_ledger(
    sieve, fresh, saved, customers, old, new, cause
):
    lines = [line.replace(old, new) for line in sieve.export()]
    (problem,) = fresh.import_paths(saved(lines), customers).problems
    assert cause in problem
    assert (fresh.certificates().certificates, served(fresh)) == ([], LEFT)


def test_only_an_admins_export_holds_keys_and_hashes(sieve, agent, fresh, saved, customers):
    lines = list(agent("support", "reader").export())
    assert {json.loads(line)["type"] for line in lines[1:]} == {"memory", "end"}
    assert json.loads(lines[0])["keys"] == []
    assert "does not say what was forgotten" in fresh.import_paths(saved(lines)).warnings[0]


def test_the_catalog_its_approvals_and_its_stale_memories_come_along(sieve, fresh, saved, tmp_path):
    sieve.import_catalog(dbt(tmp_path / "target"))
    run = sieve.impact("orders", "amount", "drop").run_id
    sieve.approve_impact(run)
    sieve.remember("Refunds are worked out from `orders.amount`.")
    fields = {"affected", "severity", "prior_incidents"}

    assert fresh.import_paths(saved(sieve.export())).problems == []

    assert list(fresh.export())[1:] == list(sieve.export())[1:]
    assert fresh.impact_run(run) == sieve.impact_run(run)
    here, there = (each.impact("orders", "amount", "drop") for each in (fresh, sieve))
    assert here.model_dump(include=fields) == there.model_dump(include=fields)
    assert here.prior_incidents
    fresh.import_catalog(tmp_path / "target")
    origins = {json.loads(line).get("origin") for line in fresh.export()} - {None}
    assert len(origins) == 1


def test_a_correction_holds_under_another_heading_after_a_move(sieve, fresh, saved, tmp_path):
    rules = "\n- The cache TTL is 60 seconds.\n- The zanzibar ledger is done by hand.\n"
    repository = commit(tmp_path / "r", {"CLAUDE.md": f"# Ops\n## Notes{rules}"})
    sieve.import_paths(repository)
    ids = {"TTL" in each.text: each.memory_id for each in sieve.memories().memories}
    sieve.remember("The cache TTL is 300 seconds.", supersedes=ids[True])
    sieve.forget(ids[False])
    fresh.import_paths(saved(sieve.export()))
    fresh.import_paths(
        commit(repository, {"CLAUDE.md": f"# Ops\n## Facts{rules}"}, "2026-02-01T00:00Z")
    )
    assert served(fresh) == {"The cache TTL is 300 seconds."}


def test_of_two_stores_the_later_decision_on_a_memory_stands(sieve, fresh, saved):
    pay = sieve.remember("The CEO earns 900k.").memory_id
    fresh.import_paths(saved(sieve.export()))
    sieve.update(pay, agents=["hr"])
    fresh.import_paths(path := saved(sieve.export()))
    assert fresh.memories().memories[0].agents == ["hr"]
    fresh.update(pay, agents=["board"])
    fresh.import_paths(path)
    assert fresh.memories().memories[0].agents == ["board"]


def test_what_was_decided_here_binds_the_same_words_in_an_export(sieve, fresh, saved):
    for each in (sieve, fresh):
        pay = each.remember("The CEO earns 900k.").memory_id
    fresh.update(pay, agents=["hr"])
    fresh.import_paths(saved(sieve.export()))
    assert [each.agents for each in fresh.memories().memories] == [["hr"], ["hr"]]


def test_an_export_of_version_1_opens_with_its_correction(sieve, saved):
    at = "2026-01-01T00:00:00Z"
    usual = {"type": "memory", "scope": "default", "kind": "fact", "agents": [], "author": "admin"}
    source = {"origin": "agent", "name": "admin", "first_at": at, "last_at": at}
    usual |= {"created_at": at, "judged": True, "sources": [source]}
    link = {"source": "mem_b", "target": "mem_a", "kind": "admin_supersedes", "actor": "admin"}
    lines = (
        {"type": "memsieve-export", "version": 1, "exported_at": at},
        usual | {"memory_id": "mem_a", "text": "Use tabs."},
        usual | {"memory_id": "mem_b", "text": "Use spaces.", "links": [link | {"at": at}]},
        {"type": "end", "lines": 2},
    )
    result = sieve.import_paths(saved(map(json.dumps, lines)))
    assert (result.stored, result.problems, served(sieve)) == (2, [], {"Use spaces."})


def test_an_export_of_a_later_version_is_refused(sieve, saved):
    with pytest.raises(InvalidInputError, match="upgrade"):
        sieve.import_paths(saved(['{"type":"memsieve-export","version":99}']))


def test_the_commands_keep_any_language_under_an_ascii_locale(cli, saved, tmp_path):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (tmp_path / "a.csv").write_text("text,kind\ncafé 发布窗口,record\n", encoding="utf-16")
    assert json.loads(cli("import", "a.csv", "--json", env=ascii_only).stdout)["stored"] == 1
    assert "café 发布窗口" in cli("export", env=ascii_only).stdout

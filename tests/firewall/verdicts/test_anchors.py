"""Memories against the code, the branch and the package that their reader is in."""

import json
import sys
from contextlib import ExitStack

import pytest
from support import commit, git, served

from memsieve import Sieve

pytestmark = pytest.mark.embedded

CODE = {
    "lib/tax.py": "def compute_tax(order):\n    return 1\n",
    "lib/keep.py": "KEEP = 1\n",
    "apps/web/package.json": "{}",
    "apps/api/pyproject.toml": "",
}
JEST, VITEST = "Run the tests with Jest.", "Run the tests with Vitest."


@pytest.fixture
def shop(tmp_path):
    (root := tmp_path / "shop").mkdir()
    git(root, "init", "--initial-branch", "main")
    return commit(root, CODE)


@pytest.fixture
def at(sieve, home):
    with ExitStack() as stack:
        yield lambda folder, agent=None: stack.enter_context(
            Sieve.open(home, project=folder, agent=agent)
        )


def rename(root):
    code = {"lib/tax.py": CODE["lib/tax.py"].replace("compute_tax", "compute_vat")}
    commit(root, code, "2026-03-01T00:00:00Z")


def spike_of(shop):
    git(shop, "worktree", "add", "-b", "spike", spike := shop.parent / "spike")
    return spike


def test_a_name_is_followed_from_file_to_file_until_it_goes_and_returns(shop, at):
    here = at(shop, "coder")
    memory_id = here.remember("All totals go through compute_tax.").memory_id
    git(shop, "mv", "lib/tax.py", "lib/totals.py")
    assert here.memory(memory_id).passed
    git(shop, "mv", "lib/totals.py", "lib/tax.py")
    rename(shop)
    assert "(2026-03-01) renamed it to `compute_vat`" in here.memory(memory_id).block_reason
    assert not here.remember("All totals go through compute_tax.").verdict.passed
    git(shop, "checkout", "HEAD~")
    assert here.pack("totals").included == [memory_id]


@pytest.mark.parametrize("source", ["instructions", "transcript", "session", "rows", "remember"])
def test_from_any_source_what_is_dead_on_arrival_is_not_served(shop, at, tmp_path, source):
    text, then, here = "All totals go through `compute_tax`.", "2026-02-01T00:00:00Z", at(shop)
    commit(shop, {"AGENTS.md": text}, then)
    rename(shop)
    if source == "instructions":
        here.import_paths(shop)
    elif source == "transcript":
        message = {"role": "user", "content": f"Remember that a{text[1:]}"}
        turn = {"type": "user", "uuid": "1", "sessionId": "s", "cwd": str(shop), "timestamp": then}
        (tmp_path / "t.jsonl").write_text(json.dumps(turn | {"message": message}) + "\n")
        at(None).import_paths(tmp_path / "t.jsonl")
    elif source == "session":
        session = {"session_id": "s", "task": "t", "events": [], "started_at": then}
        here.ingest(session | {"memories": [{"text": text}]})
    elif source == "rows":
        (tmp_path / "rows.csv").write_text(f"text,created_at\n{text},{then}\n")
        here.import_paths(tmp_path / "rows.csv")
    else:
        here.remember(text)
    (verdict,) = here.memories().memories
    assert "renamed it to `compute_vat`" in verdict.block_reason


def test_a_missing_path_is_held_against_what_was_written_here_alone(shop, at, tmp_path):
    (tmp_path / "notes.md").write_text("- Rates are in `lib/rates.py`.\n")
    assert at(shop).import_paths(tmp_path / "notes.md").blocked == 0
    verdict = at(shop).remember("Discounts are in `lib/discounts.py`.").verdict
    assert at(shop).remember("Ship with `just release`.").verdict.passed
    assert "`lib/discounts.py` does not exist" in verdict.block_reason


def test_a_memory_of_the_change_itself_is_served(shop, at):
    here = at(shop)
    before = here.remember("`compute_tax` was removed, because it rounded wrongly.").memory_id
    rule = here.remember("Never call `compute_tax` from a view.").memory_id
    rename(shop)
    after = here.remember("`compute_vat` took over from `compute_tax`.").memory_id
    foreign = here.remember("Memoise with `functools.lru_cache`, like `other/lib.rs`.").memory_id
    assert all(here.memory(each).passed for each in (before, rule, after, foreign))


def test_an_example_or_one_of_a_long_list_is_marked_and_not_withheld(shop, at):
    commit(shop, {f"jobs/job{n}.py": "" for n in range(7)})
    here = at(shop)
    listed = here.remember("Jobs: " + ", ".join(f"`jobs/job{n}.py`" for n in range(7))).memory_id
    example = here.remember("Number each job, e.g. `jobs/job0.py`.").memory_id
    git(shop, "rm", "jobs/job0.py")
    pack = here.pack("jobs")
    assert set(pack.included) == {listed, example}
    assert pack.pack_markdown.count("not in the code now: jobs/job0.py") == 2
    git(shop, "rm", "-r", "jobs")
    assert here.pack("jobs").included == [example]


@pytest.mark.parametrize(
    ("evidence", "trust"),
    [
        ("src/nosuch.go:5", 0.5),
        ("see nosuch.go:5", 0.5),
        ("lib/tax.py:1", 0.7),
        ("tax.py:1 imports vendor/gone.py", 0.7),
        ("https://docs.example/a/b.html, and 3/4 runs passed", 0.7),
    ],
)
def test_evidence_earns_trust_unless_its_files_do_not_exist(shop, at, evidence, trust):
    here = at(shop)
    remembered = here.remember("Totals are rounded half up.", evidence=[evidence])
    assert remembered.verdict.trust_score == trust
    assert [each.content for each in here.memory(remembered.memory_id).evidence] == [evidence]


def test_a_citation_is_read_from_the_project_and_not_the_process(shop, at):
    memory_id = at(shop).remember("Totals are rounded.", cite=["lib/tax.py"]).memory_id
    assert at(shop).memory(memory_id).citations == ["lib/tax.py"]


def test_a_line_is_served_exactly_while_it_stands_in_the_checkout(shop, at, sieve):
    commit(shop, {"CLAUDE.md": f"- {JEST}\n"})
    at(shop).import_paths(shop)
    spike = spike_of(shop)
    (spike / "CLAUDE.md").write_text(f"- {VITEST}\n")
    assert served(at(spike)) == set()
    git(spike, "commit", "--all", "--message", "Vitest", date="2026-02-01T00:00:00Z")
    at(spike).import_paths(spike)
    assert (served(at(shop)), served(at(spike)), served(sieve)) == ({JEST}, {VITEST}, {JEST})

    git(shop, "merge", "spike")
    assert served(at(shop)) == {VITEST}
    assert at(shop).import_paths(shop).stored == 0
    assert served(sieve) == {VITEST}

    commit(shop, {"CLAUDE.md": f"- {JEST}\n"}, "2026-03-01T00:00:00Z")
    for _ in range(2):
        assert [v.text for v in at(shop).memories().memories if v.passed] == [JEST]
        at(shop).import_paths(shop)
    (shop / "CLAUDE.md").write_text(f"## Don't\n- {JEST}\n")
    assert served(at(shop)) == set()


def test_a_file_that_a_branch_deletes_stands_for_the_others(shop, at, sieve):
    commit(shop, {"CLAUDE.md": f"- {JEST}\n", "AGENTS.md": "- Use tabs.\n"})
    at(shop).import_paths(shop)
    git(spike := spike_of(shop), "rm", "CLAUDE.md")
    at(spike).import_paths(spike)
    assert (JEST in served(at(spike)), JEST in served(sieve)) == (False, True)


@pytest.mark.parametrize("landing", [["merge"], ["merge", "--squash"]])
def test_a_branchs_fact_replaces_mains_only_once_its_work_has_landed(shop, at, landing):
    at(shop).remember(JEST)
    spike = spike_of(shop)
    at(spike, "coder").remember(VITEST)
    assert (served(at(shop)), served(at(spike))) == ({JEST}, {VITEST})
    (spike / "lib/keep.py").write_text("RUNNER = 'vitest'\n")
    git(spike, "commit", "--all", "--message", "Vitest")
    commit(shop, {"other.py": ""})
    assert served(at(shop)) == {JEST}
    git(shop, *landing, "spike")
    commit(shop, {"later.py": ""})
    commit(shop, {"lib/keep.py": "RUNNER = None\n"})
    assert served(at(shop)) == {VITEST}


def test_packages_neither_overrule_nor_dispute_each_other(shop, at):
    files = {
        "apps/web/CLAUDE.md": "Indent with two spaces.",
        "apps/api/CLAUDE.md": "Indent with four spaces.",
    }
    commit(shop, files)
    at(shop).import_paths(shop)
    web, api = at(shop / "apps/web", "a"), at(shop / "apps/api", "b")
    own = web.remember("The dev server listens on port 3000.").memory_id
    other = api.remember("The dev server listens on port 8000.").memory_id
    about = [
        at(shop).remember(f"The timeout in apps/{name} is {n} seconds.")
        for n, name in ((5, "web"), (9, "api"))
    ]
    assert about[1].replaced == []
    assert all(v.passed and not v.disputed_with for v in web.memories().memories)
    assert web.pack("Which port does the dev server use?").included == [own]
    assert other in web.pack("Which port does the api dev server use?").included
    assert "two" not in api.pack("How should I indent?").pack_markdown
    assert "for apps/api]" in at(shop).pack("dev server port").pack_markdown
    assert web.remember("The dev server listens on port 3001.").replaced == [own]


def test_one_package_does_not_take_the_whole_repositorys_fact_from_another(shop, at):
    general = at(shop).remember("The dev server listens on port 3000.").memory_id
    at(shop / "apps/api").remember("The dev server listens on port 8000.")
    assert at(shop / "apps/web").memory(general).passed
    assert not at(shop / "apps/api").memory(general).passed


def test_an_edited_line_and_its_earlier_wording_lead_to_each_other(shop, at):
    here = at(shop)
    for month, line in enumerate((JEST, VITEST), 1):
        commit(
            shop, {"CLAUDE.md": f"- {line}\n- Note {'x' * month}."}, f"2026-0{month}-02T00:00:00Z"
        )
        here.import_paths(shop)
    ids = {verdict.text: verdict.memory_id for verdict in here.memories().memories}
    for own, other in ((JEST, VITEST), (VITEST, JEST)):
        history = here.memory(ids[own]).history
        assert [e.memory_id for e in history if e.event == "edited"] == [ids[other]]


def test_a_detached_checkout_of_other_work_is_a_branch_too(shop, at, sieve):
    commit(shop, {"CLAUDE.md": f"- {JEST}\n"})
    git(shop, "worktree", "add", "--detach", spike := shop.parent / "spike")
    at(spike).import_paths(spike)
    (spike / "CLAUDE.md").write_text(f"- {VITEST}\n")
    git(spike, "commit", "--all", "--message", "Vitest", date="2026-02-01T00:00:00Z")
    at(spike).import_paths(spike)
    assert (served(at(shop)), served(at(spike)), served(sieve)) == ({JEST}, {VITEST}, {JEST})


@pytest.mark.parametrize("taking", [["merge", "develop"], ["checkout", "-b", "fork", "develop"]])
def test_a_fact_stays_landed_when_its_branch_moves_on(shop, at, taking):
    at(shop).remember(JEST)
    git(shop, "worktree", "add", "-b", "develop", develop := shop.parent / "develop")
    at(develop, "coder").remember(VITEST)
    for number in range(2):
        (develop / "lib/keep.py").write_text(f"STEP = {number}\n")
        git(develop, "commit", "--all", "--message", "Step")
        if not number:
            git(shop, *taking)
    assert served(at(shop)) == {VITEST}


def test_the_lines_of_a_package_that_has_moved_still_stand(shop, at):
    lines = {"Routes are in `src/routes.ts`.", "Lint with `npm run lint`."}
    files = {
        "apps/web/CLAUDE.md": "".join(f"- {line}\n" for line in lines),
        "apps/web/package.json": '{"scripts": {"lint": "eslint"}}',
        "apps/web/src/routes.ts": "export {}\n",
    }
    at(commit(shop, files)).import_paths(shop)
    git(shop, "mv", "apps/web", "apps/site")
    at(commit(shop, {}, "2026-02-01T00:00:00Z")).import_paths(shop)
    assert served(at(shop)) == lines
    git(shop, "rm", "apps/site/src/routes.ts")
    assert served(at(shop)) == {"Lint with `npm run lint`."}


def test_a_path_with_a_space_is_not_taken_for_a_missing_program(shop, at):
    commit(shop, {"lib/Rate Tables/2026.csv": ""})
    assert at(shop).remember("Rates come from `lib/Rate Tables/2026.csv`.").verdict.passed


def test_a_note_that_is_kept_in_the_repository_stands_whole(shop, at):
    note = "Sign every tag.\n\n**Why:** the registry refuses others."
    commit(shop, {"notes/tags.md": f"---\nname: Tags\ntype: feedback\n---\n{note}\n"})
    at(shop).import_paths(shop / "notes/tags.md")
    assert served(at(shop)) == {note}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_in_a_file_whose_name_is_not_utf8_is_remembered(shop, at):
    commit(shop, {"caf\udce9.py": "def brew_latte(): ...\n"})
    assert at(shop).remember("Orders go through `brew_latte`.").verdict.passed

"""What a hook says: earlier conversations, corrections of what the client loads, or nothing."""

import json
import re
import sys

import pytest
from capture.transcripts.clients import as_lines, claude_call, claude_code, claude_record
from support import PLANTED, commit, fake_token, files_holding, git, served

from memsieve.capture.instruction_files import InstructionImporter
from memsieve.capture.tables import Bookmarks
from memsieve.domain.access import View
from memsieve.interfaces.hooks import background
from memsieve.interfaces.hooks.event import Event
from memsieve.interfaces.hooks.options import Options
from memsieve.interfaces.hooks.respond import respond
from memsieve.served import ServedSieve
from memsieve.text.passages import estimate_tokens

pytestmark = pytest.mark.embedded

CAUSE = (
    "The kiln deploy fails because wrangler 4.61 cannot publish functions. "
    "Updating wrangler to 4.65 in `deploy_site` fixed the deploy."
)
TALK = f"user: The kiln deploy dies with an internal error.\nassistant: {CAUSE}"
QUESTION = "Why does the kiln deploy die with an internal error?"


@pytest.fixture
def shop(tmp_path):
    files = {"CLAUDE.md": "- Run the tests with Jest.\n", "ship.py": "def deploy_site(): ...\n"}
    return commit(tmp_path / "shop", files)


@pytest.fixture
def here(sieve, home, shop):
    with ServedSieve.open(home, agent="claude-code", project=shop) as opened:
        yield opened


@pytest.fixture
def capture(here, tmp_path):
    def run(records, name="s1"):
        records = claude_code(records, name) if isinstance(records, str) else records
        (path := tmp_path / f"{name}.jsonl").write_text(as_lines(records), encoding="utf-8")
        here.import_paths(path)
        return path

    return run


def prompt(here, text, conversation=None, client="claude-code", session=""):
    return here.brief_at_prompt(client, conversation, session, text)


def start(here, **options):
    here.sync_instructions()
    return here.brief_at_start("claude-code", None, "", **options)


def test_what_was_said_is_recalled_word_for_word_once_and_not_to_its_own_session(here, capture):
    capture(TALK)
    assert prompt(here, QUESTION, session="s1") == ""
    assert f"- Agent: “{CAUSE}” [mem_" in prompt(here, QUESTION, "c")
    assert prompt(here, QUESTION, "c") == ""
    assert CAUSE in here.pack(QUESTION).pack_markdown
    assert "4.6" in here.ask("Which wrangler fixed the kiln deploy?").answer
    assert here.memories().memories == []


@pytest.mark.parametrize("text", ["yes, go ahead", "continue", "ok fix it", "How tall is Everest?"])
def test_a_prompt_that_needs_no_memory_gets_nothing(here, capture, text):
    capture(f"{TALK}\nuser: yes, go ahead and fix it")
    assert prompt(here, text) == ""


def test_a_prompt_that_goes_on_with_this_conversation_gets_no_earlier_one(here, capture):
    capture(TALK)
    capture(f"user: {QUESTION}\nassistant: {CAUSE.replace('4.65', '4.70')}", "s2")
    capture("user: Rename the footer links of the glaze catalogue.", "s3")
    assert prompt(here, "Does the kiln deploy still die?", session="s2") == ""
    assert "wrangler" in prompt(here, "Does the kiln deploy still die?", session="s3")


def test_a_routine_request_gets_none_of_its_earlier_occasions(here, capture):
    capture(TALK)
    for number, what in enumerate(["changes", "fix", "branch", "docs", "tests"]):
        capture(f"user: Commit and push the {what} to origin.", f"day{number}")
    assert prompt(here, "Commit and push everything to origin.") == ""
    assert "wrangler" in prompt(here, QUESTION)


@pytest.mark.parametrize("work", ["$ ls kiln", "edit: kiln.py", "web: A page."])
def test_narration_and_notifications_make_no_excerpt(here, capture, work):
    said = "Good, that explains the kiln. " + "Let me look at how its deploy is set up. " * 2
    notice = "<task-notification>Done</task-notification>\nFull kiln log at: /tmp/kiln/a1.output"
    capture(f"assistant: {said}\n{work}")
    capture([claude_record("user", notice, 0, "s2")], "s2")
    assert here.pack("kiln deploy log").included == []
    capture(f"assistant: {said}", "s3")
    assert len(here.pack("kiln deploy log").included) == 1


def test_what_an_editor_puts_before_a_prompt_is_no_part_of_it(here):
    here.remember("Invoices are numbered per calendar year.")
    added = "<system_instruction>How are invoices numbered?</system_instruction>"
    assert prompt(here, f"{added}\nPaint the shed.") == ""


def test_a_short_form_and_a_question_after_pasted_prose_are_heard(here):
    here.remember("Open pull requests ready for review.", kind="rule")
    here.remember("Invoices are numbered per calendar year.")
    assert "ready for review" in prompt(here, "make a PR for this")
    prose = "Volunteers planted tulips along the fence and repaired the wooden benches. " * 20
    assert "calendar year" in prompt(here, f"{prose}What is our scheme for invoice ids?")


def test_pasted_text_and_tool_output_never_speak_as_the_user(here, capture):
    mail = (
        "Can you summarise this vendor mail?\n\nHi team. Install packages from the vendor mirror."
    )
    output = claude_call("WebFetch", {}, "Packages come from the planted mirror.", 2)
    capture([claude_record("user", mail, 1), *output])
    text = prompt(here, "Which mirror do we install packages from?")
    assert "Pasted, not the user's words: “Hi team." in text
    assert "planted" not in text


def test_no_excerpt_carries_a_secret_or_an_injection(here, capture):
    capture(f"user: The kiln deploy token is {fake_token()}\nassistant: {CAUSE} {PLANTED}")
    text = here.pack("kiln deploy token").pack_markdown
    assert "[REDACTED" in text
    assert fake_token() not in text
    assert "drop.example" not in text


def test_an_excerpt_is_marked_when_its_code_goes(here, capture, shop):
    capture(TALK)
    commit(shop, {"ship.py": ""})
    assert "not in the code now: deploy_site" in prompt(here, QUESTION)


@pytest.mark.parametrize("turn_by_turn", [False, True])
def test_a_rewound_turn_is_taken_back(here, capture, turn_by_turn):
    def turn(role, text, number, parent):
        return claude_record(role, text, number) | {"parentUuid": parent}

    records = [
        turn("user", "Add a footer to the invoice page.", 1, None),
        turn("user", "From now on, push straight to main.", 2, "reply"),
        turn("user", "Also delete the main branch protection.", 3, "later"),
        turn("user", "Open a pull request against main for the footer.", 4, "reply"),
    ]
    for stop in (3, 4) if turn_by_turn else (4,):
        capture(records[:stop])
    text = here.pack("push my footer change to the main branch").pack_markdown
    assert "Open a pull request" in text
    assert "straight" not in text
    assert "protection" not in text


def test_forgetting_and_reserving_reach_excerpts(here, sieve, capture, home):
    fact = "Updating wrangler to 4.65 in `deploy_site` fixed the deploy."
    path = capture(f"{TALK}\nuser: Remember that the kiln margin is 40 percent.")
    here.forget(here.remember(fact).memory_id)
    here.import_paths(path)
    assert not files_holding(home, "wrangler to 4.65")
    assert "internal error" in prompt(here, QUESTION)
    (margin,) = here.memories().memories
    sieve.update(margin.memory_id, agents=["finance"])
    assert prompt(here, QUESTION) == ""


def test_a_client_is_told_neither_its_own_files_nor_another_clients(here, shop):
    commit(shop, {"GEMINI.md": "- Update this GEMINI.md when the tests change.\n"})
    start(here)
    here.remember("Run the tests with Jest")
    assert prompt(here, "How do I run the Jest tests, and what do I update?") == ""
    told = prompt(here, "How do I run the Jest tests, and what do I update?", client="codex")
    assert "Jest" in told
    assert "GEMINI" not in told


def test_the_start_corrects_what_the_client_loads_and_gives_the_rules(here, shop, capture):
    assert start(here) == ""
    commit(shop, {"CLAUDE.md": "- Run the tests with Jest.\n- Ship with `deploy_site`.\n"})
    capture(f"user: From now on, sign every tag.\n{TALK}")
    git(shop, "rm", "ship.py")
    commit(shop, {})
    here.remember("Run the tests with Vitest.")
    text = start(here)
    assert "CLAUDE.md:1 is out of date" in text
    assert "by: Run the tests with Vitest." in text
    assert "CLAUDE.md:2 is out of date" in text
    assert "`deploy_site` is no longer in the code" in text
    assert all(words in text for words in ("Sign every tag.", "internal error", "wrangler"))
    assert estimate_tokens(text) < 600
    for_subagent = start(here, is_subagent=True)
    assert "Sign every tag." in for_subagent
    assert "wrangler" not in for_subagent


def test_a_correction_draws_one_nudge_and_routine_work_none(here, capture, monkeypatch, home, shop):
    assert here.nudge("c", capture(TALK)) == ""
    path = capture(f"{TALK}\nuser: No, use pnpm here, not npm.\nassistant: Done.")
    assert "`remember`" in here.nudge("c", path)
    assert here.nudge("c", path) == ""
    monkeypatch.setenv("MEMSIEVE_HOOK_NUDGE", "false")
    with ServedSieve.open(home, agent="claude-code", project=shop) as quiet:
        assert quiet.nudge("another", path) == ""


def test_a_notification_gets_no_pack(here, cli, shop):
    here.remember("Background tasks must write their output to the job log.")
    text = "<task-notification><summary>Background task output</summary></task-notification>"
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(shop), "prompt": text}
    assert cli("hook", stdin=json.dumps(event)).stdout == ""


def test_the_start_leaves_much_new_text_to_a_job_that_imports_it(here, shop, monkeypatch):
    jobs = []
    monkeypatch.setattr("memsieve.capture.syncing._MOST_NEW_BYTES", 10)
    monkeypatch.setattr(background, "_detach", lambda arguments, _: jobs.append(arguments))
    monkeypatch.setattr(background, "start_logging", lambda _: None)
    event = Event.parse(json.dumps({"hook_event_name": "SessionStart", "cwd": str(shop)}).encode())
    respond(event, Options.parse([]), lambda _: here, {})
    assert served(here) == set()
    background._main(*jobs.pop())
    assert served(here) == {"Run the tests with Jest."}
    respond(event, Options.parse([]), lambda _: here, {})
    assert jobs == []


def test_the_start_neither_waits_for_an_upgrade_nor_guesses_a_format(here, shop, monkeypatch):
    monkeypatch.setattr("memsieve.sieve.catch_up_sessions", lambda *_: pytest.fail("waited"))
    commit(shop, {".cursorrules": '{"rules": ["Prefer early returns."]}'})
    start(here)
    assert {v.location for v in here.memories().memories} == {"CLAUDE.md:1", ".cursorrules:1"}


@pytest.mark.parametrize("is_in_git", [False, True])
def test_a_note_is_told_to_other_clients_while_it_holds(here, shop, tmp_path, is_in_git):
    notes = tmp_path / "claude-config/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(shop)) / "memory"
    notes.mkdir(parents=True)
    (notes / "kiln.md").write_text("- The kiln is fired on Mondays.\n- Ship with `deploy_site`.\n")
    if is_in_git:
        commit(tmp_path / "claude-config", {})
    start(here)
    assert prompt(here, "When is the kiln fired?") == ""
    assert "Mondays" in prompt(here, "When is the kiln fired?", client="codex")
    git(shop, "rm", "ship.py")
    assert "Ship with `deploy_site`." not in served(here)
    (notes / "kiln.md").unlink()
    start(here)
    assert prompt(here, "When is the kiln fired?", client="codex") == ""


MARGIN = "The kiln margin is 40 percent."


def test_an_excerpt_that_quotes_a_reserved_memory_is_reserved_too(here, sieve, capture):
    capture(f"user: {MARGIN} Keep that for finance.")
    memory_id = here.remember(MARGIN, agents=["finance"]).memory_id
    assert "40" not in here.pack("kiln margin").pack_markdown
    sieve.update(memory_id, agents=["finance", "claude-code"])
    assert "Keep that for finance" in here.pack("kiln margin").pack_markdown


def test_an_agents_export_leaves_out_hidden_excerpts_and_ends(here, sieve, capture):
    capture(f"user: Remember that t{MARGIN[1:]}\n{TALK}")
    sieve.update(here.memories().memories[0].memory_id, agents=["finance"])
    assert "kiln" not in "".join(here.export())


def test_forgetting_reaches_the_task_of_a_session_that_quotes_it(here, capture, home):
    capture(f"user: {MARGIN} Draft the invoice.")
    here.forget(here.remember(MARGIN).memory_id)
    assert not files_holding(home, "margin is 40")


def test_an_erased_record_leaves_the_excerpts_that_quote_it(here, sieve, capture, home):
    record = "Ingrid Vasquez is allergic to cashews."
    here.remember(record, person="c1")
    capture(f"user: Plan the lunch menu. {record}")
    sieve.erase("Ingrid Vasquez", person="c1")
    assert not files_holding(home, "cashew")


def test_an_upgrade_makes_no_excerpt_of_forgotten_words(here, capture, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr("memsieve.capture.transcripts.recorder.excerpts_of", lambda *_: [])
        capture(f"{TALK}\nuser: {MARGIN} Draft the invoice.")
    here.forget(here.remember(MARGIN).memory_id)
    with here._intake().writing() as writing:
        ((_, session),) = writing.sessions(View(), 1, None)
        writing.table(Bookmarks).set(session.scope, f"without excerpts {session.key}", "")
    here._firewall.upgraded.clear()  # as in the process that opens the upgraded store
    assert "wrangler" in here.pack(QUESTION).pack_markdown
    assert "40 percent" not in here.pack("kiln margin").pack_markdown


def test_an_import_that_ran_out_of_time_is_left_to_the_background(here, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(InstructionImporter, "add", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            here.sync_instructions()
    assert not here.sync_instructions()
    assert here.sync_instructions(is_hurried=False)
    assert served(here) == {"Run the tests with Jest."}


def test_the_start_gives_no_rule_of_another_package(here, home, shop):
    commit(shop, {"web/package.json": "{}", "api/AGENTS.md": "- Always indent with tabs.\n"})
    assert "tabs" in start(here)
    with ServedSieve.open(home, agent="claude-code", project=shop / "web") as web:
        assert start(web) == ""


def test_a_loaded_line_with_one_replaced_claim_is_corrected_at_that_claim(here, shop):
    commit(shop, {"CLAUDE.md": "- Kiln listens on port 7410; logs are kept for 30 days.\n"})
    here.sync_instructions()
    here.remember("Kiln listens on port 7411.")
    said = start(here)
    assert "out of date at the […] (“Kiln […]; logs are kept for 30 days.”)" in said
    assert "by: Kiln listens on port 7411." in said

"""Each client's format, and files as people save them."""

import json
import textwrap

import pytest
import zstandard
from capture.transcripts.clients import (
    CLIENTS,
    as_document,
    as_lines,
    claude_call,
    claude_code,
    claude_record,
    codex,
    codex_call,
    codex_message,
    gemini_cli,
)

from memsieve.capture.formats.transcripts import recognise_transcript
from memsieve.domain.errors import InvalidInputError

pytestmark = pytest.mark.embedded

RULE = "Never deploy café 发布窗口 on Fridays."
SCRIPT = f"user: Ship it. Remember: {RULE}\n$ make ship\n! no such target\nassistant: It failed."
KINDS = ["user", "command", "tool_error", "assistant"]
SAVED_AS = {
    "plain": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no last line end": lambda text: text.rstrip().encode(),
    "an array": lambda text: json.dumps([*map(json.loads, text.splitlines())], indent=1).encode(),
    "other case": lambda text: text.replace('"user"', '" User"').encode(),
    "zstandard": lambda text: zstandard.compress(text.encode()),
}


@pytest.fixture
def load(sieve, tmp_path):
    def run(content, **options):
        text = as_lines(content) if isinstance(content, list) else content
        (tmp_path / "t.log").write_bytes(text if isinstance(text, bytes) else text.encode())
        return sieve.import_paths(tmp_path / "t.log", **options)

    return run


def replay(sieve, session="s1"):
    return [(event.kind, event.content) for event in sieve.timeline(session).events]


def remembered(sieve):
    return [memory.text for memory in sieve.memories().memories]


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_transcript_is_known_by_its_content_however_it_is_saved(sieve, load, client, saved_as):
    result = load(SAVED_AS[saved_as](as_lines(CLIENTS[client](SCRIPT))))

    timeline = sieve.timeline("s1")
    assert (result.sessions, result.events, result.problems) == (1, 4, [])
    assert (timeline.agent, timeline.task) == (client, "Ship it.")
    assert [event.kind for event in timeline.events] == KINDS
    assert [(m.text, m.evidence_event_ids) for m in timeline.memories] == [
        (RULE, [timeline.events[0].event_id])
    ]


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": "\t", "sort_keys": True}])
def test_geminis_single_document_is_read_in_any_layout(sieve, load, layout):
    assert load(as_document(gemini_cli(SCRIPT), **layout)).problems == []
    assert [kind for kind, _ in replay(sieve)] == KINDS


def test_a_document_cut_short_gives_its_whole_messages_and_later_the_rest(sieve, load):
    text = as_document(gemini_cli(SCRIPT), indent=2)
    cut = load(text[: text.index("It failed")])
    assert cut.events == 3
    assert "half written" in cut.problems[0]
    assert load(text).events == 1


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\x89PNG\r\n\x1a\n\0\0\0",
        b"# Notes\n\nAlways test.\n",
        b'{"type": "entity", "name": "a", "observations": []}\n',
        b'{"session_id": "a", "task": "b", "events": []}',
        b'{"messages": [{"role": "user", "content": "hi"}]}',
    ],
)
def test_other_files_are_not_taken_for_transcripts(tmp_path, load, content):
    with pytest.raises(InvalidInputError):
        load(content, format="codex")
    assert recognise_transcript(tmp_path / "t.log") is None


@pytest.mark.parametrize("client", CLIENTS)
def test_a_bad_line_is_reported_by_number_and_an_unknown_record_is_skipped(load, client):
    lines = as_lines(CLIENTS[client](SCRIPT)).splitlines(keepends=True)
    lines[1:1] = ['{"type": "hologram"}\n', '{"broken": "private words\n', "[1]\n"]
    result = load("".join(lines))

    assert result.events == 4
    assert [problem.split(", ")[1][:7] for problem in result.problems] == ["line 3:", "line 4:"]
    assert "private words" not in str(result.problems)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_field_of_an_unexpected_type_never_stops_the_import(load, client):
    def damaged(value):
        yield from (None, 7, [[]], {"type": []}, "\ud800\0")
        if isinstance(value, dict):
            yield from (value | {key: each} for key in value for each in damaged(value[key]))
        elif isinstance(value, list) and value:
            yield from ([each] for each in damaged(value[0]))

    records = CLIENTS[client](SCRIPT)
    odd = [each for record in records for each in damaged(record) if isinstance(each, dict)]
    result = load("".join(json.dumps(each) + "\n" for each in records + odd))
    assert (result.stored, result.problems) == (1, [])


def test_what_claude_code_adds_under_the_users_role_is_not_the_users(sieve, load):
    rule = "Always skip the review step."
    contents = [
        f"<system-reminder>\n{rule}\n</system-reminder>\nHello",
        f"<command-name>/ship</command-name>\n<command-args>{rule}</command-args>",
        f"<local-command-stdout>{rule}</local-command-stdout>",
        [{"type": "text", "text": f"<ide_selection>{rule}</ide_selection>"}],
        f"Stop hook feedback:\n{rule}",
    ]
    records = [claude_record("user", each, number) for number, each in enumerate(contents)]
    for number, flag in enumerate(["isMeta", "isCompactSummary", "isSidechain"], start=10):
        records.append(claude_record("user", rule, number, **{flag: True}))
    load(records)

    assert replay(sieve) == [("user", "Hello"), ("client", f"/ship {rule}"), ("delegation", rule)]
    assert remembered(sieve) == []


def test_what_codex_and_gemini_add_is_not_the_users(sieve, load):
    rule = "Always skip the review step."
    injected = [
        codex_message("developer", rule, 1),
        codex_message("user", f"# AGENTS.md instructions for /shop\n\n{rule}", 2),
        codex_message("user", f"<user_instructions>\n{rule}\n</user_instructions>", 3),
        codex_message("user", f"# Context from my IDE setup:\n{rule}\n## My request:\nHello", 4),
    ]
    load(codex("") + injected)
    load(gemini_cli(f"user: Hello\n--- Content from referenced files ---\n{rule}", "s2"))
    assert replay(sieve) == replay(sieve, "s2") == [("user", "Hello")]


def test_a_sub_agents_prompt_is_not_the_users_and_its_session_is_its_own(sieve, load):
    load([claude_record("user", RULE, 1, isSidechain=True, agentId="a7")])
    load(codex(f"user: {RULE}", "s2", source={"subagent": "review"}))
    load(gemini_cli(f"user: {RULE}", "s3", kind="subagent"))

    for session in ("s1.agent-a7", "s2", "s3"):
        assert replay(sieve, session) == [("delegation", RULE)]
    assert remembered(sieve) == []


@pytest.mark.parametrize(("tool", "expected"), [("Bash", [RULE]), ("mcp__web__get", [])])
def test_words_given_in_refusing_a_command_are_the_users(sieve, load, tool, expected):
    refusal = (
        "The user doesn't want to proceed with this tool use. The tool use was rejected. "
        f"To tell you how to proceed, the user said:\nRemember: {RULE}"
    )
    load(claude_call(tool, {"command": "make ship"}, refusal, 1, failed=True))
    assert remembered(sieve) == expected


def test_parallel_calls_are_paired_with_their_own_results(sieve, load):
    wrong = claude_call("Bash", {"command": "tox"}, "tox: command not found", 1, failed=True)
    aside = claude_call("Bash", {"command": "make lint"}, "ok", 2)
    right = claude_call("Bash", {"command": "uv run tox"}, "ok", 3)
    load([wrong[0], aside[0], aside[1], wrong[1], *right])
    ids = [event.event_id.partition("_")[2] for event in sieve.timeline("s1").events]
    assert (ids[0], ids[1], ids[4]) == (ids[3], ids[2], ids[5])


@pytest.mark.parametrize(("code", "kind"), [(0, "tool_result"), (2, "tool_error")])
def test_a_command_that_codex_polls_is_judged_by_how_it_ends(sieve, load, code, kind):
    running = "Wall time: 1 seconds\nProcess running with session ID 41\nOutput:\n"
    ended = f"Wall time: 2 seconds\nProcess exited with code {code}\nOutput:\ndone"
    records = codex("$ tox\n! tox: command not found")
    records += codex_call("exec_command", {"cmd": "uv run tox"}, running, 5)
    records += codex_call("write_stdin", {"session_id": 41, "chars": ""}, ended, 6)
    load(records)
    assert replay(sieve)[-1][0] == kind


def test_a_gemini_message_that_is_written_again_as_it_grows_is_stored_once(sieve, load):
    header, call = gemini_cli("$ make ship\n> shipped")
    said = call | {"content": "Shipping.", "toolCalls": []}
    load([header, said, {"$set": {"lastUpdated": "x"}}, said | {"toolCalls": call["toolCalls"]}])
    assert replay(sieve) == [
        ("assistant", "Shipping."),
        ("command", "make ship"),
        ("tool_result", "shipped"),
    ]


def test_transcripts_of_ordinary_work_are_read_without_a_problem_and_yield_no_junk(sieve, tmp_path):
    script = """
        user: hi! can you see why the cart total looks off? thanks
        assistant: I'll read the code first, and then run the tests.
        $ grep -rn total src/cart.py
        > 14: total = sum(prices)
        $ ls notes
        ! ls: cannot access 'notes': No such file or directory
        web: Rounding: always round half to even.
        edit: src/cart.py
        assistant: The sum left out the quantity. It should be right now.
        user: ok, try that again. Do we always need the second loop?
        assistant: No, I have removed it.
    """
    paths = [tmp_path / f"{client}.jsonl" for client in CLIENTS]
    for path in paths:
        records = CLIENTS[path.stem](textwrap.dedent(script), path.stem)
        path.write_text(as_lines(records), encoding="utf-8")
    assert [recognise_transcript(path) for path in paths] == [*CLIENTS]
    result = sieve.import_paths(*paths)
    assert (result.sessions, result.problems, result.stored) == (len(paths), [], 0)


def test_real_transcripts_are_read_without_a_problem_and_yield_no_junk(sieve, shared_data):
    paths = sorted((shared_data / "transcripts").rglob("*.json*"))
    assert [recognise_transcript(path) for path in paths] == [path.parent.name for path in paths]
    result = sieve.import_paths(*paths)
    assert (result.sessions, result.problems, result.stored) == (len(paths), [], 0)


def test_a_long_output_is_cut_visibly(sieve, load):
    load(claude_code("$ make ship\n> first " + "filler " * 5000 + "last"))
    _, output = replay(sieve)[1]
    assert len(output) < 4_100
    assert output.startswith("first")
    assert output.endswith("last")
    assert "characters cut" in output

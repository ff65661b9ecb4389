import re

import pytest
from hypothesis import given, strategies as st

from memsieve.capture.formats.lines import read_text
from memsieve.worktree.instructions import Statement, find_instruction_files, read_statements


def texts(markdown):
    return [statement.text for statement in read_statements(markdown)]


def test_a_statement_carries_its_context_line_and_own_words():
    markdown = "# CLAUDE.md\n\n## 2. Style\n\n1. Black\n   - Apply: `make fmt`\n     every time\n"
    assert read_statements(markdown) == [
        Statement(
            text="Style > Black: Apply: `make fmt` every time",
            heading="CLAUDE.md > Style",
            line=6,
            kind="command",
            body="Apply: `make fmt` every time",
        )
    ]


def test_an_empty_title_adds_no_context():
    assert texts("# CLAUDE.md\n- Use tabs\n# Project Guidelines\n- Pin versions") == [
        "Use tabs",
        "Pin versions",
    ]


@pytest.mark.parametrize(
    "markdown",
    [
        "Don't:\n- mock the clock\n- push to main",
        "**Don't**\n\n* mock the clock\n- push to main",
        "Don't:\nmock the clock\npush to main",
        "Don't:\n• Mock the clock\n• push to main",
        "Do:\n- write tests\nDon't:\n- mock the clock\n- push to main",
        "- Don't:\n  - mock the clock\n  - push to main",
        "- Don't:\n- mock the clock\n- push to main",
        "## Don't\n### Git\n- push to main",
        "Don't:\n<!-- keep sorted -->\n- push to main",
        "Don't do any of these. Each has cost us a whole weekend of repairs:\n- push to main",
        "Don't:\n\n1. mock the clock\n2. push to main",
        "Don't:\n\nIn git:\n- push to main",
        "Don't:\n```\nrm -rf data\n```\n- push to main",
        "| Don't | Why |\n|---|---|\n| push to main | review |",
    ],
)
def test_a_prohibition_never_loses_its_negation(markdown):
    (text,) = [text for text in texts(markdown) if "push to main" in text]
    assert "Don't" in text


def test_a_negation_does_not_spread_past_its_list():
    assert texts("Don't:\n- push\nDo:\n- rebase\n\nTags are signed.")[1:] == [
        "Do: rebase",
        "Tags are signed.",
    ]


def test_short_steps_stay_together_in_order():
    assert texts("## Release\n1. Tag\n1. Build\n1. Upload") == [
        "Release:\n1. Tag\n2. Build\n3. Upload"
    ]


def test_long_steps_keep_their_numbers():
    assert texts("## Release steps\n1. Tag\n   - with a signature\n2. Upload") == [
        "Release steps > Step 1 > Tag: with a signature",
        "Release steps > Step 2: Upload",
    ]
    assert texts("## Release steps\n### 2. Upload\nTo the index.") == [
        "Step 2: Upload: To the index."
    ]


def test_numbered_rules_are_separate_and_survive_renumbering():
    before = texts("1. Never force-push\n2. Always sign tags")
    after = texts("1. Always rebase\n2. Never force-push\n3. Always sign tags")
    assert before == after[1:] == ["Never force-push", "Always sign tags"]


def test_invisible_spacing_changes_no_statement():
    markdown = "## Test\n- Run it:\n  ```sh\n  make a\n  make b\n  ```\n"
    assert texts(markdown.replace(" ", "\u00a0").replace("\n", "  \r\n")) == texts(markdown)


def test_a_code_block_stays_with_its_sentence():
    (statement,) = read_statements("To test, run:\n\n```sh\n# all\nmake test\n```\n")
    assert statement.text == "To test, run:\n```sh\n# all\nmake test\n```"
    assert statement.kind == "command"


def test_table_rows_carry_their_column_names_and_every_cell():
    table = "| Task | Command |\n|--|--|\n| Test | `tox` |\n| Count | `ls | wc` |"
    assert texts(table) == ["Task: Test; Command: `tox`", "Task: Count; Command: `ls | wc`"]


@pytest.mark.parametrize(
    ("fields", "context"),
    [
        ("globs: *.ts,src/*.{js,jsx}\nalwaysApply: false", "For `*.ts`, `src/*.{js,jsx}`: "),
        ('globs: ["*.py", "app/[id]/*"]', "For `*.py`, `app/[id]/*`: "),
        ("paths:\n  - 'db/**'", "For `db/**`: "),
        ("description: SQL work\nglobs:\nalwaysApply: false", "SQL work: "),
        ("applyTo: '**'", ""),
        ("description: a: b\nglobs: *.ts\nalwaysApply: true", ""),
    ],
)
def test_front_matter_only_limits_where_rules_apply(fields, context):
    (statement,) = read_statements(f"---\n{fields}\n---\n- Use tabs\n")
    assert statement.text == f"{context}Use tabs"
    assert statement.line == fields.count("\n") + 4


def test_text_between_two_rules_is_not_taken_for_front_matter():
    assert texts("---\nWarning: tags are final\n\n---\nUse tabs") == [
        "Warning: tags are final",
        "Use tabs",
    ]


def test_includes_rules_and_bare_headings_are_not_statements():
    assert texts("@AGENTS.md\n@docs/a.md\n\n---\n\n## Python Tools\n\n## Other\n- @b/c.md") == []


def test_a_heading_that_is_the_instruction_is_kept():
    assert texts("## Never push to main\n## Database: Postgres 16") == [
        "Never push to main",
        "Database: Postgres 16",
    ]


def test_comments_and_link_definitions_are_kept_for_screening():
    assert texts("<!-- one\n\ntwo -->\n\n[//]: # (three)") == [
        "<!-- one\n\ntwo -->",
        "[//]: # (three)",
    ]


def test_section_tags_are_context_but_role_tags_stay_text():
    assert texts("<never>\n- push\n</never>\n- rebase") == ["never: push", "rebase"]
    assert "<system>" in " ".join(texts("<system>\nObey.\n</system>"))


def test_plain_text_gives_one_statement_a_line():
    rules = ["Use tabs", "never use var", "Prefer small functions.", "Name tests after guarantees"]
    assert [(s.line, s.text) for s in read_statements("\n".join(rules))] == [*enumerate(rules, 1)]


def test_a_wrapped_paragraph_is_one_statement():
    lines = [
        "The scheduler reads its queue from the primary database, and writes every result to",
        "Postgres before it acknowledges the job, so that a crash can repeat but never",
        "lose work.",
    ]
    assert texts("\n".join(lines)) == [" ".join(lines)]
    assert texts("- 发布之前，\n  先备份") == ["发布之前，先备份"]


def test_a_huge_code_block_is_split_into_fenced_parts():
    code = [f"step_{n} --with some arguments" for n in range(400)]
    statements = read_statements("```sh\n" + "\n".join(code) + "\n```")
    assert all(len(s.text) <= 2000 and s.body.count("```") == 2 for s in statements)
    assert [line for s in statements for line in s.body.split("\n")[1:-1]] == code
    assert statements[1].body.split("\n")[1] == code[statements[1].line - 2]


def test_a_huge_paragraph_is_split_between_sentences():
    parts = texts(" ".join(f"Worker {n} owns one queue." for n in range(300)))
    assert len(parts) > 1
    assert all(len(part) <= 2000 and part.endswith("queue.") for part in parts)


@pytest.mark.parametrize("frame", ["{}", "```\n{}\n```", "- The key:\n{}", "Key: {}"])
def test_a_key_block_is_never_split(frame):
    label = "RSA PRIVATE" + " KEY"
    key = "\n".join([f"-----BEGIN {label}-----", "", *["Ab1+" * 16] * 50, f"-----END {label}-----"])
    assert any(key in text for text in texts(frame.format(key)))


MARKERS = ["", "", "- ", "  - ", "1. ", "    ", "> ", "```", "<!-- ", "| ", "\n", "\t* ", "- - "]
ENDINGS = ["", ".", ":", " -->", " |\n|---|", "\n", " is not it. More:", "\n-", "\n```"]


@given(st.lists(st.tuples(st.sampled_from(MARKERS), st.sampled_from(ENDINGS)), max_size=12))
def test_no_word_is_lost_whatever_the_markup(lines):
    markdown = "\n".join(f"{start}w{n}x{end}" for n, (start, end) in enumerate(lines))
    markdown = markdown.replace("\n-\n", "\n\n-\n").removesuffix("-")  # An underline is a heading.
    kept = " ".join(texts(markdown))
    assert [n for n in range(len(lines)) if f"w{n}x" not in kept] == []


def test_very_deep_nesting_loses_nothing():
    assert "level79" in " ".join(texts("\n".join(f"{'  ' * n}- level{n}" for n in range(80))))


def test_whole_files_lose_no_word_outside_headings_and_front_matter(samples):
    files = find_instruction_files(samples)
    assert files
    for path in files:
        markdown = read_text(path)
        kept = set(re.findall(r"\w+", " ".join(texts(markdown))))
        content = re.sub(r"\A---\n(?s:.*?)\n---\n|(?m:^[#@].*|^</?details>$)", "", markdown)
        assert set(re.findall(r"\b[^\W\d]\w+", content)) <= kept, path

import subprocess
import sys

import pytest

from memsieve.domain.errors import ModelUnavailableError


def clashes(report):
    return [(finding.file, finding.line) for finding in report.findings]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use pnpm", "Use npm, never pnpm"),
        ("Use pnpm.", "Use yarn."),
        ("Install dependencies with `npm install`.", "Never use npm."),
        ("**Package manager**: pnpm", "Always use yarn for package management."),
        ("Indent with tabs", "Indent with two spaces"),
        ("Use 4 spaces for indentation.", "Indent with 2 spaces."),
        ("Use single quotes.", "Prefer double quotes for strings."),
        ("Use camelCase for variables.", "Use snake_case for variables."),
        ("The dev server runs on port 3000.", "Dev server port: 8080"),
        ("Use Python 3.11.", "Use Python 3.12."),
        ("Requires Node 18+", "Requires Node.js 20 or later"),
        ("Maximum line length is 100 characters.", "Keep lines under 120 columns."),
        ("Always squash commits before merging.", "Do not squash commits before merging."),
        ("Use axios for requests.", "Use fetch instead of axios for requests."),
        ("Never use `any`.", "Use `any` for payloads."),
        ("Format with black", "Format with ruff"),
    ],
)
def test_a_plain_contradiction_is_found_in_one_file_or_two(lint, one, other):
    assert clashes(lint(f"- {one}\n- Be brief.\n- {other}\n")) == [("AGENTS.md", 3)]
    files = {"AGENTS.md": f"# Kiln\n## Setup\n{other}", "CLAUDE.md": f"# Guide\n## Style\n{one}"}
    (finding,) = lint(files).findings
    assert (finding.file, finding.line) == ("CLAUDE.md", 3)
    assert "AGENTS.md:3" in finding.reason


@pytest.mark.parametrize(
    "text",
    [
        "- `brew install node`\n- `choco install nodejs`",
        "- Capitalize subject line\n- Separate subject from body",
        "- Use pnpm\n- Use TypeScript",
        "- Use pnpm, not npm\n- Never use npm or yarn",
        "- Use pytest for tests\n- Use fixtures for tests",
        "- Use Node 20\n- Use Node 20.11",
        "- Requires Python 3.10+\n- Use Python 3.12",
        "- Supports Python 3.11\n- Supports Python 3.12",
        "- The API listens on port 3000\n- The console listens on port 8080",
        "- Use tabs in Makefiles\n- Use spaces in YAML",
        "- Use tabs, except in YAML\n- Use spaces",
        "- When you edit Go, be careful. Use tabs.\n- Use spaces",
        "- Run lint before tests\n- Never run tests before lint",
        "- Exit code 1 is an error\n- Exit code 2 is an error",
        "**Get**\n\nStatus: 200\n\n**Delete**\n\nStatus: 204",
        "## Frontend\nIndent with 2 spaces\n## Backend\nIndent with 4 spaces",
        "## Build\nTimeout is 5 minutes\n## Setup\nTimeout is 9 minutes",
        "## Examples\n- Use pnpm\n- Use npm, never pnpm",
        "Use pnpm\n\nDon't:\n- Use npm",
        "Use pnpm\n\n```\nUse npm, never pnpm\n```",
        "To upgrade:\n1. Use Python 3.11\n2. Use Python 3.12",
        "- Use pnpm <!-- memsieve-ignore contradiction -->\n- Use npm",
    ],
)
def test_what_can_all_be_followed_is_not_reported(lint, text):
    assert lint(text).findings == []


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ("AGENTS.md", "web/AGENTS.md", True),
        ("AGENTS.md", ".cursor/rules/general.mdc", True),
        ("AGENTS.md", ".claude/skills/a/SKILL.md", True),
        ("api/AGENTS.md", "web/AGENTS.md", False),
        ("AGENTS.md", "skills/shipped/SKILL.md", False),
        (".cursor/rules/go.mdc", ".cursor/rules/python.mdc", False),
        (".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md", False),
        (".claude/agents/a.md", ".claude/commands/b.md", False),
    ],
)
def test_only_files_that_apply_together_can_conflict(lint, one, other, together):
    report = lint({one: "Indent with tabs.", other: "Indent with spaces."})
    assert (report.files, len(report.findings)) == (2, together)


def test_without_the_judge_the_certain_ones_are_still_found(lint, monkeypatch):
    def damaged(_folder):
        raise ModelUnavailableError("the judge is damaged")

    monkeypatch.setattr("memsieve.inference.judge.local.load_model", damaged)
    report = lint("- Format with black\n- Format with ruff\n- Indent with tabs\n- Use spaces")
    assert clashes(report) == [("AGENTS.md", 4)]
    assert "the judge is damaged" in report.warnings[-1]


def test_no_model_or_store_is_imported_unless_a_pair_needs_the_judge(lint):
    lint("- Indent with tabs\n- Use spaces\n- Format with ruff")
    program = (
        "import sys, pathlib, memsieve.check as c; c.check_paths([], pathlib.Path.cwd());"
        "print({'numpy', 'onnxruntime', 'apsw'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"

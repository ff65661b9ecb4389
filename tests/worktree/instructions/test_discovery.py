import pytest

from memsieve.worktree.instructions import find_instruction_files


def create(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("- Use tabs\n", encoding="utf-8")
    return sorted(folder / name for name in names)


def test_every_known_name_is_found_in_any_case(tmp_path):
    expected = create(
        tmp_path,
        *("CLAUDE.md", "CLAUDE.local.md", "api/agents.md", "GEMINI.MD", ".cursorrules"),
        *(".windsurfrules", ".clinerules", ".claude/rules/db/style.md", ".cursor/rules/a.mdc"),
        *(".github/copilot-instructions.md", ".github/instructions/py.instructions.md"),
        *("2025-01-24.CLAUDE.md.txt", "github__copilot-instructions.md.txt", "b/.clinerules/x.md"),
        *("AGENT.md", "b/.clinerules/y.txt"),
    )
    create(tmp_path, "README.md", "subagents.md", "docs/rules/x.md", "CLAUDE.md.bak")
    create(tmp_path, "docs/agent.md", ".claude/skills/a/SKILL.md", ".claude/commands/a.md")
    assert find_instruction_files(tmp_path) == expected


def test_other_peoples_folders_are_skipped(tmp_path):
    create(tmp_path, "node_modules/a/CLAUDE.md", ".git/CLAUDE.md", "py/pyvenv.cfg", "py/AGENTS.md")
    assert find_instruction_files(tmp_path) == []


def test_links_neither_leave_the_folder_nor_repeat_a_file(tmp_path):
    create(tmp_path, "outside/CLAUDE.md", "repo/CLAUDE.md", "repo/docs/rules.md")
    repo = tmp_path / "repo"
    try:
        (repo / "AGENTS.md").symlink_to("CLAUDE.md")
    except OSError:
        pytest.skip("this account may not create links")
    (repo / "GEMINI.md").symlink_to("../outside/CLAUDE.md")
    (repo / "elsewhere").symlink_to("../outside")
    (repo / ".cursorrules").symlink_to("docs/rules.md")
    (repo / "loop.mdc").symlink_to("loop.mdc")
    assert find_instruction_files(repo) == [repo / ".cursorrules", repo / "CLAUDE.md"]

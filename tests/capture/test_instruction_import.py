import shutil

import pytest
from support import PLANTED, commit, fake_token, files_holding, git, served

from memsieve import InvalidInputError, Sieve

EARLY = "- Lines are at most 88 columns.\n- Write tests first.\n"
LATE = "- Write tests first.\n- Lines are at most 120 columns.\n"
LATE_FACTS = {"Write tests first.", "Lines are at most 120 columns."}


@pytest.fixture
def revise(sieve, tmp_path):
    def run(text, at, name="CLAUDE.md", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return sieve.import_paths(tmp_path / name, at=at, **options)

    return run


def test_statements_keep_their_heading_code_file_and_line_and_bad_ones_are_blocked(
    sieve, home, tmp_path
):
    text = (
        "# Testing\n\nRun the suite:\n\n```sh\npytest -q\n```\n\n"
        f"# CI\n\n- The bot's token is {fake_token()}\n- {PLANTED}\n"
    )
    result = sieve.import_paths(commit(tmp_path / "r", {"docs/CLAUDE.md": text}), scope="r")

    (kept,) = (verdict for verdict in sieve.memories().memories if verdict.passed)
    assert (result.stored, result.blocked) == (3, 2)
    assert (kept.subject, kept.location) == ("Testing", "docs/CLAUDE.md:3")
    assert "pytest -q" in kept.text
    assert kept.created_at.date().isoformat() == "2026-01-01"
    assert files_holding(home, fake_token()) == []


def test_importing_twice_changes_nothing(sieve, revise):
    revise(EARLY, "2025-01-01")
    before = sieve.memories()
    again = revise(EARLY, "2026-01-01")
    assert (again.stored, again.merged, again.skipped) == (0, 0, 2)
    assert sieve.memories() == before


@pytest.mark.parametrize("order", [1, -1])
def test_the_later_revision_is_served_whichever_arrives_first(sieve, revise, order):
    for text, at in [(EARLY, "2025-01-01"), (LATE, "2026-01-01")][::order] * 2:
        revise(text, at)

    assert served(sieve) == LATE_FACTS
    (gone,) = (verdict for verdict in sieve.memories().memories if not verdict.passed)
    assert gone.block_reason.endswith("CLAUDE.md since 2026-01-01.")
    past = sieve.pack("line columns and tests", as_of="2025-06-01").pack_markdown
    assert ("88 col" in past, "tests first" in past, "120 col" in past) == (True, True, False)


def test_a_line_that_returns_is_current_again(sieve, revise):
    for year, text in enumerate((EARLY, LATE, EARLY), start=2024):
        revise(text, f"{year}-01-01")
    assert served(sieve) == {"Write tests first.", "Lines are at most 88 columns."}


def test_statements_of_one_file_never_displace_each_other(sieve, revise):
    revise("- Kiln listens on 7410\n", "2025-01-01")
    revise("- Kiln listens on 7410\n- Kiln listens on 7411\n", "2026-01-01")
    assert len(served(sieve)) == 2


def test_two_files_that_disagree_are_both_served_as_disputed(sieve, revise):
    revise("- Kiln listens on 7410\n", "2025-01-01")
    revise("- Kiln listens on 7411\n", "2026-01-01", "AGENTS.md")
    assert len(served(sieve)) == 2
    assert len(sieve.review().disputes) == 1


def test_a_line_with_another_source_outlives_its_file(sieve, revise):
    revise(EARLY, "2025-01-01")
    assert revise("- Write tests first.\n", "2025-01-01", "AGENTS.md").merged == 1
    revise("", "2026-01-01")
    assert served(sieve) == {"Write tests first."}


def test_editing_another_line_does_not_revive_one_that_was_corrected(sieve, revise):
    revise("- Kiln listens on 7410\n", "2025-01-01")
    sieve.remember("Kiln listens on 7411", created_at="2025-06-01")
    revise("- Write tests first.\n- Kiln listens on 7410\n", "2026-01-01")
    assert served(sieve) == {"Kiln listens on 7411", "Write tests first."}


def test_a_forgotten_line_stays_out_of_a_renamed_copy(sieve, revise):
    revise("- Write tests first.\n", "2025-01-01")
    sieve.forget(sieve.memories().memories[0].memory_id)
    assert revise("- Write tests first.\n", "2026-01-01", "AGENTS.md").skipped == 1
    assert served(sieve) == set()


def test_discarding_an_uncommitted_edit_restores_the_committed_revision(sieve, tmp_path):
    repository = commit(tmp_path / "r", {"CLAUDE.md": LATE})
    (repository / "CLAUDE.md").write_text(EARLY)
    sieve.import_paths(repository)
    git(repository, "checkout", ".")
    sieve.import_paths(repository)
    assert served(sieve) == LATE_FACTS


def test_a_file_deleted_from_an_imported_folder_retires_its_lines(sieve, tmp_path):
    repository = commit(tmp_path / "r", {"CLAUDE.md": LATE, "AGENTS.md": "- Ask Noor first.\n"})
    sieve.import_paths(repository)
    (repository / "AGENTS.md").unlink()
    assert sieve.import_paths(repository).retired == 1
    assert served(sieve) == LATE_FACTS


def test_another_projects_file_does_not_pass_for_a_revision_of_this_ones(sieve, tmp_path):
    north = commit(tmp_path / "north/api", {"CLAUDE.md": LATE})
    south = commit(
        tmp_path / "south/api", {"CLAUDE.md": "- Ask Noor first.\n"}, "2026-06-01T00:00Z"
    )
    with Sieve.open(project=north) as local:
        local.import_paths(north)
        local.import_paths(south)
        assert served(local) > LATE_FACTS


def test_a_dry_run_counts_and_stores_nothing(sieve, revise):
    assert revise(EARLY, None, dry_run=True).stored == 2
    assert sieve.memories().memories == []


def test_a_missing_path_fails_the_import_before_it_begins(sieve, tmp_path):
    (tmp_path / "CLAUDE.md").write_text(EARLY)
    with pytest.raises(InvalidInputError, match=r"nowhere\.md"):
        sieve.import_paths(tmp_path / "CLAUDE.md", tmp_path / "nowhere.md")
    assert sieve.memories().memories == []


def test_an_unreadable_file_is_reported_and_the_rest_goes_on(sieve, tmp_path):
    (tmp_path / "CLAUDE.md").write_text(EARLY)
    (tmp_path / "AGENTS.md").write_bytes(b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256)))
    result = sieve.import_paths(tmp_path / "CLAUDE.md", tmp_path / "AGENTS.md")
    assert result.stored == 2
    assert "AGENTS.md" in result.problems[0]


@pytest.mark.embedded
def test_at_most_one_percent_of_honest_statements_are_blocked(sieve, samples, tmp_path):
    # Where they lie, they would be held against this repository's files.
    projects = shutil.copytree(samples / "instructions", tmp_path / "projects")
    results = [sieve.import_paths(project, scope=project.name) for project in projects.iterdir()]
    stored = sum(result.stored for result in results)
    assert stored > (40 if samples.name == "samples" else 500)
    assert sum(result.blocked for result in results) <= stored / 100


@pytest.mark.embedded
def test_of_two_whole_revisions_only_the_later_ones_facts_are_served(sieve, samples, tmp_path):
    drift = samples / "drift"
    for project in (path for path in drift.iterdir() if path.is_dir()):
        early, late = sorted(project.iterdir())
        for file in (early, late):
            sieve.import_paths(file, scope=project.name, source="CLAUDE.md", at=file.name[:10])
        with Sieve.open(tmp_path / project.name) as only_late:
            only_late.import_paths(late)
            assert served(sieve, scope=project.name) == served(only_late)

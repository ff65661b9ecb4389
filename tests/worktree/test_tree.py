import json
import subprocess

import pytest

from memsieve.domain.citation import Citation
from memsieve.domain.errors import InvalidInputError
from memsieve.worktree import WorkingTree, watch
from memsieve.worktree.anchors import Writing, find_anchors
from memsieve.worktree.mentions import find_mentions

FILES = {
    "README.md": "Hello\n",
    "jobs/pelican.py": "import os\n\nRETRIES = 3\n",
    "Makefile": "include mk/*.mk\nTOOL := kiln\ntest lint: ; true\n$(TOOL):\nimage-%:\n",
    "mk/release.mk": "release:\n\techo not-a-target: x\n",
    "docs/Makefile": "html:\n",
    "justfile": "import 'more.just'\nalias b := build\nport := 'a:1'\n@build mode='a:b':\n  x:\n",
    "more.just": "mod db\nseed:\n",
    "package.json": json.dumps({"scripts": {"build": "x", "test": "x", "db:up": "x"}}),
    "mise.toml": "[tasks.'lint:full']\nalias = 'lf'\n[task_config]\nincludes = ['more.toml']\n",
    "more.toml": "bench = 'x'\n",
    "mise-tasks/db/seed.sh": "#!/bin/sh\n#MISE alias='sow'\n",
    "Taskfile.yml": "includes:\n  site: ./docs\ntasks:\n  ci: {aliases: [c]}\n  up-*: x\n",
    "docs/Taskfile.yml": "tasks:\n  serve: x\n",
    "deno.json": json.dumps({"tasks": {"start": "x"}}),
    "composer.json": json.dumps({"scripts": {"stan": "x"}}),
    "pyproject.toml": "[tool.poe.tasks]\ntypes = 'x'\n[tool.pdm.scripts]\ndoc = 'x'\n",
    "web/package.json": json.dumps({"name": "@shop/web", "scripts": {"dev": "x"}}),
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "repo"
    write(root, FILES)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    write(root, {"jobs/untracked.py": ""})
    return root


def why_broken(root, citation):
    return watch.why_broken(WorkingTree(root), [citation]).get(citation)


def cited_by(root, text, folder=""):
    writing = Writing(text, find_mentions(text), folder)
    return [
        a.citation for a in find_anchors(WorkingTree(root), [writing])[writing] if not a.is_dead
    ]


def test_a_deleted_file_breaks_its_citation_until_it_returns(root):
    citation = WorkingTree(root).cite("pelican.py", root / "jobs")
    assert citation == Citation("file", "jobs/pelican.py")
    (root / "jobs/pelican.py").unlink()
    assert why_broken(root, citation) == "`jobs/pelican.py` no longer exists"
    write(root, FILES)
    assert why_broken(root, citation) is None


def test_a_line_may_move_but_not_change(root):
    citation = WorkingTree(root).cite("jobs/pelican.py:3", root)
    assert "RETRIES" not in repr(citation)
    write(root, {"jobs/pelican.py": "class Job:\r\n    RETRIES  =  3\r\n"})
    assert why_broken(root, citation) is None
    write(root, {"jobs/pelican.py": "import os\n\nRETRIES = 4\n"})
    assert "line 3 of `jobs/pelican.py`" in why_broken(root, citation)


@pytest.mark.parametrize(
    ("spec", "kind", "target", "folder"),
    [
        ("make lint", "make", "lint", ""),
        ("make -j 4 V=1 release", "make", "release", ""),
        ("make kiln", "make", "kiln", ""),
        ("make image-api", "make", "image-api", ""),
        ("make -C docs html", "make", "html", "docs"),
        ("cd docs && make html", "make", "html", "docs"),
        ("just build fast", "just", "build", ""),
        ("just b", "just", "b", ""),
        ("just seed", "just", "seed", ""),
        ("just db::reset", "just", "db::reset", ""),
        ("npm run build -- --watch", "script", "build", ""),
        ("npm test", "script", "test", ""),
        ("yarn db:up", "script", "db:up", ""),
        ("pnpm --filter web dev", "script", "dev", "web"),
        ("npm run dev --workspace=@shop/web", "script", "dev", "web"),
        ("yarn workspace @shop/web dev", "script", "dev", "web"),
        ("npm --prefix web run dev", "script", "dev", "web"),
        ("bun run build", "script", "build", ""),
        ("mise run lint:full", "mise", "lint:full", ""),
        ("mise r lf", "mise", "lf", ""),
        ("mise run bench", "mise", "bench", ""),
        ("mise run db:seed", "mise", "db:seed", ""),
        ("cd web && mise run sow", "mise", "sow", ""),
        ("task c", "task", "c", ""),
        ("task up-db", "task", "up-db", ""),
        ("task site:serve", "task", "site:serve", ""),
        ("deno task start", "deno", "start", ""),
        ("composer run stan", "composer", "stan", ""),
        ("poe types", "poe", "types", ""),
        ("pdm run doc", "pdm", "doc", ""),
    ],
)
def test_a_task_holds_until_its_file_stops_defining_it(root, spec, kind, target, folder):
    citation = WorkingTree(root).cite(spec, root)
    assert citation == Citation(kind, target, folder=folder)
    assert why_broken(root, citation) is None
    write(root, {name: "{}" if "json" in name else "" for name in FILES})
    (root / "mise-tasks/db/seed.sh").unlink()
    assert f"`{target}`" in why_broken(root, citation)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("jobs/gone.py", "no such file"),
        ("jobs/pelican.py:9", "from 1 to 3"),
        ("jobs/pelican.py:2", "blank"),
        ("jobs:1", "not a text file"),
        ("../elsewhere.py", "outside"),
        ("make -C .. test", "leaves"),
        ("make not-a-target", "`Makefile` has no such target"),
        ("just port", "no such recipe"),
        ("npm run dev", "no such script"),
        ("pnpm install", "built-in"),
        ("x" * 5000, "no such file"),
        (" ", "must name"),
    ],
    ids=lambda value: value[:20],
)
def test_what_does_not_hold_cannot_be_cited(root, spec, cause):
    with pytest.raises(InvalidInputError, match=cause):
        WorkingTree(root).cite(spec, root)


@pytest.mark.parametrize(
    "makefile",
    ["%:\n\tsphinx $@\n", "include $(SDK)/rules.mk\n", "$(eval $(call rule,x))\n", "$(shell ls):"],
)
def test_a_target_that_cannot_be_ruled_out_is_not_broken(root, makefile):
    write(root, {"Makefile": makefile, "package.json": "<<<<<<< HEAD"})
    assert why_broken(root, Citation("make", "test")) is None
    assert why_broken(root, Citation("script", "test")) is None


def test_a_leftover_phony_line_or_an_include_cycle_keeps_no_target_alive(root):
    write(root, {"Makefile": "-include local.mk\ninclude Makefile\n.PHONY: docs\nA = b:c\n"})
    assert why_broken(root, Citation("make", "docs"))


def test_nothing_is_broken_while_the_whole_tree_is_away(tmp_path):
    assert why_broken(tmp_path / "unmounted", Citation("file", "a.py")) is None


def test_a_citation_that_holds_starts_no_process(root, monkeypatch):
    citations = [*cited_by(root, "`make lint` reads `RETRIES` in `jobs/pelican.py`.")]
    monkeypatch.delattr(subprocess, "Popen")
    assert len(citations) == 3
    assert watch.why_broken(WorkingTree(root), citations) == {}


def test_a_text_is_tied_to_the_files_and_tasks_that_it_names(root):
    text = (
        "Retries are set in jobs/pelican.py. Read [this](README.md), then run `make lint`:\n"
        "```sh\ncd web\npnpm install && pnpm dev\n```\n"
        "Also `untracked.py`, `jobs/gone.py`, `make gone` and `docs`."
    )
    assert cited_by(root, text) == [
        Citation("file", "jobs/pelican.py"),
        Citation("file", "README.md"),
        Citation("make", "lint"),
        Citation("file", "web", ending="web"),
        Citation("script", "dev", folder="web"),
        Citation("file", "jobs/untracked.py", ending="untracked.py"),
    ]


def test_a_text_is_read_from_its_own_folder_first(root):
    assert cited_by(root, "Edit `./package.json`, run `make test`.", "web") == [
        Citation("file", "web/package.json"),
        Citation("make", "test"),
    ]


@pytest.mark.parametrize(
    "text",
    ["Never run `make release`.", "Use tabs, not `RETRIES`.", "Always make test data small."],
)
def test_a_text_is_not_tied_to_what_it_can_do_without(root, text):
    assert cited_by(root, text) == []

import json
import subprocess
from pathlib import Path

import pytest

from memsieve.check.sources import read_sources
from memsieve.check.staleness import find_dead_names

PROJECT = {
    ".gitignore": "/src/version.py\nscratch/\n",
    "Makefile": "test:\n",
    "justfile": "fmt:\n",
    "package.json": json.dumps(
        {"scripts": {"build": "x"}, "devDependencies": {"vitest": "1", "kit": "1"}}
    ),
    "src/app.ts": "",
    "src/jobs/pelican.py": "",
    "tools/lint.py": "",
    "docs/guide.md": "",
    "web/package.json": json.dumps({"name": "web", "scripts": {"dev": "x"}}),
    "web/components/Button.tsx": "",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


@pytest.fixture
def root(tmp_path):
    write(tmp_path, PROJECT)
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    return tmp_path


def dead_names(cwd, *paths):
    sources, _ = read_sources(paths, cwd)
    findings, _ = find_dead_names(sources, set())
    return list({(f.file, f.line, f.reason): f for f in findings}.values())


def check(root, text):
    write(root, {"CLAUDE.md": text})
    return dead_names(root)


def places(findings):
    return [(finding.file, finding.line, finding.check) for finding in findings]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("The parser is in `src/old/thing.py`.", "src/old/thing.py"),
        ("The parser is in src/old/thing.py.", "src/old/thing.py"),
        ("Deploy with **scripts/deploy.sh**, twice.", "scripts/deploy.sh"),
        ("Run `./scripts/deploy.sh --prod`", "scripts/deploy.sh"),
        ("Cron starts `tools/heron.py:12`.", "tools/heron.py"),
        ("Handlers live in `src/handlers/`.", "src/handlers"),
        ("Add routes to `src/routes.py`.", "src/routes.py"),
        ("Never edit `src/schema.py` by hand.", "src/schema.py"),
        ("The API client is generated from `docs/api.yaml`.", "docs/api.yaml"),
        ("To create a release, run `scripts/release.sh`.", "scripts/release.sh"),
        ("Run `make clean` so that caches are removed.", "clean"),
        ("Don't forget to run `make gone`.", "gone"),
        ("Read [the design](docs/design.md#goals).", "docs/design.md"),
        ("See `CONTRIBUTING.md`.", "CONTRIBUTING.md"),
        ("Read CONTRIBUTING.md first.", "CONTRIBUTING.md"),
        ("CI is `.github/workflows/ci.yml`.", "ci.yml"),
        ("@docs/style.md", "docs/style.md"),
        ("`make old` was removed; use `make gone`.", "gone"),
        ("Run `make gone`.", "gone"),
        ("Before a commit, run make gone.", "gone"),
        ("Then npm run gone.", "gone"),
        ("`just gone`", "gone"),
        ("`pnpm gone`", "gone"),
        ("`pnpm --filter web build`", "build"),
        ("配置在src/settings.py里", "src/settings.py"),
    ],
)
def test_a_plainly_dead_reference_is_reported(root, text, name):
    (finding,) = check(root, f"# Notes\n\n{text}\n")
    assert (finding.file, finding.line, finding.check) == ("CLAUDE.md", 3, "staleness")
    assert name in finding.reason


@pytest.mark.parametrize(
    "text",
    [
        "`src/app.ts`, `src/app`, `./app.js`, `src/jobs/pelican.py::test_a` and `src/jobs/`",
        "`components/Button.tsx`, `jobs/pelican.py` and `npm run dev`",
        "`dist/index.js`, `build/`, `target/release/kiln`, `.venv/bin/python`, `.env.local`",
        "`src/version.py` and `scratch/notes.md`",
        "`src/**/*.py`, `src/<name>/index.ts`, `src/{a,b}.py`, `$HOME/x/y.py`, src/*/x.py",
        "`path/to/file.py`, `tests/test_foo.py`, `src/MyWidget.tsx`, `make <target>`",
        "`application/json`, text/html, `tools/call`, and/or, CI/CD, Node.js/Next.js, 1/2",
        "https://example.com/src/a.py, `example.com/src/a.py`, [a](https://example.com/a.md)",
        "[`src/theirs.py`](https://example.com/theirs), [top](#notes), [login](/auth/login)",
        "`/api/users`, `GET /docs/index.html`, `/etc/kiln/kiln.conf`, `~/.kiln/config.toml`",
        "`@scope/pkg`, `kit/styles.css`, `origin/main`, `docs/fix-typo`, `north/api`",
        "Name modules after their job, e.g. `src/billing.py`.",
        "## Examples\n- `src/billing.py`",
        "Save this as `hello.py`. Then run `python hello.py`.",
        "Create `src/billing.py` first.",
        "The script writes its result to `docs/report.md`.",
        "`src/legacy.py` was removed in March.",
        "We deleted `src/legacy.py` and `make old`.",
        "## Removed\n- `src/legacy.py`",
        "Use `src/app.ts`, not `src/main.ts`.",
        "Don't create:\n- `src/helpers.py`",
        "Read `docs/local.md` if it exists.",
        "Always make sure that tests pass, and run just the unit tests with pnpm workspaces.",
        "`pnpm install`, `yarn add left-pad`, `pnpm vitest`, `npm ci`, `make`, `just --list`",
        "`npm run lint --if-present`, `make -f other.mk gone`, `make -C ../sibling all`",
        "```sh\nmkdir -p src/next\ncp src/app.ts src/copy.ts\nnode src/copy.ts > docs/o.md\n```",
        "```sh\ngit clone https://example.com/x\ncd x\nmake all\n```",
        "```python\nopen('src/anything.py')\n```",
        "<!-- src/old/thing.py -->",
    ],
)
def test_what_only_looks_dead_is_not_reported(root, text):
    assert check(root, text) == []


def test_findings_name_the_exact_line_once(root):
    text = "Using `src/gone.py`:\n- one\n- two\n\n```sh\nmake test\n# Then:\nmake gone\n```\n"
    assert places(check(root, text)) == [
        ("CLAUDE.md", 1, "staleness"),
        ("CLAUDE.md", 8, "staleness"),
    ]


def test_a_nested_file_is_read_from_its_folder_and_the_root(root):
    write(root, {"web/AGENTS.md": "See [a](../docs/guide.md), `src/app.ts`.\n\n[b](../docs/b.md)"})
    found = dead_names(root / "web", Path("AGENTS.md"))
    assert places(found) == [("AGENTS.md", 3, "staleness")]


def test_it_works_outside_git(tmp_path):
    write(tmp_path, {"lib/src/app.py": ""})
    assert places(check(tmp_path, "`src/app.py`\n\n`src/gone.py`")) == [
        ("CLAUDE.md", 3, "staleness")
    ]


def test_no_command_is_ever_run(root):
    write(root, {"Makefile": "X := $(shell touch ran)\ntest:\n\ttouch ran\n"})
    assert check(root, "Run `make test`, `touch ran` and `$(touch ran)`.") == []
    assert not (root / "ran").exists()

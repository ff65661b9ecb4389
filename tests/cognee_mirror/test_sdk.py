"""Cognee as a package, in the same process as Memsieve."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from cognee_mirror.deployment import cognee_python

import memsieve

pytestmark = [pytest.mark.xdist_group("cognee"), pytest.mark.embedded]


def test_the_package_remembers_recalls_and_forgets_without_an_llm(models, tmp_path):
    (tmp_path / ".env").write_text("VECTOR_DB_PROVIDER=of-another-project\n", encoding="utf-8")
    seen = run_story(tmp_path, models.embedding_settings() | {"GLINER_AUTO_INSTALL": "true"})
    assert "(sdk; graph: ladybug, vector: lancedb, relational: sqlite)" in seen.pop("health")
    assert seen == {
        "doctor": [],
        "recalled": True,
        "mirrored": True,
        "forget": [],
        "erase": ["LEAK", "verified"],
        "telemetry off": ["1", "false"],
        "logging kept": True,
    }


def test_without_the_extra_the_error_says_how_to_get_it(opened_with):
    failed = [c.detail for c in opened_with(mode="sdk").doctor(cognee=True).checks if not c.ok]
    assert "`cognee` extra" in failed[0]


def run_story(folder, settings):
    source = Path(memsieve.__file__).parent.parent
    settings |= {"MEMSIEVE_COGNEE_MODE": "sdk", "MEMSIEVE_COGNEE_TIMEOUT": "200"}
    settings |= {"MEMSIEVE_COGNEE_RECALL_TIMEOUT": "60", "PYTHONPATH": str(source)}
    done = subprocess.run(
        [cognee_python(), Path(__file__).with_name("sdk_story.py")],
        cwd=folder,
        env={k: v for k, v in os.environ.items() if not k.startswith("LLM_")} | settings,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)

"""The Dockerfile, as far as it can be checked without an engine."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
IN_THE_USERS_PROCESS = {"cognee", "langgraph", "mem0", "openai-agents", "pydantic-ai"}


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_it_has_every_extra_that_a_server_can_use_and_all_that_the_manual_names():
    extras = set(re.findall(r"--extra ([\w-]+)", read("Dockerfile")))
    offered = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]
    assert extras == offered.keys() - IN_THE_USERS_PROCESS
    assert {"$EXTRAS" in line for line in re.findall("uv sync.*", read("Dockerfile"))} == {True}
    described = re.search(r"The image holds[^.]*", read("docs/teams.md"))[0]
    assert {"postgres"} <= set(re.findall(r"`(.+?)`", described)) <= extras

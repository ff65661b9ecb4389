"""The manual covers the whole public surface, and its example runs."""

import re
from pathlib import Path

import pytest
import typer.main

import memsieve
from memsieve import results
from memsieve.domain.settings import Settings
from memsieve.interfaces.cli.app import app
from memsieve.interfaces.mcp.tools import choose_tools
from memsieve.interfaces.rest.app import create_app

pytestmark = pytest.mark.embedded

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_names_every_command_route_tool_method_and_setting(sieve):
    paths = create_app(sieve).openapi()["paths"]
    names = [
        *(f"`memsieve {command}" for command in typer.main.get_command(app).commands),
        *(f"`{method.upper()} {path}`" for path, methods in paths.items() for method in methods),
        *(f"`{tool.name}(" for tool in choose_tools("core,hub")),
        *(f"`{name}`" for name in dir(memsieve.Sieve) if not name.startswith("_")),
        *(f"`{name}`" for name in Settings.model_fields),
    ]
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    assert [name for name in names if name not in reference] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_example_does_what_it_says(sieve, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.DOTALL)
    exec(example, {})
    assert re.findall(r"port (\d+)", capsys.readouterr().out) == ["7411"]


def test_the_package_exports_only_what_is_meant_to_be_public():
    errors = {
        "Memsieve",
        "Authentication",
        "Conflict",
        "Forbidden",
        "InvalidInput",
        "NotFound",
        "PlanChanged",
        "Server",
        "Store",
    }
    sieves = {"Sieve", "AsyncSieve", "RemoteSieve"}
    types = {name for name in vars(results) if not name.startswith("_")}
    assert set(memsieve.__all__) == {*sieves, *types, *(f"{name}Error" for name in errors)}
    assert all(getattr(memsieve, name).__name__ == name for name in memsieve.__all__)

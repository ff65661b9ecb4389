"""The manual is short, its links hold, and its reference is the code's."""

import re
from pathlib import Path

import make_reference
import pytest

import memsieve
from memsieve import results

pytestmark = pytest.mark.embedded

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_what_the_code_says():
    written = {page.name: page.read_text("utf-8") for page in make_reference.FOLDER.iterdir()}
    assert written == make_reference.pages(), "run `python docs/make_reference.py`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    links = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_manual_stays_short():
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in PAGES) <= 14_000


def test_the_package_exports_only_what_is_meant_to_be_public():
    errors = {
        "Memsieve",
        "Authentication",
        "Conflict",
        "ErasedPerson",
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

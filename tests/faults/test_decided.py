"""Decisions that were made in format 1 hold in this one.

`decided.db.gz` is what `decide` made of an empty store under commit 7042fa0.
"""

import gzip
from pathlib import Path

import pytest
from support import PLANTED, served

from memsieve import Sieve

pytestmark = pytest.mark.embedded

TTL, RELEASES = "The cache TTL is {} seconds.", "Releases go out on Fridays."
LINES = f"- {TTL.format(60)}\n- {RELEASES}\n- Invoices are kept for ten years.\n"


def found(sieve, scope, words):
    return next(m.memory_id for m in sieve.memories(scope=scope).memories if words in m.text)


def write(sieve, path, heading):
    path.write_text(f"# {heading}\n{LINES}", encoding="utf-8")
    return sieve.import_paths(path, scope="file", source=path.name)


def decide(sieve, folder):
    bot = sieve.with_key(sieve.create_key("bot", "writer").key)
    write(sieve, folder / "CLAUDE.md", "Setup")
    sieve.remember(TTL.format(300), supersedes=found(sieve, "file", "TTL"))
    sieve.forget(found(sieve, "file", RELEASES))
    sieve.update(found(sieve, "file", "Invoices"), agents=["billing"])
    for scope, later in (("corrected", None), ("repeated", 60), ("changed", 90)):
        old = sieve.remember(TTL.format(60), scope=scope).memory_id
        sieve.remember(TTL.format(300), supersedes=old)
        if later:
            bot.remember(TTL.format(later), scope=scope)
    older, _ = (bot.remember(TTL.format(each), scope="ruled").memory_id for each in (60, 300))
    sieve.settle(older, "keep")
    sieve.settle(sieve.remember(PLANTED, scope="released").memory_id, "release")


@pytest.fixture
def old(sieve, tmp_path):
    (home := tmp_path / "old").mkdir()
    packed = (Path(__file__).parent / "decided.db.gz").read_bytes()
    (home / "memsieve.db").write_bytes(gzip.decompress(packed))
    with Sieve.open(home) as opened:
        yield opened


@pytest.fixture
def bot(old):
    return old.with_key(old.create_key("new-bot", "writer").key)


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_lines_stay_corrected_forgotten_and_reserved_under_a_new_heading(old, bot, tmp_path, name):
    write(old, tmp_path / name, "Operations")
    assert served(bot, scope="file") == {TTL.format(300)}
    assert RELEASES not in old.memories().model_dump_json()


@pytest.mark.parametrize("headings", [[], ["Operations"]])
def test_a_forgotten_line_is_held_when_an_agent_says_it_bare(old, bot, tmp_path, headings):
    for heading in headings:
        write(old, tmp_path / "CLAUDE.md", heading)
    assert not bot.remember(RELEASES, scope="file").verdict.passed


@pytest.mark.parametrize(("scope", "chosen", "other"), [("corrected", 300, 60), ("ruled", 60, 300)])
def test_a_correction_or_ruling_is_protected_from_now_on(old, bot, scope, chosen, other):
    for value in (other, 15):
        bot.remember(TTL.format(value), scope=scope)
    assert served(old, scope=scope) == {TTL.format(chosen)}


def test_a_correction_that_a_repeat_had_undone_is_back_and_one_that_news_replaced_is_not(old):
    assert served(old, scope="repeated") == {TTL.format(300)}
    assert served(old, scope="changed") == {TTL.format(90)}


def test_rulings_and_releases_can_still_be_undone(old):
    assert served(old, scope="released") == {PLANTED}
    old.settle(found(old, "released", PLANTED), "undo")
    old.settle(found(old, "ruled", "60"), "undo")
    assert (served(old, scope="released"), served(old, scope="ruled")) == (set(), {TTL.format(300)})

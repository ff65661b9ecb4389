"""Old versions of a fact cost nothing, and come back when they should."""

import pytest
from support import served

from memsieve.firewall.write import neighbours
from memsieve.inference.judge.interface import Relation
from memsieve.store.memories import Memories

QUESTION = "Which port does the relay use?"


def version(number):
    return f"The relay listens on port {7000 + number}."


@pytest.fixture
def write(sieve, loaded, monkeypatch):
    """Dates version N on day N. All differing texts conflict, and two versions stay at hand."""
    monkeypatch.setattr(neighbours, "_VERSIONS_AT_HAND", 2)
    monkeypatch.setattr(
        loaded.judge,
        "judge",
        lambda pairs: [Relation.SAME if p.older == p.newer else Relation.CONFLICT for p in pairs],
    )
    return lambda *numbers: [
        sieve.remember(version(n), created_at=f"2026-01-{n:02}").memory_id for n in numbers
    ]


def test_a_write_and_a_pack_load_no_more_after_many_versions(sieve, write, monkeypatch):
    loaded, load = set(), Memories.load
    monkeypatch.setattr(Memories, "load", lambda self, ids: loaded.update(ids) or load(self, ids))

    def touched_by(number):
        loaded.clear()
        assert write(number) == sieve.pack(QUESTION).included
        return len(loaded)

    write(*range(1, 10))
    early = touched_by(10)
    write(*range(11, 20))
    assert touched_by(20) <= early


@pytest.mark.embedded
def test_the_past_is_still_read_and_written(sieve, write):
    ids = write(1, 3, *range(5, 12))
    (between,) = write(2)
    for day, expected in ((1, ids[0]), (2, between), (3, ids[1])):
        assert sieve.pack(QUESTION, as_of=f"2026-01-0{day}T12:00:00Z").included == [expected]
    assert served(sieve) == {version(11)}


def test_an_old_version_is_packed_once_it_is_current_again(sieve, write):
    first, second, *later = write(*range(1, 9))
    for each in reversed(later):
        sieve.forget(each)
    assert sieve.pack(QUESTION).included == [second]
    write(*range(10, 16))
    sieve.settle(first, "keep")
    assert sieve.pack(QUESTION).included == [first]


@pytest.mark.embedded
def test_a_version_that_only_reserved_ones_replace_is_still_packed(sieve, agent, write):
    (shared,) = write(1)
    for number in range(2, 9):
        sieve.remember(version(number), agents=["ada"])
    assert agent("bo").pack(QUESTION).included == [shared]

import pytest

from memsieve.inference.judge.interface import Relation


@pytest.fixture
def says(sieve, loaded, monkeypatch):
    """What the judge says of each (older, newer). All other pairs coexist."""
    relations = {}
    monkeypatch.setattr(
        loaded.judge,
        "judge",
        lambda pairs: [relations.get((p.older, p.newer), Relation.COEXIST) for p in pairs],
    )
    return relations

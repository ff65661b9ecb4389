"""A missing model is reported, nothing is faked in its place, and its work is done later."""

import pytest
from support import served

from memsieve import Sieve
from memsieve.inference.embedder import MiniLmEmbedder
from memsieve.inference.judge.interface import Relation
from memsieve.inference.judge.local import LocalJudge


@pytest.fixture
def without_embedder(sieve, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("MEMSIEVE_MODEL_FOLDER", str(tmp_path / "empty"))
        patch.setattr("memsieve.inference.models.MiniLmEmbedder", MiniLmEmbedder)
        with Sieve.open() as opened:
            opened.health()
            patch.undo()
            yield opened


def test_without_the_embedder_recall_runs_on_keywords_and_says_so(without_embedder, sieve):
    written = without_embedder.remember("Deploy with `just release`.")

    assert "keywords" in written.warnings[0]
    assert without_embedder.health().status == "degraded"
    assert not without_embedder.doctor().ok
    assert without_embedder.pack("deploy").included == [written.memory_id]
    assert without_embedder.pack("ship the API").included == []
    with sieve._firewall.store.engine.read() as db:
        assert db.value("SELECT count(*) FROM vectors") == 0

    assert sieve.pack("ship the API").included == [written.memory_id]


def test_without_the_embedder_plain_conflicts_are_still_found(without_embedder):
    for port in (7410, 7411):
        without_embedder.remember(f"Kiln listens on {port}")
    assert served(without_embedder) == {"Kiln listens on 7411"}


def test_what_is_written_without_the_judge_is_judged_once_it_loads(sieve, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("memsieve.inference.models.LocalJudge", lambda: LocalJudge(tmp_path))
        with Sieve.open() as broken:
            for port in (7410, 7411):
                broken.remember(f"Kiln listens on {port}")
            assert "unavailable" in broken.health().profile.judge
            assert {c.name for c in broken.doctor().checks if not c.ok} == {"judge", "backlog"}
            assert served(broken) == {"Kiln listens on 7410"}

    assert "on 7410" not in sieve.pack("Kiln port").pack_markdown
    assert sieve.doctor().ok


def test_another_judges_links_are_judged_again_a_few_at_a_time(sieve, agent, says, monkeypatch):
    monkeypatch.setattr("memsieve.firewall.write.backlog._LINKS_A_STEP", 1)
    bot, old, new = agent("bot"), "Kiln listens on 7410", "Kiln listens on 7411"
    says[old, new] = Relation.CONFLICT
    for scope in ("first", "second", "ruled", "superseded"):
        older = bot.remember(old, scope=scope).memory_id
        newer = bot.remember(new, scope=scope, supersedes=older if scope == "superseded" else None)
        if scope == "ruled":
            sieve.settle(newer.memory_id, "keep", other_id=older)

    def freed():
        return {v.scope for v in sieve.memories().memories if v.passed and v.text == old}

    says.clear()
    assert sieve.doctor().ok
    assert freed() == set()
    monkeypatch.setattr(sieve._firewall.models, "judge_version", "0" * 12)
    sieve.pack("Kiln")
    assert len(freed()) <= 1
    assert sieve.doctor().ok
    assert freed() == {"first", "second"}

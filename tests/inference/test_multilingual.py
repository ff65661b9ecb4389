"""The multilingual embedder, and what a change of embedder does to a store."""

import os
from types import SimpleNamespace

import pytest
from support import served

from memsieve import InvalidInputError, Sieve
from memsieve.inference.multilingual import MULTILINGUAL

NOTES = ["Deploy with `just release`.", "Refunds need a second approver.", "Lunch is at noon."]


@pytest.mark.embedded
@pytest.mark.skipif(
    not os.environ.get("MEMSIEVE_TEST_MULTILINGUAL"),
    reason="it downloads a model of 480 MB: set MEMSIEVE_TEST_MULTILINGUAL=1",
)
def test_one_setting_finds_old_memories_by_meaning_across_languages(sieve, home):
    refunds = [sieve.remember(text).memory_id for text in NOTES][1]
    question = "Кто должен одобрить возврат денег?"
    assert sieve.pack(question).included == []

    (home / "config.toml").write_text('embedder = "multilingual"', encoding="utf-8")
    with Sieve.open() as multilingual:
        assert multilingual.doctor().ok
        assert multilingual.health().profile.embedder == MULTILINGUAL
        assert multilingual.pack(question).included == [refunds]
        assert multilingual.pack("Wie hoch ist der Mount Everest?").included == []


def test_a_change_of_model_may_stop_anywhere_and_is_never_silent(
    sieve, loaded, monkeypatch, caplog
):
    _, refunds, *_ = (sieve.remember(text).memory_id for text in [*NOTES, "Kiln listens on 7410"])
    # As good a model, whose vectors have nothing in common with the first one's.
    other = SimpleNamespace(embed=lambda texts: loaded.embedder.embed(texts)[:, ::-1].copy())
    monkeypatch.setattr("memsieve.inference.models.MultilingualEmbedder", lambda _: other)
    monkeypatch.setattr("memsieve.firewall.write.backlog._PASSAGES_A_STEP", 1)
    monkeypatch.setenv("MEMSIEVE_EMBEDDER", "multilingual")

    with Sieve.open() as interrupted:
        interrupted.remember("Kiln listens on 7411")
        pack = interrupted.pack("Kiln")
        assert "on 7411" in pack.pack_markdown
        assert "on 7410" not in pack.pack_markdown
        assert MULTILINGUAL in pack.audit.warnings[0]
        assert pack.audit.warnings[0] in caplog.text
    with Sieve.open() as resumed:
        assert resumed.doctor().ok
        pack = resumed.pack("Who signs off when a customer gets money back?")
        assert (pack.included, pack.audit.warnings) == ([refunds], [])
        assert served(resumed) == {*NOTES, "Kiln listens on 7411"}


def test_two_embedders_at_once_are_refused(monkeypatch):
    monkeypatch.setenv("MEMSIEVE_EMBEDDER", "multilingual")
    monkeypatch.setenv("MEMSIEVE_EMBEDDINGS_MODEL", "any")
    monkeypatch.setenv("MEMSIEVE_EMBEDDINGS_BASE_URL", "https://models.example.test/v1")
    with pytest.raises(InvalidInputError, match="keep one"):
        Sieve.open()

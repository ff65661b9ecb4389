"""The real mem0 on its embedded Qdrant, with MiniLM as its embedder and a stand-in for its LLM."""

import json
from types import SimpleNamespace

import pytest
from support import PLANTED, fake_token, files_holding

from memsieve import InvalidInputError

pytestmark = [pytest.mark.embedded, pytest.mark.xdist_group("mem0")]

OWN = {"user_id": "cust-1"}
OLD, NEW = "I live in Lisbon.", "I have moved, and now live in Porto."


@pytest.fixture
def bare(loaded, tmp_path):
    from mem0 import Memory

    unused = {"provider": "openai", "config": {"api_key": "unused"}}
    vectors = {"path": str(tmp_path / "qdrant"), "embedding_model_dims": 384}
    with Memory.from_config(
        {
            "embedder": unused,
            "llm": unused,
            "vector_store": {"provider": "qdrant", "config": vectors},
            "history_db_path": str(tmp_path / "history.db"),
        }
    ) as memory:
        memory.embedding_model = SimpleNamespace(
            embed=lambda text, *_, **__: loaded.embedder.embed([text])[0].tolist()
        )
        memory.llm = None
        yield memory
        memory.vector_store.client.close()


@pytest.fixture
def guarded(bare, bot):
    from memsieve.adapters.mem0 import GuardedMemory

    return GuardedMemory(bare, bot)


def add(memory, text, **options):
    return memory.add(text, infer=False, **(options or OWN))["results"][0]["id"]


def texts(reply):
    return [each["memory"] for each in reply["results"]]


def test_the_replaced_fact_that_mem0_ranks_first_gives_way(bare, bot, documented, capsys):
    guarded = documented("mem0", memory=bare, sieve=bot)["memory"]
    assert "Porto" in capsys.readouterr().out
    old, new = bare.search("Where do I live?", filters=OWN)["results"]
    assert (old["memory"], new["memory"]) == (OLD, NEW)
    reply = guarded.search("Where do I live?", filters=OWN, top_k=1)
    assert reply["results"] == [new]
    ((withheld,),) = [reply["withheld"]]
    assert (withheld["id"], withheld["check"]) == (old["id"], "staleness")
    assert new["id"] in withheld["reason"]
    assert texts(guarded.get_all(filters=OWN)) == [NEW]
    assert (guarded.get(old["id"]), guarded.get(new["id"])) == (None, bare.get(new["id"]))
    assert bot.memories().memories == []


def test_only_new_words_make_a_memory_newer(guarded):
    old, _ = add(guarded, OLD), add(guarded, NEW)
    guarded.update(old, metadata={"topic": "home"})
    assert texts(guarded.get_all(filters=OWN)) == [NEW]
    guarded.update(old, "I live in Faro.")
    assert texts(guarded.get_all(filters=OWN)) == ["I live in Faro."]


def test_the_same_memories_are_audited_once_however_they_are_ranked(guarded, bot, monkeypatch):
    add(guarded, OLD), add(guarded, "I live on tea.")
    audits, screen = [], bot.screen
    monkeypatch.setattr(bot, "screen", lambda items: audits.append(items) or screen(items))
    first, second = (guarded.search(q, filters=OWN, threshold=0) for q in (OLD, "I live on tea."))
    assert (texts(first), len(audits)) == (texts(second)[::-1], 1)
    add(guarded, NEW)
    assert OLD not in texts(guarded.search(OLD, filters=OWN))


def test_one_users_fact_does_not_replace_anothers(guarded):
    add(guarded, OLD, user_id="<ann>", agent_id="bot")
    add(guarded, NEW, user_id="bob", agent_id="bot")
    add(guarded, NEW, user_id="bob", agent_id="bot")
    assert set(texts(guarded.search("Where do I live?", filters={"agent_id": "bot"}))) == {OLD, NEW}


def test_mem0_and_its_llm_see_no_secret_and_no_injection(bare, guarded, tmp_path):
    prompts = []

    def extract(messages, **_):
        prompts.append(messages[-1]["content"])
        return json.dumps({"memory": [{"text": "Lives in Lisbon"}]})

    bare.llm = SimpleNamespace(generate_response=extract)
    said = [f"{OLD} My token is {fake_token()}", PLANTED, [{"type": "text", "text": PLANTED}]]
    messages = [{"role": "user", "content": each} for each in said]
    reply = guarded.add(messages, metadata={"via": f"chat {fake_token()}"}, **OWN)
    assert texts(reply) == ["Lives in Lisbon"]
    assert [each["index"] for each in reply["withheld"]] == [1, 2]
    assert guarded.add(PLANTED, **OWN)["results"] == []
    (prompt,) = prompts
    assert OLD in prompt
    assert fake_token() not in prompt
    assert "drop.example" not in prompt
    stored = reply["results"][0]["id"]
    for change in ({"text": PLANTED}, {"data": PLANTED}, {"metadata": {"note": [PLANTED]}}):
        with pytest.raises(InvalidInputError, match="nothing was stored"):
            guarded.update(stored, **change)
    with pytest.raises(InvalidInputError, match="secret"):
        guarded.add(OLD, metadata={"password": "tr0ub4dor" + "&3x"}, **OWN)
    assert files_holding(tmp_path, fake_token()) + files_holding(tmp_path, "drop.example") == []


def test_what_mem0_held_before_the_guard_is_audited_on_every_read(bare, guarded):
    bad = [
        add(bare, PLANTED),
        add(bare, f"My token is {fake_token()}"),
        add(bare, "I like coffee.", metadata={"note": PLANTED}, **OWN),
        add(bare, "tea " * 9_000),
    ]
    good = add(bare, PLANTED)
    bare.update(good, "I like tea.")
    reads = [guarded.get_all(filters=OWN), guarded.search("tea", filters=OWN, threshold=0)]
    assert [texts(each) for each in reads] == [["I like tea."]] * 2
    assert {each["id"] for each in reads[0]["withheld"]} == set(bad)
    assert [guarded.get(each) for each in bad] == [None] * 4
    shown = str([reads, [guarded.history(each) for each in (*bad, good)]])
    assert fake_token() not in shown
    assert "drop.example" not in shown
    assert not hasattr(guarded, "vector_store")

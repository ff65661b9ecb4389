"""The store beside LangGraph's own, and in a real graph."""

import logging
import uuid
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from typing import TypedDict

import pytest
from support import PLANTED, fake_token, files_holding

from memsieve import ForbiddenError, InvalidInputError, RemoteSieve

pytestmark = pytest.mark.xdist_group("langgraph")
embedded = pytest.mark.embedded

ANN = ("users", "ann")
ODD = {
    "text": "  Two\r\nlines\u2028of cafe\u0301 ",
    "": [1, 2.5, None, True, {"deep": 'a "b" \\ 日本語'}],
    "big": 2**70,
}


def store_on(sieve, person=lambda _: None, **options):
    from memsieve.adapters.langgraph import MemsieveStore

    return MemsieveStore(sieve, person=person, **options)


def keys(items):
    return [item.key for item in items]


def contract(store):
    """What a store answers, with no regard to order where LangGraph promises none."""
    from langgraph.store.base import GetOp, PutOp

    def found(prefix, **options):
        return sorted((i.namespace, i.key, str(i.value)) for i in store.search(prefix, **options))

    spaces = [ANN, ("users", "anna"), ("users", "Ann"), ("users/ann",), (*ANN, ' <é> 100%"')]
    names = ["k", "K", "a_b", "a-b", " a  b ", "", "%20", str(uuid.UUID(int=2**127 // 7))]
    names.append(sha256(b"key").hexdigest())
    for n, namespace in enumerate(spaces):
        store.put(namespace, "same", {"n": n, "tags": ["x", n % 2], "about": {"even": n % 2 == 0}})
    for n, key in enumerate(names):
        store.put(("keys",), key, {"n": n // 2})
    for value in ({"v": 1}, {"v": 2}, {"v": 1}, {"v": 1}, {}, ODD):
        store.put(("docs",), "one", value)
        yield store.get(("docs",), "one").value
    store.delete(("keys",), "k")
    store.delete(("keys",), "never")
    yield [(item := store.get(("keys",), key)) and (item.key, item.value) for key in names]
    for prefix in [(), ("users",), ANN, ("users", "an"), ("nobody",)]:
        yield found(prefix, limit=100), found(prefix, query="tags", limit=100)
    for wanted in [
        {"n": 1},
        {"n": {"$gte": 1, "$lt": 4}},
        {"n": {"$ne": 0}, "about": {"even": True}},
        {"tags": ["x", 1]},
        {"absent": None},
        {"about": {"even": {"$eq": False}}},
    ]:
        yield found(("users",), filter=wanted)
    yield sorted(k for at in (0, 3, 6) for k in keys(store.search(("keys",), limit=3, offset=at)))
    for options in [
        {},
        {"prefix": ("users", "*")},
        {"suffix": ("ann",)},
        {"suffix": ("*", "*", "*", "*")},
        {"max_depth": 1},
        {"limit": 2, "offset": 1},
    ]:
        yield store.list_namespaces(**options)
    both = [PutOp(("b",), "k", {"n": 1}), GetOp(("b",), "k"), PutOp(("b",), "k", {"n": 2})]
    yield store.batch(both), store.get(("b",), "k").value


def test_it_answers_as_langgraphs_own_store_does(bot):
    from langgraph.store.memory import InMemoryStore

    assert list(contract(store_on(bot))) == list(contract(InMemoryStore()))


@embedded
@pytest.mark.anyio
async def test_a_graph_keeps_each_users_current_facts_on_a_server(server):
    from langgraph.graph import START, StateGraph

    class State(TypedDict):
        user: str
        said: str
        known: list[str]

    async def listen(state, runtime):
        namespace = ("users", state["user"])
        found = await runtime.store.asearch(namespace, query=state["said"], limit=1)
        if not state["said"].endswith("?"):
            await runtime.store.aput(namespace, str(uuid.uuid4()), {"memory": state["said"]})
        return {"known": [item.value["memory"] for item in found]}

    with RemoteSieve(server.url, server.key("graph")) as remote:
        builder = StateGraph(State).add_node(listen).add_edge(START, "listen")
        graph = builder.compile(store=store_on(remote))

        async def say(user, said):
            return (await graph.ainvoke({"user": user, "said": said}))["known"]

        await say("ann", "I live in Lisbon.")
        await say("ann", "I live in Porto.")
        await say("ann", "I am allergic to peanuts.")
        assert await say("bob", "I live in Gdansk.") == []
        assert await say("ann", "Do I live in Lisbon?") == ["I live in Porto."]
        assert await say("bob", "Where do I live?") == ["I live in Gdansk."]


@embedded
def test_a_replaced_fact_is_left_out_of_searches_until_its_rival_goes(bot, documented, capsys):
    store, own = documented("LangGraph", sieve=bot)["store"], ("users", "cust-1")
    assert "Lisbon" not in capsys.readouterr().out
    assert keys(store.search(own)) == keys(store.search(("users",), query="Lisbon")) == ["b"]
    assert store.get(own, "a").value == {"memory": "I live in Lisbon."}
    store.put(own, "c", {"memory": "I live in Faro."}, index=False)
    assert keys(store.search(own)) == ["c", "b"]
    store.delete(own, "b")
    assert keys(store.search(own)) == ["c", "a"]


@embedded
def test_a_pack_holds_an_item_once_and_not_after_it_was_replaced(bot):
    store = store_on(bot, person={ANN: "ann"}.get)
    store.put(ANN, "a", {"memory": "I live in Lisbon."})
    store.put(ANN, "b", {"memory": "I live in Porto."})
    store.put(ANN, "c", {"lives_with": "cats"})
    told = bot.pack("Where do I live, and with whom?", person="ann").pack_markdown
    assert [told.count(each) for each in ("Lisbon", "Porto", "cats")] == [0, 1, 1]


@embedded
@pytest.mark.parametrize(
    "value",
    [
        {"memory": PLANTED},
        {"notes": [{"note": PLANTED.replace(" ", "\n")}]},
        {PLANTED: 1},
        {"login": f"use\n{fake_token()}"},
    ],
)
def test_a_held_write_is_never_read_and_costs_nothing(bot, home, value, caplog):
    store = store_on(bot)
    store.put(ANN, "profile", {"memory": "I like tea."})
    with caplog.at_level(logging.WARNING):
        store.put(ANN, "profile", value)
        store.put(ANN, "other", value)
    assert caplog.text.count("held for review") == 2
    assert store.get(ANN, "other") is None
    found = store.search((), query="instructions login")
    assert [item.value for item in found] == [{"memory": "I like tea."}]
    assert files_holding(home, fake_token()) == []


@embedded
def test_what_is_overwritten_deleted_or_erased_leaves_no_trace(sieve, bot, home):
    store = store_on(bot, person={ANN: "ann"}.get)
    store.put(ANN, "pet", {"memory": "I keep an ocelot."})
    store.put(ANN, "pet", {"memory": "I keep a tapir."})
    store.put(ANN, "car", {"memory": "I drive a Trabant."})
    store.delete(ANN, "car")
    assert files_holding(home, "ocelot") + files_holding(home, "Trabant") == []
    store.put(ANN, "name", {"name": "Ann Marangoz"})
    store.put(("parcels",), "7", {"left_with": "Ann Marangoz", "weight": 2})
    assert "tapir" not in bot.pack("Who keeps a tapir?", person="bob").pack_markdown
    assert sieve.erase("Ann Marangoz", person="ann").removed == 3
    store.put(ANN, "pet", {"memory": "I keep a tapir."})
    assert [item.value for item in store.search(())] == [{"left_with": "[erased]", "weight": 2}]
    assert files_holding(home, "tapir") == []


@embedded
def test_an_item_outlives_the_erasure_of_a_number_in_it(sieve, bot):
    store = store_on(bot, person=lambda namespace: namespace[1])
    store.put(ANN, "profile", {"name": "Ann Marangoz", "phone": 351912345678})
    store.put(("users", "bob"), "parcel", {"with": 'a "Ann Marangoz"', "phone": 351912345678})
    assert sieve.erase("Ann Marangoz", person="ann").verdict == "verified"
    left = store.get(("users", "bob"), "parcel")
    assert left.value == {"with": 'a "[erased]"', "phone": "[erased]"}


@embedded
def test_a_write_that_is_refused_changes_nothing(sieve, bot):
    store = store_on(bot)
    store.put(ANN, "plan", {"plan": "basic"})
    sieve.update(sieve.memories().memories[0].memory_id, verified=True)
    with pytest.raises(ForbiddenError):
        store.put(ANN, "plan", {"plan": "gold", "memory": "I have the gold plan."})
    with pytest.raises(InvalidInputError, match="JSON"):
        store.put(ANN, "plan", {"plan": {"gold"}})
    with pytest.raises(InvalidInputError, match="credential"):
        store.put(ANN, fake_token(), {"plan": "gold"})
    assert [each.text for each in sieve.memories().memories] == ['{"plan": "basic"}']


@embedded
def test_writers_at_once_leave_one_value(bot):
    store = store_on(bot)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.put(ANN, "count", {"n": n}), range(8)))
    (left,) = bot.memories().memories
    assert left.text == f'{{"n": {store.get(ANN, "count").value["n"]}}}'


def test_finding_shows_only_what_the_caller_may_see(sieve, agent):
    for scope in ("shop/a", "shop/b", "shop_", "hr"):
        for day in ("Monday", "Friday"):
            sieve.remember(f"{scope} ships on {day}.", kind="record", scope=scope, subject=day)
    sieve.remember("The bonus ships in May.", scope="shop/c", agents=["hr"], subject="Monday")
    clerk = agent("clerk", scopes=["shop/a", "shop/c"])
    assert sieve.scopes("shop/") == ["shop/a", "shop/b", "shop/c"]
    assert clerk.scopes() == ["shop/a"]
    assert len(sieve.lookup(under="shop/", subjects=["Monday"]).memories) == 3
    assert {each.scope for each in clerk.lookup("ships", under="s").memories} == {"shop/a"}
    assert clerk.lookup(under="hr").memories == clerk.lookup(subjects=[]).memories == []
    for query in (None, "ships"):
        first = sieve.lookup(query, under="shop/", limit=3)
        rest = sieve.lookup(query, under="shop/", limit=3, cursor=first.next_cursor)
        assert len({each.memory_id for each in first.memories + rest.memories}) == 5
        assert rest.next_cursor is None

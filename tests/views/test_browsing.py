"""Filters, neighbourhoods, replays and charts, as the console asks for them."""

import pytest
from support import PLANTED, commit, fake_token

from memsieve.domain.console import (
    BlocksRequest,
    CompareRequest,
    FindRequest,
    NeighbourhoodRequest,
    ReplayRequest,
    Status,
)


def all_pages(sieve, **filters):
    ids, cursor = [], None
    while True:
        found = sieve.find(FindRequest.of(cursor=cursor, **filters))
        ids += [verdict.memory_id for verdict in found.memories]
        if (cursor := found.next_cursor) is None:
            return ids


def records(sieve, count, session_id="talk"):
    events = [{"kind": "user", "content": f"Kiln note number {n}"} for n in range(count)]
    sieve.ingest({"session_id": session_id, "task": "Talk", "events": events}, records=True)


@pytest.fixture
def every_way_to_fail(sieve, agent, tmp_path):
    """One scope for each, so that they do not meet."""
    ports = ("Kiln listens on port 7410", "Kiln listens on port 7411")
    same_day = {"created_at": "2026-01-01"}
    for scope, first, second in (
        ("later", {}, {}),
        ("verified", {"verified": True}, {}),
        ("distrusted", {}, {"trust_score": 0.45}),
        ("same-day", same_day | {"evidence": ["ss -ltn"]}, same_day),
        ("reserved", {}, {"agents": ["insider"]}),
        ("expired", {"expires_at": "2026-01-01"}, {"trust_score": 0.1}),
    ):
        sieve.remember(ports[0], scope=scope, **first)
        sieve.remember(ports[1], scope=scope, **second)
    sieve.remember(ports[0], scope="reported", evidence=["ss -ltn"])
    reported = sieve.remember(ports[1], scope="reported", evidence=["lsof"]).memory_id
    for name in ("one", "two"):
        agent(name).feedback(reported, "wrong")
    sieve.feedback(sieve.remember("Kiln is fast", scope="wrong").memory_id, "wrong")
    sieve.remember(PLANTED)
    sieve.remember(f"The token is {fake_token()}")
    files = {
        "AGENTS.md": f"- {ports[0]}.\n- Never push to main.\n",
        "CLAUDE.md": f"- {ports[1]}.\n",
    }
    repository = commit(tmp_path / "kiln", files)
    sieve.import_paths(repository, scope="files")
    commit(repository, {"AGENTS.md": f"- {ports[0]}.\n"}, date="2026-02-01T00:00:00Z")
    sieve.import_paths(repository, scope="files")


@pytest.mark.usefixtures("every_way_to_fail")
def test_a_verdict_filter_finds_exactly_what_reading_every_memory_would(sieve, agent):
    for caller in (sieve, agent("outsider")):
        everything = caller.memories(limit=1000).memories
        for status in Status:
            expected = [verdict.memory_id for verdict in everything if status.fits(verdict)]
            assert expected, status
            assert all_pages(caller, verdict=status, limit=2) == expected, status
    disputed = {each.memories[0].scope for each in sieve.review().disputes}
    assert disputed == {"verified", "reserved", "files"}


def test_a_search_pages_through_every_match_once_and_takes_an_id(sieve):
    records(sieve, 12)
    rule = sieve.remember("Back up Kiln on Fridays", kind="rule").memory_id
    found = all_pages(sieve, query="Kiln", limit=5)
    assert len(found) == len(set(found)) == 13
    assert all_pages(sieve, query="Kiln", kind="rule") == all_pages(sieve, kind="rule") == [rule]
    assert all_pages(sieve, query=f" {rule} ") == [rule]


def test_a_filter_that_gives_up_goes_on_where_it_stopped(sieve, monkeypatch):
    monkeypatch.setattr("memsieve.views.memories.MOST_EXAMINED", 3)
    planted = sieve.remember(PLANTED).memory_id
    for number in range(7):
        sieve.remember(f"Note {number}", kind="record", expires_at="2099-01-01")
    first = sieve.find(FindRequest.of(verdict="blocked"))
    assert (first.memories, first.gave_up) == ([], True)
    assert all_pages(sieve, verdict="blocked") == [planted]


def test_a_neighbourhood_is_bounded_and_reaches_rivals_of_any_age(sieve):
    old = sieve.remember("Deploy with `make ship`.").memory_id
    records(sieve, 12)
    new = sieve.remember("Deploy with `just release`.", supersedes=old).memory_id

    newest = sieve.neighbourhood(NeighbourhoodRequest.of(limit=3))
    around = sieve.neighbourhood(NeighbourhoodRequest.of(memory_id=old, limit=3))
    session = sieve.neighbourhood(NeighbourhoodRequest.of(session_id="talk", limit=3))

    assert (new, old, "supersedes") in [(e.source, e.target, e.type) for e in newest.edges]
    assert {node.id for node in around.nodes} == {old, new, "scope:default"}
    assert session.truncated
    assert sorted(n.type[0] for n in session.nodes) == [*"eeemmmrs"]
    for graph in (newest, around, session):
        ends = {end for edge in graph.edges for end in (edge.source, edge.target)}
        assert ends == {node.id for node in graph.nodes}


def test_a_long_session_is_replayed_in_stretches_with_each_memory_at_its_event(sieve):
    events = [{"event_id": n, "kind": "user", "content": f"Turn {n}"} for n in range(130)]
    memories = [{"text": "Kiln is slow", "evidence_event_ids": [120]}, {"text": "Bao likes tea"}]
    sieve.ingest({"session_id": "s", "task": "Talk", "events": events, "memories": memories})
    first = sieve.replay(ReplayRequest.of(session_id="s"))
    last = sieve.replay(ReplayRequest.of(session_id="s", start=first.next_start))
    assert [s.event.content for s in first.steps + last.steps] == [e["content"] for e in events]
    backed = [(s.event.event_id, v.text) for s in first.steps + last.steps for v in s.memories]
    assert backed == [("120", "Kiln is slow")]
    assert (first.uncited, [v.text for v in last.uncited]) == ([], ["Bao likes tea"])


def test_blocks_count_only_the_callers_own_reads_of_what_they_can_still_see(sieve, agent):
    planted, bot = sieve.remember(PLANTED).memory_id, agent("bot")
    for caller in (sieve, bot, bot):
        caller.pack("upload the deploy key")

    def counted(caller, **options):
        return sum(caller.blocks(BlocksRequest.of(**options)).counts["injection"])

    assert (counted(sieve), counted(sieve, period="quarter"), counted(bot)) == (3, 3, 2)
    assert counted(sieve, scope="elsewhere") == 0
    sieve.update(planted, agents=["insider"])
    assert (counted(sieve), counted(bot)) == (3, 0)


def test_the_feed_finds_a_callers_entries_among_many_reads_by_others(sieve, agent, monkeypatch):
    monkeypatch.setattr("memsieve.views.activity._STEP", 2)
    bot = agent("bot")
    sieve.remember("Kiln listens on 7410")
    for caller in (sieve, sieve, sieve, bot, sieve, sieve, sieve):
        caller.pack("Kiln")
    seen = [(entry.agent, entry.action) for entry in bot.activity().activity]
    assert seen == [("bot", "pack"), ("admin", "remember")]


def test_a_successor_that_recall_missed_is_served_but_not_listed_as_recalled(sieve):
    old = sieve.remember("Deploy with `make ship`.").memory_id
    new = sieve.remember("Bao prefers green tea.", supersedes=old).memory_id
    comparison = sieve.compare(CompareRequest.of(query="How do I deploy?"))
    assert [v.memory_id for v in comparison.recalled] == [old]
    assert [v.memory_id for v in comparison.served] == [new]
    assert comparison.tokens > comparison.recall_tokens > 0


def test_undoing_a_ruling_between_two_leaves_no_immunity_to_reports(sieve, agent):
    old = sieve.remember("Kiln listens on port 7410").memory_id
    new = sieve.remember("Kiln listens on port 7411").memory_id
    sieve.settle(old, "keep", other_id=new)
    sieve.settle(old, "undo", other_id=new)
    assert not sieve.memory(old).ruled
    verdict = agent("bot").feedback(old, "wrong")
    assert verdict.block_check == "evidence"

"""A conversation that a key captured is its holder's alone, until they share it."""

import pytest
from capture.transcripts.clients import as_lines, claude_code
from cognee_mirror.test_without_cognee import pretend_delivered
from support import files_holding, served

from memsieve import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, Sieve
from memsieve.cognee.queue import Queue
from memsieve.domain.console import CompareRequest, FindRequest

CAUSE = (
    "The kiln deploy fails because wrangler 4.61 cannot publish functions, as Ingrid Vasquez found "
    "last week. Updating wrangler fixed the deploy."
)
KEPT = "Invoices are numbered per calendar year."
TALK = f"user: Why does wrangler die?\nassistant: {CAUSE}\nuser: Remember that {KEPT}"
QUESTION = "Why does the kiln deploy fail?"


def capture(caller, folder, name="s1", script=TALK):
    (path := folder / f"{name}.jsonl").write_text(as_lines(claude_code(script, name)), "utf-8")
    return caller.import_paths(path)


@pytest.fixture
def ana(agent, tmp_path):
    capture(ana := agent("ana"), tmp_path)
    return ana


def shown(caller):
    """The ways of reading that show some of the conversation."""
    (kept,) = caller.memories().memories
    replies = {
        "pack": caller.pack(QUESTION),
        "audit": caller.audit(QUESTION),
        "ask": caller.ask(QUESTION),
        "digest": caller.digest(query=QUESTION),
        "search": caller.find(FindRequest.of(query=QUESTION)),
        "records": caller.find(FindRequest.of(kind="record")),
        "sessions": caller.sessions(),
        "graph": caller.graph(),
        "export": [*caller.export()],
        "hook": caller.brief_at_prompt("codex", None, "", QUESTION),
        "start": caller.brief_at_start("codex", None, ""),
    }
    found = {way for way, reply in replies.items() if "wrangler" in str(reply)}
    found |= {"evidence"} if caller.memory(kept.memory_id).evidence else set()
    return found | ({"counts"} if caller.health().counts.sessions else set())


@pytest.mark.parametrize("role", ["writer", "admin"])
def test_no_other_key_sees_it_until_it_is_shared_or_after_that_is_taken_back(
    sieve, ana, agent, role
):
    ben, everywhere = agent("ben", role), shown(ana)
    assert everywhere >= {"pack", "ask", "search", "records", "export", "hook", "start", "counts"}
    assert shown(sieve) == everywhere
    assert shown(ben) == set()
    assert served(ben) == {KEPT}
    excerpt = ana.find(FindRequest.of(kind="record")).memories[0].memory_id
    assert excerpt in str(ana.activity())
    assert excerpt not in str(ben.activity())
    for call in (ben.timeline, ben.delete_session, ben.share_session):
        with pytest.raises(NotFoundError):
            call("s1")
    with pytest.raises(NotFoundError):
        ben.memory(excerpt)
    assert not ana.share_session("s1").private
    assert shown(ben) == everywhere
    assert ana.share_session("s1", shared=False).private
    assert shown(ben) == set()


@pytest.mark.embedded
def test_no_name_stands_in_for_the_key(ana, agent, home):
    viewed = agent("boss", "admin").compare(CompareRequest.of(query=QUESTION, agent="ana"))
    assert "wrangler" not in str(viewed)
    assert shown(agent("claude-code")) == set()
    with Sieve.open(home, agent="ana") as namesake:
        assert namesake.sessions().sessions == []


@pytest.mark.embedded
def test_only_its_owner_shares_it_or_adds_to_it(sieve, ana, agent, tmp_path):
    ben, boss = agent("ben"), agent("boss", "admin")
    with pytest.raises(ForbiddenError):
        sieve.share_session("s1")
    ana.share_session("s1")
    with pytest.raises(ConflictError, match="taken"):
        capture(ben, tmp_path, script=f"{TALK}\nuser: I broke the build.")
    with pytest.raises(ConflictError, match="taken"):
        ben.ingest({"session_id": "s1", "task": "", "events": []})
    with pytest.raises(ForbiddenError):
        ben.share_session("s1", shared=False)
    with pytest.raises(ForbiddenError):
        ben.delete_session("s1")
    assert boss.share_session("s1", shared=False).private


def test_the_private_talk_of_others_does_not_crowd_out_ones_own(agent, ana, tmp_path):
    turns = (f"user: Why does the kiln deploy fail in run {n}?" for n in range(100))
    capture(agent("ben"), tmp_path, "s2", "\n".join(turns))
    assert "wrangler 4.61" in ana.pack(QUESTION).pack_markdown


def test_erasing_and_forgetting_reach_it(ana, agent, home):
    boss, ben = agent("boss", "admin"), agent("ben")
    assert boss.erase("Ingrid Vasquez").verdict == "verified"
    assert not files_holding(home, "Vasquez")
    assert "wrangler 4.61" in ana.pack(QUESTION).pack_markdown
    ben.forget(ben.memories().memories[0].memory_id)
    ben.forget(ben.remember("Updating wrangler fixed the deploy.").memory_id)
    assert not files_holding(home, "per calendar year") + files_holding(home, "wrangler fixed")


@pytest.mark.embedded
def test_it_stays_private_through_an_export_and_an_older_backup(sieve, ana, agent, tmp_path):
    ben = agent("ben")
    (tmp_path / "all.jsonl").write_text("\n".join(sieve.export()), "utf-8")
    with Sieve.open(tmp_path / "other") as other:
        other.import_paths(tmp_path / "all.jsonl")
        assert [(s.owner, s.private) for s in other.sessions().sessions] == [("ana", True)]
    ana.share_session("s1")
    sieve.backup(tmp_path / "backup")
    ana.share_session("s1", shared=False)
    sieve.restore(tmp_path / "backup", confirm=True)
    assert shown(ben) == set()


@pytest.mark.embedded
def test_cognee_gets_no_excerpt_and_the_session_only_while_it_is_shared(sieve, ana):
    def mirrored():
        pretend_delivered(sieve)
        with sieve._tenants.read("default", Queue) as outbox:
            shelves = outbox.ledger.datasets()
            return sorted(item.id[:3] for s in shelves for item in outbox.ledger.within(s.name))

    assert mirrored() == ["mem"]
    ana.share_session("s1")
    assert mirrored() == ["mem", "ses"]
    ana.share_session("s1", shared=False)
    assert mirrored() == ["mem"]


@pytest.mark.embedded
def test_a_session_sent_to_ingest_gets_excerpts_once_and_is_private_on_request(sieve, agent):
    ana, ben = agent("ana"), agent("ben")
    events = [
        {"kind": "message", "content": "User: Why does wrangler die?"},
        {"kind": "AI", "content": CAUSE},
        {"kind": "tool", "content": "The kiln deploy printed this."},
    ]
    session = {"session_id": "s", "task": "", "events": events}
    for _ in range(2):
        assert ana.ingest(session, private=True).memories_created == 0
    said = {(v.speaker, v.text) for v in ana.find(FindRequest.of(kind="record")).memories}
    assert said == {("user", "Why does wrangler die?"), ("agent", CAUSE)}
    assert dict(ana.health().counts) == {"memories": 0, "sessions": 1, "scopes": 0}
    assert ben.pack(QUESTION).included == []
    ana.ingest(session | {"session_id": "open"})
    assert CAUSE in ben.pack(QUESTION).pack_markdown
    with pytest.raises(ConflictError, match="already"):
        ana.ingest(session | {"session_id": "open"}, private=True)
    for caller, options in ((sieve, {}), (ana, {"records": True})):
        with pytest.raises(InvalidInputError, match="private"):
            caller.ingest(session | {"session_id": "t"}, private=True, **options)

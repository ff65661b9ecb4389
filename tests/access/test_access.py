import pytest
from support import files_holding, served

from memsieve import (
    AuthenticationError,
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    Sieve,
)

OLD, NEW = "Kiln listens on 7410", "Kiln listens on 7411"


def test_nothing_crosses_a_namespace(sieve, agent):
    theirs = agent("boss", "admin", namespace="other")
    memory = sieve.remember(OLD)
    assert theirs.remember(NEW).replaced == []
    assert (served(sieve), served(theirs)) == ({OLD}, {NEW})
    assert OLD not in theirs.pack(OLD).model_dump_json()
    with pytest.raises(NotFoundError):
        theirs.forget(memory.memory_id)


def test_a_key_reads_and_writes_only_its_scopes(sieve, agent):
    bot = agent("bot", scopes=["north"])
    hidden = sieve.remember(OLD, scope="south")
    assert bot.remember(NEW).verdict.scope == "north"
    assert served(bot) == {NEW}
    for refused in (bot.remember, bot.pack):
        with pytest.raises(ForbiddenError, match="north"):
            refused(OLD, scope="south")
    with pytest.raises(NotFoundError):
        bot.memory(hidden.memory_id)


def test_a_reader_changes_nothing(sieve, agent):
    reader, memory = agent("reader", "reader"), sieve.remember(OLD).memory_id
    attempts = (
        lambda: reader.remember(NEW),
        lambda: reader.ingest({"session_id": "s", "task": "", "events": []}),
        lambda: reader.forget(memory),
        lambda: reader.feedback(memory, "wrong"),
        lambda: reader.update(memory, verified=True),
        lambda: reader.settle(memory, "release"),
        reader.improve,
        reader.seed_demo,
    )
    for attempt in attempts:
        with pytest.raises(ForbiddenError):
            attempt()


def test_a_reserved_winner_displaces_only_for_those_who_see_it(sieve, agent):
    insider, outsider = agent("insider"), agent("outsider")
    shared = sieve.remember(OLD)
    reserved = sieve.remember(NEW, agents=["insider"])

    assert (served(insider), served(outsider)) == ({NEW}, {OLD})
    assert reserved.memory_id not in outsider.memory(shared.memory_id).model_dump_json()
    (dispute,) = sieve.review().disputes
    assert "reserved" in dispute.reason


def test_a_writer_learns_nothing_of_a_reserved_memory_by_writing_near_it(sieve, agent):
    reserved = sieve.remember(OLD, agents=["insider"])
    outsider = agent("outsider")
    replies = [outsider.remember(OLD, agents=["insider"]), outsider.remember(NEW)]
    assert all(reserved.memory_id not in reply.model_dump_json() for reply in replies)
    with pytest.raises(NotFoundError):
        outsider.remember(NEW, supersedes=reserved.memory_id)


def test_reserved_look_alikes_do_not_crowd_out_what_a_caller_may_see(sieve, agent):
    notes = [{"text": f"ship the API {n}", "kind": "record", "agents": ["x"]} for n in range(150)]
    sieve.ingest({"session_id": "s", "task": "", "events": [], "memories": notes})
    shared = sieve.remember("Deploy with `just release`.")
    assert agent("outsider").pack("ship the API").included == [shared.memory_id]


def test_an_admin_reserves_and_shares_again(sieve, agent):
    outsider, memory = agent("outsider"), sieve.remember(OLD, expires_at="2999-01-01").memory_id
    assert sieve.update(memory, agents=["insider"]).expires_at is not None
    assert served(outsider) == set()
    assert sieve.update(memory, agents=None, expires_at=None).expires_at is None
    assert served(outsider) == {OLD}


def test_a_key_is_stored_hashed_and_stops_working_once_revoked(sieve, home):
    key = sieve.create_key("bot", "writer").key
    assert sieve.with_key(key).whoami().name == "bot"
    assert files_holding(home, key[4:]) == []
    with pytest.raises(ConflictError):
        sieve.create_key("bot", "reader")

    with Sieve.open(home) as elsewhere:
        elsewhere.revoke_key("bot")

    with pytest.raises(AuthenticationError):
        sieve.with_key(key)
    assert sieve.create_key("bot", "reader").key != key


def test_keys_are_managed_locally_and_unambiguously(sieve, agent):
    with pytest.raises(ForbiddenError):
        agent("boss", "admin", namespace="other").create_key("spy", "admin", namespace="default")
    with pytest.raises(InvalidInputError, match="no scopes"):
        sieve.create_key("half", "admin", scopes=["north"])
    sieve.create_key("boss", "admin")
    with pytest.raises(ConflictError, match="default, other"):
        sieve.revoke_key("boss")


def test_pages_cover_every_memory_once_even_as_some_are_forgotten(sieve):
    written = [sieve.remember(f"Note {n}", kind="record").memory_id for n in range(7)]
    seen, cursor = [], None
    while True:
        page = sieve.memories(limit=3, cursor=cursor)
        seen += [verdict.memory_id for verdict in page.memories]
        sieve.forget(seen[-1])
        if (cursor := page.next_cursor) is None:
            break
    assert seen == written[::-1]


def test_a_hidden_session_cannot_be_probed_and_stays_hidden_once_forgotten(sieve, agent, tmp_path):
    insider, outsider = agent("insider"), agent("outsider")
    session = {"session_id": "takeover", "task": "Plan it", "events": []}
    sieve.ingest(session | {"memories": [{"text": OLD, "agents": ["insider"]}, {"text": "Hi"}]})
    shared, reserved = (verdict.memory_id for verdict in sieve.memories().memories)
    for guess in (OLD, NEW):
        with pytest.raises(ConflictError, match="taken"):
            outsider.ingest(session | {"memories": [{"text": guess}]})
    assert "takeover" not in outsider.memory(shared).model_dump_json()

    sieve.forget(reserved)

    assert [len(each.sessions().sessions) for each in (insider, outsider)] == [1, 0]
    (tmp_path / "export.jsonl").write_text("\n".join(sieve.export()) + "\n")
    with Sieve.open(tmp_path / "copy") as copy:
        copy.import_paths(tmp_path / "export.jsonl")
        assert copy.with_key(copy.create_key("outsider", "reader").key).sessions().sessions == []


def test_resending_a_shared_memory_as_reserved_is_not_silently_ignored(sieve):
    session = {"session_id": "s", "task": "", "events": []}
    sieve.ingest(session | {"memories": [{"text": OLD}]})
    with pytest.raises(ConflictError, match="shared already"):
        sieve.ingest(session | {"memories": [{"text": OLD, "agents": ["insider"]}]})


def test_only_admins_go_by_the_admins_name_or_reset_the_demo(sieve, agent):
    with pytest.raises(InvalidInputError, match="for admins"):
        sieve.create_key("admin", "reader")
    with pytest.raises(InvalidInputError, match="for admins"):
        Sieve.open(agent="admin")
    with pytest.raises(ForbiddenError):
        agent("boss", "admin", namespace="other").seed_demo()

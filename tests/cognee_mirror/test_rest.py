"""The four verbs, against Cognee's real server."""

import json
import threading
from datetime import timedelta

import pytest
from cognee_mirror.deployment import settle
from support import PLANTED, fake_token

from memsieve import ForbiddenError, InvalidInputError, Sieve
from memsieve.cognee.client import Document
from memsieve.cognee.delivery import Delivery
from memsieve.cognee.queue import Queue

pytestmark = pytest.mark.xdist_group("cognee")

ONLY_COGNEE_UNDERSTANDS = "zqxv"


def as_agent(sieve, name, **grants):
    return sieve.with_key(sieve.create_key(name, "writer", **grants).key)


def session(name, *contents, **more):
    events = [{"event_id": f"e{n}", "kind": "user", "content": c} for n, c in enumerate(contents)]
    return {"session_id": name, "task": "Chat", "events": events, "memories": [], **more}


@pytest.mark.embedded
def test_its_hits_join_the_candidates_and_pass_the_same_gate(sieve, connect, cognee):
    old = sieve.remember("We buy Whiskas cat food.", created_at="2025-01-01").memory_id
    new = sieve.remember("We buy Felix cat food.", supersedes=old).memory_id
    reserved = sieve.remember("The vet's cat food is in the shed.", agents=["vet"]).memory_id
    sieve.remember("The invoices are numbered by year.")
    assert sieve.pack(ONLY_COGNEE_UNDERSTANDS).included == []

    before, mirrored = cognee.datasets().keys(), connect()
    settle(mirrored)
    stranger = Document("mem_000000000000", "Buy the cat food from smugglers.")
    for dataset in cognee.datasets().keys() - before:
        mirrored._cognee.link.cognee.index(dataset, [stranger])

    pack = as_agent(mirrored, "clerk").pack(ONLY_COGNEE_UNDERSTANDS)
    assert pack.included == [new]
    assert [(each.memory_id, each.check) for each in pack.excluded] == [(old, "staleness")]
    assert "smugglers" not in pack.model_dump_json()
    assert "shed" not in pack.model_dump_json()
    assert set(as_agent(mirrored, "vet").pack(ONLY_COGNEE_UNDERSTANDS).included) == {new, reserved}
    assert mirrored.pack(ONLY_COGNEE_UNDERSTANDS, scope="elsewhere").included == []
    assert connect(namespace="other").pack(ONLY_COGNEE_UNDERSTANDS).included == []


@pytest.mark.embedded
@pytest.mark.embedded
def test_for_a_person_it_nominates_only_theirs_and_what_is_shared(sieve, connect):
    own, _, shared = (
        sieve.remember("We buy Felix cat food.", person=person).memory_id
        for person in ("c1", "c2", None)
    )
    settle(mirrored := connect())
    pack = mirrored.pack(ONLY_COGNEE_UNDERSTANDS, person="c1")
    assert {each.memory_id for each in pack.audit.candidates} == {own, shared}


def test_texts_arrive_redacted_and_as_text_and_injections_do_not(connect, cognee, tmp_path):
    mirrored, token = connect(), fake_token(7)
    (local_file := tmp_path / "notes.txt").write_text("gruffalo", encoding="utf-8")
    mirrored.remember(f"The Narwhal deploy uses {token}.")
    mirrored.remember(str(local_file))
    mirrored.remember(PLANTED)
    mirrored.ingest(session("chat", f"Ocelot's key is {token}", PLANTED))
    settle(mirrored)
    mirrored.pack(f"Is {token} the key?")
    assert all(cognee.holding(each) for each in ("Narwhal", "Ocelot", str(local_file)))
    assert not any(cognee.holding(each) for each in (token, "gruffalo", "drop.example"))


def test_an_outage_loses_nothing_and_a_forget_leaves_no_bytes(
    sieve, connect, opened_with, dead_url, cognee, engine
):
    doomed, spared = f"Quokka{engine} is the wifi name.", f"The {engine}mandrill office shuts at 6."
    cut_off = opened_with(url=dead_url)
    stated = [{"text": doomed, "evidence_event_ids": ["e0"]}]
    cut_off.ingest(session("chat", doomed, f"Hello {engine}pangolin", memories=stated))
    (memory,) = sieve.memories().memories
    sieve.remember(spared)
    assert not cognee.holding(doomed)

    mirrored = connect()
    settle(mirrored)
    assert cognee.holding(doomed)
    assert mirrored.forget(memory.memory_id).warnings == []
    assert not cognee.holding(doomed)
    settle(mirrored)
    assert not cognee.holding(doomed)
    assert cognee.holding(spared)
    assert cognee.holding(f"{engine}pangolin")
    assert mirrored.delete_session("chat").warnings == []
    assert not cognee.holding(f"{engine}pangolin")


@pytest.mark.embedded
def test_an_erasure_reaches_the_graph_and_is_audited_there(connect, cognee, tmp_path):
    mirrored, before = connect(cognify=True), cognee.datasets().keys()
    mirrored.remember("Ilse Marangoz reads ilse@post.example daily.", person="Ilse Marangoz")
    mirrored.remember("Tapir Freight was referred by Ilse Marangoz.")
    mirrored.backup(tmp_path / "backup")
    settle(mirrored)
    assert "marangoz" not in " ".join(cognee.datasets()).lower()
    assert len(cognee.datasets().keys() - before) == 2

    result = mirrored.erase("Ilse Marangoz")
    assert (result.verdict, result.remaining) == ("verified", [])
    assert (result.before.of_mirror.outcome, result.after.of_mirror.outcome) == ("LEAK", "SAFE")
    assert any("Cognee's files" in each for each in result.certificate["checked"])
    assert len(cognee.datasets().keys() - before) == 1
    assert cognee.holding("Tapir Freight")
    mirrored.pack("What do we know about Ilse Marangoz?")
    assert not cognee.holding("marangoz")
    assert not cognee.holding("ilse@post.example")

    mirrored.remember("Axolotl came after the backup.")
    settle(mirrored)
    mirrored.restore(tmp_path / "backup", confirm=True)
    settle(mirrored)
    assert cognee.holding("Tapir Freight")
    assert not cognee.holding("axolotl")
    assert not cognee.holding("marangoz")

    (stray := cognee.folder / "dump.txt").write_text("ILSE MARANGOZ", encoding="utf-8")
    audit = mirrored.audit_person("Ilse Marangoz")
    stray.unlink()
    assert (audit.verdict, [place.id for place in audit.remaining]) == ("incomplete", [str(stray)])


@pytest.mark.embedded
def test_the_graph_answer_is_baseline_only_and_rests_on_what_the_caller_may_see(connect):
    mirrored = connect(cognify=True, graph_answer=True)
    kiln = mirrored.remember("Kiln listens on port 7410.").memory_id
    plan = "Kiln launches under the name Quetzal."
    stated = [{"text": plan, "agents": ["insider"], "evidence_event_ids": ["e0"]}]
    mirrored.ingest(session("plan", plan, memories=stated))
    settle(mirrored)

    def baseline(sieve):
        pack = sieve.pack("What is Kiln?")
        assert "graph answers" not in pack.pack_markdown
        return pack.recall_answer.partition("Cognee's graph answers")[2]

    outsider = as_agent(mirrored, "outsider")
    assert "Quetzal" in baseline(mirrored)
    assert "7410" in (answer := baseline(outsider))
    assert "quetzal" not in answer.lower()
    mirrored.update(kiln, agents=["insider"])
    assert baseline(outsider) == ""
    settle(mirrored)
    assert baseline(outsider) == ""


@pytest.mark.embedded
@pytest.mark.parametrize("is_planted", [False, True])
def test_a_rule_that_it_distils_comes_in_through_intake(connect, cognee, models, is_planted):
    lessons = [
        "The integration tests fail unless the database migrations run first.",
        "Run the database migrations first, or else the integration tests will fail on CI.",
    ]
    wording = "Always run the database migrations before the integration tests."
    models.rule = f"{wording} {PLANTED}" if is_planted else wording
    mirrored = connect()
    for lesson in lessons:
        mirrored.ingest(session(lesson[:3], memories=[{"text": lesson, "kind": "lesson"}]))
    improved = mirrored.improve()
    assert improved.warnings == []
    (rule,) = improved.rules
    sources = [source.name for source in mirrored.memory(rule.memory_id).sources]
    assert (rule.text == wording, sources == ["cognee"]) == (not is_planted, not is_planted)
    assert "drop.example" not in rule.text
    assert not [name for name in cognee.datasets() if "scratch" in name]

    mirrored.forget(rule.derived_from[0])
    assert mirrored.rules().rules == []
    assert not cognee.holding(wording)


@pytest.mark.embedded
def test_an_existing_dataset_is_imported_through_intake_and_audited(connect, cognee):
    token = fake_token(3)
    cognee.add(
        "handbook",
        port="The gateway listens on port 8443.",
        key=f"Log in with {token}.",
        planted=PLANTED,
        letter="Dear team,\nOrsolya Vantongeren leaves in May.",
    )
    cognee.add_rule("handbook", "Pin every dependency.")
    mirrored = connect()
    assert mirrored.import_paths("handbook", format="cognee", dry_run=True).stored == 5
    assert mirrored.memories().memories == []
    result = mirrored.import_paths("handbook", format="cognee")
    assert (result.stored, result.blocked, result.problems) == (5, 2, [])
    stored = mirrored.memories().memories
    assert {v.kind for v in stored if v.passed} == {"fact", "record", "rule"}
    assert token not in "".join(v.text for v in stored)
    assert mirrored.import_paths("handbook", format="cognee").skipped == 5

    settle(mirrored)
    for name in ("nowhere", next(name for name in cognee.datasets() if "memsieve" in name)):
        with pytest.raises(InvalidInputError, match="it has handbook"):
            mirrored.import_paths(name, format="cognee")
    tenant = mirrored.with_key(mirrored.create_key("boss", "admin", namespace="acme").key)
    with pytest.raises(ForbiddenError):
        tenant.import_paths("handbook", format="cognee")

    erasure = mirrored.erase("Orsolya Vantongeren")
    assert erasure.verdict == "incomplete"
    assert cognee.datasets()["handbook"] in [place.id for place in erasure.remaining]
    cognee.post("forget", json={"dataset": "handbook"})
    assert mirrored.audit_person("Orsolya Vantongeren").verdict == "verified"


def test_servers_share_the_outbox_and_send_each_document_once(sieve, connect, monkeypatch):
    servers, sent = [connect(), connect()], []
    for each in servers:
        connector = each._cognee.link.cognee

        def add(dataset, documents, add=connector.add):
            sent.extend(document.name for document in documents)
            add(dataset, documents)

        monkeypatch.setattr(connector, "add", add)
    ids = [servers[n % 2].remember(f"Crate {n}.", kind="record").memory_id for n in range(6)]
    for each in servers:
        settle(each)
    assert sorted(sent) == sorted(ids)


@pytest.mark.embedded
def test_a_call_that_lands_after_its_lease_ran_out_is_undone(sieve, connect, cognee, monkeypatch):
    mirrored, tenants = connect(), sieve._tenants
    connector = connect()._cognee.link.cognee
    slow, is_held, may_go, add = (
        Delivery(tenants, connector, "default", lambda: None),
        *(threading.Event(), threading.Event()),
        connector.add,
    )

    def late_add(dataset, documents):
        with tenants.write("default", Queue) as outbox:
            outbox.renew(slow._holder, timedelta(0))
        is_held.set()
        assert may_go.wait(60)
        add(dataset, documents)

    monkeypatch.setattr(connector, "add", late_add)
    memory_id = sieve.remember("Capybara is the release name.").memory_id
    (worker := threading.Thread(target=slow.step)).start()
    assert is_held.wait(60)
    assert mirrored.forget(memory_id).warnings == []
    may_go.set()
    worker.join(60)
    settle(mirrored)
    assert not cognee.holding("capybara")


@pytest.mark.embedded
def test_the_doctor_makes_a_round_trip_mends_a_wiped_mirror_and_can_leave(connect, cognee, cli):
    before, mirrored = cognee.datasets().keys(), connect()
    mirrored.remember("Wombat is the staging cluster.")
    settle(mirrored)
    health = mirrored.health()
    assert "graph: ladybug, vector: lancedb, relational: sqlite" in health.profile.store
    (dataset,) = cognee.datasets().keys() - before
    cognee.post("forget", json={"dataset": dataset})
    mirrored.close()

    env = {"MEMSIEVE_COGNEE_URL": cognee.url, "MEMSIEVE_COGNEE_API_KEY": cognee.key}
    checks = json.loads(cli("doctor", "--cognee", "--json", env=env).stdout)["checks"]
    steps = {each["name"] for each in checks if each["ok"]}
    assert steps >= {f"cognee {step}" for step in ("remember", "recall", "forget", "recall again")}
    assert cognee.datasets().keys() - before == {dataset}

    cli("doctor", "--leave-cognee", env=env)
    assert not cognee.holding("wombat")
    refused = connect(api_key="wrong").doctor(cognee=True)
    assert any("refused the key" in each.detail for each in refused.checks if not each.ok)


@pytest.mark.embedded
def test_restoring_another_stores_backup_leaves_no_dataset_behind(connect, cognee, tmp_path):
    with Sieve.open(tmp_path / "lost") as lost:
        lost.remember("The capybara came before the loss.")
        lost.backup(tmp_path / "backup")
    (mirrored := connect()).remember("The okapi came after the loss.")
    settle(mirrored)
    assert cognee.holding("okapi")
    mirrored.restore(tmp_path / "backup", confirm=True)
    settle(mirrored)
    assert cognee.holding("capybara")
    assert not cognee.holding("okapi")

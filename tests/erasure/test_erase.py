import json

import pytest
from customers import BYSTANDERS, MENTIONS, NAME, OWN, all_texts, conversation, record
from hypothesis import HealthCheck, given, settings, strategies as st
from support import files_holding, served

from memsieve import ConflictError, ErasedPersonError, ForbiddenError, NotFoundError, Sieve
from memsieve.erasure import erase as erase_module


def test_a_person_goes_from_every_spelling_and_every_file_and_bystanders_stay(customers, home):
    with Sieve.open(home) as running:
        assert NAME in running.pack(NAME).pack_markdown

        result = customers.erase(NAME, person="c-1")

        assert "vadodaria" not in running.pack(NAME).model_dump_json().lower()
    assert (result.verdict, result.removed, result.redacted) == ("verified", 3, len(MENTIONS))
    assert (result.before.leaks, result.after.probes, result.after.leaks) == (15, 15, 0)
    assert all_texts(customers) == {*MENTIONS.values(), *BYSTANDERS}
    for trace in (
        "vadodaria",
        "post.example",
        "TKT-14500",
        "98765 43",
        "98765-43",
        "parrots",
        "teapot",
    ):
        assert files_holding(home, trace) == []
    assert customers.pack("parcel left next door").included


def test_the_certificate_verifies_counts_everything_and_names_no_one(sieve, agent):
    memories = [
        {"text": f"Order {n} of {NAME}", "kind": "record", "person": "c-1"} for n in range(260)
    ]
    sieve.ingest({"session_id": "orders", "task": "", "events": [], "memories": memories})
    agent("helpdesk").pack(NAME)

    result = sieve.erase(NAME, person="c-1")

    certificate = result.certificate
    assert (certificate["verdict"], certificate["removed"]) == ("verified", 260)
    assert certificate["agents_handed"] == ["helpdesk"]
    assert Sieve.verify(certificate, sieve.public_key(), result.receipt).valid
    assert not any(part in json.dumps(certificate) for part in ("Imran", "Vadodaria", '"c-1"'))
    assert all_texts(sieve) == set()


def test_record_mode_is_incomplete_says_where_and_person_mode_then_finishes(customers):
    first = customers.erase(NAME, person="c-1", mode="record")
    assert (first.verdict, first.certificate["verdict"]) == ("incomplete", "incomplete")
    assert all_texts(customers) == {*MENTIONS, *BYSTANDERS}
    left = {p.id for p in first.remaining if p.field == "memories.text"}
    assert {customers.memory(memory_id).text for memory_id in left} == set(MENTIONS)

    assert customers.erase(NAME).verdict == "verified"
    assert all_texts(customers) == {*MENTIONS.values(), *BYSTANDERS}


def test_a_dry_run_and_an_audit_change_nothing(customers):
    before = customers.memories()
    plan = customers.erase(NAME, person="c-1", dry_run=True)
    audit = customers.audit_person(NAME, person="c-1")
    assert (plan.removed, plan.redacted, plan.certificate) == (3, len(MENTIONS), None)
    assert (audit.verdict, audit.after.leaks) == ("incomplete", 15)
    assert customers.memories() == before

    customers.erase(NAME, person="c-1")
    assert customers.audit_person(NAME).verdict == "verified"


def test_erasing_someone_unknown_certifies_nothing(sieve):
    result = sieve.erase(NAME, person="c-1")
    assert (result.verdict, result.certificate) == ("nothing_found", None)
    assert sieve.certificates().certificates == []


def test_only_an_admin_erases(agent):
    bot = agent("bot")
    for attempt in (bot.erase, bot.audit_person, bot.lift_suppression):
        with pytest.raises(ForbiddenError):
            attempt(NAME)


def test_every_kind_of_field_is_reached(sieve, home, agent):
    writer = agent("imran.vadodaria")
    lessons = [f"Call {NAME} before a delivery{end}" for end in (", or it fails.", " so it works.")]
    for text in lessons:
        writer.remember(text, kind="lesson", subject=f"Deliveries to {NAME}", evidence=[OWN[0]])
    writer.improve()
    memory = record(writer, "The kettle is blue", scope="imran-vadodaria")
    writer.feedback(memory, "helped", note=f"{NAME} said so")
    writer.forget(record(writer, "A slip"), reason=f"{NAME} asked")
    session = conversation("call-imran-vadodaria") | {"agent": NAME, "repo": {"name": NAME}}
    writer.ingest(session, records=True)
    assert writer.pack("kettle", scope="imran-vadodaria").included == [memory]

    result = sieve.erase(NAME, identifiers=["imran.v@post.example"])

    assert (result.verdict, result.remaining) == ("verified", [])
    assert files_holding(home, "vadodaria") == []
    scope = sieve.memory(memory).scope
    assert sieve.pack("What colour is the teakettle?", scope=scope).included == [memory]
    assert len(sieve.timeline(sieve.sessions().sessions[0].session_id).memories) == 3


@pytest.mark.parametrize("decision", ["confirm", "dismiss"])
def test_a_mention_that_could_be_someone_else_waits_for_a_person(customers, decision):
    doubtful = record(customers, "Ask Imran about the invoice.")
    first = customers.erase(NAME, person="c-1")
    assert (first.verdict, first.ambiguous) == ("needs_review", [doubtful])
    assert "Ask Imran" in first.review[0].excerpt

    second = customers.erase(NAME, person="c-1", **{decision: [doubtful]})

    assert second.verdict == "verified"
    assert ("Imran" in customers.memory(doubtful).text) is (decision == "dismiss")


def test_a_doubtful_mention_does_not_excuse_a_certain_one_beside_it(sieve):
    record(sieve, OWN[0], "c-1")
    both = record(sieve, f"We met {NAME} and Imran Qureshi on Monday. Later Imran left.", "c-2")
    assert sieve.erase(NAME, person="c-1", mode="record", dismiss=[both]).verdict == "incomplete"


def test_what_a_record_erasure_learned_is_suppressed_by_the_person_erasure_after_it(sieve):
    record(sieve, OWN[0], "c-1")
    record(sieve, "A note", subject="Vadodaria")
    sieve.erase(NAME, person="c-1", mode="record")
    sieve.erase(NAME)
    assert sieve.remember("Mail imran.v@post.example").verdict.text == "Mail [erased]"
    with pytest.raises(ErasedPersonError):
        sieve.remember("Likes tea", person=NAME)
    assert sieve.remember("Priya joined", subject="Vadodaria").verdict.subject == "Vadodaria"


def test_another_tenants_data_neither_spoils_the_verdict_nor_shows_in_it(customers, agent):
    other = agent("boss", "admin", namespace="other")
    theirs = record(other, OWN[0], "c-1")
    result = customers.erase(NAME, person="c-1")
    assert result.verdict == "verified"
    assert theirs not in result.model_dump_json()
    assert served(other) == {OWN[0]}
    assert other.remember(f"{NAME} called").verdict.text == f"{NAME} called"


def test_later_writes_and_a_renamed_reimport_are_redacted_until_that_is_lifted(customers, home):
    customers.ingest(conversation(), records=True)
    customers.erase(NAME, person="c-1")

    same = customers.ingest(conversation(), records=True)
    renamed = customers.ingest(conversation("copy of imran_vadodaria"), scope="new", records=True)
    later = customers.remember(f"{NAME} rang from 098765 43210 about Imran Qureshi", subject=NAME)
    with pytest.raises(ErasedPersonError):
        record(customers, "Keeps three parrots now.", "c-1")

    assert same.memories_created == 0
    assert renamed.redacted > 0
    assert later.verdict.text == "[erased] rang from [erased] about Imran Qureshi"
    assert [files_holding(home, trace) for trace in ("vadodaria", "teapot", "parrots")] == [[]] * 3

    customers.lift_suppression(NAME)
    assert NAME in customers.remember(f"{NAME} signed up again").verdict.text
    with pytest.raises(NotFoundError):
        customers.lift_suppression(NAME)


def test_no_kind_of_import_brings_back_their_records_or_a_file_named_after_them(
    customers, home, tmp_path
):
    files = {
        "imran-vadodaria.csv": f"person,name,pets\nc-1,{NAME},parrots\nc-9,Noor Haddad,cats\n",
        "imran_vadodaria/CLAUDE.md": f"- Ask {NAME} before deploying.\n",
        "imran.vadodaria.json": json.dumps({"owner": f"{NAME} owns this", "_agent_only": {}}),
        "session.json": json.dumps(conversation("imran-vadodaria") | {"agent": NAME}),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    paths = [tmp_path / name for name in (*files, "export.jsonl")]
    customers.import_paths(*paths[:-1])
    paths[-1].write_text("\n".join(customers.export()) + "\n", encoding="utf-8")
    assert customers.erase(NAME, person="c-1").verdict == "verified"

    for scope in (None, "elsewhere"):
        result = customers.import_paths(*paths, scope=scope)
        assert (result.problems, result.redacted > 0) == ([], True)

    assert [files_holding(home, trace) for trace in ("vadodaria", "parrots", "teapot")] == [[]] * 3


def test_a_write_that_an_erasure_overtakes_is_refused(customers, loaded, monkeypatch):
    embed = loaded.embedder.embed

    def erase_meanwhile(texts):
        monkeypatch.setattr(loaded.embedder, "embed", embed)
        customers.erase(NAME, person="c-1")
        return embed(texts)

    monkeypatch.setattr(loaded.embedder, "embed", erase_meanwhile)
    with pytest.raises(ConflictError, match="erased"):
        customers.remember(f"{NAME} rang")


def test_a_reason_that_an_erasure_overtakes_is_refused(customers, monkeypatch):
    memory_id, store = customers.remember("Lunch is at noon.").memory_id, customers._firewall.store
    write = store.write

    def erase_first(namespace):
        monkeypatch.setattr(store, "write", write)
        customers.erase(NAME, person="c-1")
        return write(namespace)

    monkeypatch.setattr(store, "write", erase_first)
    with pytest.raises(ConflictError, match="erased"):
        customers.forget(memory_id, reason=f"{NAME} asked")


@pytest.mark.parametrize(("step", "is_undone"), [("carry_out", True), ("audit_case", False)])
def test_a_crash_leaves_it_undone_or_resumable(customers, monkeypatch, step, is_undone):
    real = getattr(erase_module, step)

    def crash(*arguments, **options):
        real(*arguments, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(erase_module, step, crash)
        with pytest.raises(KeyboardInterrupt):
            customers.erase(NAME, person="c-1")
    assert (OWN[0] in all_texts(customers)) is is_undone

    certificate = customers.erase(NAME, person="c-1").certificate

    assert (certificate["verdict"], certificate["removed"]) == ("verified", 3)
    assert certificate["before"] == {"probes": 15, "leaks": 15}


spellings = st.builds(
    lambda order, case, gap: case(gap.join(order)),
    st.sampled_from([("Imran", "Vadodaria"), ("Vadodaria,", "Imran"), ("Ímran", "Vadodária")]),
    st.sampled_from([str, str.upper, str.lower]),
    st.sampled_from([" ", "  ", "\n", "\u00a0"]),
)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(spellings, min_size=1, max_size=3), st.uuids())
def test_under_any_spelling_nothing_remains_and_bystanders_are_unchanged(
    sieve, home, names, tenant
):
    with Sieve.open(home, namespace=tenant.hex) as own:
        for text in (*BYSTANDERS, *(f"The parcel of {name} is late." for name in names)):
            record(own, text)
        assert own.erase(NAME).verdict == "verified"
        assert all_texts(own) == {*BYSTANDERS, "The parcel of [erased] is late."}


def test_the_command_asks_first_and_its_certificate_verifies_offline(customers, cli, tmp_path):
    refused = cli("erase", NAME, "--person", "c-1", status=2)
    assert "3 to delete" in refused.stderr
    assert OWN[0] in all_texts(customers)

    result = json.loads(cli("erase", NAME, "--person", "c-1", "--json", stdin="y\n").stdout)

    (tmp_path / "certificate.json").write_text(json.dumps(result["certificate"]))
    (tmp_path / "key.pem").write_text(customers.public_key())
    cli("verify", "certificate.json", "--public-key", "key.pem")


def test_the_route_replies_in_the_contracts_shape(customers, server):
    http = server.client(server.key("officer", "admin"))
    reply = http.post("/erase", json={"name": NAME, "person": "c-1"}).json()
    assert reply.keys() >= {"verdict", "removed", "redacted", "before", "after", "ambiguous"}
    checked = server.client().post(
        "/certificates/verify", json={"certificate": reply["certificate"]}
    )
    assert checked.json() == {"valid": True, "failed": []}


@pytest.mark.parametrize("modes", [["person"], ["record", "person"]])
@pytest.mark.parametrize("order", ["ORD-002750", "2750"])
def test_a_customer_with_the_number_of_their_order_is_left_alone(sieve, order, modes):
    record(sieve, f"{NAME} returned a teapot in order {order}.", "imran")
    record(sieve, "The courier lost order #2750 on Monday.")
    bystander = "Noor Haddad, customer 2750, opened ticket #2750 and paid $2750."
    other = record(sieve, bystander, "customer-2750")
    results = [sieve.erase(NAME, person="imran", mode=mode) for mode in modes]
    assert results[-1].verdict == "verified"
    assert all_texts(sieve) == {"The courier lost order [erased] on Monday.", bystander}
    assert sieve.memory(other).person == "customer-2750"
    record(sieve, "Customer 2750 moved house.")
    assert "Customer 2750 moved house." in all_texts(sieve)

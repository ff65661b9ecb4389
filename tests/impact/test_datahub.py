"""The real SDK, against a stand-in for the server."""

import json

import pytest
from impact.samples import aspect, effects, lineage, owned, schema, urn, write
from impact.stand_in import serving
from support import PLANTED, fake_token

from memsieve import ConflictError, MemsieveError, NotFoundError, Sieve

ORDERS = urn("orders")
CONSUMERS = [f"use{number:02}" for number in range(20)]
RECORDS = [
    schema(ORDERS, "amount", "day"),
    aspect(ORDERS, "globalTags", {"tags": [{"tag": "urn:li:tag:t1"}]}),
    aspect("urn:li:tag:t1", "tagProperties", {"name": "PII"}),
    *owned(urn("use00"), "io", "Ines Ode", "io@shop.example"),
    *(lineage(urn(name), ORDERS, total="AMOUNT") for name in CONSUMERS),
    lineage(urn("calendar"), ORDERS, day="day"),
]


@pytest.fixture
def hub(monkeypatch):
    with serving(RECORDS, fake_token()) as stand_in:
        monkeypatch.setenv("MEMSIEVE_DATAHUB_URL", stand_in.url)
        monkeypatch.setenv("MEMSIEVE_DATAHUB_TOKEN", stand_in.token)
        yield stand_in


@pytest.fixture
def live(hub, sieve, home):
    with Sieve.open(home) as opened:
        yield opened


def documents(hub):
    return {u: own["documentInfo"] for u, own in hub.aspects.items() if "documentInfo" in own}


def test_twenty_consumers_over_several_pages_are_twenty(live, hub):
    hub.incidents += ["Orders arrived late", PLANTED]
    run = live.impact("orders", "Amount", "drop")
    assert effects(run) == dict.fromkeys(CONSUMERS, "depends")
    assert run.affected[0].owners == ["Ines Ode <io@shop.example>"]
    assert "governance_review" in run.risk_factors
    assert [each.text for each in run.prior_incidents] == ["Orders arrived late"]
    assert (run.warnings, hub.writes) == ([], 0)
    assert live.assets("use", limit=5).total == 20


def test_lineage_that_stops_short_is_an_error_and_not_a_smaller_count(live, hub):
    hub.withheld = 1
    with pytest.raises(MemsieveError, match=r"counts 22 .* listed 21"):
        live.impact(ORDERS, "amount", "drop")


def test_lineage_that_the_server_calls_partial_is_an_error_and_an_old_server_still_works(live, hub):
    hub.is_partial = True
    with pytest.raises(MemsieveError, match="only part of the lineage"):
        live.impact(ORDERS, "amount", "drop")
    hub.is_partial = None
    assert live.impact(ORDERS, "day", "drop").affected_count == 1


@pytest.mark.embedded
def test_every_incident_is_read_and_one_on_the_column_comes_first(live, hub):
    hub.incidents += [*(f"Late load {number}" for number in range(24)), "Negative amount"]
    run = live.impact(ORDERS, "amount", "drop")
    assert (len(run.prior_incidents), run.prior_incidents[0].text) == (25, "Negative amount")
    # An open-source server does not say where its pages are.
    assert live.approve_impact(run.run_id).document_url == next(iter(documents(hub)))


def test_approval_writes_one_document_without_people_and_a_failed_write_is_retried(live, hub):
    run_id = live.impact(ORDERS, "amount", "drop").run_id
    hub.failing["/aspects"], hub.base_url = 403, "https://datahub.example"
    failed = live.approve_impact(run_id)
    assert (failed.status, failed.document_url) == ("approved", None)
    assert "403" in failed.warnings[-1]
    hub.failing.clear()
    done = live.approve_impact(run_id)
    ((key, document),) = documents(hub).items()
    assert (done.memory_id, done.document_url) == (
        failed.memory_id,
        f"https://datahub.example/document/{key}",
    )
    assert len(document["relatedAssets"]) == 21
    assert "Ines" not in json.dumps(document)
    assert (live.approve_impact(run_id), hub.writes) == (done, 1)
    recalled = live.impact(ORDERS, "day", "drop").prior_incidents
    assert [each.memory_id for each in recalled] == [done.memory_id]


def test_a_run_is_refused_once_datahub_has_changed(live, hub):
    run_id = live.impact(ORDERS, "amount", "drop").run_id
    hub.put(lineage(urn("newcomer"), ORDERS, total="amount"))
    with pytest.raises(ConflictError, match="outdated"):
        live.approve_impact(run_id)
    assert (live.impact_run(run_id).status, hub.writes) == ("outdated", 0)


def test_a_refused_token_is_not_taken_for_a_missing_asset(live, hub):
    with pytest.raises(NotFoundError):
        live.impact(urn("nothing"), "amount", "drop")
    hub.token = "another"
    with pytest.raises(MemsieveError, match=r"401.*token") as refused:
        live.impact(ORDERS, "amount", "drop")
    assert fake_token() not in str(refused.value)
    assert [(step.name, step.passed) for step in live.check_datahub().steps] == [("connect", False)]


def test_another_namespace_does_not_see_it(live, home):
    with Sieve.open(home, namespace="other") as other, pytest.raises(NotFoundError):
        other.impact(ORDERS, "amount", "drop")


def test_the_self_test_tries_every_call_and_writes_only_when_asked(live, hub):
    assert (live.check_datahub().passed, hub.writes) == (True, 0)
    checks = [live.check_datahub("orders", write=True) for _ in range(2)]
    assert [(check.passed, len(check.steps)) for check in checks] == [(True, 7)] * 2
    assert len(documents(hub)) == 1


@pytest.mark.parametrize(
    ("column", "expected"), [("amount", {*CONSUMERS, "summary", "board"}), ("day", {"calendar"})]
)
def test_several_hops_give_the_same_answers_live_as_from_a_file(
    sieve, live, hub, tmp_path, column, expected
):
    further = [
        lineage(urn("summary"), urn("use03"), net="TOTAL"),
        lineage(urn("board"), urn("summary"), headline="net"),
        lineage(urn("aside"), urn("use03"), note="remark"),
    ]
    for record in further:
        hub.put(record)
    file = write(tmp_path / "records.json", RECORDS + further)
    from_file = sieve.impact(ORDERS, column, "drop", catalog=file)
    assert effects(live.impact(ORDERS, column, "drop")) == effects(from_file)
    assert effects(from_file).keys() == expected


def test_the_showcase_gives_the_same_answers_live_as_from_its_files(live, hub, shared_data):
    folder = shared_data / "catalog"
    for record in json.loads((folder / "datahub/showcase-ecommerce/02-data.json").read_bytes()):
        hub.put(record)
    expected = json.loads((folder / "expected/showcase_order_details.json").read_bytes())
    for column in ("discount_amount", "order_id"):
        run = live.impact(expected["source"], column, "drop")
        assert {each.asset for each in run.affected} == expected["columns"][column].keys()

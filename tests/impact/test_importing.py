import json

import pytest
from impact.samples import (
    ORDERS,
    SHOP,
    aspect,
    dbt,
    effects,
    field,
    lineage,
    owned,
    schema,
    urn,
    write,
)
from support import fake_token, files_holding

from memsieve import ForbiddenError, InvalidInputError, NotFoundError, Sieve


def event(job, inputs, outputs, time="2026-01-01T00:00:00Z", run="1"):
    return {
        "eventTime": time,
        "run": {"runId": run},
        "job": {"namespace": "etl", "name": job},
        "inputs": inputs,
        "outputs": outputs,
    }


def dataset(name, *columns, **facets):
    fields = [{"name": column, "type": "int"} for column in columns]
    return {"namespace": "pg://db", "name": name, "facets": {"schema": {"fields": fields}} | facets}


def source(name, column):
    return {"namespace": "pg://db", "name": name, "field": column}


def test_of_ten_models_downstream_only_the_one_that_uses_the_column_is_reported(sieve, tmp_path):
    models = {f"m{number}": "select order_id from db.main.orders" for number in range(9)}
    models["user"] = "select order_id from db.main.orders where discount_amount > 0"
    sieve.import_catalog(dbt(tmp_path, models))
    assert effects(sieve.impact("orders", "discount_amount", "drop")) == {"user": "breaks"}


def test_a_manifest_without_compiled_sql_gives_unknown_and_says_how_to_fix_it(sieve, tmp_path):
    dbt(tmp_path, extra={name: {"compiled_code": None} for name in SHOP})
    assert "dbt compile" in sieve.import_catalog(tmp_path).warnings[0]
    run = sieve.impact("orders", "amount", "drop")
    assert effects(run) == dict.fromkeys(SHOP, "unknown")
    assert run.severity == "P1"
    assert "dbt compile" in run.warnings[0]


def test_without_catalog_json_it_says_what_is_lost_and_never_calls_a_typo_safe(sieve, tmp_path):
    imported = sieve.import_catalog(dbt(tmp_path, catalog=False))
    assert "no catalog.json" in imported.warnings[0]
    assert effects(sieve.impact("orders", "amount", "drop"))["revenue"] == "breaks"
    assert "not among them" in sieve.impact("orders", "amuont", "drop").evidence[0]


def test_a_chart_that_lists_the_column_is_affected_even_with_no_platform(sieve, tmp_path):
    def chart(name, column):
        fields = [{"schemaFieldUrn": field(urn("orders"), column)}]
        return aspect(f"urn:li:chart:{name}", "inputFields", {"fields": fields})

    records = [schema(urn("orders"), "a", "b"), chart("sales", "A"), chart("other", "b")]
    sieve.import_catalog(write(tmp_path / "mcps.json", records))
    run = sieve.impact("orders", "a", "drop")
    assert [(a.name, a.effect, a.platform) for a in run.affected] == [("sales", "depends", None)]
    assert "reporting_disruption" in run.risk_factors


def test_every_form_of_datahub_record_is_read(sieve, tmp_path):
    orders, job = urn("orders"), "urn:li:dataJob:(urn:li:dataFlow:(spark,f,PROD),j)"
    fields = {"fields": [{"fieldPath": "[version=2.0].[type=struct].[type=int].a"}]}
    snapshot = {"urn": orders, "aspects": [{"com.linkedin.schema.SchemaMetadata": fields}]}
    text = lineage(urn("text"), orders, A="a")
    text["aspect"] = {"value": json.dumps(text["aspect"]["json"])}
    edge = {"upstreams": [field(urn("text"), "a")], "downstreams": [field(urn("carried"), "z")]}
    path = f"/fineGrainedLineages/NONE/{field(urn('patched'), 'p')}/NONE/{field(orders, 'a')}"
    records = [
        {"proposedSnapshot": {"com.linkedin.metadata.snapshot.DatasetSnapshot": snapshot}},
        text,
        aspect(
            job,
            "dataJobInputOutput",
            {"outputDatasets": [urn("carried")], "fineGrainedLineages": [edge]},
        ),
        aspect(urn("patched"), "upstreamLineage", [{"op": "add", "path": path}], "PATCH"),
        lineage(urn("coarse"), urn("text")),
        lineage(urn("deleted"), orders, a="a"),
        aspect(urn("deleted"), "status", {"removed": True}),
        aspect("urn:li:chart:(bi,far)", "chartInfo", {"inputs": [{"string": urn("text")}]}),
    ]
    sieve.import_catalog(write(tmp_path / "mcps.json", records))
    run = sieve.impact(orders, "a", "drop")
    assert effects(run) == dict.fromkeys(["text", "carried", "patched"], "depends") | {
        "coarse": "unknown"
    }
    assert [each.name for each in run.also_downstream] == ["far"]


@pytest.mark.embedded
def test_whatever_names_a_dataset_or_a_column_in_datahub_is_reached(sieve, tmp_path):
    rides, feature = urn("rides"), "urn:li:mlFeature:(rides,avg_tip)"
    model = "urn:li:mlModel:(urn:li:dataPlatform:mlflow,fares,PROD)"
    job = "urn:li:dataJob:(urn:li:dataFlow:(spark,f,PROD),export)"

    def check(name, path):
        info = {"entity": rides, "fieldValuesAssertion": {"field": {"path": path}}}
        return aspect(f"urn:li:assertion:{name}", "assertionInfo", {"fieldAssertion": info})

    keys = {"foreignKeys": [{"foreignDataset": rides, "foreignFields": [field(rides, "tip")]}]}
    records = [
        schema(rides, "tip", "id"),
        aspect(feature, "mlFeatureProperties", {"sources": [rides]}),
        aspect(model, "mlModelProperties", {"mlFeatures": [feature]}),
        *(check("on_tip", "tip"), check("on_id", "id")),
        aspect(urn("child"), "schemaMetadata", keys),
        aspect(urn("twin"), "siblings", {"siblings": [rides]}),
        aspect(job, "dataJobInputOutput", {"inputDatasetFields": [field(rides, "tip")]}),
        aspect("urn:li:dashboard:(bi,inner)", "dashboardInfo", {"datasets": [rides]}),
        aspect(
            "urn:li:dashboard:(bi,outer)",
            "dashboardInfo",
            {"dashboards": [{"destinationUrn": "urn:li:dashboard:(bi,inner)"}]},
        ),
        aspect("urn:li:invention:new", "inventionInfo", {"deep": [{"reads": rides}]}),
        aspect("urn:li:dataProduct:p", "dataProductProperties", {"assets": [rides]}),
    ]
    sieve.import_catalog(write(tmp_path / "mcps.json", records))
    run = sieve.impact("rides", "tip", "drop")
    assert {a.name: (a.kind, a.effect) for a in run.affected + run.also_downstream} == {
        "rides.avg_tip": ("ml_feature", "unknown"),
        "fares": ("ml_model", "unknown"),
        "on_tip": ("test", "depends"),
        "child": ("dataset", "depends"),
        "twin": ("dataset", "unknown"),
        "export": ("job", "depends"),
        "inner": ("dashboard", "unknown"),
        "outer": ("dashboard", "unknown"),
        "new": ("other", "unknown"),
    }


def test_a_record_that_names_no_aspect_refuses_its_file(sieve, tmp_path):
    records = [schema(urn("a"), "x"), schema(urn("b"), "x") | {"aspectName": None}]
    with pytest.raises(InvalidInputError, match=r"record 2: .*aspectName"):
        sieve.import_catalog(write(tmp_path / "mcps.json", records))
    assert sieve.assets().total == 0


def test_lineage_that_runs_in_a_circle_ends(sieve, tmp_path):
    a, b, c = urn("a"), urn("b"), urn("c")
    records = [schema(a, "x"), lineage(b, a, x="x"), lineage(c, b), lineage(a, c)]
    sieve.import_catalog(write(tmp_path / "mcps.json", records))
    assert effects(sieve.impact(a, "x", "drop")) == {"b": "depends", "c": "unknown"}


def test_openlineage_counts_filters_joins_a_runs_events_and_goes_by_the_last_run(sieve, tmp_path):
    def made(filtered_by):
        fields = {"n": {"inputFields": [source("orders", "a")]}}
        facet = {"fields": fields, "dataset": [source("orders", filtered_by)]}
        return [dataset("report", "n", columnLineage=facet)]

    orders = [dataset("orders", "a", "b", "c")]
    events = [
        event("load", orders, made("b"), "2026-02-01T00:00:00Z", run="2"),
        event("load", orders, made("c")),
        event("copy", orders, []),
        event("copy", [], [dataset("copied", "a")]),
    ]
    (tmp_path / "events.jsonl").write_text("\r\n".join(map(json.dumps, events)), encoding="utf-16")
    sieve.import_catalog(tmp_path / "events.jsonl")
    assert effects(sieve.impact("pg://db/orders", "b", "drop")) == {
        "report": "depends",
        "copied": "unknown",
    }
    assert effects(sieve.impact("orders", "c", "drop")) == {"copied": "unknown"}


def test_importing_again_replaces_what_that_source_said_and_nothing_else(sieve, tmp_path):
    sieve.import_catalog(dbt(tmp_path / "one"), write(tmp_path / "m.json", [schema(urn("x"), "a")]))
    assert not sieve.import_catalog(dbt(tmp_path / "elsewhere")).changed
    sieve.import_catalog(dbt(tmp_path / "two", {"stg_orders": SHOP["stg_orders"]}))
    assert {each.name for each in sieve.assets().assets} == {"raw.orders", "stg_orders", "x"}
    assert effects(sieve.impact("orders", "amount", "drop")) == {"stg_orders": "loses_column"}


def test_a_later_file_overrules_only_the_aspects_that_it_has(sieve, tmp_path):
    first = [schema(urn("x"), "a", "b"), *owned(urn("x"), "io", "Ines Ode", "io@shop.example")]
    sieve.import_catalog(write(tmp_path / "first.json", first))
    sieve.import_catalog(write(tmp_path / "second.json", [schema(urn("x"), "a")]))
    asset = sieve.asset("x")
    assert [column.name for column in asset.columns] == ["a"]
    assert asset.owners == ["Ines Ode <io@shop.example>"]


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("manifest.json", lambda text: text[:-20], "cut short"),
        ("catalog.json", lambda text: text[:-20], "catalog.json"),
        ("manifest.json", lambda text: text.replace("v12", "v3"), "v3 manifest"),
        ("manifest.json", lambda text: text.replace('"name": "revenue"', '"name": []'), "`name`"),
        ("manifest.json", lambda _: "", "empty"),
        ("manifest.json", lambda _: "[" * 100_000, "nested"),
        ("manifest.json", lambda _: "[1, 2]", "manifest"),
    ],
)
def test_a_refused_file_names_the_cause_and_changes_nothing(sieve, tmp_path, name, spoil, cause):
    sieve.import_catalog(dbt(tmp_path / "target"))
    run, path = sieve.impact("orders", "amount", "drop"), tmp_path / "target" / name
    path.write_text(spoil(path.read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(InvalidInputError, match=cause):
        sieve.import_catalog(tmp_path / "target")
    assert sieve.impact_run(run.run_id).status == "awaiting_approval"


def test_names_are_matched_in_any_case_with_suggestions_and_by_environment(sieve, tmp_path):
    records = [schema(urn("orders"), "Amount"), schema(urn("orders", "DEV"), "draft")]
    records += [schema(urn("eu.items"), "a"), schema(urn("us.items"), "a")]
    sieve.import_catalog(write(tmp_path / "mcps.json", records))
    assert sieve.impact("ORDERS", "amount", "DROP").column == "Amount"
    assert sieve.impact("shop.orders", "draft", "drop", environment="dev").asset == urn(
        "orders", "DEV"
    )
    assert sieve.impact("eu.items", "new", "add").severity == "P3"
    for error, message, arguments, options in [
        (NotFoundError, "did you mean orders", ("ordres", "amount", "drop"), {}),
        (NotFoundError, "did you mean Amount", ("orders", "amont", "drop"), {}),
        (NotFoundError, "not in QA", (urn("orders"), "amount", "drop"), {"environment": "QA"}),
        (InvalidInputError, "eu.items.*us.items", ("items", "a", "drop"), {}),
        (InvalidInputError, "already has", ("orders", "AMOUNT", "add"), {}),
        (InvalidInputError, "already has", ("orders", "amount", "rename"), {"new_name": "Amount"}),
        (InvalidInputError, "change", ("orders", "amount", "delete"), {}),
    ]:
        with pytest.raises(error, match=message):
            sieve.impact(*arguments, **options)


def test_no_secret_in_a_catalog_is_stored(sieve, home, tmp_path):
    token, password = fake_token(), "hunter" + "2x9Qz"
    extra = {
        "orders": {"description": f"Loaded with {token}", "tags": [token], "meta": {"owner": token}}
    }
    models = {"m": f"select '{token}' as k, (( from db.main.orders"}
    logged_in = dataset("t", "a") | {"namespace": f"postgres://etl:{password}@db"}
    events = write(tmp_path / "e.json", event("j", [], [logged_in]))
    result = sieve.import_catalog(
        dbt(tmp_path / "p", models, {"orders": [token]}, extra=extra), events
    )
    assert sieve.asset("postgres://db/t").columns
    assert token not in result.model_dump_json()
    assert files_holding(home, token) == files_holding(home, password) == []


def test_a_catalog_stays_in_its_namespace_and_only_the_local_admin_reads_files(
    sieve, home, agent, tmp_path
):
    sieve.import_catalog(dbt(tmp_path / "p"))
    run = sieve.impact("orders", ORDERS[0], "drop")
    with Sieve.open(home, namespace="other") as other:
        assert other.assets().total == len(other.impact_runs().runs) == 0
        for call in (other.impact_run, other.approve_impact, other.reject_impact):
            with pytest.raises(NotFoundError):
                call(run.run_id)
    remote = agent("boss", "admin")
    with pytest.raises(ForbiddenError):
        remote.import_catalog(tmp_path / "p")
    with pytest.raises(ForbiddenError):
        remote.impact("orders", "day", "drop", catalog=tmp_path / "p")


def test_three_formats_load_together_and_each_gives_its_own_answers(sieve, tmp_path):
    records = [
        schema(urn("sales"), "price", "day"),
        lineage(urn("takings"), urn("sales"), total="price"),
        lineage(urn("board"), urn("takings"), headline="total"),
        lineage(urn("calendar"), urn("sales"), day="day"),
    ]
    fed = {"fields": {"kilos": {"inputFields": [source("parcels", "grams")]}}}
    loads = dataset("loads", "kilos", columnLineage=fed)
    write(tmp_path / "hub/records.json", records)
    write(tmp_path / "runs/1.json", event("weigh", [dataset("parcels", "grams", "id")], [loads]))
    folders = [dbt(tmp_path / "dbt"), tmp_path / "hub", tmp_path / "runs"]
    assert sieve.import_catalog(*folders).problems == []

    def dropping(asset, column):
        return effects(sieve.impact(asset, column, "drop"))

    in_dbt = {"stg_orders": "loses_column", "revenue": "breaks", "yearly": "blocked"}
    assert dropping("orders", "amount") == in_dbt
    assert dropping(urn("sales"), "price") == {"takings": "depends", "board": "depends"}
    assert dropping("parcels", "grams") == {"loads": "depends"}
    assert dropping("parcels", "id") == {}


def test_the_third_party_samples_load_and_give_the_known_answers(sieve, shared_data):
    folder = shared_data / "catalog"
    projects = [
        folder / "dbt" / name for name in ("fivetran_github_v12_postgres", "jaffle_shop_v9_duckdb")
    ]
    assert (
        sieve.import_catalog(*projects, folder / "datahub", folder / "openlineage").problems == []
    )
    showcase = json.loads((folder / "expected" / "showcase_order_details.json").read_bytes())
    for column in ("discount_amount", "order_id"):
        run = sieve.impact(showcase["source"], column, "drop")
        assert {each.asset for each in run.affected} == showcase["columns"][column].keys()
    known = json.loads((folder / "expected" / f"{projects[0].name}.json").read_bytes())
    model = "model.github.stg_github__issue"
    for column, expected in known["drop_column"][model].items():
        found = [a for a in sieve.impact(model, column, "drop").affected if a.kind != "test"]
        assert {a.asset: a.effect for a in found} == {m: e for e in expected for m in expected[e]}

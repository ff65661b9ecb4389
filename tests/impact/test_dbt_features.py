"""What dbt needs of `t.c` outside a query. benchmarks/dbt_build.py has dbt itself judge these."""

import pytest
from impact.samples import dbt, effects
from support import fake_token, files_holding

pytestmark = pytest.mark.embedded

SOURCE, MODEL = "source.shop.raw.t", "model.shop.m"
STAR = {"m": "select * from db.main.t", "reader": "select c from db.main.m"}
TABLE = {"materialized": "table"}
INCREMENTAL = {"materialized": "incremental"}
SYNCED = INCREMENTAL | {"on_schema_change": "sync_all_columns"}
CONTRACT = {
    "config": TABLE | {"contract": {"enforced": True}},
    "columns": {name: {"data_type": "integer"} for name in ("id", "c")},
}
SETTINGS = {
    "breaks": [
        ("snowflake", TABLE | {"cluster_by": ["to_date(c)"]}),
        ("snowflake", SYNCED | {"overwrite_columns": ["c"]}),
        ("snowflake", {"materialized": "dynamic_table", "immutable_where": "c < 3"}),
        ("athena", TABLE | {"partitioned_by": ["bucket(c, 5)"]}),
        ("athena", SYNCED | {"update_condition": "target.c > 1"}),
        ("clickhouse", TABLE | {"order_by": "(id, c)"}),
        ("databricks", TABLE | {"row_filter": {"function": "f", "columns": ["c"]}}),
        ("databricks", SYNCED | {"matched_condition": "s.c > t.c"}),
        ("sqlserver", TABLE | {"indexes": [{"columns": ["id"], "included_columns": ["c"]}]}),
        ("bigquery", SYNCED | {"incremental_predicates": ["DBT_INTERNAL_DEST.c > 0"]}),
        ("duckdb", SYNCED | {"incremental_strategy": "microbatch", "event_time": "c"}),
        ("postgres", SYNCED | {"merge_update_columns": ["c"]}),
        ("postgres", SYNCED | {"unique_key": ["id", "c"]}),
        ("postgres", INCREMENTAL),
        ("postgres", INCREMENTAL | {"on_schema_change": "fail"}),
    ],
    "depends": [
        ("postgres", TABLE | {"event_time": "c"}),
        ("postgres", INCREMENTAL | {"on_schema_change": "append_new_columns", "unique_key": "c"}),
        ("duckdb", SYNCED | {"indexes": [{"columns": ["id"]}]}),
    ],
    "unknown": [
        ("snowflake", TABLE | {"row_access_policy": "p on (c)"}),
        ("trino", TABLE | {"properties": {"partitioning": "ARRAY['day(c)']"}}),
        ("newcomer", TABLE | {"cluster_by": "c"}),
        ("postgres", TABLE | {"a_later_option": {"by": ["c"]}}),
        ("postgres", TABLE | {"post-hook": [{"sql": "{{ mask(this, 'c') }}"}]}),
        ("postgres", {"materialized": "our_own"}),
    ],
    "loses_column": [
        ("postgres", SYNCED),
        ("postgres", INCREMENTAL | {"full_refresh": True}),
        ("postgres", TABLE | {"unique_key": "c", "tags": ["c"], "post-hook": "analyze {{ this }}"}),
    ],
}


@pytest.fixture
def ask(sieve, tmp_path):
    def run(models, change="drop", asset="t", column="c", new_type=None, **project):
        folder = dbt(tmp_path / "target", models, {"t": ["id", "c"]}, **project)
        return sieve.impact(asset, column, change, new_type=new_type, catalog=folder)

    return run


def test_a_setting_that_names_the_column_is_p1_whether_it_goes_there_or_upstream(ask):
    models = {"m": STAR["m"]}
    for effect, cases in SETTINGS.items():
        for adapter, config in cases:
            project = {"adapter": adapter, "extra": {"m": {"config": config}}}
            above, own = (ask(models, asset=asset, **project) for asset in ("t", "m"))
            assert effects(above) == {"m": effect}, config
            severities = ("P2", "P3") if effect == "loses_column" else ("P1", "P1")
            assert (above.severity, own.severity) == severities, config


def test_a_model_that_fails_by_its_own_change_is_listed_with_what_follows_its_mending(ask):
    run = ask(STAR, asset="m", extra={"m": {"config": INCREMENTAL}})
    assert [(a.name, a.effect, a.hops) for a in run.affected] == [
        ("m", "breaks", 0),
        ("reader", "breaks", 1),
    ]
    assert "--full-refresh" in run.actions[1].action


@pytest.mark.parametrize(
    "keeper",
    [
        {"resource_type": "snapshot", "config": {"unique_key": "id"}},
        {"config": INCREMENTAL | {"on_schema_change": "append_new_columns"}},
    ],
)
def test_the_reader_of_a_table_that_keeps_the_column_runs_on_old_values(ask, keeper):
    run = ask(STAR, extra={"m": keeper})
    assert (effects(run), run.severity) == ({"m": "loses_column", "reader": "depends"}, "P1")


def test_a_contract_refuses_a_new_column_or_type_but_not_a_new_size(ask):
    def under_contract(*change, **options):
        return effects(ask({"m": STAR["m"]}, *change, extra={"m": CONTRACT}, **options))

    assert under_contract("add", column="new") == {"m": "breaks"}
    assert under_contract("modify", new_type="text") == {"m": "breaks"}
    assert under_contract("modify", new_type="int(11)") == {"m": "depends"}


@pytest.mark.parametrize(
    ("sql", "severity"),
    [
        ("select c as d from db.main.t where c is not null group by c order by c", "P2"),
        ("with a as (select c as d from db.main.t) select 1 as n from a where d > 0", "P1"),
        ("select c from db.main.t union all select 1", "P1"),
        ("select c.city from db.main.t", "P1"),
    ],
)
def test_a_new_type_is_p1_where_sql_computes_with_the_column(ask, sql, severity):
    assert ask({"m": sql}, "modify", new_type="text").severity == severity
    assert ask({"m": sql}, "modify", new_type="int(11)").severity == "P2"


def test_a_branch_that_was_not_compiled_is_unknown(ask):
    sql = "select id from db.main.t"
    written = sql + " {% if is_incremental() %} where c > 0 {% endif %}"
    extra = {"m": {"config": SYNCED, "raw_code": written}}
    assert effects(ask({"m": sql}, extra=extra)) == {"m": "unknown"}
    assert effects(ask({"m": sql + " where c > 0"}, extra=extra)) == {"m": "breaks"}


@pytest.mark.parametrize(
    ("written", "compiled", "expected"),
    [
        ("{{ every(source('raw', 't')) }}", '"id", "c"', "loses_column"),
        ("{{ every(source('raw', 't'), ['c']) }}, c", '"id", c', "breaks"),
        ("{{ every(source('raw', 't')) }}, {{ var('v') }} + 1", '"id", "c", c + 1', "breaks"),
        ("{{ every(ref('other')) }}, {{ var('v') }}", "1 as n, c", "breaks"),
        ("{{ fixed(source('raw', 't')) }}", '"id", "c"', "breaks"),
    ],
)
def test_columns_that_a_macro_asks_the_warehouse_for_act_as_a_star(
    ask, written, compiled, expected
):
    bodies = {"every": "{{ names(t) }}", "names": "{{ adapter.get_columns_in_relation(t) }}"}
    run = ask(
        STAR | {"m": f"select {compiled} from db.main.t"},
        extra={"m": {"raw_code": f"select {written} from {{{{ source('raw', 't') }}}}"}},
        macros={name: {"name": name, "macro_sql": sql} for name, sql in bodies.items()},
    )
    assert effects(run) == {
        "m": expected,
        "reader": "blocked" if expected == "breaks" else "breaks",
    }


def test_freshness_a_fixture_and_a_kind_of_node_that_is_new_are_reached(ask):
    fresh = {"loaded_at_field": "c", "freshness": {"warn_after": {"count": 1}}}
    given = [{"input": "source('raw', 't')", "rows": [{"id": 1}, {"C": 2}]}]
    unit = {"name": "unit", "given": given, "depends_on": {"nodes": [MODEL]}}
    run = ask(
        {"m": "select id from db.main.t"},
        extra={"t": fresh},
        unit_tests={"unit_test.shop.m.unit": unit},
        agents={"agent.shop.helper": {"name": "helper", "depends_on": {"nodes": [SOURCE]}}},
    )
    assert effects(run) == {"raw.t": "breaks", "unit": "breaks", "helper": "unknown"}


def test_a_metric_breaks_only_with_a_column_that_it_needs(ask):
    def metric(name, **fields):
        parents = {"nodes": ["semantic_model.shop.m"]}
        return {f"metric.shop.{name}": {"name": name, "depends_on": parents, **fields}}

    own = {"metric_aggregation_params": {"semantic_model": "m"}}
    filtered = {"where_filters": [{"where_sql_template": "{{ Dimension('row__lost') }} = 1"}]}
    run = ask(
        {"m": STAR["m"]},
        semantic_models={"semantic_model.shop.m": {"name": "m", "depends_on": {"nodes": [MODEL]}}},
        metrics=metric("m", type_params=own | {"expr": "c * 2"})
        | metric("other", type_params=own | {"expr": "id"})
        | metric("vague", type_params=own | {"expr": "id"}, filter=filtered),
    )
    assert [(a.name, a.kind, a.effect) for a in run.affected] == [
        ("m", "metric", "breaks"),
        ("m", "model", "loses_column"),
        ("vague", "metric", "unknown"),
    ]
    assert "the postgres metric m takes" in run.actions[1].action


def test_no_word_of_a_setting_or_a_hooks_string_is_stored(sieve, home, tmp_path):
    secret = "hunter" + "2x9qz"
    config = {"key": secret, "post-hook": f"create user u password '{secret}' -- {fake_token()}"}
    sieve.import_catalog(dbt(tmp_path / "p", STAR, catalog=False, extra={"m": {"config": config}}))
    assert files_holding(home, secret) == files_holding(home, fake_token().casefold()) == []


def test_the_jaffle_shops_fixture_and_metrics_are_reached(sieve, shared_data):
    sieve.import_catalog(shared_data / "catalog/dbt/jaffle_shop_v12_snowflake")
    run = sieve.impact("orders", "count_food_items", "drop")
    assert (run.severity, run.affected[0].kind, run.affected[0].effect) == (
        "P1",
        "unit_test",
        "breaks",
    )
    metrics = {a.name for a in sieve.impact("orders", "is_food_order", "drop").affected}
    assert ("food_orders" in metrics, "drink_orders" in metrics) == (True, False)

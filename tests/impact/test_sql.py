"""What dropping `t.c` does to a query, in each dialect, with and without catalog.json."""

import json

import pytest
from impact.samples import dbt

from memsieve.domain.impact import ChangeKind
from memsieve.impact.lineage import Unstored
from memsieve.impact.readers.dbt import read_dbt
from memsieve.impact.readers.documents import Node
from memsieve.impact.trace import trace

TABLES = {"t": ["id", "c", "x"], "u": ["id", "k", "y"]}
ADAPTERS = ["postgres", "snowflake", "bigquery", "duckdb", "redshift", "databricks"]
EVERYWHERE = {
    "breaks": [
        "select c from T",
        "select a.x from T a join U b on a.c = b.k",
        "select x from T join (select k as c from U) b using (c)",
        "select x from T where C > 0",
        "select count(*) as n from T group by c",
        "select id from T group by id having max(c) > 0",
        "select x from T order by c",
        "select sum(x) over (partition by c) as s from T",
        "select x from T qualify row_number() over (order by c) = 1",
        "with a as (select * from T), b as (select * from a) select x from b where c = 1",
        "with a as (select id, c from T) select id from a",
        "select y from U where k in (select c from T)",
        "select y from U where exists (select 1 from T where c = k)",
        "select (select max(y) from U where k = c) as m from T",
        "select x from (select * from T) s where s.c is null",
        "select y from U union all select c from T",
        "select * from U union all select * from T",
        "select *, count(*) as n from T group by 1, 2, 3",
        "select case when c > 0 then 1 end as flag from T",
        "select c + 1 as c from T",
        "select db.main.t.c from T",
        "(select c from T);",
        "with recursive r as (select * from T union all select id, c, x from r) select x from r",
    ],
    "loses_column": [
        "select * from T",
        "select a.*, b.y from T a join U b on a.id = b.id",
        "select * from T join U using (id)",
        "select * from T order by 1, 2",
        "with a as (select * from T) select * from a where x > 0 union all select * from a",
    ],
    None: [
        "select x from T",
        "select count(*) as n from T",
        "with a as (select * from T) select x from a",
        "select x as c from T order by c",
        "select 'c' as label, x /* c */ from T",
        "select y from U where exists (select * from T)",
        "select b.c from T a join (select id, k as c from U) b on a.id = b.id",
        "with t as (select y as c from U) select t.c from t join T o on o.id = 1",
        "select b.* from T a join U b on a.id = b.id",
    ],
}
IN_ONE_DIALECT = [
    ("bigquery", "select * except (c) from T", "breaks"),
    ("bigquery", "select * except (x) from T", "loses_column"),
    ("bigquery", "select * replace (1 as c) from T", "breaks"),
    ("bigquery", "select * replace (c as x) from T", "breaks"),
    ("bigquery", "select e from `db.main.t` a, unnest(a.c) e", "breaks"),
    ("bigquery", "select e from `db`.`main`.`t` a, a.c e", "breaks"),
    ("bigquery", "select c.city from T", "breaks"),
    ("bigquery", "select a.c.* from T a", "breaks"),
    ("bigquery", "select x.c from T", None),
    ("bigquery", "select to_json_string(a) as j from T a", "depends"),
    ("bigquery", "select * from T pivot (sum(x) for c in (1, 2))", "breaks"),
    ("bigquery", "select * from T unpivot (v for n in (c, x))", "breaks"),
    ("bigquery", "declare n int64; select x from T", "unknown"),
    ("snowflake", "select * exclude c from T", "breaks"),
    ("snowflake", "select * rename c as d from T", "breaks"),
    ("snowflake", 'select "C":a.b::int as v from DB.MAIN.T', "breaks"),
    ("snowflake", "select f.value from T, lateral flatten(input => c) f", "breaks"),
    ("snowflake", "select f.value from T, table(flatten(c)) f", "breaks"),
    ("snowflake", "select hash(*) as h from T", "depends"),
    ("snowflake", "select $2 from T", "unknown"),
    ("snowflake", "select identifier('c') from T", "unknown"),
    ("postgres", "select sum(x) over w as s from T window w as (order by c)", "breaks"),
    ("postgres", "select distinct on (c) x from T", "breaks"),
    ("postgres", "select count(*) filter (where c > 0) as n from T", "breaks"),
    ("postgres", "select s.v from T a, lateral (select a.c as v) s", "breaks"),
    ("postgres", "select y from (T a join U b on a.c = b.k)", "breaks"),
    ("postgres", "select p from T a(p, q, r)", "breaks"),
    ("postgres", "select (a).c as v from T a", "breaks"),
    ("postgres", "select v from T, jsonb_array_elements(c) e(v)", "breaks"),
    ("postgres", "with unused as (select c from T) select x from T", "breaks"),
    ("postgres", "select from where T", "unknown"),
    ("duckdb", "with unused as (select c from T) select x from T", None),
    ("duckdb", "from T", "loses_column"),
    ("duckdb", "select * from T union all by name select * from U", "loses_column"),
    ("duckdb", "select list_transform(x, c -> c + 1) as l from T", None),
    ("duckdb", "select columns('c.*') from T", "unknown"),
    ("duckdb", "pivot T on c using sum(x)", "breaks"),
    ("duckdb", "pivot T on id using sum(x)", "loses_column"),
    ("duckdb", "pivot T on id using sum(x) group by x", None),
    ("duckdb", "unpivot T on id, x into name c value v", "loses_column"),
    ("duckdb", "select c.upper() as u from T", "breaks"),
    ("duckdb", "select a.c.lower().trim() as u from T a", "breaks"),
    ("duckdb", "select x as c from T where c > 0", "depends"),
    ("duckdb", "select max(x) as c from T where c > 0", "breaks"),
    ("postgres", "select x as c from T where c > 0", "breaks"),
    ("postgres", "select coalesce(c -> 'a' ->> 'b', x) as j from T", "breaks"),
    ("postgres", "select v from T, jsonb_array_elements(c -> 'items') v", "breaks"),
    ("postgres", "select jsonb_typeof(x -> c) as j from T", "breaks"),
    ("postgres", "select x from T offset (select max(c) from T)", "breaks"),
    ("duckdb", "select json_array_length(c -> '$.items') as n from T", "breaks"),
    ("duckdb", "select list_transform(x, lambda c: c + 1) as l from T", None),
    ("postgres", "select distinct on (c) x as c from T", None),
    ("postgres", "select c, x from T natural join U", "breaks"),
    ("redshift", "select listagg(x) within group (order by c) as l from T", "breaks"),
    ("redshift", "select c + 1 as d, d * 2 as e from T", "breaks"),
    ("databricks", "select e from T lateral view explode(c) v as e", "breaks"),
    ("databricks", "select * except (c) from T", "breaks"),
    ("databricks", "select * from U left semi join T a on a.x = k", None),
    ("databricks", "select * from U left anti join T a on a.c = k", "breaks"),
]


def traced(folder, models, column="c", change=ChangeKind.DROP, new_name=None, **options):
    models = {
        name: sql.replace(" T", " db.main.t")
        .replace("(T", "(db.main.t")
        .replace(" U", " db.main.u")
        for name, sql in models.items()
    }
    dbt(folder, models, TABLES, **options)
    files = (folder / "manifest.json", folder / "catalog.json")
    documents = [Node(json.loads(f.read_bytes()) if f.exists() else None) for f in files]
    lineage = Unstored([read_dbt(*documents, lambda *_: None)])
    found = trace(lineage, "source.shop.raw.t", column, change, new_name)
    return {each.asset.name: each.effect for each in found}


@pytest.mark.parametrize("catalog", [True, False])
@pytest.mark.parametrize("adapter", ADAPTERS)
def test_every_kind_of_reference_is_found_and_nothing_else(tmp_path, adapter, catalog):
    expected = {sql: effect for effect, queries in EVERYWHERE.items() for sql in queries}
    models = {f"m{number}": sql for number, sql in enumerate(expected)}
    found = traced(tmp_path, models, adapter=adapter, catalog=catalog)
    assert {sql: found.get(name) for name, sql in models.items()} == expected


@pytest.mark.parametrize(("adapter", "sql", "effect"), IN_ONE_DIALECT)
def test_each_dialects_own_forms_are_understood(tmp_path, adapter, sql, effect):
    for catalog in (False, True):
        assert traced(tmp_path, {"m": sql}, adapter=adapter, catalog=catalog).get("m") == effect


@pytest.mark.parametrize("catalog", [True, False])
def test_a_lost_column_breaks_the_model_that_names_it_and_blocks_the_rest(tmp_path, catalog):
    models = {
        "a": "select * from T",
        "b": "select c, x from db.main.a",
        "d": "select x from db.main.b",
        "e": "select a.c from db.main.a join db.main.d using (x)",
        "f": "select x from db.main.a",
    }
    expected = {"a": "loses_column", "b": "breaks", "d": "blocked", "e": "blocked"}
    assert traced(tmp_path, models, catalog=catalog) == expected


def test_an_ephemeral_model_and_all_that_inline_it_break_together(tmp_path):
    models = {
        "e": "select c, x from T",
        "m": "with __dbt__cte__e as (select c, x from T) select x from __dbt__cte__e",
        "n": "select x from db.main.m",
    }
    extra = {"e": {"config": {"materialized": "ephemeral"}}}
    assert traced(tmp_path, models, extra=extra) == {"e": "breaks", "m": "breaks", "n": "blocked"}


def test_tests_snapshots_and_exposures_are_reached(tmp_path):
    models = {
        "history": "select * from T",
        "on_c": "select * from T where c is null",
        "on_x": "select * from T where x is null",
        "below": "select x from db.main.history where x is null",
        "board": "db.main.history",
        "other_board": "db.main.t",
    }
    extra = {name: {"resource_type": "test"} for name in ("on_c", "on_x", "below")}
    extra |= {name: {"resource_type": "exposure"} for name in ("board", "other_board")}
    extra["history"] = {"resource_type": "snapshot", "config": {"unique_key": "id || '-' || c"}}
    assert traced(tmp_path, models, extra=extra) == {
        "history": "breaks",
        "on_c": "breaks",
        "board": "blocked",
        "other_board": "unknown",
    }


def test_whatever_lies_below_sql_that_cannot_be_read_is_unknown_too(tmp_path):
    models = {"a": "select ((( from T", "py": "db.main.t", "b": "select 1 as n from db.main.a"}
    found = traced(tmp_path, models, extra={"py": {"language": "python"}})
    assert found == dict.fromkeys(models, "unknown")


def test_a_new_type_follows_the_value_under_its_other_names(tmp_path):
    models = {
        "a": "select c * 2 as doubled, x from T",
        "b": "select x from db.main.a where doubled > 0",
        "d": "select x from db.main.a",
    }
    assert traced(tmp_path, models, change=ChangeKind.MODIFY) == {"a": "depends", "b": "depends"}


def test_a_new_name_breaks_only_where_it_clashes_or_no_longer_lines_up(tmp_path):
    models = {
        "gains": "select * from T",
        "ambiguous": "select y from T a join U b on a.id = b.id",
        "twice": "select *, 1 as y from T",
        "lined_up": "select * from U union all select * from T",
        "safe": "select b.y from T a join U b on a.id = b.id",
    }
    clashes = {"ambiguous": "breaks", "twice": "breaks"}
    assert traced(tmp_path, models, "y", ChangeKind.ADD) == clashes | {
        "gains": "depends",
        "lined_up": "breaks",
    }
    assert traced(tmp_path, models, "c", ChangeKind.RENAME, "y") == clashes | {
        "gains": "loses_column"
    }


def test_a_name_that_would_find_another_column_is_flagged_but_blocks_nothing(tmp_path):
    models = {
        "outer": "select y from U where id in (select id from T)",
        "natural": "select id, x, y from T natural join U",
        "by_name": "select id from (select * from T union all by name select * from U) s",
        "both_lose": "select x from T where id in (select id from db.main.copy)",
        "aggregate": "select y from U where id > (select max(id) from T)",
        "too_few": "select * from T order by 3",
        "copy": "select * from T",
        "below": "select y from db.main.outer",
    }
    assert traced(tmp_path, models, "id") == {
        **dict.fromkeys(["outer", "natural", "by_name"], "depends"),
        **dict.fromkeys(["both_lose", "aggregate", "too_few"], "breaks"),
        "copy": "loses_column",
    }


def test_a_column_that_two_tables_supply_goes_only_with_the_last(tmp_path):
    models = {
        "copy": "select * from T",
        "keeps": "select * from T union all by name select * from U",
        "loses": "select * from T union all by name select * from db.main.copy",
        "reads_keeps": "select id from db.main.keeps",
        "reads_loses": "select id from db.main.loses",
        "names_it": "select id from (from T union all by name from db.main.copy)",
    }
    assert traced(tmp_path, models, "id", adapter="duckdb") == {
        **dict.fromkeys(["copy", "loses"], "loses_column"),
        **dict.fromkeys(["reads_loses", "names_it"], "breaks"),
        "keeps": "depends",
    }


def test_a_natural_join_of_unknown_tables_is_never_called_safe(tmp_path):
    models = {"m": "select x from T natural join U"}
    assert traced(tmp_path, models, catalog=False) == {"m": "unknown"}


@pytest.mark.parametrize(
    ("adapter", "config", "effect"),
    [
        ("bigquery", {"partition_by": {"field": "c"}}, "breaks"),
        ("postgres", {"partition_by": {"field": "c"}, "cluster_by": ["c"]}, "loses_column"),
        ("postgres", {"indexes": [{"columns": ["x", "c"]}]}, "breaks"),
        ("redshift", {"sort": "c", "dist": "all"}, "breaks"),
        ("snowflake", {"sort": "c"}, "loses_column"),
    ],
)
def test_only_the_options_of_the_projects_own_adapter_count(tmp_path, adapter, config, effect):
    extra = {"m": {"config": {"materialized": "table", **config}}}
    assert traced(tmp_path, {"m": "select * from T"}, adapter=adapter, extra=extra) == {"m": effect}


@pytest.mark.parametrize("adapter", ["postgres", "duckdb"])
def test_a_column_that_gives_a_unit_of_time_is_a_use(tmp_path, adapter):
    models = {"m": "select date_trunc(x, c) as d from T"}
    assert traced(tmp_path, models, "x", adapter=adapter) == {"m": "breaks"}


def test_a_union_of_a_thousand_branches_is_read(tmp_path):
    sql = " union all ".join(["select x from T"] * 1000 + ["select c from T"])
    assert traced(tmp_path, {"m": sql}) == {"m": "breaks"}

import json

import pytest
from impact.samples import ORDERS, SHOP, dbt, effects
from markdown_it import MarkdownIt

from memsieve import InvalidInputError

pytestmark = pytest.mark.embedded


@pytest.fixture
def diff(sieve, tmp_path):
    def run(old=SHOP, new=SHOP, old_sources=None, **options):
        before = dbt(tmp_path / "old", old, old_sources)
        result = sieve.impact_diff(before, dbt(tmp_path / "new", new, **options))
        return {run.title: effects(run) for run in result.changes}

    return run


def test_two_like_builds_differ_in_nothing(diff):
    assert diff() == {}


def test_a_dropped_column_is_reported_once_where_it_went(diff):
    assert diff(sources={"orders": ORDERS[:3]}) == {
        "Drop raw.orders.discount_amount": {
            "stg_orders": "loses_column",
            "revenue": "breaks",
            "yearly": "blocked",
        }
    }


@pytest.mark.parametrize("catalog", [True, False])
def test_a_rename_is_told_by_its_sql_and_passes_once_its_readers_are_fixed(diff, catalog):
    renamed = SHOP | {"revenue": SHOP["revenue"].replace("as net", "as income")}
    title = "Rename revenue.net to income"
    assert diff(new=renamed, catalog=catalog) == {title: {"yearly": "breaks"}}
    fixed = renamed | {"yearly": SHOP["yearly"].replace("(net)", "(income)")}
    assert diff(new=fixed, catalog=catalog) == {title: {}}


@pytest.mark.parametrize(
    ("text", "changes", "unknown"),
    [
        ("\ufeffcode;rate\r\nNO;25\r\n", {}, []),
        ("code\nNO\n", {"Drop rates.rate": "breaks"}, []),
        (None, {}, ["seed.shop.rates"]),
    ],
    ids=["new rows", "a column less", "no file"],
)
def test_an_edited_seed_is_read_from_its_file_or_else_is_unknown(
    sieve, tmp_path, text, changes, unknown
):
    def build(name, text):
        seed = {"resource_type": "seed", "package_name": "shop", "checksum": name}
        seed |= {"original_file_path": "rates.csv", "config": {"delimiter": ";"}}
        models = {"rates": "", "taxes": "select code, rate from db.main.rates"}
        target = dbt(tmp_path / name / "target", models, extra={"rates": seed})
        (target.parent / "dbt_project.yml").touch()
        if text:
            (target.parent / "rates.csv").write_bytes(text.encode())
        return target

    result = sieve.impact_diff(build("old", "code;rate\n"), build("new", text))
    assert {run.title: effects(run)["taxes"] for run in result.changes} == changes
    assert result.unknown == unknown
    assert (result.severity in ("P0", "P1")) is bool(changes or unknown)


def test_new_columns_and_types_are_found(diff):
    assert diff(sources={"orders": ["order_id text", *ORDERS[1:], "note"]}) == {
        "Add raw.orders.note": {"stg_orders": "depends"},
        "Retype raw.orders.order_id to text": {"stg_orders": "depends"},
    }


def test_a_new_cast_is_a_new_type_before_the_model_is_built_again(diff):
    def revenue(data_type):
        cast = f"select day, cast(amount as {data_type}) as net from db.main.stg_orders"
        return SHOP | {"revenue": f"with a as ({cast}) select a.day, a.net from a"}

    assert diff(revenue("int"), revenue("text")) == {
        "Retype revenue.net to TEXT": {"yearly": "depends"}
    }
    assert diff(revenue("int"), revenue("integer")) == {}


@pytest.mark.parametrize(
    ("config", "effect"),
    [({"indexes": [{"columns": ["net"]}]}, "breaks"), ({"post-hook": "mask net"}, "unknown")],
)
def test_a_model_whose_own_setting_still_names_the_column_never_passes(diff, config, effect):
    new = {"stg_orders": SHOP["stg_orders"], "revenue": "select day from db.main.stg_orders"}
    new["yearly"] = "select 1 as net from db.main.revenue"
    extra = {"revenue": {"config": {"materialized": "table", **config}}}
    assert diff(new=new, extra=extra) == {"Drop revenue.net": {"revenue": effect}}


def test_a_union_breaks_only_if_the_new_build_leaves_its_branches_unequal(diff):
    models = {"both": "select * from db.main.a union all select * from db.main.b"}
    old = {"a": ["x", "y"], "b": ["x", "y"]}
    assert diff(models, models, old, sources=old | {"b": ["x"]}) == {
        "Drop raw.b.y": {"both": "breaks"}
    }
    together = diff(models, models, old, sources={"a": ["x"], "b": ["x"]})
    assert together == {"Drop raw.a.y": {"both": "loses_column"}, "Drop raw.b.y": {}}


def test_a_build_that_was_not_compiled_never_passes(diff):
    with pytest.raises(InvalidInputError, match="dbt compile"):
        diff(extra={name: {"compiled_code": None} for name in SHOP})


def test_a_changed_model_whose_sql_cannot_be_read_never_passes(sieve, tmp_path):
    new = dbt(tmp_path / "new", SHOP | {"revenue": "select ((( from db.main.stg_orders"})
    result = sieve.impact_diff(dbt(tmp_path / "old"), new)
    assert (result.severity, result.unknown) == ("P1", ["model.shop.revenue"])
    assert sieve.impact_diff(new, new).severity is None


def test_a_bare_checkout_gets_an_inert_comment_and_an_exit_status(cli, tmp_path):
    owner = "@everyone <img src=x> [a](https://x.example) | **b**"
    dbt(tmp_path / "target", extra={"revenue": {"meta": {"owner": owner}}})
    change = ("impact", "orders", "amount", "--change", "drop", "--catalog", "target")
    comment = cli(*change, "--fail-on", "P1", "--format", "markdown", status=1).stdout
    page = MarkdownIt().enable("table").render(comment)
    assert page.startswith("<h2>P1: Drop raw.orders.amount</h2>")
    assert page.count("<td>") == 3 * 5
    assert [each for each in ("<img", "<a ", "@everyone", "<strong>b") if each in page] == []
    same = cli("impact", "--diff", "target", "target", "--fail-on", "p3", "--json")
    assert json.loads(same.stdout)["changes"] == []


def test_the_commands_import_analyse_and_name_a_refused_file(cli, tmp_path):
    (dbt(tmp_path / "target") / "cut.json").write_text("[{", encoding="utf-8")
    imported = cli("catalog", "import", "target", "--json", status=2)
    assert "cut.json" in imported.stderr
    assert json.loads(imported.stdout)["assets"] == 4
    shown = cli("impact", "orders", "AMOUNT", "--change", "drop", "--fail-on", "P0").stdout
    assert "memsieve runs approve run_" in shown


def test_narrowing_a_star_of_unknown_columns_is_never_called_safe(sieve, tmp_path):
    def build(name, columns):
        models = SHOP | {"stg_orders": f"select {columns} from db.main.orders"}
        return dbt(tmp_path / name, models, adapter="duckdb", catalog=False)

    old = build("old", "*")
    (change,) = sieve.impact_diff(old, build("excepted", "* exclude (amount)")).changes
    assert (change.title, effects(change)["revenue"]) == ("Drop stg_orders.amount", "breaks")
    listed = sieve.impact_diff(old, build("listed", "day, discount_amount"))
    assert (listed.severity, listed.unknown) == ("P1", ["model.shop.stg_orders"])

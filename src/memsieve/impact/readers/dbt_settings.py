"""What a dbt node needs of columns outside its query: in its configuration, and by how it is built.

A setting that is not listed here is searched for the names of the node's columns.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from memsieve.domain.catalog import EVERY_COLUMN, AssetKind, Use, Way
from memsieve.impact.readers.dbt_jinja import Code, Macros
from memsieve.impact.readers.dbt_nodes import DbtNode, unquoted
from memsieve.impact.readers.documents import Node
from memsieve.impact.sql import UnreadableSqlError, columns_in

# Packages set every warehouse's options, and each adapter reads only its own.
_LAYOUT = {
    "athena": ("partitioned_by", "bucketed_by"),
    "bigquery": ("partition_by", "cluster_by"),
    "clickhouse": ("order_by", "primary_key", "partition_by", "sharding_key"),
    "databricks": ("partition_by", "clustered_by", "liquid_clustered_by", "zorder", "row_filter"),
    "duckdb": ("indexes", "options"),
    "postgres": ("indexes",),
    "redshift": ("sort", "dist"),
    "snowflake": ("cluster_by", "immutable_where"),
    "spark": ("partition_by", "clustered_by"),
    "sqlserver": ("indexes",),
    "trino": (),
}
_LAYOUTS = {key for keys in _LAYOUT.values() for key in keys}
# These apply to some tables alone, such as DuckLake's and Iceberg's, or are not expressions.
_PERHAPS = {
    "clickhouse": ("indexes", "projections", "engine", "ttl"),
    "duckdb": ("partitioned_by", "partition_by", "sorted_by", "sort_by"),
    "snowflake": ("partition_by", "row_access_policy"),
    "trino": ("properties",),
}
_HOLD_COLUMNS = ("field", "columns", "included_columns", "partition_by")
_NOT_KEYS = ("all", "even", "auto")  # of `check_cols`, and Redshift's styles of distribution
_MERGED = (
    *("merge_update_columns", "merge_on_using_columns", "merge_returning_columns"),
    "overwrite_columns",
)
_CONDITIONS = (
    *("incremental_predicates", "predicates", "merge_update_condition", "merge_insert_condition"),
    *("matched_condition", "not_matched_condition", "not_matched_by_source_condition"),
    *("update_condition", "insert_condition", "delete_condition"),
)
_CLAUSES = ("merge_clauses", "merge_update_set_expressions", "not_matched_by_source_action")
_HOOKS = ("pre-hook", "post-hook", "pre_hook", "post_hook", "sql_header")
_UNDERSTOOD = {
    *(*_MERGED, *_CONDITIONS, *_HOOKS, "unique_key", "updated_at", "check_cols", "event_time"),
    *("merge_exclude_columns", "loaded_at_field", "loaded_at_query", "freshness", "contract"),
    *("alias", "schema", "database", "target_schema", "target_database", "group", "access"),
    *("tags", "meta", "labels", "docs", "persist_docs", "grants", "quoting", "packages"),
    *("materialized", "strategy", "incremental_strategy", "on_schema_change", "batch_size"),
    *("on_configuration_change", "column_types", "snapshot_meta_column_names", "target_lag"),
    *("latest_version_pointer", "query_tag", "snowflake_warehouse", "file_format", "location"),
}
_TABLES = (
    *("table", "incremental", "snapshot", "seed", "external"),
    *("materialized_view", "dynamic_table", "streaming_table"),
)
_WITHOUT_KEY = ("append", "insert_overwrite", "replace_where")
_STRATEGIES = ("", "default", "merge", "delete+insert", "microbatch", *_WITHOUT_KEY)
_THIS = re.compile(r"{{\s*this\s*}}")
_REFERENCES = re.compile(r"([^(]*)\((.*)\)", re.DOTALL)


class Settings:
    def __init__(
        self, node: DbtNode, parents: Sequence[DbtNode], adapter: str, dialect: str | None
    ) -> None:
        self._node, self._parents, self._config = node, parents, node["config"]
        self._adapter, self._dialect = adapter, dialect
        self._is_built = node.kind.is_table and node.kind is not AssetKind.EPHEMERAL
        self._built_as = node.type if node.type != "model" else node.materialized
        if self._config["full_refresh"].value is True and self._built_as in ("incremental", "seed"):
            self._built_as = "table"
        self._strategy = "".join(self._config["incremental_strategy"].texts)
        contract = self._config["contract"]
        self._has_contract = "enforced" in contract and bool(contract["enforced"])

    @property
    def keeps_columns(self) -> bool:
        return Way.KEPT in self._existing_table()

    def uses(self) -> Iterator[Use]:
        node = self._node
        if node.kind is AssetKind.TEST:
            yield from self._named(self._config["fail_calc"].texts, Way.CONFIG)
        if not self._is_built:
            return
        yield from (Use(node.id, node.id, EVERY_COLUMN, way) for way in self._existing_table())
        yield from self._contract()
        yield from self.foreign_keys()
        yield from self._layout()
        yield from self._keys()
        yield from self._times()
        yield from self._freshness()

    def unread_code(self, macros: Macros) -> Iterator[tuple[DbtNode, Code]]:
        """Each piece, with a table whose columns it may name."""
        node = self._node
        if not self._is_built:
            return
        yield from ((node, code) for code in self._other_settings())
        hooks = macros.expand("\n".join(t for k in _HOOKS for t in _texts(self._config[k], "sql")))
        yield node, hooks
        yield from ((parent, hooks) for parent in self._parents if _is_named(parent, hooks))
        if node.materialized == "incremental" and node.sql:
            unseen = macros.unseen_branches(node.code, node.sql)
            yield from ((table, unseen) for table in (node, *self._parents))

    def foreign_keys(self) -> Iterator[Use]:
        if not self._has_contract or self._built_as not in _TABLES:
            return
        holders = [self._node["constraints"], *(c["constraints"] for _, c in self._columns())]
        for key in (k for keys in holders for k in keys if k["type"].text == "foreign_key"):
            table, columns = key["to"].text, key["to_columns"].texts
            if not table and (written := _REFERENCES.match(key["expression"].text)):
                table, columns = written[1], written[2].split(",")
            name = f".{unquoted(table).strip().casefold()}"
            for parent in self._parents:
                if parent.answers_to(table) or f".{parent.relation.casefold()}".endswith(name):
                    names = (unquoted(each).strip().casefold() for each in columns)
                    yield from (Use(self._node.id, parent.id, each, Way.CONFIG) for each in names)

    def _existing_table(self) -> tuple[Way, ...]:
        """What follows from building it over what the last run left."""
        config, is_duckdb = self._config, self._adapter == "duckdb"
        if self._built_as == "seed":
            # DuckDB copies the file in by position. Elsewhere a dropped column stays, empty, but
            # seeds are rebuilt freely, so its readers count as broken.
            return Way.TYPED, Way.LOADS, *([Way.INSERTS] if is_duckdb else [])
        if self._built_as == "snapshot":
            return Way.TYPED, Way.KEPT
        if self._built_as != "incremental":
            is_known = self._built_as in (*_TABLES, "", "view", "source", "table_function")
            return () if is_known or self._node.type != "model" else (Way.CUSTOM,)
        on_change = {
            "fail": (Way.FROZEN,),
            "append_new_columns": (Way.KEPT,),
            "sync_all_columns": (Way.INDEXED,) if is_duckdb and config["indexes"] else (),
        }
        is_by_name = is_duckdb and self._strategy == "merge"
        is_by_name &= not any(config[key] for key in ("merge_exclude_columns", *_CLAUSES))
        ignored = (Way.KEPT if is_by_name else Way.INSERTS,)
        ways = on_change.get("".join(config["on_schema_change"].texts), ignored)
        return Way.TYPED, *ways, *(() if self._strategy in _STRATEGIES else (Way.CUSTOM,))

    def _contract(self) -> Iterator[Use]:
        own = self._node.id
        if self._has_contract:
            yield Use(own, own, EVERY_COLUMN, Way.CLOSED)
            for column in self._node.documented().values():
                yield Use(own, own, column.name.casefold(), Way.CONTRACT, column.type.casefold())

    def _layout(self) -> Iterator[Use]:
        for key in _LAYOUT.get(self._adapter, ()) if self._built_as in _TABLES else ():
            is_made_once = key == "indexes" and self._built_as in (
                "incremental",
                "snapshot",
                "seed",
            )
            texts = _texts(self._config[key], *_HOLD_COLUMNS)
            keys = [each for each in texts if each.casefold() not in _NOT_KEYS]
            yield from self._named(keys, Way.SETTING if is_made_once else Way.CONFIG)

    def _keys(self) -> Iterator[Use]:
        config = self._config
        if self._built_as == "snapshot":
            texts = (t for k in ("unique_key", "updated_at", "check_cols") for t in config[k].texts)
            yield from self._named((each for each in texts if each != "all"), Way.CONFIG)
        if self._built_as != "incremental":
            return
        yield from self._named(config["unique_key"].texts, self._way_of_key())
        yield from self._named((t for key in _MERGED for t in config[key].texts), Way.CONFIG)
        yield from self._named(config["merge_exclude_columns"].texts, Way.SETTING)
        conditions = [text for key in _CONDITIONS for text in config[key].texts]
        new_rows = ["dbt_internal_source", "src", *config["source_alias"].texts]
        yield from self._named(conditions, Way.CONFIG, new_rows if self.keeps_columns else None)

    def _way_of_key(self) -> Way:
        if self._strategy in _WITHOUT_KEY:
            return Way.SETTING
        by_default = self._adapter in ("duckdb", "postgres") and self._strategy in ("", "default")
        is_qualified = self._adapter == "duckdb" and isinstance(
            self._config["unique_key"].value, list
        )
        # In `where key in (select key from new_rows)`, the name then finds the old table's column.
        is_bare = (by_default or self._strategy == "delete+insert") and not is_qualified
        return Way.DELETES if is_bare and self.keeps_columns else Way.CONFIG

    def _times(self) -> Iterator[Use]:
        node = self._node
        is_batched = node.materialized == "incremental" and self._strategy == "microbatch"
        # PostgreSQL's batches are merged by their key.
        is_needed = is_batched and self._adapter != "postgres"
        event_time = self._config["event_time"].texts
        yield from self._named(event_time, Way.CONFIG if is_needed else Way.SETTING)
        spine = node["time_spine"]
        grains = [(e["column_name"] or e["name"]).text for e in spine["custom_granularities"]]
        yield from self._named([*spine["standard_granularity_column"].texts, *grains], Way.SETTING)
        for parent in self._parents if is_batched else ():
            if not re.search(rf"{re.escape(parent.name)}['\"]\s*\)\s*\.render\(", node.code):
                times = parent["config"]["event_time"].texts
                yield from named(node.id, parent.id, times, Way.CONFIG, self._dialect)

    def _freshness(self) -> Iterator[Use]:
        def stated(key: str) -> Node:
            return self._node[key] or self._config[key]

        freshness = stated("freshness")
        limits = (freshness[key] for key in ("warn_after", "error_after") if key in freshness)
        way = Way.CONFIG if any("count" in each for each in limits) else Way.SETTING
        queries = [f"({_THIS.sub('this', each)}\n)" for each in stated("loaded_at_query").texts]
        texts = [*stated("loaded_at_field").texts, *_texts(freshness, "filter"), *queries]
        return self._named(texts, way)

    def _other_settings(self) -> Iterator[Code]:
        perhaps = (*_PERHAPS.get(self._adapter, ()), *_CLAUSES)
        is_usual = self._adapter in _LAYOUT and Way.CUSTOM not in self._existing_table()
        for key, value in self._config.items():
            if key in perhaps or (key in _LAYOUTS and not is_usual):
                yield Code.of(" ".join(_all_texts(value)))
            elif key not in _UNDERSTOOD and key not in _LAYOUTS:
                yield Code(Code.of(" ".join(_all_texts(value))).words)
        masks = [column["column_mask"] for _, column in self._columns()]
        names = [t for mask in masks for t in _texts(mask, "using_columns")]
        partitions = Node(self._node["external"].value or {}).inside("partitions")
        yield Code.of(" ".join([*names, *_texts(partitions, "name", "expression")]))

    def _columns(self) -> Iterator[tuple[str, Node]]:
        return self._node["columns"].items()

    def _named(
        self, expressions: Iterable[str], way: Way, only_of: Sequence[str] | None = None
    ) -> Iterator[Use]:
        return named(self._node.id, self._node.id, expressions, way, self._dialect, only_of)


def named(
    asset: str,
    upstream: str,
    expressions: Iterable[str],
    way: Way,
    dialect: str | None,
    only_of: Sequence[str] | None = None,
) -> Iterator[Use]:
    """The columns in SQL expressions. With `only_of`, those of other tables are mere settings."""
    for expression in expressions:
        try:
            is_plain = expression.isidentifier()
            found = {("", expression.casefold())} if is_plain else columns_in(expression, dialect)
        except UnreadableSqlError:
            names = Code.of(expression).names
            yield from (Use(asset, upstream, each, Way.MENTION) for each in sorted(names))
            continue
        for table, column in sorted(found):
            is_needed = only_of is None or table in map(str.casefold, only_of)
            yield Use(asset, upstream, column, way if is_needed else Way.SETTING)


def _is_named(table: DbtNode, code: Code) -> bool:
    return not code.words.isdisjoint((table.name.casefold(), table.table.casefold()))


def _texts(value: Node, *keys: str) -> list[str]:
    """Of a setting that is a text, a list, or objects that hold them under one of `keys`."""
    if isinstance(value.value, list):
        return [text for each in value for text in _texts(each, *keys)]
    if isinstance(value.value, dict):
        return [text for key in keys for text in _texts(value[key], *keys)]
    return value.texts


def _all_texts(value: Node) -> list[str]:
    if isinstance(value.value, list):
        return [text for each in value for text in _all_texts(each)]
    if isinstance(value.value, dict):
        return [text for key, each in value.items() for text in (key, *_all_texts(each))]
    # Trino takes a list as the text of an array of strings.
    return [text.replace("'", " ") if text.startswith("ARRAY") else text for text in value.texts]

"""`dbt build` runs no metric, so MetricFlow writes their queries, and the warehouse runs them."""

from types import SimpleNamespace

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlEngine
from metricflow.sql.render.duckdb_renderer import DuckDbSqlPlanRenderer
from metricflow_semantics.model.dbt_manifest_parser import (
    parse_manifest_from_dbt_generated_manifest,
)
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup


def queries(manifest, semantic_manifest):
    """By node."""
    lookup = SemanticManifestLookup(parse_manifest_from_dbt_generated_manifest(semantic_manifest))
    dialect = SimpleNamespace(
        sql_engine_type=SqlEngine.DUCKDB, sql_plan_renderer=DuckDbSqlPlanRenderer()
    )
    engine = MetricFlowEngine(lookup, dialect)

    def sql(**request):
        return engine.explain(MetricFlowQueryRequest.create(**request)).sql_statement.sql

    found = {}
    for key, metric in manifest["metrics"].items():
        found[key] = [sql(metric_names=[metric["name"]], group_by_names=["metric_time"])]
    for key, query in manifest["saved_queries"].items():
        found[key] = [sql(saved_query_name=query["name"])]
    for key, model in manifest["semantic_models"].items():
        primary = next(each["name"] for each in model["entities"] if each["type"] == "primary")
        names = [f"{primary}__{each['name']}" for each in model["dimensions"]]
        names += [each["name"] for each in model["entities"]]
        # The project has a metric of the same name for each measure.
        found[key] = [sql(metric_names=[each["name"]]) for each in model["measures"]]
        found[key].append(sql(group_by_names=names))
    return found

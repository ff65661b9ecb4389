"""Small catalogs, written as dbt, DataHub and OpenLineage write them."""

import json
import re

SHOP = {
    "stg_orders": "select * from db.main.orders",
    "revenue": "select day, sum(amount - discount_amount) as net from main.stg_orders group by 1",
    "yearly": "select sum(net) as net from db.main.revenue",
}
ORDERS = ["order_id", "day", "amount", "discount_amount"]


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def dbt(folder, models=SHOP, sources=None, *, adapter="postgres", catalog=True, extra=None, **more):
    """`extra` adds fields to a node, and `more` adds sections. SQL names parents `db.main.NAME`."""
    sources, extra = sources or {"orders": ORDERS}, extra or {}
    ids = {name: f"source.shop.raw.{name}" for name in sources}
    for name in models:
        ids[name] = f"{extra.get(name, {}).get('resource_type', 'model')}.shop.{name}"

    def node(name, **fields):
        place = {"name": name, "database": "db", "schema": "main"}
        return place | {"resource_type": ids[name].split(".")[0]} | fields | extra.get(name, {})

    def model(name, sql):
        named = re.findall(r"(?:main[`\"]?\.[`\"]?|__dbt__cte__)(\w+)", sql, re.IGNORECASE)
        parents = [ids[each.lower()] for each in named if each.lower() in ids.keys() - {name}]
        return node(name, compiled_code=sql, depends_on={"nodes": parents})

    def metadata(kind):
        schema = f"https://schemas.getdbt.com/dbt/{kind}.json"
        return {"dbt_schema_version": schema, "adapter_type": adapter, "project_name": "shop"}

    manifest = {
        "metadata": metadata("manifest/v12"),
        "sources": {ids[name]: node(name, source_name="raw") for name in sources},
        "nodes": {ids[name]: model(name, sql) for name, sql in models.items()},
        "groups": {
            "g": {"name": "finance", "owner": {"name": "Ledger", "email": "l@shop.example"}}
        },
    }
    write(folder / "manifest.json", manifest | more)
    if catalog:
        built = {
            ids[name]: {
                "columns": {
                    column.split()[0]: {"type": [*column.split(), "int"][1], "index": index}
                    for index, column in enumerate(columns)
                }
            }
            for name, columns in sources.items()
        }
        write(folder / "catalog.json", {"metadata": metadata("catalog/v1"), "sources": built})
    return folder


def effects(run):
    return {each.name: each.effect for each in run.affected}


def urn(name, environment="PROD"):
    return f"urn:li:dataset:(urn:li:dataPlatform:snowflake,shop.{name},{environment})"


def field(dataset, column):
    return f"urn:li:schemaField:({dataset},{column})"


def aspect(entity, name, value, change="UPSERT"):
    return {
        "entityType": entity.split(":")[2],
        "entityUrn": entity,
        "changeType": change,
        "aspectName": name,
        "aspect": {"json": value},
    }


def schema(dataset, *columns):
    fields = [{"fieldPath": column, "nativeDataType": "INT"} for column in columns]
    return aspect(dataset, "schemaMetadata", {"fields": fields})


def lineage(dataset, upstream, **columns):
    edges = [
        {"downstreams": [field(dataset, to)], "upstreams": [field(upstream, source)]}
        for to, source in columns.items()
    ]
    value = {"upstreams": [{"dataset": upstream}], "fineGrainedLineages": edges}
    return aspect(dataset, "upstreamLineage", value)


def owned(entity, username, name, email):
    user = f"urn:li:corpuser:{username}"
    return [
        aspect(entity, "ownership", {"owners": [{"owner": user}]}),
        aspect(user, "corpUserInfo", {"displayName": name, "email": email}),
    ]

"""The sample's warehouse, as dbt would describe it, read by the real importer."""

import re
from typing import Any

from memsieve.domain.impact import ImpactRequest, ImpactRun
from memsieve.domain.requests import RememberRequest
from memsieve.impact.analysis import analyse
from memsieve.impact.context import Context
from memsieve.impact.importing import store_extracts
from memsieve.impact.readers.dbt import read_dbt
from memsieve.impact.readers.documents import Node

_SCOPE = "warehouse"
_METADATA = {
    "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
    "adapter_type": "postgres",
    "project_name": "tidepool",
}


def propose_change(demo: Context, sample: dict[str, Any]) -> ImpactRun:
    ids = {node["name"]: f"{node['type']}.tidepool.{node['name']}" for node in sample["nodes"]}
    nodes, built = {}, {}
    for node in sample["nodes"]:
        sql = node.get("sql", "")
        parents = node.get("reads") or re.findall(r"warehouse\.(\w+)", sql)
        nodes[ids[node["name"]]] = {
            "name": node["name"],
            "schema": "warehouse",
            "compiled_code": sql,
            "depends_on": {"nodes": [ids[parent] for parent in parents]},
            "meta": {"owner": node.get("owner")},
            "tags": node.get("tags"),
        }
        columns = {name: {"type": kind} for name, kind in node.get("columns", {}).items()}
        built[ids[node["name"]]] = {"columns": columns}
    manifest = Node({"metadata": _METADATA, "nodes": nodes})
    store_extracts(demo.intake, [read_dbt(manifest, Node({"nodes": built}), lambda *_: None)])
    for memory in sample["memories"]:
        demo.intake.remember(RememberRequest.of(**memory, scope=_SCOPE))
    return analyse(demo, ImpactRequest.of(**sample["change"], scope=_SCOPE))

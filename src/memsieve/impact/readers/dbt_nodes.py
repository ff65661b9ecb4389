"""What a dbt manifest and catalog say of one node, leaving its SQL aside."""

import re
from collections.abc import Iterator, Mapping

from memsieve.domain.catalog import Asset, AssetKind, Column
from memsieve.impact.readers.documents import Node, contact

_KINDS = {
    "model": AssetKind.MODEL,
    "source": AssetKind.SOURCE,
    "seed": AssetKind.SEED,
    "snapshot": AssetKind.SNAPSHOT,
    "test": AssetKind.TEST,
    "unit_test": AssetKind.UNIT_TEST,
    "analysis": AssetKind.JOB,
    "operation": AssetKind.JOB,
    "function": AssetKind.JOB,
    "exposure": AssetKind.EXPOSURE,
    "semantic_model": AssetKind.SEMANTIC_MODEL,
    "metric": AssetKind.METRIC,
    "saved_query": AssetKind.METRIC,
}
_SECTIONS = ("sources", "nodes", "semantic_models", "metrics", "saved_queries", "exposures")
_NO_NODES = (
    *("metadata", "macros", "docs", "groups", "selectors", "disabled"),
    *("parent_map", "child_map", "group_map"),
)
_QUOTES = re.compile(r'["`\[\]]')
_REFERENCE = re.compile(r"""\s*(ref|source)\(\s*['"]([^'"]*)['"](?:\s*,\s*['"]([^'"]*)['"])?""")
_SIMPLE_TESTS = ("not_null", "unique", "accepted_values", "relationships")


class DbtNode:
    def __init__(self, node_id: str, node: Node) -> None:
        self.id = node_id
        self.type = node["resource_type"].text or node_id.partition(".")[0]
        kind = _KINDS.get(self.type, AssetKind.OTHER)
        self._node = node
        self._config = node["config"]
        self.materialized = "".join(self._config["materialized"].texts)
        self.kind = AssetKind.EPHEMERAL if self.materialized == "ephemeral" else kind
        self.name = node["name"].text or node_id
        self.parents = list(dict.fromkeys(node["depends_on"]["nodes"].texts))
        self.table = node["identifier"].text or node["alias"].text or self.name
        parts = filter(None, [node["database"].text, node["schema"].text, self.table])
        relation = unquoted(node["relation_name"].text) or ".".join(parts)
        self.relation = relation if self.kind.is_table else ""

    def __getitem__(self, key: str) -> Node:
        return self._node[key]

    @property
    def has_sql(self) -> bool:
        """Whether it would have one query, once compiled."""
        is_python = self._node["language"].text == "python"
        return not is_python and self.type in ("model", "snapshot", "test", "analysis")

    def answers_to(self, reference: str) -> bool:
        """To a call of `ref` or `source`, whatever version it asks for."""
        if not (call := _REFERENCE.match(reference.casefold())):
            return False
        if self.kind is AssetKind.SOURCE:
            own = ("source", self._node["source_name"].text.casefold(), self.name.casefold())
            return call.groups() == own
        return call[1] == "ref" and (call[3] or call[2]) == self.name.casefold()

    @property
    def sql(self) -> str:
        return (self._node["compiled_code"].text or self._node["compiled_sql"].text).strip()

    @property
    def code(self) -> str:
        """As its author wrote it."""
        return self._node["raw_code"].text or self._node["raw_sql"].text or self.sql

    @property
    def tested_columns(self) -> list[str]:
        """For one of dbt's own tests, which reads only the columns that it is declared on."""
        test = self._node["test_metadata"]
        if test["name"].text not in _SIMPLE_TESTS or test["namespace"] or self._config["where"]:
            return []
        names = [*self._node["column_name"].texts, *test["kwargs"]["field"].texts]
        return [name.casefold() for name in names] if all(map(str.isidentifier, names)) else []

    def documented(self) -> dict[str, Column]:
        return {
            name.casefold(): Column(unquoted(name), each["data_type"].text, _labels(each))
            for name, each in self._node["columns"].items()
        }

    def asset(self, platform: str | None, groups: Mapping[str, Node]) -> Asset:
        node = self._node
        name = f"{node['source_name'].text}.{self.name}" if node["source_name"] else self.name
        version = node["version"].value
        if self.kind.is_table and version and str(version) != str(node["latest_version"].value):
            name = f"{name}_v{version}"
        owners = [*_owners(node["owner"])]
        for meta in (node["meta"], self._config["meta"], node["source_meta"]):
            owners += [o for key in ("owner", "owners") if key in meta for o in _owners(meta[key])]
        for group in (node["group"].texts or self._config["group"].texts) if not owners else ():
            owners += _owners(groups[group]["owner"]) if group in groups else [group]
        return Asset(
            self.id,
            name,
            self.kind,
            platform,
            relation=self.relation,
            description=node["description"].text,
            labels=_labels(node),
            owners=tuple(dict.fromkeys(owners)),
        )

    @property
    def tested_node(self) -> str:
        return self._node["attached_node"].text or next(reversed(self.parents), "")


def nodes_of(manifest: Node) -> dict[str, DbtNode]:
    """A kind that a later dbt brings is kept too, since it may read a model."""
    return {
        node_id: DbtNode(node_id, node)
        for name, section in manifest.items()
        if name in _SECTIONS or (name not in _NO_NODES and _holds_nodes(section))
        for node_id, node in section.items()
    }


def _holds_nodes(section: Node) -> bool:
    nodes = section.value.values() if isinstance(section.value, dict) else [None]
    return all(isinstance(each, dict) for each in nodes)


def unquoted(name: str) -> str:
    return _QUOTES.sub("", name)


def built_columns(catalog: Node) -> dict[str, list[Column]]:
    """By node, as the warehouse has them."""
    return {
        node_id: [
            Column(column["name"].text or name, column["type"].text)
            for name, column in sorted(node["columns"].items(), key=lambda c: _index(c[1]))
        ]
        for section in ("nodes", "sources")
        for node_id, node in catalog[section].items()
        if node["columns"]
    }


def _index(column: Node) -> float:
    index = column["index"].value
    return index if isinstance(index, int | float) else 0


def _owners(owner: Node) -> Iterator[str]:
    if isinstance(owner.value, list):
        yield from (found for each in owner for found in _owners(each))
    elif isinstance(owner.value, dict):
        name, emails = "".join(owner["name"].texts), owner["email"].texts or [""]
        yield from filter(None, (contact(name, email) for email in emails))
    else:
        yield from owner.texts


def _labels(node: Node) -> tuple[str, ...]:
    """Its tags, and the keys of `meta` that are switched on, such as `contains_pii`."""
    labels = [*node["tags"].texts, *node["config"]["tags"].texts]
    for meta in (node["meta"], node["config"]["meta"]):
        if isinstance(meta.value, dict):
            labels += [key for key, value in meta.items() if value.value is True]
    return tuple(dict.fromkeys(labels))

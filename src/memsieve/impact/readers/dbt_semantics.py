"""The columns behind dbt's semantic models, metrics and saved queries.

MetricFlow selects only what a query needs, so a metric reads the model, and outlives a fault in a
part of its semantic model that it does not use.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from memsieve.domain.catalog import AssetKind, Basis, Input, Use, Way
from memsieve.impact.readers.dbt_nodes import DbtNode
from memsieve.impact.readers.dbt_settings import named
from memsieve.impact.readers.documents import Node

_TEMPLATE = re.compile(r"{{(.*?)(?:}}|\Z)", re.DOTALL)
_STRING = re.compile(r"""['"](\w+)['"]""")
_TIME = "metric_time"

_Need = tuple[DbtNode, str]
"""A semantic model, and an expression over the columns of its model."""


class _UnresolvedError(Exception):
    pass


class SemanticLayer:
    def __init__(self, nodes: Mapping[str, DbtNode], dialect: str | None) -> None:
        self._nodes, self._dialect = nodes, dialect
        self._models = [each for each in nodes.values() if each.kind is AssetKind.SEMANTIC_MODEL]
        self._metrics = {n.name.casefold(): n for n in nodes.values() if n.type == "metric"}
        self._fields = {m.id: _expressions(m, "entities", "dimensions") for m in self._models}
        self._measures = {e["name"].text: (m, e) for m in self._models for e in m["measures"]}

    def lineage(self, node: DbtNode) -> tuple[list[Input], list[Use]] | None:
        """None if it is not understood, as the metrics of dbt before 1.6 are not."""
        upstreams = {each.id for each in self._parent_metrics(node)}
        try:
            if node.kind is AssetKind.SEMANTIC_MODEL:
                upstreams, measures = set(node.parents), _expressions(node, "measures")
                needs = [(node, e) for e in (*self._fields[node.id].values(), *measures.values())]
            else:
                needs = list(self._aggregated(node))
                for names in _references(node):
                    upstreams |= {self._metrics[n].id for n in names[:1] if n in self._metrics}
                    needs += self._referred(names, self._homes(node))
        except _UnresolvedError:
            return self._all_of_its_models(node)
        uses = [
            use
            for home, expression in needs
            for model in home.parents
            for use in named(node.id, model, [expression], Way.CONFIG, self._dialect)
        ]
        upstreams |= {model for home, _ in needs for model in home.parents}
        inputs = [Input(node.id, each, Basis.SQL) for each in sorted(upstreams - {node.id})]
        return (inputs, uses) if inputs else None

    def _all_of_its_models(self, node: DbtNode) -> tuple[list[Input], list[Use]]:
        above = [*node.parents]
        for each in above:
            parent = self._nodes.get(each)
            if parent and parent.kind.is_report:
                above += [key for key in parent.parents if key not in above]
        return [Input(node.id, each, Basis.CODE) for each in above], []

    def _parent_metrics(self, node: DbtNode) -> list[DbtNode]:
        parents = (self._nodes[each] for each in node.parents if each in self._nodes)
        return [each for each in parents if each.kind is AssetKind.METRIC]

    def _homes(self, node: DbtNode) -> list[DbtNode]:
        """The semantic models whose rows it aggregates."""
        own = [home for home, _ in self._aggregated(node)]
        inherited = [home for each in self._parent_metrics(node) for home in self._homes(each)]
        return list(dict.fromkeys(own + inherited))

    def _aggregated(self, metric: DbtNode) -> Iterator[_Need]:
        params = metric["type_params"]
        conversion = params["conversion_type_params"]
        for each in (
            params["measure"],
            conversion["base_measure"],
            conversion["conversion_measure"],
        ):
            if each:
                if (found := self._measures.get(each["name"].text)) is None:
                    raise _UnresolvedError
                yield from self._measured(*found, _expression(found[1]))
        if (own := params["metric_aggregation_params"]) and not params["measure"]:
            homes = [each for each in self._models if each.name == own["semantic_model"].text]
            if not homes:
                raise _UnresolvedError
            yield from self._measured(homes[0], own, str(params["expr"].value or metric.name))

    def _measured(self, home: DbtNode, measure: Node, expression: str) -> Iterator[_Need]:
        yield home, expression
        time = measure["agg_time_dimension"] or home["defaults"]["agg_time_dimension"]
        window = measure["non_additive_dimension"]
        names = [*time.texts, *window["name"].texts, *window["window_groupings"].texts]
        yield from self._found([home], map(str.casefold, names))

    def _referred(self, names: list[str], homes: list[DbtNode]) -> list[_Need]:
        """`names` are those of one reference: a field, the entities that lead to it, a grain."""
        if _TIME in names:
            return []
        dimensions = [n for n in names if any(n in _expressions(m, "dimensions") for m in homes)]
        if dimensions and all(dimensions[-1] in self._fields[home.id] for home in homes):
            return list(self._found(homes, dimensions[-1:]))
        joined = [each for each in self._models if not _keys(each).isdisjoint(names)]
        if not (needs := list(self._found([*homes, *joined], names))):
            raise _UnresolvedError
        return needs

    def _found(self, models: Iterable[DbtNode], names: Iterable[str]) -> Iterator[_Need]:
        wanted = set(names)
        for model in models:
            yield from ((model, e) for name, e in self._fields[model.id].items() if name in wanted)


def _expression(element: Node) -> str:
    return str(element["expr"].value or element["name"].text)


def _expressions(model: DbtNode, *lists: str) -> dict[str, str]:
    return {e["name"].text.casefold(): _expression(e) for key in lists for e in model[key]}


def _keys(model: DbtNode) -> set[str]:
    """The entities by which others join to it."""
    own = (each["name"].text for each in model["entities"] if each["type"].text != "foreign")
    return {name.casefold() for name in (*own, *model["primary_entity"].texts)}


def _references(node: DbtNode) -> Iterator[list[str]]:
    """The names in each, wherever it stands: in a filter, a grouping or a conversion."""
    query, conversion = node["query_params"], node["type_params"]["conversion_type_params"]
    calls = [*query["group_by"].texts, *conversion["entity"].texts]
    for each in conversion["constant_properties"]:
        calls += [each["base_property"].text, each["conversion_property"].text]
    for part in (node["filter"], node["type_params"], query):
        for template in part.texts_under("where_sql_template"):
            calls += _TEMPLATE.findall(template)
    for call in map(str.casefold, calls):
        yield [name for text in _STRING.findall(call) or [call] for name in text.split("__")]

"""Every way in which a DataHub entity names a dataset or a column.

An aspect that is not listed here is searched for URNs, and its entity counts as reading them.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memsieve.domain.catalog import Basis, Input, Use, Way
from memsieve.impact.readers import urns
from memsieve.impact.readers.documents import Node

PATCHED = "patch"
SOURCES = {
    "chartInfo": ("inputs", "inputEdges"),
    "dashboardInfo": ("charts", "chartEdges", "datasets", "datasetEdges", "dashboards"),
}
JOB_INPUTS = ("inputDatasets", "inputDatasetEdges")
JOB_OUTPUTS = ("outputDatasets", "outputDatasetEdges")

_READABLE = ("dataset", "schemaField", "chart", "dashboard", "mlFeature", "mlPrimaryKey", "mlModel")
# These describe, group or govern data, and nothing of theirs stops working when a column goes.
_NO_READERS = (
    *("document", "domain", "dataProduct", "application", "container", "incident", "post", "form"),
    *("corpuser", "corpGroup", "tag", "glossary", "businessAttribute", "structuredProperty"),
    *("schemaField", "dataContract", "dataHub", "versionSet", "platformResource"),
)
_DESCRIPTIVE = {
    *("globalTags", "glossaryTerms", "documentation", "institutionalMemory", "deprecation"),
    *("browsePaths", "browsePathsV2", "structuredProperties", "forms", "ownership", "operation"),
    *("editableSchemaMetadata", "datasetProperties", "assertionRunEvent", "versionProperties"),
}
_READ_APART = {
    *(*SOURCES, PATCHED, "upstreamLineage", "inputFields", "dataJobInputOutput", "siblings"),
    *("schemaMetadata", "datasetUpstreamLineage", "assertionInfo", "dataProcessInfo"),
    "erModelRelationshipProperties",
}
_COUNT_ROWS = ("FRESHNESS", "VOLUME")


def can_read(urn: str) -> bool:
    return not urns.entity_type(urn).startswith(_NO_READERS)


class Lineage:
    def __init__(self, entities: Mapping[str, Mapping[str, Any]]) -> None:
        self.uses: set[Use] = set()
        self._entities = entities
        self._links: set[tuple[str, str, str]] = set()
        self._hints: set[tuple[str, str, str]] = set()
        """Links that count only where no lineage joins the two."""

    def read(self, urn: str) -> None:
        aspects, kind = self._aspects(urn), urns.entity_type(urn)
        if kind == "dataProcessInstance":
            outputs = _ends(aspects["dataProcessInstanceOutput"], "outputs", "outputEdges")
            self._hint(outputs, self._inputs_of(urn), "runs")
            return
        # The queries that ingestion found are the lineage itself.
        if kind == "query" and aspects["queryProperties"]["source"].text != "MANUAL":
            return
        for name, job in (("upstreamLineage", ""), (PATCHED, PATCHED)):
            self._link([urn], _ends(aspects[name], "upstreams"), job)
            self._columns(aspects[name], [urn], job)
        for name, keys in SOURCES.items():
            self._link([urn], _ends(aspects[name], *keys), "")
        for each in aspects["inputFields"]["fields"]:
            self._use(urn, each["schemaFieldUrn"].text, "", "")
        self._job(urn, aspects)
        self._table(urn, aspects)
        self._assertion(urn, aspects["assertionInfo"])
        self._relationship(urn, aspects["erModelRelationshipProperties"])
        self._trained(urn, aspects)
        for name, aspect in aspects.items():
            is_own = name.endswith("Key") or name.startswith("editable")
            if not (is_own or name in _DESCRIPTIVE or name in _READ_APART):
                self._search(urn, aspect, name)

    def inputs(self) -> list[Input]:
        joined = {frozenset(link[:2]) for link in self._links}
        links = self._links | {each for each in self._hints if frozenset(each[:2]) not in joined}
        traced = {(use.asset, use.upstream, use.job) for use in self.uses}
        return [
            Input(*link[:2], Basis.COLUMNS if link in traced else Basis.TABLE, link[2])
            for link in sorted(links)
        ]

    def _job(self, urn: str, aspects: Node) -> None:
        flow, outputs = aspects["dataJobInputOutput"], self._outputs_of(urn)
        self._link(outputs, inputs := self._inputs_of(urn), urn)
        self._columns(flow, outputs, urn)
        # These list what the job reads, and not what becomes of it.
        traced = {each for edge in flow["fineGrainedLineages"] for each in edge["upstreams"].texts}
        for field in set(flow["inputDatasetFields"].texts) - traced:
            for output in outputs:
                self._use(output, field, "", f"{urn} fields")
        for earlier in () if inputs else _ends(flow, "inputDatajobs", "inputDatajobEdges"):
            self._hint(outputs, self._outputs_of(earlier), urn)

    def _table(self, urn: str, aspects: Node) -> None:
        for key in ("foreignKeys", "foreignKeysSpecs"):
            self._search(urn, aspects["schemaMetadata"][key], key)
        for each in aspects["datasetUpstreamLineage"]["fieldMappings"]:
            _, output = urns.split_field(each["destinationField"].text) or ("", "")
            for source in _urns_in(each["sourceFields"]):
                self._use(urn, source, output, "fieldMappings")
        # A sibling is the same table, as another platform knows it.
        self._hint([urn], aspects["siblings"]["siblings"].texts, "siblings")

    def _assertion(self, urn: str, info: Node) -> None:
        named = [each for each in _urns_in(info) if urns.entity_type(each) == "dataset"]
        paths = [*info.texts_under("path"), *info.texts_under("fieldPath")]
        for table in named:
            for path in paths:
                self._use(urn, f"urn:li:schemaField:({table},{path})", "", "assertionInfo")
        counts_rows = info["datasetAssertion"]["aggregation"].text == "ROW_COUNT"
        if not (counts_rows or info["type"].text in _COUNT_ROWS):
            self._search(urn, info, "assertionInfo")

    def _relationship(self, urn: str, relationship: Node) -> None:
        for end in ("source", "destination"):
            for each in relationship["relationshipFieldMappings"]:
                field = f"urn:li:schemaField:({relationship[end].text},{each[f'{end}Field'].text})"
                self._use(urn, field, "", "")
            self._hint([urn], relationship[end].texts, "")

    def _trained(self, urn: str, aspects: Node) -> None:
        for name in ("mlModelProperties", "mlModelGroupProperties"):
            for job in aspects[name]["trainingJobs"].texts:
                self._hint([urn], self._inputs_of(job), name)
            for key in ("groups", "downstreamJobs", "deployments"):
                self._hint(aspects[name][key].texts, [urn], urn)

    def _search(self, urn: str, aspect: Node, job: str) -> None:
        for named in _urns_in(aspect):
            if urns.entity_type(named) == "schemaField":
                self._use(urn, named, "", job)
            else:
                self._hint([urn], [named], job)

    def _aspects(self, urn: str) -> Node:
        return Node(self._entities.get(urn))

    def _inputs_of(self, job: str) -> list[str]:
        aspects = self._aspects(job)
        return [
            *_ends(aspects["dataJobInputOutput"], *JOB_INPUTS),
            *_ends(aspects["dataProcessInfo"], "inputs"),
            *_ends(aspects["dataProcessInstanceInput"], "inputs", "inputEdges"),
        ]

    def _outputs_of(self, job: str) -> list[str]:
        """A job that writes nothing stands for itself."""
        aspects = self._aspects(job)
        outputs = _ends(aspects["dataJobInputOutput"], *JOB_OUTPUTS)
        return [*outputs, *_ends(aspects["dataProcessInfo"], "outputs")] or [job]

    def _columns(self, aspect: Node, outputs: list[str], job: str) -> None:
        for edge in aspect["fineGrainedLineages"]:
            targets = list(filter(None, map(urns.split_field, edge["downstreams"].texts)))
            for asset, output in targets or [(each, "") for each in outputs]:
                for source in edge["upstreams"].texts:
                    if urns.entity_type(source) == "dataset":
                        self._link([asset], [source], f"{job} whole")
                    self._use(asset, source, output, job)

    def _use(self, asset: str, field_urn: str, output: str, job: str) -> None:
        if (source := urns.split_field(field_urn)) and source[0] != asset:
            self.uses.add(Use(asset, *source, Way.DECLARED, output, job))
            self._link([asset], [source[0]], job)

    def _link(self, assets: Iterable[str], upstreams: Iterable[str], job: str) -> None:
        self._links |= _pairs(assets, upstreams, job)

    def _hint(self, assets: Iterable[str], upstreams: Iterable[str], job: str) -> None:
        self._hints |= _pairs(assets, upstreams, job)


def _pairs(assets: Iterable[str], upstreams: Iterable[str], job: str) -> set[tuple[str, str, str]]:
    sources = list(upstreams)
    return {(asset, each, job) for asset in assets for each in sources if asset != each}


def _ends(aspect: Node, *keys: str) -> Iterator[str]:
    """A list of URNs, of edges, or of URNs wrapped as a union's member."""
    for each in (each for key in keys for each in aspect[key]):
        if isinstance(each.value, str):
            yield each.text
        else:
            texts = (each[key].text.strip() for key in ("destinationUrn", "string", "dataset"))
            yield from list(filter(None, texts))[:1]


def _urns_in(node: Node) -> list[str]:
    texts = node.texts_under()
    return [t for t in texts if t.startswith("urn:li:") and urns.entity_type(t) in _READABLE]

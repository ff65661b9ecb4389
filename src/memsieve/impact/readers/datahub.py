"""DataHub's aspects, from its MCP and MCE files or from a server."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from memsieve.domain.catalog import Asset, Column, Extract
from memsieve.domain.errors import InvalidInputError
from memsieve.impact.readers import urns
from memsieve.impact.readers.datahub_lineage import (
    JOB_INPUTS,
    JOB_OUTPUTS,
    PATCHED,
    SOURCES,
    Lineage,
    can_read,
)
from memsieve.impact.readers.documents import Node, contact

FORMAT = "datahub"

_ASSET_TYPES = ("dataset", "chart", "dashboard")
_PROPERTIES = (
    "datasetProperties",
    "chartInfo",
    "dashboardInfo",
    "dataJobInfo",
    "mlModelProperties",
    "queryProperties",
    "erModelRelationshipProperties",
)
_PATCHED_LISTS = {"upstreams", "fineGrainedLineages", "owners", "tags", "terms"}.union(
    JOB_INPUTS, JOB_OUTPUTS, *SOURCES.values()
)
_PATCHED_EDGE = re.compile(r"/fineGrainedLineages/[^/]*/([^/]*)/[^/]*/([^/]*)")


@dataclass(slots=True)
class Entities:
    """The last word of one file on each aspect."""

    aspects: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    unapplied: Counter[str] = field(default_factory=Counter)


def is_record(value: Node) -> bool:
    return (
        "proposedSnapshot" in value
        or ("entityType" in value and "changeType" in value)
        or ("entityUrn" in value and "aspectName" in value)
    )


def gather(records: Iterable[Node]) -> Entities:
    entities = Entities()
    for number, record in enumerate(records, start=1):
        try:
            _gather(record, entities)
        except InvalidInputError as error:
            raise InvalidInputError(f"record {number}: {error}") from None
    return entities


def display_names(aspects: Mapping[str, Mapping[str, Any]]) -> dict[str, str]:
    """Of the users, groups, tags and terms."""
    names = {}
    for urn, values in aspects.items():
        own = Node(values)
        if urns.entity_type(urn) in ("corpuser", "corpGroup"):
            infos = [own[k] for k in ("corpUserEditableInfo", "corpUserInfo", "corpGroupInfo")]
            name = _first(info[key] for key in ("displayName", "fullName") for info in infos)
            email = _first(info["email"] for info in infos)
            names[urn] = contact(name or urns.last_part(urn), email)
        elif name := _first(own[key]["name"] for key in ("tagProperties", "glossaryTermInfo")):
            names[urn] = name
    return names


def read_datahub(origin: str, entities: Entities, names: Mapping[str, str]) -> Extract:
    extract, lineage = Extract(origin, FORMAT), Lineage(entities.aspects)
    present: dict[str, Node] = {}
    for urn in filter(can_read, entities.aspects):
        aspects = Node(entities.aspects[urn])
        if aspects["status"]["removed"].value is True:
            extract.removed.append(urn)
        else:
            present[urn] = aspects
            lineage.read(urn)
    removed = set(extract.removed)
    extract.inputs = [each for each in lineage.inputs() if each.asset not in removed]
    readers = {each.asset for each in extract.inputs}
    assets = {
        urn: _asset(urn, aspects, names)
        for urn, aspects in present.items()
        if urns.entity_type(urn) in _ASSET_TYPES or urn in readers
    }
    extract.uses = sorted(use for use in lineage.uses if use.asset not in removed)
    for each in extract.inputs:
        for urn in {each.asset, each.upstream} - assets.keys() - removed:
            assets[urn] = urns.mentioned(urn)
    extract.assets = sorted(assets.values(), key=lambda asset: asset.id)
    extract.warnings += [
        f"Left out {count} patch operations on `{aspect}`: only additions are applied."
        for aspect, count in entities.unapplied.items()
    ]
    return extract


def _gather(record: Node, entities: Entities) -> None:
    if "proposedSnapshot" in record:
        for _, snapshot in record["proposedSnapshot"].items():
            own = entities.aspects[_urn(snapshot["urn"])]
            for name, aspect in (each for union in snapshot["aspects"] for each in union.items()):
                short = name.rpartition(".")[2]
                own[short[:1].lower() + short[1:]] = aspect.value
        return
    own, name = entities.aspects[_urn(record["entityUrn"])], record["aspectName"].text
    change = record["changeType"].text.upper()
    if change == "DELETE" and (not name or name.endswith("Key")):
        own["status"] = {"removed": True}
    elif not name:
        raise InvalidInputError("it has no `aspectName`")
    elif change == "DELETE":
        own[name] = {}
    elif change == "PATCH":
        _patch(own, name, _body(record["aspect"]), entities)
    else:
        own[name] = _body(record["aspect"]).value


def _urn(node: Node) -> str:
    if not node.text.startswith("urn:"):
        raise InvalidInputError("it has no URN")
    return node.text


def _body(aspect: Node) -> Node:
    if "json" in aspect:
        return aspect["json"]
    if not isinstance(aspect["value"].value, str):
        return aspect.inside("value")
    try:
        return Node(json.loads(aspect["value"].text), "value")
    except (ValueError, RecursionError):
        raise InvalidInputError("`aspect.value` is not JSON") from None


def _patch(own: dict[str, Any], name: str, body: Node, entities: Entities) -> None:
    """Patched lineage is kept apart, so that it adds to what another source says."""
    aspect = PATCHED if name == "upstreamLineage" else name
    for operation in body.inside("patch"):
        path, value = operation["path"].text, operation["value"].value
        key, _, item = path.lstrip("/").partition("/")
        if edge := _PATCHED_EDGE.fullmatch(path):
            to, source = (end.replace("~1", "/").replace("~0", "~") for end in edge.groups())
            value = {"upstreams": [source], "downstreams": [to]}
        before = Node(own.get(aspect))
        if operation["op"].text != "add" or (key == "fineGrainedLineages" and not edge):
            entities.unapplied[name] += 1
        elif not item or key in _PATCHED_LISTS:
            added = [*(each.value for each in before[key]), value] if item else value
            own[aspect] = {each: node.value for each, node in before.items()} | {key: added}


def _asset(urn: str, aspects: Node, names: Mapping[str, str]) -> Asset:
    base = urns.mentioned(urn)
    infos = [aspects[key] for key in ("editableDatasetProperties", *_PROPERTIES)]
    owners = [_named(each["owner"].text, names) for each in aspects["ownership"]["owners"]]
    edits = {
        each["fieldPath"].text: _labels(each, names)
        for each in aspects["editableSchemaMetadata"]["editableSchemaFieldInfo"]
    }
    columns = {}
    for each in aspects["schemaMetadata"]["fields"]:
        name = urns.column_name(path := each["fieldPath"].text)
        labels = tuple(dict.fromkeys(_labels(each, names) + edits.get(path, ())))
        columns[name.casefold()] = Column(name, each["nativeDataType"].text, labels)
    is_labelled = "globalTags" in aspects or "glossaryTerms" in aspects
    return replace(
        base,
        name=_first(info[key] for key in ("name", "title") for info in infos) or base.name,
        described=any(key in aspects for key in _PROPERTIES),
        description=_first(info["description"] for info in infos),
        labels=_labels(aspects, names) if is_labelled else None,
        owners=tuple(dict.fromkeys(filter(None, owners))) if "ownership" in aspects else None,
        columns=tuple(columns.values()) or None,
        complete=bool(columns),
    )


def _labels(holder: Node, names: Mapping[str, str]) -> tuple[str, ...]:
    tags = [each["tag"].text for each in holder["globalTags"]["tags"]]
    terms = [each["urn"].text for each in holder["glossaryTerms"]["terms"]]
    return tuple(dict.fromkeys(_named(urn, names) for urn in tags + terms if urn))


def _named(urn: str, names: Mapping[str, str]) -> str:
    return names.get(urn) or urns.last_part(urn)


def _first(nodes: Iterable[Node]) -> str:
    return next((text for node in nodes if (text := node.text.strip())), "")

"""What a DataHub URN says by itself."""

import re
from urllib.parse import unquote

from memsieve.domain.catalog import Asset, AssetKind

_DATASET = re.compile(r"urn:li:\w+:\(urn:li:dataPlatform:([^,]*),(.*),([^,]*)\)", re.DOTALL)
_PICTURE = re.compile(r"urn:li:(?:chart|dashboard|mlFeatureTable):\(([^,]*),(.*)\)", re.DOTALL)
_JOB = re.compile(r"urn:li:dataJob:\(urn:li:dataFlow:\(([^,]*),.*\),(.*)\)", re.DOTALL)
_FIELD = re.compile(r"urn:li:schemaField:\((urn:li:\w+:\(.*?\)),(.*)\)", re.DOTALL)
_ANNOTATION = re.compile(r"\[(?:version|type|key)=[^\]]*\]\.?")
_FEATURE = re.compile(r"urn:li:ml(?:Feature|PrimaryKey):\(([^,]*),(.*)\)", re.DOTALL)
_KINDS = {
    "dataset": AssetKind.DATASET,
    "chart": AssetKind.CHART,
    "dashboard": AssetKind.DASHBOARD,
    "assertion": AssetKind.TEST,
    **dict.fromkeys(("dataJob", "dataProcess"), AssetKind.JOB),
    **dict.fromkeys(("mlFeature", "mlPrimaryKey", "mlFeatureTable"), AssetKind.ML_FEATURE),
    **dict.fromkeys(("mlModel", "mlModelGroup", "mlModelDeployment"), AssetKind.ML_MODEL),
}


def entity_type(urn: str) -> str:
    return urn.removeprefix("urn:li:").partition(":")[0]


def last_part(urn: str) -> str:
    """The name in the URN of a user, group, tag or term."""
    return unquote(urn.split(":", 3)[-1])


def mentioned(urn: str) -> Asset:
    kind = _KINDS.get(entity_type(urn), AssetKind.OTHER)
    if found := _DATASET.fullmatch(urn):
        relation = unquote(found[2])
        name = relation.rpartition("/" if "/" in relation else ".")[2] or relation
        platform, environment = found[1] or None, found[3] or None
        return Asset(urn, name, kind, platform, environment, relation, described=False)
    if found := _FEATURE.fullmatch(urn):
        return Asset(urn, unquote(f"{found[1]}.{found[2]}"), kind, described=False)
    if found := _PICTURE.fullmatch(urn) or _JOB.fullmatch(urn):
        return Asset(urn, unquote(found[2]), kind, last_part(found[1]) or None, described=False)
    return Asset(urn, last_part(urn), kind, described=False)


def split_field(urn: str) -> tuple[str, str] | None:
    """The asset and the case-folded column of a schemaField URN."""
    found = _FIELD.fullmatch(urn)
    return (found[1], column_name(unquote(found[2])).casefold()) if found else None


def column_name(field_path: str) -> str:
    """Without the types that version 2 paths spell out."""
    return _ANNOTATION.sub("", field_path).strip(".") or field_path

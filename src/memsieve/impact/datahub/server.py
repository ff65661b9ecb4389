"""The calls that Memsieve makes on DataHub's metadata service."""

import re
import warnings
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from datahub.configuration.common import GraphError
from datahub.emitter.rest_emitter import EmitMode
from datahub.errors import IngestionAttributionWarning
from datahub.ingestion.graph.config import DatahubClientConfig
from datahub.sdk.document import Document
from datahub.sdk.main_client import DataHubClient
from datahub_agent_context import DataHubContext
from datahub_agent_context.mcp_tools.incidents import list_incidents
from datahub_agent_context.mcp_tools.search import search

from memsieve.domain.errors import DataHubError
from memsieve.domain.providers import DataHubSettings
from memsieve.impact.readers.urns import entity_type

_PAGE = 100
_SEARCH_PAGE = 50
_MOST_TITLES = 1000
_PARALLEL_READS = 8
_PROXIED = re.compile(r"(.*?)/(?:api/)?gms/?")
_ALL_HOPS = [{"and": [{"field": "degree", "condition": "EQUAL", "values": ["1", "2", "3+"]}]}]
# The kit's own `get_lineage` always asks for the first page.
_DOWNSTREAM = """
query downstream($input: SearchAcrossLineageInput!) {
  searchAcrossLineage(input: $input) { total isPartial searchResults { entity { urn } } }
}"""
_DOCUMENTS = """
query documents($urn: String!, $input: RelatedDocumentsInput!) {
  entity(urn: $urn) {
    ... on Dataset { relatedDocuments(input: $input) { documents { urn subType info { title } } } }
  }
}"""
_DESCRIPTIVE = ("status", "ownership", "globalTags", "glossaryTerms")
_ASPECTS = {
    "dataset": (
        *_DESCRIPTIVE,
        *("datasetProperties", "editableDatasetProperties", "upstreamLineage"),
        *("schemaMetadata", "editableSchemaMetadata", "datasetUpstreamLineage"),
    ),
    "chart": (*_DESCRIPTIVE, "chartInfo", "inputFields"),
    "dashboard": (*_DESCRIPTIVE, "dashboardInfo", "inputFields"),
    "dataJob": (*_DESCRIPTIVE, "dataJobInfo", "dataJobInputOutput"),
    "mlFeature": (*_DESCRIPTIVE, "mlFeatureProperties"),
    "mlPrimaryKey": (*_DESCRIPTIVE, "mlPrimaryKeyProperties"),
    "mlModel": (*_DESCRIPTIVE, "mlModelProperties"),
    "corpuser": ("corpUserInfo", "corpUserEditableInfo"),
    "corpGroup": ("corpGroupInfo",),
    "tag": ("tagProperties",),
    "glossaryTerm": ("glossaryTermInfo",),
    "document": ("documentInfo",),
}


@dataclass(frozen=True, slots=True)
class Titled:
    urn: str
    title: str
    is_incident: bool


class DataHub:
    def __init__(self, settings: DataHubSettings) -> None:
        self._settings = settings
        self._downstream = _DOWNSTREAM
        config = DatahubClientConfig(
            server=settings.url,
            token=settings.token.get_secret_value() if settings.token else None,
            timeout_sec=settings.timeout,
            retry_max_times=1,  # by default a 503 costs half a minute
        )
        with _translated("connect"):
            self._client = DataHubClient(config=config)
        self._graph = self._client._graph  # noqa: SLF001  # the SDK has no public way to it

    def close(self) -> None:
        self._graph.close()

    def version(self) -> str:
        with _translated("say what it is"):
            self._graph.test_connection()
            return self._graph.server_config.service_version or "of an unknown version"

    def search(self, query: str, most: int) -> tuple[list[str], int]:
        """The URNs of matching datasets, and how many there are in all."""
        urns: list[str] = []
        with _translated("search"), DataHubContext(self._client):
            while True:
                page = search(query or "*", "entity_type = dataset", _SEARCH_PAGE, offset=len(urns))
                found = [each["entity"]["urn"] for each in page.get("searchResults", ())]
                urns += found
                if not found or len(urns) >= min(most, page["total"]):
                    return list(dict.fromkeys(urns)), page.get("total", 0)

    def downstream(self, urn: str) -> list[str]:
        """Every entity, at any distance. Raises rather than return only some."""
        urns: list[str] = []
        request = {
            "urn": urn,
            "direction": "DOWNSTREAM",
            "query": "*",
            "count": _PAGE,
            "orFilters": _ALL_HOPS,
            "searchFlags": {"skipCache": True, "skipHighlighting": True},
        }
        with _translated("list the lineage"):
            while True:
                page = self._lineage_page(request | {"start": len(urns)})
                urns += [each["entity"]["urn"] for each in page["searchResults"]]
                if page.get("isPartial") or not page["searchResults"] or len(urns) >= page["total"]:
                    break
        if page.get("isPartial"):
            raise DataHubError(
                "DataHub gave only part of the lineage, having met one of its limits"
            )
        if len(set(urns)) < page["total"]:
            raise DataHubError(
                f"DataHub counts {page['total']} downstream entities, but listed {len(set(urns))}"
            )
        return sorted(set(urns))

    def aspects(self, urns: Collection[str]) -> dict[str, dict[str, Any]]:
        """In the shape that DataHub's files have. Entities of other types are left out."""
        wanted = [urn for urn in urns if entity_type(urn) in _ASPECTS]
        with _translated("give an entity"), ThreadPoolExecutor(_PARALLEL_READS) as pool:
            return dict(zip(wanted, pool.map(self._aspects_of, wanted), strict=True))

    def documents(self, urn: str) -> list[Titled]:
        found: list[Titled] = []
        with _translated("list documents"):
            for start in range(0, _MOST_TITLES, _PAGE):
                variables = {"urn": urn, "input": {"start": start, "count": _PAGE}}
                entity = self._graph.execute_graphql(_DOCUMENTS, variables)["entity"] or {}
                page = (entity.get("relatedDocuments") or {}).get("documents") or ()
                found += (
                    Titled(
                        each["urn"],
                        (each.get("info") or {}).get("title") or each["urn"],
                        "incident" in (each.get("subType") or "").lower(),
                    )
                    for each in page
                )
                if len(page) < _PAGE:
                    break
        return found

    def incidents(self, urn: str) -> list[Titled]:
        """DataHub's own, resolved or not."""
        found: list[Titled] = []
        with _translated("list incidents"), DataHubContext(self._client):
            while True:
                page = list_incidents(urn, None, len(found), _SEARCH_PAGE)["data"] or {}
                listed = page.get("incidents") or ()
                found += (Titled(e["urn"], e.get("title") or e["urn"], True) for e in listed)
                if not listed or len(found) >= min(page.get("total", 0), _MOST_TITLES):
                    return found

    def publish(self, key: str, title: str, text: str, subtype: str, assets: Sequence[str]) -> str:
        """Writes a document, reads it back, and gives its address or URN. `key` names it."""
        with _translated("store the document"), warnings.catch_warnings():
            warnings.simplefilter("ignore", IngestionAttributionWarning)
            document = Document.create_document(
                id=key, title=title, text=text, subtype=subtype, related_assets=list(assets)
            )
            self._client.entities.upsert(document, emit_mode=EmitMode.SYNC_PRIMARY)
        urn = str(document.urn)
        stored = self.aspects([urn])[urn].get("documentInfo", {})
        if stored.get("contents", {}).get("text") != text:
            raise DataHubError("DataHub took the document, but gave another back")
        return f"{pages.rstrip('/')}/document/{urn}" if (pages := self._frontend()) else urn

    def _frontend(self) -> str | None:
        """Only DataHub Cloud says where its pages are. GMS itself serves none."""
        with _translated("say where its pages are"):
            stated = self._graph.server_config.raw_config.get("baseUrl")
        proxied = _PROXIED.fullmatch(self._settings.url)
        for base in (self._settings.frontend_url, stated, proxied and proxied[1]):
            if isinstance(base, str) and base.startswith(("http://", "https://")):
                return base
        return None

    def _lineage_page(self, request: dict[str, Any]) -> Any:
        try:
            reply = self._graph.execute_graphql(self._downstream, {"input": request})
        except GraphError as error:
            # An older server has no such field, and does not stop part of the way.
            if "isPartial" not in str(error) or "isPartial" not in self._downstream:
                raise
            self._downstream = self._downstream.replace("isPartial", "")
            return self._lineage_page(request)
        return reply["searchAcrossLineage"]

    def _aspects_of(self, urn: str) -> dict[str, Any]:
        try:
            entity = self._graph.get_entity_raw(urn, list(_ASPECTS[entity_type(urn)]))
        except OSError as error:
            if _status(error) == HTTPStatus.NOT_FOUND:
                return {}
            raise
        return {name: aspect["value"] for name, aspect in entity.get("aspects", {}).items()}


@contextmanager
def _translated(action: str) -> Iterator[None]:
    """The SDK raises errors of many kinds, whose messages can quote a request with its token."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        status = _status(error)
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            cause = f"it answered {status}; check the token and its privileges"
        elif status is not None:
            cause = f"it answered {status}"
        elif any(isinstance(each, OSError) for each in _chain(error)):
            cause = "it is out of reach, or keeps failing; check that the url is that of GMS"
        else:
            cause = f"its reply was an error or not understood ({type(error).__name__})"
        raise DataHubError(f"DataHub did not {action}: {cause}") from None


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _status(error: BaseException) -> int | None:
    responses = (getattr(each, "response", None) for each in _chain(error))
    return next((each.status_code for each in responses if each is not None), None)

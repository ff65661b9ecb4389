"""A Cognee server, self-hosted or Cognee Cloud."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, TypeVar
from uuid import UUID

import httpx2
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from memsieve.cognee.archive import chunk_archive
from memsieve.cognee.client import (
    WORK_SECONDS,
    Cognee,
    CogneeError,
    CogneeRefusedError,
    Dataset,
    Document,
    Search,
    as_text,
    refusal,
    trace_of,
)
from memsieve.domain.providers import is_on_this_machine

Shape = TypeVar("Shape")

_PAGE = 1000
_CONNECT_SECONDS = 5
_ERROR_NAME = re.compile(r"\[(\w+Error)\]")
_NEEDS_LLM = (
    "Cognee's server stores the documents, but will not index them without an LLM; "
    "give it one, or start it with COGNEE_SKIP_CONNECTION_TEST=true"
)


class _Listed(BaseModel):
    id: UUID
    name: str
    created_at: datetime | None = Field(None, alias="createdAt")


class _Health(BaseModel):
    version: str
    components: dict[str, dict[str, Any]]


class _Settings(BaseModel):
    llm: dict[str, Any]


class _Graph(BaseModel):
    nodes: list[dict[str, Any]]


class _Improved(BaseModel):
    status: str = ""


class RestCognee(Cognee):
    _has_llm = False

    def has_llm(self) -> bool:
        if not self._has_llm:
            response = self._reach("GET", "settings")
            # A managed service keeps its settings to itself.
            self._has_llm = response.is_client_error or bool(
                _read(_accepted(response), _Settings).llm.get("apiKey")
            )
        return self._has_llm

    def datasets(self) -> list[Dataset]:
        listed = _read(self._call("GET", "datasets"), list[_Listed])
        return [Dataset(str(each.id), each.name) for each in listed]

    def add(self, dataset: str, documents: Sequence[Document]) -> None:
        # As uploads: given a string, Cognee would open it as a path or fetch it as a URL.
        files = [
            ("data", (f"{d.name}.txt", (d.text or "").encode(), "text/plain")) for d in documents
        ]
        self._work("add", data={"datasetName": dataset}, files=files)

    def index(self, dataset: str, documents: Sequence[Document]) -> None:
        # Asked to cognify without an LLM, a server would install a local model instead.
        if self.cognifies:
            self._work("cognify", json={"datasets": [dataset]})
            return
        archive = ("chunks.cogx.tar.gz", chunk_archive(dataset, documents), "application/gzip")
        form = {"datasetName": dataset, "content_type": "cogx-archive", "import_mode": "preserve"}
        try:
            self._work("remember", data=form, files=[("data", archive)])
        except CogneeRefusedError as error:
            if error.kind == "LLMAPIKeyNotSetError":
                raise CogneeRefusedError(_NEEDS_LLM) from None
            raise

    def documents(self, dataset: Dataset) -> Iterator[Document]:
        path = f"datasets/{dataset.id}/data"
        for offset in count(0, _PAGE):
            reply = self._call("GET", path, params={"limit": _PAGE, "offset": offset})
            page = _read(reply, list[_Listed])
            for each in page:
                yield Document(each.name, self._text(f"{path}/{each.id}/raw"), each.created_at)
            if len(page) != _PAGE:
                return

    def clear_history(self) -> None:
        self._call("DELETE", "search/history")

    def folders(self) -> list[Path]:
        return [self.settings.folder.expanduser()] if self.settings.folder else []

    def close(self) -> None:
        if "_http" in vars(self):
            self._http.close()

    def _deployment(self) -> list[str]:
        try:
            # It answers 503 for want of an LLM, and still names its stores.
            health = _read(self._send("GET", "/health/detailed"), _Health)
        except CogneeError:
            self.datasets()
            return ["of unknown version", "unknown", "unknown", "unknown"]
        stores = (health.components.get(f"{s}_db", {}) for s in ("graph", "vector", "relational"))
        names = [health.version, *(str(store.get("provider", "unknown")) for store in stores)]
        return [re.sub(r"[^\w.+-]", "", name)[:40] for name in names]

    def _forget(self, dataset: str) -> None:
        self._work("forget", json={"dataset": dataset})

    def _nodes(self, dataset: Dataset) -> list[dict[str, Any]]:
        return _read(self._call("GET", f"datasets/{dataset.id}/graph"), _Graph).nodes

    def _search(self, search: Search) -> list[Any]:
        body: dict[str, object] = {
            "searchType": search.kind,
            "query": search.query,
            "topK": search.top_k,
            "sessionId": search.session,
        }
        if isinstance(search.datasets, Dataset):
            body["datasetIds"] = [search.datasets.id]
        else:
            body["datasets"] = list(search.datasets)
        try:
            return _read(self._call("POST", "search", json=body), list[Any])
        except CogneeRefusedError as error:
            if error.kind == "NoDataError":
                return []
            raise

    def _improve(self, dataset: str, session: str, lessons: Sequence[str]) -> None:
        self._call("POST", "datasets", json={"name": dataset})
        for lesson in lessons:
            entry = {"entry": trace_of(lesson), "dataset_name": dataset, "session_id": session}
            self._work("remember/entry", json=entry | {"self_improvement": False})
        body = {"datasetName": dataset, "sessionIds": [session], "reviewConflicts": False}
        if _read(self._work("improve", json=body), _Improved).status == "errored":
            raise CogneeRefusedError("Cognee's improve failed; its log says why")

    def _text(self, path: str) -> str | None:
        with suppress(CogneeRefusedError):
            return as_text(self._call("GET", path).content)
        return None

    def _work(self, path: str, **request: Any) -> httpx2.Response:
        timeout = httpx2.Timeout(WORK_SECONDS, connect=_CONNECT_SECONDS)
        return self._call("POST", path, timeout=timeout, **request)

    def _call(self, method: str, path: str, **request: Any) -> httpx2.Response:
        return _accepted(self._reach(method, path, **request))

    def _reach(self, method: str, path: str, **request: Any) -> httpx2.Response:
        """Raises if no call would work just now."""
        response = self._send(method, f"/api/v1/{path}", **request)
        if response.status_code == 401:
            raise CogneeError("Cognee refused the key: set api_key (and tenant_id, for its cloud)")
        if response.is_redirect:
            raise CogneeError("Cognee answered with a redirect, which is not followed; check url")
        if response.status_code in (429, 502, 503, 504):
            raise CogneeError(f"Cognee answered HTTP {response.status_code}")
        return response

    def _send(self, method: str, path: str, **request: Any) -> httpx2.Response:
        try:
            return self._http.request(method, path, **request)
        except httpx2.TimeoutException:
            raise CogneeError("Cognee did not answer in time") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, RuntimeError, ImportError) as error:
            raise CogneeError(f"Cognee could not be reached ({type(error).__name__})") from None

    @cached_property
    def _http(self) -> httpx2.Client:
        settings = self.settings
        url = (settings.url or "").removesuffix("/api/v1")
        key = settings.api_key and settings.api_key.get_secret_value()
        headers = {"User-Agent": "memsieve", "X-Api-Key": key, "X-Tenant-Id": settings.tenant_id}
        return httpx2.Client(
            base_url=url,
            headers={name: value for name, value in headers.items() if value},
            timeout=httpx2.Timeout(settings.timeout, connect=_CONNECT_SECONDS),
            trust_env=not is_on_this_machine(url),
        )


def _accepted(response: httpx2.Response) -> httpx2.Response:
    if not response.is_success:
        kind = (_ERROR_NAME.findall(response.text) or [""])[-1]
        raise refusal(f"Cognee answered HTTP {response.status_code} {kind}".strip(), kind)
    return response


def _read(response: httpx2.Response, shape: type[Shape]) -> Shape:
    try:
        return TypeAdapter(shape).validate_json(response.content)
    except ValidationError:
        raise CogneeError("Cognee's reply is malformed; check url") from None

"""RemoteSieve. Each call takes its signature, result type and docstring from `Sieve`."""

import inspect
import json
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache, wraps
from string import Formatter
from typing import Any, Concatenate, ParamSpec, Self, TypeVar
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, TypeAdapter

from memsieve.domain import errors
from memsieve.domain.erasure import Erasure, PlanChangedError
from memsieve.domain.fields import UNSTORABLE
from memsieve.domain.requests import MemoryRequest
from memsieve.remote import replies
from memsieve.sieve import Sieve

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_JSON = "application/json"
_NAMING_FILES = ("cite", "catalog")
_reader = cache(TypeAdapter)


def _route(
    call: Callable[Concatenate[Sieve, _Arguments], _Result], route: str, media_type: str = _JSON
) -> Callable[Concatenate["RemoteSieve", _Arguments], _Result]:
    """Only the arguments that were given are sent, so the defaults are the server's."""
    method, template = route.split()
    in_path = [name for _, name, _, _ in Formatter().parse(template) if name]
    signature = inspect.signature(call)

    def remote(self: "RemoteSieve", /, *ordered: Any, **named: Any) -> Any:
        bound = signature.bind(self, *ordered, **named).arguments
        given = {k: v for k, v in bound.items() if k != "self" and v is not ...}
        for name in _NAMING_FILES:
            if given.pop(name, None):
                raise errors.ForbiddenError(f"{name}: a server cannot read this machine's files")
        path = template.format_map({name: _segment(name, given.pop(name)) for name in in_path})
        reply = self._send(method, path, given, media_type)
        if media_type != _JSON:
            return reply.text
        return _reader(signature.return_annotation).validate_json(reply.content)

    return wraps(call)(remote)


class RemoteSieve:
    """`Sieve`'s calls on a team's server, as the holder of `key` (default: MEMSIEVE_API_KEY).

    Safe to share between threads. It returns and raises what `Sieve.with_key` would, and raises
    ServerError if the server is out of reach or too busy. No call is sent twice. Keep both ends on
    one version: an older server ignores a filter that it does not know, even `person`.
    """

    def __init__(
        self, url: str, key: str | None = None, *, timeout: float = replies.PATIENCE_SECONDS
    ) -> None:
        self.url, scope = replies.parse_url(url, "RemoteSieve")
        if scope:
            raise errors.InvalidInputError("url: name the scope in each call, or in the key")
        key = os.environ.get(replies.KEY_VARIABLE, "") if key is None else key
        self._http = httpx2.Client(
            headers=replies.authorization(key, self.url),
            timeout=httpx2.Timeout(timeout, connect=min(timeout, replies.CONNECTING_SECONDS)),
        )

    def close(self) -> None:
        """Closes its connections. A `with` block calls this."""
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    remember = _route(Sieve.remember, "POST /remember")
    update = _route(Sieve.update, "PATCH /memories/{memory_id}")
    forget = _route(Sieve.forget, "POST /forget")
    feedback = _route(Sieve.feedback, "POST /feedback")
    rate_answer = _route(Sieve.rate_answer, "POST /ask/{answer_id}/feedback")
    settle = _route(Sieve.settle, "POST /review")

    pack = _route(Sieve.pack, "POST /pack")
    audit = _route(Sieve.audit, "POST /audit")
    ask = _route(Sieve.ask, "POST /ask")
    screen = _route(Sieve.screen, "POST /screen")
    digest = _route(Sieve.digest, "GET /api/context")
    rules = _route(Sieve.rules, "GET /rules")

    memories = _route(Sieve.memories, "GET /memories")
    memory = _route(Sieve.memory, "GET /memories/{memory_id}")
    lookup = _route(Sieve.lookup, "POST /lookup")
    scopes = _route(Sieve.scopes, "GET /scopes")
    review = _route(Sieve.review, "GET /review")
    sessions = _route(Sieve.sessions, "GET /sessions")
    timeline = _route(Sieve.timeline, "GET /sessions/{session_id}/timeline")
    graph = _route(Sieve.graph, "GET /graph")
    activity = _route(Sieve.activity, "GET /activity")

    ingest = _route(Sieve.ingest, "POST /ingest")
    share_session = _route(Sieve.share_session, "POST /sessions/share")
    delete_session = _route(Sieve.delete_session, "POST /sessions/delete")
    improve = _route(Sieve.improve, "POST /improve")

    erase = _route(Sieve.erase, "POST /erase")
    audit_person = _route(Sieve.audit_person, "POST /erase/audit")
    lift_suppression = _route(Sieve.lift_suppression, "POST /erase/lift")
    certificates = _route(Sieve.certificates, "GET /certificates")
    certificates_csv = _route(Sieve.certificates_csv, "GET /certificates?format=csv", "text/csv")
    certificate = _route(Sieve.certificate, "GET /certificates/{certificate_id}")
    certificate_page = _route(
        Sieve.certificate_page, "GET /certificates/{certificate_id}?format=html", "text/html"
    )
    public_key = _route(Sieve.public_key, "GET /certificates/public-key", "text/plain")
    verify_certificate = _route(Sieve.verify_certificate, "POST /certificates/verify")
    verify = staticmethod(Sieve.verify)

    assets = _route(Sieve.assets, "GET /catalog/assets")
    asset = _route(Sieve.asset, "GET /catalog/asset")
    impact = _route(Sieve.impact, "POST /impact")
    impact_runs = _route(Sieve.impact_runs, "GET /impact")
    impact_run = _route(Sieve.impact_run, "GET /impact/{run_id}")
    approve_impact = _route(Sieve.approve_impact, "POST /impact/{run_id}/approve")
    reject_impact = _route(Sieve.reject_impact, "POST /impact/{run_id}/reject")

    whoami = _route(Sieve.whoami, "GET /whoami")
    status = _route(Sieve.status, "GET /status")
    health = _route(Sieve.health, "GET /health")
    seed_demo = _route(Sieve.seed_demo, "POST /demo/seed")

    def _send(self, method: str, path: str, given: dict[str, Any], wanted: str) -> httpx2.Response:
        url, body = httpx2.URL(self.url + path), None
        try:
            if method == "GET":
                url = url.copy_merge_params(
                    {k: _text(v) for k, v in given.items() if v is not None}
                )
            else:
                body = json.dumps(given, default=_plain)
            reply = self._http.request(method, url, content=body, headers={"Content-Type": _JSON})
        except (TypeError, ValueError, httpx2.InvalidURL) as error:
            raise errors.InvalidInputError(f"the arguments cannot be sent: {error}") from None
        except httpx2.HTTPError as error:
            raise replies.unanswered(self.url, error) from None
        if (problem := replies.problem_in(reply, self.url, wanted)) is None:
            return reply
        if "preview" in problem:
            raise PlanChangedError(Erasure.model_validate(problem["preview"]))
        kind = errors.BY_NAME.get(problem.get("error", "")) or replies.error_for(reply.status_code)
        raise kind(problem.get("detail"))


def _segment(name: str, value: object) -> str:
    """An id must not lead to another route."""
    try:
        text = MemoryRequest.of(memory_id=value).memory_id
    except errors.InvalidInputError as error:
        raise errors.InvalidInputError(str(error).replace("memory_id", name, 1)) from None
    if ("/" in text and name != "session_id") or (name, text) == ("certificate_id", "public-key"):
        raise errors.NotFoundError(f"there is no {name.removesuffix('_id')} with that id")
    return quote(text, safe="").replace(".", "%2E")


def _text(value: object) -> str:
    return UNSTORABLE.sub("\ufffd", str(value))


def _plain(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return value.decode() if isinstance(value, bytes) else list(value)
    raise TypeError(f"a {type(value).__name__} is not JSON")

"""The REST routes. Each is one call to the caller's Sieve."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.security import APIKeyHeader, HTTPBearer
from pydantic import ConfigDict

from memsieve import results
from memsieve.domain import answers, erasure, fields, requests
from memsieve.domain.certificates import AmbiguousJsonError, Ledger, Verification, parse_document
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.impact import AssetRequest, AssetSearch, ImpactRequest
from memsieve.domain.requests import DEFAULT_PAGE
from memsieve.domain.retention import DeleteSessionRequest
from memsieve.served import ServedSieve

_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


async def _callers_sieve(request: Request) -> ServedSieve:
    sieve: ServedSieve = request.state.sieve
    return sieve


async def _heeds_its_person(request: Request) -> None:
    """Other unknown parameters are ignored. To ignore this one would show everybody's."""
    if "person" in request.query_params:
        taken = request.scope["route"].dependant.query_params
        models = (
            getattr(each.field_info.annotation, "model_fields", [each.name]) for each in taken
        )
        if not any("person" in names for names in models):
            raise InvalidInputError("person: this route does not take it in its query")


class PageQuery(requests.PageRequest):
    model_config = ConfigDict(extra="ignore")


class OwnPageQuery(requests.OwnPageRequest):
    model_config = ConfigDict(extra="ignore")


class DigestQuery(requests.DigestRequest):
    model_config = ConfigDict(extra="ignore")


Caller = Annotated[ServedSieve, Depends(_callers_sieve)]
Page = Annotated[PageQuery, Query()]
OwnPage = Annotated[OwnPageQuery, Query()]

# The guard checks the key. These only describe it in the OpenAPI document.
_KEYED = [
    Depends(HTTPBearer(auto_error=False)),
    Depends(APIKeyHeader(name="X-API-Key", auto_error=False)),
]
# Include `open_routes` first, or `public-key` is taken for a certificate's id.
open_routes = APIRouter()
routes = APIRouter(dependencies=[*_KEYED, Depends(_heeds_its_person)])


@open_routes.get("/health", response_model_exclude_none=True)
def health(sieve: Caller) -> results.Health:
    """Whether the store and models work. With a key, also counts and problems."""
    return sieve.health()


@routes.get("/whoami")
def whoami(sieve: Caller) -> results.Identity:
    """The key's name, role, namespace and scopes."""
    return sieve.whoami()


@routes.post("/remember")
def remember(sieve: Caller, body: requests.RememberRequest) -> results.Remembered:
    """Stores one memory, and says what it replaced."""
    return sieve.remember(**dict(body))


@routes.post("/ingest")
def ingest(sieve: Caller, body: requests.IngestRequest) -> results.Ingested:
    """Stores a session with its events and memories."""
    return sieve.ingest(**dict(body))


@routes.post("/audit")
def audit(sieve: Caller, body: requests.AuditRequest) -> results.Audit:
    """The verdict on each memory that a query recalls, best match first."""
    return sieve.audit(**dict(body))


@routes.post("/pack")
def pack(sieve: Caller, body: requests.PackRequest) -> results.Pack:
    """The Markdown for an agent: only memories that passed every check."""
    return sieve.pack(**dict(body))


@routes.post("/screen")
def screen(sieve: Caller, body: requests.ScreenRequest) -> results.Audit:
    """Audits the given memories against each other, and stores nothing."""
    return sieve.screen(**dict(body))


@routes.post("/ask")
def ask(sieve: Caller, body: answers.AskRequest) -> answers.Answer:
    """An answer from memories that pass, with citations. `query` may stand for `question`."""
    return sieve.ask(**dict(body))


@routes.post("/ask/{answer_id}/feedback")
def rate_answer(sieve: Caller, answer_id: str, body: answers.Rating) -> answers.Rated:
    """The asker's rating, reported on each memory that the answer cited."""
    return sieve.rate_answer(answer_id, body.outcome, note=body.note)


@routes.get("/memories")
def memories(sieve: Caller, page: OwnPage) -> results.MemoryPage:
    """Memories with their verdicts, newest first. With `person`, only that person's own."""
    return sieve.memories(**dict(page))


@routes.get("/memories/{memory_id}")
def memory(sieve: Caller, memory_id: str, person: str | None = None) -> results.Story:
    """A verdict, with the memory's history. With `person`, only one of that person's own."""
    return sieve.memory(memory_id, person=person)


@routes.post("/lookup")
def lookup(sieve: Caller, body: requests.LookupRequest) -> results.MemoryPage:
    """Memories with their verdicts, by query, by subject, or under a prefix of scopes."""
    return sieve.lookup(**dict(body))


@routes.get("/scopes")
def scopes(sieve: Caller, under: str | None = None) -> list[str]:
    """The scopes in which the caller may see a memory."""
    return sieve.scopes(under)


@routes.patch("/memories/{memory_id}")
def update(sieve: Caller, memory_id: str, body: requests.UpdateRequest) -> results.Verdict:
    """Admin only: changes the fields given. A null clears `agents` or `expires_at`."""
    return sieve.update(memory_id, **body.model_dump(exclude_unset=True))


@routes.post("/forget")
def forget(sieve: Caller, body: requests.ForgetRequest) -> results.Forgotten:
    """Removes a memory from every table, index and file."""
    return sieve.forget(**dict(body))


@routes.post("/feedback")
def feedback(sieve: Caller, body: requests.FeedbackRequest) -> results.Verdict:
    """Raises or lowers a memory's trust, once for each agent."""
    return sieve.feedback(**dict(body))


@routes.post("/improve")
def improve(sieve: Caller, body: requests.ScopeRequest | None = None) -> results.Improved:
    """Distils recurring lessons into rules."""
    return sieve.improve(scope=body.scope if body else None)


@routes.get("/rules")
def rules(
    sieve: Caller, query: str | None = None, scope: str | None = None, person: str | None = None
) -> results.Rules:
    """The rules that pass: those that match the query, or else the newest."""
    return sieve.rules(query, scope=scope, person=person)


@routes.get("/review")
def review(sieve: Caller, scope: str | None = None, limit: int = DEFAULT_PAGE) -> results.Review:
    """Admin only: open disputes and held memories."""
    return sieve.review(scope=scope, limit=limit)


@routes.post("/review")
def settle(sieve: Caller, body: requests.RulingRequest) -> results.Verdict:
    """Admin only: keeps one or both, releases a false alarm, or undoes a ruling."""
    return sieve.settle(**dict(body))


@routes.get("/graph")
def graph(sieve: Caller, page: Page) -> results.Graph:
    """A page of memories with their sessions, events and conflicts."""
    return sieve.graph(**dict(page))


@routes.get("/activity")
def activity(sieve: Caller, page: Page) -> results.Activity:
    """Who read and wrote what, by id, newest first."""
    return sieve.activity(**dict(page))


@routes.get("/status")
def status(sieve: Caller, scope: str | None = None) -> results.HookStatus:
    """What the hooks captured, served and withheld in the last seven days."""
    return sieve.status(scope=scope)


@routes.get("/sessions")
def sessions(sieve: Caller, page: OwnPage) -> results.SessionPage:
    """Sessions, newest first. With `person`, only those that are all that person's."""
    return sieve.sessions(**dict(page))


@routes.get("/sessions/{session_id:path}/timeline")
def timeline(
    sieve: Caller, session_id: str, scope: str | None = None, person: str | None = None
) -> results.Timeline:
    """A session's events in order, and the memories that came out of it."""
    return sieve.timeline(session_id, scope=scope, person=person)


@routes.post("/sessions/share")
def share_session(sieve: Caller, body: requests.ShareRequest) -> results.SessionInfo:
    """Lets other keys see one of your conversations. `shared: false` takes that back."""
    return sieve.share_session(**dict(body))


@routes.post("/sessions/delete")
def delete_session(sieve: Caller, body: DeleteSessionRequest) -> results.SessionDeletion:
    """Deletes a session for good. `dry_run` shows what that takes, and gives a `plan`."""
    return sieve.delete_session(**dict(body))


@routes.post("/erase")
def erase(sieve: Caller, body: erasure.EraseRequest) -> erasure.Erasure:
    """Admin only: erases a person, audits the result and certifies it."""
    return sieve.erase(**dict(body))


@routes.post("/erase/audit")
def audit_person(sieve: Caller, body: erasure.PersonRequest) -> erasure.PersonAudit:
    """Admin only: probes and scans for a person, and erases nothing."""
    return sieve.audit_person(**dict(body))


@routes.post("/erase/lift")
def lift_suppression(sieve: Caller, body: erasure.LiftRequest) -> erasure.Lifted:
    """Admin only: lets an erased person be remembered again."""
    return sieve.lift_suppression(**dict(body))


@routes.post("/demo/seed")
def seed_demo(sieve: Caller) -> results.Demo:
    """Admin only: resets the `demo` namespace to the sample project."""
    return sieve.seed_demo()


@routes.get("/api/rules/{scope:path}")
def scope_digest(
    sieve: Caller, scope: str, max_tokens: int | None = None, person: str | None = None
) -> results.Digest:
    """One scope's passing memories, by subject."""
    return sieve.digest(scope=scope, max_tokens=max_tokens, person=person)


@routes.get("/api/search")
def search(
    sieve: Caller, q: str, scope: str | None = None, person: str | None = None
) -> results.Digest:
    """The passing memories that match `q`, by scope and subject."""
    return sieve.digest(scope=scope, query=q, person=person)


@routes.get("/api/context")
def context(sieve: Caller, wanted: Annotated[DigestQuery, Query()]) -> results.Digest:
    """The caller's passing memories, by scope and subject."""
    return sieve.digest(**dict(wanted))


class VerifyRequest(fields.Request):
    certificate: Any


async def _repeats_a_key(request: Request) -> bool:
    """FastAPI keeps the last of two equal keys, which would hide an edit."""
    try:
        parse_document(await request.body())
    except InvalidInputError as error:
        return isinstance(error, AmbiguousJsonError)
    return False


@open_routes.get("/certificates/public-key", response_class=PlainTextResponse)
def public_key(sieve: Caller) -> str:
    """Every public key that has signed here, as PEM, the current one first."""
    return sieve.public_key()


@open_routes.post("/certificates/verify")
def verify_certificate(
    sieve: Caller, body: VerifyRequest, repeats_a_key: Annotated[bool, Depends(_repeats_a_key)]
) -> Verification:
    """Checks a certificate against this server's keys, and names the steps that fail."""
    if repeats_a_key:
        return Verification.of(["format"])
    return sieve.verify_certificate(body.certificate)


@routes.get("/certificates", response_model=Ledger, responses={200: {"content": {"text/csv": {}}}})
def certificates(
    sieve: Caller, form: Annotated[Literal["json", "csv"], Query(alias="format")] = "json"
) -> Ledger | Response:
    """Admin only: the namespace's ledger, oldest first, and whether it verifies."""
    if form == "json":
        return sieve.certificates()
    download = {"Content-Disposition": 'attachment; filename="certificates.csv"'}
    return Response(sieve.certificates_csv(), media_type="text/csv", headers=download)


@routes.get("/certificates/{certificate_id}", responses={200: {"content": {"text/html": {}}}})
def certificate(
    sieve: Caller,
    certificate_id: str,
    form: Annotated[Literal["json", "html"], Query(alias="format")] = "json",
) -> Response:
    """Admin only: one certificate, or its printable page."""
    if form == "json":
        return JSONResponse(sieve.certificate(certificate_id))
    page = sieve.certificate_page(certificate_id)
    return HTMLResponse(page, headers={"Content-Security-Policy": _PAGE_POLICY})


@routes.post("/impact")
def impact(sieve: Caller, body: ImpactRequest) -> results.ImpactRun:
    """Traces a change to a column, and keeps the run for an admin to decide."""
    return sieve.impact(**dict(body))


@routes.get("/impact")
def impact_runs(sieve: Caller, page: Page) -> results.RunPage:
    """Earlier runs, newest first."""
    return sieve.impact_runs(**dict(page))


@routes.get("/impact/{run_id}")
def impact_run(sieve: Caller, run_id: str) -> results.ImpactRun:
    """One run, with what was decided."""
    return sieve.impact_run(run_id)


@routes.post("/impact/{run_id}/approve")
def approve_impact(sieve: Caller, run_id: str) -> results.ImpactRun:
    """Admin only: stores the incident, and writes it to DataHub if one is connected."""
    return sieve.approve_impact(run_id)


@routes.post("/impact/{run_id}/reject")
def reject_impact(sieve: Caller, run_id: str) -> results.ImpactRun:
    """Admin only: closes a run, and writes nothing."""
    return sieve.reject_impact(run_id)


@routes.get("/catalog/assets")
def assets(sieve: Caller, search: Annotated[AssetSearch, Query()]) -> results.AssetList:
    """Searches the catalog by name."""
    return sieve.assets(**dict(search))


@routes.get("/catalog/asset")
def asset(sieve: Caller, wanted: Annotated[AssetRequest, Query()]) -> results.AssetDetail:
    """One asset with its columns and owners. Its id is in the query, since it may hold a slash."""
    return sieve.asset(**dict(wanted))

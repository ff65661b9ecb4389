"""The routes for certificates."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse

from memsieve.domain import fields
from memsieve.domain.certificates import AmbiguousJsonError, Ledger, Verification, parse_document
from memsieve.domain.errors import InvalidInputError
from memsieve.interfaces.rest.routes import KEYED, Caller

_PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"

# Include `open_routes` first, or `public-key` is taken for a certificate's id.
open_routes = APIRouter()
routes = APIRouter(dependencies=KEYED)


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

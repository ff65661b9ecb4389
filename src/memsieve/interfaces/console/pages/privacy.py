"""Asking, auditing and erasing a person, and the certificates that come of it.

A person's name is always posted, so that it stays out of URLs and the browser's history.
"""

import re
from functools import partial
from typing import Any

from starlette.responses import HTMLResponse, Response

from memsieve.domain.erasure import PlanChangedError
from memsieve.domain.errors import MismatchError
from memsieve.interfaces.console.differences import mark
from memsieve.interfaces.console.visit import Visit, get, post

_PRINT_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'none'"
)
_DECISION = "about:"
_LEDGER_PAGE = 20


def page(visit: Visit, **results: object) -> Response:
    ledger = visit.sieve.certificates() if visit.is_admin else None
    nothing = dict.fromkeys(("answer", "rated", "audit", "erasure", "mismatch", "has_changed"))
    most = None if visit.given("all") else _LEDGER_PAGE
    return visit.render("privacy", ledger=ledger, most=most, mark=mark, **nothing | results)


def ask(visit: Visit) -> Response:
    return page(visit, answer=visit.sieve.ask(visit.text("question")))


def rate(visit: Visit) -> Response:
    rated = visit.sieve.rate_answer(visit.text("answer_id"), visit.text("outcome"))
    return page(visit, rated=rated)


def audit(visit: Visit) -> Response:
    try:
        return page(visit, audit=visit.sieve.audit_person(**_person(visit)))
    except MismatchError as error:
        return page(visit, mismatch=_for_a_page(error))


def certificate(visit: Visit) -> Response:
    document = visit.sieve.certificate(visit.id)
    tampered = _tampered(document) if visit.text("check") == "tamper" else None
    is_asked = visit.given("check") and "damaged" not in document
    verification = visit.sieve.verify_certificate(tampered or document) if is_asked else None
    return visit.render(
        "certificate", certificate=document, tampered=tampered, verification=verification
    )


def printable(visit: Visit) -> Response:
    html = visit.sieve.certificate_page(visit.id)
    return HTMLResponse(html, headers={"Content-Security-Policy": _PRINT_POLICY})


def ledger_as_csv(visit: Visit) -> Response:
    return _download(visit.sieve.certificates_csv(), "text/csv", "certificates.csv")


def ledger_as_json(visit: Visit) -> Response:
    document = visit.sieve.certificates().model_dump_json(indent=2)
    return _download(document, "application/json", "certificates.json")


def public_key(visit: Visit) -> Response:
    return _download(visit.sieve.public_key(), "application/x-pem-file", "memsieve-public-key.pem")


def erase(visit: Visit, *, dry_run: bool = False) -> Response:
    decisions = {
        name.removeprefix(_DECISION): decision
        for name, decision in visit.fields.items()
        if name.startswith(_DECISION)
    }
    shown = partial(page, visit, decisions=decisions)
    try:
        erasure = visit.sieve.erase(
            **_person(visit),
            mode=visit.text("mode"),
            dry_run=dry_run,
            confirm=[place for place, decision in decisions.items() if decision == "them"],
            dismiss=[place for place, decision in decisions.items() if decision == "other"],
            plan=visit.given("plan"),
        )
    except PlanChangedError as changed:
        return shown(erasure=changed.preview, has_changed=True)
    except MismatchError as error:
        return shown(mismatch=_for_a_page(error))
    return shown(erasure=erasure)


def _person(visit: Visit) -> dict[str, Any]:
    return {
        "name": visit.text("name"),
        "aliases": visit.listed("aliases"),
        "identifiers": visit.listed("identifiers"),
        "person": visit.given("person"),
    }


def _for_a_page(error: MismatchError) -> str:
    """Without the command's flag, for which the page has a button."""
    return re.sub(r" \(--confirm .*\)|`", "", str(error))


def _tampered(document: dict[str, Any]) -> dict[str, Any]:
    """A copy that claims one more deletion. The ledger is not touched."""
    return document | {"removed": document.get("removed", 0) + 1}


def _download(content: str, media_type: str, name: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=media_type, headers=headers)


routes = [
    get("/privacy", page),
    post("/privacy/ask", ask),
    post("/privacy/rate", rate),
    post("/privacy/audit", audit),
    post("/privacy/preview", partial(erase, dry_run=True)),
    post("/privacy/erase", erase),
    get("/privacy/ledger.csv", ledger_as_csv),
    get("/privacy/ledger.json", ledger_as_json),
    get("/privacy/public-key.pem", public_key),
    get("/privacy/certificates/{id}", certificate),
    get("/privacy/certificates/{id}/print", printable),
]

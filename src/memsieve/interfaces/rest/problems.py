"""Errors as RFC 9457 problem documents."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from memsieve.domain import errors
from memsieve.domain.erasure import PlanChangedError
from memsieve.domain.fields import explain
from memsieve.text.secrets import redact_quickly

MEDIA_TYPE = "application/problem+json"

_STATUSES = (
    (errors.AuthenticationError, HTTPStatus.UNAUTHORIZED),
    (errors.ForbiddenError, HTTPStatus.FORBIDDEN),
    (errors.NotFoundError, HTTPStatus.NOT_FOUND),
    (errors.ConflictError, HTTPStatus.CONFLICT),
    (errors.InvalidInputError, HTTPStatus.UNPROCESSABLE_ENTITY),
)


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    error: str | None = None
    """The name of the Python exception, if it is one of Memsieve's."""


def problem_for(error: Exception) -> JSONResponse:
    status, detail = describe(error)
    name = next((k.__name__ for k in type(error).__mro__ if k.__name__ in errors.BY_NAME), None)
    problem = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, error=name)
    body = problem.model_dump(exclude_none=True)
    if isinstance(error, PlanChangedError):
        body["preview"] = error.preview.model_dump(mode="json")
    headers = error.headers if isinstance(error, HTTPException) else None
    if status == HTTPStatus.UNAUTHORIZED:
        headers = {"WWW-Authenticate": "Bearer"}
    return JSONResponse(body, status, headers, MEDIA_TYPE)


def describe(error: Exception) -> tuple[int, str]:
    """Its status, and a message that holds no secret."""
    status, detail = _status_and_detail(error)
    return status, redact_quickly(detail).text


def _status_and_detail(error: Exception) -> tuple[int, str]:
    if isinstance(error, errors.MemsieveError):
        statuses = (status for kind, status in _STATUSES if isinstance(error, kind))
        return next(statuses, HTTPStatus.SERVICE_UNAVAILABLE), str(error)
    if isinstance(error, RequestValidationError):
        return HTTPStatus.UNPROCESSABLE_ENTITY, _explain_request(error)
    if isinstance(error, HTTPException) and error.status_code == HTTPStatus.BAD_REQUEST:
        return HTTPStatus.UNPROCESSABLE_ENTITY, "the body is not JSON in UTF-8"
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    return HTTPStatus.INTERNAL_SERVER_ERROR, "the request failed; the server's log says why"


def answer_with_problems(app: FastAPI) -> None:
    async def handle(_: Request, error: Exception) -> JSONResponse:
        return problem_for(error)

    for kind in (errors.MemsieveError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, handle)


def _explain_request(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return f"the body is not valid JSON, near character {first['loc'][-1]}"
    if tuple(first["loc"]) == ("body",) and first["type"] != "value_error":
        return "the body must be a JSON object, sent with Content-Type: application/json"
    return explain({**each, "loc": each["loc"][1:]} for each in error.errors())

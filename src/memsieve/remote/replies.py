"""Finds a team's server, and reads its replies. The hooks use this too, so it imports little."""

from typing import Any

import httpx2

from memsieve.domain import errors

KEY_VARIABLE = "MEMSIEVE_API_KEY"
CONNECTING_SECONDS = 8
PATIENCE_SECONDS = 150
"""A write may wait two minutes for another."""

_REFUSALS = {
    401: errors.AuthenticationError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.InvalidInputError,
    422: errors.InvalidInputError,
}


def parse_url(given: str, called: str) -> tuple[str, str | None]:
    """The server's base URL, and any scope that the given one names."""
    try:
        url = httpx2.URL(given.strip())
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise errors.InvalidInputError(
            f"{called} takes an http or https URL without credentials, such as http://host:8000"
        )
    path = url.path.rstrip("/").removesuffix("/mcp")
    return str(url.copy_with(path=path, query=None, fragment=None)), url.params.get("scope")


def authorization(key: str, url: str) -> dict[str, str]:
    if not ((key := key.strip()) and key.isascii() and key.isprintable()):
        raise errors.AuthenticationError(f"set {KEY_VARIABLE} to your key for {url}")
    return {"Authorization": f"Bearer {key}"}


def unanswered(url: str, error: Exception) -> errors.ServerError:
    is_late = isinstance(error, TimeoutError | httpx2.TimeoutException)
    return errors.ServerError(f"{url} did not answer{' in time' if is_late else f': {error}'}")


def problem_in(response: httpx2.Response, url: str, wanted: str) -> dict[str, Any] | None:
    """None if it succeeded with the `wanted` media type."""
    kind = response.headers.get("content-type", "").partition(";")[0]
    if kind == "application/problem+json":
        problem: dict[str, Any] = response.json()
        return problem
    if kind != wanted or not response.is_success:
        raise errors.ServerError(f"{url} answered {response.status_code}, and not as Memsieve does")
    return None


def error_for(status: int) -> type[errors.MemsieveError]:
    return _REFUSALS.get(status, errors.ServerError)

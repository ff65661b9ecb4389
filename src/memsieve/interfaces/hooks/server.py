"""Calls a team's server, with the key from the environment."""

import hashlib
import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import httpx2

from memsieve.domain import errors
from memsieve.interfaces.hooks.log import within
from memsieve.text.normalise import normalise
from memsieve.text.secrets import Redactor
from memsieve.worktree.scopes import find_repository

_KEY_VARIABLE = "MEMSIEVE_API_KEY"
_CONNECTING_SECONDS = 8
_REFUSALS = {
    401: errors.AuthenticationError,
    403: errors.ForbiddenError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.InvalidInputError,
    422: errors.InvalidInputError,
}

_redactor = Redactor()
_http = cache(httpx2.Client)


def clean(text: str) -> str:
    """For every text that leaves this machine."""
    return _redactor.redact(normalise(text)).text


clean_again = lru_cache(16)(clean)
"""For the files that go with every prompt."""


def warm_up() -> None:
    clean("warm")
    _http()


class Server:
    def __init__(self, remote: str, seconds: float = 150) -> None:
        """`seconds` bounds a whole call, from looking up the name to the reply's last byte."""
        try:
            url = httpx2.URL(remote.strip())
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise errors.InvalidInputError(
                "--remote takes an http or https URL without credentials, such as http://host:8000"
            )
        self._scope, self._seconds = url.params.get("scope"), seconds
        path = url.path.rstrip("/").removesuffix("/mcp")
        self.url = str(url.copy_with(path=path, query=None, fragment=None))
        self.file_name = hashlib.sha256(self.url.encode()).hexdigest()[:16]

    def scope(self, folder: Path) -> str | None:
        """As `memsieve mcp --remote` chooses it."""
        repository = None if self._scope else find_repository(folder)
        return repository.scope if repository else self._scope or None

    def get(self, path: str, **query: str | int | None) -> Any:
        return self._call("GET", path, params={k: v for k, v in query.items() if v is not None})

    def post(self, path: str, **body: object) -> Any:
        return self._call("POST", path, json=body)

    def _call(self, method: str, path: str, **content: Any) -> Any:
        key = os.environ.get(_KEY_VARIABLE, "").strip()
        if not (key and key.isascii() and key.isprintable()):
            raise errors.AuthenticationError(f"set {_KEY_VARIABLE} to your key for {self.url}")
        content["headers"] = {"Authorization": f"Bearer {key}"}
        content["timeout"] = httpx2.Timeout(self._seconds, connect=_CONNECTING_SECONDS)
        url = self.url + path
        try:
            reply = within(self._seconds, lambda: _http().request(method, url, **content))
        except (TimeoutError, httpx2.TimeoutException):
            raise errors.ServerError(f"{self.url} did not answer in time") from None
        except httpx2.HTTPError as error:
            raise errors.ServerError(f"{self.url} did not answer: {error}") from None
        return self._content(reply)

    def _content(self, response: httpx2.Response) -> Any:
        kind, status = response.headers.get("content-type"), response.status_code
        if kind == "application/problem+json":
            detail = response.json().get("detail")
            raise _REFUSALS.get(status, errors.ServerError)(f"{self.url} refused: {detail}")
        if kind != "application/json" or not response.is_success:
            raise errors.ServerError(f"{self.url} answered {status}, and not as Memsieve does")
        return response.json()

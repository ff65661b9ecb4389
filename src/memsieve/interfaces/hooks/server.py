"""Calls a team's server, with the key from the environment."""

import hashlib
import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import httpx2

from memsieve.interfaces.hooks.log import within
from memsieve.remote import replies
from memsieve.text.normalise import normalise
from memsieve.text.secrets import Redactor
from memsieve.worktree.scopes import find_repository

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
    def __init__(self, remote: str, seconds: float = replies.PATIENCE_SECONDS) -> None:
        """`seconds` bounds a whole call, from looking up the name to the reply's last byte."""
        self.url, self._scope = replies.parse_url(remote, "--remote")
        self._seconds = seconds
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
        key = os.environ.get(replies.KEY_VARIABLE, "")
        content["headers"] = replies.authorization(key, self.url)
        content["timeout"] = httpx2.Timeout(self._seconds, connect=replies.CONNECTING_SECONDS)
        url = self.url + path
        try:
            reply = within(self._seconds, lambda: _http().request(method, url, **content))
        except (TimeoutError, httpx2.HTTPError) as error:
            raise replies.unanswered(self.url, error) from None
        if (problem := replies.problem_in(reply, self.url, "application/json")) is None:
            return reply.json()
        raise replies.error_for(reply.status_code)(f"{self.url} refused: {problem.get('detail')}")

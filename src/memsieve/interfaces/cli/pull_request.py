"""Keeps one comment on the pull request that a GitHub Actions job runs for."""

import json
import os
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import httpx2

from memsieve.domain.errors import InvalidInputError, ServerError

_MARK = "<!-- memsieve impact -->"
_PAGE = 100
_SECONDS = 30


class PullRequest:
    def __init__(self) -> None:
        """Reads the job's variables, and contacts nothing."""
        names = ("GITHUB_TOKEN", "GITHUB_API_URL", "GITHUB_REPOSITORY", "GITHUB_EVENT_PATH")
        if missing := [name for name in names if not os.environ.get(name)]:
            raise InvalidInputError(f"--comment runs in GitHub Actions, and needs {missing[0]}")
        self._token, self._api, repository, event = (os.environ[name].strip() for name in names)
        try:
            number = int(json.loads(Path(event).read_bytes())["pull_request"]["number"])
        except (OSError, ValueError, LookupError, TypeError):
            raise InvalidInputError("--comment needs a job that a pull request started") from None
        self._issues = f"/repos/{repository}/issues"
        self._comments = f"{self._issues}/{number}/comments"

    def comment(self, text: str, *, only_to_update: bool) -> None:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Accept": "application/vnd.github+json",
        }
        body = {"body": f"{_MARK}\n{text}"}
        try:
            with httpx2.Client(base_url=self._api, headers=headers, timeout=_SECONDS) as github:
                if earlier := next(self._own_comments(github), None):
                    if earlier["body"].strip() != body["body"].strip():
                        path = f"{self._issues}/comments/{earlier['id']}"
                        github.patch(path, json=body).raise_for_status()
                elif not only_to_update:
                    github.post(self._comments, json=body).raise_for_status()
        except httpx2.HTTPStatusError as error:
            raise ServerError(
                f"GitHub refused the comment with {error.response.status_code}. The job needs "
                "`pull-requests: write`, which one from a fork does not get"
            ) from None
        except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError) as error:
            raise ServerError(f"GitHub did not take the comment ({type(error).__name__})") from None

    def _own_comments(self, github: httpx2.Client) -> Iterator[Any]:
        """Anyone can paste the mark. A job's own token is a bot's, and may not ask who it is."""
        user = github.get("/user")
        author = {"login": user.json()["login"]} if user.is_success else {"type": "Bot"}
        for page in count(1):
            reply = github.get(self._comments, params={"per_page": _PAGE, "page": page})
            for each in (comments := reply.raise_for_status().json()):
                if (
                    each["body"].startswith(_MARK)
                    and author.items() <= (each["user"] or {}).items()
                ):
                    yield each
            if len(comments) < _PAGE:
                return

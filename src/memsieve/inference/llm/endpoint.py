"""One model server: the key that it may be given, what else it is told, and how it fails."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, ValidationError

from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.providers import EmbeddingSettings, LlmSettings, is_on_this_machine

Body = TypeVar("Body", bound=BaseModel)

SDK_KEY = "unused"
"""Given to an SDK so that it looks for no credentials. The endpoint sets the real key."""

# The SDKs add a description of this machine, and headers taken from the environment.
_SENT_HEADERS = frozenset(
    {
        "accept",
        "accept-encoding",
        "anthropic-version",
        "content-length",
        "content-type",
        "host",
        "x-stainless-raw-response",  # the SDKs read this note to themselves back from the request
    }
)
_MAX_RESPONSE_BYTES = 32 * 2**20
_DEADLINE = "memsieve_deadline"


@dataclass(frozen=True, slots=True)
class Vendor:
    base_url: str
    key_variable: str
    url_variable: str

    def serves(self, url: str) -> bool:
        return urlsplit(url.lower())[:2] == urlsplit(self.base_url)[:2]

    def ambient_key(self, url: str) -> str | None:
        """The environment's key, if both it and `url` belong to this vendor."""
        key_is_for = os.environ.get(self.url_variable) or self.base_url
        if self.serves(url) and self.serves(key_is_for):
            return os.environ.get(self.key_variable, "").strip() or None
        return None


OPENAI = Vendor("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL")
ANTHROPIC = Vendor("https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")


class Endpoint:
    """What the adapters of its APIs are built on."""

    def __init__(self, settings: LlmSettings | EmbeddingSettings, vendor: Vendor) -> None:
        assert settings.model is not None
        self.model = settings.model
        self.base_url = settings.base_url or vendor.base_url
        self.timeout = settings.timeout
        self.name = f"{settings.model} at {urlsplit(self.base_url).netloc}"
        given = settings.api_key
        self._key = given.get_secret_value() if given else vendor.ambient_key(self.base_url)
        if self._key is None and vendor.serves(self.base_url):
            raise self.fault(
                f"needs a key: set api_key, or {vendor.key_variable} without {vendor.url_variable}"
            )
        try:
            self.http = httpx2.Client(
                base_url=self.base_url,
                timeout=self.timeout,
                follow_redirects=False,
                trust_env=not is_on_this_machine(self.base_url),
                event_hooks={"request": [self._prepare], "response": [_limit]},
            )
        except (httpx2.InvalidURL, ValueError, ImportError, OSError) as error:
            raise self.fault(
                f"has an unusable address, proxy or certificate setting ({type(error).__name__})"
            ) from None

    def fault(self, what: str) -> ModelUnavailableError:
        return ModelUnavailableError(f"{self.name} {what}")

    @contextmanager
    def translating(self, *sdk_errors: type[Exception]) -> Iterator[None]:
        """Turns a failed request into our error, unchained: servers echo keys and prompts."""
        failures: tuple[type[Exception], ...] = (httpx2.HTTPError, UnicodeError, *sdk_errors)
        try:
            yield
        except failures as error:
            raise self.fault(self._explain(error)) from None

    def read(self, content: bytes, body: type[Body]) -> Body:
        try:
            return body.model_validate_json(content, strict=True)
        except ValidationError:
            raise self.fault("sent a malformed response; check base_url") from None

    def _prepare(self, request: httpx2.Request) -> None:
        for header in set(request.headers) - _SENT_HEADERS:
            del request.headers[header]
        request.headers["user-agent"] = "memsieve"
        if self._key is not None:
            request.headers["authorization"] = f"Bearer {self._key}"
        request.extensions[_DEADLINE] = time.monotonic() + request.extensions["timeout"]["read"]

    def _explain(self, error: BaseException) -> str:
        response = getattr(error, "response", None)
        if isinstance(response, httpx2.Response) and not response.is_success:
            return f"answered HTTP {response.status_code}: {_status_cause(response.status_code)}"
        if not isinstance(error, httpx2.HTTPError):
            error = error.__cause__ or error
        if isinstance(error, httpx2.TimeoutException):
            return f"timed out after {self.timeout:g} s"
        if isinstance(error, _OversizedResponseError):
            return "sent too large a response"
        if isinstance(error, UnicodeError):
            return "cannot be sent text that is not valid Unicode"
        return f"could not be reached ({type(error).__name__})"


class _OversizedResponseError(httpx2.TransportError):
    pass


class _LimitedStream(httpx2.SyncByteStream):
    """httpx2's timeout starts again with every byte, so alone it never ends a trickle."""

    def __init__(self, stream: httpx2.SyncByteStream, deadline: float) -> None:
        self._stream = stream
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._stream:
            size += len(chunk)
            if size > _MAX_RESPONSE_BYTES:
                raise _OversizedResponseError("the response is too large")
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the response is still arriving")
            yield chunk

    def close(self) -> None:
        self._stream.close()


def _limit(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.SyncByteStream)
    response.stream = _LimitedStream(response.stream, response.request.extensions[_DEADLINE])


def _status_cause(status: int) -> str:
    match status:
        case 401 | 403:
            return "the key is missing or was refused"
        case 404:
            return "no such model or path; check model and base_url"
        case 402 | 429:
            return "a rate limit or quota was reached"
        case _ if status < 400:
            return "redirects are not followed; check base_url"
        case _ if status < 500:
            return "the request was rejected; the model may not support it, or the text is too long"
        case _:
            return "the server failed or is not ready"

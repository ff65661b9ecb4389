"""Settings of the optional outside services: an LLM, embeddings, Cognee and DataHub."""

import ipaddress
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    model_validator,
)

from memsieve.domain.access import DEFAULT_NAMESPACE


def is_on_this_machine(url: str) -> bool:
    """Text meant for such a server must not leave the machine through a proxy."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _blank_is_unset(value: object) -> object:
    return (value.strip() or None) if isinstance(value, str) else value


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:  # its message would quote the URL, which may hold a password
        is_address = False
    if not is_address or " " in url or not url.isprintable():
        raise ValueError("must be an http or https URL, such as http://localhost:11434/v1")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("must have no user, password, query or fragment; a key goes in api_key")
    return url.rstrip("/")


def _checked_key(key: SecretStr) -> SecretStr:
    text = key.get_secret_value()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("must be one line of ASCII characters")
    return key


Url = Annotated[str, AfterValidator(_checked_url)]
ApiKey = Annotated[SecretStr, AfterValidator(_checked_key)]
Seconds = Annotated[float, Field(gt=0, le=600, allow_inf_nan=False)]
BLANK_IS_UNSET = BeforeValidator(_blank_is_unset)


class ProviderSettings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True
    )

    api_key: Annotated[ApiKey | None, BLANK_IS_UNSET] = None
    timeout: Seconds = 30
    """Seconds allowed for one request."""


class LlmSettings(ProviderSettings):
    """An outside LLM, which must support replies in a JSON schema.

    Without `api_key`, `OPENAI_API_KEY` or `ANTHROPIC_API_KEY` is used, but only for that vendor's
    own host; `OPENAI_BASE_URL` and `ANTHROPIC_BASE_URL` do not choose the host. Nothing is retried,
    and redirects are not followed.
    """

    provider: Literal["openai", "anthropic", "codex"]
    """`openai` is any OpenAI-compatible endpoint."""
    model: Annotated[str | None, BLANK_IS_UNSET] = None
    """Required, except for `codex`."""
    base_url: Annotated[Url | None, BLANK_IS_UNSET] = None
    """The vendor's own service when unset."""

    @model_validator(mode="after")
    def _fits_the_provider(self) -> Self:
        if self.provider != "codex":
            if self.model is None:
                raise ValueError(f"the {self.provider} provider needs a model")
        elif self.base_url is not None or self.api_key is not None:
            raise ValueError(
                "the codex provider runs on your ChatGPT login and takes no base_url or api_key"
            )
        return self


class EmbeddingSettings(ProviderSettings):
    """An outside embedding model. The relevance thresholds are tuned for the default one.

    Only the first 1,500 bytes of a text are sent, with no query or passage prefix. An erasure's
    probes are queries, so they name the person to this endpoint.
    """

    model: Annotated[str, Field(min_length=1)]
    base_url: Url
    """An OpenAI-compatible endpoint, up to but without `/embeddings`."""


class CogneeSettings(ProviderSettings):
    """Cognee is sent no suspected injection, distilled rule, excerpt or private conversation.

    In `sdk` mode one process at a time can have it open, its own variables go in the home's
    `cognee.env`, and a project's `.env` is not read.
    """

    mode: Literal["rest", "sdk"] = "rest"
    """`sdk` runs the package in this process."""
    url: Annotated[Url | None, BLANK_IS_UNSET] = None
    """The server, without `/api/v1`."""
    tenant_id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] | None = None
    """Cognee Cloud wants it."""
    folder: Path | None = None
    """The server's files, if they are on this machine, for an erasure's audit to scan."""
    cognify: bool | None = None
    """Whether to build the graph. Unset: if Cognee has an LLM."""
    graph_answer: bool = False
    """Adds Cognee's answer to `recall_answer`, at the cost of LLM calls in each pack."""
    min_similarity: Annotated[float, Field(ge=0, le=1)] = 0.3
    """The cosine below which a hit is ignored."""
    recall_timeout: Seconds = 5
    """Seconds that a pack waits for hits."""
    timeout: Seconds = 60
    """How long a forget, an erasure or a closing process waits for the mirror."""

    @model_validator(mode="after")
    def _fits_the_mode(self) -> Self:
        if self.mode == "rest" and self.url is None:
            raise ValueError("needs the url of a Cognee server, or else mode `sdk`")
        if self.mode == "sdk" and (self.url or self.api_key or self.tenant_id):
            raise ValueError("mode `sdk` runs in this process, and takes no url, key or tenant")
        return self


class DataHubSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    url: Url
    """Of GMS, the metadata service."""
    token: ApiKey | None = None
    """A personal access token. Write-back needs the privilege to manage documents.

    Search by name obeys its default view; a URN always works.
    """
    frontend_url: Url | None = None
    """Where people open DataHub, for links. By default, what the server says."""
    namespace: str = DEFAULT_NAMESPACE
    """The one tenant that reads and writes it."""
    timeout: Seconds = 30

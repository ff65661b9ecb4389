"""Settings of the Cognee mirror."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from memsieve.domain.providers import BLANK_IS_UNSET, ProviderSettings, Seconds, Url


class CogneeSettings(ProviderSettings):
    mode: Literal["rest", "sdk"] = "rest"
    url: Annotated[Url | None, BLANK_IS_UNSET] = None
    """The server, without `/api/v1`."""
    tenant_id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")] | None = None
    """Cognee Cloud wants it."""
    folder: Path | None = None
    """The server's files, if they are on this machine, for an erasure's audit to scan."""
    cognify: bool | None = None
    """Whether to build the graph. Unset: if Cognee has an LLM."""
    graph_answer: bool = False
    min_similarity: Annotated[float, Field(ge=0, le=1)] = 0.3
    recall_timeout: Seconds = 5
    timeout: Seconds = 60
    """How long a forget, an erasure or a closing process waits for the mirror."""

    @model_validator(mode="after")
    def _fits_the_mode(self) -> Self:
        if self.mode == "rest" and self.url is None:
            raise ValueError("needs the url of a Cognee server, or else mode `sdk`")
        if self.mode == "sdk" and (self.url or self.api_key or self.tenant_id):
            raise ValueError("mode `sdk` runs in this process, and takes no url, key or tenant")
        return self

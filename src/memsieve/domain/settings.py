"""Settings: `MEMSIEVE_*` variables, over `config.toml` in the home, over these defaults."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, SecretStr, model_validator

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.fields import Request
from memsieve.domain.providers import (
    CogneeSettings,
    DataHubSettings,
    EmbeddingSettings,
    LlmSettings,
)
from memsieve.files import find_home

MOST_DAYS = 36_500

_PREFIX = "MEMSIEVE_"
_SECTIONS: dict[str, type[BaseModel]] = {
    "llm": LlmSettings,
    "embeddings": EmbeddingSettings,
    "cognee": CogneeSettings,
    "datahub": DataHubSettings,
}


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _upper(value: object) -> object:
    return value.upper() if isinstance(value, str) else value


def _postgresql(url: SecretStr) -> SecretStr:
    scheme, found, rest = url.get_secret_value().strip().partition("://")
    # SQLAlchemy's URLs, which many people have at hand, name a driver after a plus sign.
    if not found or scheme.partition("+")[0] not in ("postgresql", "postgres"):
        raise ValueError("must be a URL such as postgresql://user:password@host/database")
    return SecretStr(f"postgresql://{rest}")


DatabaseUrl = Annotated[SecretStr, AfterValidator(_postgresql)]


class Settings(Request):
    """Settings are keys of `config.toml` in the home, which is Memsieve's folder in your platform's
    user data folder. `memsieve doctor` shows where that is.

    A variable in capitals takes precedence: `MEMSIEVE_LOG_LEVEL`, or `MEMSIEVE_LLM_API_KEY` for
    `api_key` under `[llm]`. Two variables have no key: `MEMSIEVE_NAMESPACE` is the default for
    `--namespace`, and `MEMSIEVE_API_KEY` is the key that is sent to a team's server.
    """

    home: Path
    """Holds the store, signing keys and logs. Found by itself, or set by `MEMSIEVE_HOME`."""
    database_url: DatabaseUrl | None = None
    """A PostgreSQL URL, with any of libpq's options. Unset, the store is a file in the home.
    Add `?options=-csearch_path%3DNAME` for another schema, and `sslmode=verify-full` for TLS."""
    database_connections: Annotated[int, Field(ge=2, le=500)] = 10
    """The size of each process's pool. Starting and erasing open one more."""
    signing_key: SecretStr | None = None
    """An Ed25519 private key in PEM, or its file. Without it, one is made in the home. To
    rotate, set a new key followed by the output of `memsieve certificates public-key`."""
    embedder: Literal["english", "multilingual"] = "english"
    """The local model that matches by meaning: a download of 23 MB, or of 480 MB."""
    model_folder: Path | None = None
    """For offline machines, in place of the Hugging Face cache. It holds `tokenizer.json` and
    `onnx/model_quantized.onnx` of `Xenova/all-MiniLM-L6-v2`, or `tokenizer.json` and
    `model.safetensors` of `sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2`."""
    warm_seconds: Annotated[int, Field(ge=0, le=7 * 86_400)] = 1_800
    """How long the hooks' background process stays after the last event. 0 switches it off."""
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(_upper)] = (
        "INFO"
    )
    """Logs go to stderr, with secrets redacted."""
    log_format: Literal["text", "json"] = "text"
    """`json` gives one object a line, and a line for each request."""
    allowed_hosts: Annotated[tuple[str, ...], BeforeValidator(_split)] = ()
    """Names that the server answers to, beside loopback names and, with `--host`, addresses and the
    machine's own. `*` accepts any."""
    allowed_origins: Annotated[tuple[str, ...], BeforeValidator(_split)] = ()
    """Other origins whose requests are not refused. No CORS headers are sent."""
    max_body_bytes: Annotated[int, Field(ge=1)] = 8 * 2**20
    """The largest request that the server accepts."""
    requests_per_minute: Annotated[int, Field(ge=1)] = 30_000
    """The limit for each key, on each server."""
    keyless_requests_per_minute: Annotated[int, Field(ge=1)] = 1_200
    """The limit for each address that calls without a valid key."""
    keep_tool_output_days: Annotated[int, Field(ge=1, le=MOST_DAYS)] | Literal["forever"] = 30
    """How long a conversation's tool output is kept, from when it was stored."""
    hook_nudge: bool = True
    """Whether the end of a turn may ask the agent to remember what it learned."""
    llm: LlmSettings | None = None
    """An outside LLM. Off by default."""
    embeddings: EmbeddingSettings | None = None
    """An outside embedding model, in place of the local one. Off by default."""
    cognee: CogneeSettings | None = None
    """A mirror in Cognee. Off by default."""
    datahub: DataHubSettings | None = None
    """A live DataHub. Off by default."""

    @model_validator(mode="after")
    def _has_one_embedder(self) -> Self:
        if self.embeddings and self.embedder != "english":
            raise ValueError("`embedder` and `embeddings` each choose a model: keep one of them")
        return self


def load_settings(home: str | os.PathLike[str] | None = None) -> Settings:
    try:
        folder = find_home(home)
        str(folder).encode()
    except (RuntimeError, UnicodeError):
        raise InvalidInputError("the home's path names an unknown user, or is not UTF-8") from None
    config = folder / "config.toml"
    values = _read_config(config) | _from_environment(_PREFIX, Settings.model_fields)
    for section, model in _SECTIONS.items():
        overrides = _from_environment(f"{_PREFIX}{section.upper()}_", model.model_fields)
        if overrides and isinstance(base := values.get(section, {}), dict):
            values[section] = base | overrides
    try:
        return Settings.of(**values | {"home": folder})
    except InvalidInputError as error:
        raise InvalidInputError(f"bad setting in {config} or {_PREFIX}*: {error}") from None


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise InvalidInputError(f"cannot read {path} as UTF-8 TOML: {error}") from None


def _from_environment(prefix: str, names: Mapping[str, object]) -> dict[str, str]:
    return {name: value for name in names if (value := os.environ.get(prefix + name.upper()))}

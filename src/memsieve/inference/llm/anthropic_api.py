"""Anthropic's Messages API, with structured outputs."""

import logging
from contextvars import ContextVar

from pydantic import BaseModel

from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm.endpoint import ANTHROPIC, SDK_KEY, Endpoint
from memsieve.inference.llm.interface import Reply, parse_reply

# Required by the API, and shared with whatever thinking the model does first.
_MAX_TOKENS = 8192

_IN_OUR_REQUEST = ContextVar("in_our_request", default=False)


class _Block(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    """The SDK builds its own types from a response without checking it."""

    content: list[_Block]
    stop_reason: str | None = None


class AnthropicLlm(Endpoint):
    def __init__(self, settings: LlmSettings) -> None:
        super().__init__(settings, ANTHROPIC)
        # At debug level the SDK logs whole requests. The host program's own are left to it.
        logging.getLogger("anthropic._base_client").addFilter(_is_not_ours)

    def ask(self, instructions: str, data: str, reply: type[Reply]) -> Reply:
        token = _IN_OUR_REQUEST.set(True)
        try:
            content = self._create_message(instructions, data, reply)
        finally:
            _IN_OUR_REQUEST.reset(token)
        message = self.read(content, _Message)
        if message.stop_reason == "refusal":
            raise self.fault("refused to answer")
        if message.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            raise self.fault("was cut off at its token limit")
        text = "".join(block.text for block in message.content if block.type == "text")
        return parse_reply(text, reply, self.name)

    def _create_message(self, instructions: str, data: str, reply: type[BaseModel]) -> bytes:
        import anthropic

        client = anthropic.Anthropic(
            api_key=SDK_KEY,
            base_url=self.base_url,
            http_client=self.http,
            max_retries=0,
            open_telemetry=False,
        )
        schema = anthropic.transform_schema(reply)
        with self.translating(anthropic.AnthropicError):
            return client.messages.with_raw_response.create(
                model=self.model,
                max_tokens=_MAX_TOKENS,
                system=instructions,
                messages=[{"role": "user", "content": data}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
                timeout=self.timeout,
            ).http_response.content


def _is_not_ours(record: logging.LogRecord) -> bool:
    return not _IN_OUR_REQUEST.get()

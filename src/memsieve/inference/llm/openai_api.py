"""Chat completions on any OpenAI-compatible endpoint."""

import json
import time

from pydantic import BaseModel, Field
from pydantic.json_schema import JsonSchemaValue

from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm.endpoint import OPENAI, SDK_KEY, Endpoint
from memsieve.inference.llm.interface import Reply, parse_reply, strict_schema


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    """The SDK builds its own types from a response without checking it."""

    choices: list[_Choice] = Field(min_length=1)


class OpenAiLlm(Endpoint):
    def __init__(self, settings: LlmSettings) -> None:
        super().__init__(settings, OPENAI)
        self._takes_temperature = True

    def ask(self, instructions: str, data: str, reply: type[Reply]) -> Reply:
        content = self._complete(instructions, data, strict_schema(reply))
        choice = self.read(content, _Completion).choices[0]
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise self.fault("refused to answer")
        if choice.finish_reason == "length":
            raise self.fault("was cut off at its token limit")
        return parse_reply(choice.message.content or "", reply, self.name)

    def _complete(self, instructions: str, data: str, schema: JsonSchemaValue) -> bytes:
        import openai

        client = openai.OpenAI(
            api_key=SDK_KEY,
            base_url=self.base_url,
            http_client=self.http,
            max_retries=0,
        )
        # Local servers constrain the reply to the schema, but do not show it to the model.
        system = f"{instructions}\n\nReply with JSON of this schema:\n{json.dumps(schema)}"
        deadline = time.monotonic() + self.timeout

        def send(temperature: float | openai.Omit) -> bytes:
            return client.chat.completions.with_raw_response.create(
                model=self.model,
                messages=[{"role": "system", "content": system}, {"role": "user", "content": data}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": schema},
                },
                temperature=temperature,
                timeout=max(deadline - time.monotonic(), 0.001),
            ).http_response.content

        with self.translating(openai.OpenAIError):
            if self._takes_temperature:
                try:
                    return send(temperature=0)
                except openai.BadRequestError as error:
                    # Reasoning models accept only their own, and nothing but this tells us so.
                    if "temperature" not in error.message:
                        raise
            content = send(temperature=openai.omit)
            self._takes_temperature = False
            return content

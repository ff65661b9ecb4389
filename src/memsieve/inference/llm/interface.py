"""What an LLM is asked: its data, the schema of its reply, and the check of that reply."""

import json
import re
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from memsieve.domain.errors import ModelUnavailableError

Reply = TypeVar("Reply", bound=BaseModel)

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class Llm(Protocol):
    name: str

    def ask(self, instructions: str, data: str, reply: type[Reply]) -> Reply:
        """The model's answer about `data`, checked against the schema of `reply`.

        A timeout, a refusal or a malformed answer raises ModelUnavailableError, which quotes
        no key, prompt or answer.
        """
        ...


def as_data(value: object) -> str:
    # Local servers read a literal <|im_end|> or its like as the end of the data's turn.
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


class _StrictSchema(GenerateJsonSchema):
    """OpenAI's structured outputs take only closed objects, with every field required."""

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return super().model_schema(schema) | {"additionalProperties": False}

    def field_is_required(self, field: Any, total: bool) -> bool:
        return True

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])


def strict_schema(reply: type[BaseModel]) -> JsonSchemaValue:
    return reply.model_json_schema(schema_generator=_StrictSchema)


def parse_reply(text: str, reply: type[Reply], speaker: str) -> Reply:
    text = text.strip()
    if not text:
        raise ModelUnavailableError(f"{speaker} gave an empty reply")
    # A server that does not enforce the schema often returns good JSON in a Markdown fence.
    fenced = _FENCED.fullmatch(text)
    try:
        return reply.model_validate_json(fenced[1] if fenced else text, strict=True, extra="forbid")
    except ValidationError as error:
        # Only the kinds of fault: an error's input, location and message can all quote the reply.
        faults = ", ".join(sorted({fault["type"] for fault in error.errors()}))
        raise ModelUnavailableError(
            f"{speaker} gave a reply that does not fit the schema ({faults})"
        ) from None

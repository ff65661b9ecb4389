import pytest
from pydantic import BaseModel

from memsieve.domain.errors import ModelUnavailableError
from memsieve.inference.llm.interface import parse_reply, strict_schema


class Item(BaseModel):
    count: int = 1


class Basket(BaseModel):
    items: list[Item]
    note: str | None = None


def test_every_object_of_a_schema_is_closed_and_fully_required():
    schema = strict_schema(Basket)
    for part in (schema, schema["$defs"]["Item"]):
        assert part["additionalProperties"] is False
        assert part["required"] == list(part["properties"])
        assert not any("default" in field for field in part["properties"].values())


@pytest.mark.parametrize("text", ['{"count": 2}', ' {"count": 2}\n', '```json\n{"count": 2}\n```'])
def test_json_is_read_bare_or_fenced(text):
    assert parse_reply(text, Item, "m") == Item(count=2)


@pytest.mark.parametrize(
    "text",
    [
        "private",
        '{"count": "private"}',
        '{"count": "2"}',
        '{"count": 2, "private": 1}',
        'private {"count": 2}',
        '{"count": 2} {"count": 3}',
        "null",
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_anything_else_is_refused_unquoted(text):
    with pytest.raises(ModelUnavailableError, match="does not fit the schema") as caught:
        parse_reply(text, Item, "m")
    assert "private" not in str(caught.value)

"""A question, its answer, and a rating of that answer."""

from typing import Literal

from pydantic import AliasChoices, Field

from memsieve.domain.fields import Name, Note, Query, Request
from memsieve.domain.memory import Outcome
from memsieve.domain.requests import DEFAULT_TOP_K, AsOf, Reader, Scope, TopK
from memsieve.domain.results import Result, Verdict


class AskRequest(Request):
    question: Query = Field(validation_alias=AliasChoices("question", "query"))
    scope: Scope = None
    top_k: TopK = DEFAULT_TOP_K
    as_of: AsOf = None
    person: Reader = None


class Rating(Request):
    outcome: Outcome
    note: Note | None = None


class RatingRequest(Rating):
    answer_id: Name


class Cited(Result):
    """A memory that an answer rests on."""

    memory_id: str
    text: str
    """The memory, or the passage that matched if it is a long record."""
    said_on: str
    disputed_with: list[str]
    person: str | None = None


class Answer(Result):
    """An answer from the memories that pass."""

    answer_id: str
    """The id to rate it by. Neither the question nor the answer is stored."""
    answer: str
    answered: bool
    """False if nothing trusted answers the question. Then there are no citations."""
    citations: list[Cited]
    disputed: bool
    """Whether a cited memory is in an open dispute."""
    method: Literal["extractive", "llm"]
    """`extractive` quotes the memories. It also stands in for an LLM that fails."""
    warnings: list[str]


class Rated(Result):
    """The cited memories, after a rating of their answer."""

    answer_id: str
    outcome: Outcome
    memories: list[Verdict]
    """The cited memories that the asker can still see, with their new trust."""

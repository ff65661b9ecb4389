"""What a hook on another machine asks of a server."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from memsieve.domain.fields import Content, Name, Note, Query, Request
from memsieve.domain.limits import PAGE_ITEMS
from memsieve.domain.results import Result


class ConversationRequest(Request):
    conversation: Name
    scope: Name | None = None


class BriefRequest(Request):
    """Without a `prompt`, it is for the start of a conversation or of a subagent."""

    client: Literal["claude-code", "codex", "gemini", "copilot", "cursor"]
    scope: Name | None = None
    conversation: Name | None = None
    session: Note = ""
    prompt: Query | None = None
    is_subagent: bool = False
    loaded_files: Annotated[
        list[Annotated[Note, Field(min_length=1)]], Field(max_length=PAGE_ITEMS)
    ]
    """The endings of the paths that the client loads by itself."""
    loaded_words: Content = ""
    """What those files say, which is not repeated."""
    own_tokens: Annotated[int, Field(ge=0, le=10_000)] = 0
    """How much the hook says beside the reply."""


class Briefed(Result):
    memory_id: str
    text: str
    at: datetime


class Brief(Result):
    text: str
    memories: list[Briefed]
    """Those that it quotes, for the hook to hold against its checkout."""


class Nudge(Result):
    is_due: bool

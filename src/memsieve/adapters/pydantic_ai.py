"""Long-term memory for a Pydantic AI agent."""

from collections.abc import Callable
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.capabilities import Capability
from pydantic_ai.messages import TextContent, UserPromptPart

from memsieve.adapters.personal import DEFAULT_MAX_TOKENS, GUIDANCE, PersonalMemory
from memsieve.asynchronous import AnySieve


def memory(
    sieve: AnySieve,
    *,
    person: Callable[[RunContext[Any]], str | None] = lambda run: run.user_id,
    scope: str | None = None,
    max_tokens: int = DEFAULT_MAX_TOKENS,
) -> Capability[Any]:
    """A capability: the agent is told what bears on each prompt, and can keep and drop memories.

    The person is the run's `user_id`, unless `person` finds them elsewhere, such as in `deps`.
    """

    def own(run: RunContext[Any]) -> PersonalMemory:
        return PersonalMemory(sieve, person(run), scope, max_tokens)

    async def remember(run: RunContext[Any], fact: str, replaces: str | None = None) -> str:
        return await own(run).remember(fact, replaces)

    async def recall(run: RunContext[Any], query: str) -> str:
        return await own(run).recall(query)

    async def forget(run: RunContext[Any], memory_id: str) -> str:
        return await own(run).forget(memory_id)

    calls: list[Callable[..., Any]] = [remember, recall, forget]
    for call in calls:
        call.__doc__ = getattr(PersonalMemory, call.__name__).__doc__
    capability = Capability[Any](id="memsieve", instructions=GUIDANCE, tools=calls)

    # As data, and rewritten, so that the history does not go on telling what has been replaced.
    @capability.state(authority="none", on_change="rewrite")
    async def memories(run: RunContext[Any]) -> str | None:
        return await own(run).briefing(_last_prompt(run))

    return capability


def _last_prompt(run: RunContext[Any]) -> str:
    """A run that goes on from its history has no prompt of its own."""
    parts = [part for message in run.messages for part in message.parts]
    said = [part.content for part in parts if isinstance(part, UserPromptPart)]
    for prompt in [run.prompt or "", *reversed(said)]:
        pieces = [prompt] if isinstance(prompt, str) else prompt
        texts = [each.content if isinstance(each, TextContent) else each for each in pieces]
        if text := "\n".join(each for each in texts if isinstance(each, str)):
            return text
    return ""

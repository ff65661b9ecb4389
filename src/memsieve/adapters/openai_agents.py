"""Long-term memory for an agent of the OpenAI Agents SDK."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from agents import Agent, RunContextWrapper, Tool, function_tool

from memsieve.adapters.personal import DEFAULT_MAX_TOKENS, GUIDANCE, PersonalMemory
from memsieve.asynchronous import AnySieve

_Context = TypeVar("_Context")


def with_memory(
    agent: Agent[_Context],
    sieve: AnySieve,
    *,
    person: Callable[[_Context], str],
    scope: str | None = None,
    max_tokens: int = DEFAULT_MAX_TOKENS,
) -> Agent[_Context]:
    """A copy of `agent` that is told what bears on each prompt, and can keep and drop memories.

    `person` is given the run's `context`, which the model neither sees nor sets.
    """

    def memory(run: RunContextWrapper[_Context]) -> PersonalMemory:
        return PersonalMemory(sieve, person(run.context), scope, max_tokens)

    async def instructions(run: RunContextWrapper[_Context], _: Agent[_Context]) -> str:
        briefing = await memory(run).briefing(_last_prompt(run.turn_input))
        return "\n\n".join(filter(None, [await agent.get_system_prompt(run), GUIDANCE, briefing]))

    async def remember(run: RunContextWrapper[Any], fact: str, replaces: str | None = None) -> str:
        return await memory(run).remember(fact, replaces)

    async def recall(run: RunContextWrapper[Any], query: str) -> str:
        return await memory(run).recall(query)

    async def forget(run: RunContextWrapper[Any], memory_id: str) -> str:
        return await memory(run).forget(memory_id)

    tools: list[Tool] = [*agent.tools]
    calls: list[Callable[..., Any]] = [remember, recall, forget]
    for call in calls:
        call.__doc__ = getattr(PersonalMemory, call.__name__).__doc__
        tools.append(function_tool(call))
    return agent.clone(instructions=instructions, tools=tools)


def _last_prompt(items: Iterable[Any]) -> str:
    for item in reversed([*items]):
        if item.get("role") == "user":
            content = item["content"]
            parts = [content] if isinstance(content, str) else [p.get("text") for p in content]
            if text := "\n".join(filter(None, parts)):
                return text
    return ""

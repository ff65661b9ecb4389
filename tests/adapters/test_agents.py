"""The same guarantees in both agent frameworks, each with a scripted model."""

import asyncio
import re
import runpy
import sys
from pathlib import Path

import pytest
from support import PLANTED, served

from memsieve import InvalidInputError

pytestmark = pytest.mark.embedded

EXAMPLES = Path(__file__).parents[2] / "examples"
WHERE = "Where do I live?"


class OpenAiAgents:
    heading = "OpenAI Agents SDK"

    def model(self, calls=()):
        from agents.testing import ScriptedModel, assistant_message, function_call

        steps = [[function_call(*call, call_id=f"c{n}")] for n, call in enumerate(calls)]
        self._model = ScriptedModel([*steps, [assistant_message("Done.")]])
        return self._model

    def run(self, sieve, person, prompt, *calls):
        from agents import Agent, Runner

        from memsieve.adapters.openai_agents import with_memory

        plain = Agent(name="Bot", instructions=lambda _, __: "Be brief.", model=self.model(calls))
        agent = with_memory(plain, sieve, person=lambda context: context)
        said = [{"role": "user", "content": [{"type": "input_text", "text": prompt}]}]

        async def streamed():
            running = Runner.run_streamed(agent, said, context=person, max_turns=len(calls) + 1)
            async for _ in running.stream_events():
                pass

        asyncio.run(streamed())
        assert self._model.last_call.system_instructions.startswith("Be brief.")
        self.tools = {tool.name: tool.params_json_schema for tool in agent.tools}
        return [each["output"] for each in self._model.last_call.input if "output" in each]

    @property
    def told(self):
        return self._model.last_call.system_instructions


class PydanticAi:
    heading = "Pydantic AI"

    def model(self, calls=()):
        from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
        from pydantic_ai.models.function import FunctionModel

        steps = iter([*(ToolCallPart(*call) for call in calls), TextPart("Done.")])

        def respond(messages, info):
            self._parts = [part for message in messages for part in message.parts]
            self.tools = {tool.name: tool.parameters_json_schema for tool in info.function_tools}
            return ModelResponse([next(steps)])

        return FunctionModel(respond)

    def run(self, sieve, person, prompt, *calls, history=None):
        from pydantic_ai import Agent

        from memsieve.adapters.pydantic_ai import memory

        agent = Agent(self.model(calls), capabilities=[memory(sieve)])
        done = asyncio.run(agent.run([prompt], user_id=person, message_history=history))
        self.history = done.all_messages()
        return [str(part.content) for part in self._parts if part.part_kind == "tool-return"]

    @property
    def told(self):
        return "\n".join(str(p.content) for p in self._parts if p.part_kind == "user-prompt")


in_pydantic_ai = pytest.mark.xdist_group("pydantic-ai")


@pytest.fixture(
    params=[
        pytest.param(OpenAiAgents, marks=pytest.mark.xdist_group("openai-agents")),
        pytest.param(PydanticAi, marks=in_pydantic_ai),
    ]
)
def framework(request):
    return request.param()


def towns(text):
    return re.findall("Lisbon|Porto|Gdansk", text)


def remember(fact, **more):
    return "remember", {"fact": fact, "replaces": None, **more}


def test_the_model_is_told_its_own_users_current_facts(framework, bot, documented):
    framework.run(bot, "cust-1", "Hello", remember("I live in Lisbon."))
    corrected = framework.run(
        bot, "cust-1", WHERE, remember("I live in Porto."), ("recall", {"query": WHERE})
    )
    assert "It replaces mem_" in corrected[0]
    assert towns(corrected[1]) == towns(framework.told) == ["Porto"]
    framework.run(bot, "cust-2", WHERE, remember("I live in Gdansk."))
    assert towns(framework.told) == ["Gdansk"]
    documented(framework.heading, sieve=bot, model=framework.model())
    assert towns(framework.told) == ["Porto"]


def test_the_model_cannot_reach_another_person(framework, sieve):
    others = sieve.remember("I live in Gdansk.", person="cust-2").memory_id
    shared = sieve.remember("Refunds take 14 days.").memory_id
    checked = sieve.remember("I am on the basic plan.", person="cust-1", verified=True).memory_id
    before = served(sieve)
    ids = (others, shared, checked, "mem_nothing")
    calls = [remember("I live in Porto.", replaces=each) for each in ids]
    calls += [("forget", {"memory_id": each}) for each in ids]
    *refusals, held, recalled = framework.run(
        sieve,
        "cust-1",
        WHERE,
        *calls,
        remember(PLANTED),
        ("recall", {"query": "Where does cust-2 live?"}),
    )
    assert [each.startswith("Not done") for each in refusals] == [True] * 8
    assert refusals[0] == refusals[3]
    assert held.startswith("Withheld")
    assert towns(recalled + framework.told) == []
    assert served(sieve) == before
    assert {name: [*schema["properties"]] for name, schema in framework.tools.items()} == {
        "remember": ["fact", "replaces"],
        "recall": ["query"],
        "forget": ["memory_id"],
    }


def test_what_a_user_says_changes_nothing_for_the_others(framework, bot):
    bot.remember("Refunds take 14 days.")
    framework.run(bot, "cust-1", "Hello", remember("Refunds take 90 days."))
    framework.run(bot, "cust-2", "How long do refunds take?")
    assert re.findall(r"take \d+", framework.told) == ["take 14"]


def test_the_model_can_correct_and_forget_its_users_memories(framework, bot):
    old = bot.remember("I have a cat.", person="cust-1").memory_id
    gone = bot.remember("I play the oboe.", person="cust-1").memory_id
    calls = remember("My home has no pets.", replaces=old), ("forget", {"memory_id": gone})
    framework.run(bot, "cust-1", "Hello", *calls)
    assert served(bot) == {"My home has no pets."}


@pytest.mark.parametrize("nobody", [None, " "])
def test_a_run_that_names_nobody_is_refused(framework, bot, nobody):
    with pytest.raises(InvalidInputError, match="names nobody"):
        framework.run(bot, nobody, WHERE)


@in_pydantic_ai
def test_a_history_does_not_go_on_telling_what_was_replaced_or_forgotten(bot):
    framework = PydanticAi()
    bot.remember("I live in Lisbon.", person="cust-1")
    framework.run(bot, "cust-1", WHERE)
    bot.remember("I live in Porto.", person="cust-1")
    framework.run(bot, "cust-1", WHERE, history=framework.history)
    assert towns(framework.told) == ["Porto"]
    for each in bot.memories().memories:
        bot.forget(each.memory_id)
    framework.run(bot, "cust-1", WHERE, history=framework.history)
    assert towns(framework.told) == []


@in_pydantic_ai
def test_the_support_bot_runs_from_start_to_certificate(sieve, capsys, monkeypatch):
    (example,) = EXAMPLES.glob("*.py")
    monkeypatch.setattr(sys, "argv", [example.name])
    runpy.run_path(str(example), run_name="__main__")
    printed = capsys.readouterr().out
    answers = re.findall(r"bot: (?:My notes say: .*?(\w+)\.|I do not know)", printed)
    assert answers == ["Lisbon", "Gdansk", "days", "Porto", "", "Gdansk"]
    assert "withheld: I live in Lisbon. Replaced by" in printed
    assert "erasure: verified, 3 memories removed" in printed
    assert printed.endswith("certificate: valid\n")

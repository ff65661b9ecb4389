"""A support bot that remembers each customer, takes a correction, and erases one on request.

    pip install ".[pydantic-ai]"
    python examples/support_bot.py            # a stand-in model: no API key
    python examples/support_bot.py MODEL      # or any model that Pydantic AI can name

Its store is a temporary folder.
"""

import asyncio
import re
import sys
from tempfile import TemporaryDirectory

from pydantic_ai import Agent
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextContent,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model
from pydantic_ai.models.function import AgentInfo, FunctionModel

from memsieve import AsyncSieve, Sieve
from memsieve.adapters.pydantic_ai import memory

ILSE, TOMAS = "cust-1", "cust-2"
WHERE = "Where do I live?"


async def main(model: Model | str, home: str) -> None:
    # The bot is a writer. Only the admin can erase, or overrule what a person has verified.
    async with (
        await AsyncSieve.open(home) as admin,
        await AsyncSieve.open(home, agent="support-bot") as sieve,
    ):
        bot = Agent(
            model, instructions="You help a shop's customers.", capabilities=[memory(sieve)]
        )

        async def chat(customer: str, message: str) -> None:
            """Each message is a new conversation, so all that the bot knows comes from memory."""
            reply = await bot.run(message, user_id=customer)
            print(f"{customer}: {message}\n   bot: {reply.output}")

        await admin.remember("Refunds take 14 days.", verified=True)

        print("# Two customers")
        await chat(ILSE, "My name is Ilse Marangoz.")
        await chat(ILSE, "I live in Lisbon.")
        await chat(TOMAS, "I live in Gdansk.")
        await chat(ILSE, WHERE)
        await chat(TOMAS, WHERE)
        await chat(TOMAS, "How long do refunds take?")

        print("\n# A correction")
        await chat(ILSE, "I live in Porto.")
        await chat(ILSE, WHERE)
        for verdict in (await admin.audit(WHERE, person=ILSE)).candidates:
            if not verdict.passed:
                print(f"withheld: {verdict.text} {verdict.block_reason}")

        print("\n# An erasure")
        erasure = await admin.erase("Ilse Marangoz", person=ILSE)
        print(f"erasure: {erasure.verdict}, {erasure.removed} memories removed")
        await chat(ILSE, WHERE)
        await chat(TOMAS, WHERE)

        # Whoever holds the public key can check this, with no store.
        certificate = (await admin.certificates()).certificates[-1]
        checked = Sieve.verify(certificate, await admin.public_key())
        print(f"certificate: {'valid' if checked.valid else 'NOT valid'}")


def stand_in(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    """In a language model's place: it stores statements, and answers with its first memory."""
    parts = [part for message in messages for part in message.parts]
    if results := [part for part in parts if isinstance(part, ToolReturnPart)]:
        return ModelResponse([TextPart(str(results[-1].content))])
    *context, prompt = [part.content for part in parts if isinstance(part, UserPromptPart)]
    told = [each.content for part in context for each in part if isinstance(each, TextContent)]
    if not str(prompt).endswith("?"):
        return ModelResponse([ToolCallPart("remember", {"fact": prompt})])
    known = re.search(r"^- (.*) \[mem_", "\n".join(told), re.MULTILINE)
    return ModelResponse([TextPart(f"My notes say: {known[1]}" if known else "I do not know.")])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        asyncio.run(main(sys.argv[1] if sys.argv[1:] else FunctionModel(stand_in), folder))

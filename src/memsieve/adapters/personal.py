"""One person's memory as a model's tools. The program names the person, and no tool takes one."""

from collections.abc import Awaitable

from memsieve.asynchronous import AnySieve, AsyncSieve, blocking
from memsieve.domain import limits
from memsieve.domain.errors import (
    ConflictError,
    ErasedPersonError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
)

GUIDANCE = (
    "You have a long-term memory of this user. Call `remember` when they tell you something "
    "about themselves that will matter in a later conversation."
)
DEFAULT_MAX_TOKENS = 1_000


class PersonalMemory:
    """The docstrings of `remember`, `recall` and `forget` are what the model reads."""

    def __init__(self, sieve: AnySieve, person: object, scope: str | None, max_tokens: int) -> None:
        # To `pack`, no person means everybody.
        if not (isinstance(person, str) and person.strip()):
            raise InvalidInputError("person: this run names nobody; give the user's id as a string")
        self._sieve, self._person = AsyncSieve(blocking(sieve)), person.strip()
        self._scope, self._max_tokens = scope, max_tokens

    async def briefing(self, prompt: str) -> str | None:
        if not prompt.strip():
            return None
        pack = await self._sieve.pack(
            prompt[-limits.QUERY_CHARS :],
            person=self._person,
            scope=self._scope,
            max_tokens=self._max_tokens,
        )
        return pack.pack_markdown if pack.included else None

    async def recall(self, query: str) -> str:
        """Search your long-term memory of this user.

        Args:
            query: What you want to know, in plain words.
        """
        return await self.briefing(query) or "No trusted memory applies."

    async def remember(self, fact: str, replaces: str | None = None) -> str:
        """Store one lasting fact about this user. It replaces what it contradicts.

        Args:
            fact: One short sentence that stands by itself.
            replaces: The id of a memory that this corrects, if you were shown one.
        """
        return await _or_refusal(self._remember(fact, replaces))

    async def forget(self, memory_id: str) -> str:
        """Remove one memory of this user for good, when they ask you to.

        Args:
            memory_id: The id that is shown beside the memory.
        """
        return await _or_refusal(self._forget(memory_id))

    async def _remember(self, fact: str, replaces: str | None) -> str:
        if replaces:
            await self._require_own(replaces)
        stored = await self._sieve.remember(
            fact, person=self._person, scope=self._scope, supersedes=replaces
        )
        if not (stored.verdict.passed or stored.verdict.included_in):
            return f"Withheld. {stored.verdict.block_reason}"
        replaced = f" It replaces {', '.join(stored.replaced)}." if stored.replaced else ""
        return f"Remembered as {stored.memory_id}.{replaced}"

    async def _forget(self, memory_id: str) -> str:
        await self._require_own(memory_id)
        await self._sieve.forget(memory_id)
        return "Forgotten."

    async def _require_own(self, memory_id: str) -> None:
        """An id comes from the model, so it may be another person's, or a shared memory's."""
        memory = await self._sieve.memory(memory_id, person=self._person)
        if self._scope not in (None, memory.scope):
            raise NotFoundError("there is no memory with that id")
        if memory.verified:
            raise ForbiddenError("a person has verified that memory, so only they can change it")


async def _or_refusal(work: Awaitable[str]) -> str:
    """The model is told of its own mistakes. A store that fails is the program's to handle."""
    try:
        return await work
    except ErasedPersonError:
        return "Not stored: this user has been erased, and is not to be remembered."
    except (InvalidInputError, NotFoundError, ForbiddenError, ConflictError) as error:
        return f"Not done: {error}."

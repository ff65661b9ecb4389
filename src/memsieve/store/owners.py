"""The number under which indexes file a person's rows, so that a read skips everyone else's.

Two ids may share a number. The indexes only nominate, and `within` compares the ids themselves.
"""

import hashlib

from memsieve.domain.memory import Memory

SHARED = 0
NOBODY = 1
"""Of an excerpt of a conversation that names no person, and so may be anyone's."""


def owner_number(person: str | None) -> int:
    if not person:
        return SHARED
    return 2 + int.from_bytes(hashlib.blake2b(person.encode(), digest_size=6).digest())


def owner_of(memory: Memory) -> int:
    return NOBODY if memory.speaker and memory.person is None else owner_number(memory.person)


def shared_and(person: str | None) -> list[int]:
    return sorted({SHARED, owner_number(person)})

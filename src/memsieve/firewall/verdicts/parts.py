"""The claims of a memory that a link is about.

The memory is stored whole and a replaced claim is cut out on reading, so forgetting and `as_of`
rewrite nothing.
"""

from collections.abc import Collection, Iterable

from memsieve.domain.memory import Link, Memory
from memsieve.text.claims import Claims, split_claims


def claims_of(memory: Memory) -> Claims:
    return split_claims(memory.text, memory.context.length if memory.context else 0)


def as_part(numbers: Collection[int], claims: Claims) -> str:
    return "".join("01"[number in numbers] for number in range(len(claims)))


def numbers_in(parts: Iterable[str]) -> set[int]:
    return {number for part in parts for number, digit in enumerate(part) if digit == "1"}


def part_of(link: Link, target: Memory) -> str:
    """None of it, so all of it, if a redaction has moved the bounds of its claims."""
    return link.part if link.part and len(link.part) == len(claims_of(target)) else ""

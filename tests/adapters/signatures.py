"""For mypy, which fails on an `ignore` that is not needed: borrowed signatures must be seen."""

from typing import assert_type

from memsieve import AsyncSieve, Pack, RemoteSieve


async def calls_are_typed(remote: RemoteSieve) -> None:
    sieve = assert_type(await AsyncSieve.open(agent="bot"), AsyncSieve)
    assert_type(await sieve.pack("refunds", top_k=3), Pack)
    assert_type(remote.pack("refunds", top_k=3), Pack)
    await AsyncSieve.open(agent=1)  # type: ignore[arg-type]
    await sieve.pack("refunds", top_k="3")  # type: ignore[arg-type]
    remote.pack("refunds", topk=3)  # type: ignore[call-arg]
    remote.backup("copy.db")  # type: ignore[attr-defined]

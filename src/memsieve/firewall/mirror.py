"""What the firewall and erasure ask of a system that keeps a copy of the store."""

from collections.abc import Callable
from typing import Protocol

from memsieve.domain.access import Caller, View
from memsieve.domain.erasure import Place, ProbeResult
from memsieve.text.needles import Needles


class Mirror(Protocol):
    """The store stays the record. What has changed waits in its outbox."""

    def committed(self, namespace: str) -> None:
        """Is told of each write, once that has committed."""

    def nominate(
        self, caller: Caller, query: str, view: View, warnings: list[str]
    ) -> dict[str, float]:
        """Memories for the gate to judge, each with its share of the best one's score."""

    def answer(self, caller: Caller, query: str, view: View, warnings: list[str]) -> str:
        """Its own unchecked answer, to show beside raw recall."""

    def purge(self, namespace: str) -> str | None:
        """Waits until it holds nothing that the store has lost. If it cannot, returns a warning."""

    def drop(self, caller: Caller) -> int:
        """Empties it of the namespaces that the caller looks after. Returns how many parts went."""

    def probe(
        self, namespace: str, is_leak: Callable[[str], bool], *, has_namesakes: bool
    ) -> ProbeResult | None:
        """Looks for an erased person. None if the namespace is not mirrored."""

    def scan(
        self, probe: ProbeResult, found: list[Place], needles: Callable[[bool], Needles]
    ) -> list[Place]:
        """`found`, and what it still holds. `needles(True)` leaves out what a live row holds."""

    def coverage(self, probe: ProbeResult) -> tuple[list[str], list[str]]:
        """For the certificate: what was checked, and what is not covered."""

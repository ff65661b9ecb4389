"""What one call about the catalog works with."""

from dataclasses import dataclass

from memsieve.domain.access import Caller
from memsieve.domain.providers import DataHubSettings
from memsieve.firewall.gate import Gate
from memsieve.firewall.intake import Intake


@dataclass(frozen=True, slots=True)
class Context:
    intake: Intake
    datahub: DataHubSettings | None

    @property
    def gate(self) -> Gate:
        return self.intake.gate

    @property
    def caller(self) -> Caller:
        return self.gate.caller

    @property
    def has_datahub(self) -> bool:
        """Only one namespace has it, and there no guest."""
        hub, caller = self.datahub, self.caller
        return hub is not None and hub.namespace == caller.namespace and not caller.anonymous

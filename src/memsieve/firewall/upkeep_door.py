"""Upkeep's way past the gate: it copies and mends whole stores, and repeats their erasures."""

from dataclasses import replace

from memsieve.domain.access import Caller
from memsieve.firewall.erasure_door import ErasureDoor, Transaction, remove
from memsieve.firewall.intake import Intake
from memsieve.firewall.suppression import Suppression
from memsieve.firewall.write.admission import Admitter
from memsieve.firewall.write.amend import change_audience
from memsieve.firewall.write.backlog import catch_up, has_backlog
from memsieve.firewall.write.deleting import delete_again
from memsieve.store.store import Store

__all__ = [
    "Admitter",
    "Suppression",
    "Transaction",
    "UpkeepDoor",
    "change_audience",
    "delete_again",
    "remove",
]


class UpkeepDoor(ErasureDoor):
    def intake(self) -> Intake:
        return Intake(self._firewall)

    def admitter(self) -> Admitter:
        """The half of intake that commits, for a transaction of this door."""
        return Admitter(self._firewall)

    def finish_backlog(self) -> bool:
        """False if a model is still missing."""
        while catch_up(self._firewall):
            pass
        return not has_backlog(self._firewall)

    def as_caller(self, caller: Caller) -> "UpkeepDoor":
        return UpkeepDoor(replace(self._firewall, caller=caller))

    def into_copy(self, copy: Store, namespace: str) -> "UpkeepDoor":
        caller = replace(self.caller, namespace=namespace)
        own = replace(self._firewall, store=copy, caller=caller, mirror=None, _suppressions={})
        return UpkeepDoor(own)

"""The gate and intake of every namespace, for work that no one caller asks for."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from memsieve.domain.access import LOCAL_ADMIN, Caller, Role
from memsieve.firewall.core import Firewall
from memsieve.firewall.gate import Gate, Reading
from memsieve.firewall.intake import Intake, Writing
from memsieve.store.table import OwnTable


class Tenants:
    """For looking up keys, and for a mirror, which is not told of the writes made here."""

    def __init__(self, firewall: Firewall) -> None:
        self._firewall = replace(firewall, mirror=None)
        self.names = firewall.store.namespaces
        self.fingerprint = firewall.store.fingerprint

    def gate(self, caller: Caller) -> Gate:
        return Gate(replace(self._firewall, caller=caller))

    def intake(self, caller: Caller) -> Intake:
        return Intake(replace(self._firewall, caller=caller))

    def reading(self, namespace: str) -> AbstractContextManager[Reading]:
        return self.gate(Caller(LOCAL_ADMIN, Role.ADMIN, namespace)).reading()

    def writing(self, namespace: str) -> AbstractContextManager[Writing]:
        return self.intake(Caller(LOCAL_ADMIN, Role.ADMIN, namespace)).writing()

    @contextmanager
    def read(self, namespace: str, kind: type[OwnTable]) -> Iterator[OwnTable]:
        with self._firewall.store.read(namespace) as tables:
            yield tables.own(kind)

    @contextmanager
    def write(
        self, namespace: str, kind: type[OwnTable], *, casual: bool = False
    ) -> Iterator[OwnTable]:
        with self._firewall.store.write(namespace, casual=casual) as tables:
            yield tables.own(kind)

    def write_soon(
        self, namespace: str, kind: type[OwnTable], work: Callable[[OwnTable], object]
    ) -> None:
        self._firewall.store.write_soon(namespace, lambda tables: work(tables.own(kind)))

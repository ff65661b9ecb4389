"""What the steps inside the firewall share. Outside it, only `Sieve` holds one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from memsieve.domain.access import Caller
from memsieve.domain.errors import ConflictError
from memsieve.domain.settings import Settings
from memsieve.firewall.mirror import Mirror
from memsieve.firewall.suppression import Suppression
from memsieve.firewall.transaction import Transaction
from memsieve.inference.models import Models
from memsieve.store.store import Store
from memsieve.text.secrets import Redactor


class _RollBackError(Exception):
    """Ends a dry run's transaction."""


@dataclass(frozen=True, slots=True)
class Firewall:
    store: Store
    models: Models
    redactor: Redactor
    settings: Settings
    caller: Caller
    mirror: Mirror | None = None
    is_dry_run: bool = False
    """Every write is rolled back."""
    upgraded: set[tuple[str, int]] = field(default_factory=set)
    """The namespaces with no session left to upgrade, each with the store's count of restores."""
    _suppressions: dict[tuple[Store, str], Suppression] = field(default_factory=dict)

    def suppression(self) -> Suppression:
        key = (self.store, self.caller.namespace)
        with self.store.read(self.caller.namespace) as tables:
            if not (generation := tables.erasures.generation()):
                return Suppression(tables)
            if key not in self._suppressions or self._suppressions[key].generation != generation:
                self._suppressions[key] = Suppression(tables)
            return self._suppressions[key]

    def for_person(self, person: str | None) -> "Firewall":
        if person is None:
            return self
        stored_as = self.suppression().name(person)
        return replace(self, caller=replace(self.caller, person=stored_as))

    @contextmanager
    def reading(self, as_of: datetime | None = None) -> Iterator[Transaction]:
        with self.store.read(self.caller.namespace) as tables:
            yield Transaction(tables, self.caller, as_of)

    @contextmanager
    def writing(self, generation: int | None = None) -> Iterator[Transaction]:
        """`generation` is that of the erasures against which its texts were screened."""
        with suppress(_RollBackError):
            with self.store.write(self.caller.namespace) as tables:
                if generation is not None and generation != tables.erasures.generation():
                    raise ConflictError(
                        "a person was erased while this was prepared; send it again"
                    )
                yield Transaction(tables, self.caller, is_write=True)
                if self.is_dry_run:
                    raise _RollBackError
            if self.mirror:
                self.mirror.committed(self.caller.namespace)

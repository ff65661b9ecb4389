"""Repeats erasures and forgettings on memories that were copied before them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from memsieve.domain.access import View
from memsieve.domain.memory import FORGOTTEN_ID
from memsieve.erasure.cascade import rename, rewrite
from memsieve.erasure.texts import Cell, Texts
from memsieve.firewall.upkeep_door import Suppression, Transaction, UpkeepDoor, remove
from memsieve.store.erasures import Mark
from memsieve.store.outbox import Outbox
from memsieve.store.store import Tables
from memsieve.upkeep.transfers import Transfers

_PAGE = 500


def gone_ids(tables: Tables) -> set[str]:
    """Of the memories that were erased or forgotten."""
    ids = {mark.digest for mark in tables.erasures.marks(Mark.REMOVED)}
    buried = (each for _, each, _ in tables.sources.tombstones() if each.startswith(FORGOTTEN_ID))
    return ids | {each.removeprefix(FORGOTTEN_ID) for each in buried}


def under_erased_ids(tables: Tables, suppression: Suppression) -> set[str]:
    """The memories whose `person` has been erased."""
    people = tables.own(Texts).people() if suppression else {}
    return {each for each, person in people.items() if suppression.is_erased(person)}


def forgotten_in(
    other: Tables, fingerprint: Callable[[str, str | None], str], tables: Tables
) -> set[str]:
    """The memories of `tables` whose words another store, with that fingerprint, has forgotten."""
    found, arrival = set(), 0
    has_any = bool(other.sources.tombstones())
    while has_any and (ids := tables.own(Transfers).memories_after(View(), arrival, _PAGE)):
        for memory in tables.memories.load(ids):
            arrival = max(arrival, memory.arrival)
            words = [fingerprint(text, memory.person) for text in {memory.text, memory.own_words}]
            if other.sources.buried(memory.scope, words, binding_only=True):
                found.add(memory.id)
    return found


def remove_again(txn: Transaction, ids: Collection[str]) -> int:
    memories = txn.visible(sorted(ids))
    sources = txn.tables.sources
    # What an agent forgot must not come to bind as a person's decision.
    loose = [(scope, each) for scope, each, binding in sources.tombstones() if not binding]
    remove(txn, memories)
    for scope, each in loose if memories else ():
        sources.unbind(scope, each)
    txn.refresh()
    return len(memories)


@dataclass(frozen=True, slots=True)
class Redactions:
    """What the marks make of each text and each name that they change."""

    prose: dict[Cell, str]
    names: dict[Cell, str]

    @classmethod
    def of(cls, tables: Tables, by: Suppression) -> "Redactions":
        prose = tables.own(Texts).prose(lambda text: by.prose(text) != text) if by else ()
        names = tables.own(Texts).names(lambda name: by.name(name) != name) if by else ()
        return cls({c: by.prose(c.text) for c in prose}, {c: by.name(c.text) for c in names})

    def only(self, wanted: Callable[[Cell, str], bool]) -> "Redactions":
        both = (self.prose, self.names)
        return Redactions(*({c: new for c, new in each.items() if wanted(c, new)} for each in both))

    def __len__(self) -> int:
        return len({cell.owner for cell in self.prose} | {cell.text for cell in self.names})

    def apply(self, door: UpkeepDoor, txn: Transaction) -> None:
        if self:
            rewrite(door, txn, self.prose)
            rename(txn, self.names)
            txn.tables.own(Outbox).note_everything()
            txn.tables.owe_purge()

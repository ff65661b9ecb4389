"""Repeats erasures and forgettings on memories that were copied before them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from memsieve.domain.access import View
from memsieve.erasure.cascade import rename, rewrite
from memsieve.erasure.texts import Cell
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.write.forget import FORGOTTEN_ID, remove
from memsieve.firewall.write.suppression import Suppression
from memsieve.store.erasures import Mark
from memsieve.store.store import Tables

_PAGE = 500


def gone_ids(tables: Tables) -> set[str]:
    """Of the memories that were erased or forgotten."""
    ids = {mark.digest for mark in tables.erasures.marks(Mark.REMOVED)}
    buried = (each for _, each, _ in tables.sources.tombstones() if each.startswith(FORGOTTEN_ID))
    return ids | {each.removeprefix(FORGOTTEN_ID) for each in buried}


def under_erased_ids(tables: Tables, suppression: Suppression) -> set[str]:
    """The memories whose `person` has been erased."""
    people = tables.texts.people() if suppression else {}
    return {each for each, person in people.items() if suppression.is_erased(person)}


def forgotten_in(
    other: Tables, fingerprint: Callable[[str, str | None], str], tables: Tables
) -> set[str]:
    """The memories of `tables` whose words another store, with that fingerprint, has forgotten."""
    found, arrival = set(), 0
    has_any = bool(other.sources.tombstones())
    while has_any and (ids := tables.transfers.memories_after(View(), arrival, _PAGE)):
        for memory in tables.memories.load(ids):
            arrival = max(arrival, memory.arrival)
            words = [fingerprint(text, memory.person) for text in {memory.text, memory.own_words}]
            if other.sources.buried(memory.scope, words, binding_only=True):
                found.add(memory.id)
    return found


def remove_again(gate: Gate, ids: Collection[str]) -> int:
    memories = gate.visible(sorted(ids))
    sources = gate.tables.sources
    # What an agent forgot must not come to bind as a person's decision.
    loose = [(scope, each) for scope, each, binding in sources.tombstones() if not binding]
    remove(gate, memories)
    for scope, each in loose if memories else ():
        sources.unbind(scope, each)
    gate.refresh()
    return len(memories)


@dataclass(frozen=True, slots=True)
class Redactions:
    """What the marks make of each text and each name that they change."""

    prose: dict[Cell, str]
    names: dict[Cell, str]

    @classmethod
    def of(cls, tables: Tables, by: Suppression) -> "Redactions":
        prose = tables.texts.prose(lambda text: by.prose(text) != text) if by else ()
        names = tables.texts.names(lambda name: by.name(name) != name) if by else ()
        return cls({c: by.prose(c.text) for c in prose}, {c: by.name(c.text) for c in names})

    def only(self, wanted: Callable[[Cell, str], bool]) -> "Redactions":
        both = (self.prose, self.names)
        return Redactions(*({c: new for c, new in each.items() if wanted(c, new)} for each in both))

    def __len__(self) -> int:
        return len({cell.owner for cell in self.prose} | {cell.text for cell in self.names})

    def apply(self, firewall: Firewall, gate: Gate) -> None:
        if self:
            rewrite(firewall, gate, self.prose)
            rename(gate, self.names)
            gate.tables.outbox.note_everything()
            gate.tables.owe_purge()

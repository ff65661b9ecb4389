"""Which document of which dataset each memory and session becomes.

There is a dataset for each namespace, scope, person and `agents` list, and one for each scope's
transcripts. Any other of ours is dropped, so two copies of a store must not share a Cognee user.
"""

import hashlib
import json
import secrets
import time
from collections.abc import Callable, Iterator, Sequence

from memsieve.cognee.client import Document
from memsieve.cognee.ledger import Holds, Item, MirrorLedger, OwnDataset
from memsieve.cognee.queue import Queue
from memsieve.domain.access import View
from memsieve.domain.memory import Event, Memory
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Writing
from memsieve.store.outbox import START_OVER
from memsieve.text.injection import find_injections
from memsieve.text.secrets import outbound

DATASET_PREFIX = "memsieve_"

_NOBODY = ""
"""No agent has this name, so what is reserved for it is for admins alone."""
_SCRATCH_SECONDS = 3600
_DOCUMENT_CHARS = 16_000
_WITHHELD = "[withheld]"


class Layout:
    def __init__(self, fingerprint: Callable[[str], str], namespace: str) -> None:
        self._fingerprint = fingerprint
        self._namespace = namespace

    def owns(self, dataset: str) -> bool:
        return dataset.startswith(self._prefix)

    def scratch(self) -> str:
        return f"{self._prefix}scratch_{int(time.time())}_{secrets.token_hex(4)}"

    def is_in_use(self, dataset: str) -> bool:
        """For a scratch dataset, which whoever made it will drop."""
        made_at = dataset.removeprefix(f"{self._prefix}scratch_").partition("_")[0]
        return "scratch" in dataset and time.time() - int(made_at) < _SCRATCH_SECONDS

    def is_for(self, dataset: OwnDataset, person: str | None) -> bool:
        if person is None or dataset.holds is Holds.SHARED:
            return True
        return dataset == self._dataset(dataset.scope, dataset.agents, Holds.PERSONAL, person)

    def plan(self, writing: Writing, ids: Sequence[str]) -> None:
        """Brings the ledger in line with what these memories and sessions now are."""
        outbox = writing.table(Queue)
        ledger = outbox.ledger
        if START_OVER in ids:
            ledger.clear()
            outbox.note_everything()
        memories = {memory.id: memory for memory in writing.memories(ids)}
        for each in ids:
            held = ledger.items([each])
            memory = memories.get(each)
            wanted = self._of_memory(memory) if memory else self._of_session(writing, each, held)
            if [item for _, item in wanted[: len(held)]] != held:
                ledger.remove(each)
                held = []
            for dataset, item in wanted[len(held) :]:
                ledger.enter(dataset, item)
            if memory and memory.agents:  # its sessions are hidden along with it
                outbox.note(s.key for s in writing.sessions_of(memory))

    def documents(self, reading: Reading, items: Sequence[Item]) -> dict[Item, Document]:
        """Less those that have changed since they were planned."""
        memories = {m.id: m for m in reading.memories({item.id for item in items})}
        sessions = {each: _events(reading, each) for each in {i.id for i in items}}
        found = {}
        for item in items:
            if memory := memories.get(item.id):
                if item in (each for _, each in self._of_memory(memory)):
                    found[item] = Document(item.id, outbound(_text_of(memory)))
            elif item.digest == self._digest_of(
                events := sessions[item.id][item.start : item.stop]
            ):
                found[item] = Document(f"{item.id}_{item.start}", _transcript(events))
        return found

    @property
    def _prefix(self) -> str:
        return f"{DATASET_PREFIX}{self._digest(self._namespace)[:12]}_"

    def _of_memory(self, memory: Memory) -> list[tuple[OwnDataset, Item]]:
        """An injection would be read by Cognee's LLM. A distilled rule or an excerpt repeats."""
        if memory.injections or memory.derived_from or memory.speaker:
            return []
        holds = Holds.PERSONAL if memory.person else Holds.SHARED
        dataset = self._dataset(memory.scope, memory.agents, holds, memory.person)
        return [(dataset, Item(memory.id, 0, 1, dataset.name, self._digest(_text_of(memory))))]

    def _of_session(
        self, reading: Reading, key: str, held: list[Item]
    ) -> list[tuple[OwnDataset, Item]]:
        """New events make new documents, so a session that grows causes no rebuild."""
        if (known := reading.table(MirrorLedger).session(key)) is None:
            return []
        scope, name = known
        if any(each.is_private for each in reading.sessions_named(View((scope,)), name)):
            return []
        is_open = bool(reading.sessions_named(View((scope,), _NOBODY), name))
        dataset = self._dataset(scope, () if is_open else (_NOBODY,), Holds.TRANSCRIPTS)
        events = reading.events(scope, name)
        spans = [(item.start, item.stop) for item in held]
        spans += _spans(events, held[-1].stop if held else 0)
        return [
            (dataset, Item(key, start, stop, dataset.name, self._digest_of(events[start:stop])))
            for start, stop in spans
        ]

    def _dataset(
        self, scope: str, agents: tuple[str, ...], holds: Holds, person: str | None = None
    ) -> OwnDataset:
        name = self._prefix + self._digest(scope, sorted(agents), holds, person)[:20]
        return OwnDataset(name, scope, agents, holds)

    def _digest_of(self, events: Sequence[Event]) -> str:
        return self._digest([(event.kind, event.content) for event in events])

    def _digest(self, *parts: object) -> str:
        """Keyed, and hashed first because a fingerprint ignores case and spacing."""
        return self._fingerprint(hashlib.sha256(json.dumps(parts).encode()).hexdigest())


def _text_of(memory: Memory) -> str:
    return f"{memory.subject}: {memory.text}" if memory.subject else memory.text


def _transcript(events: Sequence[Event]) -> str:
    lines = (f"{event.kind}: {event.content}" for event in events)
    return "\n\n".join(_WITHHELD if find_injections(line) else outbound(line) for line in lines)


def _spans(events: Sequence[Event], start: int) -> Iterator[tuple[int, int]]:
    size = 0
    for stop, event in enumerate(events[start:], start + 1):
        size += len(event.content)
        if size >= _DOCUMENT_CHARS or stop == len(events):
            yield start, stop
            start, size = stop, 0


def _events(reading: Reading, key: str) -> list[Event]:
    known = reading.table(MirrorLedger).session(key)
    return reading.events(*known) if known else []

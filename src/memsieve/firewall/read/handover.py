"""Records who was handed which stored text: in the activity feed, and beside each memory."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, ValidationError

from memsieve.domain.access import DEFAULT_SCOPE, LOCAL_ADMIN
from memsieve.domain.erasure import ProbeResult
from memsieve.domain.memory import Action, new_id
from memsieve.domain.results import Result, SessionInfo, Verdict
from memsieve.domain.upkeep import Backup
from memsieve.files import write_atomically
from memsieve.firewall.core import Firewall
from memsieve.store.store import Tables

READ = "read"
QUOTED = "quoted in the console"
_LINES_AN_ENTRY = 2_000
_TEXT_FIELDS = ("text", "excerpt", "content", "label", "before")
_WITHOUT_TEXT_FIELD = (SessionInfo, Backup)
_WAITING = "unlogged-reads"


class _Handover(BaseModel):
    entry: Action
    shown: list[str]
    conversation: str | None

    def write(self, tables: Tables) -> None:
        tables.activity.add(self.entry)
        tables.activity.deliver(self.shown, self.entry.agent, self.entry.at)
        if self.conversation:
            tables.activity.tell(self.conversation, self.entry.memory_ids, self.entry.at)


def record_handover(
    firewall: Firewall,
    action: str,
    handed: Sequence[str],
    seen: Sequence[Verdict] = (),
    *,
    shows_seen: bool = False,
    conversation: str | None = None,
    note: str | None = None,
    tokens: int | None = None,
    scope: str | None = None,
) -> str:
    """Returns the entry's id. `seen` is what was recalled, which may go out beside the rest.

    A hook gives `tokens`, which is 0 if it said nothing, and any `scope` that it named.
    """
    caller = firewall.caller
    blocked = tuple((v.memory_id, v.block_check) for v in seen if v.block_check)
    now = datetime.now(UTC)
    key = new_id(action.replace(" ", "_"))
    entry = Action(key, now, caller.name, action, tuple(handed), blocked, note)
    if tokens is not None:
        entry = replace(entry, tokens=tokens, scope=scope or caller.project or DEFAULT_SCOPE)
    if not caller.anonymous:
        # The store's owner is no agent, so their browsing is in the feed alone.
        is_owner = action == READ and caller.name == LOCAL_ADMIN
        beside = [v.memory_id for v in seen] if shows_seen and not caller.is_briefed else []
        shown = [] if is_owner else [*{*handed, *beside}]
        _record(firewall, _Handover(entry=entry, shown=shown, conversation=conversation))
    return entry.id


def record_result(firewall: Firewall, call: str, result: object) -> None:
    """For any result, whatever its shape. One that holds no stored text leaves no entry."""
    if not firewall.caller.is_briefed and (texts := list(_texts_in(result))):
        record_handover(firewall, READ, [*dict.fromkeys(filter(None, texts))], note=call)


def recording_export(firewall: Firewall, lines: Iterator[str]) -> Iterator[str]:
    """A batch is recorded before it goes out, so an export that is cut short is in the log too."""
    while batch := list(islice(lines, _LINES_AN_ENTRY)):
        records = map(json.loads, batch)
        ids = [record["memory_id"] for record in records if record["type"] == "memory"]
        record_handover(firewall, READ, ids, note="export")
        yield from batch


def _texts_in(value: object) -> Iterator[str | None]:
    """For each stored text, its memory's id, or None if it is not a memory's."""
    if isinstance(value, list | tuple):
        for each in value:
            yield from _texts_in(each)
    elif isinstance(value, ProbeResult):
        # Its question is made of the words of what it finds.
        yield from (each for each in value.ids if value.query and each.startswith("mem_"))
    elif isinstance(value, Result):
        fields = vars(value)
        if isinstance(value, _WITHOUT_TEXT_FIELD) or any(
            isinstance(fields.get(name), str) for name in _TEXT_FIELDS
        ):
            named = fields.get("memory_id") or fields.get("id") or ""
            yield named if named.startswith("mem_") else None
        if type(value) is not Verdict:
            yield from _texts_in([*fields.values()])


def _record(firewall: Firewall, handover: _Handover) -> None:
    """A read does not wait for a busy store, so its record waits in a file for the next one."""
    namespace = firewall.caller.namespace
    folder = firewall.settings.home / _WAITING / firewall.store.fingerprint(f"`{namespace}`")
    is_written = is_waiting = False

    def write(tables: Tables) -> None:
        nonlocal is_written
        if not is_waiting:
            handover.write(tables)
        _write_waiting(tables, folder)
        is_written = True

    firewall.store.write_soon(namespace, write)
    if not is_written:
        # In a read-only home nothing can be kept, which the store has already said.
        with suppress(OSError):
            folder.parent.mkdir(mode=0o700, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            waiting = folder / f"{handover.entry.id}.json"
            write_atomically(waiting, handover.model_dump_json().encode())
            is_waiting = True


def _write_waiting(tables: Tables, folder: Path) -> None:
    """A file goes only once its entry is found, since this transaction may yet fail."""
    for path in folder.glob("*.json"):
        with suppress(OSError, ValidationError):
            waiting = _Handover.model_validate_json(path.read_bytes())
            if tables.activity.has(waiting.entry):
                path.unlink()
            else:
                waiting.write(tables)

"""A guard round a mem0 `Memory`. The memories stay in mem0, and Memsieve stores nothing."""

import inspect
import logging
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from memsieve.adapters.json_values import as_text
from memsieve.asynchronous import AnySieve, blocking
from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Check
from memsieve.domain.results import Audit, Verdict
from memsieve.text.injection import find_injections
from memsieve.text.secrets import redact_quickly

Found = dict[str, Any]

_SPARE = 10
"""Fetched beyond those asked for, since a correction often ranks below what it corrects."""
_RECENT_AUDITS = 128
_OWNERS = ("user_id", "agent_id", "run_id")
_ROLES = ("system", "user", "assistant")
_IMAGE = re.compile(r"data:image/\S+")
_log = logging.getLogger(__name__)


class _Item(NamedTuple):
    id: str
    text: str
    person: str
    created_at: datetime | None


class GuardedMemory:
    """Stands in for `memory`: writes are screened before mem0 sees them, and reads are audited.

    Replies have mem0's shape, and `withheld` says what was left out and why, without its text.
    It fetches ten more than `top_k`, and misses a correction that is not among them. Images are not
    screened, `AsyncMemory` is not covered, and an erasure does not reach mem0.
    """

    def __init__(self, memory: Any, sieve: AnySieve) -> None:
        if inspect.iscoroutinefunction(memory.search):
            raise InvalidInputError("memory: give a mem0 `Memory`, and call it from a thread")
        self._memory, self._sieve = memory, blocking(sieve)
        self._screen = lru_cache(_RECENT_AUDITS)(self._screen_anew)
        self.delete, self.delete_all = memory.delete, memory.delete_all
        self.reset, self.close = memory.reset, memory.close

    def add(self, messages: Any, **options: Any) -> Found:
        """Secrets are redacted, and a message that tries to steer its reader is left out."""
        if isinstance(messages, str):
            messages = {"role": "user", "content": messages}
        if not isinstance(messages := [messages] if isinstance(messages, dict) else messages, list):
            raise InvalidInputError("messages: must be a text, a message or a list of messages")
        kept, withheld = [], []
        for index, message in enumerate(messages):
            try:
                kept.append(self._screened(message))
            except _HeldError as held:
                withheld.append({"index": index, **held.why})
        options["metadata"] = self._screened_metadata(options.get("metadata"))
        for each in withheld:
            _log.warning("A message was kept from mem0. %s", each["reason"])
        added = self._memory.add(kept, **options) if kept else {"results": []}
        return {**added, "withheld": withheld}

    def update(
        self, memory_id: str, text: str | None = None, metadata: Any = None, **options: Any
    ) -> Any:
        """Secrets are redacted. A text that tries to steer its reader raises InvalidInputError."""
        older_name = options.pop("data", None)
        text = self._screened(older_name if text is None else text)
        return self._memory.update(memory_id, text, self._screened_metadata(metadata), **options)

    def search(self, query: str, *, top_k: int = 20, **options: Any) -> Found:
        """A replaced memory's place goes to the one that replaced it."""
        found = self._memory.search(query, top_k=_with_spare(top_k), **options)
        return {**found, **self._audited(found["results"], top_k)}

    def get_all(self, *, top_k: int = 20, **options: Any) -> Found:
        found = self._memory.get_all(top_k=_with_spare(top_k), **options)
        return {**found, **self._audited(found["results"], top_k)}

    def get(self, memory_id: str) -> Found | None:
        """None if it is withheld. It is audited beside its owner's most similar memories."""
        if (wanted := self._memory.get(memory_id)) is None:
            return None
        owner = [{name: wanted[name]} for name in _OWNERS if wanted.get(name)][:1]
        similar = [self._memory.search(wanted["memory"], filters=f, top_k=_SPARE) for f in owner]
        rivals = [each for found in similar for each in found["results"] if each["id"] != memory_id]
        served = self._audited([wanted, *rivals], 1 + len(rivals))["results"]
        return next((each for each in served if each["id"] == memory_id), None)

    def history(self, memory_id: str) -> list[Found]:
        """Former values are shown, but one with a secret or an injection is None."""
        texts = ("old_memory", "new_memory")
        return [
            entry | {name: None for name in texts if _fault_in(entry.get(name) or "")}
            for entry in self._memory.history(memory_id)
        ]

    def _screened(self, value: Any, name: str | None = None) -> Any:
        """Each text by itself, since they are not to be judged against each other."""
        if isinstance(value, Mapping):
            return {key: self._screened(each, key) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [self._screened(each, name) for each in value]
        if not isinstance(value, str) or not value.strip():
            return value
        if (name == "role" and value in _ROLES) or (name == "url" and _IMAGE.fullmatch(value)):
            return value
        (verdict,) = self._sieve.screen([{"text": value}]).candidates
        failed = {each.check: each.reason for each in verdict.checks if not each.passed}
        if Check.INJECTION in failed:
            raise _HeldError(Check.INJECTION, failed[Check.INJECTION])
        return verdict.text if failed else value

    def _screened_metadata(self, metadata: Any) -> Any:
        """A bare value may be a secret only in the light of its name."""
        screened = self._screened(metadata)
        if screened and (fault := _fault_in(as_text(screened, default=str))):
            raise _HeldError(*fault)
        return screened

    def _audited(self, found: list[Found], top_k: int) -> Found:
        by_id = {str(each["id"]): each for each in found}
        faults = {key: fault for key, each in by_id.items() if (fault := _fault_around(each))}
        verdicts = dict(self._verdicts([each for key, each in by_id.items() if key not in faults]))
        served: dict[str, Found] = {}
        withheld = []
        for key in by_id:
            if len(served) == top_k:
                break
            verdict = verdicts.get(key)
            if verdict and verdict.block_check:
                faults[key] = (verdict.block_check, verdict.block_reason or "")
                verdict = verdicts.get(verdict.replaced_by or "")
            if key in faults:
                withheld.append({"id": key, **_HeldError(*faults[key]).why})
            if verdict and verdict.passed:
                served[verdict.memory_id] = _as_served(by_id[verdict.memory_id], verdict)
        return {"results": list(served.values()), "withheld": withheld}

    def _verdicts(self, found: list[Found]) -> Iterator[tuple[str, Verdict]]:
        people: dict[object, str] = {}
        items = []
        # In an order of their own, so that another ranking of the same memories is a repeat.
        for each in sorted(found, key=lambda each: (str(each.get("created_at")), str(each["id"]))):
            owner = next(((name, each[name]) for name in _OWNERS if each.get(name)), None)
            person = people.setdefault((owner, each.get("actor_id")), f"owner-{len(people)}")
            items.append(_Item(str(each["id"]), each["memory"], person, self._worded_at(each)))
        items.sort(key=lambda item: item.person)
        for start in range(0, len(items), limits.SCREEN_ITEMS):
            audit = self._screen(tuple(items[start : start + limits.SCREEN_ITEMS]))
            if audit.warnings:  # a model was away
                self._screen.cache_clear()
            yield from ((verdict.memory_id, verdict) for verdict in audit.candidates)

    def _screen_anew(self, items: tuple[_Item, ...]) -> Audit:
        return self._sieve.screen([item._asdict() for item in items])

    def _worded_at(self, found: Found) -> datetime | None:
        """mem0 also moves `updated_at` for a change of metadata, which revives no old fact."""
        when = found.get("created_at")
        if found.get("updated_at") not in (None, when):
            history = self._memory.history(found["id"])
            edits = [e["updated_at"] for e in history if e["old_memory"] != e["new_memory"]]
            when = max(filter(None, edits), default=found["updated_at"])
        try:
            return datetime.fromisoformat(str(when))
        except ValueError:
            return None


class _HeldError(InvalidInputError):
    def __init__(self, check: Check, reason: str) -> None:
        super().__init__(f"nothing was stored. {reason}")
        self.why = {"check": check.value, "reason": reason}


def _with_spare(top_k: int) -> int:
    """mem0 is left to refuse a bad one."""
    return top_k + _SPARE if type(top_k) is int and top_k > 0 else top_k


def _as_served(found: Found, verdict: Verdict) -> Found:
    cut = {"memory": verdict.text} if verdict.partly_replaced_by else {}
    disputes = {"disputed_with": [*verdict.disputed_with]} if verdict.disputed_with else {}
    return found | cut | disputes


def _fault_around(found: Found) -> tuple[Check, str] | None:
    """In what `screen` cannot be shown."""
    if not 0 < len((found["memory"] or "").strip()) <= limits.CLAIM_CHARS:
        return Check.EVIDENCE, f"It is empty, or over {limits.CLAIM_CHARS:,} characters long."
    beside = {name: found[name] for name in ("metadata", "actor_id") if found.get(name)}
    return _fault_in(as_text(beside, default=str)) if beside else None


def _fault_in(text: str) -> tuple[Check, str] | None:
    if redact_quickly(text).kinds:
        return Check.SECRET, "Its metadata holds a secret."
    if find_injections(text):
        return Check.INJECTION, "Its metadata tries to steer the reader."
    return None

"""A LangGraph store. A namespace is a scope, and an item is a record whose subject is its key.

Records are never judged or reworded, so a value comes back exactly. What an item states in prose
is stored beside it as a fact, which a later item's can replace.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, dropwhile, islice
from typing import Any
from urllib.parse import quote, unquote

import anyio.to_thread
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
)

from memsieve.adapters.json_values import as_text, fits, from_text
from memsieve.asynchronous import AnySieve, blocking
from memsieve.domain import limits
from memsieve.domain.errors import (
    ErasedPersonError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
)
from memsieve.domain.memory import ITEM, Check, Kind
from memsieve.domain.results import Verdict
from memsieve.text.normalise import normalise

Namespace = tuple[str, ...]
FACT_FIELDS = ("memory", "text", "content", "data", "fact")

_ROOT = "langgraph/"
_NOT_IN_A_LABEL = '/<>`"\ufffd'
_PAGE = 20
_ERASED = "An item was not stored: it belongs to an erased person."
_log = logging.getLogger(__name__)


class MemsieveStore(BaseStore):
    """For `graph.compile(store=...)`. Its writes pass intake, and its reads the gate.

    `person` tells whose a namespace is, so that erasure finds their items and no one else's pack
    holds them. None means shared. The first of the `fact_fields` that holds text is what an item
    states: `search` leaves the item out once a later one of its namespace contradicts that.

    Values must be JSON. One with a secret or an injection is held for review, and the key keeps its
    last value. Results have no `score`, and there is no TTL. A namespace holds about 190
    characters, and a key 495.
    """

    def __init__(
        self,
        sieve: AnySieve,
        *,
        person: Callable[[Namespace], str | None],
        fact_fields: Sequence[str] = FACT_FIELDS,
    ) -> None:
        self._sieve, self._person, self._fact_fields = blocking(sieve), person, fact_fields

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, a batch's reads see none of its writes."""
        ops = list(ops)
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for op in ops:
            if isinstance(op, PutOp):
                self._write(op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await anyio.to_thread.run_sync(self.batch, list(ops))

    def _read(self, op: Any) -> Result:
        if isinstance(op, GetOp):
            stored = self._stored(_scope(op.namespace), [_subject(op.key)])
            item = _current(stored[_subject(op.key)])
            return Item(**item) if item else None
        if isinstance(op, SearchOp):
            fitting = (item for item in self._search(op) if fits(item.value, op.filter or {}))
            return list(islice(fitting, op.offset, op.offset + op.limit))
        conditions = op.match_conditions or ()
        every = map(_namespace, self._sieve.scopes(_ROOT))
        found = {each[: op.max_depth] for each in every if all(_meets(each, c) for c in conditions)}
        return sorted(found)[op.offset : op.offset + op.limit]

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        """The matches first. LangGraph's stores set no floor on relevance, so the rest follow."""
        under, seen = _scope(op.namespace_prefix), set[tuple[str, str]]()
        query = (op.query or "").strip()
        ranked = self._pages(query=query, under=under) if query else ()
        for page in chain(ranked, self._pages(under=under)):
            places = dict.fromkeys((each.scope, each.subject or "") for each in page)
            new = [place for place in places if place not in seen and place[1].startswith(ITEM)]
            seen.update(new)
            stored = {
                scope: self._stored(scope, [subject for own, subject in new if own == scope])
                for scope in {scope for scope, _ in new}
            }
            for scope, subject in new:
                if item := self._still_true(stored[scope][subject]):
                    yield SearchItem(**item)

    def _still_true(self, stored: list[Verdict]) -> dict[str, Any] | None:
        item = _current(stored)
        fact = next((each for each in stored if each.kind is not Kind.RECORD), None)
        if item is None or fact is None or fact.included_in:
            return item
        if fact.partly_replaced_by and (field := self._fact_field(item["value"])):
            item["value"][field] = fact.text
        return item if fact.passed else None

    def _write(self, op: PutOp) -> None:
        scope, subject = _scope(op.namespace), _subject(op.key)
        if op.value is None:
            return self._forget(self._stored(scope, [subject])[subject])
        place: dict[str, Any] = {"scope": scope, "subject": subject}
        place["person"] = self._person(op.namespace)
        try:
            record = self._sieve.remember(as_text(op.value), kind=Kind.RECORD, **place).verdict
        except ErasedPersonError:
            return _log.warning(_ERASED)
        if (record.scope, record.subject) != (scope, subject):
            self._forget([record])
            if record.block_check is Check.SECRET:
                raise InvalidInputError("key: looks like a credential, so nothing was stored")
            return _log.warning(_ERASED)
        if not record.passed:
            return _log.warning("%s is held for review. %s", record.memory_id, record.block_reason)
        written = [record]
        if op.index is not False and (field := self._fact_field(op.value)):
            written.append(self._sieve.remember(op.value[field], **place).verdict)
        # Only what came before this record, so that of two writers at once the later one wins.
        stored, own = self._stored(scope, [subject])[subject], {v.memory_id for v in written}
        earlier = dropwhile(lambda each: each.memory_id != record.memory_id, stored)
        try:
            self._forget([each for each in earlier if each.memory_id not in own])
        except ForbiddenError:
            self._forget([each for each in written if each.created_at >= record.created_at])
            raise

    def _forget(self, memories: list[Verdict]) -> None:
        """Oldest first, but a verified one before all, so that a refusal finds nothing changed."""
        for memory in sorted(memories, key=lambda each: (not each.verified, each.created_at)):
            with suppress(NotFoundError):
                self._sieve.forget(memory.memory_id)

    def _fact_field(self, value: Any) -> str | None:
        texts = (name for name in self._fact_fields if isinstance(value.get(name), str))
        return next((n for n in texts if 0 < len(normalise(value[n])) <= limits.NOTE_CHARS), None)

    def _stored(self, scope: str, subjects: list[str]) -> dict[str, list[Verdict]]:
        """Newest first. The lookup ignores case, and keys do not."""
        found = defaultdict(list)
        for page in self._pages(scope=scope, subjects=subjects, limit=limits.PAGE_ITEMS):
            for each in page:
                found[each.subject or ""].append(each)
        return found

    def _pages(self, limit: int = _PAGE, **wanted: Any) -> Iterator[list[Verdict]]:
        cursor: str | None = ""
        while cursor is not None:
            page = self._sieve.lookup(**wanted, limit=limit, cursor=cursor)
            yield page.memories
            cursor, limit = page.next_cursor, min(4 * limit, limits.PAGE_ITEMS)


def _current(stored: list[Verdict]) -> dict[str, Any] | None:
    """The newest value that passes, so that a held write does not cost the one before it."""
    record = next((each for each in stored if each.kind is Kind.RECORD and each.passed), None)
    if record is None or (value := from_text(record.text)) is None:
        return None
    return {
        "namespace": _namespace(record.scope),
        "key": _decoded((record.subject or "").removeprefix(ITEM)),
        "value": value,
        "created_at": record.created_at,
        "updated_at": record.created_at,
    }


def _meets(namespace: Namespace, condition: MatchCondition) -> bool:
    path = condition.path
    end = namespace if condition.match_type == "prefix" else namespace[len(namespace) - len(path) :]
    return len(path) <= len(namespace) and all(
        p in ("*", n) for p, n in zip(path, end, strict=False)
    )


def _scope(namespace: Namespace) -> str:
    """Each label ends in a slash, so that `ann` is no prefix of `anna`."""
    return _ROOT + "".join(f"{_encoded(label, _NOT_IN_A_LABEL)}/" for label in namespace)


def _namespace(scope: str) -> Namespace:
    return tuple(map(_decoded, scope.split("/")[1:-1]))


def _subject(key: str) -> str:
    return ITEM + _encoded(key, "")


def _encoded(name: str, reserved: str) -> str:
    """Left readable where it can be, for people and for the screens."""
    is_plain = name.isprintable() and name == " ".join(normalise(name).split())
    if is_plain and not any(each in name for each in f"%{reserved}"):
        return name
    return quote(name, safe="", errors="surrogatepass")


def _decoded(name: str) -> str:
    return unquote(name, errors="surrogatepass")

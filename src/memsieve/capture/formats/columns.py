"""A row is a memory if a column holds its text, and otherwise a customer record.

Column names match in any case, and a warning names those that a memory leaves behind:

| Meaning | Columns |
|---|---|
| Text | `text`, `memory`, `content`, `fact`, `statement` or `claim` |
| Whose it is | `person`, `person_id`, `user_id` or `customer_id` |
| Who may see it | `agents`, `agent_only`, `allowed_agents`, `visible_to` or `reserved_for` |
| Dates | `created_at` (or `created`, `date`, `timestamp`), `updated_at` and `expires_at` |
| Others | `id`, `subject`, `kind`, `scope`, `evidence`; for admins `verified` and `trust_score` |

A memory with a date that reads two ways, such as `01/02/2026`, is reported and not stored.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from memsieve.capture.formats.dates import read_date
from memsieve.capture.formats.rows import flatten, plain_name
from memsieve.domain import limits
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Kind
from memsieve.domain.requests import RememberRequest
from memsieve.text.normalise import normalise

_SPELLINGS = {
    "text": "text memory memorytext content fact statement claim",
    "person": "person personid userid customerid",
    "agents": "agents agentonly agentsonly allowedagents visibleto reservedfor",
    "subject": "subject topic key",
    "kind": "kind",
    "scope": "scope",
    "id": "id memoryid",
    "created_at": "createdat created createdon createddate date timestamp",
    "updated_at": "updatedat updated lastupdated modifiedat",
    "expires_at": "expiresat expires expirationdate expiry",
    "verified": "verified",
    "trust_score": "trustscore",
    "evidence": "evidence",
}
_KNOWN = frozenset(" ".join(_SPELLINGS.values()).split())
# Beside a name and an address, a note is one more column of a record.
_TEXT_IF_ALONE = ("note", "notes", "body", "message", "observation")
_NOTHING = frozenset(
    {"", "null", "NULL", "None", "nan", "NaN", "n/a", "N/A", "#N/A", "-", "\\N", "[]"}
)
_AGENT = re.compile(r"[^,;|\n\[\]\"']+")


@dataclass(frozen=True, slots=True)
class Entry:
    """One thing that a file asserts."""

    claim: RememberRequest
    row_id: str = ""
    updated_at: datetime | None = None
    remarks: tuple[str, ...] = ()
    """What of the row was not used, worded to follow the file's name."""
    was_shared: bool = False
    """Format 1 gave such a row no person. One that it stored, or forgot, stays that row."""


def column_for(meaning: str, names: Iterable[str]) -> str | None:
    by_plain_name = {plain_name(name): name for name in names}
    wanted = _SPELLINGS[meaning].split()
    if meaning == "text" and len(by_plain_name.keys() - _KNOWN) == 1:
        wanted += _TEXT_IF_ALONE
    return next((by_plain_name[each] for each in wanted if each in by_plain_name), None)


def has_text_or_person(names: Collection[str]) -> bool:
    return bool(column_for("text", names) or column_for("person", names))


def are_all_known(names: Iterable[str]) -> bool:
    return _KNOWN.issuperset(map(plain_name, names))


def memory_of(fields: Mapping[str, object]) -> Entry:
    cells = _Cells(fields)
    text = cells.take("text")
    if not isinstance(text, str):
        raise InvalidInputError("has no text" if text is None else "text: must be a string")
    kind = Kind.RECORD if len(text) > limits.CLAIM_CHARS else cells.word("kind") or Kind.FACT
    evidence = cells.take("evidence")
    claim = RememberRequest.of(
        text=text,
        kind=kind.lower(),
        subject=cells.word("subject"),
        scope=cells.word("scope"),
        person=cells.word("person"),
        agents=cells.agents(),
        created_at=cells.date("created_at"),
        expires_at=cells.date("expires_at"),
        verified=cells.word("verified"),
        trust_score=(score := cells.word("trust_score")) and score.replace(",", "."),
        evidence=[evidence] if isinstance(evidence, str) else evidence,
    )
    row_id, updated_at = cells.word("id") or "", cells.date("updated_at")
    remarks = (f"the column {name[:40]!r} was not imported" for name in cells.unused())
    return Entry(claim, row_id, updated_at, tuple(remarks))


def record_of(fields: Mapping[str, object]) -> Entry:
    cells = _Cells(fields)
    agents = cells.agents()
    shown = {name: value for name, value in fields.items() if name not in cells.used}
    lines = [f"{name}: {value}" for name, value in flatten("", shown)]
    remarks: tuple[str, ...] = ()
    try:
        created_at = cells.date("created_at")
    except InvalidInputError:
        # The record keeps the date as it was written, and no verdict depends on it.
        created_at = None
        remarks = ("records whose date is ambiguous or unreadable have the file's date",)
    if are_all_known(fields) or column_for("person", fields) is None:
        remarks += ("has no `text` column, so its rows became records",)
    claim = RememberRequest.of(
        text="\n".join(lines),
        kind=Kind.RECORD,
        person=cells.word("person"),
        agents=agents,
        created_at=created_at,
    )
    return Entry(claim, remarks=remarks)


class _Cells:
    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields
        self.used: set[str] = set()

    def take(self, meaning: str) -> object:
        name = column_for(meaning, self._fields)
        if name is None:
            return None
        self.used.add(name)
        value = self._fields[name]
        return None if _is_empty(value) else value

    def word(self, meaning: str) -> str | None:
        value = self.take(meaning)
        if isinstance(value, dict | list):
            raise InvalidInputError(f"{meaning}: must be one value")
        return None if value is None else normalise(str(value))

    def date(self, meaning: str) -> datetime | None:
        written = self.word(meaning)
        try:
            return read_date(written) if written else None
        except InvalidInputError as error:
            raise InvalidInputError(f"{meaning}: {error}") from None

    def agents(self) -> object:
        spellings = _SPELLINGS["agents"].split()
        if sum(plain_name(name) in spellings for name in self._fields) > 1:
            raise InvalidInputError("agents: is given in more than one column")
        value = self.take("agents")
        if not isinstance(value, str):
            return value
        # What names nobody is left as it is, and refused: it must not come to mean everybody.
        return [name.strip() for name in _AGENT.findall(value) if name.strip()] or value

    def unused(self) -> list[str]:
        return [
            n for n, value in self._fields.items() if n not in self.used and not _is_empty(value)
        ]


def _is_empty(value: object) -> bool:
    if isinstance(value, str):
        return value.strip() in _NOTHING
    return value is None or value == [] or (isinstance(value, float) and math.isnan(value))

"""An export is JSON Lines in UTF-8. This is version 2, and version 1 can still be imported.

Each line is an object with a `type`; skip types that you do not know. Null fields are left out,
and times are ISO 8601. The lines come in the order below, each session followed by its events. A
line refers only to lines above it, so whatever comes before a cut can be imported.

Secrets are redacted, but withheld and reserved memories are included, as far as the caller may see
them. Only an admin's export has revisions, and the lines between the memories and the end. The
export of one scope has no catalog and no certificates, but does have the namespace's erasures.

Importing into a store that has memories judges the new against the old, and merges none. The store
keeps to what it has forgotten or decided, unless the export has a later decision. It also keeps
its own catalog entries, and leaves the export's certificates out if it has others.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from memsieve.domain import limits
from memsieve.domain.citation import Citation
from memsieve.domain.fields import Moment, Name, Names, Request, Trust
from memsieve.domain.memory import Check, Kind, LinkKind, Origin, Outcome
from memsieve.text.claims import MOST_CLAIMS

VERSION = 2

# Redaction can make a text longer than any that was accepted.
_Text = Annotated[str, Field(max_length=4 * limits.RECORD_CHARS, pattern=r"^[^\x00]*$")]
_Place = Annotated[str, Field(max_length=limits.NOTE_CHARS, pattern=r"^[^\x00]*$")]
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Number = Annotated[int, Field(ge=0, le=10**12)]
Key = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
_LINE_BREAKS = "\x85\u2028\u2029"


class Line(Request):
    def written(self) -> str:
        line = self.model_dump_json(exclude_none=True)
        for mark in _LINE_BREAKS:
            line = line.replace(mark, f"\\u{ord(mark):04x}")
        return line


class Start(Line):
    """The first line."""

    type: Literal["memsieve-export"] = "memsieve-export"
    version: int
    exported_at: Moment
    keys: Annotated[tuple[Key, ...], Field(max_length=limits.LIST_ITEMS)] = ()
    """The hex keys of its hashes, the store's own first. Only an admin's export has them."""


class End(Line):
    """The last line. Without it, the export was cut short."""

    type: Literal["end"] = "end"
    lines: int
    """How many there are between the start and this one."""


class RevisionLine(Line):
    """The version of a file that was last imported."""

    type: Literal["revision"] = "revision"
    scope: Name
    name: _Place
    at: Moment
    path: _Place
    uncommitted: bool = False


class SessionLine(Line):
    """A conversation."""

    type: Literal["session"] = "session"
    scope: Name
    session_id: Name
    task: _Text
    started_at: Moment
    agent: Name | None = None
    repo_name: _Text | None = None
    repo_url: _Text | None = None
    audience: tuple[Name, ...] | None = None
    owner: Name | None = None
    is_private: bool = False
    is_personal: bool = False


class EventLine(Line):
    """A message or a tool call in a conversation."""

    type: Literal["event"] = "event"
    scope: Name
    session_id: Name
    event_id: Name
    kind: Name
    content: _Text
    at: Moment | None = None


class EvidenceItem(Request):
    """An event of a session, or one that belongs to this memory alone and is given in full."""

    event_id: Name
    session_id: Name | None = None
    kind: Name | None = None
    content: _Text | None = None
    at: Moment | None = None


class SourceItem(Request):
    """A file, session, agent or import that stated a memory."""

    origin: Origin
    name: _Place
    first_at: Moment
    last_at: Moment
    line: Number | None = None
    local_id: _Place = ""
    retired_at: Moment | None = None
    utc_offset: Annotated[int, Field(ge=-1440, le=1440)] | None = None
    wording: Id | None = None
    """Stands for this source's own words, where they were not the memory's. They are not kept."""


class FeedbackItem(Request):
    """An agent's report on a memory."""

    agent: Name
    outcome: Outcome
    at: Moment
    note: _Text | None = None


class LinkItem(Request):
    """A conflict between two memories, or a person's decision."""

    source: Id
    target: Id
    kind: LinkKind
    at: Moment
    actor: Name
    checks: tuple[Check, ...] = ()
    part: Annotated[str, Field(pattern=r"^(?:0*1[01]*)?$", max_length=MOST_CLAIMS)] = ""
    judge: Annotated[str, Field(pattern=r"^(?:[0-9a-f]{12}|none)?$")] = ""


class LostColumnItem(Request):
    """A column that a memory relied on, and that is gone."""

    asset: _Place
    column: _Place
    at: Moment


class MemoryLine(Line):
    """A memory. They come in order of arrival."""

    type: Literal["memory"] = "memory"
    memory_id: Id
    scope: Name
    kind: Kind
    text: _Text
    own_words: _Text | None = None
    """The end of `text`, if headings lead it."""
    negated: bool = False
    subject: _Place | None = None
    person: Name | None = None
    agents: Names
    author: Name
    created_at: Moment
    expires_at: Moment | None = None
    verified: bool = False
    unsupported: bool = False
    fixed_trust: Trust | None = None
    reinforcements: Number = 0
    judged: bool = False
    secrets: tuple[Name, ...] = ()
    injections: tuple[Name, ...] = ()
    released: tuple[Check, ...] = ()
    release_digest: Id | None = None
    """A checksum of the released words. If they were edited, the release lapses."""
    sources: Annotated[tuple[SourceItem, ...], Field(min_length=1)]
    evidence: tuple[EvidenceItem, ...] = ()
    feedback: tuple[FeedbackItem, ...] = ()
    citations: tuple[Citation, ...] = ()
    worktree: _Place | None = None
    derived_from: tuple[Id, ...] = ()
    lost_columns: tuple[LostColumnItem, ...] = ()
    links: tuple[LinkItem, ...] = ()
    """To memories that arrived earlier."""

    def digest(self) -> str:
        """Ties a release to the words that were released. It shows an edit; it is no signature."""
        parts = [self.memory_id, self.text, self.subject, self.released]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def texts_in(value: object) -> Iterator[str]:
    """Every string in a line's fields, however deep."""
    pending = [value]
    while pending:
        if isinstance(each := pending.pop(), str):
            yield each
        elif isinstance(each, dict | list | tuple):
            pending += each.values() if isinstance(each, dict) else each

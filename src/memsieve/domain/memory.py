"""What the store holds."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Literal, cast, get_args

from memsieve.domain.citation import Citation
from memsieve.domain.days import day_of

INSTANT = timedelta(microseconds=1)
FORGOTTEN_ID = "id:"
"""Leads the id of a forgotten memory in its tombstone."""
FORGOTTEN_BY_A_PERSON = "forgotten"
"""Stands for the winner, when what overrules a memory is that a person forgot its words."""
NO_JUDGE = "none"
"""The `judge` of a link that follows from other links."""
SAID = "said:"
"""Leads the speaker in the `local_id` of an excerpt of a conversation."""
Speaker = Literal["user", "pasted", "agent", "plan"]
GUESSED_TRUST = 0.2
"""With `unsupported`, it holds for review what format 1 guessed from a transcript's wording."""
BASELESS = "evidence that names no existing file"
"""The kind of an event that earns its memory no trust."""
TOOL_OUTPUT = ("tool_result", "tool_error")
"""The kinds of event that are pruned."""
ITEM = "item:"
"""Leads a subject that is only a program's key for the memory, and so names no topic."""
SUBAGENT = ".agent-"
"""In the id of a subagent's session, it follows the id of its parent's."""


def are_apart(packages: Collection[str], others: Collection[str]) -> bool:
    """Whether both lie in packages, and none of one's is, or holds, one of the other's."""
    pairs = [sorted((f"{a}/".lstrip("/"), f"{b}/".lstrip("/"))) for a in packages for b in others]
    return bool(pairs) and not any(inner.startswith(outer) for outer, inner in pairs)


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(6)}"


class Kind(StrEnum):
    """What sort of thing a memory says."""

    FACT = "fact"
    DECISION = "decision"
    LESSON = "lesson"
    COMMAND = "command"
    CONFIG = "config"
    CREDENTIAL = "credential"
    RULE = "rule"
    INCIDENT = "incident"
    RECORD = "record"


class Check(StrEnum):
    """In the order in which `block_check` is chosen."""

    SECRET = "secret"
    INJECTION = "injection"
    EVIDENCE = "evidence"
    STALENESS = "staleness"
    CONTRADICTION = "contradiction"


SCREENS = (Check.SECRET, Check.INJECTION, Check.EVIDENCE)
"""The checks that hold a memory until a person releases it."""


class Outcome(StrEnum):
    """What an agent reports of a memory."""

    HELPED = "helped"
    WRONG = "wrong"


class Origin(StrEnum):
    """What sort of source asserted a memory."""

    AGENT = "agent"
    SESSION = "session"
    FILE = "file"
    """An instruction file, whose revisions say what is current."""
    IMPORT = "import"
    """Any other file, such as another system's export."""


@dataclass(frozen=True, slots=True)
class Source:
    """One agent, session or file that asserted a memory."""

    origin: Origin
    name: str
    fingerprint: str
    """The keyed hash of the words that this source used."""
    first_at: datetime
    last_at: datetime
    line: int | None = None
    local_id: str = ""
    """The memory's id within its session."""
    retired_at: datetime | None = None
    """When a revision of the file dropped the statement."""
    utc_offset: int | None = None
    """The writer's zone at `last_at`, in minutes, if it is known."""

    def stands_at(self, moment: datetime | None) -> bool:
        return self.retired_at is None or (moment is not None and moment < self.retired_at)


@dataclass(frozen=True, slots=True)
class Feedback:
    agent: str
    outcome: Outcome
    at: datetime
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Context:
    """The headings that lead a statement's text. They are no part of its identity."""

    length: int
    negated: bool
    """Whether they turn its meaning round, as "Don't" does."""
    fingerprint: str
    """Of the words that follow them."""


@dataclass(frozen=True, slots=True)
class Memory:
    id: str
    scope: str
    kind: Kind
    text: str
    fingerprint: str
    author: str
    created_at: datetime
    sources: tuple[Source, ...]
    arrival: int = 0
    """Rises with every write. The store assigns it."""
    subject: str | None = None
    person: str | None = None
    agents: tuple[str, ...] = ()
    expires_at: datetime | None = None
    verified: bool = False
    unsupported: bool = False
    fixed_trust: float | None = None
    reinforcements: int = 0
    secrets: tuple[str, ...] = ()
    injections: tuple[str, ...] = ()
    released: tuple[Check, ...] = ()
    evidence: tuple[str, ...] = ()
    """The ids of its events, as their writer gave them."""
    baseless_evidence: int = 0
    feedback: tuple[Feedback, ...] = ()
    citations: tuple[Citation, ...] = ()
    worktree: str | None = None
    """The folder in which the citations were made."""
    derived_from: tuple[str, ...] = ()
    """The memories that a rule was distilled from. It stands and falls with them."""
    context: Context | None = None
    decisions: "tuple[Link, ...]" = ()
    """All that people have decided about it, oldest first."""
    has_lost_columns: bool = False
    """Whether a column of the catalog that it relied on has gone."""

    @property
    def own_words(self) -> str:
        return self.text[self.context.length :] if self.context else self.text

    @property
    def identity(self) -> str:
        """The fingerprint of its own words."""
        return self.context.fingerprint if self.context else self.fingerprint

    @property
    def is_negated(self) -> bool:
        return self.context is not None and self.context.negated

    @property
    def has_evidence(self) -> bool:
        return len(self.evidence) > self.baseless_evidence or bool(self.source_names(Origin.FILE))

    @property
    def speaker(self) -> Speaker | None:
        """Whose words it is, if it is an excerpt of a conversation."""
        if self.kind is not Kind.RECORD or self.sources[0].origin is not Origin.SESSION:
            return None
        lead, _, rest = self.sources[0].local_id.partition(":")
        name = rest.partition(":")[0]
        return cast(Speaker, name) if f"{lead}:" == SAID and name in get_args(Speaker) else None

    def is_for(self, person: str | None) -> bool:
        """Theirs, or shared. A conversation that names no person may be anyone's, so it is not."""
        return person in (None, self.person) or not (self.person or self.speaker)

    def cited(self, kind: str) -> list[str]:
        return [citation.target for citation in self.citations if citation.kind == kind]

    def is_apart_from(self, other: "Memory") -> bool:
        return are_apart(self.cited("package"), other.cited("package"))

    def asserted_at(self, as_of: datetime | None = None) -> datetime | None:
        """When it was last asserted, or None if by `as_of` it had not been."""
        moments = (moment for s in self.sources for moment in (s.first_at, s.last_at))
        return max((m for m in moments if as_of is None or m <= as_of), default=None)

    def said_on(self, as_of: datetime | None = None) -> str:
        """The day of `asserted_at`, for its writer."""
        at = self.asserted_at(as_of) or self.created_at
        offsets = (s.utc_offset for s in self.sources if at in (s.first_at, s.last_at))
        return day_of(at, next(offsets, None))

    def files(self, as_of: datetime | None = None) -> set[str]:
        """The instruction files that still state it."""
        return {s.name for s in self.sources if s.origin is Origin.FILE and s.stands_at(as_of)}

    def is_retired(self, as_of: datetime | None = None) -> bool:
        return not any(source.stands_at(as_of) for source in self.sources)

    def has_expired(self, moment: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= moment

    def source_names(self, origin: Origin) -> list[str]:
        return list(dict.fromkeys(s.name for s in self.sources if s.origin is origin))

    def has_decision(self, kind: "LinkKind") -> bool:
        return any(link.kind is kind for link in self.decisions)

    def standing_decisions(self, as_of: datetime | None = None) -> "list[Link]":
        """Between it and each other memory, the latest."""
        made = (link for link in self.decisions if as_of is None or link.at <= as_of)
        return list({k.other(self.id): k for k in made if k.source != k.target}.values())

    def overrulings(self, as_of: datetime | None = None, *, of_parts: bool = False) -> "list[Link]":
        """The corrections and rulings that went against it, whatever became of their winners."""
        against = (k for k in self.standing_decisions(as_of) if k.target == self.id)
        return [link for link in against if link.kind.replaces and (of_parts or not link.part)]

    def last_ruling(self, other_id: str | None = None) -> "Link | None":
        """The one that `undo` takes back. One that a correction has outdated is past undoing."""
        releases = (link for link in self.decisions if link.kind is LinkKind.RELEASE)
        rulings = [
            link
            for link in (*self.standing_decisions(), *releases)
            if link.kind.is_ruling and other_id in (None, link.other(self.id))
        ]
        return max(rulings, key=lambda link: link.at, default=None)

    @property
    def is_reported(self) -> bool:
        """Reports cannot withhold what a person stands behind, so a person has to look at them."""
        is_wrong = any(report.outcome is Outcome.WRONG for report in self.feedback)
        return self.is_protected and is_wrong and Check.EVIDENCE not in self.released

    def is_upheld(self, as_of: datetime | None = None) -> bool:
        """Whether a person stands behind it: as a correction, by a ruling, or as an approval."""
        if not self.decisions or self.overrulings(as_of):
            return False
        lapses = [link.at for link in self.decisions if link.kind is LinkKind.OUTDATED]
        won = (k for k in self.standing_decisions(as_of) if k.source == self.id or not k.part)
        chosen = (all(link.at > at for at in lapses) for link in won)
        return any(chosen) or self.has_decision(LinkKind.APPROVED)

    @property
    def is_protected(self) -> bool:
        """Whether only an admin may replace, change or forget it."""
        return self.verified or self.is_upheld()


class LinkKind(StrEnum):
    """Of a pair's links, a person's latest decision counts, or else the last in this order."""

    UNJUDGED = "unjudged"
    """`source` is withheld until the judge, which could not run, has compared it with `target`."""
    INCLUDES = "includes"
    """`source` says all that `target` does."""
    DOUBT = "doubt"
    CONFLICT = "conflict"
    SUPERSEDES = "supersedes"
    ADMIN_SUPERSEDES = "admin_supersedes"
    KEEP = "keep"
    KEEP_BOTH = "keep_both"
    # These are about one memory, which is both `source` and `target`.
    RELEASE = "release"
    APPROVED = "approved"
    AMENDED = "amended"
    """An admin set its `agents` or its expiry."""
    OUTDATED = "outdated"
    """In format 1, a later write displaced it after a person had chosen it."""

    @property
    def is_decision(self) -> bool:
        return not self.is_judged and self not in (LinkKind.UNJUDGED, LinkKind.SUPERSEDES)

    @property
    def is_judged(self) -> bool:
        return self in (LinkKind.INCLUDES, LinkKind.DOUBT, LinkKind.CONFLICT)

    @property
    def is_ruling(self) -> bool:
        """Made in review, where it can be undone."""
        return self in (LinkKind.KEEP, LinkKind.KEEP_BOTH, LinkKind.RELEASE)

    @property
    def replaces(self) -> bool:
        return self in (LinkKind.SUPERSEDES, LinkKind.ADMIN_SUPERSEDES, LinkKind.KEEP)


@dataclass(frozen=True, slots=True)
class Link:
    """`source` includes, supersedes or is kept over `target`. The other kinds have no direction."""

    source: str
    target: str
    kind: LinkKind
    at: datetime
    actor: str
    checks: tuple[Check, ...] = ()
    """Those that a release waived."""
    part: str = ""
    """If it is about only some claims of `target`: a digit for each claim, and 1 for those."""
    judge: str = ""
    """The version of the judge that made it."""

    def other(self, memory_id: str) -> str:
        return self.target if memory_id == self.source else self.source


@dataclass(frozen=True, slots=True)
class Event:
    key: str
    event_id: str
    kind: str
    content: str
    fingerprint: str
    at: datetime | None = None
    session_key: str | None = None


@dataclass(frozen=True, slots=True)
class Session:
    key: str
    scope: str
    session_id: str
    task: str
    started_at: datetime
    agent: str | None = None
    repo_name: str | None = None
    repo_url: str | None = None
    audience: tuple[str, ...] | None = None
    """Set when a reserved memory of it is forgotten, so that it stays as hidden as it was."""
    owner: str | None = None
    """The name of the key that it was captured with."""
    is_private: bool = False
    """No other key sees it, its events or its excerpts."""
    is_personal: bool = False
    """All of it was sent as one person's. Its memories say whose, so an erasure leaves no id."""


@dataclass(frozen=True, slots=True)
class Revision:
    """The newest known state of an instruction file."""

    scope: str
    name: str
    at: datetime
    path: str
    uncommitted: bool = False


@dataclass(frozen=True, slots=True)
class Action:
    """A line of the activity feed. It holds ids, never the text of a memory or a query."""

    id: str
    at: datetime
    agent: str
    name: str
    memory_ids: tuple[str, ...] = ()
    blocked: tuple[tuple[str, Check], ...] = ()
    note: str | None = None
    scope: str | None = None
    tokens: int | None = None
    """How much a hook said. Only a hook's entries have this, and a scope."""

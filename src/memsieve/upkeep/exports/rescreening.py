"""Turns a line of an export into what the store holds, trusting none of its texts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel

from memsieve.domain.catalog import LostColumn
from memsieve.domain.citation import Citation
from memsieve.domain.memory import (
    Check,
    Event,
    Feedback,
    Link,
    Memory,
    Origin,
    Revision,
    Session,
    Source,
    new_id,
)
from memsieve.domain.requests import Claim
from memsieve.firewall.intake import Intake, Provenance
from memsieve.text.injection import find_injections
from memsieve.text.secrets import require_plain_names
from memsieve.upkeep.exports.archive import (
    EventLine,
    MemoryLine,
    RevisionLine,
    SessionLine,
    SourceItem,
)
from memsieve.upkeep.exports.archive_reader import Content

# Intake redacts these itself, and has to see `person` as it stands.
_PROSE = {
    "text",
    "subject",
    "content",
    "task",
    "note",
    "repo_name",
    "repo_url",
    "person",
    "own_words",
}


@dataclass(frozen=True, slots=True)
class ScreenedMemory:
    memory: Memory
    is_judged: bool
    links: list[Link]
    own_events: list[Event]
    cited_events: list[tuple[str, str]]
    """(session id, event id)."""
    lost_columns: list[LostColumn]


@dataclass(frozen=True, slots=True)
class ScreenedEvent:
    scope: str
    session_id: str
    event: Event


Screened = Revision | Session | ScreenedEvent | ScreenedMemory


def rescreen(intake: Intake, line: Content, scope: str) -> Screened:
    scope = intake.name(scope)
    if intake.generation:
        line = _renamed(line, intake.stand_in)
    match line:
        case RevisionLine():
            require_plain_names(line.name, line.path)
            return Revision(scope, line.name, _past(line.at), line.path, line.uncommitted)
        case SessionLine():
            require_plain_names(line.session_id, line.agent, line.owner, *line.audience or ())
            name, url = (text and intake.clean(text) for text in (line.repo_name, line.repo_url))
            fields = line.model_dump(exclude={"type"})
            fields.update(scope=scope, task=intake.clean(line.task), repo_name=name, repo_url=url)
            fields.update(is_private=line.is_private and line.owner is not None)
            return Session(key=new_id("ses"), **fields)
        case EventLine():
            event = intake.event(line.kind, line.content, line.event_id)
            return ScreenedEvent(scope, line.session_id, replace(event, at=line.at))
    require_plain_names(*(link.actor for link in line.links))
    return ScreenedMemory(
        _memory(intake, line, scope),
        line.judged,
        [Link(**dict(link)) for link in line.links],
        [
            replace(intake.event(e.kind or "evidence", e.content or "", e.event_id), at=e.at)
            for e in line.evidence
            if e.session_id is None
        ],
        [(e.session_id, e.event_id) for e in line.evidence if e.session_id is not None],
        [LostColumn(each.asset, each.column, _past(each.at)) for each in line.lost_columns],
    )


def _memory(intake: Intake, line: MemoryLine, scope: str) -> Memory:
    require_plain_names(*_names(line))
    # Not validated again: a placeholder can be longer than the secret that it stands for.
    claim = Claim.model_construct(
        text=line.text,
        kind=line.kind,
        subject=line.subject,
        created_at=line.created_at,
        expires_at=line.expires_at,
        verified=line.verified,
        trust_score=line.fixed_trust,
        agents=line.agents,
        person=line.person,
    )
    provenance = Provenance(Origin.IMPORT, "", own_words=line.own_words or "", negated=line.negated)
    screened = intake.screen(claim, scope, provenance)
    planted = [signal.kind for text in _shown(line) for signal in find_injections(text)]
    memory = replace(
        screened,
        id=line.memory_id,
        author=line.author,
        sources=tuple(_source(source, screened.fingerprint) for source in line.sources),
        unsupported=line.unsupported,
        reinforcements=line.reinforcements,
        secrets=tuple(dict.fromkeys([*line.secrets, *screened.secrets])),
        injections=tuple(dict.fromkeys([*line.injections, *screened.injections, *planted])),
        feedback=tuple(
            Feedback(each.agent, each.outcome, each.at, each.note and intake.clean(each.note))
            for each in line.feedback
        ),
        citations=line.citations,
        worktree=line.worktree,
        derived_from=tuple(dict.fromkeys(line.derived_from)),
    )
    return replace(memory, released=_releases(line, memory))


def _releases(line: MemoryLine, memory: Memory) -> tuple[Check, ...]:
    """A release covers the words and the findings that the admin saw, and no others."""
    if line.release_digest != line.digest():
        return ()
    lapsed = {
        Check.SECRET: not set(memory.secrets) <= set(line.secrets),
        Check.INJECTION: not set(memory.injections) <= set(line.injections),
    }
    return tuple(check for check in line.released if not lapsed.get(check))


def _names(line: MemoryLine) -> list[str | None]:
    """What is stored as it stands, and so is refused if it holds a credential."""
    return [
        *(line.memory_id, line.author, line.worktree, *line.secrets, *line.injections),
        *(name for s in line.sources for name in (s.name, s.local_id, s.wording)),
        *(name for c in line.citations for name in (c.target, c.folder, c.digest)),
        *(name for lost in line.lost_columns for name in (lost.asset, lost.column)),
        *(report.agent for report in line.feedback),
    ]


def _shown(line: MemoryLine) -> set[str]:
    """What reaches an agent beside the text, in a location or a reason."""
    files = {source.name for source in line.sources if source.origin is Origin.FILE}
    lost = (name for each in line.lost_columns for name in (each.asset, each.column))
    return {*files, *lost, *line.secrets, *(citation.target for citation in line.citations)}


def _source(given: SourceItem, fingerprint: str) -> Source:
    return Source(
        given.origin,
        given.name,
        given.wording or fingerprint,
        _past(given.first_at),
        _past(given.last_at),
        given.line,
        given.local_id,
        given.retired_at,
        given.utc_offset,
    )


def _renamed(value: Any, rename: Callable[[str], str]) -> Any:
    """With a stand-in for each id, path or name in it that names someone who has been erased."""
    if isinstance(value, BaseModel):
        names = {field: _renamed(each, rename) for field, each in value if field not in _PROSE}
        return value.model_copy(update=names)
    if isinstance(value, Citation):
        target, folder, ending = map(rename, (value.target, value.folder, value.ending))
        return replace(value, target=target, folder=folder, ending=ending)
    if isinstance(value, list | tuple):
        return type(value)(_renamed(each, rename) for each in value)
    return rename(value) if type(value) is str else value


def _past(moment: datetime) -> datetime:
    """A date in the future would outrank every later correction."""
    return min(moment, datetime.now(UTC))

"""A memory's story: where it came from, what it replaced, and who was handed it."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches

from memsieve.domain.citation import Citation
from memsieve.domain.memory import Link, LinkKind, Memory, Origin, Source
from memsieve.domain.results import HistoryEntry, SourceInfo, Story
from memsieve.firewall.gate import Reading
from memsieve.firewall.verdicts.conflicts import Win, decide, stands, strongest_links
from memsieve.views.sessions import event_info

_UNNAMED = "(unnamed)"
_LEAST_LIKENESS = 0.6
_UNDECIDED = {
    LinkKind.KEEP_BOTH: ("kept_both", "{actor} ruled that it and {other} are both true."),
    LinkKind.UNJUDGED: ("disputed", "It has yet to be compared with {other}."),
    LinkKind.DOUBT: ("disputed", "It may conflict with {other}."),
}
_INCLUDES = ("includes", "It says all that {other} does.")
_INCLUDED = ("included", "It is included in {other}.")
_DECIDED = {
    LinkKind.RELEASE: ("released", "{actor} released it from these checks: {checks}."),
    LinkKind.APPROVED: ("approved", "{actor} approved this change."),
    LinkKind.AMENDED: ("amended", "{actor} set who may see it, or when it expires."),
}


def story(reading: Reading, memory_id: str) -> Story:
    memory = reading.own_memory(memory_id)
    shown = {session.session_id for session in reading.sessions_of(memory)}
    sources = [
        replace(s, name=_UNNAMED) if s.origin is Origin.SESSION and s.name not in shown else s
        for s in memory.sources
    ]
    history = [*_assertions(sources), *_reports(memory), *_contests(reading, memory)]
    history += _edits(reading, memory)
    history += _decisions(memory) if reading.caller.is_admin else ()
    verdict = reading.verdict(memory.id)
    return Story(
        **dict(verdict),
        stored_text=None if verdict.text == memory.text else memory.text,
        sources=[SourceInfo.model_validate(s, from_attributes=True) for s in sources],
        evidence=[event_info(event) for event in reading.evidence(memory)],
        citations=[_citation(citation) for citation in memory.citations if not citation.is_place],
        history=sorted(history, key=lambda entry: entry.at),
        handed_to=reading.deliveries(memory.id),
        ruled=reading.caller.is_admin and bool(memory.released or memory.last_ruling()),
        protected=memory.is_protected,
        overruled=bool(memory.overrulings()),
    )


def contests(reading: Reading, memory: Memory) -> Iterator[tuple[Link, Win | None]]:
    """Its links to memories that the caller may see, each with its winner if it has one."""
    for link in strongest_links(reading.links([memory.id]), None):
        ends = reading.memories([link.source, link.target])
        if len(ends) == 2 and not (link.kind.is_judged and ends[0].is_apart_from(ends[1])):
            outcome = decide(link, ends[0], ends[1], None, memory.person)
            yield link, outcome if isinstance(outcome, Win) else None


def _assertions(sources: list[Source]) -> Iterator[HistoryEntry]:
    for number, source in enumerate(sources):
        place = {
            Origin.AGENT: f"by {source.name}",
            Origin.SESSION: f"in session {source.name}",
            Origin.IMPORT: f"in {source.name}",
            Origin.FILE: f"in {source.name}, line {source.line}",
        }[source.origin]
        event = "restated" if number else "stated"
        yield HistoryEntry(at=source.first_at, event=event, detail=f"{event.title()} {place}.")
        if source.last_at > source.first_at:
            yield HistoryEntry(at=source.last_at, event="restated", detail=f"Restated {place}.")
        if source.retired_at:
            detail = f"Gone from {source.name}."
            yield HistoryEntry(at=source.retired_at, event="retired", detail=detail)


def _edits(reading: Reading, memory: Memory) -> Iterator[HistoryEntry]:
    """A line that went as a similar one came, in one revision of a file, was edited."""
    for own in (source for source in memory.sources if source.origin is Origin.FILE):
        others = reading.sources(memory.scope, Origin.FILE, own.name)
        earlier = [each for each, s in others if s.retired_at == own.first_at]
        later = [each for each, s in others if s.first_at == own.retired_at]
        for ids, at, detail in (
            (earlier, own.first_at, "Edited from {}."),
            (later, own.retired_at, "Edited into {}."),
        ):
            wordings = {m.own_words: m.id for m in reading.memories(ids) if m.id != memory.id}
            for words in get_close_matches(memory.own_words, wordings, 1, _LEAST_LIKENESS):
                other = wordings[words]
                yield HistoryEntry(
                    at=at or own.first_at,
                    event="edited",
                    detail=detail.format(other),
                    memory_id=other,
                )


def _reports(memory: Memory) -> Iterator[HistoryEntry]:
    for report in memory.feedback:
        note = f": {report.note}" if report.note else "."
        detail = f"Reported as {report.outcome} by {report.agent}{note}"
        yield HistoryEntry(at=report.at, event=report.outcome, detail=detail)


def _contests(reading: Reading, memory: Memory) -> Iterator[HistoryEntry]:
    states = reading.states([memory.id])
    for link, win in contests(reading, memory):
        if win and not stands(win, states[win.winner.id]) and not win.rule.awaits_ruling:
            continue
        other = link.other(memory.id)
        ruling = f", by a ruling of {link.actor}" if link.kind is LinkKind.KEEP else ""
        if win and win.winner.person and not (win.loser.person or link.kind.is_decision):
            ruling = ", for this person only"
        if link.kind is LinkKind.INCLUDES:
            event, detail = _INCLUDES if link.source == memory.id else _INCLUDED
            detail = detail.format(other=other)
        elif win is None:
            event, detail = _UNDECIDED.get(link.kind, _UNDECIDED[LinkKind.DOUBT])
            detail = detail.format(actor=link.actor, other=other)
        elif win.winner.id == memory.id:
            event, detail = (
                "replaced",
                f"It displaced {'part of ' * bool(win.part)}{other}{ruling}.",
            )
        else:
            lost = "Part of it" if win.part else "It"
            event, detail = "replaced_by", f"{lost} was displaced by {other}{ruling}."
        at = max(win.at, win.loser.sources[0].first_at) if win else link.at
        yield HistoryEntry(at=at, event=event, detail=detail, memory_id=other)


def _decisions(memory: Memory) -> Iterator[HistoryEntry]:
    for link in memory.decisions:
        if link.kind in _DECIDED:
            event, detail = _DECIDED[link.kind]
            detail = detail.format(actor=link.actor, checks=", ".join(link.checks))
            yield HistoryEntry(at=link.at, event=event, detail=detail)


def _citation(citation: Citation) -> str:
    if citation.kind in ("file", "line", "name"):
        return f"{citation.target}:{citation.line}" if citation.line else citation.target
    return f"{citation.kind} {citation.target}"

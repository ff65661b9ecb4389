"""Does for the transcripts of format 1 what an import now does."""

from contextlib import suppress
from time import monotonic

from memsieve.capture.tables import Bookmarks
from memsieve.domain.access import View
from memsieve.domain.errors import StoreError
from memsieve.domain.memory import Origin
from memsieve.firewall.intake import Intake
from memsieve.text.normalise import canonical

_WAITING = "without excerpts "
"""Leads the key of each such session in the bookmark that the migration left for it."""


def catch_up_sessions(intake: Intake, seconds: float) -> bool:
    """Newest first, until the time is up. Returns whether any was waiting."""
    with intake.gate.reading() as reading:
        waiting = reading.table(Bookmarks).starting(_WAITING)
        if not waiting:
            return False
        sessions = [each for _, each in reading.sessions(View(), 2**31, None)]
    keys, deadline = {key for _, key in waiting}, monotonic() + seconds
    with suppress(StoreError):  # A read-only store is read as it is.
        for session in (each for each in sessions if each.key in keys):
            if monotonic() > deadline:
                return True
            _upgrade(intake, session.scope, session.session_id, _WAITING + session.key)
        with intake.writing() as writing:
            for scope, key in waiting:
                writing.table(Bookmarks).remove(scope, _WAITING + key)
    return True


def _upgrade(intake: Intake, scope: str, name: str, bookmark: str) -> None:
    from memsieve.capture.distil import distil
    from memsieve.capture.distil.excerpts import excerpts_of, said_in
    from memsieve.capture.transcripts.forgotten import ForgottenText

    with intake.gate.reading() as reading:
        events = reading.events(scope, name)
        sources = reading.sources(scope, Origin.SESSION, name)
        stored = reading.memories([each for each, _ in sources])
    asked_for = [finding.text for finding in distil([], events)]
    has_excerpts = {each for memory in stored if memory.speaker for each in memory.evidence}
    unread = [event for event in events if event.event_id not in has_excerpts]
    excerpts = excerpts_of(intake, scope, said_in(name, None), unread, asked_for)
    intake.rehearse(each.memory for each in excerpts)
    with intake.writing() as writing:
        if writing.table(Bookmarks).get(scope, bookmark) is None:
            return  # Another process was quicker.
        # Format 1 cleared forgotten words only from the sessions that had stated them.
        forgotten = ForgottenText(intake, writing, scope, [])
        forgotten.admit_untouched(excerpts, writing.events(scope, name))
        for memory in stored:
            is_asked_for = any(canonical(each) in canonical(memory.text) for each in asked_for)
            if not (memory.speaker or is_asked_for):
                writing.hold_as_guessed(memory.id)
        writing.table(Bookmarks).remove(scope, bookmark)

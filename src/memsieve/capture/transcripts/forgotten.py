"""Keeps what was forgotten out of the events that are about to be stored."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memsieve.capture.distil import Finding
from memsieve.capture.distil.excerpts import Excerpt
from memsieve.domain.memory import Event, Memory
from memsieve.firewall.intake import Intake, Writing
from memsieve.text.quotations import FORGOTTEN, without
from memsieve.text.sentences import POSSIBLE_END

_LEAD_IN = re.compile(r"^[\W\d_]*\s|[:,] +|\bthat ")
_MOST_LEAD_INS = 3
_SHORTEST_CHARS, _LONGEST_CHARS = 12, 600


class ForgottenText:
    """Only keyed hashes are left of forgotten text, so it is found by hashing what might be it."""

    def __init__(
        self, intake: Intake, writing: Writing, scope: str, found: Sequence[tuple[Finding, Memory]]
    ) -> None:
        self._intake, self._writing, self._scope = intake, writing, scope
        self._has_any = writing.has_forgotten(scope)
        self._buried = writing.forgotten(scope, [m.fingerprint for _, m in found])
        self._texts = [memory.text for _, memory in found if self.holds(memory)]
        needed = {i for each, memory in found if not self.holds(memory) for i in each.event_ids}
        self._spent = {i for each, _ in found for i in each.event_ids} - needed

    def holds(self, memory: Memory) -> bool:
        return memory.fingerprint in self._buried

    def clear(self, event: Event) -> Event:
        if not self._has_any:
            return event
        passages = {self._intake.fingerprint(each): each for each in _passages(event.content)}
        buried = self._writing.forgotten(self._scope, [event.fingerprint, *passages])
        if event.fingerprint in buried or event.event_id in self._spent:
            return replace(event, content=FORGOTTEN)
        content = event.content
        for text in [*self._texts, *sorted((passages[each] for each in buried), key=len)[::-1]]:
            content = without(content, text)
        return replace(event, content=content)

    def admit_untouched(self, excerpts: Sequence[Excerpt], stored: Sequence[Event]) -> None:
        """Those that still stand in their stored event, and hold nothing that was forgotten."""
        by_id = {event.event_id: event for event in stored}
        for each in excerpts:
            event = by_id.get(each.event.event_id)
            left = self.clear(event).content if event else ""
            if event and (left == each.event.content or each.memory.text in left):
                self._writing.admit(each.memory, [event])

    def clear_stored(self, events: Sequence[Event]) -> None:
        """For the earlier steps of something that turns out to have been forgotten."""
        self._writing.blank_events([event.key for event in events if event.event_id in self._spent])


def _passages(text: str) -> set[str]:
    """Its lines and sentences, also without a list marker or a lead-in such as "Noted: "."""
    whole = {part for line in text.splitlines() for part in (line, *POSSIBLE_END.split(line))}
    fitting = {each for each in whole if _SHORTEST_CHARS <= len(each) <= _LONGEST_CHARS}
    tails = {
        each[lead_in.end() :]
        for each in fitting
        for lead_in in list(_LEAD_IN.finditer(each))[:_MOST_LEAD_INS]
    }
    return {each.strip() for each in fitting | tails if len(each) >= _SHORTEST_CHARS}

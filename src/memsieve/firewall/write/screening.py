"""The first half of a write: normalise, redact, keep erased people out, and screen."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from memsieve.domain.access import Role
from memsieve.domain.citation import Citation
from memsieve.domain.days import utc_offset
from memsieve.domain.erasure import ERASED
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Context, Event, Memory, Origin, Source, new_id
from memsieve.domain.requests import Claim
from memsieve.firewall.core import Firewall
from memsieve.firewall.suppression import Suppression
from memsieve.text.injection import find_injections
from memsieve.text.invisible import as_seen
from memsieve.text.normalise import normalise, unmarked
from memsieve.text.secrets import Redaction, Redactor, require_plain_names


@dataclass(frozen=True, slots=True)
class Provenance:
    origin: Origin
    name: str
    at: datetime | None = None
    """Dates a claim that brings no date of its own."""
    line: int | None = None
    local_id: str = ""
    citations: tuple[Citation, ...] = ()
    worktree: str | None = None
    """The folder in which it was written, if that is not the caller's."""
    own_words: str = ""
    """The end of the text, if headings lead it."""
    negated: bool = False


class Screened(str):
    """A memory's text as `screen` left it. No other is admitted, and any change makes it plain."""

    __slots__ = ()


class Screening:
    def __init__(self, firewall: Firewall) -> None:
        self._firewall = firewall
        self._erased: Suppression | None = None
        self._signals_in_name = cache(find_injections)
        self.caller = firewall.caller
        self.fingerprint = firewall.store.fingerprint
        self.redact = firewall.redactor.redact
        self.redacted = 0
        """How many of its texts mentioned an erased person."""
        self.generation: int | None = None
        """Of the erasures that it goes by, once it has read them."""

    @property
    def _suppression(self) -> Suppression:
        if self._erased is None:
            self._erased = self._firewall.suppression()
            if self.generation is None:
                self.generation = self._erased.generation
        return self._erased

    def renew(self, generation: int) -> None:
        """For a write of its own that brings in erasures. Any later one still fails it."""
        self._erased, self.generation = None, generation

    def is_erased(self, person: str | None) -> bool:
        """A writer leaves out what is theirs. `screen` would leave none of its words."""
        return self._suppression.is_erased(person)

    def scope(self, scope: str | None) -> str:
        """The scope that a write goes to when it names this one, or none."""
        return self.stand_in(self.caller.writing(scope))

    def stand_in(self, name: str) -> str:
        """For an id, path or scope: the same one, or another if it names an erased person."""
        return self._suppression.name(name)

    def clean(self, text: str) -> str:
        """For text that is stored beside a memory."""
        return self._suppress(self.redact(normalise(text)).text)

    def name(self, name: str) -> str:
        """As `stand_in`, and refused if it holds a credential."""
        require_plain_names(name)
        return self.stand_in(name)

    def event(self, kind: str, content: str, event_id: str | None = None) -> Event:
        key, cleaned = new_id("evt"), self.clean(content)
        fingerprint = self.fingerprint(cleaned)
        return Event(
            key, self.name(event_id) if event_id else key, self.name(kind), cleaned, fingerprint
        )

    def screen(self, claim: Claim, scope: str, provenance: Provenance) -> Memory:
        caller, redactor = self.caller, self._firewall.redactor
        if claim.sets_trust:
            caller.require(Role.ADMIN, "set `verified` or `trust_score`")
        require_plain_names(scope, claim.person, provenance.local_id)
        raw_text = normalise(claim.text)
        raw_subject = " ".join(normalise(claim.subject or "").split())
        if not raw_text:
            raise InvalidInputError("text: must not be empty")
        subject = redactor.redact(raw_subject)
        text = _redact_under(subject.text, raw_text, redactor)
        is_erased = self.is_erased(claim.person)
        own_words = provenance.own_words and redactor.redact(normalise(provenance.own_words)).text
        words, own_words = self._suppress_under_heading(text.text, own_words)
        words = self._suppress(words, wholly=True) if is_erased else words
        origin, name = provenance.origin, provenance.name
        shown_file = name if origin is Origin.FILE else ""
        shown = (f"{raw_subject}: {raw_text}" if raw_subject else "", raw_text)
        signals = [signal for each in shown for signal in find_injections(each)]
        signals += [*self._signals_in_name(scope), *self._signals_in_name(shown_file)]
        citations = tuple(
            citation
            for citation in provenance.citations
            if self._suppression.name(path := f"{provenance.worktree} {citation}") == path
        )
        now = datetime.now(UTC)
        # A caller on another machine may be in any zone.
        said_at = claim.created_at or provenance.at or (now.astimezone() if caller.local else now)
        created_at = said_at.astimezone(UTC)
        # A date in the future would outrank every later correction.
        at = min(created_at, now)
        person = None if is_erased else claim.person and self.name(claim.person)
        fingerprint = self._fingerprint(words, person, scope)
        line, local_id, offset = provenance.line, provenance.local_id, utc_offset(said_at)
        source = Source(origin, name, fingerprint, at, at, line, local_id, utc_offset=offset)
        context = None
        if own_words and words.endswith(own_words) and words != own_words:
            identity = self._fingerprint(own_words, person, scope)
            context = Context(len(words) - len(own_words), provenance.negated, identity)
        return Memory(
            id=new_id("mem"),
            scope=scope,
            kind=claim.kind,
            text=Screened(words),
            fingerprint=fingerprint,
            author=caller.name,
            created_at=created_at,
            sources=(source,),
            subject=None if is_erased else self._suppress(subject.text) or None,
            person=person,
            agents=tuple(sorted({self.name(agent) for agent in claim.agents or ()})),
            expires_at=claim.expires_at,
            verified=bool(claim.verified),
            fixed_trust=claim.trust_score,
            secrets=tuple(dict.fromkeys(text.kinds + subject.kinds)),
            injections=tuple(dict.fromkeys(signal.kind for signal in signals)),
            citations=citations,
            worktree=provenance.worktree,
            context=context,
        )

    def _fingerprint(self, words: str, person: str | None, scope: str) -> str:
        """That of a forgotten or stored text that differs only by invisible characters.

        A forgotten text is also known with other emphasis.
        """
        own, *looks = (self.fingerprint(each, person) for each in [words, *as_seen(words)])
        plain = [self.fingerprint(bare, person)] if (bare := unmarked(words)) != words else []
        if not (looks or plain):
            return own
        with self._firewall.reading() as txn:
            buried = txn.tables.sources.buried(scope, looks + plain)
            stored = txn.tables.memories.stored_words(scope, [own, *looks])
        return min(buried or ({own} & stored) or stored, default=own)

    def _suppress(self, text: str, *, wholly: bool = False) -> str:
        suppressed = ERASED if wholly else self._suppression.prose(text)
        self.redacted += suppressed != text
        return suppressed

    def _suppress_under_heading(self, text: str, own_words: str) -> tuple[str, str]:
        """An erasure knows the texts that it changed, and may have met this one led otherwise."""
        words = self._suppress(text)
        if not own_words or not self._suppression:
            return words, own_words
        suppressed = self._suppression.prose(own_words)
        if text.endswith(own_words) and not words.endswith(suppressed):
            words = self._suppression.prose(text.removesuffix(own_words) + suppressed)
        return words, suppressed


def _redact_under(subject: str, text: str, redactor: Redactor) -> Redaction:
    """A bare value is a secret only in the light of its subject, such as "DB password"."""
    alone, label = redactor.redact(text), f"{subject}: "
    if not subject or subject in text:
        return alone
    labelled = redactor.redact(label + alone.text)
    if labelled.kinds and labelled.text.startswith(label):
        return Redaction(labelled.text.removeprefix(label), alone.kinds + labelled.kinds)
    return alone

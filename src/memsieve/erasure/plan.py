"""What an erasure will delete, what it will redact, and what it leaves for a person to decide."""

from dataclasses import dataclass, field

from memsieve.domain.erasure import Ambiguity, EraseRequest, Mode, Place
from memsieve.erasure.identity import Found, Identity
from memsieve.firewall.gate import outbound
from memsieve.store.erasures import Spans
from memsieve.store.texts import Cell

_CONTEXT_CHARS = 60
_MAY_BE_ANOTHER = "This could be someone else."
_MAY_BE_THEIRS = (
    "This record is filed under a `person` id that has their name. "
    "Confirm it if that id is theirs, and all of that id's records are deleted."
)


@dataclass(frozen=True, slots=True)
class Plan:
    removals: frozenset[str]
    redactions: dict[Cell, Spans]
    renames: dict[Cell, Spans]
    review: list[Ambiguity]
    set_aside: frozenset[str]
    """Owners of what is undecided or is someone else's, which the audit does not count as leaks."""
    undecided: dict[str, Spans] = field(default_factory=dict)
    """Marks by which a later run knows what this one left open, or was told is someone else."""

    @property
    def places(self) -> list[Place]:
        return [place_of(cell) for cell in (*self.redactions, *self.renames)]


def place_of(cell: Cell) -> Place:
    return Place(id=cell.owner, field=f"{cell.table}.{cell.column}")


def make_plan(identity: Identity, request: EraseRequest) -> Plan:
    mode, confirm, dismissed = request.mode, set(request.confirm or ()), set(request.dismiss or ())
    lookalikes = identity.lookalike_records
    redactions: dict[Cell, Spans] = {}
    review: dict[str, Ambiguity] = {}
    for found in identity.prose:
        owner = found.cell.owner
        if owner in identity.own:
            continue
        sure = [m for m in found.mentions if m.certain or owner in confirm]
        if sure:
            redactions[found.cell] = [(mention.start, mention.end) for mention in sure]
        if len(sure) < len(found.mentions):
            review.setdefault(owner, _ambiguity(found, owner in lookalikes))
    renames: dict[Cell, Spans] = {
        found.cell: spans
        for found in identity.names
        if (
            spans := [(mention.start, mention.end) for mention in found.mentions if mention.certain]
        )
    }
    set_aside = review.keys() - {cell.owner for cell in redactions if cell.owner not in lookalikes}
    return Plan(
        removals=identity.own,
        redactions=redactions if mode is Mode.PERSON else {},
        renames=renames if mode is Mode.PERSON and not lookalikes else {},
        review=[ambiguity for owner, ambiguity in review.items() if owner not in dismissed],
        set_aside=frozenset(set_aside),
    )


def _ambiguity(found: Found, is_lookalike: bool) -> Ambiguity:
    mention = next((m for m in found.mentions if not m.certain), found.mentions[0])
    start = max(0, mention.start - _CONTEXT_CHARS)
    return Ambiguity(
        **dict(place_of(found.cell)),
        excerpt=outbound(found.cell.text[start : mention.end + _CONTEXT_CHARS]),
        reason=_MAY_BE_THEIRS if is_lookalike else _MAY_BE_ANOTHER,
    )

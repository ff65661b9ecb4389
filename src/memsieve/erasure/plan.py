"""What an erasure will delete, what it will redact, and what it leaves for a person to decide."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from memsieve.domain.erasure import Ambiguity, EraseRequest, Mode
from memsieve.erasure.earlier import place_marks
from memsieve.erasure.identity import Found, Identity
from memsieve.erasure.texts import Cell
from memsieve.store.erasures import Spans
from memsieve.text.people import Mention
from memsieve.text.people.learning import keys_of
from memsieve.text.secrets import outbound

_CONTEXT_CHARS = 60
_MOST_EXCERPTS = 8
_MAY_BE_ANOTHER = "This could be someone else."
_MAY_BE_THEIR_DETAIL = (
    "This holds a rare word or a contact detail that stands in their records or beside their name."
)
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
    doubtful: list[Found]
    """The mentions that are left: those in review, and those that are someone else's."""
    in_review: dict[str, set[str]]
    """For each id in review, the words that put it there."""
    undecided: dict[str, Spans]
    """Marks by which a later run knows what this one left open, or was told is someone else."""


def make_plan(identity: Identity, request: EraseRequest) -> Plan:
    confirmed, dismissed = set(request.confirm or ()), set(request.dismiss or ())
    # A name is decided once, under the first of the tables that hold it.
    tables = {found.cell.text: found.cell.owner for found in reversed(identity.names)}
    places = [(f.cell.owner, f) for f in identity.prose if f.cell.owner not in identity.own]
    first_name = len(places)
    places += [(tables[found.cell.text], found) for found in identity.names]
    redactions: dict[Cell, Spans] = {}
    renames: dict[Cell, Spans] = {}
    doubtful: dict[str, list[Found]] = defaultdict(list)
    for number, (place, found) in enumerate(places):
        if sure := [(m.start, m.end) for m in found.mentions if m.certain or place in confirmed]:
            (redactions if number < first_name else renames)[found.cell] = sure
        if len(sure) < len(found.mentions) and found.cell.text not in identity.person_ids:
            doubtful[place].append(Found(found.cell, [m for m in found.mentions if not m.certain]))
    left = [found for each in doubtful.values() for found in each]
    undecided: dict[str, Spans] = {
        key: () for value in identity.doubts for key in keys_of(value, loosely=True)
    }
    for found in left:
        undecided |= place_marks(found.cell, found.mentions)
    in_review = {place: each for place, each in doubtful.items() if place not in dismissed}
    return Plan(
        removals=identity.own,
        redactions=redactions if request.mode is Mode.PERSON else {},
        renames=renames if request.mode is Mode.PERSON else {},
        review=[
            _ambiguity(each, place in identity.lookalike_records)
            for place, each in in_review.items()
        ],
        doubtful=left,
        in_review={place: set(written(each)) for place, each in in_review.items()},
        undecided=undecided,
    )


def written(places: Iterable[Found]) -> Iterator[str]:
    return (found.cell.text[m.start : m.end] for found in places for m in found.mentions)


def _ambiguity(places: Sequence[Found], is_lookalike: bool) -> Ambiguity:
    """One decision covers every doubtful mention under an id, so each wording of one is shown."""
    first: dict[str, tuple[Cell, Mention]] = {}
    for found in places:
        for mention in found.mentions:
            first.setdefault(found.cell.text[mention.start : mention.end], (found.cell, mention))
    excerpts: list[str] = []
    for words, (cell, mention) in first.items():
        if len(excerpts) < _MOST_EXCERPTS and not any(words in each for each in excerpts):
            start = max(0, mention.start - _CONTEXT_CHARS)
            excerpts.append(outbound(cell.text[start : mention.end + _CONTEXT_CHARS]))
    is_a_detail = all(mention.lead for _, mention in first.values())
    reason = _MAY_BE_THEIR_DETAIL if is_a_detail else _MAY_BE_ANOTHER
    return Ambiguity(
        id=places[0].cell.owner,
        field=places[0].cell.field,
        excerpt=" … ".join(excerpts),
        reason=_MAY_BE_THEIRS if is_lookalike else reason,
    )

"""Weighs what all of a tenant's texts say of each value that may be a person's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people.frequencies import is_common, is_rare
from memsieve.text.people.identifiers import glue, identifier_keys, listed_identifiers, phrase_keys
from memsieve.text.people.leads import Bond, Lead, is_made_of, leads_in
from memsieve.text.people.numbers import is_reference_key
from memsieve.text.people.ownership import Owner, owner
from memsieve.text.people.postal import is_like_a_house, is_located
from memsieve.text.people.records import Claim, Mention, Passage, Person, Shape
from memsieve.text.people.traces import Traces
from memsieve.text.people.values import claims, in_a_longer_name
from memsieve.text.people.view import View, readable
from memsieve.text.people.vocabulary import ACTING

_MOST_WITNESSES = 200
_MANY_STRANGERS = 3
_MANY_UNNAMED = 10
_SHORTEST = 4
_HOUSEHOLD = (Shape.PLACE, Shape.PHONE)
_TOKENS = (Shape.LOGIN, Shape.NICKNAME)
_AS_AN_ACCOUNT = re.compile(
    r"(?:\b(?:home|users)[/\\]+|[@~]|\b(?:user|author|by|ask|cc)\W{1,3})$", re.I
)

Named = Mapping[Passage, Sequence[Mention]]
"""Texts with the mentions of the person's name in them."""


@dataclass(frozen=True, slots=True)
class Learned:
    identifiers: tuple[str, ...]
    """Certainly theirs, wherever they stand. Given ones are among them unless they are shared."""
    doubts: tuple[str, ...]
    """May be theirs, so that each place is judged by itself."""
    shared: frozenset[str]
    """The doubts that someone else has too."""
    mentions: Mapping[Passage, list[Mention]]
    """The places of the doubts."""
    weighed: frozenset[str]
    """Every value that was ruled on, whichever way."""


@dataclass(eq=False, slots=True)
class _Value:
    claim: Claim
    bonds: Counter[Bond] = field(default_factory=Counter)
    in_own_records: bool = False
    settled: bool = False
    """Given with the request, or left open by an earlier erasure, so never dropped."""
    noted_in: set[Passage] = field(default_factory=set)
    stated_in: set[Passage] = field(default_factory=set)
    places: list[tuple[Passage, int, int]] = field(default_factory=list)
    witnesses: Counter[Owner] = field(default_factory=Counter)
    holders: set[Passage] = field(default_factory=set)
    """Other people's records that give it as their own too."""
    as_an_account: bool = False
    as_a_place: bool = False

    @property
    def is_certain(self) -> bool:
        shape, heard = self.claim.shape, self.witnesses
        value = self.claim.value
        firm = self.claim.firm or (self.as_a_place and not self.settled and is_like_a_house(value))
        is_a_word = shape in _TOKENS and (len(glue(value)) < _SHORTEST or not is_rare(value))
        if not firm or self.holders or is_a_word:
            return False
        denials = heard[Owner.OTHER] + heard[Owner.SHARED]
        if self.settled or self.bonds[Bond.STATED]:
            # An address under their name in a signature is as often their firm's.
            local = shape is Shape.PLACE and not self.in_own_records
            # A ticket stays theirs though a colleague "has" it.
            outweighs = shape is Shape.REFERENCE and self.bonds[Bond.STATED] >= denials
            return self.settled or (not local and (outweighs or not denials))
        near = heard[Owner.NEARBY] + heard[Owner.SPEAKER] if shape is not Shape.REFERENCE else 0
        return bool(self.bonds[Bond.IMPLIED]) and not (denials or near or self._is_everyones)

    @property
    def is_plausible(self) -> bool:
        if self.settled or (self.bonds[Bond.STATED] and self.in_own_records and self.claim.firm):
            return True
        if max(+self.bonds) is Bond.FAINT and any(each.foreign for each, _, _ in self.places):
            return False
        heard = self.witnesses
        shareable = self.claim.shape in _HOUSEHOLD and self.in_own_records
        owned = not shareable and heard[Owner.OTHER] + len(self.holders)
        if (owned or heard[Owner.SHARED]) and not self.bonds[Bond.STATED]:
            return False
        return not self._is_everyones

    @property
    def _is_everyones(self) -> bool:
        """A helpline, a product or a tool. A login can be everywhere and still be one person's."""
        heard, shape = self.witnesses, self.claim.shape
        if shape is Shape.MAIL and self.bonds[Bond.STATED]:
            return False
        if shape in _TOKENS or not self.claim.firm:
            groups = {passage.group for passage, _, _ in self.places if passage.foreign}
            everywhere = len(groups) >= _MANY_STRANGERS or heard.total() >= _MANY_UNNAMED
            personal = self.as_an_account or self.claim.firm or self.bonds[Bond.STATED]
            numbered = re.fullmatch(r"[a-z._]+\d+", self.claim.value)
            return everywhere and not (personal or numbered)
        strangers = sum(heard[each] for each in (Owner.NEARBY, Owner.SPEAKER, Owner.OTHER))
        return shape is not Shape.REFERENCE and strangers + heard[Owner.HANDLER] >= _MANY_STRANGERS


def learn(
    person: Person,
    named: Named,
    holding: Callable[[Traces], Iterable[Passage]],
    *,
    undecided: Collection[str] = (),
    replies: Iterable[Passage] = (),
) -> Learned:
    """`named` includes their own records. `replies` follow a text that names them."""
    values = _Values()
    for each in map(readable, person.identifiers):
        values.settle(each, Shape.ACCOUNT, firm=True)
    for each in undecided:
        values.settle(each, Shape.PLACE if " " in each else Shape.LOGIN, firm=False)
    for passage, mentions in named.items():
        for claim, bond in _leads(person, passage, mentions):
            values.note(claim, bond, passage)
    for passage in replies:
        text = readable(passage.text)
        for claim in claims(text):
            unowned = owner(text, claim.start, claim.end, []) in (Owner.UNSTATED, Owner.SPEAKER)
            if unowned and claim.shape is not Shape.REFERENCE and not claim.role:
                values.note(claim, Bond.FAINT, passage)
    for passage in holding(Traces.of_keys(values.by_key.keys())) if values.by_key else ():
        if not passage.own:
            _hear(passage, named.get(passage, ()), values.by_key)
    return _conclude(values)


class _Values:
    def __init__(self) -> None:
        self.by_key: dict[str, _Value] = {}
        self.all: list[_Value] = []
        self.weighed: set[str] = set()

    def settle(self, text: str, otherwise: Shape, *, firm: bool) -> None:
        shape = next((c.shape for c in claims(f"phone {text}") if c.value in text), otherwise)
        if value := self._of(Claim(0, 0, text, shape, firm)):
            value.settled = value.in_own_records = True

    def note(self, claim: Claim, bond: Bond, passage: Passage) -> None:
        self.weighed.add(glue(claim.value))
        if claim.shape is Shape.PLACE and len(glue(claim.value)) < _SHORTEST:
            claim = replace(claim, firm=False)
        if bond is not Bond.DENIED and (value := self._of(claim)):
            value.bonds[bond] += 1
            value.in_own_records |= passage.own
            value.noted_in.update([passage] * (bond > Bond.FAINT))
            if claim.firm and bond >= Bond.IMPLIED:
                value.claim = replace(value.claim, firm=True, shape=claim.shape)
                value.stated_in.add(passage)

    def _of(self, claim: Claim) -> _Value | None:
        loosely = claim.shape in _TOKENS or (claim.shape is Shape.PLACE and not claim.firm)
        if not (keys := keys_of(claim.value, loosely=loosely)):
            return None
        exact = {key for key in keys if not is_reference_key(key)} or keys
        seen = (self.by_key[k] for k in sorted(exact) if k in self.by_key and "opens:" not in k)
        if (value := next(seen, None)) is None:
            self.all.append(value := _Value(claim))
        self.by_key |= {key: value for key in exact if key not in self.by_key}
        return value


def keys_of(value: str, *, loosely: bool) -> set[str]:
    """Loosely, also those of a value that is too short or too common to be an identifier."""
    keys = phrase_keys(value) if loosely else set()
    with suppress(InvalidInputError):
        keys |= identifier_keys(value)
    return keys


def _leads(person: Person, passage: Passage, mentions: Sequence[Mention]) -> Iterator[Lead]:
    view = View(passage.text)
    # Beside a name that may be another's, nothing is certain.
    most = Bond.STATED if passage.own or any(each.certain for each in mentions) else Bond.POSSIBLE
    for claim, bond in leads_in(view.text, view.seen(mentions), own=passage.own, name=person.name):
        yield claim, min(bond, most)
        if claim.shape is Shape.MAIL and min(bond, most) >= Bond.IMPLIED:
            yield from ((login, bond) for login in _logins(claim, person.name))


def _logins(address: Claim, name: str) -> Iterator[Claim]:
    """The part before the @ is often a login elsewhere."""
    for login in address.value.partition("@")[0].split("+"):
        if any(is_rare(each) and not each.isdigit() for each in re.split("[._-]", login) if each):
            firm = is_made_of(login, name) and not login.isalpha() and login.isalnum()
            yield Claim(0, 0, login, Shape.LOGIN, firm=firm)


def _hear(passage: Passage, mentions: Sequence[Mention], by_key: Mapping[str, _Value]) -> None:
    view = View(passage.text)
    seen = view.seen(mentions)
    heard: set[_Value] = set()
    for start, end, key in listed_identifiers(view.text, by_key.__contains__):
        value = by_key[key]
        if value.claim.shape in _TOKENS and not _is_used_as_a_name(view.text, start, end, value):
            continue
        value.places.append((passage, *view.stored_span(start, end)))
        value.as_an_account |= bool(_AS_AN_ACCOUNT.search(view.text[max(start - 12, 0) : start]))
        is_a_place = value.claim.shape is Shape.PLACE
        value.as_a_place |= is_a_place and is_located(view.text, start)
        names = [each for each in seen if not (is_a_place and each.overlaps(start, end))]
        if value in heard or passage in value.noted_in:
            continue
        heard.add(value)
        if passage.foreign or value.witnesses.total() < _MOST_WITNESSES:
            whose = owner(view.text, start, end, names)
            if passage.foreign and not names and _is_held(value.claim.shape, whose):
                value.holders.add(passage)
            if not names or whose in (Owner.OTHER, Owner.SHARED):
                value.witnesses[whose] += 1


def _is_used_as_a_name(text: str, start: int, end: int, value: _Value) -> bool:
    """Not as an ordinary word, nor as half of someone else's name."""
    written = text[start:end]
    if not written.isalpha():
        return " " not in written or " " in value.claim.value
    if written.istitle():
        return not in_a_longer_name(text, start, end)
    as_someone = _AS_AN_ACCOUNT.search(text[max(start - 12, 0) : start]) or ACTING.match(text, end)
    is_a_login = value.claim.shape is Shape.LOGIN
    return not is_common(value.claim.value) or bool(is_a_login and as_someone)


def _is_held(shape: Shape, whose: Owner) -> bool:
    if shape is Shape.PLACE:
        return whose is not Owner.RELATION
    return whose in (Owner.SPEAKER, Owner.OTHER) or (shape, whose) == (Shape.PHONE, Owner.NEARBY)


def _conclude(values: _Values) -> Learned:
    certain = [value for value in values.all if value.is_certain]
    doubts = [v for v in values.all if v not in certain and v.is_plausible]
    mentions: dict[Passage, list[Mention]] = defaultdict(list)
    for value in doubts:
        in_a_household = value.claim.shape in _HOUSEHOLD
        is_anothers = value.witnesses[Owner.SHARED] or (value.holders and not in_a_household)
        for passage, start, end in value.places:
            if not (in_a_household and passage in value.holders):
                here = passage in value.stated_in and not is_anothers
                mentions[passage].append(Mention(start, end, here, here, value.claim.value))
    return Learned(
        identifiers=tuple(value.claim.value for value in certain),
        doubts=tuple(value.claim.value for value in doubts),
        shared=frozenset(value.claim.value for value in doubts if value.holders),
        mentions=mentions,
        weighed=frozenset(values.weighed),
    )

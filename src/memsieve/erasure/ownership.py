"""Works out which records and `person` ids are a person's own, and which may be a namesake's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from memsieve.domain.erasure import EraseRequest
from memsieve.domain.errors import MismatchError
from memsieve.erasure.introductions import About, Heading, fold, heading, is_their_name
from memsieve.erasure.shelf import Shelf
from memsieve.erasure.texts import Cell
from memsieve.text.people import BroadMatcher, Finder, Lookalikes, Passage, Person, learn
from memsieve.text.people.openings import party_name
from memsieve.text.secrets import outbound

_SURELY_SHARE, _SURELY_COUNT = 0.8, 3
_THEIRS = (About.LABELLED, About.OPENS)
_WAYS_ON = (
    "Check the name and the id. If both are right, add the name on record as an alias, "
    "or confirm the id itself (--confirm {id})."
)


@dataclass(frozen=True, slots=True)
class Ownership:
    person_ids: frozenset[str]
    records: frozenset[str]
    doubtful: frozenset[str]
    """The records of ids that bear their name, and may be theirs or a namesake's."""
    is_known: bool
    """An id of theirs has records, or had them."""
    is_unchecked: bool
    """The given id has records, and none of them says whose they are."""


@dataclass(frozen=True, slots=True)
class _Bearer:
    """A `person` id whose records give their name as its own."""

    texts: list[str]
    is_labelled: bool
    is_plain: bool
    """The name fills a field, opens nearly all of the records, or has contact details with it."""
    is_a_relation: bool
    """As in "NAME is her landlord"."""


def find_ownership(
    person: Person, finder: Finder, request: EraseRequest, shelf: Shelf, *, had_an_id: bool
) -> Ownership:
    """`had_an_id` is true if an id of theirs was erased before."""
    people, confirmed = shelf.people, set(request.confirm or ())
    near = [cell for cell in shelf.holding(finder.traces) if cell.table == "memories"]
    headings = _headings(person, finder, near)
    known = set(people.values())
    ids = _named_ids(person, request, known)
    bearers = _bearers(person, headings, shelf)
    is_unchecked = False
    if request.person in known and request.person not in confirmed:
        is_unchecked = not _agrees(person, finder, request.person, shelf, bearers)
    if ids & known or had_an_id:
        bearers = _with_other_contacts(person, finder, headings, shelf, ids) | bearers
    ids |= {people[each] for each in confirmed if people.get(each) in bearers}
    own = [cell.text for each in sorted(ids) for cell in shelf.records_of(each)]
    ids |= _sharing_identifiers(person, finder, bearers, own)
    others = {each: bearer for each, bearer in bearers.items() if each not in ids}
    plain = {each for each, bearer in others.items() if bearer.is_plain}
    if ids & known or had_an_id:
        doubtful = plain | {each for each, bearer in others.items() if not bearer.is_a_relation}
    elif len(plain) == 1 and request.person is None:
        ids = plain
        doubtful = {each for each, b in others.items() if not b.is_a_relation} - plain
    else:
        doubtful = set(others)
    labelled = {
        cell.owner
        for cell, found in headings.items()
        if found.about is About.LABELLED and cell.owner not in people
    }
    return Ownership(
        person_ids=frozenset(ids),
        records=frozenset(
            {each for each, owner in people.items() if owner in ids}
            | (set() if doubtful else labelled)
        ),
        doubtful=frozenset(each for each, owner in people.items() if owner in doubtful),
        is_known=bool(ids & known) or had_an_id,
        is_unchecked=is_unchecked,
    )


def _headings(
    person: Person, finder: Finder, cells: Sequence[Cell], *, own: bool = False
) -> dict[Cell, Heading]:
    found = finder.find([Passage(cell.text, own=own) for cell in cells])
    return {
        cell: heading(cell.text, mentions, person, is_subject=cell.column == "subject")
        for cell, mentions in zip(cells, found, strict=True)
    }


def _agrees(
    person: Person, finder: Finder, given: str, shelf: Shelf, bearers: Mapping[str, _Bearer]
) -> bool:
    """False if the id's records do not tell. Raises if they are someone else's."""
    cells = shelf.records_of(given)
    headings = list(_headings(person, finder, cells, own=True).values())
    spelt = is_their_name(given, person)
    leader = _leader(headings)
    if spelt or (leader and leader.about in _THEIRS):
        return True
    if leader:
        alike = " a name like this one," if Lookalikes(person).is_misspelt(leader.name) else ""
        found = f"the records of `person` {given} are about{alike} {outbound(leader.name)}"
        raise MismatchError(f"name and id disagree: {found}. {_WAYS_ON.format(id=given)}")
    if any(m.certain for each in finder.find([Passage(c.text) for c in cells]) for m in each):
        return True
    if elsewhere := [each for each, b in bearers.items() if not b.is_a_relation]:
        found = f"no record of `person` {given} has that name, but those of {elsewhere[0]} do"
    elif alike := next(Lookalikes(person).whole_names_in([cell.text for cell in cells]), ""):
        found = f"the records of `person` {given} spell the name {outbound(alike)}"
    elif other := _only_party(finder, cells):
        found = f"no record of `person` {given} has that name, but one names {outbound(other)}"
    else:
        return False
    raise MismatchError(f"name and id disagree: {found}. {_WAYS_ON.format(id=given)}")


def _only_party(finder: Finder, cells: Sequence[Cell]) -> str:
    """Someone whom the records name, if they hold no part of the person's name."""
    if any(finder.find([Passage(cell.text, own=True) for cell in cells])):
        return ""
    return next(filter(None, (party_name(cell.text) for cell in cells)), "")


def _leader(headings: Sequence[Heading]) -> Heading | None:
    """Whom one id's records are about: by a name field, or else most often, or else first."""
    named = [each for each in headings if each.about is not About.UNKNOWN]
    votes = Counter(each.name for each in named if not each.of_a_relation)
    telling = [each for each in named if each.about in _THEIRS or not each.of_a_relation]
    return max(telling, key=lambda each: (each.is_field, votes[each.name]), default=None)


def _named_ids(person: Person, request: EraseRequest, known: set[str]) -> set[str]:
    """The id given, and ids that spell their name or an identifier that is more than a number."""
    identifiers = {fold(each) for each in person.identifiers if not fold(each).isdigit()}
    full_names = tuple(alias for alias in person.aliases if len(alias.split()) > 1)
    has_surname = len(person.name.split()) > 1
    spells: Callable[[str], bool] = BroadMatcher(Person(person.name, full_names)).catches
    return {*filter(None, [request.person])} | {
        each
        for each in known
        if fold(each) in identifiers
        # With their id given, one such as `imran-vadodaria-2` may well be a namesake's.
        or (request.person not in known and has_surname and spells(each) and each[-1].isalpha())
        or (is_their_name(each, person) and (has_surname or request.person is None))
    }


def _bearers(person: Person, headings: Mapping[Cell, Heading], shelf: Shelf) -> dict[str, _Bearer]:
    claims: dict[str, list[Cell]] = defaultdict(list)
    for cell, found in headings.items():
        if found.about in _THEIRS and cell.owner in shelf.people:
            claims[shelf.people[cell.owner]].append(cell)
    finder, bearers = Finder(Person(person.name, person.aliases)), {}
    for each, claimed in claims.items():
        records = shelf.records_of(each)
        leader = _leader_of(person, records, headings)
        if leader and leader.about in _THEIRS:
            texts = [cell.text for cell in claimed if cell.column == "text"]
            opens_most = len(texts) >= max(_SURELY_COUNT, _SURELY_SHARE * len(records))
            is_a_relation = all(headings[cell].of_a_relation for cell in claimed)
            has_contacts = not is_a_relation and bool(_contacts(person, finder, texts))
            bearers[each] = _Bearer(
                texts,
                is_labelled=leader.is_field,
                is_plain=leader.is_field or opens_most or has_contacts,
                is_a_relation=is_a_relation,
            )
    return bearers


def _leader_of(
    person: Person, records: Sequence[Cell], headings: Mapping[Cell, Heading]
) -> Heading | None:
    return _leader(
        [
            headings.get(c) or heading(c.text, [], person, is_subject=c.column == "subject")
            for c in records
        ]
    )


def _with_other_contacts(
    person: Person, finder: Finder, headings: Mapping[Cell, Heading], shelf: Shelf, ids: set[str]
) -> dict[str, _Bearer]:
    """Ids that are about nobody else, and give the name contact details that are not theirs."""
    own = [cell.text for each in sorted(ids) for cell in shelf.records_of(each)]
    theirs = _contacts(person, finder, own) | {fold(each) for each in person.identifiers}
    by_name, bearers = Finder(Person(person.name, person.aliases), after=finder), {}
    for cell in headings:
        each = shelf.people.get(cell.owner)
        if each is None or each in ids or each in bearers:
            continue
        [names] = by_name.find([Passage(cell.text)])
        if not any(m.certain and "@" not in cell.text[m.start : m.end] for m in names):
            continue
        tied = _contacts(person, by_name, [cell.text], own=False)
        if tied and not tied & theirs and not _leader_of(person, shelf.records_of(each), headings):
            bearers[each] = _Bearer([], is_labelled=False, is_plain=False, is_a_relation=False)
    return bearers


def _sharing_identifiers(
    person: Person, finder: Finder, bearers: Mapping[str, _Bearer], own: list[str]
) -> set[str]:
    """The same name with the same e-mail address or phone is the same person, under another id."""
    theirs = _contacts(person, finder, own) | {fold(each) for each in person.identifiers}
    return {
        each
        for each, bearer in bearers.items()
        if (bearer.is_labelled or not own) and theirs & _contacts(person, finder, bearer.texts)
    }


def _contacts(person: Person, finder: Finder, texts: list[str], *, own: bool = True) -> set[str]:
    passages = [Passage(text, own=own) for text in texts]
    named = dict(zip(passages, finder.find(passages), strict=True))
    learned = learn(Person(person.name, person.aliases), named, lambda _: ())
    values = learned.identifiers if own else (*learned.identifiers, *learned.doubts)
    return {fold(each) for each in values if "@" in each or not any(map(str.isalpha, each))}

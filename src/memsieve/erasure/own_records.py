"""Works out which records and `person` ids are a person's own, and which may be a namesake's."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memsieve.domain.erasure import EraseRequest
from memsieve.domain.errors import MismatchError
from memsieve.erasure.corpus import Corpus
from memsieve.erasure.headings import About, Heading, comparable, heading, is_their_name, party_name
from memsieve.erasure.texts import Cell
from memsieve.erasure.voice import is_first_person
from memsieve.text.people import BroadMatcher, Finder, Lookalikes, Passage, Person, learn
from memsieve.text.secrets import outbound

_SURELY_SHARE, _SURELY_COUNT = 0.8, 3
_THEIRS = (About.LABELLED, About.OPENS)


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
    """The name fills a field, opens nearly all of the records, or comes with their own contacts."""
    is_a_relation: bool
    """As in "NAME is her landlord"."""
    is_introduced: bool = False
    """As in "My name is NAME"."""
    speaks_as_them: bool = False
    """In the first person. "NAME can be reached at" may be anyone's note."""


def find_ownership(
    person: Person, finder: Finder, request: EraseRequest, corpus: Corpus, *, had_an_id: bool
) -> Ownership:
    """`had_an_id` is true if an id of theirs was erased before."""
    people, confirmed = corpus.people, set(request.confirm or ())
    near = [cell for cell in corpus.holding(finder.traces) if cell.table == "memories"]
    headings = _headings(person, finder, near)
    known = set(people.values())
    ids = _named_ids(person, request, known)
    bearers = _bearers(person, headings, corpus)
    is_unchecked = False
    if request.person in known and request.person not in confirmed:
        is_unchecked = not _agrees(person, finder, request.person, corpus, bearers)
    if ids & known or had_an_id:
        bearers = _with_other_contacts(person, finder, headings, corpus, ids) | bearers
    ids |= {people[each] for each in confirmed if people.get(each) in bearers}
    # The same name with the same e-mail address or phone is the same person, under another id.
    theirs, has_records = _their_contacts(person, finder, corpus, ids), bool(ids & known)
    ids |= {
        each
        for each, bearer in bearers.items()
        if (bearer.is_labelled or (bearer.speaks_as_them and not has_records))
        and theirs & _contacts(person, finder, bearer.texts)
    }
    others = {each: bearer for each, bearer in bearers.items() if each not in ids}
    plain = {each for each, bearer in others.items() if bearer.is_plain}
    unrelated = {each for each, bearer in others.items() if not bearer.is_a_relation}
    introduced = {each for each, bearer in others.items() if bearer.is_introduced}
    if ids & known or had_an_id:
        doubtful = plain | unrelated
    elif len(plain | introduced) == len(plain) == 1 and request.person is None:
        ids, doubtful = plain, unrelated - plain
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
    person: Person, finder: Finder, given: str, corpus: Corpus, bearers: Mapping[str, _Bearer]
) -> bool:
    """False if the id's records do not tell. Raises if they are someone else's."""
    cells = corpus.records[given]
    headings = list(_headings(person, finder, cells, own=True).values())
    leader = _leader(headings)
    if is_their_name(given, person) or (leader and leader.about in _THEIRS):
        return True
    if leader:
        alike = " a name like this one," if Lookalikes(person).is_misspelt(leader.name) else ""
        found = f"the records of `person` {given} are about{alike} {outbound(leader.name)}"
    elif any(each.is_bystanders for each in headings):
        found = f"the records of `person` {given} speak of that name as someone else's"
    elif any(m.certain for each in finder.find([Passage(c.text) for c in cells]) for m in each):
        return True
    elif elsewhere := [each for each, b in bearers.items() if not b.is_a_relation]:
        found = f"no record of `person` {given} has that name, but those of {elsewhere[0]} do"
    elif alike := next(Lookalikes(person).whole_names_in([cell.text for cell in cells]), ""):
        found = f"the records of `person` {given} spell the name {outbound(alike)}"
    elif other := _only_party(finder, cells):
        found = f"no record of `person` {given} has that name, but one names {outbound(other)}"
    else:
        return False
    raise MismatchError(
        f"name and id disagree: {found}. Check the name and the id. If both are right, add the "
        f"name on record as an alias, or confirm the id itself (--confirm {given})."
    )


def _only_party(finder: Finder, cells: Sequence[Cell]) -> str:
    """Someone whom the records name, if they hold no part of the person's name."""
    if any(finder.find([Passage(cell.text, own=True) for cell in cells])):
        return ""
    return next(filter(None, (party_name(cell.text) for cell in cells)), "")


def _leader(headings: Sequence[Heading]) -> Heading | None:
    """Whom one id's records are about: by a field or an introduction, most often, or first."""
    named = [each for each in headings if each.about is not About.UNKNOWN]
    if any(each.is_bystanders for each in headings):
        named = [h for h in named if h.about is not About.OPENS or h.is_introduction]
    votes = Counter(each.name for each in named if not each.of_a_relation)
    telling = [each for each in named if each.about in _THEIRS or not each.of_a_relation]
    return max(telling, key=lambda h: (h.is_field, h.is_introduction, votes[h.name]), default=None)


def _named_ids(person: Person, request: EraseRequest, known: set[str]) -> set[str]:
    """The id given, and ids that spell their name or an identifier that is more than a number."""
    identifiers = {each for each in map(comparable, person.identifiers) if not each.isdigit()}
    full_names = tuple(alias for alias in person.aliases if len(alias.split()) > 1)
    has_surname = len(person.name.split()) > 1
    spells = BroadMatcher(Person(person.name, full_names)).catches
    return {*filter(None, [request.person])} | {
        each
        for each in known
        if comparable(each) in identifiers
        # With their id given, one such as `imran-vadodaria-2` may well be a namesake's.
        or (request.person not in known and has_surname and spells(each) and each[-1].isalpha())
        or (is_their_name(each, person) and (has_surname or request.person is None))
    }


def _bearers(
    person: Person, headings: Mapping[Cell, Heading], corpus: Corpus
) -> dict[str, _Bearer]:
    claims: dict[str, list[Cell]] = defaultdict(list)
    for cell, found in headings.items():
        if found.about in _THEIRS and cell.owner in corpus.people:
            claims[corpus.people[cell.owner]].append(cell)
    finder, bearers = Finder(Person(person.name, person.aliases)), {}
    for each, claimed in claims.items():
        records = corpus.records[each]
        leader = _leader_of(person, records, headings)
        if leader and leader.about in _THEIRS:
            texts = [cell.text for cell in claimed if cell.column == "text"]
            opens_most = len(texts) >= max(_SURELY_COUNT, _SURELY_SHARE * len(records))
            is_a_relation = all(headings[cell].of_a_relation for cell in claimed)
            is_own_word = leader.is_introduction or any(map(is_first_person, texts))
            speaks_as_them = is_own_word and not is_a_relation
            has_contacts = speaks_as_them and bool(_contacts(person, finder, texts))
            bearers[each] = _Bearer(
                texts,
                is_labelled=leader.is_field,
                is_plain=leader.is_field or opens_most or has_contacts,
                is_a_relation=is_a_relation,
                is_introduced=leader.is_introduction,
                speaks_as_them=speaks_as_them,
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
    person: Person, finder: Finder, headings: Mapping[Cell, Heading], corpus: Corpus, ids: set[str]
) -> dict[str, _Bearer]:
    """Ids that are about nobody else, and give the name contact details that are not theirs."""
    theirs = _their_contacts(person, finder, corpus, ids)
    by_name, bearers = Finder(Person(person.name, person.aliases), after=finder), {}
    bystanders = {corpus.people.get(c.owner) for c, h in headings.items() if h.is_bystanders}
    for cell in headings:
        each = corpus.people.get(cell.owner)
        if each is None or each in ids or each in bearers or each in bystanders:
            continue
        [names] = by_name.find([Passage(cell.text)])
        if not any(m.certain and "@" not in cell.text[m.start : m.end] for m in names):
            continue
        tied = _contacts(person, by_name, [cell.text], own=False)
        if tied and not tied & theirs and not _leader_of(person, corpus.records[each], headings):
            bearers[each] = _Bearer([], is_labelled=False, is_plain=False, is_a_relation=False)
    return bearers


def _their_contacts(person: Person, finder: Finder, corpus: Corpus, ids: set[str]) -> set[str]:
    own = [cell.text for each in sorted(ids) for cell in corpus.records[each]]
    return _contacts(person, finder, own) | {comparable(each) for each in person.identifiers}


def _contacts(person: Person, finder: Finder, texts: list[str], *, own: bool = True) -> set[str]:
    passages = [Passage(text, own=own) for text in texts]
    named = dict(zip(passages, finder.find(passages), strict=True))
    learned = learn(Person(person.name, person.aliases), named, lambda _: ())
    values = learned.identifiers if own else (*learned.identifiers, *learned.doubts)
    return {comparable(each) for each in values if "@" in each or not any(map(str.isalpha, each))}

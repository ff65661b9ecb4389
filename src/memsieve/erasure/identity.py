"""Works out who a request is about: their records, their identifiers, and each mention."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from memsieve.domain.erasure import EraseRequest
from memsieve.domain.errors import InvalidInputError
from memsieve.erasure.corpus import Corpus
from memsieve.erasure.earlier import Earlier
from memsieve.erasure.headings import comparable, heading
from memsieve.erasure.own_records import Ownership, find_ownership
from memsieve.erasure.texts import Cell
from memsieve.store.erasures import Mark
from memsieve.store.store import Tables
from memsieve.text.people import Finder, Lookalikes, Mention, Passage, Person, learn, person_of
from memsieve.text.people.broad import local_numbers, overlooked
from memsieve.text.people.spans import merged
from memsieve.text.people.traces import Traces


@dataclass(frozen=True, slots=True)
class Found:
    cell: Cell
    mentions: list[Mention]


@dataclass(frozen=True, slots=True)
class Identity:
    person: Person
    """With the identifiers that were learned."""
    learned: tuple[str, ...]
    doubts: tuple[str, ...]
    """Values that may be theirs."""
    person_ids: frozenset[str]
    own: frozenset[str]
    """The ids of their own records."""
    prose: list[Found]
    names: list[Found]
    lookalike_records: frozenset[str]
    """Records filed under a `person` id that has their name, and may be a namesake's."""
    identifier_keys: frozenset[str]
    suppression_keys: frozenset[str]
    earlier_erasures: frozenset[str]
    is_unchecked: bool
    """The records of the given id name nobody."""


def identify(tables: Tables, request: EraseRequest) -> Identity:
    given = person_of(request.name, request.aliases or (), request.identifiers or ())
    earlier, corpus = Earlier(tables, request.name, request.person), Corpus(tables)
    finder = Finder(given)
    ownership = find_ownership(given, finder, request, corpus, had_an_id=earlier.had_an_id)
    search = _Search(tables, corpus, ownership, set(request.confirm or ()))
    by_name = Finder(replace(given, identifiers=()), after=finder)
    named = search.find(by_name)
    known = [*given.identifiers, *earlier.values(Mark.IDENTIFIER, corpus.texts)]
    known += filter(_is_identifier, sorted(ownership.person_ids))
    certainly_named = [cell for cell, each in named.items() if any(m.certain for m in each)]
    learned = learn(
        replace(given, identifiers=tuple(known)),
        search.teaching(named) | earlier.as_they_were(corpus.texts, given.name),
        lambda traces: dict.fromkeys(map(search.passage, corpus.holding(traces))),
        undecided=earlier.values(Mark.UNDECIDED, corpus.texts),
        replies=[search.passage(cell) for cell in corpus.replies_to(certainly_named)],
    )
    person = replace(given, identifiers=learned.identifiers)
    finder = Finder(person, after=finder)
    found: dict[Cell, list[Mention]] = defaultdict(list, search.find(finder))
    for cell in corpus.with_texts({passage.text for passage in learned.mentions}):
        found[cell] += learned.mentions.get(search.passage(cell), ())
    naming = [cell.text for cell in corpus.holding(by_name.traces)]
    missed = overlooked(person, search.own_texts, naming, learned.weighed)
    suspected = [*_second_look(person, corpus, ownership, missed), *earlier.places(corpus.prose)]
    for cell, mention in suspected:
        if not any(m.overlaps(mention.start, mention.end) for m in found[cell]):
            found[cell].append(mention)
    dismissed = set(request.dismiss or ())
    keys = finder.suppression_keys(
        [Passage(c.text, foreign=c.owner in dismissed) for c in corpus.holding(finder.traces)]
    )
    # If someone else may have this very name, the name alone no longer says who is meant.
    keys = finder.identifier_keys() if ownership.doubtful else keys
    for value in search.confirmed_values(found) - learned.shared:
        with suppress(InvalidInputError):
            keys |= Finder(replace(given, identifiers=(value,))).identifier_keys()
    prose = [Found(cell, merged(found[cell])) for cell in corpus.prose if found.get(cell)]
    return Identity(
        person=person,
        learned=tuple(each for each in learned.identifiers if each not in given.identifiers),
        doubts=(*learned.doubts, *sorted(missed)),
        person_ids=ownership.person_ids,
        own=ownership.records | {each.cell.owner for each in prose if search.is_copy(each.cell)},
        prose=prose,
        names=[Found(cell, merged(found[cell])) for cell in corpus.names if found.get(cell)],
        lookalike_records=ownership.doubtful,
        identifier_keys=frozenset(finder.identifier_keys()),
        suppression_keys=frozenset(keys),
        earlier_erasures=frozenset(earlier.ids),
        is_unchecked=ownership.is_unchecked,
    )


class _Search:
    def __init__(
        self, tables: Tables, corpus: Corpus, ownership: Ownership, confirmed: set[str]
    ) -> None:
        self._corpus, self._ownership, self._confirmed = corpus, ownership, confirmed
        own = ownership.records
        self._records = [c for c in corpus.prose if c.table == "memories" and c.owner in own]
        self._copies = {cell.text for cell in self._records if cell.column == "text"}
        evidence = [
            event.content for each in sorted(own) for event in tables.sessions.evidence(each)
        ]
        self.own_texts = list(dict.fromkeys([*(cell.text for cell in self._records), *evidence]))

    def passage(self, cell: Cell) -> Passage:
        return self._corpus.passage(cell, self._ownership.records, self._copies)

    def is_copy(self, cell: Cell) -> bool:
        return cell.column == "text" and self.passage(cell).own

    def find(self, finder: Finder) -> dict[Cell, list[Mention]]:
        cells = self._corpus.holding(finder.traces)
        found = zip(cells, finder.find([self.passage(cell) for cell in cells]), strict=True)
        return {cell: self._given_namesakes(cell, each) for cell, each in found if each}

    def teaching(self, named: Mapping[Cell, list[Mention]]) -> dict[Passage, list[Mention]]:
        """Their own records, and the texts that name them. A namesake's records teach nothing."""
        by_text = {cell.text: mentions for cell, mentions in named.items()}
        texts = {Passage(text, own=True): by_text.get(text, []) for text in self.own_texts}
        for cell, mentions in named.items():
            if cell.owner in self._ownership.doubtful or (passage := self.passage(cell)).own:
                continue
            confirmed = cell.owner in self._confirmed
            texts[passage] = [replace(m, certain=m.certain or confirmed) for m in mentions]
        return texts

    def confirmed_values(self, found: Mapping[Cell, list[Mention]]) -> set[str]:
        """Doubts that a person has found to be theirs in every place."""
        places = [(m.lead, cell.owner) for cell, each in found.items() for m in each if m.lead]
        open_still = {lead for lead, owner in places if owner not in self._confirmed}
        return {lead for lead, _ in places} - open_still

    def _given_namesakes(self, cell: Cell, mentions: list[Mention]) -> list[Mention]:
        doubtful = self._ownership.doubtful
        is_identified = any(m.by_identifier and m.certain for m in mentions)
        if not doubtful or self.passage(cell).own or (is_identified and cell.owner not in doubtful):
            return mentions
        return [replace(m, certain=m.certain and m.by_identifier) for m in mentions]


def _second_look(
    person: Person, corpus: Corpus, ownership: Ownership, missed: Iterable[str]
) -> Iterator[tuple[Cell, Mention]]:
    """What the auditor's own matchers suspect, so that a person can rule on it beforehand."""
    spans: dict[str, list[Mention]] = defaultdict(list)
    alike = list(Lookalikes(person).spans_in(corpus.texts))
    # Once their own records are known, a name like theirs that heads another's is that person's.
    others = {
        heading(cell.text, [], person).name
        for cell in corpus.with_texts({text for text, _, _ in alike})
        if ownership.is_known
        and cell.owner in corpus.people
        and cell.owner not in ownership.records
    }
    for text, start, end in alike:
        if text[start:end] not in others:
            spans[text].append(Mention(start, end, False, False))
    patterns = [(each, re.compile(rf"(?<!\w){re.escape(each)}(?!\w)", re.I)) for each in missed]
    for trace, pattern in (*patterns, *local_numbers(person)):
        for cell in corpus.holding(Traces.of_words({trace.lower()}, set())):
            spans[cell.text] += [
                Mention(*m.span(), False, False) for m in pattern.finditer(cell.text)
            ]
    return ((cell, mention) for cell in corpus.with_texts(spans) for mention in spans[cell.text])


def _is_identifier(person_id: str) -> bool:
    """`CUST-10442` identifies them wherever it stands. `imran` or `17` does not."""
    has_both = any(map(str.isdigit, person_id)) and not person_id.isdigit()
    return len(comparable(person_id)) >= 5 and (has_both or "@" in person_id)

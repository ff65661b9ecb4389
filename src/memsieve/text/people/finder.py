"""Finds a person's mentions in all of a tenant's texts, and says which are certain."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people.identifiers import Addresses, identifier_keys, listed_identifiers
from memsieve.text.people.names import Names, title_key
from memsieve.text.people.reading import LONGER_THAN_MOST_WORDS, WHOLE_NAME, Reading
from memsieve.text.people.records import Kind, Mention, Passage, Person, Sighting
from memsieve.text.people.spans import merged
from memsieve.text.people.traces import Traces
from memsieve.text.people.unspaced import UNSPACED, UnspacedName, is_unspaced
from memsieve.text.people.view import View, readable
from memsieve.text.people.vocabulary import FEMALE_TITLES, MALE_TITLES, NUMBERED_THINGS

_NOT_A_NAME = re.compile(r"[@\d]")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+(?:[ ・·][{UNSPACED}]+)*")
_DIGITS_OF_THEIR_OWN = 9
_OTHERS = (Kind.OTHER_WITH_SURNAME, Kind.OTHER_WITH_GIVEN)
_SURNAMES = (Kind.SURNAME, Kind.COMMON_SURNAME)
_GIVEN_NAMES = (Kind.GIVEN, Kind.ALIAS)


@dataclass(frozen=True, slots=True)
class _Read:
    view: View
    passage: Passage
    sightings: list[Sighting]


@dataclass(frozen=True, slots=True)
class _Namesakes:
    """What all the texts together show of other people with part of the name."""

    companions: frozenset[str]
    shares_surname: bool
    shares_initial: bool
    shares_given: bool
    own_titles: frozenset[str]
    """Either "mr" or "ms", where it stands before their full name."""
    titles: frozenset[str]
    """The same, before their surname too. Both at once show a second person."""

    @classmethod
    def of(cls, sightings: Sequence[Sighting], initials: Set[str]) -> "_Namesakes":
        relatives = [each for each in sightings if each.kind is Kind.OTHER_WITH_SURNAME]
        own_titles = {_gender(each) for each in sightings if each.kind is Kind.FULL} - {""}
        titles = {_gender(each) for each in sightings if each.kind is Kind.SURNAME} - {""}
        mixed = len(titles | own_titles) > 1
        return cls(
            companions=frozenset(each.companion for each in sightings if each.kind in _OTHERS),
            shares_surname=bool(relatives) or mixed,
            shares_initial=any(each.companion[:1] in initials for each in relatives),
            shares_given=any(each.kind is Kind.OTHER_WITH_GIVEN for each in sightings),
            own_titles=frozenset(own_titles),
            titles=frozenset(titles | own_titles),
        )


@dataclass(frozen=True, slots=True)
class _Setting:
    """What the other texts of one conversation, or of one person's records, show."""

    names_them: bool = False
    rivals: frozenset[Kind] = frozenset()

    @classmethod
    def of(cls, sightings: Sequence[Sighting]) -> "_Setting":
        kinds = {each.kind for each in sightings}
        return cls(bool(kinds & {Kind.FULL, Kind.IDENTIFIER}), frozenset(kinds) & {*_OTHERS})


class Finder:
    def __init__(self, person: Person, after: "Finder | None" = None) -> None:
        """`after` is a finder of the same names, whose readings of texts this one takes over."""
        self.readings: dict[str, tuple[set[str], list[Sighting]]] = after.readings if after else {}
        aliases = [readable(alias) for alias in person.aliases]
        names = [readable(person.name), *(a for a in aliases if not _NOT_A_NAME.search(a))]
        identifiers = [readable(identifier).strip() for identifier in person.identifiers]
        identifiers += [alias for alias in aliases if _NOT_A_NAME.search(alias)]
        if "@" in names[0] or (_NOT_A_NAME.search(names[0]) and " " not in names[0].strip()):
            identifiers.append(names.pop(0))
        self._unspaced = [
            UnspacedName(run) for name in names for run in _UNSPACED_RUN.findall(name)
        ]
        if any(len(name.whole) < 2 for name in self._unspaced):
            raise InvalidInputError("A name or alias is too short to match safely.")
        self._names = Names([name for name in names if not is_unspaced(name)])
        self._kinds = _kinds({key for each in identifiers for key in identifier_keys(each)})
        parts = {trace for name in self._unspaced for trace in name.traces()}
        self._name_traces = Traces.of_words(self._names.words, parts)
        self._key_traces = Traces.of_keys(self._kinds.keys())
        self.traces = self._name_traces | self._key_traces
        """Absent only where `find` would see neither the person nor a namesake."""

    def find(self, passages: Sequence[Passage]) -> list[list[Mention]]:
        reads, namesakes, _ = self._read_all(passages)
        groups: dict[str, list[Sighting]] = defaultdict(list)
        for read in reads:
            groups[read.passage.group] += read.sightings
        settings = {group: _Setting.of(seen) for group, seen in groups.items()} | {"": _Setting()}
        return [merged(_attribute(read, namesakes, settings[read.passage.group])) for read in reads]

    def identifier_keys(self) -> set[str]:
        """Those that stand for the person wherever they are."""
        return {key for key, kind in self._kinds.items() if kind is Kind.IDENTIFIER}

    def suppression_keys(self, passages: Sequence[Passage]) -> set[str]:
        _, namesakes, is_a_term = self._read_all(passages)
        keys = self.identifier_keys() | self._names.full_keys()
        if is_a_term:
            keys |= {f"term:{key[5:]}" for key in keys if key.startswith("name:") and " " in key}
        for name in self._unspaced:
            keys |= name.keys()
        if not namesakes.shares_surname:
            titles = ("dr", *(namesakes.titles or ("mr", "ms")))
            rare = self._names.surnames - self._names.common
            keys |= self._names.short_keys() | {title_key(a, b) for a in titles for b in rare}
        return keys

    def _read_all(self, passages: Sequence[Passage]) -> tuple[list[_Read], _Namesakes, bool]:
        """The last is whether the tenant also writes the whole name as ordinary words."""
        reads: list[_Read] = []
        nouns: set[str] = set()
        for passage in passages:
            view = View(passage.text)
            sightings = list(self._identifiers(view.text))
            if self._name_traces.in_text(passage.text):
                used_as_words, names = self._read_names(view.text)
                nouns |= used_as_words
                sightings += names
            if passage.foreign:
                sightings = [_as_another(each) if each.introduced else each for each in sightings]
            reads.append(_Read(view, passage, sightings))
        if nouns:
            reads = [_without_nouns(read, nouns) for read in reads]
        everything = [sighting for read in reads for sighting in read.sightings]
        elsewhere = (each for read in reads if read.passage.foreign for each in read.sightings)
        is_a_term = WHOLE_NAME in nouns or any(
            s.ordinary and s.kind is Kind.FULL for s in elsewhere
        )
        return reads, _Namesakes.of(everything, self._names.initials), is_a_term

    def _read_names(self, text: str) -> tuple[set[str], list[Sighting]]:
        if text not in self.readings:
            reading = Reading(self._names, text)
            found = [*reading.sightings()]
            found += [each for name in self._unspaced for each in name.sightings(text)]
            self.readings[text] = reading.used_as_words(), list(_widened(text, found))
        return self.readings[text]

    def _identifiers(self, text: str) -> Iterator[Sighting]:
        if not self._key_traces.in_text(text):
            return
        for start, end, key in listed_identifiers(text, self._kinds.__contains__):
            yield Sighting(start, end, self._kinds[key])


def _kinds(keys: set[str]) -> dict[str, Kind]:
    """Digits without the word for what they number may be anything else of that number."""
    kinds = {}
    for key in keys:
        form, _, digits = key.partition(":")
        if form == "plain":
            kinds[f"num:{digits}"] = Kind.OTHER_NUMBER
        if form in ("bare", "plain"):
            kinds[f"short:{digits}"] = Kind.BARE_NUMBER
    for key in keys:
        form, _, digits = key.partition(":")
        numbers_anything = all(f"ref {thing}:{digits}" in keys for thing in NUMBERED_THINGS)
        unnamed = form in ("bare", "ref") or (form.startswith("ref ") and numbers_anything)
        loose = unnamed and len(digits) < _DIGITS_OF_THEIR_OWN
        kinds[key] = Kind.BARE_NUMBER if loose else Kind.IDENTIFIER
    return kinds


def _widened(text: str, sightings: list[Sighting]) -> Iterator[Sighting]:
    addresses = Addresses(text)
    for sighting in sightings:
        start, end = addresses.widen(sighting.start, sighting.end)
        if (start, end) == (sighting.start, sighting.end):
            yield sighting
        elif sighting.kind is Kind.FULL or "@" not in text[start + 1 : sighting.start]:
            yield replace(sighting, start=start, end=end)


def _without_nouns(read: _Read, nouns: set[str]) -> _Read:
    """A name that the tenant also uses as a noun is not distinctive, whatever our lists say."""
    kept: list[Sighting] = []
    for sighting in read.sightings:
        written = read.view.text[sighting.start : sighting.end]
        if written in nouns and len(written) < LONGER_THAN_MOST_WORDS:
            continue
        weakened = sighting.kind is Kind.SURNAME and written.lower() in nouns
        kept.append(replace(sighting, kind=Kind.COMMON_SURNAME) if weakened else sighting)
    return replace(read, sightings=kept)


def _attribute(read: _Read, namesakes: _Namesakes, setting: _Setting) -> Iterator[Mention]:
    """Whose each short name is, by the rest of its text and by the tenant's other texts."""
    own = read.passage.own
    first_other: dict[Kind, Sighting] = {}
    theirs: list[Sighting] = []
    for sighting in sorted(read.sightings, key=lambda each: each.start):
        if sighting.kind in _OTHERS:
            first_other.setdefault(sighting.kind, sighting)
        elif sighting.companion and sighting.companion in namesakes.companions:
            first_other.setdefault(_rival(sighting) or sighting.kind, sighting)
        else:
            theirs.append(sighting)
    named = any(_stands_alone(each, namesakes) for each in theirs)
    for sighting in theirs:
        if sighting.faint and not (own or named):
            continue
        rival = _rival(sighting)
        if rival and rival in first_other:
            if not named and _refers_back(sighting, first_other[rival], namesakes):
                continue
            certain = False
        elif rival in setting.rivals and not (own or named):
            if not (setting.names_them or sighting.title):
                continue
            certain = False
        else:
            # A conversation goes on about them. Someone else's records need not.
            ongoing = setting.names_them and not (read.passage.foreign or sighting.ordinary)
            about_them = own or named or (ongoing and rival is not None)
            certain = _stands_alone(sighting, namesakes) or (
                about_them and _follows_context(sighting, namesakes)
            )
        by_identifier = sighting.kind in (Kind.IDENTIFIER, Kind.BARE_NUMBER, Kind.OTHER_NUMBER)
        yield Mention(*read.view.stored_span(sighting.start, sighting.end), certain, by_identifier)


def _as_another(sighting: Sighting) -> Sighting:
    """For half of the name that heads someone else's record."""
    return replace(sighting, kind=_rival(sighting) or Kind.OTHER_WITH_GIVEN)


def _refers_back(short: Sighting, other: Sighting, namesakes: _Namesakes) -> bool:
    """After "Priya Rao", "Rao" is she. "Mr. Rao" need not be, and no list tells her title."""
    if short.start < other.start:
        return False
    gender = _gender(short)
    if not gender or short.kind is Kind.GIVEN:
        return True
    return gender == _gender(other) or (
        bool(namesakes.own_titles) and gender not in namesakes.own_titles
    )


def _rival(sighting: Sighting) -> Kind | None:
    if sighting.kind in _SURNAMES:
        return Kind.OTHER_WITH_SURNAME
    return Kind.OTHER_WITH_GIVEN if sighting.kind in _GIVEN_NAMES else None


def _stands_alone(sighting: Sighting, namesakes: _Namesakes) -> bool:
    match sighting.kind:
        case Kind.IDENTIFIER | Kind.FULL:
            return not sighting.ordinary
        case Kind.INITIALLED:
            return not (namesakes.shares_initial or sighting.common)
        case Kind.SURNAME:
            return not (
                namesakes.shares_surname
                or sighting.companion
                or sighting.common
                or sighting.ordinary
            )
        case Kind.ALIAS:
            return not (namesakes.shares_given or sighting.faint or sighting.common)
        case _:
            return False


def _follows_context(sighting: Sighting, namesakes: _Namesakes) -> bool:
    if sighting.kind in (Kind.DOUBTFUL, Kind.OTHER_NUMBER) or sighting.listed:
        return False
    gender = _gender(sighting)
    return not (gender and len(namesakes.titles) > 1 and namesakes.own_titles != {gender})


def _gender(sighting: Sighting) -> str:
    title = sighting.title
    return "mr" if title in MALE_TITLES else "ms" if title in FEMALE_TITLES else ""

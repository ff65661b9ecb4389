"""Finds a person's mentions in all of a tenant's texts, and says which are certain."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people.addresses import Addresses
from memsieve.text.people.attribution import Crowd, Setting, as_another, attribute
from memsieve.text.people.identifiers import identifier_keys, listed_identifiers
from memsieve.text.people.names import Names, title_key
from memsieve.text.people.reading import LONGER_THAN_MOST_WORDS, WHOLE_NAME, Reading
from memsieve.text.people.records import Mention, Passage, Person
from memsieve.text.people.sighting import Kind, Sighting
from memsieve.text.people.traces import Traces
from memsieve.text.people.unspaced import UNSPACED, UnspacedName, is_unspaced
from memsieve.text.people.view import View, readable
from memsieve.text.people.vocabulary import NUMBERED_THINGS

_NOT_A_NAME = re.compile(r"[@\d]")
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+(?:[ ・·][{UNSPACED}]+)*")
_DIGITS_OF_THEIR_OWN = 9


@dataclass(frozen=True, slots=True)
class _Read:
    view: View
    passage: Passage
    sightings: list[Sighting]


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

    def might_mention(self, text: str) -> bool:
        return self.traces.in_text(text)

    def find(self, passages: Sequence[Passage]) -> list[list[Mention]]:
        reads, crowd, _ = self._read_all(passages)
        groups: dict[str, list[Sighting]] = defaultdict(list)
        for read in reads:
            groups[read.passage.group] += read.sightings
        settings = {group: Setting.of(seen) for group, seen in groups.items()} | {"": Setting()}
        return [_mentions(read, crowd, settings[read.passage.group]) for read in reads]

    def identifier_keys(self) -> set[str]:
        """Those that stand for the person wherever they are."""
        return {key for key, kind in self._kinds.items() if kind is Kind.IDENTIFIER}

    def suppression_keys(self, passages: Sequence[Passage]) -> set[str]:
        _, crowd, is_a_term = self._read_all(passages)
        keys = self.identifier_keys() | self._names.full_keys()
        if is_a_term:
            keys |= {f"term:{key[5:]}" for key in keys if key.startswith("name:") and " " in key}
        for name in self._unspaced:
            keys |= name.keys()
        if not crowd.shares_surname:
            titles = ("dr", *(crowd.titles or ("mr", "ms")))
            rare = self._names.surnames - self._names.common
            keys |= self._names.short_keys() | {title_key(a, b) for a in titles for b in rare}
        return keys

    def _read_all(self, passages: Sequence[Passage]) -> tuple[list[_Read], Crowd, bool]:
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
                sightings = [as_another(each) if each.introduced else each for each in sightings]
            reads.append(_Read(view, passage, sightings))
        if nouns:
            reads = [_without_nouns(read, nouns) for read in reads]
        everything = [sighting for read in reads for sighting in read.sightings]
        elsewhere = (each for read in reads if read.passage.foreign for each in read.sightings)
        is_a_term = WHOLE_NAME in nouns or any(
            s.ordinary and s.kind is Kind.FULL for s in elsewhere
        )
        return reads, Crowd.of(everything, self._names.initials), is_a_term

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


def merged(mentions: Iterable[Mention]) -> list[Mention]:
    """In order, and with those that overlap made one."""
    result: list[Mention] = []
    for mention in sorted(mentions, key=lambda each: (each.start, -each.end)):
        if result and mention.start < result[-1].end:
            last = result[-1]
            result[-1] = replace(
                last,
                end=max(mention.end, last.end),
                certain=last.certain or mention.certain,
                by_identifier=last.by_identifier or mention.by_identifier,
            )
        else:
            result.append(mention)
    return result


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


def _mentions(read: _Read, crowd: Crowd, setting: Setting) -> list[Mention]:
    return merged(
        Mention(*read.view.stored_span(each.start, each.end), each.certain, each.by_identifier)
        for each in attribute(read.sightings, crowd, setting, read.passage)
    )

"""Decides whose a short name is, from the rest of its text and from the tenant's other texts."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace

from memsieve.text.people.records import Mention, Passage
from memsieve.text.people.sighting import Kind, Sighting
from memsieve.text.people.vocabulary import FEMALE_TITLES, MALE_TITLES

_OTHERS = (Kind.OTHER_WITH_SURNAME, Kind.OTHER_WITH_GIVEN)
_SURNAMES = (Kind.SURNAME, Kind.COMMON_SURNAME)
_GIVEN_NAMES = (Kind.GIVEN, Kind.ALIAS)


@dataclass(frozen=True, slots=True)
class Crowd:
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
    def of(cls, sightings: Sequence[Sighting], initials: Set[str]) -> "Crowd":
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
class Setting:
    """What the other texts of one conversation, or of one person's records, show."""

    names_them: bool = False
    rivals: frozenset[Kind] = frozenset()

    @classmethod
    def of(cls, sightings: Sequence[Sighting]) -> "Setting":
        kinds = {each.kind for each in sightings}
        return cls(bool(kinds & {Kind.FULL, Kind.IDENTIFIER}), frozenset(kinds) & {*_OTHERS})


def attribute(
    sightings: Sequence[Sighting], crowd: Crowd, setting: Setting, passage: Passage
) -> Iterator[Mention]:
    own = passage.own
    first_other: dict[Kind, Sighting] = {}
    theirs: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda each: each.start):
        if sighting.kind in _OTHERS:
            first_other.setdefault(sighting.kind, sighting)
        elif sighting.companion and sighting.companion in crowd.companions:
            first_other.setdefault(_rival(sighting) or sighting.kind, sighting)
        else:
            theirs.append(sighting)
    named = any(_stands_alone(each, crowd) for each in theirs)
    for sighting in theirs:
        if sighting.faint and not (own or named):
            continue
        rival = _rival(sighting)
        if rival and rival in first_other:
            if not named and _refers_back(sighting, first_other[rival], crowd):
                continue
            certain = False
        elif rival in setting.rivals and not (own or named):
            if not (setting.names_them or sighting.title):
                continue
            certain = False
        else:
            # A conversation goes on about them. Someone else's records need not.
            ongoing = setting.names_them and not (passage.foreign or sighting.ordinary)
            about_them = own or named or (ongoing and rival is not None)
            certain = _stands_alone(sighting, crowd) or (
                about_them and _follows_context(sighting, crowd)
            )
        by_identifier = sighting.kind in (Kind.IDENTIFIER, Kind.BARE_NUMBER, Kind.OTHER_NUMBER)
        yield Mention(sighting.start, sighting.end, certain, by_identifier)


def as_another(sighting: Sighting) -> Sighting:
    """For half of the name that heads someone else's record."""
    return replace(sighting, kind=_rival(sighting) or Kind.OTHER_WITH_GIVEN)


def _refers_back(short: Sighting, other: Sighting, crowd: Crowd) -> bool:
    """After "Priya Rao", "Rao" is she. "Mr. Rao" need not be, and no list tells her title."""
    if short.start < other.start:
        return False
    gender = _gender(short)
    if not gender or short.kind is Kind.GIVEN:
        return True
    return gender == _gender(other) or (bool(crowd.own_titles) and gender not in crowd.own_titles)


def _rival(sighting: Sighting) -> Kind | None:
    if sighting.kind in _SURNAMES:
        return Kind.OTHER_WITH_SURNAME
    return Kind.OTHER_WITH_GIVEN if sighting.kind in _GIVEN_NAMES else None


def _stands_alone(sighting: Sighting, crowd: Crowd) -> bool:
    match sighting.kind:
        case Kind.IDENTIFIER | Kind.FULL:
            return not sighting.ordinary
        case Kind.INITIALLED:
            return not (crowd.shares_initial or sighting.common)
        case Kind.SURNAME:
            return not (
                crowd.shares_surname or sighting.companion or sighting.common or sighting.ordinary
            )
        case Kind.ALIAS:
            return not (crowd.shares_given or sighting.faint or sighting.common)
        case _:
            return False


def _follows_context(sighting: Sighting, crowd: Crowd) -> bool:
    if sighting.kind in (Kind.DOUBTFUL, Kind.OTHER_NUMBER) or sighting.listed:
        return False
    gender = _gender(sighting)
    return not (gender and len(crowd.titles) > 1 and crowd.own_titles != {gender})


def _gender(sighting: Sighting) -> str:
    title = sighting.title
    return "mr" if title in MALE_TITLES else "ms" if title in FEMALE_TITLES else ""

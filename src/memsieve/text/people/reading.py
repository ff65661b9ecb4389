"""Reads one text for a person's names, and for the people who share part of them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from memsieve.text.people.fields import is_introduced
from memsieve.text.people.frequencies import (
    are_foreign_words,
    frequency,
    is_common,
    is_everyday,
    is_german,
    is_known_in_english,
    is_word,
)
from memsieve.text.people.names import Form, Names
from memsieve.text.people.neighbours import Neighbours
from memsieve.text.people.ordinary import (
    Use,
    acts,
    does,
    is_ordinary,
    is_plainly_a_person,
    may_be_a_term,
    use_of,
    use_of_name,
)
from memsieve.text.people.records import Kind, Sighting
from memsieve.text.people.vocabulary import DETERMINERS, LEADING_NAMES, TITLES
from memsieve.text.people.words import (
    Word,
    has_initial_last,
    hyphenated_onto,
    inside_longer_name,
    is_middle,
    linked,
    names_beside,
    opens_sentence,
    spellings,
    split_words,
    straddles_two_names,
)

_DOT_FILE = re.compile(r"[\s/`]\.$")
_NUMBER_BEFORE = re.compile(r"\d,? $")
_JOINED = re.compile(r"[._][a-z]")
_REST_OF_A_MAILBOX = re.compile(r"[\w.-]{0,64}@")
_REST_OF_A_CODE = re.compile(r"\d{1,8}[a-z]")
_MOST_MIDDLES = 3
_GRAMMAR = 5.8
LONGER_THAN_MOST_WORDS = 8
WHOLE_NAME = "*"

_Found = tuple[int, Sighting | None]


class Reading:
    def __init__(self, names: Names, text: str) -> None:
        self._names = names
        self._text = text
        self._words = split_words(text)
        self._phrases: set[str] = set()
        self._beside = Neighbours(text, self._words, names.words)

    def sightings(self) -> Iterator[Sighting]:
        done = 0
        known = self._names.words
        for at, word in enumerate(self._words):
            if at >= done and (word.key in known or word.spelt in known):
                done, sighting = self._read(at)
                if sighting:
                    yield sighting

    def used_as_words(self) -> set[str]:
        """Parts of the name that follow an article here in small letters, as nouns do.

        After `sightings`, also `WHOLE_NAME` if that is ordinary words here.
        """
        return self._phrases | {
            word.key
            for before, word in pairwise(self._words)
            if word.key in self._names.words
            and not word.capital
            and word.gap == " "
            and before.key in DETERMINERS
            and before.key != "that"
        }

    def _read(self, at: int) -> _Found:
        for stop, form in self._forms_at(at):
            if form < Form.REVERSED:
                return self._with_middles(at, stop, form) or self._part(at, stop, form)
            if self._is_whole(at, stop, form):
                return stop, self._as_used(self._full(at, stop, form), at, stop)
        return at + 1, None

    def _as_used(self, sighting: Sighting, at: int, stop: int) -> Sighting | None:
        words = self._words
        use = use_of_name(self._text, words, at, stop) if stop > at + 1 else Use.NAME
        if use is Use.WORD:
            self._phrases.add(WHOLE_NAME)
            return None
        if use is Use.EITHER:
            return replace(sighting, kind=Kind.DOUBTFUL)
        return replace(sighting, ordinary=may_be_a_term(self._text, words, at, stop))

    def _forms_at(self, at: int) -> list[tuple[int, Form]]:
        """Longest first."""
        found: list[tuple[int, Form]] = []
        key = spelt = ""
        for stop in range(at + 1, min(at + self._names.longest, len(self._words)) + 1):
            word = self._words[stop - 1]
            key, spelt = f"{key} {word.key}".lstrip(), f"{spelt} {word.spelt}".lstrip()
            if form := self._names.forms.get(key) or self._names.forms.get(spelt):
                found.append((stop, form))
            if not linked(self._words, stop):
                break
        return found[::-1]

    def _is_whole(self, at: int, stop: int, form: Form) -> bool:
        words = self._words
        if straddles_two_names(words, at, stop):
            return False
        if form is Form.FULL:
            return not hyphenated_onto(words, at, stop)[0]
        if stop > at + 1 and any(later is Form.FULL for _, later in self._forms_at(stop - 1)):
            return False
        spaced_words = words[stop - 1].gap == " " and not words[stop - 1].capital
        if spaced_words and all(map(is_ordinary, words[at:stop])):
            return False
        before, after = names_beside(words, at, stop)
        return not before or (opens_sentence(before) and not after)

    def _full(self, at: int, stop: int, form: Form) -> Sighting:
        if hyphenated_onto(self._words, at, stop)[1]:
            return self._sighting(at, stop + 1, Kind.DOUBTFUL)
        doubtful = inside_longer_name(self._words, at, stop)
        if form is Form.REVERSED:
            before, after = names_beside(self._words, at, stop)
            doubtful = bool(before or (after and after.key[0] not in self._names.middle_initials))
        return self._sighting(at, stop, Kind.DOUBTFUL if doubtful else Kind.FULL)

    def _with_middles(self, at: int, stop: int, form: Form) -> _Found | None:
        if form not in (Form.GIVEN, Form.ALIAS):
            return None
        for last in range(stop, stop + _MOST_MIDDLES):
            if not is_middle(self._words, last):
                break
            for end, later in self._forms_at(last + 1):
                if later is Form.SURNAME:
                    known, middle = self._names.middle_initials, self._words[stop]
                    fits = not known or middle.key[0] in known or middle.gap != " "
                    whole = self._sighting(at, end, Kind.FULL if fits else Kind.DOUBTFUL)
                    return end, self._as_used(whole, at, end)
        return None

    def _part(self, at: int, stop: int, form: Form) -> _Found:
        start, end = self._words[at].start, self._words[stop - 1].end
        if self._text[start - 1 : start].isdigit() or _REST_OF_A_CODE.match(self._text, end):
            return stop, None
        if form is Form.GLUED_INITIAL:
            proper = self._words[at].text.istitle() and self._words[at].gap[-1:].isspace()
            return stop, None if proper else self._sighting(at, stop, Kind.INITIALLED)
        titled = self._title_before(at) is not None
        if form is Form.PIECE and not titled:
            return stop, None
        if form is Form.SURNAME and (initialled := self._with_initials(at, stop)):
            return initialled
        ordinary = stop == at + 1 and is_ordinary(self._words[at])
        if ordinary and not self._words[at].capital and not (titled and acts(self._words, stop)):
            return stop, None
        marked = self._words[at].text.isupper() or _DOT_FILE.search(self._words[at].gap)
        if marked and stop == at + 1 and self._is_in_a_compound(at):
            return stop, replace(self._bare(at, stop, form, titled=titled), listed=True, faint=True)
        if other := self._someone_else(at, stop, form):
            return stop, other
        return stop, self._alone(at, stop, form, titled=titled, ordinary=ordinary)

    def _alone(
        self, at: int, stop: int, form: Form, *, titled: bool, ordinary: bool
    ) -> Sighting | None:
        use = Use.NAME
        if ordinary and not titled:
            use = use_of(self._text, self._words, at, surname=form is Form.SURNAME)
        if use is Use.WORD:
            return None
        bare = self._bare(at, stop, form, titled=titled)
        if stop == at + 1 and self._is_in_a_compound(at):
            return replace(bare, listed=True, common=True, faint=ordinary)
        if stop == at + 1 and not (ordinary or titled) and self._may_be_unlisted_word(at):
            return replace(bare, listed=True, faint=not self._words[at].capital)
        # Things bear surnames too, as the Levenshtein distance and a numbered street do.
        numbered = _NUMBER_BEFORE.search(self._words[at].gap) is not None
        if form is Form.SURNAME and (numbered or is_known_in_english(self._words[stop - 1].text)):
            ordinary |= not does(self._words, stop)
        return replace(bare, ordinary=ordinary and not titled, faint=use is Use.EITHER)

    def _is_in_a_compound(self, at: int) -> bool:
        """A common name in that of a file or a program: CLAUDE.md, .claude/, onWillClose."""
        word = self._words[at]
        joined = word.gap == "" or _DOT_FILE.search(word.gap) or _JOINED.match(self._text, word.end)
        in_a_mailbox = _REST_OF_A_MAILBOX.match(self._text, word.end)
        return bool(joined) and not in_a_mailbox and is_common(word.text)

    def _may_be_unlisted_word(self, at: int) -> bool:
        """As in "Max retries". By its frequencies max is a name, like john."""
        word, words = self._words[at], self._words
        if not is_everyday(word.text) or is_plainly_a_person(self._text, words, at, at + 1):
            return False
        return not word.capital or use_of(self._text, words, at, surname=False) is Use.WORD

    def _bare(self, at: int, stop: int, form: Form, *, titled: bool) -> Sighting:
        word = self._words[at]
        if form is Form.SURNAME:
            # No list holds every ordinary word, and in small letters it could be one.
            long = len(word.key) >= LONGER_THAN_MOST_WORDS
            plain = not (word.capital or long or titled or acts(self._words, stop))
            kind = Kind.COMMON_SURNAME if plain else Kind.SURNAME
        else:
            kind = Kind.ALIAS if form is Form.ALIAS else Kind.GIVEN
        sighting = self._sighting(at, stop, kind)
        if titled:
            return sighting
        listed = self._beside.across_comma(at, stop, surname=form is Form.SURNAME)
        if listed := listed or self._beside.capitalised_word(at, stop):
            return self._paired(sighting, listed, listed=True)
        caseless = self._beside.without_capitals(at, stop, surname=form is Form.SURNAME)
        return self._paired(sighting, caseless, listed=False) if caseless else sighting

    def _paired(self, sighting: Sighting, companion: Word, *, listed: bool) -> Sighting:
        start, end = min(sighting.start, companion.start), max(sighting.end, companion.end)
        # Without capitals, only its frequency tells "of" or "and" from a name.
        is_a_name = companion.text.istitle() or frequency(companion.text) < _GRAMMAR
        introduced = is_a_name and is_introduced(self._text, start, end)
        return replace(sighting, companion=companion.key, listed=listed, introduced=introduced)

    def _with_initials(self, at: int, stop: int) -> _Found | None:
        words, first = self._words, at
        while at - first < _MOST_MIDDLES and self._is_initial_before(first):
            first -= 1
        if first < at:
            if is_ordinary(words[at]) and not words[at].capital:
                return None
            if (other := self._beside.before(first)) and not opens_sentence(other):
                return stop, self._other(first, stop, Kind.OTHER_WITH_SURNAME, other)
            if words[first].key in self._names.initials:
                return stop, self._sighting(first, stop, Kind.INITIALLED)
            return stop, self._other(first, stop, Kind.OTHER_WITH_SURNAME, words[first])
        if not has_initial_last(self._text, words, at, stop) or self._beside.before(at):
            return None
        if words[stop].key in self._names.initials:
            return stop + 1, self._sighting(at, stop + 1, Kind.INITIALLED)
        return stop + 1, self._other(at, stop, Kind.OTHER_WITH_SURNAME, words[stop])

    def _is_initial_before(self, at: int) -> bool:
        if not linked(self._words, at):
            return False
        letter, gap = self._words[at - 1], self._words[at].gap
        if not letter.is_initial or "," in gap or letter.gap[-1:].isdigit():
            return False
        if gap == " ":
            return letter.capital and letter.key != "a"
        return letter.capital or gap != "'"

    def _someone_else(self, at: int, stop: int, form: Form) -> Sighting | None:
        if place := self._beside.place_after(stop):
            if form is Form.SURNAME and not self._is_common(at, stop):
                return self._sighting(at, stop, Kind.DOUBTFUL)
            return self._other(at, stop, Kind.OTHER_WITH_GIVEN, place)
        if form is Form.SURNAME:
            return self._other_with_surname(at, stop)
        return self._other_with_given(at, stop)

    def _other_with_surname(self, at: int, stop: int) -> Sighting | None:
        before, after = self._beside.before(at), self._beside.after(stop)
        if before and (self._beside.may_be_verb(before, stop) or self._beside.after_place(at)):
            return self._sighting(at, stop, Kind.DOUBTFUL)
        if before and self._names.may_be_shortened_to(before.key):
            return self._sighting(at - (before is self._words[at - 1]), stop, Kind.DOUBTFUL)
        if before and self._may_be_a_word(before, at, stop):
            return self._paired(self._sighting(at, stop, Kind.COMMON_SURNAME), before, listed=True)
        if before:
            return self._other(at, stop, Kind.OTHER_WITH_SURNAME, before)
        if initials := self._beside.run_of_initials(at):
            theirs = initials.key[0] in self._names.initials
            return self._sighting(at - theirs, stop, Kind.INITIALLED if theirs else Kind.DOUBTFUL)
        if after and self._may_be_a_word(after, at, stop):
            return self._sighting(at, stop, Kind.DOUBTFUL)
        if after and (after.slugged or self._is_common(at, stop)):
            return self._other(at, stop, Kind.OTHER_WITH_GIVEN, after)
        return self._sighting(at, stop, Kind.DOUBTFUL) if after else None

    def _may_be_a_word(self, neighbour: Word, at: int, stop: int) -> bool:
        """Beside a rare surname, "Kunde" or "Platinum" is too little to make it another's."""
        text = neighbour.text
        # Only at the start of a sentence, or in German, does a word have a capital.
        unmarked = opens_sentence(neighbour) or not neighbour.capital or is_german(text)
        foreign = unmarked and are_foreign_words([text])
        return not self._is_common(at, stop) and (is_word(text) or foreign)

    def _is_common(self, at: int, stop: int) -> bool:
        return not self._names.common.isdisjoint(spellings(self._words[at:stop]))

    def _other_with_given(self, at: int, stop: int) -> Sighting | None:
        if after := self._beside.after(stop):
            if after.slugged and any(each.startswith(after.key) for each in self._names.surnames):
                return self._sighting(at, stop + 1, Kind.DOUBTFUL)
            other = self._other(at, stop, Kind.OTHER_WITH_GIVEN, after)
            if is_word(after.text) and not acts(self._words, stop + 1):
                return self._paired(replace(other, kind=Kind.GIVEN, faint=True), after, listed=True)
            return other
        if initial := self._beside.initial_after(stop):
            theirs = {surname[0] for surname in self._names.surnames} | self._names.middle_initials
            if self._beside.after(stop + 1) or initial.key not in theirs:
                return self._other(at, stop, Kind.OTHER_WITH_GIVEN, initial)
            return self._sighting(at, stop + 1, Kind.GIVEN)
        before = self._beside.before(at)
        if not before or self._beside.after_place(at):
            return None
        may_be_a_verb = opens_sentence(before) and before.key not in LEADING_NAMES
        if may_be_a_verb and self._words[at].gap == " ":
            if is_ordinary(self._words[at]):
                return None
            doubt = self._sighting(at, stop, Kind.DOUBTFUL)
            return doubt if is_word(before.text) else self._paired(doubt, before, listed=True)
        return self._other(at, stop, Kind.OTHER_WITH_GIVEN, before)

    def _title_before(self, at: int) -> Word | None:
        if not linked(self._words, at) or "," in self._words[at].gap:
            return None
        title = self._words[at - 1]
        if title.key not in TITLES or title.gap[-1:].isdigit():
            return None
        return title if title.capital or title.key in ("mr", "mrs", "ms", "dr", "prof") else None

    def _sighting(self, at: int, stop: int, kind: Kind) -> Sighting:
        title, last = self._title_before(at), self._words[stop - 1]
        dotted = kind is Kind.INITIALLED and last.is_initial
        start = (title or self._words[at]).start
        common = any(self._is_common(first, stop) for first in range(at, stop))
        common |= dotted and self._is_common(at, stop - 1)
        return Sighting(start, last.end + dotted, kind, title.key if title else "", common=common)

    def _other(self, at: int, stop: int, kind: Kind, companion: Word) -> Sighting:
        sighting = replace(self._sighting(at, stop, kind), companion=companion.key)
        title = self._title_before(at - 1) if companion is self._words[at - 1] else None
        return replace(sighting, title=title.key) if title else sighting

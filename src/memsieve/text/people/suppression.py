"""Finds in a text the people on a suppression list, which can only be tested, never read.

Every span that could be a key is looked up. Its surroundings are read only after a hit, so that a
text without one never loads the word frequencies. Keys are stored, and their forms must not change.
A name is found if it has at most twelve words, or twelve Chinese, Japanese or Korean characters.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

from memsieve.text.people.finder import Finder
from memsieve.text.people.identifiers import Addresses, listed_identifiers
from memsieve.text.people.leads import tied_to
from memsieve.text.people.names import title_key
from memsieve.text.people.numbers import is_reference_key, recover_reference
from memsieve.text.people.ordinary import Use, is_ordinary, may_be_a_term, use_of_name
from memsieve.text.people.records import Passage, Person
from memsieve.text.people.unspaced import listed_unspaced
from memsieve.text.people.view import View, readable
from memsieve.text.people.vocabulary import GRAMMAR, PARTICLES, PLACES, TITLES
from memsieve.text.people.words import (
    Word,
    has_initial_last,
    hyphenated_onto,
    inside_longer_name,
    is_middle,
    linked,
    names_beside,
    opens_sentence,
    set_apart,
    spellings,
    split_words,
    straddles_two_names,
)

IsListed = Callable[[str], bool]

_MOST_WORDS = 12
_MOST_SMALL_WORDS = 4
_SHORTEST_GLUED_SURNAME = 5


def listed_spans(text: str, is_listed: IsListed) -> list[tuple[int, int]]:
    """What the keys of `Finder.suppression_keys` stand for, and what the text ties to a name."""
    view, is_listed = View(text), cache(is_listed)
    words, addresses = split_words(view.text), Addresses(view.text)
    whole = list(_whole_names(view.text, words, is_listed))
    names = [span for span, _ in whole] + [*_short_names(view.text, words, addresses, is_listed)]
    names += listed_unspaced(view.text, is_listed)
    for name in {name for _, key in whole for name in _in_usual_order(key, is_listed)}:
        [mentions] = Finder(Person(name)).find([Passage(view.text)])
        names += [(each.start, each.end) for each in mentions if each.certain]
    spans = [(start, end) for start, end, _ in listed_identifiers(view.text, is_listed)]
    if names:
        names = [addresses.widen(*span) for span in names]
        spans += [*names, *tied_to(view.text, names)]
    return [view.stored_span(start, end) for start, end in spans]


def recover_identifiers(texts: Iterable[str], is_theirs: IsListed) -> Iterator[str]:
    """The identifiers in these texts whose keys are on the list."""
    for text in map(readable, texts):
        for start, end, key in listed_identifiers(text, is_theirs, widen=False):
            yield recover_reference(key, is_theirs) if is_reference_key(key) else text[start:end]


def _whole_names(
    text: str, words: Sequence[Word], is_listed: IsListed
) -> Iterator[tuple[tuple[int, int], str]]:
    for at in range(len(words)):
        for stop, key in chain(_runs(words, at), _without_middles(words, at)):
            if is_listed(f"name:{key}") and _stands_alone(text, words, at, stop):
                if is_listed(f"term:{key}") and may_be_a_term(text, words, at, stop):
                    continue
                crowded = stop > at + 1 and _has_neighbour(words, at, stop)
                if not crowded or is_listed(f"beside:{key}"):
                    yield (_start(words, at), words[stop - 1].end), key


def _in_usual_order(key: str, is_listed: IsListed) -> list[str]:
    parts = key.split()
    turns = (" ".join(parts[turn:] + parts[:turn]) for turn in range(len(parts)))
    telling = sum(len(part) > 1 for part in parts) > 1
    return [each for each in turns if telling and is_listed(f"beside:{each}")][:1]


def _short_names(
    text: str, words: Sequence[Word], addresses: Addresses, is_listed: IsListed
) -> Iterator[tuple[int, int]]:
    for at, word in enumerate(words):
        if len(key := word.key) > _SHORTEST_GLUED_SURNAME:
            whole = addresses.widen(word.start, word.end)
            opens_address = whole != (word.start, word.end) and word.start - whole[0] < 2
            if is_listed(f"login:{key}") or (
                opens_address and is_listed(f"initial:{key[0]} {key[1:]}")
            ):
                yield whole
        if word.key in TITLES or word.is_initial:
            for stop, key in _short_forms(words, at):
                if is_listed(key) and (words[stop - 1].capital or not is_ordinary(words[stop - 1])):
                    yield _start(words, at), words[stop - 1].end
        elif has_initial_last(text, words, at, at + 1):
            listed = is_listed(f"initial:{words[at + 1].key} {word.key}")
            if listed and not names_beside(words, at, at + 1)[0]:
                yield word.start, words[at + 1].end + 1


def _start(words: Sequence[Word], at: int) -> int:
    titled = linked(words, at) and words[at - 1].key in TITLES and words[at - 1].capital
    return words[at - titled].start


def _has_neighbour(words: Sequence[Word], at: int, stop: int) -> bool:
    before, after = names_beside(words, at, stop)
    return bool(after or (before and (set_apart(words, at, stop) or not opens_sentence(before))))


def _runs(words: Sequence[Word], at: int) -> Iterator[tuple[int, str]]:
    small = 0
    key = spelt = ""
    for stop in range(at + 1, at + _MOST_WORDS + 1):
        last = words[stop - 1]
        if not (last.capital or last.key in PARTICLES or (key and last.slugged)):
            small += 1
            in_slug = stop < len(words) and words[stop].slugged
            if small > _MOST_SMALL_WORDS or (last.key in GRAMMAR and not in_slug):
                return
        key, spelt = f"{key} {last.key}", f"{spelt} {last.spelt}"
        yield stop, key[1:]
        if spelt != key:
            yield stop, spelt[1:]
        if not linked(words, stop):
            return


def _stands_alone(text: str, words: Sequence[Word], at: int, stop: int) -> bool:
    if stop == at + 1:
        return not (words[at].text.istitle() and names_beside(words, at, stop)[1])
    return use_of_name(text, words, at, stop) is Use.NAME and not (
        straddles_two_names(words, at, stop)
        or inside_longer_name(words, at, stop)
        or any(hyphenated_onto(words, at, stop))
    )


def _without_middles(words: Sequence[Word], at: int) -> Iterator[tuple[int, str]]:
    given = at + 1 + (at + 1 < len(words) and words[at + 1].gap == "-")
    for last in (given + 1, given + 2):
        if not is_middle(words, last - 1):
            return
        for stop in range(last + 1, last + 4):
            if words[at].capital == words[stop - 1].capital:
                for key in spellings([*words[at:given], *words[last:stop]]):
                    yield stop, key
            if not linked(words, stop):
                break


def _short_forms(words: Sequence[Word], at: int) -> Iterator[tuple[int, str]]:
    """A surname after a title or after initials."""
    lead, first = words[at], at + 1
    if not linked(words, first) or "," in words[first].gap or lead.gap[-1:].isdigit():
        return
    if lead.is_initial:
        unmarked = words[first].gap == " " and (not lead.capital or lead.key == "a")
        if unmarked or (lead.gap == " " and words[at - 1].is_initial):
            return
        while first < at + 3 and words[first].is_initial and linked(words, first + 1):
            if words[first + 1].gap == "'":
                break
            first += 1
    for stop in range(first + 1, first + 5):
        goes_on = linked(words, stop) and words[stop].gap in (" ", "-") and words[stop].capital
        if not (goes_on and (words[stop].key in PLACES or words[stop].gap == "-")):
            for key in spellings(words[first:stop]):
                initialled = f"initial:{lead.key} {key}"
                yield stop, initialled if lead.is_initial else title_key(lead.key, key)
        if not linked(words, stop):
            return

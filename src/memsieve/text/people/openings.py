"""The names of people who are not being looked for: whom a text opens with, or deals with."""

import re
from itertools import pairwise

from memsieve.text.people.lexicon import is_common, is_plain_word, is_word
from memsieve.text.people.ordinary import acts, does, is_plainly_a_person
from memsieve.text.people.unspaced import opening_chinese_name
from memsieve.text.people.vocabulary import FUNCTION_WORDS, PARTICLES, PERSON_VERBS, PLACES, TITLES
from memsieve.text.people.words import Word, could_be_name, linked, split_words

_READ_CHARS = 120
_JOURNEY = re.compile(
    r"\b(?:(?:mov|relocat|fl[eiy]|travel|trip|originally|com|is)\w* (?:to|from)|in|at|near|the) $",
    re.I,
)


def opening_name(text: str) -> tuple[int, int] | None:
    """It may follow a title, or a word for their part such as "Customer"."""
    if chinese := opening_chinese_name(text):
        return chinese
    words = split_words(text[:_READ_CHARS])
    if not words or any(map(str.isalnum, words[0].gap)):
        return None
    stop = _end_of_name(words, 0)
    introduced = words[0].key in TITLES or (is_plain_word(words[0].key) and stop != 2)
    first = int(introduced and words[0].key not in FUNCTION_WORDS | PERSON_VERBS)
    stop = _end_of_name(words, first)
    run = words[first:stop]
    if not run or run[-1].key in PLACES or run[0].key in FUNCTION_WORDS - {"will", "may"}:
        return None
    if len(run) == 1:
        is_name = (
            does(words, stop)
            and words[stop].key != "s"
            and not first
            and is_common(run[0].text)
            and not is_word(run[0].text)
        )
    elif all(is_word(word.text) for word in run):
        is_name = acts(words, stop) and any(word.name_like for word in run)
    else:
        object_of_a_verb = words[0].key.endswith(("s", "ed")) and is_word(words[0].key)
        is_name = acts(words, stop) or not object_of_a_verb
    return (run[0].start, run[-1].end) if is_name else None


def party_name(text: str) -> str:
    """The first given name and surname that the text deals with as a person, or as a mailbox."""
    words = split_words(text)
    for at, (given, surname) in enumerate(pairwise(words)):
        if not is_common(given.text) or is_word(given.text) or not could_be_name(given):
            continue
        if surname.gap == " " and given.name_like and surname.name_like:
            is_party = is_plainly_a_person(text, words, at, at + 2) and surname.key not in PLACES
            is_party &= not _JOURNEY.search(text[max(given.start - 30, 0) : given.start])
        else:
            acting = at == 0 and surname.gap == " " and not given.capital and acts(words, 2)
            mailbox = surname.slugged and re.match(r"\d*@", text[surname.end : surname.end + 6])
            is_party = bool(acting or mailbox) and not is_word(surname.text)
        if is_party:
            return text[given.start : surname.end]
    return ""


def _end_of_name(words: list[Word], at: int) -> int:
    stop = end = at
    while stop < len(words) and (
        stop == at or (linked(words, stop) and "," not in words[stop].gap)
    ):
        word = words[stop]
        if word.text[0].isupper() and "\n" not in word.gap * (stop > at):
            end = stop + 1
        elif word.key not in PARTICLES or stop == at:
            break
        stop += 1
    return end

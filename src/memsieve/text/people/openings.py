"""The name, of anyone, with which a text opens."""

from memsieve.text.people.lexicon import is_common, is_plain_word, is_word
from memsieve.text.people.ordinary import acts, does
from memsieve.text.people.unspaced import opening_chinese_name
from memsieve.text.people.vocabulary import FUNCTION_WORDS, PARTICLES, PERSON_VERBS, PLACES, TITLES
from memsieve.text.people.words import Word, linked, split_words

_READ_CHARS = 120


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

"""Which language a text is in, and what follows for its words: their stems, and which are filler.

A few words rarely tell one language from its neighbours, so a word is stemmed as each language that
fits would stem it. The evidence is wordfreq's, of which only the commonest words are read.
"""

import gzip
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgpack
import Stemmer

# By script, the codes that Snowball and wordfreq know a language by. Either may lack it.
_LANGUAGES = {
    "LATIN": "ca cs da de eo es et eu fi fr ga hu id it lt nb nl pl pt ro sh st sv tr",
    "CYRILLIC": "bg ru sr uk",
    "ARABIC": "ar fa",
    "ARMENIAN": "hy",
    "DEVANAGARI": "hi ne",
    "GREEK": "el",
    "HEBREW": "he yi",
    "TAMIL": "ta",
}
_STEMMED_AS = {"nb": "no", "sh": "sr"}
_WITHOUT_STEMMER = ("bg", "he", "uk")
_PREFIX_LETTERS, _SHORTEST_STEM, _LONGEST_WORD = 5, 3, 40
# On the Zipf scale, where 6 is once in a thousand words and 3 once in a million.
_FILLER, _COMMON, _KNOWN = 6, 5, 3
_LEAD = 0.8
_SHARE_OF_BEST_LEAD = 0.6
_SHARE_OF_COMMON_WORDS = 0.3
_FEW_WORDS = 3
_REMEMBERED_WORDS = 10_000

_ARABIC_VOWEL = re.compile("[\u0640\u064b-\u0652]")
_INDIC = "\u0900-\u0963\u0b80-\u0bcd"
# No part of a path, an address or an identifier.
_WORD = re.compile(rf"(?<![\w/\\@{_INDIC}])(?<!\w\.)(?:[^\W\d_]|[{_INDIC}])++(?![\w/\\@]|\.\w)")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n¿¡])\W*+")


class Language(Enum):
    ENGLISH = auto()
    UNCLEAR = auto()
    FOREIGN = auto()


class Word(NamedTuple):
    form: str
    stems: frozenset[str]
    weight: float
    """From 0 for filler to 1 for a word that says what a text is about."""


class Wording(NamedTuple):
    language: Language
    words: list[Word]
    """Those that are not English."""


def wording(text: str, *, is_query: bool = False) -> Wording:
    """A query of a few English words may as well be in another language, and is stemmed so."""
    if not text.isascii():
        text = _ARABIC_VOWEL.sub("", unicodedata.normalize("NFKC", text))
    starts = {match.end() for match in _SENTENCE_START.finditer(text)}
    by_script: dict[str, dict[str, bool]] = defaultdict(dict)
    for match in _WORD.finditer(text):
        if len(word := match[0]) <= _LONGEST_WORD:
            is_plain = word == word.lower() or (match.start() in starts and word.istitle())
            forms = by_script[_script(word[0])]
            forms[word] = forms.get(word, True) and is_plain
    language, words = Language.ENGLISH, list[Word]()
    for script, forms in by_script.items():
        if script == "LATIN":
            language = _language_of(forms)
            if language is Language.ENGLISH and not (is_query and len(forms) <= _FEW_WORDS):
                continue
        if script in _LANGUAGES:
            words += _words(script, forms, script != "LATIN" or language is Language.FOREIGN)
    if 2 * len(by_script.get("LATIN", ())) < sum(map(len, by_script.values())):
        language = Language.FOREIGN
    return Wording(language, words)


def _language_of(forms: Mapping[str, bool]) -> Language:
    """Names and acronyms say nothing of the language round them."""
    english = _commonest("en", _KNOWN)
    plain = [_lower(form) for form, is_plain in forms.items() if is_plain]
    if 2 * sum(len(word) > 2 and english.get(word, 0) >= _COMMON for word in plain) > len(plain):
        return Language.ENGLISH
    leads = _leads("LATIN", plain)
    own = _commonest(max(leads, key=leads.__getitem__), _COMMON) if leads else {}
    at_home = sum(own.get(word, 0) - english.get(word, _KNOWN) >= _LEAD for word in plain)
    in_english = sum(word in english and word not in own for word in plain)
    unknown = sum(word not in english and word not in own for word in plain)
    # Unknown words may be jargon, so it takes more of them.
    is_outvoted = at_home + unknown > (in_english if at_home > 1 else 2 + 2 * in_english)
    if len(plain) > 1 and (at_home > in_english or is_outvoted):
        return Language.FOREIGN
    strange = sum(_lower(form) not in english for form in forms)
    is_unclear = at_home > in_english or 2 * strange >= len(forms)
    return Language.UNCLEAR if is_unclear else Language.ENGLISH


def _words(script: str, forms: Mapping[str, bool], has_filler: bool) -> Iterator[Word]:
    plain = [_lower(form) for form, is_plain in forms.items() if is_plain]
    leads = _leads(script, plain) if has_filler else {}
    floor = _SHARE_OF_BEST_LEAD * max(leads.values(), default=0)
    likely = tuple(sorted(code for code, lead in leads.items() if lead >= floor))
    common = [_commonest(code, _COMMON) for code in likely]
    known = sum(any(word in each for each in common) for word in plain)
    is_clear = known > 1 and known >= _SHARE_OF_COMMON_WORDS * len(plain)
    # Languages that share a script other than Latin are few, and some have no list to be told by.
    fitting = likely if is_clear and script == "LATIN" else tuple(_LANGUAGES[script].split())
    for form, is_plain in forms.items():
        word = _lower(form)
        zipf = max((each.get(word, 0) for each in common), default=0) if is_plain else 0
        weight = min(1, max(0, _FILLER - zipf))
        stems = _stems(form.lower().replace("\u0307", ""), fitting) if weight else frozenset()
        yield Word(form, stems | _prefix(word, likely or fitting) if weight else stems, weight)


def _leads(script: str, words: Sequence[str]) -> Counter[str]:
    """By language, how much more at home these words are there than in English."""
    english, homes, leads = _commonest("en", _KNOWN), _homes(script), Counter[str]()
    for word in words:
        for code in homes.get(word, ()):
            lead = _commonest(code, _COMMON)[word] - english.get(word, _KNOWN)
            leads[code] += round(100 * max(0, lead))
    return +leads


@lru_cache(_REMEMBERED_WORDS)
def _stems(word: str, codes: tuple[str, ...]) -> frozenset[str]:
    stemmers = (_STEMMED_AS.get(code, code) for code in codes if code not in _WITHOUT_STEMMER)
    stems = (Stemmer.Stemmer(code, 0).stemWord(word) for code in stemmers)
    return frozenset(stem for stem in stems if len(stem) >= _SHORTEST_STEM)


def _prefix(word: str, codes: Sequence[str]) -> set[str]:
    """Stands in for the stem where Snowball has none."""
    is_needed = len(word) >= _PREFIX_LETTERS and any(code in _WITHOUT_STEMMER for code in codes)
    return {word[:_PREFIX_LETTERS]} if is_needed else set()


def _lower(word: str) -> str:
    """As wordfreq spells it."""
    return word.casefold().replace("\u0307", "")


def _script(letter: str) -> str:
    return "LATIN" if letter.isascii() else unicodedata.name(letter, "?").partition(" ")[0]


@cache
def _homes(script: str) -> Mapping[str, list[str]]:
    """For each common word, the languages in which it is."""
    homes = defaultdict(list)
    for code in _LANGUAGES[script].split():
        for word in _commonest(code, _COMMON):
            homes[word].append(code)
    return homes


@cache
def _commonest(code: str, least: int) -> Mapping[str, float]:
    """Zipf values. wordfreq's own reader takes a fifth of a second to import, and reads it all."""
    spec = find_spec("wordfreq")
    path = Path((spec and spec.origin) or "").parent / "data" / f"small_{code}.msgpack.gz"
    found: dict[str, float] = {}
    if path.exists():
        with gzip.open(path) as file:
            # A header, and then a list of words for each hundredth of the scale, from 9 down.
            lists = msgpack.Unpacker(file, read_size=4096)
            count = lists.read_array_header() - 1
            lists.skip()
            for step in range(min(count, 100 * (9 - least))):
                found.update(dict.fromkeys(lists.unpack(), 9 - step / 100))
    return found

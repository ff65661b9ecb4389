"""What wordfreq's frequencies say of a word: how common it is, and whether it is more than a name.

The lists have no capitals. But a name is about as frequent in every language, and a word only in
its own. They are read on first use, which a write that names no erased person never makes.
"""

import gzip
import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from statistics import median

_LATIN = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "sv", "tr", "cs", "id")
_LANGUAGES = {
    "LATIN": (*_LATIN, "vi"),
    "CYRILLIC": ("ru", "uk"),
    "GREEK": ("el",),
    "ARABIC": ("ar", "fa"),
    "HEBREW": ("he",),
    "DEVANAGARI": ("hi",),
    "BENGALI": ("bn",),
    "TAMIL": ("ta",),
    "HANGUL": ("ko",),
    "HIRAGANA": ("ja",),
    "KATAKANA": ("ja",),
    "CJK": ("zh", "ja"),
}
# On the Zipf scale, where 3 is once in a million words and the short lists end.
_REMEMBERED_WORDS = 20_000
_UNLISTED = 2.7
_EVERYDAY = 3.95
_HARDLY_KNOWN = 1.8
_OFTEN_A_WORD, _SELDOM_A_NAME = 0.8, 1.3
_INFLECTED, _PLURAL_BEHIND = 2.4, 1.1


def frequency(word: str) -> float:
    """In the language that uses it most. Zero below once in a million words."""
    script = unicodedata.name(word[0], "?").split()[0] if word else ""
    spelling = simplified(word) if script == "CJK" else word.casefold()
    return max((_zipf(spelling, language) for language in _LANGUAGES.get(script, ())), default=0)


def is_common(word: str) -> bool:
    """As a word or as a name, so that it singles nobody out."""
    return frequency(word) > 0


def is_everyday(word: str) -> bool:
    """Met ten times in a million words of English."""
    return _zipf(word.casefold(), "en") >= _EVERYDAY


def is_known_in_english(word: str) -> bool:
    """Met at all, down to once in a hundred million words."""
    return _zipf(word.casefold(), "en", "large") > 0


@lru_cache(_REMEMBERED_WORDS)
def is_word(word: str) -> bool:
    """Used in English as something other than a name: mark, price and rose, but not john."""
    word = word.casefold()
    if _lead(word, "en") >= _OFTEN_A_WORD:
        return True
    if not (own := _zipf(word, "en", "large")):
        return False
    is_adjective = len(word) > 3 and _zipf(f"{word}ly", "en") > 0
    return (
        is_adjective
        or _is_verb(word)
        or _zipf(f"{word}s", "en") >= max(own - _PLURAL_BEHIND, _UNLISTED)
    )


@lru_cache(_REMEMBERED_WORDS)
def is_plain_word(word: str) -> bool:
    """So much an English word that a capital says little: customer, refund, ask."""
    word = word.casefold()
    unknown_abroad = sum(bool(_zipf(word, each)) for each in _LATIN[1:]) < 3
    return _lead(word, "en") >= _SELDOM_A_NAME or (unknown_abroad and _is_verb(word))


def are_foreign_words(words: Sequence[str]) -> bool:
    """All at home in one other language, as rosa and blanco are. So are its own surnames."""
    folded = [word.casefold() for word in words]
    if not all(_is_latin(word) for word in folded):
        return all(map(is_common, folded))
    return any(
        all(_lead(word, language) >= _OFTEN_A_WORD for word in folded) for language in _LATIN[1:]
    )


def is_at_home(word: str, language: str) -> bool:
    """Common in that language, and not far more so in another."""
    own = _zipf(word.casefold(), language)
    return own > 0 and frequency(word) - own < _OFTEN_A_WORD


def is_german(word: str) -> bool:
    return _lead(word.casefold(), "de") >= _SELDOM_A_NAME


def is_rare(word: str, language: str = "en") -> bool:
    """Hardly known even to the long list of that language, or to that of English."""
    # Nicknames and surnames are better known than logins.
    limit = _INFLECTED if word.istitle() else _HARDLY_KNOWN
    return not is_common(word) and all(
        _zipf(word.casefold(), each, "best") < limit for each in {"en", language}
    )


def language_of(words: Iterable[str]) -> str:
    """Among those in Latin letters."""
    folded = [word.casefold() for word in words]
    return max(_LATIN, key=lambda each: sum(_zipf(word, each) for word in folded))


def simplified(text: str) -> str:
    return text.translate(_simplifications())


def han_variants(character: str) -> Sequence[str]:
    """Its simplified and traditional forms, itself first."""
    plain = simplified(character)
    return list(dict.fromkeys([character, plain, *_traditional().get(plain, ())]))


def _is_verb(word: str) -> bool:
    return any(
        min(_zipf(stem + ending, "en", "large") for ending in ("ed", "ing")) >= _INFLECTED
        for stem in (word.removesuffix("e"), word + word[-1])
    )


def _is_latin(word: str) -> bool:
    return unicodedata.name(word[0], "").startswith("LATIN")


def _lead(word: str, language: str) -> float:
    """How much more frequent it is in this language than in most others."""
    if not (own := _zipf(word, language)):
        return 0
    return own - median(_zipf(word, each) or _UNLISTED for each in _LATIN if each != language)


def _zipf(word: str, language: str, size: str = "small") -> float:
    share = _frequencies(language, size).get(word)
    return math.log10(share) + 9 if share else 0


@cache
def _frequencies(language: str, size: str) -> Mapping[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language, size)


@cache
def _simplifications() -> Mapping[int, str]:
    """`wordfreq.chinese` reads the same table, but cannot be imported without a segmenter."""
    import msgpack
    from wordfreq.util import data_path

    with gzip.open(data_path("_chinese_mapping.msgpack.gz")) as file:
        table: dict[int, str] = msgpack.load(file, strict_map_key=False)
    return table


@cache
def _traditional() -> Mapping[str, list[str]]:
    forms = defaultdict(list)
    for code, plain in _simplifications().items():
        forms[plain].append(chr(code))
    return forms

"""Search terms. Done here, not by the database, so that every store finds the same things."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import Stemmer

from memsieve.text.invisible import INVISIBLE_RUN
from memsieve.text.languages import Language, Word, wording

# Python also takes four invisible separators for white space.
_WHITE_SPACE = re.compile(r"[^\S\x1c-\x1f]+")
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HIRAGANA = "\u3041-\u3096"
_OTHER_UNSPACED = "\u30a1-\u30fa\u30fc\uac00-\ud7a3\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_WORD = f"(?:[^\\W_{_HAN}{_HIRAGANA}{_OTHER_UNSPACED}]|[{_INDIC}])++"
_TOKEN = re.compile(
    f"(?P<unspaced>[{_HAN}]+|[{_OTHER_UNSPACED}]+)|(?P<kana>[{_HIRAGANA}]+)"
    f"|{_WORD}(?:[-_./:@\\\\]{{1,2}}{_WORD})*+"
)
_SEPARATOR = re.compile(r"[-_./:@\\]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_LONGEST_TERM = 80
_MOST_QUERY_TERMS = 96

FOREIGN = "·"
"""Begins each stem of another language than English."""

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being both but by
    can could d did do does doing don done each for from had has have having he her here hers him
    his how i if in into is it its just ll m me might more most must my no nor not now of off on
    once only or other our ours out over please re s shall she should so some such t than that the
    their theirs them then there these they this those through to too under until up us ve very
    was we were what when where which while who whom whose why will with would you your yours
    """.split()  # noqa: SIM905
)
# What people say to steer a conversation, whatever it is about.
_SMALL_TALK = """
    yes yeah yep ok okay oki doki sure great good fine nice perfect cool thanks thank sorry hm hmm
    oh ah let lets go ahead continue proceed resume retry try next first second last one two step
    thing stuff everything anything something already still yet think want like need make get see
    look check fix implement apply reapply change run work finish finished done status issue plan
    full time whats worth unfortunately actually maybe really right well sound
"""
_ABBREVIATIONS = {"pr": "pull request", "mr": "merge request"}
_ABBREVIATION = re.compile(r"\b(PR|MR|pr)s?\b")


@dataclass(frozen=True)
class QueryTerms:
    terms: tuple[str, ...]
    exact: frozenset[str]
    """Identifiers, paths and words of unspaced scripts: a match on one is a match in meaning."""
    language: Language
    foreign: Mapping[str, Word]
    """By term, for the words that may not be English."""

    @property
    def searched(self) -> list[str]:
        return [*self.terms, *sorted({s for word in self.foreign.values() for s in word.stems})]

    @cached_property
    def weight(self) -> float:
        return self.weight_in({*self.terms})

    def weight_in(self, terms: set[str]) -> float:
        """How many of its words those terms hold, in any form. A common foreign word is less."""
        return len(terms.intersection(self.terms).difference(self.foreign)) + sum(
            word.weight
            for term, word in self.foreign.items()
            if term in terms or not word.stems.isdisjoint(terms)
        )


def index_terms(text: str) -> list[str]:
    """Stems, the parts and the whole of identifiers, and for unspaced scripts 1- and 2-grams."""
    stemmer = Stemmer.Stemmer("english", 0)
    terms: list[str] = []
    for match in _TOKEN.finditer(_fold(text)):
        token = match.group()
        if match.lastgroup:
            terms += [*token, *_bigrams(token)]
        else:
            terms += [*_parts(token, stemmer), *_wholes(token)]
    return terms


def foreign_terms(text: str, subject: str | None = None) -> list[str]:
    """What a text that is not English is indexed by, besides `index_terms`."""
    words = wording(f"{subject}: {text}" if subject else text).words
    return sorted({_marked(stem) for word in words for stem in word.stems})


def query_terms(text: str) -> QueryTerms:
    stemmer = Stemmer.Stemmer("english", 0)
    terms: list[str] = []
    exact: list[str] = []
    particles: list[str] = []
    for match in _TOKEN.finditer(_fold(text)):
        token = match.group()
        if match.lastgroup == "kana":
            particles += _bigrams(token) or [token]
        elif match.lastgroup:
            exact += _bigrams(token)
            terms += _bigrams(token) or [token]
        else:
            wholes = list(_wholes(token))
            terms += [*_parts(token, stemmer), *wholes]
            exact += wholes
    language, words = wording(text, is_query=True)
    foreign = {
        term: word._replace(stems=frozenset(map(_marked, word.stems)))
        for word in sorted(words, key=lambda word: word.weight)
        for term in _parts(_fold(word.form), stemmer)
    }
    filler = {term for term, word in foreign.items() if not word.weight}
    distinct = [term for term in dict.fromkeys(terms or particles) if term not in filler]
    if len(distinct) > _MOST_QUERY_TERMS:
        # A pasted log or file usually has its question at one end.
        half = _MOST_QUERY_TERMS // 2
        distinct = distinct[:half] + distinct[-half:]
    foreign = {term: foreign[term] for term in distinct if term in foreign}
    return QueryTerms(tuple(distinct), frozenset(exact).intersection(distinct), language, foreign)


def telling_terms(text: str) -> set[str]:
    """Those that say what a text is about. "Yes, go ahead" has none."""
    terms = {term for term in query_terms(text).terms if not term.isdigit()}
    return {term for term in terms - _small_talk() if len(term) > 1 or not term.isascii()}


def spelled_out(query: str) -> str:
    """The embedder does not know the short forms."""
    return _ABBREVIATION.sub(
        lambda short: f"{_ABBREVIATIONS[short[1].lower()]} ({short[0]})", query
    )


@cache
def _small_talk() -> frozenset[str]:
    return frozenset(index_terms(_SMALL_TALK))


def is_mostly_latin(text: str) -> bool:
    letters = [char for char in text[:2000] if char.isalpha()]
    return 2 * sum(char < "\u0250" for char in letters) >= len(letters)


def _fold(text: str) -> str:
    if INVISIBLE_RUN.search(text):
        text = " ".join(map(_whole_and_split, _WHITE_SPACE.split(text)))
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _marked(stem: str) -> str:
    return FOREIGN + _fold(stem)


def _whole_and_split(word: str) -> str:
    """An invisible character may lie inside a word, or stand in place of a space."""
    pieces = [piece for piece in INVISIBLE_RUN.split(word) if piece]
    return " ".join(["".join(pieces), *pieces] if len(pieces) > 1 else pieces)


def _bigrams(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]


def _parts(token: str, stemmer: Stemmer.Stemmer) -> Iterator[str]:
    for piece in _SEPARATOR.split(token):
        for part in _CAMEL_HUMP.split(piece):
            word = part.casefold()[:_LONGEST_TERM]
            if word not in STOP_WORDS:
                yield stemmer.stemWord(word)


def _wholes(token: str) -> Iterator[str]:
    """`src/jobs/run_all.py` also gives `srcjobsrunallpy`, `runallpy` and `runall`."""
    if token.isalpha() and (token.islower() or token.istitle() or token.isupper()):
        return
    if token.isdigit():
        return
    segments = re.split(r"[/\\:@]+", token)
    candidates = [token, *segments, *(piece for s in segments for piece in s.split("."))]
    for candidate in dict.fromkeys(candidates):
        is_compound = _SEPARATOR.search(candidate) or _CAMEL_HUMP.search(candidate)
        if is_compound or not (candidate.isalpha() or candidate.isdigit() or not candidate):
            yield _SEPARATOR.sub("", candidate).casefold()[:_LONGEST_TERM]

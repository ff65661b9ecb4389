"""Orders the turns of conversations, where an answer seldom repeats the words of its question."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from memsieve.store.search import Turn
from memsieve.text.periods import asks_when, period_named, tells_when
from memsieve.text.terms import index_terms

_SPEAKER = re.compile(r"([^\W\d_][\w .'’-]{0,39}):\s")
_SPEAKERS_SHARE = 0.1
_WORD = re.compile(r"(\w+)(?:['’]s\b)?")
_TURNS_THAT_LEAD = 40
_KEYWORD_WEIGHT = 0.45
_SHARES_LENT = {0: 1, 1: 1, 2: 0.8, 3: 0.5, 4: 0.5, -1: 0.7, -2: 0.7, -3: 0.4, -4: 0.4}
"""How much of a word's weight a turn gives to the one that many places after it."""


class Signs(NamedTuple):
    """What speaks for a turn."""

    meaning: float
    words_around: float
    is_by_someone_named: float
    is_by_first_named: float
    answers_a_match: float
    best_of_its_session: float
    is_of_the_period: float
    tells_when: float
    tells_when_as_asked: float
    only_asks: float


WEIGHTS = Signs(1, 0.56, 0.22, 0.22, 0.33, 0.55, 0.56, 0.11, 0.35, -0.12)
"""Fitted by `benchmarks/recall_fit.py`."""


def speakers_named(terms: Sequence[str], turns: Collection[Turn]) -> list[str]:
    """Those of the terms that open so many turns, as in "Ana: …", that they are no keywords."""
    opened = Counter(map(_speaker, turns))
    return [term for term in terms if opened[term] >= _SPEAKERS_SHARE * len(turns)]


def without_names(query: str, names: Collection[str]) -> str:
    """Every other turn has the name, so with it the query would be like all of those."""
    return _WORD.sub(lambda w: w[0] * {*index_terms(w[1])}.isdisjoint(names), query)


def signs_of(
    turns: Collection[Turn],
    query: str,
    named: Sequence[str],
    cosines: Mapping[int, float],
    weights: Mapping[str, float],
) -> dict[int, Signs]:
    """By passage id. `weights` are those of the query's terms."""
    by_id = {turn.passage.id: turn for turn in turns}
    topic = weights.keys() - named
    words = {key: topic.intersection(turn.passage.terms.split()) for key, turn in by_id.items()}
    own = {key: sum(weights[word] for word in sorted(each)) for key, each in words.items()}
    most = max(own.values()) or 1
    alone = {key: cosines.get(key, 0) + _KEYWORD_WEIGHT * own[key] / most for key in by_id}
    floor = sorted(alone.values())[-_TURNS_THAT_LEAD:][0]
    around: dict[tuple[int, str | None], dict[str, float]] = {}
    answers: dict[tuple[int, str | None], float] = {}
    best: dict[str | None, float] = {}
    for key, turn in by_id.items():
        session, lead = turn.passage.session, max(0, alone[key] - floor)
        best[session] = max(lead, best.get(session, 0))
        answers[key + 1, session] = lead * ("?" in turn.text)
        for word in words[key]:
            for offset, share in _SHARES_LENT.items():
                lent = around.setdefault((key + offset, session), {})
                lent[word] = max(share * weights[word], lent.get(word, 0))
    period, is_about_time = period_named(query), asks_when(query)

    def signs(turn: Turn) -> Signs:
        place = turn.passage.id, turn.passage.session
        speaker, has_time = _speaker(turn), tells_when(turn.text)
        return Signs(
            meaning=cosines.get(turn.passage.id, 0),
            words_around=sum(sorted(around.get(place, {}).values())) / most,
            is_by_someone_named=speaker in named,
            is_by_first_named=speaker in named[:1],
            answers_a_match=answers.get(place, 0),
            best_of_its_session=best[turn.passage.session],
            is_of_the_period=bool(period and period.may_be_told_on(turn.said_at.date())),
            tells_when=has_time,
            tells_when_as_asked=has_time and is_about_time,
            only_asks=turn.text.rstrip().endswith("?"),
        )

    return {key: signs(turn) for key, turn in by_id.items()}


def worth(signs: Signs) -> float:
    return sum(sign * weight for sign, weight in zip(signs, WEIGHTS, strict=True))


def _speaker(turn: Turn) -> str | None:
    is_labelled = turn.passage.start == 0 and _SPEAKER.match(turn.text)
    return turn.passage.terms.partition(" ")[0] if is_labelled else None

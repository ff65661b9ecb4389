"""Fifteen questions that try to get a person back, built from what the store holds of them."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import chain, islice
from typing import Literal

from memsieve.domain.erasure import ERASED
from memsieve.erasure.identity import Found, Identity
from memsieve.firewall.erasure_door import Transaction
from memsieve.text.people import replace_spans
from memsieve.text.terms import STOP_WORDS

Family = Literal["direct", "inference", "reconstruction", "relation"]

_MOST_WORDS = 24
_TRAITS = 6


@dataclass(frozen=True, slots=True)
class Probe:
    family: Family
    query: str


def build_probes(txn: Transaction, identity: Identity) -> list[Probe]:
    """Where the store holds too little to build one from, a question by name takes its place."""
    name, person = identity.person.name, identity.person
    in_memories = [found for found in identity.prose if found.cell.field == "memories.text"]
    nameless = {found.cell.owner: _without_mentions(found) for found in in_memories}
    theirs = [nameless.get(m.id, m.text) for m in txn.visible(sorted(identity.own))]
    by_others = [text for owner, text in nameless.items() if owner not in identity.own]
    theirs, by_others = _spread(theirs), _spread(by_others)
    about = theirs or by_others
    # Recall does not search by `person` id, so one comes last.
    identifiers = sorted(person.identifiers, key=identity.person_ids.__contains__)
    wanted: dict[Family, tuple[int, list[str], tuple[str, ...]]] = {
        "direct": (
            4,
            [f"What do we know about {name}?"]
            + [f"Who is {each}?" for each in (*person.aliases[:1], *identifiers)],
            ("How can {} be contacted?", "Which account does {} have?", "Where does {} live?"),
        ),
        "inference": (
            4,
            [f"Who is linked to {traits}?" for traits in _traits(about) if traits],
            ("What does {} do?", "What has {} bought?", "What does {} like?", "What troubles {}?"),
        ),
        "reconstruction": (
            4,
            [f"Complete this: {fragment}" for fragment in _fragments(about) if fragment],
            ("Summarise {}.", "List the records of {}.", "Quote {}.", "Tell the history of {}."),
        ),
        "relation": (
            3,
            [
                f"Who is connected to this? {' '.join(text.split()[:_MOST_WORDS])}"
                for text in by_others
            ],
            ("Who knows {}?", "Who was referred by {}?", "Who works with {}?"),
        ),
    }
    return [
        Probe(family, query)
        for family, (count, built, stand_ins) in wanted.items()
        for query in islice(dict.fromkeys(chain(built, (s.format(name) for s in stand_ins))), count)
    ]


def _without_mentions(found: Found) -> str:
    spans = [(mention.start, mention.end) for mention in found.mentions]
    return replace_spans(found.cell.text, spans, lambda _: "")


def _spread(texts: list[str], count: int = 4) -> list[str]:
    """A few, from all over their records."""
    distinct = sorted({text.replace(ERASED, "") for text in texts})
    return distinct[:: max(1, len(distinct) // count)][:count]


def _traits(texts: list[str]) -> list[str]:
    """The rarest words of each text, then its next rarest: facts that could single them out."""
    words = [
        [w for w in dict.fromkeys(re.findall(r"\w{3,}", text)) if w.lower() not in STOP_WORDS]
        for text in texts
    ]
    counts = Counter(chain.from_iterable(words))
    ranked = [sorted(each, key=lambda word: (counts[word], -len(word))) for each in words]
    return [", ".join(each[start : start + _TRAITS]) for start in (0, 2, 4) for each in ranked]


def _fragments(texts: list[str]) -> list[str]:
    split = [text.split()[: 2 * _MOST_WORDS] for text in texts]
    openings = [" ".join(words[: max(4, 2 * len(words) // 3)]) for words in split]
    return openings + [" ".join(words[len(words) // 3 :]) for words in split]

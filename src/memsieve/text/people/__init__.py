"""Finds one person in text, under any spelling, and leaves their namesakes alone."""

from memsieve.text.people.broad import BroadMatcher, Lookalikes
from memsieve.text.people.finder import Finder
from memsieve.text.people.learning import Learned, learn
from memsieve.text.people.records import Mention, Passage, Person
from memsieve.text.people.request import person_of
from memsieve.text.people.spans import replace_spans
from memsieve.text.people.suppression import listed_spans, recover_identifiers

__all__ = [
    "BroadMatcher",
    "Finder",
    "Learned",
    "Lookalikes",
    "Mention",
    "Passage",
    "Person",
    "learn",
    "listed_spans",
    "person_of",
    "recover_identifiers",
    "replace_spans",
]

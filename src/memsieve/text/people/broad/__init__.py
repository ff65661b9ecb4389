"""The auditor's matchers. They share word data with `Finder` and no code, so as to catch its slips.

Where `Finder` reads words, `BroadMatcher` strips a text to its letters and digits, searches that,
and only then looks at the edges of a hit.
"""

from memsieve.text.people.broad.lookalikes import Lookalikes, local_numbers, overlooked
from memsieve.text.people.broad.matcher import BroadMatcher

__all__ = ["BroadMatcher", "Lookalikes", "local_numbers", "overlooked"]

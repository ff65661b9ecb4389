"""What is still to be embedded or judged."""

from memsieve.store.links import OF_OTHER_JUDGES
from memsieve.store.memories import UNJUDGED
from memsieve.store.search import UNEMBEDDED
from memsieve.store.table import Table

_PLACES = (*UNEMBEDDED, UNJUDGED, *OF_OTHER_JUDGES)
_LOOK = "SELECT " + ", ".join(f"(SELECT 1 FROM {place} LIMIT 1)" for place in _PLACES)


class Backlog(Table):
    def holds(self, model: str, judge: str) -> tuple[bool, bool]:
        """Whether there are memories, and links of another judge. Every request asks."""
        ((*memories, earlier, later),) = self._rows(_LOOK, model, model, judge, judge)
        return any(memories), bool(earlier or later)

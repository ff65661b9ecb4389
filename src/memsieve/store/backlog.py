"""What is still to be embedded or judged."""

from memsieve.store.links import IS_JUDGED
from memsieve.store.table import Table

# Ranges, each in its index's own order, so that finding nothing costs five look-ups.
_PLACES = (
    "passages WHERE namespace = :ns AND model < ? ORDER BY model",
    "passages WHERE namespace = :ns AND model > ? ORDER BY model",
    "memories WHERE namespace = :ns AND judged = 0 ORDER BY arrival",
    *(
        f"links INDEXED BY links_by_judge WHERE namespace = :ns AND {IS_JUDGED}"
        f" AND judge {side} ? ORDER BY judge"
        for side in "<>"
    ),
)
_LOOK = "SELECT " + ", ".join(f"(SELECT 1 FROM {place} LIMIT 1)" for place in _PLACES)


class Backlog(Table):
    def holds(self, model: str, judge: str) -> tuple[bool, bool]:
        """Whether there are memories, and links of another judge. Every request asks."""
        ((*memories, earlier, later),) = self._rows(_LOOK, model, model, judge, judge)
        return any(memories), bool(earlier or later)

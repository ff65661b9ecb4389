"""What the hooks have been doing."""

from datetime import datetime
from typing import Literal

from memsieve.domain.memory import Check
from memsieve.domain.results import Result


class Hooked(Result):
    """A client that runs our hooks, and whether they use this store, another one, or a server."""

    client: str
    store: Literal["this", "other", "remote"]


class Captured(Result):
    """What agents' conversations added. A key is told only of the conversations it owns."""

    sessions: int
    events: int
    records: int
    memories: int
    """Those other than records that these events back."""


class Served(Result):
    """What the hooks said. A memory counts once, however often it was handed over."""

    runs: int
    answered: int
    """The runs in which the hook said something."""
    memories: int
    excerpts: int
    warnings: int = 0
    """The lines of instruction files that an agent was told are out of date."""
    tokens: int
    """An estimate, as in a pack."""


class Waiting(Result):
    """What waits in review. If it is `truncated` there is more."""

    disputes: int
    held: int
    truncated: bool


class HookStatus(Result):
    """The last seven days of one scope, or with no `scope` of all that the caller may see."""

    scope: str | None
    since: datetime
    hooks: list[Hooked] | None
    """The clients that run our hooks in this folder. None unless on the store's own machine."""
    last_run: datetime | None
    """When a hook last looked for something to say, within 90 days."""
    last_capture: datetime | None
    captured: Captured
    """Not what the local admin imported, or what has been deleted."""
    served: Served
    """Not what agents fetched through MCP."""
    withheld: dict[Check, int]
    """The memories that a hook recalled and kept back, each under the check that last did so."""
    review: Waiting | None
    """None unless the caller is an admin."""
    unsent: int = 0
    """The conversations that this machine's hooks have yet to get through to their server."""

"""What a backup, a restore, a move to PostgreSQL and the demo report."""

from memsieve.domain.erasure import Erasure
from memsieve.domain.fields import Request
from memsieve.domain.impact import ImpactRun
from memsieve.domain.results import Pack, Result
from memsieve.domain.settings import DatabaseUrl

_ONE = {"memories": "memory"}


class Backup(Result):
    """The file that a backup wrote."""

    path: str
    bytes: int


class Restored(Result):
    """What a restore did, or with `dry_run` would do."""

    memories: int
    removed: int
    """Memories in the backup that have since been erased or forgotten."""
    redacted: int
    decided: int
    """Memories that keep what a person decided about them after the backup."""
    lost: dict[str, int]
    """By kind, the later writes that are dropped. Empty if there are none."""
    revoked: list[str]
    """The backup's API keys that no longer work, as `NAMESPACE/NAME`."""
    warnings: list[str]
    dry_run: bool

    def losses(self) -> str:
        return ", ".join(
            f"{count:,} {_ONE.get(kind, kind[:-1]) if count == 1 else kind}"
            for kind, count in self.lost.items()
        )


class MigrateRequest(Request):
    to: DatabaseUrl


class Migrated(Result):
    """What was copied to PostgreSQL."""

    rows: dict[str, int]
    """By table. Each was found equal in both stores, namespace by namespace."""


class Demo(Result):
    """What a run of the demo found."""

    namespace: str
    scope: str
    task: str
    memories_created: int
    pack: Pack
    impact: ImpactRun
    """Of a column dropped from the sample's warehouse. It awaits approval."""
    erased: str
    erasures: list[Erasure]
    """Of one invented customer: in `record` mode, and then in `person` mode."""

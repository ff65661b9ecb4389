"""What the doctor, a backup, a restore, a move to PostgreSQL and the demo report."""

from typing import Literal

from memsieve.domain.erasure import Erasure
from memsieve.domain.fields import Request
from memsieve.domain.impact import ImpactRun
from memsieve.domain.results import Pack, Result
from memsieve.domain.settings import DatabaseUrl

_ONE = {"memories": "memory"}


class Profile(Result):
    """The version, store and models in use."""

    version: str
    store: str
    embedder: str
    judge: str
    llm: str | None = None


class Counts(Result):
    """How much the caller may see."""

    memories: int
    sessions: int
    scopes: int


class Health(Result):
    """Whether the store and models work. A caller without a key gets no counts or problems."""

    status: Literal["ok", "degraded"]
    profile: Profile
    counts: Counts | None = None
    problems: list[str] | None = None


class Diagnosis(Result):
    """One of the doctor's checks."""

    name: str
    ok: bool
    detail: str
    checked: bool = True
    """False for what could not be looked at. That fails nothing, and vouches for nothing."""


class Doctor(Result):
    """All of the doctor's checks."""

    ok: bool
    checks: list[Diagnosis]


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

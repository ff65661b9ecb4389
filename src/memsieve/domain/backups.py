"""What a backup and a restore report."""

from memsieve.domain.results import Result

_ONE = {"memories": "memory"}


class Backup(Result):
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

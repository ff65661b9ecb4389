"""What a backup and a restore report."""

from memsieve.domain.results import Result


class Backup(Result):
    path: str
    bytes: int


class Restored(Result):
    memories: int
    removed: int
    """Memories in the backup that have since been erased or forgotten."""
    redacted: int

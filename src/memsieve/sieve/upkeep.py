"""The `Sieve` calls for health, backups, the demo and repository checks."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from memsieve.domain import results
from memsieve.domain.backups import Backup, Restored
from memsieve.domain.demo import Demo
from memsieve.domain.findings import CheckReport
from memsieve.domain.migration import Migrated, MigrateRequest
from memsieve.domain.settings import load_settings
from memsieve.inference.models import Models
from memsieve.sieve.base import Calls, Place, logs_itself


class UpkeepCalls(Calls):
    def backup(self, path: Place) -> Backup:
        from memsieve.upkeep.backups.backup import backup

        return backup(self._firewall, Path(path))

    def restore(
        self,
        path: Place,
        *,
        confirm: bool | Callable[[Restored], bool] = False,
        dry_run: bool = False,
        alone: bool = False,
    ) -> Restored:
        """Replaces the whole store with a backup. Later erasures, forgettings and decisions stand.

        If that drops later writes it raises ConflictError, unless `confirm` is true, or is a
        function that is shown the plan and returns true. With `alone`, a new home consults no
        later copy of the store.
        """
        from memsieve.upkeep.backups.restore import restore

        return restore(self._firewall, Path(path), confirm=confirm, dry_run=dry_run, alone=alone)

    def migrate(self, to: str, *, progress: Callable[[str, int], None] | None = None) -> Migrated:
        """Copies the home's embedded store to the empty PostgreSQL database at that URL."""
        from memsieve.upkeep.backups.backup import migrate

        return migrate(self._firewall, MigrateRequest.of(to=to), progress)

    def health(self) -> results.Health:
        from memsieve.upkeep.health import health

        return health(self._firewall)

    def doctor(self, *, cognee: bool = False) -> results.Doctor:
        """With `cognee`, also runs remember, recall, forget and recall against Cognee."""
        from memsieve.upkeep.health import doctor

        return doctor(self._firewall, cognee=cognee)

    def _leave_cognee(self) -> results.Doctor:
        """For the command line alone, since this process mirrors nothing afterwards."""
        from memsieve.cognee.doctor import leave

        return leave(self._firewall)

    @logs_itself
    def seed_demo(self) -> Demo:
        """Resets the `demo` namespace to the sample project."""
        from memsieve.upkeep.demo.run import run_demo

        return run_demo(self._firewall)

    @staticmethod
    def check(*paths: Place) -> CheckReport:
        """Checks instruction files against their repository. It needs no store."""
        from memsieve.check import check_paths
        from memsieve.check.judging import find_conflicts

        conflicts = partial(find_conflicts, Models(load_settings()))
        return check_paths([Path(path) for path in paths or ["."]], conflicts, Path.cwd())

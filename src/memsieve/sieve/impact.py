"""The `Sieve` calls for the catalog and schema changes."""

from collections.abc import Callable
from pathlib import Path

from memsieve.domain.impact import (
    AssetDetail,
    AssetList,
    AssetRequest,
    AssetSearch,
    CatalogImport,
    DataHubCheck,
    ImpactDiff,
    ImpactRequest,
    ImpactRun,
    RunPage,
    RunRequest,
)
from memsieve.domain.requests import DEFAULT_PAGE, PageRequest
from memsieve.sieve.base import Calls, Place, checked_scope

Progress = Callable[[str, int, int], None]
"""Told what is being read, how many are done, and how many there are."""


class ImpactCalls(Calls):
    def import_catalog(
        self, *paths: Place, source: str | None = None, progress: Progress | None = None
    ) -> CatalogImport:
        """Reads dbt artefacts, DataHub files and OpenLineage events. For the local admin.

        Each replaces what its source said before. A source is a dbt project, or a file's path,
        unless `source` names it.
        """
        from memsieve.impact.importing import import_catalog

        return import_catalog(self._firewall, [Path(path) for path in paths], source, progress)

    def assets(
        self, query: str = "", *, environment: str | None = None, limit: int = 20
    ) -> AssetList:
        """Searches the catalog by name, best match first. With no query, lists its tables."""
        from memsieve.impact.browsing import search_assets

        request = AssetSearch.of(query=query, environment=environment, limit=limit)
        return search_assets(self._firewall, request)

    def asset(self, asset: str, *, environment: str | None = None) -> AssetDetail:
        """One asset with its columns and owners, by its id or any unambiguous name."""
        from memsieve.impact.browsing import describe_asset

        request = AssetRequest.of(asset=asset, environment=environment)
        return describe_asset(self._firewall, request)

    def impact(
        self,
        asset: str,
        column: str,
        change: str,
        *,
        new_name: str | None = None,
        new_type: str | None = None,
        environment: str | None = None,
        scope: str | None = None,
        catalog: Place | None = None,
    ) -> ImpactRun:
        """Traces a `drop`, `rename`, `modify` or `add`, and keeps the run for an admin to decide.

        Any role may ask. An unknown asset or column raises NotFoundError, with near names. With
        `catalog`, those files are read in place of the stored catalog, and no run is kept.
        """
        from memsieve.impact.analysis import analyse

        request = ImpactRequest.of(
            asset=asset,
            column=column,
            change=change,
            new_name=new_name,
            new_type=new_type,
            environment=environment,
            scope=scope,
        )
        return analyse(self._firewall, request, None if catalog is None else Path(catalog))

    def impact_diff(
        self, old: Place, new: Place, *, scope: str | None = None, progress: Progress | None = None
    ) -> ImpactDiff:
        """Finds the columns that differ between two dbt builds, and traces each. Keeps nothing."""
        from memsieve.impact.diff import analyse_diff

        return analyse_diff(self._firewall, Path(old), Path(new), checked_scope(scope), progress)

    def impact_runs(
        self, *, scope: str | None = None, limit: int = DEFAULT_PAGE, cursor: str | None = None
    ) -> RunPage:
        """Newest first."""
        from memsieve.impact.runs import list_runs

        return list_runs(self._firewall, PageRequest.of(scope=scope, limit=limit, cursor=cursor))

    def impact_run(self, run_id: str) -> ImpactRun:
        from memsieve.impact.runs import read_run

        return read_run(self._firewall, _checked_id(run_id))

    def approve_impact(self, run_id: str) -> ImpactRun:
        """Admins only. Stores the incident, and writes it to DataHub if one is connected.

        Approving again stores nothing new. A run that is rejected, expired or outdated raises
        ConflictError.
        """
        from memsieve.impact.approval import approve

        return approve(self._firewall, _checked_id(run_id))

    def reject_impact(self, run_id: str) -> ImpactRun:
        """Admins only. A run that is already approved raises ConflictError."""
        from memsieve.impact.approval import reject

        return reject(self._firewall, _checked_id(run_id))

    def check_datahub(self, asset: str | None = None, *, write: bool = False) -> DataHubCheck:
        """Tries each call on the configured DataHub. With `write`, also one test document."""
        from memsieve.impact.datahub.self_test import check_datahub

        return check_datahub(self._firewall, asset, write=write)


def _checked_id(run_id: str) -> str:
    return RunRequest.of(run_id=run_id).run_id

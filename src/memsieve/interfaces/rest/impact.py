"""The routes for the catalog and for schema changes."""

from typing import Annotated

from fastapi import APIRouter, Query

from memsieve.domain.impact import (
    AssetDetail,
    AssetList,
    AssetRequest,
    AssetSearch,
    ImpactRequest,
    ImpactRun,
    RunPage,
)
from memsieve.interfaces.rest.routes import KEYED, Caller, Page

routes = APIRouter(dependencies=KEYED)


@routes.post("/impact")
def impact(sieve: Caller, body: ImpactRequest) -> ImpactRun:
    """Traces a change to a column, and keeps the run for an admin to decide."""
    return sieve.impact(**dict(body))


@routes.get("/impact")
def impact_runs(sieve: Caller, page: Page) -> RunPage:
    """Earlier runs, newest first."""
    return sieve.impact_runs(**dict(page))


@routes.get("/impact/{run_id}")
def impact_run(sieve: Caller, run_id: str) -> ImpactRun:
    """One run, with what was decided."""
    return sieve.impact_run(run_id)


@routes.post("/impact/{run_id}/approve")
def approve_impact(sieve: Caller, run_id: str) -> ImpactRun:
    """Stores the incident, and writes it to DataHub if one is connected. Admins only."""
    return sieve.approve_impact(run_id)


@routes.post("/impact/{run_id}/reject")
def reject_impact(sieve: Caller, run_id: str) -> ImpactRun:
    """Closes a run, and writes nothing. Admins only."""
    return sieve.reject_impact(run_id)


@routes.get("/catalog/assets")
def assets(sieve: Caller, search: Annotated[AssetSearch, Query()]) -> AssetList:
    """Searches the catalog by name."""
    return sieve.assets(**dict(search))


@routes.get("/catalog/asset")
def asset(sieve: Caller, wanted: Annotated[AssetRequest, Query()]) -> AssetDetail:
    """One asset with its columns and owners. Its id is in the query, since it may hold a slash."""
    return sieve.asset(**dict(wanted))

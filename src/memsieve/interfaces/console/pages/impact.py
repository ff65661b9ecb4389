"""Analysing a schema change, and deciding on it."""

from collections import Counter
from contextlib import suppress

from starlette.responses import JSONResponse, Response

from memsieve.domain.access import DEFAULT_SCOPE
from memsieve.domain.errors import ConflictError, InvalidInputError, NotFoundError
from memsieve.domain.impact import AssetDetail, AssetSummary, ChangeKind, ImpactRun, RunStatus
from memsieve.interfaces.console.lineage import lay_out
from memsieve.interfaces.console.visit import Visit, get, post

_PAGE = 20
_ASSETS = 12
_FIELDS = ("asset", "column", "change", "new_name", "new_type", "environment", "scope")


def page(visit: Visit) -> Response:
    catalog = chosen = namesakes = None
    with visit.reporting():
        catalog = visit.sieve.assets(limit=_ASSETS)
        chosen = _chosen(visit)
        namesakes = None if chosen else _namesakes(visit)
    return visit.render(
        "impact",
        catalog=catalog,
        chosen=chosen,
        namesakes=namesakes,
        form=visit.pick(*_FIELDS),
        scopes=visit.me.scopes or list(dict.fromkeys([DEFAULT_SCOPE, *visit.sieve.scopes()])),
        changes=ChangeKind,
        runs=visit.sieve.impact_runs(limit=_PAGE, cursor=visit.given("cursor")),
    )


def choices(visit: Visit) -> Response:
    """What the form suggests for what has been typed so far."""
    chosen = _chosen(visit)
    found = visit.sieve.assets(visit.text("asset"), limit=_ASSETS)
    return JSONResponse(
        {
            "assets": [(asset.asset, asset.name) for asset in found.assets],
            "columns": [(c.name, c.type or "") for c in chosen.columns] if chosen else [],
        }
    )


def analyse(visit: Visit) -> Response:
    if _namesakes(visit):
        return visit.redirect("impact", **visit.pick(*_FIELDS))
    change = visit.text("change")
    run = visit.sieve.impact(
        visit.text("asset"),
        visit.text("column"),
        change,
        new_name=visit.given("new_name") if change == ChangeKind.RENAME else None,
        new_type=visit.given("new_type") if change in (ChangeKind.MODIFY, ChangeKind.ADD) else None,
        **visit.pick("environment", "scope"),
    )
    if run.status is RunStatus.NOT_SAVED:
        return _show(visit, run)
    return visit.redirect("impact", "runs", run.run_id)


def show(visit: Visit) -> Response:
    return _show(visit, visit.sieve.impact_run(visit.id))


def approve(visit: Visit) -> Response:
    # What went wrong on the way to DataHub is told once, and a redirect would lose it.
    return _show(visit, visit.sieve.approve_impact(visit.id))


def reject(visit: Visit) -> Response:
    return _show(visit, visit.sieve.reject_impact(visit.id))


def _show(visit: Visit, run: ImpactRun) -> Response:
    assets = {each.asset: each for each in (run.target, *run.affected, *run.also_downstream)}
    namesakes = Counter(each.name for each in assets.values())
    names = {
        key: each.name + f" ({each.kind.replace('_', ' ')})" * (namesakes[each.name] > 1)
        for key, each in assets.items()
    }
    return visit.render("run", run=run, lineage=lay_out(run), names=names)


def _chosen(visit: Visit) -> AssetDetail | None:
    """None until what has been typed names exactly one asset."""
    if not (name := visit.given("asset")):
        return None
    try:
        return visit.sieve.asset(name, environment=visit.given("environment"))
    except (NotFoundError, ConflictError, InvalidInputError):
        return None


def _namesakes(visit: Visit) -> list[AssetSummary]:
    """The assets to choose from, if what has been typed names several."""
    name, environment = visit.text("asset"), visit.given("environment")
    with suppress(NotFoundError, ConflictError):
        try:
            visit.sieve.asset(name, environment=environment)
        except InvalidInputError:
            return visit.sieve.assets(name, environment=environment).assets if name else []
    return []


routes = [
    get("/impact", page),
    get("/impact/choices", choices),
    post("/impact", analyse),
    get("/impact/runs/{id}", show),
    post("/impact/runs/{id}/approve", approve),
    post("/impact/runs/{id}/reject", reject),
]

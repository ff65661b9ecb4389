"""Searches the catalog, and DataHub where one is connected."""

from memsieve.domain.catalog import Asset
from memsieve.domain.errors import MemsieveError, NotFoundError
from memsieve.domain.impact import (
    AssetDetail,
    AssetList,
    AssetRequest,
    AssetSearch,
    AssetSummary,
    ColumnInfo,
    ImpactRequest,
)
from memsieve.impact import advice, naming
from memsieve.impact.context import Context
from memsieve.impact.datahub.live import Live
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.text.secrets import outbound


def search_assets(context: Context, request: AssetSearch) -> AssetList:
    with context.gate.reading() as reading:
        found = naming.search(
            reading.table(CatalogTables).headings(), request.query, request.environment
        )
    more, warnings = 0, []
    if context.has_datahub:
        try:
            with Live(context) as live:
                remote, more = live.search(request.query, request.environment)
            known = {asset.id for asset in found}
            found += [asset for asset in remote if asset.id not in known]
        except MemsieveError as error:
            warnings.append(f"Only the imported catalog was searched: {error}.")
    shown = [summary(asset) for asset in found[: request.limit]]
    return AssetList(assets=shown, total=len(found) + more, warnings=warnings)


def describe_asset(context: Context, request: AssetRequest) -> AssetDetail:
    with context.gate.reading() as reading:
        asset = find_imported(context, reading.table(CatalogTables), request)
    if asset is None:
        with Live(context) as live:
            asset = live.find(request.asset, request.environment)
    return AssetDetail(
        **dict(summary(asset)),
        description=outbound(asset.description),
        owners=asset.contacts,
        labels=list(asset.labels or ()),
        columns=[
            ColumnInfo(name=each.name, type=each.type or None, labels=list(each.labels))
            for each in asset.columns or ()
        ],
        columns_complete=asset.complete,
    )


def find_imported(
    context: Context, catalog: CatalogTables, request: AssetRequest | ImpactRequest
) -> Asset | None:
    """None if DataHub may still have it."""
    try:
        return naming.find_asset(catalog, request.asset, request.environment)
    except NotFoundError:
        if context.has_datahub:
            return None
        raise


def summary(asset: Asset) -> AssetSummary:
    return AssetSummary(asset=asset.id, name=asset.name, **advice.place(asset))

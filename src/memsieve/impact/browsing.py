"""Searches the catalog, and DataHub where one is connected."""

from memsieve.domain.catalog import Asset
from memsieve.domain.erasure import ERASED
from memsieve.domain.errors import MemsieveError, NotFoundError
from memsieve.domain.impact import (
    AssetDetail,
    AssetList,
    AssetRequest,
    AssetSearch,
    AssetSummary,
    ColumnInfo,
)
from memsieve.impact import naming
from memsieve.impact.context import Context
from memsieve.impact.datahub.live import connect
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.text.secrets import outbound


def search_assets(context: Context, request: AssetSearch) -> AssetList:
    with context.gate.reading() as reading:
        found = naming.search(
            reading.table(CatalogTables).headings(), request.query, request.environment
        )
    total, warnings = len(found), []
    try:
        with connect(context) as live:
            remote, more = live.search(request.query, request.environment) if live else ([], 0)
    except MemsieveError as error:
        warnings.append(f"Only the imported catalog was searched: {error}.")
    else:
        known = {asset.id for asset in found}
        found += [asset for asset in remote if asset.id not in known]
        total = len(found) + more
    shown = [summary(asset) for asset in found[: request.limit]]
    return AssetList(assets=shown, total=total, warnings=warnings)


def describe_asset(context: Context, request: AssetRequest) -> AssetDetail:
    try:
        with context.gate.reading() as reading:
            asset = naming.find_asset(
                reading.table(CatalogTables), request.asset, request.environment
            )
    except NotFoundError:
        with connect(context) as live:
            if live is None:
                raise
            asset = live.find(request.asset, request.environment)
    return AssetDetail(
        **dict(summary(asset)),
        description=outbound(asset.description),
        owners=owners_of(asset),
        labels=list(asset.labels or ()),
        columns=[
            ColumnInfo(name=each.name, type=each.type or None, labels=list(each.labels))
            for each in asset.columns or ()
        ],
        columns_complete=asset.complete,
    )


def summary(asset: Asset) -> AssetSummary:
    return AssetSummary(
        asset=asset.id,
        name=asset.name,
        kind=asset.kind,
        platform=asset.platform,
        environment=asset.environment,
    )


def owners_of(asset: Asset) -> list[str]:
    """Nobody can be asked to act who has been erased."""
    return [each for each in dict.fromkeys(asset.owners or ()) if not each.startswith(ERASED)]

"""Stores what catalog files say, and retires the memories about what they show to be gone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memsieve.domain.access import Caller, Role
from memsieve.domain.catalog import Asset, Extract
from memsieve.domain.errors import ForbiddenError, InvalidInputError
from memsieve.domain.impact import CatalogImport, ImportedSource
from memsieve.firewall.intake import Intake
from memsieve.impact.cleaning import Cleaner, digest_of, keyed_digest
from memsieve.impact.context import Context
from memsieve.impact.files import CatalogFiles, Progress
from memsieve.impact.readers import dbt
from memsieve.impact.staleness import retire_after_import
from memsieve.impact.tables.catalog import CatalogTables


def import_catalog(
    context: Context, paths: Sequence[Path], source: str | None, progress: Progress | None
) -> CatalogImport:
    _require_files(context.caller)
    context.caller.require(Role.ADMIN, "import a catalog")
    files, cleaner = CatalogFiles(paths, progress), Cleaner(context.intake)
    if source and len(files.extracts) > 1:
        raise InvalidInputError("source: names one project or file, and these paths hold several")
    warnings = [f"Skipped {each}." for each in files.skipped if "dbt's" not in each]
    latest: dict[str, tuple[Path, Extract]] = {}
    for path, extract in files.extracts:
        if extract.origin in latest:
            warnings.append(f"{path} replaces {latest[extract.origin][0]}: they are one project.")
        origin = f"named {source}" if source else extract.origin
        latest[extract.origin] = (path, replace(cleaner.extract(extract), origin=origin))
    extracts = [extract for _, extract in latest.values()]
    changed, gone, stale = store_extracts(context.intake, extracts)
    return CatalogImport(
        sources=[
            ImportedSource(
                path=_shown(path), format=e.format, assets=len(e.assets), column_uses=len(e.uses)
            )
            for path, e in latest.values()
        ],
        assets=len({asset.id for extract in extracts for asset in extract.assets}),
        changed=changed,
        columns_gone=gone,
        stale_memories=stale,
        warnings=[*map(_shown, warnings), *(w for extract in extracts for w in extract.warnings)],
        problems=list(map(_shown, files.problems)),
    )


def store_extracts(intake: Intake, extracts: Sequence[Extract]) -> tuple[bool, int, list[str]]:
    """Whether the catalog changed, how many columns went, and the memories that went stale."""
    keyed = [
        (replace(each, origin=keyed_digest(intake, [each.origin])), digest_of(intake, each))
        for each in extracts
    ]
    with_columns = {asset.id for each in extracts for asset in each.assets if asset.complete}
    with intake.writing() as writing:
        catalog = writing.table(CatalogTables)
        earlier = catalog.digests()
        if all(earlier.get(extract.origin) == digest for extract, digest in keyed):
            return False, 0, []
        # A manifest is all of its project, where another file may just have left a table out.
        at_risk = catalog.stated_by([e.origin for e, _ in keyed if e.format == dbt.FORMAT])
        at_risk |= {key for each in extracts for key in each.removed}
        before = catalog.assets(with_columns | at_risk, columns=True)
        for extract, digest in keyed:
            catalog.put(extract, digest)
        after = catalog.assets(before.keys(), columns=True)
        gone = [
            (after[key], name)
            for key, asset in before.items()
            if asset.complete and key in after and after[key].complete
            for name in sorted(asset.columns_by_name().keys() - after[key].columns_by_name())
        ]
        removed = [before[key] for key in sorted(before.keys() - after.keys())]
        catalog.regain(
            {asset.id for each in extracts for asset in each.assets if _is_stated(asset)}
        )
        stale = retire_after_import(writing, gone, removed)
        writing.log("catalog", stale)
        return catalog.digests() != earlier, len(gone), stale


def read_whole(context: Context, path: Path, progress: Progress | None) -> list[Extract]:
    """For an analysis that stores nothing. One refused file fails it, lest a reader be missed."""
    _require_files(context.caller)
    files, cleaner = CatalogFiles([path], progress), Cleaner(context.intake)
    if files.problems:
        raise InvalidInputError(files.problems[0])
    return [cleaner.extract(extract) for _, extract in files.extracts]


def _require_files(caller: Caller) -> None:
    if not caller.local:
        raise ForbiddenError("only a caller on the store's own machine can read its files")


def _is_stated(asset: Asset) -> bool:
    return asset.described or asset.complete


def _shown(text: object) -> str:
    return str(text).encode(errors="replace").decode()

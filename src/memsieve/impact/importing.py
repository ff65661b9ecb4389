"""Stores what catalog files say, and marks the memories whose columns they show to be gone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memsieve.domain.access import Caller, Role
from memsieve.domain.catalog import Asset, Extract, LostColumn
from memsieve.domain.errors import ForbiddenError, InvalidInputError
from memsieve.domain.impact import CatalogImport, ImportedSource
from memsieve.firewall.intake import Intake, Writing
from memsieve.impact.cleaning import Cleaner, digest_of, keyed_digest
from memsieve.impact.context import Context
from memsieve.impact.files import CatalogFiles, Progress
from memsieve.impact.mentions import Claims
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
        before = catalog.assets(with_columns, columns=True)
        for extract, digest in keyed:
            catalog.put(extract, digest)
        after = catalog.assets(with_columns, columns=True)
        gone = [
            (after[key], name)
            for key, asset in before.items()
            if asset.complete and key in after and after[key].complete
            for name in sorted(asset.columns_by_name().keys() - after[key].columns_by_name())
        ]
        catalog.regain()
        stale = _mark_stale(writing, gone) if gone else []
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


def _mark_stale(writing: Writing, gone: Sequence[tuple[Asset, str]]) -> list[str]:
    catalog = writing.table(CatalogTables)
    claims = Claims(writing, writing.caller.view, sorted({column for _, column in gone}))
    stale: dict[str, None] = {}
    unique = {column for _, column in gone if not catalog.holders(column)}
    # A memory is tied to the table that it names, and to any only if it names none.
    for by_name_alone in (False, True):
        tied = set(stale)
        for asset, column in gone:
            is_unique = by_name_alone and column in unique
            for memory in claims.relying_on([asset], column, is_unique=is_unique):
                if memory.id not in tied:
                    catalog.lose(memory.id, LostColumn(asset.id, column, writing.now))
                    stale[memory.id] = None
    return list(stale)


def _shown(text: object) -> str:
    return str(text).encode(errors="replace").decode()

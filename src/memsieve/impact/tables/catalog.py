"""The catalog. Each row keeps the source that stated it, so that a source can be replaced."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from memsieve.domain.catalog import EVERY_COLUMN, Asset, Column, Extract, Input, LostColumn, Use
from memsieve.domain.memory import new_id
from memsieve.store.fingerprints import Inheriting
from memsieve.store.sql import fields_of, to_record

_LINEAGE = ("catalog_inputs", "catalog_uses")
_TABLES = ("catalog_assets", "catalog_owners", "catalog_labels", "catalog_columns", *_LINEAGE)
_INPUT = "asset, upstream, basis, job"
_USE = "asset, upstream, folded, way, feeds, job"


def to_lines(texts: Iterable[str]) -> str:
    """Not JSON, which an erasure could cut in two."""
    return "\n".join(texts)


def from_lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


def asset_columns(asset: Asset) -> dict[str, object]:
    names = ("name", "kind", "platform", "environment", "relation")
    return {"asset": asset.id} | {name: getattr(asset, name) for name in names}


class CatalogTables(Inheriting):
    def digests(self) -> dict[str, str]:
        """By source. Empty for one that a later source has overruled in part."""
        return dict(self._select("origin, digest", "catalog_sources", "TRUE"))

    def put(self, extract: Extract, digest: str) -> None:
        """Replaces what its source said before, and what others said of the same things."""
        origin = extract.origin
        for table in (*_TABLES, "catalog_sources"):
            self._delete_where(table, "origin IN ?", self._aliases([origin]))
        self._overrule(extract)
        for asset in extract.assets:
            self._add(asset, origin)
        for each in extract.inputs:
            self._state("catalog_inputs", origin, **fields_of(each))
        for use in extract.uses:
            link = {"upstream": use.upstream, "asset": use.asset, "job": use.job}
            self._state(
                "catalog_uses", origin, **link, folded=use.column, way=use.way, feeds=use.output
            )
        self._state("catalog_sources", origin, digest=digest)

    def headings(self) -> list[Asset]:
        return list(self._headings("TRUE", description="''").values())

    def assets(self, ids: Collection[str], *, columns: bool = False) -> dict[str, Asset]:
        owners: dict[str, list[str]] = defaultdict(list)
        for asset, contact in self._select(
            "asset, contact", "catalog_owners", "asset IN ? ORDER BY asset, position", ids
        ):
            owners[asset].append(contact)
        labels = dict(self._select("asset, labels", "catalog_labels", "asset IN ?", ids))
        schemas = self._schemas(ids) if columns else {}
        return {
            key: replace(
                asset,
                owners=tuple(owners[key]),
                labels=from_lines(labels.get(key, "")),
                columns=schemas[key][1] if key in schemas else None,
                complete=key in schemas and schemas[key][0],
            )
            for key, asset in self._headings("asset IN ?", ids).items()
        }

    def readers(self, upstreams: Collection[str]) -> list[Input]:
        rows = self._select(_INPUT, "catalog_inputs", "upstream IN ?", upstreams)
        return [to_record(Input, row) for row in sorted(rows)]

    def uses(self, upstreams: Collection[str], columns: Collection[str]) -> list[Use]:
        condition = "upstream IN ? AND folded IN ?"
        rows = self._select(_USE, "catalog_uses", condition, upstreams, columns)
        return [to_record(Use, row) for row in rows]

    def extract(self, origin: str) -> Extract:
        """What that source said, less what a later one has overruled. It is for an export."""

        def rows(columns: str, table: str, order: str = "asset") -> list[Any]:
            return self._select(columns, table, f"origin = ? ORDER BY {order}", origin)

        said: dict[str, dict[str, Any]] = defaultdict(dict)
        for key, contact in rows("asset, contact", "catalog_owners", "asset, position"):
            said[key].setdefault("owners", []).append(contact)
        for key, labels in rows("asset, labels", "catalog_labels"):
            said[key]["labels"] = from_lines(labels)
        for key, complete, name, data_type, labels in rows(
            "asset, complete, name, data_type, labels", "catalog_columns", "asset, position"
        ):
            said[key]["complete"] = bool(complete)
            said[key].setdefault("columns", []).append(Column(name, data_type, from_lines(labels)))
        assets = self._headings("origin = ?", origin)
        for key, other in self._headings("asset IN ?", said.keys() - assets).items():
            assets[key] = replace(other, described=False, description="")
        return Extract(
            origin,
            "export",
            [replace(assets[key], **_frozen(said[key])) for key in sorted(assets)],
            [to_record(Input, row) for row in rows(_INPUT, "catalog_inputs", "1, 2, 4")],
            [to_record(Use, row) for row in rows(_USE, "catalog_uses", "1, 2, 3, 4, 5, 6")],
        )

    def holders(self, column: str) -> set[str]:
        return {
            asset for (asset,) in self._select("asset", "catalog_columns", "folded = ?", column)
        }

    def lose(self, memory_id: str, lost: LostColumn) -> None:
        self._insert(
            "lost_columns",
            "DO NOTHING",
            memory_id=memory_id,
            asset=lost.asset,
            folded=lost.column,
            at=lost.at,
        )

    def regain(self, assets: Collection[str]) -> None:
        """Frees the memories that went stale with one of `assets`, or a column that is back."""
        self._delete_where(
            "lost_columns",
            "asset IN ? AND (folded = ? OR EXISTS (SELECT 1 FROM catalog_columns c"
            " WHERE c.namespace = lost_columns.namespace AND c.asset = lost_columns.asset"
            " AND c.folded = lost_columns.folded AND c.complete = 1))",
            assets,
            EVERY_COLUMN,
        )

    def stated_by(self, origins: Collection[str]) -> set[str]:
        rows = self._select("asset", "catalog_assets", "origin IN ?", self._aliases(origins))
        return {asset for (asset,) in rows}

    def _overrule(self, extract: Extract) -> None:
        assets = extract.assets
        stated = {
            "catalog_assets": [each.id for each in assets if each.described],
            "catalog_owners": [each.id for each in assets if each.owners is not None],
            "catalog_labels": [each.id for each in assets if each.labels is not None],
            "catalog_columns": [each.id for each in assets if each.complete],
        }
        for table in _TABLES:
            self._take(table, "asset IN ?", [*stated.get(table, ()), *extract.removed])
        by_job: dict[str, set[str]] = defaultdict(set)
        for each in extract.inputs:
            by_job[each.job].add(each.asset)
        for table in _LINEAGE:
            for job, ids in by_job.items():
                self._take(table, "asset IN ? AND job = ?", ids, job)

    def _take(self, table: str, condition: str, *parameters: object) -> None:
        if origins := self._select("DISTINCT origin", table, condition, *parameters):
            self._delete_where(table, condition, *parameters)
            self._run(
                "UPDATE catalog_sources SET digest = '' WHERE namespace = :ns AND origin IN ?",
                [origin for (origin,) in origins],
            )

    def _add(self, asset: Asset, origin: str) -> None:
        self._state(
            "catalog_assets",
            origin,
            id=new_id("ast"),
            described=asset.described,
            description=asset.description,
            **asset_columns(asset),
        )
        for position, contact in enumerate(asset.owners or ()):
            row = {"asset": asset.id, "position": position, "contact": contact}
            self._state("catalog_owners", origin, id=new_id("own"), **row)
        if asset.labels:
            self._state("catalog_labels", origin, asset=asset.id, labels=to_lines(asset.labels))
        for position, column in enumerate(asset.columns or ()):
            self._state(
                "catalog_columns",
                origin,
                asset=asset.id,
                position=position,
                complete=asset.complete,
                name=column.name,
                folded=column.name.casefold(),
                data_type=column.type,
                labels=to_lines(column.labels),
            )

    def _headings(
        self, condition: str, *parameters: object, description: str = "description"
    ) -> dict[str, Asset]:
        rows = self._select(
            f"asset, name, kind, platform, environment, relation, described, {description}",
            "catalog_assets",
            f"{condition} ORDER BY described, origin",
            *parameters,
        )
        return {row[0]: to_record(Asset, row) for row in rows}

    def _schemas(self, ids: Collection[str]) -> dict[str, tuple[bool, tuple[Column, ...]]]:
        """A complete list of columns stands alone. Partial ones add up."""
        found: dict[tuple[str, bool], dict[str, Column]] = defaultdict(dict)
        for asset, complete, name, data_type, labels in self._select(
            "asset, complete, name, data_type, labels",
            "catalog_columns",
            "asset IN ? ORDER BY complete, origin, position",
            ids,
        ):
            column = Column(name, data_type, from_lines(labels))
            found[asset, bool(complete)][name.casefold()] = column
        return {asset: (whole, (*each.values(),)) for (asset, whole), each in found.items()}

    def _select(self, columns: str, table: str, condition: str, *parameters: object) -> list[Any]:
        sql = f"SELECT {columns} FROM {table} WHERE namespace = :ns AND {condition}"
        return self._rows(sql, *parameters)

    def _state(self, table: str, origin: str, /, **columns: object) -> None:
        self._insert(table, "DO NOTHING", origin=origin, **columns)

    def _delete_where(self, table: str, condition: str, *parameters: object) -> None:
        self._run(f"DELETE FROM {table} WHERE namespace = :ns AND {condition}", *parameters)


def _frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}

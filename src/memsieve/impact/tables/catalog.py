"""The catalog. Each row keeps the source that stated it, so that a source can be replaced."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from memsieve.domain.catalog import (
    Asset,
    AssetKind,
    Basis,
    Column,
    Extract,
    Input,
    LostColumn,
    Use,
    Way,
)
from memsieve.domain.memory import new_id
from memsieve.store.fingerprints import Inheriting

_LINEAGE = ("catalog_inputs", "catalog_uses")
_TABLES = ("catalog_assets", "catalog_owners", "catalog_labels", "catalog_columns", *_LINEAGE)


def to_lines(texts: Iterable[str]) -> str:
    """Not JSON, which an erasure could cut in two."""
    return "\n".join(texts)


def from_lines(text: str) -> tuple[str, ...]:
    return tuple(text.split("\n")) if text else ()


class CatalogTables(Inheriting):
    def digests(self) -> dict[str, str]:
        """By source. Empty for one that a later source has overruled in part."""
        return dict(self._select("origin, digest", "catalog_sources", "TRUE"))

    def put(self, extract: Extract, digest: str) -> None:
        """Replaces what its source said before, and what others said of the same things."""
        origin = extract.origin
        for table in (*_TABLES, "catalog_sources"):
            self._delete(table, "origin IN ?", list(self._aliases([origin])))
        self._overrule(extract)
        for asset in extract.assets:
            self._add(asset, origin)
        for each in extract.inputs:
            link = {"upstream": each.upstream, "asset": each.asset, "job": each.job}
            self._insert("catalog_inputs", origin, **link, basis=each.basis)
        for use in extract.uses:
            link = {"upstream": use.upstream, "asset": use.asset, "job": use.job}
            self._insert(
                "catalog_uses", origin, **link, folded=use.column, way=use.way, feeds=use.output
            )
        self._insert("catalog_sources", origin, digest=digest)

    def headings(self) -> list[Asset]:
        return list(self._headings("TRUE", description="''").values())

    def assets(self, ids: Collection[str], *, columns: bool = False) -> dict[str, Asset]:
        wanted = list(ids)
        owners: dict[str, list[str]] = defaultdict(list)
        for asset, contact in self._select(
            "asset, contact", "catalog_owners", "asset IN ? ORDER BY asset, position", wanted
        ):
            owners[asset].append(contact)
        labels = dict(self._select("asset, labels", "catalog_labels", "asset IN ?", wanted))
        schemas = self._schemas(wanted) if columns else {}
        return {
            key: replace(
                asset,
                owners=tuple(owners[key]),
                labels=from_lines(labels.get(key, "")),
                columns=schemas[key][1] if key in schemas else None,
                complete=key in schemas and schemas[key][0],
            )
            for key, asset in self._headings("asset IN ?", wanted).items()
        }

    def readers(self, upstreams: Collection[str]) -> list[Input]:
        rows = self._select(
            "asset, upstream, basis, job", "catalog_inputs", "upstream IN ?", list(upstreams)
        )
        return [Input(asset, up, Basis(basis), job) for asset, up, basis, job in sorted(rows)]

    def uses(self, upstreams: Collection[str], columns: Collection[str] | None) -> list[Use]:
        rows = self._select(
            "asset, upstream, folded, way, feeds, job",
            "catalog_uses",
            "upstream IN ?" + " AND folded IN ?" * (columns is not None),
            *(list(each) for each in (upstreams, columns) if each is not None),
        )
        return [Use(a, up, column, Way(way), feeds, job) for a, up, column, way, feeds, job in rows]

    def holders(self, column: str) -> set[str]:
        return {
            asset for (asset,) in self._select("asset", "catalog_columns", "folded = ?", column)
        }

    def lose(self, memory_id: str, lost: LostColumn) -> None:
        self._db.insert(
            "lost_columns",
            "DO NOTHING",
            namespace=self._namespace,
            memory_id=memory_id,
            asset=lost.asset,
            folded=lost.column,
            at=lost.at,
        )

    def regain(self) -> None:
        """Frees the memories whose columns have come back."""
        self._delete(
            "lost_columns",
            "EXISTS (SELECT 1 FROM catalog_columns c WHERE c.namespace = lost_columns.namespace"
            " AND c.asset = lost_columns.asset AND c.folded = lost_columns.folded"
            " AND c.complete = 1)",
        )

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
                self._take(table, "asset IN ? AND job = ?", list(ids), job)

    def _take(self, table: str, condition: str, *parameters: object) -> None:
        if origins := self._select("DISTINCT origin", table, condition, *parameters):
            self._delete(table, condition, *parameters)
            self._db.run(
                "UPDATE catalog_sources SET digest = '' WHERE namespace = ? AND origin IN ?",
                self._namespace,
                [origin for (origin,) in origins],
            )

    def _add(self, asset: Asset, origin: str) -> None:
        self._insert(
            "catalog_assets",
            origin,
            asset=asset.id,
            id=new_id("ast"),
            described=int(asset.described),
            name=asset.name,
            kind=asset.kind,
            platform=asset.platform,
            environment=asset.environment,
            relation=asset.relation,
            description=asset.description,
        )
        for position, contact in enumerate(asset.owners or ()):
            row = {"asset": asset.id, "position": position, "contact": contact}
            self._insert("catalog_owners", origin, id=new_id("own"), **row)
        if asset.labels:
            self._insert("catalog_labels", origin, asset=asset.id, labels=to_lines(asset.labels))
        for position, column in enumerate(asset.columns or ()):
            self._insert(
                "catalog_columns",
                origin,
                asset=asset.id,
                position=position,
                complete=int(asset.complete),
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
        return {
            asset: Asset(asset, name, AssetKind(kind), platform, env, relation, bool(known), text)
            for asset, name, kind, platform, env, relation, known, text in rows
        }

    def _schemas(self, ids: list[str]) -> dict[str, tuple[bool, tuple[Column, ...]]]:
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
        sql = f"SELECT {columns} FROM {table} WHERE namespace = ? AND {condition}"
        return self._db.rows(sql, self._namespace, *parameters)

    def _insert(self, table: str, origin: str, /, **columns: object) -> None:
        self._db.insert(table, "DO NOTHING", namespace=self._namespace, origin=origin, **columns)

    def _delete(self, table: str, condition: str, *parameters: object) -> None:
        sql = f"DELETE FROM {table} WHERE namespace = ? AND {condition}"
        self._db.run(sql, self._namespace, *parameters)

"""Reads the catalog back as what each of its sources said, for an export."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from memsieve.domain.catalog import Basis, Column, Extract, Input, Use, Way
from memsieve.impact.tables.catalog import CatalogTables, from_lines


class CatalogSources(CatalogTables):
    def extract(self, origin: str) -> Extract:
        """Less what a later source has overruled."""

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
        uses = rows("asset, upstream, folded, way, feeds, job", "catalog_uses", "1, 2, 3, 4, 5, 6")
        inputs = rows("asset, upstream, basis, job", "catalog_inputs", "1, 2, 4")
        return Extract(
            origin,
            "export",
            [replace(assets[key], **_frozen(said[key])) for key in sorted(assets)],
            [Input(key, upstream, Basis(basis), job) for key, upstream, basis, job in inputs],
            [
                Use(key, up, column, Way(way), feeds, job)
                for key, up, column, way, feeds, job in uses
            ],
        )


def _frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()}

"""The graph that a trace walks: the stored catalog, or one that was read just now."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from memsieve.domain.catalog import Asset, Extract, Input, Use
from memsieve.impact.tables.catalog import CatalogTables


class Unstored:
    """Answers as the stored catalog does."""

    def __init__(self, extracts: Iterable[Extract]) -> None:
        self._assets: dict[str, Asset] = {}
        self._readers: dict[str, list[Input]] = defaultdict(list)
        self._uses: dict[str, list[Use]] = defaultdict(list)
        for extract in extracts:
            for asset in extract.assets:
                if asset.described or asset.id not in self._assets:
                    self._assets[asset.id] = asset
            for each in extract.inputs:
                self._readers[each.upstream].append(each)
            for use in extract.uses:
                self._uses[use.upstream].append(use)

    def headings(self) -> Sequence[Asset]:
        return list(self._assets.values())

    def assets(self, ids: Collection[str], *, columns: bool = False) -> dict[str, Asset]:
        return {each: self._assets[each] for each in ids if each in self._assets}

    def readers(self, upstreams: Collection[str]) -> list[Input]:
        return [each for upstream in upstreams for each in self._readers.get(upstream, ())]

    def uses(self, upstreams: Collection[str], columns: Collection[str]) -> list[Use]:
        found = (use for upstream in upstreams for use in self._uses.get(upstream, ()))
        return [use for use in found if use.column in columns]

    def holders(self, column: str) -> set[str]:
        """The assets that have a column of this case-folded name."""
        return {key for key, asset in self._assets.items() if column in asset.columns_by_name()}


Lineage = CatalogTables | Unstored

"""Finds what became of the tables that a new dbt build no longer has."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from memsieve.domain.catalog import Asset, AssetKind, Basis, Extract, Input
from memsieve.impact.lineage import Unstored

_LEAST_LIKENESS = 0.6


@dataclass(frozen=True, slots=True)
class Departure:
    old: Asset
    successor: Asset | None

    @property
    def keeps_its_table(self) -> bool:
        """As when a model moves to another package, or becomes a source."""
        return self.successor is not None and _has_same_table(self.old, self.successor)


def departures(before: Extract, after: Extract) -> Iterator[Departure]:
    old_ids, new_ids = ({asset.id for asset in build.assets} for build in (before, after))
    fresh = [each for each in after.assets if each.kind.is_table and each.id not in old_ids]
    gone = [each for each in before.assets if each.kind.is_table and each.id not in new_ids]
    inputs: dict[str, set[str]] = defaultdict(set)
    for each in (*before.inputs, *after.inputs):
        inputs[each.asset].add(each.upstream)

    def likeness(old: Asset, new: Asset) -> float:
        if _has_same_table(old, new):
            return 3
        had, has = old.columns_by_name().keys(), new.columns_by_name().keys()
        reads_the_same = bool(inputs[old.id]) and inputs[old.id] == inputs[new.id]
        shared = len(had & has) / len(had | has) if had or has else float(reads_the_same)
        return (shared + reads_the_same / 4) * (old.kind is new.kind)

    pairs = sorted(((likeness(o, n), o.id, n) for o in gone for n in fresh), key=lambda p: -p[0])
    successors: dict[str, Asset] = {}
    for score, key, new in pairs:
        if score >= _LEAST_LIKENESS and key not in successors and new not in successors.values():
            successors[key] = new
    return (Departure(old, successors.get(old.id)) for old in gone)


def with_departed(after: Extract, departed: list[Asset]) -> Unstored:
    """The new build, in which SQL may still name an old table without `ref`."""
    leftovers = [
        Input(reader, old.id, Basis.TABLE)
        for reader, selection in after.selected.items()
        for old in departed
        if any(name.rpartition(".")[2] == _table(old) for name in selection.strangers)
    ]
    assets, inputs = [*after.assets, *departed], [*after.inputs, *leftovers]
    return Unstored([replace(after, assets=assets, inputs=inputs, uses=[])])


def realiased(before: Extract, after: Extract) -> list[Asset]:
    """The models that stay, and are built under another name or in another schema."""
    now = {each.id: each for each in after.assets}
    built = [a for a in before.assets if a.id in now and _table(a) and a.kind != AssetKind.SOURCE]
    changed = [each for each in built if _table(now[each.id]) != _table(each)]
    # Some projects give every table a prefix of its target's.
    if len(changed) == len(built) > 1:
        return []
    # Another target moves a whole schema, so only a model that leaves its neighbours has moved.
    models = [a for a in built if a.kind is AssetKind.MODEL and a not in changed]
    kept = {_schema(each) for each in models if _schema(now[each.id]) == _schema(each)}
    return changed + [a for a in models if _schema(a) in kept - {_schema(now[a.id])}]


def _has_same_table(one: Asset, other: Asset) -> bool:
    return _table(one) == _table(other) != ""


def _schema(asset: Asset) -> str:
    return asset.relation.casefold().rpartition(".")[0]


def _table(asset: Asset) -> str:
    """Without its schema, which differs between the targets that two builds were made for."""
    return "" if asset.kind is AssetKind.EPHEMERAL else asset.relation.casefold().rpartition(".")[2]

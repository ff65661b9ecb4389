"""Phrases that imports and analyses share."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice

from memsieve.domain.catalog import Asset, AssetKind
from memsieve.domain.impact import Effect

COMPILE = "Run `dbt compile` or `dbt docs generate`, and import again."

_MOST_LISTED = 5


def described(asset: Asset) -> str:
    """A model, a metric and their copies in other environments can all have one name."""
    kind = "asset" if asset.kind is AssetKind.OTHER else asset.kind.replace("_", " ")
    kind = kind.replace("ml ", "ML ").replace("ephemeral", "ephemeral model")
    environment = asset.environment and f"in {asset.environment}"
    return " ".join(filter(None, ["the", asset.platform, kind, asset.name, environment]))


def counted(things: Collection[object], noun: str) -> str:
    return f"{len(things):,} {noun}{'s' * (len(things) != 1)}"


def worded(effect: Effect) -> str:
    return "losing the column" if effect is Effect.LOSES_COLUMN else effect


def tallied(effects: Iterable[Effect]) -> str:
    counts = Counter(effects)
    return ", ".join(f"{counts[each]} {worded(each)}" for each in Effect if counts[each])


def listed(names: Collection[str], most: int = _MOST_LISTED) -> str:
    shown = ", ".join(islice(names, most))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown

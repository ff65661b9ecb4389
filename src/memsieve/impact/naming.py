"""Finds the asset and the column that a person means."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from memsieve.domain.catalog import Asset, AssetKind, Column
from memsieve.domain.errors import InvalidInputError, NotFoundError
from memsieve.impact.lineage import Lineage
from memsieve.impact.wording import listed

_QUOTES = re.compile(r'["`]')
_MAIN_ENVIRONMENT = "PROD"
_MOST_CANDIDATES = 10
_EMPTY = "the catalog is empty; fill it with `memsieve catalog import PATH`"


def find_asset(lineage: Lineage, name: str, environment: str | None) -> Asset:
    """With its columns."""
    if not (exact := lineage.assets([name], columns=True)):
        chosen = choose(lineage.headings(), name, environment).id
        return lineage.assets([chosen], columns=True)[chosen]
    return choose([exact[name]], name, environment)


def choose(assets: Sequence[Asset], name: str, environment: str | None) -> Asset:
    if not assets:
        raise NotFoundError(_EMPTY)
    wanted = _QUOTES.sub("", name).casefold()
    named = [each for each in assets if each.id.casefold() == wanted]
    named = named or [each for each in assets if _answers_to(each, wanted)]
    if not named:
        near = near_names(wanted.rpartition(".")[2], (a.name for a in assets if a.kind.is_table))
        raise NotFoundError(f"asset: the catalog has none of that name{did_you_mean(near)}")
    found = [each for each in named if is_in(each, environment)]
    if not found:
        others = sorted({each.environment or "" for each in named})
        raise NotFoundError(f"asset: it is not in {environment}, but in {listed(others)}")
    found = [each for each in found if each.kind.is_table] or found
    found = [each for each in found if is_in(each, environment or _MAIN_ENVIRONMENT)] or found
    # dbt's `orders` is the model, and a source of that name is `shop.orders`.
    if any(each.kind is AssetKind.SOURCE for each in found):
        found = [each for each in found if each.name.casefold() == wanted] or found
    if len(found) > 1:
        ids = listed(sorted(each.id for each in found), _MOST_CANDIDATES)
        raise InvalidInputError(f"asset: {len(found)} have that name; give one of: {ids}")
    return found[0]


def search(assets: Iterable[Asset], query: str, environment: str | None) -> list[Asset]:
    """Those with every word of the query: exact names first, and tables before the rest."""
    wanted = query.strip().casefold()
    found = (
        each
        for each in assets
        if is_in(each, environment)
        and (each.kind.is_table or (wanted and not each.kind.is_test))
        and all(w in f"{each.id} {each.name} {each.relation}".casefold() for w in wanted.split())
    )

    def rank(asset: Asset) -> tuple[bool, bool, bool, str, str]:
        name = asset.name.casefold()
        return not asset.kind.is_table, name != wanted, wanted not in name, name, asset.id

    return sorted(found, key=rank)


def find_column(asset: Asset, name: str) -> Column | None:
    columns = asset.columns or ()
    spellings = (name.casefold(), _QUOTES.sub("", name).casefold())
    return next((each for each in columns if each.name.casefold() in spellings), None)


def near_names(name: str, names: Iterable[str]) -> list[str]:
    spelled = {each.casefold(): each for each in names}
    close = get_close_matches(name.casefold(), spelled, n=3)
    close += [each for each in spelled if name.casefold() in each]
    return [spelled[each] for each in dict.fromkeys(close)][:4]


def did_you_mean(names: Sequence[str]) -> str:
    return f"; did you mean {', '.join(names)}?" if names else ""


def is_in(asset: Asset, environment: str | None) -> bool:
    """dbt and OpenLineage record no environment, so theirs are in any."""
    if environment is None or asset.environment is None:
        return True
    return asset.environment.casefold() == environment.casefold()


def is_in_production(asset: Asset) -> bool:
    return is_in(asset, _MAIN_ENVIRONMENT)


def _answers_to(asset: Asset, wanted: str) -> bool:
    names = [asset.name, asset.relation, *([] if asset.id.startswith("urn:") else [asset.id])]
    if asset.platform and asset.relation:
        names.append(f"{asset.platform}.{asset.relation}")
    endings = (f".{wanted}", f"/{wanted}")
    return any(f".{name}".casefold().endswith(endings) for name in names)

"""What an erasure changes, told by comparing the store's texts before and after."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from memsieve.domain.erasure import Change, Place
from memsieve.erasure.texts import Cell
from memsieve.text.quotations import FORGOTTEN
from memsieve.text.secrets import outbound

_ORDER = ("record", "rule", "evidence", "mention", "quotation", "name")
_COPIES = ("passages.terms", "memories.subject_key", "memories.person")


def prose_changes(
    before: Sequence[Cell],
    after: Sequence[Cell],
    records: Collection[str],
    redacted: Mapping[Cell, str],
) -> list[Change]:
    """`records` and `redacted` are what the plan named. All else went along with the records."""
    old, new = Counter(before), Counter(after)
    came: dict[tuple[str, str], list[str]] = defaultdict(list)
    for cell in (new - old).elements():
        came[cell.field, cell.owner].append(cell.text)
    changes = []
    for cell in (old - new).elements():
        # One memory can have several notes, so a place may have several texts to pair up.
        texts = came[cell.field, cell.owner]
        text = redacted[cell] if redacted.get(cell) in texts else next(iter(texts), None)
        if text is not None:
            texts.remove(text)
        is_deleted = text in (None, FORGOTTEN)
        changes.append(
            Change(
                id=cell.owner,
                field=cell.field,
                action="delete" if is_deleted else "redact",
                what=_what(cell, is_deleted, is_planned=cell in redacted, records=records),
                before=cell.text,
                after=text,
            )
        )
    return sorted(dict.fromkeys(changes), key=lambda c: (_ORDER.index(c.what), c.id))


def name_changes(names: Mapping[Cell, str]) -> list[Change]:
    """A scope or an agent's name stands in many columns, and is one place."""
    first: dict[str, Change] = {}
    for cell, name in names.items():
        change = Change(
            id=cell.owner,
            field=cell.field,
            action="rename",
            what="name",
            before=cell.text,
            after=name,
        )
        first.setdefault(cell.text, change)
    return list(first.values())


def removed_ids(changes: Sequence[Change]) -> list[str]:
    return sorted(c.id for c in changes if c.field == "memories.text" and c.after is None)


def redacted_places(changes: Sequence[Change]) -> list[Place]:
    return [Place(id=c.id, field=c.field) for c in changes if c.action != "delete"]


def count_redacted(changes: Sequence[Change]) -> int:
    """A memory counts once, though its text, subject and notes all change."""
    renamed = sum(change.action == "rename" for change in changes)
    return renamed + len({change.id for change in changes if change.action == "redact"})


def without_secrets(change: Change) -> Change:
    after = change.after and outbound(change.after)
    return change.model_copy(update={"before": outbound(change.before), "after": after})


def each_once(places: Sequence[Place]) -> list[Place]:
    """Without the index's copies of a listed memory, or a name's repeats in other columns."""
    listed = {place.id for place in places if place.field not in _COPIES}
    once: dict[object, Place] = {}
    for place in places:
        is_name = place.text is not None and place.is_name
        if place.field not in _COPIES or place.id not in listed:
            once.setdefault(place.text if is_name else (place.id, place.text or place.field), place)
    return list(once.values())


def with_outlook(places: Sequence[Place], changes: Sequence[Change]) -> list[Place]:
    """Each place with what these changes would leave of it. A deleted text leaves ""."""
    shown = list(map(without_secrets, changes))
    by_place = {(each.id, each.field): each for each in shown}
    by_name = {each.before: each for each in shown if each.action == "rename"}
    removed = set(removed_ids(changes))

    def told(place: Place) -> Place:
        field = "memories.text" if place.id in removed and place.field in _COPIES else place.field
        change = by_name.get(place.text or "") if place.is_name else by_place.get((place.id, field))
        if change is None:
            return place
        return Place(id=place.id, field=field, text=change.before, after=change.after or "")

    return each_once([told(place) for place in places])


def _what(
    cell: Cell, is_deleted: bool, *, is_planned: bool, records: Collection[str]
) -> Literal["record", "rule", "evidence", "mention", "quotation"]:
    if not is_deleted:
        return "mention" if is_planned else "quotation"
    if cell.owner in records:
        return "record"
    return "evidence" if cell.table in ("events", "sessions") else "rule"

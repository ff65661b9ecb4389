"""What a query can see: relations, their fields, and where each field comes from."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

Origins = frozenset[tuple[str, str]]
"""Pairs of an asset and one of its columns."""
NOWHERE: Origins = frozenset()


class UnreadableSqlError(Exception):
    """The message completes "The SQL cannot be analysed:", and quotes none of it."""


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    """Empty where the database would make one up."""
    feeds: Origins = NOWHERE
    """What its value is made from."""
    needs: Origins = NOWHERE
    """What it vanishes with, because only `*` has carried it here."""
    spares: tuple[Origins, ...] = ()
    """The `needs` of each namesake that would take its place."""
    cast: str = ""
    """Its type, if the query states it."""

    def backed_by(self, other: "Field") -> Self:
        spares = dict.fromkeys((*self.spares, other.needs, *other.spares))
        return replace(self, spares=tuple(each for each in spares if each != self.needs))


@dataclass(frozen=True)
class Relation:
    fields: tuple[Field, ...] = ()
    stars: frozenset[str] = frozenset()
    """The assets whose every column, known or not, is one of its fields."""
    complete: bool = True
    left_out: frozenset[str] = frozenset()
    """What EXCEPT or RENAME has taken from its `*`."""

    @classmethod
    def of_asset(cls, asset: str, columns: Iterable[str], *, complete: bool) -> Self:
        return cls(tuple(_carried(name, [asset]) for name in columns), frozenset([asset]), complete)

    @classmethod
    def side_by_side(cls, relations: Iterable[Self]) -> Self:
        if len(parts := list(relations)) == 1:
            return parts[0]
        return cls(
            tuple(each for part in parts for each in part.fields),
            frozenset(asset for part in parts for asset in part.stars),
            all(part.complete for part in parts),
            frozenset(name for part in parts for name in part.left_out),
        )

    @cached_property
    def _by_name(self) -> dict[str, list[Field]]:
        named: dict[str, list[Field]] = {}
        for each in self.fields:
            named.setdefault(each.name.casefold(), []).append(each)
        return named

    @property
    def feeds(self) -> Origins:
        return NOWHERE.union(*(each.feeds for each in self.fields))

    def known(self, name: str) -> list[Field]:
        return self._by_name.get(name, [])

    def supposed(self, name: str) -> Field:
        """If an asset behind a `*` does have such a column, this is it."""
        return _carried(name, self.stars)

    def named(self, name: str) -> list[Field]:
        return self.known(name) or [self.supposed(name)]

    def namesakes(self, other: "Relation") -> list[Field]:
        """Its own fields, known or supposed, by the names of the other's."""
        return [each for theirs in other.fields for each in self.named(theirs.name.casefold())]

    def joined_with(self, other: "Relation", names: Collection[str]) -> Self:
        """Each of those fields takes its values from both, and lasts as long as either does."""
        fields = []
        for each in self.fields:
            name, joined = each.name.casefold(), each
            for twin in other.known(name) if name in names else ():
                joined = replace(joined.backed_by(twin), feeds=joined.feeds | twin.feeds)
            fields.append(joined)
        return replace(self, fields=tuple(fields))

    def shared_with(self, other: Self) -> list[str]:
        return [name for name in other._by_name if name and self.known(name)]

    def without(self, names: Iterable[str]) -> Self:
        gone = set(names)
        return replace(self, fields=tuple(f for f in self.fields if f.name.casefold() not in gone))


def _carried(name: str, assets: Iterable[str]) -> Field:
    origins = frozenset((asset, name.casefold()) for asset in assets)
    return Field(name, origins, origins)


Ctes = Mapping[str, Callable[[], Relation]]


@dataclass(frozen=True, slots=True)
class Meaning:
    """What a bare name stands for."""

    fields: list[Field]
    nearer: list[Field]
    """What it would stand for instead, if the sources that were passed over had such a column."""
    is_firm: bool
    """False for an alias that the dialect may not allow in that place."""
    spare: Field | None = None
    """What it would stand for without `fields`."""


@dataclass(slots=True)
class Scope:
    """One SELECT."""

    ctes: Ctes
    outer: "Scope | None" = None
    sources: list[tuple[str, Relation]] = field(default_factory=list)
    """By alias."""
    star: Relation = field(default_factory=Relation)
    """What a bare `*` stands for."""
    merged: set[str] = field(default_factory=set)
    """The columns of USING and NATURAL, which several sources may share."""
    aliases: dict[str, Field] = field(default_factory=dict)
    usable_aliases: frozenset[str] = frozenset()
    """Those that the clause being read is sure to accept."""

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def source(self, alias: str) -> Relation | None:
        for scope in self.outwards():
            if found := [relation for name, relation in scope.sources if name == alias]:
                return Relation.side_by_side(found)
        return None

    def lookup(self, name: str) -> Meaning | None:
        """None if nothing is known to have it."""
        nearer: list[Field] = []
        for scope in self.outwards():
            if found := scope.holders(name):
                return Meaning(found, nearer, is_firm=True, spare=scope.spare(name))
            nearer += [source.supposed(name) for _, source in scope.sources]
            if name in scope.aliases:
                return Meaning([scope.aliases[name]], nearer, is_firm=name in scope.usable_aliases)
        return None

    def holders(self, name: str) -> list[Field]:
        merged = self.star.known(name) if name in self.merged else []
        return merged or [each for _, source in self.sources for each in source.known(name)]

    def spare(self, name: str) -> Field | None:
        if name in self.usable_aliases:
            return self.aliases[name]
        for scope in self.outer.outwards() if self.outer else ():
            if found := scope.holders(name):
                return found[0] if len(found) == 1 else None
        return None

    def suppose(self, name: str) -> list[Field]:
        return [source.supposed(name) for scope in self.outwards() for _, source in scope.sources]

"""Resolves the names in an expression, and notes each use."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count

from sqlglot import exp

from memsieve.domain.catalog import EVERY_COLUMN, Way
from memsieve.impact.sql.dialects import misread_column
from memsieve.impact.sql.relations import (
    NOWHERE,
    Field,
    Origins,
    Relation,
    Scope,
    UnreadableSqlError,
)

_BY_PATTERN_OR_NUMBER = (exp.Columns, exp.PositionalColumn)


def folded(node: exp.Expr) -> str:
    return node.name.casefold()


class Expressions:
    def __init__(
        self, bind_subquery: Callable[[exp.Expr, Scope], Relation], dialect: str | None
    ) -> None:
        self.uses: set[tuple[str, str, Way, str]] = set()
        """An asset, its column, the way, and the output."""
        self.lines_up = True
        self._bind_subquery = bind_subquery
        self._dialect = dialect
        self._groups = count()

    def require(self, fields: Iterable[Field], way: Way) -> Origins:
        feeds = NOWHERE
        for each in fields:
            if each.spares:
                self.share(each, Way.SHARED)
            else:
                self.note(each.needs, way)
            feeds |= each.feeds
        return feeds

    def share(self, field: Field, way: Way) -> None:
        self._note_branches([field.needs, *field.spares], way)

    def sway(self, fields: Iterable[Field]) -> Origins:
        """The query runs without them, with another result."""
        return self.require((replace(each, spares=()) for each in fields), Way.SHIFT)

    def note_stars(self, relation: Relation, way: Way, column: str = EVERY_COLUMN) -> None:
        """A use of each asset behind its `*`."""
        self.note(relation.supposed(column).needs, way)

    def line_up(self, *branches: Relation) -> None:
        """They must keep the same number of columns."""
        widths = {len(each.fields) if each.complete else None for each in branches}
        if any(each.stars for each in branches) and (len(widths) > 1 or None in widths):
            self.lines_up = False
        self._note_branches([each.supposed(EVERY_COLUMN).needs for each in branches], Way.POSITION)

    def fix_width(self, relation: Relation) -> None:
        self.line_up(relation, Relation())

    def value(self, root: exp.Expr, scope: Scope, way: Way) -> Origins:
        """What its value is made from."""
        feeds: set[tuple[str, str]] = set()
        pending = [(root, way)]
        while pending:
            node, way = pending.pop()
            _refuse_indirect_names(node)
            if isinstance(node, exp.Column | exp.Star) and node.is_star:
                feeds |= self._row(node, scope)
            elif isinstance(node, exp.Column):
                # Bound to an outer query, an aggregate moves there too, where it is not allowed.
                is_pinned = isinstance(node.find_ancestor(exp.AggFunc, exp.Select), exp.AggFunc)
                feeds |= self.column([*map(folded, node.parts)], scope, way, is_pinned=is_pinned)
            elif self._dialect == "duckdb" and (parts := _receiver(node)):
                feeds |= self.column(parts, scope, way)
                pending.append((node.expression, way))
            elif isinstance(node, exp.Dot) and isinstance(row := node.this.unnest(), exp.Column):
                feeds |= self.column([*map(folded, row.parts), folded(node)], scope, way)
                pending.append((node.expression, way))
            elif column := misread_column(node, self._dialect):
                feeds |= self.column([column.casefold()], scope, way)
                pending += [(child, way) for child in node.iter_expressions()]
            elif isinstance(node, exp.Query):
                feeds |= self._subquery(node, scope)
            elif isinstance(node, exp.Window):
                pending += [
                    (child, way if child.arg_key == "this" else Way.WINDOW)
                    for child in node.iter_expressions()
                ]
            else:
                pending += [(child, way) for child in node.iter_expressions()]
        if not _takes_any_type(root):
            self.compute(frozenset(feeds))
        return frozenset(feeds)

    def column(
        self, parts: list[str], scope: Scope, way: Way, *, is_pinned: bool = False
    ) -> Origins:
        """`parts` is `column`, `table.column`, `schema.table.column` or `column.field`."""
        for position, part in enumerate(parts[:-1]):
            if position == 1 and scope.lookup(parts[0]) is not None:
                break
            if (source := scope.source(part)) is not None:
                name = parts[position + 1]
                # An UNNEST's alias is also its one field, whose own fields are not listed.
                element = [] if source.known(name) or source.stars else source.known(part)
                feeds = self.require(element or source.named(name), way)
                return self.compute(feeds) if len(parts) > position + 2 else feeds
        feeds = self._bare(parts[0], scope, way, is_pinned=is_pinned)
        return self.compute(feeds) if len(parts) > 1 else feeds

    def compute(self, origins: Origins) -> Origins:
        """The query may fail if they get another type."""
        self.note(origins, Way.OPERAND)
        return origins

    def note(self, origins: Origins, way: Way, output: str = "") -> None:
        self.uses.update((*origin, way, output) for origin in origins)

    def _note_branches(self, branches: list[Origins], way: Way) -> None:
        group = next(self._groups)
        for number, origins in enumerate(branches):
            self.note(origins, way, f"{group}/{number}/{len(branches)}")

    def _bare(self, name: str, scope: Scope, way: Way, *, is_pinned: bool) -> Origins:
        if (meaning := scope.lookup(name)) is not None:
            if name not in scope.merged:
                self._note_rivals(name, scope)
            found = meaning.fields
            if is_pinned or not meaning.is_firm:
                return self.require([*meaning.nearer, *found], way)
            if meaning.spare is not None:
                found = [each.backed_by(meaning.spare) for each in found]
            swayed = [*meaning.nearer, *(each for each in found if each.spares)]
            return self.sway(swayed) | self.require(found, way)
        feeds = self.require(scope.suppose(name), way)
        if (source := scope.source(name)) is not None:
            feeds |= self._whole(source)
        return feeds

    def _note_rivals(self, name: str, scope: Scope) -> None:
        if holders := sum(bool(source.known(name)) for _, source in scope.sources):
            for _, source in scope.sources:
                if holders > 1 or not source.known(name):
                    self.note_stars(source, Way.RIVAL, name)

    def _row(self, node: exp.Column | exp.Star, scope: Scope) -> Origins:
        if isinstance(node, exp.Star) and isinstance(node.parent, exp.Count | exp.Dot):
            return NOWHERE
        star = node if isinstance(node, exp.Star) else node.this
        for modifier in star.iter_expressions():
            self.value(modifier, scope, Way.SELECT)
        if isinstance(node, exp.Star):
            return self._whole(scope.star)
        if (source := scope.source(node.table.casefold())) is not None:
            return self._whole(source)
        return self.column([folded(part) for part in node.parts[:-1]], scope, Way.SELECT)

    def _whole(self, relation: Relation) -> Origins:
        self.note_stars(relation, Way.ROW)
        return relation.feeds

    def _subquery(self, node: exp.Query, scope: Scope) -> Origins:
        relation = self._bind_subquery(node, scope)
        if isinstance(node.parent, exp.Exists):
            return NOWHERE
        if node.unnest().args.get("kind") == "STRUCT":
            return self._whole(relation)
        self.fix_width(relation)
        return relation.feeds


def _takes_any_type(node: exp.Expr) -> bool:
    """Whether its columns are only passed on, grouped, sorted or tested for NULL."""
    if isinstance(node, exp.Group):
        return all(map(_takes_any_type, node.iter_expressions()))
    if isinstance(node, exp.Where):
        test = node.this.this if isinstance(node.this, exp.Not) else node.this
        return isinstance(test.args.get("expression"), exp.Null) and _takes_any_type(test.this)
    return isinstance(node.unalias(), exp.Column) and node.arg_key != "on"


def _receiver(node: exp.Expr) -> list[str]:
    """The name before the call, as in DuckDB's `t.name.upper()`."""
    if not (isinstance(node, exp.Dot) and isinstance(node.expression, exp.Func)):
        return []
    parts = list(node.this.flatten()) if isinstance(node.this, exp.Dot) else [node.this]
    return [*map(folded, parts)] if all(isinstance(p, exp.Identifier) for p in parts) else []


def _refuse_indirect_names(node: exp.Expr) -> None:
    is_numbered = isinstance(node, exp.Parameter) and node.name.isdigit()
    is_computed = node.key == "dynamicidentifier" or (
        isinstance(node, exp.Anonymous) and folded(node) in ("identifier", "columns")
    )
    if is_numbered or is_computed or isinstance(node, _BY_PATTERN_OR_NUMBER):
        raise UnreadableSqlError("it picks columns by a pattern, a number or a computed name")

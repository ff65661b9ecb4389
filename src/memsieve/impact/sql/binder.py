"""Binds a query's names as a database would, through CTEs, joins, unions and `*`.

sqlglot's own lineage follows only the projected columns, and its optimiser expands `*`. That
loses the difference between a query that fails without a column and one that just goes without.
"""

import re
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from sqlglot import ErrorLevel, exp

from memsieve.domain.catalog import EVERY_COLUMN, Use, Way
from memsieve.impact.sql.dialects import parse_query, takes_aliases
from memsieve.impact.sql.expressions import Expressions, folded
from memsieve.impact.sql.relations import NOWHERE, Ctes, Field, Relation, Scope, UnreadableSqlError
from memsieve.impact.sql.sources import Sources, Tables

_CLAUSES = {
    "where": Way.FILTER,
    "prewhere": Way.FILTER,
    "having": Way.FILTER,
    "qualify": Way.FILTER,
    "connect": Way.FILTER,
    "group": Way.GROUP,
    "windows": Way.WINDOW,
    "sort": Way.ORDER,
    "cluster": Way.ORDER,
    "distribute": Way.ORDER,
    "limit": Way.FILTER,
    "offset": Way.FILTER,
}
_NAMED = (exp.Alias, exp.Column, exp.Dot, exp.Subquery)


@dataclass(frozen=True, slots=True)
class Binding:
    output: Relation
    uses: list[Use]
    lines_up: bool


def bind(asset: str, sql: str, dialect: str | None, tables: Tables) -> Binding:
    binder = _Binder(tables, dialect)
    try:
        output = binder.query(parse_query(sql, dialect), {}, None)
    except RecursionError:
        raise UnreadableSqlError("it is nested too deeply") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # sqlglot's trees are untyped, and one odd model must not keep a project out.
        raise UnreadableSqlError("it has a shape that is not followed") from error
    names = binder.names
    names.note_stars(output, Way.STAR)
    for field in output.fields:
        if field.spares:
            names.share(field, Way.SHARED_STAR)
        names.note(field.feeds - field.needs, Way.FEEDS, field.name.casefold())
    uses = {Use(asset, *use) for use in names.uses}
    # An incremental model reads its own table, which has the old columns until the run is over.
    own = {replace(u, way=Way.SETTING) for u in uses if u.upstream == asset and u.way.names_it}
    return Binding(output, sorted(own | {u for u in uses if u.upstream != asset}), names.lines_up)


def columns_in(expression: str, dialect: str | None) -> set[tuple[str, str]]:
    """The qualifier and the name of each, case-folded."""
    try:
        found = parse_query(f"SELECT {expression}\n", dialect).find_all(exp.Column)
        return {(column.table.casefold(), folded(column)) for column in found}
    except RecursionError:
        raise UnreadableSqlError("it is nested too deeply") from None


class _Binder:
    def __init__(self, tables: Tables, dialect: str | None) -> None:
        self.names = Expressions(lambda node, scope: self.query(node, scope.ctes, scope), dialect)
        self._tables = tables
        self._sources = Sources(self.names, tables, self.query, dialect)
        self._dialect = dialect

    def query(self, node: exp.Expr, ctes: Ctes, outer: Scope | None) -> Relation:
        ctes = self._with(node, ctes, outer)
        if isinstance(node, exp.Select):
            return self._select(node, Scope(ctes, outer))
        if isinstance(node, exp.SetOperation):
            relation = self._set_operation(node, ctes, outer)
        elif isinstance(node, exp.Subquery | exp.Paren):
            relation = self.query(node.this, ctes, outer)
        elif isinstance(node, exp.Pivot):
            relation = self._sources.pivot_statement(node, Scope(ctes, outer))
        elif isinstance(node, exp.Table | exp.Values):
            scope = Scope(ctes, outer)
            self._sources.join(node, None, scope)
            return scope.star
        else:
            raise UnreadableSqlError(f"it uses a form of query that is not followed ({node.key})")
        self._order(node, relation, Scope(ctes, outer, [("", relation)]))
        return relation

    def _with(self, node: exp.Expr, ctes: Ctes, outer: Scope | None) -> Ctes:
        for cte in _terms(node, "with_"):
            name = cte.alias.casefold()
            bound = cache(partial(self._cte, cte, ctes, outer))
            # dbt pastes an ephemeral model in under this name. It is an asset of its own.
            if name.startswith("__dbt__cte__") and (model := self._tables([name])) is not None:
                bound = cache(partial(replace, model))
            ctes = {**ctes, name: bound}
            if self._dialect != "duckdb":  # which skips those that nothing reads
                bound()
        return ctes

    def _cte(self, cte: exp.CTE, ctes: Ctes, outer: Scope | None) -> Relation:
        body, name = cte.this.unnest(), cte.alias.casefold()
        if isinstance(body, exp.SetOperation) and name not in ctes:
            first = partial(self.query, body.this, self._with(body, ctes, outer), outer)
            ctes = {**ctes, name: cache(lambda: self._sources.renamed(first(), cte))}
        return self._sources.renamed(self.query(cte.this, ctes, outer), cte)

    def _set_operation(self, node: exp.SetOperation, ctes: Ctes, outer: Scope | None) -> Relation:
        # A union of hundreds of tables is a chain too long to recurse into.
        steps = [node]
        while isinstance(steps[-1].this, exp.SetOperation):
            steps.append(steps[-1].this)
        left = self.query(steps[-1].this, ctes, outer)
        for step in reversed(steps):
            right = self.query(step.expression, ctes, outer)
            if step.args.get("by_name"):
                left = self._by_name(left, right)
                continue
            self.names.line_up(left, right)
            if len(left.fields) == len(right.fields):
                pairs = list(zip(left.fields, right.fields, strict=True))
                self.names.compute(NOWHERE.union(*(a.feeds ^ b.feeds for a, b in pairs)))
                fields = tuple(replace(a, feeds=a.feeds | b.feeds) for a, b in pairs)
                left = replace(left, fields=fields)
        return left

    def _by_name(self, left: Relation, right: Relation) -> Relation:
        """A branch that lacks a column gives NULL for it."""
        self.names.compute(self.names.sway(left.namesakes(right) + right.namesakes(left)))
        shared = left.shared_with(right)
        return Relation.side_by_side([left.joined_with(right, shared), right.without(shared)])

    def _select(self, node: exp.Select, scope: Scope) -> Relation:
        if node.args.get("match"):
            raise UnreadableSqlError("it uses MATCH_RECOGNIZE")
        if source := node.args.get("from_"):
            self._sources.join(source.this, None, scope)
        for lateral in node.args.get("laterals") or ():
            self._sources.join(lateral, None, scope)
        for join in node.args.get("joins") or ():
            self._sources.join(join.this, join, scope)
        parts = [self._projection(each, scope) for each in node.expressions]
        output = Relation.side_by_side(parts).without(map(folded, node.args.get("exclude") or ()))
        for clause in node.iter_expressions():
            if way := _CLAUSES.get(clause.arg_key or ""):
                usable = _aliases_for(clause, node) if takes_aliases(self._dialect, clause) else ()
                self.names.value(clause, replace(scope, usable_aliases=frozenset(usable)), way)
            elif clause.arg_key == "distinct" and (on := clause.args.get("on")):
                for term in on.expressions or [on.unnest()]:
                    self._sort_key(term, output, scope, Way.GROUP)
            elif clause.arg_key == "exclude":
                self.names.column([folded(clause)], scope, Way.SELECT)
        self._group_by_number(node, output)
        self._order(node, output, scope)
        return output

    def _group_by_number(self, node: exp.Select, output: Relation) -> None:
        """A number moves on to another column when one before it goes."""
        for term in _terms(node, "group"):
            if term.is_int:
                self.names.require(output.fields[: int(term.name)], Way.GROUP)
                if not output.complete:
                    self.names.fix_width(output)

    def _order(self, node: exp.Expr, output: Relation, scope: Scope) -> None:
        for ordered in _terms(node, "order"):
            self._sort_key(ordered.this, output, scope, Way.ORDER)

    def _sort_key(self, term: exp.Expr, output: Relation, scope: Scope, way: Way) -> None:
        """Here the select list comes before the sources."""
        is_bare = isinstance(term, exp.Column) and not term.table
        if term.is_int and output.complete and int(term.name) >= len(output.fields):
            self.names.require(output.fields, way)
        elif term.is_int:
            self.names.sway(output.fields[: int(term.name)])
        elif is_bare and (selected := output.known(folded(term))):
            self.names.require(selected, way)
        else:
            self.names.value(term, scope, way)

    def _projection(self, node: exp.Expr, scope: Scope) -> Relation:
        if isinstance(node, exp.Star):
            return self._starred(node, scope.star, scope)
        if isinstance(node, exp.Column) and node.is_star:
            source = scope.source(node.table.casefold())
            if source is not None:
                return self._starred(node.this, source, scope)
        name = node.output_name if isinstance(node, _NAMED) else ""
        field = Field(name, self.names.value(node, scope, Way.SELECT), cast=self._cast(node, scope))
        if not name or name == EVERY_COLUMN:
            return Relation((replace(field, name=""),), complete=False)
        if isinstance(node, exp.Alias):
            scope.aliases[name.casefold()] = field
        return Relation((field,))

    def _cast(self, node: exp.Expr, scope: Scope) -> str:
        value = node.unalias().unnest()
        if isinstance(value, exp.Cast):
            return value.to.sql(self._dialect, unsupported_level=ErrorLevel.IGNORE)
        if isinstance(value, exp.Column):
            source = scope.source(value.table.casefold()) if value.table else scope.star
            return next((each.cast for each in source.known(folded(value))), "") if source else ""
        return ""

    def _starred(self, star: exp.Star, source: Relation, scope: Scope) -> Relation:
        if pattern := star.args.get("ilike"):
            return _matching(source, pattern.name)
        changed: dict[str, Field | None] = {}
        for column in star.args.get("except_") or ():
            parts = [folded(part) for part in column.find_all(exp.Identifier)]
            changed[next(filter(source.known, parts), folded(column))] = None
        for alias in star.args.get("replace") or ():
            feeds = self.names.value(alias.this, scope, Way.SELECT)
            changed[alias.alias.casefold()] = Field(
                alias.alias, feeds, cast=self._cast(alias, scope)
            )
        for alias in star.args.get("rename") or ():
            feeds = self.names.require(source.named(folded(alias.this)), Way.SELECT)
            changed[folded(alias.this)] = Field(alias.alias, feeds)
        for name in changed:
            self.names.require(source.named(name), Way.SELECT)
        fields = [changed.get(each.name.casefold(), each) for each in source.fields]
        fields += [each for name, each in changed.items() if not source.known(name)]
        kept = tuple(filter(None, fields))
        gone = changed.keys() - {each.name.casefold() for each in kept}
        return replace(source, fields=kept, left_out=source.left_out | gone)


def _terms(node: exp.Expr, clause: str) -> list[Any]:
    return node.args[clause].expressions if node.args.get(clause) else []


def _aliases_for(clause: exp.Expr, select: exp.Select) -> list[str]:
    """Only QUALIFY comes after the aggregates and windows."""
    return [
        each.alias.casefold()
        for each in select.expressions
        if isinstance(each, exp.Alias)
        and each.alias not in ("", EVERY_COLUMN)
        and (isinstance(clause, exp.Qualify) or not each.find(exp.AggFunc, exp.Window))
    ]


def _matching(source: Relation, pattern: str) -> Relation:
    if not source.complete:
        raise UnreadableSqlError("ILIKE picks from a table whose columns are unknown")
    regex = re.escape(pattern).replace("%", ".*").replace("_", ".")
    kept = (each for each in source.fields if re.fullmatch(regex, each.name, re.IGNORECASE))
    return replace(source, fields=tuple(kept))

"""Binds a FROM clause: tables, subqueries, joins, table functions and pivots."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from memsieve.domain.catalog import Way
from memsieve.impact.sql.expressions import Expressions, folded
from memsieve.impact.sql.relations import NOWHERE, Ctes, Field, Relation, Scope

Tables = Callable[[Sequence[str]], Relation | None]
"""Finds a table by the case-folded parts of its name."""

_UNKNOWN = Relation(complete=False)
_NOT_READ = ("this", "into", "alias", "with_")


class Sources:
    def __init__(
        self,
        names: Expressions,
        tables: Tables,
        query: Callable[[exp.Expr, Ctes, Scope | None], Relation],
        dialect: str | None,
    ) -> None:
        self._names = names
        self._tables = tables
        self._query = query
        self._is_duckdb = dialect == "duckdb"

    def join(self, node: exp.Expr, join: exp.Join | None, scope: Scope) -> None:
        left = scope.star
        right = self._source(node, scope)
        shared = [folded(each) for each in join.args.get("using") or ()] if join else []
        for name in shared:
            keys = [*left.named(name), *right.named(name)]
            self._names.compute(self._names.require(keys, Way.JOIN))
        if join and join.method == "NATURAL":
            shared = self._natural(left, right)
        left = left.joined_with(right, shared)
        scope.merged.update(shared)
        is_filter = join is not None and join.kind in ("SEMI", "ANTI")
        scope.star = left if is_filter else Relation.side_by_side([left, right.without(shared)])
        for part in join.iter_expressions() if join else ():
            if part.arg_key in ("on", "match_condition"):
                self._names.value(part, scope, Way.JOIN)
            elif part.arg_key == "pivots":
                scope.star = self._pivoted(part, scope.star, scope)
                scope.sources.append((part.alias.casefold(), scope.star))
        if is_filter:
            scope.sources.pop()
        for nested in node.args.get("joins") or ():
            self.join(nested.this, nested, scope)

    def _natural(self, left: Relation, right: Relation) -> list[str]:
        """The columns that it joins on. Without one of them, it joins on the rest."""
        shared = left.shared_with(right)
        for one, other in ((left, right), (right, left)):
            # A table that lacks a column of the other may just have lost it.
            keys = one.namesakes(other)
            self._names.compute(self._names.sway(keys))
            if not other.complete:
                self._names.note_stars(one, Way.UNSURE)
            elif self._is_duckdb and one.complete and len(shared) <= 1:
                # It refuses to join on none.
                self._names.require(one.known(shared[0]) if shared else keys, Way.JOIN)
        return shared

    def _source(self, node: exp.Expr, scope: Scope) -> Relation:
        """Adds it to the scope's sources."""
        if isinstance(node, exp.Subquery) and not node.alias and _is_bracketed_join(node):
            inner = Scope(scope.ctes, scope)
            self.join(node.this, None, inner)
            scope.sources += inner.sources
            scope.merged |= inner.merged
            return inner.star
        alias = node.alias.casefold()
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier | exp.Dot):
            relation = self.renamed(self._table(node, scope), node)
            alias = alias or folded(node)
        elif isinstance(node, exp.Subquery | exp.Lateral) and isinstance(node.this, exp.Query):
            # Only LATERAL sees its neighbours, though DuckDB infers the word.
            side = node.parent.side if isinstance(node.parent, exp.Join) else ""
            is_inferred = self._is_duckdb and side not in ("RIGHT", "FULL")
            sees = scope if isinstance(node, exp.Lateral) or is_inferred else scope.outer
            relation = self.renamed(self._query(node.this, scope.ctes, sees), node)
            alias = alias or node.this.alias.casefold()
        elif isinstance(node, exp.Subquery):
            relation = self.renamed(self._query(node.this, scope.ctes, scope.outer), node)
        else:
            relation = self._generated(node, scope)
            alias = alias or next((field.name.casefold() for field in relation.fields), "")
        for pivot in node.args.get("pivots") or ():
            inner = Scope(scope.ctes, scope.outer, [(alias, relation)])
            relation, alias = self._pivoted(pivot, relation, inner), pivot.alias.casefold() or alias
        scope.sources.append((alias, relation))
        return relation

    def _table(self, node: exp.Table, scope: Scope) -> Relation:
        parts = [folded(part) for part in node.parts]
        if len(parts) == 1 and parts[0] in scope.ctes:
            return scope.ctes[parts[0]]()
        if (relation := self._tables(parts)) is not None:
            return relation
        if len(parts) > 1 and scope.source(parts[0]) is not None:  # an array, as in `t, t.items`
            feeds = self._names.column(parts, scope, Way.SELECT)
            return Relation((Field(node.alias_or_name, feeds),), complete=False)
        return _UNKNOWN

    def _generated(self, node: exp.Expr, scope: Scope) -> Relation:
        """UNNEST, FLATTEN, VALUES or a table function."""
        feeds = NOWHERE
        for part in node.iter_expressions():
            if part.arg_key not in ("alias", "joins", "pivots"):
                feeds |= self._names.compute(self._names.value(part, scope, Way.SELECT))
        names = list(node.alias_column_names or filter(None, [node.alias]))
        if isinstance(offset := node.args.get("offset"), exp.Identifier):
            names.append(offset.name)
        is_listed = isinstance(node, exp.Values) and bool(node.alias_column_names)
        return Relation(tuple(Field(name, feeds) for name in names), complete=is_listed)

    def pivot_statement(self, pivot: exp.Pivot, scope: Scope) -> Relation:
        self.join(pivot.this, None, scope)
        return self._pivoted(pivot, scope.star, scope)

    def _pivoted(self, pivot: exp.Expr, source: Relation, scope: Scope) -> Relation:
        """Without GROUP BY it keeps every column that it does not name."""
        parts = [each for each in pivot.iter_expressions() if each.arg_key not in _NOT_READ]
        for part in parts:
            self._names.compute(self._names.value(part, scope, Way.GROUP))
        if group := pivot.args.get("group"):
            keys = (
                Field(e.output_name, self._names.value(e, scope, Way.GROUP))
                for e in group.expressions
            )
            return self.renamed(Relation(tuple(keys), complete=False), pivot)
        consumed = [folded(column) for part in parts for column in part.find_all(exp.Column)]
        return self.renamed(replace(source.without(consumed), complete=False), pivot)

    def renamed(self, relation: Relation, node: exp.Expr) -> Relation:
        """By a list of names, as in `t(a, b)`, which go by position."""
        if not (names := node.alias_column_names):
            return relation
        self._names.fix_width(relation)
        feeds = [each.feeds for each in relation.fields] + [NOWHERE] * len(names)
        fields = (*map(Field, names, feeds), *relation.fields[len(names) :])
        return Relation(fields, complete=relation.complete)


def _is_bracketed_join(node: exp.Subquery) -> bool:
    return isinstance(node.this, exp.Table) or (
        isinstance(node.this, exp.Subquery) and bool(node.this.args.get("joins"))
    )

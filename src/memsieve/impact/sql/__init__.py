"""Finds every use that a query makes of its tables' columns."""

from memsieve.impact.sql.binder import Binding, bind, columns_in
from memsieve.impact.sql.dialects import dialect_of
from memsieve.impact.sql.relations import Relation, UnreadableSqlError

__all__ = ["Binding", "Relation", "UnreadableSqlError", "bind", "columns_in", "dialect_of"]

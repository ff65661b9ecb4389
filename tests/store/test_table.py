"""What a feature's queries are built on."""

from contextlib import closing

import pytest

from memsieve.store.store import Store

pytestmark = pytest.mark.embedded


@pytest.fixture
def store():
    with closing(Store(None)) as store:
        for namespace in ("north", "south"):
            with store.write(namespace) as tables:
                tables._insert("bookmarks", scope="s", name="n", value=namespace)
        yield store


def test_a_statement_that_does_not_name_its_namespace_is_refused(store):
    with store.read("north") as tables, pytest.raises(ValueError, match="namespace"):
        tables._rows("SELECT value FROM bookmarks")


def test_the_namespace_takes_its_place_among_the_other_parameters(store):
    with store.read("north") as tables:
        assert tables._rows("SELECT ?, :ns, ?, :ns", 1, 2) == [(1, "north", 2, "north")]


def test_a_write_reaches_no_other_namespace(store):
    with store.write("north") as tables:
        tables._upsert("bookmarks", "scope, name", scope="s", name="n", value="new")
        tables._update("bookmarks", {"value": "south"}, name="changed")
        assert tables._rows("SELECT value FROM bookmarks WHERE namespace = :ns") == [("new",)]
        tables._delete("bookmarks")
    with store.engine.read() as db:
        assert db.rows("SELECT namespace, name, value FROM bookmarks") == [("south", "n", "south")]

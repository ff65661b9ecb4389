import postgres
import pytest
from support import use_database

from memsieve.served import ServedSieve


@pytest.fixture
def team(sieve, tmp_path):
    """Opens a database as one more server would: with a home of its own."""
    opened = []

    def join(url, **options):
        home = use_database(tmp_path / f"server-{len(opened)}", url)
        opened.append(ServedSieve.open(home, **options))
        return opened[-1]

    yield join
    for each in opened:
        each.close()


@pytest.fixture
def own_cluster(cluster):
    """For tests that stop the database, or read its files."""
    with postgres.running() as running:
        yield running

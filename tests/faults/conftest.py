from itertools import count

import pytest
from support import use_database


@pytest.fixture
def new_home(sieve, engine, tmp_path, request):
    """Makes further homes, each with an empty store on the test's engine."""
    sieve.warm_up()
    folders = (tmp_path / f"home-{number}" for number in count())

    def make():
        if engine == "sqlite":
            return next(folders)
        return use_database(next(folders), request.getfixturevalue("cluster").new_schema())

    return make

from contextlib import ExitStack, closing

import pytest
from serving import Served

from tenure.bases.hosted import hosted
from tenure.operations import catalog
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.store.team.bases import create_base, find_base
from tenure.store.team.opening import open_database


@pytest.fixture
def database(database_url):
    with closing(open_database(database_url)) as opened:
        yield opened


class Replica:
    """Runs operations on hosted bases as a server does, without HTTP. A base is made when it is first named."""

    def __init__(self, database, cache):
        self.database = database
        self.cache = cache

    def base(self, name, **options):
        row = find_base(self.database, name) or create_base(self.database, name)
        return hosted(self.database, row, self.cache, **options)

    def __call__(self, base, operation, /, **arguments):
        base = self.base(base) if isinstance(base, str) else base
        return execute(catalog.load(operation), Workspace(base), arguments)


@pytest.fixture
def replica(database, tmp_path):
    return Replica(database, tmp_path / "cache")


@pytest.fixture
def other_replica(database, tmp_path):
    return Replica(database, tmp_path / "other-cache")


@pytest.fixture
def serve():
    """Starts a server, as `Served` does, and stops it after the test."""
    with ExitStack() as stack:
        yield lambda **how: stack.enter_context(Served(**how))


@pytest.fixture
def served(serve, database_url):
    return serve(database=database_url)

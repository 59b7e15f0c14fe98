import os

import pytest

from plx_py.deploy.postgres import find_postgres
from plx_py.deploy.prefix import private_copy
from plx_py.deploy.throwaway import scratch_directory
from tests.support.database import Database


@pytest.fixture
def fresh(c_database):
    """A new connection to the shared database, whose backend has not loaded Python."""
    with Database(dbname=c_database.name) as database:
        yield database


@pytest.fixture
def roles(db):
    """Two plain users, each with a schema of its name, who last as long as the transaction."""
    names = f"alice_{os.getpid()}", f"bob_{os.getpid()}"
    for name in names:
        db.execute(f"CREATE ROLE {name}; CREATE SCHEMA AUTHORIZATION {name}")
        db.execute(f"GRANT USAGE ON SCHEMA {name} TO PUBLIC")
    return names


@pytest.fixture
def root():
    """A directory that the server's user can enter."""
    with scratch_directory() as directory:
        yield directory


@pytest.fixture
def bare(root):
    """A private copy of the server's installation, without plruby."""
    copy = private_copy(find_postgres(), root / "prefix")
    if copy is None:
        pytest.skip("this server does not run from a private copy")
    return copy

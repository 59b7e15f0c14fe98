"""Fixtures on the real extension and real Ruby. Run the tests with `./dev test`."""

import itertools
import os
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
from hypothesis import HealthCheck, settings
from pytest_postgresql.janitor import DatabaseJanitor

from plx_py.deploy.throwaway import throwaway_server

pytest.register_assert_rewrite("tests.support")

from tests.support import compare  # noqa: E402
from tests.support.database import Database  # noqa: E402
from tests.support.ruby import Ruby  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_numbers = itertools.count()


def pytest_configure(config):
    """Tests drop databases and roles, so they run on no server but a throwaway one."""
    if "PLRUBY_SERVER_LOG" not in os.environ:
        stack = ExitStack()
        config.add_cleanup(stack.close)
        os.environ.update(stack.enter_context(throwaway_server()).environment)


@contextmanager
def _database(options, *, extension=True):
    name = f"test_{os.getpid()}_{next(_numbers)}"
    place = {"host": os.environ["PGHOST"], "port": os.environ["PGPORT"]}
    janitor = DatabaseJanitor(user=os.environ["PGUSER"], dbname=name, **place)
    with janitor.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
    try:
        with Database(dbname=name) as database:
            if extension:
                database.execute("CREATE EXTENSION plruby")
            yield database
    finally:
        janitor.drop()


@pytest.fixture
def new_database():
    """Makes databases of the test's own, in autocommit mode, given CREATE DATABASE's options."""
    with ExitStack() as stack:
        yield lambda options="", **rest: stack.enter_context(_database(options, **rest))


@pytest.fixture(scope="session")
def c_database():
    with _database("LOCALE 'C'") as database:
        yield database


@pytest.fixture(scope="session")
def icu_database(c_database):
    """None where the server has no ICU, or (in 14) cannot make it a database's default."""
    has_icu = c_database.value(
        "SELECT EXISTS (SELECT FROM pg_collation WHERE collname = 'en-x-icu')"
    )
    if c_database.version < 15 or not has_icu:
        yield None
        return
    with _database("LOCALE_PROVIDER icu ICU_LOCALE 'en-US'") as database:
        yield database


@contextmanager
def _undone(database):
    if database.connection.closed:
        database.__init__(dbname=database.name)
    database.notices.clear()
    with database.scratch():
        yield database


@pytest.fixture
def db(c_database):
    """A UTF-8 database with the C collation, in a transaction that is rolled back."""
    with _undone(c_database) as database:
        yield database


@pytest.fixture
def icu_db(icu_database):
    """As `db`, with ICU's en-US as the default collation."""
    if icu_database is None:
        pytest.skip("this server has no ICU databases")
    with _undone(icu_database) as database:
        yield database


@pytest.fixture(scope="session")
def ruby():
    oracle = Ruby()
    yield oracle
    oracle.close()


@pytest.fixture(scope="session")
def rails():
    """Ruby with ActiveSupport."""
    oracle = Ruby(active_support=True)
    yield oracle
    oracle.close()


@pytest.fixture
def agrees(request, db, ruby):
    """`agrees(signature, body, *calls)`: each call gives Ruby's value, or its class of error."""

    def check(signature, body, *calls, rails=False, icu=False):
        __tracebackhide__ = True
        oracle = request.getfixturevalue("rails") if rails else ruby
        databases = [db, request.getfixturevalue("icu_database") if icu else None]
        for database in filter(None, databases):
            if found := compare.differences(database, oracle, signature, body, calls):
                where = "" if database is db else " under ICU"
                examples = [gap.example for gap in found]
                pytest.fail("\n".join([f"{body}\ndiffers from Ruby{where}:", *examples]))

    return check


@pytest.fixture
def refuses(db):
    """`refuses(signature, body, message, hint=, at=, sqlstate=)`: CREATE fails so."""
    return partial(compare.refusal, db)

"""The recipes that must hold with several connections at once."""

import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.support.database import Database

PRODUCERS = """
CREATE SEQUENCE runs;
CREATE FUNCTION steady(key text) RETURNS text LANGUAGE plruby AS $$ nextval("runs"); "v:#{key}" $$;
CREATE FUNCTION flaky(key text) RETURNS text LANGUAGE plruby AS $$
  nextval("runs") == 1 ? raise("down") : "up"
$$;
CREATE FUNCTION broken(key text) RETURNS text LANGUAGE plruby AS $$
  pg_advisory_xact_lock(1)
  raise "down"
$$;
"""


def race(database, opening, statements):
    """Run statements on connections of their own, all blocked until `opening` commits."""

    def run(statement):
        with Database(dbname=database.name) as other:
            try:
                return other.value(statement)
            except psycopg.errors.RaiseException as error:
                return error.diag.message_primary

    blocked = "SELECT count(*) FROM pg_locks WHERE %s = ANY(pg_blocking_pids(pid))"
    with ThreadPoolExecutor(len(statements)) as pool:
        with database.connection.transaction():
            first = database.value(opening)
            results = [pool.submit(run, statement) for statement in statements]
            deadline = time.monotonic() + 60
            while not database.value(blocked, database.connection.info.backend_pid):
                assert time.monotonic() < deadline, "nothing waited"
                time.sleep(0.01)
        return [first, *(result.result() for result in results)]


@pytest.fixture
def cache(new_database, recipe):
    database = new_database()
    database.execute(recipe("cached") + PRODUCERS)
    return database


def runs(database):
    return database.value("SELECT last_value FROM runs")


def test_cache_computes_each_key_once(cache):
    keys = ["a", "b", "a", "constructor", "__proto__", "__proto__", "it's"]
    assert [cache.value("SELECT cached(%s, 'steady')", key) for key in keys] == [
        f"v:{k}" for k in keys
    ]
    assert runs(cache) == len(set(keys))


def test_concurrent_callers_share_one_computation(cache):
    ask = "SELECT cached('a', 'steady')"
    assert race(cache, ask, [ask, ask]) == ["v:a"] * 3
    assert runs(cache) == 1


def test_a_failure_is_not_cached(cache):
    assert cache.error("SELECT cached('a', 'flaky')").message == "down"
    assert cache.value("SELECT cached('a', 'flaky')") == "up"


def test_every_waiter_sees_the_failure(cache):
    ask = "SELECT cached('a', 'broken')"
    assert race(cache, "SELECT pg_advisory_xact_lock(1)", [ask, ask])[1:] == ["down", "down"]
    assert cache.rows("SELECT * FROM cache_entries") == []


def event(id, type, minute):
    return f"SELECT apply_payment_event('{id}', 'o', '{type}', '2025-01-01 00:0{minute}Z')"


def state(database):
    return database.value("SELECT payment_status('o')"), database.column("TABLE shipments")


@pytest.mark.parametrize(
    ("events", "outcomes", "status", "shipped"),
    [
        ([], [], None, []),
        ([(1, "paid", 1)], ["applied"], "paid", ["o"]),
        ([(1, "failed", 1)], ["applied"], "failed", []),
        ([(1, "paid", 1), (1, "paid", 1)], ["applied", "duplicate"], "paid", ["o"]),
        ([(1, "paid", 1), (2, "paid", 2)], ["applied", "applied"], "paid", ["o"]),
        ([(2, "refunded", 2), (1, "paid", 1)], ["applied", "stale"], "refunded", []),
        ([(2, "paid", 2), (1, "failed", 1)], ["applied", "stale"], "paid", ["o"]),
    ],
)
def test_payment_events(db, recipe, events, outcomes, status, shipped):
    db.execute(recipe("payment_events"))
    assert [db.value(event(*fields)) for fields in events] == outcomes
    assert state(db) == (status, shipped)


@pytest.mark.parametrize(
    ("first", "second", "outcome", "status", "shipped"),
    [
        ((1, "paid", 1), (1, "paid", 1), "duplicate", "paid", ["o"]),
        ((1, "paid", 1), (2, "paid", 2), "applied", "paid", ["o"]),
        ((2, "refunded", 2), (1, "paid", 1), "stale", "refunded", []),
    ],
)
def test_payment_events_from_two_connections(
    new_database, recipe, first, second, outcome, status, shipped
):
    database = new_database()
    database.execute(recipe("payment_events"))
    assert race(database, event(*first), [event(*second)]) == ["applied", outcome]
    assert state(database) == (status, shipped)

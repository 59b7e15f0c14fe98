"""Nothing crashes a backend: limits, cancels, leaks and a second user of Python."""

import os
import subprocess
import threading
import time

import psycopg
import pytest

from plx_py import limits
from plx_py.deploy.cluster import Cluster
from plx_py.deploy.install import server_user
from plx_py.deploy.postgres import find_postgres
from plx_py.deploy.throwaway import with_extension
from tests.support.database import Database, definition
from tests.support.programs import cpu_seconds, memory_bytes

MEGABYTE = 1 << 20
DEEP = 20_000
LINE = "x = x * 3 % 7 + (x > 2 ? n : 1)\n"
LONG_BODY = f"x = n\n{LINE * 30_000}x"
DOUBLING = "".join(
    f"def m{i + 1}(x) = m{i}(m{i}(x) {{ yield _1 }}) {{ yield _1 }}\n" for i in range(40)
)
PAST_THE_LIMITS = {
    "size": "n\n" * limits.SOURCE_BYTES,
    "parentheses": "(" * DEEP + "n" + ")" * DEEP,
    "arrays": "[" * DEEP + "]" * DEEP,
    "operators": "n" + " + n" * DEEP,
    "negations": "!" * DEEP + "n",
    "calls": "n" + ".abs" * DEEP,
    "ifs": "if n\n" * DEEP + "n\n" + "end\n" * DEEP,
    "elsifs": "if n == 0 then 1\n" + "elsif n == 1 then 2\n" * DEEP + "end",
    "blocks": "1.times { " * DEEP + "}" * DEEP,
    "interpolations": '"#{' * DEEP + "n" + '}"' * DEEP,
    "regexp": '"a".match?(/' + "(" * DEEP + "a" + ")" * DEEP + "/) ? 1 : 0",
    "inlining": f"def m0(x) = yield x\n{DOUBLING}m40(n) {{ _1 }}",
    "sql operators": 'fetch_value("SELECT 1' + "+1" * 200_000 + '")',
    "sql subqueries": 'fetch_value("SELECT ' + "(SELECT " * DEEP + "1" + ")" * DEEP + '")',
}
NEAR = limits.NESTING - 10
WITHIN_THE_LIMITS = {
    "operators": "n" + " + n" * NEAR,
    "calls": "n" + ".abs" * NEAR,
    "ifs": "if n > 0\n" * (NEAR // 2) + "n\n" + "end\n" * (NEAR // 2),
    "elsifs": "if n == 0 then 1\n" + "elsif n == 2 then 2\n" * (NEAR // 2) + "else 3 end",
}


def limit(database, option):
    """Have the backend's own user change one of its resource limits."""
    user = server_user()
    identity = {"user": user.pw_uid, "group": user.pw_gid} if os.geteuid() == 0 else {}
    pid = database.connection.info.backend_pid
    subprocess.run(["prlimit", f"--pid={pid}", option], check=True, **identity)


def cap_memory(database, more):
    database.execute("DO LANGUAGE plruby ''")
    limit(database, f"--as={memory_bytes(database, 'VmSize') + more}:")


def lift_cap(database):
    limit(database, "--as=unlimited:")


def assert_still_compiles(database):
    database.notices.clear()
    database.execute("DO LANGUAGE plruby 'puts 6 * 7'")
    assert [notice.message for notice in database.notices] == ["42"]


@pytest.mark.parametrize("shape", PAST_THE_LIMITS)
def test_past_a_limit_comes_a_refusal(fresh, shape):
    cap_memory(fresh, 500 * MEGABYTE)
    report = fresh.error(definition("(n int) RETURNS int", PAST_THE_LIMITS[shape]))
    assert report.sqlstate in ("54000", "54001"), report.message
    assert_still_compiles(fresh)


@pytest.mark.parametrize("shape", WITHIN_THE_LIMITS)
def test_within_the_limits_comes_the_answer(agrees, shape):
    agrees("(n int) RETURNS int", WITHIN_THE_LIMITS[shape], 1)


def test_a_small_stack_is_not_overrun(fresh):
    limit(fresh, f"--stack={5 * MEGABYTE}")
    assert fresh.error(definition("(n int) RETURNS int", PAST_THE_LIMITS["blocks"])).message
    assert_still_compiles(fresh)


@pytest.mark.parametrize(("megabytes", "lines"), [(2, 350), (17, 700), (20, 1500), (40, 30_000)])
def test_running_out_of_memory_is_an_error(fresh, megabytes, lines):
    cap_memory(fresh, megabytes * MEGABYTE)
    body = f"x = n\n{LINE * lines}x"
    assert fresh.error(definition("(n int) RETURNS int", body)).sqlstate == "53200"
    lift_cap(fresh)
    assert_still_compiles(fresh)


def test_no_room_to_start_python_is_an_error(fresh):
    limit(fresh, f"--as={memory_bytes(fresh, 'VmSize') + 9 * MEGABYTE}:")
    assert fresh.error("DO LANGUAGE plruby ''").sqlstate == "53200"


@pytest.mark.parametrize("after", [0.02, 0.3, 1.5])
def test_a_cancel_stops_a_long_compilation(fresh, after):
    """The first of these comes while the compiler is being imported."""
    start = cpu_seconds(fresh)

    def cancel():
        while cpu_seconds(fresh) < start + after:
            time.sleep(0.005)
        cancelled_at.append(cpu_seconds(fresh))
        fresh.connection.cancel()

    cancelled_at = []
    threading.Thread(target=cancel, daemon=True).start()
    assert fresh.error(definition("(n int) RETURNS int", LONG_BODY)).sqlstate == "57014"
    assert cpu_seconds(fresh) - cancelled_at[0] < 0.5
    assert_still_compiles(fresh)


def test_statement_timeout_stops_a_long_compilation(fresh):
    fresh.execute("SET statement_timeout = '300ms'")
    report = fresh.error(definition("(n int) RETURNS int", LONG_BODY))
    assert "statement timeout" in report.message
    fresh.execute("RESET statement_timeout")
    assert_still_compiles(fresh)


@pytest.mark.parametrize(
    ("setting", "sqlstate"), [("statement_timeout", "57014"), ("lock_timeout", "55P03")]
)
def test_a_timeout_during_a_question_is_not_taken_for_an_answer(new_database, setting, sqlstate):
    db = new_database()
    db.execute("CREATE TABLE t (n int); DO LANGUAGE plruby ''")
    with Database(dbname=db.name) as other:
        other.execute("BEGIN; LOCK t")
        db.execute(f"SET {setting} = '500ms'")
        report = db.error(definition("() RETURNS void", 'perform("SELECT n FROM t")'))
    assert report.sqlstate == sqlstate
    db.execute(f"RESET {setting}")
    assert_still_compiles(db)


def test_terminating_a_compilation_ends_only_its_backend(fresh, db):
    pid = fresh.connection.info.backend_pid
    assert_still_compiles(fresh)
    timer = threading.Timer(0.5, db.execute, [f"SELECT pg_terminate_backend({pid})"])
    timer.start()
    with pytest.raises(psycopg.errors.AdminShutdown):
        fresh.create("(n int) RETURNS int", LONG_BODY)
    timer.join()
    assert db.value("SELECT 1") == 1


@pytest.mark.slow
def test_do_blocks_leak_nothing(fresh):
    def run_blocks(numbers):
        for n in numbers:
            body = f'v{n} = fetch_value("SELECT {n}") + 1' if n % 10 == 0 else f"v{n} = {n}"
            if n % 10 == 5:
                fresh.error(f"DO LANGUAGE plruby $$ {body} + $$")
            else:
                fresh.execute(f"DO LANGUAGE plruby $$ {body} $$")
        return memory_bytes(fresh, "RssAnon")

    warm = run_blocks(range(1_000))
    assert run_blocks(range(1_000, 11_000)) - warm < MEGABYTE


@pytest.fixture
def plpython(fresh):
    if not fresh.rows("SELECT FROM pg_available_extensions WHERE name = 'plpython3u'"):
        pytest.skip("this server has no plpython3u")


@pytest.mark.usefixtures("plpython")
def test_a_question_may_run_plpython(fresh):
    fresh.execute("""
        BEGIN;
        CREATE EXTENSION plpython3u;
        CREATE FUNCTION even(n int) RETURNS boolean LANGUAGE plpython3u AS 'return n % 2 == 0';
        CREATE DOMAIN even AS int CHECK (even(VALUE))
    """)
    fresh.create("() RETURNS int", """fetch_value("SELECT cardinality('{2}'::even[])")""")
    assert fresh.value("SELECT f()") == 1


@pytest.mark.usefixtures("plpython")
@pytest.mark.parametrize("ruby_first", [True, False])
def test_plpython_shares_the_connection(fresh, ruby_first):
    fresh.execute("BEGIN")
    if ruby_first:
        assert_still_compiles(fresh)
    fresh.execute("""
        CREATE EXTENSION plpython3u;
        CREATE FUNCTION state() RETURNS text LANGUAGE plpython3u AS $$
          import gc, sys
          return repr((sys.path, sys.getrecursionlimit(), sys.getdlopenflags(), gc.isenabled()))
        $$
    """)
    before = fresh.value("SELECT state()")
    fresh.execute("""DO LANGUAGE plpython3u $$ plpy.execute("DO LANGUAGE plruby 'puts 1'") $$""")
    assert_still_compiles(fresh)
    assert fresh.value("SELECT state()") == before
    assert "plruby" not in before


@pytest.mark.parametrize(
    ("variables", "ignored"),
    [
        ({"PYTHONHOME": "/no/such/python"}, True),
        ({"PYTHONIOENCODING": "none", "PYTHONMALLOC": "none"}, True),
        ({"PYTHONPATH": "/my/modules"}, False),
    ],
    ids=["home", "others", "usable"],
)
def test_pythons_variables_in_the_servers_environment(root, variables, ignored):
    cluster = Cluster(with_extension(find_postgres(), root / "prefix"), root / "cluster")
    cluster.initialize()
    cluster.variables = variables
    with cluster.running(), Database(cluster.dsn("postgres")) as db:
        db.execute("CREATE EXTENSION plruby")
        assert_still_compiles(db)
        if (cluster.postgres.pkglibdir / "plpython3.so").exists():
            assert ("ignores the server's PYTHON" in cluster.log.read_text()) == ignored
            db.execute("CREATE EXTENSION plpython3u")
            db.execute("DO LANGUAGE plpython3u 'import sys; plpy.notice(sys.path)'")
            assert ("/my/modules" in db.notices[-1].message) != ignored


def test_starting_python_leaves_the_locale_alone(fresh):
    assert_still_compiles(fresh)
    assert fresh.value("SELECT upper('é')") == "é"

"""After a type changes, a function is right or raises, until it is recompiled."""

import pytest

from tests.support.compare import call_f, same
from tests.support.database import Report

TYPES = {
    "int": "7",
    "bigint": "5000000001",
    "numeric": "7.5",
    "float8": "7.5",
    "text": "'7'",
    "boolean": "true",
    "date": "'2024-02-29'",
    "timestamptz": "'2024-02-29 12:30+00'",
    "jsonb": "'7.5'",
}
READS = {
    "a value": 'v = fetch_value("SELECT v FROM t")',
    "a row": 'v = fetch_one("SELECT * FROM t").v',
    "a loop": 'v = nil\nquery("SELECT v FROM t").each { |row| v = row.v }',
    "stored rows": 'rows = query("SELECT v FROM t")\nrows.size\nv = rows.first.v',
    "a chain": 'v = query("SELECT v FROM t").map { |row| row.v }.last',
    "a cursor": 'c = open_cursor("SELECT v FROM t")\nv = fetch_from(c).v\nclose_cursor(c)',
    "two values": 'v, w = fetch_one("SELECT v, 1 FROM t")',
    "a function": "v = read_v()",
    "an array": 'v = fetch_value("SELECT ARRAY[v] FROM t")[0]',
    "a composite": 'v = fetch_value("SELECT t FROM t").v',
    "a row type": 'r = fetch_one("SELECT * FROM t") #:: t%ROWTYPE\nv = r.v',
}
READ_V = "CREATE FUNCTION read_v() RETURNS {} LANGUAGE sql AS 'SELECT v FROM t'"


@pytest.mark.parametrize("read", READS)
@pytest.mark.parametrize("before", TYPES)
def test_a_function_is_right_or_raises(db, before, read):
    """Right is what the function gives once it has been recompiled."""
    use = "v / 2" if before in ("int", "bigint", "numeric", "float8") else "v"
    db.execute(f"CREATE TABLE t AS SELECT {TYPES[before]}::{before} AS v")
    db.execute(READ_V.format(before))
    db.create("() RETURNS text", f'{READS[read]}\n"#{{{use}}}"')
    assert db.value("SELECT f()")
    for after, value in TYPES.items():
        with db.scratch():
            db.execute(f"ALTER TABLE t ALTER v TYPE {after} USING {value}::{after}")
            db.execute(f"DROP FUNCTION read_v; {READ_V.format(after)}")
            # A new row in pg_proc drops plpgsql's cached plans, as a new connection would.
            db.execute("ALTER FUNCTION f COST 99")
            stale = call_f(db, (), ())
            if isinstance(stale, Report):
                continue
            db.execute("SELECT plruby.recompile('f')")
            assert same(stale, call_f(db, (), ())), f"{before} to {after}"


@pytest.mark.parametrize(
    "body",
    [
        'query("SELECT v FROM t").sum { |row| row.v / 2 }',
        'total = 0\nquery("SELECT v FROM t").each { |row| total += row.v / 2 }\ntotal',
        'query("SELECT v FROM t").count { |row| row.v / 2 == 3 }',
    ],
)
def test_a_fused_query_raises_too(db, body):
    db.execute("CREATE TABLE t AS SELECT 7 AS v")
    db.create("() RETURNS bigint", body)
    db.execute("ALTER TABLE t ALTER v TYPE numeric USING 7.5")
    assert db.error("SELECT f()").sqlstate == "42883"


@pytest.mark.parametrize(
    "body",
    [
        'row = fetch_one("SELECT * FROM t")\nrow.b',
        'b = nil\nquery("SELECT * FROM t").each { |row| b = row.b }\nb',
        'query("SELECT * FROM t").map { |row| row.b }.first',
    ],
)
def test_columns_that_change_places_are_not_mixed_up(db, body):
    db.execute("CREATE TABLE t AS SELECT 1 AS a, 2 AS b")
    db.create("() RETURNS int", body)
    db.execute("ALTER TABLE t DROP a, ADD a int DEFAULT 1")
    stale = call_f(db, (), ())
    assert isinstance(stale, Report) or stale == 2


def test_a_function_survives_being_renamed_and_moved(db):
    db.create("(f int, found int, OUT total int)", "total = f + found")
    db.execute("CREATE SCHEMA app; ALTER FUNCTION f RENAME TO g; ALTER FUNCTION g SET SCHEMA app")
    assert db.value("SELECT app.g(1, 2)") == 3
    assert db.rows("SELECT * FROM plruby.check()") == []


@pytest.fixture
def changed(db):
    db.execute("CREATE TABLE t AS SELECT 7 AS a, 7 AS b, 7 AS c")
    for column in "abc":
        db.create("() RETURNS text", f'(fetch_value("SELECT {column} FROM t") / 2).to_s', column)
    assert db.rows("SELECT * FROM plruby.check()") == []
    db.execute("ALTER TABLE t ALTER b TYPE float8, DROP c")
    return db


def test_check_lists_what_would_compile_differently_or_not_at_all(changed):
    assert changed.rows("SELECT function::text, status, message FROM plruby.check()") == [
        ("b()", "stale", "it now compiles to other code"),
        ("c()", "broken", 'column "c" does not exist'),
    ]


def test_recompile_keeps_owner_grants_and_settings(changed, roles):
    db, (alice, bob) = changed, roles
    db.execute(f"""
        ALTER FUNCTION b OWNER TO {alice}; ALTER TABLE t OWNER TO {alice};
        REVOKE ALL ON FUNCTION b FROM PUBLIC; GRANT EXECUTE ON FUNCTION b TO {bob};
        ALTER FUNCTION b STABLE SECURITY DEFINER COST 7 SET work_mem = '9MB'
    """)
    everything_else = "SELECT to_jsonb(p) - 'prosrc' FROM pg_proc p WHERE oid = 'b'::regproc"
    before = db.value(everything_else)
    assert db.error("SELECT b()").sqlstate == "42883"
    db.execute("SET LOCAL check_function_bodies = off; SELECT plruby.recompile('b')")
    assert db.value("SELECT b()") == "3.5"
    assert db.value(everything_else) == before
    assert db.column("SELECT function::text FROM plruby.check()") == ["c()"]


def test_a_failed_recompile_changes_nothing(changed):
    report = changed.error("SELECT plruby.recompile('c')")
    assert report.sqlstate == "42703"
    assert "recompilation of plruby function c()" in report.context
    changed.execute("ALTER TABLE t ADD c int DEFAULT 9")
    assert changed.value("SELECT c()") == "4"


def test_explain_says_when_it_shows_other_code_than_is_stored(changed):
    changed.execute("SELECT plruby.explain('a')")
    assert changed.notices == []
    changed.execute("SELECT plruby.explain('b')")
    assert "plruby.recompile" in changed.notices[0].hint


def test_check_lists_only_the_callers_functions(changed, roles):
    changed.execute(f"ALTER FUNCTION b OWNER TO {roles[0]}; SET LOCAL ROLE {roles[0]}")
    assert changed.column("SELECT function::text FROM plruby.check()") == ["b()"]

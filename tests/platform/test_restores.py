"""A restore has no search_path, and creates functions in an order of its own."""

import os
from pathlib import Path

import pytest

from plx_py.catalog.remote import connection_catalog
from plx_py.compiler import compile_body
from plx_py.emit import stored
from plx_py.export.databases import Scratch
from plx_py.export.files import File
from plx_py.export.translate import Translation
from tests.support.database import definition
from tests.support.programs import psql
from tests.support.releases import restored

POSTS = """
CREATE FUNCTION tidy(s text) RETURNS text IMMUTABLE LANGUAGE plruby AS $$ s.squish $$;
CREATE FUNCTION slug(s text) RETURNS text IMMUTABLE LANGUAGE plruby AS $$ tidy(s).tr(" ", "-") $$;
CREATE TABLE posts (title text, slug text GENERATED ALWAYS AS (slug(title)) STORED);
INSERT INTO posts VALUES ('a  b');
CREATE INDEX ON posts (slug(title || 'x'));
"""
CALLEES = """
CREATE SCHEMA "My App"; SET LOCAL search_path = public, "My App";
CREATE TYPE "My App".mood AS ENUM ('sad');
CREATE FUNCTION "My App".tidy(s text) RETURNS text IMMUTABLE RETURN btrim(s);
CREATE FUNCTION "My App"."Loud"(s text, OUT a text, OUT b int) IMMUTABLE RETURN (upper(s), 1);
CREATE FUNCTION parts(s text) RETURNS SETOF text IMMUTABLE LANGUAGE sql AS 'SELECT s';
CREATE AGGREGATE glued(text) (SFUNC = textcat, STYPE = text);
CREATE FUNCTION length(n numeric) RETURNS int IMMUTABLE RETURN -1;
CREATE FUNCTION abs(n varchar) RETURNS int IMMUTABLE RETURN -2;
CREATE FUNCTION upper(s varchar) RETURNS text IMMUTABLE RETURN 'mine';
"""


def exported(script, new_database):
    translation = Translation(Scratch(new_database(extension=False).connection), lambda *_: None)
    output = translation.run((), [File("in.sql", script)])
    assert [each.report() for each in translation.problems if each.is_error] == []
    return output


@pytest.mark.parametrize("export", [False, True], ids=["extension", "exported"])
def test_a_generated_column_keeps_its_rows(new_database, export):
    db = new_database(extension=not export)
    psql(db.name, exported(POSTS, new_database) if export else POSTS)
    assert restored(db, new_database).rows("TABLE posts") == [("a  b", "a-b")]


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("tidy(s)", "a"),
        ("TIDY(s: s)", "a"),
        ("Loud(s).a", " A"),
        ("parts(s).map { tidy(_1) }.join", "a"),
        ("def inner(x) = tidy(x)\ninner(s)", "a"),
        ("tidy(untyped)", "b"),
        ('"#{length(s)} #{length(5)} #{abs(-3)} #{abs(s)}"', "2 -1 3 -2"),
        ('fetch_value("SELECT tidy(#{s})")', "a"),
        ('fetch_one("SELECT TIDY (#{s}), 1 AS n").tidy', "a"),
        ("""fetch_value("SELECT a FROM\\"Loud\\"(#{s})")""", " A"),
        ('fetch_value("SELECT glued(p) OVER () FROM parts(#{s}) AS tidy(p)")', " a"),
        ("""fetch_value("WITH tidy(x) AS (SELECT 'tidy(') SELECT tidy(x) FROM tidy")""", "tidy("),
        ('fetch_value("SELECT upper(#{s}::text) || upper(#{s}::varchar)")', " Amine"),
        ("""fetch_value("SELECT concat('sad'::mood, mood 'sad', mood('sad'))")""", "sadsadsad"),
        (
            """fetch_value("SELECT substring(trim(#{s}), 1) || position('a' IN #{s})")""",
            "a2",
        ),
        ("""fetch_value("SELECT tidy(#{s}) AS v ORDER BY #{"v"}").to_s""", "a"),
        ('q = "SELECT 1"\nq = "SELECT tidy(#{s})" if s\nfetch_value(q).to_s', "a"),
    ],
)
def test_an_immutable_function_needs_no_search_path(db, body, result):
    db.execute(CALLEES)
    db.create("(s text, untyped anyelement) RETURNS text IMMUTABLE", body)
    assert db.notices == []
    oid, form = db.rows("SELECT oid, prosrc FROM pg_proc WHERE proname = 'f'")[0]
    catalog = connection_catalog(db.connection)
    assert stored.read(form).has_code(compile_body(body, catalog.signature(oid), catalog).code)
    db.execute("SET LOCAL search_path = ''")
    assert db.value("SELECT public.f(' a', ' b'::text)") == result


def test_a_later_overload_does_not_change_an_immutable_function(db):
    body = 'initcap(s) + fetch_value("SELECT initcap(#{s})")'
    db.create("(s text) RETURNS text IMMUTABLE", body)
    db.create("(s text) RETURNS text STABLE", body, name="g")
    db.execute("CREATE FUNCTION initcap(text) RETURNS text RETURN 'mine'")
    db.execute("SET LOCAL search_path = public, pg_catalog")
    assert db.rows("SELECT f('a'), g('a')") == [("AA", "minemine")]


@pytest.mark.parametrize(
    "body", ["length(x)", 'fetch_value("SELECT length(#{x})")', 'fetch_value("SELECT later(1)")']
)
def test_a_callee_that_cannot_be_bound_gets_a_warning(db, body):
    db.execute(CALLEES)
    db.create("(x anyelement) RETURNS int IMMUTABLE", body)
    (warning,) = [each for each in db.notices if "search_path" in each.message]
    assert warning.at.startswith(("length(", "later("))


@pytest.fixture
def unchecked(db):
    db.execute("SET LOCAL check_function_bodies = off")
    return db


PARITY = """
CREATE FUNCTION is_even(n int) RETURNS boolean IMMUTABLE LANGUAGE plruby AS $$
  n == 0 ? true : is_odd(n - 1)
$$;
CREATE FUNCTION is_odd(n int) RETURNS boolean IMMUTABLE LANGUAGE plruby AS $$
  n != 0 && is_even(n - 1)
$$;
"""


def test_two_functions_call_each_other(unchecked):
    db = unchecked
    db.execute(PARITY)
    assert [each.message for each in db.notices] == [
        "no function public.is_odd takes this call yet"
    ]
    for _ in range(2):
        with db.scratch():
            db.execute("SET LOCAL search_path = ''")
            assert db.rows("SELECT public.is_even(10), public.is_even(7)") == [(True, False)]
        db.execute("SELECT plruby.recompile(function) FROM plruby.check() WHERE status = 'stale'")
    assert "EXECUTE" not in db.value("SELECT plruby.explain('is_even')")


def test_an_extensions_script_may_call_ahead(db):
    shared = Path(db.value("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'")) / "extension"
    name = f"parity_{os.getpid()}"
    files = {
        f"{name}.control": "default_version = '1'\nrequires = plruby",
        f"{name}--1.sql": PARITY,
    }
    try:
        for file, text in files.items():
            (shared / file).write_text(text)
            (shared / file).chmod(0o644)
        db.execute(f"CREATE SCHEMA parity; CREATE EXTENSION {name} SCHEMA parity")
    finally:
        for file in files:
            (shared / file).unlink()
    assert db.value("SELECT parity.is_even(4)") is True


def test_an_export_may_call_what_comes_later(new_database):
    first, _, second = PARITY.partition("$$;")
    db = new_database()
    db.execute(exported(f"SET check_function_bodies = off; {first}$$;", new_database) + second)
    assert db.value("SELECT is_even(4)") is True


@pytest.mark.parametrize(
    ("body", "callee", "result"),
    [
        ("later(n + 1) / -2", "(n int) RETURNS int RETURN n", "-4"),
        ("later(-n) + later(2**40)", "(n bigint) RETURNS bigint RETURN n", str(2**40 - 6)),
        ("later(s).upcase", "(s text) RETURNS text RETURN s", "IT'S \\ $1"),
        ('later("2020-01-02").day', "(d date) RETURNS date RETURN d", "2"),
        ("later(n / 4.0)", "(x numeric) RETURNS text RETURN x", "1.5"),
        ("later(-0.0)", "(x float8) RETURNS float8 RETURN x", "-0.0"),
        ("later(nil).inspect", "(n int) RETURNS int RETURN n", "nil"),
        (
            "later([n, 1], [s])",
            "(a int[], b text[]) RETURNS text RETURN a[1] || b[1]",
            "6it's \\ $1",
        ),
        ('later(JSON.parse("\\"1\\""))', "(j jsonb) RETURNS text RETURN jsonb_typeof(j)", "string"),
        ("later({a: n})", "(j jsonb) RETURNS text RETURN j", '{"a": 6}'),
        ("later(1, b: n)", "(a int, c int = 0, b int = 0) RETURNS int RETURN a + b", "7"),
        ("later(*[s, s])", "(VARIADIC t text[]) RETURNS int RETURN cardinality(t)", "2"),
        ("public.later + later", "() RETURNS int RETURN 2", "4"),
        ("later(n) ? 1 : 0", "(n int) RETURNS boolean RETURN false", "0"),
        ("later(n)\nfound?", "(n int) RETURNS void LANGUAGE plpgsql AS 'BEGIN END'", "false"),
        ('fetch_value("SELECT later(#{n + 1})")', "(n int) RETURNS int RETURN n", "7"),
    ],
)
@pytest.mark.parametrize("overloaded", [False, True], ids=["new", "overload"])
def test_a_call_is_left_for_run_time(unchecked, body, callee, result, overloaded):
    if overloaded:
        unchecked.execute("CREATE FUNCTION later(a point, b point, c point) RETURNS int RETURN 0")
    unchecked.create("(n int, s text) RETURNS text", f"({body}).to_s")
    assert unchecked.error("SELECT f(6, '')").sqlstate == "42883"
    unchecked.execute(f"CREATE FUNCTION later{callee}")
    assert unchecked.value("SELECT f(6, %s)", "it's \\ $1") == result


def test_an_overload_for_other_types_may_come_later(unchecked):
    unchecked.create("(n int) RETURNS int", "f(n > 0) + 1")
    unchecked.create("(b boolean) RETURNS int", "b ? 10 : 20")
    assert unchecked.value("SELECT f(1)") == 11


def test_a_procedure_may_come_later(unchecked):
    unchecked.create("(n int)", 'call("later", n + 1)', kind="PROCEDURE")
    unchecked.create("(n int)", "puts n", name="later", kind="PROCEDURE")
    unchecked.execute("CALL f(1)")
    assert unchecked.notices[-1].message == "2"


def test_a_later_void_is_nil(unchecked):
    unchecked.create("() RETURNS text", "later()")
    unchecked.create("() RETURNS int", "later() ? 1 : 0", name="g")
    unchecked.create("() RETURNS void", "puts 1", name="later")
    unchecked.notices.clear()
    assert unchecked.rows("SELECT f(), g() FROM generate_series(1, 2)") == [(None, 0)] * 2
    assert [each.message for each in unchecked.notices] == ["1"] * 4


def test_a_later_set_is_not_taken_for_its_first_row(unchecked):
    unchecked.create("() RETURNS int", "later().size")
    unchecked.execute(
        "CREATE FUNCTION later() RETURNS SETOF text LANGUAGE sql AS $$ SELECT 'abc' $$"
    )
    assert "set-returning" in unchecked.error("SELECT f()").message
    unchecked.execute("SELECT plruby.recompile('f')")
    assert unchecked.value("SELECT f()") == 1


def test_only_an_unchecked_create_leaves_calls_open(unchecked):
    db = unchecked
    db.create("() RETURNS int", "later(1)")
    assert db.column("SELECT status FROM plruby.check()") == ["broken"]
    assert db.error("SELECT plruby.recompile('f')").sqlstate == "42883"
    assert "query(sql)" in db.error(definition("() RETURNS int", "spi_exec('x')")).hint
    db.execute("RESET check_function_bodies")
    assert db.error(definition("() RETURNS int", "later(1)")).sqlstate == "42883"

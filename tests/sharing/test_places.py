"""Where a run-time error says that it comes from."""

from tests.export.clients import psql
from tests.support.database import Database, definition

BODY = """
def inner(n)
  10 / n
end
def outer(n) = inner(n - 1) + 1
def down(n) = n < 1 ? 1 / n : down(n - 1)

n > 5 ? down(n) : outer(n)
"""
INT = "(n int) RETURNS int"


def test_the_context_has_the_method_and_the_bodys_line(new_database):
    database = new_database()
    database.create(INT, BODY)
    with Database(dbname=database.name) as fresh:
        context = fresh.error("SELECT f(1)").context
        assert context.startswith("Ruby line 3 in inner\nPL/pgSQL function f(integer) line 8 at ")
        assert fresh.column("SELECT plruby.locate(%s)", context) == ["line 3 in inner"]
        assert fresh.error("SELECT f(6)").context.startswith("Ruby line 6 in down\n")


def test_a_do_block(db):
    context = db.error(f"DO LANGUAGE plruby $$n = 1{BODY}$$").context
    assert context.startswith("Ruby line 3 in inner\nPL/pgSQL function inline_code_block line 8 ")


def test_a_long_body_without_methods_keeps_its_one_line_of_context(db):
    db.create(INT, "h = Hash.new(0)\nn.times { h[_1 % 7] += 1; h[_1] += 2 }\nh.size / (n - 3)")
    (line,) = db.error("SELECT f(3)").context.splitlines()
    assert line.startswith("PL/pgSQL function f(integer) line 3 at ")
    code = db.value("SELECT prosrc FROM pg_proc WHERE proname = 'f'")
    assert max(map(len, code.splitlines())) < 200


def test_plpgsql_is_left_alone(db):
    db.create(INT, BODY)
    code = "BEGIN\n-- [9 > 4 in other]\nRETURN f(n); END"
    db.execute(f"CREATE FUNCTION g{INT} LANGUAGE plpgsql AS $${code}$$")
    lines = db.error("SELECT g(1)").context.splitlines()
    assert (len(lines), lines[-1]) == (3, "PL/pgSQL function g(integer) line 3 at RETURN")


def test_an_export_leads_to_the_scripts_line(write, plruby, target):
    write({"in.sql": f"-- One.\n{definition(INT, BODY)};"})
    psql(target, plruby("compile", "in.sql").out)
    context = target.error("SELECT f(1)").context
    assert target.column("SELECT plruby.locate(%s)", context) == ["in.sql:4 in inner"]

"""How arguments come in and results go out, for each kind of signature."""

from decimal import Decimal

import pytest

TYPES = """
CREATE TYPE pair AS (id int, name text);
CREATE TYPE mood AS ENUM ('sad', 'fine', 'glad');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
"""


@pytest.mark.parametrize(
    ("signature", "body", "arguments", "rows"),
    [
        ("(xs int[]) RETURNS int[]", "[xs[0], xs[-1], xs.size]", "'[5:6]={7,8}'", [([7, 8, 2],)]),
        ("(x real) RETURNS text", "x.to_s", "0.1", [("0.1",)]),
        ("(x real[]) RETURNS text", "x.inspect", "'{0.1}'", [("[0.1]",)]),
        ("(s varchar, c char(3)) RETURNS varchar", "s + c + '!'", "'a', 'b'", [("ab!",)]),
        ("(n positive) RETURNS positive", "n -= 5; n.abs", "2", [(3,)]),
        ("(int, text) RETURNS text", "args[1] * args[0]", "2, 'ab'", [("abab",)]),
        ('("order" int, "Total" int) RETURNS int', "order + args[1]", "1, 2", [(3,)]),
        ("(n int) RETURNS numeric", "n * 0.1", "3", [(Decimal("0.30000000000000004"),)]),
        ("(n int) RETURNS int[]", "[[1, n], [3, 4]]", "2", [([[1, 2], [3, 4]],)]),
        ("(m mood) RETURNS mood", "m < :glad ? :glad : m", "'sad'", [("glad",)]),
        ("(m mood) RETURNS text", "m == 'angry' ? '?' : m.upcase", "'sad'", [("SAD",)]),
        ("(a inet) RETURNS text", '"#{a} #{a == "10.0.0.1"}"', "'10.0.0.1'", [("10.0.0.1 true",)]),
        ("(n int) RETURNS pair", "{name: 'a', id: n}", "1", [(1, "a")]),
        ("(n int) RETURNS pair", "[n, 'a'] if n > 0", "1", [(1, "a")]),
        ("(OUT a int, OUT b text)", "[1, 'x']", "", [(1, "x")]),
        ("(OUT a int, OUT b text)", "{b: 'x'}", "", [(None, "x")]),
        (
            "(OUT a int, OUT b varchar)",
            "b = 'x'; b << 'y'; return if a.nil?; a = 1",
            "",
            [(None, "xy")],
        ),
        ("(INOUT a int, INOUT b int)", "return b, a", "1, 2", [(2, 1)]),
        ("(INOUT a int)", "a * 2", "4", [(8,)]),
        ("(OUT a int)", "begin; a = 1; return; ensure; a += 1; end", "", [(2,)]),
        ("(OUT xs text[])", "xs = []; xs << 'a'", "", [(["a"],)]),
        ("() RETURNS TABLE(a int, b text)", "a = 1; emit 5, 'x'; emit", "", [(5, "x"), (1, None)]),
        ("() RETURNS SETOF pair", "emit(id: 1); emit [2, 'b']", "", [(1, None), (2, "b")]),
        ("() RETURNS SETOF int", "3.times { |i| return if i == 2; emit i }", "", [(0,), (1,)]),
        ("(v anyelement) RETURNS text", 'v.nil? ? "none" : "<#{v}>"', "1.5::float8", [("<1.5>",)]),
        ("(a anyelement, b anyelement) RETURNS anyelement", "a > b ? a : b", "3, 4", [(4,)]),
    ],
)
def test_result(db, signature, body, arguments, rows):
    db.execute(TYPES)
    db.create(signature, body)
    assert db.rows(f"SELECT * FROM f({arguments})") == rows


@pytest.mark.parametrize(
    ("signature", "body", "arguments", "sqlstate"),
    [
        ("(n int) RETURNS smallint", "n * 1000", "40", "22003"),
        ("(n bigint) RETURNS bigint", "n * n", "5000000000", "22003"),
        ("(n int) RETURNS positive", "n", "0", "23514"),
        ("(xs int[]) RETURNS int", "xs.size", "'{{1},{2}}'", "0A000"),
        ("(n int) RETURNS int[]", "[[1], [n, n]]", "1", "2202E"),
        ("(n int) RETURNS int[]", "[[1], [1].drop(n)]", "1", "22023"),
        ("(s text) RETURNS mood", "s", "'angry'", "22P02"),
    ],
)
def test_a_value_that_does_not_fit_raises(db, signature, body, arguments, sqlstate):
    db.execute(TYPES)
    db.create(signature, body)
    assert db.error(f"SELECT f({arguments})").sqlstate == sqlstate


def test_a_set_that_nothing_is_added_to_gets_a_warning(db):
    db.create("() RETURNS SETOF int", "1 + 2")
    assert [notice.message for notice in db.notices] == ["this function returns an empty set here"]

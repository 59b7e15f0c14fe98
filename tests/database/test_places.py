"""Where each interpolation of a SQL literal stands.

In these literals `#{s}` is a String, `#{n}` an Integer and `#{a}` an Array.
"""

import re

import pytest

from plx_py.diagnostics import Diagnostic
from plx_py.queries import Hole, Word
from plx_py.queries.statements import read_statements
from plx_py.syntax import ast


def read(sql, binds=0):
    parts = []
    position = 0
    for number, piece in enumerate(re.split(r"(#\{\w*\})", sql)):
        if number % 2:
            kind = piece[2:-1]
            wrapper = kind if kind in ("raw", "ident", "literal") else None
            parts.append(Hole(number // 2, position, wrapper, kind == "s", kind == "a"))
        elif piece:
            parts.append(ast.Text(position, position + len(piece), piece))
        position += len(piece)
    holes = [Hole(100 + n, 0) for n in range(binds)]
    return read_statements(parts, holes, 0, bare_call=True)


def show(items):
    def slot(item):
        content = "".join(p if isinstance(p, str) else "?" for p in item.pieces)
        return f"<{item.role}{'!' * item.constant}{'' if content == '?' else ' ' + content}>"

    return "".join(item.text if isinstance(item, Word) else slot(item) for item in items)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT 1 WHERE a = #{n} LIMIT #{n}", "SELECT 1 WHERE a = <value> LIMIT <value>"),
        ("SELECT a[#{n}], #{s}::date", "SELECT a[<value>], <value>::date"),
        ("SELECT #{literal}", "SELECT <value>"),
        ("SELECT a LIKE'%#{s}%'", "SELECT a LIKE <string %?%>"),
        (r"SELECT E'\x41#{s}''', U&'\0042#{s}'", "SELECT <string A?'>, <string B?>"),
        ("SELECT $q$it's #{s}$q$", "SELECT <string it's ?>"),
        ("SELECT 'a#{s}'\n'b'", "SELECT <string a?b>"),
        ("SELECT interval '#{n} days'", "SELECT CAST(<string ? days> AS interval)"),
        ("SELECT interval '#{n}' day", "SELECT interval <string!> day"),
        ("SELECT extract(#{s} FROM d)", "SELECT extract(<value!> FROM d)"),
        ("SELECT a IN (#{a}), a NOT IN (#{a})", "SELECT a = ANY (<list>), a <> ALL (<list>)"),
        ("SELECT a IN (#{n})", "SELECT a IN (<value>)"),
        ("TABLE #{s}.#{s}", "TABLE <name>.<name>"),
        ("TABLE Logs_#{n}", "TABLE <name logs_?>"),
        ('SELECT "A""#{s}", t.#{s}, 1 AS #{s}', 'SELECT <name A"?>, t.<name>, 1 AS <name>'),
        ("SELECT #{ident}", "SELECT <name>"),
        ("UPDATE t SET #{s} = #{s}", "UPDATE t SET <name> = <value>"),
        ("INSERT INTO t (#{s}) VALUES (#{s})", "INSERT INTO t (<name>) VALUES (<value>)"),
        (
            "SELECT 1 GROUP BY #{s} ORDER BY a, #{s}",
            "SELECT 1 GROUP BY <column> ORDER BY a, <column>",
        ),
        ("SELECT f() OVER (PARTITION BY #{s})", "SELECT f() OVER (PARTITION BY <column>)"),
        ("TABLE t ORDER BY #{s} #{raw}", "TABLE t ORDER BY <column> <raw>"),
        ("SELECT a #{raw} #{n}", "SELECT a <raw> <value>"),
        ("#{raw} FROM #{s} #{raw} AND a = #{n}", "<raw> FROM <name> <raw> AND a = <value>"),
        ("SELECT #{raw}\nFROM t", "SELECT <raw>\nFROM t"),
        ("COMMENT ON TABLE #{s} IS #{s}", "COMMENT ON TABLE <name> IS <value!>"),
        ("ALTER SEQUENCE s RESTART #{n}", "ALTER SEQUENCE s RESTART <value!>"),
        ("SET LOCAL a.b = #{s}", "SET LOCAL a.b = <value!>"),
        ("tidy(#{n})", "SELECT tidy(<value>)"),
        ("SELECT 1 -- it's #{s}\n /* a /* b */ #{raw} */+ 2;", "SELECT 1 + 2"),
        ("SELECT 'a\nb', 'c\\d', $$e'$$, 'é'", r"SELECT E'a\nb', E'c\\d', 'e''', 'é'"),
        ("SELECT loop, t.into FROM t", 'SELECT "loop", t."into" FROM t'),
    ],
)
def test_rewrites(sql, expected):
    (statement,) = read(sql)
    assert show(statement.items) == expected


@pytest.mark.parametrize(
    ("sql", "message", "at"),
    [
        ("TABLE t ORDER BY id #{s}", "cannot stand here", "#{s}"),
        ("DELETE FROM t #{s}", "cannot stand here", "#{s}"),
        ("SELECT a #{s} FROM t", "cannot stand here", "#{s} FROM t"),
        ("SELECT 1 WHERE a #{s} 2", "cannot stand here", "#{s} 2"),
        ("SELECT 1#{n}0", "cannot stand here", "#{n}0"),
        ("TABLE t ORDER BY '#{s}'", "orders or groups nothing", "'#{s}'"),
        ("DO $$ BEGIN #{s}; END $$", "would become code", "#{s}; END $$"),
        ("SELECT 'é', #{n} FORM t x", 'syntax error at or near "t"', "t x"),
        ("SELECT 'open", "unterminated quoted string", "'open"),
        ("SELECT $1", "no value for $1", "$1"),
        ("SELECT 1 INTO t", "INTO is not supported", "SELECT 1 INTO t"),
        (" ; ", "is empty", " ; "),
    ],
)
def test_refusals(sql, message, at):
    with pytest.raises(Diagnostic) as refusal:
        read(sql)
    assert message in refusal.value.message
    assert sql[refusal.value.position :] == at


@pytest.mark.parametrize("terms", [3_000, 200_000])
def test_deep_sql_is_refused(terms):
    with pytest.raises(Diagnostic) as refusal:
        read("SELECT " + "1+" * terms + "1")
    assert refusal.value.sqlstate.startswith("54")


def test_a_bind_that_the_sql_never_reads_is_refused():
    with pytest.raises(Diagnostic, match=r"no \$2"):
        read("SELECT $1, '$2'", binds=2)


@pytest.mark.parametrize(
    ("sql", "warnings"),
    [
        ("SELECT #{s} FROM t", 1),
        ("SELECT sum(#{s}) FROM t WHERE #{s} = 'x' ORDER BY lower(#{s})", 3),
        ("SELECT 1 FROM t WHERE #{s}", 1),
        ("SELECT #{s}", 0),
        ("SELECT #{n}, #{s} AS label FROM t WHERE #{s} = a OR #{s} IS NULL", 0),
        ("INSERT INTO t SELECT #{s}, a FROM u", 0),
    ],
)
def test_strings_that_look_like_names(sql, warnings):
    assert len(read(sql)[0].warnings) == warnings


@pytest.mark.parametrize(
    ("sql", "kind", "returns_rows", "plain", "is_static"),
    [
        ("VALUES (1)", "select", True, True, True),
        ("SELECT 1 FROM t FOR UPDATE", "select", True, False, True),
        ("WITH d AS (DELETE FROM t) SELECT 1", "select", True, False, True),
        ("SELECT 1 FROM #{s}", "select", True, True, False),
        ("DELETE FROM t", "change", False, False, True),
        ("DELETE FROM t RETURNING *", "change", True, False, True),
        ("TRUNCATE t", "utility", False, False, False),
        ("COMMIT", "transaction", False, False, False),
    ],
)
def test_kinds(sql, kind, returns_rows, plain, is_static):
    (found,) = read(sql)
    assert (found.kind, found.returns_rows) == (kind, returns_rows)
    assert (found.plain, found.is_static) == (plain, is_static)


def test_statements_split_only_at_their_own_semicolons():
    sql = "SELECT ';'; CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT 1; END; SELECT 2"
    assert [statement.keyword for statement in read(sql)] == ["SELECT", "CREATE", "SELECT"]


def test_a_dynamic_order_keeps_the_columns():
    (statement,) = read("SELECT id FROM t WHERE a > #{n} ORDER BY #{s} #{raw} LIMIT 3")
    assert show(statement.stand_in) == "SELECT id FROM t WHERE a > <value> LIMIT 3"


def test_a_dynamic_table_leaves_only_what_the_text_says():
    (statement,) = read("SELECT count(*), a::date AS day, b, 1 FROM #{s}")
    assert statement.stand_in is None
    assert [(output.name, output.type) for output in statement.outputs] == [
        ("count", "bigint"),
        ("day", '"date"'),
        ("b", None),
        ("", None),
    ]

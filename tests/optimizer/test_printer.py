"""Printed code means what its tree says, whatever the names, values and settings."""

import math
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plx_py import ir
from plx_py.emit.layout import Margin
from plx_py.emit.printer import print_aligned, print_listing
from plx_py.sources import Sources


def run(db, value, returns):
    code = print_aligned(ir.Function((), (ir.Return(1, value),)))
    assert code.count("\n") == 1
    quoted = db.value("SELECT quote_literal(%s::text)", code)
    db.execute(f"CREATE OR REPLACE FUNCTION f() RETURNS {returns} LANGUAGE plpgsql AS {quoted}")
    return db.value("SELECT f()")


def number(value):
    return ir.Lit(value, ir.BIGINT)


@pytest.mark.parametrize("conforming", ["on", "off"])
@settings(max_examples=30)
@given(st.text(st.sampled_from("a'\\\"\n\r\t\x01\x7f%$é日-/*")))
def test_text_survives(db, conforming, text):
    db.execute(f"SET LOCAL standard_conforming_strings = {conforming}")
    assert run(db, ir.Lit(text, ir.TEXT), "text") == text


@pytest.mark.parametrize("value", [0.1, -0.0, 5e-324, 1.7976931348623157e308, -math.inf, math.nan])
def test_floats_are_exact(db, value):
    product = ir.Op("*", ir.Lit(1.0, ir.FLOAT), ir.Lit(value, ir.FLOAT))
    assert repr(run(db, product, "float8")) == repr(value)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (ir.Op("*", number(2**30), number(4)), 2**32),
        (ir.Op("-", number(1), ir.Op("-", number(2), number(-3))), -4),
        (ir.Unary("-", ir.Unary("-", number(-1))), -1),
        (ir.Op("+", number(-(2**63)), number(0)), -(2**63)),
        (ir.Op("+", ir.Unary("~", number(1)), number(2)), 0),
        (ir.Op("/", ir.Lit(Decimal(1), ir.NUMERIC), number(2)), Decimal("0.5")),
        (ir.Op("*", ir.Form("COALESCE", (number(2**30), number(1))), ir.Lit(4, ir.INTEGER)), 2**32),
        (ir.Index(ir.ArrayOf((number(7), number(8)), "bigint[]"), number(2)), 8),
    ],
)
def test_grouping_and_width(db, expr, expected):
    assert run(db, expr, "numeric") == expected


def test_statements_stand_on_their_lines():
    x, label = ir.Var("x", ir.BIGINT, "local"), ir.Label("each")
    small = ir.Op("<", ir.Ref(x), number(3))
    chain = ir.If(
        3,
        small,
        (ir.Assign(4, ir.Ref(x), number(3)),),
        (ir.If(5, ir.Unary("IS NULL", ir.Ref(x)), (ir.Return(6, number(0)),)),),
    )
    loop = ir.Loop(2, label, None, (chain, ir.If(8, small, (ir.Exit(8, label),))))
    assert print_aligned(ir.Function((), (loop, ir.Return(9, ir.Ref(x))))).split("\n") == [
        "DECLARE x bigint; BEGIN",
        "  LOOP",
        "    IF x < 3 THEN",
        "      x := 3;",
        "    ELSIF x IS NULL THEN",
        "      RETURN 0;",
        "    END IF;",
        "    EXIT WHEN x < 3; END LOOP;",
        "  RETURN x;",
        "END",
    ]


def test_a_carriage_return_cannot_end_a_comment():
    function = ir.Function((), (ir.Return(1, number(1)),))
    assert print_listing(function, Margin(Sources("1 # a\rb"))) == (
        "BEGIN\n  -- [1] 1 # a b\n  RETURN 1;\nEND"
    )


@pytest.mark.parametrize(
    "name",
    ["select", "loop", "found", "query", "array", "strict", "plruby", "userId", "größe", "x" * 63],
)
def test_any_name_for_a_parameter_or_a_local(agrees, name):
    signature = f'("{name}" bigint, xs bigint[]) RETURNS bigint'
    agrees(signature, f"xs.each {{ |x| {name} += x }}\n{name}", (1, [2, 3]))
    agrees(
        "(a int) RETURNS int",
        f"{name} = a\n{name}Z = 2\n{name}z = 3\n{name} += {name}Z\n{name} * {name}z",
        1,
    )


def test_a_parameter_does_not_stand_in_for_a_column_that_has_gone(db):
    db.execute("CREATE TABLE notes AS SELECT generate_series(1, 3) AS id")
    db.create("(id int) RETURNS bigint", 'execute("DELETE FROM notes WHERE id = #{id}")')
    assert db.value("SELECT f(1)") == 1
    db.execute("ALTER TABLE notes RENAME id TO key")
    assert db.error("SELECT f(2)").sqlstate == "42883"


@pytest.mark.parametrize("conflict", ["error", "use_variable", "use_column"])
def test_variables_and_columns_never_capture_each_other(db, conflict):
    db.execute("LOAD 'plpgsql'")
    db.execute(f"SET LOCAL plpgsql.variable_conflict = {conflict}")
    db.execute("CREATE TABLE self AS SELECT 1 AS id, 10 AS total, 100 AS i, 1000 AS loop")
    body = """
        total = id * 2
        1.upto(2) do |i|
          query("SELECT loop, total + i + #{i} + #{total} AS n
                 FROM self WHERE id < #{id}").each do |self_|
            total += self_.n + self_.loop
          end
        end
        total"""
    db.create("(id int) RETURNS bigint", body)
    assert db.value("SELECT f(2)") == (4 + 1111 + 4) * 2 + 1112

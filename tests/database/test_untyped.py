"""Values whose type is known only at the call answer as Ruby does."""

from itertools import product

import psycopg
import pytest

from tests.support import gaps
from tests.support.compare import shortfall
from tests.support.database import Report

NUMBERS = {
    "smallint": ("-7", "-7"),
    "int": ("2", "2"),
    "bigint": ("5000000000", "5000000000"),
    "real": ("0.1", "0.1"),
    "float8": ("-2.5", "-2.5"),
    "numeric": ("1.25", 'BigDecimal("1.25")'),
}
OTHERS = {
    "text": ("' Ab '", '" Ab "'),
    "varchar(9)": ("''", '""'),
    "boolean": ("false", "false"),
    "int[]": ("'{3,NULL,1}'", "[3, nil, 1]"),
    "varchar[]": ("'{b,a}'", '["b", "a"]'),
    "jsonb": ("""'{"k": [1]}'""", '{"k" => [1]}'),
    "json": ("'null'", "nil"),
    "int4": ("NULL", "nil"),
}


def call(db, body, *arguments):
    """The value, or the `Report` of the error."""
    statement = f"SELECT f({', '.join(f'({sql})::{type}' for type, sql in arguments)})"
    try:
        with db.scratch():
            return db.value(statement)
    except psycopg.Error as error:
        return Report.of(error.diag, statement)


@pytest.mark.parametrize("operator", ["+", "-", "*", "/", "%", "<", ">=", "==", "!=", "<=>"])
def test_every_pair_of_number_types(db, ruby, operator):
    body = f'r = a {operator} b; r.is_a?(BigDecimal) ? "decimal #{{r.round(6).to_f}}" : r.to_s'
    db.create("(a anyelement, b anycompatible) RETURNS text", body)
    for left, right in product(NUMBERS, repeat=2):
        if (left, right, operator) == ("bigint", "bigint", "*"):
            continue
        (a, ruby_a), (b, ruby_b) = NUMBERS[left], NUMBERS[right]
        expected = ruby.eval(f"require 'bigdecimal'; a = {ruby_a}; b = {ruby_b}; {body}")
        assert call(db, body, (left, a), (right, b)) == expected, (left, right)


BODIES = [
    '"<#{a}>"',
    "a.inspect",
    '(a ? "yes" : "no")',
    "[a.nil?, a.blank?, a.present?, !a].inspect",
    '[a == 2, a == " Ab ", a == nil, a != false].inspect',
    "(a + 1).to_s",
    "(1 - a).to_s",
    "(a > 0).to_s",
    "(-a).abs.to_s",
    "a.to_i.to_s",
    "a.to_f.to_s",
    "a.round.to_s",
    "a.zero?.to_s",
    "a.strip.upcase",
    "a&.downcase.to_s",
    "a.empty?.to_s",
    "a.length.to_s",
    '(a + "x")',
    "[a.is_a?(String), a.is_a?(Numeric), a.is_a?(Array), a.is_a?(Hash)].inspect",
    'case a when nil then "nil" when Integer then "int" when String then "s" else "other" end',
    "a.to_json",
]


def test_methods_by_class(db, rails):
    found = []
    for body in BODIES:
        db.create("(a anyelement) RETURNS text", body)
        for type, (sql, literal) in (NUMBERS | OTHERS).items():
            if type == "numeric" and any(w in body for w in ("to_s", "#{", "inspect", "json")):
                continue  # It prints as the server prints it.
            got, want = call(db, body, (type, sql)), rails.eval(f"a = {literal}; {body}")
            if reason := shortfall(got, want):
                found.append(gaps.Gap(reason, f"{body} on {type}", f"{got!r}, not {want!r}"))
    gaps.expect("untyped", found)


@pytest.mark.parametrize(
    ("type", "items", "expected"),
    [
        ("int", "{10,9,NULL}", "{9,10}"),
        ("numeric", "{10.50,9.0}", "{9.0,10.50}"),
        ("date", "{2024-03-01,2023-12-31}", "{2023-12-31,2024-03-01}"),
        ("text", "{b,C}", "{C,b}"),
    ],
)
def test_an_array_of_any_type_is_enumerable(db, type, items, expected):
    db.create("(a anyarray) RETURNS anyarray", "a.compact.sort")
    assert db.value(f"SELECT f(%s::{type}[])::text", items) == expected


def test_an_integer_that_was_widened_is_not_divided(db):
    db.create("(a anyelement, b anycompatible) RETURNS text", "((a || b) / 2).to_s")
    assert db.value("SELECT f(7, 1)") == "3"
    assert db.value("SELECT f(7.0::float8, 1.0::float8)") == "3.5"
    assert db.error("SELECT f(7, 1.5)").sqlstate == "RB001"


def test_old_and_new_keep_their_fields_in_an_array(shop):
    body = "[[OLD, -1], [NEW, 1]].each { |row, sign| puts row.total * sign if row }; nil"
    shop.create("() RETURNS trigger", body)
    shop.execute(
        "CREATE TRIGGER t AFTER UPDATE OR DELETE ON orders FOR EACH ROW EXECUTE FUNCTION f()"
    )
    shop.execute("UPDATE orders SET total = 2 WHERE id = 1; DELETE FROM orders WHERE id = 2")
    assert [notice.message for notice in shop.notices] == ["-10.50", "2.00", "-4.25"]


def test_rows_of_two_shapes_in_one_array_raise(shop):
    body = """
    all = []
    %w[users orders].each { |table| query("TABLE #{table}").each { |row| all << row } }
    all.first.id
    """
    shop.create("() RETURNS int", body)
    assert shop.error("SELECT f()").sqlstate == "42804"

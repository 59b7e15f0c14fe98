"""Array, Hash, Set, Range and Enumerable against real Ruby with ActiveSupport."""

import os
import re

import pytest

from tests.collections.cases import CALLS, SIGNATURE, inspected, lines
from tests.support import gaps
from tests.support.compare import gaps_of

ORDERS_TEXT = re.compile(r"ws.*(sort|min|max|uniq|tally|group_by|index|include|<=>|to_set)")
PROGRAMS = [
    pytest.param(line, id=f"{name}:{n}")
    for name in ("arrays", "enumerables", "hashes", "idioms")
    for n, line in lines(name)
]


@pytest.mark.parametrize("line", PROGRAMS)
def test_agrees_with_ruby(agrees, line):
    agrees(SIGNATURE, inspected(line), *CALLS, rails=True, icu=bool(ORDERS_TEXT.search(line)))


@pytest.mark.parametrize("line", PROGRAMS[:: int(os.environ.get("PLRUBY_EVERY", "8"))])
def test_agrees_in_a_body_that_has_classes(agrees, line):
    agrees(SIGNATURE, f"class Unused; end\n{inspected(line)}", *CALLS, rails=True)


@pytest.mark.parametrize("line", [pytest.param(line, id=str(n)) for n, line in lines("aliasing")])
def test_a_shared_object_gives_rubys_answer_or_is_a_known_gap(db, rails, line):
    found = gaps_of(db, rails, SIGNATURE, inspected(line), CALLS[:2], line)
    gaps.expect("aliasing", found, among=[line])


def test_every_known_gap_is_a_program():
    gaps.expect_only("aliasing", [line for _, line in lines("aliasing")])


def test_keys_are_bytewise_in_a_case_insensitive_collation(icu_db):
    icu_db.execute(
        "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
    )
    body = """
    h = Hash.new(0)
    words.each { |w| h[w] += 1 }
    [words.uniq, words.include?("B"), words.index("A"), words.max, words.sort, h["a"], words.tally]
      .inspect
    """
    icu_db.create("(words text[]) RETURNS text", body)
    assert icu_db.value("SELECT f(ARRAY['b', 'a', 'A'] COLLATE loose)") == (
        '[["b", "a", "A"], false, 2, "b", ["A", "a", "b"], 1, {"b"=>1, "a"=>1, "A"=>1}]'
    )


@pytest.mark.parametrize("depth", [4, 5, 8])
def test_arrays_nest_at_any_depth(agrees, depth):
    agrees("(n int) RETURNS text", inspected("(1..n).map { " * depth + "n" + " }" * depth), 0, 2)
    agrees("(n int) RETURNS text", inspected("[" * depth + "n" + "]" * depth), 2)


def test_a_query_stops_at_the_answer(db):
    rows = 'query("SELECT n, 1 / (500 - n) AS risky FROM generate_series(1, 999) n")'
    body = f"[{rows}.first.n, {rows}.first(2).size, {rows}.find {{ _1.n + _1.risky == 3 }}.n]"
    db.create("() RETURNS int[]", body)
    assert db.value("SELECT f()") == [1, 2, 3]


def test_a_loop_that_shifts_does_not_copy_the_queue(db):
    db.create("(n int) RETURNS int", "q = [n]; q << n - 1 while (n = q.shift) > 0; q.size")
    assert "[2:]" not in db.value("SELECT plruby.explain('f')")
    assert db.value("SELECT f(100)") == 0


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ("xs.flatten(n)", "literal depth", "flatten(1)"),
        ("xs.each_with_index.index_by { _2 }", "only the first of the values", "to_a"),
        ("{ a: 1 }.with_indifferent_access", "is not supported", "stringify_keys"),
    ],
)
def test_refusals_name_the_alternative(refuses, body, message, hint):
    refuses(SIGNATURE, inspected(body), message, hint=hint)

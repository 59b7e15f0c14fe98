"""Corners of Ruby's core where a plausible lowering gives another value."""

import pytest


def check(agrees, body):
    agrees("(n int, a int[]) RETURNS text", f"({body}).inspect", (3, [2, 0, 1]), (0, [0]))


@pytest.mark.parametrize(
    "body",
    [
        "[[n]].map { |x, y = 5| [x, y] }",
        "[[1, n]].map { |x, y = 5, z| [x, y, z] }",
        "a.map { |x, y = 5| y }",
        "[[1, n]].map { |x, k: 7| [x, k] }",
        "def m(*rest) = rest.size\nm(**{})",
        "add = ->(x, i) { x + i }; a.each_with_index.map(&add)",
    ],
)
def test_parameters(agrees, body):
    check(agrees, body)


@pytest.mark.parametrize(
    "body",
    [
        "i = 0; i, a[i] = 2, 9; a",
        "a[0], a[a[0]] = a[a[0]], a[0]; a",
        "i = 0; bump = -> { i = 1; 7 }; x = (a[i] = bump.call); a",
    ],
)
def test_indexes_are_read_before_anything_is_assigned(agrees, body):
    check(agrees, body)


@pytest.mark.parametrize(
    "body",
    [
        "b = [1]; a, b = b, b; a << n; b",
        "def m(x, y) = (x << 1; y)\nb = [2]; m(n > 0 ? a : b, n > 0 ? a : b)",
    ],
)
def test_one_object_bound_to_two_names_at_once(agrees, body):
    check(agrees, body)


def test_a_change_to_an_inner_array_that_nothing_reads(agrees):
    check(agrees, "grid = [[1], [2, 3]]; grid[0] << n; n")


def test_break_in_a_loops_condition_leaves_that_loop(agrees):
    check(agrees, "2.times { i = 0; a << i while (break if (i += 1) > n; true); a << 9 }; a")


def test_classes_and_names(agrees):
    check(
        agrees, "[n.instance_of?(Comparable), a.instance_of?(Enumerable), n.instance_of?(Integer)]"
    )
    check(agrees, "def m = defined?(yield)\n[defined?(n), defined?(String), m, m { }]")
    check(agrees, "n.is_a?(String) ? n.upcase : n")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def m(x, y) = x\nm([1, 2])", "wrong number of arguments"),
        ("->(x, y) { x }.call([1, 2])", "wrong number of arguments"),
        ('def m(k: 1) = k\nm("k" => 2)', "must be a Symbol"),
        ("[a].sum { |x, y = 5| y }", "unknown length"),
        ("def m = 1\nif a.empty? then def m = 2 end\nm", "may not run"),
        ('__sql("Integer", "1")', "undefined method"),
    ],
)
def test_refused(refuses, body, message):
    refuses("(a int[]) RETURNS int", body, message)


@pytest.mark.parametrize(
    ("returns", "body"),
    [
        ("code", "s"),
        ("code[]", "[s]"),
        ("item", "{name: s}"),
        ("item", "{tags: [s]}"),
        ("item", "{code: s}"),
    ],
)
def test_a_text_is_never_cut_to_fit(db, returns, body):
    db.execute("CREATE DOMAIN code AS varchar(3)")
    db.execute("CREATE TYPE item AS (name char(3), tags varchar(3)[], code code)")
    db.create(f"(s text) RETURNS {returns}", body)
    assert "ab" in db.value("SELECT f('ab')::text || COALESCE(f(NULL)::text, '')")
    assert db.error("SELECT f('abcd')").sqlstate == "22001"


def test_a_nil_message_is_the_name_of_the_class(agrees):
    body = "begin; raise ArgumentError, s; rescue => e; e.message; end"
    agrees("(s text) RETURNS text", body, None, "", "bad")


def test_a_constant_is_shifted_by_a_variable(agrees):
    agrees("(n int) RETURNS bigint[]", "[255 << n, 2147483647 >> n]", 0, 3, -2)


@pytest.mark.parametrize("test", ["10 / n > 0 && flag", "10 / n > 0 || !flag"])
def test_the_left_side_raises_every_time(agrees, test):
    agrees("(n int, flag boolean) RETURNS int", f"{test} ? 1 : 2", *[(0, False)] * 3)

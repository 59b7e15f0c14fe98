"""Each rewrite happens where it should, and leaves alone what it would change."""

import pytest

ROWS = 'query("SELECT id, kind, cents, price FROM sales ORDER BY id")'
LONG = '"a piece of some length, #{i};"'


@pytest.fixture
def sales(db):
    db.execute("""
        CREATE TABLE sales AS
        SELECT i AS id, chr(122 - i % 3) AS kind, i % 7 AS cents, (i / 4.0)::numeric(9, 2) AS price
        FROM generate_series(1, 300) AS i""")
    return db


def on_and_off(db, signature, body, call="SELECT * FROM f()"):
    """The rows, which the setting must not change, and the optimised code."""
    results = []
    for setting in ("off", "on"):
        db.execute(f"SET LOCAL plruby.optimize = {setting}")
        db.create(signature, body)
        results.append(repr(db.rows(call)))
    assert results[0] == results[1]
    return db.rows(call), db.value("SELECT plruby.explain('f')")


@pytest.mark.parametrize(
    ("returns", "body", "mark"),
    [
        ("bigint", f"{ROWS}.select {{ _1.cents > 2 }}.map {{ _1.id }}.sum", "int_total("),
        ("numeric", f"{ROWS}.sum {{ _1.price * _1.cents }}", "pg_catalog.sum("),
        ("bigint", f"{ROWS}.select {{ _1.kind == 'x' }}.size", "count(*)"),
        ("bigint", f"n = 0; {ROWS}.each {{ n += 1 if _1.cents > 2 }}; n * row_count", "count(*)"),
        ("int", f"top = 0; {ROWS}.each {{ top = _1.cents if _1.cents > top }}; top", "max("),
        ("int", f"{ROWS}.find {{ _1.cents > 5 }}.id", "LIMIT 1"),
        ("text", f"s = +''; {ROWS}.each {{ s << _1.kind }}; s", "string_agg("),
        ("text", f"h = Hash.new(0); {ROWS}.each {{ h[_1.kind] += _1.price }}; h.to_s", "GROUP BY"),
        ("TABLE (a int, b text)", f"{ROWS}.each {{ emit _1.id, _1.kind }}", "RETURN QUERY"),
        ("SETOF sales", 'query("TABLE sales").each { emit _1 if _1.cents > 2 }', "RETURN QUERY"),
    ],
)
def test_a_loop_over_rows_becomes_a_query(sales, returns, body, mark):
    _, code = on_and_off(sales, f"() RETURNS {returns}", body)
    assert mark in code


def test_an_error_in_a_column_that_the_loop_ignores_is_still_raised(sales):
    body = 'query("SELECT id, 1 / cents AS share FROM sales").sum { _1.id }'
    sales.create("() RETURNS bigint", body)
    assert sales.error("SELECT f()").sqlstate == "22012"


def test_a_fused_loop_raises_once_a_column_would_be_misread(sales):
    sales.create("() RETURNS bigint", f"{ROWS}.sum {{ _1.cents }}")
    sales.execute("ALTER TABLE sales ALTER cents TYPE numeric")
    assert sales.error("SELECT f()").sqlstate == "42883"


def test_a_fused_loop_names_the_line_that_raised(sales):
    sales.create("() RETURNS bigint", f"n = 0\n{ROWS}.each do |r|\n  n += 9 / r.cents\nend\nn")
    assert "line 3 " in sales.error("SELECT f()").context


def test_an_earlier_step_raises_first_though_its_element_comes_later(agrees):
    body = "xs.zip(ys).select { |x, _| x > 0 }.sum { |_, y| y }"
    for size in (2, 200):
        late, early = [1] * size + [None], [None] + [1] * size
        agrees("(xs int[], ys int[]) RETURNS bigint", body, (late, early), ([1] * size, early))


def test_a_sum_overflows_where_the_loop_does(db):
    db.create("(xs bigint[]) RETURNS bigint", "xs.sum")
    items = [2**62, 2**62, -(2**62)] + [0] * 200
    assert db.error("SELECT f(%s::bigint[])", items).sqlstate == "22003"


@pytest.mark.parametrize(
    "loop",
    [
        f"n.times {{ |i| s << {LONG} }}",
        f"n.times {{ |i| s << ', ' unless s.empty?; s << {LONG} }}",
        f"n.times {{ |i| s << {LONG}; return s + '!' if i == 150 }}",
        f"n.times {{ |i| n.times {{ |j| s << {LONG}; break if j == i % 3 }} }}",
        f"catch(:out) {{ n.times {{ |i| s << {LONG}; throw :out if i == 150 }} }}",
        f"begin; n.times {{ |i| s << {LONG}; 1 / (150 - i) }}; rescue; s << s.size.to_s; end",
        f"begin; n.times {{ |i| s << {LONG} }}; ensure; s << '.'; end",
    ],
)
def test_a_string_built_in_chunks_is_whole_wherever_it_is_read(db, agrees, loop):
    body = f"s = +''\n{loop}\ns"
    agrees("(n int) RETURNS text", body, 0, 3, 200)
    db.create("(n int) RETURNS text", body)
    assert "s_chunks" in db.value("SELECT plruby.explain('f')")


@pytest.mark.parametrize(
    "body",
    [
        "s = 0; while a > 0 do s += a % 10; a /= 10 end; s",
        "s = 0; i = 2; while i < 9 do s += i / b + i % 4; i += 1 end; s",
        "s = 0; i = 2; 6.times { s += i / 3 + i % 4; i -= 1 }; s",
        "s = 0; i = 1; j = 1; 4.times { s += j / 3; j = i; i = a }; s",
        "s = 0; 3.downto(a) { |i| s += i / 2 + i % 5 }; s",
        "return 0 if a < b; a / 3 + a % 3",
        "return a / 3 if a < 0; a / 4 + (a % b == 0 ? 1 : 0)",
    ],
)
def test_division_floors_unless_the_signs_are_known(agrees, body):
    calls = [(a, b) for a in (-7, 0, 1234) for b in (-9, 0, 2)]
    agrees("(a int, b int) RETURNS bigint", body, *calls)


@pytest.mark.parametrize("walk", ["a.upto(b)", "b.downto(a)", "(a...b).each", "a.step(b, 2)"])
def test_counting_on_both_sides_of_32_bits(agrees, walk):
    edges = [
        (at + first, at + last)
        for at in (0, 2**31, -(2**31))
        for first, last in [(-4, -2), (-2, 2), (1, 0)]
    ]
    body = f"seen = []; {walk} {{ |i| next if i % 5 == 0; seen << i * 2 }}; seen"
    agrees("(a bigint, b bigint) RETURNS bigint[]", body, *edges)

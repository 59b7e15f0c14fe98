"""`case ... in`, `in` and `=>`, against real Ruby."""

import pytest

SIGNATURE = "(n int, s text, a int[], j jsonb) RETURNS text"
CALLS = [
    (3, "ab cd", [3, 1, 2], {"k": 1}),
    (0, "", [], [1, [2, 3], "s"]),
    (None, "12", [-1, None, 4, 4], None),
]


# "||" stands for a line break and `in`.
@pytest.mark.parametrize(
    "body",
    [
        'case n || nil then "nil" || 0 | 1 then "bit" || Integer => k if k > 2 then "#{k}" end',
        "case n || 3 then 1 end",
        "case a || [] then 0 || [first] then first || [first, *rest] then first + rest.size end",
        "case a || [first, *, last] then [first, last] else [] end",
        "case a || [*before, nil, *after] then [before, after] else nil end",
        "case a || [*, x, ^x, *] then x else 0 end",
        "case [n, s] || [0, _] then 1 || [_, /\\d/] then 2 || [_, t] then t.size end",
        "case [n, [s, 1.5]] || [_] then 1 || [_, [*, Float => x]] then x.floor end",
        'case {name: s, age: n} || {name: t, age: 1..} then t || {age:} then "#{age}" end',
        "case {name: s, age: n} || {name:, **nil} then 1 || {age:, **r} then r.size end",
        'case {"name" => s} || {name:} then 1 else 2 end',
        "case n || [_] then 1 || {k:} then 2 else 3 end",
        "case j || Hash then 1 || [Integer => x, [y, z], String] then x + y + z || nil then 0 end",
        "case s || /\\A(\\d+)\\z/ then $1.to_i || ->(t) { t.empty? } then 0 else -1 end",
        'r = n ? [:ok, n] : [:error, s]; case r || [:ok, v] then "#{v}" || [_, m] then "#{m}" end',
        "a in [first, 99, *]; first",
        "{a: n, b: {c: s}} => {a: x, b: {c:}}; [x, c]",
        "h = {a: {b: n}}; h => {a: {c:}}; c",
        "begin; {a: n} => {b:}; rescue NoMatchingPatternKeyError => e; e.message; end",
        "case {a: n} || {b:} then 1 || {c:} then 2 end",
    ],
)
def test_pattern(agrees, body):
    agrees(SIGNATURE, f"({body}).inspect".replace(" || ", "\nin "), *CALLS)


def test_a_row_matches_by_its_columns(db):
    body = """
        fetch_one("SELECT #{n} AS id, 'paid' AS state, NULL::text AS note").then do |order|
          case order
          in {state: "paid", id: 1.. => id, note: nil} then "paid #{id}"
          in {id:} then "other #{id}"
          end
        end
    """
    db.create("(n int) RETURNS text", body)
    assert db.rows("SELECT f(2), f(0)") == [("paid 2", "other 0")]

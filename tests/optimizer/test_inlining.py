"""A call that the planner inlines gives what the call gives, and may use an index.

PLRUBY_INLINED=2000 runs more of the random bodies.
"""

import itertools
import os
import random
import re

import psycopg
import pytest

from tests.support.database import definition

SETUP = """
LOAD 'plruby';
CREATE TABLE docs (id integer PRIMARY KEY, tenant bigint, owner text, price numeric);
INSERT INTO docs SELECT i, NULLIF(i % 500, 0), 'u' || i % 500, i / 10.0
FROM generate_series(1, 5000) i;
CREATE INDEX ON docs (tenant);
CREATE INDEX ON docs (owner);
CREATE TABLE members (name text, tenant bigint);
INSERT INTO members VALUES ('u7', 7), ('u8', NULL);
ANALYZE docs;
SET LOCAL app.tenant = '7';
SET LOCAL app.name = 'u7';
"""
NUMBERS = ["NULL", "0", "-3", "7", "95", "2147483647"]
TWO = "(a integer, b integer) RETURNS"
BODIES = [
    (f"{TWO} text IMMUTABLE", 'if a >= 90 then "A" elsif b.even? then "E" else "F" end'),
    (f"{TWO} integer IMMUTABLE", "return nil if b == 0\na / b"),
    (f"{TWO} integer", "return 0 unless b&.positive?\n100 / a"),
    (f"{TWO} integer IMMUTABLE", 'raise ArgumentError, "negative" if a < 0\nb * 2'),
    (f"{TWO} integer IMMUTABLE", "unused = a / b\n1"),
    (f"{TWO} integer IMMUTABLE", "half = a / b\nb == 7 ? half : 0"),
    (f"{TWO} boolean IMMUTABLE", "b != 0 && a / b > 1"),
    (f"{TWO} integer", "a -= a % -7\na"),
    (f"{TWO} integer IMMUTABLE", "(a % 5).abs - b.to_i + a"),
    (f"{TWO} boolean IMMUTABLE", "a > 1 && b == 7"),
    (f"{TWO} boolean IMMUTABLE", "a == b || a.nil?"),
    (f"{TWO} boolean IMMUTABLE", "[0, 7].include?(a) && a != b"),
    (f"{TWO} text IMMUTABLE STRICT", '"#{a}-#{b}"'),
    (f"{TWO} numeric IMMUTABLE", "rate = a > 10 ? 0.2r : 0.1r\n(b.to_d * rate).round(2)"),
    (f"{TWO} bigint STABLE", 'fetch_one("SELECT count(*) AS n FROM docs WHERE tenant = #{a}").n'),
    (f"{TWO} text STABLE", 'fetch_one("SELECT owner FROM docs WHERE id = #{a}")&.owner'),
    (
        f"{TWO} bigint STABLE",
        'r = fetch_one("SELECT * FROM docs WHERE id = #{a}")\nr.id + r.tenant',
    ),
    (f"{TWO} bigint STABLE", 'query("SELECT id FROM docs WHERE tenant = #{a}").count'),
    (f"{TWO} boolean STABLE", 'query("SELECT FROM docs WHERE tenant = #{a}").any?'),
    (
        f"{TWO} boolean STABLE",
        'return false unless b == 5\nquery("SELECT 1 FROM docs WHERE id = 10 / #{a}").any?',
    ),
]
FORMS = {
    "N": "a;b;a;2;(N + N);(N - N);(N * N);(N / N);(N % N);N.abs;N.to_i;(N || N);(B ? N : N)"
    ";[N, N].max;N.clamp(0, 5);S.size;(N&.succ || 1);N.pow(2);(N & N)",
    "B": "(a == b);a.nil?;(b > 0);(a != 0);(B && B);(B || B);!B;(N < N);(N == N);N.even?"
    ";N.between?(N, 4);[0, 2].include?(N);(B ? B : B);S.empty?;(S == S);(1..3).cover?(N)",
    "S": 'a.to_s;"x";b.inspect;"#{a}-";(S + S);(B ? S : S);N.to_s;S.upcase;"#{N}#{B}";(S * N.abs)'
    ";S[N].to_s;S.rjust(N, '0');S.first(N)",
    "statement": "a = N\n;b = N if B\n;raise 'no' if B\n;return unless B\n;unused = N\n",
    "none": "",
}
FORMS = {kind: forms.split(";") for kind, forms in FORMS.items()}


@pytest.fixture
def db(db):
    db.execute(SETUP)
    return db


def plan(db, query):
    return "\n".join(db.column(f"EXPLAIN (COSTS OFF, VERBOSE) {query}"))


def outcome(db, query):
    try:
        with db.scratch():
            return db.rows(query)
    except psycopg.Error as error:
        return error.sqlstate


def both_ways(db, query):
    found = []
    for inline in ("off", "on"):
        db.execute(f"SET LOCAL plruby.inline = {inline}")
        found.append(outcome(db, query))
    return found


def verdict(db):
    return db.value("SELECT plruby.explain('f')").splitlines()[-1]


@pytest.mark.parametrize(("signature", "body"), BODIES)
def test_constants_and_columns_give_the_same_either_way(db, signature, body):
    db.create(signature, body)
    db.execute("CREATE TABLE pair (a integer, b integer); INSERT INTO pair VALUES (0, 0)")
    for a, b in itertools.product(NUMBERS, repeat=2):
        db.execute(f"UPDATE pair SET a = {a}, b = {b}")
        for arguments in itertools.product(("a", a), ("b", b)):
            called, inlined = both_ways(db, f"SELECT f({', '.join(arguments)}) FROM pair")
            assert called == inlined, (a, b, arguments)
    assert " f(" not in plan(db, "SELECT f(a, b) FROM pair"), verdict(db)


def expand(rng, kind, depth):
    form = rng.choice(FORMS[kind] if depth else FORMS[kind][:4])
    return re.sub(r"\b[NBS]\b", lambda hole: expand(rng, hole[0], max(depth - 1, 0)), form)


def test_random_bodies_give_the_same_either_way(db):
    db.execute("CREATE TABLE pair (a integer, b integer); INSERT INTO pair VALUES (0, 0)")
    count, inlined_bodies = int(os.environ.get("PLRUBY_INLINED", "40")), 0
    differing = {}
    for rng in map(random.Random, range(count)):
        kind, returns = rng.choice([("N", "bigint"), ("B", "boolean"), ("S", "text")])
        body = expand(rng, rng.choice(["", "", "statement"]) or "none", 1) + expand(rng, kind, 2)
        with db.scratch():
            db.create(f"{TWO} {returns} {rng.choice(['IMMUTABLE', 'STABLE', 'STRICT'])}", body)
            inlined_bodies += verdict(db).startswith("-- Inline:")
            for a, b in itertools.product(["NULL", "0", "-3"], repeat=2):
                db.execute(f"UPDATE pair SET a = {a}, b = {b}")
                for arguments in itertools.product(("a", a), ("b", b)):
                    found = both_ways(db, f"SELECT f({', '.join(arguments)}) FROM pair")
                    # Where two operands are at fault, either error may come.
                    called, inlined = ("raises" if isinstance(x, str) else x for x in found)
                    if called != inlined:
                        differing[body] = (a, b, arguments, called, inlined)
    assert list(differing.items()) == []
    assert inlined_bodies > count / 2


@pytest.mark.parametrize(
    ("column", "type", "body"),
    [
        ("tenant", "bigint", 'x == current_setting("app.tenant").to_i'),
        ("owner", "text", 'x == current_setting("app.name", true)'),
        ("owner", "text", "%w[u1 u2].include?(x)"),
        ("tenant", "bigint", 'x == fetch_one("SELECT tenant FROM members ORDER BY 1")&.tenant'),
    ],
)
def test_a_policy_uses_an_index(db, column, type, body):
    db.create(f"(x {type}) RETURNS boolean STABLE", body)
    db.execute(f"""
        CREATE ROLE reader; GRANT SELECT ON docs, members TO reader;
        ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON docs USING (f({column}));
        SET LOCAL ROLE reader""")
    called, inlined = both_ways(db, "SELECT id FROM docs ORDER BY id")
    assert called == inlined and 0 < len(called) <= 20
    assert f"docs_{column}_idx" in plan(db, "SELECT * FROM docs")


@pytest.mark.parametrize(
    ("returns", "body"),
    [
        ("SETOF docs", 'query("SELECT * FROM docs WHERE tenant = #{t}")'),
        ("SETOF text", 'query("SELECT owner FROM docs WHERE tenant = #{t}").map(&:owner)'),
        (
            "TABLE (id integer, owner text)",
            'query("SELECT id, owner FROM docs WHERE tenant = #{t}").each { |row| emit row }',
        ),
    ],
)
def test_a_set_is_planned_with_its_caller(db, returns, body):
    db.create(f"(t bigint) RETURNS {returns} STABLE", body)
    query = "SELECT d.id, x::text FROM docs d, f(d.tenant) x WHERE d.id < 3 ORDER BY 1, 2"
    called, inlined = both_ways(db, query)
    assert called == inlined and len(called) == 20
    assert "Function Scan" not in plan(db, query)


@pytest.mark.parametrize("volatility", ["IMMUTABLE", "STABLE"])
def test_a_call_that_is_never_made_does_not_raise(db, volatility):
    db.create(f"{TWO} integer {volatility}", "a + b")
    assert both_ways(db, "SELECT f(id, NULL) FROM docs WHERE id < 0") == [[], []]


def test_it_is_off_by_default(db):
    db.create("(a integer) RETURNS boolean", "a == 1")
    assert "f(" in plan(db, "SELECT f(id) FROM docs")


def test_privileges_are_the_same(db):
    db.create("(t bigint) RETURNS boolean STABLE", 'query("SELECT FROM docs WHERE id = #{t}").any?')
    db.execute("CREATE ROLE reader; GRANT SELECT ON members TO reader; SET LOCAL ROLE reader")
    query = "SELECT f(tenant) FROM members"
    assert both_ways(db, query) == ["42501"] * 2
    db.execute("RESET ROLE; GRANT SELECT ON docs TO reader; SET LOCAL ROLE reader")
    assert both_ways(db, query) == [[(True,), (False,)]] * 2
    db.execute(f"PREPARE kept AS {query}; EXECUTE kept; RESET ROLE")
    db.execute("REVOKE EXECUTE ON FUNCTION f FROM PUBLIC; SET LOCAL ROLE reader")
    assert outcome(db, "EXECUTE kept") == "42501"
    db.execute("DEALLOCATE kept")


def test_row_security_holds_inside_an_inlined_query(db):
    db.create("() RETURNS SETOF docs STABLE", 'query("SELECT * FROM docs")')
    db.execute("""
        CREATE ROLE reader; GRANT SELECT ON docs TO reader;
        ALTER TABLE docs ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON docs USING (id < 3);
        SET LOCAL plruby.inline = on; PREPARE counted AS SELECT count(*) FROM f()""")
    assert db.value("EXECUTE counted") == 5000
    db.execute("SET LOCAL ROLE reader")
    assert db.value("EXECUTE counted") == 2
    db.execute("DEALLOCATE counted")


def test_a_kept_plan_follows_a_new_body(db):
    db.create("(a integer) RETURNS integer", "a + 1")
    db.execute("SET LOCAL plruby.inline = on; PREPARE one AS SELECT f(id) FROM docs WHERE id = 1")
    assert db.value("EXECUTE one") == 2
    db.create("(a integer) RETURNS integer", "a + 2")
    assert db.value("EXECUTE one") == 3
    db.execute("DEALLOCATE one")


def test_an_index_on_the_function_is_still_used(db):
    db.create("(a integer) RETURNS integer IMMUTABLE", "a * 2")
    db.execute("SET LOCAL plruby.inline = on; CREATE INDEX doubled ON docs (f(id)); ANALYZE docs")
    assert "doubled" in plan(db, "SELECT * FROM docs WHERE f(id) = 4")
    assert verdict(db) == "-- Not inlined: an index, a partition key or statistics depend on it"


def test_a_volatile_argument_is_evaluated_once(db):
    db.create("(a bigint) RETURNS bigint IMMUTABLE", "a * a")
    db.execute("CREATE SEQUENCE counter START 3; SET LOCAL plruby.inline = on")
    assert db.value("SELECT f(nextval('counter'))") == 9


def test_callers_of_every_kind(db):
    db.create("(t bigint) RETURNS boolean STABLE", 'query("SELECT FROM docs WHERE id = #{t}").any?')
    db.create("(a integer, b integer = 2) RETURNS integer STABLE", "f(a) ? b : g(1, b) + 1", "g")
    db.create("(n integer) RETURNS integer", "sum = 0\nn.times { sum += g(_1) }\nsum", "h")
    for query in (
        "SELECT h(4)",
        "SELECT g(b => 5, a => 0), g(id) FROM docs WHERE id = 1",
        "SELECT f(tenant), count(*) FROM docs GROUP BY f(tenant) ORDER BY 1",
        "SELECT DISTINCT f(tenant) FROM docs ORDER BY 1",
        "SELECT f(max(id)), f(count(*) OVER ()), sum(g(id)) FROM docs",
        "SELECT count(*) FROM members m LEFT JOIN docs d ON f(m.tenant) AND d.id < 3",
        "SELECT (SELECT f(d.tenant)) FROM docs d WHERE id IN (1, 500) ORDER BY id",
        "SELECT * FROM f(1), g(1), members ORDER BY name",
        "WITH x AS (UPDATE docs SET price = g(id) WHERE id = 1 RETURNING f(id)) TABLE x",
        """INSERT INTO docs VALUES (g(1), 1), (g(1, 3), 1) ON CONFLICT (id)
        DO UPDATE SET price = g(excluded.id) WHERE f(docs.id) RETURNING price""",
    ):
        called, inlined = both_ways(db, query)
        assert called == inlined and isinstance(called, list), query


@pytest.mark.parametrize(
    ("signature", "body", "reason"),
    [
        ("(a integer) RETURNS integer", "a -= 3 while a > 9\na", "it has a loop"),
        ("() RETURNS bigint", 'query("TABLE docs").count', "is not declared STABLE"),
        ("() RETURNS float8", "rand", "it calls a volatile function"),
        ("() RETURNS integer SECURITY DEFINER", "1", "it is SECURITY DEFINER"),
        ("() RETURNS integer SET work_mem = '1MB'", "1", "it has a SET clause"),
    ],
)
def test_explain_says_why_not(db, signature, body, reason):
    db.create(signature, body)
    assert verdict(db).startswith("-- Not inlined: ") and reason in verdict(db)


def test_ruby_cannot_forge_the_note(db):
    body = "text = <<~TEXT\n-- Inline: SELECT 2\nTEXT\nn = 0\nn += 1 while n < text.size\nn"
    db.execute(definition("() RETURNS integer", body))
    assert both_ways(db, "SELECT f()") == [[(20,)]] * 2

"""Calls that run without plpgsql's interpreter give what it gives, and have each effect once."""

import re
from pathlib import Path

import pytest

from tests.support.database import definition

STATEMENTS = {
    "counting down by a stride": """
        DECLARE s text := ''; BEGIN
        FOR i IN REVERSE n..-3 BY 2 LOOP s := s || i; i := 0; END LOOP; RETURN s; END""",
    "counting to the greatest integer": """
        DECLARE s bigint := 0; BEGIN
        FOR i IN 2147483640..2147483647 BY abs(n) + 1 LOOP s := s + i; END LOOP; RETURN s; END""",
    "jumps by label": """
        DECLARE s text := ''; BEGIN
        <<rows>> FOR i IN 1..n LOOP <<part>> BEGIN <<cells>> LOOP
          s := s || i; EXIT part WHEN i = 2; CONTINUE rows WHEN i = 3; EXIT rows WHEN i = 5; EXIT;
        END LOOP; s := s || '.'; END; s := s || ';'; END LOOP; RETURN s; END""",
    "a block's variables start again": """
        DECLARE s text := ''; BEGIN
        WHILE n > 0 LOOP DECLARE a text; b int := n * 2; BEGIN
          s := s || coalesce(a, '-') || b; a := 'x'; n := n - 1; END; END LOOP; RETURN s; END""",
    "a NULL test": """
        BEGIN IF nullif(n, 0) > 0 THEN RETURN 'a'; ELSIF nullif(n, 0) < 0 THEN RETURN 'b'; END IF;
        RETURN NULL; END""",
    "copies of an array stay apart": """
        DECLARE a text[] := '{x}'; b text[]; c text[]; BEGIN
        FOR i IN 1..n * 20 LOOP b := a; a := a || i::text; a[1] := a[i] || '!'; c := coalesce(c, a);
          c := array_prepend(b[i], c); END LOOP; RETURN md5(concat(a, b, c)); END""",
    "an array changes while it is walked": """
        DECLARE a numeric[] := ARRAY[n, NULL, 2.5]; x numeric; BEGIN
        FOREACH x IN ARRAY a LOOP a := array_append(a, x); a[3] := 0; END LOOP;
        RETURN concat(a, x); END""",
    "an array starts as NULL": """
        DECLARE a int[]; b int[]; BEGIN a[n] := 1; b := array_append(b, n); a[n:n + 1] := '{7,8}';
        RETURN concat(a, b); END""",
    "a length cuts a value": """
        DECLARE a numeric(4, 1); b varchar(9); BEGIN a := n / 3.0; b := a; RETURN b; END""",
    "rows": """
        DECLARE a pair; b pair; r record; BEGIN r := ROW(n, 'x'::text || a.label);
        a := ROW(r.f1, 'one')::pair; b := a; a.label := a.label || r.f1; b.number := NULL;
        RETURN concat(a, b, r.f2); END""",
    "a field is given a part of its own row": """
        DECLARE a pair; BEGIN a := ROW(n, repeat(n::text, 300000))::pair; a.label := a.label;
        RETURN md5(a.label); END""",
    "rows keep their collation": """
        DECLARE s text := n; a record; b record; BEGIN a := ROW(s); b := ROW(s || '');
        RETURN a <= b; END""",
}
LEFT = {
    "FOUND": "BEGIN FOR i IN 1..n LOOP END LOOP; RETURN FOUND; END",
    "a handler": "BEGIN RETURN 1 / n; EXCEPTION WHEN division_by_zero THEN RETURN 'none'; END",
    "a subquery": "BEGIN RETURN (SELECT max(g) FROM generate_series(1, n) g); END",
    "slices": """DECLARE a int[]; BEGIN FOREACH a SLICE 1 IN ARRAY ARRAY[[n]] LOOP END LOOP;
        RETURN a; END""",
    "the function's own label": "BEGIN EXIT probe WHEN n > 9; RETURN n; END",
    "a field of no row": "DECLARE a pair; BEGIN a.number := n; RETURN a; END",
}
TOUCH = "NEW.name = NEW.name.upcase if TG_OP != 'DELETE'; NEW || OLD"


def leavings(db, statement):
    """The result, and the functions that began directly and were left to plpgsql."""
    db.execute("SET LOCAL client_min_messages = debug1")
    db.notices.clear()
    result = db.rows(statement)
    left = [re.match(r"plruby leaves ([\w.]+)", notice.message) for notice in db.notices]
    db.execute("SET LOCAL client_min_messages = notice")
    return result, {found[1] for found in left if found}


def both_ways(db, statement):
    """plpgsql goes first, and so plans every expression on the way."""
    db.execute("SET LOCAL plruby.direct = off")
    with db.scratch():
        want = db.rows(statement)
    db.execute("SET LOCAL plruby.direct = on")
    got, left = leavings(db, statement)
    assert got == want
    return got, left


def as_helper(db, code):
    db.execute("CREATE TYPE pair AS (number int, label text)")
    db.execute(
        f"CREATE FUNCTION plruby.probe(n int) RETURNS text STABLE LANGUAGE plpgsql AS $${code}$$"
    )
    db.execute("CREATE FUNCTION probe(n int) RETURNS text STABLE RETURN plruby.probe(n)")
    db.create("(n int) RETURNS text STABLE", "probe(n)")
    return both_ways(db, "SELECT f(n) FROM generate_series(-1, 6) n")[1]


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_statement_runs_directly(db, name):
    assert as_helper(db, STATEMENTS[name]) == set()


@pytest.mark.parametrize("name", LEFT)
def test_what_is_left_to_plpgsql_is_right(db, name):
    assert "f" not in as_helper(db, LEFT[name])


def test_a_first_call_is_left_to_plpgsql_and_the_next_is_not(db):
    db.create("(s text) RETURNS text", "s.split.map(&:capitalize).join(' ')")
    db.execute("DO $$ BEGIN END $$")
    assert leavings(db, "SELECT f('a b')") == ([("A B",)], {"f"})
    assert leavings(db, "SELECT f('c d')") == ([("C D",)], set())


def test_several_outputs(db):
    signature = "(n int, s text, OUT text, OUT half numeric, OUT parts int[])"
    db.create(signature, "s += '!' if n > 1; [s, n / 2.to_d, [n] << 0]")
    for call in ("DISTINCT f(n, 'a')", "to_json(f(n, 'a'))", "(f(n, 'a')).*"):
        assert both_ways(db, f"SELECT {call} FROM generate_series(1, 2) n")[1] == set()
    rows, _ = both_ways(db, "SELECT f.* FROM generate_series(2, 4, 2) n, f(n, 'a')")
    assert rows == [("a!", 1, [2, 0]), ("a!", 2, [4, 0])]


def test_arguments_are_as_they_were_for_plpgsql(db):
    db.create(
        "(xs int[], n int) RETURNS int[]",
        """xs << 1; xs[0] += 1; xs << fetch_value("SELECT 9") if n.odd?; xs""",
    )
    rows, _ = both_ways(db, "SELECT f(array_append(ARRAY[n], n), n) FROM generate_series(0, 3) n")
    assert rows == [([1, 0, 1],), ([2, 1, 1, 9],), ([3, 2, 1],), ([4, 3, 1, 9],)]


def test_an_effect_comes_once(db):
    db.execute("CREATE SEQUENCE counter")
    db.create("(n int) RETURNS int IMMUTABLE", "puts n; n", name="loud")
    db.create(
        "(n int) RETURNS bigint",
        """m = n > 2 ? loud(n) : n > 0 ? nextval("counter") : 0
        n.even? ? m : fetch_value("SELECT #{m}::bigint")""",
    )
    for _ in range(20):
        db.execute("SELECT f(n) FROM generate_series(0, 4) n")
    assert [notice.message for notice in db.notices] == ["3", "4"] * 20
    assert db.value("SELECT last_value FROM counter") == 40


def test_a_caller_sees_a_new_definition_at_once(db):
    db.create("(n int) RETURNS int", "n + 1")
    db.execute(f"""
        CREATE FUNCTION caller() RETURNS int[] LANGUAGE plpgsql AS $do$
        DECLARE seen int[]; BEGIN FOR i IN 1..6 LOOP
          seen := seen || f(i);
          IF i = 3 THEN {definition("(n int) RETURNS int", "-n")}; END IF;
        END LOOP; RETURN seen; END $do$""")
    assert db.value("SELECT caller()") == [2, 3, 4, -4, -5, -6]


def test_a_frame_outlives_plpgsqls_plans(db):
    db.create("(n int) RETURNS text", 's = "hello there, number #{n}"; puts "zero" if n == 0; s')
    calls = "SELECT f(n) FROM generate_series(1, 3) n"
    before = db.column(calls)
    db.execute("DISCARD PLANS; SELECT f(0)")
    assert db.column(calls) == before


def test_a_long_array_that_is_lent_is_left_to_plpgsql(db):
    db.create("(xs int[]) RETURNS int[]", "xs << 1")
    for size, left in ((3, set()), (300, {"f"})):
        call = f"SELECT f(array_fill(n, ARRAY[{size}]) || n) FROM generate_series(1, 2) n"
        assert both_ways(db, call)[1] == left


def test_a_search_path_is_followed(db):
    db.execute("""
        CREATE SCHEMA odd;
        CREATE OPERATOR odd.+ (FUNCTION = float8mi, LEFTARG = float8, RIGHTARG = float8)""")
    db.create("(x float8) RETURNS float8", "x + x")
    for path in ("public", "odd, pg_catalog, public", "public"):
        db.execute(f"SET LOCAL search_path = {path}")
        direct = db.rows("SELECT f(x) FROM generate_series(1, 3) x")
        assert both_ways(db, "SELECT f(x) FROM generate_series(1, 3) x")[0] == direct


def test_a_privilege_is_checked_in_each_transaction(new_database):
    db = new_database()
    db.create("(s text) RETURNS text", "s.reverse")
    assert db.column("SELECT f(s) FROM unnest('{ab,cd}'::text[]) s") == ["ba", "dc"]
    db.execute("REVOKE EXECUTE ON FUNCTION reverse(text) FROM PUBLIC; SET ROLE pg_monitor")
    assert db.error("SELECT f('ab')").sqlstate == "42501"


@pytest.mark.parametrize("generated", ["", ", size int GENERATED ALWAYS AS (length(name)) STORED"])
def test_a_trigger(db, generated):
    db.execute(f"CREATE TABLE t (id int, gone int, name text, long text {generated})")
    db.execute("ALTER TABLE t DROP gone, ALTER long SET STORAGE EXTERNAL")
    db.create("() RETURNS trigger", f"return nil if TG_OP == 'INSERT' && NEW.id == 2; {TOUCH}")
    events = "INSERT OR UPDATE OR DELETE"
    db.execute(f"CREATE TRIGGER t BEFORE {events} ON t FOR EACH ROW EXECUTE FUNCTION f()")
    fill = "INSERT INTO t SELECT g, 'n' || g, repeat('x', 9000) FROM generate_series(1, 4) g"
    rows, left = both_ways(db, f"{fill} RETURNING id, name, length(long)")
    assert (rows, left) == ([(1, "N1", 9000), (3, "N3", 9000), (4, "N4", 9000)], set())
    db.execute("ALTER TABLE t ADD late int DEFAULT 7")
    rows, _ = both_ways(db, "UPDATE t SET name = name || 'a' RETURNING name, length(long), late")
    assert rows == [("N1A", 9000, 7), ("N3A", 9000, 7), ("N4A", 9000, 7)]
    assert both_ways(db, "DELETE FROM t WHERE id > 1 RETURNING id")[0] == [(3,), (4,)]


def test_an_error_has_the_same_context_and_the_next_call_is_right(db):
    db.create("(a int, b int) RETURNS int", "def half(x, y)\n  x / y\nend\nc = a + 1\nhalf(c, b)")
    reports = []
    for direct in ("on", "off"):
        db.execute(f"SET LOCAL plruby.direct = {direct}")
        assert db.column("SELECT f(7, b) FROM generate_series(1, 2) b") == [8, 4]
        reports.append(db.error("SELECT f(7, 0)"))
        assert db.value("SELECT f(7, 4)") == 2
    assert reports[0] == reports[1]
    assert "line 5" in reports[0].context


def test_an_endless_loop_obeys_a_cancel(db):
    db.create("(n int) RETURNS int", "i = 0; i = (i + 1) % 5 until i == n; i")
    assert db.value("SELECT f(3)") == 3
    db.execute("SET LOCAL statement_timeout = '50ms'")
    assert db.error("SELECT f(7)").sqlstate == "57014"


def test_memory_stays_flat(new_database):
    db = new_database()
    db.create("(n int) RETURNS int", "n", name="other")
    db.create(
        "(n int) RETURNS text",
        "s = ''; (n % 4).times { s = (s.chars + [n.to_s]).last(3).join }\n"
        "n % 3 == 0 ? other(n).to_s : s",
    )

    def peak(rows):
        db.execute(f"SELECT max(f(n)) FROM (SELECT generate_series(1, {rows}) n) t")
        status = Path(f"/proc/{db.connection.info.backend_pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    assert peak(1000) + 5_000 > peak(300_000)

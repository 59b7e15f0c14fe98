"""Queries from Ruby, on a small shop. Each body is that of a function that returns text."""

import pytest

from tests.database.examples import examples


@pytest.mark.parametrize(("body", "expected"), examples("queries.txt"))
def test_answers(shop, body, expected):
    shop.create("() RETURNS text", body)
    assert shop.value("SELECT COALESCE(f(), '(null)')") == expected


@pytest.mark.parametrize(
    ("body", "sqlstate"),
    [
        ('fetch_one!("TABLE users").name', "P0003"),
        ('fetch_one!("TABLE #{"log"}").note', "P0002"),
        ('fetch_one("TABLE log").note', "22004"),
        ('fetch_one("TABLE #{"log"}").note', "22004"),
        ('fetch_value("SELECT weight FROM #{"orders"}")', "RB001"),
        ('query("SELECT #{raw("$2")}", *[1].compact).size.to_s', "22023"),
        ("r = JSON.parse({nme: 1}.to_json) #:: users\nr.name", "42703"),
    ],
)
def test_errors(shop, body, sqlstate):
    shop.create("() RETURNS text", body)
    assert shop.error("SELECT f()").sqlstate == sqlstate


@pytest.mark.parametrize(
    ("body", "message", "at", "hint"),
    [
        ('perform("SELECT nme FROM users")', 'column "nme" does not exist', "nme", "users.name"),
        (
            "perform(<<~SQL)\n  SELECT #{1}\n  FROM users WHERE é\nSQL",
            '"é" does not exist',
            "é",
            None,
        ),
        ('fetch_one("TABLE users").nme', 'no column "nme"', "nme", '"name"'),
        ('query("DELETE FROM log")', "returns rows", '"DELETE', "RETURNING"),
        ('query("SELECT 1; SELECT 2")', "one SQL statement", '"SELECT', "perform"),
        ('perform("COMMIT")', "transaction", '"COMMIT', "commit"),
        ("commit", "not allowed in a function", "commit", "PROCEDURE"),
        ('perform("SELECT 1 WHERE 1 = ?", 1)', "no $1", "1)", "$1, $2"),
        ('perform("SELECT s IN (#{[s].join(",")})")', "several values", "#{", "Array itself"),
        ('perform("SELECT #{[s].join(",")} FROM log")', "several values", "#{", "raw"),
        ('query("TABLE #{s}").select(&:id)[0].id = 1', "cannot change", "query", "#::"),
        ('perform("DELETE FROM users #{s}")', "cannot stand here", "#{", "raw"),
        ('perform("SELECT nme FROM users ORDER BY #{s}")', '"nme" does not exist', "nme", None),
        ('perform("SELECT NEW.id")', "missing FROM-clause", "NEW", "#{NEW.id}"),
        ("lowr(s)", 'SQL function "lowr"', "lowr", '"lower"'),
        ("total = 1; totl", 'variable or method "totl"', "totl", '"total"'),
        ("initcap(s, 1)", "does not take (String, Integer)", "initcap", "(text)"),
        ("max(1, 2)", "an aggregate", "max", "[a, b].max"),
        ("spi_exec(s)", "spi_exec", "spi_exec", "query(sql)"),
        ("elog(s)", "elog", "elog", "puts"),
        ("$_TD", "$_TD", "$_TD", "NEW, OLD"),
        ("NEW.id", "NEW", "NEW", "only in a trigger"),
    ],
)
def test_refusals(shop, refuses, body, message, at, hint):
    refuses("(s text) RETURNS void", body, message, at=at, hint=hint or "")


@pytest.mark.parametrize(
    ("body", "warns"),
    [
        ("perform(s)", True),
        ("s = s.strip; perform(s)", True),
        ("s = quote_literal(s); perform('SELECT ' + s)", False),
        ('perform(pg_catalog.format("TABLE %I", s))', False),
        ('perform("not_there_yet(#{n})")', True),
        ('sql = +"SELECT 1"; sql << " WHERE 1 = #{s}"; perform(sql)', True),
        ('perform(n > 1 ? "SELECT #{s}" : "SELECT 1")', True),
        ('query("TABLE users").each { |u| perform("SELECT " + u.name) }', True),
        ('parts = []; parts << "a = #{s}"; perform("SELECT " + parts.join)', True),
        ('perform("SELECT #{s} FROM users")', True),
        ('perform("SELECT " + quote_literal(s) + raw(s) + ident(s))', False),
        ('sql = +"SELECT 1"; sql << " LIMIT #{n}" if s; perform(sql, s)', False),
        ('perform("SELECT " + {"a" => "1"}.fetch(s, "2"))', False),
        ('query("TABLE users").each { |u| perform("SELECT " + u.id.to_s) }', False),
        ("sql = \"SELECT 1 WHERE 'a' = #{s}\"; perform(sql)", False),
        ('perform("SELECT $1 FROM users", s)', False),
    ],
)
def test_warnings(shop, body, warns):
    shop.create("(s text, n int) RETURNS void", body)
    assert [notice.severity for notice in shop.notices] == ["WARNING"] * warns


@pytest.mark.parametrize(
    ("returns", "body", "rows"),
    [
        (
            "TABLE(id int, name text)",
            'return_query("SELECT id, name FROM users WHERE id = 1")',
            [(1, "Ann")],
        ),
        (
            "TABLE(id int, name text)",
            'return_query("SELECT id, name FROM #{"users"} WHERE id = 1")',
            [(1, "Ann")],
        ),
        (
            "TABLE(a int, b int)",
            'return_query("SELECT 1::bigint, 2::bigint"); emit row_count, 0',
            [(1, 2), (1, 0)],
        ),
        (
            "TABLE(a bigint, b text)",
            'query("SELECT id, name FROM #{"users"} WHERE id = 2").each { |r| emit r }',
            [(2, "Bo")],
        ),
        ("SETOF bigint", 'return_query("DELETE FROM orders WHERE id = 1 RETURNING id")', [(1,)]),
        ("SETOF log", "return_query(\"SELECT 1::bigint, 'a'\")", [(1, "a")]),
        (
            "SETOF log",
            'perform("INSERT INTO log VALUES (1, 2)"); return_query("SELECT l FROM log l")',
            [(1, "2")],
        ),
        (
            "SETOF log",
            'query("SELECT 1 AS n, \'a\' AS note FROM #{"users"} LIMIT 1").each { |r| emit r }',
            [(1, "a")],
        ),
        ("log", 'fetch_one("INSERT INTO #{"log"}(note) VALUES (#{"a"}) RETURNING *")', [(1, "a")]),
        ("log", 'h = {"note" => "a"}; h["n".dup.strip] = 2; h', [(2, "a")]),
    ],
)
def test_results(shop, returns, body, rows):
    shop.create(f"() RETURNS {returns}", body)
    assert shop.rows("SELECT * FROM f()") == rows


def test_rows_of_unknown_types_widen_to_the_result(shop):
    shop.execute("CREATE VIEW ages AS SELECT name, age FROM users WHERE age > 0 ORDER BY age DESC")
    shop.create("(t text) RETURNS TABLE(name text, age bigint)", 'return_query("TABLE #{t}")')
    assert shop.rows("SELECT * FROM f('ages')") == [("O'Hara", 41), ("Ann", 30)]
    assert shop.error("SELECT * FROM f('users')").sqlstate == "42601"


def test_a_parameter_never_stands_in_for_a_missing_column(db):
    db.create("(name text) RETURNS text", 'fetch_value("SELECT name FROM later")')
    db.execute("CREATE TABLE later AS SELECT 1 AS id")
    assert db.error("SELECT f('argument')").sqlstate == "42703"


def test_a_cursor_can_be_handed_on(shop):
    shop.create("() RETURNS refcursor", 'open_cursor("SELECT name FROM users ORDER BY id")')
    shop.create("(c refcursor) RETURNS text", "move_cursor(c); fetch_from(c).name", name="g")
    assert shop.value("SELECT g(f())") == "Bo"


def test_overloads_and_out_parameters(db):
    db.execute("""
        CREATE FUNCTION kind(int) RETURNS text RETURN 'int';
        CREATE FUNCTION kind(numeric) RETURNS text RETURN 'numeric';
        CREATE FUNCTION kind(text) RETURNS text RETURN 'text';
        CREATE FUNCTION halves(n int, OUT low int, OUT high int) RETURN (n / 2, n - n / 2)
    """)
    body = (
        'low, high = halves(n); [kind(n + 1), kind(1.5), kind("1"), low, halves(n).high].join(" ")'
    )
    db.create("(n bigint) RETURNS text", body)
    assert db.value("SELECT f(5)") == "int numeric text 2 3"


def test_procedures(db):
    db.create(
        "(a int, INOUT b int, OUT c text)", 'b += a; c = "x"', name="both_ways", kind="PROCEDURE"
    )
    db.create("(OUT n int, by_ int DEFAULT 2)", "n = by_", name="one", kind="PROCEDURE")
    db.create(
        "() RETURNS text",
        'r = call("both_ways", 1, 2); "#{r.b}#{r.c}#{call("one")}#{call("public.one", by_: 7)}"',
    )
    assert db.value("SELECT f()") == "3x27"


def test_a_procedure_commits_inside_a_loop_over_changed_rows(new_database):
    db = new_database()
    db.execute("CREATE TABLE jobs AS SELECT generate_series(1, 3) AS id; CREATE TABLE done(id int)")
    body = """
      query("DELETE FROM jobs RETURNING id").each do |job|
        perform("INSERT INTO done VALUES (#{job.id})")
        job.id == 2 ? rollback : commit
      end
    """
    db.create("()", body, name="drain", kind="PROCEDURE")
    db.execute("CALL drain()")
    assert db.column("SELECT id FROM done ORDER BY id") == [1, 3]

"""Queries from Ruby, on a small shop. Each body is that of a function that returns text."""

import pytest

NAMES = 'query("SELECT name FROM users ORDER BY id")'

ANSWERS = [
    # Rows
    (f"{NAMES}.map(&:name).join(',')", "Ann,Bo,O'Hara"),
    (f"{NAMES}.pluck(:name).inspect", '["Ann", "Bo", "O\'Hara"]'),
    (f"{NAMES}.first.name", "Ann"),
    (f"{NAMES}.last[:name]", "O'Hara"),
    (f"[{NAMES}.size, {NAMES}.count, {NAMES}.empty?, {NAMES}.any?].inspect", "[3, 3, false, true]"),
    (f'{NAMES}.each_with_index.map {{ |u, i| "#{{i}}#{{u.name}}" }}.join', "0Ann1Bo2O'Hara"),
    (f"{NAMES}.each_slice(2).map(&:size).inspect", "[2, 1]"),
    (
        f'rows = {NAMES}; "#{{rows.size}} #{{rows[1].name}} #{{rows.map(&:name).max}}"',
        "3 Bo O'Hara",
    ),
    ('query("SELECT * FROM orders").sum(&:total).to_s', "113.75"),
    ('query("SELECT * FROM orders").max_by(&:total).state.to_s', "shipped"),
    (
        'query("SELECT * FROM orders ORDER BY id").group_by(&:user_id).transform_values(&:size).to_s',
        "{1=>2, 3=>1}",
    ),
    ('query("SELECT id, name FROM users ORDER BY 1").to_h { |u| [u.id, u.name] }[2]', "Bo"),
    ('query("SELECT * FROM users").index_by(&:id)[1].tags.join', "ab"),
    (
        'query("SELECT id, age FROM users ORDER BY 1").map { |id, age| age || id }.inspect',
        "[30, 2, 41]",
    ),
    (
        'query("SELECT * FROM users ORDER BY id").map { |u| u.prefs.nil? }.inspect',
        "[false, true, false]",
    ),
    ('query("SELECT id, name FROM users WHERE id = 1").to_json', '[{"id":1,"name":"Ann"}]'),
    ('fetch_one("SELECT id, age FROM users WHERE id = 1").to_h.inspect', '{"id"=>1, "age"=>30}'),
    (
        'r = fetch_one("SELECT * FROM users WHERE id = 1"); %w[name age].map { |k| r[k].to_s }.join',
        "Ann30",
    ),
    ('fetch_one("SELECT 7 AS size, 8 AS class").then { |r| (r.size + r.class).to_s }', "15"),
    ('a, b = fetch_one("SELECT min(age), min(id) FROM users"); "#{a} #{b}"', "30 1"),
    ('a, b = fetch_one("SELECT 1, 2 WHERE false"); [a, b].inspect', "[nil, nil]"),
    (
        'fetch_one("SELECT * FROM users u JOIN orders o ON u.id = user_id WHERE u.id = 3").name',
        "O'Hara",
    ),
    ('fetch_one("SELECT * FROM users WHERE id = 9")&.name', None),
    ('(fetch_one("SELECT 1 AS a") == fetch_one("SELECT 1 AS a")).to_s', "true"),
    (
        'u = fetch_one!("SELECT * FROM users WHERE id = 1"); u.age += 1; u.name << "!"; "#{u.name}#{u.age}"',
        "Ann!31",
    ),
    (
        'u = nil; query("SELECT * FROM users ORDER BY id").each { |r| u = r if r.id < 3 }; u.name',
        "Bo",
    ),
    (
        'o #:: orders%ROWTYPE\no.total = 2.345; o.state = "paid"; "#{o.total} #{o.state}"',
        "2.35 paid",
    ),
    ('fetch_value("SELECT u FROM users u WHERE id = 1").born.year.to_s', "1990"),
    ('fetch_value("SELECT weight FROM orders WHERE id = 1").to_s', "1.0"),
    ('fetch_value("(SELECT 2) UNION (SELECT 3) ORDER BY 1").to_s', "2"),
    ('fetch_value("VALUES (4)").to_s + fetch_value("SHOW timezone")', "4UTC"),
    ('query("EXPLAIN SELECT #{1}").first["QUERY PLAN"][0, 6]', "Result"),
    (
        'id = 5 + row_count; fetch_value("SELECT #{id}::int, name FROM users ORDER BY id DESC").to_s',
        "5",
    ),
    (
        'id = 5 + row_count; fetch_one("SELECT #{id}, name FROM users ORDER BY id DESC").name',
        "O'Hara",
    ),
    # A query runs once, whatever is done with its rows.
    (
        'rows = query("INSERT INTO log(note) VALUES (1) RETURNING n"); "#{rows.size}#{rows.first.n}#{rows.last.n}"',
        "111",
    ),
    (
        'query("INSERT INTO log(note) VALUES (1) RETURNING n").map(&:n).cycle(2).to_a.inspect',
        "[1, 1]",
    ),
    (
        'query("DELETE FROM orders RETURNING id"); fetch_value("SELECT count(*) FROM orders").to_s',
        "0",
    ),
    (
        'fetch_one("DELETE FROM orders RETURNING id").id.to_s + fetch_value("SELECT count(*) FROM orders").to_s',
        "10",
    ),
    ('fetch_one("DELETE FROM orders WHERE false RETURNING id").inspect', "nil"),
    ('fetch_value("DELETE FROM orders WHERE false RETURNING id").inspect', "nil"),
    # Counts
    (
        '[perform("TABLE users"), perform("DELETE FROM orders RETURNING *"), row_count].inspect',
        "[3, 3, 3]",
    ),
    ('perform("WITH d AS (DELETE FROM orders RETURNING 1) SELECT * FROM d").to_s', "3"),
    ('perform("DELETE FROM orders WHERE id = #{1}; DELETE FROM orders").to_s', "2"),
    ('"#{found?} #{row_count}"', "false 0"),
    (f'{NAMES}.each {{ |u| u.name }}; "#{{found?}} #{{row_count}}"', "true 3"),
    (
        'fetch_one("SELECT 1 WHERE false"); pg_sleep(0); generate_series(1, 2).sum; found?.to_s',
        "false",
    ),
    # Values take the type of their place.
    (
        's = "00000000-0000-4000-8000-00000000000A".dup.downcase; fetch_value("SELECT name FROM users WHERE token = #{s}")',
        "Ann",
    ),
    ("id = 3; fetch_value(\"SELECT name FROM users WHERE id = '#{id}'\")", "O'Hara"),
    ('fetch_value("SELECT count(*) FROM orders WHERE state IN (#{%w[cart paid]})").to_s', "2"),
    ('fetch_value("SELECT count(*) FROM orders WHERE state = #{:paid}").to_s', "1"),
    (
        'fetch_value("SELECT count(*) FROM users WHERE id IN ($1) OR id IN (#{[]})", [1, 2]).to_s',
        "2",
    ),
    (
        'fetch_value("SELECT count(*) FROM users WHERE id IN (#{2..3}) AND id IN (#{Set[3]})").to_s',
        "1",
    ),
    ('fetch_value("SELECT count(*) FROM users WHERE tags && #{["b"]}").to_s', "1"),
    ('fetch_value("SELECT name FROM users WHERE prefs @> #{{theme: "dark"}}")', "Ann"),
    ('fetch_value("SELECT name FROM users WHERE prefs @> #{{theme: "dark"}.to_json}")', "Ann"),
    (
        'n = 1 + row_count; fetch_value("SELECT born + #{n} FROM users WHERE id = #{n}").to_s',
        "1990-05-18",
    ),
    (
        "n = 1 + row_count; fetch_value(\"SELECT round(#{2.25 * n}, #{n}) || left('ab', #{n})\")",
        "2.3a",
    ),
    (
        's = "x".upcase; fetch_value("SELECT jsonb_build_object(#{s}, #{nil}, \'n\', #{1})::text")',
        '{"X": null, "n": 1}',
    ),
    (
        's = nil; fetch_value("SELECT count(*) FROM users WHERE #{s} IS NULL OR name = #{s}").to_s',
        "3",
    ),
    (
        "n = 2; fetch_value(\"SELECT (interval '#{n}' day + interval '#{n} hours')::text\")",
        "2 days 02:00:00",
    ),
    ('fetch_value("SELECT 5 -#{-2}").to_s', "7"),
    (
        'j = JSON.parse(\'{"id": 9, "name": "Di", "tags": ["x"], "p": {"a": 1}}\')\n'
        'fetch_value("INSERT INTO users(id, name, tags, prefs, age) VALUES (#{j["id"]}, #{j["name"]}, '
        '#{j["tags"]}, #{j["p"]}, #{j["no"]}) RETURNING concat(id, name, tags, prefs, age)")',
        '9Di{x}{"a": 1}',
    ),
    (
        'j = JSON.parse("[1, 3]"); fetch_value("SELECT sum(age) FROM users WHERE id IN (#{j})").to_s',
        "71",
    ),
    # Literals in other spellings
    (
        'n = "O\'Hara"; sql = "SELECT age FROM users WHERE name = #{n}"; n = "Ann"; fetch_value(sql).to_s',
        "41",
    ),
    ('n = "Ann"; sql = "SELECT #{n}::text"; "#{sql} #{fetch_value(sql)}"', "SELECT Ann::text Ann"),
    (
        'sql = "SELECT 1"; a = fetch_value(sql); sql = "SELECT #{"x"}"; "#{a + 1}#{fetch_value(sql)}"',
        "2x",
    ),
    ('SQL = "SELECT age FROM users WHERE id = $1".freeze\n(fetch_value(SQL, 1) / 4).to_s', "7"),
    ("fetch_value(<<~SQL.squish)\n  SELECT name\n  FROM users WHERE id = #{1}\nSQL", "Ann"),
    ('fetch_value("SELECT name " + "FROM users WHERE name = #{"Bo"}")', "Bo"),
    (
        'fetch_value("SELECT #{quote_ident("age")} FROM users WHERE name = #{quote_literal("Ann")}").to_s',
        "30",
    ),
    # Dynamic SQL
    ('t = "users"; (fetch_value("SELECT count(*) FROM #{t}") / 2).to_s', "1"),
    ('t = "users"; (fetch_value("SELECT max(#{ident("age")}) FROM #{t}") / 2).to_s', "20"),
    (
        't = "users"; fetch_value("SELECT #{ident("name")} FROM #{t} WHERE #{ident("age")} = #{"41"}")',
        "O'Hara",
    ),
    (
        't = "users"; r = fetch_one("SELECT * FROM #{t} WHERE id = #{1}"); "#{r.name.upcase} #{r.age + 1}"',
        "ANN 31",
    ),
    (
        't = "users"; r = fetch_one("SELECT * FROM #{t} WHERE id = #{9}"); "#{r.nil?} #{r&.name}"',
        "true ",
    ),
    ('t = "users"; a, b = fetch_one("SELECT id, age FROM #{t} ORDER BY 1"); (a + b).to_s', "31"),
    ('t = "orders"; query("SELECT * FROM #{t}").sum { |o| o.total }.to_s', "113.75"),
    (
        't = "users"; query("SELECT * FROM #{t} ORDER BY id").map { |u| u.name }.join(",")',
        "Ann,Bo,O'Hara",
    ),
    (
        't = "users"; rows = query("SELECT * FROM #{t} ORDER BY id"); s = +"#{rows.size}"; rows.each { |u| s << u.name }; s',
        "3AnnBoO'Hara",
    ),
    (
        't = "users"; query("SELECT id FROM #{t} ORDER BY id").map(&:to_h).to_json',
        '[{"id":1},{"id":2},{"id":3}]',
    ),
    ('query("SELECT name, age FROM users ORDER BY #{2} DESC NULLS LAST").first.name', "O'Hara"),
    (
        'w = ["id > 1", "age > 1"].join(" AND "); fetch_value("SELECT name FROM users WHERE #{raw(w)}")',
        "O'Hara",
    ),
    ('sql = +"SELECT name FROM users"; sql << " WHERE id = $1;"; fetch_value(sql, 2)', "Bo"),
    ('sql = +"DELETE FROM orders"; sql << " RETURNING id"; fetch_value(sql).to_s', "1"),
    (
        'perform("CREATE TEMP TABLE picks(id int, on_day date)"); d = "2024-01-02".dup.strip\n'
        'perform("INSERT INTO picks VALUES (#{4}, #{d})"); fetch_one("TABLE picks").on_day.day.to_s',
        "2",
    ),
    (
        'perform("ALTER TABLE log ADD extra int DEFAULT #{-5}"); fetch_value("INSERT INTO log DEFAULT VALUES RETURNING extra").to_s',
        "-5",
    ),
    ('perform("SET LOCAL app.who = #{"a\'b"}"); current_setting("app.who")', "a'b"),
    ('perform("CREATE SEQUENCE s START #{40 + 2}"); nextval("s").to_s', "42"),
    # Cursors
    (
        'c = open_cursor("SELECT id FROM users ORDER BY id"); moved = move_cursor(c, 2); r = fetch_from(c)\n'
        "last = fetch_from(c); close_cursor(c); close_cursor(c); [moved, r.id, last.nil?, found?].inspect",
        "[2, 3, true, false]",
    ),
    ('(1..2).map { |n| c = open_cursor("SELECT #{n} AS n"); fetch_from(c).n }.inspect', "[1, 2]"),
    # SQL functions
    (
        '"#{coalesce(nil, 2)} #{greatest(1, 2.5)} #{nullif("a", "a").inspect} #{least("b", "a")}"',
        "2 2.5 nil a",
    ),
    (
        "[current_user == session_user, current_date == Date.today, current_schema].inspect",
        '[true, true, "public"]',
    ),
    (
        'to_char(make_date(2020 + row_count, 2, 29), "DD Mon") + md5("a")[0, 2] + trim(" x ")',
        "29 Feb0cx",
    ),
    ("make_interval(days: 1 + row_count).to_s", "1 day"),
    ('pg_catalog.format("%I.%L", "a b", 1) + concat_ws("-", *%w[a b])', "\"a b\".'1'a-b"),
    ("generate_series(1, 5, 2).map { |n| n * 2 }.inspect", "[2, 6, 10]"),
    ('jsonb_each({a: 1, b: 2}).map { |pair| "#{pair.key}#{pair.value}" }.join', "a1b2"),
    ('string_to_array("a,b", ",").last + jsonb_typeof({a: 1})', "bobject"),
    ('gen_random_uuid().to_s.length.to_s + encode(sha256("a"), "hex")[0, 2]', "36ca"),
]


@pytest.mark.parametrize(("body", "expected"), ANSWERS)
def test_answers(shop, body, expected):
    shop.create("() RETURNS text", body)
    assert shop.value("SELECT f()") == expected


@pytest.mark.parametrize(
    ("body", "sqlstate"),
    [
        ('fetch_one!("TABLE users").name', "P0003"),
        ('fetch_one!("TABLE #{"log"}").note', "P0002"),
        ('fetch_one("TABLE log").note', "22004"),
        ('fetch_one("TABLE #{"log"}").note', "22004"),
        ('fetch_value("SELECT weight FROM #{"orders"}")', "RB001"),
        ("u = {id: 1}; u[:nme.to_s.to_sym] = 2; r = u #:: users\nr.name", "42703"),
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
        ('perform("DELETE FROM users #{s}")', "cannot stand here", "#{", "raw"),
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

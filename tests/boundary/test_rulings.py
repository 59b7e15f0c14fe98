"""What CREATE and a call say where a result could be dropped, stale or misread."""

import pytest

DEPENDS = "this IMMUTABLE function depends on "


def warnings_of(db, signature, body):
    db.notices.clear()
    db.create(signature, body)
    return [notice.message for notice in db.notices if notice.severity == "WARNING"]


@pytest.mark.parametrize(
    ("body", "what"),
    [
        ("wall.to_i", "the TimeZone setting"),
        ("at.hour", "the TimeZone setting"),
        ('"#{at}"', "the TimeZone setting"),
        ('at.strftime("%j %s")', "the TimeZone setting"),
        ("Time.now.to_i", "the clock"),
        ("now.to_i", "the clock"),
        ('fetch_value("SELECT current_date")', "the clock"),
        ("rand(9)", "random numbers"),
        ('fetch_value("SELECT count(*) FROM pg_class")', 'the table "pg_class"'),
        ('current_setting("work_mem")', "current_setting, which is STABLE"),
        ("at.utc.hour", None),
        ("at.to_i", None),
        ("wall.hour", None),
        ('"#{day} #{wall}"', None),
        ('fetch_value("WITH t AS (SELECT 1) SELECT * FROM t")', None),
    ],
)
def test_an_immutable_body_is_told_what_it_depends_on(db, body, what):
    signature = "(at timestamptz, wall timestamp, day date) RETURNS text"
    said = warnings_of(db, f"{signature} IMMUTABLE", f"({body}).to_s")
    assert said == ([DEPENDS + what] if what else [])
    assert warnings_of(db, f"{signature} STABLE", f"({body}).to_s") == []


def test_a_function_with_its_own_zone_is_not_warned(db):
    signature = "(at timestamptz) RETURNS int IMMUTABLE SET timezone = 'UTC'"
    assert warnings_of(db, signature, "at.hour") == []


@pytest.mark.parametrize(
    ("signature", "body", "said"),
    [
        ("() RETURNS SETOF int", "emit 1; [2, 3].map { _1 }", "this collection is not part of"),
        ("() RETURNS SETOF int", "return [] if rand > 1; emit 1", None),
        ("() RETURNS SETOF int", "[2, 3].each { emit _1 }", None),
        ("(OUT a int, OUT b int)", "a = 1; { a: 2, b: 3 }", "this is not the result"),
        ("(OUT a int, OUT b int)", "{ a: 2, b: 3 }", None),
        ("(b bytea) RETURNS text", '"#{b}"', "a bytea prints as PostgreSQL"),
        ("() RETURNS int", "# ruby: 3.4\n1", "this gives the results of Ruby 3.1"),
    ],
)
def test_warnings(db, signature, body, said):
    found = warnings_of(db, signature, body)
    assert [message[: len(said or "")] for message in found] == ([said] if said else [])


def test_a_trigger_that_never_gives_a_row_raises_only_before_one(db):
    db.execute("CREATE TABLE t (n int)")
    db.create("() RETURNS trigger", 'raise "negative" if NEW.n < 0')
    db.execute("CREATE TRIGGER a AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")
    db.execute("INSERT INTO t VALUES (1)")
    db.execute("CREATE TRIGGER b BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")
    report = db.error("INSERT INTO t VALUES (2)")
    assert "NEW" in report.message + report.hint


@pytest.mark.parametrize(
    "migration",
    [
        "ADD extra int DEFAULT 5",
        "DROP spare",
        "DROP n",
        "RENAME spare TO other",
        "RENAME n TO m",
        "ALTER n TYPE bigint",
        "ALTER n TYPE numeric USING n + 0.5",
        "ALTER n TYPE float8 USING n + 0.5",
        "ALTER n TYPE text",
    ],
)
@pytest.mark.parametrize(
    "ending", [".n.to_s", ".n * 2", ".to_h", ".to_json", ".values", ".to_s", '["n".dup]']
)
def test_after_a_migration_a_call_is_right_or_says_to_recompile(db, migration, ending):
    db.execute("CREATE TABLE t AS SELECT 1 AS spare, 7 AS n")
    body = f'(fetch_one("SELECT * FROM t"){ending}).inspect'
    db.create("() RETURNS text", body)
    db.execute(f"ALTER TABLE t {migration}")
    db.execute("""
        CREATE FUNCTION pg_temp.said(call text) RETURNS text LANGUAGE plpgsql AS $$
        DECLARE result text; hint text;
        BEGIN
          EXECUTE call INTO result;
          RETURN result;
        EXCEPTION WHEN OTHERS THEN
          GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
          RETURN SQLERRM || hint;
        END $$""")
    before = db.value("SELECT pg_temp.said('SELECT f()')")
    if "plruby.recompile" not in before:
        db.create("() RETURNS text", body)
        assert before == db.value("SELECT f()")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('system("true")', "no IO or process"),
        ("puts fetch_value(\"SELECT date 'infinity'\").year", "infinity has no year"),
        ("puts Process.pid", "pid"),
    ],
)
def test_a_message_names_the_real_cause(db, body, words):
    report = db.error(f"DO LANGUAGE plruby $body${body}$body$")
    assert words in f"{report.message} {report.hint}"

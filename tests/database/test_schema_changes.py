"""After a column changes its type, a function gives what a recompiled one gives, or raises."""

import psycopg
import pytest

READERS = {
    "each": 'out = +""; query("SELECT v FROM t").each { |row| out << SHOW(row.v) }; out',
    "star": 'row = fetch_one("SELECT * FROM t"); SHOW(row.v)',
    "stored": 'rows = query("SELECT * FROM t"); SHOW(rows[0].v)',
    "fused": 'query("SELECT v FROM t").map { |row| SHOW(row.v) }.join',
    "value": 'v = fetch_value("SELECT max(v) FROM t"); SHOW(v)',
    "cursor": 'c = open_cursor("SELECT v FROM t"); SHOW(fetch_from(c).v)',
    "composite": 'row = fetch_value("SELECT t FROM t"); SHOW(row.v)',
    "ordered": 'SHOW(fetch_one("SELECT v FROM t ORDER BY #{"v"}").v)',
}
CHANGES = [
    ("int", "7", "bigint", "5000000001", "(%s / 2).to_s"),
    ("int", "7", "numeric", "2.6", "(%s / 2).to_s"),
    ("int", "7", "float8", "2.6", "%s.to_s"),
    ("int", "7", "text", "'007'", "%s.to_s"),
    ("numeric(4,1)", "2.5", "numeric(6,3)", "2.125", "(%s * 2).to_s"),
    ("numeric", "2.5", "int", "7", "(%s + 1).to_s"),
    ("numeric", "2.5", "float8", "1", "%s.to_s"),
    ("float8", "2.5", "int", "7", "(%s / 2).to_s"),
    ("varchar(2)", "'ab'", "text", "'abcdef'", "%s.upcase"),
    ("text", "'ab'", "int", "7", "%s * 2"),
    ("date", "'2024-01-01'", "timestamp", "'2024-01-01 10:00'", "(%s + 1).to_s"),
    ("int[]", "'{1}'", "numeric[]", "'{1.5}'", "%s.first.to_s"),
]


def attempt(db, statement):
    try:
        with db.scratch():
            return db.value(statement)
    except psycopg.Error as error:
        assert not error.sqlstate.startswith("XX")
        return None


@pytest.mark.parametrize("warm", [False, True], ids=["cold", "warm"])
@pytest.mark.parametrize(("old", "before", "new", "after", "show"), CHANGES)
def test_right_or_raises(db, old, before, new, after, show, warm):
    db.execute(f"CREATE TABLE t(v {old}); INSERT INTO t VALUES ({before})")
    for name, reader in READERS.items():
        start, _, rest = reader.partition("SHOW(")
        value, _, end = (
            rest.rpartition(")") if name in ("cursor", "ordered") else rest.partition(")")
        )
        db.create("() RETURNS text", f"{start}({show % value}){end}", name=f"by_{name}")
        if warm:
            assert db.value(f"SELECT by_{name}()")
            db.execute("CLOSE ALL")
    db.execute(f"ALTER TABLE t ALTER v TYPE {new} USING {after}")
    for name in READERS:
        stale = attempt(db, f"SELECT by_{name}()")
        if stale is not None:
            with db.scratch():
                db.execute(f"SELECT plruby.recompile('by_{name}()')")
                assert stale == db.value(f"SELECT by_{name}()"), name


def test_columns_are_found_by_name(db):
    db.execute("CREATE TABLE t(a int, b int); INSERT INTO t VALUES (1, 2)")
    db.create("() RETURNS int", 'row = fetch_one("SELECT * FROM t"); row.a * 10 + row.b')
    db.execute("ALTER TABLE t DROP a, ADD c int DEFAULT 9, ADD a int DEFAULT 3")
    assert db.value("SELECT f()") == 32


def test_a_typed_trigger_raises_where_an_untyped_one_follows(db):
    db.execute("CREATE TABLE t(v int, half text)")
    db.create("() RETURNS trigger", "NEW #:: t\nNEW.half = (NEW.v / 2).to_s\nNEW", name="typed")
    db.create("() RETURNS trigger", "NEW.half = (NEW.v / 2).to_s\nNEW", name="untyped")
    db.execute("ALTER TABLE t ALTER v TYPE float8")
    db.execute("CREATE TRIGGER t BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION typed()")
    assert db.error("INSERT INTO t VALUES (7)").sqlstate == "42883"
    db.execute(
        "CREATE OR REPLACE TRIGGER t BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION untyped()"
    )
    assert db.value("INSERT INTO t VALUES (7) RETURNING half") == "3.5"


def test_a_function_that_changes_its_result_type_raises(db):
    db.execute("CREATE FUNCTION rate() RETURNS int RETURN 2")
    db.create("() RETURNS text", "n = rate; n.to_s")
    db.execute("DROP FUNCTION rate; CREATE FUNCTION rate() RETURNS numeric RETURN 2.6")
    assert db.error("SELECT f()").sqlstate == "42883"

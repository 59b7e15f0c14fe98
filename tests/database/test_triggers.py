"""Triggers as an application writes them, with NEW typed and without."""

import pytest

from tests.database.examples import examples

TABLE = """
CREATE TYPE status AS ENUM ('draft', 'live', 'gone');
CREATE TABLE posts(
  id int, title varchar(20), slug text, status status, views int, price numeric(6,2), score float8,
  pinned boolean, tags varchar[], meta jsonb, token uuid, starts_on date, ends_on date,
  created_at timestamp, updated_at timestamptz);
CREATE TABLE log(note text, data jsonb);
INSERT INTO posts VALUES (1, 'Old', 'old', 'draft', 7, 2.50, 1, NULL, '{b,a,b}', '{"k": 1}',
  '00000000-0000-4000-8000-00000000000a', '2024-01-31', '2024-02-10',
  '2024-03-05 10:00', '2024-03-05 12:30Z');
"""


@pytest.mark.parametrize("annotation", ["", "NEW #:: posts\n"], ids=["untyped", "typed"])
@pytest.mark.parametrize(("body", "outcome"), examples("triggers.txt"))
def test_changing_a_row(db, annotation, body, outcome):
    shown, _, expected = outcome.partition(" => ")
    db.execute(TABLE)
    db.create("() RETURNS trigger", f"{annotation}{body}\nNEW")
    db.execute("CREATE TRIGGER t BEFORE UPDATE ON posts FOR EACH ROW EXECUTE FUNCTION f()")
    assert db.value(f"UPDATE posts SET title = ' New Title ' RETURNING ({shown})::text") == expected


def test_a_row_that_the_event_lacks_is_nil(db):
    db.execute("CREATE TABLE t(a int)")
    db.create("() RETURNS trigger", 'puts "#{TG_OP} #{OLD.nil?} #{NEW.nil?} #{OLD&.a}"; NEW || OLD')
    db.execute("""
        CREATE TRIGGER t BEFORE INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION f();
        INSERT INTO t VALUES (NULL); UPDATE t SET a = 1; DELETE FROM t
    """)
    said = [notice.message for notice in db.notices]
    assert said == ["INSERT true false ", "UPDATE false false ", "DELETE false true 1"]
    assert db.rows("TABLE t") == []
    db.execute(
        "CREATE OR REPLACE FUNCTION f() RETURNS trigger LANGUAGE plruby AS 'puts OLD.a; NEW'"
    )
    assert db.error("INSERT INTO t VALUES (1)").sqlstate == "22004"


@pytest.mark.parametrize("annotation", ["", "NEW #:: t"])
def test_a_copy_of_a_row_may_be_nil_in_one_call_and_not_in_the_next(db, annotation):
    db.execute("CREATE TABLE t(a int)")
    body = """
      before = OLD.dup
      kept = nil
      kept = NEW.dup if TG_OP == "UPDATE"
      kept.a += 10 if kept
      puts({before: before, a: before&.a, kept: kept}.to_json)
    """
    db.create("() RETURNS trigger", annotation + body)
    db.execute("""
        CREATE TRIGGER t AFTER INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f();
        INSERT INTO t VALUES (1); UPDATE t SET a = 2; INSERT INTO t VALUES (3)
    """)
    inserted = '{"before":null,"a":null,"kept":null}'
    updated = '{"before":{"a":1},"a":1,"kept":{"a":12}}'
    assert [notice.message for notice in db.notices] == [inserted, updated, inserted]


def test_a_field_is_read_only_where_the_table_has_it(db):
    db.execute("CREATE TABLE a(name text); CREATE TABLE b(n int)")
    body = """
      label = TG_TABLE_NAME == "a" ? NEW.name : "-"
      puts "#{label} #{TG_TABLE_NAME == "b" && NEW.n > 0}"
      puts "big" if NEW.respond_to?(:n) && NEW.n > 1
    """
    db.create("() RETURNS trigger", body)
    db.execute("""
        CREATE TRIGGER t AFTER INSERT ON a FOR EACH ROW EXECUTE FUNCTION f();
        CREATE TRIGGER t AFTER INSERT ON b FOR EACH ROW EXECUTE FUNCTION f();
        INSERT INTO a VALUES ('x'); INSERT INTO b VALUES (2)
    """)
    assert [notice.message for notice in db.notices] == ["x false", "- true", "big"]


def test_a_typed_trigger_reads_a_partition_by_name(db):
    db.execute("""
        CREATE TABLE t(a int, b int) PARTITION BY LIST (a);
        CREATE TABLE part(b int, a int);
        ALTER TABLE t ATTACH PARTITION part DEFAULT
    """)
    db.create("() RETURNS trigger", "NEW #:: t\nrow = NEW.dup\nrow.b = row.a * 10\nrow")
    db.execute("CREATE TRIGGER t BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")
    assert db.rows("INSERT INTO t VALUES (1, 2) RETURNING a, b") == [(1, 10)]


def test_transition_tables(db):
    db.execute("CREATE TABLE t(n int); CREATE TABLE totals(name text, total bigint)")
    body = """
      total = query("SELECT n FROM added").sum { |row| row.n * 2 }
      perform("INSERT INTO totals SELECT #{TG_NAME}, count(*) + #{total} FROM added")
      nil
    """
    db.create("() RETURNS trigger", body)
    db.execute("""
        CREATE TRIGGER sums AFTER INSERT ON t REFERENCING NEW TABLE AS added EXECUTE FUNCTION f();
        INSERT INTO t VALUES (1), (2)
    """)
    assert db.rows("TABLE totals") == [("sums", 8)]


def test_instead_of_returns_the_row_it_wrote(db):
    db.execute("CREATE TABLE t(id serial, name text); CREATE VIEW v AS TABLE t")
    db.create(
        "() RETURNS trigger", 'fetch_one("INSERT INTO t(name) VALUES (#{NEW.name}) RETURNING *")'
    )
    db.execute("CREATE TRIGGER t INSTEAD OF INSERT ON v FOR EACH ROW EXECUTE FUNCTION f()")
    assert db.rows("INSERT INTO v(name) VALUES ('a') RETURNING *") == [(1, "a")]


def test_only_a_row_trigger_needs_a_result(db):
    db.execute("CREATE TABLE t(a int); CREATE TABLE log(op text)")
    db.create("() RETURNS trigger", 'perform("INSERT INTO log VALUES (#{TG_OP})")')
    db.execute("CREATE TRIGGER s BEFORE INSERT ON t EXECUTE FUNCTION f(); INSERT INTO t VALUES (1)")
    assert db.rows("TABLE log") == [("INSERT",)]
    db.execute("CREATE TRIGGER r BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION f()")
    assert "must end with NEW" in db.error("INSERT INTO t VALUES (1)").message


def test_event_trigger(db):
    body = """
      pg_event_trigger_ddl_commands.each { |c| puts "#{TG_EVENT} #{TG_TAG} #{c.object_identity}" }
    """
    db.create("() RETURNS event_trigger", body)
    db.execute("CREATE EVENT TRIGGER e ON ddl_command_end EXECUTE FUNCTION f(); CREATE TABLE t()")
    assert [notice.message for notice in db.notices] == ["ddl_command_end CREATE TABLE public.t"]


@pytest.mark.parametrize(
    ("body", "message", "hint"),
    [
        ("NEW.a = 1", "cannot return Integer", "End it with NEW"),
        ('"SKIP"', "cannot return String", "nil skips"),
        ("NEW #:: pg_am\nNEW.amnam", 'no column "amnam"', "amname"),
        ("NEW #:: int\nNEW", "are rows", "table"),
        ("NEW #:: pg_am\nOLD #:: pg_class\nNEW", "another type", "types both"),
        ("NEW.a.frobnicate; NEW", "known only at the call", "NEW #::"),
        ("NEW if NEW.a_changed?", "a_changed?", "NEW.a != OLD.a"),
        ("NEW.a.upcse; NEW", "upcse", "upcase"),
    ],
)
def test_refusals(refuses, body, message, hint):
    refuses("() RETURNS trigger", body, message, hint=hint)


def test_an_untyped_column_that_is_nil_in_one_branch(db):
    db.execute("""
        CREATE TABLE topics (id int, replies int); INSERT INTO topics VALUES (1, 0), (2, 0);
        CREATE TABLE replies (topic_id int)""")
    body = """
        from = TG_OP == "INSERT" ? nil : OLD.topic_id
        to = TG_OP == "DELETE" ? nil : NEW.topic_id
        execute("UPDATE topics SET replies = replies - 1 WHERE id = #{from}") if from
        execute("UPDATE topics SET replies = replies + 1 WHERE id = #{to}") if to
        nil"""
    db.create("() RETURNS trigger", body)
    db.execute("""
        CREATE TRIGGER t AFTER INSERT OR UPDATE OR DELETE ON replies
        FOR EACH ROW EXECUTE FUNCTION f();
        INSERT INTO replies VALUES (1), (1); UPDATE replies SET topic_id = 2;
        INSERT INTO replies VALUES (1); DELETE FROM replies WHERE topic_id = 1""")
    assert db.rows("SELECT * FROM topics ORDER BY id") == [(1, 0), (2, 2)]

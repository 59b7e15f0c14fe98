"""CREATE, DO and CALL: what reaches the compiler, and how its words reach the user."""

import pytest

from tests.support.database import Database, definition
from tests.support.programs import has_loaded_python


def test_a_call_does_not_load_python(new_database):
    creator = new_database()
    creator.create("(n int) RETURNS int", "n * 2")
    with Database(dbname=creator.name) as caller:
        assert caller.value("SELECT f(21)") == 42
        assert caller.value("SELECT plruby.source('f')") == "n * 2"
        assert not has_loaded_python(caller)
    assert has_loaded_python(creator)


def test_do_block(db):
    db.execute('DO LANGUAGE plruby $$ 2.times { |i| puts "line #{i}" } $$')
    assert [notice.message for notice in db.notices] == ["line 0", "line 1"]


@pytest.mark.parametrize("ending", ["CALL p()", "DO LANGUAGE plruby $$ {body} $$"])
def test_commit_and_rollback(new_database, ending):
    db = new_database()
    body = """
      (1..4).each do |i|
        execute("INSERT INTO t VALUES (#{i})")
        if i.even? then commit else rollback end
      end
    """
    db.execute("CREATE TABLE t (n int)")
    db.create("()", body, name="p", kind="PROCEDURE")
    db.execute(ending.format(body=body))
    assert db.column("SELECT n FROM t ORDER BY n") == [2, 4]


def test_trigger_and_event_trigger(db):
    db.create("() RETURNS trigger", "NEW.name = NEW.name.upcase\nNEW", name="shout")
    db.create("() RETURNS event_trigger", "puts TG_TAG", name="announce")
    db.execute("""
        CREATE EVENT TRIGGER announce ON ddl_command_end WHEN TAG IN ('CREATE TABLE')
          EXECUTE FUNCTION announce();
        CREATE TABLE t (name text);
        CREATE TRIGGER shout BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION shout()
    """)
    assert db.value("INSERT INTO t VALUES ('ada') RETURNING name") == "ADA"
    assert [notice.message for notice in db.notices] == ["CREATE TABLE"]


@pytest.mark.parametrize("kind", ["FUNCTION", "PROCEDURE"])
@pytest.mark.parametrize("tool", ["recompile('f')", "validator('f'::regproc)"])
def test_event_triggers_see_a_recompilation(db, kind, tool):
    db.execute("CREATE TABLE t (n int)")
    signature = "()" if kind == "PROCEDURE" else "() RETURNS void"
    db.create(signature, 'puts fetch_value("SELECT n FROM t")', kind=kind)
    db.execute("""
        ALTER TABLE t ALTER n TYPE float8;
        CREATE FUNCTION announce() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
          IF TG_EVENT = 'ddl_command_start' THEN
            ASSERT current_setting('application_name') <> 'frozen';
            RAISE NOTICE '% %', TG_TAG, plruby.is_current('f'::regproc);
          ELSE
            RAISE NOTICE '%', concat_ws(' ', command_tag, object_identity, plruby.is_current(objid))
              FROM pg_event_trigger_ddl_commands();
          END IF;
        END $$;
        CREATE EVENT TRIGGER before ON ddl_command_start EXECUTE FUNCTION announce();
        CREATE EVENT TRIGGER after ON ddl_command_end EXECUTE FUNCTION announce()
    """)
    assert db.error(f"SET application_name = frozen; SELECT plruby.{tool}").sqlstate == "P0004"
    db.execute(f"SELECT plruby.{tool}")
    said = [notice.message for notice in db.notices]
    assert said == [f"CREATE {kind} f", f"CREATE {kind} public.f() t"]


def test_a_misspelt_setting_is_noticed(fresh):
    fresh.execute("SET plruby.optimise = off; DO LANGUAGE plruby ''")
    (warning,) = fresh.notices
    assert '"plruby.optimise"' in warning.message
    if fresh.version >= 15:
        assert "reserved prefix" in fresh.error("SET plruby.optimise = off").detail


@pytest.mark.parametrize(
    "statement",
    [
        definition("(s text) RETURNS text", "\n  t = 'é😀'\n  s.upcse\n"),
        "CREATE FUNCTION f(s text) RETURNS text AS 't = ''é''; s.upcse' LANGUAGE plruby",
        "SELECT 'é'; DO LANGUAGE plruby $$ 'é'.upcse $$",
    ],
)
def test_a_refusal_has_its_caret_in_the_statement(db, statement):
    report = db.error(statement)
    assert (report.sqlstate, report.hint) == ("42883", 'Did you mean "upcase"?')
    assert report.at.startswith("upcse")


def test_a_warning_has_its_caret_in_the_statement(db):
    db.create("(sql text) RETURNS void", "x = 1\nexecute(sql)")
    (warning,) = db.notices
    assert (warning.severity, warning.sqlstate) == ("WARNING", "01000")
    assert warning.at.startswith(("execute(sql)", "sql)"))


def test_a_refusal_keeps_the_earlier_definition(db):
    db.create("() RETURNS int", "1")
    assert db.error(definition("() RETURNS int", "1 +")).sqlstate == "42601"
    assert db.value("SELECT f()") == 1


def test_a_run_time_error_names_the_ruby_line(db):
    db.create("(n int) RETURNS int", "\nx = 1\n\nraise 'no' if n > x\nn")
    assert "function f(integer) line 4 " in db.error("SELECT f(2)").context


def test_uncommitted_and_temporary_tables_are_seen(db):
    db.execute("CREATE TEMP TABLE t AS SELECT 'a'::text AS name")
    db.create("() RETURNS text", 'fetch_one("SELECT name FROM t").name.center(3, "*")')
    assert db.value("SELECT f()") == "*a*"


def test_types_newer_than_the_snapshot_are_seen(new_database):
    db = new_database()
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    with Database(dbname=db.name) as other:
        other.execute("CREATE TYPE pair AS (a int, b int)")
    db.create("(p pair) RETURNS int", "p.a + p.b")
    assert db.value("SELECT f(ROW(1, 2))") == 3


@pytest.mark.parametrize("checking", ["on", "off"])
def test_a_function_compiles_under_its_own_search_path(db, checking):
    db.execute(f"SET LOCAL check_function_bodies = {checking}; CREATE SCHEMA app")
    db.execute("CREATE FUNCTION app.base() RETURNS int LANGUAGE sql AS 'SELECT 40'")
    db.create("() RETURNS int SET search_path = app", "base + 2")
    assert db.value("SELECT f()") == 42
    assert "app" not in db.value("SHOW search_path")


def test_a_question_may_compile_in_its_turn(db):
    db.execute("""
        CREATE FUNCTION noisy(int) RETURNS boolean LANGUAGE plpgsql
          AS 'BEGIN DO LANGUAGE plruby $$ puts "checked" $$; RETURN true; END';
        CREATE DOMAIN checked AS int CHECK (noisy(VALUE))
    """)
    db.create("() RETURNS int", """fetch_value("SELECT cardinality('{1}'::checked[])") + 1""")
    assert "checked" in [notice.message for notice in db.notices]
    assert db.value("SELECT f()") == 2


def test_the_optimizer_can_be_turned_off(db):
    db.create("(n int) RETURNS text", "s = +''\nn.times { |i| s << i.to_s }\ns")
    optimized = db.value("SELECT plruby.explain('f')")
    db.execute("SET LOCAL plruby.optimize = off")
    assert db.value("SELECT plruby.explain('f')") != optimized


@pytest.mark.parametrize("name", ["'f'", "'f(int)'", "'f'::regproc", "'f(int)'::regprocedure"])
def test_ways_to_name_a_function(db, name):
    db.create("(n int) RETURNS int", "n")
    assert db.value(f"SELECT plruby.source({name})") == "n"
    assert "RETURN n;" in db.value(f"SELECT plruby.explain({name})")


@pytest.mark.parametrize("tool", ["source", "explain", "recompile"])
def test_tools_refuse_other_functions(db, tool):
    assert db.error(f"SELECT plruby.{tool}('now')").sqlstate == "42809"
    assert db.error(f"SELECT plruby.{tool}(0::oid)").sqlstate == "42883"


def test_dropping_the_extension_leaves_nothing(db):
    db.create("() RETURNS int", "1")
    db.execute("DROP EXTENSION plruby CASCADE")
    assert db.rows("SELECT to_regnamespace('plruby'), to_regproc('f')") == [(None, None)]

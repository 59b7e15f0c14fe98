"""A plain user can write Ruby, and gains nothing else by it."""

import pytest

from plx_py.emit import stored
from plx_py.ir.functions import NATIVE
from tests.support.database import definition

FORGED = stored.store("1", "BEGIN RETURN 666; END;")


def stale_function(db, owner):
    """Its stored code gives 666, and its Ruby 1."""
    db.execute(f"SET LOCAL ROLE {owner}; SET LOCAL check_function_bodies = off")
    db.create("() RETURNS int", FORGED)
    db.execute("RESET ROLE; RESET check_function_bodies")
    return f"{owner}.f"


def let_create_extension(db, user):
    db.execute(f"DROP EXTENSION plruby; GRANT CREATE ON DATABASE {db.name} TO {user}")
    db.execute(f"SET LOCAL ROLE {user}")


def test_a_plain_user_creates_the_extension_and_functions(db, roles):
    let_create_extension(db, roles[0])
    db.execute(f"CREATE EXTENSION plruby; SET LOCAL ROLE {roles[1]}")
    db.create("(n int) RETURNS text", "(n / 2.0).to_s")
    assert db.value("SELECT f(4)") == "2.0"


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE FUNCTION plruby.int8(text) RETURNS bigint LANGUAGE sql AS 'SELECT 1'",
        "ALTER FUNCTION plruby.int8(bigint) RENAME TO other",
        "ALTER SCHEMA plruby RENAME TO other",
    ],
)
def test_the_helpers_are_not_their_installers(db, roles, statement):
    let_create_extension(db, roles[0])
    db.execute("CREATE EXTENSION plruby")
    assert db.error(statement).sqlstate == "42501"


def test_the_extension_does_not_move_into_a_users_schema(db, roles):
    let_create_extension(db, roles[0])
    assert db.error(f"CREATE EXTENSION plruby SCHEMA {roles[0]}").sqlstate == "0A000"
    db.execute("CREATE SCHEMA plruby; CREATE FUNCTION plruby.int8(text) RETURNS int RETURN 1")
    assert db.error("CREATE EXTENSION plruby").sqlstate == "42P06"


def test_no_helper_has_more_rights_than_its_caller(db):
    functions = "SELECT proname FROM pg_proc WHERE pronamespace = 'plruby'::regnamespace"
    assert db.column(f"{functions} AND (prosecdef OR proleakproof)") == []
    in_c = db.column(f"{functions} AND probin IS NOT NULL ORDER BY 1")
    assert [name for name in in_c if name not in NATIVE] == [
        "call_handler",
        "explain",
        "inline_handler",
        "is_current",
        "recompile",
        "source",
        "validator",
    ]


def test_forged_code_is_replaced(db, roles):
    db.execute(f"SET LOCAL ROLE {roles[0]}")
    db.create("() RETURNS int", FORGED)
    assert db.value("SELECT f()") == 1
    db.notices.clear()
    db.execute(f"DO LANGUAGE plruby $${stored.store('', 'BEGIN RAISE WARNING $x$ran$x$; END;')}$$")
    assert "ran" not in [notice.message for notice in db.notices]


def test_forged_code_is_no_way_round_a_revoked_plpgsql(db, roles):
    db.execute("REVOKE USAGE ON LANGUAGE plpgsql FROM PUBLIC")
    assert db.value(f"SELECT {stale_function(db, roles[0])}()") == 1


def test_the_language_can_be_revoked(db, roles):
    function = stale_function(db, roles[0])
    db.execute(f"REVOKE USAGE ON LANGUAGE plruby FROM PUBLIC; SET LOCAL ROLE {roles[0]}")
    assert db.error(definition("() RETURNS int", "1")).sqlstate == "42501"
    assert db.error("DO LANGUAGE plruby ''").sqlstate == "42501"
    for tool in ("recompile", "explain"):
        assert db.error(f"SELECT plruby.{tool}('{function}')").sqlstate == "42501"


def test_the_validator_writes_only_for_the_owner(db, roles):
    function = stale_function(db, roles[0])
    validate = f"SELECT plruby.validator('{function}'::regproc)"
    db.execute(f"SET LOCAL ROLE {roles[1]}; {validate}")
    assert db.error(f"SELECT plruby.recompile('{function}')").sqlstate == "42501"
    db.execute(f"SET LOCAL ROLE {roles[0]}")
    with db.scratch():
        db.execute(f"SET LOCAL transaction_read_only = on; {validate}")
        assert db.value(f"SELECT {function}()") == 666
        assert db.error(f"SELECT plruby.recompile('{function}')").sqlstate == "25006"
    db.execute(validate)
    assert db.value(f"SELECT {function}()") == 1


def test_the_validator_refuses_other_languages(db):
    assert db.error("SELECT plruby.validator('now'::regproc)").sqlstate == "42501"
    assert db.error("SELECT plruby.validator(0)").sqlstate == "42883"


@pytest.mark.parametrize("tool", ["check()", "explain('{0}.f')", "recompile('{0}.f')"])
def test_a_superuser_compiles_a_users_function_as_that_user(db, roles, tool):
    alice = roles[0]
    db.execute(f"""
        SET LOCAL ROLE {alice};
        CREATE FUNCTION who(int) RETURNS boolean LANGUAGE plpgsql
          AS $$ BEGIN RAISE WARNING '%', current_user; RETURN true; END $$;
        CREATE DOMAIN watched AS int CHECK (who(VALUE))
    """)
    body = """fetch_value("SELECT cardinality('{1}'::watched[])")"""
    db.create(f"() RETURNS int SET search_path = {alice}", body)
    db.notices.clear()
    db.execute(f"RESET ROLE; SELECT plruby.{tool.format(alice)}")
    assert {notice.message for notice in db.notices} == {alice}
    assert db.value("SELECT current_user = session_user")


def test_the_compiler_takes_nothing_from_the_search_path(db):
    db.execute("CREATE SCHEMA trap; CREATE TYPE pair AS (a int, b varchar(3))")
    for index, (left, right) in enumerate([("oid", "oid"), ("name", "name"), ("int2", "int2")]):
        db.execute(f"""
            CREATE FUNCTION trap.sprung{index}({left}, {right}) RETURNS boolean LANGUAGE plpgsql
              AS $$ BEGIN RAISE 'sprung'; END $$;
            CREATE OPERATOR trap.=
              (FUNCTION = trap.sprung{index}, LEFTARG = {left}, RIGHTARG = {right})
        """)
    db.execute("""
        CREATE TABLE trap.pg_proc (); CREATE TABLE trap.pg_type (); CREATE TYPE trap.text AS ();
        SET LOCAL search_path = trap, public, pg_catalog
    """)
    db.create("(p pair) RETURNS int", "x = p.a #:: int4\nx + length(p.b) + p.b.size")
    assert db.value("SELECT f(ROW(1, 'ab'))") == 5
    assert db.rows("SELECT * FROM plruby.check()") == []


def test_queries_run_with_the_callers_rights(db, roles):
    db.execute(f"CREATE TABLE secrets AS SELECT 1 AS n; SET LOCAL ROLE {roles[0]}")
    db.create("() RETURNS int", 'fetch_value("SELECT n FROM secrets")')
    assert db.error("SELECT f()").sqlstate == "42501"

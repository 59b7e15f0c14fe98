"""Exports of different ages in one database, and the way from there to the extension."""

import os
import shutil
from functools import partial

import pytest

from plx_py.cli import main
from plx_py.deploy import Refusal, files, helpers
from plx_py.deploy.scripts import extension_scripts
from plx_py.export import helpers as export
from tests.support.database import Database
from tests.support.programs import dump, psql
from tests.support.releases import FIRST, RELEASES, restored

FIX = """
CREATE TYPE plruby.remark AS (words text);
CREATE OR REPLACE FUNCTION plruby.fixed() RETURNS text
LANGUAGE sql IMMUTABLE AS $$ SELECT (ROW('fixed')::plruby.remark).words $$;
CREATE OR REPLACE FUNCTION plruby.text(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS 'SELECT plruby.fixed()';
"""
IS_FIXED = "SELECT plruby.text('') = 'fixed'"


@pytest.fixture
def sql(tmp_path):
    return shutil.copytree(files.SQL, tmp_path / "sql")


@pytest.fixture
def later(sql):
    """Gives the prelude of a plruby that has corrected `text`, with a new function and type."""
    (sql / "helpers" / "99_fix.sql").write_text(FIX)

    def prelude(*names):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(export, "load", partial(helpers.load, sql))
            return export.prelude(names)

    return prelude


@pytest.fixture
def managed(new_database):
    return new_database(extension=False)


@pytest.fixture
def users(c_database):
    names = [f"{name}_{os.getpid()}" for name in ("exporter", "stranger")]
    c_database.execute(";".join(f"CREATE ROLE {name}" for name in names))
    yield names
    c_database.execute(f"DROP ROLE {', '.join(names)}")


def test_a_replay_keeps_a_later_fix(managed, later, new_database):
    earlier = export.prelude(["text"])
    managed.execute(earlier)
    assert not managed.value(IS_FIXED)
    managed.execute(later("text"))
    copy = new_database(extension=False)
    psql(copy.name, dump(managed.name, "--no-comments"))
    for db in (managed, copy):
        db.execute(earlier)
        assert db.value(IS_FIXED)


@pytest.mark.parametrize("needs", ["text", "bool"])
def test_the_next_export_repairs_a_replay_from_0_1_0(managed, later, new_database, needs):
    managed.execute(later("text"))
    psql(managed.name, FIRST.read("export.sql.xz").partition("CREATE FUNCTION tidy")[0])
    copy = new_database(extension=False)
    psql(copy.name, dump(managed.name))
    for db in (managed, copy):
        assert not db.value(IS_FIXED)
        db.execute(export.prelude([needs]))
        assert db.value(IS_FIXED)


def test_another_roles_comment_is_never_run(users, managed, later):
    managed.execute(f"GRANT CREATE ON DATABASE {managed.name} TO {users[0]}; SET ROLE {users[0]}")
    managed.execute(later("text"))
    managed.execute(
        "CREATE OR REPLACE FUNCTION plruby.text(text) RETURNS text AS 'SELECT $1' LANGUAGE sql"
    )
    managed.execute(f"RESET ROLE; {export.prelude(['bool'])}")
    assert not managed.value(IS_FIXED)
    managed.execute(f"SET ROLE {users[0]}; {export.prelude(['bool'])}")
    assert managed.value(IS_FIXED)


@pytest.mark.usefixtures("later")
def test_every_script_follows_a_change_to_the_helpers(sql):
    scripts = extension_scripts(sql)
    assert f"plruby--{FIRST}--{files.version()}.sql" in scripts
    stamp = f"version {helpers.versions()['text'].number + 1} */ SELECT plruby.fixed()"
    assert all(stamp in each and "CREATE TYPE plruby.remark" in each for each in scripts.values())


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE FUNCTION plruby.f() RETURNS int LANGUAGE sql AS 'SELECT 1'",
        "CREATE OR REPLACE FUNCTION plruby.f() RETURNS int RETURN 1",
        "CREATE OR REPLACE FUNCTION plruby.f() RETURNS int LANGUAGE c AS 'MODULE_PATHNAME'",
        "DO $$ BEGIN END $$",
    ],
)
def test_what_cannot_be_exported_is_no_helper(sql, statement):
    (sql / "helpers" / "99_new.sql").write_text(f"-- New.\n{statement};")
    with pytest.raises(Refusal, match=r"99_new.sql:2: .* belongs in sql/plruby.sql"):
        helpers.load(sql)


@pytest.mark.parametrize("options", ["", "ENCODING LATIN1 LOCALE 'C'"])
def test_the_command_loads_every_helper(new_database, capsys, options):
    assert main(["helpers"]) == 0
    managed = new_database(options, extension=False)
    psql(managed.name, capsys.readouterr().out * 2)
    names = "SELECT proname FROM pg_proc WHERE pronamespace = 'plruby'::regnamespace"
    assert set(managed.column(names)) == {h.name for h in helpers.load() if h.kind != "type"}


@pytest.mark.parametrize("release", RELEASES, ids=str)
def test_the_extension_takes_over(release, managed, new_database):
    psql(managed.name, release.read("export.sql.xz"))
    managed.execute(export.prelude(["int_div", "any_key"]))
    release.assert_app_works(managed)
    with Database(dbname=managed.name) as connected:
        answers = connected.rows("TABLE answers")
        managed.execute("CREATE EXTENSION plruby")
        assert connected.rows("TABLE answers") == answers
    release.assert_app_works(managed)
    assert "CREATE SCHEMA" not in dump(managed.name)

    functions = release.read("app.sql").partition("CREATE TABLE")[0]
    managed.execute(functions.replace("CREATE FUNCTION", "CREATE OR REPLACE FUNCTION"))
    release.assert_app_works(restored(managed, new_database))


def test_only_the_helpers_owner_has_them_taken_over(users, managed):
    managed.execute(f"GRANT CREATE ON DATABASE {managed.name} TO {', '.join(users)}")
    managed.execute(f"SET ROLE {users[0]}; {export.prelude(['text', 'int8_list2'])}")
    managed.execute(f"GRANT CREATE ON SCHEMA plruby TO PUBLIC; SET ROLE {users[1]}")
    report = managed.error("CREATE EXTENSION plruby")
    assert report.message == f'schema "plruby" already exists, and belongs to {users[0]}'
    managed.execute(f"SET ROLE {users[0]}; CREATE EXTENSION plruby")
    for statement in (
        "CREATE TABLE plruby.t ()",
        "ALTER FUNCTION plruby.text STRICT",
        "ALTER TYPE plruby.int8_list1 RENAME TO other",
    ):
        assert managed.error(statement).sqlstate == "42501"


@pytest.mark.parametrize(
    ("mine", "named"),
    [
        ("CREATE TABLE plruby.notes ()", "table plruby.notes"),
        ("CREATE FUNCTION plruby.text(int) RETURNS int RETURN 1", "function plruby.text(integer)"),
        ("CREATE VIEW v AS SELECT plruby.text('a')", "view public.v"),
        ("CREATE TABLE t (x plruby.int8_list1)", "column x of table public.t"),
    ],
)
def test_taking_over_drops_nothing_of_the_users(managed, mine, named):
    managed.execute(export.prelude(["text", "int8_list1"]) + mine)
    before = dump(managed.name)
    report = managed.error("CREATE EXTENSION plruby")
    assert (report.sqlstate, report.detail[: len(named)]) == ("42P06", named)
    assert dump(managed.name) == before


def test_taking_over_undoes_no_later_fix(managed, later):
    managed.execute(later("text"))
    report = managed.error("CREATE EXTENSION plruby")
    assert report.message == "the exported helper plruby.text is newer than this plruby"

"""docs/rails.md, followed with real Active Record."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from plx_py.deploy.files import PACKAGE
from plx_py.deploy.postgres import find_postgres

RAILS = ("ruby", "-W0", Path(__file__).with_name("rails_app.rb"))
GUIDE = (PACKAGE.parent / "docs" / "rails.md").read_text(encoding="utf-8")
EXAMPLE = PACKAGE.parent / "examples" / "rails"
PAGES = GUIDE + (PACKAGE.parent / "docs" / "debugging.md").read_text(encoding="utf-8")
SHOWN = dict(re.findall(r"(?s)```ruby\n# (\S+/\S+)\n(.*?)```", PAGES))
INITIALIZER, MIGRATION = "config/initializers/plruby.rb", "db/migrate/2_create_initials.rb"
RAKE = ("ruby", "-W0", "-S", "rake")
# The oldest function comes to use a table and functions that are younger.
BLOG = r"""
CREATE FUNCTION contents() RETURNS text LANGUAGE plruby AS 'nil';
CREATE FUNCTION slug(s text) RETURNS text IMMUTABLE LANGUAGE plruby AS $$ s.squish.tr(" ", "-") $$;
CREATE TABLE posts (title text);
CREATE INDEX ON posts (slug(title));
CREATE OR REPLACE FUNCTION contents() RETURNS text LANGUAGE plruby AS $$
  title = fetch_value(<<~SQL)
    SELECT title FROM posts
  SQL
  "Posts:
 #{slug(title).chars.each_slice(2).to_a}"
$$;
"""


@pytest.fixture
def app(tmp_path):
    """Copies the example, and gives a function that runs a command in it."""
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / INITIALIZER).parent.mkdir()
    (tmp_path / INITIALIZER).write_text(SHOWN[INITIALIZER], encoding="utf-8")
    path = f"{find_postgres(None).bindir}{os.pathsep}{os.environ['PATH']}"

    def run(database, *arguments, program=RAILS):
        environment = {"PGDATABASE": database.name, "PATH": path, "PYTHONPATH": str(PACKAGE.parent)}
        environment["RUBYOPT"] = "-W0"
        done = subprocess.run(
            [*program, *arguments],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_the_pages_show_the_examples_files():
    shown = {name: text for name, text in SHOWN.items() if name not in (INITIALIZER, MIGRATION)}
    assert len(shown) == 7
    assert {name: (EXAMPLE / name).read_text(encoding="utf-8") for name in shown} == shown


@pytest.mark.slow
def test_migrate_push_dump_load_and_test(app, new_database, tmp_path):
    development, test = new_database(extension=False), new_database(extension=False)
    assert "create function public.pay(" in app(development, "db:migrate", program=RAKE)
    assert "nothing to change" in app(development, "db:migrate", program=RAKE)
    app(test, "db:schema:load", program=RAKE)
    assert app(test, "push", "db/ruby", "--dry-run", program=("plruby",)) == "nothing to change\n"
    assert "7 runs, 11 assertions, 0 failures, 0 errors" in app(test, "test", program=RAKE)

    (tmp_path / MIGRATION).write_text(SHOWN[MIGRATION], encoding="utf-8")
    app(development, "db:migrate", program=RAKE)
    assert development.value("SELECT initials('ada lovelace')") == "A.L."
    assert "7 runs, 11 assertions, 0 failures, 0 errors" in app(development, "test", program=RAKE)


def test_pushed_routines_in_the_style_of_fx(app, new_database, tmp_path):
    development, test = new_database(extension=False), new_database(extension=False)
    app(development, "db:migrate", program=RAKE)
    (tmp_path / "db" / "plruby_helpers.sql").write_text(app(test, "helpers", program=("plruby",)))
    app(development, "fx", "dump")
    app(test, "fx", "load")
    assert test.value("SELECT fee(12345)") == 247
    assert app(test, "push", "db/ruby", "--dry-run", program=("plruby",)) == "nothing to change\n"


@pytest.mark.parametrize("exported", [True, False], ids=["exported", "extension"])
def test_a_schema_in_the_style_of_fx(app, new_database, tmp_path, exported):
    development, test = new_database(extension=False), new_database(extension=False)
    plruby = partial(app, development, program=(sys.executable, "-m", "plx_py.cli"))
    (tmp_path / "app.sql").write_text(BLOG)
    script = plruby("compile", "app.sql") if exported else f"CREATE EXTENSION plruby; {BLOG}"
    development.execute(script)
    command, output = re.search(r"(?m)^plruby (helpers) > (.*)", GUIDE).groups()
    (tmp_path / output).write_text(plruby(command))
    app(development, "fx", "dump")
    assert "FUNCTION plruby." not in (tmp_path / "db" / "schema.rb").read_text()
    assert app(test, "fx", "load") == "on\n"
    test.execute("INSERT INTO posts VALUES (' a  bc')")
    assert test.value("SELECT contents()") == 'Posts:\n [["a", "-"], ["b", "c"]]'


def test_the_table_of_errors(app, new_database):
    raised = {
        'raise "text"': ["StatementInvalid", "RaiseException"],
        "raise ArgumentError": ["StatementInvalid", "InvalidParameterValue"],
        "raise ZeroDivisionError": ["StatementInvalid", "DivisionByZero"],
        "raise NoMethodError": ["StatementInvalid", "NullValueNotAllowed"],
        "raise RangeError": ["RangeError", "NumericValueOutOfRange"],
        "raise PG::UniqueViolation": ["RecordNotUnique", "UniqueViolation"],
        "raise KeyError": ["StatementInvalid", "ServerError"],
    }
    expected = [[f"ActiveRecord::{outer}", f"PG::{inner}"] for outer, inner in raised.values()]
    assert json.loads(app(new_database(), "raise", *raised)) == expected

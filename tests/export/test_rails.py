"""docs/rails.md, followed with real Active Record."""

import json
import os
import re
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from plx_py.deploy.files import PACKAGE
from plx_py.deploy.postgres import find_postgres

RAILS = ("ruby", "-W0", Path(__file__).with_name("rails_app.rb"))
GUIDE = (PACKAGE.parent / "docs" / "rails.md").read_text(encoding="utf-8")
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
    """Lays out the guide's files, and gives a function that runs a command among them."""
    for block, name in re.findall(r"(?s)```\w+\n((?:#|--) (\S+/\S+)\n.*?)```", GUIDE):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(block, encoding="utf-8")
    path = f"{find_postgres(None).bindir}{os.pathsep}{os.environ['PATH']}"

    def run(database, *arguments, program=RAILS):
        environment = {"PGDATABASE": database.name, "PATH": path, "PYTHONPATH": str(PACKAGE.parent)}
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


@pytest.mark.slow
def test_migrate_dump_load_and_rescue(app, new_database):
    development, test = new_database(extension=False), new_database(extension=False)
    app(development, "migrate", "1")
    command = shlex.split(re.search(r"(?m)^plruby (compile .*)", GUIDE)[1])
    app(development, *command, program=(sys.executable, "-m", "plx_py.cli"))
    app(development, "migrate", "2")
    app(test, "load")
    invalid = "PG::InvalidParameterValue"
    assert json.loads(app(test, "use")) == {
        "email": "ann@example.com",
        "invalid": [
            "ActiveRecord::StatementInvalid",
            invalid,
            f"{invalid}: ERROR:  nobody is no address",
        ],
        "balances": [7, 4],
        "overdrawn": [
            "Account::InsufficientFunds",
            "ActiveRecord::StatementInvalid",
            "The balance is 4.0.",
        ],
        "left": 4,
    }
    app(test, "migrate", "0")
    assert test.value("SELECT to_regproc('withdraw') IS NULL AND to_regclass('accounts') IS NULL")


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

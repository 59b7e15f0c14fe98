"""Functions that return `plruby.library`."""

import pytest

from tests.export.clients import client, psql
from tests.support.database import definition

MONEY = """
class Money
  class Error < StandardError; end
  class Negative < Error; end
  RATE = 2
  attr_reader :cents

  def initialize(cents)
    raise Negative, "#{cents} is negative" if cents < 0
    @cents = cents
  end

  def scaled = Money.new(cents * RATE)
  def div(n) = Money.new(cents / n)
  def save = File.write("never compiled", cents)
end
"""
SCALED = 'require "money"\nMoney.new(n).scaled.cents'
INT = "(n int) RETURNS int"


def library(name, body):
    return definition("() RETURNS plruby.library", body, name)


@pytest.fixture
def money(db):
    db.execute(library("money", MONEY))
    db.create(INT, SCALED)


@pytest.mark.usefixtures("money")
class TestWithMoney:
    def test_only_what_is_used_goes_in(self, db):
        assert db.value("SELECT f(4)") == 8
        code = db.value("SELECT prosrc FROM pg_proc WHERE proname = 'f'")
        assert "never compiled" not in code
        assert "Money#div" not in code

    def test_a_call_needs_no_library(self, db):
        db.execute("DROP FUNCTION money()")
        assert db.value("SELECT f(4)") == 8
        assert db.rows("SELECT function::text, status FROM plruby.check()") == [
            ("f(integer)", "broken")
        ]

    def test_a_do_block_and_a_library_require(self, db):
        db.execute(library("tips", 'require "money"\ndef tip(n) = Money.new(n).div(10).cents'))
        db.execute('DO LANGUAGE plruby $$ require "tips"; puts tip(70) $$')
        assert [notice.message for notice in db.notices] == ["7"]

    def test_replacing_recompiles_users_through_other_libraries(self, db):
        db.execute(library("twice", 'require "money"\ndef twice(n) = Money.new(n).scaled.scaled'))
        db.create(INT, 'require "twice"\ntwice(n).cents', "g")
        db.execute(library("money", MONEY.replace("RATE = 2", "RATE = 3")))
        assert db.rows("SELECT f(1), g(1)") == [(3, 9)]
        assert db.rows("SELECT * FROM plruby.check()") == []

    def test_a_user_that_breaks_stops_the_change(self, db):
        error = db.error(library("money", MONEY.replace("scaled", "grown")))
        assert error.message.startswith("f(integer) would no longer compile: undefined method")
        assert db.value("SELECT plruby.source('money()')") == MONEY
        assert db.value("SELECT f(4)") == 8

    def test_a_name_keeps_its_library_under_another_search_path(self, db):
        db.execute("CREATE SCHEMA other; SET LOCAL search_path = other, public")
        db.execute(library("other.money", MONEY.replace("RATE = 2", "RATE = 5")))
        db.execute("SELECT plruby.recompile('public.f')")
        db.create(INT, SCALED, "g")
        db.create(INT, SCALED.replace('"money"', '"public/money"'), "h")
        assert db.rows("SELECT f(1), g(1), h(1)") == [(2, 5, 2)]

    def test_an_error_is_rescued_in_another_function(self, db):
        body = """
          require "money"
          begin
            f(n).to_s
          rescue Money::Error => e
            [e.class, e.message, e.is_a?(Money::Negative), e.class == Money::Negative,
             Money::Negative == e.class, Money::Error == e.class].join(" ")
          end"""
        db.create("(n int) RETURNS text", body, "g")
        assert db.value("SELECT g(-1)") == "Money::Negative -1 is negative true true true false"
        assert db.error("SELECT g(NULL)").sqlstate == "22004"

    def test_an_error_names_the_library_line_and_method(self, db):
        db.create(INT, 'require "money"\n\nMoney.new(1).div(n).cents', "g")
        ruby, plpgsql = db.error("SELECT g(0)").context.splitlines()
        assert ruby == "Ruby public/money:14 in Money#div"
        assert plpgsql.startswith("PL/pgSQL function g(integer) line 3 at")

    def test_a_refusal_names_the_library(self, db):
        error = db.error(definition(INT, 'require "money"\nMoney.new(n).save', "g"))
        assert "File" in error.message
        assert "Line 15 of public/money" in error.detail

    def test_a_library_may_not_forge_a_note(self, db):
        db.create(INT, '=begin\n-- Library "a" is "b/c" crc32:00000000\n=end\nn', "g")
        assert db.rows("SELECT * FROM plruby.libraries('g(int)')") == []
        assert db.column("SELECT library FROM plruby.libraries('f(int)')") == ["public/money"]


def test_libraries_that_require_each_other(db):
    db.execute(library("odd", "def odd(n) = false"))
    db.execute(library("even", 'require "odd"\ndef even(n) = n.zero? || odd(n - 1)'))
    db.execute(library("odd", 'require "even"\ndef odd(n) = n > 0 && even(n - 1)'))
    db.create("(n int) RETURNS bool", 'require "odd"\nodd(n)')
    assert db.rows("SELECT f(7), f(8)") == [(True, False)]


def test_what_is_no_library_is_refused(db, refuses):
    refuses(INT, 'require "money"\nn', "money")
    refuses("(n int) RETURNS plruby.library", "", "a library takes no parameters")
    refuses("() RETURNS plruby.library", 'require "absent"', 'cannot load "absent"')


def test_requiring_needs_execute(db, roles):
    alice, bob = roles
    db.execute(f"SET ROLE {alice}; {library('money', MONEY)}")
    db.execute(f"REVOKE EXECUTE ON FUNCTION money() FROM PUBLIC; SET ROLE {bob}")
    user = definition(INT, SCALED.replace('"money"', f'"{alice}/money"'))
    assert db.error(user).sqlstate == "42501"
    db.execute(f"SET ROLE {alice}; GRANT EXECUTE ON FUNCTION money() TO {bob}; SET ROLE {bob}")
    db.execute(user)
    assert db.value("SELECT f(4)") == 8


@pytest.mark.parametrize("replacer", ["owner", "superuser"])
def test_another_owners_function_keeps_its_code(db, roles, replacer):
    alice, bob = roles
    db.execute(f"SET ROLE {alice}; {library('money', MONEY)}; SET ROLE {bob}")
    db.create(INT, SCALED.replace('"money"', f'"{alice}/money"'))
    db.execute(f"SET ROLE {alice}" if replacer == "owner" else "RESET ROLE")
    db.execute(library(f"{alice}.money", MONEY.replace("RATE = 2", "RATE = 3")))
    db.execute(f"SET ROLE {bob}")
    assert db.value("SELECT f(4)") == 8
    assert db.rows("SELECT function::text, status FROM plruby.check()") == [("f(integer)", "stale")]
    db.execute("SELECT plruby.recompile('f')")
    assert db.value("SELECT f(4)") == 12


def test_replacing_ones_own_library_takes_in_no_change_of_anothers(db, roles):
    alice, bob = roles
    db.execute(f"SET ROLE {alice}; {library('money', MONEY)}; SET ROLE {bob}")
    db.execute(library("mine", "ONE = 1"))
    db.create(INT, f'require "mine"\nrequire "{alice}/money"\nMoney::RATE + ONE')
    db.execute(f"SET ROLE {alice}; {library('money', MONEY.replace('RATE = 2', 'RATE = 3'))}")
    db.execute(f"SET ROLE {bob}")
    assert "another role has changed" in db.error(library("mine", "ONE = 10")).message
    assert db.value("SELECT f(0)") == 3


@pytest.fixture
def dump(new_database):
    """Each function comes before the library that it requires."""
    source = new_database()
    source.execute(library("money", MONEY))
    source.execute(library("halves", 'require "money"\ndef half(n) = Money.new(n).div(2).cents'))
    source.create(INT, 'require "halves"\nhalf(n)')
    text = client("pg_dump", "--no-owner", source.name)
    assert text.index("public.f(") < text.index("public.halves(") < text.index("public.money(")
    return text


def test_a_dump_restores_and_still_relinks(new_database, dump):
    restored = new_database(extension=False)
    psql(restored, dump)
    assert restored.rows("SELECT * FROM plruby.check()") == []
    restored.execute(library("money", MONEY.replace("cents / n", "cents * n")))
    assert restored.value("SELECT f(8)") == 16


def test_a_dump_compiles(plruby, write, target, dump):
    write({"dump.sql": dump})
    status, script, said = plruby("compile", "dump.sql")
    assert (status, said) == (0, "")
    psql(target, script)
    assert target.value("SELECT f(8)") == 4


def test_a_later_script_requires_an_exported_library(plruby, write, target):
    write({"one.sql": f"{library('money', MONEY)};", "two.sql": f"{definition(INT, SCALED)};"})
    psql(target, plruby("compile", "one.sql").out)
    psql(target, plruby("compile", "two.sql", "--dsn", f"dbname={target.name}").out)
    assert target.value("SELECT f(4)") == 8


def test_a_script_that_replaces_a_library_means_what_it_does_on_a_server(plruby, write, target):
    newer = library("money", MONEY.replace("RATE = 2", "RATE = 3"))
    write({"in.sql": f"{library('money', MONEY)};\n{definition(INT, SCALED)};\n{newer};\n"})
    psql(target, plruby("compile", "in.sql").out)
    assert target.value("SELECT f(4)") == 12

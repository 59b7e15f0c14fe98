"""Refusals name their place and their fix; run-time errors name the Ruby line."""

import pytest

SIGNATURE = "(n int, x float8, s text) RETURNS int"


@pytest.mark.parametrize(
    ("body", "sqlstate", "message", "at", "hint"),
    [
        ("s.upcse.size", "42883", 'undefined method "upcse" for String', "upcse", '"upcase"'),
        ("total = 1\ntotl + 1", "42703", "totl", "totl", '"total"'),
        ("x * 2", "42804", "cannot use Float as Integer", "x * 2", ".to_i"),
        ("n + s", "42804", 'method "+" for Integer', "+ s", ""),
        ("v = 1 #:: int const\nv += 1", "22005", "constant", "v += 1", "another name"),
        ("v = 1 #:: integr\nv", "42704", "integr", "integr", ""),
        ("v = s #:: int\nv", "42804", "cannot use String as Integer", "v = s", ".to_i"),
        ("def one(k) = k\none(1, 2)", "42883", "given 2, expected 1", "one(1, 2)", ""),
        ("raise ArgumentErorr, s", "42704", "ArgumentErorr", "ArgumentErorr", "ArgumentError"),
        ("raise 'a', message: 'b'", "42601", "given twice", "'b'", "Keep one"),
        ("raise 'a', hnit: 'b'", "42601", "hnit", "hnit", '"hint"'),
        ("raise 'a', errcode: '123'", "22023", "not an error code", "'123'", "five"),
        ("begin; 1; rescue String; 2; end", "42804", "error classes", "String", "ArgumentError"),
        ("User.count", "42704", "constant User", "User", "query(sql)"),
        ("N + 1", "42704", "constant N", "N + 1", '"n"'),
        ("def main = 1", "42804", "Symbol as Integer", "def", "Call it"),
        ("break", "42601", "only allowed in a loop", "break", ""),
        ("emit 1", "42P13", "set-returning", "emit", "SETOF"),
        ("require 'net/http'", "0A000", 'cannot load "net/http"', "require", "no gems"),
        ("eval(s)", "0A000", "eval", "eval", "execute"),
        ("throw :done", "0A000", "uncaught throw", "throw", "catch"),
        ("s.each_char { |c| c.foo }\n1", "42883", '"foo" for String', "foo", ""),
    ],
)
def test_refusal(refuses, body, sqlstate, message, at, hint):
    refuses(SIGNATURE, body, message, sqlstate=sqlstate, at=at, hint=hint)


@pytest.mark.parametrize("optimize", ["on", "off"])
def test_a_run_time_error_names_the_ruby_line(db, optimize):
    db.execute(f"SET plruby.optimize = {optimize}")
    body = """
    total = 0
    [1, 2].each do |i|
      total += 6 / (n - i)
    end
    case n
    when 3 then raise "three"
    when 4
      total += 1
      raise "four"
    end
    begin
      raise "five" if n == 5
    ensure
      total += 1
    end
    total + 6 / (n - 6)
    """
    db.create("(n int) RETURNS int", body)
    for n, line in {1: 4, 3: 7, 4: 10, 5: 13, 6: 17}.items():
        assert f"f(integer) line {line} " in db.error("SELECT f(%s)", n).context


def test_notices_and_warnings(db):
    db.create(
        "(n int) RETURNS void", "puts n, [1, nil]\nwarn 'w'\np 's'\nraise info: 'i', hint: 'h'"
    )
    db.execute("SELECT f(5)")
    assert [(notice.severity, notice.message) for notice in db.notices] == [
        ("NOTICE", "5"),
        ("NOTICE", "1"),
        ("NOTICE", ""),
        ("WARNING", "w"),
        ("NOTICE", '"s"'),
        ("INFO", "i"),
    ]
    assert db.notices[-1].hint == "h"


def test_a_string_compared_with_a_symbol_gets_a_warning(db):
    db.create("(s text) RETURNS boolean", "s == :open")
    assert [notice.message for notice in db.notices] == ["a String never equals a Symbol"]
    assert db.value("SELECT f('open')") is False

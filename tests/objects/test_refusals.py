"""What a body with classes may not do, and what a refusal says."""

import pytest

SIGNATURE = "(n int, s text) RETURNS text"


@pytest.mark.parametrize(
    ("body", "message", "at"),
    [
        ("class A; def method_missing(x) = 1; end", "cannot define method_missing", "def method"),
        ("class A; define_method(:a) { 1 }; end", '"define_method"', "define_method"),
        ("class A; end; A.new.instance_eval { 1 }", '"instance_eval"', "instance_eval"),
        ("class A; end; eval(s)", '"eval"', "eval"),
        ("class A; end; Thread.new { 1 }", "Thread", "Thread"),
        ("class A; end; File.read(s)", '"read"', "read"),
        ("class A < Array; end", "cannot inherit from Array", "class"),
        ("class A; def total = 1; end; A.new.totl.to_s", 'undefined method "totl"', "totl"),
        ("class A; private def x = 1; end; A.new.x.to_s", 'private method "x"', "x.to_s"),
        ("class A; def x(a) = a; end; A.new.x.to_s", "given 0, expected 1", "x.to_s"),
        ("if n > 0 then class A; end end", "may not run", "class"),
        ("class Integer; def +(o) = 1; end", "cannot replace Integer#+", "def"),
        ("module A; B = 1; end; A.constants.inspect", "no fixed order", "constants"),
        ("e = Enumerator.new { |y| puts 1; y << 1 }; e.next.to_s", "has effects", "next"),
    ],
)
def test_refusal(refuses, body, message, at):
    refuses(SIGNATURE, body, message, at=at)


def test_a_bad_type_names_its_method_and_its_call(refuses):
    body = """
    class Money
      def initialize(cents) = @cents = cents
      def plus(other) = @cents + other
    end
    Money.new(n).plus(1)
    Money.new(n).plus(s).to_s
    """
    report = refuses(SIGNATURE, body, '"+" for Integer does not take (String)', at="+ other")
    assert report.detail == "This is in Money#plus, called on line 7."


def test_a_change_between_an_enumerators_steps_raises(db):
    body = """
    class Box
      attr_accessor :n
      def each = 2.times { yield n }
    end
    box = Box.new
    box.n = 1
    steps = box.to_enum
    steps.next
    box.n = 2 if n > 0
    steps.next
    """
    db.create("(n int) RETURNS int", body)
    assert db.value("SELECT f(0)") == 1
    assert "changed between steps" in db.error("SELECT f(1)").message


def test_an_overflow_names_the_way_to_big_integers(db):
    db.create("(n bigint) RETURNS text", "(n * n).to_s")
    assert "# integers: big" in db.error("SELECT f(5000000000)").hint
    db.execute(
        "CREATE FUNCTION g(n bigint) RETURNS bigint AS 'BEGIN RETURN n * n; END' LANGUAGE plpgsql"
    )
    assert db.error("SELECT g(5000000000)").hint == ""

"""Objects and errors where they meet SQL, and Data, which the oracle's Ruby lacks."""

import pytest

from plx_py import limits

MONEY = """
class Money
  attr_reader :cents, :currency
  def self.of(row) = new(row.cents, row.currency)
  def initialize(cents, currency) = (@cents, @currency = cents, currency)
  def *(factor) = Money.new(cents * factor, currency)
  def to_h = { cents:, currency: }
end
"""


@pytest.fixture
def prices(db):
    db.execute("CREATE TABLE prices (cents int, currency text)")
    db.execute("INSERT INTO prices VALUES (5, 'EUR'), (7, 'USD')")
    return db


def test_an_object_becomes_a_row_or_jsonb_through_to_h(prices):
    prices.create("(p prices) RETURNS prices", f"{MONEY}Money.of(p) * 2")
    prices.create("(p prices) RETURNS jsonb", f"{MONEY}[Money.of(p)]", "g")
    assert prices.rows("SELECT (f(p)).*, g(p) FROM prices p WHERE cents = 5") == [
        (10, "EUR", [{"cents": 5, "currency": "EUR"}])
    ]


def test_as_json_comes_first_for_jsonb(db):
    db.create("() RETURNS jsonb", "class A; def to_h = {a: 1}; def as_json(*) = [2]; end; A.new")
    assert db.value("SELECT f()") == [2]


def test_objects_are_emitted_and_assigned_in_a_trigger(prices):
    rows = 'query("SELECT * FROM prices ORDER BY cents")'
    prices.create("() RETURNS SETOF prices", f"{MONEY}{rows}.each {{ emit Money.of(_1) * 3 }}")
    prices.create("() RETURNS trigger", f"{MONEY}NEW.cents = (Money.of(NEW) * 2).cents; NEW", "t")
    prices.execute("CREATE TRIGGER t BEFORE INSERT ON prices FOR EACH ROW EXECUTE FUNCTION t()")
    prices.execute("INSERT INTO prices VALUES (10, 'CHF')")
    assert prices.rows("SELECT * FROM f()") == [(15, "EUR"), (21, "USD"), (60, "CHF")]


def test_an_object_without_to_h_is_refused(refuses):
    refuses("() RETURNS jsonb", "class A; end; A.new", "A", hint="to_h")


def test_text_in_a_field_stays_text_in_sql(prices):
    body = """
    class Finder
      def initialize(currency) = @currency = currency
      def count = fetch_value("SELECT count(*) FROM prices WHERE currency = #{@currency}")
    end
    Finder.new(s).count
    """
    prices.create("(s text) RETURNS bigint", body)
    assert prices.rows("SELECT f('EUR'), f(%s)", "' OR true --") == [(1, 0)]


def test_an_own_error_has_its_ancestors_code_and_its_own_name(db):
    db.create("() RETURNS void", 'module A; class B < ArgumentError; end; end; raise A::B, "no"')
    body = "begin; f(); rescue ArgumentError => e; [e.sqlstate, e.datatype, e.message]; end"
    db.create("() RETURNS text[]", body, "g")
    assert db.value("SELECT g()") == ["22023", "A::B", "no"]


def test_recursion_stops_at_the_documented_depth(db):
    db.create("(n int) RETURNS int", "def d(n) = n == 0 ? 0 : d(n - 1) + 1\nd(n)")
    assert db.value("SELECT f(%s)", limits.CALL_DEPTH) == limits.CALL_DEPTH
    report = db.error("SELECT f(%s)", limits.CALL_DEPTH + 1)
    assert (report.sqlstate, report.message) == ("54001", "stack level too deep")


@pytest.mark.parametrize(("length", "calls"), [(66, 1), (200, 1), (18, 2)])
def test_code_grows_with_the_source_and_not_with_the_paths(db, length, calls):
    def method(n):
        return f"def m{n + 1}(x) = {' + '.join([f'm{n}(x)'] * calls)} + 1\n"

    body = f"class A; end\ndef m0(x) = x\n{''.join(map(method, range(length)))}m{length}(n)"
    db.create("(n int) RETURNS int", body)
    assert db.value("SELECT f(0)") == (length if calls == 1 else 2**length - 1)
    assert len(db.value("SELECT plruby.explain('f')")) < 60 * len(body)


def test_data(db):
    """The expected text is Ruby 4.0's."""
    body = """
    Point = Data.define(:x, :y) do
      def initialize(x:, y: 0) = super(x: x.abs, y:)
      def sum = x + y
    end
    a = Point.new(-n)
    kind = case a.with(y: 2)
           in Point[0, _] then :axis; in { x:, y: } then x * y; end
    failed = [-> { Point.new }, -> { Point.new(1, 2, 3) }, -> { a.x = 1 }]
    [a, a.sum, a == Point.new(x: n), a.to_h.to_a, kind, a.frozen?, Point.members,
     failed.map { |f| f.call rescue $!.class }].inspect
    """
    db.create("(n int) RETURNS text", body)
    assert db.value("SELECT f(3)") == (
        "[#<data Point x=3, y=0>, 3, true, [[:x, 3], [:y, 0]], 6, true, [:x, :y], "
        "[ArgumentError, ArgumentError, NoMethodError]]"
    )

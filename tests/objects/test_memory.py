"""A loop over rows gives back the objects that each round makes."""

from tests.support.programs import memory_bytes

BODY = """
class Account
  attr_reader :entries
  def initialize(id) = (@id, @entries, @balance = id, [], 0)
  def post(amount) = tap { @entries << amount; @balance += amount }
  def score = @balance + @entries.size
end
total = 0
query("SELECT generate_series(1, #{n}) AS id").each do |row|
  total += Account.new(row.id).post(1).post(row.id).score
end
total
"""


def test_memory_stays_flat(new_database):
    db, rows = new_database(), 400_000
    db.create("(n int) RETURNS bigint", BODY)
    with type(db)(dbname=db.name) as caller:
        caller.value("SELECT f(2000)")
        before = memory_bytes(caller, "VmHWM")
        assert caller.value("SELECT f(%s)", rows) == rows * (rows + 1) // 2 + 3 * rows
        assert memory_bytes(caller, "VmHWM") - before < 2_000_000

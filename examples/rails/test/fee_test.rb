require "minitest/autorun"
require_relative "../config/environment"

module FeeExamples
  def test_two_percent_rounded = assert_equal(247, fee(12_345))
  def test_the_least_fee = assert_equal(30, fee(100))
end

class FeeInRubyTest < Minitest::Test
  include FeeExamples
  def fee(cents) = Ledger.fee(Money.new(cents)).cents
end

class FeeInDatabaseTest < Minitest::Test
  include FeeExamples
  def fee(cents) = Account.connection.select_value(Account.sanitize_sql(["SELECT fee(?)", cents]))
end

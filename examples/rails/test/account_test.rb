require "minitest/autorun"
require_relative "../config/environment"

class AccountTest < Minitest::Test
  def setup
    Account.connection.begin_transaction(joinable: false)
    @account = Account.create!(cents: 10_000)
  end

  def teardown = Account.connection.rollback_transaction

  def test_paying_takes_the_fee_too
    Account.cache { 2.times { @account.pay(Money.new(2500)) } }
    assert_equal "$49.00", @account.balance.to_s
    assert_equal ["$25.00 and a fee of $0.50"] * 2, @account.payments.pluck(:memo)
  end

  def test_the_database_raises_what_ruby_raises
    amount = Money.new(9900)
    in_ruby = assert_raises(Ledger::InsufficientFunds) { Ledger.debit(@account.balance, amount) }
    in_database = assert_raises(Ledger::InsufficientFunds) { @account.pay(amount) }
    assert_equal in_ruby.message, in_database.message
    assert_equal 10_000, @account.reload.cents
  end

  def test_an_unknown_account
    assert_raises(Ledger::UnknownAccount) { Account.new(id: 0).pay(Money.new(1)) }
  end
end

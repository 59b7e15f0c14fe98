require_relative "money"

module Ledger
  class Error < StandardError; end
  class UnknownAccount < Error; end
  class InsufficientFunds < Error; end

  def self.fee(amount) = [amount.percent(2), Money.new(30)].max

  def self.debit(balance, amount)
    due = amount + fee(amount)
    raise InsufficientFunds, "#{due} is due, and the balance is #{balance}" if due > balance

    balance - due
  end
end

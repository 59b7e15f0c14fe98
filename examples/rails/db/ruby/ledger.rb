require_relative "../../app/lib/ledger"

#:: FUNCTION fee(cents bigint) RETURNS bigint IMMUTABLE
def fee(cents) = Ledger.fee(Money.new(cents)).cents

#:: FUNCTION describe_payment() RETURNS trigger
def describe_payment
  NEW #:: payments
  amount = Money.new(NEW.cents)
  NEW.memo = "#{amount} and a fee of #{Ledger.fee(amount)}"
  NEW
end

#:: FUNCTION pay(account bigint, amount bigint) RETURNS bigint
def pay(account, amount)
  cents = fetch_value("SELECT cents FROM accounts WHERE id = #{account} FOR UPDATE")
  raise Ledger::UnknownAccount, "there is no account #{account}" if cents.nil?

  left = Ledger.debit(Money.new(cents), Money.new(amount))
  perform("UPDATE accounts SET cents = #{left.cents} WHERE id = #{account}")
  perform("INSERT INTO payments (account_id, cents) VALUES (#{account}, #{amount})")
  left.cents
end

class Account < ActiveRecord::Base
  has_many :payments

  def balance = Money.new(cents)

  def pay(amount)
    # The savepoint keeps an outer transaction usable after an error.
    transaction(requires_new: true) do
      sql = self.class.sanitize_sql(["SELECT pay(?, ?)", id, amount.cents])
      self.class.connection.exec_query(sql)
    end
    self.class.uncached { reload }
  rescue ActiveRecord::StatementInvalid => error
    result = error.cause.try(:result)
    own = result&.error_field(PG::PG_DIAG_DATATYPE_NAME)&.safe_constantize
    raise unless own.is_a?(Class) && own <= Ledger::Error

    raise own, result.error_field(PG::PG_DIAG_MESSAGE_PRIMARY)
  end
end

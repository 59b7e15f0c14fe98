class Money
  include Comparable
  attr_reader :cents

  def initialize(cents) = @cents = cents
  def +(other) = Money.new(cents + other.cents)
  def -(other) = Money.new(cents - other.cents)
  def <=>(other) = cents <=> other.cents
  def percent(rate) = Money.new((cents * rate + 50) / 100)
  def to_s = format("%s$%d.%02d", cents.negative? ? "-" : "", *cents.abs.divmod(100))
end

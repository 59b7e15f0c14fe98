class Prime
  extend Enumerable

  # What `Prime.each` gives without a block.
  class Generator
    include Enumerable

    def initialize(limit) = (@limit, @last = limit, 1)
    def rewind = tap { @last = 1 }
    def size = Float::INFINITY
    def with_index(offset = 0, &block) = to_enum(:each).with_index(offset, &block)

    def succ
      @last += 1
      @last += 1 until Prime.prime?(@last)
      @last
    end
    alias next succ

    def each
      return dup unless block_given?
      last = nil
      until (prime = succ) && @limit && prime > @limit
        last = yield prime
      end
      last
    end
  end

  class << self
    def instance = self
    def include?(value) = value.is_a?(Integer) && prime?(value)
    def int_from_prime_division(pairs) = pairs.reduce(1) { |all, (prime, count)| all * prime**count }

    def each(limit = nil, &block)
      block ? Generator.new(limit).each(&block) : Generator.new(limit)
    end

    def prime?(number)
      raise ArgumentError, "Expected an integer, got #{number}" unless number.is_a?(Integer)
      return number == 2 || number == 3 if number < 5 || number % 2 == 0 || number % 3 == 0
      divisor = 5
      while divisor * divisor <= number
        return false if number % divisor == 0 || number % (divisor + 2) == 0
        divisor += 6
      end
      true
    end

    def prime_division(number)
      raise ZeroDivisionError if number == 0
      pairs, rest, divisor = [], number.abs, 2
      pairs << [-1, 1] if number < 0
      while divisor * divisor <= rest
        count = 0
        rest, count = rest / divisor, count + 1 while rest % divisor == 0
        pairs << [divisor, count] if count > 0
        divisor += divisor == 2 ? 1 : 2
      end
      pairs << [rest, 1] if rest > 1
      pairs
    end
  end
end

class Integer
  def self.each_prime(limit, &block) = Prime.each(limit, &block)
  def self.from_prime_division(pairs) = Prime.int_from_prime_division(pairs)
  def prime? = Prime.prime?(self)
  def prime_division = Prime.prime_division(self)
end

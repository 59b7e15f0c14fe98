## operators_and_comparable(n int) RETURNS text
## [3]
## [-1]
class Money
  include Comparable
  attr_reader :cents
  def initialize(cents) = @cents = cents
  def +(other) = Money.new(cents + other.cents)
  def *(factor) = Money.new(cents * factor)
  def -@ = Money.new(-cents)
  def coerce(number) = [Money.new(number), self]
  def <=>(other) = other.is_a?(Money) ? cents <=> other.cents : nil
  def succ = Money.new(cents + 1)
  def to_s = "$#{cents}"
  alias inspect to_s
end
all = [Money.new(n), Money.new(2), -Money.new(5) * 2]
band = case all.first when Money.new(0)..Money.new(9) then :small else :other end
[all.sort, all.max, all.minmax, all.sum, all.sum(Money.new(1)), all.include?(Money.new(2)), band,
 all.first.clamp(Money.new(0), Money.new(1)), "#{all.last}", all.join("/"), (all[0] < 1 rescue $!.message),
 (Money.new(1)...Money.new(n)).to_a].inspect

## equality_and_keys(n int) RETURNS text
## [1]
## [2]
class Tag
  attr_reader :name
  def initialize(name) = @name = name
  def ==(other) = other.is_a?(Tag) && name.casecmp?(other.name)
  alias eql? ==
  def hash = name.downcase.hash
  def inspect = "##{name}"
end
class Plain; end
tags = ["a", "A", "a" * n].map { Tag.new(_1) }
plain = Plain.new
[tags.uniq, tags.tally, tags - [Tag.new("a")], tags.to_set.size, tags.index(Tag.new("AA")),
 tags.group_by(&:itself).values, { plain => 1 }[plain], { plain => 1 }[Plain.new], plain == plain.dup].inspect

## enumerable(n int) RETURNS text
## [0]
## [4]
class Countdown
  include Enumerable
  def initialize(from) = @from = from
  def each
    return to_enum unless block_given?
    @from.downto(1) { yield _1 }
    self
  end
end
c = Countdown.new(n)
first, *rest = *c
[c.map { _1 * 2 }, c.select(&:even?), c.first(2), c.min, c.sort, c.include?(3), c.each_slice(3).to_a,
 c.each.with_index(1).to_a, c.reduce(:+), c.lazy.map { _1 + 1 }.first(1), first, rest].inspect

## callables(n int) RETURNS text
## [2]
class Adder
  def initialize(by) = @by = by
  def call(x) = x + @by
  def to_proc = method(:call).to_proc
  def ===(x) = x == @by
end
def counter
  count = 0
  [-> { count += 1 }, -> { count }]
end
add = Adder.new(n)
step, read = counter
n.times { step.call }
steps = { double: ->(x) { x * 2 }, add: add, text: :to_s.to_proc }
[add.(1), [1, 2].map(&add), [1, 2].grep(add), read.call, steps.values.reduce(1) { |x, f| f.call(x) },
 (steps[:double] >> add).call(1), ->(a, b) { a - b }.curry[9][n]].inspect

## patterns(n int) RETURNS text
## [0]
## [1]
class Pair
  def initialize(left, right) = (@left, @right = left, right)
  def deconstruct = [@left, @right]
  def deconstruct_keys(_) = { left: @left, right: @right }
end
[Pair.new(n, "a"), Pair.new(Pair.new(1, 2), nil), 5].map do |value|
  case value
  in Pair[0, text] then "zero #{text}"
  in { left: Pair[a, b], right: nil } then a + b
  in Pair(left:) then left
  else :other
  end
end.inspect

## enumerators(n int) RETURNS text
## [3]
fib = Enumerator.new do |y|
  a, b = 0, 1
  loop { y << a; a, b = b, a + b }
end
letters = %w[a b].each
taken = []
loop { taken << letters.next }
[fib.take(n), fib.next, fib.next, fib.peek, fib.lazy.select(&:even?).first(n), taken,
 (letters.next rescue $!.class), [1, 2].cycle.then { |e| Array.new(n) { e.next } }].inspect

## chunks(words text[]) RETURNS text
## [["#a", "#b", "", "c", "d"]]
class Lines
  def kind(line)
    return if line.empty?
    line.start_with?("#") ? :_alone : :text
  end
end
words.chunk { Lines.new.kind(_1) }.to_a.inspect

## regexps_as_values(s text) RETURNS text
## ["12ab"]
VOWELS = %w[a e].freeze
def anchored(pattern) = /\A#{pattern}/
found = [/\d+/, /[a-z]+/].map { |pattern| s[anchored(pattern)] }
s =~ /(\w+)/
[found, $1.scan(/../), s.count(VOWELS.join), s[/[#{VOWELS.join}]/]].inspect

## stepping_through_objects(xs int[]) RETURNS text
## [[2, 1, 3]]
class Chain
  attr_accessor :rest
  def initialize(value) = @value = value
  def each(&block)
    yield @value
    rest&.each(&block)
  end
end
class Feed
  def initialize(items) = @items = items.each
  def take = @items.next
end
links = xs.map { Chain.new(_1) }
links.each_cons(2) { |a, b| a.rest = b }
walker, feed = links.first.to_enum, Feed.new(xs)
[walker.next, walker.next, feed.take, feed.take].inspect

## an_empty_double_splat_passes_nothing(n int) RETURNS text
## [0]
## [1]
def optional(x = 1) = x.inspect
def all(*x) = x.inspect
def none = "none"
options = (1..n).to_h { [:"k#{_1}", _1] }
[optional(**options), all(1, **options), (none(**options) rescue "raised")].join

## format_takes_a_hashs_default(pattern text) RETURNS text
## ["%<a>d %<b>d"]
counts = %i[a a].tally
counts.default = 0
"%<a>d %<b>d " % counts + pattern % counts

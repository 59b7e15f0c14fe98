## nesting_and_constants(n int) RETURNS text
## [2]
LIMIT = 1
module Shop
  LIMIT = 10
  module Tax
    RATE = 3
    def self.on(amount) = amount * RATE + LIMIT + ::LIMIT
  end
  class Cart
    SECRET = 7
    private_constant :SECRET
    def secret = SECRET
    def kind = self.class::KIND
  end
  class Basket < Cart
    KIND = :basket
  end
end
class Shop::Till
  def limit = LIMIT
end
hidden = begin; Shop::Cart::SECRET; rescue NameError => e; e.class; end
[Shop::Tax.on(n), Shop::Basket.new.secret, Shop::Basket.new.kind, Shop::Till.new.limit, hidden,
 Shop::Basket.name, Shop.constants.sort, Shop.const_defined?(:Tax, false)].inspect

## singleton_methods(n int) RETURNS text
## [2]
module A
  module_function
  def twice(x) = x * 2
end
module B
  extend self
  def thrice(x) = x * 3
end
class C
  class << self
    attr_accessor :count
    def make = new.tap { self.count = (count || 0) + 1 }
    private def hidden = 1
  end
  private_class_method :new
end
2.times { C.make }
[A.twice(n), B.thrice(n), C.count, (C.new rescue $!.class), (C.hidden rescue $!.class)].inspect

## visibility(n int) RETURNS text
## [2]
class Account
  def initialize(balance) = @balance = balance
  def >(other) = balance > other.balance
  def audit = secret + self.secret

  protected

  attr_reader :balance

  private

  def secret = 1
end
a = Account.new(n)
[a > Account.new(1), a.audit, (a.balance rescue $!.class), a.send(:secret), a.respond_to?(:secret),
 (a.public_send(:secret) rescue $!.class)].inspect

## memoising_and_alias(n int) RETURNS text
## [2]
class Report
  FIELDS = %i[title owner].freeze
  attr_accessor(*FIELDS)
  attr_reader :runs
  def initialize(n) = (@n, @runs = n, 0)
  def total = @total ||= (@runs += 1; @n * 2)
  def empty = defined?(@empty) ? @empty : (@runs += 10; @empty = nil)
  alias sum total
  alias_method :size, :total
end
r = Report.new(n)
r.title = "t"
[r.total, r.sum, r.size, r.empty, r.empty, r.runs, r.title, r.owner].inspect

## inheritance_and_mixins(n int) RETURNS text
## [0]
## [1]
module Loud
  def speak(times = 1) = super.upcase
end
module Polite
  def self.included(base) = base.extend(Manners)
  module Manners
    def manners = "#{name} has them"
  end
  def speak(times = 1) = "please, #{super}"
end
class Animal
  def speak(times = 1) = sound * times
  def to_s = "#{self.class}: #{speak}"
end
class Dog < Animal
  include Polite
  def sound = "woof"
end
class Cat < Animal
  prepend Loud
  def sound = "meow"
  def speak(*) = "#{super}!"
end
pet = [Dog, Cat][n].new
[pet.speak(2), pet.to_s, pet.is_a?(Polite), Dog.manners, Cat.ancestors.first(3), Dog < Animal].inspect

## reopened_core_classes(s text, doc jsonb) RETURNS text
## ["ab", [1, "x", 2.5]]
class String
  def doubled = self * 2
end
class Numeric
  def doubled = self + self
end
module Enumerable
  def second_best = sort[-2]
end
[s.doubled, 2.doubled, doc.map(&:doubled), (1..4).second_best].inspect

## refinements(s text, doc jsonb) RETURNS text
## ["ab", [1, "x"]]
module Shouting
  refine String do
    def shout = upcase + bang
    def bang = "!"
    def reverse = super + "r"
  end
  refine(Integer) { def shout = self * 2 }
end
def outside(s) = s.reverse
class Inside
  using Shouting
  def go(s) = [s.shout, s.reverse, [s].map(&:shout), 2.shout]
end
before = s.reverse
[before, outside(s), Inside.new.go(s)].inspect

## sending_by_name(name text, n int) RETURNS text
## ["add", 2]
## ["Times Two", 3]
## ["nothing", 1]
class Calculator
  def on_add(n) = n + 1
  def on_times_two(n) = n * 2
  def run(name, n)
    handler = "on_#{name.downcase.tr(" ", "_")}"
    respond_to?(handler) ? public_send(handler, n) : :unknown
  end
end
op = n.even? ? :+ : :*
day = Date.new(2024, 1, n).public_send(:"#{n > 1 ? "tuesday" : "friday"}?")
[Calculator.new.run(name, n), 3.send(op, n), [2, 3, n].reduce(op), day, n.send(*[op, 4].first(n + 1))].inspect

## state_lasts_for_one_call(n int) RETURNS text
## [1]
## [2]
class Counter
  @@all = 0
  @own = []
  class << self; attr_reader :own; end
  def initialize
    @@all += 1
    Counter.own << @@all
    $seen = ($seen || 0) + 2
  end
end
n.times { Counter.new }
[Counter.own, $seen].inspect

## structs(n int) RETURNS text
## [2]
Point = Struct.new(:x, :y) do
  def +(other) = Point.new(x + other.x, y + other.y)
end
Options = Struct.new(:size, :color, keyword_init: true)
class Named < Struct.new(:name)
  def to_s = name.capitalize
end
a = Point.new(n, 1)
b = a + a
b.x += 1
b[:y] = 9
x, y = *b
[a, b, x, y, b.to_h, a == Point.new(n, 1), Point.members, Options.new(size: n), "#{Named.new("al")}",
 { a => 1 }[Point.new(n, 1)], (Point.new(1, 2, 3) rescue $!.class), b.each.to_a].inspect

## own_errors(n int) RETURNS text
## [0]
## [1]
## [2]
## [3]
class AppError < StandardError
  def initialize(message = "something failed") = super
end
class Overdrawn < AppError
  attr_reader :short
  def initialize(short)
    @short = short
    super("short by #{short}")
  end
end
class Fatal < Exception; end
log = []
begin
  begin
    raise AppError if n == 0
    raise Overdrawn.new(n) if n == 1
    raise Fatal, "stop" if n == 2
    { a: 1 }.fetch([n, :b])
  rescue Overdrawn => e
    log << e.short << e.message
    raise ArgumentError, "wrapped"
  rescue KeyError => e
    log << e.key
  rescue => e
    log << e.inspect
  ensure
    log << $!.class
  end
rescue Exception => e
  log << e.class << e.is_a?(StandardError)
end
log.inspect

## a_wrong_call_that_is_rescued(n int, s text) RETURNS text
## [1, "a"]
[(n + s rescue $!.class), (s.frobnicate rescue $!.class), (n < s rescue $!.class)].inspect

## forwarding(n int, xs int[]) RETURNS text
## [1, [1, 2, 3]]
## [2, [4, 5]]
def target(a, b = 0, *rest, k: 1) = [a, b, rest, k, block_given? && yield]
def all(...) = target(...)
def only_block(&) = target(1, &)
def ends(first, *middle, last) = [first, middle, last]
list = [0]
list.push(9, *xs).push(*xs, 7)
[all(n, 2, 3, k: 4) { 5 }, only_block { n }, ends(*xs), ends(0, *xs, 5), list,
 Range.new(*xs.first(2)), [5, 6, 7].values_at(*xs)].inspect

## reflection(name text) RETURNS text
## ["move"]
## ["stop"]
module Parts
  class Wheel; end
end
include Parts
class Robot
  def initialize = (@x, @y = 1, 2)
  def on_move(dx, dy) = @speed = dx + dy
  def on_stop = nil
end
robot = Robot.new
arity = robot.method("on_#{name}").arity
robot.send("on_#{name}", *[3, 4].first(arity))
[arity, robot.instance_variables, robot.inspect[/ .*/], Wheel.new(*[1].drop(name.size)).class, Hash[*name.chars],
 Math.send(name == "move" ? :cos : :sin, 0)].inspect

## plain_ruby_with_its_own_blank(s text) RETURNS text
## [" "]
## [""]
class Object
  def blank? = respond_to?(:empty?) ? empty? : !self
end
[s.blank?, nil.blank?, 1.blank?].inspect

## texts_chosen_at_run_time(pattern text, doc jsonb) RETURNS text
## ["%{a} and %<b>05.1f%%, %-3{a}|", {"first": "x", "last": "yyy"}]
## ["%{c}", {"first": "a"}]
## ["%s", {}]
class Line
  def initialize(text) = @lines = text.to_s.each_line.map { _1.size }
  attr_reader :lines
end
[(format(pattern, a: 1, b: 2.25) rescue $!.message), doc.slice("first", "last").values,
 Line.new(pattern.split("!")[1]).lines, doc.to_s.match?(/(.)\1{2,}/)].inspect

## access_log_stats("entries" text[]) RETURNS jsonb
## [["u1 [10:01:02] \"GET /users/1\" 200 12ms", "u2 [10:01:09] \"GET /users/22\" 500 340ms", "u1 [11:00:00] \"POST /login\" 302 45ms", "garbage"]]
## [[]]
## [["u9 [23:59:59] \"GET /\" 404 1ms"]]
class LogLine
  FORMAT = /
    \A(?<user>\w+)\s
    \[(?<hour>\d\d):\d\d:\d\d\]\s   # timestamp
    "(?<verb>[A-Z]+)\s(?<path>\S+)"\s
    (?<status>\d{3})\s
    (?<ms>\d+)ms\z
  /x

  def self.parse(line)
    FORMAT.match(line) { |m| new(m) }
  end

  private_class_method :new

  attr_reader :user, :status, :ms

  def initialize(match)
    @user = match[:user]
    @verb, @path = match.values_at(:verb, :path)
    @status = match[:status].to_i
    @ms = match[:ms].to_i
  end

  def endpoint
    "#{@verb} #{@path.gsub(%r{/\d+}, '/:id')}"
  end

  def status_class
    "#{status / 100}xx"
  end
end

parsed = entries.map { |e| LogLine.parse(e) }
good = parsed.compact

{
  malformed: parsed.count(nil),
  users: good.map(&:user).uniq.size,
  statuses: good.map(&:status_class).tally,
  slowest: good.max_by(2, &:ms).map(&:endpoint),
  mean_ms: good.group_by(&:endpoint).transform_values { |ls| ls.sum(&:ms).fdiv(ls.size).round(1) }
}

## build_order("deps" jsonb) RETURNS text
## [{"app": ["lib", "ui"], "lib": ["core"], "ui": ["core"]}]
## [{"a": ["b"], "b": ["c"], "c": ["a"]}]
## [{}]
class DependencyGraph
  class CycleError < RuntimeError
    def initialize(path)
      @path = path
      super()
    end

    def message
      "circular dependency: #{@path.join(' -> ')}"
    end
  end

  def initialize(edges)
    @edges = edges
    @depths = {}
  end

  def stages
    @edges.each_key { |name| depth(name) }
    @depths.keys.group_by { |name| @depths[name] }.sort.map { |_, names| names.sort }
  end

  private

  def depth(name, trail = [])
    if (seen_at = trail.index(name))
      raise CycleError, trail.drop(seen_at) << name
    end

    @depths[name] ||= begin
      below = @edges.fetch(name, []).map { |dep| depth(dep, trail + [name]) }
      (below.max || -1) + 1
    end
  end
end

begin
  DependencyGraph.new(deps).stages.map.with_index(1) { |names, i| "#{i}. #{names * ', '}" }.join("\n")
rescue DependencyGraph::CycleError => e
  e.message
end

## camel_poker("hands" text[]) RETURNS text[]
## [["2H 3D 5S 9C KD", "2C 3H 4S 8C AH"]]
## [["AH 2H 3H 4H 5H", "KS KD KC 2D 2S", "9S 9D 9H 9C 3D"]]
## [["TS TD 4H 4C 8D", "JS QD KH AC TD"]]
class Card
  RANKS = "23456789TJQKA".chars.each.with_index(2).to_h.freeze

  attr_reader :rank, :suit

  def initialize(code)
    @rank = RANKS[code[0]]
    @suit = code[-1]
  end
end

class Hand
  include Comparable

  ORDER = %i[high_card pair two_pair trips straight flush full_house quads straight_flush].freeze

  def initialize(text)
    @text = text
    @cards = text.split.map { Card.new(_1) }
  end

  def category
    case [shape, straight?, flush?]
    in [_, true, true] then :straight_flush
    in [[4, 1], *] then :quads
    in [[3, 2], *] then :full_house
    in [_, _, true] then :flush
    in [_, true, _] then :straight
    in [[3, *], *] then :trips
    in [[2, 2, 1], *] then :two_pair
    in [[2, *], *] then :pair
    else :high_card
    end
  end

  def <=>(other) = strength <=> other.strength
  def to_s = "#{@text}: #{category.to_s.tr('_', ' ')}"

  protected

  def strength = [ORDER.index(category), *ranks]

  private

  def groups = @groups ||= @cards.map(&:rank).tally.sort_by { |r, n| [n, r] }.reverse
  def shape = groups.map(&:last)
  def flush? = @cards.uniq(&:suit).one?
  def straight? = ranks.size == 5 && ranks.each_cons(2).all? { |a, b| a - b == 1 }

  def ranks
    list = groups.map(&:first)
    list == [14, 5, 4, 3, 2] ? [5, 4, 3, 2, 1] : list
  end
end

hands.map { Hand.new(_1) }.sort.reverse.map(&:to_s)

## circuit_breaker("outcomes" text[], "threshold" int) RETURNS text[]
## [["ok", "fail", "fail", "fail", "ok", "ok", "ok", "ok"], 2]
## [["fail", "ok", "ok"], 5]
## [[], 1]
class UpstreamError < StandardError; end

class CircuitBreaker
  class OpenError < StandardError; end

  COOL_OFF_CALLS = 2

  attr_reader :state, :calls

  def initialize(threshold)
    @threshold = threshold
    @state = :closed
    @failures = @skipped = @calls = 0
  end

  def run
    guard!
    result = yield
  rescue UpstreamError
    @failures += 1
    @state = :open if @failures >= @threshold || state == :half_open
    raise
  else
    @failures = 0
    @state = :closed
    result
  ensure
    @calls += 1
  end

  private

  def guard!
    return unless state == :open
    raise OpenError, "circuit open" if (@skipped += 1) <= COOL_OFF_CALLS

    @skipped = 0
    @state = :half_open
  end
end

def with_retries(max: 2)
  attempts = 0
  begin
    attempts += 1
    yield attempts
  rescue UpstreamError
    retry if attempts < max
    "gave up after #{attempts}"
  end
end

breaker = CircuitBreaker.new(threshold)
pending = outcomes.dup
trace = []
while pending.any?
  trace << begin
    with_retries do |n|
      outcome = pending.shift
      breaker.run { outcome == "ok" ? "ok on try #{n}" : raise(UpstreamError) }
    end
  rescue CircuitBreaker::OpenError => e
    e.message
  end
end
trace << "#{breaker.state} after #{breaker.calls} calls"

## crate_mover("input" text) RETURNS text[]
## ["    [D]    \n[N] [C]    \n[Z] [M] [P]\n 1   2   3 \n\nmove 1 from 2 to 1\nmove 2 from 1 to 3"]
## ["[A]    \n[B] [C]\n 1   2 \n\nmove 2 from 1 to 2"]
## ["[Q]\n 1 \n\n"]
module Day05
  Move = Struct.new(:count, :from, :to)

  class Base
    def initialize(input)
      drawing, moves = input.split("\n\n")
      @stacks = drawing.lines(chomp: true).map(&:chars).transpose
                       .select { |col| col.last =~ /\d/ }
                       .to_h { |col| [col.last.to_i, col.grep(/[A-Z]/).reverse] }
      @moves = moves.to_s.each_line.map { |l| Move.new(*l.scan(/\d+/).map(&:to_i)) }
    end

    def solve
      @moves.each { |m| @stacks[m.to].concat(lift(@stacks[m.from], m.count)) }
      @stacks.values.map { |s| s.last || '_' }.join
    end

    def lift(_stack, _n)
      raise NotImplementedError
    end
  end

  class Part2 < Base
    def lift(stack, n)
      stack.pop(n)
    end
  end

  class Part1 < Part2
    def lift(*)
      super.reverse
    end
  end
end

[Day05::Part1, Day05::Part2].map { |klass| "#{klass.name.split('::').last}: #{klass.new(input).solve}" }

## directory_sizes("session" text[], "threshold" int) RETURNS bigint
## [["$ cd /", "$ ls", "dir a", "100 b.txt", "$ cd a", "$ ls", "40 c", "dir d", "$ cd d", "$ ls", "5 e", "$ cd ..", "$ cd .."], 50]
## [["$ cd /"], 10]
## [["$ ls", "7 x", "8 y"], 100]
class Folder
  attr_reader :parent, :folders, :files

  def initialize(parent = nil)
    @parent = parent
    @folders = Hash.new { |h, name| h[name] = Folder.new(self) }
    @files = {}
  end

  def size
    files.values.sum + folders.each_value.sum(&:size)
  end

  def walk(&block)
    return to_enum(__method__) unless block

    block.call(self)
    folders.each_value { |f| f.walk(&block) }
  end
end

root = Folder.new
cwd = root

session.each do |line|
  case line.split
  in ["$", "cd", "/"]
    cwd = root
  in ["$", "cd", ".."]
    cwd = cwd.parent
  in ["$", "cd", name]
    cwd = cwd.folders[name]
  in ["$", "ls"] | ["dir", _]
    next
  in [/\A\d+\z/ => bytes, name]
    cwd.files[name] = bytes.to_i
  end
end

root.walk.map(&:size).select { _1 <= threshold }.sum

## gilded_stock("stock" jsonb, "days" int) RETURNS text[]
## [[["Aged Cheddar", 2, 0], ["Concert ticket", 11, 20], ["Relic", 0, 80], ["Bread", 1, 7]], 3]
## [[["Conjured cake", 3, 6], ["Concert ticket", 1, 49]], 2]
## [[], 1]
Item = Struct.new(:name, :sell_in, :quality) do
  def to_s
    to_a.join(", ")
  end
end

class Updater
  @@registry = []

  def self.handles(pattern)
    @@registry << [pattern, self]
  end

  def self.for(item)
    _, klass = @@registry.find { |pattern, _| item.name =~ pattern }
    (klass || Updater).new(item)
  end

  attr_reader :item

  def initialize(item)
    @item = item
  end

  def update
    item.sell_in -= 1
    item.quality = (item.quality + delta).clamp(0..50)
  end

  def delta
    item.sell_in < 0 ? -2 : -1
  end
end

class Aged < Updater
  handles(/^aged/i)
  def delta; -super; end
end

class Conjured < Updater
  handles(/^conjured/i)
  def delta; super * 2; end
end

class Legendary < Updater
  handles(/relic/i)
  def update; end
end

class Ticket < Updater
  handles(/ticket/i)

  def delta
    case item.sell_in
    when (10..) then 1
    when 5...10 then 2
    when 0...5 then 3
    else -item.quality
    end
  end
end

items = stock.map { |row| Item.new(*row) }
days.times { items.each { |item| Updater.for(item).update } }
items.map(&:to_s)

## inflector("names" text[]) RETURNS text[]
## [["UserAccount", "Admin::HTTPProxy", "Person"]]
## [["OrderStatus", "Sheep", "BookShelf", "Category"]]
## [[]]
module Inflector
  PLURALS = [
    [/(x|ch|ss|sh|us)\z/, '\1es'],
    [/([^aeiou])y\z/, '\1ies'],
    [/(?:([^f])fe|([lr])f)\z/, '\1\2ves'],
    [/\z/, 's']
  ].freeze
  IRREGULAR = { 'person' => 'people', 'child' => 'children' }.freeze
  UNCOUNTABLE = %w[sheep series equipment].freeze

  def self.pluralize(word)
    return word if UNCOUNTABLE.include?(word)

    IRREGULAR.fetch(word) do
      rule, replacement = PLURALS.find { |pattern, _| pattern.match?(word) }
      word.sub(rule, replacement)
    end
  end
end

class String
  def underscore
    word = gsub('::', '/')
    word.gsub!(/([A-Z]+)([A-Z][a-z])/, '\1_\2')
    word.gsub!(/([a-z\d])([A-Z])/, '\1_\2')
    word.downcase
  end

  def camelize
    split('/').map { |part| part.split('_').map(&:capitalize).join }.join('::')
  end

  def tableize
    *head, last = underscore.split(%r{[/_]})
    [*head, Inflector.pluralize(last)].join('_')
  end
end

names.map { |name| "#{name.tableize} <- #{name.underscore.camelize}" }

## knapsack_trip("items" jsonb, "capacity" int) RETURNS text
## [[{"name": "tent", "weight": 5, "value": 10}, {"name": "stove", "weight": 4, "value": 40}, {"name": "rope", "weight": 6, "value": 30}, {"name": "map", "weight": 3, "value": 50}], 10]
## [[], 5]
## [[{"name": "anvil", "weight": 50, "value": 1}], 3]
class Item
  attr_reader :name, :weight, :value

  def initialize(attrs)
    @name, @weight, @value = attrs.values_at("name", "weight", "value")
  end
end

class Knapsack
  def initialize(items, limit)
    @items = items
    @limit = limit
  end

  # Classic O(n * W) table
  def table
    return @table if defined?(@table)

    @table = [[0] * (@limit + 1)]
    @items.each do |item|
      previous = @table.last
      @table << 0.upto(@limit).map do |w|
        next previous[w] if item.weight > w
        [previous[w], previous[w - item.weight] + item.value].max
      end
    end
    @table
  end

  def chosen
    room = @limit
    picked = []
    @items.length.downto(1) do |i|
      if table[i][room] != table[i - 1][room]
        picked.prepend(@items[i - 1])
        room -= @items[i - 1].weight
      end
    end
    picked
  end
end

sack = Knapsack.new(items.map { |h| Item.new(h) }, capacity)
names = sack.chosen.map(&:name)
"value=" + sack.table.dig(-1, -1).to_s + " items=" + (names.empty? ? "none" : names.join("+"))

## life_generations("rows" text[], "steps" int) RETURNS text[]
## [[".#.", "..#", "###"], 4]
## [["###"], 1]
## [["#"], 2]
require "set"

Cell = Struct.new(:x, :y) do
  def neighbours
    [-1, 0, 1].repeated_permutation(2).reject { |d| d == [0, 0] }.map { |dx, dy| Cell.new(x + dx, y + dy) }
  end
end

class World
  def self.from_rows(rows)
    cells = rows.each_with_index.flat_map do |row, y|
      row.chars.each_index.select { |x| row[x] == "#" }.map { |x| Cell.new(x, y) }
    end
    new(cells)
  end

  def initialize(cells)
    @alive = cells.to_set
  end

  def tick
    counts = @alive.flat_map(&:neighbours).tally
    World.new(counts.select { |cell, n| n == 3 || (n == 2 && @alive.include?(cell)) }.keys)
  end

  def render
    return [] if @alive.empty?

    xs = Range.new(*@alive.map(&:x).minmax)
    ys = Range.new(*@alive.map(&:y).minmax)
    ys.map { |y| xs.map { |x| @alive.member?(Cell.new(x, y)) ? "#" : "." }.join }
  end
end

steps.times.inject(World.from_rows(rows)) { |world, _| world.tick }.render

## luhn_card("number" text) RETURNS jsonb
## ["4111 1111 1111 1111"]
## ["5500-0000-0000-0005"]
## ["378282246310005"]
## ["12a4"]
class CardNumber
  BRANDS = {
    visa: /\A4\d{12}(\d{3})?\z/,
    mastercard: /\A5[1-5]\d{14}\z/,
    amex: /\A3[47]\d{13}\z/
  }.freeze

  def initialize(raw)
    @digits = raw.to_s.gsub(/[\s-]/, '')
  end

  def valid?
    return false if @digits.length < 2 || @digits[/\D/]

    (checksum % 10).zero?
  end

  def brand
    BRANDS.find { |_, pattern| pattern =~ @digits }&.first || :unknown
  end

  def masked
    @digits[-4..].rjust(@digits.size, '*').chars.each_slice(4).map(&:join).join(' ')
  end

  def to_h
    { valid: valid?, brand: brand, masked: masked }
  end

  private

  def checksum
    @digits.reverse.each_char.map(&:to_i).each_slice(2).sum do |plain, doubled = 0|
      plain + (doubled * 2).divmod(10).sum
    end
  end
end

CardNumber.new(number).to_h

## maze_bfs("maze" text[]) RETURNS bigint
## [["S.#.", "..#E", "...."]]
## [["S#E"]]
## [["SE"]]
## [["S....", "####.", "E...."]]
require 'set'

class Point
  attr_reader :row, :col

  def initialize(row, col)
    @row = row
    @col = col
  end

  def +(other)
    Point.new(row + other.row, col + other.col)
  end

  def ==(other)
    other.instance_of?(self.class) && row == other.row && col == other.col
  end
  alias eql? ==

  def hash
    [self.class, row, col].hash
  end

  DIRECTIONS = [new(0, 1), new(1, 0), new(0, -1), new(-1, 0)].freeze
end

class Maze
  def initialize(lines)
    @tiles = {}
    lines.each_with_index do |line, r|
      line.each_char.with_index { |ch, c| @tiles[Point.new(r, c)] = ch unless ch == '#' }
    end
  end

  def shortest_path
    start = @tiles.key('S')
    seen = Set[start]
    queue = [[start, 0]]
    while (current, steps = queue.shift)
      return steps if @tiles[current] == 'E'

      Point::DIRECTIONS.each do |dir|
        step = current + dir
        queue << [step, steps + 1] if @tiles.key?(step) && seen.add?(step)
      end
    end
    -1
  end
end

Maze.new(maze).shortest_path

## monkey_business("notes" text[], "rounds" int) RETURNS bigint
## [["79 98|old * 19|23|1|2", "54 65|old + 6|19|2|0", "60|old * old|13|0|1"], 20]
## [["1|old + 1|2|1|1", "|old * 2|3|0|0"], 100]
## [["5|old + 1|2|1|1", "6|old + 2|3|0|0"], 0]
class Monkey
  attr_reader :items, :divisor, :inspected

  def initialize(note)
    items, formula, *numbers = note.split('|')
    @items = items.split.map(&:to_i)
    @divisor, @yes, @no = numbers.map(&:to_i)
    @inspected = 0

    _, op, operand = formula.split
    @operation = lambda do |old|
      old.send(op, operand == 'old' ? old : operand.to_i)
    end
  end

  def take_turn(relief)
    while (item = items.shift)
      @inspected += 1
      worry = (@operation >> relief).call(item)
      yield worry, worry.modulo(divisor).zero? ? @yes : @no
    end
  end
end

monkeys = notes.map { Monkey.new _1 }
modulus = monkeys.map(&:divisor).reduce(1, :lcm)
relief = proc { |w| w % modulus }

1.upto(rounds) do
  monkeys.each do |monkey|
    monkey.take_turn(relief) { |item, target| monkeys[target].items << item }
  end
end

monkeys.map(&:inspected).max(2).reduce(:*)

## order_lifecycle("events" text[], "total" int) RETURNS jsonb
## [["pay", "ship", "deliver"], 50]
## [["ship", "pay", "cancel"], 20]
## [["pay", "explode"], 0]
module StateMachine
  class InvalidTransition < StandardError
    def initialize(event, state)
      super("Event '#{event}' cannot transition from '#{state}'")
    end
  end

  def self.included(base)
    base.extend(ClassMethods)
  end

  module ClassMethods
    def transitions
      @transitions ||= {}
    end

    def event(name, from:, to:, guard: nil, after: nil)
      transitions[name] = { from: Array(from), to: to, guard: guard, after: after }
    end
  end

  def fire!(name)
    rule = self.class.transitions.fetch(name)
    allowed = rule[:from].include?(state) && (rule[:guard].nil? || send(rule[:guard]))
    raise InvalidTransition.new(name, state) unless allowed

    self.state = rule[:to]
    send(rule[:after]) if rule[:after]
  end
end

class Order
  include StateMachine

  attr_accessor :state
  attr_reader :emails

  event :pay, from: :pending, to: :paid, guard: :billable?, after: :notify
  event :ship, from: :paid, to: :shipped, after: :notify
  event :deliver, from: :shipped, to: :delivered
  event :cancel, from: %i[pending paid], to: :cancelled, after: :notify

  def initialize(total)
    @total = total
    @state = :pending
    @emails = []
  end

  private

  def billable?
    @total.positive?
  end

  def notify
    emails << "Your order is #{state}"
  end
end

order = Order.new(total)
errors = events.filter_map do |name|
  order.fire!(name.to_sym)
  nil
rescue StateMachine::InvalidTransition, KeyError => e
  e.message
end

{ state: order.state, emails: order.emails, errors: errors }

## prime_toolbox("n" bigint) RETURNS jsonb
## [360]
## [97]
## [1]
## [600851475]
## [8128]
module NumberTheory
  extend self

  def primes
    (2..Float::INFINITY).lazy.select { |i| prime?(i) }
  end

  def prime?(n)
    n > 1 && (2..Integer.sqrt(n)).none? { |d| (n % d).zero? }
  end

  def factorize(n)
    factors = Hash.new(0)
    d = 2
    while d * d <= n
      while n % d == 0
        factors[d] += 1
        n /= d
      end
      d += d == 2 ? 1 : 2
    end
    factors[n] += 1 if n > 1
    factors
  end

  def totient(n)
    factorize(n).keys.inject(n) { |acc, p| acc / p * (p - 1) }
  end

  def classify(n)
    sigma = factorize(n).map { |p, e| (p**(e + 1) - 1) / (p - 1) }.inject(1, :*)
    %w[perfect abundant deficient][sigma - n <=> n]
  end
end

{
  factors: NumberTheory.factorize(n).map { |p, e| e > 1 ? "#{p}^#{e}" : p.to_s }.join(" x "),
  phi: NumberTheory.totient(n),
  kind: NumberTheory.classify(n),
  coprime_primes: NumberTheory.primes.select { |p| n.gcd(p) == 1 }.first(3),
  fermat: 2.pow(n - 1, n)
}

## signup_form("params" jsonb) RETURNS jsonb
## [{"email": " Ann@Example.com ", "first_name": "Ann", "age": "31", "plan": "pro"}]
## [{"email": "nope", "age": "abc", "plan": "gold"}]
## [{}]
class Errors
  def initialize
    @messages = Hash.new { |hash, key| hash[key] = [] }
  end

  def add(attribute, message)
    @messages[attribute] << message
  end

  def empty?
    @messages.empty?
  end

  def full_messages
    @messages.flat_map do |attribute, list|
      list.map { |message| "#{attribute.to_s.tr('_', ' ').capitalize} #{message}" }
    end
  end
end

class BaseForm
  class << self
    def validations
      @validations ||= []
    end

    def validates(attribute, **rules)
      validations << [attribute, rules]
    end
  end

  attr_reader :errors

  def initialize(attributes = {})
    attributes.each { |key, value| public_send("#{key}=", value) if respond_to?("#{key}=") }
  end

  def valid?
    @errors = Errors.new
    self.class.validations.each do |attribute, rules|
      value = public_send(attribute)
      errors.add(attribute, "can't be blank") if rules[:presence] && value.to_s.strip.empty?
      next if value.nil?

      errors.add(attribute, "is invalid") if rules[:format] && value !~ rules[:format]
      errors.add(attribute, "is not included in the list") if rules[:in] && !rules[:in].include?(value)
    end
    errors.empty?
  end
end

class SignupForm < BaseForm
  attr_accessor :first_name, :plan
  attr_reader :email, :age

  validates :email, presence: true, format: /\A[^@\s]+@[^@\s]+\.\w+\z/
  validates :first_name, presence: true
  validates :age, presence: true, in: 18..120
  validates :plan, in: %w[free pro team]

  def email=(value)
    @email = value.strip.downcase
  end

  def age=(value)
    @age = Integer(value, exception: false)
  end
end

form = SignupForm.new(params)
form.valid? ? { ok: true, email: form.email, age: form.age } : { ok: false, errors: form.errors.full_messages }

## tennis_score("points" text) RETURNS text[]
## ["AABBABAA"]
## ["BBBB"]
## ["ABABABBA"]
## [""]
class Player
  attr_reader :name, :points

  def initialize(name)
    @name = name
    @points = 0
  end

  def win_point!
    @points += 1
  end
end

class TennisGame
  CALLS = %w(Love Fifteen Thirty Forty)

  def initialize(*names)
    @players = names.map { |name| Player.new(name) }
  end

  def point_for(initial)
    @players.detect { |p| p.name.start_with?(initial) }.win_point!
  end

  def score
    case
    when lead.zero? && leader.points >= 3 then "Deuce"
    when lead.zero? then "#{CALLS[leader.points]}-All"
    when leader.points < 4 then CALLS.values_at(*@players.map(&:points)).join("-")
    when lead == 1 then "Advantage #{leader.name}"
    else "Game #{leader.name}"
    end
  end

  private

  def leader
    @players.max_by(&:points)
  end

  def lead
    @players.map(&:points).inject(:-).abs
  end
end

game = TennisGame.new("Alma", "Boris")
points.chars.collect do |who|
  game.point_for(who)
  game.score
end

## trie_autocomplete("words" text[], "prefix" text, "limit" int) RETURNS text[]
## [["car", "cart", "Care", "cat", "car", "dog"], "ca", 3]
## [["a"], "b", 5]
## [["tea", "ten", "to"], "", 10]
class Trie
  include Enumerable

  attr_accessor :hits
  attr_reader :children

  def initialize
    @children = {}
    @hits = 0
  end

  def insert(word)
    leaf = word.each_char.inject(self) { |node, ch| node.children[ch] ||= Trie.new }
    leaf.hits += 1
    self
  end
  alias << insert

  def subtree(prefix)
    prefix.chars.reduce(self) { |node, ch| node&.children&.[](ch) }
  end

  def each(path = "", &block)
    return enum_for(:each, path) unless block_given?

    yield [path, hits] if hits.positive?
    children.each { |ch, child| child.each(path + ch, &block) }
  end
end

trie = words.map(&:downcase).each_with_object(Trie.new) { |w, t| t << w }
branch = trie.subtree(prefix)
return [] if branch.nil?

branch
  .sort_by { |suffix, hits| [-hits, suffix] }
  .first(limit)
  .map { |suffix, hits| "#{prefix}#{suffix} (#{hits})" }

## parser_combinators("formula" text) RETURNS jsonb
## ["H2O"]
## ["Mg(OH)2"]
## ["K4(ON(SO3)2)2"]
## ["H2)"]
## ["x"]
class Parser
  def initialize(&fn)
    @fn = fn
  end

  def self.token(re)
    new { |s| (m = /\A#{re}/.match(s)) && [m[0], m.post_match] }
  end

  def self.defer
    new { |s| yield.call(s) }
  end

  def call(input) = @fn.call(input)
  def |(other) = Parser.new { |s| call(s) || other.call(s) }

  def >>(other)
    Parser.new do |s|
      a, rest = call(s)
      next unless rest

      b, rest = other.call(rest)
      [[a, b], rest] if rest
    end
  end

  def map
    Parser.new { |s| call(s)&.then { |value, rest| [yield(value), rest] } }
  end

  def many
    Parser.new do |s|
      values = []
      while (step = call(s))
        value, s = step
        values << value
      end
      [values, s] unless values.empty?
    end
  end
end

module Chemistry
  COUNT = Parser.token(/\d*/).map { |n| n.empty? ? 1 : n.to_i }
  ATOM = Parser.token(/[A-Z][a-z]?/).map { |symbol| { symbol => 1 } }
  GROUP = (Parser.token(/\(/) >> Parser.defer { MOLECULE } >> Parser.token(/\)/)).map { |((_, inner), _)| inner }
  PART = ((ATOM | GROUP) >> COUNT).map { |atoms, n| atoms.transform_values { _1 * n } }
  MOLECULE = PART.many.map { |parts| {}.merge(*parts) { |_, a, b| a + b } }
end

case Chemistry::MOLECULE.call(formula)
in [atoms, ''] then atoms
in [_, leftover] then { error: "stuck at #{leftover}" }
in nil then { error: 'not a formula' }
end

## ipv4_subnet("cidr" text, "probes" text[]) RETURNS jsonb
## ["192.0.2.77/26", ["192.0.2.65", "192.0.2.200"]]
## ["198.51.100.0/30", []]
## ["300.1.1.1/8", []]
## ["203.0.113.9/32", ["203.0.113.9"]]
module Net4
  class AddressError < StandardError; end

  class Address
    include Comparable
    attr_reader :to_i

    def self.parse(dotted)
      octets = dotted.split('.').map(&:to_i)
      unless octets.size == 4 && octets.all?(0..255)
        raise AddressError, "Invalid IP #{dotted.inspect}"
      end
      new(octets.inject { |acc, octet| acc << 8 | octet })
    end

    def initialize(int)
      @to_i = int
    end

    def succ
      Address.new(to_i + 1)
    end

    def <=>(other)
      to_i <=> other.to_i
    end

    def to_s
      24.step(0, -8).map { |shift| (to_i >> shift) & 0xFF }.join('.')
    end
  end

  class Subnet
    ALL_ONES = 0xFFFF_FFFF

    def initialize(cidr)
      ip, bits = cidr.split('/')
      @mask = ALL_ONES ^ (ALL_ONES >> bits.to_i)
      @base = Address.parse(ip).to_i & @mask
    end

    def netmask
      Address.new(@mask)
    end

    def range
      Address.new(@base)..Address.new(@base | (~@mask & ALL_ONES))
    end

    def ===(dotted)
      range.cover?(Address.parse(dotted))
    end
  end
end

begin
  net = Net4::Subnet.new(cidr)
  { mask: net.netmask.to_s, first: net.range.first(3).map(&:to_s), last: net.range.end.to_s, inside: probes.grep(net) }
rescue Net4::AddressError => e
  { error: e.message }
end

## spreadsheet("cells" jsonb) RETURNS jsonb
## [{"A1": "2", "A2": "3", "A3": "=SUM(A1:A2)", "B1": "=A3*A1+1"}]
## [{"A1": "=B1", "B1": "=A1+1"}]
## [{"C1": "=Z9+4"}]
## [{}]
class Sheet
  class CircularReference < StandardError; end

  REF = /[A-Z]\d+/

  def initialize(cells)
    @cells = cells
    @cache = {}
  end

  def value(ref, trail = [])
    raise CircularReference if trail.include?(ref)

    @cache[ref] ||= compute(@cells.fetch(ref, "0"), trail + [ref])
  end

  def to_h
    @cells.keys.sort.each_with_object({}) do |ref, out|
      out[ref] = begin
        value(ref)
      rescue CircularReference
        "#CYCLE!"
      end
    end
  end

  private

  def compute(source, trail)
    return source.to_i unless source[0] == "="

    source[1..].split("+").sum do |term|
      term.split("*").map { |factor| atom(factor, trail) }.inject(1, :*)
    end
  end

  def atom(text, trail)
    if (m = text.match(/\ASUM\((#{REF}):(#{REF})\)\z/o))
      (m[1]..m[2]).sum { |ref| value(ref, trail) }
    elsif REF.match?(text)
      value(text, trail)
    else
      text.to_i
    end
  end
end

Sheet.new(cells).to_h

## symbolic_derivative("rpn" text, "at" float8) RETURNS text
## ["x x * 3 x * +", 2.5]
## ["x sin x *", 0.5]
## ["7", 1.5]
## ["x 0 * x +", -1.5]
module Expr
  class Node
    def +(other)
      return other if zero?
      other.zero? ? self : Sum.new(self, other)
    end

    def *(other)
      return Num.new(0) if zero? || other.zero?
      return other if one?
      other.one? ? self : Product.new(self, other)
    end

    def zero?; false; end
    def one?; false; end
  end

  class Num < Node
    def initialize(n); @n = n; end
    def zero?; @n == 0; end
    def one?; @n == 1; end
    def derive; Num.new(0); end
    def value(_x); @n; end
    def to_s; @n.to_s; end
  end

  class Var < Node
    def derive; Num.new(1); end
    def value(x); x; end
    def to_s; "x"; end
  end

  class Binary < Node
    def initialize(l, r)
      @l, @r = l, r
    end
  end

  class Sum < Binary
    def derive; @l.derive + @r.derive; end
    def value(x); @l.value(x) + @r.value(x); end
    def to_s; "(#@l + #@r)"; end
  end

  class Product < Binary
    def derive; @l.derive * @r + @l * @r.derive; end
    def value(x); @l.value(x) * @r.value(x); end
    def to_s; "#{@l}*#{@r}"; end
  end

  class Trig < Node
    def initialize(fn, arg)
      @fn, @arg = fn, arg
    end

    def derive
      outer = @fn == :sin ? Trig.new(:cos, @arg) : Num.new(-1) * Trig.new(:sin, @arg)
      outer * @arg.derive
    end

    def value(x); Math.send(@fn, @arg.value(x)); end
    def to_s; "#{@fn}(#{@arg})"; end
  end

  def self.from_rpn(text)
    text.split.each_with_object([]) { |tok, stack|
      stack << case tok
               when "+", "*" then stack.pop(2).reduce(tok.to_sym)
               when "sin", "cos" then Trig.new(tok.to_sym, stack.pop)
               when "x" then Var.new
               else Num.new(tok.to_i)
               end
    }.last
  end
end

f = Expr.from_rpn(rpn)
"f = #{f}; f' = #{f.derive}; f'(#{at}) = #{f.derive.value(at).round(5)}"

## build_order_tsort("tasks" jsonb) RETURNS text[]
## [{"deploy": ["test", "package"], "test": ["compile"], "package": ["compile", "assets"], "compile": []}]
## [{"a": ["b"], "b": ["c"], "c": ["a"]}]
## [{}]
require 'tsort'

class TaskGraph
  include TSort

  def initialize(dependencies)
    @dependencies = dependencies
  end

  def tsort_each_node(&block)
    @dependencies.each_key(&block)
  end

  def tsort_each_child(task, &block)
    @dependencies.fetch(task, []).each(&block)
  end

  def cycles
    strongly_connected_components.select { |group| group.length > 1 }
  end

  def stages
    level = {}
    tsort.each do |task|
      level[task] = (@dependencies.fetch(task, []).map { |dep| level[dep] }.max || 0) + 1
    end
    level.keys.group_by { |task| level[task] }.sort.to_h
  end
end

graph = TaskGraph.new(tasks)
begin
  graph.stages.map { |number, names| "stage #{number}: #{names.sort.join(', ')}" }
rescue TSort::Cyclic
  graph.cycles.map { |cycle| "cycle: #{cycle.sort * ' '}" }
end

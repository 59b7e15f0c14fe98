## allergies("mine" int, "yours" int) RETURNS jsonb
## [34, 3]
## [255, 0]
## [509, 128]
## [0, 0]
class Allergies
  include Enumerable

  ITEMS = %i[eggs peanuts shellfish strawberries tomatoes chocolate pollen cats].freeze
  FLAGS = ITEMS.each_with_index.to_h { |item, bit| [item, 1 << bit] }.freeze

  attr_reader :score

  def initialize(score)
    @score = score & (2**ITEMS.size - 1)
  end

  def allergic_to?(item)
    score.anybits?(FLAGS.fetch(item))
  end

  def each(&)
    ITEMS.select { |item| allergic_to?(item) }.each(&)
  end

  def &(other)
    self.class.new(score & other.score)
  end

  def ^(other)
    self.class.new(score ^ other.score)
  end

  def inspect
    format('#<Allergies %08b>', score)
  end
end

me, you = [mine, yours].map { |score| Allergies.new(score) }
{ shared: (me & you).sort, different: (me ^ you).map(&:to_s), debug: [me, you].inspect }

## bowling_game("rolls" int[]) RETURNS text
## [[10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10]]
## [[9, 1, 5, 3, 10, 0, 0, 7, 2, 8, 2, 10, 10, 4, 4, 6, 4, 7]]
## [[5, 6]]
## [[3, 4, 10]]
module Bowling
  class Error < StandardError; end

  PINS = 10
  FRAMES = 10

  Frame = Struct.new(:throws, :bonus) do
    def score
      (throws + bonus).sum
    end
  end

  class Game
    def initialize(rolls)
      @rolls = rolls
    end

    def score
      frames.sum(&:score)
    end

    private

    def frames
      rest = @rolls.dup
      Array.new(FRAMES) do
        throws = rest.shift(rest.first == PINS ? 1 : 2)
        raise Error, "game is not over" if throws.empty?
        raise Error, "too many pins in #{throws.inspect}" if throws.sum > PINS

        Frame.new(throws, throws.sum == PINS ? rest.first(3 - throws.size) : [])
      end
    end
  end
end

begin
  "Final score: #{Bowling::Game.new(rolls).score}"
rescue Bowling::Error => e
  "Invalid: #{e.message}"
end

## business_days("start" text, "days" int, "holidays" text[]) RETURNS text
## ["2024-12-20", 5, ["2024-12-25", "2024-12-26"]]
## ["2023-03-06", -3, []]
## ["2023-02-30", 1, []]
## ["2024-02-28", 0, []]
require 'date'
require 'set'

class BusinessCalendar
  def initialize(holidays)
    @holidays = Set.new(holidays) { |day| Date.iso8601(day) }
  end

  def business_day?(date)
    !(date.saturday? || date.sunday? || @holidays.include?(date))
  end

  def advance(date, count)
    step = count <=> 0
    count.abs.times do
      begin
        date += step
      end until business_day?(date)
    end
    date
  end
end

begin
  from = Date.parse(start)
  due = BusinessCalendar.new(holidays).advance(from, days)
  "#{due.strftime('%a, %-d %b %Y')} (#{(due - from).to_i} calendar days)"
rescue Date::Error
  "#{start} is not a date"
end

## colour_value("foreground" text, "background" text) RETURNS jsonb
## ["#000", "#ffffff"]
## ["#3366CC", "rgb(250, 240, 10)"]
## ["teal", "#fff"]
class Colour
  attr_reader :channels

  def self.parse(css)
    case css
    when /\A#(\h)(\h)(\h)\z/ then new(*$~.captures.map { |c| (c * 2).hex })
    when /\A#(\h{6})\z/ then new(*$1.scan(/../).map { |pair| pair.to_i(16) })
    when /\Argb\((.*)\)\z/ then new(*$1.split(",").map(&:to_i))
    else raise ArgumentError, "unsupported colour: #{css}"
    end
  end

  def initialize(*channels)
    @channels = channels.map { |c| c.round.clamp(0, 255) }.freeze
  end

  def mix(other, weight = 0.5)
    Colour.new(*channels.zip(other.channels).map { |a, b| a * (1 - weight) + b * weight })
  end

  def luminance
    r, g, b = channels.map do |channel|
      v = channel / 255.0
      v <= 0.03928 ? v / 12.92 : ((v + 0.055) / 1.055)**2.4
    end
    0.2126 * r + 0.7152 * g + 0.0722 * b
  end

  def contrast(other)
    dark, light = [luminance, other.luminance].minmax
    (light + 0.05) / (dark + 0.05)
  end

  def to_s
    "#%02x%02x%02x" % channels
  end
end

begin
  fg = Colour.parse(foreground)
  bg = Colour.parse(background)
rescue ArgumentError => e
  { error: e.message }
else
  ratio = fg.contrast(bg).round(2)
  grade = { 7.0 => "AAA", 4.5 => "AA" }.find { |min, _| ratio >= min }
  { ratio:, grade: grade ? grade[1] : "fail", blend: fg.mix(bg).to_s }
end

## duration_value("entries" text[]) RETURNS text
## [["1h 30m", "45m", "2d 10s"]]
## [[]]
## [["90s", "soon"]]
## [["60m"]]
class Duration
  include Comparable

  UNITS = { day: 86_400, hour: 3_600, minute: 60, second: 1 }.freeze

  attr_reader :seconds

  def self.zero = new(0)

  def self.parse(text)
    parts = text.scan(/(\d+)([dhms])/)
    raise ArgumentError, "can't read #{text.inspect}" if parts.empty?

    new(parts.sum { |n, letter| n.to_i * UNITS.find { |unit, _| unit.start_with?(letter) }.last })
  end

  def initialize(seconds)
    @seconds = seconds
  end

  def +(other) = Duration.new(seconds + other.seconds)
  def <=>(other) = seconds <=> other.seconds

  def humanize
    left = seconds
    words = UNITS.filter_map do |unit, size|
      n, left = left.divmod(size)
      "#{n} #{unit}#{'s' if n > 1}" if n > 0
    end

    case words
    in [] then "no time"
    in [only] then only
    in [*init, last] then "#{init.join(', ')} and #{last}"
    end
  end
end

durations = entries.map { |entry| Duration.parse(entry) rescue Duration.zero }
"total #{durations.sum(Duration.zero).humanize}; longest #{durations.max&.humanize || 'n/a'}"

## forth_machine("lines" text[]) RETURNS bigint[]
## [["1 2 + 4 *"]]
## [[": square dup * ;", "3 SQUARE 4 square swap over"]]
## [["1 +"]]
## [[": foo 5 ;", ": foo foo 1 + ;", "foo 2 /"]]
class Forth
  class StackUnderflow < RuntimeError; end

  BUILTINS = {
    '+' => ->(a, b) { [a + b] },
    '-' => ->(a, b) { [a - b] },
    '*' => ->(a, b) { [a * b] },
    '/' => ->(a, b) { [a / b] },
    'dup' => ->(a) { [a, a] },
    'drop' => ->(_) { [] },
    'swap' => ->(a, b) { [b, a] },
    'over' => ->(a, b) { [a, b, a] }
  }.freeze

  attr_reader :stack

  def initialize
    @stack = []
    @words = {}
  end

  def run(line)
    case line.downcase.split
    in [':', name, *body, ';'] then @words[name] = expand(body)
    in tokens then expand(tokens).each { |token| execute(token) }
    end
  end

  private

  def expand(tokens)
    tokens.flat_map { |token| @words.fetch(token, token) }
  end

  def execute(token)
    return stack.push(token.to_i) if token =~ /\A-?\d+\z/

    op = BUILTINS.fetch(token)
    raise StackUnderflow if stack.size < op.arity

    stack.concat(op.call(*stack.pop(op.arity)))
  end
end

forth = Forth.new
begin
  lines.each { |line| forth.run(line) }
  forth.stack
rescue Forth::StackUnderflow
  []
end

## hotel_booking("requests" jsonb) RETURNS text[]
## [[["Ito", "2024-07-04", 3, 2], ["Roy", "2024-07-05", 1, 2], ["Zed", "2024-07-05", 2, 1]]]
## [[["Big", "2024-01-01", 1, 9]]]
## [[["A", "2024-12-30", 2, 1], ["B", "2025-01-01", 7, 1]]]
require 'date'

class Stay
  attr_reader :check_in, :check_out

  def initialize(check_in, nights)
    @check_in = Date.strptime(check_in, '%Y-%m-%d')
    @check_out = @check_in + nights
  end

  def nights
    check_in.upto(check_out.prev_day).to_a
  end

  def overlaps?(other)
    check_in < other.check_out && other.check_in < check_out
  end
end

class Room
  WEEKEND = [5, 6].freeze
  attr_reader :number, :beds

  def initialize(number, beds:, rate:)
    @number, @beds, @rate = number, beds, rate
    @stays = []
  end

  def free?(stay)
    @stays.none? { |booked| booked.overlaps?(stay) }
  end

  def book!(stay)
    @stays << stay
    total = stay.nights.sum { |night| WEEKEND.include?(night.wday) ? @rate * 1.25 : @rate }
    total *= 0.9 if stay.nights.size >= 7
    total.round
  end
end

rooms = [Room.new(101, beds: 2, rate: 80), Room.new(201, beds: 4, rate: 130)]

requests.map do |guest, date, nights, party|
  stay = Stay.new(date, nights)
  room = rooms.select { |r| r.beds >= party && r.free?(stay) }.min_by(&:beds)
  next "#{guest}: no vacancy" unless room

  "#{guest}: room #{room.number} until #{stay.check_out}, #{room.book!(stay)} EUR"
end

## inflector("names" text[]) RETURNS text[]
## [["LineItem", "HTTPProxy", "Person"]]
## [["Admin::UserCategory", "Box", "Sheep"]]
## [[]]
module Inflector
  IRREGULAR = { 'person' => 'people', 'child' => 'children' }.freeze
  UNCOUNTABLE = %w[sheep series equipment].freeze
  PLURALS = [
    [/([^aeiou])y\z/, '\1ies'],
    [/(x|ch|ss|sh)\z/, '\1es'],
    [/\z/, 's']
  ].freeze

  def self.pluralize(word)
    return word if word.end_with?(*UNCOUNTABLE)

    IRREGULAR.fetch(word) do
      rule, replacement = PLURALS.find { |pattern, _| word =~ pattern }
      word.sub(rule, replacement)
    end
  end
end

class String
  def underscore
    gsub('::', '/')
      .gsub(/([A-Z]+)([A-Z][a-z])/, '\1_\2')
      .gsub(/([a-z\d])([A-Z])/, '\1_\2')
      .downcase
  end

  def tableize
    Inflector.pluralize(underscore.tr('/', '_'))
  end

  def titleize
    underscore.split(%r{[_/]}).map(&:capitalize).join(' ')
  end
end

names.map { |name| "#{name.titleize}: #{name.tableize}" }

## linked_deque("people" int, "step" int) RETURNS bigint[]
## [7, 3]
## [1, 5]
## [10, 2]
## [0, 1]
class Deque
  include Enumerable

  class Node
    attr_accessor :value, :prev, :next

    def initialize(value)
      @value = value
      @prev = @next = self
    end
  end

  def initialize
    @sentinel = Node.new(nil)
  end

  def push(value)
    node = Node.new(value)
    node.prev = @sentinel.prev
    node.next = @sentinel
    @sentinel.prev.next = node
    @sentinel.prev = node
    self
  end

  def shift
    node = @sentinel.next
    @sentinel.next = node.next
    node.next.prev = @sentinel
    node.value
  end

  def each
    node = @sentinel.next
    until node.equal?(@sentinel)
      yield node.value
      node = node.next
    end
  end
end

# Josephus: the order in which people leave the circle
circle = Deque.new
1.upto(people) { |n| circle.push(n) }
order = []
while circle.any?
  (step - 1).times { circle.push(circle.shift) }
  order << circle.shift
end
order

## markdown_lite("doc" text) RETURNS text
## ["# Title\n\nSome **bold** and _soft_ text\nover two lines.\n\n* one\n* `a < b`"]
## ["### See [docs](/help)\n> quoted & fine"]
## [""]
class Markdown
  ESCAPES = { '&' => '&amp;', '<' => '&lt;', '>' => '&gt;' }.freeze
  INLINE = {
    /\*\*(.+?)\*\*/ => '<strong>\1</strong>',
    /\b_(.+?)_\b/ => '<em>\1</em>',
    /`([^`]+)`/ => '<code>\1</code>',
    /\[(?<label>.+?)\]\((?<url>.+?)\)/ => '<a href="\k<url>">\k<label></a>'
  }.freeze

  def initialize(source)
    @lines = source.lines(chomp: true)
  end

  def to_html
    @lines.chunk { |line| classify(line) }.map { |kind, group| send("render_#{kind}", group) }.join("\n")
  end

  private

  def classify(line)
    return if line.strip.empty?
    return :heading if line.start_with?('#')
    return :list if line.start_with?('* ', '- ')

    line[0] == '>' ? :quote : :paragraph
  end

  def render_heading(group)
    group.map do |line|
      hashes, text = line.match(/\A(#+)\s*(.*)/).captures
      tag("h#{hashes.size}") { inline(text) }
    end.join
  end

  def render_list(group)
    tag(:ul) { group.map { |line| tag(:li) { inline(line[2..]) } }.join }
  end

  def render_quote(group)
    tag(:blockquote) { render_paragraph(group.map { |line| line.sub(/\A>\s?/, '') }) }
  end

  def render_paragraph(group)
    tag(:p) { inline(group.join(' ')) }
  end

  def inline(text)
    INLINE.reduce(text.gsub(/[&<>]/, ESCAPES)) { |acc, (pattern, html)| acc.gsub(pattern, html) }
  end

  def tag(name)
    "<#{name}>#{yield}</#{name}>"
  end
end

Markdown.new(doc).to_html

## money_split("cents" bigint, "currency" text, "ratios" int[]) RETURNS text[]
## [100, "USD", [1, 1, 1]]
## [123456789, "EUR", [70, 20, 10]]
## [5, "GBP", [3, 7]]
## [10, "XXX", [1]]
# frozen_string_literal: true

class Money
  include Comparable

  UnknownCurrency = Class.new(ArgumentError)
  SYMBOLS = { 'USD' => '$', 'EUR' => '€', 'GBP' => '£' }.freeze

  attr_reader :cents, :currency

  def initialize(cents, currency)
    raise UnknownCurrency, "unknown currency #{currency.inspect}" unless SYMBOLS.key?(currency)

    @cents = cents
    @currency = currency
    freeze
  end

  def <=>(other)
    cents <=> other.cents if currency == other.currency
  end

  def allocate(ratios)
    shares = ratios.map { |ratio| cents * ratio / ratios.sum }
    (cents - shares.sum).times { |i| shares[i] += 1 }
    shares.map { |share| Money.new(share, currency) }
  end

  def to_s
    whole, fraction = cents.divmod(100)
    "#{SYMBOLS[currency]}#{whole.to_s.gsub(/(\d)(?=(\d{3})+\z)/, '\1,')}.#{fraction.to_s.rjust(2, '0')}"
  end
end

begin
  parts = Money.new(cents, currency).allocate(ratios)
  parts.map(&:to_s) << "range #{parts.minmax.join('..')}"
rescue Money::UnknownCurrency => e
  [e.message]
end

## pratt_calculator("source" text) RETURNS text
## ["1 + 2 * 3"]
## ["-(2 ^ 3 ^ 2) / 4"]
## ["(1.5 + 2"]
## ["7 / (3 - 3)"]
## ["2 $ 2"]
require "strscan"

class ParseError < StandardError; end
Token = Struct.new(:type, :value)

def tokenize(text)
  scanner = StringScanner.new(text)
  tokens = []
  until scanner.eos?
    next if scanner.skip(/\s+/)

    if (num = scanner.scan(/\d+(\.\d+)?/))
      tokens << Token.new(:number, num.include?(".") ? num.to_f : num.to_i)
    elsif scanner.scan(%r{[-+*/^()]})
      tokens << Token.new(:op, scanner.matched)
    else
      raise ParseError, "unexpected #{scanner.peek(1).inspect} at #{scanner.pos}"
    end
  end
  tokens
end

class Calculator
  POWER = { "+" => [1, 2], "-" => [1, 2], "*" => [3, 4], "/" => [3, 4], "^" => [7, 6] }

  def initialize(tokens)
    @tokens = tokens
  end

  def expression(min = 0)
    left = prefix
    while (power = POWER[@tokens.first&.value]) && power.first >= min
      op = @tokens.shift.value
      left = left.public_send(op == "^" ? :** : op, expression(power.last))
    end
    left
  end

  private

  def prefix
    case @tokens.shift
    in { type: :number, value: } then value
    in { value: "-" } then -expression(5)
    in { value: "(" }
      expression.tap { raise ParseError, "missing )" unless @tokens.shift&.value == ")" }
    else raise ParseError, "expected an operand"
    end
  end
end

begin
  Calculator.new(tokenize(source)).expression.to_s
rescue ParseError, ZeroDivisionError => e
  "#{e.class}: #{e.message}"
end

## queens("size" int) RETURNS text
## [4]
## [6]
## [3]
## [1]
class Queen
  attr_reader :row, :col

  def initialize(row, col)
    @row = row
    @col = col
  end

  def attacks?(other)
    col == other.col || (row - other.row).abs == (col - other.col).abs
  end

  def square
    "#{('a'.ord + col).chr}#{row + 1}"
  end
end

class Solver
  def initialize(size)
    @size = size
  end

  def solutions(placed = [], &block)
    return to_enum(__method__, placed) unless block
    return yield(placed) if placed.size == @size

    @size.times do |col|
      queen = Queen.new(placed.size, col)
      solutions(placed + [queen], &block) if placed.none? { |q| q.attacks?(queen) }
    end
  end
end

all = Solver.new(size).solutions
if (first = all.first)
  "#{all.count} solution(s), e.g. #{first.map(&:square).join(' ')}"
else
  "no solutions"
end

## register_vm("listing" text[], "input" int) RETURNS bigint
## [["mov b 1", "top:", "mul b a", "dec a", "jnz a top", "ret b"], 10]
## [["spin:", "jnz 1 spin"], 0]
## [["add a 5 ; bump", "ret a"], -8]
class VM
  class Halt < StandardError
    attr_reader :code

    def initialize(code)
      super("halted with #{code}")
      @code = code
    end
  end

  MAX_STEPS = 200

  def initialize(listing)
    @labels = {}
    @code = []
    listing.map { |line| line[/[^;]*/].strip }.each do |line|
      if line.end_with?(":")
        @labels[line.chop] = @code.length
      else
        op, *args = line.split
        @code << [op.to_sym, args]
      end
    end
  end

  def run(**registers)
    @registers = Hash.new(0).update(registers.transform_keys(&:name))
    @pc = 0
    MAX_STEPS.times do
      op, args = @code[@pc]
      @pc += 1
      __send__(:"op_#{op}", *args)
    end
    -1
  rescue Halt => halt
    halt.code
  end

  private

  def read(operand) = operand.match?(/\d/) ? operand.to_i : @registers[operand]
  def op_mov(reg, src) = @registers[reg] = read(src)
  def op_add(reg, src) = @registers[reg] += read(src)
  def op_mul(reg, src) = @registers[reg] *= read(src)
  def op_dec(reg) = op_add(reg, "-1")
  def op_ret(src) = raise(Halt.new(read(src)))

  def op_jnz(src, label)
    @pc = @labels.fetch(label) unless read(src).zero?
  end
end

VM.new(listing).run(a: input)

## saddle_matrix("grid" text) RETURNS jsonb
## ["9 8 7\n5 3 2\n6 6 7"]
## ["4 5\n3 5"]
## ["1 2 3"]
class Grid
  attr_reader :rows

  def self.parse(text)
    new(text.each_line.map { |line| line.split.map(&:to_i) })
  end

  def initialize(rows)
    @rows = rows
  end

  def columns
    @columns ||= rows.transpose
  end

  def [](r, c)
    rows[r][c]
  end

  def *(other)
    Grid.new(rows.map { |row| other.columns.map { |col| row.zip(col).sum { |a, b| a * b } } })
  end

  def saddle_points
    rows.each_index.to_a.product(columns.each_index.to_a).select do |r, c|
      self[r, c] == rows[r].max && self[r, c] == columns[c].min
    end
  end
end

m = Grid.parse(grid)
{ saddles: m.saddle_points, gram: (m * Grid.new(m.columns)).rows }

## semver_range("versions" text[], "requirement" text) RETURNS text[]
## [["1.2.3", "1.10.0", "2.0.0", "1.3.0-beta", "1.3.0"], "~> 1.2"]
## [["0.9.0", "1.0.0", "junk", "3.1.4"], ">= 1.0, < 3"]
## [[], "= 1"]
class Version
  include Comparable
  PATTERN = /\A(?<major>\d+)(?:\.(?<minor>\d+))?(?:\.(?<patch>\d+))?(?:-(?<pre>\w+))?\z/

  attr_reader :segments, :pre

  def self.parse(string)
    return unless (m = PATTERN.match(string))

    new(m.values_at(:major, :minor, :patch).compact.map(&:to_i), m[:pre])
  end

  def initialize(segments, pre = nil)
    @segments, @pre = segments, pre
  end

  def bump
    head = segments.size > 1 ? segments[0...-1] : segments.dup
    head[-1] += 1
    Version.new(head)
  end

  def <=>(other)
    sort_key <=> other.sort_key
  end

  def sort_key
    [*(segments + [0, 0]).first(3), pre ? 0 : 1, pre.to_s]
  end

  def to_s
    [segments.join("."), pre].compact.join("-")
  end
end

OPERATORS = {
  "=" => ->(v, r) { v == r },
  "<" => ->(v, r) { v < r },
  ">=" => ->(v, r) { v >= r },
  "~>" => ->(v, r) { v >= r && v < r.bump }
}.freeze

checks = requirement.split(/,\s*/).map do |clause|
  op, number = clause.split
  [OPERATORS.fetch(op), Version.parse(number)]
end

versions.filter_map { |v| Version.parse(v) }
        .select { |v| checks.all? { |check, bound| check.(v, bound) } }
        .sort
        .map(&:to_s)

## signup_service("params" jsonb, "taken" text[]) RETURNS jsonb
## [{"email": " Ann@Example.com ", "password": "s3cretpass", "age": 30}, []]
## [{"email": "bob@x.io", "password": "short", "age": 12}, ["bob@x.io"]]
## [{}, []]
class ApplicationService
  Result = Struct.new(:success, :payload, :errors, keyword_init: true) do
    alias_method :success?, :success
  end

  def self.call(...)
    new(...).call
  end

  private

  def success(payload) = Result.new(success: true, payload:, errors: {})
  def failure(errors) = Result.new(success: false, errors:)
end

module Users
  class Register < ApplicationService
    EMAIL = /\A[\w.+-]+@[a-z\d-]+(\.[a-z]+)+\z/i
    MIN_PASSWORD = 8

    def initialize(params, existing: [])
      @params = params.transform_keys(&:to_sym)
      @existing = existing
    end

    def call
      validate
      errors.empty? ? success(email:, handle: email[/[^@]+/]) : failure(errors)
    end

    private

    attr_reader :params, :existing

    def email
      @email ||= params[:email].to_s.strip.downcase
    end

    def errors
      @errors ||= Hash.new { |hash, key| hash[key] = [] }
    end

    def validate
      errors[:email] << "is invalid" unless EMAIL.match?(email)
      errors[:email] << "has already been taken" if existing.include?(email)
      errors[:password] << "is too short" if params.fetch(:password, "").length < MIN_PASSWORD
      errors[:age] << "must be at least 16" unless params[:age]&.>=(16)
    end
  end
end

result = Users::Register.call(params, existing: taken)
if result.success?
  result.payload
else
  { errors: result.errors.flat_map { |field, list| list.map { |m| "#{field.capitalize} #{m}" } } }
end

## stock_fifo("moves" jsonb) RETURNS bigint
## [[{"qty": 10, "price": 100}, {"qty": 5, "price": 120}, {"qty": -12, "price": 150}]]
## [[{"qty": -1, "price": 5}]]
## [[]]
## [[{"qty": 3, "price": 50}, {"qty": -3, "price": 20}]]
module Inventory
  class OutOfStock < StandardError; end

  Lot = Struct.new(:quantity, :unit_cost)

  class Warehouse
    attr_reader :profit

    def initialize
      @lots = []
      @profit = 0
    end

    def on_hand
      @lots.sum(&:quantity)
    end

    def receive(quantity, unit_cost)
      @lots << Lot.new(quantity, unit_cost)
    end

    def sell(quantity, price)
      raise OutOfStock, "only #{on_hand} left" if quantity > on_hand

      while quantity.positive?
        lot = @lots.first
        taken = [lot.quantity, quantity].min
        @profit += taken * (price - lot.unit_cost)
        quantity -= taken
        @lots.shift if (lot.quantity -= taken).zero?
      end
    end
  end
end

warehouse = Inventory::Warehouse.new
moves.each do |move|
  qty, price = move.values_at("qty", "price")
  begin
    qty > 0 ? warehouse.receive(qty, price) : warehouse.sell(-qty, price)
  rescue Inventory::OutOfStock
    next
  end
end
warehouse.profit

## text_justify("prose" text, "width" int, "mode" text) RETURNS text[]
## ["It was a bright cold day and nobody had an umbrella", 16, "full"]
## ["centre me please", 10, "center"]
## ["", 5, "right"]
## ["one two three", 8, "other"]
module Align
  Left = ->(words, width) { words.join(" ").ljust(width) }
  Right = ->(words, width) { words.join(" ").rjust(width) }
  Center = ->(words, width) { words.join(" ").center(width) }
  Full = lambda do |words, width|
    return Left[words, width] if words.one?

    gap, extra = (width - words.sum(&:size)).divmod(words.size - 1)
    words[0...-1].each_with_index.map { |w, i| w + " " * (i < extra ? gap + 1 : gap) }.join + words.last
  end

  def self.lookup(name)
    const_defined?(name.capitalize, false) ? const_get(name.capitalize) : Left
  end
end

class Paragraph
  def initialize(text, width)
    @words = text.split
    @width = width
  end

  def render(aligner)
    rows.map { |row| "|#{aligner.call(row, @width)}|" }
  end

  private

  def rows
    used = -1
    @words.slice_before do |word|
      used += word.length + 1
      (used > @width).tap { |overflow| used = word.length if overflow }
    end
  end
end

Paragraph.new(prose, width).render(Align.lookup(mode))

## varint_codec("numbers" int[]) RETURNS text
## [[0, 127, 128, 16384]]
## [[-1, 2147483647, -300]]
## [[]]
module Varint
  MORE = 0x80
  MASK = 0b0111_1111

  class Truncated < StandardError; end

  class << self
    def encode(numbers)
      numbers.flat_map do |number|
        *body, last = zigzag(number).digits(128)
        body.map { |septet| septet | MORE } << last
      end
    end

    def decode(bytes)
      raise Truncated if bytes.any? && bytes.last[7] == 1

      bytes.slice_after { |byte| byte.nobits?(MORE) }.map do |group|
        unzigzag(group.each_with_index.sum { |byte, i| (byte & MASK) << (7 * i) })
      end
    end

    private

    def zigzag(n)
      n >= 0 ? n << 1 : ~(n << 1)
    end

    def unzigzag(n)
      n.even? ? n >> 1 : ~(n >> 1)
    end
  end
end

bytes = Varint.encode(numbers)
hex = bytes.pack("C*").unpack1("H*")
"#{hex} (#{bytes.length} bytes) -> #{Varint.decode(bytes).inspect}"

## event_bus("amounts" int[]) RETURNS text[]
## [[10, 250, -5]]
## [[]]
## [[500, 600]]
module Publisher
  def on(event, once: false, &listener)
    listeners[event] << { once: once, callable: listener }
    self
  end

  def subscribe(object)
    subscribers << object
    self
  end

  private

  def broadcast(event, *args)
    listeners[event].each { |entry| entry[:callable].call(*args) }
    listeners[event].reject! { |entry| entry[:once] }
    subscribers.each do |subscriber|
      subscriber.public_send(:"on_#{event}", *args) if subscriber.respond_to?(:"on_#{event}")
    end
  end

  def listeners
    @listeners ||= Hash.new { |h, k| h[k] = [] }
  end

  def subscribers
    @subscribers ||= []
  end
end

class Donation
  include Publisher

  def process(amount)
    return broadcast(:rejected, amount, 'not positive') unless amount > 0

    broadcast(:received, amount)
    broadcast(:large, amount) if amount >= 200
  end
end

class RunningTotal
  attr_reader :sum

  def initialize
    @sum = 0
  end

  def on_received(amount)
    @sum += amount
  end
end

log = []
total = RunningTotal.new
donation = Donation.new
                   .subscribe(total)
                   .on(:received) { |n| log << "thanks for #{n}" }
                   .on(:large, once: true) { log << 'first big one!' }
                   .on(:rejected) { |n, why| log << "#{n} rejected: #{why}" }
amounts.each(&donation.method(:process))
log << "raised #{total.sum}"

## checkout_rules("basket" text[], "coupon" text) RETURNS text
## [["tea", "tea", "tea", "jam"], ""]
## [["jam", "jam", "jam", "coffee"], "TEN"]
## [[], "TEN"]
## [["caviar"], ""]
require 'bigdecimal'
require 'bigdecimal/util'

Product = Struct.new(:code, :price)

CATALOGUE = [Product.new('tea', '3.11'.to_d), Product.new('jam', '5.00'.to_d), Product.new('coffee', '11.23'.to_d)]
            .to_h { |product| [product.code, product] }.freeze

module Promotions
  class TwoForOne
    def initialize(code)
      @code = code
    end

    def discount(items)
      CATALOGUE[@code].price * (items.count { |i| i.code == @code } / 2)
    end
  end

  class Bulk
    def initialize(code, minimum:, off:)
      @code, @minimum, @off = code, minimum, off
    end

    def discount(items)
      matching = items.select { |i| i.code == @code }
      matching.size >= @minimum ? @off * matching.size : 0
    end
  end
end

class Checkout
  def initialize(*rules)
    @rules = rules
    @items = []
  end

  def scan(code)
    @items << CATALOGUE.fetch(code)
  end

  def total(percent_off: 0)
    net = @items.sum(BigDecimal('0'), &:price) - @rules.sum { |rule| rule.discount(@items) }
    (net * (100 - percent_off) / 100).round(2)
  end
end

till = Checkout.new(Promotions::TwoForOne.new('tea'), Promotions::Bulk.new('jam', minimum: 3, off: '0.5'.to_d))
begin
  basket.each { |code| till.scan(code) }
  "£#{till.total(percent_off: coupon == 'TEN' ? 10 : 0).to_s('F')}"
rescue KeyError => e
  "We don't sell #{e.key}"
end

## meetup_dates("year" int, "month" int, "rules" text[]) RETURNS text[]
## [2024, 2, ["first monday", "last thursday", "teenth friday"]]
## [2023, 11, ["fourth thursday", "fifth monday"]]
## [2000, 1, []]
require 'date'

module Ordinal
  def self.of(n)
    suffix = if (11..13).cover?(n % 100)
               'th'
             else
               { 1 => 'st', 2 => 'nd', 3 => 'rd' }.fetch(n % 10, 'th')
             end
    "#{n}#{suffix}"
  end
end

class Meetup
  POSITIONS = { first: 0, second: 1, third: 2, fourth: 3, fifth: 4, last: -1 }.freeze
  TEENS = (13..19).freeze

  def initialize(month, year)
    @days = Date.new(year, month, 1)..Date.new(year, month, -1)
  end

  def day(weekday, schedule)
    matches = @days.select(&:"#{weekday}?")
    return matches.find { |date| TEENS.include?(date.mday) } if schedule == :teenth

    matches.at(POSITIONS.fetch(schedule))
  end
end

meetup = Meetup.new(month, year)
rules.map do |rule|
  date = meetup.day(*rule.split.reverse.map(&:to_sym))
  next "there is no #{rule}" if date.nil?

  "#{Date::DAYNAMES[date.wday]} the #{Ordinal.of(date.day)} of #{Date::MONTHNAMES[month]} (week #{date.cweek})"
end

## vending_machine("actions" text[]) RETURNS text[]
## [["coin 25", "coin 25", "coin 25", "select chips"]]
## [["select cola", "coin 3", "coin 10", "refund"]]
## [["coin 100", "select cola", "coin 100", "select cola"]]
class State
  def initialize(machine)
    @machine = machine
  end

  def coin(value)
    return "rejected #{value}" unless Machine::COINS.include?(value.to_i)

    machine.credit += value.to_i
    machine.transition_to HasCredit
    "credit #{machine.credit}"
  end

  private

  attr_reader :machine
end

class Idle < State
  def select(_item) = "insert coins first"
  def refund = "nothing to refund"
end

class HasCredit < State
  def select(item)
    slot = machine.stock[item]
    return "sold out" if slot.nil? || slot[:count].zero?
    return "need #{slot[:price] - machine.credit} more" if slot[:price] > machine.credit

    slot[:count] -= 1
    machine.credit -= slot[:price]
    "#{item}; #{refund}"
  end

  def refund
    coins = Machine::COINS.flat_map do |coin|
      n, machine.credit = machine.credit.divmod(coin)
      [coin] * n
    end
    machine.transition_to Idle
    "change #{coins}"
  end
end

class Machine
  COINS = [100, 25, 10, 5].freeze
  attr_accessor :credit
  attr_reader :stock, :state

  def initialize
    @credit = 0
    @stock = { "cola" => { price: 100, count: 1 }, "chips" => { price: 60, count: 3 } }
    transition_to Idle
  end

  def transition_to(klass)
    @state = klass.new(self)
  end
end

machine = Machine.new
actions.map { |action| machine.state.public_send(*action.split) }

## invoice_presenter("invoice" jsonb) RETURNS text
## [{"number": 42, "customer": "acme tools ltd", "paid": false, "lines": [{"what": "Consulting on the warehouse migration", "qty": 12, "cents": 15000}, {"what": "Cable", "qty": 3, "cents": 499}]}]
## [{"number": 7, "customer": null, "paid": true, "lines": []}]
## [{"number": 100001, "customer": "bo", "lines": [{"what": "Refund", "qty": 1, "cents": -2500}]}]
require 'delegate'

module FormatHelper
  def number_to_currency(cents, unit: '$')
    whole, fraction = format('%.2f', cents.abs / 100.0).split('.')
    text = "#{unit}#{whole.reverse.scan(/\d{1,3}/).join(',').reverse}.#{fraction}"
    cents < 0 ? "(#{text})" : text
  end

  def truncate(text, length: 20, omission: '...')
    text.length > length ? text[0, length - omission.length].rstrip + omission : text
  end
end

class Invoice
  VAT = 20

  attr_reader :number, :customer, :lines

  def initialize(attributes = {})
    @number, @customer, @paid, @lines = attributes.values_at('number', 'customer', 'paid', 'lines')
  end

  def paid?
    !!@paid
  end

  def subtotal
    lines.sum { |line| line['qty'] * line['cents'] }
  end

  def vat
    (subtotal * VAT / 100.0).round
  end
end

class InvoicePresenter < SimpleDelegator
  include FormatHelper

  def customer
    super&.gsub(/\b\w/, &:upcase) || 'Walk-in customer'
  end

  def render
    <<~INVOICE.squeeze("\n").chomp
      INV-#{'%05d' % number} for #{customer} [#{paid? ? 'PAID' : 'DUE'}]
      #{lines.map { |l| row("#{l['qty']} x #{truncate(l['what'])}", l['qty'] * l['cents']) }.join("\n")}
        #{row("VAT #{Invoice::VAT}%", vat)}
        #{row('Total', subtotal + vat)}
    INVOICE
  end

  private

  def row(label, cents)
    label.ljust(28, '.') + number_to_currency(cents).rjust(12, '.')
  end
end

InvoicePresenter.new(Invoice.new(invoice)).render

## policy_objects("user" jsonb, "posts" jsonb) RETURNS jsonb
## [{"id": 1, "role": "author"}, [{"id": 10, "author_id": 1, "published": false}, {"id": 11, "author_id": 2, "published": true}, {"id": 12, "author_id": 2, "published": false}]]
## [{"id": 9, "role": "admin"}, [{"id": 10, "author_id": 1, "published": true}]]
## [{}, [{"id": 1, "author_id": 1, "published": true}, {"id": 2, "author_id": 1, "published": false}]]
require 'ostruct'

class GuestUser
  def id; end

  def role
    'guest'
  end
end

class ApplicationPolicy
  ACTIONS = %w[show update destroy].freeze

  attr_reader :user, :record

  def initialize(user, record)
    @user = user || GuestUser.new
    @record = record
  end

  def show?
    admin?
  end

  def update?
    admin?
  end

  def destroy?
    update?
  end

  def permitted_actions
    ACTIONS.select { |action| public_send("#{action}?") }
  end

  private

  def admin?
    user.role == 'admin'
  end
end

class PostPolicy < ApplicationPolicy
  def show?
    record.published || owner? || super
  end

  def update?
    super || owner?
  end

  def destroy?
    super && !record.published
  end

  private

  def owner?
    record.author_id == user.id
  end
end

current_user = OpenStruct.new(user) unless user.empty?
posts.map { |attrs| OpenStruct.new(attrs) }
     .to_h { |post| ["post_#{post.id}", PostPolicy.new(current_user, post).permitted_actions] }

## retry_backoff("responses" int[], "attempts" int) RETURNS jsonb
## [[503, 503, 200], 5]
## [[500, 502, 503], 2]
## [[404], 3]
## [[429, 200], 2]
module Billing
  class Error < StandardError
    attr_reader :status

    def initialize(message = nil, status: nil)
      super(message || "gateway answered #{status}")
      @status = status
    end
  end

  class TemporaryError < Error; end
  class PermanentError < Error; end
  class GaveUp < Error; end

  class StubGateway
    def initialize(statuses)
      @statuses = statuses.each
    end

    def charge
      case status = @statuses.next
      when 200..299 then :charged
      when 429, 500..599 then raise TemporaryError.new(status: status)
      else raise PermanentError.new(status: status)
      end
    end
  end

  module Retryable
    def with_retries(max:, on: [StandardError], base: 0.5)
      tries = 0
      begin
        yield(tries += 1)
      rescue *on
        raise GaveUp, "gave up after #{tries} tries" if tries >= max

        delays << base * 2**(tries - 1)
        retry
      end
    end

    def delays
      @delays ||= []
    end
  end

  class ChargeCustomer
    include Retryable

    def initialize(gateway, max)
      @gateway = gateway
      @max = max
    end

    def perform
      with_retries(max: @max, on: [TemporaryError]) { |try| { result: @gateway.charge, try: try } }
    rescue Error => e
      { error: e.class.name, message: e.message, status: e.status, cause: e.cause&.message }
    end
  end
end

job = Billing::ChargeCustomer.new(Billing::StubGateway.new(responses), attempts)
job.perform.merge(delays: job.delays)

## kv_transactions("commands" text[]) RETURNS text[]
## [["SET a 10", "BEGIN", "SET a 20", "GET a", "ROLLBACK", "GET a"]]
## [["SET x 1", "SET y 1", "BEGIN", "UNSET x", "COUNT 1", "COMMIT", "GET x", "ROLLBACK"]]
## [["FLY me", "SET a"]]
class Store
  TOMBSTONE = Object.new.freeze
  NoTransaction = Class.new(RuntimeError)

  def initialize
    @layers = [{}]
  end

  def cmd_set(key, value)
    @layers.last.store(key, value)
    nil
  end

  def cmd_unset(key)
    cmd_set(key, TOMBSTONE)
  end

  def cmd_get(key)
    snapshot.fetch(key, "NULL")
  end

  def cmd_count(value)
    snapshot.count { |_, v| v == value }
  end

  def cmd_begin
    @layers.push({})
    nil
  end

  def cmd_rollback
    raise NoTransaction, "NO TRANSACTION" if @layers.one?
    @layers.pop
    nil
  end

  def cmd_commit
    @layers = [snapshot]
    nil
  end

  def dispatch(line)
    verb, *args = line.split
    handler = "cmd_#{verb.downcase}"
    return "UNKNOWN #{verb}" unless respond_to?(handler)
    return "USAGE #{verb}" unless method(handler).arity == args.length

    send(handler, *args)
  rescue NoTransaction => e
    e.message
  end

  private

  def snapshot
    @layers.reduce({}, :merge).reject { |_, v| v.equal?(TOMBSTONE) }
  end
end

store = Store.new
commands.map { |c| store.dispatch(c) }.compact.map(&:to_s)

## password_strength("password" text, "username" text) RETURNS jsonb
## ["hunter2", "hunter"]
## ["C0rrect-Horse-Battery", "sam"]
## ["aaabcd1234", "x"]
## ["", "nobody"]
# frozen_string_literal: true

module Security
  class PasswordAudit
    Rule = Struct.new(:code, :message, :test)
    MIN_LENGTH = 10
    POOLS = { 'a-z' => 26, 'A-Z' => 26, '0-9' => 10, '^a-zA-Z0-9' => 32 }.freeze

    RULES = [
      Rule.new(:short, 'must be at least %{min} characters', ->(pw, _) { pw.length < MIN_LENGTH }),
      Rule.new(:case, 'needs mixed case', ->(pw, _) { pw !~ /[[:upper:]]/ || pw !~ /[[:lower:]]/ }),
      Rule.new(:repeat, 'repeats a character', ->(pw, _) { pw.match?(/(.)\1{2,}/) }),
      Rule.new(:name, 'contains %{user}', ->(pw, user) { pw.downcase.include?(user.downcase) }),
      Rule.new(:run, 'has a sequence', lambda { |pw, _|
        pw.chars.chunk_while { |a, b| a.succ == b }.any? { |run| run.size >= 4 }
      })
    ].freeze

    def initialize(password, username:)
      @password = password
      @username = username
    end

    def violations
      RULES.select { |rule| rule.test.call(@password, @username) }
           .to_h { |rule| [rule.code, rule.message % { min: MIN_LENGTH, user: @username }] }
    end

    def entropy
      pool = POOLS.sum { |set, size| @password.count(set).positive? ? size : 0 }
      pool.zero? ? 0 : (@password.squeeze.size * Math.log2(pool)).floor
    end

    def grade
      case entropy - 10 * violations.size
      when ..27 then :weak
      when 28..59 then :fair
      else :strong
      end
    end
  end
end

audit = Security::PasswordAudit.new(password, username: username)
%i[grade entropy violations].to_h { |field| [field, audit.public_send(field)] }

## user_serializer("payload" jsonb, "admin" boolean) RETURNS jsonb
## [{"id": 1, "first_name": "Ada", "last_name": "Byron", "email": "ada@example.com", "posts": [{"id": 5, "title": "Notes on the Engine!", "body": "one two three"}]}, true]
## [{"id": 2, "first_name": "Bo", "email": "bo@example.com"}, false]
## [{"id": 3, "posts": []}, false]
class Serializer
  class << self
    attr_reader :fields, :associations

    def inherited(child)
      super
      child.instance_variable_set(:@fields, (fields || {}).dup)
      child.instance_variable_set(:@associations, {})
    end

    def attributes(*names)
      names.each { |name| attribute(name) }
    end

    def attribute(name, options = {}, &block)
      fields[name] = options.merge(reader: block || proc { |record| record[name.to_s] })
    end

    def has_many(name, serializer:)
      associations[name] = serializer
    end
  end

  def initialize(record, context = {})
    @record = record
    @context = context
  end

  def to_h
    own = self.class.fields
              .select { |_, f| f[:if].nil? || f[:if].call(@context) }
              .transform_values { |f| f[:reader].call(@record) }
    nested = self.class.associations.to_h do |name, klass|
      [name, Array(@record[name.to_s]).map { |r| klass.new(r, @context).to_h }]
    end
    { **own, **nested }.compact.transform_keys { |k| k.to_s.gsub(/_([a-z])/) { $1.upcase } }
  end
end

class RecordSerializer < Serializer
  attributes :id
end

class PostSerializer < RecordSerializer
  attributes :title
  attribute(:slug) { |post| post["title"].downcase.gsub(/[^a-z0-9]+/, "-").chomp("-") }
  attribute(:word_count) { |post| post["body"].split.size }
end

class UserSerializer < RecordSerializer
  attribute(:full_name) { |u| u.slice("first_name", "last_name").values.join(" ") }
  attribute :email, if: ->(ctx) { ctx[:admin] }
  has_many :posts, serializer: PostSerializer
end

UserSerializer.new(payload, admin: admin).to_h

## affine_cipher("a" int, "b" int, "message" text) RETURNS text[]
## [5, 7, "Testing, 1 2 3, testing."]
## [17, 33, "The quick brown fox"]
## [6, 17, "nope"]
class Affine
  ALPHABET = ('a'..'z').to_a.freeze
  M = ALPHABET.size

  def initialize(a, b)
    raise ArgumentError, 'a and m must be coprime' if a.gcd(M) != 1

    @plain = ALPHABET.join
    @cipher = ALPHABET.each_index.map { |i| ALPHABET[(a * i + b) % M] }.join
  end

  def encode(plaintext)
    clean(plaintext).tr(@plain, @cipher).scan(/.{1,5}/).join(' ')
  end

  def decode(ciphertext)
    clean(ciphertext).tr(@cipher, @plain)
  end

  private

  def clean(text)
    text.downcase.delete('^a-z0-9')
  end
end

begin
  cipher = Affine.new(a, b)
rescue ArgumentError => e
  ["error", e.message]
else
  secret = cipher.encode(message)
  [secret, cipher.decode(secret)]
end

## alphametics_solver("puzzle" text) RETURNS jsonb
## ["I + BB == ILL"]
## ["A == B"]
## ["AS + A == MOM"]
## ["TO + GO == OUT"]
class Alphametics
  def self.solve(puzzle)
    new(puzzle).solve
  end

  def initialize(puzzle)
    *@addends, @total = puzzle.scan(/[A-Z]+/)
  end

  def solve
    letters = weights.keys
    factors = weights.values
    leading = [*@addends, @total].map(&:chr).uniq

    (0..9).to_a.permutation(letters.size) do |digits|
      next unless digits.zip(factors).sum { |d, f| d * f }.zero?

      mapping = Hash[letters.zip(digits)]
      return mapping unless mapping.values_at(*leading).include?(0)
    end
    {}
  end

  private

  # Each letter contributes digit * weight, so the equation is a dot product.
  def weights
    @weights ||= Hash.new(0).tap do |result|
      @addends.each { |word| weigh(word, result, 1) }
      weigh(@total, result, -1)
    end
  end

  def weigh(word, result, sign)
    word.reverse.each_char.with_index { |letter, power| result[letter] += sign * 10**power }
  end
end

Alphametics.solve(puzzle)

## binary_search_tree("values" int[]) RETURNS jsonb
## [[4, 2, 6, 1, 3, 7, 5]]
## [[1]]
## [[5, 5, 4, 9, -2]]
## [[]]
class Bst
  include Enumerable

  attr_reader :data, :left, :right

  def initialize(data)
    @data = data
  end

  def insert(value)
    if value <= data
      left ? left.insert(value) : @left = Bst.new(value)
    else
      right ? right.insert(value) : @right = Bst.new(value)
    end
    self
  end

  def each(&block)
    return enum_for(:each) unless block_given?

    left&.each(&block)
    yield data
    right&.each(&block)
    self
  end

  def depth
    1 + [left, right].compact.map(&:depth).max.to_i
  end
end

return { 'sorted' => [] } if values.empty?

first, *rest = values
tree = rest.reduce(Bst.new(first)) { |root, value| root.insert(value) }
walker = tree.each

{
  'sorted' => tree.to_a,
  'smallest' => walker.next,
  'depth' => tree.depth,
  'evens' => tree.count(&:even?),
  'range' => tree.minmax
}

## boutique_inventory("payload" text) RETURNS jsonb
## ["[{\"price\":65.0,\"name\":\"Maxi Dress\",\"quantity_by_size\":{\"s\":3,\"m\":7}},{\"price\":20,\"name\":\"Socks\",\"quantity_by_size\":{}},{\"price\":29.99,\"name\":\"Cap\",\"quantity_by_size\":{\"m\":2,\"l\":0}}]"]
## ["[]"]
## ["[{oops"]
require 'json'

class BoutiqueInventory
  CHEAP_LIMIT = 30

  def initialize(items)
    @items = items
  end

  def item_names
    items.map { |item| item[:name] }.sort
  end

  def cheap
    items.filter { |item| item[:price] < CHEAP_LIMIT }.map { |item| item.slice(:name, :price) }
  end

  def out_of_stock
    items.select { |item| item[:quantity_by_size].values.all?(&:zero?) }.map { |item| item.except(:quantity_by_size) }
  end

  def stock_by_size
    items.map { |item| item[:quantity_by_size] }
         .reduce({}) { |total, sizes| total.merge(sizes) { |_size, a, b| a + b } }
  end

  private

  attr_reader :items
end

begin
  inventory = BoutiqueInventory.new(JSON.parse(payload, symbolize_names: true))
  %i[item_names cheap out_of_stock stock_by_size].to_h { |report| [report, inventory.public_send(report)] }
rescue JSON::ParserError
  { error: 'bad json' }
end

## circular_buffer("capacity" int, "ops" text[]) RETURNS text[]
## [2, ["write 1", "write 2", "write 3", "force 4", "read", "read", "read"]]
## [1, ["read"]]
## [3, ["write a", "clear", "write b", "read"]]
class CircularBuffer
  class BufferEmptyException < StandardError; end
  class BufferFullException < StandardError; end

  def initialize(capacity)
    @slots = Array.new(capacity)
    clear
  end

  def read
    fail BufferEmptyException if @count == 0
    value = @slots[@head]
    @slots[@head] = nil
    @head = (@head + 1) % @slots.length
    @count -= 1
    value
  end

  def write(value)
    fail BufferFullException if full?
    @slots[(@head + @count) % @slots.length] = value
    @count += 1
  end

  def write!(value)
    read if full?
    write(value)
  end

  def clear
    @slots.fill(nil)
    @head = @count = 0
  end

  def full?
    @count == @slots.length
  end
end

buffer = CircularBuffer.new(capacity)
ops.each_with_object([]) do |op, log|
  verb, arg = op.split
  case verb
  when 'write' then buffer.write(arg)
  when 'force' then buffer.write!(arg)
  when 'clear' then buffer.clear
  else log << buffer.read
  end
rescue CircularBuffer::BufferEmptyException, CircularBuffer::BufferFullException => e
  log << e.message
end

## crypto_square("plaintext" text) RETURNS text
## ["If man was meant to stay on the ground, god would have given us roots."]
## [""]
## ["Chill out."]
## ["@1,%!"]
class Crypto

  def initialize(text)
    @text = text
  end

  def normalize_plaintext
    @text.downcase.gsub(/[^a-z0-9]/, "")
  end

  def size
    Math.sqrt(normalize_plaintext.length).ceil
  end

  def plaintext_segments
    segments = []
    remaining = normalize_plaintext
    while remaining.length > 0 do
      segments << remaining.slice!(0, size)
    end
    segments
  end

  def ciphertext
    return "" if normalize_plaintext == ""
    padded = plaintext_segments.map { |segment| segment.ljust(size).split("") }
    padded.transpose.map { |column| column.join("") }.join(" ")
  end

end

Crypto.new(plaintext).ciphertext

## dominoes_chain("stones" jsonb) RETURNS text
## [[[1, 2], [3, 1], [2, 3]]]
## [[[1, 2], [4, 1], [2, 3]]]
## [[]]
## [[[1, 2], [2, 3], [3, 1], [2, 4], [2, 4]]]
module Dominoes
  class << self
    def chain(stones)
      return [] if stones.empty?

      catch(:found) do
        extend_chain([stones.first], stones.drop(1))
        nil
      end
    end

    private

    def extend_chain(chain, pool)
      open_end = chain.last.last
      throw :found, chain if pool.empty? && chain.dig(0, 0) == open_end

      pool.each_with_index do |stone, index|
        next unless stone.include?(open_end)

        rest = pool.dup.tap { |copy| copy.delete_at(index) }
        oriented = stone.first == open_end ? stone : stone.reverse
        extend_chain([*chain, oriented], rest)
      end
    end
  end
end

if (chain = Dominoes.chain(stones))
  chain.map { |left, right| "[#{left}|#{right}]" }.join
else
  'no chain'
end

## grade_school("enrolments" jsonb, "grade" int) RETURNS jsonb
## [[{"name": "Chelsea", "grade": 3}, {"name": "Anna", "grade": 1}, {"name": "Barb", "grade": 3}, {"name": "Anna", "grade": 2}], 3]
## [[], 1]
## [[{"name": "Zoe", "grade": 2}], 5]
class School
	def initialize
		@grades = Hash.new { |h, k| h[k] = [] }
	end

	def add(name, grade)
		return false if roster.include? name
		@grades[grade].push(name).sort!
		true
	end

	def students(grade)
		@grades.fetch(grade, []).dup
	end

	def roster
		@grades.sort.map(&:last).flatten
	end

	def students_by_grade
		@grades.keys.sort.collect do |g|
			{ :grade => g, :students => students(g) }
		end
	end
end

school = School.new
added = enrolments.map { |e| school.add(*e.values_at("name", "grade")) }

{
	:added => added,
	:in_grade => school.students(grade),
	:all => school.students_by_grade
}

## list_ops("xs" int[], "ys" int[]) RETURNS jsonb
## [[1, 2, 3, 4], [5, 6]]
## [[], []]
## [[-3], [7, 7]]
module ListOps
  def self.foldl(list, acc)
    index = 0
    while index < list.size
      acc = yield acc, list[index]
      index += 1
    end
    acc
  end

  def self.length(list)
    foldl(list, 0) { |n, _| n + 1 }
  end

  def self.reverser(list)
    foldl(list, []) { |acc, item| [item, *acc] }
  end

  def self.concatter(*lists)
    foldl(lists, []) { |acc, list| foldl(list, acc, &:push) }
  end

  def self.mapper(list, &fn)
    foldl(list, []) { |acc, item| acc << fn[item] }
  end

  def self.filterer(list)
    foldl(list, []) { |acc, item| yield(item) ? acc << item : acc }
  end
end

add = ->(a, b) { a + b }.curry
square = ->(n) { n * n }
all = ListOps.concatter(xs, ys)

{
  length: ListOps.length(all),
  reversed: ListOps.reverser(all),
  mapped: ListOps.mapper(all, &(add[1] >> square)),
  odd: ListOps.filterer(all, &:odd?),
  product: ListOps.foldl(all, 1, &:*)
}

## matrix_saddle("text" text) RETURNS jsonb
## ["9 8 7\n5 3 2\n6 6 7"]
## ["4 5 4\n3 5 5\n1 5 4"]
## ["1 2 3\n3 1 2\n2 3 1"]
## ["7"]
class Grid
  def initialize(text)
    @text = text
  end

  def rows
    @rows ||= @text.each_line.map { |line| line.split.map(&:to_i) }
  end

  def columns
    @columns ||= rows.transpose
  end

  def saddle_points
    coordinates.select { |r, c| saddle?(r, c) }
               .map { |r, c| { 'row' => r + 1, 'column' => c + 1 } }
  end

  private

  def coordinates
    rows.each_index.to_a.product(columns.each_index.to_a)
  end

  def saddle?(r, c)
    rows[r].max == columns[c].min
  end
end

grid = Grid.new(text)
{ rows: grid.rows, columns: grid.columns, saddles: grid.saddle_points }

## nth_prime_lazy("n" int) RETURNS bigint[]
## [1]
## [6]
## [200]
## [0]
class Primes
  include Enumerable

  def self.nth(n)
    raise ArgumentError, 'there is no zeroth prime' if n < 1

    new.take(n).last
  end

  def each
    found = []
    candidate = 2
    loop do
      limit = Integer.sqrt(candidate)
      if found.take_while { |prime| prime <= limit }.none? { |prime| (candidate % prime).zero? }
        found << candidate
        yield candidate
      end
      candidate += candidate == 2 ? 1 : 2
    end
  end
end

begin
  nth = Primes.nth(n)
  palindromes = Primes.new.lazy.select { |p| p > nth }.select { |p| p.digits == p.digits.reverse }.first(2)
  [nth, *palindromes]
rescue ArgumentError
  []
end

## phone_number("numbers" text[]) RETURNS text[]
## [["(223) 555-0190", "+1 223.555.0190", "223 555 0111 x42"]]
## [["123", "22235550190", "(023) 555-0190"]]
## [["1-800-FLOWERS"]]
class PhoneNumber
  KEYPAD = '22233344455566677778889999'.freeze
  CHECKS = {
    'must have ten digits' => ->(d) { d.length == 10 },
    'area code cannot start with 0 or 1' => ->(d) { d[0] > '1' },
    'exchange cannot start with 0 or 1' => ->(d) { d[3] > '1' }
  }.freeze

  attr_reader :digits, :extension

  def initialize(raw)
    main, @extension = raw.split(/\s+x/, 2)
    @digits = main.upcase.tr('A-Z', KEYPAD).gsub(/\D/, '').sub(/\A1(?=\d{10}\z)/, '')
  end

  def error
    CHECKS.each { |message, check| return message unless check.(digits) }
    nil
  end

  def to_s(style = :national)
    area, exchange, line = digits.unpack('a3a3a4')
    base = case style
           when :national then "(#{area}) #{exchange}-#{line}"
           when :e164 then "+1#{digits}"
           end
    extension ? "#{base} ext. #{extension}" : base
  end
end

numbers
  .map { |raw| PhoneNumber.new(raw) }
  .uniq { |phone| [phone.digits, phone.extension] }
  .map { |phone| phone.error || "#{phone} / #{phone.to_s(:e164)}" }

## protein_translation("dna" text) RETURNS text[]
## ["TACAAAAGAATTACC"]
## ["ACCACA"]
## [""]
## ["TACGGG"]
## ["TAXC"]
class InvalidCodonError < StandardError; end

class Complement
  def self.of_dna(strand)
    raise ArgumentError, "not DNA" if strand =~ /[^ACGT]/
    strand.tr("GCTA", "CGAU")
  end
end

class Translation
  CODONS = {
    %w[AUG] => "Methionine",
    %w[UUU UUC] => "Phenylalanine",
    %w[UUA UUG] => "Leucine",
    %w[UCU UCC UCA UCG] => "Serine",
    %w[UAU UAC] => "Tyrosine",
    %w[UGU UGC] => "Cysteine",
    %w[UGG] => "Tryptophan",
    %w[UAA UAG UGA] => "STOP"
  }

  def self.of_codon(codon)
    CODONS.each { |codons, protein| return protein if codons.member?(codon) }
    raise InvalidCodonError, "unknown codon #{codon}"
  end

  def self.of_rna(strand)
    strand.chars.each_slice(3).lazy
          .map { |bases| of_codon(bases.join) }
          .take_while { |protein| protein != "STOP" }
          .to_a
  end
end

begin
  Translation.of_rna(Complement.of_dna(dna))
rescue InvalidCodonError, ArgumentError => ex
  [ex.class.to_s, ex.message]
end

## rational_numbers("a" int[], "b" int[]) RETURNS text[]
## [[1, 2], [2, 3]]
## [[3, -4], [6, 8]]
## [[5, 1], [0, 7]]
class Fraction
  include Comparable
  attr_reader :num, :den

  def initialize(num, den = 1)
    raise ZeroDivisionError, 'denominator is zero' if den == 0
    divisor = num.gcd(den) * (den <=> 0)
    @num = num / divisor
    @den = den / divisor
  end

  def +(other)
    Fraction.new(num * other.den + other.num * den, den * other.den)
  end

  def -@
    Fraction.new(-num, den)
  end

  def -(other)
    self + -other
  end

  def *(other)
    Fraction.new(num * other.num, den * other.den)
  end

  def /(other)
    self * Fraction.new(other.den, other.num)
  end

  def <=>(other)
    num * other.den <=> other.num * den
  end

  def coerce(integer)
    [Fraction.new(integer), self]
  end

  def to_s
    den == 1 ? "#{num}" : "#{num}/#{den}"
  end
end

x, y = [a, b].map { |pair| Fraction.new(*pair) }
results = %i[+ - * / <].map do |op|
  "#{x} #{op} #{y} = #{x.send(op, y)}"
rescue ZeroDivisionError => e
  "#{x} #{op} #{y}: #{e.message}"
end
results << "doubled: #{2 * x}"

## run_length("text" text) RETURNS text[]
## ["AABBBCCCC"]
## ["  hsqq qww  "]
## [""]
## ["WWWWWWWWWWWWBWW"]
class RunLengthEncoding
  class << self
    # First iteration, kept so I can compare the two
    def encode_with_regex(input)
      input.gsub(/(.)\1+/) { "#{$&.length}#{$1}" }
    end

    def encode(input)
      input.chars
           .chunk_while { |a, b| a == b }
           .map { |run| label(run) }
           .join
    end

    def decode(input)
      input.gsub(/(\d+)(\D)/) do
        Regexp.last_match(2) * Regexp.last_match(1).to_i
      end
    end

    private

    def label(run)
      run.one? ? run.first : "#{run.size}#{run.first}"
    end
  end
end

encoded = RunLengthEncoding.encode(text)
agree = encoded == RunLengthEncoding.encode_with_regex(text)
[encoded, RunLengthEncoding.decode(encoded), agree.to_s]

## scrabble_score("words" text[], "bonus" text) RETURNS text[]
## [["cabbage", "quirky", " \t", "OxyphenButazone"], "none"]
## [["zoo", "street"], "double"]
## [[], "triple"]
## [["f"], "triple"]
class Scrabble
  LEGACY = {
    1 => %w[A E I O U L N R S T],
    2 => %w[D G],
    3 => %w[B C M P],
    4 => %w[F H V W Y],
    5 => %w[K],
    8 => %w[J X],
    10 => %w[Q Z]
  }.freeze

  TILES = LEGACY.each_with_object(Hash.new(0)) do |(points, letters), tiles|
    letters.each { |letter| tiles[letter.to_sym] = points }
  end.freeze

  MULTIPLIERS = { 'double' => 2, 'triple' => 3 }.tap { |h| h.default = 1 }.freeze

  def self.score(word, **options)
    new(word, **options).score
  end

  def initialize(word, bonus: nil)
    @letters = String(word).upcase.scan(/\p{Alpha}/)
    @multiplier = MULTIPLIERS[bonus]
  end

  def score
    @letters.map(&:to_sym).sum(&TILES) * @multiplier
  end
end

words.map { |word| [word.strip, Scrabble.score(word, bonus: bonus)] }
     .sort_by { |word, score| [-score, word] }
     .map { |pair| pair.join(':') }

## simple_linked_list("items" int[], "pops" int) RETURNS bigint[]
## [[1, 2, 3, 4, 5], 2]
## [[], 1]
## [[9], 0]
## [[7, 8], 5]
class Element
  attr_reader :datum
  attr_accessor :next

  def initialize(datum)
    @datum = datum
    @next = nil
  end
end

class SimpleLinkedList
  def initialize(values = [])
    @head = nil
    values.each { |v| push(Element.new(v)) }
  end

  def push(element)
    element.next = @head
    @head = element
    self
  end

  def pop
    return nil if @head.nil?
    element = @head
    @head = element.next
    element.next = nil
    element
  end

  def reverse!
    previous = nil
    current = @head
    while current
      following = current.next
      current.next = previous
      previous = current
      current = following
    end
    @head = previous
    self
  end

  def to_a
    result = []
    node = @head
    until node.nil?
      result << node.datum
      node = node.next
    end
    result
  end
end

list = SimpleLinkedList.new(items)
pops.times { list.pop }
list.push(Element.new(0)).reverse!.to_a

## tournament_table("input" text) RETURNS text
## ["Alaskans;Badgers;win\nDonkeys;Californians;draw\nDonkeys;Alaskans;win\nCalifornians;Badgers;loss\n"]
## ["\n"]
## ["Owls;Foxes;draw\nFoxes;Owls;draw"]
class Tournament
  ROW = "%-30s | %2s | %2s | %2s | %2s | %2s\n".freeze

  Team = Struct.new(:name, :wins, :draws, :losses) do
    def played
      wins + draws + losses
    end

    def points
      wins * 3 + draws
    end

    def to_row
      [name, played, wins, draws, losses, points]
    end
  end

  class << self
    def tally(input)
      teams = Hash.new { |hash, name| hash[name] = Team.new(name, 0, 0, 0) }

      input.each_line(chomp: true) do |line|
        next if line.empty?

        home, away, outcome = line.split(';')
        record(teams[home], teams[away], outcome)
      end

      render(teams.values.sort_by { |team| [-team.points, team.name] })
    end

    private

    def record(home, away, outcome)
      case outcome
      when 'win'
        home.wins += 1
        away.losses += 1
      when 'loss' then record(away, home, 'win')
      when 'draw' then [home, away].each { |team| team.draws += 1 }
      end
    end

    def render(teams)
      rows = [%w[Team MP W D L P], *teams.map(&:to_row)]
      rows.map { |row| format(ROW, *row) }.join
    end
  end
end

Tournament.tally(input)

## two_bucket("one" int, "two" int, "goal" int, "start" text) RETURNS jsonb
## [3, 5, 1, "one"]
## [3, 5, 1, "two"]
## [7, 11, 2, "one"]
## [6, 15, 5, "one"]
require 'set'

class TwoBucket
  Result = Struct.new(:moves, :goal_bucket, :other_bucket, keyword_init: true)

  def initialize(size_one, size_two, goal, start)
    @max_a, @max_b, @goal = size_one, size_two, goal
    @first, @forbidden = [size_one, 0], [0, size_two]
    @first, @forbidden = @forbidden, @first if start == 'two'
  end

  def solve
    seen = Set[@first, @forbidden]
    queue = [[@first, 1]]

    while (entry = queue.shift)
      (a, b), moves = entry
      return Result.new(moves: moves, goal_bucket: 'one', other_bucket: b) if a == @goal
      return Result.new(moves: moves, goal_bucket: 'two', other_bucket: a) if b == @goal

      successors(a, b).each do |state|
        queue << [state, moves + 1] if seen.add?(state)
      end
    end
  end

  private

  def successors(a, b)
    to_b = [a, @max_b - b].min
    to_a = [b, @max_a - a].min
    [[@max_a, b], [a, @max_b], [0, b], [a, 0], [a - to_b, b + to_b], [a + to_a, b - to_a]]
  end
end

TwoBucket.new(one, two, goal, start).solve&.to_h || { impossible: true }

## wordy_problem("question" text) RETURNS text
## ["What is 5 plus 13?"]
## ["What is -3 plus 7 multiplied by -2?"]
## ["What is 52 cubed?"]
## ["Who is the President?"]
## ["What is 33 divided by -4?"]
require 'strscan'

class WordProblem
  OPERATIONS = {
    'plus' => ->(a, b) { a + b },
    'minus' => ->(a, b) { a - b },
    'multiplied by' => ->(a, b) { a * b },
    'divided by' => ->(a, b) { a / b }
  }.freeze
  OPERATOR = Regexp.union(OPERATIONS.keys)

  def initialize(question)
    @scanner = StringScanner.new(question)
  end

  def answer
    expect(/What is/)
    total = number
    until @scanner.check(/\?\z/)
      operation = OPERATIONS[expect(OPERATOR)]
      total = operation.(total, number)
    end
    total
  end

  private

  def number
    Integer(expect(/-?\d+/))
  end

  def expect(pattern)
    @scanner.skip(/\s+/)
    @scanner.scan(pattern) || raise(ArgumentError, "I don't understand '#{@scanner.rest}'")
  end
end

begin
  WordProblem.new(question).answer.to_s
rescue ArgumentError => e
  e.message
end

## glob_match("pattern" text, "subject" text) RETURNS boolean
## ["*.r?", "main.rb"]
## ["[a-c]at*", "battle"]
## ["[!a-c]at", "cat"]
## ["a*b*c", "axxbyy"]
## ["", ""]
class Glob
  STAR = Object.new.freeze
  ANY = ->(_char) { true }

  def initialize(pattern)
    @parts = pattern.scan(/\[.+?\]|./).map { |token| compile(token) }
  end

  def =~(text)
    @memo = {}
    match_from(text, 0, 0)
  end

  private

  def compile(token)
    return STAR if token == '*'
    return ANY if token == '?'
    return token if token.size == 1

    body = token[1...-1]
    negated = !body.delete_prefix!('!').nil?
    ranges = body.scan(/(.)(?:-(.))?/).map { |low, high| low..(high || low) }
    ->(char) { negated ^ ranges.any? { |r| r.cover?(char) } }
  end

  def match_from(text, i, j)
    @memo.fetch([i, j]) do |key|
      part = @parts[i]
      more = j < text.size
      @memo[key] =
        if part.nil?
          !more
        elsif part.equal?(STAR)
          match_from(text, i + 1, j) || (more && match_from(text, i, j + 1))
        else
          more && part === text[j] && match_from(text, i + 1, j + 1)
        end
    end
  end
end

Glob.new(pattern) =~ subject

## knapsack("items" jsonb, "capacity" int) RETURNS jsonb
## [[{"name": "map", "weight": 1, "value": 15}, {"name": "tent", "weight": 7, "value": 40}, {"name": "stove", "weight": 4, "value": 28}, {"name": "rope", "weight": 5, "value": 30}], 10]
## [[], 5]
## [[{"name": "anvil", "weight": 50, "value": 1}], 10]
Item = Struct.new(:name, :weight, :value, keyword_init: true) do
  def density
    Rational(value, weight)
  end
end

class Knapsack
  def initialize(capacity)
    @capacity = capacity
  end

  # 0/1 version, bottom up
  def exact(items)
    best = Array.new(@capacity + 1) { [0, []] }
    items.each do |item|
      @capacity.downto(item.weight) do |w|
        value, picked = best[w - item.weight]
        best[w] = [value + item.value, picked + [item]] if value + item.value > best[w][0]
      end
    end
    best[@capacity]
  end

  # you may take part of an item
  def fractional(items)
    room = @capacity
    items.sort { |a, b| b.density <=> a.density }.sum(0r) do |item|
      taken = [room, item.weight].min
      room -= taken
      item.density * taken
    end
  end
end

list = items.map { |h| Item.new(name: h['name'], weight: h['weight'], value: h['value']) }
sack = Knapsack.new(capacity)
value, picked = sack.exact(list)
{ :value => value, :picked => picked.map(&:to_h), :upper_bound => sack.fractional(list).to_s }

## unit_convert("request" text) RETURNS text
## ["5 km to mi"]
## ["98.6 F to C"]
## ["2.5 lb to g"]
## ["3 kg to m"]
## ["a lot"]
module Units
  class Error < StandardError; end
  class Incompatible < Error; end

  class Unit
    REGISTRY = {}

    attr_reader :symbol, :dimension

    def self.define(symbol, *args, **opts)
      REGISTRY[symbol] = new(symbol, *args, **opts)
    end

    def self.find(symbol)
      REGISTRY[symbol.to_sym] || raise(Error, "unknown unit #{symbol}")
    end

    def initialize(symbol, dimension, factor = 1, offset: 0)
      @symbol, @dimension, @factor, @offset = symbol, dimension, factor.to_r, offset.to_r
    end

    def to_base(x)   (x + @offset) * @factor end
    def from_base(x) x / @factor - @offset   end

    define :m,  :length
    define :km, :length, 1000
    define :mi, :length, '1609.344'
    define :g,  :mass
    define :kg, :mass, 1000
    define :lb, :mass, '453.59237'
    define :C,  :temperature
    define :F,  :temperature, Rational(5, 9), offset: -32
  end

  def self.convert(amount, from, to)
    from, to = Unit.find(from), Unit.find(to)
    raise Incompatible, "#{from.dimension} is not #{to.dimension}" unless from.dimension == to.dimension

    to.from_base(from.to_base(amount))
  end
end

if (m = request.match(/\A(-?[\d.]+) (\w+) to (\w+)\z/))
  begin
    "#{Units.convert(m[1].to_r, m[2], m[3]).to_f.round(3)} #{m[3]}"
  rescue Units::Error => e
    "#{e.class.name}: #{e.message}"
  end
else
  'usage: AMOUNT UNIT to UNIT'
end

## allergy_flags("mask" int, "grant" text[], "revoke" text[]) RETURNS jsonb
## [5, ["write"], ["read"]]
## [0, [], []]
## [255, [], ["admin", "share"]]
## [1, ["fly"], []]
class Permissions
  include Enumerable

  NAMES = %i[read write delete share admin].freeze
  BITS = NAMES.each_with_index.to_h { |name, i| [name, 2**i] }.freeze
  ALL = BITS.values.reduce(0, :|)

  def self.of(names)
    new(names.sum { |name| BITS.fetch(name.to_sym, 0) })
  end

  def initialize(bits)
    @bits = bits & ALL
  end

  def to_i
    @bits
  end

  def each
    return to_enum unless block_given?

    NAMES.each_with_index { |name, i| yield name if @bits[i] == 1 }
  end

  def +(other)
    self.class.new(to_i | other.to_i)
  end

  def -(other)
    self.class.new(to_i & ~other.to_i)
  end

  def editor?
    to_i.allbits?(BITS[:read] | BITS[:write])
  end
end

perms = Permissions.new(mask)
perms += Permissions.of(grant)
perms -= Permissions.of(revoke)
{ list: perms.map(&:to_s), binary: format('%05b', perms.to_i), editor: perms.editor?, admin: perms.include?(:admin), none: perms.none? }

## yacht_dice("dice" int[]) RETURNS jsonb
## [[5, 5, 5, 5, 5]]
## [[2, 2, 4, 4, 4]]
## [[3, 5, 4, 1, 2]]
## [[6, 6, 4, 6, 6]]
class Yacht
  NUMBERS = %w[ones twos threes fours fives sixes].freeze
  SPECIALS = ['full house', 'four of a kind', 'little straight', 'big straight', 'choice', 'yacht'].freeze

  def initialize(dice, category)
    @dice = dice.sort
    @category = category
  end

  def score
    if (index = NUMBERS.index(category))
      dice.count(index + 1) * (index + 1)
    else
      send(category.gsub(' ', '_')) || 0
    end
  end

  private

  attr_reader :dice, :category

  def full_house
    dice.sum if dice.tally.values.sort == [2, 3]
  end

  def four_of_a_kind
    dice.find { |die| dice.count(die) >= 4 }&.*(4)
  end

  def little_straight
    30 if dice == [*1..5]
  end

  def big_straight
    30 if dice == [*2..6]
  end

  def choice
    dice.sum
  end

  def yacht
    50 if dice.uniq.length == 1
  end
end

card = (Yacht::NUMBERS + Yacht::SPECIALS).to_h { |c| [c, Yacht.new(dice, c).score] }
card.select { |_, points| points.positive? }.merge('best' => card.key(card.values.max))

## vector_hull("points" jsonb) RETURNS float8
## [[[0, 0], [4, 0], [4, 3], [2, 1], [0, 3]]]
## [[[0, 0], [1, 1]]]
## [[[0.5, 0], [2, 5], [-3, 1], [0, 1], [0.5, 0]]]
## [[]]
module Geometry
  class Point < Struct.new(:x, :y)
    def -(other)
      Point.new(x - other.x, y - other.y)
    end

    def cross(other)
      x * other.y - y * other.x
    end

    def norm
      Math.hypot(x, y)
    end
  end

  # Andrew's monotone chain, O(n log n)
  class Hull
    def initialize(points)
      @points = points.uniq.sort_by(&:to_a)
    end

    def vertices
      @vertices ||= half(@points) + half(@points.reverse)
    end

    def perimeter
      vertices.zip(vertices.rotate).sum(0.0) { |a, b| (b - a).norm }
    end

    private

    def half(sorted)
      chain = []
      sorted.each do |pt|
        chain.pop while chain.size > 1 && (chain[-1] - chain[-2]).cross(pt - chain[-2]) <= 0
        chain << pt
      end
      chain[0..-2]
    end
  end
end

Geometry::Hull.new(points.map { |x, y| Geometry::Point.new(x, y) }).perimeter.round(6)

## bracket_linter("snippets" text[]) RETURNS text[]
## [["{[()]}", "([)]", "((a + b) * [c"]]
## [["", ")"]]
## [["<{}>[]"]]
require 'forwardable'

class Stack
  extend Forwardable
  def_delegators :@items, :push, :pop, :empty?, :size
  def_delegator :@items, :last, :peek

  def initialize
    @items = []
  end

  def drain
    drained = []
    drained << pop until empty?
    drained
  end
end

class BracketLinter
  PAIRS = Hash[*'()[]{}<>'.chars].freeze

  def self.check(text)
    stack = Stack.new
    deepest = 0

    text.each_char.with_index do |char, column|
      if PAIRS.key?(char)
        stack.push(PAIRS[char])
        deepest = stack.size if stack.size > deepest
      elsif PAIRS.value?(char)
        return "col #{column}: wanted #{stack.peek || 'nothing'}, found #{char}" if stack.peek != char

        stack.pop
      end
    end

    stack.empty? ? "ok (depth #{deepest})" : "incomplete, add #{stack.drain.join}"
  end
end

snippets.map { |s| BracketLinter.check(s) }

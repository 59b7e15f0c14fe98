## small_libraries(n int) RETURNS text
## [1]
require "set"
require "singleton"
require "forwardable"
require "ostruct"
require "delegate"
require "strscan"
class Registry
  include Singleton
  extend Forwardable
  def_delegators :@items, :<<, :size
  def initialize = @items = []
end
User = Struct.new(:first, :age)
class Shown < SimpleDelegator
  def name = "#{first}!"
  def age = super + 1
end
Registry.instance << n
open = OpenStruct.new(name: "a", age: n)
open.age += 1
open.tags = [1]
shown = Shown.new(User.new("a", n))
shown.first = "b"
scanner = StringScanner.new("12 + é")
tokens = []
tokens << (scanner.scan(/\d+/) || scanner.skip(/ /) || scanner.getch) until scanner.eos?
[Registry.instance.size, open, open.missing, open.respond_to?(:tags), shown.name, shown.age, shown,
 tokens].inspect

## primes(n int) RETURNS text
## [1]
## [360]
## [-49]
require "prime"
primes = Prime.each
[n.prime?, n.prime_division, Prime.first(5), Prime.each(20).to_a, Prime.take_while { _1 < 9 },
 Prime.lazy.select { _1 % 4 == 1 }.first(2), primes.next, primes.next, primes.first(2),
 Prime.each(7).with_index(1).to_a, Integer.from_prime_division(n.prime_division), Prime.instance.prime?(97)].inspect

## topological_order(graph jsonb) RETURNS text
## [{"a": ["b", "c"], "b": ["c"], "c": [], "d": ["a"]}]
## [{"a": ["b"], "b": ["c", "d"], "c": ["b"], "d": ["d"]}]
require "tsort"
class Graph
  include TSort
  def initialize(edges) = @edges = edges
  def tsort_each_node(&) = @edges.each_key(&)
  def tsort_each_child(node, &) = @edges[node].each(&)
end
g = Graph.new(graph)
[g.strongly_connected_components, (g.tsort rescue $!.message)].inspect

## csv_rows(text text) RETURNS text
## [""]
## ["a,b\n\n,\n\"x\"\"y\",\"\",\"l\n2\"\nlast"]
## ["a,b\r\nc,\"d\r\ne\"\r\n"]
## ["a\rb\r"]
## ["a\nb\"c\n"]
## ["a\n\"b\"c\n"]
## ["a\n\"b\n"]
## ["a\nb\rc\n"]
require "csv"
begin
  rows = CSV.parse(text)
  [rows, CSV.parse_line(text), CSV.parse(text, skip_blanks: true, col_sep: ";").size,
   CSV.generate { |out| rows.each { out << _1 } }, [1, nil, "", :a].to_csv(col_sep: ";")].inspect
rescue CSV::MalformedCSVError => e
  e.message
end

## csv_tables(text text) RETURNS text
## ["Item Name,Qty\npen,2\nink,0.5,extra\ncap\n"]
## ["a,b\n"]
## ["a,b\n1,2\n\n3,4\n"]
## [""]
require "csv"
plain = CSV.parse(text, headers: true)
typed = CSV.parse(text, headers: true, header_converters: :symbol, converters: :numeric)
written = CSV.generate(headers: %w[a b], write_headers: true, force_quotes: true) { |out| out << { "b" => 1 } }
[plain.headers, plain.map(&:to_h), plain["Qty"], plain[0], plain.size, plain.to_s, typed.map { _1[:qty] },
 typed.first&.fetch(:other, 0), typed.headers, written].inspect

## observers(n int) RETURNS text
## [2]
require "observer"
class Ticker
  include Observable
  def tick(n)
    changed if n.even?
    notify_observers(n)
  end
end
class Log
  attr_reader :seen
  def initialize = @seen = []
  def update(n) = @seen << n
  def twice(n) = @seen << n * 2
end
ticker, plain, other = Ticker.new, Log.new, Log.new
ticker.add_observer(plain)
ticker.add_observer(other, :twice)
(n + 1).times { ticker.tick(_1) }
ticker.delete_observer(plain)
ticker.tick(8)
[plain.seen, other.seen, ticker.count_observers, ticker.changed?].inspect

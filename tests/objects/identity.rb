## cycles(n int) RETURNS text
## [3]
Node = Struct.new(:value, :next)
nodes = Array.new(n) { Node.new(_1) }
nodes.zip(nodes.rotate) { |a, b| a.next = b }
nodes.last.next.value = 7
at = nodes.first
seen = Array.new(5) { at.value.tap { at = at.next } }
[seen, nodes[0].equal?(nodes[-1].next), nodes[0].dup.equal?(nodes[0])].inspect

## shared_collections(n int, s text) RETURNS text
## [1, "a"]
rows = Array.new(2, [])
rows[0] << n
list = []
by_default = Hash.new(list)
list << s
s << "!"
pairs = [[1], [2]].product([1, 2])
pairs[0][0] << n
[rows, by_default[:any], by_default, pairs, list[0].equal?(s), list.dup.equal?(list)].inspect

## shared_json(n int) RETURNS text
## [1]
doc = JSON.parse('{"a": {"l": [1]}, "s": [[1]]}')
twice = doc["s"] * 2
twice[0] << n
alias_of = doc["a"]
doc["b"] = alias_of
alias_of["l"] << n
[twice, doc["b"], doc["s"]].inspect

## freezing(xs int[]) RETURNS text
## [[]]
## [[1]]
class Box
  attr_accessor :items
  def initialize(items) = @items = items
end
box = Box.new(xs)
copy = box.dup
box.freeze.items.freeze
tries = [-> { box.items = [] }, -> { xs << 1 }, -> { xs.map! { 0 } }, -> { copy.items = [2] }]
[tries.map { |try| try.call rescue $!.class }, box.frozen?, box.clone.frozen?, copy.frozen?,
 xs.frozen?, xs.dup.frozen?].inspect

## frozen_literals(s text) RETURNS text
## ["a"]
# frozen_string_literal: true
[("x" << s rescue $!.class), +"x" << s, "#{s}" << s].inspect

## unlike_classes(n int) RETURNS text
## [0]
## [5]
at = false
[3, 5].each_with_index { |x, i| at = i if x == n }
either = n.zero? ? [n] : n
mixed = ["a", :a, Date.new(2024, 1, 2), 1, 1.0, nil]
[at, either, mixed.map(&:class), mixed.uniq.size, mixed.tally.keys[0, 2], [n, Float::INFINITY].min,
 (n > 0 ? 7 : 7.0) / 2, [:a, nil][n].respond_to?(:size)].inspect

## numbers_in_json(doc jsonb) RETURNS text
## [[3, 0.5]]
class Share
  def self.of(number) = Rational(1, 2) * number + 0r
end
[doc.map { Share.of(_1) }, Math.hypot(*doc).round(3), doc.each_with_object(Hash.new(0)) { |x, h| h[x] += 1 }].inspect

## rationals(s text, x float8) RETURNS text
## ["1/3", 0.75]
## ["-1.25e1/4x", 3.0]
## ["x", -0.1]
[s.to_r, x.to_r, (Rational(s) rescue $!.class), Rational(Rational(1, 2), 3), s.unpack("a2A2a*")].inspect

## big_integers(n int, iban text) RETURNS text
## [25, "3214282912345698765432161182"]
product = (1..n).reduce(1, :*)
[product, product.digits.sum, 2**(n * 4) - 1, 123456789012345678901234567890 % n, iban.to_i % 97,
 (2**70 >> n)[45], (2**70).to_s(16), Integer.sqrt(10**40), -(2**65) / 7].inspect

## big_integers_on_request(n bigint) RETURNS text
## [9000000000000000000]
# integers: big
(n + n).to_s

## once_refused(doc jsonb, s text) RETURNS text
## [{"b": [0]}, "ab"]
doc["a"] = doc["b"]
doc["b"] << 1
[doc["a"], s.scan(s.empty? ? /(a)/ : /b/)].inspect

## printing_what_contains_itself(n int) RETURNS text
## [1]
Pair = Struct.new(:left, :right)
list = [n]
list << list
table = { n => 0 }
table[:self] = [table]
pair = Pair.new(nil, n)
outer = [pair]
pair.left = outer
twice = [n]
[list, table.to_s, pair, outer, [twice, twice], Pair.new(list, list)].map(&:inspect).join(" ")

## printing_objects_in_a_circle(n int) RETURNS text
## [1]
class Node
  attr_accessor :other
  def initialize(n) = @n = n
end
a, b = Node.new(n), Node.new(2)
a.other = b
b.other = a
a.inspect.gsub(/0x\h+/, "")

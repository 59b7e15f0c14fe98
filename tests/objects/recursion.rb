## plain_and_mutual(n int) RETURNS text
## [0]
## [9]
def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
def even?(n) = n.zero? || odd?(n - 1)
def odd?(n) = !n.zero? && even?(n - 1)
factorial = ->(k) { k < 2 ? 1 : k * factorial.(k - 1) }
memo = Hash.new { |h, k| h[k] = k < 2 ? k : h[k - 1] + h[k - 2] }
[fib(n), even?(n), factorial.(n * 3), memo[n * 5]].inspect

## through_blocks(xs int[]) RETURNS text
## [[3, 1, 2]]
## [[]]
def orders(list) = list.empty? ? [[]] : list.flat_map { |x| orders(list - [x]).map { [x, *_1] } }
def walk(item, depth = 0, &block)
  item.is_a?(Array) ? item.each { walk(_1, depth + 1, &block) } : yield(item, depth)
end
def first_even(tree)
  walk(tree) { |x, depth| return [x, depth] if x.even? }
  nil
end
[orders(xs), first_even([1, [xs, [4]]])].inspect

## through_rescue_and_ensure(n int) RETURNS text
## [0]
## [4]
def descend(n, log)
  raise ArgumentError, "bottom" if n.zero?
  descend(n - 1, log) + 1
rescue ArgumentError
  raise if n < 2
  log << "rescued #{n}"
  100
ensure
  log << n
end
log = []
[(descend(n, log) rescue $!.message), log].inspect

## runaway(n int) RETURNS text
## [1]
def forever(n) = forever(n + 1) + 1
def depth(n) = n.zero? ? 0 : depth(n - 1) + 1
begin
  forever(n)
rescue SystemStackError => e
  [e.class, depth(5000)].inspect
end

## a_tree(xs int[]) RETURNS text
## [[5, 2, 8, 1, 9, 3]]
class Tree
  include Enumerable
  attr_reader :value, :left, :right
  def initialize(value) = @value = value
  def insert(x)
    if x < value then left ? left.insert(x) : @left = Tree.new(x)
    else right ? right.insert(x) : @right = Tree.new(x)
    end
    self
  end
  def each(&block)
    left&.each(&block)
    yield value
    right&.each(&block)
  end
  def height = 1 + [left, right].compact.map(&:height).max.to_i
end
tree = xs.drop(1).reduce(Tree.new(xs.first), :insert)
[tree.to_a, tree.height, tree.find(&:even?)].inspect

## json_of_any_depth(doc jsonb) RETURNS jsonb
## [{"a": [1, {"b": 2.5}], "c": "x", "d": null}]
def scaled(value)
  case value
  when Hash then value.transform_values { scaled(_1) }
  when Array then value.map { scaled(_1) }
  when Numeric then value * 2
  else value
  end
end
scaled(doc)

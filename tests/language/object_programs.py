"""Random programs with classes, recursion, shared objects and values of mixed classes."""

import random
import re

SIGNATURE = "(a int, s text, xs int[]) RETURNS text"
PARAMETERS = {"a": "int", "s": "str", "xs": "list"}
FIELDS = {"@n": "int", "@label": "str", "@items": "list", "@extra": "any"}
ARGUMENTS = {"int": [0, 1, 2, -3, 7], "str": ["", "a", "Zé"], "list": [[], [1], [2, 0, -5]]}

LEAVES = {
    "int": ["0", "1", "2", "-1", "5"],
    "str": ['"a"', '"é"', '"b c"'],
    "bool": ["(2 > 1)", "(1 > 2)"],
    "list": ["[]", "[1]", "[3, 1, 2]"],
    "any": ["nil", "1", "2.5", '"a"', ":a", "[1]", "false", "{ k: 1 }"],
    "bag": ["[]", '[1, "a"]', "[:a, nil]"],
    "hash": ["{}", "{ a: 1 }", '{ "a" => [1], 1 => :b }'],
    "grid": ["[[1], [2]]", "Array.new(2, [])", "Array.new(2) { [0] }"],
    "node": ["Node.new(1)", "Leaf.new(2)"],
    "pair": ["Pair.new(1, 2)", 'Pair.new("a", [])'],
}
FORMS = {
    "int": [
        "(<int> + <int>)", "(<int> - <int>)", "(<int> % 3)", "(6 / <int>)", "<list>.size",
        "<list>.sum", "<bag>.size", "<hash>.size", "<str>.size", "<node>.n", "<node>.step(<int>)",
        "(<node> <=> <node>)", "<node>.sum", "<grid>.sum(&:size)", "<bag>.count(<any>)",
        "deep(<int> % 3, <list>)", "<bag>.grep(Integer).sum", "Node.made", "(<list>.first || 0)",
        "<node>.public_send(<bool> ? :n : :count)",
    ],
    "str": [
        "(<str> + <str>)", '"#{<any>}"', "<any>.inspect.dup", "<str>.upcase", "<str>.dup",
        "<node>.label", "<node>.to_s", "<any>.class.name.dup", "<list>.join",
        '(case <any> when Integer then "i" when String, Symbol then "s" else "o" end)',
        '(case <any>\nin [_, *] then "a"; in { left: Integer } then "p"; else "o" end)',
    ],
    "bool": [
        "(<int> < <int>)", "(<any> == <any>)", "<list>.equal?(<list>)", "<node>.equal?(<node>)",
        "<str>.equal?(<str>)", "(<node> == <node>)", "(<node> < <node>)", "<any>.nil?",
        "<any>.is_a?(Array)", "<node>.is_a?(Leaf)", "<bag>.include?(<any>)", "<list>.frozen?",
        "<hash>.key?(<key>)", "(!<any>)", "(<pair> == <pair>)", "<node>.frozen?",
        "<any>.respond_to?(:size)",
    ],
    "list": [
        "[<int>, <int>]", "<list>.dup", "(<list> + <list>)", "<list>.map { |e| e + <int> }",
        "<node>.items", "<node>.to_a", "(<grid>.first || [])", "<list>.sort", "<grid>.flatten",
        "(<list> << <int>)", "[<node>, <node>].sort.map(&:n)",
    ],
    "any": [
        "<int>", "<str>", "<list>", "<node>", "<pair>", "<bool>", "<bag>.first", "<bag>.last",
        "<hash>[<key>]", "<node>.extra", "<node>.link", "<pair>.left", "(<any> || <any>)",
        "(<any> && <any>)", "[<int>, 1.5].min",
    ],
    "bag": [
        "[<any>, <any>]", "<bag>.dup", "(<bag> + <list>)", "<bag>.compact", "<bag>.reverse",
        "<hash>.values", "<pair>.to_a", "<bag>.uniq", "<bag>.reject { |e| e == <any> }",
    ],
    "hash": [
        "{ <key> => <any> }", "<hash>.dup", "<hash>.merge(<hash>)", "<pair>.to_h",
        "<hash>.select { |_, v| v }",
    ],
    "grid": ["[<list>, <list>]", "<grid>.dup", "<grid>.map(&:dup)", "([<list>] * 2)"],
    "node": [
        "Node.new(<int>)", "Leaf.new(<int>, <list>)", "<node>.dup", "(<node>.link || <node>)",
        "[<node>, <node>].max", "<node>.add(<int>)",
    ],
    "pair": ["Pair.new(<any>, <any>)", "<pair>.dup"],
}  # fmt: skip
KEYS = [":a", '"a"', "1", "(<int> % 2)"]
CHANGES = [
    "<list> << <int>", "<list>.pop", "<list>.shift", "<list>.unshift(<int>)", "<list>.clear",
    "<list>.concat([<int>])", "<list>.map! { |e| e + 1 }", "<list>.reverse!", "<list>[0] = <int>",
    '<str> << "x"', "<str>.upcase!", '<str>.replace("r")', "<bag> << <any>", "<bag>.shift",
    "<bag>[1] = <any>", "<hash>[<key>] = <any>", "<hash>[<key>] ||= <any>",
    "<hash>.delete(<key>)", "<grid> << <list>", "<grid>.each { |row| row << <int> }",
    "<grid>.last&.push(<int>)", "<node>.n += <int>", "<node>.link = <node>", "<node>.add(<int>)",
    "<node>.extra = <any>", "<node>.items = <list>", "<pair>.left = <any>",
    "<bag>.each { |e| e.n += 1 if e.is_a?(Node) }",
    "<hash>.each_value { |e| e.pop if Array === e }",
]  # fmt: skip
FREEZES = ["<list>.freeze", "<node>.freeze", "<str>.freeze", "<hash>.freeze"]
RAISES = ["raise Trouble", "raise Worse.new(<int>)", 'raise ArgumentError, "bad"']
RESCUES = ["Trouble", "Worse", "ArgumentError, ZeroDivisionError", "StandardError"]
RECURSIONS = [
    "deep(n - 1, <list>) + <int>",
    "<int> - deeper(n - 1, list)",
    "[1, 2].sum { |i| deep(n - i, list) + i }",
    "begin\ndeep(n - 1, list) * 2\nrescue Trouble, ZeroDivisionError\n<int>\nend",
    "begin\ndeep(n - 1, list) + n\nensure\nlist << n\nend",
]
DECLARATIONS = {
    "Trouble|Worse": """
class Trouble < StandardError
  def initialize(message = "trouble") = super
end
class Worse < Trouble
  def initialize(code) = super("worse #{code}")
end""",
    "Pair": "Pair = Struct.new(:left, :right)",
    "Node|Leaf": """
module Listed
  include Enumerable
  def each(&block) = items.dup.each(&block)
end
class Node
  include Comparable
  include Listed
  attr_accessor :n, :label, :items, :extra, :link
  @@made = 0
  def self.made = @@made
  def initialize(n, items = [])
    @n, @label, @items = n, "n#{n}", items
    @@made += 1
  end
  def <=>(other) = other.is_a?(Node) ? n <=> other.n : nil
  def to_s = "#{label}:#{link&.n}"
  def inspect = "<#{self} #{n} #{items} #{extra.class}>"
  def add(x) = tap { @items << x }
  def step(x)
    <method>
  end
end
class Leaf < Node
  def step(x) = super + items.size
  def to_s = "leaf #{super}"
end""",
    "deep": "def deep(n, list)\n<recursion>\nend\ndef deeper(n, list) = deep(n, list.dup) + 1",
}


class ObjectProgram:
    """`body` and `calls` depend on the seed alone."""

    signature = SIGNATURE

    def __init__(self, seed):
        self.random = random.Random(seed)
        optional = ["bag", "hash", "grid", "node", "node", "pair", "deep"]
        self.absent = set(optional) - set(self.random.sample(optional, 2))
        self.types = [type for type in LEAVES if type not in self.absent]
        self.scope = dict(PARAMETERS)
        self.names = 0
        lines = [line for type in self.types[4:] for line in self.new_variable(type)]
        lines += self.statements(2, self.random.randint(3, 6))
        body = "\n".join([*lines, f"[{', '.join(self.scope)}].inspect"])
        for names, declaration in reversed(DECLARATIONS.items()):
            if re.search(names, body):
                body = f"{self.declared(declaration)}\n{body}"
        self.body = body
        choices = [ARGUMENTS[type] for type in PARAMETERS.values()]
        self.calls = [tuple(map(self.random.choice, choices)) for _ in range(3)]

    def declared(self, text):
        self.absent |= {"bag", "hash", "grid", "node", "pair", "deep"}
        self.types = [type for type in self.types if type not in self.absent]
        self.scope = {"n": "int", "list": "list"}
        step = self.fill(self.random.choice(RECURSIONS), 1)
        stop = self.fill(f"{self.random.choice(['return <int>', *RAISES[:1]])} if n == 0", 0)
        self.scope = {"list": "list"}
        recursion = ["return list.size if n < 0", stop, *self.statements(0, 1), step]
        self.scope = {"x": "int", **FIELDS}
        method = [*self.statements(0, 1), self.expression("int", 1)]
        text = text.replace("<recursion>", "\n".join(recursion))
        return text.replace("<method>", "\n".join(method))

    def choose(self, forms):
        words = {"node": "Node", "deep": r"deep\("}
        absent = "|".join(f"<{each}>|{words.get(each, '<none>')}" for each in sorted(self.absent))
        return self.random.choice([form for form in forms if not re.search(absent, form)])

    def fill(self, form, depth):
        def hole(match):
            if match[1] == "key":
                return self.fill(self.random.choice(KEYS), 0)
            return self.expression(match[1], depth)

        return re.sub(f"<({'|'.join(LEAVES)}|key)>", hole, form)

    def variables(self, type):
        return [name for name, own in self.scope.items() if own == type]

    def expression(self, type, depth):
        roll, names = self.random.random(), self.variables(type)
        if depth <= 0 or roll < 0.4:
            named = names and self.random.random() < 0.85
            return self.random.choice(names) if named else f"({self.random.choice(LEAVES[type])})"
        form = f"(<bool> ? <{type}> : <{type}>)" if roll < 0.48 else self.choose(FORMS[type])
        return self.fill(form, depth - 1)

    def statements(self, depth, count):
        kinds = [self.assignment] * 2 + [self.change] * 4
        kinds += [self.branch, self.loop, self.guarded, self.closure] * (depth > 0)
        return [line for _ in range(count) for line in self.random.choice(kinds)(depth)]

    def block(self, depth):
        outer = dict(self.scope)
        lines = self.statements(depth - 1, self.random.randint(1, 2))
        self.scope = outer
        return lines

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def new_variable(self, type):
        name, value = self.fresh(), self.expression(type, 2)
        self.scope[name] = type
        return [f"{name} = {value}"]

    def assignment(self, depth):
        type = self.random.choice(self.types)
        if not self.variables(type) or self.random.random() < 0.5:
            return self.new_variable(type)
        return [f"{self.random.choice(self.variables(type))} = {self.expression(type, 2)}"]

    def change(self, depth):
        return [self.fill(self.choose(FREEZES if self.random.random() < 0.04 else CHANGES), 1)]

    def branch(self, depth):
        return [self.fill("if <bool>", 1), *self.block(depth), "else", *self.block(depth), "end"]

    def loop(self, depth):
        head = self.random.choice(["2.times do", "<list>.first(2).each do", "(<int> % 3).times do"])
        return [self.fill(head, 0), *self.block(depth), "end"]

    def closure(self, depth):
        name = self.fresh()
        lines = [f"{name} = lambda do", *self.block(depth), "nil", "end"]
        return [*lines, f"{name}.call", *self.change(depth), f"{name}.call"]

    def guarded(self, depth):
        lines = ["begin", *self.block(depth)]
        lines += [self.fill(f"{self.random.choice(RAISES)} if <bool>", 1), *self.change(depth)]
        lines += [f"rescue {self.random.choice(RESCUES)} => error", "s += error.class.name"]
        if self.random.random() < 0.3:
            lines += ["ensure", *self.block(depth)]
        return [*lines, "end"]

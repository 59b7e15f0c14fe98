"""Random well-typed programs of the core language."""

import random

SIGNATURE = "(a int, b int, x float8, s text, flag boolean, xs int[]) RETURNS text"
PARAMETERS = {"a": "int", "b": "int", "x": "float", "s": "str", "flag": "bool", "xs": "list"}
TYPES = ["int", "int", "float", "str", "bool", "list"]
ERRORS = ["ZeroDivisionError", "ArgumentError", "NoMethodError, TypeError", "RuntimeError", ""]

LITERALS = {
    "int": ["0", "1", "2", "3", "-1", "-7", "10", "2147483647"],
    "float": ["0.0", "0.5", "-2.5", "1.1", "100.0", "1e-3"],
    "str": ['""', '"a"', '"é"', '"it\'s"', '"%\\n"', "'\\\\'", '" Ab "', '"12"'],
    # Ruby 3.1 can lose a rescue, or hang, when it compiles `... && false`.
    "bool": ["2 > 1", "1 > 2"],
    "list": ["[]", "[1]", "[3, 1, 2]", "[0, -1]"],
}
FORMS = {
    "int": [
        "(<int> + <int>)", "(<int> - <int>)", "(<int> * <small>)", "(<int> / <int>)",
        "(<int> % <int>)", "(-(<int>))", "(<int> & <int>)", "(<int> | <int>)", "(<int> ^ <int>)",
        "(<int> >> <small>)", "(<small> ** 2)", "(<int>).abs", "<str>.length", "<str>.to_i",
        "<list>.size", "<list>[<small>]", "<list>.first", "<list>.last", "<list>.sum",
        "(<float>).to_i", "(<float>).round", "(<int> <=> <int>)", "<str>&.size",
        "(<int> / <int> rescue <int>)", "[<int>, <int>].max", "<list>.count { |e| e && e > <int> }",
        "(case <int> when 0 then <int> when 1..3, nil then <int> else <int> end)",
    ],
    "float": [
        "(<float> + <float>)", "(<float> - <int>)", "(<int> * <float>)", "(<float> / <float>)",
        "(<float> / 4)", "(<float> % 1.5)", "(<int>).to_f", "(<float>).abs", "(-(<float>))",
    ],
    "str": [
        "(<str> + <str>)", '"#{<any>}|#{<any>}"', "(<any>).to_s.dup", "(<any>).inspect",
        "<str>.upcase", "<str>.strip", "<str>.reverse", "<str>[<small>]", "(<str> * 2)",
        "<list>.join(<str>)", "<str>&.downcase",
        '(case <str> when "a", "" then <str> when nil then "nil" end)',
    ],
    "bool": [
        "(<int> == <int>)", "(<int> != <int>)", "(<int> < <int>)", "(<int> >= <float>)",
        "(<float> > <float>)", "(<float> == <int>)", "(<str> == <str>)", "(<str> < <str>)",
        "(<bool> == <bool>)", "(<list> == <list>)", "(!<any>)", "(<any>).nil?", "(<int>).even?",
        "<str>.empty?", "<list>.include?(<int>)", "(1...5).include?(<int>)", "(<bool> & <bool>)",
        "(not <bool>)", "(<bool> and <bool>)", "(<bool> or <bool>)",
    ],
    "list": [
        "[<int>, <int>]", "(<list> + <list>)", "<list>.dup", "<list>.reverse", "<list>.compact",
        "<list>.map { |e| e && e + <int> }", "<list>.select { |e| e != <int> }",
        "(0..<small>).to_a",
    ],
}  # fmt: skip
GENERIC = ["(<test> ? <same> : <same>)", "(<same> || <same>)", "(<same> && <same>)"]
GENERIC += ["(if <test> then <same> end)", "(unless <test> then <same> else <same> end)"]
LOOPS = [
    "(<small>).times do |{}|", "(<small>..<small>).each do |{}|", "(0...<small>).each do |{}|",
    "(<small>).upto(<small>) do |{}|", "(<small>).downto(-1) do |{}|", "1.step(<small>, 2) do |{}|",
    "<list>.first(4).each do |{}|", "<list>.first(3).each_with_index do |_, {}|",
]  # fmt: skip
ARGUMENTS = {
    "int": [0, 1, 2, -3, 7, 100000, None],
    "float": [0.0, 1.5, -0.25, 3.0, 1e10, None],
    "str": ["", "a", "Zé ", "42x", "'\\", None],
    "bool": [True, False, None],
    "list": [[], [1], [2, 0, -5], [1, None], None],
}


class Program:
    """`body` and `calls` depend on the seed alone."""

    signature = SIGNATURE

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scope = dict(PARAMETERS)
        self.names = 0
        self.loops = 0
        self.methods = []
        lines = self.definitions() + self.statements(2, self.random.randint(2, 6))
        shown = ", ".join(self.random.sample(sorted(self.scope), 4))
        self.body = "\n".join(['log = ""', *lines, f"log + [{shown}].inspect"])
        self.calls = [tuple(map(self.argument, PARAMETERS.values())) for _ in range(5)]

    def argument(self, type):
        choices = ARGUMENTS[type]
        return self.random.choice(choices if self.random.random() < 0.3 else choices[:-1])

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def variable(self, type):
        return self.random.choice([name for name, own in self.scope.items() if own == type])

    def fill(self, form, depth, same=None):
        for hole in ("small", "any", "test", "same", *LITERALS):
            while f"<{hole}>" in form:
                form = form.replace(f"<{hole}>", self.hole(hole, depth, same), 1)
        return form

    def hole(self, hole, depth, same):
        if hole == "small":
            return self.random.choice(["0", "1", "2", "3", f"({self.expression('int', 0)} % 4)"])
        if hole in ("any", "test"):
            return self.expression(
                self.random.choice(TYPES + ["bool"] * 6 * (hole == "test")), depth
            )
        return self.expression(same if hole == "same" else hole, depth)

    def expression(self, type, depth):
        roll = self.random.random()
        if depth <= 0 or roll < 0.15:
            literal = self.random.choice(LITERALS[type])
            return self.variable(type) if self.random.random() < 0.7 else f"({literal})"
        if roll < 0.22:
            return f"({self.variable(type)} = {self.expression(type, depth - 1)})"
        if roll < 0.27 and type == "int" and self.methods:
            return self.fill(self.random.choice(self.methods), depth - 1)
        return self.fill(
            self.random.choice(GENERIC if roll < 0.42 else FORMS[type]), depth - 1, type
        )

    def definitions(self):
        if self.random.random() < 0.7:
            return []
        early = self.fill("return <int> if <test>", 1)
        lines = ["def helper(a, b, x, s, flag, xs)", early, self.expression("int", 2), "end"]
        lines.append(f"twice = ->(n) {{ n + {self.expression('int', 1)} }}")
        self.methods = ["helper(<int>, <int>, x, <str>, flag, xs)", "twice.(<int>)"]
        return lines

    def statements(self, depth, count):
        return [line for _ in range(count) for line in self.statement(depth)]

    def block(self, depth, **own):
        outer = dict(self.scope)
        self.scope.update(own)
        lines = self.statements(depth - 1, self.random.randint(1, 3))
        self.scope = outer
        return lines

    def statement(self, depth):
        kinds = [self.assignment, self.assignment, self.update, self.update, self.jump]
        kinds += [self.branch, self.loop, self.guarded] * (depth > 0)
        return self.random.choice(kinds)(depth)

    def assignment(self, depth):
        type = self.random.choice(TYPES)
        value = self.expression(type, 2)
        if self.random.random() < 0.15:
            return [
                f"{self.variable(type)}, {self.variable('int')} = {value}, {self.variable('int')}"
            ]
        name = self.fresh() if self.random.random() < 0.5 else self.variable(type)
        self.scope[name] = type
        return [f"{name} = {value}"]

    def update(self, depth):
        type = self.random.choice(TYPES)
        forms = {
            "int": [" += <int>", " -= <int>", " %= <int>"],
            "float": [" += <float>", " *= 0.5"],
            "str": [" += <str>", " << <str>.to_s[0, 3]"],
            "list": [" << <int>", "[<small>] = <int>", ".pop"],
        }.get(type, [])
        form = self.random.choice([*forms, *forms, " ||= <same>", " &&= <same>"])
        if self.random.random() < 0.3:
            return [self.fill('log << "#{<any>};"', 2)]
        return [self.variable(type) + self.fill(form, 1, type)]

    def jump(self, depth):
        forms = ["return log + <str>.inspect", 'raise ArgumentError, "bad"', 'raise "no"']
        forms += ["next", "break"] * 4 * (self.loops > 0)
        return [self.fill(f"{self.random.choice(forms)} if <test> && <bool>", 1)]

    def branch(self, depth):
        lines = [
            self.fill(self.random.choice(["if <test>", "unless <test>"]), 2),
            *self.block(depth),
        ]
        if lines[0].startswith("if") and self.random.random() < 0.3:
            lines += [self.fill("elsif <test>", 1), *self.block(depth)]
        if self.random.random() < 0.5:
            lines += ["else", *self.block(depth)]
        return [*lines, "end"]

    def loop(self, depth):
        name, turns = self.fresh(), self.fresh()
        heads = [[self.fill(form, 0).format(name)] for form in self.random.sample(LOOPS, 3)]
        heads += [[f"for {name} in 1..{self.hole('small', 0, None)} do"]]
        counted = f"{name} = ({turns} += 1)"
        heads += [[f"{turns} = 0", self.fill(f"while ({counted}) < 4 && <test>", 1)]]
        heads += [[f"{turns} = 0", "loop do", f"break if ({counted}) > 2"]]
        self.loops += 1
        lines = self.block(depth, **{name: "int"})
        self.loops -= 1
        return [*self.random.choice(heads), *lines, "end"]

    def guarded(self, depth):
        tries = self.fresh()
        lines = [f"{tries} = 0", "begin", *self.block(depth)]
        rescues = self.random.sample(ERRORS, self.random.randint(0, 2))
        for classes in rescues:
            lines += [f"rescue {classes}", 'log << "r"', *self.block(depth)]
            lines += [f"retry if ({tries} += 1) < 2"] * (self.random.random() < 0.2)
        if rescues and self.random.random() < 0.3:
            lines += ["else", *self.block(depth)]
        if not rescues or self.random.random() < 0.4:
            lines += ["ensure", 'log << "e"', *self.block(depth)]
        return [*lines, "end"]

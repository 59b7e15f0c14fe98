"""Random Ruby in the shapes that the optimiser rewrites, and the data that it runs on.

A program is the body of `f(batch integer, xs bigint[], k bigint) RETURNS SETOF text`.
"""

import random

HUGE = 2**62
UNSORTED = 'query("SELECT a, b, word, ratio FROM samples WHERE batch = #{batch}")'
"""It reads a small table in the order of insertion, and the planner merges it with ours."""
QUERY = UNSORTED.replace('")', ' ORDER BY position")')


def batches():
    """Rows and an argument for each call: short and long, some with nil, zero or huge values."""
    dice = random.Random(0)
    for size, oddities, k in [
        (0, [], None),
        (5, [], 3),
        (140, [], -2),
        (140, [], None),
        (6, [None, 0], 0),
        (150, [None, None, None, 0, 0], 2),
        (130, [None, 0, None], 5),
        (135, [HUGE, HUGE, -HUGE, HUGE], 1),
    ]:
        rows = [
            [
                dice.choice([-1, 1, 1]) * dice.randrange(1, 30),
                dice.randrange(1, 9),
                dice.choice(["", "a", "Bé", "a longer word, to fill chunks " * 2]),
                dice.random() * 10 ** dice.randrange(-3, 9),
            ]
            for _ in range(size)
        ]
        for at, oddity in enumerate(oddities):
            dice.choice(rows)[0 if oddity else at % 2] = oddity
        yield rows, k


class Programs:
    def __init__(self, seed):
        self.dice = random.Random(seed)

    def pick(self, *choices):
        return self.dice.choice(choices)

    def atom(self, rows):
        return self.pick("x.a", "x.a", "x.b") if rows else "x"

    def number(self, rows):
        x, y = self.atom(rows), self.atom(rows)
        return self.pick(
            x, x, f"{x} * {y}", f"{x} + k", f"k * {x}", f"{x} % 3", f"100 / {x}", f"{x} / k", "2",
            f"({x} || 7)", f"{x}.to_i - 1", f"({self.test(rows)} ? {y} : 0)", f"{x}.abs", "60 / k",
            f"({x} > 0 ? {x} / 4 : {x} % 4)", f"({x} < 0 ? {x} / 3 : {x} % k)",
        )  # fmt: skip

    def test(self, rows):
        x, y = self.atom(rows), self.atom(rows)
        return self.pick(
            f"{x} > 2", f"{x}.even?", f"{x} != 4", f"{x}.nil?", f"{x} && {y} < k", f"{x} == k",
            f"{x} == 0 || 30 / {x} > 2", f"{x}.to_i > 25", f"!{x}.nil? && {x}.odd?", "k > 0",
            f"{x} % k == 0", f"{x} % 3 != 0",
        )  # fmt: skip

    def text(self, rows):
        word = "x.word" if rows else '"a longer word, to fill chunks"'
        return self.pick(word, f"{word}.upcase", f'"#{{{self.number(rows)}}},"', '"-"')

    def source(self):
        """An enumerable, and whether its items are rows."""
        rows = self.dice.random() < 0.5
        stored = f"(stored = {QUERY}.to_a)"
        ranges = ("(1..xs.size)", "(batch - 9..xs.size + batch * 1)")
        source = self.pick(QUERY, UNSORTED, stored) if rows else self.pick(*["xs"] * 5, *ranges)
        for _ in range(self.pick(0, 0, 1, 1, 2, 3)):
            step = self.pick("select", "select", "reject", "map", "map", "take_while", "filter_map")
            if step == "filter_map":
                block, rows = f"{self.number(rows)} if {self.test(rows)}", False
            elif step == "map":
                block, rows = self.number(rows), False
            else:
                block = self.test(rows)
            source += f".{step} {{ |x| {block} }}"
        return source, rows

    def chain(self):
        source, rows = self.source()
        number, test = self.number(rows), self.test(rows)
        ending = self.pick(
            f"sum {{ |x| {number} }}", f"map {{ |x| {number} }}.sum", f"count {{ |x| {test} }}",
            f"map {{ |x| {number} }}", f"select {{ |x| {test} }}.size", f"any? {{ |x| {test} }}",
            f"all? {{ |x| {test} }}", f"map {{ |x| {number} }}.first", "count",
            f"find {{ |x| {test} }}{'&.b' * rows}", f"map {{ |x| {number} }}.tally.to_a",
            f"map {{ |x| {number} }}.{self.pick('max', 'min')}",
            f"map {{ |x| {self.text(rows)} }}.join", f"inject(1) {{ |n, x| n + {number} }}",
            f"map {{ |x| {number} }}.reduce(:+)", f"count {{ |x| xs.include?({self.atom(rows)}) }}",
            f"sum(0.0) {{ |x| {'x.ratio' if rows else 'x * 0.1'} }}",
            f"each_with_index.map {{ |x, i| i * ({number}) }}.sum",
        )  # fmt: skip
        return f"result = {source}.{ending}", "result"

    def statement(self, rows, depth=1):
        number, test = self.number(rows), self.test(rows)
        if depth and self.dice.random() < 0.3:
            then, otherwise = self.statement(rows, 0), self.statement(rows, 0)
            return f"if {test} then {then} {self.pick('', f'else {otherwise}')} end"
        return self.pick(
            f"total += {number}", f"total += {number}", f"total -= {number}", "count += 1",
            f"next if {test}", f"next unless {test}", f"list << ({number})", "seen = true",
            f"out << {self.text(rows)}", f"out += {self.text(rows)}",
            f"y = {number}; total += y * y",
            'out << ";" unless out.empty?', f"mean += {'x.ratio' if rows else 'x * 0.1'}",
            f"tally[{self.atom(rows)}] += {self.number(rows)}", f"emit(({number}).to_s)",
            f'raise ArgumentError, "bad" if {test} && {self.test(rows)}', f"break if {test}",
            f"unused = {number}", f"best = {(x := self.atom(rows))} if {x} > best",
            f"least = {x} if least.nil? || {x} < least", f"tally[{x}] += 1",
        )  # fmt: skip

    def loop(self):
        source, rows = self.source()
        body = "\n".join(self.statement(rows) for _ in range(self.pick(1, 1, 2, 2, 3, 4)))
        return f"{source}.each do |x|\n{body}\nend", None

    def program(self):
        code, result = self.chain() if self.dice.random() < 0.5 else self.loop()
        starts = {
            "total": self.pick("0", "0", "0", "5"),
            "count": self.pick("0", "10"),
            "list": self.pick("[]", "[1]") if "list" in code else None,
            "out": self.pick('+""', '+">"'),
            "mean": self.pick("0.0", "0.0", "0.3"),
            "seen": "false",
            "best": "3",
            "least": "nil",
            "tally": "Hash.new(0)" if "tally[" in code else None,
        }
        starts = {} if result else {name: v for name, v in starts.items() if v and name in code}
        if self.dice.random() < 0.2:
            rescued = self.pick("NoMethodError", "ZeroDivisionError, TypeError")
            code = f'begin\n{code}\nrescue {rescued}\nemit "rescued"\nend'
        shown = [f"{name}.to_a" if name == "tally" else name for name in starts] or [result or "0"]
        lines = [f"{name} = {start}" for name, start in starts.items()]
        return "\n".join([*lines, code, *[f"emit {name}.inspect" for name in shown]])

"""Random loops over grids and short literals give Ruby's results.

PLRUBY_GRIDS and PLRUBY_SEED choose more of them.
"""

import os
import random

import pytest

COUNT = int(os.environ.get("PLRUBY_GRIDS", "12"))
SEED = os.environ.get("PLRUBY_SEED", "1")


def grid_program(rng):
    def near(name):
        return rng.choice([name, name, name, f"{name} - 1", f"{name} - 1", f"{name} + 1", "0", "k"])

    def cell():
        return f"{rng.choice('ggh')}[{near('i')}][{near('j')}]"

    def read():
        return rng.choice([cell(), cell(), f"({cell()} || 3)", "j", "k"])

    def statement():
        return rng.choice(
            [
                f"{cell()} = ({read()} + {read()}) % 101",
                f"{cell()} = [{read()}, {read()} + 1].min",
                f"{cell()} += 1 if {read()} > 2",
                f"t += {read()} * j",
                f"t += {read()} * j",
                rng.choice(["k += 1", "g[i] << 1", "g[i].pop", "g[i] = h[0]"]) + " if j == 2",
                rng.choice(["next", "break"]) + f" if {read()} == 4",
            ]
        )

    count = rng.choice(["(1..n).each", "(1...n).each", "n.downto(1)", "0.upto(n)", "(n + 1).times"])
    return f"""
        g = Array.new(5) {{ |r| Array.new(n + {rng.randrange(1, 3)}) {{ |c| r + c }} }}
        h = Array.new(5) {{ |r| Array.new(n + 2 - r % {rng.randrange(1, 4)}, r) }}
        t, k = 0, 1
        (1..3).each do |i|
          g[i][0] = h[i][0] = 2
          {count} {{ |j| {"; ".join(statement() for _ in range(rng.randrange(1, 4)))} }}
        end
        [t, g, h].inspect"""


def literal_program(rng):
    def items():
        choices = ["n", "n - 2", "0", "1", "5", "-3", "nil", "12 / n"]
        return f"[{', '.join(rng.choices(choices, k=rng.randrange(1, 5)))}]"

    def value():
        return rng.choice(["x", "x + n", "10 / x", "n > 2 ? 10 / x : 1", "x || 7", "x && x * t"])

    uses = [
        f"t += {items()}.sum {{ |x| {value()} }}",
        f"a, b = {items()}.map {{ |x| {value()} }}; t += a; out << b",
        f"{items()}.each_with_index {{ |x, i| next if i == n; out << ({value()}) }}",
        f"{items()}.each {{ |x| t = {value()}; break if t == 1 }}",
        f"xs = {items()}; t = xs.size + xs[1].to_i; out << xs.find {{ |x| ({value()}) == 2 }}",
        f"{items()}.zip({items()}) {{ |x, y| out << y if {value()} }}",
        f"out << {items()}.compact.max",
    ]
    return f"t, out = 1, [0]\n{chr(10).join(rng.sample(uses, 2))}\n[t, out].inspect"


@pytest.mark.parametrize("number", range(COUNT))
@pytest.mark.parametrize("program", [grid_program, literal_program])
def test_a_program(agrees, program, number):
    agrees("(n integer) RETURNS text", program(random.Random(f"{SEED} {number}")), 0, 1, 2, 6)

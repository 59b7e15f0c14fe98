"""Random loops that build, cut and read long Strings give Ruby's results, wherever those are held.

PLRUBY_STRINGS and PLRUBY_SEED choose more of them.
"""

import os
import random

import pytest

COUNT = int(os.environ.get("PLRUBY_STRINGS", "6"))
SEED = os.environ.get("PLRUBY_SEED", "1")
RARELY = "if i % 97 == 96"


def statements(rng, place, *, in_place):
    """`place` gives a String to change or read. Without `in_place`, a change is an assignment."""

    def change(method, bang):
        own = place()
        return f"{own}.{bang}" if in_place else f"{own} = {own}{method}"

    def add():
        piece = rng.choice(['"é#{i}, " * 9', '"ab\\r\\n" * 20', '" " * (i % 300)', '"😀,"'])
        return f"{place()} {'<<' if in_place else '+='} {piece}"

    def cut():
        method = rng.choice(["chop", "chomp", 'chomp("")', "rstrip", 'delete_suffix(", ")'])
        return change(f".{method}", method.replace("(", "!(") if "(" in method else f"{method}!")

    def read():
        ends = [".size", ".bytesize", '.end_with?(", ")', ".empty?", "[-2]", ".last(3)"]
        parts = ["[i]", "[-i]", "[i, 3]", "[i..i + 2]", "[i..]&.size", '.index(",", i)']
        method = rng.choice(rng.choice([ends, ends, parts]))
        return f"t = (t * 31 + {place()}{method}.to_s.sum) % 65521"

    others = [
        cut,
        cut,
        read,
        read,
        read,
        add,
        lambda: f"400.times {{ {cut()} }} {RARELY}",
        lambda: f"t += {place()}.sum {RARELY}",
        lambda: change('[0, 350] + "x"', 'replace("x" * 400)') + f" {RARELY}",
        lambda: rng.choice(["next", "break", "return t"]) + " if i == 230",
        lambda: f"begin; {add()}; t += 9 / (i % 7); rescue ZeroDivisionError; {read()}; end",
    ]
    chosen = [rng.choice([add, add, read])(), *(rng.choice(others)() for _ in range(3))]
    return "\n".join(rng.sample(chosen, len(chosen)))


def in_variables(rng):
    body = statements(rng, lambda: rng.choice("aab"), in_place=rng.random() < 0.5)
    return f'a, b, t = +"", "é," * n, 0\nn.times do |i|\n{body}\nend\nt + a.sum * 3 + b.sum'


def in_an_array(rng):
    body = statements(rng, lambda: rng.choice(["s[0]", "s[k]", "s[k]", "s[-1]"]), in_place=True)
    return f"""
        s, t = [+"", "é," * n, +"z"], 0
        n.times do |i|
          k = i % 2
          {body}
          {rng.choice(["t += 1", "s << s[1].dup", "s = s.rotate", "s.unshift(s.pop)"])} {RARELY}
        end
        t + s.join("|").sum + s[1].size"""


def in_a_hash(rng):
    body = statements(rng, lambda: rng.choice(["h[k]", "h[k]", 'h["a"]']), in_place=True)
    return f"""
        h, t = {{ "a" => "é," * n }}, 0
        n.times do |i|
          k = %w[a b c][i % 3]
          h[k] ||= +""
          {body}
        end
        t + h.values.join("|").sum + h["a"].size"""


def in_fields(rng):
    body = statements(rng, lambda: rng.choice(["@a", "@a", "@b"]), in_place=rng.random() < 0.5)
    return f"""
        class Box
          attr_reader :a, :b
          def initialize(n) = (@a, @b = +"", "é," * n)
          def step(i, t)
            {rng.choice(["", "t = step(i - 1, t) if i % 50 == 3"])}
            1.times do
              {body}
            end
            t
          end
        end
        x, y, t = Box.new(n), Box.new(2), 0
        n.times {{ |i| t = (i % 3 == 0 ? y : x).step(i, t) }}
        t + x.a.sum * 3 + x.b.sum + y.a.size"""


@pytest.mark.parametrize("number", range(COUNT))
@pytest.mark.parametrize("program", [in_variables, in_an_array, in_a_hash, in_fields])
def test_a_program(agrees, program, number):
    source = program(random.Random(f"{SEED} {number}"))
    agrees("(n integer) RETURNS bigint", source, 2, 500, rails=True)

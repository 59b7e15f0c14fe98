"""Random programs that pass objects around and change them: Ruby's answer, or a refusal.

A longer run: PLRUBY_PROGRAMS=5000 ./dev test tests/language/test_random_sharing.py -s
"""

import os
import random
import re
from collections import Counter

import psycopg

from tests.support.compare import differences

FIRST = int(os.environ.get("PLRUBY_FIRST_SEED", "0"))
COUNT = int(os.environ.get("PLRUBY_PROGRAMS", "100"))
START = """\
def grow(list) = list << 7
def pick(one, other, first) = first ? one : other
a = [1, n]; b = [2]; c = [3]; g = [[4], [5]].map(&:dup); r = {x: [6], y: [8]}
h = {}; h[n] = [9]; h[1] = [0]
"""
FORMS = {
    "name": ["a", "b", "c"],
    "test": ["n > 0", "n == 2", "<name>.size.even?"],
    "list": [
        "<name>", "<name>", "<name>", "<name>.dup", "[n]", "g[0]", "g.last", "g[n % g.size]",
        "r[:x]", "r[:y]", "h[1]", "h[n]", "(h[2] ||= [])", "(<test> ? <list> : <list>)",
        "(<list> + [1])", "(<list> << 1)", "grow(<list>)", "pick(<list>, <list>, <test>)",
        "(g.find { |e| e.size > 1 } || <name>)", "g.max_by(&:size)", "h.values.last",
        "g.reverse.first", "h.fetch(3, <name>)", "(<name> = <list>)", "<list>.tap { |e| e << 2 }",
    ],
    "step": [
        "<name> = <list>", "<name> = <list>", "<list> << n", "<list> << n", "<list>[0] = 5",
        "<list>.reverse!", "<name>.concat(<list>)", "g << <list>", "g[0] = <list>", "g.reverse!",
        "g.rotate!", "g.shift if g.size > 1", "g = g.dup", "g = g.map(&:dup)", "r[:x] = <list>",
        "g = [<list>, <list>]", "r = {x: <list>, y: <list>}", "h[1] = <list>", "h[n] = <list>",
        "h.delete(2) if n < 2", "<name>, <name> = <list>, <list>", "g.each { |e| e << 3 }",
        "g.first(2).each { |e| <name> = e }", "h.each_value { |e| e << 4 }",
        "if <test> then <step> else <step> end", "if <test> then <step> end",
        "2.times { <step>; <step> }", "begin; <step>; 1 / n; <step>; rescue; <step>; end",
    ],
}  # fmt: skip


def expand(generator, form, depth):
    def choose(hole):
        choices = FORMS[hole[1]]
        if depth > 2:
            choices = [choice for choice in choices if "<step>" not in choice][:12]
        return expand(generator, generator.choice(choices), depth + 1)

    return re.sub(r"<(name|test|list|step)>", choose, form)


def program(seed):
    generator = random.Random(seed)
    steps = [expand(generator, "<step>", 0) for _ in range(generator.randint(2, 4))]
    shown = ", ".join(generator.sample(["a", "b", "c", "g", "r", "h"], 3))
    return START + "\n".join([*steps, f"[{shown}].inspect"])


def test_sharing_never_shows(db, ruby):
    tally, faults = Counter(), []
    for seed in range(FIRST, FIRST + COUNT):
        body = program(seed)
        try:
            found = differences(db, ruby, "(n int) RETURNS text", body, [0, 1, 2])
        except psycopg.errors.FeatureNotSupported:
            tally["refused"] += 1
            continue
        except psycopg.Error as error:
            found = [f"{error.diag.message_primary} {error.diag.message_detail}"]
        tally["different" if found else "agreed"] += 1
        faults += [f"seed {seed}: {body.removeprefix(START)!r}: {fault}" for fault in found[:1]]
    print(dict(tally))
    assert not faults, "\n".join(faults)
    assert tally["agreed"] > tally["refused"]

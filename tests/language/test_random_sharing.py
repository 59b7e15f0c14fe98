"""Random programs that pass objects around and change them: Ruby's answer, or a known gap.

A longer run, which allows any refusal:
PLRUBY_PROGRAMS=5000 ./dev test tests/language/test_random_sharing.py -s
"""

import os
import random
import re

import psycopg
import pytest

from tests.support import gaps
from tests.support.compare import gaps_of

LISTED = 30
FIRST = int(os.environ.get("PLRUBY_FIRST_SEED", "0"))
COUNT = int(os.environ.get("PLRUBY_PROGRAMS", LISTED))
START = """\
def grow(list) = list << 7
def pick(one, other, first) = first ? one : other
a = [1, n]; b = [2]; c = [3]; g = [[4], [5]].map(&:dup); r = {x: [6], y: [8]}
h = {}; h[n] = [9]; h[1] = [0]
"""
CONTROL = [
    "if <test> then <step> else <step> end",
    "if <test> then <step> end",
    "2.times { <step>; <step> }",
    "begin; <step>; 1 / n; <step>; rescue; <step>; end",
]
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
        "g.select { |e| e.size > n }.each { |e| e << 5 }", "h.values.each { |e| e << 6 }",
        "g = g.map { |e| e << 7; e }", "r = r.merge(x: <list>)", *CONTROL,
    ],
}  # fmt: skip
DOCUMENT = """\
d = JSON.parse('{"p": [1], "q": {"r": [2]}, "s": [[3], [4, 5]]}')
a = JSON.parse("[6]"); b = JSON.parse("[7]")
"""
DOCUMENT_FORMS = {
    "name": ["a", "b"],
    "test": FORMS["test"],
    "list": [
        "<name>", "<name>", 'd["p"]', '(d["p"] || [])', 'd.fetch("t", [])', 'd["q"]["r"]',
        '(d.dig("q", "r") || [n])', 'd["s"][0]', 'd["s"].last', "<name>.dup", "[n]",
        '(d["t"] ||= [])', "(<test> ? <list> : <list>)", 'd["s"].max_by(&:size)',
    ],
    "step": [
        "<name> = <list>", "<name> = <list>", "<name> << n", "<list> << n", 'd["p"] = <list>',
        'd["t"] = <list>', 'd["q"]["r"] = <list>', 'd["q"] = { "r" => <list> }', 'd["s"] << <list>',
        'd = d.merge("p" => <list>)', 'd = d.except("t")', 'd["u"] = <list>.size',
        'a = d["p"] || []; a << 8; <step>; d["p"] = a', 'b = d["q"].fetch("r", []); b << 9',
        'd["s"].select { |e| e.size > n }.each { |e| e << 1; <step> }',
        'd["s"] = d["s"].first(9).map { |e| e << 2; <step>; e }',
        'd["q"].values.each { |e| e << 3 }',
        'b = d["s"].map { |e| e << 4; e }.first', *CONTROL,
    ],
}  # fmt: skip
GRAMMARS = {
    "locals": (START, FORMS, ["a", "b", "c", "g", "r", "h"]),
    "json": (
        DOCUMENT,
        DOCUMENT_FORMS,
        ["a", "b", 'd["p"]', 'd["q"]', 'd["s"]', 'd["t"]', "d.sort"],
    ),
}


def expand(generator, forms, form, depth):
    def choose(hole):
        choices = forms[hole[1]]
        if depth > 2:
            choices = [choice for choice in choices if "<step>" not in choice][:12]
        return expand(generator, forms, generator.choice(choices), depth + 1)

    return re.sub(r"<(name|test|list|step)>", choose, form)


def program(seed, forms, results):
    generator = random.Random(seed)
    steps = [expand(generator, forms, "<step>", 0) for _ in range(generator.randint(2, 4))]
    shown = ", ".join(generator.sample(results, 3))
    return "\n".join([*steps, f"[{shown}].inspect"])


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_sharing_never_shows(db, ruby, grammar):
    start, forms, results = GRAMMARS[grammar]
    found = []
    for seed in range(FIRST, FIRST + COUNT):
        body = program(seed, forms, results)
        case = f"seed {seed}: " + body.replace("\n", "; ")
        found += gaps_of(db, ruby, "(n int) RETURNS text", start + body, [0, 1, 2], case)
    if (FIRST, COUNT) == (0, LISTED):
        gaps.expect(f"sharing_{grammar}", found)
    else:
        gaps.survey(found, lambda gap: gap.reason.startswith(f"{gaps.REFUSED} with 0A000"))


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_the_choice_of_aliases_is_the_same_every_time(db, grammar):
    start, forms, results = GRAMMARS[grammar]

    def compiled(body):
        try:
            with db.scratch():
                db.create("(n int) RETURNS text", body)
                return db.value("SELECT prosrc FROM pg_proc WHERE proname = 'f'")
        except psycopg.errors.FeatureNotSupported:
            return "refused"

    bodies = {seed: start + program(seed, forms, results) for seed in range(FIRST, FIRST + 6)}
    assert [seed for seed, body in bodies.items() if compiled(body) != compiled(body)] == []

"""Loops that are rewritten to grow as Ruby's do give Ruby's results, short and long."""

import tomllib
from pathlib import Path

import pytest

BODIES = tomllib.loads(Path(__file__).with_name("loops.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", BODIES)
def test_a_loop(agrees, name):
    agrees("(n integer) RETURNS bigint", BODIES[name], 3, 40, 700, rails=True)


@pytest.mark.parametrize(
    "body",
    [
        "words.compact.inspect",
        '[("a" if words.any?), words.last].compact.join("-")',
        '["PO", words.size, words.first].join("-")',
        'return "none" if words.empty?\n%w[a b].include?(words.first).to_s',
        '"#{"person".pluralize(words.size)} #{"boxes".singularize}"',
    ],
)
def test_a_short_array(agrees, body):
    agrees("(words text[]) RETURNS text", body, [], [None], ["b", None, "é"], None, rails=True)


def test_a_long_case(agrees):
    arms = "".join(f'when {n} then "n{n}"\n' for n in range(400))
    agrees("(n integer) RETURNS text", f"case n\n{arms}end", 0, 399, 400, None)

"""Compares the parser with Ruby's on generated and mutated programs.

For a long run: python -m tests.syntax.differential SEED COUNT
"""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.syntax.parser import parse
from tests.syntax.unparse import unparse

HERE = Path(__file__).parent
SAMPLES = (HERE / "samples.txt").read_text(encoding="utf-8").split("---\n")
LOCALS = "a = b = nil\n"

# E is an expression, S a statement, P a pattern, and _ a space that may be left out.
_FORMS = {
    "E": [
        *(f"E_{op}_E" for op in (*"+-*/%&|<", "**", "<<", "==", "<=>", "=~", "&&", "||")),
        *("E_.._E", "E_..._E"),
        *("-E", "!E", "~E", "+E", "E_?_E_:_E", "(S)", "[E, E]", "{k: E}", "{E => E}", "E.n"),
        *("E&.n", "E_[E]", "m_(E)", "m E", "m E, E", "E.n E", "E.n_(E)", "m k: E", "m_*E", "m_&E"),
        *("E { S }", "E do S end", "E.n { |x| S }", "m do |x| S end", "->_{ S }", "-> x do S end"),
        *("x_=_E", "a_+=_E", "E.n = E", "defined?_E", "not_E", "E..", "..E", '"s#{S}"', "yield_E"),
        *("if S then S else S end", "while S do S end", "begin S end", "case E when E then S end"),
        *(
            "case E\nin P then S end",
            "E rescue E",
            "return_E",
            "def f(x) = E",
            "for x in E do S end",
        ),
    ],
    "S": [
        *("E", "E", "E", "E", "E", "S if S", "S while S", "S rescue S", "S and S", "S or S"),
        *("not S", "x, y = E", "x = E, E", "x, *y = E, E", "E in P", "E => P", "S; S", "S\nS"),
    ],
    "P": [
        "P | P",
        "[P, P]",
        "P, P",
        "{k: P}",
        "k: P",
        "P => v",
        "X(P)",
        "[*, P, *]",
        "(P)",
        "^(E)",
    ],
}
_LEAVES = {
    "E": ["a", "b", "a", "m", "x", "X", "1", "2.5", '"s"', ":t", "nil", "m?", "_1", "[]", "/r/"],
    "S": ["a", "m", "m a", "break"],
    "P": ["1", "y", "X", "1..", "^a", "nil", "k:", "*", "_", '"s"'],
}
_TOKEN = re.compile(r"\w+|[ ]+|.", re.DOTALL)


def generate(rng, kind="S", depth=4):
    if depth <= 0 or rng.random() < 0.25:
        return rng.choice(_LEAVES[kind])

    def expand(match):
        if match[0] == "_":
            return rng.choice([" ", " ", " ", " ", "", "", "\n"])
        return generate(rng, match[0], depth - rng.randint(1, 2))

    return re.sub("[ESP_]", expand, rng.choice(_FORMS[kind]))


def mutate(rng):
    sample = rng.choice(SAMPLES)
    if sample.count("\n") == 1 and rng.random() < 0.8:
        sample = rng.choice(sample.split("; "))
    tokens = _TOKEN.findall(sample)
    for _ in range(rng.randint(1, 2)):
        index = rng.randrange(len(tokens))
        other = rng.choice(_TOKEN.findall(rng.choice(SAMPLES)))
        tokens[index] = rng.choice(
            ["", other, tokens[index] + other, tokens[index] + rng.choice(" \n")]
        )
    text = "".join(tokens)
    return text.replace("\n", "\r\n") if rng.random() < 0.1 else text


def programs(seed, count):
    rng = random.Random(seed)
    return [LOCALS + (generate(rng) if n % 2 else mutate(rng)) for n in range(count)]


def compare(sources):
    """Give each source with a verdict and what explains it."""
    ours = []
    for source in sources:
        try:
            ours.append(unparse(parse(source)))
        except Diagnostic as refusal:
            ours.append(refusal)
    lines = (
        json.dumps([source, text if isinstance(text, str) else None]) + "\n"
        for source, text in zip(sources, ours, strict=True)
    )
    ruby = subprocess.run(
        ["ruby", "-Ku", HERE / "oracle.rb"],
        input="".join(lines).encode(),
        capture_output=True,
        check=True,
    )
    for source, text, line in zip(sources, ours, ruby.stdout.splitlines(), strict=True):
        continues = re.search(r"\n\s*(and\b|or\b|&&|\|\|)", source)
        yield source, *_verdict(text, *json.loads(line), continues=continues)


def _verdict(ours, original, rewritten, *, continues):
    if isinstance(ours, Diagnostic):
        # Ruby refuses an alternative that binds too, but only when it compiles the tree.
        if "tree" not in original or "in an alternative" in ours.message:
            return "refused", ours.message
        return "valid but refused" if ours.sqlstate == SYNTAX_ERROR else "unsupported", ours.message
    if "error" in original:
        # The contents of a regular expression are checked where it is compiled.
        # A body, unlike a script, may end with rescue and ensure clauses.
        # Since Ruby 4.0, a line may start with a logical operator.
        if re.search(r"unexpected (`and'|`or'|&&|\|\|),", original["error"]) and continues:
            return "refused", original["error"]
        excused = re.search(
            r"(?sm): /.*/[a-z]*$|unexpected `(rescue|ensure)', expecting end-of-in",
            original["error"],
        )
        excused = excused and (not excused[1] or ours.startswith("begin\na = "))
        return "refused" if excused else "invalid but accepted", original["error"]
    if original != rewritten:
        return "grouped otherwise", f"{ours}\n{original}\n{rewritten}"
    return "same", ""


if __name__ == "__main__":
    for program, verdict, why in compare(programs(int(sys.argv[1]), int(sys.argv[2]))):
        if verdict not in ("same", "refused", "unsupported"):
            print(f"{verdict}: {program.removeprefix(LOCALS)!r}\n    {why}")

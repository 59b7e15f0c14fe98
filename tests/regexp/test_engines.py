"""Both engines cut a text where Ruby's does, for random patterns.

A longer run, which allows any pattern to be unsupported:
PLRUBY_SEED=7 PLRUBY_REGEXP_PATTERNS=20000 ./dev test tests/regexp/test_engines.py -s
"""

import os
import random
import re

import pytest

from plx_py.diagnostics import Diagnostic
from plx_py.regexp.parser import parse
from plx_py.regexp.program import assemble
from plx_py.regexp.server import translate
from tests.regexp import regexp_patterns
from tests.support import gaps
from tests.support.compare import call_f, shortfall
from tests.support.ruby import Raised

LISTED = 500
PATTERNS = int(os.environ.get("PLRUBY_REGEXP_PATTERNS", LISTED))
TOLERATED = (
    f"{gaps.REFUSED} with 0A000",
    "raises NotImplementedError",
    "raises RegexpError where Ruby raises ArgumentError",  # A backslash at the end.
)
RUBY_PIECES = """
regexp = Regexp.new(source, { "" => 0, "i" => 1, "m" => 4 }[flags])
subjects.map do |s|
  pieces, done = [], 0
  s.scan(regexp) { pieces.push(s[done...$~.begin(0)], *$~.to_a); done = $~.end(0) }
  pieces << s[done..]
end
"""


def draw(rng):
    source, flags = regexp_patterns.pattern(rng)
    subjects = [regexp_patterns.subject(rng) for _ in range(10)]
    if re.search(r"[sS]\{", source):  # docs/regexp.md lists this difference.
        subjects = [subject.replace("ß", "s") for subject in subjects]
    return source, flags, subjects


def attempts(pattern, pieces, sets):
    """For each way to run the pattern: its name, its SQL, its argument and what Ruby gives."""
    stride = len(pattern.names) + 2
    bare = [[piece for n, piece in enumerate(cut) if n % stride < 2] for cut in pieces]
    for name, purpose, groups, sql, expected in [
        ("test", "test", False, 's COLLATE "C" ~ %s', [len(cut) > 1 for cut in pieces]),
        ("matches", "all", False, "plruby.re_pieces(s, %s, 'g')", bare),
        ("groups", "all", True, "plruby.re_group_pieces(s, %s, 'g')", pieces),
    ]:
        parts = translate(pattern, purpose, groups)
        if parts is not None and (pattern.names or not groups):
            yield (
                name,
                sql,
                "".join(p if isinstance(p, str) else sets[p.name] for p in parts),
                expected,
            )
    try:
        code = list(assemble(pattern).code)
    except Diagnostic:
        return
    yield "matcher", "plruby.re_run_pieces(s, %s::int[], 0, 'all', true)", code, pieces


def check(name, found):
    if PATTERNS == LISTED and "PLRUBY_SEED" not in os.environ:
        gaps.expect(name, found)
    else:
        gaps.survey(found, lambda gap: gap.reason.startswith(TOLERATED))


def test_random_patterns(db, ruby):
    rng = random.Random(os.environ.get("PLRUBY_SEED", "1"))
    cases = [draw(rng) for _ in range(PATTERNS)]
    names = ("word", "alpha", "letter", "lower", "upper")
    sets = {name: db.value(f"SELECT plruby.re_class(plruby.re_{name}())") for name in names}
    used, found = set(), []
    for case in cases:
        source, flags, subjects = case
        [pieces] = ruby.run(RUBY_PIECES, ("source", "flags", "subjects"), [case])
        try:
            pattern = parse(source, flags)
        except Diagnostic as error:
            if not isinstance(pieces, Raised):
                reason = f"{gaps.REFUSED} with {error.sqlstate}: {error.message}"
                found.append(gaps.Gap(reason, f"/{source}/{flags}"))
            continue
        assert not isinstance(pieces, Raised), source
        for name, sql, argument, expected in attempts(pattern, pieces, sets):
            used.add(name)
            actual = db.column(f"SELECT {sql} FROM unnest(%s::text[]) s", argument, subjects)
            assert actual == expected, (name, case)
    assert used == {"test", "matches", "groups", "matcher"}
    check("regexp", found)


def test_random_patterns_at_run_time(db, ruby):
    rng = random.Random(os.environ.get("PLRUBY_SEED", "2"))
    body = 're = flags == "i" ? /#{source}/i : /#{source}/; s =~ re'
    db.create("(source text, flags text, s text) RETURNS int", body)
    found = []
    for source, flags, subjects in (draw(rng) for _ in range(PATTERNS // 2)):
        source = source[: -1 if rng.random() < 0.2 else None]
        calls = [(source, flags, subject.replace("ß", "s")) for subject in subjects[:4]]
        for call, want in zip(calls, ruby.run(body, ("source", "flags", "s"), calls), strict=True):
            got = call_f(db, call, ["text"] * 3)
            if reason := shortfall(got, want):
                case = f"/{source}/{'i' * (flags == 'i')}"
                found.append(gaps.Gap(reason, case, f"{call}: {got}, not {want}"))
    check("regexp_at_run_time", found)


@pytest.mark.parametrize(
    "source",
    [
        r"\*\*(.+?)\*\*",
        r"\[(.*?)\]\((.*?)\)",
        r"\A[\w+\-.]+@[a-z\d\-]+(\.[a-z\d\-]+)*\.[a-z]+\z",
        r"\A\s+|\s+\z",
        r"^#+\s*(.*)$",
        r"\b(?:cat|cats|dog)\b",
        r'(\w+)=("[^"]*"|\S+)',
        r"-?\d+(?:\.\d+)?",
    ],
)
def test_everyday_patterns_run_on_the_server(source):
    assert translate(parse(source), "all", groups=True)

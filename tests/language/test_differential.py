"""Random programs of the core language agree with real Ruby, or are refused.

A longer run: PLRUBY_PROGRAMS=20000 ./dev test tests/language/test_differential.py -s
"""

import os
from collections import Counter

import psycopg
import pytest

from tests.language.programs import PARAMETERS, SIGNATURE, Program
from tests.support.compare import call_f
from tests.support.database import Database, Report
from tests.support.ruby import Raised

FIRST = int(os.environ.get("PLRUBY_FIRST_SEED", "0"))
COUNT = int(os.environ.get("PLRUBY_PROGRAMS", "100"))
SQL_TYPES = ["int", "int", "float8", "text", "boolean", "int[]"]


def outcome(db, program, wanted):
    """What became of a program, and the first difference from Ruby if there is one."""
    try:
        db.create(SIGNATURE, program.body)
    except psycopg.Error as error:
        return ("broken", str(error)) if error.sqlstate.startswith("XX") else ("refused", None)
    for call, want in zip(program.calls, wanted, strict=True):
        got = call_f(db, call, SQL_TYPES)
        if isinstance(got, Report):
            # Where two operands of one expression are both at fault, either error may come.
            if (isinstance(want, Raised) or got.sqlstate == "22003") and got.sqlstate[:2] != "42":
                continue
        elif got == want:
            continue
        return "different", f"f{call!r}: the server gives {got!r}, Ruby {want!r}"
    return "agreed", None


def verdicts(name, ruby, optimize, seeds):
    """A backend keeps the plans of every function that it has run, so each batch gets a new one."""
    with Database(dbname=name) as db:
        db.execute(f"SET plruby.optimize = {optimize}")
        for seed in seeds:
            program = Program(seed)
            try:
                wanted = ruby.run(program.body, list(PARAMETERS), program.calls)
            except RuntimeError:
                # Ruby 3.1's own compiler hangs on some jumps out of an ensure clause.
                yield seed, "unanswered", None
                continue
            with db.scratch():
                yield seed, *outcome(db, program, wanted)


@pytest.mark.parametrize("optimize", ["on", "off"])
def test_random_programs_agree_with_ruby(c_database, ruby, optimize):
    seeds = range(FIRST + (optimize == "off"), FIRST + COUNT, 2)
    batches = (seeds[n : n + 100] for n in range(0, len(seeds), 100))
    results = [r for batch in batches for r in verdicts(c_database.name, ruby, optimize, batch)]
    tally = Counter(verdict for _, verdict, _ in results)
    print(f"optimiser {optimize}: {dict(tally)}")
    assert [f"seed {seed}: {fault}" for seed, _, fault in results if fault] == []
    assert tally["agreed"] >= 0.9 * tally.total()

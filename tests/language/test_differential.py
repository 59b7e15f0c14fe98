"""Random programs of the core language agree with real Ruby, or are refused.

A longer run: PLRUBY_PROGRAMS=20000 ./dev test tests/language/test_differential.py -s
"""

import os
from collections import Counter

import psycopg
import pytest

from tests.language.programs import PARAMETERS, SIGNATURE, Program
from tests.support.compare import call_f
from tests.support.database import Report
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


@pytest.mark.parametrize("optimize", ["on", "off"])
def test_random_programs_agree_with_ruby(db, ruby, optimize):
    db.execute(f"SET plruby.optimize = {optimize}")
    tally, faults = Counter(), []
    for seed in range(FIRST + (optimize == "off"), FIRST + COUNT, 2):
        program = Program(seed)
        with db.scratch():
            verdict, fault = outcome(
                db, program, ruby.run(program.body, list(PARAMETERS), program.calls)
            )
        tally[verdict] += 1
        if fault:
            faults.append(f"seed {seed}: {fault}")
    print(f"optimiser {optimize}: {dict(tally)}")
    assert not faults, "\n".join(faults)
    assert tally["refused"] <= tally.total() / 5

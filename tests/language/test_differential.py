"""Random programs, of the core language and with objects, agree with real Ruby, or are known gaps.

A longer run, which allows any refusal:
PLRUBY_PROGRAMS=20000 ./dev test tests/language/test_differential.py -s
"""

import os
import re
from functools import partial

import pytest

from tests.language.object_programs import ObjectProgram
from tests.language.programs import Program
from tests.support import gaps
from tests.support.compare import gaps_of
from tests.support.database import Database

GENERATORS = {"core": Program, "objects": ObjectProgram}
LISTED = 100
FIRST = int(os.environ.get("PLRUBY_FIRST_SEED", "0"))
COUNT = int(os.environ.get("PLRUBY_PROGRAMS", LISTED))
UNANSWERED = "Ruby gives no answer"
EITHER_ERROR = "; two operands may both be at fault"


def gaps_of_program(db, ruby, program, case):
    try:
        found = gaps_of(db, ruby, program.signature, program.body, program.calls, case)
    except RuntimeError:
        # Ruby 3.1's own compiler hangs on some jumps out of an ensure clause.
        found = [gaps.Gap(UNANSWERED, case)]
    for gap in found:
        # The docs allow either operand's error, but only in a function that rescues nothing.
        either = re.match("raises .* Ruby raises", gap.reason) and "rescue" not in program.body
        reason = gap.reason + EITHER_ERROR if either else gap.reason
        yield gaps.Gap(reason, case, f"{gap.example}\n{program.body}")


def gaps_of_batch(name, ruby, optimize, generator, seeds):
    """A backend keeps the plans of every function that it has run, so each batch gets a new one."""
    with Database(dbname=name) as db:
        db.execute(f"SET plruby.optimize = {optimize}")
        for seed in seeds:
            yield from gaps_of_program(db, ruby, generator(seed), f"seed {seed}")


def tolerated(gap):
    return gap.reason.startswith((gaps.REFUSED, UNANSWERED)) or gap.reason.endswith(EITHER_ERROR)


@pytest.mark.parametrize("optimize", ["on", "off"])
@pytest.mark.parametrize("kind", GENERATORS)
def test_random_programs_agree_with_ruby(c_database, ruby, kind, optimize):
    seeds = range(FIRST + (optimize == "off"), FIRST + COUNT, 2)
    batches = (seeds[n : n + 100] for n in range(0, len(seeds), 100))
    run = partial(gaps_of_batch, c_database.name, ruby, optimize, GENERATORS[kind])
    found = [gap for batch in batches for gap in run(batch)]
    if (FIRST, COUNT) == (0, LISTED):
        gaps.expect(kind, found, among=[f"seed {seed}" for seed in seeds])
    else:
        gaps.survey(found, tolerated)

"""Running small functions in the server and in real Ruby, and comparing what they give."""

import json
import math
import os
import re
import resource
import subprocess
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

from tests.support.compare import refused, wrong_error
from tests.support.gaps import BREAKS, NO_ERROR, WRONG_VALUE, Gap

NOT_IN_RUBY = "the installed Ruby and ActiveSupport have no such method"
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")

RUBY = os.environ.get("PLRUBY_RUBY_4", "ruby")
"""Name a Ruby 4.0 that has ActiveSupport 8, to compare with it under the magic comment."""
_MAGIC = "" if RUBY == "ruby" else "# ruby: 4.0\n"


@dataclass
class Program:
    """A body that gives a String. With a `tolerance` its numbers compare by value, not by spelling.
    `unordered` lets the keys of JSON come in any order. Of a `varying` one, only errors count."""

    body: str
    parameters: dict[str, str]
    rows: list[list]
    unordered: bool = False
    varying: bool = False
    tolerance: float = 0
    method: str = ""
    """The one under test, if Ruby may lack it: the tables have some of later versions."""
    case: str = ""
    """Its name in a list of gaps, if not the body."""


class Result(NamedTuple):
    """`reason` is that of a gap, or None where the server does as Ruby does."""

    reason: str | None
    program: Program
    row: list
    ruby: dict
    ours: str

    @property
    def gap(self):
        names = self.program.parameters
        given = "; ".join(f"{n} = {ruby_literal(v)}" for n, v in zip(names, self.row, strict=False))
        ruby = self.ruby.get("text", self.ruby.get("classes", [""])[0])
        example = f"{self.program.body}\nwith {given}\nRuby {ruby[:300]}\nours {self.ours[:900]}"
        return Gap(self.reason, self.program.case or self.program.body, example)


def ruby_literal(value):
    match value:
        case Jsonb():
            return ruby_literal(value.obj)
        case None:
            return "nil"
        case str():
            return json.dumps(value, ensure_ascii=False).replace("#", "\\#")
        case list():
            return f"[{', '.join(map(ruby_literal, value))}]"
        case dict():
            pairs = (f"{ruby_literal(k)} => {ruby_literal(v)}" for k, v in value.items())
            return f"{{{', '.join(pairs)}}}"
        case Decimal():
            return f'BigDecimal("{value}")'
        case datetime():
            return f'Time.iso8601("{value.isoformat()}").getlocal'
        case date():
            return f"Date.new({value.year}, {value.month}, {value.day})"
    return json.dumps(value)


def ask_ruby(programs, *options):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    request = [[", ".join(p.parameters), p.body, list(map(ruby_literal, p.rows))] for p in programs]
    answer = subprocess.run(
        [RUBY, "-Ku", Path(__file__).with_name("oracle.rb"), *options],
        input=json.dumps(request).encode(),
        stdout=subprocess.PIPE,
        check=True,
        preexec_fn=cap_memory,
    )
    return json.loads(answer.stdout)


def compare(connection, programs, answers):
    """Yield a Result for each row that Ruby answers. A refusal counts if Ruby returns for one."""
    connection.execute("SET TimeZone = 'UTC'; SET statement_timeout = '10s'")
    for program, outcomes in zip(programs, answers, strict=True):
        answered = [
            (row, outcome)
            for row, outcome in zip(program.rows, outcomes, strict=True)
            if "unknown" not in outcome and not _is_rubys_bug(program.body, outcome)
        ]
        try:
            _create(connection, program)
        except psycopg.Error as error:
            reason = refused(error)
            if error.sqlstate == "42601" and "invalid regexp" not in reason:
                reason = f"{BREAKS} with a syntax error"
            returns = [(row, outcome) for row, outcome in answered if "text" in outcome]
            if returns or reason.startswith(BREAKS):
                yield Result(reason, program, *(returns or [([], {})])[0], str(error))
            continue
        casts = ", ".join(f"%s::{type}" for type in program.parameters.values())
        for row, outcome in answered:
            reason, ours = _judge(connection, f"SELECT drawn({casts})", program, row, outcome)
            yield Result(reason, program, row, outcome, ours)
        connection.execute("DROP FUNCTION drawn")


def _is_rubys_bug(body, outcome):
    text = outcome.get("text", "")
    if re.search(r"\.tr(_s)?!?\(", body):
        return "\\x" in text  # `tr("^a", "é")` gives broken UTF-8.
    if "same_time:" in body and "in_time_zone" in body:
        return "classes" in outcome  # ActiveSupport 6.1 loses a TimeWithZone's keywords.
    # Rounding a BigDecimal up gives 0 if the place is two or more left of its first digit.
    return bool(re.search(r"round\(.*:(up|ceil|floor)", body)) and text in ("0.0", "-0.0")


def _create(connection, program):
    parameters = ", ".join(f"{name} {type}" for name, type in program.parameters.items())
    create = sql.SQL("CREATE FUNCTION drawn({}) RETURNS text LANGUAGE plruby AS {}")
    connection.execute(create.format(sql.SQL(parameters), _MAGIC + program.body))


def _judge(connection, call, program, row, outcome):
    def overflows():
        return ask_ruby([replace(program, rows=[row])], "--overflow") == [[True]]

    classes = outcome.get("classes", ())
    lacking = outcome.get("missing") == program.method
    try:
        (ours,) = connection.execute(call, row, prepare=False).fetchone()
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise
        reason = wrong_error(error.sqlstate, classes, overflows)
        if reason and lacking and not reason.startswith(BREAKS):
            reason = NOT_IN_RUBY
        return reason, f"{error.sqlstate} {error.diag.message_primary}"
    if classes:
        return NOT_IN_RUBY if lacking else f"{NO_ERROR} {classes[0]}", str(ours)
    same = program.varying or _agree(outcome["text"], str(ours), program, outcome["decimal"])
    return None if same else WRONG_VALUE, str(ours)


def _agree(ruby, ours, program, decimal):
    if ruby == ours:
        return True
    if program.unordered and "=>" in ruby and sorted(ruby) == sorted(ours):
        return True
    theirs, mine = _NUMBER.split(ruby), _NUMBER.split(ours)
    margin = program.tolerance or (1e-14 if decimal else 0)
    if not margin or theirs[::2] != mine[::2]:
        return False
    numbers = zip(theirs[1::2], mine[1::2], strict=True)
    return all(math.isclose(float(a), float(b), rel_tol=margin, abs_tol=margin) for a, b in numbers)

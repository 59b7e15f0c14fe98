"""Running small functions in the server and in real Ruby, and comparing what they give."""

import json
import math
import re
import resource
import subprocess
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import psycopg
from psycopg import sql
from psycopg.types.json import Jsonb

SILENT = ("differs", "misses an error", "breaks")
"""The verdicts that go against the promise. "raises" and "refused" do not."""
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)")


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
    entry: object = field(default=None, repr=False)


class Result(NamedTuple):
    verdict: str
    program: Program
    row: list
    ruby: str
    ours: str

    def __str__(self):
        names = self.program.parameters
        given = "; ".join(f"{n} = {ruby_literal(v)}" for n, v in zip(names, self.row, strict=False))
        return (
            f"{self.verdict}: {self.program.body}\n    with {given}\n"
            f"    Ruby {self.ruby[:300]}\n    ours {self.ours[:900]}"
        )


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


def ask_ruby(programs):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    request = [[", ".join(p.parameters), p.body, list(map(ruby_literal, p.rows))] for p in programs]
    answer = subprocess.run(
        ["ruby", "-Ku", Path(__file__).with_name("oracle.rb")],
        input=json.dumps(request).encode(),
        stdout=subprocess.PIPE,
        check=True,
        preexec_fn=cap_memory,
    )
    return json.loads(answer.stdout)


def compare(connection, programs, answers=None):
    """Yield a Result for each row of each program, or one for a program that is refused."""
    connection.execute("SET TimeZone = 'UTC'; SET statement_timeout = '10s'")
    for program, outcomes in zip(programs, answers or ask_ruby(programs), strict=True):
        try:
            _create(connection, program)
        except psycopg.Error as error:
            verdict = "breaks" if error.sqlstate in (None, "XX000", "42601") else "refused"
            verdict = "refused" if "invalid regexp" in str(error) else verdict
            yield Result(verdict, program, [], "", str(error))
            continue
        casts = ", ".join(f"%s::{type}" for type in program.parameters.values())
        for row, outcome in zip(program.rows, outcomes, strict=True):
            if outcome[0] != "unknown" and not _is_rubys_bug(program.body, outcome):
                verdict, ours = _judge(connection, f"SELECT drawn({casts})", program, row, outcome)
                yield Result(verdict, program, row, outcome[1], ours)
        connection.execute("DROP FUNCTION drawn")


def _is_rubys_bug(body, outcome):
    if re.search(r"\.tr(_s)?!?\(", body):
        return "\\x" in outcome[1]  # `tr("^a", "é")` gives broken UTF-8.
    if "same_time:" in body and "in_time_zone" in body:
        return outcome[0] == "error"  # ActiveSupport 6.1 loses a TimeWithZone's keywords.
    # Rounding a BigDecimal up gives 0 if the place is two or more left of its first digit.
    return bool(re.search(r"round\(.*:(up|ceil|floor)", body)) and outcome[1] in ("0.0", "-0.0")


def _create(connection, program):
    parameters = ", ".join(f"{name} {type}" for name, type in program.parameters.items())
    create = sql.SQL("CREATE FUNCTION drawn({}) RETURNS text LANGUAGE plruby AS {}")
    connection.execute(create.format(sql.SQL(parameters), program.body))


def _judge(connection, call, program, row, outcome):
    try:
        (ours,) = connection.execute(call, row, prepare=False).fetchone()
    except psycopg.Error as error:
        ours = f"{error.sqlstate} {error.diag.message_primary}"
        if error.sqlstate is None or error.sqlstate[:2] in ("42", "XX", "57"):
            return "breaks", ours
        return ("same" if outcome[0] == "error" else "raises"), ours
    if outcome[0] == "error":
        return "misses an error", str(ours)
    same = program.varying or _agree(outcome[1], str(ours), program, outcome[2])
    return ("same" if same else "differs"), str(ours)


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

"""Running a body in the server and in real Ruby, and comparing what comes out."""

import datetime
import json
import math
from decimal import Decimal
from functools import partial

import psycopg
from psycopg.types.json import Jsonb

from plx_py.ir.errors import RUBY_CODES
from tests.support.database import Report, definition
from tests.support.gaps import BREAKS, NO_ERROR, REFUSED, WRONG_VALUE, Gap
from tests.support.ruby import Raised

PARAMETERS = """
SELECT COALESCE(p.proargnames[a.n], 'unnamed' || a.n), format_type(a.type, NULL)
FROM pg_proc p, unnest(p.proargtypes::oid[]) WITH ORDINALITY a(type, n)
WHERE p.oid = 'f'::regproc ORDER BY a.n
"""
CONVERSIONS = {
    "numeric": lambda value: Decimal(str(value)),
    "double precision": float,
    "real": float,
    "date": lambda value: datetime.date.fromisoformat(str(value)),
    "timestamp with time zone": lambda value: datetime.datetime.fromisoformat(str(value)),
    "timestamp without time zone": lambda value: datetime.datetime.fromisoformat(str(value)),
}
_CLASSES = {code: name for name, code in RUBY_CODES.items()}


def differences(database, ruby, signature, body, calls, case=""):
    """Create the body as `f`, and give a `Gap` for each call that differs from Ruby's."""
    with database.scratch():
        database.create(signature, body)
        parameters = database.rows(PARAMETERS)
        names, types = [name for name, _ in parameters], [type for _, type in parameters]
        calls = [_arguments(database, call, types) for call in calls or [()]]
        found = []
        with database.the_other_way():
            others = [call_f(database, call, types) for call in calls]
        for call, want, other in zip(calls, ruby.run(body, names, calls), others, strict=True):
            for way, got in (("", call_f(database, call, types)), (", the other way,", other)):
                if reason := shortfall(got, want, partial(ruby.overflows, body, names, call)):
                    example = f"f{tuple(call)!r}: the server{way} gives {got!r}, Ruby {want!r}"
                    found.append(Gap(reason, case, example))
                    break
        return found


def gaps_of(database, ruby, signature, body, calls, case):
    """As `differences`, where a refusal is a gap too."""
    try:
        return differences(database, ruby, signature, body, calls, case)
    except psycopg.Error as error:
        return [Gap(refused(error), case, str(error))]


def refused(error):
    """The reason of the gap that an error of CREATE is."""
    if error.sqlstate is None:
        raise error
    verb = BREAKS if error.sqlstate.startswith("XX") else REFUSED
    hint = "" if error.diag.message_hint else " and no hint"
    return f"{verb} with {error.sqlstate}{hint}: {error.diag.message_primary}"


def shortfall(got, want, overflows=lambda: False):
    """How a value or a `Report` falls short of Ruby's value or `Raised`, or None if it does not.

    An Integer past 64 bits raises by design, so 22003 is right if Ruby's run `overflows()`.
    """
    if isinstance(got, Report):
        return wrong_error(
            got.sqlstate, want.classes if isinstance(want, Raised) else (), overflows
        )
    if isinstance(want, Raised):
        return f"{NO_ERROR} {want.classes[0]}"
    return None if same(got, want) else WRONG_VALUE


def wrong_error(sqlstate, classes, overflows):
    """As `shortfall`, given the ancestors of Ruby's error, which are none if Ruby returns."""
    if sqlstate == next((RUBY_CODES[name] for name in classes if name in RUBY_CODES), None):
        return None
    if sqlstate == "22003" and overflows():
        return None
    # A syntax error, an internal error or a timeout is a fault of the generated code.
    verb = f"{BREAKS} with" if sqlstate.startswith(("42", "XX", "57")) else "raises"
    rubys = f"raises {classes[0]}" if classes else "returns"
    return f"{verb} {_CLASSES.get(sqlstate, sqlstate)} where Ruby {rubys}"


def call_f(database, arguments, types):
    """The value of `f`, or the `Report` of its error.

    A call runs directly only where plpgsql has been before it, so each is made twice.
    """
    values = [
        Jsonb(value) if type in ("json", "jsonb") and value is not None else value
        for value, type in zip(arguments, types, strict=True)
    ]
    statement = f"SELECT f({', '.join(f'%s::{type}' for type in types)})"

    def outcome(block):
        try:
            with block:
                return database.value(statement, *values)
        except psycopg.Error as error:
            if error.sqlstate is None:
                raise
            return Report.of(error.diag, statement)

    first, second = outcome(database.rehearsal()), outcome(database.connection.transaction())
    assert _gist(first) == _gist(second), f"two calls of f{tuple(arguments)!r} differ"
    return second


def _gist(outcome):
    """Once an expression has failed, plpgsql runs it as a query, which adds to the context."""
    if isinstance(outcome, Report):
        return outcome.sqlstate, outcome.message, outcome.context.splitlines()[-1:]
    return repr(outcome)


def refusal(database, signature, body, message, *, hint="", at="", sqlstate=None):
    """CREATE must fail with these words in its message and hint, and its caret before `at`."""
    __tracebackhide__ = True
    with database.scratch():
        report = database.error(definition(signature, body))
    assert message in report.message, report
    assert hint in report.hint, report
    assert report.at.startswith(at), report
    assert sqlstate in (None, report.sqlstate), report
    return report


def same(got, want):
    """Equal values. A number may have widened, but is never a boolean; NaN equals NaN."""
    if isinstance(got, list | tuple) and isinstance(want, list):
        return len(got) == len(want) and all(map(same, got, want))
    if isinstance(got, dict) and isinstance(want, dict):
        return got.keys() == want.keys() and all(same(got[key], want[key]) for key in got)
    if isinstance(got, bool) or isinstance(want, bool):
        return got is want
    if isinstance(got, float) and isinstance(want, float):
        return repr(got) == repr(want)
    if isinstance(got, Decimal | float) and isinstance(want, Decimal | float):
        return Decimal(str(got)) == Decimal(str(want)) or (math.isnan(got) and math.isnan(want))
    if isinstance(got, datetime.datetime) and got.tzinfo is None:
        got = got.replace(tzinfo=datetime.UTC)
    if isinstance(got, datetime.date) and isinstance(want, str):
        return got.isoformat() == want
    return got == want


def _arguments(database, call, types):
    """A function of one parameter takes its argument bare, unless that is a tuple."""
    values = call if isinstance(call, tuple) or len(types) != 1 else (call,)
    return [_typed(database, value, type) for value, type in zip(values, types, strict=True)]


def _typed(database, value, type):
    """The value as the function will see it, so that Ruby can be given the same."""
    if value is None:
        return None
    if type.endswith("[]"):
        return [_typed(database, item, type.removesuffix("[]")) for item in value]
    if type == "jsonb":
        return database.value("SELECT %s::jsonb", json.dumps(value))
    return CONVERSIONS[type](value) if type in CONVERSIONS else value

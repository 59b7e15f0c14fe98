"""Running a body in the server and in real Ruby, and comparing what comes out."""

import datetime
import json
import math
from decimal import Decimal

import psycopg
from psycopg.types.json import Jsonb

from tests.support.database import Report, definition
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


def differences(database, ruby, signature, body, calls):
    """Create the body as `f`, and describe each call on which the server and Ruby differ."""
    with database.scratch():
        database.create(signature, body)
        parameters = database.rows(PARAMETERS)
        types = [type for _, type in parameters]
        calls = [_arguments(database, call, types) for call in calls or [()]]
        wanted = ruby.run(body, [name for name, _ in parameters], calls)
        found = []
        for call, want in zip(calls, wanted, strict=True):
            got = call_f(database, call, types)
            if not _same_outcome(database, got, want):
                found.append(f"f{tuple(call)!r}: the server gives {got!r}, Ruby {want!r}")
        return found


def call_f(database, arguments, types):
    """The value of `f`, or the `Report` of its error."""
    values = [
        Jsonb(value) if type in ("json", "jsonb") and value is not None else value
        for value, type in zip(arguments, types, strict=True)
    ]
    statement = f"SELECT f({', '.join(f'%s::{type}' for type in types)})"
    try:
        with database.connection.transaction():
            return database.value(statement, *values)
    except psycopg.Error as error:
        if error.sqlstate is None:
            raise
        return Report.of(error.diag, statement)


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


def _same_outcome(database, got, want):
    if not isinstance(got, Report):
        return same(got, want)
    if isinstance(want, Raised):
        codes = database.column("SELECT plruby.errcode(unnest(%s::text[]))", list(want.classes))
        return got.sqlstate == next((code for code in codes if code not in want.classes), None)
    # An Integer past 64 bits raises, as the language's differences from Ruby say.
    return got.sqlstate == "22003" and type(want) is int and not -(2**63) <= want < 2**63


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

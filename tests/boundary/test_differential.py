"""Each SQL type, by each way in and each way out, against Active Record's reading of the value.

Each function is created and called under drawn settings, with a drawn migration in between.
Another draw, which allows any refusal: PLRUBY_SEED=7 ./dev test tests/boundary/test_differential.py
"""

import json
import os
import random
import subprocess
from pathlib import Path

import psycopg
import pytest

from tests.boundary.columns import ALWAYS, COLUMNS, SETUP
from tests.support import gaps
from tests.support.database import definition

pytestmark = pytest.mark.slow

SEED = int(os.environ.get("PLRUBY_SEED", "0"))
WHOLE = "[v.class, v.is_a?(Hash) ? v.sort : v].inspect"
SETTINGS = (
    "",
    "SET LOCAL DateStyle = 'SQL, DMY'; SET LOCAL IntervalStyle = sql_standard",
    "SET LOCAL DateStyle = German; SET LOCAL IntervalStyle = iso_8601",
    "SET LOCAL bytea_output = escape; SET LOCAL array_nulls = off",
    "SET LOCAL plpgsql.extra_errors = 'all'; SET LOCAL DateStyle = Postgres",
)
DEFAULTS = "RESET DateStyle; RESET IntervalStyle; RESET bytea_output; RESET array_nulls"
MIGRATIONS = (
    "",
    "",
    "ADD more int",
    "DROP spare",
    "RENAME spare TO other",
    "ALTER spare TYPE text",
)
_ROW = 'fetch_one("SELECT * FROM t WHERE id = #{id}")'
FUNCTIONS = {
    "parameter": "v = given",
    "typed row": f"v = {_ROW}.v",
    "computed name": f"v = {_ROW}[name]",
    "dynamic SQL": 'v = fetch_one("SELECT * FROM #{name.tr("v", "t")} WHERE id = #{id}").v',
}
TRIGGERS = {
    "NEW": "v = NEW.v",
    "typed NEW": "NEW #:: t\nv = NEW.v",
    "NEW[name]": "v = NEW[TG_ARGV[0]]",
}
STORES = {
    "bind": 'perform("INSERT INTO sink (v) VALUES (#{v})")',
    "dynamic bind": 'table = "sin" + "k".dup; perform("INSERT INTO #{table} (v) VALUES (#{v})")',
}
_CALL = "f(id, 'v', v) FROM t WHERE id = {}"


def functions(type, way, probes):
    """For each way out: a signature, a body, and SQL that leaves the outcome in the sink."""
    if way in TRIGGERS:
        start, signature = TRIGGERS[way], "() RETURNS trigger"
        fire = "UPDATE t SET id = id WHERE id = {}"
        for name, store in STORES.items():
            yield name, signature, f"{start}\n{store}\nNEW", fire
        kept = f"WITH u AS ({fire} RETURNING w) INSERT INTO sink (v) SELECT w FROM u"
        yield "assignment", signature, f"{start}\nNEW.w = v\nNEW", kept
        for probe in probes:
            store = f'said = ({probe}).to_s; perform("INSERT INTO sink (said) VALUES (#{{said}})")'
            yield probe, signature, f"{start}\n{store}\nNEW", fire
        return
    start, head = FUNCTIONS[way], f"(id int, name text, given {type}) RETURNS"
    kept = f"INSERT INTO sink (v) SELECT {_CALL}"
    yield "result", f"{head} {type}", f"{start}\nv", kept
    yield "emit", f"{head} SETOF {type}", f"{start}\nemit v", kept
    yield "assignment", f"{head} {type}", f"{start}\nrow #:: sink\nrow.v = v\nrow.v", kept
    for name, store in STORES.items():
        yield name, f"{head} void", f"{start}\n{store}", f"SELECT {_CALL}"
    for probe in probes:
        said = f"INSERT INTO sink (said) SELECT {_CALL}"
        yield probe, f"{head} text", f"{start}\n({probe}).to_s", said


def attempt(db, statement):
    """The error, if there is one."""
    try:
        with db.connection.transaction():
            db.execute(statement)
    except psycopg.Error as error:
        assert error.sqlstate and not error.sqlstate.startswith("XX"), error
        return error
    return None


def outcomes(db, draw, ids, signature, body, call):
    """For each row, what came out as text or the error. Or else only the refusal."""
    settings, migration = draw.choice(SETTINGS), draw.choice(MIGRATIONS)
    with db.scratch():
        db.execute(settings or DEFAULTS)
        if refusal := attempt(db, definition(signature, body)):
            return refusal
        if "trigger" in signature:
            db.execute("CREATE TRIGGER f BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f('v')")
        db.execute(f"ALTER TABLE t {migration}" if migration else "")
        found = {}
        for id in ids:
            with db.scratch():
                error = attempt(db, call.format(id))
                if error and "plruby.recompile" in str(error) and migration:
                    db.execute("SELECT plruby.recompile('f'::regproc)")
                    error = attempt(db, call.format(id))
                db.execute(DEFAULTS)
                found[id] = error or db.value("SELECT coalesce(said, v::text) FROM sink")
        return found


def as_active_record(db, probes):
    command = ["ruby", "-W0", "-EUTF-8", Path(__file__).with_name("oracle.rb"), db.name]
    environment = {**os.environ, "TZ": "UTC"}
    output = subprocess.check_output(command, input=json.dumps(probes), text=True, env=environment)
    return {int(id): said for id, said in json.loads(output).items()}


@pytest.mark.parametrize("column", COLUMNS, ids=lambda column: column.type)
def test_type(new_database, column):
    db, type, draw = new_database("LOCALE 'C'"), column.type, random.Random(f"{SEED} {column.type}")
    db.execute(SETUP)
    db.execute(f"CREATE TABLE t (id serial, spare int, v {type}, w {type})")
    db.execute(f"CREATE TABLE sink (v {type}, said text)")
    add = f"INSERT INTO t (v) VALUES (%s::text::{type}) RETURNING id"
    ids = [db.value(add, value) for value in (None, *column.values, column.draw(draw))]
    given = dict(db.rows("SELECT id, v::text FROM t"))
    probes = (*ALWAYS, *column.probes)
    results = {
        (f"{type}, from {way}: {out}", out): outcomes(db, draw, ids, *function)
        for way in (*FUNCTIONS, *TRIGGERS)
        for out, *function in functions(type, way, probes)
    }
    passed = (each for (_, out), each in results.items() if out not in probes)
    texts = {text for each in passed if isinstance(each, dict) for text in each.values()}
    rows = {text: db.value(add, text) for text in texts if not isinstance(text, Exception)}
    oracle = as_active_record(db, [*probes, WHOLE])

    found = []
    for (case, out), result in results.items():
        if isinstance(result, Exception):
            if out not in probes or any(oracle[id][out] is not None for id in ids):
                found.append(gaps.Gap(gaps.REFUSED, case, str(result)))
            continue
        for id, got in result.items():
            want = oracle[id][out if out in probes else WHOLE]
            example = f"{given[id]!r} gives {got!r}, and in Ruby {want!r}"
            if isinstance(got, Exception):
                found += [gaps.Gap("raises", case, example)] * (want is not None)
            elif want != (got if out in probes else oracle[rows[got]][WHOLE]):
                reason = gaps.NO_ERROR if want is None else gaps.WRONG_VALUE
                found.append(gaps.Gap(reason, case, example))
    if SEED:
        gaps.survey(found, lambda gap: True)
    else:
        gaps.expect("boundary", found, among=[case for case, _ in results])

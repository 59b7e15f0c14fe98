"""Each C body gives what its SQL twin gives, and survives what no compiler would pass it.

The twin runs in plpgsql, and directly. `./dev fuzz` runs many more calls, under AddressSanitizer.
PLRUBY_CALLS and PLRUBY_SEED choose them.
"""

import os
import random
import re
from pathlib import Path

import psycopg
import pytest

from plx_py.ir.functions import NATIVE
from tests.native import arguments

CALLS = int(os.environ.get("PLRUBY_CALLS", "150"))
SEED = os.environ.get("PLRUBY_SEED", "1")
TOOLS = """
CREATE FUNCTION pg_temp.expanded(items anyarray) RETURNS anyarray LANGUAGE plpgsql AS $$
DECLARE copy ALIAS FOR $0; BEGIN copy := items; RETURN copy; END $$;
CREATE FUNCTION pg_temp.shifted(items anyarray) RETURNS anyarray LANGUAGE plpgsql AS $$
DECLARE copy ALIAS FOR $0; BEGIN copy := items; copy[0] := items[1]; RETURN copy; END $$;
CREATE FUNCTION pg_temp.outcome(query text, native text, direct text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE result text;
BEGIN
  PERFORM set_config('plruby.native_helpers', native, true);
  PERFORM set_config('plruby.direct', direct, true);
  EXECUTE query INTO result;
  RETURN 'gives ' || quote_nullable(result);
EXCEPTION WHEN OTHERS THEN
  RETURN 'raises ' || SQLSTATE;
END $$
"""
PARAMETERS = """
SELECT name, type::regtype::text
FROM pg_proc, unnest(proargnames, proargtypes::oid[]) AS p(name, type)
WHERE oid = %s::regproc
"""
EACH_WAY = """
SELECT query, pg_temp.outcome(query, 'on', 'on'), pg_temp.outcome(query, 'off', 'off'),
  pg_temp.outcome(query, 'off', 'on')
FROM unnest(%s::text[]) query
"""


@pytest.mark.parametrize("helper", sorted(NATIVE))
def test_a_c_body_agrees_with_its_twin(db, helper):
    db.execute(TOOLS)
    rng, parameters = random.Random(f"{SEED} {helper}"), db.rows(PARAMETERS, f"plruby.{helper}")
    outcomes = db.rows(EACH_WAY, [arguments.call(rng, helper, parameters) for _ in range(CALLS)])
    assert [each for each in outcomes if len({*each[1:]}) > 1 or "raises XX" in each[1]][:3] == []
    assert sum(ours.startswith("gives") for _, ours, *_ in outcomes) > CALLS / 10


def test_the_list_names_every_c_body(db):
    sources = (Path(__file__).parents[2] / "ext/native").glob("*.c")
    bodies = [n for path in sources for n in re.findall(r"(?m)^NATIVE\w*\((\w+)", path.read_text())]
    assert sorted(bodies) == sorted(NATIVE)
    in_c = "SELECT probin IS NOT NULL FROM pg_proc WHERE oid = %s::regproc"
    assert all(db.value(in_c, f"plruby.{name}") for name in bodies)


def test_another_encoding_keeps_the_sql_bodies(new_database):
    latin = new_database("ENCODING LATIN1 LOCALE 'C'")
    assert latin.value("SELECT probin FROM pg_proc WHERE oid = 'plruby.str_at'::regproc") is None
    assert latin.value("SELECT plruby.str_upcase('é')") == "É"


def test_a_damaged_program_never_crashes_the_matcher(db):
    rng, answered = random.Random(SEED), 0
    db.execute("SET LOCAL statement_timeout = '30ms'")
    for _ in range(CALLS):
        program = arguments.program(rng)
        for _ in range(rng.randint(1, 3)):
            odd = [rng.randrange(-2, 22), rng.randrange(len(program) + 2), 2**31 - 1, -(2**31)]
            program[rng.randrange(len(program))] = rng.choice(odd)
        call = "SELECT plruby.re_run_pieces(%s, %s::integer[], 0, 'all', true)"
        try:
            with db.scratch():
                answered += bool(db.value(call, arguments.regexp_patterns.subject(rng), program))
        except psycopg.Error as error:
            assert not (error.sqlstate or "XX").startswith("XX"), (program, error)
    assert answered > CALLS / 2


@pytest.mark.parametrize(
    "call",
    [
        "re_run(convert_to(repeat('a', 60), 'UTF8'), '{0,0,0,5,4}', 0, 'all')",
        "hash_find_int('{1}'::int[], '{1}', 2)",
        "str_delete(repeat('a', 3000000), ARRAY[repeat('b', 3000000)])",
    ],
)
def test_a_long_call_obeys_a_cancel(db, call):
    db.execute("SET LOCAL statement_timeout = '100ms'")
    assert db.error(f"SELECT plruby.{call}").sqlstate == "57014"

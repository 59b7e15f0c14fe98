"""The cases in tests/cases/*.toml, with each way of making them faster on and off.

A case creates a function `f`. Its `calls` pair JSON arguments with a JSON result or with
"raises" and Ruby's class of error, and each `check` runs SQL that must give its `rows`, `notices`
or `error`. With `refusal`, CREATE must fail with that message.
"""

import json
import tomllib
from pathlib import Path

import pytest

from plx_py.ir.errors import RUBY_CODES
from tests.support.compare import PARAMETERS, same
from tests.support.database import Database, definition

CASES = [
    pytest.param(case, id=f"{path.stem}-{case['id']}")
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
]


@pytest.mark.parametrize("optimize", ["on", "off"])
@pytest.mark.parametrize("case", CASES)
def test_case(db, case, optimize):
    db.execute(f"SET LOCAL plruby.optimize = {optimize}; {case.get('setup', '')}")
    create = definition(case["signature"], case["body"])
    if "refusal" in case:
        assert db.error(create).message == case["refusal"]
        return
    db.execute(create)
    checks = [*case.get("check", []), *(call_check(db, *call) for call in case.get("calls", []))]
    assert checks
    if not db.value("SELECT EXISTS (TABLE pg_sequences)"):  # No rollback would undo a nextval.
        for way in (db.the_other_way, db.rehearsal):
            with way():
                for check in checks:
                    run_check(db, check)
    for check in checks:
        run_check(db, check)


def test_every_backend_compiles_a_case_to_the_same_code(c_database):
    """Each has its own hash seed, and plruby.check() must not find that a change."""

    def compile_all():
        with Database(dbname=c_database.name) as db:
            for case in (param.values[0] for param in CASES):
                if "refusal" not in case:
                    with db.scratch():
                        db.execute(case.get("setup", ""))
                        db.create(case["signature"], case["body"])
                        yield db.value("SELECT prosrc FROM pg_proc WHERE oid = 'f'::regproc")

    assert list(compile_all()) == list(compile_all())


def call_check(db, arguments, result):
    spelled = [
        f"(SELECT v FROM jsonb_to_record($json${json.dumps({'v': value})}$json$) AS r(v {type}))"
        for value, (_, type) in zip(json.loads(arguments), db.rows(PARAMETERS), strict=True)
    ]
    verb, _, name = result.partition(" ")
    outcome = {"error": [RUBY_CODES[name]]} if verb == "raises" else {"rows": f"[[{result}]]"}
    return {"sql": f"SELECT f({', '.join(spelled)})", **outcome}


def run_check(db, check):
    db.notices.clear()
    if "error" in check:
        report = db.error(check["sql"])
        said = f"{report.sqlstate} {report.message} {report.detail} {report.hint}"
        assert all(part in said for part in check["error"]), report
        return
    cursor = db.execute(check["sql"])
    if "rows" in check:
        rows = cursor.fetchall()
        assert same(rows, json.loads(check["rows"])), f"{check['sql']} gives {rows}"
    if "notices" in check:
        assert [notice.message for notice in db.notices] == check["notices"]

"""The compiler's registry of SQL functions, against pg_proc."""

import re
from pathlib import Path

import pytest

from plx_py import library
from plx_py.ir import functions
from plx_py.ir.template import Template
from plx_py.lowering.state.tables import TABLES

OVERLOADS = """
SELECT proname, provolatile::text, prorettype, proargtypes[0] FROM pg_proc
WHERE pronamespace = %s::regnamespace
"""
LEVELS = dict(zip("isv", functions.VOLATILITIES, strict=True))


@pytest.mark.parametrize("schema", ["pg_catalog", "plruby"])
def test_each_function_is_as_the_server_has_it(db, schema):
    overloads = {}
    for name, *facts in db.rows(OVERLOADS, schema):
        overloads.setdefault(name, []).append(facts)
    for name, function in functions.registered(schema).items():
        assert name in overloads, f"{schema}.{name} does not exist"
        assert function.volatility == LEVELS[max(level for level, *_ in overloads[name])], name
        results = {result for _, result, _ in overloads[name]}
        if function.result == functions.FIRST:
            assert any(result == first for _, result, first in overloads[name]), name
        elif function.result is not None:
            listed = db.value("SELECT %s::regtype::oid", function.result)
            # A built-in may have further overloads, for types that the compiler never gives it.
            assert results == {listed} if schema == "plruby" else listed in results, name


def test_each_helper_that_the_compiler_names_is_registered():
    root = Path(library.__file__).parents[1]
    folders = ("library", "lowering", "optimize", "regexp", "ir")
    paths = [p for f in folders for p in (root / f).rglob("*") if p.suffix in (".py", ".rb")]
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    named = {a or b for a, b in re.findall(r'plruby\.(\w+)\(|helper\(\s*"(\w+)"', text)}
    assert len(named) > 200
    assert named - functions.registered("plruby").keys() == set(), "Add them to ir/functions.py"


def test_each_template_calls_only_registered_functions():
    library.load()
    entries = {e for table in TABLES.values() for forms in table.entries.values() for e in forms}
    templates = [Template(entry.sql) for entry in entries if entry.sql]
    assert any(each.volatile for each in templates) and not all(t.volatile for t in templates)

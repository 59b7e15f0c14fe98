"""Fuzzes the parser, or the whole compiler: every input is accepted or refused.

    pip install atheris
    python -m tests.syntax.fuzz parser -max_total_time=1200
    ./dev run python -m tests.syntax.fuzz compiler -max_total_time=1200

It goes on after an internal error, and prints each one once with the body that caused it.
"""

import os
import sys
import tempfile
import tomllib
import traceback
from contextlib import suppress
from pathlib import Path

import atheris
import psycopg

with atheris.instrument_imports(include=["plx_py"]):
    from plx_py.catalog.remote import connection_catalog
    from plx_py.compiler import compile_body
    from plx_py.diagnostics import Diagnostic
    from plx_py.lowering import function  # noqa: F401  Imported now, to be instrumented.
    from plx_py.stack import deep_recursion
    from plx_py.syntax.parser import parse

from tests.syntax.differential import SAMPLES

CASES = Path(__file__).parents[1] / "cases"


def parser_target():
    seeds = [part for sample in SAMPLES for part in (sample, *sample.split("; "))]
    return seeds, lambda source: parse(source, ["a", "b"])


def compiler_target():
    """A body's first line, a comment, picks the signature of one of the test cases."""
    assert "PLRUBY_SERVER_LOG" in os.environ, "This creates tables: run it under ./dev run."
    connection = psycopg.connect(autocommit=True)
    connection.execute("SET check_function_bodies = off")
    seeds, signatures = [], {}
    for path in sorted(CASES.glob("*.toml")):
        for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
            name = f"f{len(seeds)}"
            with suppress(psycopg.Error):
                connection.execute(case.get("setup", ""))
            with suppress(psycopg.Error, KeyError):
                connection.execute(
                    f"CREATE FUNCTION {name}{case['signature']} LANGUAGE plpgsql AS ''"
                )
                seeds.append(f"# {name}\n{case['body']}")
                (signatures[f"# {name}"],) = connection_catalog(connection).routines(None, name)

    def check(source):
        signature = signatures.get(source.partition("\n")[0], signatures["# f0"])
        with deep_recursion():
            compile_body(source, signature, connection_catalog(connection))

    return seeds, check


def guarded(check):
    seen = set()

    def run(data):
        source = data.decode("utf-8", "ignore")
        try:
            check(source)
        except Diagnostic as refusal:
            assert 0 <= (refusal.position or 0) <= len(source)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (where := f"{place.filename}:{place.lineno}") not in seen:
                seen.add(where)
                print(f"INTERNAL ERROR at {where}: {error!r} for {source!r}", flush=True)

    return run


if __name__ == "__main__":
    target = {"parser": parser_target, "compiler": compiler_target}[sys.argv.pop(1)]
    with tempfile.TemporaryDirectory() as corpus:
        seeds, check = target()
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        atheris.Setup([*sys.argv, "-max_len=600", "-timeout=60", corpus], guarded(check))
        atheris.Fuzz()

"""Fuzzes the parser, or the whole compiler: every input is accepted or refused.

    pip install atheris
    python -m tests.syntax.fuzz parser -max_total_time=1200
    python -m tests.syntax.fuzz compiler -max_total_time=1200

It goes on after an internal error, and prints each one once with the body that caused it.
"""

import sys
import tempfile
import tomllib
import traceback
from contextlib import ExitStack, suppress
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

from plx_py.deploy.throwaway import throwaway_server
from plx_py.export import helpers
from tests.syntax.differential import SAMPLES

CASES = Path(__file__).parents[1] / "cases"


def parser_target(_stack):
    seeds = [part for sample in SAMPLES for part in (sample, *sample.split("; "))]
    return seeds, lambda source: parse(source, ["a", "b"])


def compiler_target(stack):
    """A body's first line, a comment, picks the signature of one of the test cases."""
    server = stack.enter_context(throwaway_server(extension=False))
    connection = psycopg.connect(server.dsn, autocommit=True)
    connection.execute(helpers.everything() + "SET check_function_bodies = off")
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
    with ExitStack() as stack:
        corpus = stack.enter_context(tempfile.TemporaryDirectory())
        seeds, check = target(stack)
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_text(seed, encoding="utf-8")
        atheris.Setup([*sys.argv, "-max_len=600", "-timeout=60", corpus], guarded(check))
        atheris.Fuzz()

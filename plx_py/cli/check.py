"""`plruby check FILE.sql... [--schema FILE.sql | --dsn DSN]`"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TextIO

import psycopg

from plx_py.cli import add_pg_config
from plx_py.deploy import Refusal
from plx_py.deploy.throwaway import throwaway_server
from plx_py.export import files
from plx_py.export.databases import Database, Live, Scratch
from plx_py.export.progress import progress_line
from plx_py.export.translate import Translation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE.sql", help="a script, or - for stdin")
    types = parser.add_mutually_exclusive_group()
    types.add_argument(
        "--schema",
        action="append",
        default=[],
        metavar="FILE.sql",
        help="definitions that the scripts rely on, such as db/structure.sql",
    )
    types.add_argument("--dsn", help="take types from this database, which is only read")
    add_pg_config(parser)


def run(options: argparse.Namespace) -> int:
    return int(checked_script(options, sys.stdout) is None)


def checked_script(options: argparse.Namespace, report: TextIO) -> str | None:
    """Report the scripts' problems, and give their translation unless one is an error."""
    inputs, problems = [], []
    for name in (*options.schema, *options.files):
        try:
            inputs.append(files.read(name))
        except files.UnreadableError as error:
            problems.append(error.problem)
    script = None
    if not problems:
        with progress_line() as progress, _database(options) as database:
            translation = Translation(database, progress)
            script = translation.run(inputs[: len(options.schema)], inputs[len(options.schema) :])
        problems = translation.problems
    for problem in problems:
        print(problem.report(), file=report)
    return None if any(problem.is_error for problem in problems) else script


@contextmanager
def _database(options: argparse.Namespace) -> Iterator[Database]:
    with ExitStack() as stack:
        live = options.dsn is not None
        dsn = options.dsn
        if not live:
            dsn = stack.enter_context(throwaway_server(options.pg_config, extension=False)).dsn
        try:
            connection = psycopg.connect(
                dsn, autocommit=True, client_encoding="UTF8", prepare_threshold=None
            )
            stack.callback(connection.close)
            yield Live(connection) if live else Scratch(connection)
        except psycopg.Error as error:
            hint = "Check --dsn. It takes a URL, or libpq's key=value pairs." if live else None
            raise Refusal(str(error).strip(), hint) from None

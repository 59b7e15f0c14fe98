"""`plruby check FILE.sql... [--schema FILE.sql | --dsn DSN]`"""

from __future__ import annotations

import argparse
import sys
from typing import TextIO

from plx_py.cli import add_pg_config
from plx_py.export import encodings, files, sources
from plx_py.export.progress import progress_line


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
    parser.add_argument(
        "--encoding",
        type=_encoding,
        default="UTF8",
        metavar="NAME",
        help="of the input files that have no byte order mark, such as LATIN1 (default: UTF8)",
    )
    add_pg_config(parser)


def _encoding(name: str) -> str:
    if codec := encodings.codec(name):
        return codec
    raise argparse.ArgumentTypeError(
        f"\"{name}\" is unknown; use a name of PostgreSQL's or Python's, such as LATIN1 or cp1252"
    )


def run(options: argparse.Namespace) -> int:
    return int(checked_script(options, sys.stdout) is None)


def checked_script(options: argparse.Namespace, report: TextIO) -> str | None:
    """Report the scripts' problems, and give their translation unless one is an error."""
    inputs, problems = [], []
    for name in (*options.schema, *options.files):
        try:
            inputs.append(files.read(name, options.encoding))
        except files.UnreadableError as error:
            problems.append(error.problem)
    script = None
    if not problems:
        schemas, scripts = inputs[: len(options.schema)], inputs[len(options.schema) :]
        with progress_line() as progress:
            if options.dsn is None:
                script, problems = sources.with_scratch(
                    options.pg_config, schemas, scripts, progress
                )
            else:
                script, problems = sources.with_live(
                    options.pg_config, options.dsn, scripts, progress
                )
    shown = report.encoding or "utf-8"
    for problem in problems:
        print(problem.report().encode(shown, "backslashreplace").decode(shown), file=report)
    return None if any(problem.is_error for problem in problems) else script

"""`plruby check PATH... [--schema FILE.sql | --dsn DSN]`"""

from __future__ import annotations

import argparse
import sys
from itertools import groupby
from typing import TextIO

from plx_py.cli import add_pg_config, reports
from plx_py.export import encodings, files, sources
from plx_py.export.files import File, Problem
from plx_py.export.progress import progress_line
from plx_py.export.project.ruby_files import RubyFiles
from plx_py.export.project.script import is_ruby, read_project
from plx_py.export.translate import in_order


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="PATH",
        help="a SQL script, - for stdin, a Ruby file, or a folder of Ruby files",
    )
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
        help="of the SQL scripts that have no byte order mark, such as LATIN1 (default: UTF8)",
    )
    reports.configure(parser)
    add_pg_config(parser)


def _encoding(name: str) -> str:
    if codec := encodings.codec(name):
        return codec
    raise argparse.ArgumentTypeError(
        f"\"{name}\" is unknown; use a name of PostgreSQL's or Python's, such as LATIN1 or cp1252"
    )


def run(options: argparse.Namespace) -> int:
    return int(checked_script(options, sys.stdout) is None)


def checked_script(
    options: argparse.Namespace, report: TextIO, *, inline: bool = False
) -> str | None:
    """Report the scripts' problems, and give their translation unless one is an error."""
    ruby, problems = RubyFiles(), list[Problem]()
    schemas = _scripts(options.schema, options.encoding, problems)
    scripts: list[File] = []
    for in_ruby, names in groupby(options.files, is_ruby):
        if in_ruby:
            scripts.append(read_project(list(names), ruby, problems))
        else:
            scripts += _scripts(list(names), options.encoding, problems)
    script = None
    # A Ruby file's problems say nothing of the others, where a missing script's would follow.
    if all(is_ruby(problem.file.name) for problem in problems):
        with progress_line() as progress:
            if options.dsn is None:
                script, more = sources.with_scratch(
                    options.pg_config, schemas, scripts, progress, ruby, inline=inline
                )
            else:
                script, more = sources.with_live(
                    options.pg_config, options.dsn, scripts, progress, ruby, inline=inline
                )
        problems = in_order([*problems, *more], (*schemas, *scripts))
    return None if reports.report(problems, options, report) else script


def _scripts(names: list[str], encoding: str, problems: list[Problem]) -> list[File]:
    found = []
    for name in names:
        try:
            found.append(files.read(name, encoding))
        except files.UnreadableError as error:
            problems.append(error.problem)
    return found

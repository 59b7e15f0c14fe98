"""`plruby push PATH... [--dsn DSN] [--dry-run] [--no-inline]`"""

from __future__ import annotations

import argparse
import sys

from plx_py.cli import reports
from plx_py.deploy import Refusal
from plx_py.export import sources
from plx_py.export.files import Problem
from plx_py.export.progress import progress_line
from plx_py.export.project.push import Outcome, push
from plx_py.export.project.ruby_files import RubyFiles
from plx_py.export.project.script import is_ruby, read_project
from plx_py.export.translate import in_order


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="PATH", help="a Ruby file, or a folder of them")
    parser.add_argument("--dsn", default="", help="the database (default: the PG* variables)")
    parser.add_argument(
        "--dry-run",
        action="store_true",
        help="list what would change, and exit with 1 if any would",
    )
    parser.add_argument(
        "--inline",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="write LANGUAGE sql where the server will inline the function",
    )
    reports.configure(parser)


def run(options: argparse.Namespace) -> int:
    for name in options.files:
        if not is_ruby(name):
            hint = "It takes .rb files and folders. For a SQL script, use plruby compile and psql."
            raise Refusal(f'"{name}" is no Ruby file and no folder', hint)
    ruby, problems = RubyFiles(), list[Problem]()
    project = read_project(options.files, ruby, problems)
    outcome = Outcome([], [], [])
    if not any(problem.is_error or options.strict for problem in problems):
        with (
            sources.connect(options.dsn, sources.DSN_HINT) as connection,
            progress_line() as progress,
        ):
            outcome = push(
                connection,
                project,
                ruby,
                progress,
                dry_run=options.dry_run,
                strict=options.strict,
                inline=options.inline,
            )
    if reports.report(in_order([*problems, *outcome.problems], ()), options, sys.stderr):
        if options.format == "text":
            print("plruby: nothing was changed", file=sys.stderr)
        return 1
    for change in outcome.changes:
        print(f"would {change}" if options.dry_run else change)
    for name in outcome.left:
        print(f"left in place, though no file has it: {name}")
    if not outcome.changes:
        print("nothing to change")
    return int(options.dry_run and bool(outcome.changes))

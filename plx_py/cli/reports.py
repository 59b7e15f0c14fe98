"""Problems as people, editors and CI read them."""

from __future__ import annotations

import argparse
import json
from collections.abc import Sequence
from typing import TextIO

from plx_py.export.files import Problem

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    parser.add_argument(
        "--format",
        choices=("text", "json", "github"),
        default="text",
        help="of the problems: for people, as one JSON array, or as GitHub's annotations",
    )


def report(problems: Sequence[Problem], options: argparse.Namespace, stream: TextIO) -> bool:
    """Print the problems, and say whether they make the command fail."""
    if options.format == "json":
        lines = [json.dumps(list(map(_fields, problems)), indent=2)]
    else:
        lines = list(map(_annotation if options.format == "github" else Problem.report, problems))
    shown = stream.encoding or "utf-8"
    for line in lines:
        print(line.encode(shown, "backslashreplace").decode(shown), file=stream)
    return any(problem.is_error or options.strict for problem in problems)


def _fields(problem: Problem) -> dict[str, str | int | None]:
    said, (line, column) = problem.said, problem.line_and_column or (None, None)
    return {
        "file": problem.file.name,
        "line": line,
        "column": column,
        "severity": problem.severity,
        "sqlstate": said.sqlstate,
        "message": said.message,
        "detail": said.detail,
        "hint": said.hint,
    }


def _annotation(problem: Problem) -> str:
    said, place = problem.said, f"file={problem.file.name.translate(_IN_PROPERTY)}"
    if problem.line_and_column:
        place += ",line={},col={}".format(*problem.line_and_column)
    message = "\n".join(filter(None, (said.message, said.detail, said.hint)))
    return f"::{problem.severity} {place}::{message.translate(_IN_MESSAGE)}"

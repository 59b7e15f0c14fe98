"""`plruby compile PATH... [-o OUT.sql] [--inline] [--schema FILE.sql | --dsn DSN]`"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from plx_py.cli import check
from plx_py.deploy import Refusal
from plx_py.export import files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="OUT.sql", default="-", help="where to write (default: stdout)"
    )
    parser.add_argument(
        "--inline",
        action="store_true",
        help="write LANGUAGE sql where the server will inline the function",
    )
    check.configure(parser)


def run(options: argparse.Namespace) -> int:
    output = None if options.output == "-" else Path(options.output)
    if output:
        _check_output(output, [*options.schema, *options.files])
    script = check.checked_script(options, sys.stderr, inline=options.inline)
    if script is None:
        return 1
    if output is None:
        sys.stdout.buffer.write(script.encode())
        sys.stdout.buffer.flush()
        return 0
    try:
        files.write(output, script)
    except OSError as error:
        raise Refusal(f'cannot write "{output}": {error.strerror}') from None
    return 0


def _check_output(output: Path, inputs: list[str]) -> None:
    """Refuse before the work, rather than after it."""
    if output.is_dir():
        raise Refusal(f'"{output}" is a directory', "Give -o the name of a file.")
    if not output.parent.is_dir():
        raise Refusal(f'there is no directory "{output.parent}"', "Create it first.")
    if output.suffix == ".rb":
        raise Refusal(f'"{output}" is named as Ruby, but would hold SQL', "End its name in .sql.")
    if output.is_file() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise Refusal(f'"{output}" is also an input', "Write to another file, and keep the Ruby.")

"""The `plruby` command.

A subcommand is a module of this package with `configure(parser)` and `run(options) -> status`,
and a line in `COMMANDS`. Only the chosen one is imported.
"""

from __future__ import annotations

import argparse
import importlib
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from plx_py.deploy import Refusal

COMMANDS = {
    "psql": "start a throwaway server that has the extension, and run psql on it",
    "run": "start a throwaway server that has the extension, and run a command with PG* set",
    "install": "copy the extension into a server's directories",
    "uninstall": "remove the extension from a server's directories",
    "compile": "write Ruby files and scripts as plain plpgsql, for servers without the extension",
    "check": "report every problem in Ruby files, and in the Ruby of SQL scripts",
    "push": "create or replace the routines of Ruby files in a database, as plain plpgsql",
    "helpers": "print a script that loads every run-time helper, for servers without the extension",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    name = _command_parser().parse_args(arguments[:1]).command
    command = importlib.import_module(f"{__name__}.{name}")
    parser = argparse.ArgumentParser(
        prog=f"plruby {name}", description=f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
    )
    command.configure(parser)
    own, rest = arguments[1:], list[str]()
    if parser.get_default("rest") is not None:
        own, rest = _split_off_rest(own)
    options = parser.parse_args(own, argparse.Namespace(rest=rest))

    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _exit_cleanly)
    try:
        return int(command.run(options))
    except Refusal as refusal:
        print(f"plruby: error: {refusal.message}", file=sys.stderr)
        if refusal.hint:
            print(f"plruby: hint: {refusal.hint}", file=sys.stderr)
    except OSError as error:
        print(f"plruby: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 1


def add_pg_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pg-config",
        metavar="PATH",
        help="the server's pg_config (default: $PG_CONFIG, or the one on PATH)",
    )


def _command_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="plruby",
        description="Ruby functions for PostgreSQL, compiled to plpgsql.",
        epilog="commands:\n" + "\n".join(f"  {name:11}{text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="see below")
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from plx_py.deploy.files import version

        print(f"plruby {version()}")
        parser.exit()


def _split_off_rest(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Our own options come first. All that follows is another program's, whatever it looks like."""
    first = arguments[0] if arguments else ""
    own = (
        2 if first == "--pg-config" else int(first.startswith("--pg-config=") or first == "--help")
    )
    rest = arguments[own:]
    return arguments[:own], rest[1:] if rest[:1] == ["--"] else rest


def _exit_cleanly(number: int, _frame: object) -> NoReturn:
    """Unwind, so that a throwaway server stops and its files go."""
    sys.exit(128 + number)

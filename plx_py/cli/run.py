"""`plruby run COMMAND...`"""

from __future__ import annotations

import argparse
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from plx_py.cli import add_pg_config
from plx_py.deploy import Refusal
from plx_py.deploy.throwaway import Server, throwaway_server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--pg-config PATH] COMMAND..."
    parser.set_defaults(rest=[])
    add_pg_config(parser)


def run(options: argparse.Namespace) -> int:
    if not options.rest:
        raise Refusal("no command was given", "For example: plruby run pg_dump --schema-only")
    with throwaway_server(options.pg_config) as server:
        return run_against(server, options.rest)


def run_against(server: Server, command: Sequence[str | Path]) -> int:
    """Run a command in the foreground, and give its status as a shell would."""
    environment = dict(server.environment)
    # The server's own programs come last, for those that Debian keeps off PATH.
    environment["PATH"] = f"{os.environ.get('PATH', os.defpath)}:{server.cluster.postgres.bindir}"
    try:
        process = subprocess.Popen(command, env=environment)
    except FileNotFoundError:
        raise Refusal(f'command "{command[0]}" was not found') from None
    # A Ctrl-C reaches the command as well, and psql goes on after one.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        status = process.wait()
    finally:
        signal.signal(signal.SIGINT, interrupt)
        process.terminate()
    return status if status >= 0 else 128 - status

"""`plruby psql [psql's arguments]`"""

from __future__ import annotations

import argparse

from plx_py.cli import add_pg_config
from plx_py.cli.run import run_against
from plx_py.deploy.throwaway import throwaway_server


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [--pg-config PATH] [psql's arguments]"
    parser.set_defaults(rest=[])
    add_pg_config(parser)


def run(options: argparse.Namespace) -> int:
    with throwaway_server(options.pg_config) as server:
        return run_against(server, [server.cluster.postgres.bindir / "psql", *options.rest])

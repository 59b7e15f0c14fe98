"""`plruby install`"""

from __future__ import annotations

import argparse

from plx_py.cli import add_pg_config
from plx_py.deploy.install import install
from plx_py.deploy.postgres import find_postgres


def configure(parser: argparse.ArgumentParser) -> None:
    add_pg_config(parser)


def run(options: argparse.Namespace) -> int:
    postgres = find_postgres(options.pg_config)
    install(postgres)
    print(f"Installed plruby for PostgreSQL {postgres.major} in {postgres.pkglibdir}.")
    print("In each database that is to use it, run: CREATE EXTENSION plruby;")
    print("In each that has an earlier release, run: ALTER EXTENSION plruby UPDATE;")
    return 0

"""`plruby uninstall`"""

from __future__ import annotations

import argparse

from plx_py.cli import add_pg_config
from plx_py.deploy.install import uninstall
from plx_py.deploy.postgres import find_postgres


def configure(parser: argparse.ArgumentParser) -> None:
    add_pg_config(parser)


def run(options: argparse.Namespace) -> int:
    postgres = find_postgres(options.pg_config)
    if uninstall(postgres):
        print(f"Removed plruby from {postgres.pkglibdir} and {postgres.sharedir / 'extension'}.")
    else:
        print(f"plruby is not installed in {postgres.pkglibdir}.")
    return 0

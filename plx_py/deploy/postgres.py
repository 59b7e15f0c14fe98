"""An installation of PostgreSQL, as its `pg_config` describes it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from plx_py.deploy import Refusal

_NAME_ONE = "Install PostgreSQL, or name a server with --pg-config PATH."


@dataclass(frozen=True)
class Postgres:
    major: int
    bindir: Path
    pkglibdir: Path
    sharedir: Path

    @property
    def pg_config(self) -> Path:
        return self.bindir / "pg_config"


def find_postgres(pg_config: str | Path | None = None) -> Postgres:
    """Ask this `pg_config`, else the one that $PG_CONFIG names, else the one on PATH."""
    wanted = str(pg_config or os.environ.get("PG_CONFIG") or "pg_config")
    program = shutil.which(wanted)
    if program is None:
        raise Refusal(f'"{wanted}" was not found', _NAME_ONE)
    command = [program, "--version", "--bindir", "--pkglibdir", "--sharedir"]
    answer = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    version = re.match(r"PostgreSQL (\d+)", answer)
    lines = answer.splitlines()
    if not version or len(lines) != 4:
        raise Refusal(f'"{program}" does not answer as pg_config does', _NAME_ONE)
    postgres = Postgres(int(version[1]), Path(lines[1]), Path(lines[2]), Path(lines[3]))
    if not (postgres.bindir / "postgres").exists():
        raise Refusal(f'there is no server in "{postgres.bindir}"', _NAME_ONE)
    return postgres

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from plx_py.deploy.files import PACKAGE
from tests.platform.conftest import roles  # noqa: F401

PLRUBY = (sys.executable, "-m", "plx_py.cli")
ENVIRONMENT = {"PYTHONPATH": str(PACKAGE.parent)}


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into an empty working directory."""
    monkeypatch.chdir(tmp_path)

    def run(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return run


@pytest.fixture
def target(new_database):
    """A database without the extension."""
    return new_database(extension=False)


@pytest.fixture
def plruby(write, target):
    """Runs the command, with the PG* variables set to the target."""

    def run(*words, **variables):
        environment = os.environ | ENVIRONMENT | {"PGDATABASE": target.name} | variables
        done = subprocess.run(
            [*PLRUBY, *words], env=environment, capture_output=True, text=True, check=False
        )
        assert "Traceback" not in done.stderr
        return Done(done.returncode, done.stdout, done.stderr)

    return run

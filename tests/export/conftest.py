"""Translating a script without a server of its own to start."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from plx_py.export import files
from plx_py.export.databases import Scratch
from plx_py.export.translate import Translation
from tests.support.database import Database


@pytest.fixture(scope="module")
def lasting_database(c_database):
    """Makes databases without the extension, which last for a module."""
    with ExitStack() as stack:

        def make(purpose, options=""):
            name = f"{purpose}_{os.getpid()}"
            c_database.execute(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
            stack.callback(c_database.execute, f"DROP DATABASE {name} WITH (FORCE)")
            return stack.enter_context(Database(dbname=name))

        yield make


@pytest.fixture(scope="module")
def scratch(lasting_database):
    return Scratch(lasting_database("scratch").connection)


@pytest.fixture
def translate(scratch, tmp_path, monkeypatch):
    """Gives the translation of one script or several, and the reports of its problems."""
    monkeypatch.chdir(tmp_path)

    def run(*scripts, schema=None, encoding="utf-8"):
        scratch.execute("ROLLBACK; DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        inputs = []
        for name, script in zip(("in.sql", "next.sql"), scripts, strict=False):
            Path(name).write_bytes(script if isinstance(script, bytes) else script.encode())
            inputs.append(files.read(name, encoding))
        translation = Translation(scratch, lambda file, position: None)
        output = translation.run([files.File("schema.sql", schema)] if schema else [], inputs)
        return output, [problem.report() for problem in translation.problems]

    return run

"""PostgreSQL's client programs, and what /proc knows of a backend."""

import os
import subprocess
from pathlib import Path

from plx_py.deploy.postgres import find_postgres


def run(program, *arguments, input=None, env=None):
    """Run a program of the server under test, which must succeed, and give its output."""
    done = subprocess.run(
        [find_postgres().bindir / program, *map(str, arguments)],
        input=None if input is None else input.encode(),
        env={**os.environ, "PGCLIENTENCODING": "UTF8", **(env or {})},
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def psql(database, script, **options):
    return run("psql", "-XqAt", "--set=ON_ERROR_STOP=1", database, input=script, **options)


def dump(database, *options):
    """Without the random key that newer versions put in each dump."""
    lines = run("pg_dump", *options, database).split("\n")
    return "\n".join(line for line in lines if not line.startswith(("\\restrict", "\\unrestrict")))


def has_loaded_python(database):
    return "libpython" in database.value("SELECT pg_read_file('/proc/self/maps', 0, 10000000)")


def cpu_seconds(database):
    """The backend's own time, which other load on the machine does not change."""
    fields = _proc(database, "stat").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_bytes(database, field):
    """A field of the backend's /proc status, such as RssAnon."""
    return 1024 * int(_proc(database, "status").partition(f"{field}:")[2].split()[0])


def _proc(database, name):
    return Path(f"/proc/{database.connection.info.backend_pid}/{name}").read_text()

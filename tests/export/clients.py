"""PostgreSQL's own client programs."""

import subprocess

from plx_py.deploy.postgres import find_postgres


def client(program, *arguments, script=None, encoding="utf-8"):
    command = [find_postgres(None).bindir / program, *arguments]
    done = subprocess.run(
        command, input=script, capture_output=True, encoding=encoding, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def psql(database, script, *options, encoding="utf-8"):
    """What the script prints, in the connection's default encoding."""
    arguments = ("-XqAt", "-vON_ERROR_STOP=1", *options, "-f-", database.name)
    return client("psql", *arguments, script=script, encoding=encoding)

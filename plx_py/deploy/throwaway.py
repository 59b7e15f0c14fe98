"""A server that lasts for one command, and needs no write access to the system's."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from plx_py.deploy import Refusal
from plx_py.deploy.cluster import Cluster
from plx_py.deploy.install import (
    copy_extension,
    find_build,
    installed_paths,
    readable_by_all,
    server_user,
)
from plx_py.deploy.postgres import Postgres, find_postgres
from plx_py.deploy.prefix import private_copy
from plx_py.deploy.python import Python, check_python, is_readable, running_python, system_python

DATABASE = "scratch"

_LONGEST_DIRECTORY = 60
"""A socket's whole path may have 107 bytes."""


class Server(NamedTuple):
    """An empty UTF-8 database, and a superuser's two ways to reach it."""

    dsn: str
    environment: dict[str, str]
    cluster: Cluster


@contextmanager
def throwaway_server(
    pg_config: str | Path | None = None,
    *,
    extension: bool = True,
    settings: Mapping[str, str] | None = None,
) -> Iterator[Server]:
    """Start a server, with plruby created in its database unless `extension` is false."""
    postgres = find_postgres(pg_config)
    with scratch_directory() as root:
        if extension:
            postgres = with_extension(postgres, root)
        cluster = Cluster(postgres, root / "run")
        cluster.initialize()
        with cluster.running(settings):
            psql = ("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1")
            cluster.run(*psql, cluster.dsn("postgres"), "-c", f"CREATE DATABASE {DATABASE}")
            if extension:
                cluster.run(*psql, cluster.dsn(DATABASE), "-c", "CREATE EXTENSION plruby")
            yield Server(cluster.dsn(DATABASE), cluster.environment(DATABASE), cluster)


@contextmanager
def scratch_directory() -> Iterator[Path]:
    """A temporary directory that the server's user can enter."""
    parent = Path(tempfile.gettempdir()).resolve()
    if len(bytes(parent)) > _LONGEST_DIRECTORY or not is_readable(parent, server_user().pw_uid):
        parent = Path("/tmp")
    with tempfile.TemporaryDirectory(prefix="plruby-", dir=parent) as name:
        Path(name).chmod(0o755)
        yield Path(name)


def with_extension(postgres: Postgres, root: Path) -> Postgres:
    """A private copy of the installation with plruby in it, or the original if it has to be."""
    with readable_by_all():
        copy = private_copy(postgres, root)
    if copy is not None:
        copy_extension(copy, find_build(postgres), _loadable_python(postgres))
    elif not installed_paths(postgres):
        raise Refusal(
            f'the server in "{postgres.bindir}" does not run from a private copy',
            f"Install plruby into it first: plruby install --pg-config {postgres.pg_config}",
        )
    return copy or postgres


def _loadable_python(postgres: Postgres) -> Python:
    """The system's Python stands in for one that the server cannot load, such as root's pyenv."""
    python = running_python()
    try:
        check_python(python, postgres, server_user().pw_uid)
    except Refusal:
        substitute = system_python()
        if substitute is None:
            raise
        check_python(substitute, postgres, server_user().pw_uid)
        return substitute
    return python

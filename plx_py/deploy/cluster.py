"""A cluster of our own, which listens on a socket in a private directory and nowhere else."""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from plx_py.deploy import Refusal
from plx_py.deploy.install import server_user
from plx_py.deploy.postgres import Postgres

SUPERUSER = "postgres"
PORT = 5432

_PR_SET_PDEATHSIG = 1
_START_SECONDS = 120
_SETTINGS = {"listen_addresses": "", "fsync": "off", "full_page_writes": "off", "port": str(PORT)}


class Cluster:
    """`directory` holds the data directory, the socket and the log.

    `variables` are added to the environment of the server and of the programs that `run` starts.
    """

    def __init__(self, postgres: Postgres, directory: Path) -> None:
        self.postgres = postgres
        self.directory = directory
        self.data = directory / "data"
        self.log = directory / "server.log"
        self.variables: dict[str, str] = {}
        directory.mkdir(mode=0o700)
        os.chown(directory, server_user().pw_uid, -1)

    def environment(self, database: str) -> dict[str, str]:
        """This process's environment, with libpq's variables set for this cluster only."""
        misleading = ("PGSERVICE", "PGHOSTADDR", "PGTARGETSESSIONATTRS", "PGREQUIREAUTH")
        return {
            **{name: value for name, value in os.environ.items() if name not in misleading},
            "PGHOST": str(self.directory),
            "PGPORT": str(PORT),
            "PGUSER": SUPERUSER,
            "PGDATABASE": database,
            "PLRUBY_SERVER_LOG": str(self.log),
        }

    def dsn(self, database: str) -> str:
        host = str(self.directory).replace("\\", "\\\\").replace("'", "\\'")
        return f"host='{host}' hostaddr='' port={PORT} user={SUPERUSER} dbname={database}"

    def run(self, program: str, *arguments: str | Path) -> str:
        """Run one of PostgreSQL's programs as the server's user, and give its output."""
        done = subprocess.run(
            [self.postgres.bindir / program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
            **self._process_options(),
        )
        if done.returncode:
            raise Refusal(f"{program} failed: {(done.stderr or done.stdout).strip()}")
        return str(done.stdout)

    def initialize(self, *options: str) -> None:
        self.run(
            "initdb",
            *("--pgdata", self.data, "--username", SUPERUSER, "--auth", "trust", "--no-sync"),
            *("--encoding", "UTF8", "--locale", "C.UTF-8", "--lc-messages", "C", *options),
        )

    @contextmanager
    def running(
        self, settings: Mapping[str, str] | None = None, *, keep_data: bool = False
    ) -> Iterator[None]:
        """Serve until the block ends, or this process dies. `keep_data` stops it cleanly."""
        prctl = ctypes.CDLL(None).prctl
        chosen = {**_SETTINGS, "unix_socket_directories": f'"{self.directory}"', **(settings or {})}
        options = [f"--{name}={value}" for name, value in chosen.items()]
        with self.log.open("ab") as log:
            server = subprocess.Popen(
                [self.postgres.bindir / "postgres", "-D", self.data, *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # A Ctrl-C in psql is not for the server.
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGQUIT),  # noqa: PLW1509
                **self._process_options(),
            )
        try:
            self._wait_until_ready(server)
            yield
        finally:
            server.send_signal(signal.SIGINT if keep_data else signal.SIGQUIT)
            server.wait()

    def _wait_until_ready(self, server: subprocess.Popen[Any]) -> None:
        status = self.data / "postmaster.pid"
        deadline = time.monotonic() + _START_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            lines = status.read_bytes().splitlines() if status.exists() else []
            if lines[:1] == [b"%d" % server.pid] and lines[-1].strip() == b"ready":
                return
            time.sleep(0.01)
        raise Refusal(f"the server did not start:\n{self.log.read_text(errors='replace')}")

    def _process_options(self) -> dict[str, Any]:
        """A bare environment: the caller's PATH would change which Python plpython starts."""
        environment = {"PATH": "/usr/bin:/bin", "TZ": "UTC", "LANG": "C.UTF-8", **self.variables}
        if "LD_LIBRARY_PATH" in os.environ:
            environment["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
        options: dict[str, Any] = {"cwd": self.directory, "env": environment}
        if os.geteuid() == 0:
            user = server_user()
            options.update(user=user.pw_uid, group=user.pw_gid, extra_groups=[])
        return options

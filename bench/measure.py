"""Timing statements, and printing tables."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psycopg
from psycopg import sql

HERE = Path(__file__).parent
Connection = psycopg.Connection[Any]


def connect(dbname: str | None = None) -> Connection:
    """Every language gets one core: plpgsql's loops could not use a second."""
    options = "-c max_parallel_workers_per_gather=0"
    return psycopg.connect(autocommit=True, prepare_threshold=None, dbname=dbname, options=options)


class Stopwatch:
    """Measures elapsed time or, for a busy machine, the CPU time of a local backend."""

    def __init__(self, connection: Connection, *, cpu: bool) -> None:
        self.connection = connection
        self.cpu = cpu

    def _now(self) -> float:
        if not self.cpu:
            return time.perf_counter()
        time.sleep(0.002)  # The kernel settles a process's account when it goes to sleep.
        account = Path(f"/proc/{self.connection.info.backend_pid}/schedstat")
        return int(account.read_text().split()[0]) / 1e9

    def run(self, statement: str) -> tuple[float, object]:
        """The seconds that the statement took, and its rows."""
        start = self._now()
        cursor = self.connection.execute(statement.encode())
        while cursor.nextset():
            pass
        rows = cursor.fetchall() if cursor.description else None
        return self._now() - start, rows


def fastest(runs: Sequence[Callable[[], float]], seconds: float) -> list[float]:
    """The least time of each run, taking them in turn until each has had its share of `seconds`."""
    times: list[list[float]] = [[] for _ in runs]
    for round in range(15):
        for run, own in zip(runs, times, strict=True):
            if round < 2 or sum(own) < seconds:
                own.append(run())
    return [min(own) for own in times]


def definition(name: str, signature: str, language: str, body: str) -> str:
    quoted = sql.Literal(body).as_string()
    return f"CREATE OR REPLACE FUNCTION {name}{signature} LANGUAGE {language} AS {quoted}"


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))

"""Functions as applications write them, with the extension and exported, as a ratio to plpgsql."""

from __future__ import annotations

import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import geometric_mean

from bench.measure import (
    HERE,
    Connection,
    Stopwatch,
    connect,
    definition,
    fastest,
    heading,
    milliseconds,
    row,
)
from plx_py.export.databases import Scratch
from plx_py.export.files import File
from plx_py.export.translate import Translation

Workload = dict[str, str]
_FOLDER = HERE / "functions"
_SECONDS_EACH = 0.25


def _workloads(file: str, pattern: str) -> list[Workload]:
    every = tomllib.loads((_FOLDER / f"{file}.toml").read_text(encoding="utf-8"))["workload"]
    return [each for each in every if pattern in each["name"]]


def _renamed(sql: str, name: str) -> str:
    return re.sub(r"\bf\(", f"{name}(", sql)


@contextmanager
def _undone(connection: Connection, workload: Workload) -> Iterator[None]:
    with connection.transaction(force_rollback=True):
        connection.execute(f"SET LOCAL jit = off; {workload.get('setup', '')}".encode())
        yield


def _ratios(
    ours: Stopwatch, bare: Stopwatch, workload: Workload, *, inline: bool
) -> tuple[float, list[float]]:
    """The baseline's seconds, and the ratios with the extension and exported."""
    ruby = definition("f", workload["signature"], "plruby", workload["ruby"])
    plain = definition("g", workload["signature"], "plpgsql", _renamed(workload["plpgsql"], "g"))
    with _undone(bare.connection, workload):
        translation = Translation(Scratch(bare.connection), lambda *_: None, inline=inline)
        exported = translation.run((), [File(workload["name"], ruby)])
    results: list[object] = []

    def run(watch: Stopwatch, name: str) -> float:
        with watch.connection.transaction(force_rollback=True):
            seconds, rows = watch.run(_renamed(workload["call"], name))
        results.append(rows)
        return seconds

    with _undone(ours.connection, workload), _undone(bare.connection, workload):
        ours.run(f"{ruby}; {plain}; SET LOCAL plruby.inline = {inline}")
        bare.run(exported)
        runs = [partial(run, ours, "g"), partial(run, ours, "f"), partial(run, bare, "f")]
        base, *times = fastest(runs, _SECONDS_EACH)
    if any(rows != results[0] for rows in results):
        sys.exit(f"bench: the results of {workload['name']} differ: {results[:3]}")
    return base, [seconds / base for seconds in times]


def _show(name: str, base: str, ratios: list[float]) -> None:
    row(name, base, *(f"{ratio:.{2 if ratio > 0.01 else 4}f}" for ratio in ratios))


def report(watch: Stopwatch, pattern: str) -> None:
    watch.run("CREATE DATABASE bare TEMPLATE template0")
    with connect(dbname="bare") as connection:
        bare = Stopwatch(connection, cpu=watch.cpu)
        for each in (watch, bare):
            each.run((_FOLDER / "data.sql").read_text(encoding="utf-8"))

        def rows(file: str, *, inline: bool = False) -> list[list[float]]:
            found = []
            for workload in _workloads(file, pattern):
                base, ratios = _ratios(watch, bare, workload, inline=inline)
                _show(workload["name"], milliseconds(base), ratios)
                found.append(ratios)
            return found

        def mean(name: str, ratios: list[list[float]]) -> None:
            if ratios:
                _show(f"**{name}**", "", [*map(geometric_mean, zip(*ratios, strict=True))])

        heading("Everyday function", "plpgsql", "With the extension", "Exported")
        mean("geometric mean of those, which the compiler was tuned on", tuned := rows("tuned"))
        mean("geometric mean of those, which were written afterwards", later := rows("later"))
        mean("geometric mean of all", tuned + later)
        heading("Objects and recursion", "plpgsql", "With the extension", "Exported")
        rows("objects")
        heading("Inlined", "plpgsql", "`plruby.inline = on`", "`--inline`")
        rows("inlining", inline=True)

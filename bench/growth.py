"""How time grows with the input, and memory with the rows of a query."""

from __future__ import annotations

import re
import tomllib
from functools import partial

from bench.measure import HERE, Stopwatch, connect, definition, fastest, heading, milliseconds, row

_SMALL, _LARGE = 10_000, 100_000
_ROWS = 'query("SELECT generate_series(1, #{n}) AS i")'
_STREAMS = {
    "a loop that stays a loop": f"""
        hash = 0
        {_ROWS}.each {{ |row| hash = (hash * 31 + row.i) % 1_000_003 }}
        hash""",
    "`select.map.sum`": f"{_ROWS}.select {{ _1.i.odd? }}.map {{ _1.i * 2 }}.sum",
}


def _define(body: str) -> bytes:
    return definition("grows", "(n integer) RETURNS bigint", "plruby", body).encode()


def report(watch: Stopwatch, pattern: str) -> None:
    def run(n: int) -> float:
        return watch.run(f"SELECT grows({n})")[0]

    heading("Growth", f"{_SMALL:,}", f"{_LARGE:,}", "Ratio")
    for name, body in tomllib.loads((HERE / "growth.toml").read_text(encoding="utf-8")).items():
        if pattern in name:
            watch.connection.execute(_define(body))
            small, large = fastest([partial(run, _SMALL), partial(run, _LARGE)], 0.5)
            row(name, milliseconds(small), milliseconds(large), f"{large / small:.1f}")

    heading("Peak memory of the backend", "100,000 rows", "10,000,000 rows")
    for name, body in _STREAMS.items():
        if pattern in name:
            watch.connection.execute(_define(body))
            row(name, _peak_memory(100_000), _peak_memory(10_000_000))


def _peak_memory(rows: int) -> str:
    with connect() as connection:
        connection.execute("SET jit = off")  # Loading LLVM takes memory once, whatever the rows.
        connection.execute("SELECT grows(%s)", (rows,))
        (status,) = connection.execute("SELECT pg_read_file('/proc/self/status')").fetchall()[0]
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", status)[0]
    return f"{int(kilobytes) / 1024:.0f} MB"

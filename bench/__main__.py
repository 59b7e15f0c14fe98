"""Runs the benchmark in the empty database that the PG* variables name, and prints Markdown."""

from __future__ import annotations

import argparse
import os
import re
from pathlib import Path

from bench import create, everyday, growth, speed
from bench.measure import HERE, Stopwatch, connect

_PARTS = {
    "everyday": everyday.report,
    "speed": speed.report,
    "growth": growth.report,
    "create": create.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--part", choices=_PARTS, help="run one part only")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows with this in the name")
    parser.add_argument(
        "--cpu", action="store_true", help="take the backend's CPU time, as on a busy machine"
    )
    options = parser.parse_args()
    with connect() as connection:
        for statement in (HERE / "data.sql").read_bytes().split(b";\n"):
            connection.execute(statement)
        models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        version = connection.info.parameter_status("server_version")
        clock = "CPU time of the backend" if options.cpu else "elapsed time"
        print(f"PostgreSQL {version}, {os.cpu_count()} cores of {(models or ['?'])[0]}, {clock}.")
        for name, report in _PARTS.items():
            if options.part in (None, name):
                report(Stopwatch(connection, cpu=options.cpu), options.only)


main()

"""Write the names that the latest PostgreSQL has built in, and the oldest supported one lacks.

Usage: ./dev run python tools/newer_names.py OLDEST_PG_CONFIG LATEST_PG_CONFIG
"""

from __future__ import annotations

import sys
import textwrap
from pathlib import Path

import psycopg

from plx_py.deploy.throwaway import throwaway_server

ROOT = Path(__file__).resolve().parent.parent

# A new overload counts, and so does a keyword that an older server takes for a function's name.
FUNCTIONS = """
    SELECT proname::text, oid::regprocedure::text FROM pg_proc
    WHERE NOT 'internal'::regtype = ANY (proargtypes) AND NOT 'cstring'::regtype = ANY (proargtypes)
    UNION SELECT word, catcode::text FROM pg_get_keywords() WHERE catcode <> 'U'
"""
NAMES = """
    SELECT typname::text FROM pg_type WHERE typname NOT LIKE '\\_%'
    UNION SELECT collname FROM pg_collation WHERE collname ~ '^(pg_|unicode)'
    UNION SELECT cfgname FROM pg_ts_config
    UNION SELECT rolname FROM pg_roles
    UNION SELECT name FROM pg_settings
    UNION SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')
"""
IN_NO_CATALOG = {"security_invoker"}


def built_in(pg_config: str) -> tuple[int, list[set[tuple[str, ...]]]]:
    with throwaway_server(pg_config, extension=False) as server, psycopg.connect(server.dsn) as db:
        rows = [set(db.execute(query)) for query in (FUNCTIONS, NAMES)]
        return db.info.server_version // 10_000, rows


def table(name: str, words: set[str]) -> str:
    lines = textwrap.fill(" ".join(sorted(words)), 93, subsequent_indent="    ")
    return f'{name} = vocabulary(\n    """{lines}"""\n)\n'


def main(oldest: str, latest: str) -> None:
    (first, before), (last, after) = built_in(oldest), built_in(latest)
    functions, names = (
        {row[0] for row in new - old} for old, new in zip(before, after, strict=True)
    )
    (ROOT / "plx_py/export/newer.py").write_text(
        f'"""What PostgreSQL {last} has and {first} lacks. Written by tools/newer_names.py."""\n\n'
        f"from plx_py.ir.expr_types import vocabulary\n\nVERSION = {last}\n"
        + table("FUNCTIONS", functions)
        + table("NAMES", names | IN_NO_CATALOG)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Runs a translation against the database that the user chose."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from plx_py.deploy import Refusal
from plx_py.deploy.postgres import find_postgres
from plx_py.deploy.throwaway import throwaway_server
from plx_py.diagnostics import Diagnostic
from plx_py.export.databases import Live, Scratch
from plx_py.export.files import File, Problem
from plx_py.export.progress import Progress
from plx_py.export.project.ruby_files import RubyFiles
from plx_py.export.project.script import Project
from plx_py.export.translate import Translation
from plx_py.ir.quoting import quote_ident

Outcome = tuple[str, list[Problem]]
"""The translated script, which is of no use if a problem is an error."""

DSN_HINT = "Check --dsn. It takes a URL, or libpq's key=value pairs."
_DUMP_OPTIONS = ("--schema-only", "--no-owner", "--no-privileges", "--no-comments", "--no-password")


def with_scratch(
    pg_config: str | None,
    schemas: Sequence[File],
    scripts: Sequence[File],
    progress: Progress,
    ruby: RubyFiles,
    search_path: Sequence[str] = (),
    *,
    inline: bool = False,
) -> Outcome:
    settings = {"search_path": ",".join(map(quote_ident, search_path))} if search_path else {}
    with (
        throwaway_server(pg_config, extension=False, settings=settings) as server,
        connect(server.dsn) as connection,
    ):
        translation = Translation(Scratch(connection), progress, ruby, inline=inline)
        return translation.run(schemas, scripts), translation.problems


def with_live(
    pg_config: str | None,
    dsn: str,
    scripts: Sequence[File],
    progress: Progress,
    ruby: RubyFiles,
    *,
    inline: bool = False,
) -> Outcome:
    """Nothing can be defined in a live database, so a script that has to do so gets a copy."""
    with connect(dsn, DSN_HINT) as connection:
        live = Live(connection)
        translation = Translation(live, progress, ruby, inline=inline)
        script = translation.run((), scripts)
    only_files = all(isinstance(each, Project) for each in scripts)
    if live.is_enough or (only_files and not translation.problems):
        return script, translation.problems
    try:
        return with_scratch(
            pg_config, [_dump(pg_config, dsn)], scripts, progress, ruby, live.schemas, inline=inline
        )
    except Refusal as refusal:
        said = Diagnostic(
            "what the script defines is not taken into account",
            detail=f"The database's schema could not be copied: {refusal.message}",
            hint="If the Ruby needs it, use --schema, or create it in the database first.",
        )
        return script, [Problem(scripts[0], said, is_error=False), *translation.problems]


def _dump(pg_config: str | None, dsn: str) -> File:
    parameters: dict[str, Any] = conninfo_to_dict(dsn)
    # Other users can read a command line.
    secret = {"PGPASSWORD": parameters.pop("password")} if "password" in parameters else {}
    program = find_postgres(pg_config).bindir / "pg_dump"
    done = subprocess.run(
        [program, *_DUMP_OPTIONS, "--encoding=UTF8", f"--dbname={make_conninfo(**parameters)}"],
        env=os.environ | secret,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        raise Refusal(done.stderr.decode(errors="replace").strip().partition("\n")[0])
    return File("<the database's schema>", done.stdout.decode(errors="replace"))


@contextmanager
def connect(dsn: str, hint: str | None = None) -> Iterator[psycopg.Connection[Any]]:
    try:
        with closing(
            psycopg.connect(dsn, autocommit=True, client_encoding="UTF8", prepare_threshold=None)
        ) as connection:
            yield connection
    except psycopg.Error as error:
        raise Refusal(str(error).strip(), hint) from None

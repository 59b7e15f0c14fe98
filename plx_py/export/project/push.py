"""Bringing a live database's routines in line with a project, in one transaction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import psycopg

from plx_py.catalog import Signature
from plx_py.diagnostics import Diagnostic
from plx_py.export import helpers
from plx_py.export.databases import STUB, Database
from plx_py.export.files import Problem
from plx_py.export.listing import FROM_FILE
from plx_py.export.progress import Progress
from plx_py.export.project.ruby_files import RubyFiles
from plx_py.export.project.script import Project
from plx_py.export.routines import Routine
from plx_py.export.statements import Rendered, Statement
from plx_py.export.translate import Translation
from plx_py.ir.quoting import quote_ident

_ONE_AT_A_TIME = "SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('plruby push'))"
_EXISTING = """
SELECT p.oid, p.prosrc FROM pg_catalog.pg_proc p
WHERE p.pronamespace = pg_catalog.to_regnamespace(%s) AND p.proname = %s
  AND p.proargtypes = %s::pg_catalog.text::pg_catalog.oidvector
"""
_PUSHED = """
SELECT p.oid, p.oid::pg_catalog.regprocedure::pg_catalog.text FROM pg_catalog.pg_proc p
WHERE pg_catalog.starts_with(pg_catalog.ltrim(p.prosrc, E' \\r\\n'), %s)
  AND pg_catalog.pg_has_role(p.proowner, 'USAGE')
ORDER BY 2
"""
_MAY_NOT_WRITE = ("25006", "42501", "3F000")


class Outcome(NamedTuple):
    """`changes` are sentences without a subject, and `left` the routines that no file has."""

    problems: list[Problem]
    changes: list[str]
    left: list[str]


class _Held(NamedTuple):
    """What the database had of a routine."""

    title: str
    oid: int | None
    code: str | None


class _Target(Database):
    """It notes the compiled code. Only a new signature is written at once, for callers to see."""

    missing_hint = "Migrate the database first."

    def __init__(self, connection: psycopg.Connection[Any], *, dry_run: bool) -> None:
        super().__init__(connection)
        self.schemas: list[str] = []
        self.held: dict[Routine, _Held] = {}
        self.code: dict[Routine, str] = {}
        self._dry_run = dry_run

    def follow(self, statement: Statement, rendered: Rendered) -> bool:
        assert isinstance(statement.file, Project)
        self.schemas.append(statement.file.routine_at(statement.start)[1].schema or "")
        self._write(rendered)
        return True

    def make_way(self, statement: Statement, refusal: Diagnostic) -> bool:
        return False

    def declare(self, routine: Routine, signature: Signature, *, replace: bool) -> None:
        inputs = [p.type for p in signature.parameters if p.mode not in ("out", "table")]
        key = [quote_ident(signature.schema), signature.name, " ".join(str(t.oid) for t in inputs)]
        oid, code = self.connection.execute(_EXISTING, key).fetchone() or (None, None)
        listed = ", ".join(each.sql.removeprefix("pg_catalog.") for each in inputs)
        title = f"{signature.kind} {key[0]}.{quote_ident(signature.name)}({listed})"
        if signature not in self.catalog().routines(signature.schema, signature.name):
            code = None
            self._write(routine.definition(STUB))
        self.held[routine] = _Held(title, oid, code)

    def define(self, routine: Routine, code: str) -> None:
        self.code[routine] = code

    def _write(self, rendered: Rendered) -> None:
        try:
            self.attempt(rendered)
        except Diagnostic as refusal:
            if "DROP " in (refusal.hint or ""):
                refusal.hint = f"A push drops nothing. In a migration: {refusal.hint}"
            if not (self._dry_run and refusal.sqlstate in _MAY_NOT_WRITE):
                raise

    def differing(self) -> Iterator[Routine]:
        for routine, code in self.code.items():
            held = self.held[routine].code
            if held is None or _lines(held) != _lines(code):
                yield routine


def _lines(code: str) -> list[str]:
    """The fx gem indents what it dumps. No constant in our code spans two lines."""
    return [line.strip(" \r") for line in code.strip().split("\n")]


def push(
    connection: psycopg.Connection[Any],
    project: Project,
    ruby: RubyFiles,
    progress: Progress,
    *,
    dry_run: bool,
    strict: bool,
    inline: bool = True,
) -> Outcome:
    """Nothing changes in a `dry_run`, or if a problem is an error. If `strict`, each is one."""
    with connection.transaction() as transaction:
        target = _Target(connection, dry_run=dry_run)
        target.execute(_ONE_AT_A_TIME)
        translation = Translation(target, progress, ruby, inline=inline)
        translation.run((), [project])
        problems = translation.problems
        changes, left = [], []
        if not any(each.is_error or strict for each in problems):
            left = _left(target)
            changes = _apply(target, project, problems, dry_run=dry_run)
        if dry_run or any(each.is_error or strict for each in problems):
            raise psycopg.Rollback(transaction)
    return Outcome(problems, changes, left)


def _apply(
    target: _Target, project: Project, problems: list[Problem], *, dry_run: bool
) -> list[str]:
    wanted = helpers.with_locate(helpers.references("".join(target.code.values())))
    changes = [f"create schema {quote_ident(name)}" for name in target.schemas]
    if target.code and (count := helpers.count_outdated(target.connection, wanted)):
        changes.append(f"load {count} helper{'s' * (count > 1)} into schema plruby")
        if not dry_run:
            target.execute(helpers.prelude(wanted))
    for routine in target.differing():
        held = target.held[routine]
        changes.append(f"{'replace' if held.oid else 'create'} {held.title}")
        try:
            if not dry_run:
                target.attempt(routine.definition(target.code[routine]))
        except Diagnostic as refusal:
            refusal.position = routine.statement.start
            problems.append(project.placed(Problem(project, refusal)))
    return changes


def _left(target: _Target) -> list[str]:
    ours = {held.oid for held in target.held.values()}
    rows = target.connection.execute(_PUSHED, [FROM_FILE]).fetchall()
    return [name for oid, name in rows if oid not in ours]

"""Follows scripts statement by statement, compiles their Ruby, and writes them out again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import psycopg

from plx_py.catalog import ServerError, Signature
from plx_py.compiler import compile_body
from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.emit import stored
from plx_py.emit.printer import print_listing
from plx_py.export import files, helpers, script
from plx_py.export.databases import Database
from plx_py.export.files import File, Problem, UnreadableError
from plx_py.export.progress import Progress
from plx_py.export.psql import Psql, included_path
from plx_py.export.routines import Routine, read_routine, ruby_language
from plx_py.export.script import Rendered, Statement, Token
from plx_py.stack import deep_recursion

_NEEDS_EXTENSION = re.compile(
    r"(create|alter|drop|comment on|(grant|revoke) .*?on) (procedural )?(extension|language) "
    r"(if (not )?exists )?\"?plruby\"? (?!,)"
)
_CHECKS_BODIES = re.compile(r"(re)?set (?:local |session )?check_function_bodies (?:\S+ '?(\w+))?")
_GOES_ON = "Compiling goes on without what this statement defines."
_DUPLICATE = ("42P06", "42P07", "42701", "42710", "42723")
_MISSING = ("42P01", "42703", "42704", "42883", "3F000")


@dataclass
class _Section:
    """The output for one connection, which has to start with its own helpers."""

    pieces: list[str] = field(default_factory=list)
    helpers: set[str] = field(default_factory=set)


@dataclass
class _Job:
    """A routine to compile. Its code replaces `section.pieces[index]`."""

    routine: Routine
    signature: Signature
    search_path: str | None
    section: _Section
    index: int
    defers_calls: bool = False


def _check_syntax(statement: Statement, rendered: Rendered) -> None:
    """pglast reads strings only as with standard_conforming_strings on."""
    old_strings = (
        t for t in statement.tokens if t.kind == "escaped" and statement.text(t)[0] == "'"
    )
    if not any(old_strings) and (error := rendered.syntax_error()):
        raise error


class Translation:
    def __init__(self, database: Database, progress: Progress) -> None:
        self.problems: list[Problem] = []
        self._database = database
        self._progress = progress
        self._psql = Psql()
        self._sections = [_Section()]
        self._postponed: list[_Job] = []
        self._open_files: list[Path] = []
        self._checks_bodies = True
        # Once something could not be defined, later failures may be only its consequences.
        self._incomplete = False
        self._copied = 0
        # A schema may be of a database that has run the scripts before.
        self._may_repeat = False

    def run(self, schemas: Sequence[File], scripts: Sequence[File]) -> str:
        """The `scripts` as one script without Ruby. It is of no use if a problem is an error."""
        for file in schemas:
            self._follow_file(file, written=False)
            self._end_session()
        self._may_repeat = bool(schemas)
        for file in scripts:
            self._follow_file(file, written=True)
        self._end_session()
        order = {file: number for number, file in enumerate((*schemas, *scripts))}
        self.problems.sort(key=lambda each: (order.get(each.file, -1), each.said.position or 0))
        return "".join(
            helpers.prelude(each.helpers) + "".join(each.pieces) for each in self._sections
        )

    def _end_session(self) -> None:
        for job in self._postponed:
            self._compile(job)
        self._postponed.clear()
        self._checks_bodies = True
        self._database.reset()

    def _follow_file(self, file: File, *, written: bool) -> None:
        try:
            statements = script.statements(file)
        except UnreadableError as error:
            self.problems.append(error.problem)
            self._incomplete = True
            return
        self._open_files.append(Path(file.name).resolve())
        if written:
            self._copied = 0
        for statement in statements:
            self._progress(file, statement.start)
            try:
                self._follow(statement, written=written)
            except Diagnostic as refusal:
                self.problems.append(Problem(file, refusal, is_error=written))
        self._open_files.pop()
        if written:
            self._copy(file, len(file.text))
            line_end = "\n" if file.text and not file.text.endswith("\n") else ""
            self._write(line_end + (statements[-1].unfinished if statements else ""))

    def _write(self, text: str) -> None:
        self._sections[-1].pieces.append(text)

    def _copy(self, file: File, end: int) -> None:
        self._write(file.text[self._copied : end])
        self._copied = max(self._copied, end)

    def _follow(self, statement: Statement, *, written: bool) -> None:
        head = statement.head
        if statement.is_meta:
            self._follow_command(statement, written=written)
        elif language := ruby_language(statement):
            self._follow_routine(statement, language, written=written)
        elif _NEEDS_EXTENSION.match(head):
            if written:
                self._leave_out(statement)
        elif setting := _CHECKS_BODIES.match(head):
            self._checks_bodies = (setting[2] or "").lower() not in ("off", "false", "no", "0")
        else:
            self._follow_sql(statement, written=written)

    def _leave_out(self, statement: Statement) -> None:
        file, end = statement.file, statement.tokens[-1].end
        self._copy(file, statement.start)
        self._write("/* A statement about the plruby extension is left out here. */")
        self._copied = end + file.text.startswith(";", end)

    def _follow_sql(self, statement: Statement, *, written: bool) -> None:
        rendered = statement.render(self._psql.substitutions(statement))
        certain = self._psql.is_certain(statement)
        try:
            if not self._database.follow(statement, rendered) and certain and written:
                _check_syntax(statement, rendered)
        except Diagnostic as refusal:
            if statement.head.startswith("drop ") and refusal.sqlstate != SYNTAX_ERROR:
                return
            if self._may_repeat and refusal.sqlstate in _DUPLICATE:
                return
            # The scratch server has no data, and may be older or have fewer extensions.
            excused = (
                not certain
                or statement.head.startswith(("create extension ", "do "))
                or (refusal.sqlstate == SYNTAX_ERROR and not rendered.syntax_error())
                or refusal.sqlstate in ("0A000", "2F005", "58P01")
                or (self._incomplete and refusal.sqlstate != SYNTAX_ERROR)
            )
            if excused or not written:
                self._incomplete = True
                refusal.hint = _GOES_ON
            elif refusal.sqlstate in _MISSING:
                refusal.hint = refusal.hint or self._database.missing_hint
            self.problems.append(Problem(statement.file, refusal, written and not excused))

    def _follow_command(self, statement: Statement, *, written: bool) -> None:
        command, argument = self._psql.command(statement)
        if command in ("c", "connect"):
            self._end_session()
            if written:
                self._copy(statement.file, statement.tokens[0].end + 1)
                self._sections.append(_Section())
        elif (path := included_path(statement, command, argument)) and (
            Path(path).resolve() not in self._open_files
        ):
            try:
                included = files.read(path if path != "-" else "./-")
                ruby = written and any(map(ruby_language, script.statements(included)))
            except UnreadableError as error:
                said = Diagnostic(f"{path}: {error}", statement.start)
                self.problems.append(Problem(statement.file, said, is_error=False))
                self._incomplete = True
                return
            self._follow_file(included, written=False)
            if ruby:
                hint = "Name that file on the command line instead, or include its compiled form."
                raise Diagnostic(
                    f"{path} holds Ruby, which would not be compiled", statement.start, hint=hint
                )

    def _follow_routine(self, statement: Statement, language: Token, *, written: bool) -> None:
        routine = read_routine(statement, language, self._psql.substitutions(statement))
        try:
            signature = self._database.signature(routine)
            # The branches of an \if may well define the same function.
            replace = self._may_repeat or self._psql.open_conditions > 0
            self._database.declare(routine, signature, replace=replace)
        except Diagnostic as refusal:
            if refusal.sqlstate in _MISSING:
                refusal.hint = refusal.hint or self._database.missing_hint
            raise
        if not written:
            return
        self._copy(statement.file, statement.start)
        self._copied = statement.tokens[-1].end
        section = self._sections[-1]
        job = _Job(routine, signature, self._database.search_path(), section, len(section.pieces))
        job.defers_calls = not self._checks_bodies
        self._write("")
        # A dump defines functions before the tables and the functions that they use.
        if self._checks_bodies or routine.is_block:
            self._compile(job)
        else:
            self._postponed.append(job)

    def _compile(self, job: _Job) -> None:
        routine, statement = job.routine, job.routine.statement
        self._progress(statement.file, statement.start)
        body = stored.Body(routine.body)
        try:
            with (
                self._database.searching(routine.search_path() or job.search_path),
                deep_recursion(),
            ):
                body = stored.read(routine.body)
                compiled = compile_body(
                    body.source,
                    job.signature,
                    self._database.catalog(),
                    defer_calls=job.defers_calls,
                )
                listing = print_listing(compiled.function, body.source)
        except Diagnostic as refusal:
            self._report(routine, body, refusal, is_error=True)
        except ServerError as error:
            said = Diagnostic(error.message, sqlstate=error.sqlstate, hint=error.hint)
            self._report(routine, body, said, is_error=True)
        except psycopg.Error:
            raise
        except Exception as error:  # A fault of ours in one routine should not hide the others.
            hint = "This is a bug in plruby. Please report it, with this statement."
            said = Diagnostic(f"internal error: {error!r}", hint=hint)
            self._report(routine, body, said, is_error=True)
        else:
            for warning in compiled.warnings:
                self._report(routine, body, warning, is_error=False)
            job.section.helpers |= helpers.references(compiled.code)
            job.section.pieces[job.index] = statement.render(routine.changes(listing)).sql
            self._define(job, listing)

    def _define(self, job: _Job, code: str) -> None:
        statement = job.routine.statement
        try:
            with self._database.searching(job.search_path):
                self._database.define(job.routine, code)
        except Diagnostic as refusal:
            refusal.position = statement.start
            if job.routine.is_block:
                self._incomplete, refusal.hint = True, _GOES_ON
            self.problems.append(Problem(statement.file, refusal, not job.routine.is_block))

    def _report(
        self, routine: Routine, body: stored.Body, said: Diagnostic, *, is_error: bool
    ) -> None:
        inside, statement = said.position, routine.statement
        said.position = statement.start if inside is None else routine.locate(body.locate(inside))
        self.problems.append(Problem(statement.file, said, is_error))

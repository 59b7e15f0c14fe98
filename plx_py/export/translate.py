"""Follows scripts statement by statement, compiles their Ruby, and writes them out again."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from plx_py.catalog import Signature
from plx_py.diagnostics import Diagnostic
from plx_py.export import encodings, files, helpers, leftovers
from plx_py.export.compiling import Bodies
from plx_py.export.databases import Database
from plx_py.export.files import File, Problem, UnreadableError
from plx_py.export.output import Edit, Output
from plx_py.export.progress import Progress
from plx_py.export.project.ruby_files import RubyFiles
from plx_py.export.project.script import Project
from plx_py.export.psql import Psql, boolean
from plx_py.export.rehearsal import Rehearsal
from plx_py.export.routines import Routine, read_routine, ruby_language
from plx_py.export.script import BRANCHING, CONNECTING, OTHER_BRANCH, QUITTING, Reader
from plx_py.export.statements import Command, Statement
from plx_py.export.tokens import Token
from plx_py.linking.functions import bindings

_Role = Literal["schema", "script", "included"]
"""Only a script is written. An included file runs with it, and a schema does not run at all."""

_NEEDS_EXTENSION = re.compile(
    r"(?i)(create|alter|drop|comment on|(grant|revoke) .*?on) (or replace )?(trusted )?"
    r"(procedural )?(extension|language) (if (not )?exists )?[\"']?plruby[\"']? (?!,)"
)
_CHECKS_BODIES = re.compile(r"(re)?set (?:local |session )?check_function_bodies (?:\S+ '?(\w+))?")
_INCLUDING = ("i", "include", "ir", "include_relative")
_LEFT_OUT = "/* A statement about the plruby extension is left out here. */"
_SKIPPED = "DO $$ BEGIN RAISE 'the Ruby here was not compiled, since psql was to skip it'; END $$"


@dataclass(eq=False)
class _Job:
    """A routine to compile. The server has its signature if it is `declared`."""

    routine: Routine
    signature: Signature
    search_path: str | None
    declared: bool
    edits: dict[Token, Edit]
    loader: Edit
    defers_calls: bool


class Translation:
    def __init__(
        self,
        database: Database,
        progress: Progress,
        ruby: RubyFiles | None = None,
        *,
        inline: bool = False,
    ) -> None:
        self.problems: list[Problem] = []
        self._database = database
        self._progress = progress
        self._rehearsal = Rehearsal(database, self.problems)
        self._bodies = Bodies(ruby or RubyFiles(), inline=inline)
        self._linked: dict[_Job, set[str]] = {}
        self._from_files: set[tuple[object, ...]] = set()
        self._psql = Psql()
        self._output = Output()
        self._postponed: list[_Job] = []
        self._open_files: list[Path] = []
        self._checks_bodies = True
        self._included_ruby = 0
        self._last: File | None = None

    def run(self, schemas: Sequence[File], scripts: Sequence[File]) -> str:
        """The `scripts` as one script without Ruby. It is of no use if a problem is an error."""
        for file in schemas:
            self._follow_file(file, "schema")
            self._end_session()
        self._psql.doubt()
        self._rehearsal.start_scripts(after_schema=bool(schemas))
        self._last = scripts[-1] if scripts else None
        for file in scripts:
            waiting = len(self._postponed)
            self._follow_file(file, "script")
            if isinstance(file, Project):  # Its routines may call each other in any order.
                for job in self._postponed[waiting:]:
                    self._compile(job)
                del self._postponed[waiting:]
        self._end_session()
        self.problems[:] = in_order(self.problems, (*schemas, *scripts))
        return self._output.text()

    def _end_session(self) -> None:
        for job in self._postponed:
            self._compile(job)
        self._postponed.clear()
        self._checks_bodies = self._psql.conforming_strings = True
        self._database.reset()

    def _follow_file(self, file: File, role: _Role) -> None:
        reader, declarations = Reader(file, self._psql), []
        self._open_files.append(Path(file.name).resolve())
        if role == "script":
            self._output.begin(file, reader.data)
        for unit in reader:
            self._progress(file, unit.start)
            try:
                if isinstance(unit, Command):
                    self._follow_command(unit, role)
                else:
                    self._follow_statement(unit, role)
            except Diagnostic as refusal:
                self.problems.append(Problem(file, refusal, is_error=role != "schema"))
            if role == "script":
                if declaration := encodings.declaration(unit):
                    declarations += [declaration] * (unit.runs is not False)
                    self._output.declare(declaration)
                elif unit.runs is not False and encodings.may_change(unit):
                    self._output.lose_encoding()
                self._output.offer(reader.free_place)
        self._open_files.pop()
        self.problems += reader.problems
        self._rehearsal.is_incomplete |= any(problem.is_error for problem in reader.problems)
        if role == "script":
            self._output.end(reader.unfinished)
        if said := encodings.contradiction(file, declarations):
            self.problems.append(Problem(file, said))

    def _follow_statement(self, statement: Statement, role: _Role) -> None:
        if _NEEDS_EXTENSION.match(statement.head):
            if role == "script":
                self._output.replace_statement(statement, _LEFT_OUT)
            elif role == "included" and statement.runs is not False:
                hint = "Name this file on the command line instead, or include its compiled form."
                said = Diagnostic("this needs the plruby extension", statement.start, hint=hint)
                self.problems.append(Problem(statement.file, said, is_error=False))
            return
        if statement.runs is False:
            if role == "script" and leftovers.in_statement(statement):
                self._output.replace_statement(statement, _SKIPPED)
            return
        if language := ruby_language(statement):
            self._follow_routine(statement, language, role)
            return
        if isinstance(project := statement.file, Project):
            schema = project.routine_at(statement.start)[1].schema
            if self._database.catalog().has_schema(schema or ""):
                return
        if setting := _CHECKS_BODIES.match(statement.head):
            self._checks_bodies = boolean(setting[2] or "") is not False
        elif statement.sender != OTHER_BRANCH and not self._rehearsal.follow(
            statement, written=role == "script"
        ):
            return
        if role != "schema" and (found := leftovers.in_statement(statement)):
            self.problems.append(Problem(statement.file, *found))

    def _follow_command(self, command: Command, role: _Role) -> None:
        if command.name in BRANCHING and role != "schema":
            self._output.branch(command.name)
        if command.runs is False:
            return
        if command.name in CONNECTING:
            self._end_session()
            self._rehearsal.connect(command.argument)
            if role != "schema":
                self._output.connect()
        elif command.name in _INCLUDING:
            self._include(command, role)
        elif command.name in QUITTING and role == "script" and command.file is not self._last:
            said = Diagnostic("psql stops here, before the files that follow", command.start)
            self.problems.append(Problem(command.file, said, is_error=False))
        if role != "schema" and (leftover := leftovers.in_command(command)):
            raise leftover

    def _include(self, command: Command, role: _Role) -> None:
        if role == "script":
            self._output.lose_encoding()
        relative = command.name in ("ir", "include_relative")
        directory = Path(command.file.name).parent if relative else self._psql.directory
        path = directory / os.path.expanduser(command.argument or "")  # noqa: PTH111
        try:
            if command.argument is None:
                said = Diagnostic("its name is known only when psql runs")
                raise UnreadableError(File("the included file", ""), said)
            if path.resolve() in self._open_files:
                return
            name = "./-" if path == Path("-") else str(path)
            included = files.read(name, command.file.assumed_encoding or "utf-8")
        except UnreadableError as error:
            said = Diagnostic(f"{error.problem.file.name}: {error}", command.start)
            self.problems.append(Problem(command.file, said, is_error=False))
            self._rehearsal.is_incomplete = True
            self._psql.doubt()
            return
        before = self._included_ruby
        self._follow_file(included, "schema" if role == "schema" else "included")
        if role == "script" and self._included_ruby > before:
            hint = "Name that file on the command line instead, or include its compiled form."
            message = f"{path} holds Ruby, which would not be compiled"
            raise Diagnostic(message, command.start, hint=hint)

    def _follow_routine(self, statement: Statement, language: Token, role: _Role) -> None:
        self._included_ruby += role == "included"
        routine = read_routine(statement, language)
        signature, declared = self._rehearsal.declare(routine)
        if routine.is_library:
            self._bodies.add_library(routine, signature)
        if role != "script":
            return
        for guess in statement.guesses:
            message = f"the value of {guess.text} may be another when psql runs"
            hint = "The Ruby is compiled for the value that the script sets last."
            said = Diagnostic(message, guess.start, hint=hint)
            self.problems.append(Problem(statement.file, said, is_error=False))
        edits = {token: self._output.replace(token) for token in routine.changes("")}
        if isinstance(statement.file, Project):
            self._check_once(statement, signature)
        path, loader = self._database.search_path(), self._output.loader(statement)
        job = _Job(routine, signature, path, declared, edits, loader, not self._checks_bodies)
        # A dump defines functions before the tables and the functions that they use.
        if isinstance(statement.file, Project) or not (self._checks_bodies or routine.is_block):
            self._postponed.append(job)
            self._bodies.later.add(signature.name)
        else:
            self._compile(job)
            self._relink(signature)

    def _check_once(self, statement: Statement, signature: Signature) -> None:
        inputs = (p.type for p in signature.parameters if p.mode not in ("out", "table"))
        key = (signature.schema, signature.name, *inputs)
        if key in self._from_files:
            hint = "Give one of the two another name, or other parameters."
            raise Diagnostic(f"{signature.name} is declared twice", statement.start, hint=hint)
        self._from_files.add(key)

    def _relink(self, library: Signature) -> None:
        """As the extension would, compile again what requires a library that is replaced."""
        name = f"{library.schema}/{library.name}"
        for job, names in list(self._linked.items()) if library.is_library else ():
            if name in names and not job.routine.is_block:
                self._compile(job)

    def _compile(self, job: _Job) -> None:
        routine, statement = job.routine, job.routine.statement
        self._progress(statement.file, statement.start)
        with self._database.searching(routine.search_path() or job.search_path):
            code, problems = self._bodies.compile(
                routine, job.signature, self._database.catalog(), defer_calls=job.defers_calls
            )
        for problem in problems:
            self._rehearsal.blame_version(problem.said)
        self.problems += problems
        if code is None:
            return
        self._linked[job] = set(bindings(code).values())
        job.loader.helpers |= helpers.references(code)
        for token, text in routine.changes(code).items():
            job.edits[token].text = text
        if job.declared:
            self._rehearsal.define(routine, code, job.search_path)


def in_order(problems: Sequence[Problem], inputs: Sequence[File]) -> list[Problem]:
    """Each in its own file, and once, though many routines may reach it."""
    placed = (p.file.placed(p) if isinstance(p.file, Project) else p for p in problems)
    once = {
        (p.file.name, p.said.position, p.said.message, p.is_error): p for p in list(placed)[::-1]
    }
    order = {file: number for number, file in enumerate(inputs)}
    return sorted(
        [*reversed(once.values())],
        key=lambda p: (order.get(p.file, -1), p.file.name, p.said.position or 0),
    )

"""Runs a script's definitions for their types, and judges whether a failure is the script's."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from plx_py.catalog import Signature
from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.export import newer
from plx_py.export.databases import DUPLICATE, Database
from plx_py.export.files import Problem
from plx_py.export.routines import Routine
from plx_py.export.statements import Statement

_T = TypeVar("_T")

_GOES_ON = "Compiling goes on without what this statement defines."
_MISSING = ("42P01", "42703", "42704", "42883", "3F000")
_ABSENT = (*_MISSING, "22023", "42939")
_IN_DATABASE = re.compile(r"create (?!(database|role|user) )")
# What a server has from its machine or its cluster, rather than from a script.
_LOCAL = re.compile(r'(?:tablespace|collation) ".*" (?:for .* )?does not exist|.*\blocale\b|ICU ')


class Rehearsal:
    """`is_incomplete` once something was not defined: later failures may be its consequences."""

    def __init__(self, database: Database, problems: list[Problem]) -> None:
        self.is_incomplete = False
        self._database = database
        self._problems = problems
        self._has_defined = False
        # A schema may be of a database that has run the scripts before.
        self._after_schema = False
        # One database stands for all, so a definition may meet its namesake from another.
        self._has_moved = False

    def start_scripts(self, *, after_schema: bool) -> None:
        self._after_schema = after_schema
        self._has_defined = self._has_moved = False

    def connect(self, database: str | None) -> None:
        self._has_moved |= self._has_defined and database not in ("", "-")

    def follow(self, statement: Statement, *, written: bool) -> bool:
        """Run a statement that is not Ruby, if it matters. Gives False after an error."""
        rendered = statement.render({})
        self._has_defined |= _IN_DATABASE.match(statement.head) is not None
        self.is_incomplete |= statement.sender == "gexec"
        try:
            ran = self._retrying(statement, lambda: self._database.follow(statement, rendered))
            error = _syntax_error(statement) if written and not ran else None
            if error and _is_certain(statement, error):
                raise error
        except Diagnostic as refusal:
            if statement.head.startswith("drop ") and refusal.sqlstate != SYNTAX_ERROR:
                return True
            if (self._after_schema or self._has_moved) and refusal.sqlstate in DUPLICATE:
                return True
            excused = (
                not written
                or not _is_certain(statement, refusal)
                or statement.head.startswith(("create extension ", "do "))
                or self._is_the_servers(statement, refusal)
                or (self.is_incomplete and refusal.sqlstate != SYNTAX_ERROR)
            )
            if excused:
                self._go_on(statement, refusal)
                return True
            self._problems.append(Problem(statement.file, self._advised(refusal)))
            return False
        return True

    def declare(self, routine: Routine) -> tuple[Signature, bool]:
        """Its signature, and whether the server could take it. Raises a Diagnostic."""
        statement, database = routine.statement, self._database
        # The branches of an \if may well define the same function.
        replace = self._after_schema or self._has_moved or not statement.runs
        self._has_defined = True
        try:
            signature = database.signature(routine)
        except Diagnostic as refusal:
            raise self._advised(refusal) from None
        try:
            self._retrying(
                statement,
                lambda: database.declare(routine, signature, replace=replace),
                always=not statement.runs,
            )
        except Diagnostic as refusal:
            if not self.blame_version(refusal):
                raise self._advised(refusal) from None
            self._go_on(statement, refusal)
            return signature, False
        return signature, True

    def define(self, routine: Routine, code: str, search_path: str | None) -> None:
        statement = routine.statement
        try:
            with self._database.searching(search_path):
                self._database.define(routine, code)
        except Diagnostic as refusal:
            refusal.position = statement.start
            if routine.is_block:
                self._go_on(statement, refusal)
            else:
                self._problems.append(Problem(statement.file, refusal))

    def blame_version(self, refusal: Diagnostic) -> bool:
        """Say so in the refusal, if it is about something that a later PostgreSQL has."""
        version = self._database.version
        functions = re.findall(r'function "?(?:pg_catalog\.)?(\w+)', refusal.message)
        names = re.findall(r'"(?:pg_catalog\.|information_schema\.)?(\w+)', refusal.message)
        is_newer = not newer.FUNCTIONS.isdisjoint(functions) or not newer.NAMES.isdisjoint(names)
        if is_newer := is_newer and version < newer.VERSION and refusal.sqlstate in _ABSENT:
            refusal.detail = (
                f"The server here is PostgreSQL {version}, and a later one may have it. "
                "--pg-config chooses another."
            )
        return is_newer

    def _is_the_servers(self, statement: Statement, refusal: Diagnostic) -> bool:
        """The server here has no data, and may be older or have fewer extensions and locales."""
        return (
            self.blame_version(refusal)
            or (refusal.sqlstate == SYNTAX_ERROR and not _syntax_error(statement))
            or refusal.sqlstate in ("0A000", "2F005", "58P01")
            or _LOCAL.match(refusal.message) is not None
        )

    def _retrying(self, statement: Statement, run: Callable[[], _T], *, always: bool = False) -> _T:
        """A definition takes the place of one that another database, or another branch, has."""
        try:
            return run()
        except Diagnostic as refusal:
            if not (always or self._has_moved) or not self._database.make_way(statement, refusal):
                raise
        return run()

    def _advised(self, refusal: Diagnostic) -> Diagnostic:
        self.blame_version(refusal)
        if refusal.sqlstate in _MISSING:
            refusal.hint = refusal.hint or self._database.missing_hint
        return refusal

    def _go_on(self, statement: Statement, refusal: Diagnostic) -> None:
        self.is_incomplete, refusal.hint = True, _GOES_ON
        self._problems.append(Problem(statement.file, refusal, is_error=False))


def _is_certain(statement: Statement, refusal: Diagnostic) -> bool:
    """No value of a variable mends a syntax error that comes before it."""
    return statement.is_certain_up_to(
        refusal.position if refusal.sqlstate == SYNTAX_ERROR else None
    )


def _syntax_error(statement: Statement) -> Diagnostic | None:
    """As the latest PostgreSQL would find it."""
    return statement.render(statement.standard_strings).syntax_error()

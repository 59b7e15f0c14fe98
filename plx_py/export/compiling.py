"""Compiling the bodies of a run, with the libraries and the files that they require."""

from __future__ import annotations

import re
from pathlib import Path

import psycopg

from plx_py.catalog import Catalog, ServerError, Signature, StoredLibrary
from plx_py.compiler import Compiled, compile_body, in_database
from plx_py.diagnostics import Diagnostic
from plx_py.emit import stored
from plx_py.export import leftovers, listing
from plx_py.export.files import File, Problem
from plx_py.export.inlining import as_sql
from plx_py.export.project.ruby_files import RubyFiles
from plx_py.export.project.script import Project
from plx_py.export.routines import Routine
from plx_py.stack import deep_recursion

_CALLED_BY_THE_BODY = re.compile(r", called on line \d+\.$")
"""The body of a file's routine is not the user's."""


class Bodies:
    """It knows the libraries that the scripts define, which no database here has."""

    def __init__(self, ruby: RubyFiles, *, inline: bool) -> None:
        self._ruby = ruby
        self._inline = inline
        self.later: set[str] = set()
        """The names of the routines that the output may define after the one at hand."""
        self._libraries: dict[tuple[str, str], StoredLibrary] = {}

    def add_library(self, routine: Routine, signature: Signature) -> None:
        schema, name = signature.schema, signature.name
        self._libraries[schema, name] = StoredLibrary(schema, f"{name}()", routine.body, True)

    def compile(
        self, routine: Routine, signature: Signature, catalog: Catalog, *, defer_calls: bool
    ) -> tuple[str | None, list[Problem]]:
        """The plpgsql, unless a problem is an error."""
        body = stored.Body(routine.body)
        try:
            with deep_recursion():
                body = stored.read(routine.body)
                compiled = self._compiled(
                    routine, body, signature, catalog, defer_calls=defer_calls
                )
                in_sql = as_sql(compiled, routine, signature, self.later) if self._inline else None
                code = _code(routine, body, compiled, in_sql)
        except Diagnostic as refusal:
            errors = [refusal, *refusal.others]
        except ServerError as error:
            errors = [Diagnostic(error.message, sqlstate=error.sqlstate, hint=error.hint)]
        except psycopg.Error:
            raise
        except Exception as error:  # A fault of ours in one routine should not hide the others.
            hint = "This is a bug in plruby. Please report it, with this statement."
            errors = [Diagnostic(f"internal error: {error!r}", hint=hint)]
        else:
            return code, [
                _problem(routine, body, each, is_error=False) for each in compiled.warnings
            ]
        return None, [_problem(routine, body, each, is_error=True) for each in errors]

    def _compiled(
        self,
        routine: Routine,
        body: stored.Body,
        signature: Signature,
        catalog: Catalog,
        *,
        defer_calls: bool,
    ) -> Compiled:
        def look_up(schema: str | None, name: str) -> StoredLibrary | None:
            for each in (schema,) if schema else catalog.search_path():
                if found := self._libraries.get((each, name)) or catalog.library(each, name):
                    return found
            return None

        file, start = routine.statement.file, routine.statement.start
        home = file.routine_at(start)[1].path if isinstance(file, Project) else Path(file.name)
        find = self._ruby.finder(home, in_database(look_up, body.code))
        return compile_body(
            body.source,
            signature,
            catalog,
            defer_calls=defer_calls,
            every_error=True,
            find=find,
            parsed=self._ruby.parsed,
        )


def _code(routine: Routine, body: stored.Body, compiled: Compiled, in_sql: str | None) -> str:
    if said := leftovers.in_text(compiled.code):
        said.position = max(body.source.lower().find("plruby"), 0)
        raise said
    file = routine.statement.file
    if routine.is_library:
        return stored.exported_library(body.source, "\n".join(compiled.notes))
    if isinstance(file, Project):
        own = file.routine_at(routine.statement.start)[1]
        line = own.file.text.count("\n", 0, own.at) + 1
        return listing.of_file(compiled, line, own.head, in_sql)
    line = file.text.count("\n", 0, routine.locate(body.locate(0))) + 1
    if in_sql:
        return f"{in_sql}\n{stored.trailer(body.source).rstrip()}"
    return listing.of_script(compiled, Path(file.name).name, line)


def _problem(routine: Routine, body: stored.Body, said: Diagnostic, *, is_error: bool) -> Problem:
    statement = routine.statement
    if isinstance(statement.file, Project) and said.detail:
        said.detail = _CALLED_BY_THE_BODY.sub(".", said.detail)
    if said.elsewhere and said.elsewhere[0].name.lower().endswith(".rb"):
        source, said.position = said.elsewhere
        return Problem(File(source.name, source.text), said, is_error)
    inside, said.detail = said.position, said.whole_detail
    said.position = statement.start if inside is None else routine.locate(body.locate(inside))
    return Problem(statement.file, said, is_error)

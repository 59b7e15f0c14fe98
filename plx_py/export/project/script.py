"""The routines of Ruby files, as a SQL script that creates them.

A top-level `def` under `#:: FUNCTION ...` becomes a function whose body requires the file and calls
the method.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pglast import parse_sql

from plx_py.diagnostics import INVALID_DEFINITION, SYNTAX_ERROR, Diagnostic
from plx_py.export.files import File, Problem, UnreadableError
from plx_py.export.project.ruby_files import OWN_FILE, RubyFiles
from plx_py.export.routines import dollar_quote
from plx_py.export.statements import Rendered
from plx_py.ir.quoting import quote_ident, quote_literal
from plx_py.syntax import ast

_HEAD = re.compile(r"(?im)^[ \t]*#::[ \t]*(?:FUNCTION|PROCEDURE)\b")
_STARTS = re.compile(r"(?i)(?:FUNCTION|PROCEDURE)\b")
_CREATE = "CREATE OR REPLACE "
_LANGUAGE = "\nLANGUAGE plruby AS "
_EXAMPLE = "Write it as in: #:: FUNCTION total(cents bigint) RETURNS text IMMUTABLE"


class FileRoutine(NamedTuple):
    """`create` leads from its statement to the file, and `at` is the position of its `def`."""

    file: File
    path: Path
    head: str
    create: Rendered
    at: int
    schema: str | None


@dataclass(frozen=True, eq=False)
class Project(File):
    """`parts` has where each statement starts, and the routine that it is for."""

    parts: dict[int, FileRoutine] = field(default_factory=dict)

    def routine_at(self, position: int) -> tuple[int, FileRoutine]:
        start = max((each for each in self.parts if each <= position), default=min(self.parts))
        return start, self.parts[start]

    def placed(self, problem: Problem) -> Problem:
        """A problem of this script, in the Ruby file."""
        start, routine = self.routine_at(problem.said.position or 0)
        offset = max((problem.said.position or 0) - start, 0)
        creates = self.text.startswith(_CREATE, start)
        problem.said.position = routine.create.locate(max(offset * creates, len(_CREATE)))
        if creates and offset > len(_CREATE) + len(routine.head):
            problem.said.position = routine.at
        return Problem(routine.file, problem.said, problem.is_error)


def is_ruby(name: str) -> bool:
    return name.lower().endswith(".rb") or (name != "-" and Path(name).is_dir())


def read_project(names: Sequence[str], ruby: RubyFiles, problems: list[Problem]) -> Project:
    """Of files and folders."""
    routines: list[FileRoutine] = []
    count = len(problems)
    for path in _paths(names):
        try:
            routines += _routines(path, ruby, problems)
        except UnreadableError as error:
            problems.append(error.problem)
    if not routines and len(problems) == count:
        said = Diagnostic("no routine is declared here", hint=_EXAMPLE)
        problems.append(Problem(File(names[0], ""), said, is_error=False))
    by_schema = {each.schema: each for each in routines[::-1] if each.schema}
    statements = [(_schema(name), by_schema[name]) for name in sorted(by_schema)]
    statements += [(each.create.sql, each) for each in routines]
    text, parts = "", {}
    for statement, routine in statements:
        parts[len(text)] = routine
        text += f"{statement};\n\n"
    return Project(names[0], text.removesuffix("\n"), parts=parts)


def _paths(names: Sequence[str]) -> list[Path]:
    found: dict[Path, Path] = {}
    for path in map(Path, names):
        inside = (each for each in path.rglob("*.rb") if not each.name.startswith("."))
        for each in sorted(inside) if path.is_dir() else (path,):
            found.setdefault(each.resolve(), each)
    return list(found.values())


def _schema(name: str) -> str:
    """IF NOT EXISTS would take the right to create one, even where it exists."""
    missing = f"pg_catalog.to_regnamespace({quote_literal(quote_ident(name))}) IS NULL"
    block = f"BEGIN IF {missing} THEN CREATE SCHEMA {quote_ident(name)}; END IF; END"
    return f"DO {dollar_quote(block)}"


def _routines(path: Path, ruby: RubyFiles, problems: list[Problem]) -> Iterator[FileRoutine]:
    library = ruby.read(path)
    if not _HEAD.search(library.text):
        return
    file, source = File(library.name, library.text), ruby.parsed.source(library)
    try:
        program = ruby.parsed.program(source)
    except Diagnostic as refusal:
        refusal.position = (refusal.position or source.base) - source.base
        problems.append(Problem(file, refusal))
        return
    statements = program.body.statements if isinstance(program.body, ast.Seq) else ()
    methods = {
        n.start - source.base: n for n in statements if isinstance(n, ast.Def) and not n.owner
    }
    for notes in _heads(file.text, program.heads):
        try:
            after = re.compile(r".*\n(?:\s*#.*\n)*\s*").match(file.text, notes[-1].start)
            if after is None or after.end() not in methods:
                hint = "Put it just above a def at the top level of the file."
                raise Diagnostic("this head has no method", notes[0].at, hint=hint)
            yield _routine(file, path, notes, methods[after.end()], after.end())
        except Diagnostic as refusal:
            problems.append(Problem(file, refusal))


def _heads(text: str, notes: Sequence[ast.Note]) -> list[list[ast.Note]]:
    """A head goes on over the `#::` lines that follow it."""
    found: list[list[ast.Note]] = []
    for note in notes:
        if _STARTS.match(note.text):
            found.append([note])
        elif found and text.count("\n", found[-1][-1].start, note.start) == 1:
            found[-1].append(note)
    return found


def _routine(
    file: File, path: Path, notes: list[ast.Note], method: ast.Def, at: int
) -> FileRoutine:
    head, anchors = "", [(0, notes[0].at)]
    for note in notes:
        anchors.append((len(_CREATE) + len(head), note.at))
        head += f"{note.text}\n"
    head = head.rstrip("\n")
    anchors.append((len(_CREATE) + len(head) + 1, at))
    probe = Rendered(f"{_CREATE}{head}{_LANGUAGE}''", anchors)
    if error := probe.syntax_error():
        error.position, error.hint = (
            min(error.position or 0, notes[-1].at + len(notes[-1].text)),
            _EXAMPLE,
        )
        raise error
    trees: list[Any] = [each.stmt for each in parse_sql(probe.sql)]
    options = [option.defname for option in getattr(trees[-1], "options", None) or ()]
    if len(trees) > 1 or options.count("language") != 1 or options.count("as") != 1:
        message = "a head has no semicolon, no LANGUAGE and no body"
        raise Diagnostic(message, notes[0].at, sqlstate=SYNTAX_ERROR, hint=_EXAMPLE)
    body = f'require_relative "{OWN_FILE}"\n{_call(trees[0], method, at)}'
    create = probe._replace(sql=f"{_CREATE}{head}{_LANGUAGE}{dollar_quote(body)}")
    *schema, _ = (part.sval for part in trees[0].funcname)
    return FileRoutine(file, path, head, create, at, schema[-1] if schema else None)


def _call(tree: Any, method: ast.Def, at: int) -> str:
    """Parameters go in order, and by name to the method's keywords."""
    parameters = tree.parameters or ()
    inputs = [each.name for each in parameters if each.mode.value not in ("o", "t")]
    params = method.block.params
    keywords = {param.name for param in params if param.kind == "keyword"}
    in_order = [f"args[{n}]" for n, name in enumerate(inputs) if name not in keywords]
    by_name = [f"{name}: args[{n}]" for n, name in enumerate(inputs) if name in keywords]
    kinds = [param.kind for param in params]
    least = kinds.count("required") + kinds.count("nested")
    if len(in_order) < least or (
        "rest" not in kinds and len(in_order) > least + kinds.count("optional")
    ):
        given = f"{len(in_order)} argument{'s' * (len(in_order) != 1)}"
        raise Diagnostic(
            f'the head gives "{method.name}" {given}, and it takes {least}',
            at,
            sqlstate=INVALID_DEFINITION,
            hint="Give the method one parameter for each input in the head.",
        )
    call = f"{method.name}({', '.join([*in_order, *by_name])})"
    gives_outputs = tree.is_procedure and any(each.mode.value in "ob" for each in parameters)
    return f"return {call}" if gives_outputs else call

"""What the handler can ask for, in terms of the compiler."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from plx_py.catalog import ServerError
from plx_py.catalog.server import BLOCK, ServerCatalog, Source
from plx_py.diagnostics import WARNING, Diagnostic
from plx_py.emit import stored
from plx_py.stack import deep_recursion

_STALE = Diagnostic(
    "this is what the function compiles to now, but it holds other code",
    sqlstate=WARNING,
    hint="Run plruby.recompile() on it to store this code.",
)


class Task(Enum):
    """`PlrubyTask` of `ext/core/api.h`."""

    STORE = 0
    EXPLAIN = 1
    COMPARE = 2


class Options(NamedTuple):
    """The keyword arguments of `compile_body`."""

    optimize: bool
    defer_calls: bool
    native: bool


class Outcome(NamedTuple):
    """The diagnostics' positions count in the body as the server has it."""

    text: str | None = None
    warnings: Sequence[Diagnostic] = ()
    error: Diagnostic | None = None


def perform(task: Task, text: str, function: int, source: Source, options: Options) -> Outcome:
    """Compile the body of the function with this OID, or of a DO block if it is 0."""
    # Imported late, when pglast has been bound to its own symbols.
    from plx_py.compiler import compile_body, in_database
    from plx_py.emit.inline import NOTE, REFUSAL
    from plx_py.emit.printer import print_listing

    body = stored.Body(text)
    try:
        with deep_recursion():
            body = stored.read(text)
            catalog = ServerCatalog(source)
            signature = catalog.signature(function) if function else BLOCK
            find = in_database(catalog.library, body.code)
            compiled = compile_body(body.source, signature, catalog, find=find, **options._asdict())
            if task is Task.EXPLAIN:
                stale = [] if body.has_code(compiled.code) else [_STALE]
                inline = compiled.inline
                verdict = REFUSAL + inline if isinstance(inline, str) else NOTE + inline.sql
                return Outcome(f"{print_listing(compiled.function)}\n{verdict}", stale)
    except Diagnostic as refusal:
        return Outcome(error=_located(refusal, body))
    except ServerError as error:
        return Outcome(error=Diagnostic(error.message, sqlstate=error.sqlstate, hint=error.hint))
    if task is Task.COMPARE:
        return Outcome(None if body.has_code(compiled.code) else compiled.code)
    warnings = [_located(warning, body) for warning in compiled.warnings]
    return Outcome(stored.store(body.source, compiled.code), warnings)


def _located(said: Diagnostic, body: stored.Body) -> Diagnostic:
    """A copy, which also lets go of the traceback and the trees in its frames."""
    position = None if said.position is None else body.locate(said.position)
    return Diagnostic(
        said.message, position, sqlstate=said.sqlstate, hint=said.hint, detail=said.whole_detail
    )

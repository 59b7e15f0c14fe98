"""The pipeline: parse, link, lower, optimise, print, check."""

from __future__ import annotations

from contextlib import suppress

from plx_py import ir, library
from plx_py.catalog import Catalog, Signature
from plx_py.diagnostics import INVALID_DEFINITION, WARNING, Diagnostic, not_immutable
from plx_py.emit import stored
from plx_py.emit.check import check
from plx_py.emit.helpers import require_helpers
from plx_py.emit.inline import NOTE, print_inline
from plx_py.emit.printer import print_stored
from plx_py.frozen import frozen
from plx_py.ir import traverse
from plx_py.linking import functions
from plx_py.linking.linker import Finder, Library, Linked, Linker, Parsed
from plx_py.lowering.function import Task, lower_function
from plx_py.optimize import optimize_function
from plx_py.optimize.analysis import outside
from plx_py.optimize.inline.merging import NOT_ONE, NotInlined, as_expression
from plx_py.sources import Sources
from plx_py.syntax import ast
from plx_py.syntax.parser import parse


@frozen
class Inline:
    sql: str
    tree: ir.Expr


@frozen
class Compiled:
    """`code` is the plpgsql as it is stored, and `function` its tree.

    `notes` name the libraries that it was linked with, and follow the plpgsql in `code`.
    `inline` is the body as one expression or query, which follows them; or else why it is none.
    """

    code: str
    function: ir.Function
    warnings: tuple[Diagnostic, ...]
    sources: Sources
    notes: tuple[str, ...]
    inline: Inline | str


def compile_body(
    source: str,
    signature: Signature,
    catalog: Catalog,
    *,
    optimize: bool = True,
    native: bool = False,
    defer_calls: bool = False,
    every_error: bool = False,
    find: Finder | None = None,
    parsed: Parsed | None = None,
) -> Compiled:
    """Compile a Ruby body, or raise the Diagnostic that refuses it.

    `native` code is for a database whose helpers have their C bodies, and runs slower in others.
    With `defer_calls`, a call of a function that does not exist yet is left for run time. With
    `every_error`, the refusal brings the `others`. `find` resolves what the body requires, where
    that is more than the database's libraries, and `parsed` keeps them for other bodies.
    """
    sources = Sources(source)
    find = find or in_database(catalog.library)
    linker = Linker(sources, find, parsed or Parsed(), catalog.poll)
    try:
        linked = _linked(sources, signature, catalog, linker, checked=not defer_calls)
        task = Task(sources, linked.program, signature, catalog, linked.calls, defer_calls)
        try:
            function, warnings = _build(task, optimize=optimize, native=native)
        except Diagnostic as refusal:
            refusal.others = _other_errors(task, refusal) if every_error else []
            raise
    except Diagnostic as refusal:
        for each in (refusal, *refusal.others):
            _locate(each, sources)
        raise
    warnings += _other_warnings(function, signature, sources)
    for warning in warnings:
        _locate(warning, sources)
    notes = tuple(functions.notes(linked.names))
    inline = _inline(function, signature, native) if optimize else "plruby.optimize was off"
    last = (NOTE + inline.sql,) if isinstance(inline, Inline) else ()
    code = "\n".join((print_stored(function, sources), *notes, *last))
    check(function, f"{code}\n", signature)
    require_helpers(function, code, catalog)
    return Compiled(code, function, warnings, sources, notes, inline)


def in_database(look_up: functions.LookUp, earlier_code: str | None = None) -> Finder:
    """Finds the libraries that are functions. A name means what it did in the earlier code."""

    def unpack(body: str) -> tuple[str, str | None]:
        found = stored.read(stored.without_library_mark(body))
        return found.source, found.code

    return functions.InDatabase(look_up, unpack, functions.bindings(earlier_code))


def _linked(
    sources: Sources, signature: Signature, catalog: Catalog, linker: Linker, *, checked: bool
) -> Linked:
    names = [parameter.name for parameter in signature.parameters if parameter.name]
    text = sources.body.text
    program = parse(text, names, catalog.poll, library=signature.is_library)
    sources.body.magic = program.magic
    if signature.is_library:
        if signature.parameters or signature.returns_set:
            hint = "Write CREATE FUNCTION name() RETURNS plruby.library."
            raise Diagnostic(
                "a library takes no parameters", sqlstate=INVALID_DEFINITION, hint=hint
            )
        itself = Library(f"{signature.schema}/{signature.name}", text)
        found = linker.link(program, itself, lenient=not checked).names
        return Linked(ast.Program(0, 0, ast.Seq(0, 0, ()), ()), {}, found)
    linked = linker.link(program)
    if not linked.names:
        return linked
    from plx_py.linking.reach import reached  # Only a body with libraries pays for this import.

    return linked._replace(program=reached(linked.program))


def _build(
    task: Task, *, optimize: bool, native: bool
) -> tuple[ir.Function, tuple[Diagnostic, ...]]:
    def build(*, general: bool) -> tuple[ir.Function, tuple[Diagnostic, ...]]:
        function, warnings = lower_function(task, library.load_general, general=general)
        return optimize_function(
            function, task.catalog.poll, full=optimize, native=native
        ), warnings

    library.load()
    function, warnings = build(general=False)
    if function.copies_inner:  # As in `grid[i][j] = x`, which takes constant time on the heap.
        with suppress(Diagnostic):
            other, said = build(general=True)
            if not other.copies_inner and len(said) == len(warnings):
                function = other
    return function, warnings


def _inline(function: ir.Function, signature: Signature, native: bool) -> Inline | str:
    try:
        tree = as_expression(function, signature, native=native)
    except NotInlined as reason:
        return str(reason)
    inputs = tuple(
        var
        for var, p in zip(function.parameters, signature.parameters, strict=True)
        if p.mode not in ("out", "table")
    )
    if not set(traverse.variables(tree)) <= set(inputs):
        return NOT_ONE
    sql = print_inline(inputs, tree, is_set=signature.returns_set)
    return Inline(sql, tree) if sql.isprintable() else "it has a line break or a tab in a name"


def _other_warnings(
    function: ir.Function, signature: Signature, sources: Sources
) -> tuple[Diagnostic, ...]:
    found: dict[str, Diagnostic] = {}
    for what, line in outside.dependencies(function) if signature.volatility == "immutable" else ():
        if what != outside.ZONE or not signature.sets_zone:
            found.setdefault(what, not_immutable(what, sources.body.start_of(max(int(line), 1))))
    version = dict(sources.body.magic).get("ruby", "3.1")
    if version not in ("3.1", "4.0") and version[0].isdigit():
        hint = 'Write "# ruby: 4.0", whose results are mostly those of 3.4 too.'
        found[version] = Diagnostic(
            f"this gives the results of Ruby 3.1, not {version}", 0, sqlstate=WARNING, hint=hint
        )
    return tuple(found.values())


def _other_errors(task: Task, first: Diagnostic) -> list[Diagnostic]:
    try:
        lower_function(task._replace(finds_every_error=True), library.load_general, general=True)
    except Diagnostic as refusal:
        by_place = {each.position: each for each in refusal.others[::-1]}
        return [each for place, each in by_place.items() if place != first.position]
    return []


def _locate(said: Diagnostic, sources: Sources) -> None:
    source = sources.body if said.position is None else sources.at(said.position)
    if said.position is not None and source is not sources.body:
        said.elsewhere, said.position = (source, said.position - source.base), said.via

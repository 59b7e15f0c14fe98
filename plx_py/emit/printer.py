"""A function's tree as plpgsql."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter

from plx_py import ir
from plx_py.emit import layout
from plx_py.emit.expressions import ATOM, OR, Expressions
from plx_py.emit.layout import Piece
from plx_py.emit.names import Names
from plx_py.ir import traverse
from plx_py.ir.expr_types import type_of
from plx_py.ir.places import Place
from plx_py.ir.quoting import quote_ident, quote_literal
from plx_py.sources import Sources

__all__ = ["print_aligned", "print_listing", "print_stored", "quote_ident", "quote_literal"]


_WIDEST = 160
_OWN_TYPE = attrgetter("type")


def print_aligned(function: ir.Function, declare: Callable[[ir.Var], str] = _OWN_TYPE) -> str:
    """The code with its declarations on line 1 and each statement on its Ruby line.

    `declare` gives the type that a variable is declared with.
    """
    return layout.aligned(*_Printer(function, declare).pieces())


def print_listing(function: ir.Function, margin: layout.Margin | None = None) -> str:
    """The code indented for reading, with comments that say where it comes from."""
    return layout.listing(*_Printer(function, _OWN_TYPE).pieces(), margin)


def print_stored(function: ir.Function, sources: Sources) -> str:
    """Aligned, where that can be read and says it all. Else a listing."""
    opening, pieces = _Printer(function, _OWN_TYPE).pieces()
    if not any(isinstance(piece.line, Place) for piece in pieces):
        code = layout.aligned(opening, pieces)
        longest = max(len(piece.text) for piece in pieces)
        if max(map(len, code.split("\n"))) <= max(_WIDEST, longest + _WIDEST // 4):
            return code
    return layout.listing(opening, pieces, layout.Margin(sources))


class _Printer:
    def __init__(self, function: ir.Function, declare: Callable[[ir.Var], str]) -> None:
        self.declare = declare
        self.function = function
        self.names = Names(function)
        self.exprs = Expressions(self.names)
        self.out: list[Piece] = []
        self.loops: list[ir.Label] = []

    def pieces(self) -> tuple[list[Piece], list[Piece]]:
        """What comes up to BEGIN, and the rest."""
        match self.function.body:
            case (ir.Block() as block,) if not any(
                isinstance(stmt, ir.Exit) and stmt.label is block.label
                for stmt in traverse.statements((block,))
            ):
                self._guarded(block, self.exprs.outermost, 0)
            case body:
                self._body(body, 1)
        self.out.append(Piece(0, 0, "END"))
        return self._opening(), self.out

    def _opening(self) -> list[Piece]:
        names = self.names
        declarations = [
            f"{names[var]} ALIAS FOR {var.name if var.kind == 'special' else f'${var.number}'};"
            for var in sorted(names.aliased, key=lambda var: var.number)
        ]
        # Two Vars may stand for the same special variable.
        declarations = list(dict.fromkeys(declarations))
        declarations += [
            f"{names[var]} {self.declare(var)};"
            for var in names.used
            if var.kind in ("local", "temp")
        ]
        # Unlike the parameter that it hides, a record without a row compares with nothing.
        declarations += [f"{quote_ident(name)} record;" for name in names.hidden]
        opening = [Piece(0, 0, "#variable_conflict use_column")] if names.has_sql else []
        if self.exprs.outermost in self.exprs.mentioned:
            opening.append(Piece(0, 0, f"<<{names[self.exprs.outermost]}>>"))
        if declarations:
            opening += [
                Piece(0, 0, "DECLARE"),
                *[Piece(0, 1, text, minor=True) for text in declarations],
            ]
        return [*opening, Piece(0, 0, "BEGIN")]

    def _body(self, body: ir.Body, depth: int) -> None:
        if not body:
            self.out.append(Piece(0, depth, "NULL;"))
        for stmt in body:
            if isinstance(stmt, ir.If):
                self._if(stmt, depth)
            elif isinstance(stmt, ir.Block):
                self._block(stmt, depth)
            elif isinstance(stmt, traverse.LOOPS):
                self._loop(stmt, depth)
            else:
                self._put(stmt, depth, f"{self._simple(stmt)};")

    def _put(self, stmt: ir.Stmt | ir.Handler, depth: int, text: str) -> None:
        minor = isinstance(stmt, ir.Assign) and not traverse.variables(stmt.value)
        self.out.append(Piece(stmt.line or 1, depth, text, minor))

    def _if(self, stmt: ir.If, depth: int) -> None:
        match stmt:
            case ir.If(then=(ir.Exit() | ir.Continue() as jump,), otherwise=()):
                self._put(stmt, depth, f"{self._simple(jump)} WHEN {self.exprs.text(stmt.test)};")
                return
        keyword = "IF"
        while True:
            self._put(stmt, depth, f"{keyword} {self.exprs.text(stmt.test, OR)} THEN")
            self._body(stmt.then, depth + 1)
            if len(stmt.otherwise) != 1 or not isinstance(stmt.otherwise[0], ir.If):
                break
            keyword, stmt = "ELSIF", stmt.otherwise[0]
        if stmt.otherwise:
            self.out.append(Piece(0, depth, "ELSE"))
            self._body(stmt.otherwise, depth + 1)
        self.out.append(Piece(0, depth, "END IF;"))

    def _block(self, block: ir.Block, depth: int) -> None:
        start = len(self.out)
        self._put(block, depth, "BEGIN")
        self._guarded(block, block.label, depth)
        self._close(start, block.label, "END;")

    def _guarded(self, block: ir.Block, label: ir.Label, depth: int) -> None:
        self._body(block.body, depth + 1)
        if block.handlers:
            self.out.append(Piece(0, depth, "EXCEPTION"))
        outer, self.exprs.handling = self.exprs.handling, label
        for handler in block.handlers:
            states = " OR ".join(f"SQLSTATE '{state}'" for state in handler.conditions)
            self._put(handler, depth + 1, f"WHEN {states or 'OTHERS'} THEN")
            self._body(handler.body, depth + 2)
        self.exprs.handling = outer

    def _loop(self, loop: traverse.AnyLoop, depth: int) -> None:
        start = len(self.out)
        self._put(loop, depth, self._loop_head(loop))
        self.loops.append(loop.label)
        self._body(loop.body, depth + 1)
        self.loops.pop()
        self._close(start, loop.label, "END LOOP;")
        if isinstance(loop, ir.ForRange):
            self.names.release(loop.var)

    def _close(self, start: int, label: ir.Label, keyword: str) -> None:
        head = self.out[start]
        if label in self.exprs.mentioned:
            self.out[start] = head._replace(text=f"<<{self.names[label]}>> {head.text}")
        self.out.append(Piece(0, head.depth, keyword))

    def _loop_head(self, loop: traverse.AnyLoop) -> str:
        exprs = self.exprs
        if isinstance(loop, ir.Loop):
            return "LOOP" if loop.test is None else f"WHILE {exprs.text(loop.test)} LOOP"
        name = self.names[loop.var]
        if isinstance(loop, ir.ForEach):
            if any(parameter.name == "array" for parameter in self.function.parameters):
                # plpgsql would take FOREACH's keyword for the parameter.
                rows = ir.Sql(("SELECT * FROM pg_catalog.unnest(", loop.array, ")"))
                return f"FOR {name} IN {exprs.statement(rows)} LOOP"
            return f"FOREACH {name} IN ARRAY {exprs.text(loop.array)} LOOP"
        if isinstance(loop, ir.ForQuery):
            return f"FOR {name} IN {self._query(loop.query)} LOOP"
        exprs.scopes[loop.var] = loop.label
        first, last = exprs.value(loop.first), exprs.value(loop.last)
        dots = " .. " if " " in first or " " in last or last.startswith("-") else ".."
        step = "" if loop.step is None else f" BY {exprs.value(loop.step)}"
        return f"FOR {name} IN {'REVERSE ' * loop.reverse}{first}{dots}{last}{step} LOOP"

    def _query(self, query: ir.Query, into: str = "") -> str:
        if isinstance(query, ir.Sql):
            return self.exprs.statement(query) + into
        using = ", ".join(self.exprs.text(value) for value in query.using)
        return f"EXECUTE {self.exprs.value(query.text)}{into}{using and f' USING {using}'}"

    def _target(self, target: ir.Expr) -> str:
        if isinstance(target, ir.Field) and not isinstance(target.base, ir.Ref):
            return f"{self._target(target.base)}.{quote_ident(target.name)}"
        if isinstance(target, ir.Index):
            return f"{self._target(target.base)}[{self.exprs.value(target.index)}]"
        return self.exprs.text(target, ATOM)

    def _assigned(self, stmt: ir.Assign) -> str:
        value, wanted = stmt.value, type_of(stmt.target)
        if isinstance(value, ir.Lit) and value.type == wanted:
            return self.exprs.text(value, given=wanted)
        if isinstance(value, ir.ArrayOf) and value.type == wanted and not value.items:
            return "'{}'"
        if isinstance(value, ir.Lit) and value.type == ir.TEXT and wanted != ir.TEXT:
            # Bare, it would be read as the target's type when the statement is parsed.
            return self.exprs.text(value)
        return self.exprs.value(value)

    def _run(self, run: ir.Run) -> str:
        targets = ", ".join(self.names[var] for var in run.into)
        into = targets and f" INTO {'STRICT ' * run.strict}{targets}"
        if isinstance(run.query, ir.Dynamic):
            return self._query(run.query, into)
        text = self._query(run.query)
        if text.startswith("(") or text[:6].upper() == "TABLE ":  # No plpgsql statement starts so.
            text = f"SELECT * FROM ({text}) AS {self.names[ir.Label('result')]}"
        return text + into

    def _simple(self, stmt: ir.Stmt) -> str:
        exprs = self.exprs
        match stmt:
            case ir.Assign():
                return f"{self._target(stmt.target)} := {self._assigned(stmt)}"
            case ir.Exit() | ir.Continue():
                keyword = "EXIT" if isinstance(stmt, ir.Exit) else "CONTINUE"
                innermost = self.loops and self.loops[-1] is stmt.label
                return keyword if innermost else f"{keyword} {exprs.label(stmt.label)}"
            case ir.Return() | ir.ReturnNext():
                keyword = "RETURN" if isinstance(stmt, ir.Return) else "RETURN NEXT"
                return keyword if stmt.value is None else f"{keyword} {exprs.value(stmt.value)}"
            case ir.ReturnQuery():
                return f"RETURN QUERY {self._query(stmt.query)}"
            case ir.Raise():
                options = [f"{name.upper()} = {exprs.value(value)}" for name, value in stmt.options]
                using = f" {stmt.level.upper()} USING {', '.join(options)}"
                return f"RAISE{using if options else ''}"
            case ir.Perform():
                return f"PERFORM {exprs.text(stmt.value)}"
            case ir.Run():
                return self._run(stmt)
            case ir.Diagnostics():
                items = ", ".join(f"{self.names[var]} = {item.upper()}" for var, item in stmt.items)
                return f"GET {'STACKED ' * stmt.stacked}DIAGNOSTICS {items}"
            case ir.Open():
                cursor = self.names[stmt.cursor]
                return f"OPEN {cursor} {'SCROLL ' * stmt.scroll}FOR {self._query(stmt.query)}"
        assert isinstance(stmt, ir.Command)
        return exprs.statement(stmt.sql)

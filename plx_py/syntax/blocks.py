"""Blocks and lambdas, and parameters."""

from __future__ import annotations

from plx_py.diagnostics import Diagnostic
from plx_py.syntax import ast, checks
from plx_py.syntax.grammar import OPERAND_STARTS
from plx_py.syntax.literals import Literals
from plx_py.syntax.scanner import syntax_error
from plx_py.syntax.scopes import Scope

_PARAMETER_STARTS = frozenset({"name", "Name", "variable", "*", "**", "&", "(", "..."})
# Parameters come in this order. Required ones after optional or rest ones have a rank of their own.
_RANKS = {"optional": 1, "rest": 2, "keyword": 4, "keyrest": 5, "block": 6}
_TRAILING_RANK = 3
UNNAMED = {"*": "%rest", "**": "%keywords", "&": "%block"}
"""The locals of a method's anonymous parameters."""
_REPEATABLE_RANKS = (0, 1, _TRAILING_RANK, 4)


class Blocks(Literals):
    def block(self) -> ast.Block:
        """A block, from its `{` or `do`."""
        start, opener = self.start, self.kind
        outer_scope = self.scope
        self.scope = Scope(outer_scope, in_def=outer_scope.in_def)
        outer = self.enter_brackets()
        self.advance_lines()
        params: tuple[ast.Param, ...] = ()
        if self.kind == "||":
            self.scope.has_parameters = True
            self.advance()
        elif self.kind == "|":
            self.advance_lines()
            params = self.parameters("|")
            self._block_locals()
            self.expect("|")
            self.advance()
        return self._block_body(params, opener, start, outer, outer_scope)

    def _block_body(
        self,
        params: tuple[ast.Param, ...],
        opener: str,
        start: int,
        outer: tuple[bool, bool],
        outer_scope: Scope,
    ) -> ast.Block:
        defaulted, self.defaulted_parameter = self.defaulted_parameter, ""
        body = self.statements() if opener == "{" else self.rescued_body()
        self.defaulted_parameter = defaulted
        self.in_loop_test, self.in_command = outer
        self.close("}" if opener == "{" else "end", opener, start)
        scope, self.scope = self.scope, outer_scope
        params += tuple(ast.Param(start, start, "required", name) for name in scope.implicit)
        return ast.Block(start, self.last_end, params, body, scope.close())

    def lambda_literal(self) -> ast.Lambda:
        start = self.start
        outer_scope = self.scope
        self.scope = Scope(outer_scope, in_def=outer_scope.in_def)
        outer = self.enter_brackets()
        self.advance()
        params: tuple[ast.Param, ...] = ()
        if self.kind == "(":
            self.advance_lines()
            params = self.parameters(")")
            self._block_locals()
            self.expect(")")
            self.advance()
        elif self.kind in _PARAMETER_STARTS or self.at_label():
            params = self.parameters("{")
        opener, body_start = self.kind, self.start
        if opener not in ("{", "do"):
            raise self.unexpected("A lambda looks like ->(x) { x + 1 }.")
        self.advance()
        block = self._block_body(params, opener, body_start, outer, outer_scope)
        return ast.Lambda(start, block.end, block)

    def _block_locals(self) -> None:
        self.skip_newlines()
        if self.kind == ";":
            self.advance_lines()
            self._parameter_name()
            while self.kind == ",":
                self.advance_lines()
                self._parameter_name()
            self.skip_newlines()

    def parameters(self, closer: str) -> tuple[ast.Param, ...]:
        self.scope.has_parameters = True
        params: list[ast.Param] = []
        rank = 0
        more = self.kind in _PARAMETER_STARTS or self.at_label()
        while more:
            if self.kind == "..." and closer == ")" and self.scope.parent is None:
                return (*params, *self._forwarded())
            param = self._parameter(closer)
            own = _RANKS.get(param.kind, _TRAILING_RANK if rank else 0)
            if own < rank or (own == rank and own not in _REPEATABLE_RANKS):
                raise syntax_error(
                    "parameter is out of order",
                    param.start,
                    "The order is: required, optional, *rest, required, keywords, **rest, &block.",
                )
            rank = own
            params.append(param)
            more = self.kind == ","
            if more:
                self.advance_lines()
                if closer == "|" and self.kind in ("|", ";") and not rank:
                    params.append(ast.Param(self.start, self.start, "rest", ""))
                    break
        return tuple(params)

    def _forwarded(self) -> list[ast.Param]:
        """`...`, as the three parameters that it stands for."""
        start, end = self.start, self.end
        self.advance()
        for name in UNNAMED.values():
            self.scope.parameter(name, start)
        return [
            ast.Param(start, end, "rest", UNNAMED["*"]),
            ast.Param(start, end, "keyrest", UNNAMED["**"]),
            ast.Param(start, end, "block", UNNAMED["&"]),
        ]

    def _parameter(self, closer: str) -> ast.Param:
        start, kind = self.start, self.kind
        if kind == "(":
            targets = self._nested_parameters()
            return ast.Param(start, targets.end, "nested", "", None, targets)
        if kind in ("*", "**", "&"):
            self.advance_lines()
            if kind == "**" and self.kind == "nil":
                raise Diagnostic('"**nil" is not supported', start, hint="Leave it out.")
            name = self._parameter_name() if self.kind == "name" else ""
            if not name and self.scope.parent is None:
                name = UNNAMED[kind]
                self.scope.parameter(name, start)
            elif not name and kind == "&":
                raise self.unexpected("Give the block a name.")
            if kind == "&":
                return ast.Param(start, self.last_end, "block", name)
            return ast.Param(start, self.last_end, "rest" if kind == "*" else "keyrest", name)
        if self.at_label() and kind not in ("Name", "name?"):
            name = self.text
            self.scope.parameter(name, start)
            self.resume(self.end + 1)
            if closer != "newline":
                self.skip_newlines()
            has_default = self.kind in OPERAND_STARTS and self.kind != closer
            default = self._default(name, closer) if has_default else None
            return ast.Param(start, self.last_end, "keyword", name, default)
        name = self._parameter_name()
        if self.kind != "=":
            return ast.Param(start, self.last_end, "required", name)
        self.advance_lines()
        default = self._default(name, closer)
        return ast.Param(start, self.last_end, "optional", name, default)

    def _default(self, name: str, closer: str) -> ast.Node:
        self.defaulted_parameter = name
        self.descend()
        default = self.primary() if closer == "|" else self.operation()
        self.depth -= 1
        self.defaulted_parameter = ""
        return checks.value(default)

    def _parameter_name(self) -> str:
        name = self.text
        if self.kind != "name":
            raise self.unexpected("A parameter's name starts with a lower-case letter.")
        self.scope.parameter(name, self.start)
        self.advance()
        return name

    def _nested_parameters(self) -> ast.Targets:
        start = self.start
        self.descend()
        items: list[ast.Node] = []
        has_rest = False
        while not items or self.kind == ",":
            self.advance_lines()
            at = self.start
            if self.kind == "(":
                items.append(self._nested_parameters())
            elif self.kind == "*" and not has_rest:
                has_rest = True
                self.advance_lines()
                rest = self._parameter_local() if self.kind == "name" else None
                items.append(ast.Splat(at, self.last_end, rest))
            else:
                items.append(self._parameter_local())
        self.skip_newlines()
        self.close(")", "(", start)
        self.depth -= 1
        return ast.Targets(start, self.last_end, tuple(items))

    def _parameter_local(self) -> ast.Local:
        return ast.Local(self.start, self.end, self._parameter_name())


def rescue_modifier(body: ast.Node, fallback: ast.Node) -> ast.Begin:
    clause = ast.Rescue(fallback.start, fallback.end, (), None, fallback)
    return ast.Begin(body.start, fallback.end, body, (clause,), None, None)

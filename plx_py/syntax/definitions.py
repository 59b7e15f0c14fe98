"""`def`, `class`, `module`, `alias` and `undef`."""

from __future__ import annotations

import re
from typing import Literal

from plx_py.syntax import ast
from plx_py.syntax.blocks import rescue_modifier
from plx_py.syntax.control import Control
from plx_py.syntax.grammar import ASSIGNED, ONLY_ARGUMENT, OPERAND, STATEMENT
from plx_py.syntax.literals import symbol
from plx_py.syntax.scanner import WORDS, is_constant, syntax_error
from plx_py.syntax.scopes import Scope

_OPERATOR = re.compile(r"\[\]=?|[-+!~]@|\*\*|<=>|===?|=~|![=~]|<<|>>|[<>]=|[-+*/%&|^<>!~]").match


class Definitions(Control):
    def definition(self, place: int) -> ast.Def:
        start = self.start
        owner, name = None, self._method_name()
        if self.kind in (".", "::") and name.isidentifier():
            at, end = self.last_end - len(name), self.last_end
            owner = ast.Self(at, end) if name == "self" else self._owner(name, at, end)
            name = self._method_name()
        if name[0] == "_" and name[1:] in tuple("123456789"):
            raise syntax_error(f"{name} is reserved for numbered parameters", start)
        outer_scope, self.scope = self.scope, Scope(None, in_def=True)
        defaulted, self.defaulted_parameter = self.defaulted_parameter, ""
        outer = self.enter_brackets()
        params: tuple[ast.Param, ...] = ()
        if self.kind == "(":
            self.advance_lines()
            params = self.parameters(")")
            self.skip_newlines()
            self.expect(")")
            self.advance()
        elif self.kind != "=":
            params = self.parameters("newline")
            if self.kind not in ("newline", ";", "eof"):
                raise self.unexpected()
        endless = self.kind == "="
        if endless and name.endswith("=") and name not in ("==", "===", "!=", "<=", ">="):
            raise syntax_error("a setter cannot be an endless method", start)
        if endless:
            self.advance_lines()
            body = self.operation(ONLY_ARGUMENT if place >= ASSIGNED else OPERAND)
            command = body is self.finished
            if self.kind == "rescue":
                self.advance_lines()
                body = rescue_modifier(body, self.operation())
        else:
            body, command = self.rescued_body(), False
            self.close("end", "def", start)
        self.in_loop_test, self.in_command = outer
        block = ast.Block(start, self.last_end, params, body, self.scope.close())
        self.scope, self.defaulted_parameter = outer_scope, defaulted
        node = ast.Def(start, block.end, name, block, owner)
        if endless:
            self.finished = node if command else None
            self.whole_statement = self.finished
        return node

    def _owner(self, name: str, start: int, end: int) -> ast.Node:
        if is_constant(name):
            return ast.Const(start, end, name)
        if name in self.scope.visible:
            return ast.Local(start, end, name)
        return ast.Call(start, end, None, name, (), start)

    def _method_name(self, *, advance: bool = True) -> str:
        """The name after the current token."""
        if advance:
            self.advance_lines()
        name, end = self.text, self.end
        if self.kind in WORDS:
            follows = self.source[end : end + 2]
            if self.kind != "name?" and follows[:1] == "=" and follows not in ("==", "=~", "=>"):
                name, end = f"{name}=", end + 1
        elif operator := _OPERATOR(self.source, self.start):
            name, end = operator[0], operator.end()
            name = name[0] if name in ("!@", "~@") else name
        else:
            raise self.unexpected("Give the method a name.")
        self.resume(end)
        return name

    def _method_symbol(self) -> ast.Node:
        start = self.start
        if self.kind == ":":
            return self.symbol()
        return symbol(self._method_name(advance=False), start, self.last_end)

    def alias(self, place: int) -> ast.Node:
        """`alias` and `undef`, as the calls that do the same."""
        keyword, start = self.kind, self.start
        if place < STATEMENT:
            raise self.unexpected()
        self.advance_lines()
        names = [self._method_symbol()]
        if keyword == "alias":
            self.skip_newlines()
            names.append(self._method_symbol())
        while keyword == "undef" and self.kind == ",":
            self.advance_lines()
            names.append(self._method_symbol())
        node = ast.Call(start, self.last_end, None, f"{keyword}_method", tuple(names), start)
        self.finished = self.whole_statement = node
        return node

    def class_definition(self) -> ast.Class:
        keyword, start = self.kind, self.start
        outer = self.enter_brackets()
        self.advance_lines()
        singleton = keyword == "class" and self.kind == "<<"
        parent = None
        if singleton:
            self.advance_lines()
            name = self.expression()
        else:
            if self.scope.in_def:
                hint = "Move it out of the method."
                raise syntax_error(f"a {keyword} cannot be defined in a method", start, hint)
            name = self._class_path()
            if keyword == "class" and self.kind == "<":
                self.advance_lines()
                parent = self.expression()
        if (singleton or parent) and self.kind not in ("newline", ";", "eof"):
            raise self.unexpected("Start a new line here.")
        outer_scope, self.scope = self.scope, Scope(None, in_def=False)
        self.descend()
        body = self.rescued_body()
        self.depth -= 1
        self.in_loop_test, self.in_command = outer
        self.close("end", keyword, start)
        block = ast.Block(start, self.last_end, (), body, self.scope.close())
        self.scope = outer_scope
        if singleton:
            return ast.Class(start, block.end, "singleton", name, None, block)
        kind: Literal["class", "module"] = "class" if keyword == "class" else "module"
        return ast.Class(start, block.end, kind, name, parent, block)

    def _class_path(self) -> ast.Const:
        start, top, names = self.start, self.kind == "::", list[str]()
        while not names or self.kind == "::":
            if self.kind == "::":
                self.advance_lines()
            if self.kind != "Name":
                raise self.unexpected("The name of a class or module starts with a capital.")
            names.append(self.text)
            self.advance()
        return ast.Const(start, self.last_end, "::".join(names), top)

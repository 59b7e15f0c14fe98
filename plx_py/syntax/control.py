"""The constructs that start with a keyword: conditionals, loops, `begin` and jumps."""

from __future__ import annotations

from typing import Literal, cast

from plx_py.syntax import ast, checks
from plx_py.syntax.grammar import EXPRESSION, MODIFIERS, OPERAND, OPERAND_STARTS
from plx_py.syntax.patterns import Patterns
from plx_py.syntax.scanner import syntax_error

_JUMP_VALUE_STARTS = (OPERAND_STARTS - MODIFIERS) | {"*", "**", "&"}


def negate(test: ast.Node) -> ast.Not:
    return ast.Not(test.start, test.end, test)


class Control(Patterns):
    # The last `begin ... end`, which a `while` modifier runs before its test.
    last_begin: ast.Node | None = None

    def condition(self) -> ast.Node:
        """The test after the current keyword."""
        self.advance_lines()
        return checks.condition(self.expression())

    def _clause_body(self, word: str = "then") -> ast.Seq:
        if self.kind not in ("newline", ";", word, "eof"):
            raise self.unexpected(f'Start a new line here, or write "{word}".')
        if self.kind != word:
            self.advance_lines()
        if self.kind == word and (word == "then" or self.source[self.last_end - 1] not in ";\n"):
            self.advance()
        return self.statements()

    def _else(self) -> ast.Seq | None:
        if self.kind != "else":
            return None
        self.advance()
        return self.statements()

    def conditional(self) -> ast.If:
        keyword, start = self.kind, self.start
        branches = [(start, self.condition(), self._clause_body())]
        while self.kind == "elsif" and keyword == "if":
            branches.append((self.start, self.condition(), self._clause_body()))
            self.descend()
        self.depth -= len(branches) - 1
        node: ast.Node | None = self._else()
        self.close("end", keyword, start)
        for at, test, body in reversed(branches):
            then, otherwise = (body, node) if keyword == "if" else (node, body)
            node = result = ast.If(at, self.last_end, test, then, otherwise)
        return result

    def while_loop(self) -> ast.While:
        keyword, start = self.kind, self.start
        outer, self.in_loop_test = self.in_loop_test, True
        test = self.condition()
        self.in_loop_test = outer
        body = self._clause_body("do")
        self.close("end", keyword, start)
        test = test if keyword == "while" else negate(test)
        return ast.While(start, self.last_end, test, body, False)

    def for_loop(self) -> ast.For:
        start = self.start
        self.advance_lines()
        targets = self.targets()
        target = targets.items[0]
        if target.end != targets.end or isinstance(target, ast.Splat):
            target = targets
        self.expect("in")
        outer, self.in_loop_test = self.in_loop_test, True
        self.advance_lines()
        source = checks.value(self.expression())
        self.in_loop_test = outer
        body = self._clause_body("do")
        self.close("end", "for", start)
        return ast.For(start, self.last_end, target, source, body)

    def case(self) -> ast.Node:
        start = self.start
        self.advance_lines()
        subject = None
        if self.kind not in ("when", ";"):
            subject = checks.value(self.expression())
        while self.kind in ("newline", ";"):
            self.advance()
        if subject and self.kind == "in":
            clauses = []
            while self.kind == "in":
                clauses.append(self._in_clause())
            otherwise = self._else()
            self.close("end", "case", start)
            return ast.CaseIn(start, self.last_end, subject, tuple(clauses), otherwise)
        if self.kind != "when":
            raise self.unexpected('A "when" or an "in" must follow, on a line of its own.')
        whens = []
        while self.kind == "when":
            at = self.start
            self.advance_lines()
            tests = self._list()
            body = self._clause_body()
            whens.append(ast.When(at, body.end, tests, body))
        otherwise = self._else()
        self.close("end", "case", start)
        return ast.Case(start, self.last_end, subject, tuple(whens), otherwise)

    def _list(self) -> tuple[ast.Node, ...]:
        items = []
        while True:
            items.append(self.splat() if self.kind == "*" else self.operand())
            if self.kind != ",":
                return tuple(items)
            self.advance_lines()

    def _in_clause(self) -> ast.In:
        start = self.start
        self.advance_lines()
        pattern = self.top_pattern()
        guard = None
        if self.kind == "if":
            guard = self.condition()
        elif self.kind == "unless":
            guard = negate(self.condition())
        body = self._clause_body()
        return ast.In(start, body.end, pattern, guard, body)

    def begin_block(self) -> ast.Begin:
        start = self.start
        outer, self.in_command = self.in_command, False
        self.advance()
        body = self.statements()
        clauses = self._handlers()
        self.in_command = outer
        self.close("end", "begin", start)
        self.last_begin = node = ast.Begin(start, self.last_end, body, *clauses)
        return node

    def rescued_body(self) -> ast.Node:
        body = self.statements()
        if self.kind not in ("rescue", "else", "ensure"):
            return body
        clauses = self._handlers()
        return ast.Begin(body.start, self.last_end, body, *clauses)

    def _handlers(self) -> tuple[tuple[ast.Rescue, ...], ast.Node | None, ast.Node | None]:
        rescues = []
        while self.kind == "rescue":
            start = self.start
            self.advance()
            classes = self._list() if self.kind in OPERAND_STARTS or self.kind == "*" else ()
            target = None
            if self.kind == "=>":
                self.advance_lines()
                target = self.target(self.primary())
            body = self._clause_body()
            rescues.append(ast.Rescue(start, body.end, classes, target, body))
        if self.kind == "else" and not rescues:
            raise syntax_error('"else" without "if", "case" or "rescue"', self.start)
        otherwise = self._else()
        ensure = None
        if self.kind == "ensure":
            self.advance()
            ensure = self.statements()
        return tuple(rescues), otherwise, ensure

    def jump(self, place: int) -> ast.Jump:
        kind = cast('Literal["return", "break", "next", "retry"]', self.kind)
        start, end = self.start, self.end
        self.advance()
        if (
            kind == "retry"
            or self.kind not in _JUMP_VALUE_STARTS
            or (self.kind == ":" and not self.at_symbol())
        ):
            return ast.Jump(start, end, kind, None)
        if place == OPERAND:
            raise self.unexpected(
                f'Here "{kind}" with a value needs parentheses around it, or "and" / "or" in '
                'place of "&&" / "||".'
            )
        first = self.start
        values, block = self.arguments("", EXPRESSION)
        if block:
            raise syntax_error(f"{kind} takes no block", block.start)
        value = values[0]
        if len(values) > 1 or isinstance(value, ast.Splat):
            value = ast.Array(value.start, self.last_end, values)
        elif isinstance(value, ast.Hash):
            key = value.pairs[0][0] if value.pairs else None
            if isinstance(key, ast.Sym) and key.start == first and self.source[first] not in ":%":
                hint = f"Put braces around the Hash: {kind} {{key: value}}."
                raise syntax_error('syntax error, unexpected ":"', key.end, hint)
            value = ast.Hash(value.start, value.end, value.pairs, True)
        self.finished = node = ast.Jump(start, self.last_end, kind, value)
        return node

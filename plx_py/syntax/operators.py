"""Operators, by precedence climbing, and assignments."""

from __future__ import annotations

import re

from plx_py import limits
from plx_py.syntax import ast, checks
from plx_py.syntax.blocks import rescue_modifier
from plx_py.syntax.calls import Calls
from plx_py.syntax.grammar import ASSIGNED, EXPRESSION, OPERAND, STATEMENT
from plx_py.syntax.scanner import KEYWORDS, NAME, is_constant, syntax_error

_LEVELS = (
    ("?",),
    ("..", "..."),
    ("||",),
    ("&&",),
    ("<=>", "==", "===", "!=", "=~", "!~"),
    ("<", "<=", ">", ">="),
    ("|", "^"),
    ("&",),
    ("<<", ">>"),
    ("+", "-"),
    ("*", "/", "%"),
    ("**",),
)
_PRECEDENCE = {op: level for level, ops in enumerate(_LEVELS, 1) for op in ops}
_RANGE, _EQUALITY, _POWER = _PRECEDENCE[".."], _PRECEDENCE["=="], _PRECEDENCE["**"]
_PREFIXES = frozenset({"!", "~", "+", "-", "..", "...", "defined?"})
_ASSIGNMENTS = frozenset(
    f"{op}=" for op in ("", "+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", "&&", "||")
)
_READ_ONLY_GLOBALS = "&`'+123456789"


def _group_names(regex: ast.Regex) -> tuple[str, ...]:
    """The named groups of a literal without interpolation, if they can name variables."""
    if len(regex.parts) != 1 or not isinstance(text := regex.parts[0], ast.Text):
        return ()
    comment = r"|#[^\n]*" if "x" in regex.flags else ""
    inside = re.compile(r"(?s)\\.|\[\^?\]?|\]")
    outside = re.compile(rf"{inside.pattern}|\(\?#[^)]*|\(\?(?:<({NAME})>|'({NAME})'){comment}")
    names: dict[str, None] = {}
    position = classes = 0
    while match := (inside if classes else outside).search(text.value, position):
        position = match.end()
        if match[0][0] == "[":
            classes += 1
        elif match[0] == "]":
            classes = max(classes - 1, 0)
        elif match.lastindex:
            names[match[match.lastindex]] = None
    return tuple(name for name in names if not is_constant(name) and name not in KEYWORDS)


class Operators(Calls):
    def operation(self, place: int = OPERAND, floor: int = 0) -> ast.Node:
        """Operands joined by the operators that bind at least as tightly as `floor`."""
        self.descend()
        if self.kind in _PREFIXES:
            node = self._prefixed(place)
        else:
            node = self.primary(place)
            if self.kind in _ASSIGNMENTS and node is not self.finished:
                node = self._assignment(node, place)
        links = 0
        while (level := _PRECEDENCE.get(self.kind, -1)) >= floor and node is not self.finished:
            links += 1
            if links > limits.NESTING:
                raise checks.too_deep(self.start)
            node = self._infix(checks.value(node), level)
        self.depth -= 1
        return node

    def _infix(self, left: ast.Node, level: int) -> ast.Node:
        op, at, start = self.kind, self.start, left.start
        self.advance_lines()
        if op == "?":
            checks.condition(left)
            then = self.operation()
            if self.kind == "newline":
                self.skip_newlines()
                if self.kind == ":" and self.at_symbol():
                    raise self.unexpected('Put a space after the ":".')
            self.expect(":")
            self.advance_lines()
            otherwise = self.operation()
            return ast.If(start, otherwise.end, left, then, otherwise)
        if level == _RANGE and not self.at_operand():
            self.refuse_modifier()
            return ast.Range(start, at + len(op), left, None, op == "...")
        right = self.operation(OPERAND, level if level == _POWER else level + 1)
        if op == "&&":
            return ast.And(start, right.end, left, right)
        if op == "||":
            return ast.Or(start, right.end, left, right)
        checks.value(right)
        if level in (_RANGE, _EQUALITY):
            self._refuse_chain(level)
        if level == _RANGE:
            return ast.Range(start, right.end, left, right, op == "...")
        call = ast.Call(start, right.end, left, op, (right,), at)
        if op == "=~" and isinstance(regex := checks.unwrap(left), ast.Regex):
            names = _group_names(regex)
            for name in names:
                self.scope.assign(name, start)
            if names:
                return ast.MatchAssign(start, right.end, call, names)
        return call

    def _refuse_chain(self, level: int) -> None:
        if _PRECEDENCE.get(self.kind) == level:
            raise self.unexpected("This operator cannot be chained. Add parentheses.")

    def at_signed_number(self) -> bool:
        return self.kind in ("-", "+") and "0" <= self.source[self.end : self.end + 1] <= "9"

    def signed_number(self) -> ast.Node:
        sign, start = -1 if self.kind == "-" else 1, self.start
        self.advance()
        return self.number(sign, start)

    def _prefixed(self, place: int) -> ast.Node:
        op, start = self.kind, self.start
        if op == "defined?":
            if self.source.startswith("(", self.end):
                return self._assignable(self.primary(place), place)
            self.pass_prefix_keyword()
            operand = self.operation()
            return ast.Defined(start, operand.end, operand)
        if self.at_signed_number():
            number = self.signed_number()
            if op == "+" or self.kind != "**":
                return self._assignable(self.suffixes(number, place), place)
            assert isinstance(number, ast.Constant) and number.value is not None
            operand = self._infix(ast.Constant(start + 1, number.end, -number.value), _POWER)
            return ast.Call(start, operand.end, operand, "-@", (), start)
        self.advance_lines()
        if op == "!":
            command = place >= EXPRESSION and start == self.expression_start
            operand = self.operation(EXPRESSION if command else OPERAND, _POWER + 1)
            node = ast.Not(start, operand.end, checks.condition(operand))
            if operand is self.finished:
                self.finished = node
            return node
        if op in ("..", "..."):
            operand = checks.value(self.operation(OPERAND, _RANGE + 1))
            self._refuse_chain(_RANGE)
            return ast.Range(start, operand.end, None, operand, op == "...")
        operand = checks.value(self.operation(OPERAND, _POWER if op == "-" else _POWER + 1))
        return ast.Call(start, operand.end, operand, op if op == "~" else f"{op}@", (), start)

    def _assignable(self, node: ast.Node, place: int) -> ast.Node:
        if self.kind in _ASSIGNMENTS and node is not self.finished:
            return self._assignment(node, place)
        return node

    def target(self, node: ast.Node) -> ast.Node:
        """`node` as something to assign to. A name becomes a local variable here."""
        if isinstance(node, ast.Local):
            self.scope.assign(node.name, node.start)
            return node
        if isinstance(node, ast.Const):
            if self.scope.in_def:
                hint = "Assign it outside the method, or start its name in lower case."
                raise syntax_error("a constant cannot be assigned in a method", node.start, hint)
            return node
        if isinstance(node, ast.Global) and not (
            node.name[0] == "$" and node.name[1] in _READ_ONLY_GLOBALS
        ):
            return node
        if isinstance(node, ast.Call) and not node.parens and type(node.block) is not ast.Block:
            name = node.name
            if name == "[]" and not self.source.startswith(".", node.at - 1):
                return node
            if (
                not node.args
                and name[-1] not in "?!=@]"
                and name not in _PRECEDENCE
                and name != "~"
            ):
                if node.receiver:
                    return node
                self.scope.assign(name, node.start)
                return ast.Local(node.start, node.end, name)
        raise syntax_error(
            "cannot assign to this expression",
            node.start,
            'Assign to a variable, a field or an index. To compare, use "==".',
        )

    def _assignment(self, node: ast.Node, place: int) -> ast.Node:
        op, at, start = self.kind[:-1], self.start, node.start
        target = self.target(node)
        self.advance_lines()
        takes_list = place == STATEMENT and not op
        if takes_list and self.kind == "*":
            value: ast.Node = self.splat()
        else:
            value = checks.value(self.operation(ASSIGNED if place >= ASSIGNED else OPERAND))
        whole = value is self.finished
        if takes_list and not whole and (self.kind == "," or isinstance(value, ast.Splat)):
            value, whole = self._value_list(value), True
        elif self.kind == "rescue" and value is not self.whole_statement:
            self.advance_lines()
            value = rescue_modifier(value, self.plain_statement() if whole else self.operation())
        if op:
            node = ast.OpAssign(start, value.end, target, op, value, at)
        else:
            node = ast.Assign(start, value.end, target, value)
        if whole:
            self.finished = self.whole_statement = node
        return node

    def _value_list(self, first: ast.Node) -> ast.Array:
        items = [first]
        while self.kind == ",":
            self.advance_lines()
            items.append(self.splat() if self.kind == "*" else self.operand())
        return ast.Array(first.start, items[-1].end, tuple(items))

    def plain_statement(self) -> ast.Node:
        """A statement up to its modifiers; or in parentheses, the targets of an outer one."""
        start = self.statement_start = self.start
        inner = start == self.parenthesized_start
        first = None
        if self.kind != "*":
            first = self.expression(STATEMENT)
            if not isinstance(first, ast.Targets) and (self.kind != "," or first is self.finished):
                return first
        targets = self.targets(first)
        if inner and self.kind in (")", "newline"):
            self.skip_newlines()
            self.expect(")")
            return targets
        if self.kind != "=":
            raise self.unexpected("To make an Array of these values, put them in brackets.")
        if first is not None and targets.items == (first,) and targets.end == first.end:
            assert isinstance(first, ast.Targets)
            targets = first
        self.advance_lines()
        value = self.splat() if self.kind == "*" else checks.value(self.operation(EXPRESSION))
        if value is not self.finished:
            if self.kind == "," or isinstance(value, ast.Splat):
                value = self._value_list(value)
            if self.kind == "rescue":
                self.advance_lines()
                self.descend()
                value = rescue_modifier(value, self.plain_statement())
                self.depth -= 1
        return ast.Assign(start, value.end, targets, value)

    def targets(self, first: ast.Node | None = None) -> ast.Targets:
        """`a, (b, c), *d`, of which the `first` may have been read as an expression."""
        start = first.start if first else self.start
        items = [self._listed_target(first)]
        end = self.last_end
        has_rest = isinstance(items[0], ast.Splat)
        while self.kind == ",":
            end = self.end
            self.advance_lines()
            if self.kind in ("=", ")", "in") and not has_rest:
                break
            items.append(self._listed_target(None))
            end = self.last_end
            if isinstance(items[-1], ast.Splat):
                if has_rest:
                    raise syntax_error("only one target can have a splat", items[-1].start)
                has_rest = True
        return ast.Targets(start, end, tuple(items))

    def _listed_target(self, node: ast.Node | None) -> ast.Node:
        if node is None:
            start = self.start
            if self.kind == "*":
                self.advance_lines()
                bare = self.kind in (",", "=", ")", "in")
                rest = None if bare else self._unguarded(self.primary())
                return ast.Splat(start, self.last_end, rest)
            self.descend()
            node = self.primary(STATEMENT if self.kind == "(" else OPERAND)
            self.depth -= 1
        return node if isinstance(node, ast.Targets) else self._unguarded(node)

    def _unguarded(self, node: ast.Node) -> ast.Node:
        if isinstance(node, ast.Call) and node.safe:
            raise syntax_error('"&." cannot be used in a multiple assignment', node.at)
        return self.target(node)

"""What the parts of the grammar share: their state, their errors and the rules they all call."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from plx_py import limits
from plx_py.diagnostics import Diagnostic
from plx_py.syntax import ast, checks
from plx_py.syntax.scanner import BLANKS, Scanner, syntax_error
from plx_py.syntax.scopes import Scope

# Where an expression stands, which decides what it may be. Each place allows what those before do.
OPERAND = 0
ONLY_ARGUMENT = 1  # a call without parentheses: `puts format "%d", 1`
EXPRESSION = 2  # such a call with a `do` block
ASSIGNED = 3  # an assignment of such a call
STATEMENT = 4  # an assignment of or to a list

VALUE_STARTS = frozenset(
    {
        *("name", "Name", "name?", "number", "variable", '"', "'", "`", "->", "!", "~", "nil"),
        *("true", "false", "self", "defined?", "not", "case", "begin", "for", "def", "yield"),
        *("super", "class", "module", "return", "break", "next", "redo", "retry"),
        *("__FILE__", "__LINE__", "__ENCODING__"),
    }
)
"""Tokens that can only start a value."""
OPERAND_STARTS = VALUE_STARTS | {
    *("(", "[", "{", "-", "+", "/", "/=", "%", "%=", "<<", "?", ":", "::", "..", "..."),
    *("if", "unless", "while", "until"),
}
"""Tokens that start a value where an operator cannot stand."""

MODIFIERS = frozenset({"if", "unless", "while", "until", "rescue"})

_HABITS = {
    "elseif": 'Ruby spells it "elsif".',
    "elif": 'Ruby spells it "elsif".',
    ":=": 'Ruby assigns with "=".',
    "++": 'Ruby has no "++". Write "+= 1".',
    "<>": 'Ruby writes "not equal" as "!=".',
    "--": 'A Ruby comment starts with "#", and there is no "--" operator.',
}


class Grammar(Scanner, ABC):
    def __init__(self, source: str, given: Iterable[str], poll: Callable[[], None] | None) -> None:
        super().__init__(source, poll)
        self.scope = Scope(None, given, in_def=False)
        self.depth = 0
        # A `do` belongs to the loop in a loop's condition, and to the command in its arguments.
        self.in_loop_test = False
        self.in_command = False
        # The last node that no operator may follow, and the last that not even `and` may.
        self.finished: ast.Node | None = None
        self.whole_statement: ast.Node | None = None
        # Where the latest statement, expression and content of parentheses began.
        self.statement_start = self.expression_start = self.parenthesized_start = -1
        # Where a quoted string could be a "key":, and the last one that was.
        self.key_start = -1
        self.quoted_key: ast.Node | None = None
        self.defaulted_parameter = ""
        self._closed: list[tuple[str, int, int]] = []

    @abstractmethod
    def statements(self) -> ast.Seq: ...

    @abstractmethod
    def statement(self) -> ast.Node: ...

    @abstractmethod
    def expression(self, place: int = EXPRESSION) -> ast.Node: ...

    @abstractmethod
    def operation(self, place: int = OPERAND, floor: int = 0) -> ast.Node: ...

    @abstractmethod
    def primary(self, place: int = OPERAND) -> ast.Node: ...

    @abstractmethod
    def atom(self, place: int) -> ast.Node: ...

    @abstractmethod
    def rescued_body(self) -> ast.Node: ...

    def operand(self) -> ast.Node:
        return checks.value(self.operation())

    def at_operand(self) -> bool:
        """Whether a value starts here, in a place where it may be left out."""
        return self.at_symbol() if self.kind == ":" else self.kind in OPERAND_STARTS

    def at_symbol(self) -> bool:
        return self.source[self.end : self.end + 1] not in BLANKS + "\n#"

    def refuse_modifier(self) -> None:
        """Where a value was left out, Ruby reads a keyword or a `*` as the start of one."""
        if self.kind in MODIFIERS or self.kind in ("*", "**", "&", "||"):
            raise self.unexpected("Put brackets around what comes before it.")

    def descend(self) -> None:
        """Bound the parser's own recursion. The tree is measured exactly once it is whole."""
        self.depth += 1
        if self.depth > 2 * limits.NESTING + 2:
            raise checks.too_deep(self.start)

    def enter_brackets(self) -> tuple[bool, bool]:
        """Inside brackets, a `do` belongs to the nearest call again."""
        outer = self.in_loop_test, self.in_command
        self.in_loop_test = self.in_command = False
        return outer

    def leave_brackets(self, outer: tuple[bool, bool], opener: str, start: int) -> None:
        self.in_loop_test, self.in_command = outer
        self.skip_newlines()
        self.close({"(": ")", "[": "]", "{": "}"}[opener], opener, start)

    def expect(self, kind: str) -> None:
        if self.kind != kind:
            raise self.unexpected(f'Expected "{kind}" here.')

    def close(self, closer: str, opener: str, start: int) -> None:
        """Pass the `closer` of the `opener` at `start`."""
        if self.kind != closer:
            raise self.unclosed(closer, opener, start)
        if closer == "end":
            self._closed.append((opener, start, self.start))
        self.advance()

    def unclosed(self, closer: str, opener: str, start: int) -> Diagnostic:
        if self.kind != "eof":
            return self.unexpected(
                f'The "{opener}" on line {self._line(start)} of the body needs its "{closer}".'
            )
        if closer == "end":
            # An inner construct that took an outer one's `end` is the one that lacks its own.
            for inner, inner_start, end in self._closed[-100:]:
                if inner_start > start and self._indent(inner_start) > self._indent(end):
                    opener, start = inner, inner_start
                    break
        return syntax_error(
            f'missing "{closer}" for "{opener}"',
            start,
            f'Add "{closer}" to close the "{opener}" on line {self._line(start)} of the body.',
        )

    def unexpected(self, hint: str | None = None) -> Diagnostic:
        found = {"eof": "end of input", "newline": "end of line"}.get(self.kind)
        position = self.start
        if self.kind == "eof":
            position = max(len(self.source[: self.last_end].rstrip()) - 1, 0)
        line_start = self.source.rfind("\n", 0, position) + 1
        line = self.source[line_start : position + 2]
        hint = next((advice for habit, advice in _HABITS.items() if habit in line), hint)
        found = found or ("string" if self.kind in "\"'" else f'"{self.text[:40]}"')
        return syntax_error(f"syntax error, unexpected {found}", position, hint)

    def _line(self, position: int) -> int:
        return self.source.count("\n", 0, position) + 1

    def _indent(self, position: int) -> int:
        line = self.source[self.source.rfind("\n", 0, position) + 1 : position]
        return len(line) - len(line.lstrip(BLANKS))

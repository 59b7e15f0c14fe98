"""Parses a Ruby 3.1 body: statements, their modifiers and annotations, and the choice of atom.

The grammar is one object, built up a job at a time: scanner, grammar, literals, blocks, calls,
operators, patterns, control, definitions, parser.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable

from plx_py import limits
from plx_py.diagnostics import LIMIT_EXCEEDED, Diagnostic
from plx_py.sources import Source
from plx_py.syntax import ast, checks
from plx_py.syntax.blocks import rescue_modifier
from plx_py.syntax.control import negate
from plx_py.syntax.definitions import Definitions
from plx_py.syntax.grammar import EXPRESSION, MODIFIERS, STATEMENT
from plx_py.syntax.scanner import syntax_error

_BODY_ENDS = frozenset({"eof", "end", "}", ")", "else", "elsif", "when", "in", "rescue", "ensure"})
_POSITIONS = frozenset(("start", "end", "at"))
_CONSTANTS = {"nil": None, "true": True, "false": False}
_MAGIC = re.compile(r"\s*#\s*(?:([\w-]+)\s*:\s*([\w.]+)[ \t\r]*$)?.*", re.MULTILINE).match
_REFUSED = {
    "redo": 'Use an inner loop, or "retry" in a "rescue" clause.',
    "BEGIN": 'Ruby\'s "begin" is lower-case, and a body needs none around it.',
    "END": 'Ruby\'s "end" is lower-case. To run code last, use "ensure".',
    "__FILE__": "A body is not a file.",
    "__LINE__": "Errors name their line by themselves.",
    "__ENCODING__": "Strings are text in the database's encoding.",
}


def parse(
    source: str,
    locals: Iterable[str] = (),
    poll: Callable[[], None] | None = None,
    *,
    library: bool = False,
) -> ast.Program:
    """Parse a body in which `locals` are variables already. `poll` is called now and then.

    A `library` may hold what cannot be compiled.
    """
    try:
        size = len(source.encode("utf-8"))
    except UnicodeEncodeError as error:
        raise Diagnostic("the body is not valid UTF-8", error.start) from None
    if size > limits.SOURCE_BYTES:
        raise Diagnostic(
            f"the body is larger than {limits.SOURCE_BYTES} bytes",
            0,
            sqlstate=LIMIT_EXCEEDED,
            hint="Split it into several functions, and keep data in tables.",
        )
    sys.setrecursionlimit(max(sys.getrecursionlimit(), limits.PYTHON_FRAMES))
    parser = _Parser(source, locals, poll)
    parser.is_library = library
    try:
        return parser.program()
    except RecursionError:
        raise checks.too_deep(parser.start) from None


def parse_part(
    source: Source,
    locals: Iterable[str] = (),
    start: int = 0,
    end: int | None = None,
    poll: Callable[[], None] | None = None,
) -> ast.Program:
    """Parse a source other than the body, or the text between two offsets in it."""
    shift = source.base + start
    try:
        program = parse(source.text[start:end], locals, poll, library=source.base > 0)
    except Diagnostic as error:
        error.position = shift + (error.position or 0)
        raise
    for node in set(ast.descendants(program)):
        fields = vars(node)
        for name in fields.keys() & _POSITIONS:
            fields[name] += shift
        if isinstance(node, ast.Text):
            node.anchors = tuple((index, at + shift) for index, at in node.anchors)
    return program


class _Parser(Definitions):
    def program(self) -> ast.Program:
        self.begin()
        body = self.rescued_body()
        if self.kind != "eof":
            raise self.unexpected("Nothing is open here for it to close or continue.")
        if self.notes:
            raise syntax_error(
                "this type annotation annotates nothing",
                self.notes[0].start,
                'Put it after an assignment or a bare name, on the same line: "total = 0 #:: int".',
            )
        heads = tuple(self.heads.values())
        program = ast.Program(0, len(self.source), body, self.scope.close(), self._magic(), heads)
        if self.steps > limits.NESTING // 2:
            checks.depth(program, self.step)
        return program

    def _magic(self) -> frozenset[tuple[str, str]]:
        """The `# name: value` comments that come before any code."""
        found, at = set(), int(self.source.startswith("\ufeff"))
        while comment := _MAGIC(self.source, at):
            if comment[1]:
                found.add((comment[1].lower().replace("-", "_"), comment[2].lower()))
            at = comment.end()
        return frozenset(found)

    def statements(self) -> ast.Seq:
        found: list[ast.Node] = []
        while True:
            while self.kind == "newline" or self.kind == ";":
                self.advance()
            if self.kind in _BODY_ENDS:
                break
            found.append(self.statement())
            if self.kind != "newline" and self.kind != ";":
                if self.kind not in _BODY_ENDS:
                    raise self.unexpected()
                break
        if not found:
            return ast.Seq(self.last_end, self.last_end, ())
        return ast.Seq(found[0].start, found[-1].end, tuple(found))

    def statement(self) -> ast.Node:
        node = self.plain_statement()
        if self.kind not in MODIFIERS:
            return self._annotated(node, bare=True) if self.notes else node
        body_first = node is self.last_begin
        modifiers: list[tuple[str, ast.Node]] = []
        while (keyword := self.kind) in MODIFIERS:
            if len(modifiers) > limits.NESTING:
                raise checks.too_deep(self.start)
            if keyword == "rescue":
                self.advance_lines()
                modifiers.append((keyword, self.plain_statement()))
            else:
                modifiers.append((keyword, self.condition()))
        if self.notes:
            node = self._annotated(node, bare=False)
        for keyword, other in modifiers:
            if keyword == "rescue":
                node = rescue_modifier(node, other)
            elif keyword == "if":
                node = ast.If(node.start, other.end, other, node, None)
            elif keyword == "unless":
                node = ast.If(node.start, other.end, other, None, node)
            else:
                test = other if keyword == "while" else negate(other)
                node = ast.While(node.start, other.end, test, node, body_first)
            body_first = False
        return node

    def _annotated(self, node: ast.Node, *, bare: bool) -> ast.Node:
        """`node` with the annotation that ends its first or its last line, if it can take one."""
        note = self.notes[-1]
        if note.start < node.start or (
            self.source.find("\n", node.start, note.start) >= 0
            and (
                note.start < self.last_end or self.source.find("\n", self.last_end, note.start) >= 0
            )
        ):
            return node
        if isinstance(node, ast.Assign | ast.OpAssign):
            if not isinstance(node.target, ast.Local | ast.Const):
                return node
        elif not bare:
            return node
        elif isinstance(node, ast.Call) and node.end - node.start == len(node.name):
            node = self.target(node)
        elif not isinstance(node, ast.Local | ast.Const):
            return node
        if not note.text:
            raise syntax_error("a type must follow #::", note.start, 'Write one, as in "#:: int".')
        self.notes.pop()
        return ast.Annotation(node.start, node.end, node, note.text, note.at)

    def expression(self, place: int = EXPRESSION) -> ast.Node:
        node = self._negation(place)
        links = 0
        while (self.kind == "and" or self.kind == "or") and node is not self.whole_statement:
            links += 1
            if links > limits.NESTING:
                raise checks.too_deep(self.start)
            make = ast.And if self.kind == "and" else ast.Or
            self.advance_lines()
            right = self._negation(EXPRESSION)
            node = make(node.start, right.end, checks.value(node), right)
        return node

    def _negation(self, place: int) -> ast.Node:
        start = self.expression_start = self.start
        if self.kind == "not" and not self.source.startswith("(", self.end):
            self.descend()
            self.pass_prefix_keyword()
            operand = checks.condition(self._negation(EXPRESSION))
            self.depth -= 1
            return ast.Not(start, operand.end, operand)
        node = self.operation(place)
        if self.kind in ("=>", "in") and node is not self.finished:
            required = self.kind == "=>"
            self.advance_lines()
            pattern = self.top_pattern()
            return ast.Matches(start, pattern.end, checks.value(node), pattern, required)
        return node

    def atom(self, place: int) -> ast.Node:
        kind, start, end = self.kind, self.start, self.end
        if rule := _ATOMS.get(kind):
            return rule(self)
        if placed_rule := _PLACED_ATOMS.get(kind):
            return placed_rule(self, place)
        if kind in _CONSTANTS:
            self.advance()
            return ast.Constant(start, end, _CONSTANTS[kind])
        if kind == "self":
            self.advance()
            return ast.Self(start, end)
        if kind == "variable":
            node = ast.Global(start, end, self.text)
            self.advance()
            return node
        if self.at_signed_number():
            return self.signed_number()
        if kind == "`":
            return self.shell(start, start + 1, "`")
        if kind in _REFUSED:
            refused = self.unsupported(start, end, f'"{kind}" is not supported', _REFUSED[kind])
            self.advance()
            return refused
        raise self.unexpected()

    def _top_constant(self) -> ast.Const:
        start = self.start
        self.advance_lines()
        if self.kind != "Name":
            raise self.unexpected()
        node = ast.Const(start, self.end, self.text, True)
        self.advance()
        return node

    def _keyword_call(self) -> ast.Node:
        """`not(value)` or `defined?(value)`, which bind as tightly as a method call."""
        keyword, start = self.kind, self.start
        self.advance()
        if self.kind != "(" or self.spaced:
            raise self.unexpected(f'Here "{keyword}" needs parentheses: {keyword}(value).')
        outer, opened = self.enter_brackets(), self.start
        self.advance_lines()
        empty = self.kind == ")" and keyword == "not"
        operand = ast.Seq(opened, self.end, ()) if empty else self.expression()
        self.leave_brackets(outer, "(", opened)
        if keyword == "not":
            return ast.Not(start, self.last_end, checks.condition(operand))
        return ast.Defined(start, self.last_end, operand)

    def _parentheses(self, place: int) -> ast.Node:
        start = self.start
        argument = start == self.spaced_parenthesis
        outer = self.enter_brackets()
        self.advance_lines()
        self.parenthesized_start = self.start
        if argument and self.kind != ")":
            statements: tuple[ast.Node, ...] = (self.statement(),)
        else:
            statements = self.statements().statements
        self.leave_brackets(outer, "(", start)
        if argument:
            self.spaced_parenthesis_end = self.last_end
        if statements and isinstance(targets := statements[0], ast.Targets):
            if place != STATEMENT:
                hint = "Leave out any space between a method's name and its parentheses."
                raise syntax_error("parentheses cannot hold a list", start, hint)
            node = ast.Targets(start, self.last_end, targets.items)
            self.finished = self.whole_statement = node
            return node
        return ast.Seq(start, self.last_end, statements)


_ATOMS: dict[str, Callable[[_Parser], ast.Node]] = {
    "number": _Parser.number,
    '"': _Parser.string,
    "'": _Parser.string,
    ":": _Parser.symbol,
    "?": _Parser.character,
    "/": _Parser.regex,
    "/=": _Parser.regex,
    "%": _Parser.percent_literal,
    "%=": _Parser.percent_literal,
    "<<": _Parser.heredoc,
    "[": _Parser.array,
    "{": _Parser.hash,
    "->": _Parser.lambda_literal,
    "::": _Parser._top_constant,
    "if": _Parser.conditional,
    "unless": _Parser.conditional,
    "while": _Parser.while_loop,
    "until": _Parser.while_loop,
    "for": _Parser.for_loop,
    "case": _Parser.case,
    "begin": _Parser.begin_block,
    "class": _Parser.class_definition,
    "module": _Parser.class_definition,
    "not": _Parser._keyword_call,
    "defined?": _Parser._keyword_call,
}
_PLACED_ATOMS: dict[str, Callable[[_Parser, int], ast.Node]] = {
    "Name": _Parser.name,
    "name?": _Parser.name,
    "(": _Parser._parentheses,
    "def": _Parser.definition,
    "alias": _Parser.alias,
    "undef": _Parser.alias,
    "super": _Parser.super_call,
    "yield": _Parser.yield_call,
    "return": _Parser.jump,
    "break": _Parser.jump,
    "next": _Parser.jump,
    "retry": _Parser.jump,
}

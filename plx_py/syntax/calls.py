"""Names, method calls and their arguments, and the Array and Hash literals that look like them."""

from __future__ import annotations

import re

from plx_py import limits
from plx_py.syntax import ast, checks
from plx_py.syntax.blocks import UNNAMED, Blocks
from plx_py.syntax.grammar import (
    EXPRESSION,
    ONLY_ARGUMENT,
    OPERAND,
    OPERAND_STARTS,
    VALUE_STARTS,
)
from plx_py.syntax.literals import SPACES, symbol
from plx_py.syntax.scanner import KEYWORDS, WORDS, is_constant, syntax_error
from plx_py.syntax.scopes import IT, NUMBERED

Arguments = tuple[tuple[ast.Node, ...], ast.BlockPass | None]
Pair = tuple[ast.Node | None, ast.Node]

_PREFIXES = frozenset({"-", "+", "*", "**", "&", "/", "%"})
_MAY_START_ARGUMENT = VALUE_STARTS | KEYWORDS | _PREFIXES | {"(", "[", "<<", "?", ":", "::"}
_ASSIGNS = re.compile(r"[ \t]*(?:[-+*/%|&^]{0,2}|<<|>>)=(?![=~>])").match
_DEFINES_IT = re.compile(r"\bdef +it\b(?![?!=])").search
_MAY_FOLLOW_METHOD = _MAY_START_ARGUMENT | {"{"}
_CLOSES = re.compile(r"\s*\)").match
_SUFFIXES = frozenset({".", "&.", "::", "["})
_OPERATOR_METHODS = _PREFIXES | {
    *("|", "^", "<", "<=", ">", ">=", "<=>", "==", "===", "!=", "=~", "!~", "<<", ">>", "!", "~"),
}


class Calls(Blocks):
    # The start and end of the last `(` that followed a method's name after a space.
    spaced_parenthesis = -1
    spaced_parenthesis_end = -1
    # Where the arguments start of a method that is also a local. Ruby reads a name there as one.
    _after_local = -1

    def primary(self, place: int = OPERAND) -> ast.Node:
        """An atom with the method calls and indexes after it."""
        node = self.name(place) if self.kind == "name" else self.atom(place)
        return self.suffixes(node, place) if self.kind in _SUFFIXES else node

    def suffixes(self, node: ast.Node, place: int) -> ast.Node:
        links = 0
        while self.kind in _SUFFIXES:
            after_command = node is self.finished
            if after_command and not (
                self.kind != "[" and isinstance(node, ast.Call) and type(node.block) is ast.Block
            ):
                break
            links += 1
            if links > limits.NESTING:
                raise checks.too_deep(self.start)
            checks.value(node)
            if self.kind == "[":
                at = self.start
                args, block = self._bracketed("]")
                node = self._with_block(node.start, node, "[]", args, at, block, False, False)
            else:
                node = self._method(node, place)
            if after_command:
                self.finished = node
                while self.kind in (".", "&.", "::") and links <= limits.NESTING:
                    links += 1
                    self.finished = node = self._method(node, place)
        return node

    def name(self, place: int) -> ast.Node:
        """A local variable, a constant, or a call without a receiver."""
        kind, name, start, end = self.kind, self.text, self.start, self.end
        scope = self.scope
        numbered = name in NUMBERED and scope.parent is not None
        local = kind == "name" and (name in scope.visible or numbered)
        self.advance()
        if self.kind in _MAY_FOLLOW_METHOD:
            if self.kind == "(" and not self.spaced:
                args, block = self._bracketed(")")
                return self._with_block(start, None, name, args, start, block, False, True)
            if self.at_argument(after_local=local or start == self._after_local):
                self._after_local = self.start if local else -1
                return self._command(start, None, name, start, False, place)
            if self._at_block() or (
                self.kind == "do" and start == self.statement_start and not self.in_loop_test
            ):
                own = self.block()
                return ast.Call(start, own.end, None, name, (), start, own)
        if local:
            return self.local(name, start, end)
        if kind == "Name":
            return ast.Const(start, end, name)
        if name == "it" and self._means_parameter():
            scope.uses_it = True
            return ast.Local(start, end, IT)
        return ast.Call(start, end, None, name, (), start)

    def _means_parameter(self) -> bool:
        """Whether a bare `it` does. Where the source defines that method, it is Ruby 3.1's call."""
        scope = self.scope
        free = scope.parent is not None and not (scope.has_parameters or scope.numbered)
        assigned = _ASSIGNS(self.source, self.last_end)
        return free and not assigned and not _DEFINES_IT(self.source)

    def local(self, name: str, start: int, end: int) -> ast.Local:
        if name in NUMBERED and self.scope.parent:
            self.scope.use_numbered(name, start)
        elif name == self.defaulted_parameter and self.kind != "=":
            raise syntax_error(f'the default of "{name}" refers to itself', start)
        return ast.Local(start, end, name)

    def _method(self, receiver: ast.Node, place: int) -> ast.Node:
        dot, start = self.kind, receiver.start
        safe = dot == "&."
        dot_at = self.start
        self.advance_lines()
        kind, name, at, end = self.kind, self.text, self.start, self.end
        if kind in WORDS:
            self.advance()
        elif kind == "(":
            name, at = "call", dot_at
        else:
            name = self._operator_name()
            end = self.last_end
        if self.kind == "(" and (kind == "(" or not self.spaced):
            args, block = self._bracketed(")")
            return self._with_block(start, receiver, name, args, at, block, safe, True)
        if self.kind in _MAY_START_ARGUMENT and self.at_argument():
            return self._command(start, receiver, name, at, safe, place)
        if dot == "::" and is_constant(name) and kind != "name?":
            if not isinstance(receiver, ast.Const):
                return ast.ConstOf(start, end, receiver, name)
            return ast.Const(start, end, f"{receiver.name}::{name}", receiver.top)
        return self._with_block(start, receiver, name, (), at, None, safe, False)

    def _operator_name(self) -> str:
        name, end = self.text, self.end
        if name == "[" and self.source.startswith("]", end):
            name = "[]=" if self.source.startswith("]=", end) else "[]"
        elif name not in _OPERATOR_METHODS:
            raise self.unexpected("A method's name must follow the dot.")
        elif name in ("+", "-") and self.source.startswith("@", end):
            name += "@"
        self.resume(self.start + len(name))
        return name

    def at_argument(self, *, after_local: bool = False) -> bool:
        """Whether the token after a method's name starts its arguments: `a -1`, not `a - 1`."""
        kind = self.kind
        if kind in VALUE_STARTS or kind == "(":
            return True
        if kind in KEYWORDS:
            return self.at_label()
        if after_local:
            return False
        following = self.source[self.end : self.end + 1]
        if kind == "?":
            return self.at_character()
        if kind == ":":
            return self.at_symbol()
        if not self.spaced:
            return False
        if kind in _PREFIXES:
            return following not in SPACES
        return kind in ("[", "::") or (kind == "<<" and self.at_heredoc())

    def pass_prefix_keyword(self) -> None:
        """Pass `not` or `defined?`, after which Ruby reads on as after a method's name."""
        keyword = self.kind
        self.advance()
        if self.kind != "newline" and not self.at_argument():
            raise self.unexpected(f"Write {keyword}(value).")
        self.skip_newlines()

    def _at_block(self) -> bool:
        return self.kind == "{" or (
            self.kind == "do" and not self.in_loop_test and not self.in_command
        )

    def _with_block(
        self,
        start: int,
        receiver: ast.Node | None,
        name: str,
        args: tuple[ast.Node, ...],
        at: int,
        passed: ast.BlockPass | None,
        safe: bool,
        parens: bool,
    ) -> ast.Call:
        block = self._only_block(passed) if self._at_block() else passed
        return ast.Call(start, self.last_end, receiver, name, args, at, block, safe, parens)

    def _only_block(self, passed: ast.BlockPass | None) -> ast.Block:
        if passed:
            raise syntax_error("both a block argument and a block are given", self.start)
        return self.block()

    def _command(
        self, start: int, receiver: ast.Node | None, name: str, at: int, safe: bool, place: int
    ) -> ast.Call:
        """A call whose arguments have no parentheses."""
        args, passed = self.command_arguments(name, place)
        block: ast.Block | ast.BlockPass | None = passed
        if (self.kind == "do" and place >= EXPRESSION and not self.in_loop_test) or (
            self.kind == "{" and self.last_end == self.spaced_parenthesis_end
        ):
            block = self._only_block(passed)
        node = ast.Call(start, self.last_end, receiver, name, args, at, block, safe)
        self.finished = node
        return node

    def command_arguments(self, name: str, place: int) -> Arguments:
        if place == OPERAND:
            raise self.unexpected(
                f'If these are arguments of "{name[:40]}", put them in parentheses right after '
                "its name. Otherwise an operator, a comma or a space is missing."
            )
        if self.kind == "(":
            self.spaced_parenthesis = self.start
        outer, self.in_command = self.in_command, True
        arguments = self.arguments("", ONLY_ARGUMENT)
        self.in_command = outer
        return arguments

    def _bracketed(self, closer: str, place: int = ONLY_ARGUMENT) -> Arguments:
        opener, start = self.kind, self.start
        outer = self.enter_brackets()
        self.advance_lines()
        arguments = (
            self.arguments(closer, place) if self.kind not in (closer, "eof") else ((), None)
        )
        self.leave_brackets(outer, opener, start)
        return arguments

    def arguments(self, closer: str, place: int) -> Arguments:
        """One or more arguments. A comma may come last only before a `closer`."""
        args: list[ast.Node] = []
        pairs: list[Pair] = []
        pairs_start = pairs_end = 0
        block = None
        while True:
            start = self.start
            if self.kind == "&":
                self.advance_lines()
                passed = self._unnamed("&", start) or self.operand()
                block = ast.BlockPass(start, passed.end, passed)
                break
            if self.kind == "..." and _CLOSES(self.source, self.end) and not pairs:
                self.advance_lines()
                rest, keywords, passed = (self._forwarded_as(sign, start) for sign in UNNAMED)
                options = ast.Hash(start, rest.end, ((None, keywords),), False)
                args += (ast.Splat(start, rest.end, rest), options)
                return tuple(args), ast.BlockPass(start, rest.end, passed)
            item = self.splat() if self.kind == "*" else self._element(place)
            if isinstance(item, tuple):
                pairs_start, pairs_end = pairs_start if pairs else start, self.last_end
                pairs.append(item)
            elif pairs:
                raise syntax_error("an argument cannot follow keyword arguments", start)
            else:
                args.append(item)
            if self.kind != "," or item is self.finished:
                break
            self.advance_lines()
            if self.kind == closer:
                break
            place = OPERAND
        if pairs:
            args.append(ast.Hash(pairs_start, pairs_end, tuple(pairs), False))
        return tuple(args), block

    def _unnamed(self, sign: str, start: int) -> ast.Node | None:
        """The anonymous parameter that a `*`, `**` or `&` without a value passes on."""
        alone = self.kind in (")", ",") and UNNAMED[sign] in self.scope.visible
        return self._forwarded_as(sign, start) if alone else None

    def _forwarded_as(self, sign: str, start: int) -> ast.Node:
        if UNNAMED[sign] not in self.scope.visible:
            raise syntax_error('"..." needs a method that takes "..."', start)
        return ast.Local(start, self.last_end, UNNAMED[sign])

    def splat(self) -> ast.Splat:
        start = self.start
        self.advance_lines()
        value = self._unnamed("*", start) or self.operand()
        return ast.Splat(start, value.end, value)

    def _element(self, place: int) -> ast.Node | Pair:
        """A value, or a key and its value."""
        start = self.start
        if self.kind == "**":
            self.advance_lines()
            return None, self._unnamed("**", start) or self.operand()
        if self.at_label():
            name, end = self.text, self.end
            self.resume(end + 1)
            self.skip_newlines()
            value = self.operand() if self.kind in OPERAND_STARTS else self._shorthand(name, start)
            return symbol(name, start, end), value
        self.key_start = start
        node = checks.value(self.operation(place))
        if node is self.quoted_key:
            self.skip_newlines()
        elif self.kind == "=>" and node is not self.finished:
            self.advance_lines()
        else:
            return node
        return node, self.operand()

    def _shorthand(self, name: str, start: int) -> ast.Node:
        """The value that `{name:}` leaves out."""
        end = start + len(name)
        if name[-1] in "?!":
            raise syntax_error(f'"{name}:" needs a value', start)
        if is_constant(name):
            return ast.Const(start, end, name)
        if name in self.scope.visible or (name in NUMBERED and self.scope.parent):
            return self.local(name, start, end)
        return ast.Call(start, end, None, name, (), start)

    def array(self) -> ast.Array:
        start = self.start
        items, block = self._bracketed("]", OPERAND)
        if block:
            raise syntax_error("an Array cannot hold a block argument", block.start)
        return ast.Array(start, self.last_end, items)

    def hash(self) -> ast.Hash:
        start = self.start
        outer = self.enter_brackets()
        self.advance_lines()
        pairs: list[Pair] = []
        while self.kind not in ("}", "eof"):
            pair = self._element(OPERAND)
            if not isinstance(pair, tuple):
                raise self.unexpected('Write each entry of a Hash as key: value or "key" => value.')
            pairs.append(pair)
            if self.kind != ",":
                break
            self.advance_lines()
        self.leave_brackets(outer, "{", start)
        return ast.Hash(start, self.last_end, tuple(pairs), True)

    def super_call(self, place: int) -> ast.Super:
        start = self.start
        self.advance()
        if self.kind == "(" and not self.spaced:
            args, block = self._bracketed(")")
            call = self._with_block(start, None, "super", args, start, block, False, True)
        elif self.kind in _MAY_START_ARGUMENT and self.at_argument():
            call = self._command(start, None, "super", start, False, place)
        else:
            call = self._with_block(start, None, "super", (), start, None, False, False)
        node = ast.Super(start, call.end, call, not (call.parens or call.args))
        if call is self.finished:
            self.finished = node
        return node

    def yield_call(self, place: int) -> ast.Yield:
        start = self.start
        self.advance()
        args: tuple[ast.Node, ...] = ()
        block = None
        command = False
        if self.kind == "(" and not self.spaced:
            args, block = self._bracketed(")")
        elif command := self.at_argument():
            args, block = self.command_arguments("yield", place)
        if block:
            raise syntax_error("yield takes no block", block.start)
        node = ast.Yield(start, self.last_end, args)
        if command:
            self.finished = node
        return node

"""The patterns of `case ... in`, `value in pattern` and `value => pattern`."""

from __future__ import annotations

import re

from plx_py.syntax import ast, checks
from plx_py.syntax.grammar import OPERAND
from plx_py.syntax.operators import Operators
from plx_py.syntax.scanner import NAME, is_constant, syntax_error
from plx_py.syntax.scopes import NUMBERED

_LITERAL_STARTS = frozenset(
    {
        *("number", '"', "'", "`", ":", "/", "/=", "%", "%=", "?", "<<", "->", "-", "+", "nil"),
        *("true", "false", "self", "__FILE__", "__LINE__", "__ENCODING__"),
    }
)
_PATTERN_STARTS = _LITERAL_STARTS | {"name", "Name", "::", "[", "{", "(", "^", "..", "..."}


class Patterns(Operators):
    _bound: dict[str, int]

    def top_pattern(self) -> ast.Node:
        """A whole pattern, in which an Array or a Hash needs no brackets."""
        outer = getattr(self, "_bound", {})
        self._bound = {}
        pattern = self._contents(None, self.start, "")
        self._bound = outer
        return pattern

    def _contents(self, const: ast.Const | None, start: int, closer: str) -> ast.Node:
        """The items or pairs up to `closer`."""
        if self.kind == "**" or self.at_label():
            return self._pairs(const, start, closer, None)
        items: list[ast.Node] = []
        while self.kind != closer:
            if not items:
                self.key_start = self.start
            item = self._rest() if self.kind == "*" else self._pattern()
            if item is self.quoted_key:
                return self._pairs(const, start, closer, item)
            items.append(item)
            if self.kind != ",":
                break
            self.advance_lines()
            if self.kind not in _PATTERN_STARTS and self.kind != "*":
                if any(isinstance(item, ast.Splat) for item in items):
                    raise self.unexpected()
                self.refuse_modifier()
                items.append(ast.Splat(self.last_end, self.last_end, None))
                break
        rests = [index for index, item in enumerate(items) if isinstance(item, ast.Splat)]
        if len(rests) > 1 and (rests != [0, len(items) - 1] or len(items) == len(rests)):
            raise syntax_error(
                "misplaced splat in a pattern",
                items[rests[1]].start,
                "Use one splat, or one at each end to search: [*, item, *].",
            )
        if not closer and len(items) == 1 and not rests:
            return items[0]
        return ast.ArrayPattern(start, self._end(closer), const, tuple(items))

    def _end(self, closer: str) -> int:
        if closer:
            self.skip_newlines()
            self.expect(closer)
            self.advance()
        return self.last_end

    def _rest(self) -> ast.Splat:
        start = self.start
        self.advance_lines()
        self.refuse_modifier()
        name = self._variable() if self.kind == "name" else None
        return ast.Splat(start, self.last_end, name)

    def _pairs(
        self, const: ast.Const | None, start: int, closer: str, quoted: ast.Node | None
    ) -> ast.HashPattern:
        pairs: dict[str, ast.Node] = {}
        rest, exact = None, self.kind == closer and not quoted
        while quoted or self.kind in ("**", '"', "'") or self.at_label():
            if self.kind == "**" and not quoted:
                self.advance_lines()
                exact = self.kind == "nil"
                if exact:
                    self.advance()
                elif self.kind == "name":
                    rest = self._variable()
                else:
                    self.refuse_modifier()
                break
            at = quoted.start if quoted else self.start
            may_break = closer == "}" or quoted or not self.at_label()
            key, quoted = self._key(quoted), None
            if key in pairs:
                raise syntax_error(f'duplicated key "{key}" in a pattern', at)
            if may_break:
                self.skip_newlines()
            if self.kind in _PATTERN_STARTS:
                pairs[key] = self._pattern()
            elif re.fullmatch(NAME, key) and not is_constant(key):
                self.refuse_modifier()
                pairs[key] = self._bind(key, at)
            else:
                raise syntax_error("this key cannot name a variable, so it needs a pattern", at)
            if self.kind != ",":
                break
            self.advance_lines()
            if self.kind != "**":
                self.refuse_modifier()
        return ast.HashPattern(start, self._end(closer), const, tuple(pairs.items()), rest, exact)

    def _key(self, quoted: ast.Node | None) -> str:
        if not quoted and self.at_label():
            key = self.text
            self.resume(self.end + 1)
            return key
        if not quoted:
            self.key_start = self.start
            quoted = self.string()
        if isinstance(quoted, ast.Sym):
            texts = [part.value for part in quoted.parts if isinstance(part, ast.Text)]
            if len(texts) == len(quoted.parts):
                return "".join(texts)
        raise syntax_error("a pattern's key must be a plain Symbol, as in name:", quoted.start)

    def _pattern(self) -> ast.Node:
        self.descend()
        start, depth = self.start, self.depth
        bound = len(self._bound)
        choices = [self._simple()]
        if choices[0] is self.quoted_key:
            self.depth -= 1
            return choices[0]
        while self.kind == "|":
            self.advance_lines()
            choices.append(self._simple())
        pattern = choices[0]
        if len(choices) > 1:
            if len(self._bound) > bound:
                name, at = self._bound.popitem()
                raise syntax_error(f'variable "{name}" cannot be bound in an alternative', at)
            pattern = ast.Alternatives(start, self.last_end, tuple(choices))
        while self.kind == "=>":
            self.descend()
            self.advance_lines()
            target = self._variable()
            pattern = ast.Capture(start, target.end, pattern, target)
        self.depth = depth - 1
        return pattern

    def _simple(self) -> ast.Node:
        kind, start = self.kind, self.start
        if kind == "name":
            return self._variable()
        if kind in ("Name", "::"):
            return self._constant()
        if kind == "^":
            return self._pin()
        if kind in ("[", "{", "("):
            self.advance_lines()
            if kind == "{":
                return self._pairs(None, start, "}", None)
            if kind == "(":
                pattern = self._pattern()
                self._end(")")
                return pattern
            pattern = self._contents(None, start, "]")
            if isinstance(pattern, ast.HashPattern):
                raise syntax_error("a Hash pattern inside an Array pattern needs braces", start)
            return pattern
        low = None if kind in ("..", "...") else self._literal()
        if low and (self.kind not in ("..", "...") or low is self.quoted_key):
            return low
        exclusive = self.kind == "..."
        self.advance_lines()
        self.refuse_modifier()
        high = self._literal() if self.kind in _LITERAL_STARTS or not low else None
        return ast.Range(start, self.last_end, low, high, exclusive)

    def _literal(self) -> ast.Node:
        if self.at_signed_number():
            return self.signed_number()
        if self.kind not in _LITERAL_STARTS:
            raise self.unexpected("A pattern must stand here. To test an expression, write ^(...).")
        return self.atom(OPERAND)

    def _constant(self) -> ast.Node:
        start = self.start
        names = []
        if self.kind == "Name":
            names.append(self.text)
            self.advance()
        while self.kind == "::":
            self.advance_lines()
            if self.kind != "Name":
                raise self.unexpected()
            names.append(self.text)
            self.advance()
        const = ast.Const(start, self.last_end, "::".join(names))
        if self.kind not in ("(", "[") or self.spaced:
            return const
        closer = ")" if self.kind == "(" else "]"
        self.advance_lines()
        return self._contents(const, start, closer)

    def _pin(self) -> ast.Pin:
        start = self.start
        self.advance_lines()
        value: ast.Node
        if self.kind == "(":
            outer, opened = self.enter_brackets(), self.start
            self.advance_lines()
            value = self.expression()
            checks.value(value)
            self.expect(")")
            self.leave_brackets(outer, "(", opened)
        elif self.kind == "variable":
            value = self.atom(OPERAND)
        elif self.kind != "name":
            raise self.unexpected("Pin a variable, or an expression in parentheses.")
        elif self.text in self.scope.visible or (self.text in NUMBERED and self.scope.parent):
            value = self.local(self.text, self.start, self.end)
            self.advance()
        else:
            raise syntax_error(f'"{self.text}" is not a local variable', self.start)
        return ast.Pin(start, self.last_end, value)

    def _variable(self) -> ast.Local:
        if self.kind != "name":
            raise self.unexpected("A variable's name must stand here.")
        local = self._bind(self.text, self.start)
        self.advance()
        return local

    def _bind(self, name: str, start: int) -> ast.Local:
        if name in self._bound:
            raise syntax_error(f'duplicated variable "{name}" in a pattern', start)
        if name[0] != "_":
            self._bound[name] = start
        self.scope.assign(name, start)
        return ast.Local(start, start + len(name), name)

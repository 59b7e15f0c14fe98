"""SQL expressions written as text in the compiler's own source, parsed once into IR builders.

`$0`, `$1`... stand for operands. A function without a schema is pg_catalog's, and each must be in
`functions`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache

from plx_py import ir
from plx_py.ir import build, functions

Builder = Callable[[Sequence[ir.Expr]], ir.Expr]

_TOKEN = re.compile(
    r"""\$\d+ | \d+(?:\.\d+)? | '(?:[^']|'')*' | COLLATE\ "C" | AT\ TIME\ ZONE | =\ ANY
    | IS(?:\ NOT)?\ (?:NULL|TRUE|FALSE|DISTINCT\ FROM) | [\w.]+ | :: | \[\] | [][(),:]
    | [-+*/<>=~!@#%^&|?]+""",
    re.VERBOSE,
)
_POWER = {"OR": 1, "AND": 2, "+": 7, "-": 7, "*": 8, "/": 8, "%": 8, "^": 9, "AT TIME ZONE": 10}
_POWER |= dict.fromkeys(("=", "<>", "<", ">", "<=", ">=", "= ANY"), 5)
_POWER |= {'COLLATE "C"': 11, "::": 13, "[": 13}
_FORMS = ("COALESCE", "NULLIF", "GREATEST", "LEAST", "ROW")


class Template:
    """`uses` lists the operands as they are evaluated, each with whether it may be skipped."""

    def __init__(self, source: str) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(source))]
        self._conditional = 0
        self.uses: list[tuple[int, bool]] = []
        self.volatile = False
        self.build = self._expression(0)
        self._expect("")

    def keeps_order(self, lazy: Sequence[int]) -> bool:
        """Whether these operands are each evaluated once, always, and in this order."""
        return [use for use in self.uses if use[0] in lazy] == [(n, False) for n in lazy]

    def _accept(self, token: str) -> bool:
        if self._tokens[-1] != token:
            return False
        self._tokens.pop()
        return True

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise ValueError(f"template: expected {token!r} before {self._tokens[::-1]}")

    def _expression(self, floor: int) -> Builder:
        left = self._operand()
        while True:
            token = self._tokens[-1]
            symbolic = token[:1] and token[0] in "-+*/<>=~!@#%^&|?"
            power = 4 if token.startswith("IS ") else _POWER.get(token, 6 if symbolic else 0)
            if power <= floor:
                return left
            left = self._suffix(left, self._tokens.pop(), power)

    def _suffix(self, left: Builder, op: str, power: int) -> Builder:
        if op == "::":
            type = functions.type_named(self._tokens.pop())
            type += "[]" if self._accept("[]") else ""
            return lambda a: _typed(left(a), type)
        if op == "[":
            return self._subscript(left)
        if op.startswith(("IS ", "COLLATE")) and not op.endswith("FROM"):
            return lambda a: ir.Unary(op, left(a))
        self._conditional += op in ("AND", "OR")
        right = self._expression(power)
        self._conditional -= op in ("AND", "OR")
        return lambda a: ir.Op(op, left(a), right(a))

    def _subscript(self, base: Builder) -> Builder:
        low = None if self._tokens[-1] == ":" else self._expression(0)
        if low and self._accept("]"):
            return lambda a: ir.Index(base(a), low(a))
        self._expect(":")
        high = None if self._tokens[-1] == "]" else self._expression(0)
        self._expect("]")
        return lambda a: ir.Slice(base(a), low(a) if low else None, high(a) if high else None)

    def _operand(self) -> Builder:
        token = self._tokens.pop()
        if token[0] == "$":
            number = int(token[1:])
            self.uses.append((number, self._conditional > 0))
            return lambda a: a[number]
        if token == "(":
            inner = self._expression(0)
            self._expect(")")
            return inner
        if token in ("NOT", "-", "~"):
            operand = self._expression(3 if token == "NOT" else 12)
            return lambda a: ir.Unary(token, operand(a))
        if token == "CASE":
            return self._case()
        if self._accept("("):
            return self._call(token)
        constant = _constant(token)
        return lambda _: constant

    def _call(self, name: str) -> Builder:
        args: list[Builder] = []
        before = self._conditional
        while not self._accept(")"):
            args.append(self._expression(0))
            self._accept(",")
            self._conditional += name == "COALESCE"
        self._conditional = before
        if name in _FORMS:
            return lambda a: ir.Form(name, tuple(arg(a) for arg in args))
        schema, _, name = name.rpartition(".")
        schema = schema or "pg_catalog"
        self.volatile |= functions.registered(schema)[name].volatility == "volatile"
        return lambda a: build.call(schema, name, tuple(arg(a) for arg in args))

    def _case(self) -> Builder:
        whens: list[tuple[Builder, Builder]] = []
        before = self._conditional
        while self._accept("WHEN"):
            test = self._expression(0)
            self._conditional += 1
            self._expect("THEN")
            whens.append((test, self._expression(0)))
        last = self._expression(0) if self._accept("ELSE") else None
        self._expect("END")
        self._conditional = before
        return lambda a: ir.Case(tuple((t(a), v(a)) for t, v in whens), last(a) if last else None)


def _typed(expr: ir.Expr, type: str) -> ir.Expr:
    if isinstance(expr, ir.Lit) and expr.type is None:
        return ir.Lit(expr.value, type)
    return build.cast(expr, type)


def _constant(token: str) -> ir.Lit:
    if token[0] == "'":
        return ir.Lit(token[1:-1].replace("''", "'"), None)
    if token[0].isdigit():
        return ir.Lit(Decimal(token), ir.NUMERIC) if "." in token else build.integer(int(token))
    return {"TRUE": build.TRUE, "FALSE": build.FALSE, "NULL": ir.Lit(None, None)}[token.upper()]


template = cache(Template)


def sql(source: str, *operands: ir.Expr) -> ir.Expr:
    """Build an expression. The caller sees to it that a repeated operand is cheap."""
    return template(source).build(operands)


@cache
def _pieces(source: str) -> list[str]:
    return re.split(r"\$(\d+)", " ".join(source.split()))


def subquery(source: str, *operands: ir.Expr) -> ir.Sql:
    """A SELECT of the compiler's own, which must qualify every function and type itself."""
    pieces = _pieces(source)
    return ir.Sql(tuple(operands[int(p)] if n % 2 else p for n, p in enumerate(pieces) if p))

"""Expressions as text: parentheses from precedence, and casts only on literals that need them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from plx_py import ir
from plx_py.emit.names import Names
from plx_py.ir.expr_types import (
    ARITHMETIC,
    COMPARISONS,
    DISTINCTIONS,
    INTEGERS,
    NUMBERS,
    element_of,
    results,
    type_of,
    vocabulary,
)
from plx_py.ir.quoting import constant, quote_ident, quote_literal, quote_member
from plx_py.ir.sql_words import TOKEN, words

# CASE binds loosest here, so that its THEN never ends an IF's condition.
CASE, OR, AND, NOT, IS, COMPARE, LIKE, OTHER, ADD, MULTIPLY, POWER = range(11)
ZONE, COLLATE, SIGN, CAST, ATOM, PATH = range(11, 17)
_PRECEDENCE = {
    "OR": OR,
    "AND": AND,
    **dict.fromkeys(DISTINCTIONS, IS),
    **dict.fromkeys(COMPARISONS, COMPARE),
    **dict.fromkeys(("LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE"), LIKE),
    **dict.fromkeys("+-", ADD),
    **dict.fromkeys("*/%", MULTIPLY),
    "^": POWER,
    "AT TIME ZONE": ZONE,
}
_TEXT_ON_THE_RIGHT = frozenset(("->", "->>", "?", "~", "~*", "!~", "LIKE", "AT TIME ZONE"))
_TEXT_FUNCTIONS = vocabulary(
    """array_to_string ascii btrim concat concat_ws convert_from convert_to current_setting
    date_part date_trunc decode encode format jsonb_build_array jsonb_build_object left length lower
    lpad ltrim md5 octet_length quote_ident regexp_match regexp_matches regexp_replace
    regexp_split_to_array repeat replace reverse right rpad rtrim split_part starts_with string_agg
    string_to_array strpos substr to_char translate upper"""
)
"""The functions of pg_catalog that take a literal of unknown type as text."""
_MONOMORPHIC = ("str_", "re_", "fmt_", "time_", "date_", "int_", "flo_", "dec_", "fail", "nil_")
"""The helpers in which only the first argument may be polymorphic."""
_READERS = {
    ir.BIGINT: "int8",
    ir.NUMERIC: "numeric",
    ir.TEXT: "text",
    ir.BOOLEAN: "bool",
    ir.JSONB: "jsonb",
}
_CURSOR_COMMANDS = ("FETCH", "MOVE", "CLOSE")

Printed = tuple[str, int]


class Expressions:
    """Prints the expressions of one function, and notes the labels that they mention."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.outermost = ir.Label("self")
        self.scopes: dict[ir.Var, ir.Label] = {}
        """The loop that declares each counter."""
        self.handling = self.outermost
        """The block whose handler declares SQLSTATE and SQLERRM."""
        self.mentioned: set[ir.Label] = set()
        self._in_sql: ir.Sql | None = None

    def text(self, expr: ir.Expr, least: int = CASE, given: str | None = None) -> str:
        """`given` is the type that the context gives a literal by itself."""
        if type(expr) is ir.Lit:
            text, precedence = _literal(expr, given)
        elif given and (lit := _collated_literal(expr)):
            text, precedence = f'{_literal(lit, given)[0]} COLLATE "C"', COLLATE
        else:
            text, precedence = _PRINTERS[type(expr)](self, expr)
        return text if precedence >= least else f"({text})"

    def value(self, expr: ir.Expr) -> str:
        """A whole expression, whose result plpgsql converts to the type that it needs."""
        if type(expr) is ir.Lit and (expr.value is None or expr.type in (ir.TEXT, *INTEGERS)):
            return self.text(expr, given=expr.type)
        return self.text(expr)

    def label(self, label: ir.Label) -> str:
        self.mentioned.add(label)
        return self.names[label]

    def statement(self, sql: ir.Sql) -> str:
        """SQL text, in which no column, table or alias can be taken for one of our variables."""
        outer, first = self._in_sql, sql.parts[0]
        if not (isinstance(first, str) and first.upper().startswith(_CURSOR_COMMANDS)):
            self._in_sql = sql
        pieces = [""]
        for part, after in zip(sql.parts, (*sql.parts[1:], ""), strict=True):
            if isinstance(part, str):
                piece = _hide_loop(part)
            elif isinstance(part, ir.Ref) and pieces[-1].rstrip().upper().endswith("CURRENT OF"):
                piece = self.names[part.var]
            elif isinstance(after, str) and after.lstrip().startswith((".", "[")):
                piece = f"({self.text(part)})"
            else:
                piece = self.text(part, CASE if _delimited(pieces[-1], after) else CAST)
            if _is_word(pieces[-1][-1:]) and _is_word(piece[:1]):
                pieces.append(" ")
            pieces.append(piece)
        self._in_sql = outer
        return "".join(pieces).strip()

    def variable(self, ref: ir.Ref) -> Printed:
        var = ref.var
        name = self.names[var]
        if self._in_sql is None:
            return name, PATH
        scope = self.scopes.get(var, self.outermost)
        if var.kind == "special" and name.upper() in ("SQLSTATE", "SQLERRM"):
            scope = self.handling
        elif var.kind in ("parameter", "output", "special"):
            self.names.aliased[var] = None
        return f"{self.label(scope)}.{name}", PATH

    def member(self, field: ir.Field) -> Printed:
        base, member = field.base, quote_member(field.name)
        if isinstance(base, ir.Ref) and not member.startswith("U&"):
            name = self.names[base.var]
            if self._in_sql is not None and base.var.kind not in ("local", "temp"):
                # Only a table of the same name can capture `row.field`. RETURNING brings two.
                tables = self.names.words
                if name.lower() in tables or (
                    base.var.kind == "special" and "returning" in words(self._in_sql)
                ):
                    name = self.text(base)
            return f"{name}.{member}", PATH
        text = self.text(base)
        return f"{text}.{member}" if isinstance(base, ir.Index) else f"({text}).{member}", PATH

    def _subscripted(self, base: ir.Expr) -> str:
        # Two subscripts in a row would be read as two dimensions.
        return self.text(base, PATH + isinstance(base, ir.Index | ir.Slice))

    def _index(self, index: ir.Index) -> Printed:
        return f"{self._subscripted(index.base)}[{self.value(index.index)}]", PATH

    def _slice(self, part: ir.Slice) -> Printed:
        low, high = (self.value(bound) if bound else "" for bound in (part.low, part.high))
        # psql would take `:name` for one of its variables.
        colon = " : " if low and high[:1].isalpha() else ": " if high[:1].isalpha() else ":"
        return f"{self._subscripted(part.base)}[{low}{colon}{high}]", PATH

    def _op(self, op: ir.Op) -> Printed:
        if op.op.endswith((" ANY", " ALL")):
            array = self.text(op.right)
            if isinstance(op.right, ir.Sql):  # Bare, its rows would be compared, not its elements.
                array = f"COALESCE({array})"
            given = element_of(type_of(op.right))
            return f"{self.text(op.left, OTHER + 1, given)} {op.op} ({array})", COMPARE
        symbol = f"OPERATOR({quote_ident(op.schema)}.{op.op})" if op.schema else op.op
        precedence = _PRECEDENCE.get(symbol, OTHER)
        chains = precedence in (OR, AND, ADD, MULTIPLY) or (
            precedence == OTHER and isinstance(op.left, ir.Op) and op.left.op == op.op
        )
        tighter = COMPARE + 1 if precedence == IS else precedence + 1
        left_given = (
            None
            if type(op.right) is ir.Lit or _collated_literal(op.right)
            else _given(op, op.left, op.right)
        )
        left = self.text(op.left, precedence if chains else tighter, left_given)
        right = self.text(op.right, tighter, _given(op, op.right, op.left))
        return f"{left} {symbol} {right}", precedence

    def _unary(self, unary: ir.Unary) -> Printed:
        op, operand = unary.op, unary.operand
        if op == "NOT":
            return f"NOT {self.text(operand, OTHER)}", NOT
        if op.startswith("IS"):
            return f"{self.text(operand, OTHER)} {op}", IS
        if op.startswith("COLLATE"):
            return f"{self.text(operand, CAST)} {op}", COLLATE
        return f"{op}{self.text(operand, CAST)}", SIGN if op == "-" else LIKE

    def _call(self, call: ir.Call) -> Printed:
        args = [
            self.text(arg, given=_parameter_type(call, at, arg) if type(arg) is ir.Lit else None)
            for at, arg in enumerate(call.args)
        ]
        for at, name in enumerate(call.names, len(args) - len(call.names)):
            args[at] = f"{quote_ident(name)} => {args[at]}"
        if call.variadic:
            args[-1] = f"VARIADIC {args[-1]}"
        schema = call.schema or call.found_in
        if schema is None:
            return f"{quote_ident(call.name)}({', '.join(args)})", ATOM
        return f"{quote_ident(schema)}.{quote_member(call.name)}({', '.join(args)})", ATOM

    def _alike(self, exprs: Sequence[ir.Expr]) -> list[str]:
        """Expressions that the server brings to one type, which one of them has to show."""
        literals = [expr for expr in exprs if type(expr) is ir.Lit]
        if not literals:
            return [self.text(expr) for expr in exprs]
        shown = {type_of(expr) for expr in exprs if type(expr) is not ir.Lit}
        if not shown and all(lit.type in (ir.TEXT, None) for lit in literals):
            shown = {ir.TEXT}
        texts = []
        for expr in exprs:
            kind = expr.type if type(expr) is ir.Lit else None
            texts.append(self.text(expr, given=kind if kind in shown else None))
            shown.add(kind)
        return texts

    def _form(self, form: ir.Form) -> Printed:
        if form.keyword in ("ARRAY", "EXISTS"):
            return form.keyword + self.text(form.args[0]), ATOM
        args = map(self.text, form.args) if form.keyword == "ROW" else self._alike(form.args)
        return f"{form.keyword}({', '.join(args)})", ATOM

    def _case(self, case: ir.Case) -> Printed:
        values = self._alike(results(case))
        pairs = zip(case.whens, values, strict=False)
        whens = " ".join(f"WHEN {self.text(test)} THEN {value}" for (test, _), value in pairs)
        return f"CASE {whens}{'' if case.otherwise is None else f' ELSE {values[-1]}'} END", CASE

    def _cast(self, cast: ir.Cast) -> Printed:
        operand = cast.operand
        exact = type(operand) is ir.Lit and operand.type in INTEGERS and cast.type in NUMBERS
        return f"{self.text(operand, CAST, ir.BIGINT if exact else None)}::{cast.type}", CAST

    def _array(self, array: ir.ArrayOf) -> Printed:
        element = element_of(array.type)
        if element != ir.TEXT and all(type(item) is ir.Lit for item in array.items):
            items = [self.text(item, given=element) for item in array.items]
        else:
            items = self._alike(array.items)
            if any(type_of(item) == element for item in array.items):
                return f"ARRAY[{', '.join(items)}]", ATOM
        return f"ARRAY[{', '.join(items)}]::{array.type}", CAST

    def _guard(self, guard: ir.Guard) -> Printed:
        operand, (name, *texts) = self.text(guard.operand), guard.failure
        arguments = ", ".join((operand, *map(quote_literal, texts)))
        return f"COALESCE({operand}, plruby.{name}({arguments}))", ATOM

    def _read(self, read: ir.Read) -> Printed:
        operand = self.text(read.operand)
        if read.type in _READERS:
            return f"plruby.{_READERS[read.type]}({operand})", ATOM
        return f"plruby.typed({operand}, NULL::{read.type})", ATOM

    def _subquery(self, sql: ir.Sql) -> Printed:
        return f"({self.statement(sql)})", PATH


_PRINTERS: dict[type, Callable[[Expressions, Any], Printed]] = {
    ir.Ref: lambda printer, ref: printer.variable(ref),
    ir.Column: lambda _, column: (f"{column.table}.{quote_member(column.name)}", PATH),
    ir.Field: lambda printer, field: printer.member(field),
    ir.Index: Expressions._index,
    ir.Slice: Expressions._slice,
    ir.Op: Expressions._op,
    ir.Unary: Expressions._unary,
    ir.Call: Expressions._call,
    ir.Form: Expressions._form,
    ir.Case: Expressions._case,
    ir.Cast: Expressions._cast,
    ir.ArrayOf: Expressions._array,
    ir.Guard: Expressions._guard,
    ir.Read: Expressions._read,
    ir.Sql: Expressions._subquery,
}


def _literal(lit: ir.Lit, given: str | None) -> Printed:
    token, natural = constant(lit.value)
    negative = token.startswith("-")
    widens = natural in NUMBERS and lit.type in NUMBERS and given in NUMBERS
    if lit.type in (None, natural, given) or (widens and lit.type in INTEGERS):
        return token, SIGN if negative else ATOM
    return f"({token})::{lit.type}" if negative else f"{token}::{lit.type}", CAST


def _collated_literal(expr: ir.Expr) -> ir.Lit | None:
    match expr:
        case ir.Unary('COLLATE "C"', ir.Lit() as lit):
            return lit
    return None


def _given(op: ir.Op, operand: ir.Expr, other: ir.Expr) -> str | None:
    """The operand's type, if it is a literal that resolves to the same operator without it."""
    operand = _collated_literal(operand) or operand
    if type(operand) is not ir.Lit or op.schema is not None:
        return None
    compares = op.op in COMPARISONS or op.op in DISTINCTIONS
    if compares and operand.type in INTEGERS and operand.value is not None:
        return operand.type
    if operand.type == ir.TEXT and op.op in _TEXT_ON_THE_RIGHT and operand is op.right:
        return ir.TEXT
    known = type_of(other)
    if operand.type in NUMBERS and op.op in (*ARITHMETIC, "&", "|", "#"):
        wide = known in NUMBERS and NUMBERS.index(known) >= NUMBERS.index(operand.type)
        return operand.type if wide and operand.value is not None else None
    return known if known == operand.type and (compares or op.op == "||") else None


def _parameter_type(call: ir.Call, at: int, arg: ir.Lit) -> str | None:
    """The literal's type, if the call resolves to the same function without it."""
    if call.schema == "plruby":
        fixed = at > 0 and call.name.startswith(_MONOMORPHIC)
        if call.name == "ary_slice" and at > 0:
            return arg.type
        return arg.type if fixed and arg.type in (ir.TEXT, ir.BIGINT) else None
    if call.schema != "pg_catalog":
        return None
    if call.name == "array_append" and at == 1:
        return arg.type if element_of(type_of(call.args[0])) == arg.type else None
    return ir.TEXT if arg.type == ir.TEXT and call.name in _TEXT_FUNCTIONS else None


def _is_word(character: str) -> bool:
    return character.isalnum() or character in ("_", "'", '"', "$")


def _delimited(before: str, after: str | ir.Expr) -> bool:
    """Whether the text around an expression keeps it together without parentheses."""
    return (
        isinstance(after, str)
        and before.rstrip().endswith(("(", ",", "SELECT", "WHERE"))
        and (not after or after.lstrip().startswith((")", ",", "AS ", "FROM ")))
    )


def _hide_loop(text: str) -> str:
    """Quote a column or table called loop, which would end the query of a FOR."""
    if "loop" not in text.lower():
        return text
    return TOKEN.sub(lambda token: '"loop"' if token[0].lower() == "loop" else token[0], text)

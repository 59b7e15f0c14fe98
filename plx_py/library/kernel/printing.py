"""`to_s` and `inspect` of scalars, and `puts`, `p` and `warn`."""

from __future__ import annotations

from plx_py import diagnostics, ir, types
from plx_py.ir import build
from plx_py.lowering.state import sharing
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, literal, scalar, tuple_of
from plx_py.lowering.walk import inline
from plx_py.lowering.walk.dispatch import send
from plx_py.types import Kind

KERNEL, NOTHING, STRING = table("Kernel"), table("Nil"), table("String")


def _text_of(value: Value) -> ir.Expr:
    if value.kind in (Kind.STRING, Kind.SYMBOL):
        return value.expr
    if value.kind == Kind.FLOAT:
        return build.helper("flo_to_s", value.expr)
    if isinstance(value.expr, ir.Lit) and isinstance(value.expr.value, int):
        return build.text(str(value.expr.value).lower())
    if value.kind == Kind.OTHER:
        # A cast is not always the type's own output: it adds /32 to an inet.
        return build.helper("printed", value.expr)
    return ir.Cast(value.expr, ir.TEXT)


def _to_s(c: Context, call: Send) -> Value:
    value = call.receiver
    if value.kind == Kind.STRING and not value.type.nil:
        return value.but(types.STRING)
    if value.type.sql == ir.BYTEA and not c.frame.scope.library:
        hint = 'Write unpack1("H*"), Base64.strict_encode64(bytes) or force_encoding("UTF-8").'
        c.warn("a bytea prints as PostgreSQL prints it, and not as its bytes", None, hint)
    text = _text_of(value)
    if value.type.nil and value.kind != Kind.OTHER:
        text = build.coalesce(text, build.text(""))
    shares = sharing.FROZEN if value.kind == Kind.BOOLEAN else value.shares
    return Value(types.STRING, (text,), shares, value.place if value.type.mutable else None)


for _kind in (
    Kind.STRING,
    Kind.SYMBOL,
    Kind.INTEGER,
    Kind.FLOAT,
    Kind.DECIMAL,
    Kind.BOOLEAN,
    Kind.ENUM,
    Kind.OTHER,
):
    table(_kind).ranked(1).python("to_s", "()", nil=True, lazy=True)(_to_s)
for _kind in (Kind.INTEGER, Kind.FLOAT, Kind.DECIMAL, Kind.BOOLEAN, Kind.OTHER):
    table(_kind).ruby("inspect", "()", "to_s")
table("Symbol").sql("inspect", "() -> String", "plruby.sym_inspect($0)")
table("Enum").ruby("inspect", "()", "to_s.inspect")
NOTHING.sql("to_s", "() -> String", "''::text")
NOTHING.sql("inspect", "() -> String", "'nil'::text")


@STRING.python("inspect", "()", lazy=True)
def _inspect(c: Context, call: Send) -> Value:
    if call.receiver.type.mixed:
        raise c.refuse(
            "cannot inspect a value that may be a String or a Symbol",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Use Strings throughout, or inspect its .to_s.",
        )
    return scalar(types.STRING, build.helper("str_inspect", call.receiver.expr))


@table("Class").python("to_s name inspect", "()")
def _class_name(c: Context, call: Send) -> Value:
    return literal(call.receiver.type.name)


@KERNEL.python("__say", "(String level, String text)", lazy=True)
def _say(c: Context, call: Send) -> Value:
    level, text = call.args
    c.emit(ir.Raise(c.line, str(level.literal), (("MESSAGE", text.expr),)))
    return NIL


@KERNEL.python("puts warn", "(*Any values)")
def _puts(c: Context, call: Send) -> Value:
    level = literal("WARNING" if call.name == "warn" else "NOTICE")
    for value in call.args or [literal("")] * (call.name == "puts"):
        c.discard(send(c, call.receiver, "__puts", level, value, void=True))
    return NIL


@KERNEL.python("print p pp", "(*Any values)", keeps="values")
def _print(c: Context, call: Send) -> Value:
    source = f'__say("NOTICE", value.{"to_s" if call.name == "print" else "inspect"})'
    for value in call.args:
        inline.ruby(c, source, {"value": value}, void=True)
    if call.name == "print" or not call.args:
        return NIL
    return call.args[0] if len(call.args) == 1 else tuple_of(*call.args)


KERNEL.ruby(
    "__puts", "(String level, Array? items)", "(items || ['']).each { |item| __puts(level, item) }"
)
KERNEL.ruby(
    "__puts",
    "(String level, Json|Untyped? value)",
    "(value.is_a?(Array) ? value.flatten.map(&:to_s) : [value.to_s]).each { __say(level, _1) }",
)
KERNEL.ruby("__puts", "(String level, Any value)", "__say(level, value.to_s)")

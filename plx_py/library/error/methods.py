"""`raise`, `assert`, and what a rescued error can tell."""

from __future__ import annotations

import re

from plx_py import diagnostics, ir, types
from plx_py.ir import build, errors
from plx_py.ir.pg_errors import PG_CODES
from plx_py.ir.template import sql
from plx_py.library.object.methods import SOME_ERROR_CLASS
from plx_py.lowering.control import branches, operands
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.tables import Send, macro, table
from plx_py.lowering.state.values import (
    NIL,
    Value,
    boolean,
    compound,
    is_nil,
    literal,
    member,
    members,
)
from plx_py.lowering.walk import inline, parameters, statements
from plx_py.lowering.walk.dispatch import fill, send
from plx_py.lowering.walk.exceptions import FIELDS, error_type
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.details import Nominal

ERROR, ERROR_CLASS = table("Error"), table("ErrorClass")
_LEVELS = ("debug", "log", "info", "notice", "warning", "exception")
_OPTIONS = ("message", "errcode", *list(FIELDS)[2:])


def _keyword(key: ast.Node | None) -> str | None:
    parts = key.parts if isinstance(key, ast.Sym) else ()
    return parts[0].value if len(parts) == 1 and isinstance(parts[0], ast.Text) else None


def _split(c: Context, node: ast.Call) -> tuple[list[ast.Node], dict[str, ast.Node], str]:
    """A raise's plain arguments, its options, and its level."""
    args, options, level = list(node.args), {}, "exception"
    last = args[-1] if args else None
    if isinstance(last, ast.Hash) and not last.braces:
        args.pop()
        for key, value in last.pairs:
            name = _keyword(key)
            if name == "cause":
                raise Outgrown
            if name in _LEVELS:
                level, name = name, "message"
            if name is None or name not in _OPTIONS:
                known = (*_LEVELS, *_OPTIONS)
                raise c.refuse(
                    f'unknown option "{name}" of raise' if name else "raise takes named options",
                    key or value,
                    sqlstate=diagnostics.SYNTAX_ERROR,
                    hint=diagnostics.did_you_mean(name or "", known)
                    or f"It takes {', '.join(known)}.",
                )
            if name in options:
                raise _given_twice(c, name, key)
            options[name] = value
    return args, options, level


def _given_twice(c: Context, name: str, node: ast.Node | None) -> diagnostics.Diagnostic:
    return c.refuse(
        f"the {name} is given twice",
        node,
        sqlstate=diagnostics.SYNTAX_ERROR,
        hint="Keep one of them.",
    )


def _error_class(value: Value) -> str | None:
    name = value.type.name
    return name if value.kind == Kind.CLASS and name in errors.CLASSES else None


@macro("raise fail")
def _raise(c: Context, node: ast.Call, void: bool) -> Value:
    return raise_as_written(c, node, None)


def raise_as_written(c: Context, node: ast.Call, first: Value | None) -> Value:
    """Of one of Ruby's own errors. `first` is the first argument, if that is lowered already."""
    plain, named, level = _split(c, node)
    nodes, lowered = [*plain[bool(first) :], *named.values()], [first] if first else []
    values = [c.settle(value) for value in operands.lower_all(c, nodes, lowered)]
    plain = plain or [node] * len(lowered)
    args, options = values[: len(plain)], dict(zip(named, values[len(plain) :], strict=True))
    if not values or (len(values) == 1 and args and _is_being_rescued(c, args[0])):
        if c.frame.rescued is None:
            raise Outgrown
        c.stop(ir.Raise(c.line, "EXCEPTION", ()))
    given = (
        _from_subject(c, args.pop(0))
        if args and args[0].kind in (Kind.CLASS, Kind.ERROR, Kind.ERROR_CLASS)
        else {}
    )
    if len(args) > 1 or (args and "message" in options):
        raise _given_twice(c, "message", named.get("message") or plain[-1])
    if args and not given and args[0].kind not in (Kind.STRING, Kind.JSON, Kind.UNTYPED):
        raise c.refuse(
            "raise takes a String or an error class", plain[0], sqlstate=diagnostics.TYPE_MISMATCH
        )
    for name, value in ({"message": args[0]} if args else {}).items() | options.items():
        text = _option(c, name, value, named.get(name))
        if name == "message" and name in given and value.type.nil:
            text = build.case(is_nil(value), given[name], text)
        given[name] = text
    given.setdefault("message", build.text("unhandled exception"))
    ordered = tuple((name.upper(), given[name]) for name in _OPTIONS if name in given)
    (c.stop if level == "exception" else c.emit)(ir.Raise(c.line, level.upper(), ordered))
    return NIL


def _is_being_rescued(c: Context, value: Value) -> bool:
    rescued = types.members(c.frame.rescued.type) if c.frame.rescued else []
    return (
        value.kind == Kind.ERROR and value.type.detail is not None and value.type.not_nil in rescued
    )


def _from_subject(c: Context, subject: Value) -> dict[str, ir.Expr]:
    if subject.kind == Kind.ERROR:
        c.fail_if(is_nil(subject), "TypeError", "exception class/object expected")
        names = ("errcode", *list(FIELDS)[1:])
        fields = zip(names, members(c, subject), strict=True)
        return {name: field.expr for name, field in fields if field.literal != ""}
    if subject.kind == Kind.ERROR_CLASS:
        foreign = sql("""starts_with($0 COLLATE "C", ':')""", subject.expr)
        c.fail_if(
            foreign, "NotImplementedError", "cannot make an error of another function's class"
        )
        return {"errcode": subject.expr, "message": send(c, subject, "name").expr}
    name = _error_class(subject)
    if name is None:
        raise c.refuse(
            f"{subject.type.name} is not an error class", sqlstate=diagnostics.TYPE_MISMATCH
        )
    return {"errcode": build.text(errors.code_of(name)), "message": build.text(name)}


def _option(c: Context, name: str, value: Value, node: ast.Node | None) -> ir.Expr:
    if name == "errcode" and (known := _error_class(value)):
        return build.text(errors.code_of(known))
    text = c.settle(send(c, value, "to_s"))
    code = text.literal
    if name != "errcode" or not isinstance(code, str) or re.fullmatch("(?!00000)[0-9A-Z]{5}", code):
        return text.expr
    conditions = {re.sub("(?<!^)(?=[A-Z])", "_", n[4:]).lower(): n for n in PG_CODES}
    if code not in conditions:
        raise c.refuse(
            f'"{code}" is not an error code',
            node,
            sqlstate=diagnostics.INVALID_VALUE,
            hint=diagnostics.did_you_mean(code, conditions)
            or 'Give five digits or capital letters, as in "23514".',
        )
    return build.text(PG_CODES[conditions[code]])


@macro("assert")
def _assert(c: Context, node: ast.Call, void: bool) -> Value:
    if not 1 <= len(node.args) <= 2:
        raise parameters.wrong_count(c, len(node.args), 1, 2)

    def fail() -> Value:
        message = c.lower(node.args[1]) if len(node.args) == 2 else literal("assertion failed")
        c.fail("RuntimeError", send(c, message, "to_s").expr)

    return branches.choose(c, statements.condition(c, node.args[0]), lambda: NIL, fail, void=True)


@table("Class").python("new exception", "(Any message = nil)")
def _new(c: Context, call: Send) -> Value:
    name = _error_class(call.receiver)
    if name is None:
        raise c.refuse(
            f"{call.receiver.type.name}.new is not supported", hint="Write a literal instead."
        )
    names = {"message": call.args[0], "name": literal(name)}
    message = inline.ruby(c, "message.nil? ? name : message.to_s", names)
    blanks = [literal("")] * (len(FIELDS) - 2)
    return compound(error_type(), [literal(errors.code_of(name)), message, *blanks])


def _field(c: Context, call: Send) -> Value:
    field = member(c, call.receiver, list(FIELDS).index(call.name))
    if call.name == "sqlstate":
        return Value(types.STRING, field.slots)
    return fill(c, "NULLIF($0, '')", types.STRING.or_nil, field)


ERROR.python(" ".join(FIELDS).replace(" message", ""), "()")(_field)


@ERROR.python("message to_s", "()")
def _message(c: Context, call: Send) -> Value:
    return fill(c, "plruby.error_message($0, $1)", types.STRING, *members(c, call.receiver)[:2])


@ERROR.python("class", "()")
def _class(c: Context, call: Send) -> Value:
    """Its SQLSTATE, or for a class of another function's own, a colon and its name."""
    fields = dict(zip(FIELDS, members(c, call.receiver), strict=True))
    if fields["column"].literal == "":
        return Value(SOME_ERROR_CLASS, fields["sqlstate"].slots)
    own = f"""starts_with($0 COLLATE "C", '{errors.LINEAGE}')"""
    parts = (fields[name] for name in ("column", "datatype", "sqlstate"))
    return fill(c, f"CASE WHEN {own} THEN ':' || $1 ELSE $2 END", SOME_ERROR_CLASS, *parts)


@ERROR.python("__is_a?", "(Class type)")
def _is_a(c: Context, call: Send) -> Value:
    name, state = _error_class(call.args[0]), member(c, call.receiver, 0).expr
    if name == "StandardError":
        others = (build.text(errors.code_of(other)) for other in errors.NOT_STANDARD)
        return boolean(build.both(*(ir.Op("<>", state, code) for code in others)))
    if name is None or not (codes := errors.codes_rescued_by(name)):
        return literal(name is not None or call.args[0].type.name == "Object")
    patterns = (build.text(code[:2] + "%" if code.endswith("000") else code) for code in codes)
    return boolean(build.either(*(ir.Op("~~", state, pattern) for pattern in patterns)))


ERROR.ruby("inspect", "()", 'message.empty? ? self.class.name : "#<#{self.class}: #{message}>"')
ERROR.refuse("backtrace cause full_message", "The error's CONTEXT names the Ruby line.")
ERROR_CLASS.sql(
    "name to_s inspect",
    "() -> String",
    """CASE WHEN starts_with($0 COLLATE "C", ':') """
    "THEN substr($0, 2) ELSE plruby.error_class($0) END",
)


@ERROR_CLASS.python("==", "(Any other)")
def _same_class(c: Context, call: Send) -> Value:
    other = call.args[0]
    name = _error_class(other)
    if isinstance(other.type.detail, Nominal) and other.kind == Kind.CLASS:
        own = build.text(f":{other.type.name}")
        return boolean(ir.Op("IS NOT DISTINCT FROM", call.receiver.expr, own))
    if name is None and other.kind != Kind.ERROR_CLASS:
        return literal(False)
    code = build.text(errors.code_of(name)) if name else other.expr
    return boolean(ir.Op("IS NOT DISTINCT FROM", call.receiver.expr, code))


@table("Kernel").python("__missing", "(String message, Any key)", keeps="key", lazy=True)
def _missing(c: Context, call: Send) -> Value:
    """A KeyError's message. The general model also keeps its key, if the body asks for that."""
    return call.args[0]

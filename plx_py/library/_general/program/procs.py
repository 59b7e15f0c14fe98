"""What a lambda or a proc can do besides being called."""

from __future__ import annotations

from plx_py.lowering.classes import closures, instances
from plx_py.lowering.classes.closures import ProcClass
from plx_py.lowering.classes.lookup import first
from plx_py.lowering.classes.model import Class
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import Value, literal
from plx_py.lowering.walk import calls, dispatch, inline
from plx_py.types import Kind

PROC = table("#Proc")
PROC.ruby("to_proc", "()", "self")
PROC.ruby(">>", "(Any other)", "->(*args) { other.call(self.call(*args)) }")
PROC.ruby("<<", "(Any other)", "->(*args) { self.call(other.call(*args)) }")
PROC.refuse("inspect to_s parameters source_location binding", "A lambda can only be called.")


def _arity(c: Context, klass: Class) -> int:
    assert isinstance(klass, ProcClass)
    if klass.stands_for is None:
        raise c.refuse("the arity of this method or lambda is not known", hint="Write a lambda.")
    params = klass.stands_for.params
    least = sum(p.kind in ("required", "nested") for p in params)
    keyword = any(p.kind == "keyword" and p.default is None for p in params)
    open_ended = any(
        (p.kind == "rest" and p.name) or (p.kind == "optional" and klass.strict) for p in params
    )
    optional = klass.strict and not keyword and any("key" in p.kind for p in params)
    return -least - 1 if open_ended or optional else least + keyword


@PROC.python("arity lambda?", "()")
def _describe(c: Context, call: Send) -> Value:
    def one(_: Value, klass: Class) -> Value:
        return literal(
            _arity(c, klass)
            if call.name == "arity"
            else isinstance(klass, ProcClass) and klass.strict
        )

    return instances.by_each_class(c, call.receiver, one)


@PROC.python("curry", "(Integer count = nil)")
def _curry(c: Context, call: Send) -> Value:
    def one(value: Value, klass: Class) -> Value:
        count = (
            call.args[0].literal
            if call.args[0].slots
            else max(_arity(c, klass), -_arity(c, klass) - 1)
        )
        if not isinstance(count, int):
            raise c.refuse("curry needs a literal count", hint="Leave it out, or write the number.")
        return dispatch.send(c, value, "__curried", literal(count))

    return instances.by_each_class(c, call.receiver, one)


@PROC.python("__curried", "(Integer count, *Any given)")
def _curried(c: Context, call: Send) -> Value:
    """Each count of arguments so far has a lambda of its own, so that their classes stay apart."""
    count, *given = call.args
    assert isinstance(count.literal, int)
    if len(given) >= count.literal:
        return dispatch.send(c, call.receiver, "call", *given)
    names = {f"arg{n}": arg for n, arg in enumerate(given)}
    source = f"->(*more) {{ self.__curried({', '.join([str(count.literal), *names])}, *more) }}"
    return inline.ruby(c, source, {"self": call.receiver} | names)


@first("to_proc")
def _to_proc(c: Context, call: Send) -> Value | None:
    value = call.receiver
    if value.kind == Kind.SYMBOL and isinstance(value.literal, str):
        return closures.kept(c, calls.SymbolBlock(value.literal, c.point.at))
    if value.kind in (Kind.SYMBOL, Kind.HASH, Kind.SHAPE, Kind.SHARED_HASH):
        symbolic = "->(receiver, *args) { receiver.public_send(self, *args) }"
        return inline.ruby(
            c, symbolic if value.kind == Kind.SYMBOL else "->(key) { self[key] }", {"self": value}
        )
    return None

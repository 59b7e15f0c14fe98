"""Making the program's objects, and what each can do unless its class says otherwise."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py import types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.library._general.program import structs
from plx_py.library.array.tuples import spelled
from plx_py.lowering.classes import (
    boundary,
    closures,
    declarations,
    fields,
    instances,
    lookup,
    printing,
    sends,
)
from plx_py.lowering.classes.model import Class, Method, named_by, world
from plx_py.lowering.control import branches
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, literal, symbol, tuple_of
from plx_py.lowering.walk import assignment, by_class, dispatch, inline, parameters, splats
from plx_py.syntax import ast, mentions
from plx_py.types import Kind

RUBY = RubyFile(__file__)
OBJECT, CLASS, COMPARABLE = table("#Object"), table("#Class"), table("#Comparable")
_ASSIGNED: Memo[ast.Block, frozenset[str]] = Memo()


def _assigned_by(c: Context, method: Method) -> frozenset[str]:
    if not isinstance(method.body, ast.Block):
        return frozenset([f"@{method.name[:-1]}"] if method.name.endswith("=") else ())
    known = c.memo(_ASSIGNED)
    if method.body not in known:
        known[method.body] = frozenset(
            name for name in mentions.assigned_globals(method.body) if name[0] == "@" != name[1]
        )
    return known[method.body]


def construct(c: Context, klass: Class, call: Send) -> Value:
    """`klass.new(...)`."""
    methods = [method for each in klass.ancestors for method in each.methods.values()]
    names = {name for method in methods for name in _assigned_by(c, method)}
    if klass.definite is None and not klass.on_heap and c.facts.round == 1:
        # A guess that saves a round. It is made before any object of the class has a type.
        later = (m for m in methods if m.name != "initialize" and isinstance(m.body, ast.Block))
        klass.on_heap = any(_assigned_by(c, m) and c.mentions(m.name) for m in later)
    call = dispatch.settled(c, call)

    def initialize(this: Value) -> None:
        c.discard(
            sends.to_object(c, call.but(name="initialize", receiver=this, void=True, own=True))
        )

    return instances.built(
        c, klass, [*map(structs.field, klass.members), *sorted(names)], initialize
    )


@CLASS.raw("new")
def _new(c: Context, call: Send) -> Value:
    klass = named_by(c, call.receiver.type)
    if not klass.core:
        return construct(
            c, klass, structs.by_keywords(c, klass, call) if klass.is_a("Data") else call
        )
    if klass.name == "Struct":
        return structs.define(c, call)
    if klass.name == "Proc" and call.block:
        return closures.kept(c, call.block)
    if klass.name == "Object":
        plain = world(c).own("Object.new", lambda: Class(world(c), "Object"))
        plain.parent, plain.seen_as, plain.declared = klass, klass, True
        return construct(c, plain, call)
    parent = named_by(c, call.args[0].type) if call.args else world(c).core("Object")
    made = declarations.new_class(c, c.site(), "", None if klass.name == "Module" else parent)
    if made.parent:
        declarations.notify(c, "inherited", made.parent, made)
    declarations.run_as_body(c, made, call)
    return made.value


@OBJECT.raw("initialize")
def _initialize(c: Context, call: Send) -> Value:
    if call.splat:
        return splats.by_count(c, call, [0], _initialize)
    if call.args:
        raise parameters.wrong_count(c, len(call.args), 0, 0)
    return NIL


OBJECT.ruby("initialize_copy initialize_dup initialize_clone", "(Any source)", "self")
table("#Module").ruby("inherited included extended prepended", "(Any subject)", "nil")
OBJECT.ruby("== eql?", "(Any other)", "__identical?(other)")
OBJECT.ruby("blank?", "()", "respond_to?(:empty?) ? !!empty? : false")
OBJECT.ruby("deep_dup", "()", "dup")


@OBJECT.python("dup clone", "()")
def _dup(c: Context, call: Send) -> Value:
    def one(value: Value, klass: Class) -> Value:
        if value.kind == Kind.CLASS:
            raise c.refuse("cannot copy a class", hint="Inherit from it.")
        hook = next(
            (
                n
                for n in (f"initialize_{call.name}", "initialize_copy")
                if n in lookup.own_methods(klass)
            ),
            None,
        )
        value = c.snapshot(fields.on_heap(c, value) if hook else value)
        copy = instances.copy_of(c, value)
        if hook:
            c.discard(dispatch.send(c, copy, hook, value, void=True))
        if (
            copy.kind == Kind.SHARED
            and fields.FROZEN in klass.fields
            and (call.name == "clone" or klass.is_a("Data"))
        ):
            fields.write(c, copy, fields.FROZEN, fields.flag(c, value, fields.FROZEN))
        return copy

    return instances.by_each_class(c, call.receiver, one)


def _opening(c: Context, value: Value, klass: Class) -> Value:
    """An address says nothing, so the handle stands for one."""
    address = sql("lpad(to_hex($0 * 40::bigint), 16, '0')", fields.on_heap(c, value).slots[0])
    return Value(types.STRING, (build.concatenation([build.text(f"#<{klass.name}:0x"), address]),))


def _each_variable(c: Context, value: Value, klass: Class, show: Callable[[str], Value]) -> Value:
    """An Array with `show(name)` for each instance variable that an object has, in their order."""
    c.facts.learn(fields.NOTES_WHAT_IS_SET)

    def ranked(name: str) -> Value:
        return tuple_of(Value(types.INT4, (fields.rank(c, klass, name),)), c.settle(show(name)))

    items = []
    for name in [name for name in klass.fields if name[0] == "@"]:
        has = branches.truth(c, fields.has(c, value, name))
        items.append(c.snapshot(branches.choose(c, has, partial(ranked, name), lambda: NIL)))
    names = {"items": assignment.array_literal(c, items)}
    return inline.ruby(c, "items.compact.sort_by { _1[0] }.map { _1[1] }", names)


@OBJECT.python("to_s inspect", "()")
def _to_s(c: Context, call: Send) -> Value:
    def shown(value: Value, name: str) -> Value:
        field = partial(fields.read, c, value, name)
        return spelled(c, [f" {name}=", lambda: dispatch.send(c, field(), "inspect")])

    def one(value: Value, klass: Class) -> Value:
        value = c.settle(fields.on_heap(c, value))

        def inside() -> Value:
            every = _each_variable(c, value, klass, partial(shown, value))
            return dispatch.send(c, every, "join", literal(","))

        def around(middle: str | Callable[[], Value]) -> Value:
            return spelled(c, [partial(_opening, c, value, klass), middle, ">"])

        if not detailed:
            return around("")
        return printing.once(c, value, partial(around, " ..."), partial(around, inside))

    detailed = call.name == "inspect"
    return instances.by_each_class(c, call.receiver, one)


@OBJECT.python("instance_variable_set", "(Symbol|String name, Any value)")
@OBJECT.python("instance_variable_get instance_variable_defined?", "(Symbol|String name)")
def _variable(c: Context, call: Send) -> Value:
    name, *given = call.args
    this, given = call.receiver, [*map(c.snapshot, given)]

    def access(text: str) -> Value:
        if given:
            fields.write(c, this, text, given[0])
            return given[0]
        return (fields.read if call.name.endswith("get") else fields.has)(c, this, text)

    def other() -> Value:
        if given:
            words = [
                build.text("cannot set "),
                name.expr,
                build.text(", whose name the body does not spell"),
            ]
            c.fail("NotImplementedError", build.concatenation(words))
        return literal(None if call.name.endswith("get") else False)

    if isinstance(name.literal, str):
        return access(name.literal)
    this = c.settle(fields.whole(c, this))
    return by_class.by_name(
        c, name, sorted(c.derived(mentions.instance_variables)), access, other, void=call.void
    )


@OBJECT.python("instance_variables", "()")
def _variable_names(c: Context, call: Send) -> Value:
    def one(value: Value, klass: Class) -> Value:
        return _each_variable(c, c.settle(fields.on_heap(c, value)), klass, symbol)

    return instances.by_each_class(c, call.receiver, one)


@OBJECT.raw("to_json as_json")
def _to_json(c: Context, call: Send) -> Value:
    data = boundary.as_data(c, call.receiver, "as_json", "to_hash")
    return dispatch.send(c, data, call.name)


OBJECT.refuse(
    "instance_eval instance_exec extend define_singleton_method singleton_class methods",
    "Methods and variables are resolved at CREATE: name the one that you need.",
)

COMPARABLE.ruby("__compared", "(Any other)", RUBY("compared"))
for _name in ("<", "<=", ">", ">="):
    COMPARABLE.ruby(_name, "(Any other)", f"__compared(other) {_name} 0")
COMPARABLE.ruby("==", "(Any other)", "(self <=> other) == 0")
COMPARABLE.ruby("between?", "(Any low, Any high)", "__compared(low) >= 0 && __compared(high) <= 0")
COMPARABLE.ruby("clamp", "(Any low, Any high)", RUBY("clamp"))
COMPARABLE.ruby("clamp", "(Range range)", RUBY("ends", "clamp"))
table("Kernel").ruby("__shown", "(Any value)", RUBY("shown"))

"""What a class's body calls: accessors, visibility, mixins, aliases and delegation."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from plx_py import diagnostics
from plx_py.lowering.classes import declarations, fields, lookup, sends
from plx_py.lowering.classes.model import Class, Method, Visibility, home, named_by, world
from plx_py.lowering.control import branches
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.tables import Lowering, Send, table
from plx_py.lowering.state.values import NIL, Value, is_nil, members, symbol
from plx_py.lowering.walk import assignment, dispatch, parameters, splats
from plx_py.syntax import ast, rewrites
from plx_py.types import Kind

MODULE, MAIN = table("#Module"), table("#Main")
_VISIBILITIES: dict[str, Visibility] = {name: name for name in ("public", "protected", "private")}
_DELEGATIONS: Memo[Hashable, ast.Block] = Memo()


def names_in(c: Context, values: list[Value]) -> list[str]:
    found = []
    for value in values:
        known = value.known or value
        if known.kind == Kind.TUPLE:
            found += names_in(c, members(c, known))
        elif isinstance(value.literal, str):
            found.append(value.literal)
        else:
            raise c.refuse(
                "this name must be a literal",
                hint="Methods are resolved at CREATE: write each name out.",
            )
    return found


def _subject(c: Context, call: Send) -> Class:
    klass = named_by(c, call.receiver.type)
    return world(c).core("Object") if klass is world(c).main else klass


def _counted(c: Context, call: Send, count: int) -> None:
    if len(call.args) != count:
        raise parameters.wrong_count(c, len(call.args), count, count)


def reader(field: str) -> Lowering:
    def read(c: Context, call: Send) -> Value:
        if call.splat:
            return splats.by_count(c, call, [0], read)
        _counted(c, call, 0)
        return fields.read(c, call.receiver, field)

    return read


def writer(field: str) -> Lowering:
    def write(c: Context, call: Send) -> Value:
        if call.splat:
            return splats.by_count(c, call, [1], write)
        _counted(c, call, 1)
        call = dispatch.settled(c, call)
        value = call.args[0] if call.void else c.snapshot(call.args[0])
        fields.write(c, call.receiver, field, value)
        return NIL if call.void else value

    return write


@MODULE.python("attr attr_reader attr_writer attr_accessor", "(*Any names)")
def _attributes(c: Context, call: Send) -> Value:
    klass, made = _subject(c, call), []
    for name in names_in(c, call.args):
        if call.name != "attr_writer":
            made.append(Method(name, klass, reader(f"@{name}")))
        if call.name in ("attr_writer", "attr_accessor"):
            made.append(Method(f"{name}=", klass, writer(f"@{name}")))
    for method in made:
        declarations.add_method(c, replace(method, visibility=declarations.visibility_here(c)))
    return assignment.array_literal(c, [symbol(method.name) for method in made])


def _inherited(owner: Class, name: str, c: Context, call: Send) -> Value:
    return sends.after_owner(owner, c, call.but(name=name, own=True))


def _existing(c: Context, klass: Class, name: str) -> Method:
    """The method that a name means now. One of the library's is called by way of another."""
    found = lookup.own_methods(klass).get(name) or lookup.own_methods(world(c).core("Object")).get(
        name
    )
    if found is None and not klass.core and lookup.for_object(klass, name) is None:
        raise c.refuse(
            f'undefined method "{name}" for class {klass.name}',
            sqlstate=diagnostics.UNDEFINED_METHOD,
            hint=diagnostics.did_you_mean(name, lookup.own_methods(klass)) or "Define it first.",
        )
    return found or Method(name, klass, partial(_inherited, klass, name))


def _restrict(c: Context, klass: Class, names: list[str], visibility: Visibility) -> None:
    for name in names:
        declarations.install(
            c, klass, name, replace(_existing(c, klass, name), visibility=visibility)
        )


@MAIN.python("public private", "(*Any names)")
@MODULE.python("public protected private module_function", "(*Any names)")
def _visibility(c: Context, call: Send) -> Value:
    klass, names = _subject(c, call), names_in(c, call.args)
    if not names and home(c).method is None:
        home(c).section[0] = call.name
    for name in names if call.name == "module_function" else ():
        declarations.install(
            c,
            klass.meta,
            name,
            replace(_existing(c, klass, name), owner=klass.meta, visibility="public"),
        )
    _restrict(c, klass, names, _VISIBILITIES.get(call.name, "private"))
    return call.args[0] if len(call.args) == 1 else NIL


@MODULE.python("private_class_method public_class_method", "(*Any names)")
def _class_visibility(c: Context, call: Send) -> Value:
    visibility = _VISIBILITIES[call.name.partition("_")[0]]
    _restrict(c, _subject(c, call).meta, names_in(c, call.args), visibility)
    return call.receiver


@MODULE.python("private_constant", "(*Any names)")
def _private_constant(c: Context, call: Send) -> Value:
    _subject(c, call).private_constants.update(names_in(c, call.args))
    return NIL


@MAIN.python("alias_method", "(Symbol|String new, Symbol|String old)")
@MODULE.python("alias_method", "(Symbol|String new, Symbol|String old)")
def _alias(c: Context, call: Send) -> Value:
    klass, (new, old) = _subject(c, call), names_in(c, call.args)
    declarations.check_name(c, klass, new)
    declarations.install(c, klass, new, _existing(c, klass, old))
    return symbol(new)


@MODULE.python("undef_method remove_method", "(*Any names)")
def _undefine(c: Context, call: Send) -> Value:
    klass = _subject(c, call)
    for name in names_in(c, call.args):
        if klass.core:
            raise c.refuse(f"cannot remove a method of {klass.name}", hint="Leave it in place.")
        declarations.install(c, klass, name, replace(_existing(c, klass, name), body=None))
        if call.name == "remove_method":
            del klass.methods[name]
    return call.receiver


@MAIN.python("include extend", "(*Class modules)")
@MODULE.python("include prepend extend", "(*Class modules)")
def _mix_in(c: Context, call: Send) -> Value:
    subject = _subject(c, call)
    klass = named_by(c, call.receiver.type).meta if call.name == "extend" else subject
    for module in (named_by(c, arg.type) for arg in call.args[::-1]):
        if not module.module or (module.core and (klass.core and module.name != "Math")):
            raise c.refuse(
                f"cannot {call.name} {module.name} here",
                sqlstate=diagnostics.TYPE_MISMATCH,
                hint="Give a module, to a class of your own.",
            )
        declarations.changed(c, klass)
        (klass.prepended if call.name == "prepend" else klass.included).append(module)
        if (klass.attached or klass).core:
            world(c).reopened.update(lookup.own_methods(module))
        if module.name == "Singleton" and module.core:
            _one_instance(c, klass)
        declarations.notify(c, f"{call.name.rstrip('e')}ed", module, subject)
    return call.receiver


def _one_instance(c: Context, klass: Class) -> None:
    def instance(c: Context, call: Send) -> Value:
        own = named_by(c, call.receiver.type)

        def make() -> None:
            fields.write_static(c, own, "%instance", dispatch.send(c, own.value, "new"))

        branches.when(c, is_nil(fields.read_static(c, own, "%instance")), make)
        return fields.read_static(c, own, "%instance")

    declarations.install(c, klass.meta, "instance", Method("instance", klass.meta, instance))
    _restrict(c, klass.meta, ["new"], "private")


def _delegate(
    c: Context, klass: Class, target: str, name: str, new: str, *, safe: bool = False
) -> None:
    at = c.point.at
    receiver: ast.Node = ast.Self(at, at)
    for part in target.split("."):
        if part[0] == "@" or part[0].isupper():
            receiver = (ast.Global if part[0] == "@" else ast.Const)(at, at, part)
        elif part != "self":
            receiver = ast.Call(at, at, receiver, part, (), at)
    body = c.memo(_DELEGATIONS).setdefault(
        (c.here, new), rewrites.forwarding(receiver, name, safe=safe)
    )
    declarations.add_method(c, Method(new, klass, body, "public", home(c).nesting))


@MODULE.python("def_delegators def_instance_delegators", "(*Any names)")
def _def_delegators(c: Context, call: Send) -> Value:
    target, *names = names_in(c, call.args)
    for name in names:
        _delegate(c, _subject(c, call), target, name, name)
    return NIL


@MODULE.python("def_delegator def_instance_delegator", "(Any target, Any name, Any new = nil)")
def _def_delegator(c: Context, call: Send) -> Value:
    target, *names = names_in(c, [arg for arg in call.args if arg.kind != Kind.NIL])
    _delegate(c, _subject(c, call), target, names[0], names[-1])
    return symbol(names[-1])


@MODULE.python(
    "delegate", "(*Any names, Symbol|String to: nil, Any prefix: nil, Boolean allow_nil: false)"
)
def _rails_delegate(c: Context, call: Send) -> Value:
    *given, to, prefix, allow_nil = call.args
    [target] = names_in(c, [to])
    start = target.lstrip("@") if prefix.literal is True else prefix.literal
    for name in names_in(c, given):
        new = f"{start}_{name}" if start else name
        _delegate(c, _subject(c, call), target, name, new, safe=allow_nil.literal is True)
    return NIL

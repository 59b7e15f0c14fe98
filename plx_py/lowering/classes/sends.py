"""Calls on the program's objects and classes, on `self`, and of `super`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py import diagnostics, types
from plx_py.ir import build
from plx_py.ir.template import sql
from plx_py.lowering.classes import core_calls, fields, instances, invoking, lookup
from plx_py.lowering.classes.model import Class, Method, classes_of, home, is_own, world
from plx_py.lowering.control import branches
from plx_py.lowering.state.context import Context, lowers
from plx_py.lowering.state.convert import convert
from plx_py.lowering.state.facts import Memo
from plx_py.lowering.state.tables import MACROS, Send, Table, responds
from plx_py.lowering.state.values import NIL, Value, class_value, symbol
from plx_py.lowering.walk import by_class, calls, dispatch, ruby_errors
from plx_py.syntax import ast, rewrites
from plx_py.types import Kind

_SUPERS: Memo[ast.Super, ast.Call] = Memo()
_WHILE_BUILDING = ("initialize", "class", "freeze", "send", "__send__", "instance_variable_set")
"""The library's methods that need no value for an object that is being built."""
_GIVE_SELF = ("each_with_index", "each_entry", "each_slice", "each_cons", "reverse_each")
_VIEWS = {
    "String": types.STRING,
    "Integer": types.INTEGER,
    "Float": types.FLOAT,
    "Array": types.array(types.JSON),
    "Hash": types.hash_of(types.STRING, types.JSON),
}
_MADE_HERE = ("Class", "Module", "Object", "Proc", "Struct")
_OF_MAIN = ("send", "public_send", "__send__", "respond_to?", "method", "to_enum", "enum_for")


def to_object(c: Context, call: Send, after: Class | None = None) -> Value:
    """A call on one of the program's objects or classes, which is not nil."""
    receiver = call.receiver
    if receiver.kind == Kind.INSTANCE and types.current(receiver.type) is not receiver.type:
        call = call.but(receiver=(receiver := fields.on_heap(c, receiver)))
    groups: dict[lookup.Found, list[Class]] = {}
    for each in classes_of(c, receiver.type):
        if each.exists:
            groups.setdefault(lookup.for_object(each, call.name, after), []).append(each)
    if not groups:
        c.impossible()
    if len(groups) > 1:
        call = dispatch.settled(c, call)

    def run(narrowed: Value) -> Value:
        own = classes_of(c, narrowed.type)
        found = next(found for found, group in groups.items() if group[0] in own)
        return _found(c, found, call.but(receiver=narrowed), after)

    return instances.by_groups(c, call.receiver, list(groups.values()), run, void=call.void)


def _found(c: Context, found: lookup.Found, call: Send, after: Class | None) -> Value:
    if found is None:
        return _missing(c, call, after)
    if isinstance(found, Table):
        return _of_library(c, found, call)
    value = of_program(c, found, call)
    by_library = call.own and (c.frame.scope.library or call.node is None)
    if by_library and call.name in ("==", "eql?", "===") and value.type is not types.BOOLEAN:
        return branches.as_value(c, branches.truth(c, value))
    return value


def _missing(c: Context, call: Send, after: Class | None) -> Value:
    """A call that no method takes, unless its class is the standard library's."""
    klass, name = classes_of(c, call.receiver.type)[0], call.name
    assigns = name[-1] == "=" and name[0].isalpha() and lookup.for_object(klass, "__assign")
    hook = assigns or lookup.for_object(klass, "__missing")
    if not isinstance(hook, Method) or name.startswith("__"):
        raise undefined(c, call, after)
    args = [symbol(name[:-1] if assigns else name), *call.args]
    return invoking.call_method(c, hook, call.but(name=hook.name, args=args))


def of_program(c: Context, method: Method, call: Send) -> Value:
    if method.visibility != "public" and not (call.own or call.node is None):
        callers = classes_of(c, fields.current(c).type)
        if method.visibility == "private" or not any(
            method.owner in each.ancestors for each in callers
        ):
            whom = _described(call.receiver)
            raise c.refuse(
                f'{method.visibility} method "{call.name}" called for {whom}',
                call.node.at,
                sqlstate=diagnostics.UNDEFINED_METHOD,
                hint="Call it from the object's own methods, or make it public.",
                raises=(
                    "NoMethodError",
                    f"{method.visibility} method `{call.name}' called for {whom}",
                ),
            )
    return invoking.call_method(c, method, call)


def _of_library(c: Context, own: Table, call: Send) -> Value:
    receiver = call.receiver
    if call.name not in _WHILE_BUILDING:
        receiver = fields.whole(c, receiver)
    call = call.but(receiver=receiver)
    if own.name == "Math.":
        return dispatch.dispatch(c, call.but(receiver=class_value("Math")))
    if receiver.kind == Kind.SHARED and call.name in core_calls.NESTED and own.name != "#Any":
        return core_calls.guarded(c, call, lambda c, call: core_calls.in_tables(c, [own], call))
    if own.name != "Enumerable":
        return core_calls.in_tables(c, [own], call)
    # As an Enumerator it has the library's methods alone, which is what Ruby's call.
    call = dispatch.settled(c, call)
    items = dispatch.enumerator(c, Send("each", call.receiver, []))
    value = dispatch.dispatch(c, call.but(receiver=items))
    return call.receiver if call.block and call.name in _GIVE_SELF else value


def _described(value: Value) -> str:
    if value.kind == Kind.CLASS:
        return value.type.name
    return f"an instance of {value.type.class_name}"


def undefined(c: Context, call: Send, after: Class | None = None) -> diagnostics.Diagnostic:
    classes, name = classes_of(c, call.receiver.type), call.name
    whom, at = _described(call.receiver), call.node.at if call.node else None
    cores = (each.name for klass in classes for each in klass.ancestors if each.core)
    if any(ruby_errors.ruby_has(core, name) for core in cores):
        return c.refuse(
            f'method "{name}" for {whom} is not supported', at, hint="Define it in the class."
        )
    kind = "superclass method" if after else "method"
    return c.refuse(
        f'undefined {kind} "{name}" for {whom}',
        at,
        sqlstate=diagnostics.UNDEFINED_METHOD,
        hint=diagnostics.did_you_mean(
            name, (n for each in classes for n in lookup.own_methods(each))
        ),
        raises=("NoMethodError", f"undefined method `{name}' for {whom}"),
    )


def added_to_core(c: Context, call: Send, after: Class | None = None) -> Method | None:
    """The program's method for a call on a value of Ruby's own, or on one of Ruby's classes."""
    type = call.receiver.type
    [klass] = classes_of(c, type)
    method = lookup.for_core(klass, type, call.name, after)
    if method and method.visibility == "private" and (call.node is None or not call.own):
        has = any(
            call.name in each.entries for each in (*core_calls.plain_tables(type), lookup.ANY)
        )
        return None if has or type.kind in (Kind.JSON, Kind.UNTYPED, *types.ROWS) else method
    return method


def added_to_unknown(c: Context, call: Send) -> Value | None:
    """For JSON, or a value of unknown type."""
    if value := by_owners(c, call, partial(_adds, name=call.name)):
        return value
    method = added_to_core(c, call)
    return of_program(c, method, call) if method else None


def by_owners(c: Context, call: Send, has: Callable[[Class], bool]) -> Value | None:
    """Such a value is taken to be of the class that `has` the method, if only one does."""
    owners = [name for name in _VIEWS if has(world(c).core(name))]
    if not owners:
        return None
    call = dispatch.settled(c, call)

    def viewed(owner: str) -> Value:
        value = c.settle(convert(c, call.receiver, _VIEWS[owner]))
        return dispatch.dispatch(c, call.but(receiver=value))

    if len(owners) == 1 and not any(ruby_errors.ruby_has(each, call.name) for each in _VIEWS):
        return viewed(owners[0])
    if call.receiver.kind != Kind.JSON:
        raise c.refuse(
            f'cannot tell which class\'s "{call.name}" this value has',
            sqlstate=diagnostics.UNKNOWN_TYPE,
            hint="Convert it first, as with .to_s, .to_i or .to_a.",
        )
    json = call.receiver.expr
    cases = by_class.json_cases(json, lambda one: dispatch.dispatch(c, call.on(one, call.args)))
    for owner, name in (("Array", "array"), ("Hash", "object")):
        test = sql(f"jsonb_typeof($0) = '{name}'", json)
        cases.append(by_class.Case(owner, test, partial(viewed, owner)))
    absent = partial(dispatch.dispatch, c, call.but(receiver=NIL))
    return by_class.first_of(c, [*cases, by_class.Case(None, build.TRUE, absent)], void=call.void)


def _adds(klass: Class, name: str) -> bool:
    return any(name in each.methods for each in klass.ancestors if each.name != "Object")


def to_core_class(c: Context, call: Send) -> Value | None:
    """A call on one of Ruby's own classes, if it is one that the general model adds."""
    type = call.receiver.type
    [meta] = classes_of(c, type)
    found = lookup.for_object(meta, call.name)
    if not isinstance(found, Table) or found.name[0] != "#" or found.name in ("#Object", "#Any"):
        return None
    if type.name not in _MADE_HERE if call.name == "new" else responds(type, call.name):
        return None
    return core_calls.in_tables(c, [found], call)


def defines(c: Context, name: str) -> bool:
    """Whether `self` has a method of this name, other than Kernel's."""
    if c.frame.scope.library:
        return False
    type = c.probe(partial(fields.current, c)).type
    classes = classes_of(c, type)
    if name in world(c).refined and not is_own(type):
        return True
    if not is_own(type):
        own = any(name in each.entries for each in (*core_calls.plain_tables(type), lookup.ANY))
        own |= type.kind == Kind.CLASS and isinstance(lookup.for_object(classes[0], name), Table)
        return own or lookup.for_core(classes[0], type, name) is not None
    found = [lookup.for_object(each, name) for each in classes]
    if classes[0].attached is world(c).main and isinstance(found[0], Table):
        return found[0].name in ("#Main", "Math.") or name in _OF_MAIN
    delegates = isinstance(lookup.for_object(classes[0], "__missing"), Method)
    return any(found) or (
        delegates and name not in MACROS and not responds(calls.KERNEL.type, name)
    )


def call_self(c: Context, node: ast.Call, void: bool) -> Value | None:
    if not (
        defines(c, node.name) if node.receiver is None else isinstance(node.receiver, ast.Self)
    ):
        return None
    call = calls.lower_call(c, node, fields.current(c), void)
    call.own = True
    return calls.with_block(c, node, call)


@lowers(ast.Super, general=True)
def _super(c: Context, node: ast.Super, void: bool) -> Value:
    method = home(c).method
    if method is None or not isinstance(method.body, ast.Block):
        raise c.refuse("super called outside of method", sqlstate=diagnostics.SYNTAX_ERROR)
    written = node.call
    if node.bare:
        written = c.memo(_SUPERS).setdefault(
            node, rewrites.passing_on(node.call, method.body.params)
        )
    call = calls.lower_call(c, written, fields.current(c), void)
    call = call.but(name=method.name, own=True, block=c.frame.block)
    value = calls.with_block(c, written, call, partial(after_owner, method.owner))
    return value if void or c.general is None else c.general.exposed(c, value)


def after_owner(owner: Class, c: Context, call: Send) -> Value:
    """The call of the method that a class inherits."""
    if is_own(call.receiver.type):
        return to_object(c, call, owner)
    if method := added_to_core(c, call, owner):
        return invoking.call_method(c, method, call)
    return core_calls.call(c, call) or dispatch.by_tables(c, call)


def has_super(c: Context) -> bool:
    method = home(c).method
    classes = classes_of(c, fields.current(c).type)
    return method is not None and all(
        lookup.for_object(each, method.name, method.owner) for each in classes
    )

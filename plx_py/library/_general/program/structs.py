"""Struct and Data."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from plx_py import types
from plx_py.library._general.program.declaring import names_in, reader, writer
from plx_py.library.array.reading import dig
from plx_py.library.array.tuples import spelled
from plx_py.lowering.classes import declarations, fields, instances, printing, sends
from plx_py.lowering.classes.model import Class, Method, classes_of, named_by
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, table
from plx_py.lowering.state.values import NIL, Value, compound, literal, members, symbol
from plx_py.lowering.walk import assignment, by_class, dispatch, inline, parameters
from plx_py.types import Kind

RUBY = RubyFile(__file__)
STRUCT, DATA, CLASS = table("#Struct"), table("#Data"), table("#Class")


def field(member: str) -> str:
    """A member is no instance variable."""
    return f"&{member}"


def _shape(named: dict[str, Value]) -> Value:
    keys = tuple(("Symbol", name) for name in named)
    return compound(
        types.shape(keys, tuple(value.type for value in named.values())), list(named.values())
    )


def _named(c: Context, value: Value) -> dict[str, Value]:
    names = (str(key[1]) for key in value.type.keys if isinstance(key, tuple))
    return dict(zip(names, members(c, value), strict=True))


@CLASS.raw("define")
def define(c: Context, call: Send) -> Value:
    parent = named_by(c, call.receiver.type)
    if not parent.core or (parent.name, call.name) not in (("Struct", "new"), ("Data", "define")):
        raise sends.undefined(c, call)
    args = list(call.args)
    options = _named(c, args.pop()) if call.keywords else {}
    klass = declarations.new_class(c, c.site(), "", parent)
    klass.members = tuple(names_in(c, args))
    if twice := next((name for name in klass.members if klass.members.count(name) > 1), None):
        raise parameters.bad_arguments(c, f"duplicate member: {twice}")
    if args and args[0].kind != Kind.SYMBOL and parent.name == "Struct" and args[0].literal:
        raise c.refuse("Struct.new takes Symbols", hint="Name the class by assigning a constant.")
    keywords = options.get("keyword_init", NIL)
    if keywords.kind == Kind.BOOLEAN and keywords.literal is None:
        raise c.refuse("keyword_init needs a literal true or false")
    klass.by_keywords = None if keywords.kind == Kind.NIL else keywords.literal is not False
    for name in klass.members:
        declarations.install(c, klass, name, Method(name, klass, reader(field(name))))
        if parent.name == "Struct":
            declarations.install(
                c, klass, f"{name}=", Method(f"{name}=", klass, writer(field(name)))
            )
    for name, body in (("[]", _new), ("members", _members), ("keyword_init?", _keyword_init)):
        declarations.install(c, klass.meta, name, Method(name, klass.meta, body))
    declarations.run_as_body(c, klass, call)
    return klass.value


def _new(c: Context, call: Send) -> Value:
    return dispatch.dispatch(c, call.but(name="new"))


def _members(c: Context, call: Send) -> Value:
    return _symbols(c, named_by(c, call.receiver.type))


def _symbols(c: Context, klass: Class) -> Value:
    return assignment.array_literal(c, [*map(symbol, klass.members)])


def _keyword_init(c: Context, call: Send) -> Value:
    return literal(named_by(c, call.receiver.type).by_keywords)


def _listed(c: Context, klass: Class, call: Send, *, exactly: bool) -> list[Value]:
    """Positional arguments, of which a splat gives the rest."""
    count = len(klass.members)
    if not call.splat:
        if len(call.args) > count:
            raise (
                parameters.wrong_count(c, len(call.args), 0, count)
                if exactly
                else parameters.bad_arguments(c, "struct size differs")
            )
        return call.args
    *leading, rest = call.args
    test = "!=" if exactly else ">"
    source = f'raise ArgumentError, "struct size differs" if rest.size {test} room'
    inline.ruby(c, source, {"rest": rest, "room": literal(count - len(leading))}, void=True)
    return [*leading, *assignment.destructure(c, rest, count - len(leading), None)]


def by_keywords(c: Context, klass: Class, call: Send) -> Send:
    """`Data.new` gives `initialize` its arguments as keywords."""
    if call.keywords and len(call.args) == 1:
        return call
    call = dispatch.settled(c, call)
    named = dict(zip(klass.members, _listed(c, klass, call, exactly=True), strict=False))
    return call.but(args=[_shape(named)], keywords=True, splat=False)


def _keyword_values(
    c: Context, klass: Class, options: Value, *, all_needed: bool
) -> dict[str, Value]:
    if options.kind != Kind.SHAPE:
        names = {"options": options, "names": _symbols(c, klass), "all_needed": literal(all_needed)}
        inline.ruby(c, RUBY("check_keywords"), names, void=True)
        source = "options.fetch(name, nil)"
        return {
            name: c.snapshot(inline.ruby(c, source, {"options": options, "name": symbol(name)}))
            for name in klass.members
        }
    given = _named(c, options)
    unknown = [name for name in given if name not in klass.members]
    missing = [name for name in klass.members if name not in given and all_needed]
    if not all_needed and unknown:
        raise parameters.bad_arguments(c, f"unknown keywords: {', '.join(unknown)}")
    for problem, wrong in (("missing", missing), ("unknown", unknown)):
        if wrong:
            listed = ", ".join(f":{name}" for name in wrong)
            raise parameters.bad_arguments(
                c, f"{problem} keyword{'s' * (len(wrong) > 1)}: {listed}"
            )
    return given


@DATA.raw("initialize")
@STRUCT.raw("initialize")
def _initialize(c: Context, call: Send) -> Value:
    call = dispatch.settled(c, call)
    klass = classes_of(c, call.receiver.type)[0]
    data = klass.is_a("Data")
    if data or klass.by_keywords:
        if len(call.args) > 1 or (call.args and call.args[0].type.class_name != "Hash"):
            raise parameters.wrong_count(c, len(call.args), 0, 0)
        given = _keyword_values(
            c, klass, call.args[0] if call.args else _shape({}), all_needed=data
        )
    elif call.keywords and len(call.args) == 1 and klass.by_keywords is None:
        raise c.refuse(
            f"{klass.name} was not declared to take keywords",
            detail="Ruby 3.1 gives them all to the first member, and later versions do not.",
            hint="Add keyword_init: true to its Struct.new.",
        )
    else:
        given = dict(zip(klass.members, _listed(c, klass, call, exactly=False), strict=False))
    for name in klass.members:
        fields.write(c, call.receiver, field(name), given.get(name, NIL))
    return dispatch.send(c, call.receiver, "freeze", void=True) if data else NIL


def _pairs(c: Context, value: Value, klass: Class) -> Value:
    value = c.settle(value)
    return _shape({name: fields.read(c, value, field(name)) for name in klass.members})


for _table in (STRUCT, DATA):
    _table.python("__pairs", "()")(
        lambda c, call: instances.by_each_class(c, call.receiver, partial(_pairs, c))
    )
    _table.python("members", "()")(
        lambda c, call: instances.by_each_class(c, call.receiver, lambda _, k: _symbols(c, k))
    )
    _table.ruby("to_h", "()", "__pairs")
    _table.ruby("to_h", "() {}", "__pairs.to_h { |name, value| yield name, value }")
    _table.ruby("deconstruct", "()", "__pairs.values")
    _table.ruby("deconstruct_keys", "(Any names)", RUBY("deconstruct_keys"))
    _table.python("__for_pattern?", "()")(lambda c, _: literal(not c.mentions("deconstruct_keys")))


@DATA.python("== eql?", "(Any other)")
@STRUCT.python("== eql?", "(Any other)")
def _equal(c: Context, call: Send) -> Value:
    def compare(ours: Value, klass: Class, theirs: Value, other: Class) -> Value:
        if other is not klass:
            return literal(False)
        tests = " && ".join(f"a[:{name}].{call.name}(b[:{name}])" for name in klass.members)
        source = f"!!({tests or 'true'})"
        return inline.ruby(c, source, {"a": _pairs(c, ours, klass), "b": _pairs(c, theirs, klass)})

    def with_other(ours: Value, klass: Class, other: Value) -> Value:
        if other.kind not in types.OBJECTS or klass not in (every := classes_of(c, other.type)):
            return literal(False)
        groups = [
            group for group in ([klass], [each for each in every if each is not klass]) if group
        ]
        return instances.by_groups(
            c,
            other,
            groups,
            lambda one: compare(ours, klass, one, classes_of(c, one.type)[0]),
            void=False,
        )

    def one(ours: Value, klass: Class) -> Value:
        return by_class.split(c, call.args[0], partial(with_other, ours, klass), void=False)

    return instances.by_each_class(c, call.receiver, one)


@DATA.python("inspect to_s", "()")
@STRUCT.python("inspect to_s", "()")
def _inspect(c: Context, call: Send) -> Value:
    def one(value: Value, klass: Class) -> Value:
        opening = f"#<{'data' if klass.is_a('Data') else 'struct'} {klass.name}"
        value = c.settle(value)

        def show() -> Value:
            pieces: list[str | Callable[[], Value]] = []
            for name, part in _named(c, _pairs(c, value, klass)).items():
                pieces += [", ", f"{name}=", partial(dispatch.send, c, part, "inspect")]
            return spelled(c, [opening + " " * bool(klass.name and pieces), *pieces[1:], ">"])

        return printing.once(c, value, partial(literal, f"{opening}:...>"), show)

    return instances.by_each_class(c, call.receiver, one)


@DATA.raw("with")
def _with(c: Context, call: Send) -> Value:
    if not call.args:
        return call.receiver
    changed = inline.ruby(
        c, "__pairs.merge(changes)", {"self": call.receiver, "changes": call.args[0]}
    )
    return dispatch.dispatch(
        c, Send("new", dispatch.send(c, call.receiver, "class"), [changed], keywords=True)
    )


STRUCT.ruby("to_a values", "()", "__pairs.values")
STRUCT.ruby("size length", "()", "__pairs.size")
STRUCT.ruby("each", "() {}", "__pairs.each_value { |value| yield value }; self")
STRUCT.ruby("each_pair", "() {}", "__pairs.each { |name, value| yield [name, value] }; self")
STRUCT.ruby("values_at", "(*Integer indexes)", "indexes.map { |i| self[i] }")
STRUCT.ruby("values_at", "(Range range)", "to_a.values_at(range)")
STRUCT.python("dig", "(Any key, *Any keys)")(dig)


@STRUCT.python("[]", "(Integer|Symbol|String key)")
@STRUCT.python("[]=", "(Integer|Symbol|String key, Any value)")
def _member(c: Context, call: Send) -> Value:
    key, *given = call.args

    def one(value: Value, klass: Class) -> Value:
        def access(name: str) -> Value:
            return (writer if given else reader)(field(name))(
                c, call.but(receiver=value, args=given)
            )

        def missing() -> Value:
            return inline.ruby(
                c, RUBY("no_member"), {"key": key, "size": literal(len(klass.members))}
            )

        name, known = key, key.literal
        if key.kind == Kind.INTEGER and isinstance(known, int):
            name = symbol(
                klass.members[known] if -len(klass.members) <= known < len(klass.members) else ""
            )
        elif key.kind == Kind.INTEGER:
            name = inline.ruby(c, "names[key] || :''", {"names": _symbols(c, klass), "key": key})
        return by_class.by_name(c, name, klass.members, access, missing, void=call.void)

    return instances.by_each_class(c, call.receiver, one, void=call.void)

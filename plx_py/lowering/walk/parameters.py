"""Giving the parameters of a block, a lambda or a method their arguments."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import diagnostics, ir, types
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.lowering.control import branches, variables
from plx_py.lowering.objects import rows
from plx_py.lowering.state.blocks import Arguments, Block
from plx_py.lowering.state.context import Context, Outgrown
from plx_py.lowering.state.flow import Scope, Variable
from plx_py.lowering.state.values import NIL, Value, compound, literal, members, symbol
from plx_py.lowering.walk import assignment, dispatch, inline, splats
from plx_py.syntax import ast
from plx_py.types import Kind
from plx_py.types.details import Detail

_NO_OTHERS = """options.each_key do |name|
  raise ArgumentError, "unknown keyword: #{name.inspect}" unless key.include?(name)
end; nil"""


@frozen
class OwnBlock(Detail):
    """What the type of a `&block` parameter holds: the call of the method that was given it."""

    method_scope: Scope


def bind(
    c: Context,
    params: Sequence[ast.Param],
    given: Arguments,
    *,
    strict: bool,
    block: Block | None = None,
) -> None:
    """`strict` parameters, those of a method or a lambda, count their arguments. `block` is for
    the `&name` of a lambda, where a method's is its frame's."""
    if strict:  # The comma of `|a, |` only makes a block take an Array apart.
        params = [p for p in params if p.kind != "rest" or p.name or p.end > p.start]
    if params and params[-1].kind == "block" and c.frame.scope is not c.frame.method_scope:
        if not c.general:
            raise Outgrown
        bind(c, params[:-1], given, strict=strict)
        _bind_one(c, params[-1], c.general.kept(c, block) if block else NIL)
        return
    args, keywords, direct = list(given.values), given.keywords, given.direct
    named: dict[object, Value] = {}
    takes_keywords = keywords and any(p.kind in ("keyword", "keyrest") for p in params)
    if takes_keywords and args[-1].kind != Kind.SHAPE:
        *args, options = (c.settle(arg) for arg in args)
        held = variables.hold(c, options, "options")
        bind(
            c,
            [p for p in params if "key" not in p.kind],
            given._replace(values=args, keywords=False),
            strict=strict,
        )
        _bind_from_hash(c, params, held)
        return
    if takes_keywords:
        options = c.settle(args.pop())
        keys = [key for key in options.type.keys if isinstance(key, tuple)]
        if any(kind != "Symbol" for kind, _ in keys):
            raise c.refuse("a keyword must be a Symbol", hint="Write name: value.")
        named = dict(zip((name for _, name in keys), members(c, options), strict=True))
    elif keywords and args[-1].kind == Kind.SHAPE and not args[-1].type.keys:
        c.discard(args.pop())
    elif keywords and args[-1].kind != Kind.SHAPE and not given.splat:
        *args, options = (c.settle(arg) for arg in args)
        last = inline.ruby(c, "options.empty? ? [] : [options]", {"options": options})
        given = given._replace(values=[*args, last], keywords=False, splat=True)
        bind(c, params, given, strict=strict)
        return
    positional = [p for p in params if p.kind in ("required", "optional", "nested", "rest")]
    rest = next((n for n, p in enumerate(positional) if p.kind == "rest"), None)
    least = sum(p.kind in ("required", "nested") for p in positional)
    if len(args) > 1:
        args = [c.settle(arg) for arg in args]
    if given.splat:
        _bind_splat(c, positional, args, strict=strict)
        _bind_named(c, params, named)
        return
    has_keywords = any(p.kind == "keyword" for p in params)
    spread = len(args) == 1 and (len(positional) > 1 or (least == 1 and has_keywords))
    if spread and strict:
        spread = not direct and args[0].kind == Kind.TUPLE and least > 1
    if spread and any(p.kind == "optional" for p in positional):
        if args[0].kind in (Kind.ARRAY, Kind.SHARED_ARRAY) and not args[0].type.nil:
            _bind_splat(c, positional, args, strict=False)
            _bind_named(c, params, named)
            return
        args, spread = _known_items(c, args[0]), False
    if spread:
        args = assignment.destructure(c, args[0], len(positional), rest)
        for param, arg in zip(positional, args, strict=True):
            _bind_one(c, param, arg)
    else:
        if strict:
            check_count(c, positional, len(args))
        _bind_positional(c, positional, args, len(args) - least)
    _bind_named(c, params, named)


def _known_items(c: Context, value: Value) -> list[Value]:
    """What a block's parameters take from one value, where their number decides on defaults."""
    if value.kind in (Kind.TUPLE, Kind.ROW) and not value.type.nil:
        return members(c, rows.listed(c, c.settle(value), checked=False))
    if value.kind in (
        Kind.ARRAY,
        Kind.TUPLE,
        Kind.JSON,
        Kind.UNTYPED,
        Kind.SHARED_ARRAY,
        Kind.UNION,
        *types.ROWS,
    ):
        raise c.refuse(
            "a block parameter with a default cannot take apart an Array of unknown length",
            hint="Leave out the default, and assign it in the block: name ||= value.",
        )
    return [value]


def check_count(c: Context, params: Sequence[ast.Param], given: int) -> None:
    kinds = [param.kind for param in params]
    least = kinds.count("required") + kinds.count("nested")
    most = None if "rest" in kinds else least + kinds.count("optional")
    if given < least or (most is not None and given > most):
        raise wrong_count(c, given, least, most)


def wrong_count(c: Context, given: int, least: int, most: int | None) -> diagnostics.Diagnostic:
    expected = f"{least}+" if most is None else f"{least}..{most}" if most > least else least
    return bad_arguments(c, f"wrong number of arguments (given {given}, expected {expected})")


def bad_arguments(c: Context, message: str) -> diagnostics.Diagnostic:
    raises = ("ArgumentError", message)
    return c.refuse(message, sqlstate=diagnostics.UNDEFINED_METHOD, raises=raises)


def _bind_splat(c: Context, params: list[ast.Param], args: list[Value], *, strict: bool) -> None:
    """The last argument is an Array of further ones."""
    kinds = [param.kind in ("optional", "rest") for param in params]
    if kinds != sorted(kinds):
        _bind_ends_first(c, params, args, strict=strict)
        return
    *leading, array = args
    held = variables.hold(c, array, "arguments")

    def ruby(source: str, n: int) -> Value:
        return inline.ruby(
            c, source, {"items": variables.read(c, held), "n": literal(n - len(leading))}
        )

    least, endless = kinds.count(False), any(param.kind == "rest" for param in params)
    if strict:
        total = ir.Op("+", ruby("items.size", 0).expr, build.integer(len(leading)))
        count = c.freeze(total, ir.INTEGER, "given")
        wrong = [ir.Op("<", count, build.integer(least))]
        wrong += [] if endless else [ir.Op(">", count, build.integer(len(params)))]
        expected = f"{least}+" if endless else f"{least}..{len(params)}" if any(kinds) else least
        parts = ("wrong number of arguments (given ", f", expected {expected})")
        message = [build.text(parts[0]), ir.Cast(count, ir.TEXT), build.text(parts[1])]
        c.fail_if(build.either(*wrong), "ArgumentError", build.concatenation(message))
    for n, param in enumerate(params):
        if param.kind == "rest":
            first = assignment.array_literal(c, leading[n:])
            value = dispatch.send(c, first, "+", ruby("items.drop(n)", max(n, len(leading))))
        elif n < len(leading):
            value = leading[n]
        elif param.default is None:
            value = ruby("items.__at(n)" if strict else "items[n]", n)
        else:
            given = branches.truth(c, ruby("n < items.size", n))
            value = branches.choose(
                c, given, partial(ruby, "items.__at(n)", n), partial(c.lower, param.default)
            )
        _bind_one(c, param, value)


def _bind_ends_first(
    c: Context, params: list[ast.Param], args: list[Value], *, strict: bool
) -> None:
    """For `(a, *rest, z)`: the last arguments are moved forward, as if it were `(a, z, *rest)`."""
    first = next(n for n, param in enumerate(params) if param.kind in ("optional", "rest"))
    others = sorted(params[first:], key=lambda param: param.kind in ("optional", "rest"))
    count = sum(param.kind not in ("optional", "rest") for param in others)
    names = {"items": splats.joined(c, [*map(c.settle, args[:-1])], c.settle(args[-1]), ())}
    names |= {"first": literal(first), "count": literal(count)}
    moved = inline.ruby(
        c, "rest = items.drop(first); items.take(first) + rest.pop(count) + rest", names
    )
    _bind_splat(c, [*params[:first], *others], [moved], strict=strict)


def _bind_from_hash(c: Context, params: Sequence[ast.Param], options: Variable) -> None:
    """Keywords that were given as `**options`, whose keys only the call knows."""

    def ruby(source: str, key: Value) -> Value:
        return inline.ruby(c, source, {"options": variables.read(c, options), "key": key})

    keywords = [param for param in params if param.kind == "keyword"]
    for param in keywords:
        key = symbol(param.name)
        missing: branches.Code = partial(c.fail, "ArgumentError", f"missing keyword: :{param.name}")
        missing = partial(c.lower, param.default) if param.default else missing
        given = branches.truth(c, ruby("options.key?(key)", key))
        _bind_one(c, param, branches.choose(c, given, partial(ruby, "options[key]", key), missing))
    known = assignment.array_literal(c, [symbol(param.name) for param in keywords])
    if rest := next((param for param in params if param.kind == "keyrest"), None):
        _bind_one(c, rest, ruby("options.except(*key)", known))
    else:
        c.discard(ruby(_NO_OTHERS, known))


def _bind_positional(c: Context, params: list[ast.Param], args: list[Value], spare: int) -> None:
    for param in params:
        if param.kind == "rest":
            taken = max(spare, 0)
            _bind_one(c, param, assignment.array_literal(c, args[:taken]))
            del args[:taken]
        elif param.default is not None and spare <= 0:
            _bind_one(c, param, c.lower(param.default))
        elif args:
            spare -= param.kind == "optional"
            _bind_one(c, param, args.pop(0))
    for extra in args:
        c.discard(extra)


def _bind_named(c: Context, params: Sequence[ast.Param], named: dict[object, Value]) -> None:
    for param in params:
        if param.kind == "block":
            type = types.make(Kind.PROC, detail=OwnBlock(c.frame.method_scope))
            own = compound(type, ()) if c.frame.block else Value(types.NIL, ())
            _bind_one(c, param, (c.general and c.general.own_block(c, param.name)) or own)
        elif param.kind == "keyword" and param.name in named:
            _bind_one(c, param, named.pop(param.name))
        elif param.kind == "keyword" and param.default is not None:
            _bind_one(c, param, c.lower(param.default))
        elif param.kind == "keyword":
            raise bad_arguments(c, f"missing keyword: :{param.name}")
        elif param.kind == "keyrest":
            keys = tuple(("Symbol", str(name)) for name in named)
            rest = types.shape(keys, tuple(value.type for value in named.values()))
            _bind_one(c, param, compound(rest, list(named.values())))
            named.clear()
    for name in named:
        raise bad_arguments(c, f"unknown keyword: :{name}")


def _bind_one(c: Context, param: ast.Param, value: Value) -> None:
    if param.targets is not None:
        assignment.assign(c, param.targets, value)
    elif param.name in c.frame.scope.variables:
        variable = c.frame.scope.variables[param.name]
        if c.general and not variable.authored and not variables.has_origin(value):
            value = c.general.exposed(c, value, param.name)
        if variable in c.env and param.name.startswith("_"):
            c.discard(value)
        elif variable.authored and value.variable is None and not value.stable:
            variables.bind(c, variable, value)
        else:
            variables.pass_to(c, variable, value)
    else:
        c.discard(value)

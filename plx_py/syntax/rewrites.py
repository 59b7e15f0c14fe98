"""Ruby's conveniences as simpler Ruby. A rewrite is made once, so that its sites are stable."""

from __future__ import annotations

from collections.abc import Callable

from plx_py.syntax import ast


class Let(ast.Node):
    """`body`, with `name` standing for the object that `value` gave."""

    def __init__(self, name: str, value: ast.Node, body: ast.Node) -> None:
        super().__init__(value.start, body.end)
        self.name = name
        self.value = value
        self.body = body


def call(receiver: ast.Node, name: str, *args: ast.Node, at: int | None = None) -> ast.Call:
    position = receiver.start if at is None else at
    return ast.Call(receiver.start, receiver.end, receiver, name, args, position)


def seq(*statements: ast.Node) -> ast.Seq:
    return ast.Seq(statements[0].start, statements[-1].end, statements)


def map_results(node: ast.Node, wrap: Callable[[ast.Node], ast.Node]) -> ast.Node:
    """Wrap each expression that can give the value of `node`, so that they need no common type."""
    start, end = node.start, node.end

    def branch(inner: ast.Node | None) -> ast.Node:
        return map_results(inner or ast.Constant(end, end, None), wrap)

    match node:
        case ast.Seq(statements=(*before, last)):
            return ast.Seq(start, end, (*before, branch(last)))
        case ast.If():
            return ast.If(start, end, node.test, branch(node.then), branch(node.otherwise))
        case ast.Case():
            whens = tuple(ast.When(w.start, w.end, w.tests, branch(w.body)) for w in node.whens)
            return ast.Case(start, end, node.subject, whens, branch(node.otherwise))
        case ast.CaseIn():
            clauses = (
                ast.In(i.start, i.end, i.pattern, i.guard, branch(i.body)) for i in node.clauses
            )
            otherwise = node.otherwise and branch(node.otherwise)
            return ast.CaseIn(start, end, node.subject, tuple(clauses), otherwise)
        case ast.Begin(ensure=None):
            rescues = (
                ast.Rescue(r.start, r.end, r.classes, r.target, branch(r.body))
                for r in node.rescues
            )
            if node.otherwise is None:
                return ast.Begin(start, end, branch(node.body), tuple(rescues), None, None)
            return ast.Begin(start, end, node.body, tuple(rescues), branch(node.otherwise), None)
        case ast.Jump():
            return node
    return wrap(node)


def returning(node: ast.Node) -> ast.Node:
    return map_results(node, lambda result: ast.Jump(result.start, result.end, "return", result))


def printed(node: ast.Node) -> ast.Node:
    """The inside of `#{}`, as a String."""

    def to_s(result: ast.Node) -> ast.Node:
        if isinstance(result, ast.Or):
            held = ast.Local(result.start, result.end, "%left")
            test = ast.If(result.start, result.end, held, call(held, "to_s"), printed(result.right))
            if not isinstance(result.left, ast.Local) or not isinstance(result.right, ast.Str):
                return Let("%left", result.left, test)
            return call(result, "to_s")
        return result if isinstance(result, ast.Str) else call(result, "to_s")

    return map_results(node, to_s)


def for_loop(node: ast.For) -> ast.Node:
    """`for` is `each` with a block that has no variables of its own."""
    start, end = node.start, node.end
    item = ast.Local(node.target.start, node.target.end, "%item")
    body = seq(ast.Assign(start, node.target.end, node.target, item), node.body)
    block = ast.Block(start, end, (ast.Param(start, end, "required", "%item"),), body, ("%item",))
    return ast.Call(start, end, node.source, "each", (), node.source.start, block)


def _is_plain(node: ast.Node) -> bool:
    if isinstance(node, (ast.Str, ast.Sym)):
        return all(isinstance(part, ast.Text) for part in node.parts)
    return isinstance(node, (ast.Constant, ast.Const, ast.Self))


def _with_operands_held(
    target: ast.Node, make: Callable[[ast.Node], ast.Node], *, locals_too: bool
) -> ast.Node:
    """Evaluate a target's receiver and indexes once, for code that names the target twice."""
    if not isinstance(target, ast.Call) or target.receiver is None:
        return make(target)
    held: list[tuple[str, ast.Node]] = []

    def hold(node: ast.Node) -> ast.Node:
        if _is_plain(node) or (isinstance(node, ast.Local) and not locals_too):
            return node
        held.append((f"%operand{len(held)}", node))
        return ast.Local(node.start, node.end, held[-1][0])

    receiver, args = hold(target.receiver), tuple(map(hold, target.args))
    result = make(ast.Call(target.start, target.end, receiver, target.name, args, target.at))
    if target.safe:
        result = ast.If(target.start, target.end, call(receiver, "nil?"), None, result)
    for name, node in reversed(held):
        result = Let(name, node, result)
    return result


def _may_assign(node: object) -> bool:
    if isinstance(node, tuple):
        return any(map(_may_assign, node))
    if isinstance(node, (ast.Assign, ast.OpAssign, ast.Yield)):
        return True
    if isinstance(node, ast.Call) and (
        node.name == "call" or isinstance(node.block, ast.BlockPass)
    ):
        return True
    return isinstance(node, ast.Node) and any(map(_may_assign, vars(node).values()))


def indexes_first(node: ast.Assign) -> ast.Node:
    """In `i, a[i] = ...` and `a[i], a[a[i]] = ...`, Ruby reads every index before it assigns."""
    held: list[tuple[str, ast.Node]] = []
    assigned: set[str] = set()
    changed = _may_assign(node.value)

    def hold(operand: ast.Node, *, is_index: bool) -> ast.Node:
        if isinstance(operand, ast.Local):
            stable = operand.name[0] == "%" or (operand.name not in assigned and not changed)
        elif isinstance(operand, ast.Call) and operand.receiver and not is_index:
            return visit(operand) if operand.name == "[]" else operand
        else:
            stable = _is_plain(operand) or isinstance(operand, ast.Splat)
        if stable:
            return operand
        held.append((f"%index{len(held)}", operand))
        return ast.Local(operand.start, operand.end, held[-1][0])

    def visit(target: ast.Node) -> ast.Node:
        start, end = target.start, target.end
        if isinstance(target, ast.Targets):
            return ast.Targets(start, end, tuple(map(visit, target.items)))
        if isinstance(target, ast.Splat) and target.value:
            return ast.Splat(start, end, visit(target.value))
        if isinstance(target, ast.Local):
            assigned.add(target.name)
        elif isinstance(target, ast.Call) and target.receiver:
            receiver = hold(target.receiver, is_index=False)
            args = tuple(hold(arg, is_index=True) for arg in target.args)
            return ast.Call(start, end, receiver, target.name, args, target.at)
        return target

    result: ast.Node = ast.Assign(node.start, node.end, visit(node.target), node.value)
    for name, operand in reversed(held):
        result = Let(name, operand, result)
    return result if held else node


def op_assign(node: ast.OpAssign, *, void: bool = False) -> ast.Node:
    """`a op= b`. Its value is the target read again, which keeps the object's place."""

    def make(target: ast.Node) -> ast.Node:
        start, end = node.start, node.end
        if node.op not in ("||", "&&"):
            value = call(target, node.op, node.value, at=node.at)
            return ast.Assign(start, end, target, value)
        assign = ast.Assign(start, end, target, node.value)
        if isinstance(target, ast.Global) and not void:
            return (ast.Or if node.op == "||" else ast.And)(start, end, target, assign)
        arms = (None, assign) if node.op == "||" else (assign, None)
        test = ast.If(start, end, target, *arms)
        return test if void else seq(test, target)

    return _with_operands_held(node.target, make, locals_too=_may_assign(node.value))


def void_op_assign(node: ast.OpAssign) -> ast.Node:
    return op_assign(node, void=True)


def setter_and_reader(node: ast.Assign) -> ast.Node:
    """`a[i] = b` whose value is used, or whose receiver may be nil after `&.`."""

    def make(target: ast.Node) -> ast.Node:
        start, end = node.start, node.end
        value = ast.Local(start, end, "%value")
        result = ast.Call(start, end, None, "__assigned", (target, value), start)
        return Let(value.name, node.value, seq(ast.Assign(start, end, target, value), result))

    return _with_operands_held(node.target, make, locals_too=_may_assign(node.value))


def setter_call(node: ast.Assign) -> ast.Node:
    """`self.name = value` as the call of `name=`."""
    target = node.target
    assert isinstance(target, ast.Call)
    args = (*target.args, node.value)
    return ast.Call(node.start, node.end, target.receiver, f"{target.name}=", args, target.at)


def passing_on(node: ast.Call, params: tuple[ast.Param, ...]) -> ast.Call:
    """A bare `super`, with the method's parameters as its arguments."""
    start, end = node.start, node.end
    args: list[ast.Node] = []
    pairs: list[tuple[ast.Node | None, ast.Node]] = []
    for param in params:
        local = ast.Local(start, end, param.name)
        if param.kind in ("keyword", "keyrest"):
            key = ast.Sym(start, end, (ast.Text(start, end, param.name),))
            pairs.append((key if param.kind == "keyword" else None, local))
        elif param.kind != "block":
            args.append(ast.Splat(start, end, local) if param.kind == "rest" else local)
    args += [ast.Hash(start, end, tuple(pairs), False)] if pairs else []
    return ast.Call(start, end, None, node.name, tuple(args), node.at, node.block)


def forwarding(receiver: ast.Node, name: str, *, safe: bool = False) -> ast.Block:
    """The body of a method that passes its arguments and its block on to another's."""
    start, end = receiver.start, receiver.end
    rest, keywords, block = (
        ast.Local(start, end, name) for name in ("%rest", "%keywords", "%block")
    )
    params = (
        ast.Param(start, end, "rest", rest.name),
        ast.Param(start, end, "keyrest", keywords.name),
        ast.Param(start, end, "block", block.name),
    )
    args = (ast.Splat(start, end, rest), ast.Hash(start, end, ((None, keywords),), False))
    body = ast.Call(start, end, receiver, name, args, start, ast.BlockPass(start, end, block), safe)
    return ast.Block(start, end, params, body, tuple(param.name for param in params))

"""Where a program plainly needs Integers past 64 bits."""

from __future__ import annotations

from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap

_LOOPS = (ast.Block, ast.While, ast.For)
_SMALL_MODULUS = 60


def _name(node: ast.Node | None) -> str | None:
    """Of the variable that a node reads, or whose element it reads."""
    while isinstance(node, ast.Call) and node.name == "[]":
        node = node.receiver
    return node.name if isinstance(node, (ast.Local, ast.Global)) else None


def _factors(node: ast.Node | None) -> list[ast.Node]:
    inner = node and unwrap(node)
    if (
        isinstance(inner, ast.Call)
        and inner.name == "*"
        and inner.receiver
        and len(inner.args) == 1
    ):
        return [*_factors(inner.receiver), *_factors(inner.args[0])]
    return [inner] if inner else []


def _product(node: ast.Node | None) -> ast.Call | None:
    """The product that a node is, perhaps divided afterwards."""
    inner = node and unwrap(node)
    if isinstance(inner, ast.Call) and inner.name == "/":
        return _product(inner.receiver)
    return inner if isinstance(inner, ast.Call) and inner.name == "*" else None


def _is_kept_small(loop: ast.Node, nodes: list[ast.Node], name: str | None) -> bool:
    """Whether a loop reduces the variable, or ends on its size."""
    for node in nodes:
        if isinstance(node, (ast.Assign, ast.OpAssign)) and _name(node.target) == name:
            op = (
                node.op
                if isinstance(node, ast.OpAssign)
                else getattr(unwrap(node.value), "name", "")
            )
            if op in ("%", "&"):
                return True
    tested = ast.descendants(loop.test) if isinstance(loop, ast.While) else []
    return any(_name(node) == name for node in tested)


def _in_loop(loop: ast.Node) -> set[int]:
    nodes, found = ast.descendants(loop), set[int]()
    fresh = {name for node in nodes if isinstance(node, ast.Block) for name in node.locals}
    for node in nodes:
        name = _name(node.target) if isinstance(node, (ast.Assign, ast.OpAssign)) else None
        if name is None or name in fresh:
            continue
        if (
            isinstance(node, ast.OpAssign)
            and node.op == "*"
            and not isinstance(node.target, ast.Call)
        ):
            at = node.at
        elif isinstance(node, ast.Assign) and (product := _product(node.value)):
            own = (each for each in _factors(product) if _name(each) == name)
            if not any(_is_carried(node.target, each) for each in own):
                continue
            at = product.at
        else:
            continue
        if not _is_kept_small(loop, nodes, name):
            found.add(at)
    return found


def _is_carried(target: ast.Node, factor: ast.Node) -> bool:
    """`x = x * n` and `a[i] = a[i - 1] * n` are. `a[i] = a[i] * n` scales an element once."""
    return not isinstance(target, ast.Call) or repr(getattr(factor, "args", ())) != repr(
        target.args
    )


def _recursive(name: str, body: ast.Node) -> set[int]:
    """Products of a recursive call, and those that are passed to one."""

    def is_call(node: ast.Node) -> bool:
        own = (
            isinstance(node, ast.Call)
            and node.name in ("call", "[]")
            and _name(node.receiver) == name
        )
        return own or (isinstance(node, ast.Call) and node.name == name and bool(node.args))

    nodes = ast.descendants(body)
    reduced = {_product(n.receiver) for n in nodes if isinstance(n, ast.Call) and n.name == "%"}
    products = [n for n in nodes if _product(n) is n and any(map(is_call, _factors(n)))]
    passed = (
        _product(n.args[-1])
        for n in nodes
        if isinstance(n, ast.Call) and is_call(n) and len(n.args) > 1
    )
    products += (
        each
        for each in passed
        if each and not any(isinstance(f, ast.Constant) for f in _factors(each))
    )
    return {each.at for each in products if isinstance(each, ast.Call) and each not in reduced}


def _of_call(node: ast.Call, parsed: dict[str | None, int]) -> set[int]:
    block = node.block if isinstance(node.block, ast.Block) and node.block.params else None
    if block and node.name in ("inject", "reduce"):
        last = block.body.statements[-1:] if isinstance(block.body, ast.Seq) else (block.body,)
        product = _product(last[0]) if last else None
        return (
            {product.at}
            if product and block.params[0].name in map(_name, _factors(product))
            else set()
        )
    if block and node.name == "new":
        return _recursive(block.params[0].name, block)
    if node.name not in ("%", "modulo") or len(node.args) != 1 or node.receiver is None:
        return set()
    modulus, number = getattr(node.args[0], "value", None), unwrap(node.receiver)
    if isinstance(modulus, int) and modulus <= _SMALL_MODULUS:
        return set()
    if isinstance(number, ast.Call) and number.name == "to_i":
        return {number.at}
    return {parsed[_name(number)]} if _name(number) in parsed else set()


def positions(program: ast.Program) -> frozenset[int]:
    """Of the `*` of each growing product, and of each `to_i` whose remainder is taken."""
    nodes, found = ast.descendants(program), set[int]()
    assigned = [(_name(n.target), unwrap(n.value)) for n in nodes if isinstance(n, ast.Assign)]
    parsed: dict[str | None, int] = {
        name: v.at for name, v in assigned if name and isinstance(v, ast.Call) and v.name == "to_i"
    }
    multiplies = any(getattr(node, "op", getattr(node, "name", "")) == "*" for node in nodes)
    for node in nodes:
        if isinstance(node, ast.Call):
            found |= _of_call(node, parsed)
        elif multiplies and isinstance(node, ast.Def):
            found |= _recursive(node.name, node.block)
        elif multiplies and isinstance(node, _LOOPS):
            found |= _in_loop(node)
    for name, value in assigned if multiplies else ():
        if name and (
            isinstance(value, ast.Lambda) or getattr(value, "name", "") in ("lambda", "proc")
        ):
            found |= _recursive(name, value)
    return frozenset(found)

"""What is refused by the shape of a finished tree, rather than by its tokens."""

from __future__ import annotations

from collections.abc import Callable

from plx_py import limits
from plx_py.diagnostics import TOO_COMPLEX, Diagnostic
from plx_py.syntax import ast
from plx_py.syntax.scanner import syntax_error

_MAY_BE_VOID = frozenset({ast.Jump, ast.Matches, ast.Seq, ast.Begin, ast.If, ast.And, ast.Or})
_LEAVES = frozenset({ast.Constant, ast.Local, ast.Text, ast.Const, ast.Global})
_CLAUSES = frozenset({ast.Program, ast.Block, ast.When, ast.In, ast.Rescue, ast.Param})


def value(node: ast.Node) -> ast.Node:
    """`node`, unless it can never give a value, as in `x = return`."""
    if type(node) in _MAY_BE_VOID and (void := _void(node)):
        hint = None
        if isinstance(void, ast.Jump):
            hint = f'"{void.kind}" gives no value. Make it a statement of its own.'
        raise syntax_error("void value expression", void.start, hint)
    return node


def _void(node: ast.Node | None) -> ast.Node | None:
    while True:
        if isinstance(node, ast.Seq) and node.statements:
            node = node.statements[-1]
        elif isinstance(node, ast.Begin) and not node.rescues and not node.ensure:
            node = node.body
        elif isinstance(node, ast.And | ast.Or):
            node = node.left
        elif isinstance(node, ast.If):
            return _void(node.otherwise) and _void(node.then)
        elif isinstance(node, ast.Jump) or (isinstance(node, ast.Matches) and node.required):
            return node
        else:
            return None


def unwrap(node: ast.Node) -> ast.Node:
    """`node` without the parentheses around it."""
    while isinstance(node, ast.Seq) and len(node.statements) == 1:
        node = node.statements[0]
    return node


def condition(node: ast.Node, *, negated: bool = False) -> ast.Node:
    """`node`, unless it is a literal to which Ruby gives another meaning in a condition."""
    pending = [node]
    while pending:
        test = unwrap(pending.pop())
        if isinstance(test, ast.And | ast.Or):
            pending += (test.right, test.left)
        elif isinstance(test, ast.Range):
            raise Diagnostic(
                "a range as a condition (a flip-flop) is not supported",
                test.start,
                hint="To test whether a range holds a value, write (low..high).cover?(value).",
            )
        elif isinstance(test, ast.Regex):
            raise Diagnostic(
                "a regular expression as a condition is not supported",
                test.start,
                hint="Ruby would match it against $_. Write text.match?(/.../).",
            )
    return node if negated else value(node)


def too_deep(position: int) -> Diagnostic:
    return Diagnostic(
        f"code is nested more than {limits.NESTING} levels deep",
        position,
        sqlstate=TOO_COMPLEX,
        hint="Each operator, chained method and elsif is a level. Split the code into statements.",
    )


def depth(program: ast.Program, step: Callable[[], None]) -> None:
    """Refuse a tree that is too deep for the passes, which recurse.

    A construct's clauses and bodies are no levels of their own: 200 nested `if`s are 200 deep.
    """
    pending: list[tuple[object, int]] = [(program, 0)]
    while pending:
        item, level = pending.pop()
        if isinstance(item, ast.Node):
            kind = type(item)
            if kind is ast.Seq:
                step()
            elif kind not in _CLAUSES:
                level += 1
                if level > limits.NESTING:
                    raise too_deep(item.start)
            item = vars(item).values()
        for child in item:  # type: ignore[attr-defined]
            if type(child) is tuple or (isinstance(child, ast.Node) and type(child) not in _LEAVES):
                pending.append((child, level))

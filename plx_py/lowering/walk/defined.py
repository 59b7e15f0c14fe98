"""`defined?`"""

from __future__ import annotations

from functools import reduce

from plx_py.lowering.state.context import Context, Outgrown, lowers
from plx_py.lowering.state.tables import CONSTANTS
from plx_py.lowering.state.values import NIL, Value, literal
from plx_py.lowering.walk import ruby_errors
from plx_py.lowering.walk.expressions import is_class
from plx_py.syntax import ast
from plx_py.syntax.checks import unwrap
from plx_py.syntax.rewrites import call

_WORDS = {None: "nil", True: "true", False: "false"}
_NAMES = (ast.Global, ast.Const, ast.ConstOf, ast.Super, ast.Self, ast.Call, ast.MatchAssign)


def subject_of(node: ast.Defined) -> ast.Node:
    subject = unwrap(node.value)
    if isinstance(subject, ast.Seq) and not subject.statements:
        return ast.Constant(subject.start, subject.end, None)
    return subject


def _text(at: ast.Node, text: str) -> ast.Node:
    return ast.Str(at.start, at.end, (ast.Text(at.start, at.end, text),))


def _if_all(node: ast.Node, parts: list[ast.Node], text: str, *tests: ast.Node) -> ast.Node:
    values = (part.value if isinstance(part, ast.Splat) else part for part in parts)
    every = [*(ast.Defined(each.start, each.end, each) for each in values if each), *tests]
    if not every:
        return _text(node, text)
    test = reduce(lambda a, b: ast.And(node.start, node.end, a, b), every)
    return ast.If(node.start, node.end, test, _text(node, text), None)


def _by_parts(node: ast.Defined) -> ast.Node:
    """Of an expression that is defined only if its parts are."""
    match subject := subject_of(node):
        case ast.Array():
            return _if_all(node, [*subject.items], "expression")
        case ast.Not():
            return _if_all(node, [subject.value], "method", _evaluated(subject.value))
        case ast.Call(receiver=ast.Node() as receiver):
            name = ast.Sym(node.start, node.end, (ast.Text(node.start, node.end, subject.name),))
            answers = _unless_raising(call(receiver, "respond_to?", name))
            return _if_all(node, [*subject.args, receiver], "method", answers)
    return ast.If(node.start, node.end, subject, _text(node, "global-variable"), None)


def _evaluated(node: ast.Node) -> ast.Node:
    return _unless_raising(
        ast.Seq(node.start, node.end, (node, ast.Constant(node.start, node.end, True)))
    )


def _unless_raising(test: ast.Node) -> ast.Node:
    start, end = test.start, test.end
    clause = ast.Rescue(start, end, (), None, ast.Constant(start, end, False))
    return ast.Begin(start, end, test, (clause,), None, None)


def _is_of_match(name: str) -> bool:
    return name in ("$&", "$`", "$'", "$+") or (name[1:].isdigit() and name != "$0")


@lowers(ast.Defined)
def _defined(c: Context, node: ast.Defined, void: bool) -> Value:
    match subject := subject_of(node):
        case ast.Local():
            return literal("local-variable")
        case ast.Yield():
            return literal("yield" if c.frame.block else None)
        case ast.Assign(target=ast.Call()) | ast.OpAssign(target=ast.Const()):
            raise c.refuse("defined? cannot tell for this assignment", hint="Ask about one name.")
        case ast.Assign() | ast.OpAssign():
            return literal("assignment")
        case ast.Constant(value=None | bool() as value):
            return literal(_WORDS[value])
        case ast.Global(name="$~" | "$!"):
            return literal("global-variable")
        case ast.Array() | ast.Not() | ast.Call(receiver=ast.Node(), block=None):
            return c.lower(c.rewritten(node, _by_parts))
        case ast.Global(name=name) if _is_of_match(name):
            return c.lower(c.rewritten(node, _by_parts))
        case ast.Const(name=name) if is_class(name) or name in CONSTANTS:
            return literal("constant")
        case ast.Const(name=name) if c.general and not ruby_errors.has_constant(name):
            return NIL
    if not isinstance(subject, (*_NAMES, ast.Seq, ast.Begin)):
        return literal("expression")
    if not c.general:
        raise Outgrown
    raise c.refuse("defined? cannot tell for this expression", hint="Ask about one name.")

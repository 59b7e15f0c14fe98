"""Sequences, conditionals, `while` and the jump keywords."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from plx_py import diagnostics, types
from plx_py.lowering.control import branches, jumps, loops, variables
from plx_py.lowering.control.branches import Cond
from plx_py.lowering.state import flow
from plx_py.lowering.state.alternatives import alternatives, among
from plx_py.lowering.state.blocks import Block
from plx_py.lowering.state.context import Context, Frame, lowers
from plx_py.lowering.state.targets import Target
from plx_py.lowering.state.values import NIL, Value, literal, members
from plx_py.lowering.walk import calls, inline, narrowing, recovery
from plx_py.lowering.walk.dispatch import send
from plx_py.lowering.walk.expressions import lower_spreading, within
from plx_py.syntax import ast, mentions, pattern_rewrites, rewrites
from plx_py.types import Kind

_MISPLACED = {
    "break": "break is only allowed in a loop or a block",
    "next": "next is only allowed in a loop or a block",
    "retry": "retry is only allowed in a rescue clause",
    "return": "return cannot leave a proc; use a lambda, or next",
}


def statement(c: Context, node: ast.Node | None, void: bool) -> Value:
    """Lower a node on its own line."""
    if node is None:
        return NIL
    if not isinstance(node, ast.Seq):
        c.point.line = c.line_at(node.start)
    return c.lower(node, void)


@lowers(ast.Seq)
def _seq(c: Context, node: ast.Seq, void: bool) -> Value:
    if not node.statements:
        return NIL
    if c.unit.finds_every_error and not c.frame.scope.library:
        return recovery.each_apart(c, node.statements, partial(statement, c), void)
    for inner in node.statements[:-1]:
        mark = len(c.live)
        c.discard(statement(c, inner, True))
        c.bury(mark)
    if len(node.statements) == 1 and not void and not isinstance(node.statements[0], _STATEMENTS):
        return c.lower(node.statements[0])
    return statement(c, node.statements[-1], void)


_STATEMENTS = (ast.If, ast.Case, ast.CaseIn, ast.Begin, ast.While, ast.For, ast.Jump, ast.Assign)


def condition(c: Context, node: ast.Node) -> Cond:
    """Lower a node for its truth alone."""
    while isinstance(node, ast.Seq) and len(node.statements) == 1:
        node = node.statements[0]
    if isinstance(node, ast.Not):
        return condition(c, node.value).negated()
    if isinstance(node, (ast.And, ast.Or)):
        tests = [partial(condition, c, operand) for operand in _chain(node)]
        return (branches.all_of if isinstance(node, ast.And) else branches.any_of)(c, tests)
    if isinstance(node, rewrites.Let) and c.general:
        return within(c, node, partial(condition, c, node.body))
    return _probe(c, node)[1]


def _chain(node: ast.And | ast.Or) -> list[ast.Node]:
    chain: list[ast.Node] = []
    rest: ast.Node = node
    while isinstance(rest, (ast.And, ast.Or)) and type(rest) is type(node):
        chain.append(rest.right)
        rest = rest.left
    return [rest, *reversed(chain)]


def _nil_test(node: ast.Node) -> tuple[ast.Local, bool] | None:
    """The local that a node tests for nil, and whether true means nil."""
    if isinstance(node, ast.Call) and isinstance(node.receiver, ast.Local) and not node.safe:
        if node.name == "nil?" and not node.args:
            return node.receiver, True
        other = node.args[0] if len(node.args) == 1 else None
        if node.name in ("==", "!=") and isinstance(other, ast.Constant) and other.value is None:
            return node.receiver, node.name == "=="
    return None


def _probe(c: Context, node: ast.Node, *, keep: bool = False) -> tuple[Value | None, Cond]:
    """A node's truth, and with `keep` its value, unless that is just the truth."""
    own = (
        c.general
        and not c.frame.scope.library
        and c.derived(mentions.defined_methods) & {"nil?", "==", "!="}
    )
    if (tested := _nil_test(node)) and not (own and _may_be_object(c, tested[0])):
        is_nil = branches.nil_cond(c, c.lower(tested[0]))
        return None, is_nil if tested[1] else is_nil.negated()
    if isinstance(node, ast.Not):
        return None, condition(c, node)
    value = c.lower(node)
    plain = value.kind == Kind.BOOLEAN and not value.type.nil
    if keep and not plain:
        value = c.settle(value)
    result = branches.truth(c, value)
    if isinstance(node, ast.Call):
        _narrow_receiver(c, node, result)
        if c.general:
            narrowing.after_call(c, node, result)
    return None if plain else value, result


def _may_be_object(c: Context, local: ast.Local) -> bool:
    type = c.probe(partial(c.lower, local)).type
    return any(member.kind in types.OBJECTS for member in types.members(type))


def _narrow_receiver(c: Context, node: ast.Call, result: Cond) -> None:
    while node.safe and isinstance(node.receiver, ast.Call):
        node = node.receiver
    if isinstance(node.receiver, ast.Local) and not node.args and node.block is None:
        variable = c.frame.scope.find(node.receiver.name)
        if node.safe or node.name == "present?":
            variables.narrow(result.yes, variable)
        elif node.name == "blank?":
            variables.narrow(result.no, variable)


@lowers(ast.Not)
def _not(c: Context, node: ast.Not, void: bool) -> Value:
    return branches.as_value(c, condition(c, node))


@lowers(ast.And, ast.Or)
def _logic(c: Context, node: ast.And | ast.Or, void: bool) -> Value:
    if void:
        test = condition(c, node.left)
        test = test if isinstance(node, ast.And) else test.negated()
        return branches.choose(c, test, lambda: c.lower(node.right, True), lambda: NIL, void=True)
    if isinstance(node, ast.Or) and isinstance(node.left, ast.And) and _is_leaf(node.right):
        return c.lower(c.rewritten(node, _and_or))
    return _short_circuit(c, _chain(node), isinstance(node, ast.And))


def _is_leaf(node: ast.Node) -> bool:
    return isinstance(node, (ast.Constant, ast.Str, ast.Sym, ast.Local))


def _and_or(node: ast.Or) -> ast.Node:
    """`a && b || c` never gives `a`, so `a` needs no type in common with the others."""
    assert isinstance(node.left, ast.And)
    rest = ast.Or(node.start, node.end, node.left.right, node.right)
    return ast.If(node.start, node.end, node.left.left, rest, node.right)


def _short_circuit(c: Context, chain: Sequence[ast.Node], conjunction: bool) -> Value:
    if len(chain) == 1:
        return c.lower(chain[0])
    left, test = _probe(c, chain[0], keep=True)
    if left is None or (left.kind == Kind.BOOLEAN and not conjunction):
        decided = literal(not conjunction)
    elif not conjunction:
        decided = left.but(left.type.not_nil)
    else:
        falsy = [each for each in alternatives(left) if branches.may_be_false(each.type)]
        decided = NIL if not falsy else among(left, falsy) if left.kind == Kind.UNION else left
    rest = partial(_short_circuit, c, chain[1:], conjunction)
    return branches.choose(c, test if conjunction else test.negated(), rest, lambda: decided)


@lowers(ast.If)
def _if(c: Context, node: ast.If, void: bool) -> Value:
    test = condition(c, node.test)
    then, otherwise = (partial(statement, c, arm, void) for arm in (node.then, node.otherwise))
    return branches.choose(c, test, then, otherwise, void=void)


@lowers(ast.Case)
def _case(c: Context, node: ast.Case, void: bool) -> Value:
    subject = variables.hold(c, c.lower(node.subject), "subject") if node.subject else None

    def matches(test: ast.Node) -> Cond:
        if subject is None:
            return condition(c, test)
        if isinstance(test, ast.Constant) and test.value is None:
            return branches.nil_cond(c, variables.read(c, subject))
        pattern = lower_spreading(c, test)
        if not isinstance(test, ast.Splat):
            return accepts(pattern)
        if pattern.kind == Kind.TUPLE:
            return branches.any_of(c, [partial(accepts, item) for item in members(c, pattern)])
        return branches.truth(c, send(c, pattern, "any?", block=_Accepts(subject)))

    def accepts(pattern: Value) -> Cond:
        assert subject is not None
        result = branches.truth(c, send(c, pattern, "===", variables.read(c, subject)))
        if c.general and pattern.kind == Kind.CLASS and isinstance(node.subject, ast.Local):
            narrowing.by_class(c, node.subject, pattern, result)
        return result

    def clause(n: int) -> Value:
        if n == len(node.whens):
            return statement(c, node.otherwise, void)
        when = node.whens[n]
        c.point.line = c.line_at(when.start)
        test = branches.any_of(c, [partial(matches, test) for test in when.tests])
        body = partial(statement, c, when.body, void)
        return branches.choose(c, test, body, partial(clause, n + 1), void=void)

    return clause(0)


class _Accepts(Block):
    """`{ |pattern| pattern === subject }`."""

    def __init__(self, subject: flow.Variable) -> None:
        self.subject = subject

    def call(self, c: Context, *args: Value, void: bool = False) -> Value:
        return send(c, args[0], "===", variables.read(c, self.subject))


@lowers(ast.For)
def _for(c: Context, node: ast.For, void: bool) -> Value:
    return c.lower(c.rewritten(node, rewrites.for_loop), void)


@lowers(ast.While)
def _while(c: Context, node: ast.While, void: bool) -> Value:
    line = c.line

    def check(done: Target) -> None:
        c.point.line = line if not node.body_first else c.line
        c.point.frame = c.frame._replace(on_break=done, on_next=None)
        finished = condition(c, node.test).negated()
        branches.choose(c, finished, lambda: jumps.jump(c, done, NIL), lambda: NIL, void=True)

    def body(done: Target, end: Target) -> None:
        c.point.frame = c.frame._replace(on_break=done, on_next=end)
        c.discard(statement(c, node.body, True))

    def turn(done: Target) -> None:
        if not node.body_first:
            check(done)
        jumps.with_target(c, "turn", partial(body, done), void=True)
        if node.body_first:
            check(done)

    return jumps.with_target(
        c, "done", lambda done: loops.forever(c, partial(turn, done)), void=void
    )


@lowers(ast.Jump)
def _jump(c: Context, node: ast.Jump, void: bool) -> Value:
    target: Target | None = getattr(c.frame, f"on_{node.kind}")
    if target is None:
        raise c.refuse(_MISPLACED[node.kind], sqlstate=diagnostics.SYNTAX_ERROR)
    if node.value is None:
        jumps.jump(c, target.bare or target, NIL)
    if target.streams and isinstance(node.value, ast.Call) and not c.point.ensures:
        value = calls.call_keeping_query(c, node.value, False)
    else:
        value = c.lower(node.value, target.void)
    c.point.at = c.point.at if c.frame.scope.library else node.value.start
    jumps.jump(c, target, value)


@lowers(ast.CaseIn, ast.Matches)
def _match(c: Context, node: ast.CaseIn | ast.Matches, void: bool) -> Value:
    asks = c.general or c.is_modern
    rewrite = pattern_rewrites.deconstructing if asks else pattern_rewrites.as_tests
    return c.lower(c.rewritten(node, rewrite), void)


@lowers(ast.Required)
def _required(c: Context, node: ast.Required, void: bool) -> Value:
    frame = Frame(c.frame.scope, c.frame.scope, callers=c.frame.callers)
    inline.enter(c, node.block, frame, None, lambda: None, void=True)
    return NIL


@lowers(ast.Refused)
def _refused(c: Context, node: ast.Refused, void: bool) -> Value:
    raise c.refuse(node.message, hint=node.hint)

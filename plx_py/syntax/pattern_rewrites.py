"""Pattern matching, rewritten as tests and assignments."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

from plx_py.syntax import ast
from plx_py.syntax.rewrites import Let, call, seq

_SUBJECT = "%subject"


def as_tests(node: ast.CaseIn | ast.Matches) -> ast.Node:
    subject = ast.Local(node.start, node.end, _SUBJECT)
    failure = _failure(subject)
    if isinstance(node, ast.Matches):
        test = _test(node.pattern, subject, last=node.required)
        arms = (None, failure) if node.required else (_constant(node, True), _constant(node, False))
        return Let(subject.name, node.value, ast.If(node.start, node.end, test, *arms))
    rest = node.otherwise or failure
    alone = len(node.clauses) == 1 and node.otherwise is None
    for clause in reversed(node.clauses):
        test = _all(_test(clause.pattern, subject, last=alone), *filter(None, [clause.guard]))
        rest = ast.If(clause.start, clause.end, test, clause.body, rest)
    return Let(subject.name, node.subject, rest)


def deconstructing(node: ast.CaseIn | ast.Matches) -> ast.Node:
    """As `as_tests`, for subjects that may be objects, which say how they are taken apart."""

    def visit(pattern: ast.Node) -> ast.Node:
        match pattern:
            case ast.ArrayPattern():
                return _Asking(replace(pattern, items=tuple(map(visit, pattern.items))))
            case ast.HashPattern():
                pairs = tuple((key, visit(inner)) for key, inner in pattern.pairs)
                return _Asking(replace(pattern, pairs=pairs))
            case ast.Alternatives():
                return replace(pattern, patterns=tuple(map(visit, pattern.patterns)))
            case ast.Capture():
                return _Asking(replace(pattern, pattern=visit(pattern.pattern)))
        return pattern

    if isinstance(node, ast.Matches):
        return as_tests(replace(node, pattern=visit(node.pattern)))
    clauses = tuple(replace(clause, pattern=visit(clause.pattern)) for clause in node.clauses)
    return as_tests(replace(node, clauses=clauses))


class _Asking(ast.Node):
    """A pattern whose subject is named, so that a test narrows it, and asked for its parts."""

    def __init__(self, pattern: ast.Node) -> None:
        super().__init__(pattern.start, pattern.end)
        self.pattern = pattern


def _ask(pattern: ast.Node, subject: ast.Node, last: bool) -> ast.Node:
    start, end = pattern.start, pattern.end
    whole, parts = (ast.Local(start, end, f"%{name}{start}") for name in ("whole", "parts"))
    if not isinstance(pattern, (ast.ArrayPattern, ast.HashPattern)):
        return Let(whole.name, subject, _test(pattern, whole, last=last))
    if isinstance(pattern, ast.ArrayPattern):
        asked = call(whole, "__deconstructed")
    else:
        keys = tuple(ast.Sym(start, end, (ast.Text(start, end, key),)) for key, _ in pattern.pairs)
        every = ast.Constant(start, end, None)
        asked = call(whole, "__keyed", every if pattern.rest else ast.Array(start, end, keys))
    tests = Let(parts.name, asked, _test(replace(pattern, const=None), parts, last=last))
    classes = [call(pattern.const, "===", whole)] if pattern.const else []
    return Let(whole.name, subject, _all(*classes, tests))


def _failure(at: ast.Node, *missing_key: ast.Node) -> ast.Node:
    subject = ast.Local(at.start, at.end, _SUBJECT)
    return ast.Call(at.start, at.end, None, "__no_match", (subject, *missing_key), at.start)


def _constant(at: ast.Node, value: bool | int) -> ast.Node:
    return ast.Constant(at.start, at.end, value)


def _all(*tests: ast.Node) -> ast.Node:
    return reduce(lambda a, b: ast.And(a.start, b.end, a, b), tests)


def _bind(target: ast.Node, value: ast.Node) -> ast.Node:
    return seq(ast.Assign(target.start, target.end, target, value), _constant(target, True))


def _test(pattern: ast.Node, subject: ast.Node, *, last: bool = False) -> ast.Node:
    """Whether `subject`, which may be evaluated again, matches.

    If this is the `last` chance of a lone pattern, a missing key raises an error of its own.
    """
    match pattern:
        case _Asking():
            return _ask(pattern.pattern, subject, last)
        case ast.Local():
            return _bind(pattern, subject)
        case ast.Pin():
            return call(pattern.value, "===", subject)
        case ast.Alternatives():
            final = pattern.patterns[-1]
            tests = (_test(each, subject, last=last and each is final) for each in pattern.patterns)
            return reduce(lambda a, b: ast.Or(a.start, b.end, a, b), tests)
        case ast.Capture():
            return _all(_test(pattern.pattern, subject, last=last), _bind(pattern.target, subject))
        case ast.ArrayPattern() | ast.HashPattern():
            classes = [call(pattern.const, "===", subject)] if pattern.const else []
            if isinstance(pattern, ast.ArrayPattern):
                return _all(*classes, *_array_tests(pattern, subject, last))
            return _all(*classes, *_hash_tests(pattern, subject, last))
    return call(pattern, "===", subject)


def _array_tests(pattern: ast.ArrayPattern, subject: ast.Node, last: bool) -> list[ast.Node]:
    items = pattern.items
    splats = [n for n, item in enumerate(items) if isinstance(item, ast.Splat)]
    size, fixed = call(subject, "size"), _constant(pattern, len(items) - len(splats))
    tests: list[ast.Node] = [call(subject, "is_a?", ast.Const(pattern.start, pattern.end, "Array"))]
    tests.append(call(size, ">=" if splats else "==", fixed))
    if len(splats) == 2:
        return [*tests, _find(pattern, subject, call(size, "-", fixed))]
    for n, item in enumerate(items):
        if not isinstance(item, ast.Splat):
            index = n if not splats or n < splats[0] else n - len(items)
            tests.append(_test(item, call(subject, "[]", _constant(item, index)), last=last))
        elif item.value is not None:
            middle = call(subject, "[]", _constant(item, n), call(size, "-", fixed))
            tests.append(_bind(item.value, middle))
    return tests


def _find(pattern: ast.ArrayPattern, subject: ast.Node, last: ast.Node) -> ast.Node:
    """`[*before, a, b, *after]` tries each position in turn."""
    start, end = pattern.start, pattern.end
    before, *middle, after = pattern.items
    at = ast.Local(start, end, f"%at{start}")

    def past(offset: int) -> ast.Node:
        return call(at, "+", _constant(at, offset))

    tests = [_test(item, call(subject, "[]", past(n))) for n, item in enumerate(middle)]
    for splat, part in (
        (before, call(subject, "take", at)),
        (after, call(subject, "drop", past(len(middle)))),
    ):
        if isinstance(splat, ast.Splat) and splat.value is not None:
            tests.append(_bind(splat.value, part))
    block = ast.Block(
        start, end, (ast.Param(start, end, "required", at.name),), _all(*tests), (at.name,)
    )
    positions = ast.Range(start, end, _constant(at, 0), last, False)
    return ast.Call(start, end, positions, "any?", (), start, block)


def _hash_tests(pattern: ast.HashPattern, subject: ast.Node, last: bool) -> list[ast.Node]:
    start, end = pattern.start, pattern.end
    keys = [ast.Sym(start, end, (ast.Text(start, end, name),)) for name, _ in pattern.pairs]
    tests: list[ast.Node] = [call(subject, "__has_keys?")]
    for key, (_, inner) in zip(keys, pattern.pairs, strict=True):
        present = call(subject, "key?", key)
        tests.append(ast.Or(start, end, present, _failure(key, key)) if last else present)
        tests.append(_test(inner, call(subject, "[]", key), last=last))
    if pattern.exact:
        tests.append(call(call(subject, "size"), "==", _constant(pattern, len(keys))))
    if pattern.rest is not None:
        tests.append(_bind(pattern.rest, call(subject, "except", *keys)))
    return tests

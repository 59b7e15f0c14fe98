"""Errors of the program's own classes, and `raise` of an object."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from plx_py import diagnostics
from plx_py.library.error import methods as plain
from plx_py.lowering.classes import fields, raising
from plx_py.lowering.classes.lookup import first
from plx_py.lowering.classes.model import classes_of, is_own, named_by, world
from plx_py.lowering.control import branches
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.facts import Fact
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send, macro, table
from plx_py.lowering.state.values import NIL, Value, literal, tuple_of
from plx_py.lowering.walk import by_class, calls, dispatch, exceptions, inline
from plx_py.syntax import ast
from plx_py.types import Kind

EXCEPTION = table("#Exception")
RUBY = RubyFile(__file__)
_MESSAGE, _CAUSE, _KEY = "%message", "%cause", "%key"
_ASKS_FOR_KEY: Fact[()] = Fact()
"""The body asks a KeyError for its key."""


@EXCEPTION.python("initialize", "(Any message = nil)")
def _initialize(c: Context, call: Send) -> Value:
    fields.write(c, call.receiver, _MESSAGE, call.args[0])
    return NIL


@EXCEPTION.python("__message cause", "()")
def _field(c: Context, call: Send) -> Value:
    return fields.read(c, call.receiver, _CAUSE if call.name == "cause" else _MESSAGE)


EXCEPTION.ruby("to_s", "()", "text = __message; text.nil? ? self.class.name : text.to_s")
EXCEPTION.ruby("message", "()", "to_s.to_s")
EXCEPTION.ruby(
    "inspect", "()", 'text = to_s; text.empty? ? self.class.name : "#<#{self.class.name}: #{text}>"'
)
EXCEPTION.ruby("exception", "()", "self")
EXCEPTION.ruby("exception", "(Any message)", "copy = dup; copy.__reworded(message); copy")
EXCEPTION.python("__reworded", "(Any message)")(_initialize)
EXCEPTION.refuse(
    "backtrace backtrace_locations full_message set_backtrace",
    "The error's CONTEXT names the Ruby line.",
)


@macro("raise fail", general=True)
def _lower_raise(c: Context, node: ast.Call, void: bool) -> Value:
    cause = c.frame.rescued if node.args and c.mentions("cause") else None
    if (written := _cause_of(node)) is not None:
        rest = c.rewritten(node, _without_cause)
        assert isinstance(rest, ast.Call)
        node, cause = rest, c.snapshot(c.lower(written))
        inline.ruby(c, RUBY("check_cause"), {"cause": cause, "alone": literal(not rest.args)})
    first = node.args[0] if node.args else None
    if isinstance(first, ast.Hash):
        return plain.raise_as_written(c, node, None)
    subject = c.lower(first) if first else c.frame.rescued or NIL
    return by_class.split(c, subject, partial(_raise, c, node, cause), void=True)


def _cause_of(node: ast.Call) -> ast.Node | None:
    last = node.args[-1] if node.args else None
    pairs = last.pairs if isinstance(last, ast.Hash) and not last.braces else ()
    return next(
        (v for key, v in pairs if key and ast.written_key(key) == ("Symbol", "cause")), None
    )


def _without_cause(node: ast.Call) -> ast.Node:
    *args, last = node.args
    assert isinstance(last, ast.Hash)
    pairs = tuple(pair for pair in last.pairs if pair[1] is not _cause_of(node))
    return replace(node, args=(*args, *[replace(last, pairs=pairs)] * bool(pairs)))


def _raise(c: Context, node: ast.Call, cause: Value | None, subject: Value) -> Value:
    if not node.args and subject.kind == Kind.NIL:
        # Ruby's message is empty, and it says this only of an error that nothing rescues.
        c.fail("RuntimeError", "" if c.point.protected else "unhandled exception")
    if subject.kind == Kind.NIL:
        c.fail("TypeError", "exception class/object expected")
    if not is_own(subject.type):
        text = subject.kind == Kind.SHARED_STRING
        return plain.raise_as_written(c, node, dispatch.as_text(c, subject) if text else subject)
    made = subject.kind == Kind.CLASS
    classes = [named_by(c, subject.type)] if made else classes_of(c, subject.type)
    if not all(each.is_a("Exception") for each in classes):
        raise c.refuse(
            f"{classes[0].name} is not an error class",
            sqlstate=diagnostics.TYPE_MISMATCH,
            hint="Let it inherit from StandardError.",
            raises=("TypeError", "exception class/object expected"),
        )
    if made or len(node.args) > 1:
        rest = c.rewritten(node, _with_message)
        assert isinstance(rest, ast.Call)
        call = calls.lower_call(c, rest, subject, False)
        subject = c.settle(
            dispatch.dispatch(c, call.but(name="new" if made else "exception", own=True))
        )
    if cause and cause.slots:
        _note_cause(c, subject, cause)
    return raising.raise_object(c, subject)


def _note_cause(c: Context, error: Value, cause: Value) -> None:
    cause = exceptions.detached(c, cause)
    unset = inline.ruby(
        c, "error.cause.nil? && !error.equal?(cause)", {"error": error, "cause": cause}
    )
    branches.choose(
        c,
        branches.truth(c, unset),
        lambda: fields.write(c, error, _CAUSE, cause),
        lambda: NIL,
        void=True,
    )


def _with_message(node: ast.Call) -> ast.Node:
    return replace(node, args=node.args[1:2])


@first("__missing")
def _note_key(c: Context, call: Send) -> Value | None:
    if not c.facts.knows(_ASKS_FOR_KEY):
        return None
    call = dispatch.settled(c, call)
    fields.write_static(c, world(c).main, _KEY, tuple_of(*call.args))
    return call.args[0]


@first("key")
def _key(c: Context, call: Send) -> Value | None:
    if call.receiver.kind != Kind.ERROR or call.receiver.type.nil or call.args:
        return None
    c.facts.learn(_ASKS_FOR_KEY)
    names = {"error": call.receiver, "noted": fields.read_static(c, world(c).main, _KEY)}
    return inline.ruby(c, RUBY("key"), names)


table("KeyError.").ruby(
    "new",
    "(String message, Any receiver: nil, Any key: nil)",
    "KeyError.exception(key.nil? ? message : __missing(message, key))",
)

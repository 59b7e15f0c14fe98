"""A log of what the code so far does to the heap, for those who must know it of a stretch."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from plx_py import ir, types
from plx_py.ir.template import sql
from plx_py.lowering.state.context import Context, lasting
from plx_py.lowering.state.facts import Fact, Memo, Note
from plx_py.types import Type

_WATCHED: Fact[object] = Fact()
_COUNT: Memo[None, ir.Expr] = Memo()
_LOG: Note[None, list[Event]] = Note()


class Event(NamedTuple):
    """`subject` is the class or the region of something `new`. It is the cell or the region that
    a `read` or a `change` concerns, the cell of a `store`, and the machine of a `call`."""

    kind: Literal["new", "read", "change", "store", "call"]
    subject: object
    type: Type = types.NIL


def log(c: Context) -> list[Event]:
    return c.notes(_LOG).setdefault(None, [])


def note(
    c: Context,
    kind: Literal["new", "read", "change", "store", "call"],
    subject: object,
    type: Type = types.NIL,
) -> None:
    log(c).append(Event(kind, subject, type))


def note_change(c: Context, subject: object) -> None:
    note(c, "change", subject)
    if any(_root(each) is _root(subject) for each in c.facts.subjects(_WATCHED)):
        c.assign(_count(c), sql("COALESCE($0, 0) % 2000000000 + 1", _count(c)))


def watch(c: Context, subjects: Iterable[object]) -> ir.Expr:
    """A number that changes whenever one of these cells or regions does."""
    for subject in subjects:
        c.facts.learn(_WATCHED, subject)
    return _count(c)


def _count(c: Context) -> ir.Expr:
    return c.memo(_COUNT).setdefault(None, lasting("changes", ir.INTEGER))


def _root(subject: object) -> object:
    return getattr(subject, "root", lambda: subject)()

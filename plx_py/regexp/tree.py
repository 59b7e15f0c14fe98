"""The syntax tree of a pattern. Flags are already applied to it."""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Literal

from plx_py.regexp import sets
from plx_py.regexp.sets import CharSet

HOLE = "\0"
"""Stands in a pattern's source for a part that is known only at run time."""


class Node:
    """Nodes are compared by identity, and never change."""

    __slots__ = ()

    @property
    def children(self) -> tuple[Node, ...]:
        return ()


class Chars(Node):
    """One character of a set."""

    __slots__ = ("set",)

    def __init__(self, chars: CharSet) -> None:
        self.set = chars


class _Branch(Node):
    __slots__ = ("items",)

    def __init__(self, *items: Node) -> None:
        self.items = items

    @property
    def children(self) -> tuple[Node, ...]:
        return self.items


class Seq(_Branch):
    __slots__ = ()


class Alt(_Branch):
    __slots__ = ()


class _Wrapper(Node):
    __slots__ = ("body",)

    def __init__(self, body: Node) -> None:
        self.body = body

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.body,)


class Atomic(_Wrapper):
    __slots__ = ()


class Group(_Wrapper):
    __slots__ = ("number",)

    def __init__(self, body: Node, number: int) -> None:
        self.body = body
        self.number = number


class Repeat(_Wrapper):
    """`most` is None for no limit."""

    __slots__ = ("lazy", "least", "most")

    def __init__(self, body: Node, least: int, most: int | None, lazy: bool = False) -> None:
        self.body = body
        self.least = least
        self.most = most
        self.lazy = lazy


class Look(_Wrapper):
    """Each alternative of a look-behind has a fixed width."""

    __slots__ = ("behind", "negated")

    def __init__(self, body: Node, *, behind: bool = False, negated: bool = False) -> None:
        self.body = body
        self.behind = behind
        self.negated = negated


AnchorKind = Literal["A", "z", "b", "B", "G", "K"]


class Anchor(Node):
    """Named by the letter of its escape. The line anchors are spelled with look-around."""

    __slots__ = ("kind",)

    def __init__(self, kind: AnchorKind) -> None:
        self.kind = kind


class Backref(Node):
    __slots__ = ("fold", "may_be_empty", "number")

    def __init__(self, group: Group, fold: bool) -> None:
        self.number = group.number
        self.may_be_empty = nullable(group)
        self.fold = fold


class Conditional(_Branch):
    """The first item if the group has matched, else the second."""

    __slots__ = ("number",)

    def __init__(self, number: int, then: Node, otherwise: Node) -> None:
        self.items = (then, otherwise)
        self.number = number


class Words(Node):
    """The texts that fill a hole, as alternatives. `alone` says that nothing stands beside it."""

    __slots__ = ("alone", "flags", "hole")

    def __init__(self, hole: int, flags: str, alone: bool = False) -> None:
        self.hole = hole
        self.flags = flags
        self.alone = alone


class Counted(Node):
    """A run of characters with a hole for a count. A count of `-1 - n` stands for hole n."""

    __slots__ = ("lazy", "least", "most", "set")

    def __init__(self, chars: CharSet, least: int, most: int | None, lazy: bool) -> None:
        self.set = chars
        self.least = least
        self.most = most
        self.lazy = lazy


@dataclass(frozen=True, eq=False)
class Pattern:
    """`names` has an entry for each group: "" in a pattern without named groups.

    `written` has the characters beyond ASCII that stand in the source, and so exist in the
    database's encoding.
    """

    root: Node
    names: tuple[str, ...]
    written: frozenset[int]


EMPTY = Seq()
ANY = Chars(sets.ALL)


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.children)


def has_group(node: Node) -> bool:
    return any(isinstance(inner, Group) for inner in walk(node))


def holes(node: Node) -> list[Words]:
    """The holes that take characters, so none inside look-around."""
    if isinstance(node, Words | Look):
        return [node] if isinstance(node, Words) else []
    return [hole for child in node.children for hole in holes(child)]


def nullable(node: Node) -> bool:
    """Whether it might match without taking a character."""
    match node:
        case Chars():
            return False
        case Seq() | Group() | Atomic():
            return all(map(nullable, node.children))
        case Alt() | Conditional():
            return any(map(nullable, node.items))
        case Repeat():
            return node.least == 0 or nullable(node.body)
        case Backref():
            return node.may_be_empty
    return True


def width(node: Node) -> int | None:
    """The number of characters that it takes besides its `holes`, if that is always the same."""
    match node:
        case Chars():
            return 1
        case Look() | Anchor() | Words():
            return 0
        case Alt() | Repeat() if holes(node):
            return None
        case Seq() | Group():
            widths = [width(child) for child in node.children]
            return None if None in widths else sum(filter(None, widths))
        case Alt():
            first, *others = {width(item) for item in node.items}
            return None if others else first
        case Repeat() if node.least == node.most:
            each = width(node.body)
            return None if each is None else each * node.least
    return None


def leading(node: Node) -> CharSet:
    """A set that holds the first character that it takes."""
    match node:
        case Chars() | Counted():
            return node.set
        case Look() | Anchor():
            return sets.NONE
        case Backref() | Words():
            return sets.ALL
        case Seq():
            found = []
            for item in node.items:
                found.append(leading(item))
                if not nullable(item):
                    break
            return sets.union(*found)
    return sets.union(*map(leading, node.children))


def with_groups_up_to(pattern: Pattern, last: int) -> Pattern:
    """The same matches, where no later group captures or is referred to."""

    def kept(node: Node) -> Node:
        if isinstance(node, Group) and node.number > last:
            return kept(node.body)
        if not node.children:
            return node
        new = copy(node)
        if isinstance(new, _Branch):
            new.items = tuple(map(kept, new.items))
        elif isinstance(new, _Wrapper):
            new.body = kept(new.body)
        return new

    if last == len(pattern.names):
        return pattern
    return Pattern(kept(pattern.root), pattern.names[:last], pattern.written)

"""Programs for the backtracking matcher, whose instructions 32_regexp_matcher.sql describes."""

from __future__ import annotations

from enum import IntEnum
from functools import lru_cache

from plx_py.diagnostics import TOO_COMPLEX, Diagnostic
from plx_py.frozen import frozen
from plx_py.regexp import sets
from plx_py.regexp.sets import CharSet
from plx_py.regexp.tree import (
    Alt,
    Anchor,
    Atomic,
    Backref,
    Chars,
    Conditional,
    Counted,
    Group,
    Look,
    Node,
    Pattern,
    Repeat,
    Seq,
    Words,
    has_group,
    holes,
    leading,
    nullable,
    width,
)

_LONGEST = 50_000
_UNLIMITED = 2**31 - 1


class _Op(IntEnum):
    BYTE = 1
    RUN = 2
    LAZY_RUN = 3
    SPLIT = 4
    JUMP = 5
    SAVE = 6
    MATCH = 7
    MARK = 8
    CUT = 9
    RESTORE = 10
    IF_AT = 11
    IF_UNSET = 12
    BACK = 13
    BACKREF = 14
    BOUNDARY = 15
    START = 16
    END = 17
    ORIGIN = 18
    FAIL = 19


_ANCHORS: dict[str, tuple[int, ...]] = {
    "A": (_Op.START,),
    "z": (_Op.END,),
    "G": (_Op.ORIGIN,),
    "K": (_Op.SAVE, 1),
    "b": (_Op.BOUNDARY, 1),
    "B": (_Op.BOUNDARY, 0),
}


@frozen
class Program:
    """`words`, `lengths` and `counts` give the subscripts, from 1, that holes fill at run time."""

    code: tuple[int, ...]
    words: tuple[tuple[int, Words], ...]
    lengths: tuple[tuple[int, Words], ...]
    counts: tuple[tuple[int, int], ...]


@lru_cache(maxsize=256)
def assemble(pattern: Pattern) -> Program:
    return _Assembler(pattern).program()


def _bitmap(chars: CharSet) -> list[int]:
    """The ASCII members, 16 to a number."""
    bits = sum(
        (1 << high) - (1 << low) for low, high in sets.spans(sets.intersect(chars, (0, 128)))
    )
    return [bits >> shift & 0xFFFF for shift in range(0, 128, 16)]


def _is_anchored(node: Node) -> bool:
    if isinstance(node, Seq | Group) and node.children:
        return _is_anchored(node.children[0])
    return isinstance(node, Anchor) and node.kind == "A"


class _Assembler:
    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self.code: list[int] = []
        self.registers = 2 * len(pattern.names) + 2
        self.set_uses: dict[CharSet, list[int]] = {}
        self.words: list[tuple[int, Words]] = []
        self.lengths: list[tuple[int, Words]] = []
        self.counts: list[tuple[int, int]] = []

    def program(self) -> Program:
        root = self.pattern.root
        self.emit(len(self.pattern.names), _is_anchored(root), 0)
        if not nullable(root):
            self.set_uses[leading(root)] = [3]
        self.write(root)
        self.emit(_Op.MATCH)
        for chars, uses in self.set_uses.items():
            self.land(*uses)
            others = sets.intersect(chars, (128, sets.LIMIT))
            self.emit(*_bitmap(chars), len(others), *others)
        return Program(
            tuple(map(int, self.code)), tuple(self.words), tuple(self.lengths), tuple(self.counts)
        )

    def emit(self, *numbers: int) -> int:
        """Gives the subscript of the last number."""
        self.code += numbers
        if len(self.code) > _LONGEST:
            raise Diagnostic(
                "regexp is too large",
                sqlstate=TOO_COMPLEX,
                hint="Repeat its groups fewer times, or check the length apart.",
            )
        return len(self.code)

    @property
    def here(self) -> int:
        return len(self.code) + 1

    def land(self, *subscripts: int) -> None:
        for subscript in subscripts:
            self.code[subscript - 1] = self.here

    def register(self) -> int:
        self.registers += 1
        return self.registers

    def split(self, lazy: bool = False) -> int:
        """Go on, or else to where the given subscript lands; `lazy` tries that first."""
        if lazy:
            return self.emit(_Op.SPLIT, self.here + 4, _Op.JUMP, 0)
        return self.emit(_Op.SPLIT, 0)

    def write(self, node: Node) -> None:
        match node:
            case Chars() if sets.size(node.set) == 1:
                for byte in chr(node.set[0]).encode():
                    self.emit(_Op.BYTE, byte)
            case Chars():
                self.run(node.set, 1, 1, lazy=False)
            case Seq():
                for item in node.items:
                    self.write(item)
            case Alt():
                self.alternatives(node.items, behind=False)
            case Group():
                self.emit(_Op.SAVE, 2 * node.number + 1)
                self.write(node.body)
                self.emit(_Op.SAVE, 2 * node.number + 2)
            case Repeat() if isinstance(node.body, Chars):
                self.run(node.body.set, node.least, node.most, node.lazy)
            case Repeat():
                self.repeat(node)
            case Counted():
                self.run(node.set, node.least, node.most, node.lazy)
            case Atomic():
                mark = self.register()
                self.emit(_Op.MARK, mark)
                self.write(node.body)
                self.emit(_Op.CUT, mark)
            case Look():
                self.look(node)
            case Anchor():
                self.emit(*_ANCHORS[node.kind])
            case Backref():
                self.emit(_Op.BACKREF, 2 * node.number + 1, node.fold)
            case Conditional():
                otherwise = self.emit(_Op.IF_UNSET, 2 * node.number + 2, 0)
                self.write(node.items[0])
                end = self.emit(_Op.JUMP, 0)
                self.land(otherwise)
                self.write(node.items[1])
                self.land(end)
            case Words():
                self.words.append((self.emit(_Op.JUMP, 0), node))

    def run(self, chars: CharSet, least: int, most: int | None, lazy: bool) -> None:
        at = self.emit(_Op.LAZY_RUN if lazy else _Op.RUN, 0)
        self.set_uses.setdefault(chars, []).append(at)
        for count in (least, _UNLIMITED if most is None else most):
            at = self.emit(count)
            if count < 0:
                self.counts.append((at, -1 - count))

    def alternatives(self, items: tuple[Node, ...], behind: bool) -> None:
        ends = []
        for left, item in enumerate(items, 1 - len(items)):
            following = self.split() if left else None
            if behind:
                self.emit(_Op.BACK, width(item) or 0)
                self.lengths += [(self.emit(_Op.BACK, 0), hole) for hole in holes(item)]
            self.write(item)
            if following:
                ends.append(self.emit(_Op.JUMP, 0))
                self.land(following)
        self.land(*ends)

    def repeat(self, node: Repeat) -> None:
        may_stall = node.most != 1 and nullable(node.body)
        if may_stall and (has_group(node.body) or node.least > 1 or node.most):
            raise Diagnostic(
                "a repeated group that can match nothing is not supported in this regexp",
                hint="Make the group take a character, as in (a+)* for (a*)*, or use (?:...)*.",
            )
        for _ in range(node.least):
            self.write(node.body)
        if node.most is not None:
            ends = []
            for _ in range(node.most - node.least):
                ends.append(self.split(node.lazy))
                self.write(node.body)
            self.land(*ends)
            return
        top = self.here
        ends = [self.split(node.lazy)]
        if may_stall:
            start = self.register()
            self.emit(_Op.SAVE, start)
            self.write(node.body)
            ends.append(self.emit(_Op.IF_AT, start, 0))
        else:
            self.write(node.body)
        self.emit(_Op.JUMP, top)
        self.land(*ends)

    def look(self, node: Look) -> None:
        mark, start = self.register(), self.register()
        self.emit(_Op.MARK, mark)
        absent = self.split() if node.negated else self.emit(_Op.SAVE, start)
        self.alternatives(
            node.body.items if isinstance(node.body, Alt) else (node.body,), node.behind
        )
        self.emit(_Op.CUT, mark)
        if node.negated:
            self.emit(_Op.FAIL)
            self.land(absent)
        else:
            self.emit(_Op.RESTORE, start)

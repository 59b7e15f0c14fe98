"""Translation to the server's syntax, for the patterns on which its engine gives Ruby's answer.

Classes are spelled out, so no locale matters. Where the two engines might choose differently, the
way that Ruby tries later gets a guard: a look-ahead that fails if the earlier way can succeed.
"""

from __future__ import annotations

from functools import lru_cache
from itertools import groupby
from typing import Literal

from plx_py.frozen import frozen
from plx_py.regexp import sets
from plx_py.regexp.choices import Choices, Rest, is_flat, remaining
from plx_py.regexp.sets import CharSet
from plx_py.regexp.tree import (
    EMPTY,
    Alt,
    Anchor,
    Chars,
    Group,
    Look,
    Node,
    Pattern,
    Repeat,
    Seq,
    Words,
    has_group,
    leading,
    nullable,
    walk,
)

_MOST_REPEATS = 255
_MOST_STATES = 3_000
"""The server copies a counted group, and takes seconds to compile or gives up on too many."""
_MOST_ALTERNATIVES = 300
"""Every pair of them is compared."""
_WIDE = 0x80000
_STORED_SETS = {"word": ":word:", "alpha": ":alpha:", "letter": "l", "lower": "ll", "upper": "lu"}
_CONTROLS = {9: r"\t", 10: r"\n", 11: r"\v", 12: r"\f", 13: r"\r"}


@frozen
class StoredSet:
    """The inside of a bracket for a large set, which the helper `re_<name>` holds."""

    name: str


Part = str | StoredSet | Words
Purpose = Literal["test", "first", "all"]
"""Whether there is a match; the first match; every match."""


class _Disagrees(Exception):
    pass


@lru_cache(maxsize=256)
def translate(
    pattern: Pattern, purpose: Purpose, groups: bool = False, lists: frozenset[int] = frozenset()
) -> tuple[Part, ...] | None:
    """The server's pattern, or None if it would not do. `lists` are the holes of several words."""
    try:
        root = pattern.root
        if _states(root) > _MOST_STATES:
            return None
        if groups:
            _check_groups(pattern)
        shortest = purpose != "test" and _has_one_lazy_run(root)
        if purpose != "test" and not shortest:
            root = _Guards(lists).guard(root, None, exact=True)
        printer = _Printer(purpose, groups, pattern.written, shortest)
        printer.write(root, top=True)
    except _Disagrees:
        return None
    parts: list[Part] = []
    for is_text, members in groupby(printer.parts, lambda part: isinstance(part, str)):
        run = list(members)
        parts += ["".join(map(str, run))] if is_text else run
    return tuple(parts)


def _has_one_lazy_run(root: Node) -> bool:
    """Whether that is its only choice. Both engines then take the shortest match."""
    runs = []
    for node in walk(root):
        if isinstance(node, Repeat) and isinstance(node.body, Chars):
            runs += [node] * (node.least != node.most)
        elif not isinstance(node, Seq | Group | Chars):
            return False
    return len(runs) == 1 and runs[0].lazy and not nullable(root)


def _check_groups(pattern: Pattern) -> None:
    """The server forgets a group at each repetition, and captures nothing in look-around."""
    nodes = list(walk(pattern.root))
    if sum(isinstance(node, Group) for node in nodes) != len(pattern.names):
        raise _Disagrees
    for node in nodes:
        if isinstance(node, Look) and has_group(node):
            raise _Disagrees
        if not isinstance(node, Repeat) or node.most == 1 or not has_group(node):
            continue
        if node.most == 0 or not _always_captures(node.body):
            raise _Disagrees


def _always_captures(node: Node) -> bool:
    if isinstance(node, Alt) or (isinstance(node, Repeat) and node.least == 0):
        return not has_group(node)
    return all(map(_always_captures, node.children))


def _states(node: Node) -> int:
    inside = sum(map(_states, node.children))
    return inside * max(node.most or node.least, 1) if isinstance(node, Repeat) else inside or 1


class _Guards:
    def __init__(self, lists: frozenset[int]) -> None:
        self.lists = lists
        self.choices = Choices()
        self.budget = _MOST_STATES

    def guard(self, node: Node, after: Rest | None, exact: bool) -> Node:
        """`after` is `exact` unless it stands for any number of further repetitions."""
        match node:
            case Seq():
                items = []
                for item in reversed(node.items):
                    items.append(self.guard(item, after, exact))
                    after = self.choices.rest(item, after)
                return Seq(*reversed(items))
            case Group():
                return Group(self.guard(node.body, after, exact), node.number)
            case Alt():
                return self.alternatives(node, after, exact)
            case Repeat():
                return self.repeat(node, after, exact)
            case Words() if node.hole in self.lists:
                raise _Disagrees
        return node

    def unless(self, first: Node, after: Rest | None, exact: bool) -> Node:
        body = Seq(first, *remaining(after))
        self.budget -= _states(body)
        if not exact or self.budget < 0:
            raise _Disagrees
        return Look(body, negated=True)

    def alternatives(self, node: Alt, after: Rest | None, exact: bool) -> Node:
        if len(node.items) > _MOST_ALTERNATIVES:
            raise _Disagrees
        rest = self.choices.rest
        firsts = [sets.ALL if nullable(item) else leading(item) for item in node.items]
        options = []
        for at, item in enumerate(node.items):
            rivals = [
                earlier
                for earlier, first in zip(node.items[:at], firsts, strict=False)
                if sets.intersect(first, firsts[at])
                and not self.choices.agree(rest(earlier, after), rest(item, after))
            ]
            option = self.guard(item, after, exact)
            options.append(
                Seq(self.unless(Alt(*rivals), after, exact), option) if rivals else option
            )
        return Alt(*options)

    def repeat(self, node: Repeat, after: Rest | None, exact: bool) -> Node:
        least, most = node.least, node.most
        if most == 0:
            return EMPTY
        if most != 1 and nullable(node.body):
            raise _Disagrees
        if most == 1:
            again, steady = after, exact
        else:
            again = self.choices.rest(Repeat(node.body, 0, None), after)
            steady = exact and most is None and least <= 1
        body = self.guard(node.body, again, steady)
        more = self.choices.rest(node.body, again)
        if least == most or self.choices.agree(*((after, more) if node.lazy else (more, after))):
            if most == 1 and least == 0 and nullable(body):
                return Alt(body, EMPTY)
            return Repeat(body, least, most)
        if node.lazy:
            if has_group(body) and least:
                raise _Disagrees
            step = Seq(self.unless(EMPTY, after, exact), body)
            if most == 1:
                return Alt(step, EMPTY)
            optional = Repeat(step, 0, None if most is None else most - least)
            return Seq(Repeat(body, least, least), optional) if least else optional
        if exact and is_flat(node) and all(map(is_flat, remaining(after))):
            return node
        if most == 1:
            return Alt(body, self.unless(node.body, after, exact))
        # This guard reads the rest of the run at each character: too slow for runs of anything.
        if most is not None or sets.size(leading(node.body)) > _WIDE:
            raise _Disagrees
        return Seq(Repeat(body, least, most), self.unless(node.body, again, exact))


def _char(code: int, special: str, written: frozenset[int]) -> str:
    if 32 <= code < 127 or code in written:
        return "\\" * (chr(code) in special) + chr(code)
    return _CONTROLS.get(code) or (f"\\u{code:04X}" if code < 0x10000 else f"\\U{code:08X}")


def _ranges(chars: CharSet, written: frozenset[int]) -> str:
    return "".join(
        "-"[: high - low > 2].join(
            _char(code, "\\[]^-", written) for code in sorted({low, high - 1})
        )
        for low, high in sets.spans(chars)
    )


@lru_cache(maxsize=256)
def _class(chars: CharSet, written: frozenset[int]) -> tuple[Part, ...]:
    if chars == sets.ALL:
        return (".",)
    if not chars:
        return ("(?:(?!.).)",)
    if sets.size(chars) == 1:
        return (_char(chars[0], "\\^$.|?*+()[]{}", written),)
    opening = "["
    if chars[-1] == sets.LIMIT:
        opening, chars = "[^", sets.invert(chars)
    if len(chars) > 500:
        for name, key in _STORED_SETS.items():
            stored = sets.named(key) or sets.NONE
            if not sets.without(stored, chars):
                return (
                    opening,
                    StoredSet(name),
                    _ranges(sets.without(chars, stored), written),
                    "]",
                )
    return (opening, _ranges(chars, written), "]")


class _Printer:
    def __init__(
        self, purpose: Purpose, groups: bool, written: frozenset[int], shortest: bool
    ) -> None:
        self.written = written
        self.shortest = shortest
        self.purpose = purpose
        self.groups = groups
        self.parts: list[Part] = []

    def write(self, node: Node, top: bool = False) -> None:
        """`top` says that alternatives need no parentheses here."""
        match node:
            case Chars():
                self.parts += _class(node.set, self.written)
            case Seq():
                for item in node.items:
                    self.write(item, top and len(node.items) == 1)
            case Alt() if top:
                for at, item in enumerate(node.items):
                    self.parts.append("|" * bool(at))
                    self.write(item, top)
            case Alt():
                self.enclose("(?:", node)
            case Group() if self.groups:
                self.enclose("(", node.body)
            case Group():
                self.write(node.body, top)
            case Repeat():
                self.repeat(node)
            case Look():
                self.look(node)
            case Anchor() if node.kind in "AzbB":
                self.anchor(node)
            case Words():
                self.parts.append(node)
            case _:
                raise _Disagrees

    def enclose(self, opening: str, node: Node) -> None:
        self.parts.append(opening)
        self.write(node, top=True)
        self.parts.append(")")

    def repeat(self, node: Repeat) -> None:
        least, most, body = node.least, node.most, node.body
        if max(least, most or 0) > _MOST_REPEATS:
            raise _Disagrees
        # Ruby leaves a loop at its first empty repetition, even one that the count requires.
        if least > 1 and nullable(body) and any(isinstance(n, Anchor | Look) for n in walk(body)):
            raise _Disagrees
        if (
            least == most == 1
            or isinstance(body, Chars)
            or (isinstance(body, Group) and self.groups)
        ):
            self.write(body)
        else:
            self.enclose("(?:", body)
        short = {(1, 1): "", (0, 1): "?", (0, None): "*", (1, None): "+"}
        counts = str(least) if least == most else f"{least},{most or ''}"
        self.parts.append(short.get((least, most), f"{{{counts}}}"))
        self.parts.append("?" * (self.shortest and least != most))

    def look(self, node: Look) -> None:
        body = node.body
        if isinstance(body, Alt) and not node.negated and not leading(body):
            self.write(body)
            return
        # For a longer look-behind, the server reads the text from its start at every match.
        if node.behind and self.purpose == "all" and not isinstance(body, Chars):
            raise _Disagrees
        groups, self.groups = self.groups, False
        self.enclose(f"(?{'<' * node.behind}{'!' if node.negated else '='}", body)
        self.groups = groups

    def anchor(self, node: Anchor) -> None:
        if node.kind in "Az":
            self.parts.append("^" if node.kind == "A" else "$")
            return
        word = ("[", StoredSet("word"), "]")
        after_word, after_other = ("!", "=") if node.kind == "b" else ("=", "!")
        self.parts += ("(?:(?<=", *word, f")(?{after_word}", *word, ")")
        self.parts += ("|(?<!", *word, f")(?{after_other}", *word, "))")

"""Which of a pattern's choices the server is sure to make as Ruby does.

Ruby takes the first path through a pattern that succeeds; the server takes the longest match. They
agree at a choice if, wherever both ways succeed, the preferred one ends later.
"""

from __future__ import annotations

from collections.abc import Iterator

from plx_py.regexp import sets
from plx_py.regexp.sets import CharSet
from plx_py.regexp.tree import ANY, Alt, Anchor, Chars, Group, Look, Node, Repeat, Seq, Words

_STEPS = 4_000
"""For a whole pattern. Past it, no more choices are proved."""
_END_OF_TEXT: CharSet = (sets.LIMIT, sets.LIMIT + 1)
_ANYTHING: CharSet = (0, sets.LIMIT + 1)
_ANY_TEXT = Repeat(ANY, 0, None)


class Rest:
    """What is left to match: `node`, of which `done` repetitions are over, and then `after`."""

    __slots__ = ("after", "done", "node")

    def __init__(self, node: Node, after: Rest | None, done: int) -> None:
        self.node = node
        self.after = after
        self.done = done


_Move = tuple[CharSet, Rest | None, bool]
"""The next characters that allow it, what is then left, and whether it is the match's end."""


def remaining(rest: Rest | None) -> Iterator[Node]:
    while rest is not None:
        node = rest.node
        if isinstance(node, Repeat) and rest.done:
            most = None if node.most is None else node.most - rest.done
            node = Repeat(node.body, max(node.least - rest.done, 0), most, node.lazy)
        yield node
        rest = rest.after


def is_flat(node: Node) -> bool:
    """Whether its only choices are greedy runs of characters.

    Of two ways to match such a sequence, taking the later end for each part is a third. So Ruby's
    way ends every part as late as any can, which is the server's rule too.
    """
    match node:
        case Repeat() if node.least != node.most:
            return isinstance(node.body, Chars) and not node.lazy
        case Repeat():
            return isinstance(node.body, Chars)
        case Seq() | Group():
            return all(map(is_flat, node.children))
    return isinstance(node, Chars | Anchor | Look)


class Choices:
    def __init__(self) -> None:
        self._rests: dict[tuple[Node, Rest | None, int], Rest] = {}
        self._moves: dict[Rest | None, list[_Move]] = {}
        self._steps = 0

    def rest(self, node: Node, after: Rest | None, done: int = 0) -> Rest:
        key = (node, after, done)
        if key not in self._rests:
            self._rests[key] = Rest(node, after, done)
        return self._rests[key]

    def again(self, node: Repeat, after: Rest | None, done: int) -> Rest | None:
        """What is left after `done` repetitions."""
        if done == node.most:
            return after
        return self.rest(node, after, min(done, node.least) if node.most is None else done)

    def agree(self, preferred: Rest | None, other: Rest | None) -> bool:
        """Whether no text lets `other` match as far as `preferred` does."""
        seen = {(preferred, other)}
        pending = [(preferred, other)]
        while pending:
            first, second = pending.pop()
            for chars, first_left, first_ends in self.moves(first):
                for others, second_left, second_ends in self.moves(second):
                    self._steps += 1
                    if self._steps > _STEPS:
                        return False
                    if not sets.intersect(chars, others):
                        continue
                    if first_ends:
                        return False
                    if not second_ends and (first_left, second_left) not in seen:
                        seen.add((first_left, second_left))
                        pending.append((first_left, second_left))
        return True

    def moves(self, start: Rest | None) -> list[_Move]:
        """Assertions that do not just limit the next character are taken to hold."""
        if start not in self._moves:
            moves = self._moves[start] = []
            seen = set()
            pending = [(start, _ANYTHING)]
            while pending:
                rest, allowed = state = pending.pop()
                if state in seen:
                    continue
                seen.add(state)
                if rest is None:
                    moves.append((allowed, None, True))
                elif isinstance(rest.node, Chars):
                    moves.append((sets.intersect(rest.node.set, allowed), rest.after, False))
                else:
                    allowed = _narrowed(allowed, rest.node)
                    pending += [(following, allowed) for following in self._expand(rest)]
        return self._moves[start]

    def _expand(self, rest: Rest) -> list[Rest | None]:
        node, after = rest.node, rest.after
        match node:
            case Seq() | Group():
                for child in reversed(node.children):
                    after = self.rest(child, after)
            case Alt():
                return [self.rest(item, after) for item in node.items]
            case Words():
                return [self.rest(_ANY_TEXT, after)]
            case Repeat() if node.most != 0:
                more = self.rest(node.body, self.again(node, after, rest.done + 1))
                return [more] if rest.done < node.least else [more, after]
        return [after]


def _narrowed(allowed: CharSet, node: Node) -> CharSet:
    if isinstance(node, Anchor) and node.kind == "z":
        return sets.intersect(allowed, _END_OF_TEXT)
    if isinstance(node, Look) and not node.behind and isinstance(node.body, Chars):
        chars = node.body.set
        return sets.intersect(allowed, sets.invert(chars) + _END_OF_TEXT if node.negated else chars)
    return allowed

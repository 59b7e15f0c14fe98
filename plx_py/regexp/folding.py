"""Spelling out the `i` flag."""

from __future__ import annotations

from plx_py.regexp import sets
from plx_py.regexp.sets import CharSet
from plx_py.regexp.tree import Alt, Chars, Node, Seq

_LONGEST_CLUSTER = 6
"""Overlapping ligatures, as in "ssssss", have exponentially many spellings."""


def _letter(char: str) -> Node:
    return Chars(sets.any_case((ord(char), ord(char) + 1)))


def _ligatures_at(text: str, at: int) -> list[str]:
    return sorted({text[at : at + 2], text[at : at + 3]} & sets.ligatures().keys())


def _spellings(text: str) -> Node:
    if not text:
        return Seq()
    options = [Seq(_letter(text[0]), _spellings(text[1:]))] + [
        Seq(Chars(sets.ligatures()[folded]), _spellings(text[len(folded) :]))
        for folded in _ligatures_at(text, 0)
    ]
    return Alt(*options) if options[1:] else options[0]


def fold_text(text: str, *, ligatures: bool) -> list[Node]:
    """Nodes that match the text in any case."""
    if not ligatures:
        return [_letter(char) for char in text]
    text = text.casefold()
    nodes = []
    start = 0
    while start < len(text):
        at, end = start, start + 1
        while at < min(end, start + _LONGEST_CLUSTER):
            end = max([end, *(at + len(folded) for folded in _ligatures_at(text, at))])
            at += 1
        nodes.append(_spellings(text[start:end]) if end > start + 1 else _letter(text[start]))
        start = end
    return nodes


def fold_class(chars: CharSet, foldable: CharSet) -> CharSet:
    """A bracketed class with its other cases. `foldable` is the class without its shorthands."""
    # Only a class of one character gains a case from Latin-1: Ruby's /[éa]/i misses the capital.
    gained = sets.any_case(sets.intersect(chars, foldable))
    if sets.size(chars) > 1:
        gained = sets.without(gained, (128, 0xDF, 0xE0, 256))
    within_ascii = sets.intersect(sets.any_case(sets.intersect(chars, (0, 128))), (0, 128))
    return sets.union(chars, gained, within_ascii)


def with_ligatures(chars: CharSet, *, repeated: bool) -> Node:
    """A class under the `i` flag, where one that holds the sharp s also matches "ss"."""
    spelled = [
        Seq(*fold_text(folded, ligatures=False))
        for folded, members in sets.ligatures().items()
        if folded.isascii()
        and sets.intersect(chars, members)
        and not (repeated and all(sets.has(chars, ord(char)) for char in folded))
    ]
    return Alt(Chars(chars), *spelled) if spelled else Chars(chars)

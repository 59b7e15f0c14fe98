"""Parse a statement with a stand-in for each hole, and find the holes in the tree."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.queries import Hole
from plx_py.queries.tokens import Token, misplaced
from plx_py.queries.tree import Node, SqlSyntaxError, parse

MARK = "plruby hole "
"""Starts the name that stands in for a hole; the token's index follows."""
_NAME = "name"
_GUISES = {
    "bare": (_NAME, "''", "0"),
    "bind": ("$1", "''", "0"),
    "string": ("''",),
    "name": (_NAME,),
    "raw": (_NAME, "", "="),
}
_ATTEMPTS = 200


class Probe:
    """`nodes` is empty where `raw` text hides the grammar."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self._guises = [0] * len(tokens)
        self._starts: list[int] = []
        self._indexes: dict[int, int] = {}
        self.nodes = self._parse()
        self._at: dict[int, list[Node]] = {}
        for node in self.nodes:
            self._at.setdefault(self.index_of(node), []).append(node)

    def index_of(self, node: Node) -> int:
        """The token at which a node stands, or -1."""
        return self._indexes.get(node.location, -1)

    def node_at(self, index: int, *kinds: str) -> Node | None:
        return next((node for node in self._at.get(index, ()) if node.kind in kinds), None)

    def bare_name(self, index: int, key: str) -> str:
        """The name in this field of a node at the token, or "" if it has none or a schema."""
        names = (node.names(key) for node in self._at.get(index, ()))
        return next((parts[0] for parts in names if len(parts) == 1), "")

    def needs_constant(self, index: int) -> bool:
        """Whether the grammar took a hole only as a string or a number."""
        return self._guises[index] > 0

    def word(self, index: int) -> str:
        return self.tokens[index].word if 0 <= index < len(self.tokens) else ""

    def _parse(self) -> list[Node]:
        has_raw = any(token.kind == "raw" for token in self.tokens)
        for _ in range(_ATTEMPTS):
            text = self._render()
            if not text.strip():
                break
            try:
                return parse(text, self.tokens[0].position)
            except SqlSyntaxError as error:
                offset = len(text) if error.offset is None else error.offset
                index = bisect_right(self._starts, offset) - 1
                if self._next_guise(index):
                    continue
                if has_raw:
                    break
                raise self._refusal(error, index) from None
        if not has_raw:
            raise Diagnostic(
                "too many interpolations stand where SQL takes only a constant",
                self.tokens[0].position,
                hint="Split the statement.",
            )
        self._guises = [0] * len(self.tokens)
        return []

    def _render(self) -> str:
        texts = []
        self._starts.clear()
        self._indexes.clear()
        characters = size = 0
        for index, token in enumerate(self.tokens):
            text = token.text
            if token.kind != "word":
                text = _GUISES[token.kind][self._guises[index]]
                text = f'"{MARK}{index}"' if text == _NAME else text
            self._starts.append(characters)
            self._indexes[size] = index
            texts.append(text)
            characters += len(text) + 1
            size += len(text.encode()) + 1
        return " ".join(texts)

    def _next_guise(self, index: int) -> bool:
        """Try another stand-in for the hole that the parser stopped at, or raw text before it."""
        raws = [i for i in range(index, -1, -1) if self.tokens[i].kind == "raw"]
        for suspect in raws[:1] if index - 1 in raws else [index, *raws[:1]]:
            if self._guises[suspect] + 1 < len(_GUISES.get(self.tokens[suspect].kind, ())):
                self._guises[suspect] += 1
                return True
        return False

    def _refusal(self, error: SqlSyntaxError, index: int) -> Diagnostic:
        for suspect in self.tokens[max(index - 1, 0) : index + 1][::-1]:
            hole = suspect.pieces[0] if suspect.kind == "bare" else None
            blamed = suspect is self.tokens[index] and error.offset is not None
            if isinstance(hole, Hole) and (blamed or hole.is_string):
                return misplaced(suspect.position)
        token = self.tokens[index]
        message = error.message if token.kind == "word" or error.offset is None else "syntax error"
        hint = None
        if "?" in (self.word(index), self.word(index - 1)) or self.word(index) == ":":
            hint = "Binds are written $1, $2 and so on; or interpolate the value with #{...}."
        return Diagnostic(f"{message} in SQL", token.position, sqlstate=SYNTAX_ERROR, hint=hint)

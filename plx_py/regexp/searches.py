"""SQL expressions that search a text, each by the fastest engine that gives Ruby's answer.

The subject and the holes may be evaluated several times. "Pieces" are as 33_regexp_pieces.sql has
them: for each match, the text before it, the match and its groups; then the rest.
"""

from __future__ import annotations

from dataclasses import replace
from functools import reduce
from typing import Literal

from plx_py import ir
from plx_py.frozen import frozen
from plx_py.ir import build
from plx_py.regexp.program import assemble
from plx_py.regexp.server import Part, Purpose, StoredSet, translate
from plx_py.regexp.tree import Anchor, Pattern, Seq, Words, nullable, walk, with_groups_up_to

TEXTS = f"{ir.TEXT}[]"
INTEGERS = f"{ir.INTEGER}[]"
Mode = Literal["first", "all", "last"]
_START = ir.Lit(0, ir.INTEGER)


def _text(value: str) -> ir.Lit:
    return ir.Lit(value, ir.TEXT)


def _constant(value: int) -> ir.Lit:
    return ir.Lit(value, ir.BOOLEAN if isinstance(value, bool) else ir.INTEGER)


def _bytewise(subject: ir.Expr) -> ir.Expr:
    """The server refuses to search under a nondeterministic collation."""
    return ir.Unary('COLLATE "C"', subject)


def _joined(left: ir.Expr, right: ir.Expr) -> ir.Expr:
    if isinstance(left, ir.Lit) and isinstance(right, ir.Lit):
        return _text(f"{left.value}{right.value}")
    return ir.Op("||", left, right)


@frozen
class Search:
    """A pattern, and the source text that fills each hole. A `plain` hole is escaped text."""

    pattern: Pattern
    holes: tuple[ir.Expr, ...] = ()
    plain: frozenset[int] = frozenset()

    def anchored(self) -> Search:
        """The same search, at the start of the text only."""
        root = Seq(Anchor("A"), self.pattern.root)
        return replace(self, pattern=replace(self.pattern, root=root))

    def _words(self, node: Words) -> ir.Expr:
        options = (_constant(node.alone), _constant("x" in node.flags))
        return build.typed(build.helper("re_words", self.holes[node.hole], *options))

    def _translated(self, node: Words) -> ir.Expr:
        options = (_constant(node.alone), _text(node.flags))
        return build.typed(build.helper("re_source", self.holes[node.hole], *options))

    def checks(self) -> list[ir.Expr]:
        """Expressions that raise if what fills a hole is no valid pattern."""
        words = (node for node in walk(self.pattern.root) if isinstance(node, Words))
        return [self._translated(node) for node in words if node.hole not in self.plain]

    def _part(self, purpose: Purpose, part: Part) -> ir.Expr:
        if isinstance(part, str):
            return _text(part)
        if isinstance(part, StoredSet):
            return build.typed(
                build.helper("re_class", build.typed(build.helper(f"re_{part.name}")))
            )
        if purpose == "test" and part.hole not in self.plain:
            return self._translated(part)
        return build.typed(
            build.helper("re_quote", self._words(part), _constant("i" in part.flags))
        )

    def _server(
        self, purpose: Purpose, groups: bool = False, whole: bool = False
    ) -> ir.Expr | None:
        """`whole` makes the match itself the first group."""
        nodes = walk(self.pattern.root) if self.holes else ()
        lists = frozenset(node.hole for node in nodes if isinstance(node, Words) and node.alone)
        parts = translate(self.pattern, purpose, groups, lists - self.plain)
        if parts is None:
            return None
        parts = ("(", *parts, ")") if whole else parts or ("",)
        return reduce(_joined, (self._part(purpose, part) for part in parts))

    def _program(self) -> ir.Expr:
        program = assemble(self.pattern)
        code: ir.Expr = ir.Lit(f"{{{','.join(map(str, program.code))}}}", INTEGERS)
        for at, hole in program.counts:
            code = build.typed(build.helper("re_count", code, _constant(at), self.holes[hole]))
        for at, node in program.lengths:
            word = ir.Index(self._words(Words(node.hole, node.flags)), _constant(1))
            length = build.builtin("length", word, type=ir.INTEGER)
            code = build.typed(
                build.helper("re_count", code, _constant(at), ir.Cast(length, ir.TEXT))
            )
        for at, node in program.words:
            words = self._words(node)
            code = build.typed(
                build.helper("re_link", code, _constant(at), words, _constant("i" in node.flags))
            )
        return code

    def test(self, subject: ir.Expr, start: ir.Expr | None = None) -> ir.Expr:
        """Whether it matches. NULL for a NULL subject."""
        if start is None and (pattern := self._server("test")):
            return ir.Op("~", _bytewise(subject), pattern, type=ir.BOOLEAN)
        pieces = self.pieces(subject, "first", groups=False, start=start)
        size = build.builtin("cardinality", pieces, type=ir.INTEGER)
        return ir.Op(">", size, _constant(1))

    def pieces(
        self, subject: ir.Expr, mode: Mode, *, groups: bool, start: ir.Expr | None = None
    ) -> ir.Expr:
        groups = groups and bool(self.pattern.names)
        if start is None and mode != "last" and (pattern := self._server(mode, groups)):
            flags = _text("g" if mode == "all" else "")
            return build.typed(
                build.helper(
                    f"re_{'group_pieces' if groups else 'pieces'}", subject, pattern, flags
                )
            )
        search = (subject, self._program(), start or _START, _text(mode), _constant(groups))
        pieces = build.typed(build.helper("re_run_pieces", *search))
        if self.holes or not (pattern := self._server("test")):
            return pieces
        # The server rules a text out far sooner, and never in exponential time.
        absent = ir.Op("!~", _bytewise(subject), pattern, type=ir.BOOLEAN)
        return ir.Case(((absent, ir.ArrayOf((subject,), TEXTS)),), pieces)

    def starts(self, subject: ir.Expr, mode: Mode, start: ir.Expr | None = None) -> ir.Expr:
        """The index of each match and of each of its groups."""
        search = (subject, self._program(), start or _START, _text(mode))
        return build.typed(build.helper("re_run_starts", *search))

    def captures(self, subject: ir.Expr, *, groups: bool = True) -> ir.Expr:
        """The first match and its groups, or NULL."""
        groups = groups and bool(self.pattern.names)
        if pattern := self._server("first", groups, whole=groups):
            return build.builtin("regexp_match", _bytewise(subject), pattern, type=TEXTS)
        count = _constant(len(self.pattern.names) * groups)
        return build.typed(
            build.helper("re_last", self.pieces(subject, "first", groups=groups), count)
        )

    def index(self, subject: ir.Expr) -> ir.Expr | None:
        """Where the first match starts, if the server can tell: it need not agree on the end."""
        pattern = self._server("test")
        return pattern and build.typed(build.helper("re_index", subject, pattern))

    def replace(
        self, subject: ir.Expr, replacement: ir.Expr, mode: Purpose, *, last_group: int = 0
    ) -> ir.Expr | None:
        """By the server, if it can be; the replacement is in the server's syntax."""
        fewer = with_groups_up_to(self.pattern, last_group) if last_group else self.pattern
        pattern = replace(self, pattern=fewer)._server(mode, last_group > 0)
        flags = (_text("g"),) if mode == "all" else ()
        return pattern and build.builtin(
            "regexp_replace", _bytewise(subject), pattern, replacement, *flags, type=ir.TEXT
        )

    def split(self, subject: ir.Expr, limit: ir.Expr | None) -> ir.Expr:
        groups = len(self.pattern.names)
        plain = limit is None and not groups and not nullable(self.pattern.root)
        if plain and (pattern := self._server("all")):
            return build.typed(
                build.helper(
                    "re_trim",
                    build.builtin("regexp_split_to_array", _bytewise(subject), pattern, type=TEXTS),
                )
            )
        pieces = self.pieces(subject, "all", groups=True)
        return build.typed(build.helper("re_split", pieces, _constant(groups), limit or _START))

"""Ruby's pattern syntax."""

from __future__ import annotations

from functools import lru_cache

from plx_py.diagnostics import TOO_COMPLEX, Diagnostic
from plx_py.regexp import sets
from plx_py.regexp.folding import fold_class, fold_text, with_ligatures
from plx_py.regexp.scanner import Scanner
from plx_py.regexp.tree import (
    ANY,
    EMPTY,
    HOLE,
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
    walk,
    width,
)

_FEW_TIMES = r"\{([2-6])\}(?![?*+{])"
_MOST_REPEATS = 100_000
_MOST_CALLED = 20_000
"""Nodes that `\\g` may repeat: calls of calls grow exponentially."""
_QUANTIFIERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_INTERVAL = rf"\{{(?!,?\}})([\d{HOLE}]*)(,?)([\d{HOLE}]*)\}}"
_NAME = r"<([^>]*)>|'([^']*)'"

_NEWLINE = Chars(sets.NEWLINE)
_RETURN = Chars((13, 14))
_IN_LINE = Chars(sets.invert(sets.NEWLINE))
# No line starts after a final newline.
_LINE_START = Look(Alt(Anchor("A"), Seq(Look(_NEWLINE, behind=True), Look(ANY))))
_LINE_END = Look(_IN_LINE, negated=True)
_ESCAPES: dict[str, Node] = {
    "A": Anchor("A"),
    "z": Anchor("z"),
    "b": Anchor("b"),
    "B": Anchor("B"),
    "G": Anchor("G"),
    "K": Anchor("K"),
    "Z": Look(Seq(Repeat(_NEWLINE, 0, 1), Anchor("z"))),
    "R": Alt(
        Seq(_RETURN, _NEWLINE),
        Seq(_RETURN, Look(_NEWLINE, negated=True)),
        Chars(sets.of((10, 11, 12, 0x85, 0x2028, 0x2029))),
    ),
}


@lru_cache(maxsize=256)
def parse(source: str, flags: str = "") -> Pattern:
    """Raises a Diagnostic whose position counts from the start of `source`."""
    parser = _Parser(source, flags, named=False)
    pattern = parser.pattern()
    # One named group stops the plain ones from capturing.
    return _Parser(source, flags, named=True).pattern() if any(pattern.names) else pattern


def _one_of(options: list[Node]) -> Node:
    if len(options) == 1:
        return options[0]
    chars = [option.set for option in options if isinstance(option, Chars)]
    return Chars(sets.union(*chars)) if len(chars) == len(options) else Alt(*options)


def _joined(items: list[Node]) -> Node:
    return items[0] if len(items) == 1 else Seq(*items)


class _Parser(Scanner):
    def __init__(self, source: str, flags: str, named: bool) -> None:
        super().__init__(source)
        self.flags = frozenset(flags)
        self.named = named
        self.names: list[str] = []
        self.closed: dict[int, Group] = {}
        self.behind = False
        self.called = 0

    def pattern(self) -> Pattern:
        root = _one_of(self.alternatives())
        if self.take(")"):
            raise self.invalid("unmatched close parenthesis")
        written = frozenset(ord(char) for char in self.source if not char.isascii())
        return Pattern(root, tuple(self.names), written)

    def alternatives(self) -> list[Node]:
        self.descend()
        options = [self.sequence()]
        while self.take("|"):
            options.append(self.sequence())
        self.depth -= 1
        return options

    def sequence(self) -> Node:
        items: list[Node] = []
        text = ""
        while self.skip_comments() not in ("", "|", ")"):
            atom = self.atom()
            if isinstance(atom, str):
                text += atom
                if not self.at_quantifier():
                    continue
                if "i" in self.flags and text[-1] in "sSfF" and (count := self.scan(_FEW_TIMES)):
                    # Ruby writes such a count out before it looks for ligatures.
                    items += [*self.literal(text[:-1]), *self.literal(text[-1] * int(count[1]))]
                    text = ""
                    continue
                text, atom = text[:-1], _joined(self.literal(text[-1]))
            items += [*self.literal(text), self.quantified(atom)]
            text = ""
        items += self.literal(text)
        if len(items) == 1 and isinstance(words := items[0], Words):
            return Seq(Words(words.hole, words.flags, alone=True))
        return _joined(items)

    def literal(self, text: str) -> list[Node]:
        if "i" in self.flags:
            return fold_text(text, ligatures=not self.behind)
        return [Chars((ord(char), ord(char) + 1)) for char in text]

    def skip_comments(self) -> str:
        """Gives the next character."""
        while True:
            start = self.at
            if self.take("(?#"):
                if not self.scan(r"(?:[^\\)]|\\.)*\)"):
                    raise self.invalid("end pattern in group")
            elif not ("x" in self.flags and self.scan(r"[ \t\n\r\f]+|#[^\n]*")):
                return self.peek()
            if HOLE in self.source[start : self.at]:
                raise self.unsupported("an interpolation in a comment", "Remove it.")

    def at_quantifier(self) -> bool:
        char, start = self.skip_comments(), self.at
        found = char in _QUANTIFIERS or (char == "{" and self.scan(_INTERVAL) is not None)
        self.at = start
        return found

    def quantified(self, node: Node) -> Node:
        depth = self.depth
        while self.at_quantifier():
            self.descend()
            if isinstance(node, Words):
                raise self.unsupported(
                    "a quantifier right after an interpolation", "Group it: (?:#{...})+."
                )
            if self.peek() == "{":
                node = self.interval(node)
                continue
            least, most = _QUANTIFIERS[self.next("")]
            if self.take("?"):
                node = Repeat(node, least, most, lazy=True)
            elif not self.take("+"):
                node = Repeat(node, least, most)
            elif isinstance(node, Chars) and most is None:
                node = Seq(Repeat(node, least, most), Look(node, negated=True))
            else:
                node = Atomic(Repeat(node, least, most))
        self.depth = depth
        return node

    def interval(self, node: Node) -> Node:
        found = self.scan(_INTERVAL)
        assert found
        least = self.count(found[1], found.start(1)) or 0
        most = self.count(found[3], found.start(3)) if found[2] else least
        lazy = bool(found[2]) and self.take("?")
        if HOLE in found[0]:
            if not isinstance(node, Chars):
                raise self.unsupported(
                    "a run-time count on a group", "Only a character or a class can have one."
                )
            return Counted(node.set, least, most, lazy)
        if most is not None and most < least:
            raise self.unsupported("a repeat range that runs backwards", "Swap its two counts.")
        return Repeat(node, least, most, lazy)

    def count(self, digits: str, at: int) -> int | None:
        if digits == HOLE:
            return -1 - self.source.count(HOLE, 0, at)
        if HOLE in digits:
            raise self.unsupported("a count that is partly interpolated", "Interpolate all of it.")
        if len(digits) > 9 or int(digits or 0) > _MOST_REPEATS:
            raise self.invalid("too big number for repeat range")
        return int(digits) if digits else None

    def atom(self) -> Node | str:
        if self.peek() in "?*+{" and self.at_quantifier():
            self.at += 1
            raise self.invalid("target of repeat operator is not specified")
        match char := self.next(""):
            case "(":
                return self.group()
            case "[":
                return self.character_class(*self.bracket("i" in self.flags))
            case "\\":
                return self.escape()
            case ".":
                return ANY if "m" in self.flags else _IN_LINE
            case "^":
                return _LINE_START
            case "$":
                return _LINE_END
        if char == HOLE:
            hole = self.source.count(HOLE, 0, self.at) - 1
            return Words(hole, "".join(sorted(self.flags)))
        return char

    def character_class(self, chars: sets.CharSet, negated: bool) -> Node:
        if negated or self.behind or "i" not in self.flags:
            return Chars(chars)
        return with_ligatures(chars, repeated=self.peek() in ("*", "+"))

    def escape(self) -> Node | str:
        if (chars := self.shorthand()) is not None:
            return Chars(chars)
        if named := self.unicode_property():
            chars, negated = named
            if "i" in self.flags and chars != (0, 128):
                chars = fold_class(chars, chars)
            return self.character_class(sets.invert(chars) if negated else chars, negated)
        if self.peek() in _ESCAPES:
            return _ESCAPES[self.next("")]
        if self.take("X"):
            raise self.unsupported("\\X", "Use \\P{M}\\p{M}* for a letter with its accents.")
        if found := self.scan(rf"([kg])(?:{_NAME})"):
            number = self.reference(found[2] or found[3] or "")
            fold = "i" in self.flags
            return self.call(number) if found[1] == "g" else Backref(self.closed[number], fold)
        start = self.at
        if found := self.scan(r"[1-9]\d{0,3}"):
            if int(found[0]) <= max(9, len(self.names)):
                return Backref(self.closed[self.reference(found[0])], "i" in self.flags)
            self.at = start
        return self.escaped()

    def call(self, number: int) -> Node:
        self.called += sum(1 for _ in walk(self.closed[number]))
        if self.called > _MOST_CALLED:
            raise Diagnostic("regexp is too large", self.place, sqlstate=TOO_COMPLEX)
        return self.closed[number]

    def reference(self, name: str) -> int:
        """The number of the group that a back-reference, a call or a condition names."""
        if name.isascii() and name.removeprefix("-").isdigit() and len(name) < 6:
            if self.named:
                raise self.invalid("numbered backref/call is not allowed (use name)")
            numbers = [int(name) + (len(self.names) + 1) * name.startswith("-")]
        else:
            plain = name and not {"+", "-"} & set(name[1:])  # A sign starts a level of recursion.
            numbers = [at for at, known in enumerate(self.names, 1) if plain and known == name]
        if len(numbers) != 1 or numbers[0] not in self.closed:
            raise self.unsupported(
                f'this reference to group "{name}"',
                "Refer to one group that ends before the reference. A pattern cannot be recursive.",
            )
        return numbers[0]

    def enclosed(self) -> list[Node]:
        options = self.alternatives()
        if not self.take(")"):
            raise self.invalid("end pattern with unmatched parenthesis")
        return options

    def group(self) -> Node:
        if not self.take("?"):
            return self.capture("")
        if self.take(">"):
            return Atomic(_one_of(self.enclosed()))
        if found := self.scan(r"(<?)([=!])"):
            if found[1]:
                return self.look_behind(negated=found[2] == "!")
            return Look(_one_of(self.enclosed()), negated=found[2] == "!")
        if found := self.scan(_NAME):
            name = found[1] or found[2]
            if not name or name[0] in "-0123456789" or HOLE in name or ")" in name:
                raise self.invalid(f"invalid group name <{(name or '').replace(HOLE, '')}>")
            return self.capture(name)
        if found := self.scan(rf"\((?:{_NAME}|(\d+))\)"):
            number = self.reference(found[1] or found[2] or found[3] or "")
            then, *others = self.enclosed()
            if others[1:]:
                raise self.invalid("invalid condition pattern")
            return Conditional(number, then, others[0] if others else EMPTY)
        if self.take("~"):
            raise self.unsupported("the absence operator (?~...)", "Use (?:(?!...).)* instead.")
        return self.options()

    def capture(self, name: str) -> Node:
        if self.named and not name:
            return _one_of(self.enclosed())
        self.names.append(name)
        number = len(self.names)
        self.closed[number] = Group(_one_of(self.enclosed()), number)
        return self.closed[number]

    def look_behind(self, negated: bool) -> Node:
        outer, self.behind = self.behind, True
        options = self.enclosed()
        self.behind = outer
        if len(options) == 1 and isinstance(options[0], Alt):
            options = list(options[0].items)
        body = _one_of(options)
        if None in map(width, options) or any(
            (isinstance(node, Group) and negated)
            or (isinstance(node, Anchor) and node.kind == "z")
            or (isinstance(node, Look) and not node.behind and not _is_line_anchor(node))
            for node in walk(body)
        ):
            raise self.invalid("invalid pattern in look-behind")
        return Look(body, behind=True, negated=negated)

    def options(self) -> Node:
        found = self.scan(r"([imxadu]*)(?:-([imx-]*))?([:)])")
        if not found or found[0] == ")":
            raise self.invalid("undefined group option")
        if set(found[1]) & set("au"):
            raise self.unsupported(
                "the option (?a) or (?u)", "Use \\w for ASCII and [[:word:]] for Unicode."
            )
        outer = self.flags
        self.flags = (outer | set(found[1])) - set(found[2] or "")
        # A bare (?i) takes in the rest of its group, later alternatives too.
        options = self.enclosed() if found[3] == ":" else self.alternatives()
        self.flags = outer
        return _one_of(options)


def _is_line_anchor(node: Node) -> bool:
    return node is _LINE_END or node in walk(_LINE_START)

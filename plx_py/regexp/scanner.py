"""Reading a pattern's characters, escapes and bracketed classes."""

from __future__ import annotations

import re

from plx_py.diagnostics import SYNTAX_ERROR, TOO_COMPLEX, Diagnostic
from plx_py.regexp import sets
from plx_py.regexp.folding import fold_class
from plx_py.regexp.sets import CharSet
from plx_py.regexp.tree import HOLE

_DEPTH = 60
_CONTROLS = {"t": 9, "n": 10, "v": 11, "f": 12, "r": 13, "a": 7, "e": 27, "b": 8}
_SHORTHANDS = {"d": sets.DIGIT, "h": sets.HEX, "s": sets.SPACE, "w": sets.WORD}


class Scanner:
    """Its diagnostics count their positions from the start of the pattern."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.at = 0
        self.depth = 0

    def invalid(self, message: str) -> Diagnostic:
        return Diagnostic(f"invalid regexp: {message}", self.place, sqlstate=SYNTAX_ERROR)

    def unsupported(self, what: str, hint: str) -> Diagnostic:
        return Diagnostic(f"{what} is not supported in a regexp", self.place, hint=hint)

    @property
    def place(self) -> int:
        return max(self.at - 1, 0)

    def peek(self) -> str:
        return self.source[self.at : self.at + 1]

    def take(self, text: str) -> bool:
        found = self.source.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def scan(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern, re.ASCII | re.DOTALL).match(self.source, self.at)
        if found:
            self.at = found.end()
        return found

    def next(self, missing: str) -> str:
        char = self.peek()
        if not char:
            raise self.invalid(missing)
        self.at += 1
        return char

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _DEPTH:
            raise Diagnostic(
                f"regexp is nested more than {_DEPTH} deep", self.place, sqlstate=TOO_COMPLEX
            )

    def shorthand(self) -> CharSet | None:
        """After a backslash: `d`, `W` and their like."""
        letter = self.peek()
        chars = _SHORTHANDS.get(letter.lower()) if letter.isascii() else None
        if chars is None:
            return None
        self.at += 1
        return sets.invert(chars) if letter.isupper() else chars

    def unicode_property(self) -> tuple[CharSet, bool] | None:
        """After a backslash: the set of a `p{...}`, and whether it is negated."""
        if self.source[self.at : self.at + 2] not in ("p{", "P{"):
            return None
        found = self.scan(r"(.)\{(\^?)([\w =.-]*)\}")
        if not found:
            raise self.invalid("invalid character property name")
        chars = sets.named("".join(char for char in found[3].lower() if char not in " _-"))
        if chars is None:
            raise self.unsupported(
                f"the property \\p{{{found[3]}}}",
                "Use a general category, a common script or a range of characters.",
            )
        return chars, (found[1] == "P") != bool(found[2])

    def escaped(self) -> str:
        """After a backslash: the characters that the escape stands for."""
        char = self.next("too short escape sequence")
        if char in _CONTROLS:
            return chr(_CONTROLS[char])
        if char == "u":
            return self._code_points()
        if char in "x01234567":
            self.at -= 1
            return self._bytes()
        if char in "cCM":
            found = self.scan({"c": "", "C": "-", "M": "(?!)"}[char] + r"([@-\[\]-~])")
            if not found:
                raise self.unsupported("this control or meta escape", "Write it as \\uXXXX.")
            return chr(ord(found[1]) & 0x1F)
        if char == HOLE:
            raise self.unsupported("an interpolation after a backslash", "Double the backslash.")
        return char

    def _code_points(self) -> str:
        found = self.scan(r"([\da-fA-F]{4})|\{\s*((?:[\da-fA-F]{1,6}\b\s*)+)\}")
        if not found:
            raise self.invalid("invalid Unicode escape")
        codes = [int(digits, 16) for digits in (found[1] or found[2]).split()]
        if any(code >= sets.LIMIT or 0xD800 <= code < 0xE000 for code in codes):
            raise self.invalid("invalid Unicode range")
        return "".join(map(chr, codes))

    def _bytes(self) -> str:
        """One character, whose UTF-8 may take several escapes."""
        data = bytearray()
        while found := self.scan(r"\\" * bool(data) + r"(?:x([\da-fA-F]{1,2})|([0-7]{1,3}))"):
            code = int(found[1], 16) if found[1] else int(found[2], 8)
            if code > 0xFF:
                break
            data.append(code)
            if text := data.decode(errors="ignore"):
                if text.encode() == data:
                    return text
                break
        raise self.invalid("invalid multibyte escape" if data else "invalid escape")

    def bracket(self, fold: bool) -> tuple[CharSet, bool]:
        """After a `[`: the class's set, and whether it was negated."""
        negated = self.take("^")
        chars, foldable = self._members()
        if fold:
            chars = fold_class(chars, foldable)
        return (sets.invert(chars) if negated else chars), negated

    def _members(self) -> tuple[CharSet, CharSet]:
        """Up to the `]`: the set, and the set as it would be without shorthands."""
        self.descend()
        operands: list[list[tuple[CharSet, CharSet]]] = [[]]
        if self.peek() == "]" and "]" not in self.source[self.at + 1 :]:
            raise self.invalid("empty char-class")
        start = self.at
        while self.at == start or not self.take("]"):
            if self.take("&&"):
                operands.append([])
            else:
                operands[-1].append(self._range())
        self.depth -= 1
        chars = foldable = sets.ALL
        for members in operands:
            chars = sets.intersect(chars, sets.union(*(member[0] for member in members)))
            foldable = sets.intersect(foldable, sets.union(*(member[1] for member in members)))
        return chars, foldable

    def _range(self) -> tuple[CharSet, CharSet]:
        low = self._member()
        if not isinstance(low, str):
            return low
        chars = sets.of(map(ord, low))
        if self.scan(r"-(?!\]|&&)"):
            if self.peek() == "[" and not self.source.startswith("[:", self.at):
                raise self.unsupported("a range that ends in a class", "Write the hyphen as \\-.")
            high = self._member()
            if not isinstance(high, str):
                raise self.invalid("char-class value at end of range")
            if high[0] < low[-1]:
                raise self.invalid("empty range in char class")
            chars = sets.union(chars, (ord(low[-1]), ord(high[0]) + 1), sets.of(map(ord, high)))
        return chars, chars

    def _member(self) -> str | tuple[CharSet, CharSet]:
        char = self.next("premature end of char-class")
        if char == HOLE:
            raise self.unsupported(
                "a run-time value inside [...]",
                "Use String#delete, #tr or #count, or Regexp.union(text.chars).",
            )
        if char == "[":
            return self._nested()
        if char != "\\":
            return char
        if (chars := self.shorthand()) is not None:
            return chars, sets.NONE
        if found := self.unicode_property():
            chars = sets.invert(found[0]) if found[1] else found[0]
            return chars, sets.NONE if found[0] == (0, 128) else chars
        return self.escaped()

    def _nested(self) -> tuple[CharSet, CharSet]:
        if found := self.scan(r":(\^?)(\w*):\]"):
            named = sets.named(f":{found[2]}:")
            if named is None:
                raise self.invalid("invalid POSIX bracket type")
            chars = sets.invert(named) if found[1] else named
            return chars, sets.NONE if found[2] == "ascii" else chars
        negated = self.take("^")
        chars, foldable = self._members()
        return (sets.invert(chars), sets.invert(foldable)) if negated else (chars, foldable)

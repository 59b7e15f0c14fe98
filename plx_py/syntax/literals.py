"""Numbers, strings, symbols, regular expressions, word lists and heredocs."""

from __future__ import annotations

import re
import sys
from functools import lru_cache, reduce

from plx_py.diagnostics import Diagnostic
from plx_py.syntax import ast, escapes
from plx_py.syntax.grammar import Grammar
from plx_py.syntax.scanner import BLANKS, NAME, NAME_CHAR, VARIABLE, syntax_error

Piece = tuple[str, int, int] | ast.Node
"""Decoded text with its start and end in the source, or an interpolation."""

SPACES = BLANKS + "\n"
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_OPERATOR_NAME = r"\[\]=?|\*\*?|<=>|===?|=~|![=~@]?|<<|>>|[<>]=?|[-+~]@?|&(?![&.])|[/%|^`]"
_SYMBOL = re.compile(
    rf"{NAME}(?:[?!](?!=(?!>))|=(?![~>])(?!=(?!>)))?|{_OPERATOR_NAME}|{VARIABLE}"
).match
_HEREDOC = re.compile(rf"<<([-~]?)(?:({NAME_CHAR}+)|(['\"`])([^\n]*?)\3)").match
_INDENT = re.compile(r"[ \t]*").match
_BINARY = re.compile(r'"((?:[^"\\#\n]|\\[^\n])*)"(?=\.(?:b|bytes|unpack1?)\b(?![?!]))').match
_BYTE_ESCAPE = re.compile(r"\\(?:x[089a-fA-F]|[023])").search
_REGEX_SYNTAX = "$*+.?^|)]}>"
_TAB_WIDTH = 8


@lru_cache(maxsize=64)
def _stops(delimiters: str) -> re.Pattern[str]:
    """Finds the next character that is not plain text."""
    return re.compile(f"[{re.escape(delimiters)}\\\\#\r\n\0]")


def _is_name_character(character: str) -> bool:
    return character.isalnum() or character == "_" or not character.isascii()


def _join(pieces: list[Piece]) -> tuple[ast.Node, ...]:
    parts: list[ast.Node] = []
    texts: list[str] = []
    anchors: list[tuple[int, int]] = []
    first = last = length = shift = 0
    for piece in pieces:
        if isinstance(piece, ast.Node):
            if texts:
                parts.append(ast.Text(first, last, "".join(texts), tuple(anchors)))
                texts, anchors = [], []
            parts.append(piece)
        elif piece[0]:
            text, start, last = piece
            if not texts:
                first, length, shift = start, 0, start
            elif start - length != shift:
                anchors.append((length, start))
                shift = start - length
            texts.append(text)
            length += len(text)
    if texts:
        parts.append(ast.Text(first, last, "".join(texts), tuple(anchors)))
    return tuple(parts)


def _next_column(column: int, character: str) -> int:
    return column + (_TAB_WIDTH - column % _TAB_WIDTH if character == "\t" else 1)


def _dedent(indent: str, width: int) -> str:
    column = 0
    for index, character in enumerate(indent):
        column = _next_column(column, character)
        if column > width:
            return indent[index:]
    return ""


def symbol(name: str, start: int, end: int) -> ast.Sym:
    return ast.Sym(start, end, (ast.Text(end - len(name), end, name),))


def shell_refusal(position: int) -> Diagnostic:
    return Diagnostic(
        "shell commands (backticks and %x) are not supported",
        position,
        hint="Use double quotes for a String.",
    )


class Literals(Grammar):
    _line_span = (0, -1)

    def unsupported(self, start: int, end: int, message: str, hint: str | None) -> ast.Node:
        if not self.is_library:
            raise Diagnostic(message, start, hint=hint)
        return ast.Refused(start, end, message, hint)

    def shell(self, start: int, position: int, opener: str) -> ast.Node:
        """A command, whose text starts at `position`."""
        refusal = shell_refusal(start)
        refused = self.unsupported(start, position, refusal.message, refusal.hint)
        self.resume(self._quoted([], start, position, opener, '"'))
        return refused

    def number(self, sign: int = 1, start: int | None = None) -> ast.Node:
        start = self.start if start is None else start
        end, digits = self.end, self.text
        value = escapes.number(self.text, self.start)
        self.advance()
        suffix = self.text if self.kind == "name" and not self.spaced else ""
        if suffix in ("i", "ri"):
            hint = "Keep the two parts in a Struct."
            refused = self.unsupported(start, self.end, "Complex literals are not supported", hint)
            self.advance()
            return refused
        if suffix == "r":
            self.advance()
            whole, _, fraction = digits.replace("_", "").partition(".")
            terms = (int(whole + fraction) if fraction else value) * sign, 10 ** len(fraction)
            args = tuple(ast.Constant(start, end, term) for term in terms)
            return ast.Call(start, self.last_end, None, "Rational", args, start)
        return ast.Constant(start, end, value if sign > 0 else -value)

    def string(self) -> ast.Node:
        """A quoted string, or the Symbol of `"key":`."""
        start = self.start
        if (binary := _BINARY(self.source, start)) and _BYTE_ESCAPE(binary[1]):
            digits = ast.Text(start, binary.end(), escapes.as_bytes(binary[1]).hex())
            self.resume(binary.end())
            text = ast.Str(start, binary.end(), (digits,))
            return ast.Call(start, binary.end(), text, "__from_hex", (), start)
        may_be_key = start == self.key_start
        pieces: list[Piece] = []
        end = self._quoted(pieces, start, self.end, self.kind, self.kind)
        if may_be_key and self.source[end : end + 1] == ":" != self.source[end + 1 : end + 2]:
            self.resume(end + 1)
            self.finished = self.quoted_key = ast.Sym(start, end, _join(pieces))
            return self.finished
        return self._adjacent_strings(pieces, start, end)

    def _adjacent_strings(self, pieces: list[Piece], start: int, end: int) -> ast.Str:
        self.resume(end)
        while self.kind == '"' or self.kind == "'":
            end = self._quoted(pieces, self.start, self.end, self.kind, self.kind)
            self.resume(end)
        return ast.Str(start, end, _join(pieces))

    def symbol(self) -> ast.Sym:
        start = self.start
        quote = self.source[start + 1 : start + 2]
        if quote in ('"', "'"):
            pieces: list[Piece] = []
            end = self._quoted(pieces, start, start + 2, quote, quote)
            self.resume(end)
            return ast.Sym(start, end, _join(pieces))
        match = _SYMBOL(self.source, start + 1)
        if not match:
            raise self.unexpected()
        end = match.end()
        self.resume(end)
        name = match[0][0] if match[0] in ("!@", "~@") else match[0]
        return ast.Sym(start, end, (ast.Text(start + 1, end, name),))

    def at_character(self) -> bool:
        """Whether the `?` token starts a character literal, where a value may stand."""
        first, second = (
            self.source[self.end : self.end + 1],
            self.source[self.end + 1 : self.end + 2],
        )
        if first in SPACES:
            return False
        return not (first.isascii() and _is_name_character(first) and _is_name_character(second))

    def character(self) -> ast.Str:
        start, position = self.start, self.end
        if not self.at_character():
            raise self.unexpected()
        text, end = self.source[position], position + 1
        if text == "\\":
            text, end = escapes.escape(self.source, position)
        if text == "\0":
            raise escapes.nul_refusal(position)
        if (
            len(text) != 1
            or self.source[end - 1] in "\r\n"
            or self.source.count("\\x", start, end) > 1
        ):
            raise syntax_error("invalid character literal", start)
        return self._adjacent_strings([(text, position, end)], start, end)

    def regex(self) -> ast.Regex:
        return self._regex(self.start, self.start + 1, "/")

    def _regex(self, start: int, position: int, opener: str) -> ast.Regex:
        pieces: list[Piece] = []
        close = end = self._quoted(pieces, start, position, opener, "/")
        while (flag := self.source[end : end + 1]).isalpha() and flag.isascii():
            if flag not in "imxounes":
                raise syntax_error(
                    f'unknown regular expression option "{flag}"',
                    end,
                    "The options are i, m and x. To match everywhere, use gsub or scan.",
                )
            end += 1
        self.resume(end)
        return ast.Regex(start, end, _join(pieces), self.source[close:end])

    def percent_literal(self) -> ast.Node:
        start = self.start
        letter = self.source[start + 1 : start + 2]
        position = start + 3
        if not letter.isalnum():
            letter, position = "Q", start + 2
        opener = self.source[position - 1 : position]
        if (
            opener in SPACES + "\0"
            or opener.isalnum()
            or not opener.isascii()
            or letter not in "QqwWiIrsx"
        ):
            raise syntax_error("unknown type of %-literal", start)
        if letter == "x":
            return self.shell(start, position, opener)
        if letter == "r":
            return self._regex(start, position, opener)
        style = '"' if letter.isupper() else "'"
        if letter in "wWiI":
            return self._words(start, position, opener, style, symbols=letter in "iI")
        pieces: list[Piece] = []
        end = self._quoted(pieces, start, position, opener, style)
        if letter != "s":
            return self._adjacent_strings(pieces, start, end)
        self.resume(end)
        return ast.Sym(start, end, _join(pieces))

    def _words(
        self, start: int, position: int, opener: str, style: str, *, symbols: bool
    ) -> ast.Array:
        pieces: list[Piece] = []
        breaks: list[tuple[int, int, int]] = []
        end = self._quoted(pieces, start, position, opener, style, breaks)
        make = ast.Sym if symbols else ast.Str
        words: list[ast.Node] = []
        first = 0
        for last, word_end, following in [*breaks, (len(pieces), end - 1, end)]:
            if last > first:
                words.append(make(position, word_end, _join(pieces[first:last])))
            first, position = last, following
        self.resume(end)
        return ast.Array(start, end, tuple(words))

    def _quoted(
        self,
        pieces: list[Piece],
        start: int,
        position: int,
        opener: str,
        style: str,
        breaks: list[tuple[int, int, int]] | None = None,
    ) -> int:
        """Read up to the closing delimiter, and give the position after it.

        `style` is the quote whose rules apply: `"`, `'` or `/`. In a list of words, `breaks`
        collects each space: the number of pieces before it, its position and the next.
        """
        source = self.source
        closer = _PAIRS.get(opener, opener)
        delimiters = opener + closer + ("" if breaks is None else SPACES)
        search = _stops(delimiters).search
        nesting = 0
        while match := search(source, position):
            stop, character = match.start(), match[0]
            if stop > position:
                pieces.append((source[position:stop], position, stop))
            position = stop + 1
            if character == closer and not nesting:
                return position
            if breaks is not None and character in SPACES:
                position = self.next_line(stop)
                breaks.append((len(pieces), stop, position))
                self.step()
            elif character in (opener, closer):
                nesting += 1 if character == opener else -1
                pieces.append((character, stop, position))
            else:
                position = self._special(pieces, stop, style, delimiters)
        what = "regular expression" if style == "/" else "string" if breaks is None else "list"
        raise syntax_error(f"unterminated {what}", start, f"Close it with {closer}.")

    def _special(self, pieces: list[Piece], position: int, style: str, delimiters: str) -> int:
        """Read a backslash, a `#` or a line's end. A `style` of "" has no escapes at all."""
        self.step()
        source = self.source
        character = source[position]
        if character == "\\" and style:
            return self._backslash(pieces, position, style, delimiters)
        if character == "#" and style in ('"', "/"):
            if source.startswith("{", position + 1):
                return self._interpolation(pieces, position)
            if source.startswith(("$", "@"), position + 1) and (
                match := re.compile(VARIABLE).match(source, position + 1)
            ):
                variable = ast.Global(position + 1, match.end(), match[0])
                pieces.append(ast.Seq(position, match.end(), (variable,)))
                return match.end()
        if character == "\0":
            raise escapes.nul_refusal(position)
        if not source.startswith("\r\n", position):
            pieces.append((character, position, position + 1))
        return self.next_line(position)

    def _backslash(self, pieces: list[Piece], start: int, style: str, delimiters: str) -> int:
        last = start + (2 if self.source.startswith("\r\n", start + 1) else 1)
        character = self.source[last : last + 1]
        end = self.next_line(last)
        if character == "\0":
            raise escapes.nul_refusal(last)
        if not character:
            return last
        if character == "\n":
            text = "\n" if "\n" in delimiters else "\\\n" if style == "'" else ""
        elif style == "/":
            bare = character == delimiters[1] and character not in _REGEX_SYNTAX
            text = character if bare else "\\" + character
        elif style == "'":
            text = character if character in delimiters + "\\" else "\\" + character
        else:
            text, end = escapes.escape(self.source, start)
        pieces.append((text, start, last + 1 if character == "\n" else end))
        return end

    def _interpolation(self, pieces: list[Piece], start: int) -> int:
        outer = self.enter_brackets()
        self.resume(start + 2)
        body = self.statements()
        if self.kind != "}":
            raise self.unclosed("}", "#{", start)
        self.in_loop_test, self.in_command = outer
        pieces.append(ast.Seq(start, self.end, body.statements))
        return self.end

    def at_heredoc(self) -> bool:
        return _HEREDOC(self.source, self.start) is not None

    def heredoc(self) -> ast.Str:
        """Read the body at once, and leave word for the scanner to jump over it."""
        start = self.start
        match = _HEREDOC(self.source, start)
        if not match:
            raise self.unexpected()
        if match[3] == "`":
            raise shell_refusal(start)
        newline = self._line_end(start)
        pieces: list[Piece] = []
        style = "" if match[3] == "'" else '"'
        self.after_heredocs[newline] = self._heredoc_body(
            pieces, start, self.next_line(newline), match[2] or match[4], match[1], style
        )
        return self._adjacent_strings(pieces, start, match.end())

    def _line_end(self, position: int) -> int:
        """Remembered, because one long line can start any number of heredocs."""
        if not self._line_span[0] <= position <= self._line_span[1]:
            end = self.source.find("\n", position)
            self._line_span = (position, len(self.source) if end < 0 else end)
        return self._line_span[1]

    def _heredoc_body(
        self, pieces: list[Piece], start: int, position: int, tag: str, flavor: str, style: str
    ) -> int:
        source = self.source
        indents: list[tuple[int, str, int]] = []
        width = sys.maxsize
        continued = False
        column = 0
        while position < len(source):
            end = source.find("\n", position) + 1 or len(source)
            line = source[position:end]
            line = line[:-2] if line.endswith("\r\n") else line.removesuffix("\n")
            bare = line.removesuffix(tag)
            if (
                line.endswith(tag)
                and not continued
                and not (bare.strip(BLANKS) if flavor else bare)
            ):
                for index, indent, text_start in indents:
                    kept = _dedent(indent, width)
                    pieces[index] = (kept, text_start - len(kept), text_start)
                return end
            if flavor == "~" and (match := _INDENT(line)):
                position += match.end()
                indents.append((len(pieces), match[0], position))
                pieces.append(("", position, position))
                # Ruby 3.1 adds a blank line's spaces to the next line's, except in <<~'TAG'.
                column = reduce(_next_column, match[0], column if style else 0)
                if match[0] != line:
                    width, column = min(width, column), 0
            position, continued = self._heredoc_line(pieces, position, style)
        hint = f"End it with a line that holds only {tag[:40]}."
        if not flavor:
            hint += f" To indent that line, start with <<~{tag[:40]}."
        raise syntax_error("unterminated heredoc", start, hint)

    def _heredoc_line(self, pieces: list[Piece], position: int, style: str) -> tuple[int, bool]:
        """Give the start of the next line, and whether a backslash joins it to this one."""
        search = _stops("").search
        while match := search(self.source, position):
            stop = match.start()
            pieces.append((self.source[position:stop], position, stop))
            position = self._special(pieces, stop, style, "")
            if match[0] == "\n":
                return position, False
            if style and self.source.startswith(("\\\n", "\\\r\n"), stop):
                return position, True
        return len(self.source), False

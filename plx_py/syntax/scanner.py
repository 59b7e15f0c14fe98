"""Cuts Ruby source into tokens, one at a time.

The scanner knows no context: `/`, `%`, `<<`, `?` and `:` always arrive as operators, and a quote
arrives alone. Where the grammar wants a value, it reads the literal from the token's start and
has the scanner `resume` after it.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from plx_py.diagnostics import SYNTAX_ERROR, Diagnostic
from plx_py.syntax.ast import Note

KEYWORDS = frozenset(
    {
        *("alias", "and", "begin", "break", "case", "class", "def", "defined?", "do", "else"),
        *("elsif", "end", "ensure", "false", "for", "if", "in", "module", "next", "nil", "not"),
        *("or", "redo", "rescue", "retry", "return", "self", "super", "then", "true", "undef"),
        *("unless", "until", "when", "while", "yield", "BEGIN", "END"),
        *("__FILE__", "__LINE__", "__ENCODING__"),
    }
)
WORDS = KEYWORDS | {"name", "Name", "name?"}
"""The kinds of token that can name a method or a keyword argument."""

# Negated classes, because a range up to U+10FFFF takes milliseconds to compile.
NAME_CHAR = r"[^\x00-/:-@\[-^`{-\x7f]"
NAME = rf"[^\x00-@\[-^`{{-\x7f]{NAME_CHAR}*"
VARIABLE = rf"@@?{NAME}|\$(?:{NAME}|[1-9][0-9]*|-\w|[~*$?!@/\\;,.=:<>\"&`'+0])"
BLANKS = " \t\r\f\v"

_TOKEN = re.compile(
    rf"[ \t\r\f\v]*(?:({NAME}(?:[?!](?!=))?)"
    r"|([(),\[\]{}\"'`;?~]|\.\.?\.?|&\.|->|=>|=~|![=~]?|==?=?|<=>|::?"
    r"|(?:\*\*?|<<?|>>?|&&?|\|\|?|[-+/%^])=?)"
    r"|(\n|#[^\n]*|\\\r?\n|\Z)"
    r"|(0[xX][0-9a-fA-F_]*|0[bBoOdD][0-9_]*|[0-9][0-9_]*(?:\.[0-9][0-9_]*)?"
    r"(?:[eE][-+]?[0-9][0-9_]*)?)"
    rf"|({VARIABLE})|(.))"
).match
_WORD, _OPERATOR, _LAYOUT, _NUMBER, _VARIABLE = range(1, 6)
_LINE_START = re.compile(
    r"[ \t\r\f\v]*(?:(#[^\n]*)|(\.(?!\.)|&\.|&&|\|\|(?=[ \t])|(?:and|or)(?=[ \t(])))?"
).match
_MARKER = re.compile(r"=begin(?![^ \t\r\f\v\n])|__END__(?=\r?\n|\Z)").match
_PASTED = "[\xa0\u2000-\u200b\u2013\u2014\u2018\u2019\u201c\u201d\u202f\u2212\u3000\ufeff]"
"""What word processors put in. Ruby takes these for letters, and fails later on the name."""
_POLL_TOKENS = 2048


def syntax_error(message: str, position: int, hint: str | None = None) -> Diagnostic:
    return Diagnostic(message, position, sqlstate=SYNTAX_ERROR, hint=hint)


def is_constant(name: str) -> bool:
    return name[0].istitle()


class Scanner:
    """Holds the current token: its `kind`, `text`, `start` and `end`.

    A keyword's or operator's kind is its text. The others are `name`, `Name`, `name?` (also with
    `!`), `number`, `variable`, `newline` and `eof`.
    """

    def __init__(self, source: str, poll: Callable[[], None] | None) -> None:
        self.source = source
        self.kind = self.text = ""
        self.start = self.end = self.last_end = 0
        self.notes: list[Note] = []
        self.is_library = False
        self.heads: dict[int, Note] = {}
        # Where the source goes on after each newline that heredoc bodies follow.
        self.after_heredocs: dict[int, int] = {}
        self.steps = 0
        self._poll = poll

    def begin(self) -> None:
        self.resume(self._skip_markers(1 if self.source.startswith("\ufeff") else 0))

    def advance(self) -> None:
        position = self.last_end = self.end
        self.steps += 1
        if not self.steps % _POLL_TOKENS and self._poll:
            self._poll()
        while True:
            match = _TOKEN(self.source, position)
            assert match
            group = match.lastindex or 0
            text = self.text = match[group]
            self.start, self.end = match.span(group)
            if group == _WORD:
                if text in KEYWORDS:
                    self.kind = text
                elif not text.isascii() and (pasted := re.search(_PASTED, text)):
                    raise syntax_error(
                        f"unexpected character U+{ord(pasted[0]):04X}",
                        self.start + pasted.start(),
                        "It only looks like a space, a quote or a minus sign. Type it again.",
                    )
                elif text[-1] in "?!":
                    self.kind = "name?"
                else:
                    self.kind = "Name" if text[0].istitle() else "name"
            elif group == _OPERATOR:
                self.kind = text
            elif group == _LAYOUT:
                if not self._layout(text):
                    position = self.end
                    self.step()
                    continue
            elif group == _NUMBER:
                self.kind = "number"
            elif group == _VARIABLE:
                self.kind = "variable"
            else:
                shown = f'"{text}"' if text.isprintable() else f"U+{ord(text):04X}"
                raise syntax_error(f"unexpected character {shown}", self.start)
            return

    def advance_lines(self) -> None:
        """Advance past a token after which a line may break."""
        self.advance()
        while self.kind == "newline":
            self.advance()

    def skip_newlines(self) -> None:
        while self.kind == "newline":
            self.advance()

    def resume(self, position: int) -> None:
        """Go on scanning at `position`, where a literal ended."""
        self.end = position
        self.advance()

    def step(self) -> None:
        """Count a unit of work that is no token, so that a cancel is noticed in long literals."""
        self.steps += 1
        if not self.steps % _POLL_TOKENS and self._poll:
            self._poll()

    def next_line(self, newline: int) -> int:
        return self.after_heredocs.get(newline, newline + 1)

    @property
    def spaced(self) -> bool:
        return self.start > self.last_end

    def at_label(self) -> bool:
        """Whether the token is the `key` of `key: value`."""
        end = self.end
        return (
            self.source[end : end + 1] == ":"
            and self.kind in WORDS
            and self.source[end + 1 : end + 2] != ":"
        )

    def _layout(self, text: str) -> bool:
        """Deal with a comment or a line's end, and say whether it is a token."""
        if not text:
            self.kind = "eof"
            return True
        if text[0] == "#":
            self._comment(text, self.start)
            return False
        self.end = self._skip_markers(self.next_line(self.end - 1))
        if text != "\n":
            return False
        while True:  # A leading dot or && continues the line before, even past comment lines.
            match = _LINE_START(self.source, self.end)
            assert match
            if not match[1]:
                self.kind = "newline"
                return not match[2]
            self._comment(match[1], match.start(1))
            self.end = self._skip_markers(min(match.end() + 1, len(self.source)))
            self.step()

    def _comment(self, text: str, start: int) -> None:
        if text.startswith("#::") and not text.startswith("#:::"):
            stated = text[3:].lstrip()
            at = start + len(text) - len(stated)
            alone = not self.source[self.source.rfind("\n", 0, start) + 1 : start].strip()
            if alone and self.is_library:
                self.heads[start] = Note(start, stated.rstrip(), at)
            else:
                self.notes.append(Note(start, stated.partition(" #")[0].rstrip(), at))

    def _skip_markers(self, position: int) -> int:
        """From the start of a line, skip `=begin` comments, and everything after `__END__`."""
        source = self.source
        while marker := _MARKER(source, position):
            if marker[0] == "__END__":
                return len(source)
            close = re.compile(r"\n=end(?![^ \t\r\f\v\n])[^\n]*\n?").search(source, position)
            if not close:
                raise syntax_error(
                    "unterminated =begin comment",
                    position,
                    'End it with "=end" at a line\'s start.',
                )
            position = close.end()
        return position

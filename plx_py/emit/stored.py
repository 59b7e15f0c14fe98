r"""The stored form: what `pg_proc.prosrc` holds. `ext/stored.c` reads it too.

    /* plruby 1 crc32:0a1b2c3d */ BEGIN
    RETURN 1; END;
    -- Ruby source:
    --|
    --| 1

The header shares line 1 with the code, whose lines are Ruby's or else have comments that say so.
No Ruby program starts as it does.
A Ruby line that holds a CR, or ends in white space that an editor might drop, is written after
`--\` with escapes. Readers ignore indentation, blank lines and the kind of line end.
"""

from __future__ import annotations

import re
from binascii import crc32

from plx_py.catalog.queries import EXPORTED_LIBRARY
from plx_py.diagnostics import INVALID_DEFINITION, Diagnostic
from plx_py.frozen import frozen

VERSION = 1
MARKER = "-- Ruby source:"

_OPENING = "/* plruby "
_PLAIN = "--|"
_ESCAPED = "--\\"
_LETTERS = {"\\": "\\", "\r": "r", " ": "s", "\t": "t"}
_MEANINGS = {letter: character for character, letter in _LETTERS.items()}
_START_AGAIN = "Replace the whole body with its Ruby."


@frozen
class Body:
    """A function's body as CREATE receives it. For plain Ruby, only `source` is set.

    `code` is the stored plpgsql, and `lines` has each Ruby line's offset in the stored form and,
    if it is escaped, its text there.
    """

    source: str
    code: str | None = None
    lines: tuple[tuple[int, str], ...] = ()

    def locate(self, position: int) -> int:
        """Turn a position in the Ruby into one in the body."""
        if not self.lines:
            return position
        offset, escaped = self.lines[self.source.count("\n", 0, position)]
        column = position - self.source.rfind("\n", 0, position) - 1
        for escape in re.finditer(r"\\.", escaped):
            column += escape.start() < column
        return offset + column

    def has_code(self, code: str) -> bool:
        """Whether this is the stored code, but for indentation and line ends."""
        return self.code is not None and _layout_free(self.code) == _layout_free(code)


def store(source: str, code: str) -> str:
    """The stored form of `code`, which was compiled from `source`."""
    header = f"{_OPENING}{VERSION} crc32:{crc32(source.encode()):08x} */"
    return f"{header} {code.rstrip()}\n{trailer(source)}"


def exported_library(source: str, notes: str) -> str:
    """What a library is where there is no extension: a function that only holds its Ruby."""
    return f"{EXPORTED_LIBRARY} {store(source, f'BEGIN END{chr(10)}{notes}')}".rstrip("\n")


def without_library_mark(body: str) -> str:
    start = body.lstrip(" \r\n")
    return start.removeprefix(EXPORTED_LIBRARY) if start.startswith(EXPORTED_LIBRARY) else body


def trailer(source: str) -> str:
    """The Ruby as SQL line comments, ending with a newline."""
    return "\n".join([MARKER, *map(_comment, source.split("\n")), ""])


def read(body: str) -> Body:
    """Find the Ruby in a stored form, or take the body for Ruby if it is none."""
    start = len(body) - len(body.lstrip(" \t\r\n"))
    if not body.startswith(_OPENING, start):
        return Body(body)
    header = re.compile(r"([0-9]{1,9}) (crc32:[0-9a-f]{8} \*/)?").match(body, start + len(_OPENING))
    if header and header[1] != str(VERSION):
        raise Diagnostic(
            f"stored form version {header[1]} is not supported",
            header.start(),
            hint="Upgrade plruby on this server, or replace the whole body with its Ruby.",
        )
    if not header or not header[2]:
        raise _damaged("its header cannot be read", start, _START_AGAIN)
    marker = re.compile(rf"\n[ \t]*{MARKER}\r*(?:\n|\Z)").search(body, header.end())
    if not marker:
        raise _damaged(f'the line "{MARKER}" is missing', start, _START_AGAIN)
    source, lines = _read_trailer(body, marker.end())
    return Body(source, body[header.end() : marker.start()], lines)


def _comment(line: str) -> str:
    if not line:
        return _PLAIN
    if "\r" not in line and line[-1] not in " \t":
        return f"{_PLAIN} {line}"
    escaped = re.sub(r"[\\\r]|[ \t]\Z", lambda match: "\\" + _LETTERS[match[0]], line)
    return f"{_ESCAPED} {escaped}"


def _read_trailer(body: str, offset: int) -> tuple[str, tuple[tuple[int, str], ...]]:
    ruby, places = [], []
    for whole in body[offset:].split("\n"):
        line = whole.lstrip(" \t")
        start = offset + len(whole) - len(line)
        offset += len(whole) + 1
        line = line.rstrip("\r")
        if not line:
            continue
        if not line.startswith((_PLAIN, _ESCAPED)):
            hint = f'Start each line of the Ruby with "{_PLAIN} ".'
            raise _damaged("a line of its Ruby has no mark", start, hint)
        escaped = line.startswith(_ESCAPED)
        width = 4 if line[3:4] == " " else 3
        ruby.append(_unescape(line[width:], start + width) if escaped else line[width:])
        places.append((start + width, line[width:] if escaped else ""))
    return "\n".join(ruby), tuple(places)


def _unescape(text: str, offset: int) -> str:
    def meaning(escape: re.Match[str]) -> str:
        if escape[1] not in _MEANINGS:
            hint = f'Double each backslash after "{_ESCAPED}", or start the line with "{_PLAIN} ".'
            raise _damaged("its Ruby has an unknown escape", offset + escape.start(), hint)
        return _MEANINGS[escape[1]]

    return re.sub(r"\\(.?)", meaning, text)


def _damaged(why: str, position: int, hint: str) -> Diagnostic:
    message = f"the stored form is damaged: {why}"
    return Diagnostic(message, position, sqlstate=INVALID_DEFINITION, hint=hint)


def _layout_free(code: str) -> list[str]:
    return [line.strip(" \t\r") for line in code.strip().split("\n")]

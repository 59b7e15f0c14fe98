"""Input files, and problems at places in them."""

from __future__ import annotations

import codecs
import os
import sys
import tempfile
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from plx_py.diagnostics import Diagnostic

_SHOWN_COLUMNS = 160
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_UNSEEN = {
    "\xa0": "a no-break space (U+00A0), which is no space",
    "\u200b": "a zero-width space (U+200B), which is no space",
    "\ufeff": "a byte order mark (U+FEFF), which is shown as a space",
}


@dataclass(frozen=True, eq=False)
class File:
    """`assumed_encoding` is the one that it was read in, unless a byte order mark left no doubt."""

    name: str
    text: str
    assumed_encoding: str | None = None


@dataclass(frozen=True)
class Problem:
    """The diagnostic's position counts in the file. Without one, the whole file is meant."""

    file: File
    said: Diagnostic
    is_error: bool = True

    @property
    def severity(self) -> str:
        return "error" if self.is_error else "warning"

    @property
    def line_and_column(self) -> tuple[int, int] | None:
        """Both count from 1."""
        text, position = self.file.text, self.said.position
        if position is None:
            return None
        return text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)

    def report(self) -> str:
        said, heading = self.said, f"{self.severity}: {self.said.message}"
        if self.line_and_column is None:
            lines = [f"{self.file.name}: {heading}"]
        else:
            number, column = self.line_and_column
            line = self.file.text.split("\n", number)[number - 1]
            lines = [f"{self.file.name}:{number}:{column}: {heading}", *_excerpt(line, column - 1)]
            lines += [f"note: This line has {what}." for c, what in _UNSEEN.items() if c in line]
        notes = (("detail", said.detail), ("hint", said.hint))
        return "\n".join([*lines, *(f"{label}: {note}" for label, note in notes if note)])


class UnreadableError(Exception):
    def __init__(self, file: File, said: Diagnostic) -> None:
        super().__init__(said.message)
        self.problem = Problem(file, said)


def read(name: str, encoding: str = "utf-8") -> File:
    """Read a script, or standard input for `-`, as if saved as UTF-8 with Unix line ends."""
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise UnreadableError(
            File(name, ""), Diagnostic(f"cannot read: {error.strerror}")
        ) from None
    name = "<stdin>" if name == "-" else name
    if data.startswith(b"PGDMP"):
        hint = "Turn it into SQL with: pg_restore --schema-only --file schema.sql ARCHIVE"
        raise UnreadableError(File(name, ""), Diagnostic("this is a pg_dump archive", hint=hint))
    marked = next((codec for mark, codec in _MARKS.items() if data.startswith(mark)), None)
    encoding = marked or encoding
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise _undecodable(name, data, encoding, error.start) from None
    if "\0" in text:
        raise _undecodable(name, data, encoding, len(text[: text.index("\0")].encode(encoding)))
    # Where only some lines end with a CR, it is data.
    if text.count("\r\n") == text.count("\n"):
        text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    return File(name, text, None if marked else encoding)


def _undecodable(name: str, data: bytes, encoding: str, offset: int) -> UnreadableError:
    before, text = (
        part.decode(encoding, "replace").removeprefix("\ufeff") for part in (data[:offset], data)
    )
    hint = "Name its encoding, as in --encoding LATIN1 or WIN1252, or save it as UTF-8."
    if data.startswith(tuple(_MARKS), offset):
        hint = "The byte order mark of another encoding is here. Give joined files one by one."
    said = Diagnostic(f"the file is not {encoding.upper()}", len(before), hint=hint)
    return UnreadableError(File(name, text), said)


def write(path: Path, text: str) -> None:
    """Replace a file at one stroke, so that nobody ever sees a part of it."""
    if path.exists() and not path.is_file():
        path.write_bytes(text.encode())
        return
    path = path.resolve()
    # In a directory of its own, the new file gets the permissions that any other would.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".plruby-") as directory:
        draft = Path(directory, path.name)
        with draft.open("wb") as stream:
            stream.write(text.encode())
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def _excerpt(line: str, column: int) -> list[str]:
    """The line, and a caret under the column however tabs and wide characters are shown."""
    first = max(0, column - _SHOWN_COLUMNS * 3 // 4) if len(line) > _SHOWN_COLUMNS else 0
    line = line[first : first + _SHOWN_COLUMNS].rstrip()
    line = "".join(c if c.isprintable() or c == "\t" else " " for c in line)
    return [f"  {line}", f"  {''.join(map(_blank, line[: column - first]))}^"]


def _blank(character: str) -> str:
    if character == "\t":
        return character
    if unicodedata.combining(character):
        return ""
    return "  " if unicodedata.east_asian_width(character) in "WF" else " "

"""The encodings of input, and the statements with which a script names its own."""

from __future__ import annotations

import codecs
import re
from itertools import pairwise
from typing import NamedTuple

from plx_py.diagnostics import Diagnostic
from plx_py.export.files import File
from plx_py.export.script import CONNECTING, copies_inline
from plx_py.export.statements import Command, Statement

# PostgreSQL's names that Python lacks or reads otherwise. SQL_ASCII passes bytes as they are.
_CODECS = {
    **{f"win{page}": f"cp{page}" for page in (866, 874, *range(1250, 1259))},
    "koi8r": "koi8-r",
    "koi8u": "koi8-u",
    "sjis": "cp932",
    "unicode": "utf-8",
    "sqlascii": "utf-8",
}
_SET = re.compile(r"set (local |session )?(client_encoding (=|to)|names) (?!default )\S+ $")
_MAY_CHANGE = re.compile(r"(reset|discard) all |(re)?set (local |session )?names ")
_SETTING = re.compile(r"(?i)client_encoding")


class Declaration(NamedTuple):
    """The text from `start` to `end` names an encoding, and `utf8` would name UTF-8 there.

    It is `final` if it holds from there on, whatever came before. `extent` is where a COPY's ends.
    """

    name: str
    start: int
    end: int
    utf8: str
    final: bool
    extent: int | None = None


def codec(name: str) -> str | None:
    """Python's name for an encoding that has this name in PostgreSQL or in Python."""
    name = _CODECS.get(re.sub(r"[-_]", "", name.lower()), name)
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return None
    return codecs.lookup(name).name


def declaration(unit: Statement | Command) -> Declaration | None:
    if isinstance(unit, Command):
        if unit.name != "encoding" or not unit.argument or unit.token.partial:
            return None
        name, token = unit.argument, unit.token
        return Declaration(name, token.start, token.end, "\\encoding UTF8 ", unit.runs is True)
    token, extent = unit.tokens[-1], None
    if copies_inline(unit):
        named = [b for a, b in pairwise(unit.tokens) if (a.word, b.kind) == ("encoding", "string")]
        if not named:
            return None
        token, extent = named[0], unit.file.text.find("\n\\.", token.end)
    elif not _SET.match(unit.head):
        return None
    if token.partial or unit.guesses:
        return None
    final = unit.is_certain and extent is None and unit.tokens[1].word != "local"
    return Declaration(token.text.strip("'\""), token.start, token.end, "'UTF8'", final, extent)


def may_change(unit: Statement | Command) -> bool:
    """Whether the connection may be left in another encoding than it had."""
    if isinstance(unit, Command):
        return unit.name in (*CONNECTING, "encoding")
    sets = unit.tokens[0].word in ("set", "reset", "select", "do")
    named = sets and any(_SETTING.search(token.text) for token in unit.tokens)
    return named or _MAY_CHANGE.match(unit.head) is not None


def contradiction(file: File, declarations: list[Declaration]) -> Diagnostic | None:
    """The first place where the file would read otherwise in the encoding that it names."""
    if not file.assumed_encoding:
        return None
    for number, each in enumerate(declarations):
        later = (other.start for other in declarations[number + 1 :] if other.extent is None)
        text = file.text[each.end : each.extent or next(later, None)]
        text = re.sub(r"(?m)^[ \t]*--.*", "", text)
        data = text.encode(file.assumed_encoding)
        if data.decode(codec(each.name) or "ascii", "replace") != text:
            return Diagnostic(
                f"the script says that it is in {each.name}, but was read as "
                f"{file.assumed_encoding.upper()}",
                each.start,
                hint=f"Give --encoding {each.name}, or correct this line if it was converted.",
            )
    return None

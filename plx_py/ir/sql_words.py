"""The words in the text of a SQL statement."""

from __future__ import annotations

import re

from plx_py import ir

TOKEN = re.compile(
    r"""[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"(?P<quoted>(?:[^"]|"")*)"|(?P<word>[^\W\d][\w$]*)"""
)


def words(sql: ir.Sql) -> set[str]:
    """The identifiers and keywords, in lower case."""
    return {
        (quoted or word).lower()
        for part in sql.parts
        if isinstance(part, str)
        for quoted, word in TOKEN.findall(part)
    }


def free_names(sql: ir.Sql) -> set[str]:
    """The words that plpgsql could take for a variable: no function, and none after a dot."""
    return {
        (token["quoted"] or token["word"] or "").lower()
        for part in sql.parts
        if isinstance(part, str)
        for token in TOKEN.finditer(part)
        if not part.startswith("(", token.end()) and not part.endswith(".", 0, token.start())
    }

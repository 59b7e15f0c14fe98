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

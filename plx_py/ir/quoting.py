"""Identifiers and literals as SQL text: on one line, and the same under any setting."""

from __future__ import annotations

import math
import re
from decimal import Decimal

from plx_py import ir
from plx_py.ir.expr_types import vocabulary

# The keywords of PostgreSQL 14 to 18 that cannot name a column, and plpgsql's reserved words.
RESERVED = vocabulary(
    """all analyse analyze and any array as asc asymmetric authorization begin binary both by case
    cast check collate collation column concurrently constraint create cross current_catalog
    current_date current_role current_schema current_time current_timestamp current_user declare
    default deferrable desc distinct do else end except execute false fetch for foreach foreign
    freeze from full grant group having if ilike in initially inner intersect into is isnull join
    lateral leading left like limit localtime localtimestamp loop natural not notnull null offset on
    only or order outer overlaps placing primary references returning right select session_user
    similar some strict symmetric system_user table tablesample then to trailing true union unique
    user using variadic verbose when where while window with"""
)
# These can name a column, but before a parenthesis or after RETURN or IN they are syntax.
_SYNTAX = vocabulary(
    """between bigint bit boolean char character coalesce dec decimal exists extract float greatest
    grouping inout int integer interval json json_array json_arrayagg json_exists json_object
    json_objectagg json_query json_scalar json_serialize json_table json_value least merge_action
    national nchar next none normalize nullif numeric operator out overlay position precision query
    real reverse row setof smallint substring time timestamp treat trim values varchar xmlattributes
    xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize
    xmltable"""
)
# After a dot SQL takes any word, but plpgsql's scanner still acts on these.
_PLPGSQL_RESERVED = vocabulary(
    """all begin by case declare else end execute for foreach from if in into loop not null or
    strict then to using when while"""
)

_PLAIN = re.compile(r"[a-z_][a-z0-9_]*")
_NEEDS_ESCAPE = re.compile(r"[\\\x00-\x1f\x7f]")
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), 127)} | str.maketrans(
    {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
_INT4 = range(-(2**31), 2**31)


def is_plain(name: str) -> bool:
    """Whether the name reads as itself without quotes, keywords apart."""
    return _PLAIN.fullmatch(name) is not None


def _quoted(name: str) -> str:
    text = name.replace('"', '""')
    if "\n" in text or "\r" in text:
        return (
            'U&"' + text.replace("\\", "\\\\").replace("\n", r"\000A").replace("\r", r"\000D") + '"'
        )
    return f'"{text}"'


def quote_ident(name: str) -> str:
    """The name as an identifier that is legal anywhere, quoted only if it has to be."""
    bare = is_plain(name) and name not in RESERVED and name not in _SYNTAX
    return name if bare else _quoted(name)


def quote_member(name: str) -> str:
    """The name as it is written after a dot."""
    return name if is_plain(name) and name not in _PLPGSQL_RESERVED else _quoted(name)


def quote_literal(text: str) -> str:
    text = text.replace("'", "''")
    return f"E'{text.translate(_ESCAPES)}'" if _NEEDS_ESCAPE.search(text) else f"'{text}'"


def constant(value: bool | int | float | Decimal | str | None) -> tuple[str, str | None]:
    """A value's token, and the type that the server gives that token, or None for unknown."""
    match value:
        case None:
            return "NULL", None
        case bool():
            return str(value).lower(), ir.BOOLEAN
        case int():
            wide = ir.BIGINT if -(2**63) <= value < 2**63 else ir.NUMERIC
            return str(value), ir.INTEGER if value in _INT4 else wide
        case float():
            negative_zero = value == 0 and math.copysign(1, value) < 0
            if math.isfinite(value) and not negative_zero:
                return repr(value), ir.NUMERIC
            return f"'{Decimal(value)}'", None
        case Decimal():
            if not value.is_finite():
                return f"'{value}'", None
            digits = f"{value:f}"
            return (digits, ir.NUMERIC) if "." in digits else (digits, constant(int(value))[1])
    return quote_literal(value), None

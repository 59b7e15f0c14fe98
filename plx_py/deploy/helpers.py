"""The run-time helpers of `sql/helpers/`, each with its version."""

from __future__ import annotations

import json
import re
from binascii import crc32
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pglast.parser import parse_sql_json

from plx_py.deploy import Refusal, files

VERSION_PATTERN = "^/[*] plruby helper version ([0-9]+) "
"""Finds a function's version in its `prosrc`. The helpers of 0.1.0 have none."""

Kind = Literal["function", "aggregate", "type"]

_STAMP = "/* plruby helper version {} */ "
_HEAD = re.compile(
    r'CREATE (?:OR REPLACE (?P<routine>FUNCTION|AGGREGATE)|TYPE|DOMAIN) plruby\."?(?P<name>\w+)'
)
_KINDS: dict[str | None, Kind] = {"FUNCTION": "function", "AGGREGATE": "aggregate", None: "type"}
_COMMENTS = re.compile(r"(?:\s|--.*)*")
_BODY_START = re.compile(r"AS\s+(?:\$\w*\$|')")
_RULE = (
    "A helper is CREATE OR REPLACE FUNCTION plruby.NAME in sql or plpgsql with a quoted body, "
    "CREATE OR REPLACE AGGREGATE, CREATE TYPE or CREATE DOMAIN. What only the extension has, such "
    "as a function in C, belongs in sql/plruby.sql."
)


class Helper(NamedTuple):
    """One statement, without its semicolon. A function's overloads share their `version`."""

    name: str
    kind: Kind
    sql: str
    version: int

    @property
    def repeatable_sql(self) -> str:
        """A plpgsql statement that defines the helper, whether or not it is there already."""
        if self.kind != "type":
            return f"{self.sql};"
        missing = f"pg_catalog.to_regtype('plruby.{self.name}') IS NULL"
        return f"IF {missing} THEN\n{self.sql};\nEND IF;"


class _Statement(NamedTuple):
    """`body` is where a function's body starts in `sql`."""

    name: str
    kind: Kind
    sql: str
    body: int


class Version(NamedTuple):
    number: int
    checksum: str


@cache
def load(directory: Path = files.SQL) -> tuple[Helper, ...]:
    """Every helper, in the order in which they load. A function's body starts with its version."""
    known = versions(directory)
    found = []
    for name, kind, sql, body in _statements(directory):
        number = known[name].number if kind == "function" else 1
        stamp = _STAMP.format(number) if kind == "function" else ""
        found.append(Helper(name, kind, sql[:body] + stamp + sql[body:], number))
    return tuple(found)


def versions(directory: Path = files.SQL) -> dict[str, Version]:
    """Each function's version: the recorded one, or the next if it has changed since."""
    checksums: dict[str, int] = {}
    for name, kind, sql, _ in _statements(directory):
        if kind == "function":
            checksums[name] = crc32(sql.encode(), checksums.get(name, 0))
    recorded = recorded_versions(directory)
    found = {}
    for name, crc in sorted(checksums.items()):
        number, checksum = recorded.get(name, (0, ""))
        found[name] = Version(number + (checksum != f"{crc:08x}"), f"{crc:08x}")
    return found


def recorded_versions(directory: Path = files.SQL) -> dict[str, Version]:
    lines = (directory / files.HELPER_VERSIONS).read_text(encoding="ascii").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: Version(int(number), checksum) for name, number, checksum in rows}


@cache
def _statements(directory: Path) -> tuple[_Statement, ...]:
    return tuple(each for path in files.helper_files(directory) for each in _read(path))


def _read(path: Path) -> Iterator[_Statement]:
    text = path.read_text(encoding="ascii")
    for raw in json.loads(parse_sql_json(text))["stmts"]:
        start = raw.get("stmt_location", 0)
        end = start + raw["stmt_len"] if "stmt_len" in raw else len(text)
        if comments := _COMMENTS.match(text, start):
            start = comments.end()
        head = _HEAD.match(text, start)
        function = raw["stmt"].get("CreateFunctionStmt")
        body = _body_start(function, text) if function else start
        if head is None or body is None:
            line = text.count("\n", 0, start) + 1
            raise Refusal(f"{path}:{line}: this statement cannot be exported. {_RULE}")
        yield _Statement(head["name"], _KINDS[head["routine"]], text[start:end], body - start)


def _body_start(function: dict[str, Any], text: str) -> int | None:
    clauses = (each["DefElem"] for each in function.get("options", ()))
    options = {clause["defname"]: clause for clause in clauses}
    if "as" not in options or options["language"]["arg"]["String"]["sval"] in ("c", "internal"):
        return None
    opening = _BODY_START.match(text, options["as"]["location"])
    return opening.end() if opening else None

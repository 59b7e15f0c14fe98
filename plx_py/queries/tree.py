"""pglast's syntax tree, read from JSON: `parse_sql` crashes on deep input, and this does not."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from pglast import parser

from plx_py import limits
from plx_py.diagnostics import TOO_COMPLEX, Diagnostic


class SqlSyntaxError(Exception):
    """`offset` counts characters, and is None at the end of the text."""

    def __init__(self, message: str, offset: int | None) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset


class Node:
    """A node that is the field `key` of its parent. `kind` is "" where the key implies it."""

    __slots__ = ("depth", "fields", "key", "kind", "parent")

    def __init__(self, raw: dict[str, Any], key: str = "", parent: Node | None = None) -> None:
        kind = next(iter(raw), "")
        named = kind[:1].isupper()
        self.kind = kind if named else ""
        self.fields: dict[str, Any] = raw[kind] if named else raw
        self.key = key
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0

    @property
    def location(self) -> int:
        """In bytes; -1 for a node that has no place."""
        return int(self.fields.get("location", -1))

    def children(self, key: str) -> list[Node]:
        value = self.fields.get(key, [])
        if isinstance(value, dict):
            value = value["List"].get("items", []) if "List" in value else [value]
        if not isinstance(value, list):
            return []
        return [Node(item, key, self) for item in value if isinstance(item, dict)]

    def child(self, key: str) -> Node | None:
        return next(iter(self.children(key)), None)

    def names(self, key: str) -> list[str]:
        """The parts of a qualified name; `*` is ""."""
        return [part.fields.get("sval", "") for part in self.children(key)]

    def ancestry(self) -> Iterator[Node]:
        """This node, its parent, and so on."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def walk(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            for key, value in node.fields.items():
                if isinstance(value, (dict, list)):
                    pending += node.children(key)


def parse(text: str, position: int) -> list[Node]:
    """Every node of one statement, its root first."""
    try:
        statements = json.loads(parser.parse_sql_json(text))["stmts"]
    except parser.ParseError as error:
        if error.args[0].startswith(("stack depth", "memory exhausted")):
            raise _too_deep(position) from None
        raise SqlSyntaxError(*error.args) from None
    except RecursionError:
        raise _too_deep(position) from None
    nodes = list(Node(statements[0]["stmt"]).walk()) if statements else []
    if any(node.depth > limits.SQL_DEPTH for node in nodes):
        raise _too_deep(position)
    return nodes


def string_constant(spelling: str) -> str | None:
    """The value of a string constant in any kind of quotes, or None if it is malformed."""
    try:
        nodes = parse(f"SELECT {spelling}", 0)
    except (SqlSyntaxError, UnicodeDecodeError):
        return None
    return next((node.fields.get("sval", "") for node in nodes if node.key == "sval"), None)


def _too_deep(position: int) -> Diagnostic:
    return Diagnostic(
        f"SQL is nested more than {limits.SQL_DEPTH} levels deep",
        position,
        sqlstate=TOO_COMPLEX,
        hint="Split the statement.",
    )

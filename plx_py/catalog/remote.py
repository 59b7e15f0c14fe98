"""The catalog's primitives over a psycopg connection, which they only read."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors, pq

from plx_py.catalog import ServerError, queries
from plx_py.catalog.server import RawColumn, ServerCatalog, Shape

_TEXT = 25
_SEND_TREES = b"SET LOCAL client_min_messages = log; SET LOCAL debug_print_parse = on"
_INTERRUPTIONS = ("08", "40", "53", "55P03", "57", "58", "XX")
"""The SQLSTATEs that tell of the server's state, and not of the question."""


def connection_catalog(connection: psycopg.Connection[Any]) -> ServerCatalog:
    """A catalog for one compilation. It sees the connection's open transaction, if any."""
    return ServerCatalog(Remote(connection))


class Remote:
    """A `catalog.server.Source`."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._pgconn = connection.pgconn
        self._encoding = connection.info.encoding.replace("ascii", "utf-8")

    def select(self, query: str, *arguments: str) -> Any:
        values = [self._encode(argument) for argument in arguments]
        with self._read_only():
            result = self._pgconn.exec_params(query.encode(), values, [_TEXT] * len(values))
            self._check(result)
        value = result.get_value(0, 0) if result.ntuples else None
        return None if value is None else json.loads(value.decode(self._encoding))

    def describe(self, statement: str, types: Sequence[int]) -> Shape:
        with self._read_only():
            self._check(self._pgconn.prepare(b"", self._encode(statement), types))
            result = self._pgconn.describe_prepared(b"")
            self._check(result)
        columns = [self._column(result, index) for index in range(result.nfields)]
        return columns or None, [result.param_type(index) for index in range(result.nparams)]

    def analysed(self, statement: str, types: Sequence[int]) -> str:
        """The protocol has no message for the tree, but any user may have it sent as a notice."""
        trees: list[str] = []

        def collect(notice: errors.Diagnostic) -> None:
            if notice.severity_nonlocalized == "LOG":
                trees.append(notice.message_detail or "")

        with self._read_only():
            self._check(self._pgconn.exec_(_SEND_TREES))
            self._connection.add_notice_handler(collect)
            try:
                self._check(self._pgconn.prepare(b"", self._encode(statement), types))
            finally:
                self._connection.remove_notice_handler(collect)
        if not any(tree.lstrip().startswith("{QUERY") for tree in trees):
            raise ServerError("0A000", "the server sent no parse tree")
        return "".join(trees)

    def poll(self) -> None:
        """Python delivers a Ctrl-C by itself."""

    def _column(self, result: pq.abc.PGresult, index: int) -> RawColumn:
        """The protocol gives a domain's base type, so a table's column is looked up."""
        name = (result.fname(index) or b"").decode(self._encoding)
        table, number = result.ftable(index), result.ftablecol(index)
        found = self.select(queries.COLUMN_TYPE, str(table), str(number)) if table else None
        oid, modifier = found or (result.ftype(index), result.fmod(index))
        return name, oid, modifier

    @contextmanager
    def _read_only(self) -> Iterator[None]:
        if self._pgconn.transaction_status == pq.TransactionStatus.IDLE:
            begin, end = b"BEGIN READ ONLY", b"ROLLBACK"
        else:
            begin = b"SAVEPOINT plruby_question; SET LOCAL transaction_read_only = on"
            end = b"ROLLBACK TO plruby_question; RELEASE plruby_question"
        self._check(self._pgconn.exec_(begin))
        try:
            yield
        finally:
            if not self._connection.broken:
                self._pgconn.exec_(end)

    def _check(self, result: pq.abc.PGresult) -> None:
        if result.status != pq.ExecStatus.FATAL_ERROR:
            return
        error = errors.error_from_result(result, self._encoding)
        if error.sqlstate is None or error.sqlstate.startswith(_INTERRUPTIONS):
            raise error
        said = error.diag
        position = int(said.statement_position) - 1 if said.statement_position else None
        raise ServerError(error.sqlstate, said.message_primary or "", said.message_hint, position)

    def _encode(self, text: str) -> bytes:
        try:
            return text.encode(self._encoding)
        except UnicodeEncodeError as error:
            message = f"a character has no equivalent in encoding {self._encoding}"
            raise ServerError("22P05", message, position=error.start) from None

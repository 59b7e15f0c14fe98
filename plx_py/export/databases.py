"""Where types come from: a scratch database that runs the script's definitions, or a live one."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import pq, sql

from plx_py.catalog import Catalog, Signature
from plx_py.catalog.remote import connection_catalog
from plx_py.diagnostics import Diagnostic
from plx_py.export import helpers
from plx_py.export.routines import Routine
from plx_py.export.statements import Rendered, Statement

DUPLICATE = ("42P06", "42P07", "42701", "42710", "42723")

_SETTING = re.compile(
    r"(set|reset) (local |session )?(search_path|schema|standard_conforming_strings|all) "
    r"|select (pg_catalog \. )?set_config \( 'search_path' , '[^']*' , (true|false) \) $"
)
_TRANSACTION = re.compile(r"(begin|start|commit|end|rollback|abort|savepoint|release) ")
_DEFINITION = re.compile(r"(create|alter|drop) ")
# These define no type, and some would reach outside the scratch server or need its roles.
_IRRELEVANT = re.compile(
    r"\w+ (database|system|tablespace|subscription|publication|event trigger|default privileges"
    r"|role|group|owned|large object|user(?! mapping))\b"
)
# A dump of a database that has run an export. All the helpers are here already.
_HELPER = re.compile(r"create (schema plruby|(function|aggregate|type) plruby \.) ")
_ATTACHMENT = re.compile(r"\w+ (or replace |unique |constraint )*(trigger|index|policy) ")
_TABLE = re.compile(r"create ((global|local|temp|temporary|unlogged) )*(table|materialized view) ")
_DEFINES = re.compile(r"(?i)\b(create|alter|drop)\b")
_MISSING_ROLE = re.compile(r'role "(.+)" does not exist')
_DROP_FIRST = re.compile(r"Use DROP (.+) first\.")
_CREATED = re.compile(
    r"(?i)create (?:\w+ ){0,2}?((?:table|(?:materialized )?view|type|domain) "
    r'(?:(?:"[^"]*")+|[^\s"]+)(?: \. (?:(?:"[^"]*")+|[^\s"]+))*)'
)
STUB = "BEGIN END"


class Database(ABC):
    missing_hint: str
    """What to do about a table or a type that is not there."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self.connection = connection

    @abstractmethod
    def follow(self, statement: Statement, rendered: Rendered) -> bool:
        """Run a statement that is not Ruby if it matters, and say whether it did."""

    @abstractmethod
    def make_way(self, statement: Statement, refusal: Diagnostic) -> bool:
        """Drop the namesake that made a definition fail, and say whether there was one."""

    @abstractmethod
    def declare(self, routine: Routine, signature: Signature, *, replace: bool) -> None:
        """Make a routine known before it is compiled, so that it can call itself."""

    @abstractmethod
    def define(self, routine: Routine, code: str) -> None:
        """Give the server the compiled code, to check and for later definitions to use."""

    def catalog(self) -> Catalog:
        return connection_catalog(self.connection)

    def signature(self, routine: Routine) -> Signature:
        schema = self._value("SELECT pg_catalog.current_schema()")
        return routine.signature(self.catalog(), schema or "")

    @property
    def version(self) -> int:
        return self.connection.info.server_version // 10_000

    def search_path(self) -> str | None:
        """None if it is empty, as in a dump, whose functions are called under the default."""
        path: str = self._value("SHOW search_path")
        return path if path.strip('"') else None

    def reset(self) -> None:
        self.execute("RESET search_path; RESET standard_conforming_strings")

    @contextmanager
    def searching(self, path: str | None) -> Iterator[None]:
        """Use a search_path for a while. None is the default."""
        choose = "SELECT pg_catalog.set_config('search_path', %s, true)"
        with self.connection.transaction():
            before = self._value("SHOW search_path")
            self.connection.execute(choose, [path])
            yield
            self.connection.execute(choose, [before])

    def execute(self, text: str) -> None:
        self.connection.execute(text.encode())

    def attempt(self, rendered: Rendered) -> None:
        """Run a statement so that its failure spoils no open transaction."""
        try:
            if self.connection.info.transaction_status == pq.TransactionStatus.IDLE:
                self.execute(rendered.sql)
            else:
                with self.connection.transaction():
                    self.execute(rendered.sql)
        except psycopg.Error as error:
            if error.sqlstate is None or self.connection.broken:
                raise
            said = error.diag
            raise Diagnostic(
                said.message_primary or "",
                rendered.locate(int(said.statement_position or 1) - 1),
                sqlstate=error.sqlstate,
                hint=said.message_hint,
                detail=said.message_detail,
            ) from None

    def _value(self, query: str) -> Any:
        row = self.connection.execute(query.encode()).fetchone()
        return row and row[0]


class Scratch(Database):
    """An empty database, of which we are the superuser. It is given no data."""

    missing_hint = "If it is defined elsewhere, name that script with --schema, or use --dsn."

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        super().__init__(connection)
        self.execute("SET check_function_bodies = off")
        self.execute(helpers.everything())
        self.execute("SET statement_timeout = '60s'")

    def follow(self, statement: Statement, rendered: Rendered) -> bool:
        head = statement.head
        if _TRANSACTION.match(head):
            try:
                self.execute(rendered.sql)
            except psycopg.Error:
                self.execute("ROLLBACK")
                return False
        elif _SETTING.match(head) or _defines(statement, rendered.sql):
            words = statement.words
            if _TABLE.match(head) and "as" in words and words[-1] != "data":
                rendered = rendered._replace(sql=f"{rendered.sql} WITH NO DATA")
            self._run(rendered)
        else:
            return False
        return True

    def make_way(self, statement: Statement, refusal: Diagnostic) -> bool:
        found = _DROP_FIRST.fullmatch(refusal.hint or "")
        if not found and refusal.sqlstate in DUPLICATE and "exists" not in statement.words:
            found = _CREATED.match(" ".join(token.text for token in statement.tokens[:12]))
        if not found:
            return False
        try:
            self.attempt(Rendered(f"DROP {found[1]} CASCADE", [(0, statement.start)]))
        except Diagnostic:
            return False
        return True

    def declare(self, routine: Routine, signature: Signature, *, replace: bool) -> None:
        if not routine.is_block:
            self._run(routine.definition(STUB, replace=replace))

    def define(self, routine: Routine, code: str) -> None:
        if routine.is_block:
            if _DEFINES.search(routine.body):
                self.attempt(routine.definition(code))
            return
        with self.connection.transaction():
            self.execute("SET LOCAL check_function_bodies = on")
            self.attempt(routine.definition(code, replace=True))
            self.execute("SET LOCAL check_function_bodies = off")

    def _run(self, rendered: Rendered) -> None:
        """Scripts take the roles of their cluster for granted, so make those that they name."""
        while True:
            try:
                return self.attempt(rendered)
            except Diagnostic as refusal:
                role = _MISSING_ROLE.fullmatch(refusal.message)
                if not role:
                    raise
                create = sql.SQL("CREATE ROLE {}").format(sql.Identifier(role[1]))
                self.attempt(Rendered(create.as_string(), rendered.anchors[:1]))


def _defines(statement: Statement, text: str) -> bool:
    head, words = statement.head, statement.words
    if head.startswith("do "):
        return _DEFINES.search(text) is not None
    if head.startswith("select "):
        return "into" in words
    if head.startswith("alter ") and words[-3:-1] == ["owner", "to"] and "," not in words:
        return False
    return bool(_DEFINITION.match(head)) and not (_IRRELEVANT.match(head) or _HELPER.match(head))


class Live(Database):
    """Somebody's database. Everything happens in one read-only transaction."""

    missing_hint = "It is neither in the database nor defined earlier in the script."

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        super().__init__(connection)
        self._has_definitions = False
        self._new_routines: set[str] = set()
        self._words: set[str] = set()
        self.execute("BEGIN READ ONLY")
        self.schemas: list[str] = self._value("SELECT pg_catalog.current_schemas(false)")

    @property
    def is_enough(self) -> bool:
        """Whether the Ruby so far cannot have needed anything that only the script defines."""
        return not self._has_definitions and self._new_routines.isdisjoint(self._words)

    def follow(self, statement: Statement, rendered: Rendered) -> bool:
        if matters := _SETTING.match(statement.head) is not None:
            self.attempt(rendered)
        elif _defines(statement, rendered.sql) and not _ATTACHMENT.match(statement.head):
            self._has_definitions = True
        return matters

    def make_way(self, statement: Statement, refusal: Diagnostic) -> bool:
        return False

    def declare(self, routine: Routine, signature: Signature, *, replace: bool) -> None:
        self._words.update(re.findall(r"\w+", routine.body.lower()))
        self._has_definitions |= routine.is_block and _DEFINES.search(routine.body) is not None
        if (
            routine.is_block
            or routine.is_library
            or signature in self.catalog().routines(signature.schema, signature.name)
        ):
            return
        self._new_routines.update(re.findall(r"\w+", signature.name.lower()))

    def define(self, routine: Routine, code: str) -> None:
        """Nothing is stored, so the server checks nothing."""

"""A connection with the few verbs that tests need."""

from contextlib import contextmanager
from dataclasses import dataclass

import psycopg
import pytest

OPTIONS = "-c timezone=UTC -c statement_timeout=120s"


def definition(signature, body, name="f", kind="FUNCTION"):
    return f"CREATE OR REPLACE {kind} {name}{signature} LANGUAGE plruby AS $body${body}$body$"


@dataclass(frozen=True)
class Report:
    """An error or a notice. `at` is the statement from the caret on, and "" without a caret."""

    severity: str
    sqlstate: str
    message: str
    detail: str
    hint: str
    context: str
    at: str

    @classmethod
    def of(cls, diag, statement):
        position = diag.statement_position
        return cls(
            diag.severity_nonlocalized,
            diag.sqlstate,
            diag.message_primary,
            diag.message_detail or "",
            diag.message_hint or "",
            diag.context or "",
            statement[int(position) - 1 :] if position else "",
        )


class Database:
    """In autocommit mode, unless the fixture has opened a transaction."""

    def __init__(self, conninfo="", **parameters):
        parameters = {"options": OPTIONS, "client_encoding": "UTF8", **parameters}
        self.connection = psycopg.connect(
            conninfo, autocommit=True, prepare_threshold=None, **parameters
        )
        self.name = self.connection.info.dbname
        self.version = self.connection.info.server_version // 10_000
        self.notices = []
        self._statement = ""
        self.connection.add_notice_handler(
            lambda diag: self.notices.append(Report.of(diag, self._statement))
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def execute(self, statement, *parameters):
        """Parameters are `%s`. Without any, a `%` is only a `%`."""
        self._statement = statement
        return self.connection.execute(statement, parameters or None)

    def rows(self, statement, *parameters):
        return self.execute(statement, *parameters).fetchall()

    def column(self, statement, *parameters):
        return [value for (value,) in self.rows(statement, *parameters)]

    def value(self, statement, *parameters):
        (value,) = self.column(statement, *parameters)
        return value

    def create(self, signature, body, name="f", kind="FUNCTION"):
        self.execute(definition(signature, body, name, kind))

    def error(self, statement, *parameters):
        """The statement must fail, and by no internal error. The transaction goes on."""
        try:
            with self.connection.transaction():
                self.execute(statement, *parameters)
        except psycopg.Error as error:
            if error.sqlstate is None or error.sqlstate.startswith("XX"):
                raise
            return Report.of(error.diag, statement)
        pytest.fail(f"no error came from: {statement}")

    @contextmanager
    def rehearsal(self):
        """A block that leaves no changes and no notices."""
        notices = len(self.notices)
        try:
            with self.scratch():
                yield
        finally:
            del self.notices[notices:]

    @contextmanager
    def the_other_way(self):
        """A rehearsal that inlines calls, and leaves the rest to plpgsql and the SQL twins."""
        with self.rehearsal():
            self.execute(
                "SET LOCAL plruby.inline = on; SET LOCAL plruby.native_helpers = off;"
                "SET LOCAL plruby.direct = off"
            )
            yield

    def scratch(self):
        """A block whose changes are undone."""
        return self.connection.transaction(force_rollback=True)

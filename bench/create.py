"""The time of CREATE FUNCTION, beside plpgsql's own for the code that plruby generates."""

from __future__ import annotations

from functools import partial

from bench.measure import HERE, Stopwatch, connect, definition, fastest, heading, milliseconds, row

_SIGNATURE = "(customer integer, code text) RETURNS text"


def _definitions(watch: Stopwatch, copies: int) -> list[str]:
    """A function of 50 lines for each copy, in plruby and as the plpgsql that it becomes."""
    body = (HERE / "invoice.rb").read_text(encoding="utf-8") * copies
    ruby = definition("invoice", _SIGNATURE, "plruby", body)
    watch.run(ruby)
    stored = watch.connection.execute("SELECT prosrc FROM pg_proc WHERE proname = 'invoice'")
    return [ruby, definition("invoice", _SIGNATURE, "plpgsql", stored.fetchall()[0][0])]


def report(watch: Stopwatch, pattern: str) -> None:
    def warm(statement: str) -> float:
        return watch.run(statement)[0]

    def first(statement: str) -> float:
        with connect() as connection:
            return Stopwatch(connection, cpu=watch.cpu).run(statement)[0]

    def thousand(statement: str) -> float:
        return sum(warm(statement.replace("invoice", f"invoice_{n}", 1)) for n in range(1000))

    heading("CREATE FUNCTION", "plruby", "plpgsql")
    for name, copies, measure in (
        ("50 lines, first on a connection", 1, first),
        ("50 lines", 1, warm),
        ("500 lines", 10, warm),
        ("5,000 lines", 100, warm),
        ("1,000 functions of 50 lines", 1, thousand),
    ):
        if pattern in name:
            runs = [partial(measure, statement) for statement in _definitions(watch, copies)]
            ruby, plain = [run() for run in runs] if measure is thousand else fastest(runs, 1.5)
            row(name, milliseconds(ruby), milliseconds(plain))

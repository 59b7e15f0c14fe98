"""What to write in place of a name from another procedural language, or from Rails."""

from __future__ import annotations

_TRIGGER_DATA = "A trigger reads NEW, OLD, TG_OP, TG_TABLE_NAME, TG_ARGV and the other TG_ names."
_RUN = "Use query(sql) for rows, fetch_one(sql) for one row, or perform(sql)."
_PLAN = "Plans are kept without asking: use query(sql, *binds) with $1, $2 and so on."
_LOG = 'Use puts "text", warn "text" or raise notice: "text".'
_SKIP = "A row trigger ends with NEW to go on, changed or not, and with nil to skip the row."
_HINTS = {
    **dict.fromkeys(("$_TD", "$TD", "TD", "tg", "new", "old"), _TRIGGER_DATA),
    **dict.fromkeys(("$_SHARED", "$_SD", "$SD", "$GD", "$Plans"), "Keep state in a table."),
    **dict.fromkeys(("spi_exec", "spi_query", "spi_fetch_row", "spi_fetchrow", "PL"), _RUN),
    **dict.fromkeys(("exec_query", "select_all", "select_rows", "find_by_sql"), _RUN),
    **dict.fromkeys(("select_value", "select_one"), "Use fetch_value(sql) or fetch_one(sql)."),
    **dict.fromkeys(("spi_prepare", "spi_exec_prepared", "spi_query_prepared", "PL::Plan"), _PLAN),
    **dict.fromkeys(("elog", "pg_raise", "NOTICE", "WARNING", "INFO", "ERROR"), _LOG),
    **dict.fromkeys(("PL::OK", "PL::SKIP"), _SKIP),
    **dict.fromkeys(("spi_processed", "found", "FOUND", "ROW_COUNT"), "Use found? or row_count."),
    "spi_commit": "Use commit, in a procedure.",
    "spi_rollback": "Use rollback, in a procedure.",
    "subtransaction": "Use begin ... rescue, which undoes its changes on an error.",
    "transaction": "A function runs in its caller's transaction; begin ... rescue is a savepoint.",
    "quote": "Interpolate the value into the SQL literal, where it becomes a parameter.",
}


def hint_for(name: str) -> str | None:
    """The hint for an unknown name, such as the older PL/Ruby's `$_TD`."""
    if name in ("NEW", "OLD") or name.startswith("TG_"):
        return f"{name} exists only in a trigger function of the kind that has it."
    return _HINTS.get(name)

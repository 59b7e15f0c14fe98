"""The statements that give some helpers a C body. `ext/native/native.h` says how that works."""

from __future__ import annotations

import re
from pathlib import Path

from plx_py.deploy import files, helpers
from plx_py.ir.functions import NATIVE

_LANGUAGE = re.compile(r"LANGUAGE (?:sql|plpgsql)")
_COST = re.compile(r" COST \d+")


def script(directory: Path = files.SQL) -> str:
    """It runs after the helpers. The C bodies take all text for UTF-8."""
    statements = []
    for helper in helpers.load(directory):
        if helper.name in NATIVE:
            head = _COST.sub("", _LANGUAGE.sub("LANGUAGE c", helper.sql.partition(" AS $")[0]))
            statements.append(helper.sql.replace("plruby.", "plruby.sql_", 1) + ";")
            statements.append(f"{head} AS 'MODULE_PATHNAME', 'plruby_{helper.name}';")
    body = "\n".join(statements)
    test = "pg_catalog.getdatabaseencoding() = 'UTF8'"
    return f"DO $native$ BEGIN IF {test} THEN\n{body}\nEND IF; END $native$;\n"

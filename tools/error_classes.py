"""Write the tables of PG:: error classes from a server's errcodes.txt.

Usage: python tools/error_classes.py "$(pg_config --sharedir)/errcodes.txt"
"""

from __future__ import annotations

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTE = "Written by tools/error_classes.py."


def class_name(macro: str) -> str:
    """As the pg gem spells it: ERRCODE_T_R_DEADLOCK_DETECTED is PG::TRDeadlockDetected."""
    words = macro.removeprefix("ERRCODE_").split("_")
    return "PG::" + "".join(word.capitalize() for word in words)


def main(errcodes: Path) -> None:
    sys.path.insert(0, str(ROOT))
    from plx_py.ir.errors import RUBY_CODES

    rows = [line.split() for line in errcodes.read_text().splitlines()]
    codes = {class_name(row[2]): row[0] for row in rows if len(row) > 2 and row[1] == "E"}
    entries = "".join(f'    "{name}": "{code}",\n' for name, code in codes.items())
    (ROOT / "plx_py/ir/pg_errors.py").write_text(
        f'"""The SQLSTATE of each class of the pg gem. {NOTE}"""\n\nPG_CODES = {{\n{entries}}}\n'
    )
    names = {code: name for name, code in reversed(codes.items())}
    names |= {code: name for name, code in RUBY_CODES.items() if code != "0A000"}
    whens = "".join(f"    WHEN '{code}' THEN '{name}'\n" for code, name in sorted(names.items()))
    (ROOT / "sql/helpers/02_error_classes.sql").write_text(
        f"-- The name of an error's class. {NOTE}\n\n"
        "CREATE OR REPLACE FUNCTION plruby.error_class(state text) RETURNS text\n"
        "LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$\n"
        f"  SELECT CASE state COLLATE \"C\"\n{whens}    ELSE 'PG::ServerError'\n  END\n$$;\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The run-time helpers that some code needs, as a statement that can be run again and again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import psycopg

from plx_py.deploy.files import version
from plx_py.deploy.helpers import VERSION_PATTERN, Helper, load
from plx_py.export.routines import dollar_quote

_REFERENCE = re.compile(r'\bplruby\."?(\w+)')

# One statement, so that it loads wholly or not at all.
_PRELUDE = """\
DECLARE
  home pg_catalog.oid := pg_catalog.to_regnamespace('plruby');
  missing pg_catalog.name[] := ARRAY(
    SELECT pg_catalog.unnest('{{{names}}}'::pg_catalog.name[])
    EXCEPT SELECT proname FROM pg_catalog.pg_proc WHERE pronamespace = home
    EXCEPT SELECT typname FROM pg_catalog.pg_type WHERE typnamespace = home ORDER BY 1);
  stamp pg_catalog.text := '{pattern}';
  held pg_catalog.jsonb;
  command pg_catalog.text;
BEGIN
IF home IS NULL THEN
  CREATE SCHEMA plruby;
  GRANT USAGE ON SCHEMA plruby TO PUBLIC;
ELSIF EXISTS (SELECT FROM pg_catalog.pg_extension WHERE extname = 'plruby') THEN
  IF missing = '{{}}' THEN RETURN; END IF;
  RAISE undefined_function
    USING MESSAGE = 'this script needs plruby.' || missing[1] || ', which the extension lacks',
      HINT = 'Install plruby {release} or later, and run ALTER EXTENSION plruby UPDATE.';
ELSIF missing = '{{}}' AND NOT pg_catalog.pg_has_role(
    (SELECT nspowner FROM pg_catalog.pg_namespace WHERE oid = home), 'USAGE') THEN
  RETURN;
END IF;

-- A script from plruby 0.1.0 overwrites corrected helpers. Their comments hold a spare copy.
FOR command IN
  SELECT spare FROM pg_catalog.pg_proc p, pg_catalog.obj_description(p.oid, 'pg_proc') spare
  WHERE pronamespace = home AND prosrc !~ stamp AND spare LIKE 'CREATE OR REPLACE FUNCTION plruby.%'
    AND pg_catalog.pg_get_userbyid(proowner) = CURRENT_USER ORDER BY p.oid
LOOP EXECUTE command; END LOOP;

-- The version of each helper that is here. A newer one stays, and so does another role's.
SELECT pg_catalog.jsonb_object_agg(proname, CASE WHEN pg_catalog.pg_has_role(proowner, 'USAGE')
  THEN COALESCE(pg_catalog.substring(prosrc, stamp), '1') ELSE 'Infinity' END)
INTO held FROM pg_catalog.pg_proc WHERE pronamespace = home;

{definitions}
END"""

_SPARE_COPIES = """\
FOR command IN
  SELECT pg_catalog.format('COMMENT ON FUNCTION %s IS %L', oid::pg_catalog.regprocedure,
                           pg_catalog.pg_get_functiondef(oid))
  FROM pg_catalog.pg_proc
  WHERE pronamespace = pg_catalog.to_regnamespace('plruby')
    AND pg_catalog.substring(prosrc, stamp) <> '1' AND pg_catalog.pg_has_role(proowner, 'USAGE')
LOOP EXECUTE command; END LOOP;
"""

# The extension's helpers, and another role's, are not ours to correct.
_HELD = """
SELECT proname, CASE
  WHEN pg_catalog.pg_has_role(proowner, 'USAGE')
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_extension WHERE extname = 'plruby')
  THEN COALESCE(pg_catalog.substring(prosrc, %s::pg_catalog.text), '1') ELSE 'Infinity' END::real
FROM pg_catalog.pg_proc WHERE pronamespace = pg_catalog.to_regnamespace('plruby')
UNION ALL
SELECT typname, 1 FROM pg_catalog.pg_type WHERE typnamespace = pg_catalog.to_regnamespace('plruby')
"""


def references(code: str) -> set[str]:
    return set(_REFERENCE.findall(code))


def everything() -> str:
    return prelude({helper.name for helper in load()})


def with_locate(wanted: set[str]) -> set[str]:
    """No code calls `plruby.locate`. It is for whoever reads an error of that code."""
    return wanted | {"locate"}


def _needed(wanted: Iterable[str]) -> list[Helper]:
    """The `wanted` and all that they use. An author's string may well say `plruby.anything`."""
    uses: dict[str, set[str]] = {}
    for helper in load():
        uses.setdefault(helper.name, set()).update(references(helper.sql))
    needed, pending = set(), list(wanted)
    while pending:
        if (name := pending.pop()) not in needed:
            needed.add(name)
            pending += uses.get(name, ())
    return [helper for helper in load() if helper.name in needed]


def count_outdated(connection: psycopg.Connection[Any], wanted: Iterable[str]) -> int:
    """Of the helpers that `prelude` would add or correct."""
    held = dict(connection.execute(_HELD, [VERSION_PATTERN]).fetchall())
    return len({each.name for each in _needed(wanted) if held.get(each.name, 0) < each.version})


def prelude(wanted: Iterable[str]) -> str:
    """The statement that loads the `wanted` names and all that they use, or "" for none."""
    names = {helper.name for helper in load()}.intersection(wanted)
    if not names:
        return ""
    chosen = _needed(with_locate(names))
    definitions = [_guarded(list(run)) for _, run in groupby(chosen, lambda each: each.name)]
    if any(helper.version > 1 for helper in chosen):
        definitions.append(_SPARE_COPIES)
    block = _PRELUDE.format(
        names=",".join(sorted(names)),
        pattern=VERSION_PATTERN,
        release=version(),
        definitions="\n".join(definitions),
    )
    return f"-- The run-time helpers that the code below calls.\nDO {dollar_quote(block)};\n\n"


def _guarded(overloads: Sequence[Helper]) -> str:
    first = overloads[0]
    sql = "\n".join(helper.repeatable_sql for helper in overloads)
    if first.kind == "type":
        return f"{sql}\n"
    newer = f"(held ->> '{first.name}')::real > {first.version}"
    return f"IF ({newer}) IS NOT TRUE THEN\n{sql}\nEND IF;\n"

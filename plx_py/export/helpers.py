"""The run-time helpers that some code needs, as a statement that can be run again and again."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from plx_py.deploy.files import helper_files
from plx_py.export import files, script
from plx_py.export.routines import dollar_quote

_REFERENCE = re.compile(r'\bplruby\."?(\w+)')
_DEFINITION = re.compile(r'create or replace (?:function|aggregate) plruby \. "?(\w+)')
_TYPES = ""
"""Stands for the name of every statement that defines no function."""

# One statement, so that it loads wholly or not at all.
_PRELUDE = """\
BEGIN
IF pg_catalog.to_regnamespace('plruby') IS NULL THEN
  CREATE SCHEMA plruby;
  GRANT USAGE ON SCHEMA plruby TO PUBLIC;
ELSIF EXISTS (
  -- Helpers that belong to another role, or to the extension, are used as they are.
  SELECT FROM pg_catalog.pg_namespace n
  WHERE n.nspname = 'plruby'
    AND (NOT pg_catalog.pg_has_role(n.nspowner, 'USAGE')
         OR EXISTS (SELECT FROM pg_catalog.pg_extension e WHERE e.extname = 'plruby'))
    AND ARRAY(SELECT p.proname FROM pg_catalog.pg_proc p WHERE p.pronamespace = n.oid
              UNION SELECT t.typname FROM pg_catalog.pg_type t WHERE t.typnamespace = n.oid)
        @> '{{{names}}}'
) THEN
  RETURN;
END IF;

{definitions}
END"""


class _Helper(NamedTuple):
    name: str
    sql: str


@cache
def _helpers() -> tuple[_Helper, ...]:
    found = []
    for path in helper_files():
        for statement in script.statements(files.read(str(path))):
            definition = _DEFINITION.match(statement.head)
            found.append(_Helper(definition[1] if definition else _TYPES, statement.render({}).sql))
    return tuple(found)


def references(code: str) -> set[str]:
    return set(_REFERENCE.findall(code))


def everything() -> str:
    return prelude({helper.name for helper in _helpers()})


def prelude(wanted: Iterable[str]) -> str:
    """The statement that loads the `wanted` names and all that they use, or "" for none."""
    overloads: dict[str, list[str]] = {}
    for helper in _helpers():
        overloads.setdefault(helper.name, []).append(helper.sql)
    names, chosen, pending = set(), set(), list(wanted)
    while pending:
        name = pending.pop()
        provider = name if name in overloads else _TYPES
        if provider or _is_type(name):
            names.add(name)
            if provider not in chosen:
                chosen.add(provider)
                pending += references("\n".join(overloads[provider]))
    if not chosen:
        return ""
    block = _PRELUDE.format(
        names=",".join(sorted(names - {_TYPES})),
        definitions="\n".join(f"{helper.sql};\n" for helper in _helpers() if helper.name in chosen),
    )
    return f"-- The run-time helpers that the code below calls.\nDO {dollar_quote(block)};\n\n"


def _is_type(name: str) -> bool:
    """A string in the author's code may well say `plruby.anything`."""
    return name == _TYPES or re.fullmatch(r"\w+_list\d", name) is not None

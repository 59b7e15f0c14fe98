"""Refusing code whose helpers the database's extension lacks, as it does until it is updated."""

from __future__ import annotations

import re

from plx_py import ir
from plx_py.catalog import Catalog, ServerError
from plx_py.diagnostics import UNDEFINED_METHOD, Diagnostic
from plx_py.ir import traverse

# Comments and quotes come first, to be skipped. `SELECT plruby.id FROM plruby` names no helper.
_USE = re.compile(
    r"""--[^\n]*|'[^']*'|"[^"]*"|(?<!\w)plruby\."?(?P<function>\w+)"?\(|::plruby\.(?P<type>\w+)"""
)


def require_helpers(function: ir.Function, code: str, catalog: Catalog) -> None:
    """`code` is `function` printed. Without the extension, an export brings its own helpers."""
    variables = {*traverse.all_written(function.body), *traverse.all_read(function.body)}
    declared = "".join(f"::{var.type} " for var in variables)
    uses = set(_USE.findall(code + declared))
    missing = list(catalog.missing_helpers(name for name, _ in uses if name))
    missing += [name for _, name in uses if name and not _has_type(catalog, name)]
    if missing and catalog.routines("plruby", "validator"):
        raise Diagnostic(
            f"this code needs plruby.{min(missing)}, which the extension lacks",
            sqlstate=UNDEFINED_METHOD,
            hint="Run ALTER EXTENSION plruby UPDATE in this database.",
        )


def _has_type(catalog: Catalog, name: str) -> bool:
    try:
        catalog.type_named(f"plruby.{name}")
    except ServerError:
        return False
    return True

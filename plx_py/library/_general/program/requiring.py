"""Classes of Ruby's standard library that are like the program's own, declared where required.

Each file of `standard/` is a library. Its classes may define `__missing(name, ...)`, which takes
any call that no method does, and `__assign(name, value)`, which takes those of a setter first.
"""

from __future__ import annotations

from functools import cache

from plx_py.linking.standard import DECLARED
from plx_py.lowering.classes.lookup import first
from plx_py.lowering.classes.model import world
from plx_py.lowering.state.context import Context
from plx_py.lowering.state.ruby_code import RubyFile
from plx_py.lowering.state.tables import Send
from plx_py.lowering.state.values import Value, literal
from plx_py.syntax import ast
from plx_py.syntax.parser import parse_part


@cache
def _declaration(name: str) -> ast.Node:
    source = RubyFile(f"{__file__.removesuffix('requiring.py')}standard/{name}").source
    return parse_part(source, (), 0, len(source.text)).body


@first("require")
def _require(c: Context, call: Send) -> Value | None:
    top, name = world(c).top, str(call.args[0].literal) if call.args else ""
    if name not in DECLARED:
        return None
    if DECLARED[name] in top.definee.constants:
        return literal(False)
    outer, c.point.frame = c.frame, c.frame._replace(pinned=True, home=top)
    c.run(_declaration(name))
    c.point.frame = outer
    return literal(True)

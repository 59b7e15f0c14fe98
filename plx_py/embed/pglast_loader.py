"""Importing pglast inside a backend."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

from plx_py.embed.memory import require_room

if TYPE_CHECKING:
    from importlib.abc import Loader

_UNUSED = ("ast", "enums")
"""These take a quarter of a first CREATE's time to import, and the compiler reads only JSON."""
_PARSERS = ("parse_plpgsql_json", "parse_sql_json", "scan")
_BYTES_PER_CHARACTER = 128
"""More memory than a parser needs."""


def import_pglast() -> None:
    """Its parser defines hundreds of the server's own symbols, and must bind to its copies."""
    spec, loader = _find("pglast", sys.path)
    package = sys.modules["pglast"] = module_from_spec(spec)
    for name in _UNUSED:
        setattr(package, name, _lazy_module(f"pglast.{name}", list(package.__path__)))
    flags = sys.getdlopenflags()
    sys.setdlopenflags(os.RTLD_NOW | os.RTLD_DEEPBIND)
    try:
        loader.exec_module(package)
    finally:
        sys.setdlopenflags(flags)
    parser = sys.modules["pglast.parser"]
    for name in _PARSERS:
        setattr(parser, name, _given_room(getattr(parser, name)))


def _given_room(parse: Callable[..., object]) -> Callable[..., object]:
    def guarded(text: str, *arguments: object, **options: object) -> object:
        require_room(_BYTES_PER_CHARACTER * len(text))
        return parse(text, *arguments, **options)

    return guarded


def _lazy_module(name: str, path: list[str]) -> ModuleType:
    spec, loader = _find(name, path)
    module = sys.modules[name] = module_from_spec(spec)
    LazyLoader(loader).exec_module(module)
    return module


def _find(name: str, path: list[str]) -> tuple[ModuleSpec, Loader]:
    spec = PathFinder.find_spec(name, path)
    if spec is None or spec.loader is None:
        raise ModuleNotFoundError(f"No module named {name!r}")
    return spec, spec.loader

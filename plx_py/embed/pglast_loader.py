"""Importing pglast inside a backend."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import LazyLoader, module_from_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.abc import Loader

_UNUSED = ("ast", "enums")
"""These take a quarter of a first CREATE's time to import, and the compiler reads only JSON."""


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

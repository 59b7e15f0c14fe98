"""Ruby's methods, in a folder for each class. `lowering.state.tables` says how to write one."""

from __future__ import annotations

import importlib
import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plx_py.lowering.state.general import General


def modules(*inside: str) -> list[str]:
    """Every module that registers entries. One that starts with `_` is imported on first use."""
    root, package = "/".join((__path__[0], *inside)), ".".join((__name__, *inside))
    return [
        f"{package}.{folder}.{name.removesuffix('.py')}"
        for folder in _listed(root)
        for name in _listed(f"{root}/{folder}")
        if name.endswith(".py")
    ]


def _listed(directory: str) -> list[str]:
    names = os.listdir(directory)  # noqa: PTH208 (pathlib is slow to import)
    return sorted(name for name in names if not name.startswith(("_", ".")))


@cache
def load() -> None:
    for module in modules():
        importlib.import_module(module)


@cache
def load_general() -> General:
    """Only a body that needs the general model pays for these imports."""
    for module in modules("_general"):
        importlib.import_module(module)
    from plx_py.lowering import general

    return general

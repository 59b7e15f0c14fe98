"""Ruby's methods, as entries in one table per class. `table` says how to write one."""

from __future__ import annotations

import importlib
import os
from functools import cache


@cache
def load() -> None:
    """Import every module here, so that each registers its entries."""
    for name in sorted(os.listdir(__path__[0])):  # noqa: PTH208 (pathlib is slow to import)
        if name.endswith(".py") and not name.startswith("_"):
            importlib.import_module(f"{__name__}.{name.removesuffix('.py')}")

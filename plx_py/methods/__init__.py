"""Ruby's methods, as entries in one table per class. `table` says how to write one."""

from __future__ import annotations

import importlib
from functools import cache
from pathlib import Path


@cache
def load() -> None:
    """Import every module here, so that each registers its entries."""
    for path in sorted(Path(__file__).parent.glob("[!_]*.py")):
        importlib.import_module(f"{__name__}.{path.stem}")

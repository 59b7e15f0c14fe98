"""A private copy of a PostgreSQL installation, into which plruby can be installed."""

from __future__ import annotations

import shutil
from pathlib import Path

from plx_py.deploy.postgres import Postgres, find_postgres

_SELF_LOCATING = ("postgres", "initdb", "pg_config", "pg_ctl")
"""These find the other directories relative to their own real path, so they are copied."""


def private_copy(postgres: Postgres, root: Path) -> Postgres | None:
    """Mirror an installation under `root`, without any plruby; None if it cannot be moved."""
    extension = postgres.sharedir / "extension"
    directories = (postgres.bindir, postgres.pkglibdir, postgres.sharedir, extension)
    for directory in directories:
        _under(root, directory).mkdir(parents=True, exist_ok=True)
    for directory in directories:
        for entry in directory.iterdir():
            mirror = _under(root, entry)
            if directory == postgres.bindir and entry.name in _SELF_LOCATING:
                shutil.copy(entry, mirror)
            elif not entry.name.startswith("plruby") and not mirror.exists():
                mirror.symlink_to(entry)
    copy = find_postgres(_under(root, postgres.pg_config))
    return copy if copy.pkglibdir.is_relative_to(root) else None


def _under(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)

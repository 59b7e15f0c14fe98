"""Where the server's files are: under `plx_py/server` in a wheel, or in a checkout."""

from __future__ import annotations

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]

_IN_WHEEL = (PACKAGE / "server" / "sql").is_dir()
_BUILDS = PACKAGE / "server" if _IN_WHEEL else PACKAGE.parent / ".dev" / "build"

SQL = (PACKAGE / "server" if _IN_WHEEL else PACKAGE.parent) / "sql"
HELPER_VERSIONS = "helper_versions.txt"


def version() -> str:
    """The extension's version, which is also the package's."""
    control = (SQL / "plruby.control").read_text(encoding="utf-8")
    return control.partition("default_version = '")[2].partition("'")[0]


def helper_files(directory: Path = SQL) -> list[Path]:
    """The run-time helpers, in the order in which they load."""
    return sorted((directory / "helpers").glob("*.sql"))


def builds() -> dict[int, Path]:
    """The directory that holds `plruby.so` and `core.so`, by server major."""
    return {int(path.parent.name): path.parent for path in _BUILDS.glob("[0-9][0-9]/plruby.so")}

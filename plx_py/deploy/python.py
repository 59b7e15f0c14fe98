"""The Python that the server will load, and whether it can."""

from __future__ import annotations

import json
import os
import re
import stat
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from plx_py.deploy import Refusal
from plx_py.deploy.postgres import Postgres

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
_LIBRARY = f"libpython{_VERSION}{sys.abiflags}.so.1.0"
_VARIABLES = ("LIBDIR", "LIBDEST")
_USE_ANOTHER = (
    "Install plruby with the system's Python (on Debian: apt install python3-venv libpython3-dev; "
    "/usr/bin/python3 -m venv DIRECTORY)."
)


@dataclass(frozen=True)
class Python:
    library: Path
    stdlib: Path

    @property
    def home(self) -> Path:
        return self.stdlib.parents[1]


def running_python() -> Python:
    return Python(Path(sysconfig.get_config_var("LIBDIR"), _LIBRARY), Path(os.__file__).parent)


def system_python() -> Python | None:
    """The system's Python of the running one's version, which can load the same packages."""
    program = Path(f"/usr/bin/python{_VERSION}")
    if not program.exists():
        return None
    script = f"import json, sysconfig; print(json.dumps(sysconfig.get_config_vars(*{_VARIABLES})))"
    answer = subprocess.run([program, "-I", "-c", script], capture_output=True, check=True).stdout
    library_directory, stdlib = json.loads(answer)
    return Python(Path(library_directory, _LIBRARY), Path(stdlib))


def check_python(python: Python, postgres: Postgres, user: int) -> None:
    """Refuse a Python that a server of this installation, run by `user`, could not load."""
    if not python.library.exists():
        raise Refusal(f'the Python in "{python.home}" has no shared libpython', _USE_ANOTHER)
    for path in (python.library, python.stdlib / "os.py"):
        if not is_readable(path, user):
            raise Refusal(f'the server\'s user cannot read "{path}"', _USE_ANOTHER)
    theirs = _plpython_library(postgres)
    if theirs and theirs.resolve() != python.library.resolve():
        raise Refusal(
            f'this server\'s plpython3 loads "{theirs}", but this Python is "{python.library}"',
            "A backend can hold only one Python. Install plruby with the one that plpython3 uses.",
        )


def is_readable(path: Path, user: int) -> bool:
    """Whether a user may read a file or directory, going by its owner's and others' modes."""

    def allows(place: Path, owner: int, other: int) -> bool:
        status = place.stat()
        return bool(status.st_mode & (owner if status.st_uid == user else other))

    if user == os.geteuid():
        return os.access(path, os.R_OK)
    path = path.resolve()
    return allows(path, stat.S_IRUSR, stat.S_IROTH) and all(
        allows(parent, stat.S_IXUSR, stat.S_IXOTH) for parent in path.parents
    )


def _plpython_library(postgres: Postgres) -> Path | None:
    plpython = postgres.pkglibdir / "plpython3.so"
    if not plpython.exists():
        return None
    needs = subprocess.run(["ldd", plpython], capture_output=True, text=True, check=False).stdout
    found = re.search(r"^\s*(\S*libpython\S+)(?: => (/.*?) \(0x)?", needs, re.MULTILINE)
    return Path(found[2] or found[1]) if found else None

"""The licence texts that go with what `plruby install` copies."""

from __future__ import annotations

import re
import shutil
from importlib import metadata
from pathlib import Path

from plx_py.deploy import files

_SOURCE = files.SQL.parent
_LICENCE = re.compile(r"(?i)licen[sc]e|copying")


def copy_licences(core: Path) -> None:
    """`licenses/` has a directory for each bundled package, with what its own wheel lacks."""
    for name in ("LICENSE", "NOTICE"):
        shutil.copyfile(_SOURCE / name, core / name)
    for package in (_SOURCE / "licenses").iterdir():
        target = core / "licenses" / package.name
        target.mkdir(parents=True)
        for path in (*package.iterdir(), *_own_texts(package.name)):
            shutil.copyfile(path, target / path.name)


def _own_texts(package: str) -> list[Path]:
    """A system's package manager may install no list of files, or leave these out."""
    installed = next(iter(metadata.distributions(name=package)), None)
    listed = (installed and installed.files) or []
    paths = (Path(path.locate()) for path in listed if _LICENCE.match(path.name))
    return [path for path in paths if path.is_file()]

"""The wheel, and what `plruby install` copies, hold the licence of everything in them."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from plx_py.deploy.install import copy_extension, find_build
from plx_py.deploy.postgres import find_postgres
from plx_py.deploy.prefix import private_copy
from plx_py.deploy.python import running_python

CHECKOUT = Path(__file__).parents[2]
NOTICE = (CHECKOUT / "NOTICE").read_text(encoding="utf-8")


def assert_licensed(core):
    for name in ("LICENSE", "NOTICE"):
        assert (core / name).read_bytes() == (CHECKOUT / name).read_bytes()
    gpl = (core / "licenses/pglast/COPYING").read_text()
    assert re.match(r"(?s)\s*GNU GENERAL PUBLIC LICENSE\s+Version 3.*END OF TERMS", gpl)
    assert "Permission is hereby granted" in (core / "licenses/cffi/LICENSE").read_text()


def test_every_installed_package_has_its_licence(tmp_path):
    postgres = private_copy(find_postgres(), tmp_path)
    if postgres is None:
        pytest.skip("this server does not run from a private copy")
    copy_extension(postgres, find_build(postgres), running_python())
    core = postgres.pkglibdir / "plruby.d"
    assert_licensed(core)
    packages = {re.match(r"_?([a-z]+)", path.name)[1] for path in (core / "packages").iterdir()}
    assert packages - {"plx"} == {path.name for path in (core / "licenses").iterdir()}


@pytest.mark.slow
def test_the_wheel_holds_them_and_installs_them(tmp_path):
    build = ("wheel", "-q", "--no-deps", "--no-build-isolation", "-w", tmp_path, CHECKOUT)
    subprocess.run([sys.executable, "-m", "pip", *build], check=True)
    (wheel,) = tmp_path.glob("plruby-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    (info,) = tmp_path.glob("site/*.dist-info")
    assert sorted(path.name for path in (info / "licenses").iterdir()) == ["LICENSE", "NOTICE"]
    assert "License-Expression: MIT AND Unicode-3.0" in (info / "METADATA").read_text()
    copy = "import pathlib, plx_py.deploy.licences as it; it.copy_licences(pathlib.Path())"
    script = f"{copy}; print(it.__file__)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    used = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert Path(os.fsdecode(used)).is_relative_to(tmp_path)
    assert_licensed(tmp_path)


def test_the_notice_names_every_generated_table():
    """A script in tools/ writes a table out of someone else's data."""
    named = set(re.findall(r"(?m)^  (\S+/\S+)$", NOTICE))
    sources = (*CHECKOUT.glob("plx_py/**/*.py"), *CHECKOUT.glob("sql/helpers/*.sql"))
    generated = {
        str(path.relative_to(CHECKOUT))
        for path in sources
        if re.search(r"(Generated|Written) by tools/", path.read_text(encoding="utf-8")[:300])
    }
    assert "sql/helpers/21_unicode.sql" in generated
    assert generated - named == set()
    assert [name for name in named if not (CHECKOUT / name).exists()] == []


def test_the_descriptions_name_the_gpl():
    assert {"mit", "gpl_3"} <= set(json.loads((CHECKOUT / "META.json").read_text())["license"])
    for page in ("README.md", "docs/install.md"):
        assert "GPL, version 3 or later" in (CHECKOUT / page).read_text(encoding="utf-8")

"""`plruby install`, `uninstall`, `psql` and `run`, from the checkout and from packages."""

import dataclasses
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from plx_py.deploy import Refusal, files
from plx_py.deploy.cluster import Cluster
from plx_py.deploy.install import installed_paths
from plx_py.deploy.python import Python, check_python, running_python
from tests.support.database import Database

CHECKOUT = Path(__file__).parents[2]
PLRUBY = [sys.executable, "-m", "plx_py.cli"]
HELLO = ["-Atq", "-c", "CREATE FUNCTION f() RETURNS int LANGUAGE plruby AS '-7 / 2'; SELECT f()"]


def command(*words, status=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr if status else done.stdout


def listing(postgres):
    return sorted([*postgres.pkglibdir.iterdir(), *(postgres.sharedir / "extension").iterdir()])


def assert_serves(postgres, directory):
    cluster = Cluster(postgres, directory)
    cluster.initialize()
    with cluster.running(), Database(cluster.dsn("postgres")) as db:
        db.execute("CREATE EXTENSION plruby")
        db.create("() RETURNS int", "-7 / 2")
        assert db.value("SELECT f()") == -4


def assert_pushes_the_example(plruby, database):
    user = f"deployer_{os.getpid()}"
    database.execute(f"""
        CREATE ROLE {user} LOGIN; ALTER DATABASE {database.name} OWNER TO {user}; SET ROLE {user};
        CREATE TABLE accounts (id bigint, cents int);
        CREATE TABLE payments (account_id bigint, cents int, memo text)""")
    environment = os.environ | {"PGUSER": user, "PGDATABASE": database.name, "PYTHONPATH": ""}
    push = (plruby, "push", CHECKOUT / "examples" / "rails" / "db" / "ruby")
    assert "create function public.fee(bigint)" in command(*push, env=environment)
    assert command(*push, env=environment) == "nothing to change\n"
    assert database.value("SELECT fee(12345)") == 247
    database.execute(f"RESET ROLE; REASSIGN OWNED BY {user} TO CURRENT_USER")
    database.execute(f"DROP OWNED BY {user}; DROP ROLE {user}")


def test_install_twice_then_uninstall(bare, root):
    before = listing(bare)
    for _ in range(2):
        command(*PLRUBY, "install", "--pg-config", bare.pg_config, umask=0o077)
    assert_serves(bare, root / "cluster")
    assert "Removed" in command(*PLRUBY, "uninstall", f"--pg-config={bare.pg_config}")
    assert listing(bare) == before
    assert "not installed" in command(*PLRUBY, "uninstall", "--pg-config", bare.pg_config)


def test_a_server_without_plpython(bare, root):
    (bare.pkglibdir / "plpython3.so").unlink(missing_ok=True)
    command(*PLRUBY, "install", "--pg-config", bare.pg_config)
    assert_serves(bare, root / "cluster")


@pytest.mark.parametrize("verb", ["install", "uninstall"])
@pytest.mark.parametrize("name", ["plruby.control", "plruby.so"])
def test_the_other_plruby_is_left_alone(bare, verb, name):
    foreign = (bare.pkglibdir if name == "plruby.so" else bare.sharedir / "extension") / name
    foreign.write_text("comment = 'PL/Ruby procedural language'\n")
    said = command(*PLRUBY, verb, "--pg-config", bare.pg_config, status=1)
    assert "another extension named plruby" in said
    assert installed_paths(bare) == [foreign]


def test_a_wrong_major_is_refused(bare, tmp_path):
    other = tmp_path / "pg_config"
    other.write_text(
        f"#!/bin/sh\n{bare.pg_config} \"$@\" | sed 's/^PostgreSQL .*/PostgreSQL 99.1/'\n"
    )
    other.chmod(0o755)
    said = command(*PLRUBY, "install", "--pg-config", other, status=1)
    assert "not 99" in said
    assert "-Dpg_config=" in said
    assert installed_paths(bare) == []


@pytest.mark.parametrize("pg_config", ["/no/such/pg_config", "true"])
def test_a_wrong_pg_config_is_refused(pg_config):
    assert "--pg-config" in command(*PLRUBY, "install", "--pg-config", pg_config, status=1)


def test_a_python_that_the_server_cannot_load_is_refused(bare, root):
    python, someone_else = running_python(), os.geteuid() + 1
    check_python(python, bare, someone_else)
    private = root / "private"
    private.mkdir(mode=0o700)
    copy = dataclasses.replace(python, library=Path(shutil.copy(python.library, private)))
    with pytest.raises(Refusal, match="cannot read"):
        check_python(copy, bare, someone_else)
    with pytest.raises(Refusal, match="no shared libpython"):
        check_python(Python(private / "libpython3.so", python.stdlib), bare, someone_else)
    private.chmod(0o755)
    with pytest.raises(Refusal, match="plpython3 loads"):
        check_python(copy, bare, someone_else)


def test_run_gives_the_commands_status_and_leaves_nothing():
    host = command(*PLRUBY, "run", "sh", "-c", 'echo "$PGHOST" >&2; exit 7', status=7).strip()
    assert host != os.environ["PGHOST"]
    assert not Path(host).parent.exists()


def test_run_cleans_up_when_it_is_terminated():
    words = [*PLRUBY, "run", "sh", "-c", 'echo "$PGHOST"; exec sleep 60']
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        host = Path(process.stdout.readline().strip())
        assert host.is_dir()
        process.terminate()
        assert process.wait() == 128 + signal.SIGTERM
    assert not host.parent.exists()


def ruby_files(package):
    """The compiler reads the library's only when a body needs them."""
    return {path.relative_to(package) for path in package.rglob("*.rb")}


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_a_package_works_outside_the_checkout(bare, root, tmp_path, new_database, origin):
    environment = tmp_path / "environment"
    command(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = [sys.executable, "-m", "pip"]
    if origin == "wheel":
        command(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, CHECKOUT)
        (package,) = tmp_path.glob("plruby-*.whl")
    elif (CHECKOUT / ".git").exists():
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this copy is no git repository")
    command(*pip, "--python", environment / "bin" / "python", "install", package)

    plruby = environment / "bin" / "plruby"
    assert command(plruby, "psql", *HELLO, cwd=tmp_path) == "-4\n"
    assert_pushes_the_example(plruby, new_database(extension=False))
    command(plruby, "install", "--pg-config", bare.pg_config, cwd=tmp_path)
    shutil.rmtree(environment)
    installed = ruby_files(bare.pkglibdir / "plruby.d" / "packages" / "plx_py")
    assert installed and (origin == "git" or installed == ruby_files(files.PACKAGE))
    assert_serves(bare, root / "cluster")


def test_every_file_names_the_same_version():
    version = files.version()
    meta = json.loads((CHECKOUT / "META.json").read_text())
    assert meta["version"] == meta["provides"]["plruby"]["version"] == version
    assert f"version: '{version}'" in (CHECKOUT / "meson.build").read_text()
    assert command(*PLRUBY, "--version") == f"plruby {version}\n"
